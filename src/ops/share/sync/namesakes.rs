//! Keeps two machines' projects of one name apart in the trunk.
//!
//! Before a push, each folder of `projects/` is claimed for its repository. The first to claim a folder has it, and
//! before a merge the other moves its own notes out. Notes that arrive where nothing is claimed stay unconfirmed.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    ops::restructure::organise::{Drafts, Renaming},
    store::{
        Catalog, Claim, Fingerprint, Likeness, Project, Remote, Store, Transaction, Write,
        history::OperationKind,
        sharing::{
            Divergence,
            carried::notes_in,
            unconfirmed::{Namesakes, folder_of},
            writers::Writers,
        },
    },
    sys::{display::count, error::Result, files},
    text::note::{is_markdown, without_ending},
};

/// By folder of `projects/`.
pub type Claims = BTreeMap<String, Claim>;

fn project_folders(store: &Store) -> Vec<String> {
    if store.discovers { files::names_in(&store.trunk().dir.join("projects")) } else { Vec::new() }
}

/// The projects that have a folder on this machine.
fn owners<'a>(store: &'a Store, folder: &str) -> Vec<&'a Project> {
    let projects = &store.projects;
    projects.open.iter().chain(&projects.hidden).filter(|project| project.owns_folder(folder)).collect()
}

/// The writes of those claims that are no longer as they were `before`.
fn write_changed(store: &Store, claims: &Claims, before: &Claims) -> Result<Vec<Write>> {
    let write = |(folder, claim): (&String, &Claim)| {
        let note = store.trunk().note(Claim::path(folder));
        Ok(Write::new(note.clone(), store.read(&note)?.as_deref(), Some(files::to_json(claim)?)))
    };
    claims.iter().filter(|(folder, claim)| before.get(*folder) != Some(claim)).map(write).collect()
}

/// Adds a project to a claim, and confirms the notes that it is known to have written.
fn join_claim(store: &Store, remote: &Remote, folder: &str, claim: &mut Claim, project: &Project) -> Result<()> {
    claim.add(project);
    if project.is_said_to_be(&Fingerprint::UNKNOWN) {
        claim.unconfirmed.clear();
    } else if !claim.unconfirmed.is_empty() {
        let Writers { created_here, .. } = store.writers(remote, folder)?;
        claim.unconfirmed.retain(|path| !created_here.contains_key(path));
    }
    Ok(())
}

/// The claim on a folder that has none. `None` if this machine wrote none of the folder's notes.
fn first_claim(store: &Store, remote: &Remote, folder: &str, project: &Project) -> Result<Option<Claim>> {
    let (prefix, writers) = (format!("projects/{folder}/"), store.writers(remote, folder)?);
    let arrived = Namesakes::file(store).load()?.unwrap_or_default().arrived;
    let notes = notes_in(store, &prefix).into_iter().map(|path| prefix.clone() + &path);
    let (unconfirmed, others): (BTreeSet<_>, BTreeSet<_>) = notes.partition(|path| arrived.contains(path));
    let on_remote = store.files_at(store.tip(remote)?, &prefix)?;
    let was_shared = others.iter().any(|path| on_remote.contains_key(path));
    let is_written_here = others.iter().any(|path| writers.is_own(path));
    Ok(is_written_here.then(|| Claim { unconfirmed, was_shared, ..Claim::of(project) }))
}

/// Claims each folder for the projects that have it here.
pub fn record_claims(store: &Store, remote: &Remote) -> Result<()> {
    let before = Claim::all(&store.trunk().dir);
    let mut claims = before.clone();
    for folder in project_folders(store) {
        let key = Project::key(&folder);
        for project in owners(store, &folder).into_iter().filter(|project| project.repository.has_evidence()) {
            if !claims.contains_key(&key) {
                claims.extend(first_claim(store, remote, &folder, project)?.map(|claim| (key.clone(), claim)));
            }
            if let Some(claim) = claims.get_mut(&key)
                && before.get(&key).is_none_or(|claim| claim.admits(project))
            {
                claim.unconfirmed.retain(|path| store.trunk().dir.join(path).exists());
                join_claim(store, remote, &folder, claim, project)?;
            }
        }
    }
    let writes = write_changed(store, &claims, &before)?;
    if !writes.is_empty() {
        store.commit(Transaction::new(OperationKind::Upkeep, "Record whose each project's folder is", writes))?;
    }
    Ok(())
}

struct Parting<'a> {
    store: &'a Store,
    remote: &'a Remote,
    divergence: Divergence,
    record: Namesakes,
    /// With the remote's in the place of ours.
    claims: Claims,
    /// The folders whose claim the remote changed.
    incoming: BTreeSet<String>,
    moves: BTreeMap<String, String>,
    /// What stays in the place of a moved note that another machine wrote in too.
    staying: BTreeMap<String, Vec<u8>>,
    notices: &'a mut Vec<String>,
}

/// Moves this machine's notes out of the folders that another repository has claimed. The trunk must be saved first.
/// Returns the claims that the remote changed, as the merge is to leave them.
pub fn make_way(store: &Store, remote: &Remote, notices: &mut Vec<String>) -> Result<Claims> {
    let (divergence, ours) = (store.divergence(remote)?, Claim::all(&store.trunk().dir));
    let (mut claims, mut incoming) = (ours.clone(), BTreeSet::new());
    for file in &divergence.files {
        if let Some((folder, bytes)) = Claim::folder_at(&file.path).zip(file.theirs.as_ref()) {
            claims.insert(folder.to_owned(), Claim::parse(bytes));
            incoming.insert(folder.to_owned());
        }
    }
    let (before, unchanged) = (Namesakes::file(store).load()?.unwrap_or_default(), claims.clone());
    let (record, (moves, staying)) = (before.clone(), Default::default());
    let mut parting = Parting { store, remote, divergence, record, claims, incoming, moves, staying, notices };
    for folder in project_folders(store) {
        parting.settle(&folder)?;
    }
    parting.mark_arrivals()?;
    parting.commit(&ours)?;
    let Parting { record, mut claims, incoming, .. } = parting;
    if record != before {
        Namesakes::file(store).save(&record)?;
    }
    claims.retain(|folder, claim| incoming.contains(folder) && unchanged.get(folder) != Some(claim));
    Ok(claims)
}

impl Parting<'_> {
    /// Has the project that uses a claimed folder here either join the claim, or leave the folder.
    fn settle(&mut self, folder: &str) -> Result<()> {
        let (store, key) = (self.store, Project::key(folder));
        let Some(mut claim) = self.claims.get(&key).cloned() else { return Ok(()) };
        let owners = owners(store, folder);
        let mark = |project: &Project| (key.clone(), project.repository.describe());
        // It lost the folder outside a sync: its remote changed, or an older version fetched the claim.
        let has_lost_it = |project: &&Project| {
            let is_displaced = project.rival.is_some() && Project::key(&project.stored_id) == key;
            is_displaced && !project.is_gone && !self.record.left.contains(&mark(project))
        };
        if let Some(project) = owners.iter().find(|owner| claim.admits(owner)) {
            if self.incoming.contains(&key) {
                join_claim(store, self.remote, folder, &mut claim, project)?;
            }
        } else if let Some(project) = owners.first().copied().or(store.projects.open.iter().find(has_lost_it)) {
            let writers = store.writers(self.remote, folder)?;
            if self.has_shared(project, &claim, &writers) {
                join_claim(store, self.remote, folder, &mut claim, project)?;
            } else {
                self.leave(folder, project, &mut claim, &writers)?;
                self.record.left.insert(mark(project));
            }
        }
        self.claims.insert(key, claim);
        Ok(())
    }

    /// Whether a project that may be the claim's shared the folder with it before there were claims.
    fn has_shared(&self, project: &Project, claim: &Claim, writers: &Writers) -> bool {
        claim.was_shared
            && claim.repositories.iter().any(|other| project.likeness(other) == Likeness::Unsure)
            && !claim.repositories.iter().any(|other| project.is_or_was(other))
            && writers.claimed_at.is_some_and(|time| project.was_here_at(time))
            && !writers.shared_before_claim.is_subset(&self.record.arrived)
    }

    /// Moves the notes that were written here for a project to a folder of its own.
    fn leave(&mut self, folder: &str, project: &Project, claim: &mut Claim, writers: &Writers) -> Result<()> {
        let (store, prefix) = (self.store, format!("projects/{folder}/"));
        let is_taken = |id: &str| {
            let prefix = format!("projects/{id}/");
            let is_used = store.trunk().dir.join(&prefix).exists()
                || self.divergence.files.iter().any(|file| file.path.starts_with(&prefix));
            is_used && !self.claims.contains_key(id)
                || store.projects.open.iter().any(|other| other.path != project.path && Project::key(&other.id) == id)
        };
        let had_it = project.rival.is_none();
        let to = if had_it { Claim::other_folder(&self.claims, project, is_taken) } else { project.id.clone() };
        let mut in_common = store.files_at(self.divergence.base, &prefix)?;
        let before = self.moves.len();
        for within in notes_in(store, &prefix).into_iter().filter(|path| is_markdown(path)) {
            let path = prefix.clone() + &within;
            let is_shared = writers.changed_elsewhere.contains(&path);
            let is_unpushed = writers.unpushed.contains(&path) && !self.record.arrived.contains(&path);
            let is_its = match writers.created_here.get(&path) {
                Some(time) if project.was_here_at(*time) => true,
                created => had_it && (is_unpushed || created.is_none() && !is_shared),
            };
            if !is_its {
                continue;
            }
            match in_common.remove(&path).filter(|_| is_shared) {
                Some(bytes) => _ = self.staying.insert(path.clone(), bytes),
                None => _ = claim.unconfirmed.remove(&path),
            }
            self.moves.insert(path, self.free_path(&format!("projects/{to}/{within}")));
        }
        if self.moves.len() > before {
            let notes = count(self.moves.len() - before, "note");
            let cause = format!("{prefix} is another repository's on another machine");
            self.notices.push(format!("{cause}, so {notes} moved to projects/{to}/."));
            if project.repository.has_evidence() {
                self.claims.entry(to).or_insert_with(|| Claim::of(project));
            }
        }
        Ok(())
    }

    /// Marks the new notes whose writer has not said which repository they are for.
    fn mark_arrivals(&mut self) -> Result<()> {
        let store = self.store;
        let known_to_remote = store.files_at(self.divergence.base, Claim::FOLDER)?;
        self.record.arrived.retain(|path| store.trunk().dir.join(path).exists());
        let is_new = |base: &Option<_>, theirs: &Option<_>| base.is_none() && theirs.is_some();
        for file in self.divergence.files.iter().filter(|file| is_new(&file.base, &file.theirs)) {
            let path = &file.path;
            let folder = folder_of(path).filter(|_| is_markdown(path) && file.ours != file.theirs);
            let Some(folder) = folder else { continue };
            let key = Project::key(folder);
            match self.claims.get_mut(&key) {
                None => self.record.arrived.insert(path.clone()),
                Some(_) if self.incoming.contains(&key) => continue,
                Some(claim) if claim.unconfirmed.is_empty() && known_to_remote.contains_key(&Claim::path(&key)) => {
                    continue;
                }
                Some(claim) => claim.unconfirmed.insert(path.clone()),
            };
            // Once merged, the two notes could not be told apart again.
            let may_differ = |project: &&Project| !project.is_said_to_be(&Fingerprint::UNKNOWN);
            if file.ours.is_some() && !self.moves.contains_key(path) && owners(store, folder).iter().any(may_differ) {
                let to = self.free_path(path);
                self.notices.push(format!("Another machine has a {path} too, so this one's is now {to}."));
                self.moves.insert(path.clone(), to);
            }
        }
        Ok(())
    }

    /// `a.md` or, if that is taken, `a-2.md`. A `me.local.md` keeps the ending that makes it private.
    fn free_path(&self, wanted: &str) -> String {
        let stem = without_ending(wanted);
        let (stem, ending) = wanted.split_at(stem.strip_suffix(".local").unwrap_or(stem).len());
        let is_free = |path: &String| {
            self.store.trunk().dir.join(path).symlink_metadata().is_err()
                && self.divergence.files.iter().all(|file| file.path != *path)
                && self.moves.values().all(|taken| taken != path)
        };
        let numbered = (2..).map(|number| format!("{stem}-{number}{ending}"));
        [wanted.to_owned()].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Writes the moves, and the claims that are no longer as in `ours` and that the merge will not write.
    fn commit(&self, ours: &Claims) -> Result<()> {
        let (store, trunk) = (self.store, self.store.trunk());
        let mut own = self.claims.clone();
        own.retain(|folder, _| !self.incoming.contains(folder));
        let mut writes = write_changed(store, &own, ours)?;
        if !self.moves.is_empty() {
            let moves = self.moves.iter().map(|(from, to)| (trunk.note(from), trunk.note(to))).collect();
            let catalog = Catalog::load(store);
            let (renaming, mut drafts) = (Renaming::new(store, &catalog, &moves), Drafts::new(store));
            for id in renaming.affected() {
                let content = renaming.rewrite(id, &drafts.open(id)?)?;
                drafts.set(id, Some(content))?;
            }
            for (from, to) in &moves {
                drafts.move_to(from, to)?;
                drafts.set(from, self.staying.get(&from.path).cloned())?;
            }
            writes.extend(drafts.into_writes());
        }
        if !writes.is_empty() {
            let kind = if self.moves.is_empty() { OperationKind::Upkeep } else { OperationKind::Move };
            store.commit(Transaction::new(kind, "Keep two projects of one name apart", writes))?;
        }
        Ok(())
    }
}
