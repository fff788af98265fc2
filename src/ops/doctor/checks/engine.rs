//! What install.sh put in place, compared with its receipt.

use super::prelude::*;
use crate::ops::setup::install::{Receipt, extras};

pub const CHECK: Check = Check {
    id: "engine",
    title: "Installation",
    finds: "A broken engine link, `brain` missing from the PATH, a missing subagent, a timer that is not running",
    why: "Hooks, the timer and your shell all start brain through the engine link.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    match Receipt::load(&store.paths) {
        Ok(Some(receipt)) => {
            for (file, message, is_fatal) in extras::faults(&store.paths, &receipt) {
                out.add(Finding::at(store, &file, message).failing_if(is_fatal));
            }
        }
        Ok(None) => out.skip("install.sh has not been run"),
        Err(_) => out.skip("its receipt is damaged"),
    }
}
