//! Headings that a machine renamed. They are settled before the facts, so that both sides' facts meet in one section.

use std::collections::HashSet;

use crate::{
    ops::inbox::{Question, QuestionKind},
    sys::error::Result,
    text::{
        diff,
        document::{Document, Heading},
        note::{Edit, NoteId, Source},
    },
};

/// For each heading of the base, the position of the one that a side renamed it to.
fn renames(base: &Document, side: &Document) -> Vec<Option<usize>> {
    let lines = |document: &Document| -> Vec<String> {
        document.headings.iter().map(|heading| format!("{} {}", heading.level, heading.title)).collect()
    };
    let (old, new) = (lines(base), lines(side));
    let (old_set, new_set): (HashSet<_>, HashSet<_>) = (old.iter().collect(), new.iter().collect());
    let keys = |document: &Document| {
        let mut keys = vec![HashSet::new(); document.headings.len()];
        for (fact, section) in document.facts.iter().filter_map(|fact| Some((fact, fact.section?))) {
            keys[section].insert(fact.key());
        }
        keys
    };
    let (old_keys, new_keys) = (keys(base), keys(side));
    let mut renamed = vec![None; old.len()];
    let as_slices = [&old, &new].map(|lines| lines.iter().map(String::as_str).collect::<Vec<_>>());
    for (gone, come) in diff::changed_runs(&as_slices[0], &as_slices[1]) {
        let mut next = come.start;
        for at in gone.clone().filter(|at| !new_set.contains(&old[*at])) {
            // One heading in the place of one other is its new name. Among several, the facts below them tell.
            let is_its_new_name = |other: &usize| {
                !old_set.contains(&new[*other])
                    && side.headings[*other].level == base.headings[at].level
                    && (gone.len() == 1 && come.len() == 1 || !old_keys[at].is_disjoint(&new_keys[*other]))
            };
            renamed[at] = (next..come.end).take(20).find(is_its_new_name);
            next = renamed[at].map_or(next, |other| other + 1);
        }
    }
    renamed
}

/// Gives each heading that both sides renamed our name on their side too, and asks which name it should have.
pub fn reconcile(note: &NoteId, base: &Source, ours: &Source, theirs: &Source) -> Result<([Source; 2], Vec<Question>)> {
    let [old, own, other] = [base, ours, theirs].map(|source| Document::of(source.text()));
    let mut base_edits = Vec::new();
    let mut their_edits = Vec::new();
    let mut questions = Vec::new();
    let our_line = |heading: &Heading| ours.text()[heading.span.clone()].trim_end().to_owned() + "\n";
    for ((was, mine), yours) in old.headings.iter().zip(renames(&old, &own)).zip(renames(&old, &other)) {
        let Some((mine, yours)) = mine.zip(yours).map(|(mine, yours)| (&own.headings[mine], &other.headings[yours]))
        else {
            continue;
        };
        base_edits.push(Edit::new(was.span.clone(), our_line(mine)));
        their_edits.push(Edit::new(yours.span.clone(), our_line(mine)));
        if mine.title != yours.title {
            let question = Question::new(
                QuestionKind::Conflict,
                note.clone(),
                Some(own.place_heading(mine)),
                other.place_heading(yours),
            );
            questions.push(Question { base: Some(old.place_heading(was)), ..question });
        }
    }
    Ok(([Source::new(base.splice(base_edits)?), Source::new(theirs.splice(their_edits)?)], questions))
}
