use jiff::Timestamp;

use super::{Author, Authorship, Via, events::Event};
use crate::agents::edits::{Effect, Replacement};

fn time(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn event(group: &str, second: i64, effect: Effect) -> Event {
    Event { author: Some(Author::new(Via::Conversation, group.into(), time(second))), at: time(second), effect }
}

fn replace(group: &str, second: i64, old: &str, new: &str) -> Event {
    event(group, second, Effect::Replace(vec![Replacement { old: old.into(), new: new.into(), everywhere: false }]))
}

fn groups(authorship: &Authorship) -> Vec<String> {
    authorship.authors().into_iter().map(|author| author.group).collect()
}

#[test]
fn each_conversation_can_be_taken_out_alone() {
    let events = [replace("a", 11, "two\n", ""), replace("b", 12, "four\n", "four\nfive\n")];
    let (old, new) = ("one\r\ntwo\r\nthree\r\nfour\r\n", "ONE\r\nthree\r\nfour\r\nfive\r\n");
    let authorship = Authorship::of(old, new, &events, time(10));
    assert_eq!(groups(&authorship), ["a", "b"]);
    assert!(authorship.has_unknown);
    assert_eq!(authorship.remover_of("two", &["two"]).unwrap().group, "a");
    assert!(authorship.remover_of("one", &["one"]).is_none());
    assert_eq!(authorship.without("a", new).unwrap(), "ONE\ntwo\nthree\nfour\nfive\n");
    assert_eq!(authorship.only("b", old).unwrap(), "one\ntwo\nthree\nfour\nfive\n");
}

#[test]
fn an_edit_that_left_no_trace_is_credited_with_nothing() {
    let old_write = event("old", 1, Effect::Whole { before: None, after: "one\n".into() });
    let there_and_back = [replace("a", 11, "two\n", ""), replace("b", 12, "one\n", "one\ntwo\n")];
    let elsewhere = replace("c", 11, "one\n", "uno\n");
    for events in [&[old_write][..], &there_and_back, &[elsewhere]] {
        let authorship = Authorship::of("one\ntwo\nthree\n", "one\nthree\n", events, time(10));
        assert!(authorship.has_unknown && authorship.stages.is_empty(), "{events:?}");
    }
}

#[test]
fn an_edit_that_another_built_on_cannot_be_taken_out() {
    let events = [replace("a", 11, "port 1", "port 2"), replace("b", 12, "port 2", "port 3")];
    let authorship = Authorship::of("port 1\n", "port 3\n", &events, time(10));
    assert_eq!(groups(&authorship), ["a", "b"]);
    assert_eq!(authorship.without("a", "port 3\n"), None);
    assert_eq!(authorship.only("b", "port 1\n"), None);
}
