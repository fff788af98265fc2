//! Tells one task that took a few conversations from a habit: it was typed within days, and then the work went on without it.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};

use super::{
    groups::{self, Group, Said},
    suggestion::Kind,
};
use crate::store::conversations::Conversation;

/// How long one task takes, and how long the work on one file or folder does.
const TASK: SignedDuration = SignedDuration::from_hours(3 * 24);
const WORK_ON_A_PATH: SignedDuration = SignedDuration::from_hours(14 * 24);
/// It is over after this many conversations without it, from a day after it was last typed.
const CONVERSATIONS_WITHOUT: usize = 5;
const DAY: SignedDuration = SignedDuration::from_hours(24);

/// `typed` runs from the first time that it was typed to the last.
pub fn has_passed(said: &[Said], group: &Group, kind: Kind, typed: Range<Timestamp>, all: &[Conversation]) -> bool {
    let count = |test: &dyn Fn(&Said) -> bool| groups::conversations(group.each(said).filter(|one| test(one)));
    let is_path = |word: &str| word.matches('/').count() > 1 && !word.contains("://");
    let total = count(&|_| true);
    let longest = match kind {
        _ if 3 * count(&|one| one.clause.is_standing) >= total => return false,
        _ if 2 * count(&|one| one.clause.text.split(' ').any(is_path)) > total => WORK_ON_A_PATH,
        Kind::Command => TASK,
        Kind::Rule => return false,
    };
    let is_later = |it: &&Conversation| {
        it.prompts.first().is_some_and(|opening| opening.time.duration_since(typed.end) > DAY)
            && it.project.as_deref() == said[group.typical].project
    };
    typed.end.duration_since(typed.start) < longest && all.iter().filter(is_later).count() >= CONVERSATIONS_WITHOUT
}
