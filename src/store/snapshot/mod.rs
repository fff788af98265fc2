//! Snapshots what other programs changed, and lists what differs from the last review.
//!
//! `branches` keeps each change with its branch, `links` follows the files that are links, and `excluded` those that
//! a setting switches off.

mod branches;
mod excluded;
mod links;

use std::{
    fs,
    os::unix::fs::MetadataExt,
    time::{Duration, SystemTime},
};

use foldhash::HashSet;
use jiff::Timestamp;

use super::{
    Breadth, Root, RootKind, Sight, Store, accounts,
    baseline::{Baseline, Tracked},
    corpus,
    corpus::{Exclusion, Listing, NoteFile, Stamp, Walk},
    history::{Actor, Operation, OperationId, OperationKind, Step, Version, same_content},
};
use crate::{
    sys::{
        display::count,
        error::{Code, Result},
        files,
        files::Durability,
        order::OrderBy,
        parallel::InParallel,
        state::{KeptCopy, Kind},
    },
    text::note::{NoteId, RootId},
};

/// More files than this are synced together, not one by one.
const MAX_SYNCED: usize = 200;

/// What the marker holds once every agent's memory has been looked at. An empty one stands for the primary roots alone.
const EVERY_AGENT: &[u8] = b"every agent\n";
/// What it holds once their skills, subagents, commands and output styles have been, too.
const EVERYTHING: &[u8] = b"every agent\nsteering\n";

#[derive(Debug, Default)]
pub struct ReviewState {
    /// From the reviewed version to the present one.
    pub changes: Vec<Step>,
    /// From the version last seen to the present one.
    pub observed: Vec<Step>,
    /// Those of the changed notes that a setting has switched off.
    pub excluded: Vec<NoteId>,
    pub reviewed_at: Option<Timestamp>,
    /// Roots whose baseline was set just now.
    pub baselined: Vec<RootId>,
    /// Roots, other than the trunk, whose folder is out of reach.
    pub offline: Vec<RootId>,
}

#[derive(Default)]
struct Survey {
    snapshot: ReviewState,
    unsaved: Vec<(RootId, Baseline)>,
}

impl Store {
    /// Stores every note that changed since it was last seen. Files are read outside the lock; if a writer has it,
    /// the result is still right, and is recorded the next time.
    pub fn snapshot(&self) -> Result<ReviewState> {
        self.snapshot_of(&Listing::of(self))
    }

    /// As [`Self::snapshot`], for a caller that has just walked the roots.
    pub fn snapshot_of(&self, listing: &Listing) -> Result<ReviewState> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            let through = self.history.latest();
            let survey = self.survey((attempts > 1).then(|| Listing::of(self)).as_ref().unwrap_or(listing), through)?;
            let marker = Kind::Discovered.path(&self.paths, "");
            let is_first = self.discovers
                && self.breadth == Breadth::AllProjects
                && self.discovered().as_deref() != Some(EVERYTHING);
            if survey.unsaved.is_empty() && !is_first {
                return Ok(survey.snapshot);
            }
            let lock = match self.lock_within(Duration::from_millis(250)) {
                Err(error) if error.code == Code::Locked => return Ok(survey.snapshot),
                outcome => outcome?,
            };
            if self.history.latest() != through {
                // One of our own operations ran meanwhile, and must not be taken for an outside change.
                if attempts < 5 { continue } else { return Ok(survey.snapshot) }
            }
            let Survey { snapshot, unsaved } = survey;
            let observed = snapshot.observed.clone();
            if !observed.is_empty() {
                let title = match &observed[..] {
                    [only] => format!("{} was {}", self.label(&only.note), only.kind().label()),
                    several => format!("{} changed", count(several.len(), "note")),
                };
                let id = self.history.next_id();
                let mut operation =
                    Operation::new(id, self.clock.now(), Actor::Outside, OperationKind::Snapshot, title);
                operation.files = observed;
                self.history.file(id).save(&operation)?;
            }
            let through = self.history.latest();
            let save = |(root, baseline)| self.save_baseline(&root, &mut Baseline { through, ..baseline });
            unsaved.into_iter().par_map(save).into_iter().collect::<Result<()>>()?;
            if is_first {
                files::write_private(&marker, EVERYTHING, Durability::Synced)?;
            }
            self.prune_daily(&lock);
            return Ok(snapshot);
        }
    }

    fn survey(&self, listing: &Listing, through: OperationId) -> Result<Survey> {
        let mut baselines = self.baselines(self.roots.iter().map(|root| &root.id))?;
        let discovered = self.discovered();
        let rebuilt: HashSet<_> = KeptCopy::all(&self.paths).into_iter().map(|copy| copy.original).collect();
        let mut survey = Survey::default();
        let mut roots = Vec::new();
        for (root, walk) in self.roots.iter().zip(&listing.walks) {
            if root.kind == RootKind::Plugins {
                continue;
            }
            if !walk.notes.is_empty() || root.is_online() {
                roots.push((root, walk, baselines.remove(&root.id)));
            } else if root.kind != RootKind::Trunk {
                survey.snapshot.offline.push(root.id.clone());
            }
        }
        let unread = roots.iter().map(|(_, walk, known)| {
            walk.notes.iter().filter(|note| known.as_ref().is_none_or(|known| !known.has_seen(note))).count()
        });
        // These may become the only copies, and their stamps will keep them from being stored again.
        let durability = if unread.sum::<usize>() > MAX_SYNCED { Durability::Lazy } else { Durability::Synced };
        let survey_root = |(root, walk, known): (&Root, &Walk, Option<Baseline>)| {
            // Once this machine's memory has been looked at, a folder of an agent's that appears is new.
            let is_new = matches!(root.kind, RootKind::AutoMemory | RootKind::AgentMemory | RootKind::Global)
                && discovered.as_ref().is_some_and(|marker| marker.starts_with(EVERY_AGENT) || root.is_primary())
                && !(known.is_none() && accounts::came_with_account(&self.paths, root));
            let is_lost = known.is_none() && rebuilt.contains(&Kind::Baseline.name(&root.id));
            let is_first = known.is_none() && !is_new;
            let mut baseline = known.unwrap_or_else(|| Baseline {
                reviewed_at: self.clock.now(),
                through,
                covers_every_agent: true,
                covers_steering: is_first || discovered.as_deref() == Some(EVERYTHING),
                is_unsaved: true,
                ..Baseline::default()
            });
            self.follow_branch(root, &mut baseline, is_first && !is_lost);
            let (mut observed, untracked) = self.observe(root, walk, &mut baseline, durability)?;
            let mut found = ReviewState::default();
            if is_lost {
                self.start_from_now(root, &mut baseline);
                self.restore_waiting(root, &mut baseline);
                self.notify(format!("The baseline of {} was damaged, and is rebuilt from history. An edit that brain had not seen yet counts as reviewed.", self.root_label(&root.id)));
            } else if is_first {
                self.start_from_now(root, &mut baseline);
                self.start_from_head(root, &mut baseline, &|_| true)?;
                found.baselined.push(root.id.clone());
            } else {
                self.migrate(root, &mut baseline, &mut observed)?;
                let last_review = baseline.reviewed_at;
                self.baseline_newly_covered(root, &mut baseline, &mut observed, &|path| {
                    self.is_newly_pointed_to(root, path, last_review)
                })?;
                found.observed = observed;
            }
            let excluded = self.newly_excluded(root, walk, &mut baseline);
            found.excluded.extend(excluded.iter().map(|path| root.note(path)));
            let differs = |tracked: &Tracked| !tracked.is_other_name && !same_content(tracked.reviewed, tracked.seen);
            let changed = baseline
                .notes
                .iter()
                .filter(|(path, tracked)| (differs(tracked) || excluded.contains(*path)) && !untracked.contains(*path));
            found.changes.extend(changed.map(|(path, note)| Step::new(root.note(path), note.reviewed, note.seen)));
            Ok((root.id.clone(), baseline, found))
        };
        let surveyed = roots.into_iter().par_map(survey_root).into_iter().collect::<Result<Vec<_>>>()?;
        if durability == Durability::Lazy {
            files::sync_all(&self.paths.state);
        }
        for (root, baseline, found) in surveyed {
            survey.snapshot.changes.extend(found.changes);
            survey.snapshot.excluded.extend(found.excluded);
            survey.snapshot.observed.extend(found.observed);
            survey.snapshot.baselined.extend(found.baselined);
            survey.snapshot.reviewed_at = survey.snapshot.reviewed_at.max(Some(baseline.reviewed_at));
            survey.unsaved.extend(baseline.is_unsaved.then_some((root, baseline)));
        }
        Ok(survey)
    }

    /// Extends a stored baseline that lists only some kinds of note to all of them, so that the rest do not show as added.
    fn migrate(&self, root: &Root, baseline: &mut Baseline, observed: &mut Vec<Step>) -> Result<()> {
        if !baseline.covers_every_agent {
            self.baseline_newly_covered(root, baseline, observed, &|path| !root.is_primary_note(path))?;
            (baseline.covers_every_agent, baseline.is_unsaved) = (true, true);
        }
        if !baseline.covers_steering {
            self.baseline_newly_covered(root, baseline, observed, &|path| root.steering_kind(path).is_some())?;
            (baseline.covers_steering, baseline.is_unsaved) = (true, true);
        }
        Ok(())
    }

    /// What the marker holds, if there is one.
    fn discovered(&self) -> Option<Vec<u8>> {
        fs::read(Kind::Discovered.path(&self.paths, "")).ok()
    }

    /// Whether a note is new only because instructions have begun to point to it.
    fn is_newly_pointed_to(&self, root: &Root, path: &str, last_review: Timestamp) -> bool {
        let file = root.dir.join(path);
        let is_old = || fs::metadata(&file).is_ok_and(|metadata| Stamp::of(&metadata).modified() < last_review);
        root.pointed_to.iter().any(|pointed| pointed == path) && (self.git_sight(&file) == Sight::Tracked || is_old())
    }

    /// Gives files that were there before they became notes their first baseline, so that they do not show as added.
    fn baseline_newly_covered(
        &self,
        root: &Root,
        baseline: &mut Baseline,
        observed: &mut Vec<Step>,
        was_there: &dyn Fn(&str) -> bool,
    ) -> Result<()> {
        let is_newly_covered = |step: &mut Step| step.before.is_none() && was_there(&step.note.path);
        let newly_covered: HashSet<_> = observed.extract_if(.., is_newly_covered).map(|step| step.note.path).collect();
        if newly_covered.is_empty() {
            return Ok(());
        }
        // One that is back after a deletion keeps the version that was reviewed.
        let mut first_seen = HashSet::default();
        for (path, tracked) in baseline.notes.iter_mut().filter(|(path, _)| newly_covered.contains(*path)) {
            if tracked.reviewed.is_none() {
                tracked.reviewed = tracked.seen;
                first_seen.insert(path.clone());
            }
        }
        self.start_from_head(root, baseline, &|path| first_seen.contains(path))
    }

    /// A known note that has grown past the limit is no note any more, but what it held must not be lost from sight.
    fn oversized(&self, root: &Root, left_out: &[(String, Exclusion)], baseline: &Baseline) -> Vec<NoteFile> {
        let known =
            left_out.iter().filter(|(path, why)| *why == Exclusion::TooLarge && baseline.notes.contains_key(path));
        let mut listed = Vec::new();
        for (path, _) in known {
            let file = root.dir.join(path);
            let Ok(stamp) = fs::metadata(&file).map(|metadata| Stamp::of(&metadata)) else { continue };
            if stamp.size <= files::MAX_FILE {
                listed.push(NoteFile { path: path.clone(), stamp, is_link: file.is_symlink() });
            } else {
                let (note, limit) = (self.label(&root.note(path)), files::MAX_FILE >> 20);
                self.notify(format!(
                    "{note} is now over {limit} MB. Move it away, and `brain changes` can bring the note back."
                ));
            }
        }
        listed
    }

    /// Brings `seen` up to date. Returns what changed, and the known paths that are not notes at present.
    fn observe(
        &self,
        root: &Root,
        walk: &Walk,
        baseline: &mut Baseline,
        durability: Durability,
    ) -> Result<(Vec<Step>, HashSet<String>)> {
        let oversized = self.oversized(root, &walk.left_out, baseline);
        links::record_new_names(root, baseline);
        let other_names = links::other_names(root, baseline);
        // A link to another note is reviewed once, at its target.
        let leads_elsewhere = |note: NoteId| self.linked_note(&note).is_ok_and(|target| target != note);
        let own = walk.notes.iter().filter(|note| !note.is_link || !leads_elsewhere(root.note(&note.path)));
        let listed: Vec<_> = own.chain(&oversized).chain(&other_names).collect();
        let read_at = SystemTime::now();
        let read = listed.iter().filter(|note| !baseline.has_seen(note)).par_flat_map(|note| {
            let file = root.dir.join(&note.path);
            let (bytes, mode) = (files::read(&file, files::MAX_FILE).ok()?, fs::metadata(&file).ok()?.mode() & 0o7777);
            let stored = self.objects.put(&bytes, durability).map(|sha256| Version { sha256, mode, link: false });
            Some(stored.map(|seen| (note.path.clone(), Some(seen), note.stamp.settled(read_at))))
        });
        let mut updates = read.into_iter().collect::<Result<Vec<_>>>()?;
        let present: HashSet<_> = listed.iter().map(|note| &note.path).collect();
        let mut untracked = HashSet::default();
        self.record_removed_names(root, baseline, &present);
        for (path, tracked) in baseline.notes.iter().filter(|(path, _)| !present.contains(path)) {
            // A link or folder in a note's place does not bring its text back.
            let is_gone = match files::optional(fs::symlink_metadata(root.dir.join(path))) {
                Ok(found) => {
                    found.is_none_or(|metadata| !metadata.is_file() && !tracked.seen.is_some_and(|seen| seen.link))
                }
                Err(_) => false,
            };
            let is_sparse = || self.is_outside_sparse_checkout(&root.dir.join(path));
            // An instruction file that is no longer imported is still missed when it is deleted.
            let is_left_out = |why| {
                !matches!(
                    why,
                    Exclusion::NotCovered
                        | Exclusion::OtherName
                        | Exclusion::NotAFile
                        | Exclusion::Unreadable(_)
                        | Exclusion::LinkedFolder
                )
            };
            if is_gone && !corpus::exclusion(root, path).is_some_and(is_left_out) && !is_sparse() {
                updates.push((path.clone(), None, None));
            } else {
                untracked.insert(path.clone());
            }
        }
        let mut observed = Vec::new();
        updates.order_by(|a, b| a.0.cmp(&b.0));
        for (path, seen, stamp) in updates {
            let tracked = baseline.notes.entry(path.clone()).or_default();
            // A link that we put back is known by its target until its text is read here.
            let is_quiet = seen.is_some() && (root.is_other_name(&path) || tracked.seen.is_some_and(|seen| seen.link));
            if !same_content(tracked.seen, seen) && !is_quiet {
                observed.push(Step::new(root.note(path), tracked.seen, seen));
            }
            // A change of mode alone is nothing to review, but a later revert should restore the mode of today.
            let reviewed = if same_content(tracked.reviewed, seen) { seen } else { tracked.reviewed };
            let now = Tracked { reviewed, seen, stamp, ..*tracked };
            baseline.is_unsaved |= std::mem::replace(tracked, now) != now;
        }
        if root.kind.holds_instructions() {
            self.record_links(root, baseline, &listed)?;
        }
        Ok((observed, untracked))
    }

    /// Takes every note as reviewed, except for what an agent last did to it through us.
    fn start_from_now(&self, root: &Root, baseline: &mut Baseline) {
        for tracked in baseline.notes.values_mut() {
            tracked.reviewed = tracked.seen;
        }
        let operations = self.history.newest_first().flatten().map(|(operation, _)| operation);
        for operation in operations.filter(|op| op.actor == Actor::Agent && op.kind != OperationKind::Init) {
            for step in operation.files.into_iter().filter(|step| step.note.root == root.id) {
                let tracked = baseline.notes.entry(step.note.path).or_default();
                if same_content(tracked.reviewed, step.after) {
                    tracked.reviewed = step.before;
                }
            }
        }
    }
}
