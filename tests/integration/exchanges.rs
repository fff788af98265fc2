//! Whatever two people edit, exchange and answer, no fact is lost or doubled.

use proptest::{prelude::*, test_runner::RngSeed};

use crate::{pair::*, run::*};

const START: &str = "Notes on the shop.\n\n## Orders\n\n- **Pool**: size 1\n- **Queue**: size 2\n  - drained nightly\n\n## Billing\n\n- **Cache**: size 3\n";
const WORDS: [&str; 12] =
    ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "islet", "jetty", "kiosk", "larch"];

#[derive(Debug, Clone, Copy)]
enum Step {
    Add,
    Edit,
    Move,
    Delete,
    AddSubItem,
    Exchange,
}

/// Changes one item of the note. `turn` makes what is written unlike all else.
fn edit(text: &str, step: Step, pick: usize, turn: usize) -> String {
    let mut blocks: Vec<String> = Vec::new();
    for line in text.split_inclusive('\n') {
        match blocks.last_mut() {
            Some(item) if line.starts_with("  ") => item.push_str(line),
            _ => blocks.push(line.into()),
        }
    }
    let items: Vec<_> = (0..blocks.len()).filter(|at| blocks[*at].starts_with("- ")).collect();
    let (at, word) = (items[pick % items.len()], WORDS[turn]);
    match step {
        Step::Add => blocks.insert(at, format!("- **{word}**: size {}\n", 100 + turn)),
        Step::Edit => {
            let (label, rest) = blocks[at].split_once(": ").unwrap();
            blocks[at] = format!("{label}: size {}\n{}", 200 + turn, rest.split_once('\n').unwrap().1);
        }
        Step::Move => {
            let item = blocks.remove(at);
            blocks.push(item);
        }
        Step::Delete if items.len() > 2 => _ = blocks.remove(at),
        Step::AddSubItem => blocks[at] += &format!("  - {word}\n"),
        _ => {}
    }
    blocks.concat()
}

fn lines(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.is_empty()).collect()
}

fn exchange(from: &Home, to: &Home, mut pick: usize) {
    let (before, sent) = (to.read(FACTS), from.share());
    let pulled = to.pull(&sent);
    let (mut given_up, mut taken) = (String::new(), column(&pulled["add"], "text").join("\n"));
    for conflict in pulled["conflicts"].as_array().unwrap() {
        let keep = ["mine", "theirs", "both"][pick % 3];
        pick /= 3;
        to.ok(&["knit", "resolve", conflict["id"].as_str().unwrap(), "--keep", keep]);
        if keep == "theirs" {
            given_up += &format!("\n{}", conflict["mine"].as_str().unwrap_or_default());
        }
        if keep != "mine" {
            taken += &format!("\n{}", conflict["theirs"].as_str().unwrap());
        }
    }
    if let Some(id) = pulled["proposal"].as_str() {
        to.ok(&["inbox", "accept", id]);
    }
    let after = to.read(FACTS);
    let story = format!("\nmine:\n{before}\nsent:\n{}\nafter:\n{after}\n{pulled}", sent.decrypted());
    let count = |text: &str, line: &str| lines(text).iter().filter(|other| **other == line).count();
    for line in lines(&before).into_iter().filter(|line| !lines(&given_up).contains(line)) {
        assert!(count(&after, line) > 0, "lost {line}{story}");
    }
    // A sub-item that I took out stays out, so of theirs only the item itself is sure to arrive.
    for line in lines(&taken).into_iter().filter(|line| line.starts_with("- ")) {
        assert!(count(&after, line) > 0, "never got {line}{story}");
    }
    for line in lines(&after) {
        assert!(count(&after, line) <= count(&before, line).max(1), "doubled {line}{story}");
    }
    assert_eq!(to.pull(&from.share())["proposal"], Value::Null, "asked again{story}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn after_any_exchanges_and_answers_no_fact_is_lost_or_doubled(
        steps in prop::collection::vec((
            prop::sample::select(&[Step::Add, Step::Edit, Step::Edit, Step::Move, Step::Delete, Step::AddSubItem, Step::Exchange, Step::Exchange][..]),
            0..2_usize,
            0..729_usize,
        ), WORDS.len()),
    ) {
        let people = [person("Sam", START), person("Kim", START)];
        let last = [(Step::Exchange, 0, 5), (Step::Exchange, 1, 7)];
        for (turn, (step, who, pick)) in steps.into_iter().chain(last).enumerate() {
            match step {
                Step::Exchange => exchange(&people[who], &people[1 - who], pick),
                _ => _ = people[who].write(FACTS, edit(&people[who].read(FACTS), step, pick, turn)),
            }
        }
    }
}
