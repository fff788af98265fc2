//! `utility`.

use super::{
    output::{self, Output, Page, Tone::*},
    proposals::print_submitted,
};
use crate::{
    ops::{
        context::utility::Utility,
        restructure::idle::{self, Action, Trimmed},
    },
    store::{
        Catalog, Store,
        conversations::{self, Reading},
    },
    sys::{
        display::count,
        error::{Exit, Result},
    },
};

/// Rows of one list that are shown to a person; JSON has them all.
const MAX_LISTED: usize = 15;
pub const READING: &str = "Reading conversations";

pub fn read_conversations(store: &Store) -> Result<Reading> {
    output::with_progress(READING, |progress| conversations::read(store, progress))
}

pub fn run(store: &Store, out: Output, proposes: bool) -> Result<Exit> {
    let catalog = Catalog::load(store);
    let utility = Utility::of(store, &catalog, &read_conversations(store)?, None);
    if proposes {
        let trimmed = idle::propose(store, &catalog, &utility)?;
        return out.show(&trimmed, |page| print_trimmed(page.line(Muted, utility.basis()), store, &trimmed));
    }
    out.show(&utility, |page| {
        page.say(utility.basis()).lines(Muted, utility.skipped.sentence());
        for (title, list) in utility.lists().into_iter().filter(|(_, list)| !list.is_empty()) {
            page.say("").line(Strong, format!("{title}: {}", list.len()));
            for counted in list.iter().take(MAX_LISTED) {
                page.put(Plain, format!("  {}  ", store.label(&counted.note))).line(Muted, counted.words(store.clock));
            }
        }
        if let Some(offer) = idle::summary(&idle::plan(store, &catalog, &utility)) {
            page.say("").say(format!("{offer}. `brain utility --propose` shows how."));
        }
    })
}

fn print_trimmed(page: &mut Page, store: &Store, trimmed: &Trimmed) {
    for idle in &trimmed.idle {
        let saving = if idle.action == Action::Keep {
            String::new()
        } else {
            format!(", saves {}", count(idle.saving, "token"))
        };
        page.put(Accent, format!("{:<8} ", idle.action.to_string())).say(store.label(&idle.note));
        page.line(
            Muted,
            format!("         unused for {}{saving}: {}", count(idle.unused_for, "conversation"), idle.reason),
        );
    }
    print_submitted(page, store, &trimmed.submitted);
}
