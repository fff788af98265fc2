use proptest::prelude::*;

use super::*;
use crate::text::{
    document::Document,
    note::tests::{seeded, unspaced_text},
};

/// The share of labelled pairs that the matcher gets right.
fn accuracy(cases: &str) -> f64 {
    let (mut reader, mut right) = (Reader::default(), 0);
    for line in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let [mine, theirs] = ["mine", "theirs"]
            .map(|side| Statement::of(&reader.read(&Document::of(case[side].as_str().unwrap()).facts[0])));
        match mine.subject_similarity(&theirs).is_some() == (case["expect"] == "conflict") {
            true => right += 1,
            false => println!("{} {}\n    {}", case["class"], case["mine"], case["theirs"]),
        }
    }
    f64::from(right) / cases.lines().count() as f64
}

#[test]
fn the_matcher_tells_a_changed_fact_from_a_different_one() {
    let sets = [
        include_str!("../../../tests/fixtures/pairs-tuned.jsonl"),
        include_str!("../../../tests/fixtures/pairs-held-out.jsonl"),
    ];
    let scores = sets.map(accuracy);
    println!("{scores:?}");
    assert!(scores.iter().all(|score| *score >= 0.9), "{scores:?}");
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn long_unspaced_and_mixed_text_is_matched_without_a_panic(a in unspaced_text(), b in unspaced_text()) {
        let mut reader = Reader::default();
        let text = format!("- {a}\n- {a}{b}\n- {b}");
        let statements: Vec<_> = Document::of(&text).facts.iter().map(|fact| Statement::of(&reader.read(fact))).collect();
        let rivals = Rivals::new(statements.iter());
        for statement in &statements {
            prop_assert!(rivals.of(statement, 0).all(|(_, likeness)| likeness.is_finite()));
        }
        for claim in reader.sentences(&a, 1) {
            prop_assert!(claim.tokens.iter().all(|token| claim.text.get(token.span.clone()).is_some()));
        }
    }
}
