//! Instruction files that are links. A link that gives way to a file is an edit of the text that it led to, and
//! reverting that edit restores the link. One that is removed is a deletion, since some agent may have come by it.
//! A file that trades places with its link is one note under a new name. A link to a skill's folder, or to a whole
//! shelf, is recorded with each entry that it offers.

use std::{
    ffi::OsStr,
    fs,
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use foldhash::HashSet;

use crate::{
    agents::steering::{Kind, SKILL_FILE},
    store::{
        Root, Store,
        baseline::{Baseline, Links, Tracked},
        corpus::{NoteFile, Stamp},
        history::{Operation, Step, Version, same_content},
    },
    sys::{
        error::Result,
        files::{self, Durability},
        hash::Hash,
        paths::real,
    },
    text::note::{NoteId, file_name},
};

const LINK_MODE: u32 = 0o777;

fn link_at(file: &Path) -> Option<Vec<u8>> {
    Some(file.read_link().ok()?.as_os_str().as_bytes().to_vec())
}

/// For a skill or the like that a linked folder gives another name: that link's target, a NUL, and the path below it.
fn folder_link(root: &Root, path: &str) -> Option<Vec<u8>> {
    root.steering_kind(path).filter(|kind| *kind != Kind::Skill || file_name(path) == SKILL_FILE)?;
    path.rmatch_indices('/').filter(|_| root.is_other_name(path)).find_map(|(at, _)| {
        Some([&link_at(&root.dir.join(&path[..at]))?[..], b"\0", &path.as_bytes()[at + 1..]].concat())
    })
}

/// The link of a record: where it is, what it says, and the file that it leads to.
struct Link {
    place: PathBuf,
    text: Vec<u8>,
    target: PathBuf,
}

/// Makes an other name of each note that has become a link to a note with the same reviewed text, as when `CLAUDE.md`
/// and `AGENTS.md` trade places. Whatever its readers lose then shows once, as that note's change.
pub fn record_new_names(root: &Root, baseline: &mut Baseline) {
    for path in &root.other_names {
        let is_note = |note: &&Tracked| !note.is_other_name && note.reviewed.is_some();
        let Some(note) = baseline.notes.get(path).filter(is_note).copied() else { continue };
        let target = root.note_at(&real(&root.dir.join(path)));
        let Some(target) = target.and_then(|target| baseline.notes.get_mut(&target.path)) else { continue };
        // A link's text was followed without review, so it takes over the change that waits.
        if target.is_other_name && target.links.is_some() && same_content(target.seen, note.seen) {
            target.reviewed = note.reviewed;
        }
        if same_content(target.reviewed, note.reviewed) {
            baseline.notes.insert(path.clone(), Tracked { is_other_name: true, ..note });
            baseline.is_unsaved = true;
        }
    }
}

/// The root's other names of some note, whose text is followed without review. One that became such a name by an
/// edit is left out until that edit is reviewed.
pub fn other_names(root: &Root, baseline: &Baseline) -> Vec<NoteFile> {
    let is_as_reviewed = |note: &Tracked, path: &str| {
        let file = &root.dir.join(path);
        // After a switch of branch, only the text is known.
        let Some(links) = note.links else {
            return files::read(file, files::MAX_FILE).ok().map(Hash::of) == note.reviewed.map(|known| known.sha256);
        };
        let link = link_at(file).or_else(|| links.reviewed.and_then(|_| folder_link(root, path))).map(Hash::of);
        let was_restored = links.seen != link || note.seen.is_some_and(|seen| seen.link);
        links.reviewed == link && (was_restored || same_content(note.reviewed, note.seen))
    };
    let list = |path: &String| {
        let (file, known) = (root.dir.join(path), baseline.notes.get(path));
        let stamp = Stamp::of(&fs::metadata(&file).ok()?);
        let is_quiet =
            known.is_none_or(|note| note.is_other_name || note.reviewed.is_none() || is_as_reviewed(note, path));
        is_quiet.then(|| NoteFile { path: path.clone(), stamp, is_link: true })
    };
    root.other_names.iter().filter_map(list).collect()
}

impl Store {
    /// Records which of these files are links now.
    pub(super) fn record_links(&self, root: &Root, baseline: &mut Baseline, listed: &[&NoteFile]) -> Result<()> {
        for NoteFile { path, is_link, .. } in listed {
            let Some(note) = baseline.notes.get_mut(path) else { continue };
            let link = is_link.then(|| link_at(&root.dir.join(path)).or_else(|| folder_link(root, path))).flatten();
            let before = *note;
            let seen = link.as_ref().map(Hash::of);
            if let Some(target) = link.filter(|_| note.links.is_none_or(|links| links.seen != seen)) {
                self.objects.put(&target, Durability::Synced)?;
            }
            note.is_other_name = root.is_other_name(path);
            if note.is_other_name {
                note.reviewed = note.seen;
            }
            let waiting = note.links.filter(|_| !same_content(note.reviewed, note.seen));
            note.links = Some(Links { reviewed: waiting.map_or(seen, |links| links.reviewed), seen });
            baseline.is_unsaved |= *note != before;
        }
        Ok(())
    }

    /// An other name that is not listed any more is forgotten, unless the link alone was removed.
    pub(super) fn record_removed_names(&self, root: &Root, baseline: &mut Baseline, listed: &HashSet<&String>) {
        baseline.notes.retain(|path, note| {
            if !note.is_other_name || listed.contains(path) {
                return true;
            }
            note.is_other_name = false;
            note.links = note.links.map(|links| Links { seen: None, ..links });
            note.reviewed.is_some() && self.left_behind(&root.dir.join(path), note).is_some()
        });
    }

    /// The file that a note was a link to, if the link is gone and the file is not.
    pub fn target_of_removed_link(&self, note: &NoteId) -> Option<PathBuf> {
        self.root(&note.root).ok().filter(|root| root.kind.holds_instructions())?;
        let baselines = self.baselines([&note.root]).ok()?;
        self.left_behind(&self.file(note).ok()?, baselines.get(&note.root)?.notes.get(&note.path)?)
    }

    fn left_behind(&self, link: &Path, note: &Tracked) -> Option<PathBuf> {
        let Link { place, target, .. } = self.recorded_link(note.links?.reviewed?, link).ok()?;
        (target.is_file() && place.symlink_metadata().is_err()).then(|| real(&target))
    }

    /// Makes a revert put back the link, or the plain file, that each note was. It then writes through no new link.
    pub(in crate::store) fn restore_links(&self, revert: &mut Operation) -> Result<()> {
        let baselines = self.baselines(revert.roots.keys())?;
        for step in &mut revert.files {
            let known = baselines.get(&step.note.root).and_then(|baseline| baseline.notes.get(&step.note.path));
            let is_whole = |note: &&Tracked| step.after.is_some() && same_content(note.reviewed, step.after);
            let Some(links) = known.filter(is_whole).and_then(|note| note.links) else { continue };
            let file = self.file(&step.note)?;
            if links.reviewed == link_at(&file).map(Hash::of) {
                continue;
            }
            let link = links.reviewed.map(|record| self.recorded_link(record, &file)).transpose()?;
            if let Some(Link { place, text, target }) = link.as_ref().filter(|link| link.place != file) {
                // Only the link brings back the skill's scripts too.
                let folder = place.strip_prefix(&self.root(&step.note.root)?.dir).ok().and_then(Path::to_str);
                if let Some(folder) = folder.filter(|_| target.is_file() && place.symlink_metadata().is_err()) {
                    let sha256 = self.objects.put(text, Durability::Synced)?;
                    let version = Version { sha256, mode: LINK_MODE, link: true };
                    *step = Step::new(NoteId::new(&step.note.root, folder), None, Some(version));
                    revert.created_dirs.retain(|dir| !dir.starts_with(place));
                }
                continue;
            }
            let leads_back = |target: &Path| !file.is_symlink() && real(target) == real(&file);
            let after = match links.reviewed {
                // If the link's target is gone too, or is now a link to this file, the text is put back as a file.
                Some(sha256) if link.is_some_and(|it| it.target.is_file() && !leads_back(&it.target)) => {
                    Some(Version { sha256, mode: LINK_MODE, link: true })
                }
                _ => step.after,
            };
            *step = Step::new(step.note.clone(), self.preserve(&file)?, after);
        }
        let mut restored = HashSet::default();
        revert.files.retain(|step| restored.insert(step.note.clone()));
        Ok(())
    }

    fn recorded_link(&self, record: Hash, file: &Path) -> Result<Link> {
        let record = self.objects.get(record)?;
        let mut parts = record.splitn(2, |byte| *byte == 0).map(|part| Path::new(OsStr::from_bytes(part)));
        let (text, below) = (parts.next().unwrap_or(file), parts.next().unwrap_or(Path::new("")));
        let place = file.ancestors().nth(below.iter().count()).unwrap_or(file).to_owned();
        let mut target = place.with_file_name("").join(text);
        target.extend(below);
        Ok(Link { place, text: text.as_os_str().as_bytes().to_vec(), target })
    }
}
