//! Whether the words around a citation say that the thing is there now.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Citation, Setting};
use crate::text::{
    dates::{self, date_in},
    document::{Document, Fact, markdown::strip_bullet},
    phrases::{has_any, opens_as_a_log, words},
};

/// How far a sentence is read on each side of a citation, in bytes.
const REACH: usize = 200;

/// Anywhere in the sentence, these say that something is gone. `_` joins the words of a phrase.
const GONE: &str = "removed deleted eliminated renamed dropped retired gone obsolete superseded replaced replaces deprecated \
    formerly previously no_longer used_to not_exist doesnt_exist anymore got_rid was_moved were_moved moved_from \
    moved_to moved_out migrated_from migrated_off extracted_from split_into merged_into folded_into reintroduce \
    recreate resurrect not_come_back must_not_return reverted eliminado eliminada eliminó borrado renombrado supprimé \
    renommé entfernt gelöscht umbenannt removido deletado удалён удален удалена удалено удалены переименован";
/// The same in scripts without spaces.
const GONE_UNSPACED: &[&str] = &[
    "删",
    "移除",
    "废弃",
    "退役",
    "不再",
    "改名",
    "更名",
    "取代",
    "下线",
    "迁自",
    "原名",
    "削除",
    "廃止",
    "名称変更",
    "삭제",
    "제거",
    "重新引入",
];
/// These say so only within a few words before the citation.
const GONE_BEFORE: &str = "old former legacy was were no not never dont without instead_of rather_than avoid remove \
    delete rename ex 旧 原 无";
/// These say so anywhere in the clause before it.
const LACKS: &str = "not_have not_include not_contain doesnt_have dont_have there_is_no there_are_no";
/// "Never edit `x`" is about something that is there.
const TAKE_FOR_GRANTED: &str = "edit modify touch change commit bypass skip forget";
/// A heading or lead-in with one of these is about what is gone.
const GONE_HEADINGS: &str = "removed deleted renamed retired deprecated obsolete changelog no_longer";
/// Not the bare verb for "delete", which also names a feature.
const GONE_HEADINGS_UNSPACED: &[&str] = &[
    "已删",
    "删除的",
    "删除了",
    "移除",
    "废弃",
    "退役",
    "下线",
    "不再",
    "改名",
    "廃止",
    "削除済",
    "削除され",
    "삭제된",
    "제거된",
];
/// After one of these, "`a` → `b`" says what took the place of `a`.
const CHANGES: &str = "refactor refactoring migration migrate rename renames replace";
/// The sentence is about another repository.
const ELSEWHERE: &str = "upstream other_repo another_repo separate_repo sibling_repo other_repository";
/// Before a citation, these say that the sentence is about earlier times.
const RECOUNTED: &str = "an_earlier originally at_first at_the_time back_then historically";
/// A heading with one of these is over a log.
const LOG_HEADINGS: &str = "completed change_history version_history revision_history session_history session_log \
    recent_changes recently files_modified files_changed files_created modified_files changed_files files_touched";
/// The sentence is about what may be, or about other versions than today's.
const SUPPOSED: &str = "later todo plan planned will would could should_add add create once if e_g example future \
    upgrade upgrading upgraded migrate migrating migration since before until older newer broke breaks introduced \
    from when not no never";
const PLAN_HEADINGS: &str = "todo plan planned future roadmap proposed proposal";
/// Anywhere in the sentence, its heading or the comment above a command, these say that it may not be there yet.
const UNMADE: &str = "when_implemented once_implemented if_implemented when_available if_available when_configured \
    if_configured if_present if_exists not_yet to_be_added to_be_implemented";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    /// It speaks of the thing as being there.
    Present,
    /// It may be a plan, an example or a comparison. Only history can show it to be wrong.
    Supposed,
    /// It tells what happened once, as a dated entry does, and stays true whatever became of the thing.
    Recounted,
    /// It says that the thing is gone, or is in another repository.
    Absent,
}

impl Citation {
    /// The sentence that it stands in or, in a fence, the line.
    pub fn sentence(&self, text: &str) -> Range<usize> {
        let ends_sentence = |at: usize| {
            let rest = &text[at..];
            let next_line = rest.strip_prefix('\n').map(|next| next.trim_start_matches([' ', '>']));
            [". ", ".\n", ".** ", "! ", "? ", "。"].iter().any(|stop| rest.starts_with(stop))
                && !["e.g", "i.e", "etc"].iter().any(|short| text[..at].ends_with(short))
                || next_line.is_some_and(|next| {
                    self.setting == Setting::Fence || !next.starts_with(|c: char| c.is_alphabetic() || "`(".contains(c))
                })
        };
        let floor = text.floor_char_boundary(self.span.start.saturating_sub(REACH));
        let ceiling = text.floor_char_boundary(self.span.end + REACH);
        let places = |within: Range<usize>| text[within.clone()].char_indices().map(move |(at, _)| within.start + at);
        let start = places(floor..self.span.start).rfind(|at| ends_sentence(*at)).unwrap_or(floor);
        start..places(self.span.end..ceiling).find(|at| ends_sentence(*at)).unwrap_or(ceiling)
    }

    pub fn stance(&self, text: &str, document: &Document) -> Stance {
        let sentence = self.sentence(text);
        let (before, after) = (&text[sentence.start..self.span.start], &text[self.span.end..sentence.end]);
        let inside = usize::from(self.setting == Setting::CodeSpan);
        let (before, after) =
            (prose(before.rsplit('`').skip(inside), true), prose(after.split('`').skip(inside), false));
        let after = without_other_subjects(&after);
        let whole = format!("{before} {after}");
        let near_clause = before.rsplit([',', ';', ':', '|', '—']).next().unwrap_or_default();
        let near = words(near_clause).into_iter().rev().take(3).rev().collect::<Vec<_>>().join(" ");

        let fact = fact_around(text, self.span.start, document);
        let above = fact.map(Fact::heading_and_lead).unwrap_or_default();

        // "The wrappers were removed. Do not bring back `wrap`", and "It was renamed. `old` → `new`"
        let line_start = text[..sentence.start].rfind('\n').map_or(0, |at| at + 1);
        let earlier =
            &text[text.ceil_char_boundary(sentence.start.saturating_sub(REACH)).max(line_start)..sentence.start];
        let points_on = after.trim_start().starts_with('→') || after.trim_start().starts_with("->");
        let goes_on = (points_on || has_any(&before, "not never dont")) && says_gone(earlier);

        let is_dated = fact.is_some_and(|fact| is_in_a_log(fact, self.span.start)) || date_in(near_clause).is_some();
        let is_gone = says_gone(&whole)
            || goes_on
            || points_on && has_any(&format!("{above} {before}"), CHANGES)
            || has_any(&near, GONE_BEFORE) && !has_any(&near, TAKE_FOR_GRANTED)
            || near.ends_with(['旧', '原', '无'])
            || has_any(&without_adverbs(near_clause), LACKS) && !has_any(near_clause, "if when unless")
            || has_any(&above, GONE_HEADINGS)
            || fact.is_some_and(is_among_removed_things)
            || GONE_HEADINGS_UNSPACED.iter().any(|word| above.contains(word));
        if is_gone || has_any(&whole, ELSEWHERE) || names_a_repository(&whole) || names_a_repository(&above) {
            Stance::Absent
        } else if is_dated || has_any(&before, RECOUNTED) || ["当时", "以前"].iter().any(|word| before.contains(word))
        {
            Stance::Recounted
        } else if has_any(&before, SUPPOSED)
            || has_any(&above, PLAN_HEADINGS)
            || has_any(&above, UNMADE)
            || whole.contains("[ ]")
            || has_any(&whole, UNMADE)
            || self.setting == Setting::Fence && has_any(comment_above(text, self.span.start), UNMADE)
        {
            Stance::Supposed
        } else {
            Stance::Present
        }
    }

    /// Its heading, its lead-in and its sentence, without their code.
    pub fn words_around(&self, text: &str, document: &Document) -> String {
        let sentence = prose(text[self.sentence(text)].split('`'), false);
        format!("{} {sentence}", document.fact_at(self.span.start).map(Fact::heading_and_lead).unwrap_or_default())
    }
}

/// The fact that a place is in. A heading is no fact, so for one it is the first fact under it.
fn fact_around<'a>(text: &str, at: usize, document: &'a Document) -> Option<&'a Fact<'a>> {
    let before = document.fact_at(at);
    let is_heading = before.is_none_or(|fact| fact.span.end <= at)
        && text[..at].rsplit('\n').next().is_some_and(|line| line.starts_with('#'));
    if is_heading { document.facts.get(document.facts.partition_point(|fact| fact.span.start < at)) } else { before }
}

/// Whether a heading over it, at any level but the note's title, says that its things were removed.
fn is_among_removed_things(fact: &Fact) -> bool {
    fact.headings.iter().skip(1).any(|heading| has_any(heading, "removed deleted retired"))
}

/// It opens with a date or with what was done, or stands under such a heading. A title's date is the note's own.
fn is_in_a_log(fact: &Fact, at: usize) -> bool {
    let opening = if at < fact.span.start { "" } else { strip_bullet(fact.text) };
    let is_dated = |heading: &str| dates::find_all(heading).iter().any(|date| date.year.is_some());
    dates::opens_with_date(opening)
        || opens_as_a_log(opening)
        || fact.headings.iter().any(|heading| has_any(heading, LOG_HEADINGS) || words(heading) == ["history"])
        || fact.headings.iter().skip(usize::from(fact.headings.len() > 1)).any(|heading| is_dated(heading))
}

/// The line before the one that `at` is in, if it is a shell's comment.
fn comment_above(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit('\n').nth(1).unwrap_or_default().trim_start();
    line.strip_prefix('#').unwrap_or_default()
}

fn without_adverbs(text: &str) -> String {
    Vec::from_iter(words(text).into_iter().filter(|word| !word.ends_with("ly") && word != "yet")).join(" ")
}

/// The words after a citation, less what is said of something else: "purges deleted users", "are removed by lint".
fn without_other_subjects(after: &str) -> String {
    static OF_ANOTHER: LazyLock<Regex> = LazyLock::new(|| {
        let participle = "(removed|deleted|dropped|renamed|retired|replaced|deprecated|obsolete)";
        Regex::new(&format!(
            r"\b([a-z]{{3,}}s|the|of|for|all|any) {participle} [a-z]+s\b|\bare {participle} (by|when|on)\b"
        ))
        .expect("the pattern is valid")
    });
    OF_ANOTHER.replace_all(after, " ").into_owned()
}

fn says_gone(text: &str) -> bool {
    has_any(text, GONE) || GONE_UNSPACED.iter().any(|word| text.contains(word))
}

/// What lies outside code spans, of pieces that were split at backticks going away from a citation.
fn prose<'a>(pieces: impl Iterator<Item = &'a str>, is_backwards: bool) -> String {
    let mut kept: Vec<_> = pieces.enumerate().map(|(at, piece)| if at % 2 == 0 { piece } else { " " }).collect();
    if is_backwards {
        kept.reverse();
    }
    kept.concat()
}

/// "in the website repo", as against "in the repo" and "in this repo".
fn names_a_repository(text: &str) -> bool {
    words(text).windows(4).any(|run| {
        matches!(run[0].as_str(), "in" | "from")
            && matches!(run[1].as_str(), "the" | "our" | "their")
            && !matches!(run[2].as_str(), "main" | "same" | "current" | "whole" | "git" | "local")
            && matches!(run[3].as_str(), "repo" | "repository")
    })
}
