//! Finds the rules that a change on disk has taken from an agent without deleting them: they moved to a file that it
//! does not get, or their own file stopped loading. Review, the hooks and `check --base` report these as losses.
//! Rules that it now gets only with some paths, or through a pointer, are for a person to compare.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use crate::{
    checks::gate::losses::{Destination, Loss, LossKind},
    store::{
        Store,
        git::ChangedFile,
        reach::{Arrival, Draft, Unloaded, Unloading},
    },
    sys::{
        display::{clip, count, one_line},
        hash::Hash,
    },
    text::{diff, note::Edit},
};

/// A markdown file that changed beside the notes, and that text may have moved to.
#[derive(Debug)]
pub struct OtherFile {
    pub file: PathBuf,
    pub changed: ChangedFile,
}

impl OtherFile {
    pub fn destination(&self, store: &Store) -> Destination<'_> {
        let [before, after] =
            [&self.changed.before, &self.changed.after].map(|text| text.as_deref().unwrap_or_default());
        Destination { name: self.changed.name.clone(), before, after, is_memory: store.note_at(&self.file).is_some() }
    }

    pub fn draft(&self) -> Draft<'_> {
        let ChangedFile { before, after, .. } = &self.changed;
        Draft { file: self.file.clone(), note: None, before: before.as_deref(), after: after.as_deref() }
    }
}

/// Rules that the same agents lost in the same way.
#[derive(Default)]
struct LostRules<'a> {
    agents: BTreeSet<&'static str>,
    rules: Vec<&'a Unloaded>,
    reason: String,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Way<'a> {
    StoppedLoading,
    /// Out of reach, from these lines.
    Moved((usize, usize)),
    /// Within reach, in this other file or in their own.
    Narrowed(Option<&'a Path>),
}

/// `losses` are the gate's, for as many of the first drafts as answer for their changes. A move that turns out to be a
/// loss is taken out of them. Returns the new losses, each with the position of the draft that caused it.
pub fn unloaded_rules(
    store: &Store,
    drafts: &[Draft],
    unloadings: &[Unloading],
    losses: &mut [Vec<Loss>],
) -> Vec<(usize, Loss)> {
    // A rule that moved is a loss by itself, as a deleted one is. A file that stops loading is one event.
    // So are all the rules that went from one file to another which is still within reach.
    let (mut events, mut seen) = (BTreeMap::<_, LostRules>::new(), BTreeSet::new());
    // Text that its author moves behind a pointer is within reach. A file that is no longer imported is not loaded.
    let is_lost = |unloading: &&Unloading| match unloading.to {
        Some(_) => unloading.arrival == Arrival::Never,
        None => !unloading.arrival.is_loaded(),
    };
    let (lost, narrowed): (Vec<_>, Vec<_>) = unloadings.iter().partition(is_lost);
    let mut lost_rules = BTreeSet::new();
    for unloading in lost.into_iter().chain(narrowed) {
        let is_lost = is_lost(&unloading);
        let own = drafts.iter().zip(&*losses).find(|(draft, _)| draft.file == unloading.file);
        let tells = |loss: &Loss| loss.is_lost_rule() || !is_lost && loss.is_to_compare();
        let is_told = |rule: &Unloaded| {
            own.is_some_and(|(_, losses)| losses.iter().any(|it| covers(it, rule.lines) && tells(it)))
        };
        for rule in unloading.statements.iter().filter(|statement| statement.is_rule && !is_told(statement)) {
            let identity = (&unloading.file, rule.lines, &rule.text);
            let way = match &unloading.to {
                _ if !is_lost && lost_rules.contains(&identity) => continue,
                to if !is_lost => Way::Narrowed(to.as_deref()),
                Some(_) => Way::Moved(rule.lines),
                None => Way::StoppedLoading,
            };
            lost_rules.extend(is_lost.then_some(identity));
            let event = events.entry((&unloading.file, way)).or_default();
            event.agents.extend(unloading.agent.map(|agent| agent.name));
            event.reason = with_label(store, &unloading.reason, unloading.to.as_ref().unwrap_or(&unloading.file));
            if seen.insert(identity) {
                event.rules.push(rule);
            }
        }
    }
    let answerable = &drafts[..losses.len()];
    let loss_in = |((file, way), lost): ((&PathBuf, _), LostRules)| {
        let at = answerable.iter().position(|draft| draft.file == *file);
        match way {
            Way::StoppedLoading => stopped_loading(store, &lost, file, answerable),
            Way::Moved(lines) => Some((at?, moved_out_of_reach(&lost, lines, &drafts[at?], &mut losses[at?])?)),
            Way::Narrowed(_) => match at {
                Some(at) => Some((at, narrowed_rules(&lost, file, &losses[at]))),
                None => {
                    let (at, loss) = stopped_loading(store, &lost, file, answerable)?;
                    let Loss { line, last_line, restoration, .. } = loss;
                    Some((at, Loss { line, last_line, restoration, ..narrowed_rules(&lost, file, &[]) }))
                }
            },
        }
    };
    events.into_iter().filter(|(_, lost)| !lost.rules.is_empty()).filter_map(loss_in).collect()
}

/// A reason names a file by its path, which for an agent's own memory is long and cryptic.
fn with_label(store: &Store, reason: &str, file: &Path) -> String {
    store.note_at(file).map_or(reason.into(), |note| reason.replace(&store.paths.tilde(file), &store.label(&note)))
}

/// `losses` are those of their file. Bringing them back undoes the moves that took them along.
fn narrowed_rules(lost: &LostRules, file: &Path, losses: &[Loss]) -> Loss {
    let lines = lost.rules.iter().fold(lost.rules[0].lines, |all, it| (all.0.min(it.lines.0), all.1.max(it.lines.1)));
    let moves = losses.iter().filter(|loss| loss.to.is_some() && lost.rules.iter().any(|it| covers(loss, it.lines)));
    let (amount, reach) = (count(lost.rules.len(), "rule"), no_longer_reach(lost).replace("longer", "longer always"));
    let event = format!("{amount} {reach}, since {}: {}", lost.reason, opening(lost));
    Loss {
        kind: LossKind::Reworded,
        restoration: moves.flat_map(|loss| loss.restoration.clone()).collect(),
        event: Some(event.clone()),
        ..loss_of(lost, file, lines, event)
    }
}

fn covers(loss: &Loss, (first, last): (usize, usize)) -> bool {
    loss.line <= last && first <= loss.last_line
}

/// `None` if the gate finds the rule where it was, in other words.
fn moved_out_of_reach(lost: &LostRules, lines: (usize, usize), draft: &Draft, losses: &mut Vec<Loss>) -> Option<Loss> {
    let restoration = match losses.iter().find(|loss| covers(loss, lines) && loss.kind == LossKind::Moved) {
        Some(as_move) => as_move.restoration.clone(),
        None if draft.after.is_none() => restore_lines(draft, lines),
        None => return None,
    };
    losses.retain(|loss| loss.kind != LossKind::Moved || (loss.line, loss.last_line) != lines);
    let summary = format!("{} ({} it: {})", opening(lost), who_no_longer_gets(lost), lost.reason);
    let event = Some(format!("A moved rule {}: {}", no_longer_reach(lost), opening(lost)));
    Some(Loss { restoration, event, ..loss_of(lost, &draft.file, lines, summary) })
}

fn stopped_loading(store: &Store, lost: &LostRules, file: &Path, drafts: &[Draft]) -> Option<(usize, Loss)> {
    let name = file.file_name()?.to_str()?;
    let last_mention = |draft: &Draft| {
        let kept: Vec<_> = draft.after.unwrap_or_default().lines().filter(|line| line.contains(name)).collect();
        draft.before?.lines().position(|line| line.contains(name) && !kept.contains(&line)).map(|at| at + 1)
    };
    let first_where = |test: &dyn Fn(&Draft) -> bool| drafts.iter().position(test);
    let is_named_in_reason = |draft: &Draft| {
        draft.file != file && draft.file.file_name().is_some_and(|own| lost.reason.contains(&*own.to_string_lossy()))
    };
    let drops_an_import = |draft: &Draft| {
        let [before, after] = [draft.before, draft.after].map(|text| text.unwrap_or_default().matches('@').count());
        after < before
    };
    // The cause is the file that no longer names it, or that hides it, or else its own change, or an import on the way.
    let cause = first_where(&|draft| draft.file != file && last_mention(draft).is_some())
        .or_else(|| first_where(&is_named_in_reason))
        .or_else(|| first_where(&|draft| draft.file == file))
        .or_else(|| first_where(&drops_an_import))
        .or_else(|| first_where(&|draft| draft.before != draft.after))?;
    let draft = &drafts[cause];
    let mention = last_mention(draft).filter(|_| draft.file != file).map(|line| (line, line));
    let lines = mention.unwrap_or(if draft.file == file { lost.rules[0].lines } else { (1, 1) });
    let (amount, source) = (count(lost.rules.len(), "rule"), store.short_name(file));
    let summary = format!("{} ({} {amount} of {source}: {})", opening(lost), who_no_longer_gets(lost), lost.reason);
    let restoration = mention.map(|lines| restore_lines(draft, lines)).unwrap_or_default();
    let line = mention.and_then(|(line, _)| draft.before?.lines().nth(line - 1)).unwrap_or_default();
    let event = Some(match line.split_whitespace().find(|word| word.starts_with('@') && word.contains(name)) {
        Some(import) => format!("{} removed: {amount} {}", import.trim_end_matches(['.', ',']), no_longer_reach(lost)),
        None => format!("{amount} of {source} {}: {}", no_longer_reach(lost), lost.reason),
    });
    Some((cause, Loss { restoration, event, ..loss_of(lost, file, lines, summary) }))
}

fn opening(lost: &LostRules) -> String {
    clip(&one_line(&lost.rules[0].text.replace("**", "")), 100).into_owned()
}

fn who_no_longer_gets(lost: &LostRules) -> String {
    let names = Vec::from_iter(lost.agents.iter().copied()).join(" and ");
    format!("{names} no longer {}", if lost.agents.len() == 1 { "gets" } else { "get" })
}

fn no_longer_reach(lost: &LostRules) -> String {
    let names = Vec::from_iter(lost.agents.iter().copied()).join(" and ");
    let verb = if lost.rules.len() == 1 { "reaches" } else { "reach" };
    format!("no longer {verb} {}", if names.is_empty() { "any agent" } else { &names })
}

fn loss_of(lost: &LostRules, file: &Path, (line, last_line): (usize, usize), summary: String) -> Loss {
    let before = Vec::from_iter(lost.rules.iter().map(|rule| rule.text.as_str())).join("\n");
    let id = Hash::of_parts(&["unloaded", &file.to_string_lossy(), &before, &line.to_string()]).short(8).into();
    Loss { id, last_line, summary, ..Loss::new(LossKind::Removed, line, before) }.of_a_rule()
}

/// The edit of the new text that puts some lines of the old one back where they stood.
fn restore_lines(draft: &Draft, (first, last): (usize, usize)) -> Vec<Edit> {
    let [old, new] = [draft.before, draft.after].map(|text| diff::lines(text.unwrap_or_default()));
    let Some(hunk) = diff::hunks(&old, &new).into_iter().find(|hunk| hunk.old.contains(&(first - 1))) else {
        return Vec::new();
    };
    let at = diff::offsets(&new)[hunk.new.start];
    let opening = if draft.after.is_some_and(|after| at > 0 && !after[..at].ends_with('\n')) { "\n" } else { "" };
    let lines = old[first - 1..last.min(old.len())].concat();
    vec![Edit::new(at..at, format!("{opening}{}\n", lines.trim_end_matches(['\r', '\n'])))]
}
