//! Project folders that arrive by sync with no claim on them.

use super::*;

/// Syncs as the first release did, which made no claims.
fn sync_unclaimed(machine: &Machine) {
    machine.home.ok(&["save"]);
    if !machine.home.git(&["ls-remote", "origin"]).is_empty() {
        machine.home.git(&["pull", "-q", "--no-rebase", "--no-edit", "--allow-unrelated-histories", "origin", "main"]);
    }
    machine.home.git(&["push", "-q", "origin", "main"]);
}

/// Two machines with an `api` each, and a note about it that is named after a word or else `name`.
fn two_apis(server: &Home, second: &str, name: Option<&str>) -> [Machine; 2] {
    [(ACME, "zebra"), (second, "okapi")].map(|(remote, word)| {
        let machine = with_api(server, Some(remote));
        if remote == GLOBEX {
            fs::remove_dir_all(&machine.home.cwd).unwrap();
            machine.home.git_in(&machine.home.repository("code/api", &[]), &["remote", "add", "origin", remote]);
        }
        machine.home.write(format!("projects/api/{}.md", name.unwrap_or(word)), format!("The animal is {word}.\n"));
        machine
    })
}

fn animals_seen(machine: &Machine) -> [bool; 2] {
    let shared = machine.home.run(&["--json", "knit", "share", "api", "--dry-run"]).stdout;
    let (seen, shared) =
        (seen_by_agent(&machine.home, "animal"), shared.parse::<Value>().unwrap()["included"].to_string());
    let both = [seen, shared].map(|text| ["is zebra", "is okapi"].map(|words| text.contains(words)));
    assert_eq!(both[0], both[1], "an agent and a share get the same");
    both[0]
}

#[test]
fn notes_that_arrive_unclaimed_are_not_a_namesakes_and_their_writer_keeps_them() {
    let sibling = "https://example.test/initech/api.git";
    for (second, name, is_claim_fetched) in
        [(GLOBEX, None, false), (GLOBEX, Some("plan"), true), (sibling, None, false)]
    {
        let server = server();
        let [laptop, desk] = two_apis(&server, second, name);
        sync_unclaimed(&laptop);
        desk.sync();
        assert_eq!((animals_seen(&desk), questions(&desk.home).len()), ([false, true], 1));
        if is_claim_fetched {
            sync_unclaimed(&laptop);
        }
        for (machine, seen) in [(&laptop, [true, false]), (&desk, [false, true]), (&laptop, [true, false])] {
            machine.sync();
            assert_eq!(animals_seen(machine), seen, "{second} {name:?}");
        }
        assert_eq!(questions(&desk.home), [""; 0]);
    }
}

#[test]
fn a_note_that_arrives_unclaimed_is_the_projects_once_its_writer_or_the_person_says_so() {
    for is_answered in [true, false] {
        let server = server();
        let (laptop, desk) = (with_api(&server, Some(ACME)), with_api(&server, Some(ACME)));
        laptop.home.write("projects/api/plan.md", "The animal is zebra.\n");
        sync_unclaimed(&laptop);
        desk.sync();
        assert!(!seen_by_agent(&desk.home, "animal").contains("zebra"));
        if is_answered {
            desk.home.ok(&["projects", "same", &questions(&desk.home)[0]]);
        } else {
            laptop.sync();
            desk.sync();
        }
        assert_eq!((animals_seen(&desk), questions(&desk.home).len()), ([true, false], 0));
    }
}

#[test]
fn two_addresses_that_shared_a_folder_before_any_claim_both_keep_it() {
    for (is_in_step, is_claim_fetched) in [(true, false), (false, false), (true, true)] {
        let server = server();
        let [laptop, desk] = two_apis(&server, "git@work-alias:acme/api.git", None);
        sync_unclaimed(&laptop);
        sync_unclaimed(&desk);
        if is_in_step {
            sync_unclaimed(&laptop);
        }
        laptop.sync();
        if is_claim_fetched {
            sync_unclaimed(&desk);
        }
        for machine in [&desk, &laptop] {
            machine.sync();
            assert_eq!((animals_seen(machine), questions(&machine.home).len()), ([true; 2], 0));
            assert_eq!(column(&machine.home.ok(&["projects"])["projects"], "id"), ["api"]);
        }
    }
}
