//! Moves an `@import` of a file that lies among the code it describes, to the instruction file of that folder.

use super::{scoped::GENERAL_FOLDERS, staying::Stay};
use crate::{
    agents::claude,
    ops::{
        inbox::{Move, MoveEdit, MoveKind},
        restructure::placing::{Addition, Homes, Origin, is_shared},
    },
    store::{Catalog, RootKind, Store},
    sys::{files, log::OrLog},
    text::{
        code::is_own_code,
        document::Document,
        note::{Imports, Link, LinkKind, NoteId, estimate_tokens, file_name, folder, is_markdown},
    },
};

/// Each with the file that is then no longer loaded at the start.
pub fn moves(
    store: &Store,
    catalog: &Catalog,
    origin: &Origin,
    document: &Document,
    stays: &mut [Stay],
    homes: &mut Homes,
) -> Vec<(Move, NoteId)> {
    let is_for_claude = origin.readers(store).iter().any(|(agent, _)| agent.id == claude::AGENT.id);
    if origin.root.kind != RootKind::Instructions || !is_for_claude {
        return Vec::new();
    }
    let mut found = Vec::new();
    for link in origin.note.links(Imports::Included).iter().filter(|link| link.kind == LinkKind::Import) {
        let Some(target) = catalog.target(&origin.id, link).map(|entry| &entry.id) else { continue };
        let is_only_here = catalog.backlinks(target).all(|(holder, _)| {
            holder.id == origin.id || holder.links.iter().all(|other| other.kind != LinkKind::Import)
        });
        if let Some(one) = is_only_here.then(|| move_of(store, origin, link, target, homes)).flatten() {
            let holds_it = document.blocks.iter().position(|block| block.span.contains(&link.span.start));
            holds_it.into_iter().for_each(|at| stays[at] = Stay::Taken);
            found.push((one, target.clone()));
        }
    }
    found
}

fn move_of(store: &Store, origin: &Origin, link: &Link, target: &NoteId, homes: &mut Homes) -> Option<Move> {
    let (dir, name) = (folder(&target.path), file_name(&target.path));
    let is_code = |file: &String| file.contains('.') && !is_markdown(file) && is_own_code(file);
    let is_among_code = files::names_in(&origin.root.dir.join(dir)).iter().any(is_code);
    let is_a_part =
        dir != folder(&origin.id.path) && !dir.is_empty() && !dir.starts_with('.') && !GENERAL_FOLDERS.is_in(dir);
    let nested = origin.root.note(format!("{dir}/{}", claude::AGENT.in_projects.files[0]));
    if !is_among_code || !is_a_part || name.contains(' ') || origin.is_private(store) || !is_shared(store, &nested) {
        return None;
    }
    let mut edits = vec![MoveEdit {
        note: origin.id.clone(),
        span: link.span.start - 1..link.span.end,
        text: format!("`{}`", link.target),
    }];
    let is_there = store
        .open_note(&nested)
        .is_ok_and(|note| note.text().contains(&format!("@{name}")) || note.text().contains(&format!("@./{name}")));
    if nested != *target && !is_there {
        let home = Addition { note: nested, head: String::new() };
        edits.extend(homes.append(&home, &format!("@{name}\n")).or_log("move an import")?);
    }
    let (title, reason) = (
        format!("Load {} only for work there", target.path),
        format!("It lies among the code of {dir}/, which it describes"),
    );
    Some(Move {
        saving: estimate_tokens(store.open_note(target).ok()?.body()),
        meant_lines: [link.line].into(),
        ..Move::new(MoveKind::Scope, title, reason, origin.text(), edits)
    })
}
