//! Which notes agents open, and which they never do.

use super::page::{MAX_LISTED, Page};
use crate::{store::activity::usage::Utility, sys::display::count, tui::snapshot::Snapshot};

pub fn describe(snapshot: &Snapshot, page: &mut Page) -> String {
    let (utility, theme) = (Utility::of(&snapshot.store.paths, &snapshot.catalog), page.theme);
    for (title, list) in [
        ("Most used", &utility.most_used),
        ("Suggested, never opened", &utility.never_opened),
        ("Unused", &utility.unused),
    ] {
        page.heading(format!("{title}: {}", list.len()));
        for counted in list.iter().take(MAX_LISTED) {
            page.entry("", theme.muted, snapshot.store.label(&counted.note), counted.usage.words());
        }
    }
    format!("{} opened", count(utility.most_used.len(), "note"))
}
