//! Works out the losses of files that change together, as a proposal's do, or those of one project since its last review.

use super::{
    Change,
    change::text_of,
    unloaded::{OtherFile, unloaded_rules},
};
use crate::{
    checks::gate::{
        Finding, Rewrite,
        losses::{self, Destination, Destinations, Loss, LossKind},
    },
    store::{Store, Summaries, reach::Draft, summaries::fingerprint},
    sys::parallel::InParallel,
    text::note::{Edit, NoteId, Source, is_index},
};

/// Less text than this is judged again sooner than its fingerprint is taken.
const MIN_REMEMBERED_BYTES: usize = 60_000;

/// A change, what it leaves, and the gate's findings.
type File<'a> = (&'a Change, Option<&'a Source>, &'a [Finding]);

#[derive(Clone, Copy)]
pub enum Timing<'a> {
    /// What it would unload is an effect to approve.
    Proposed { joined_in: Option<&'a NoteId> },
    /// What it has unloaded is lost. Text may have moved to the other files.
    Made { others: &'a [OtherFile] },
}

/// The losses of each file.
pub fn losses_of(store: &Store, files: Vec<File>, timing: Timing) -> Vec<Vec<Loss>> {
    let others = if let Timing::Made { others } = timing { others } else { &[] };
    let own = files.iter().map(|(change, result, _)| Destination {
        name: store.label(&change.note),
        before: text_of(&change.base),
        after: result.map_or("", Source::text),
        is_memory: true,
    });
    let joined_in = if let Timing::Proposed { joined_in } = timing { joined_in } else { None };
    let source = joined_in.and_then(|note| Some((store.label(note), store.open_note(note).ok()?)));
    // All that it held before counts as having moved there.
    let source = source.as_ref().map(|(name, note)| Destination {
        name: name.clone(),
        before: "",
        after: note.text(),
        is_memory: true,
    });
    let destinations: Vec<_> = own.chain(source).chain(others.iter().map(|other| other.destination(store))).collect();
    let Timing::Made { .. } = timing else { return grouped(store, &files, destinations, losses::of_proposal) };
    let drafts = drafts_of(store, &files, others);
    if destinations.iter().map(|file| file.before.len() + file.after.len()).sum::<usize>() < MIN_REMEMBERED_BYTES {
        return of_made(store, &files, destinations, &drafts);
    }

    // A large edit may wait for days, and every key in Review asks about it again.
    let findings = Vec::from_iter(files.iter().map(|(change, result, findings)| {
        (change.base.is_some(), result.is_some(), Vec::from_iter(findings.iter().map(|finding| &finding.id)))
    }));
    let inputs = fingerprint((&destinations, findings, store.load_inputs(&drafts)));
    let key = files.first().and_then(|(change, ..)| Some(&store.root(&change.note.root).ok()?.project));
    let with_edits = |loss: Loss| (loss.restoration.clone(), loss);
    let compute = || {
        of_made(store, &files, destinations, &drafts)
            .into_iter()
            .map(|of_file| of_file.into_iter().map(with_edits).collect())
            .collect()
    };
    let table = Summaries::<Vec<Vec<(Vec<Edit>, Loss)>>>::of(&store.paths, "losses", format!("{key:?}").as_ref());
    let whole = |(restoration, loss)| Loss { restoration, ..loss };
    table.get_or((), inputs, compute).into_iter().map(|of_file| of_file.into_iter().map(whole).collect()).collect()
}

fn grouped(
    store: &Store,
    files: &[File],
    destinations: Vec<Destination>,
    group: fn(&Rewrite, &[Finding], &Destinations) -> Vec<Loss>,
) -> Vec<Vec<Loss>> {
    let destinations = Destinations::new(destinations);
    let of_file = |(change, result, findings): &File| {
        let file = Rewrite { name: store.label(&change.note), before: change.base.as_ref(), after: *result };
        group(&file, findings, &destinations)
    };
    files.iter().par_map(of_file)
}

/// With the rules that an agent no longer gets.
fn of_made(store: &Store, files: &[File], destinations: Vec<Destination>, drafts: &[Draft]) -> Vec<Vec<Loss>> {
    let mut losses = grouped(store, files, destinations, losses::of);
    let is_loaded =
        |note: &NoteId| is_index(&note.path) || store.root(&note.root).is_ok_and(|root| root.kind.holds_instructions());
    let may_unload = files.iter().any(|(change, ..)| is_loaded(&change.note))
        || losses.iter().flatten().any(|loss| loss.kind == LossKind::Moved);
    if may_unload {
        for (at, loss) in unloaded_rules(store, drafts, &store.load_difference(drafts).unloadings, &mut losses) {
            losses[at].push(loss);
            losses[at].sort_by_cached_key(|loss| (loss.rank(), loss.line));
        }
    }
    losses
}

/// Those of the files come first, in their order.
fn drafts_of<'a>(store: &Store, files: &[File<'a>], others: &'a [OtherFile]) -> Vec<Draft<'a>> {
    let drafts = files.iter().map(|(change, result, _)| {
        let (before, after) = (change.base.as_ref().map(Source::text), result.map(Source::text));
        let file = || store.root(&change.note.root).map(|root| root.dir.join(&change.note.path)).unwrap_or_default();
        let unresolved = |_| Draft { file: file(), note: Some(&change.note), before, after };
        Draft::of_note(store, &change.note, before, after).unwrap_or_else(unresolved)
    });
    // A note that differs only from its last commit has been reviewed as it is.
    let others = others
        .iter()
        .map(OtherFile::draft)
        .map(|draft| if store.note_at(&draft.file).is_some() { Draft { before: draft.after, ..draft } } else { draft });
    let mut drafts: Vec<_> = drafts.collect();
    let mut drafted: foldhash::HashSet<_> = drafts.iter().map(|draft| draft.file.clone()).collect();
    drafts.extend(others.filter(|draft| drafted.insert(draft.file.clone())));
    drafts
}
