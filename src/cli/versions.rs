//! `history`, `blame` and `restore`.

use super::output::{Output, Tone::*};
use crate::{
    ops::review::history::{blame, versions},
    store::Store,
    sys::{
        display::shell_word,
        error::{Exit, Result},
    },
};

pub fn history(store: &Store, out: Output, typed: &str) -> Result<Exit> {
    let history = versions::history(store, &versions::find_note(store, typed)?)?;
    out.show(&history, |page| {
        for version in &history.versions {
            page.put(Accent, format!("{}  ", version.id)).say(version.describe(store.clock));
        }
        page.line(
            Muted,
            format!("Go back to one with `brain restore {} VERSION`.", shell_word(&store.label(&history.note))),
        );
    })
}

pub fn blame(store: &Store, out: Output, typed: &str) -> Result<Exit> {
    let blame = blame::blame(store, &versions::find_note(store, typed)?)?;
    out.show(&blame, |page| {
        for run in blame.lines.chunk_by(|a, b| a.description == b.description && a.version == b.version) {
            page.put(Accent, format!("{}  ", run[0].version)).line(Muted, &run[0].description);
            for line in run {
                page.put(Muted, format!("{:>8}  ", line.line)).say(&line.text);
            }
        }
    })
}

pub fn restore(store: &Store, out: Output, typed: &str, version: &str) -> Result<Exit> {
    let restored = versions::restore_named(store, &versions::find_note(store, typed)?, version)?;
    out.say(&restored, restored.sentence(store))
}
