//! Merges one note that two of my machines both changed. Unlike a pull, it carries deletions over.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{fields, interleave::interleave};
use crate::{
    agents::steering,
    ops::{
        inbox::{Choice, Question, QuestionKind, apply_answers},
        share::knit::reconcile::{FactOutcome, facts_of, only_adds_sub_items, reconcile},
    },
    search::eval::GOLDEN_FILE,
    store::{DENYLIST, knit::Filed, sharing::written_under::ACCOUNTS_FILE},
    sys::{error::Result, hash::Hash},
    text::{
        claims::headings_contrast,
        diff,
        document::{
            BlockKind, Document, Fact, Frontmatter, Heading, PlacedFact, keys::label_key, setting::is_step, toml_prompt,
        },
        note::{Edit, Note, NoteId, Source, is_markdown, privacy::FactKeys},
    },
};

/// Merges a file from the base, our and their version. Returns its bytes, and a question for each fact in dispute.
pub fn merge_file(note: &NoteId, versions: [&[u8]; 3], notices: &mut Vec<String>) -> Result<(Vec<u8>, Vec<Question>)> {
    let [base, ours, theirs] = &versions.map(|bytes| Source::new(bytes.to_vec()));
    let path = &note.path;
    if !is_markdown(path) {
        return Ok(merge_as_a_whole(note, [base, ours, theirs], notices));
    }
    let ([old, own, other], mut questions) = fields::reconcile(note, [base, ours, theirs])?;
    let (mut bytes, asked) = merge(note, &old, &own, &other)?;
    questions.extend(asked);
    if let Some(private) = keep_private(&bytes, [base, ours, theirs])? {
        notices
            .push(format!("Merging {path} would have lost a personal mark, so the whole note is now `private: true`."));
        bytes = private;
    }
    Ok((bytes, questions))
}

/// For a file that is not markdown. What one subagent or command says in two ways is one question about all of it.
fn merge_as_a_whole(note: &NoteId, sides: [&Source; 3], notices: &mut Vec<String>) -> (Vec<u8>, Vec<Question>) {
    let ([base, ours, theirs], path) = (sides, &note.path);
    let is_text = [ours, theirs].iter().all(|side| !side.bytes().contains(&0));
    // Edits on different lines still conflict if, say, both add the same key.
    let is_sound = |merged: &Vec<u8>| toml_prompt::fault(path, merged).is_none();
    if is_text && let Some(merged) = ours.merge(base, theirs).filter(is_sound) {
        return (merged, Vec::new());
    }
    if is_text && [DENYLIST, GOLDEN_FILE, ACCOUNTS_FILE].contains(&path.as_str()) {
        return (with_lines_of_both(sides), Vec::new());
    }
    if !is_text || !steering::may_be_note(path) {
        notices.push(format!("Both machines changed {path}; this one's stands, and the other is in git history."));
        return (ours.bytes().to_vec(), Vec::new());
    }
    // Either answer keeps those edits of the other side that are not in dispute.
    let [own, other] = [(ours, theirs), (theirs, ours)].map(|(winner, loser)| {
        let merged = winner.merge_over(base, loser).ok().map(|(bytes, _)| bytes).filter(is_sound);
        merged.map_or_else(|| winner.clone(), Source::new)
    });
    let [was, mine, yours] = [base, &own, &other].map(|side| PlacedFact::whole_file(side.text()));
    let question =
        Question { base: Some(was), ..Question::new(QuestionKind::Conflict, note.clone(), Some(mine), yours) };
    (own.bytes().to_vec(), vec![question])
}

/// For a list of one entry a line, such as the denylist: ours, and then each line that only they added.
fn with_lines_of_both([base, ours, theirs]: [&Source; 3]) -> Vec<u8> {
    let known: HashSet<_> = [base, ours].iter().flat_map(|side| side.text().lines()).collect();
    let added = theirs.text().lines().filter(|line| !known.contains(line));
    let joined: String = ours.text().lines().chain(added).flat_map(|line| [line, "\n"]).collect();
    ours.rewrite(&joined).unwrap_or_else(|_| joined.into_bytes())
}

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
/// This comes before the facts are merged, so that both sides' facts meet in one section.
fn align_headings(note: &NoteId, [base, ours, theirs]: [&Source; 3]) -> Result<([Source; 2], Vec<Question>)> {
    let [old, own, other] = [base, ours, theirs].map(|source| Document::of(source.text()));
    let mut base_edits = Vec::new();
    let mut their_edits = Vec::new();
    let mut questions = Vec::new();
    let our_line = |heading: &Heading| ours.text()[heading.span.clone()].trim_end().to_owned() + "\n";
    for ((was, mine), yours) in old.headings.iter().zip(renames(&old, &own)).zip(renames(&old, &other)) {
        let (Some(mine), Some(yours)) = (mine, yours) else { continue };
        let (mine, yours) = (&own.headings[mine], &other.headings[yours]);
        base_edits.push(Edit::new(was.span.clone(), our_line(mine)));
        their_edits.push(Edit::new(yours.span.clone(), our_line(mine)));
        if mine.title != yours.title {
            let (mine, yours) = (own.place_heading(mine), other.place_heading(yours));
            let question = Question::new(QuestionKind::Conflict, note.clone(), Some(mine), yours);
            questions.push(Question { base: Some(old.place_heading(was)), ..question });
        }
    }
    Ok(([Source::new(base.splice(base_edits)?), Source::new(theirs.splice(their_edits)?)], questions))
}

/// The note with all that is not in dispute, and a question for each fact that is.
fn merge(note: &NoteId, base: &Source, ours: &Source, theirs: &Source) -> Result<(Vec<u8>, Vec<Question>)> {
    let ([base, theirs], mut questions) = align_headings(note, [base, ours, theirs])?;
    let (base, theirs) = (&base, &theirs);
    // Lines first, which also carries headings. Ours stand where both changed the same ones.
    let (merged, overlaps) = match base.text()[Frontmatter::parse(base.text()).end..].trim() {
        "" => (ours.rewrite(&interleave(ours.text(), theirs.text()))?, Vec::new()),
        _ => ours.merge_over(base, theirs)?,
    };
    let merged = without_doubled_additions(Source::new(merged), [ours, theirs])?;
    let merged = without_second_places(merged, [base, ours, theirs])?;
    let sources = [base, ours, theirs];
    let [base, ours, theirs, now] = [base, ours, theirs, &merged].map(|source| facts_of(&note.path, source.text()));
    let ask = |kind, mine: Option<&Filed>, theirs: &Filed| {
        Question::new(kind, note.clone(), mine.map(|mine| mine.fact.clone()), theirs.fact.clone())
    };
    let [in_base, in_theirs, in_now] =
        [&base, &theirs, &now].map(|facts| facts.iter().map(identity).collect::<HashSet<_>>());
    let has = |facts: &HashSet<_>, filed: &Filed| facts.contains(&identity(filed));

    // Both sides may have added the same subject on different lines. Theirs is taken out again, until it is chosen.
    for (filed, outcome) in theirs.iter().zip(reconcile(&ours, &base, &theirs).outcomes) {
        if let FactOutcome::Conflict { mine: Some(at), base: None } = outcome
            && !has(&in_base, &ours[at])
            && has(&in_now, filed)
            && has(&in_now, &ours[at])
        {
            let twin = ask(QuestionKind::Duplicate, Some(&ours[at]), filed);
            questions.push(Question { answer: Some(Choice::Mine), ..twin });
            questions.push(ask(QuestionKind::Conflict, Some(&ours[at]), filed));
        }
    }
    if overlaps.is_empty() {
        return with_answers(merged, questions, sources);
    }
    let reconciled = reconcile(&now, &base, &theirs);
    let mut rewrites = rewrites_in_place(&base, &ours);
    let paired = |outcome: &FactOutcome| match outcome {
        FactOutcome::Conflict { mine: Some(at), .. } => Some(identity(&now[*at])),
        _ => None,
    };
    let in_dispute: HashSet<_> = reconciled.outcomes.iter().filter_map(paired).collect();
    rewrites.retain(|_, mine| has(&in_now, mine) && !has(&in_theirs, mine) && !has(&in_dispute, mine));
    for (filed, outcome) in theirs.iter().zip(reconciled.outcomes) {
        questions.extend(match outcome {
            FactOutcome::Add => Some(ask(QuestionKind::Add, None, filed)),
            FactOutcome::Conflict { mine, base: earlier } => {
                let mine = mine.map(|at| &now[at]).or_else(|| rewrites.remove(&earlier?));
                let earlier = earlier.map(|at| base[at].fact.clone());
                let only_adds = mine.is_some_and(|mine| {
                    earlier.as_ref().is_none_or(|earlier| earlier.key != mine.fact.key)
                        && only_adds_sub_items(&mine.fact, earlier.as_ref(), &filed.fact)
                });
                let kind = if only_adds { QuestionKind::Add } else { QuestionKind::Conflict };
                let question = Question { base: earlier, ..ask(kind, mine, filed) };
                Some(Question { answer: question.suggestion().or(question.answer), ..question })
            }
            _ => None,
        });
    }
    // What they deleted goes, unless I changed it meanwhile.
    let deleted: Vec<_> = reconciled.dropped.into_iter().map(|at| base[at].clone()).collect();
    let mine_only: Vec<_> = now.into_iter().filter(|filed| !has(&in_theirs, filed)).collect();
    for (filed, outcome) in deleted.iter().zip(reconcile(&mine_only, &[], &deleted).outcomes) {
        questions.extend(match outcome {
            FactOutcome::Same => {
                Some(Question { answer: Some(Choice::Theirs), ..ask(QuestionKind::Deletion, Some(filed), filed) })
            }
            FactOutcome::Conflict { mine: Some(at), .. } if !has(&in_base, &mine_only[at]) => Some(Question {
                base: Some(filed.fact.clone()),
                ..ask(QuestionKind::Deletion, Some(&mine_only[at]), filed)
            }),
            _ => None,
        });
    }
    with_answers(merged, questions, sources)
}

/// Works in the questions that have an answer, and returns the others.
fn with_answers(merged: Source, questions: Vec<Question>, sources: [&Source; 3]) -> Result<(Vec<u8>, Vec<Question>)> {
    let (settled, open): (Vec<_>, Vec<_>) = questions.into_iter().partition(|question| question.answer.is_some());
    let answered = apply_answers(Some(&merged), &Vec::from_iter(&settled))?;
    Ok((without_second_places(answered.unwrap_or(merged), sources)?.bytes().to_vec(), open))
}

/// By position in the base: the fact that a side has in its place, with at least half of its words. That pairs an edit
/// which changed too many values to be known by what it says.
fn rewrites_in_place<'a>(base: &[Filed], side: &'a [Filed]) -> HashMap<usize, &'a Filed> {
    let ids = [base, side].map(|facts| Vec::from_iter(facts.iter().map(|filed| filed.fact.id())));
    let [old, new] = ids.each_ref().map(|ids| Vec::from_iter(ids.iter().map(String::as_str)));
    let words =
        |filed: &Filed| -> HashSet<String> { filed.fact.text.split_whitespace().map(str::to_lowercase).collect() };
    let is_rewrite = |was: &Filed, now: &Filed| {
        let old_words = words(was);
        was.fact.kind == now.fact.kind && 2 * old_words.intersection(&words(now)).count() >= old_words.len()
    };
    let runs = diff::changed_runs(&old, &new).into_iter().filter(|(gone, come)| gone.len() == come.len());
    let pairs = runs.flat_map(|(gone, come)| gone.zip(&side[come]));
    pairs.filter(|(at, now)| is_rewrite(&base[*at], now)).collect()
}

/// A fact is the same if it has the same words under the same nearest heading.
fn identity(filed: &Filed) -> (Hash, Option<(usize, String)>) {
    (filed.fact.key, filed.fact.headings.last().cloned())
}

/// Both sides may have added one fact at two places in a section.
fn without_doubled_additions(merged: Source, sides: [&Source; 2]) -> Result<Source> {
    let [ours, theirs] = sides.map(|side| facts_of("", side.text()).iter().counts_by(|filed| filed.fact.id()));
    let document = Document::of(merged.text());
    let mut seen = HashMap::<_, usize>::new();
    let is_surplus = |fact: &&Fact| {
        let id = document.place(fact).id();
        let most = ours.get(&id).zip(theirs.get(&id)).map_or(usize::MAX, |(ours, theirs)| *ours.max(theirs));
        fact.kind == BlockKind::Item
            && fact.lead.is_none()
            && !is_step(fact)
            && *seen.entry(id).and_modify(|count| *count += 1).or_insert(1) > most
    };
    let edits =
        document.facts.iter().filter(is_surplus).map(|fact| Edit::new(fact.removal(merged.text()), "")).collect();
    Ok(Source::new(merged.splice(edits)?))
}

/// Each side may have moved or added one fact to another section, or one may have moved what the other edited. The
/// fact then stands no more often than one side has it, and where this machine has it.
fn without_second_places(merged: Source, sides: [&Source; 3]) -> Result<Source> {
    let [base, ours, theirs] = sides.map(|source| Document::of(source.text()));
    let document = Document::of(merged.text());
    let [in_base, in_ours, in_theirs, in_merged] = [&base, &ours, &theirs, &document].map(|document| {
        let is_prose = |fact: &Fact| matches!(fact.kind, BlockKind::Item | BlockKind::Paragraph);
        let movable = document.facts.iter().filter(|fact| is_prose(fact) && !fact.is_lead_in() && !is_step(fact));
        movable.into_group_map_by(|fact| (fact.key(), fact.lead.map(label_key)))
    });
    let mut edits = Vec::new();
    for (key, places) in &in_merged {
        let [before, own, other] =
            [&in_base, &in_ours, &in_theirs].map(|side| side.get(key).map_or(&[][..], Vec::as_slice));
        let is_at = |side: &[&Fact], fact: &Fact| side.iter().any(|one| one.headings.last() == fact.headings.last());
        let allowed = (own.len() + other.len()).saturating_sub(before.len()).min(own.len().max(other.len()));
        let is_new_setting =
            |fact: &Fact| before.is_empty() && own.iter().any(|one| headings_contrast(&one.headings, &fact.headings));
        let brought = places.iter().filter(|fact| !is_at(own, fact) && !is_at(before, fact) && !is_new_setting(fact));
        let surplus = brought.take(places.len().saturating_sub(allowed));
        edits.extend(surplus.map(|fact| Edit::new(fact.removal(merged.text()), "")));
    }
    Ok(Source::new(merged.splice(edits)?))
}

/// If merging parted a fact from a personal mark that one side gave it, the whole note with `private: true`.
fn keep_private(merged: &[u8], sides: [&Source; 3]) -> Result<Option<Vec<u8>>> {
    let [base, ours, theirs] = sides.map(|source| FactKeys::of(&Note::parse(source.bytes().to_vec())).marked);
    let note = Note::parse(merged.to_vec());
    // A mark that the base had and one side removed was removed on purpose.
    let is_meant = |key| {
        (ours.contains(key) && theirs.contains(key))
            || !base.contains(key) && (ours.contains(key) || theirs.contains(key))
    };
    if !FactKeys::of(&note).unmarked.iter().any(is_meant) {
        return Ok(None);
    }
    note.source.splice(vec![note.set_field("private", "true")]).map(Some)
}
