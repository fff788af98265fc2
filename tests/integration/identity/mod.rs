//! Which repositories are one project, and what follows a note or a project when it moves. This file has the shared set-up.

mod attach;
mod choices;
mod clones;
mod remotes;
mod syncing;
mod unclaimed;

use std::{fs, path::Path};

use crate::{carried::*, pair::*, projects::seen_by_agent, run::*};

const ACME: &str = "https://example.test/acme/api.git";
const GLOBEX: &str = "https://example.test/globex/api.git";
const PLANS: &str = "- We may sell\n- A buyer calls\n";

fn on_remote(server: &Home) -> String {
    server.git(&["--git-dir=remote", "log", "-p", "--all"])
}

fn questions(home: &Home) -> Vec<String> {
    column(&home.ok(&["projects"])["questions"], "id")
}

/// Clones the server's starter, and gives it a remote of its own or none.
fn from_starter(server: &Home, home: &Home, folder: &str, remote: Option<&str>) {
    server.git_in(&home.dir, &["clone", "-q", server.dir.join("shop").to_str().unwrap(), folder]);
    let change = remote.map_or(vec!["remote", "remove", "origin"], |url| vec!["remote", "set-url", "origin", url]);
    home.git_in(&home.dir.join(folder), &change);
}

/// A machine that works in `code/api`.
fn with_api(server: &Home, remote: Option<&str>) -> Machine {
    let mut machine = Machine::new(server, "code/api");
    from_starter(server, &machine.home, "code/api", remote);
    machine.home.enter("code/api");
    machine
}

/// A home in which acme's `code/api` has notes, a memory and the person's trust.
fn with_acme(server: &Home) -> Machine {
    let machine = with_api(server, Some(ACME));
    machine.home.write("projects/api/plan.md", "The zebra plan.\n");
    machine.home.write(machine.home.cwd.join("CLAUDE.md"), "- Never feed the zebra.\n");
    machine.write("MEMORY.md", "- The zebra memory\n- Never ride it.\n");
    machine.home.ok(&["trust"]);
    machine.home.ok(&["status"]);
    machine
}

fn bundle_of(home: &Home, project: &str) -> String {
    let file = home.dir.join("bundle").to_str().unwrap().to_owned();
    let report = home.ok(&["knit", "share", project, "--yes", "--file", &file]);
    Sent { code: report["code"].as_str().unwrap().into(), file, report }.decrypted()
}
