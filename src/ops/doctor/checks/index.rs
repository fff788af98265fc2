//! Notes of memory that no index points to.

use super::prelude::*;
use crate::text::note::is_in_archive;

pub const CHECK: Check = Check {
    id: "index",
    title: "Not in an index",
    finds: "A note that no index lists",
    why: "An agent learns of a note from its line in the index.",
    repair: Some("Adds its line"),
    reasons: &[Minor::History],
    needs: Some(Need::MemoryLayout),
    runs: &[Run::Catalog(check)],
    ways_out: &[WayOut::Archive],
    ..Check::DEFAULT
};

fn check(input: &CatalogInput, out: &mut Outcome) {
    for (id, index) in input.unlisted.iter().filter(|(id, _)| input.is_memory(id)) {
        let repair = Repair::new(index, format!("add its line to {}", index.path), Action::AddToIndex((*id).clone()));
        let finding = Finding::warn(id, 1, format!("{} has no line for it", index.path));
        let finding = finding.with_group(index.to_string(), format!("notes have no line in {}", index.path));
        out.add(finding.minor_if(is_in_archive(&id.path), Minor::History).with_repair(repair));
    }
}
