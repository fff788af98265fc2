//! Runs each of the agents' installed hooks, and reads how it last ended.

use super::prelude::*;
use crate::{
    agents::{self, claude::folders},
    ops::setup::connect::probe,
    store::activity::background::HookRun,
};

pub const CHECK: Check = Check {
    id: "hooks",
    title: "Hooks",
    finds: "A hook that is missing, does not run, or last failed; a worker that failed",
    why: "Hooks fail in silence, and then a conversation starts from nothing or is never archived.",
    runs: &[Run::Setup(check)],
    ..Check::DEFAULT
};

fn check(SetupInput { store, .. }: &SetupInput, out: &mut Outcome) {
    let mut fired = Vec::new();
    let mut is_any_unreadable = false;
    for (agent, wiring) in agents::wirable().filter_map(|agent| Some((agent, agent.wiring.as_ref()?))) {
        let about = |message: String| Finding::at(store, &(wiring.file)(&store.paths), message);
        let wires = probe::wires(store, agent).unwrap_or_else(|error| {
            is_any_unreadable = true;
            out.add(about(error.message));
            Vec::new()
        });
        let install =
            wiring.tool.map_or("brain hooks install".into(), |tool| format!("brain hooks install --tool {tool}"));
        for wire in &wires {
            match (&wire.fault, wire.last.as_ref().and_then(|last| last.error.as_ref())) {
                (Some(fault), _) => out.add(about(format!("{}: {fault}; run `{install}`", wire.event)).failing()),
                (_, Some(error)) => out.add(about(format!("{} last failed: {error}", wire.event))),
                _ => {}
            }
            let when = wire.last.as_ref().map_or("never".into(), |last| store.clock.ago(last.at));
            fired.push(format!("{} {} {when}", wiring.tool.unwrap_or_default(), wire.event).trim_start().to_owned());
        }
        if let Some(step) = probe::next_step(&store.paths, agent, &wires).filter(|_| !wires.is_empty()) {
            out.add(about(format!("no hook has fired since this file changed. {step}")));
        }
    }
    if fired.is_empty() {
        if !is_any_unreadable {
            out.skip("none is installed; `brain hooks install` adds them");
        }
        return;
    }
    if let Some(error) = HookRun::last(&store.paths, "worker").and_then(|last| last.error) {
        let file = folders::settings_file(&store.paths);
        out.add(Finding::at(store, &file, format!("the worker last failed: {error}")));
    }
    out.remark(format!("each was run just now; last fired: {}", fired.join(", ")));
}
