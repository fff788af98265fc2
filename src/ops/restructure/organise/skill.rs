//! A skill's folder, which is archived as one: its pages, scripts and links.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::ffi::OsStringExt,
    path::{Path, PathBuf},
};

use super::Drafts;
use crate::{
    agents::steering::{Kind, SKILL_FILE},
    store::{Store, Write},
    sys::{
        display::shell_word,
        error::{Code, Error, IoContext, Result},
        files,
    },
    text::note::{NoteId, file_name, folder},
};

/// History keeps a copy of each file, so a folder with more, such as installed packages, is left to the shell.
const MAX_FILES: usize = 2_000;

pub struct SkillFolder {
    /// Every file and symbolic link in it, whether a note or not.
    pub files: Vec<NoteId>,
    /// Its folders. Each comes before its subfolders.
    pub dirs: BTreeSet<PathBuf>,
    path: String,
    path_in_archive: String,
}

impl SkillFolder {
    /// `None` unless the note is the `SKILL.md` of a skill.
    pub fn of(store: &Store, note: &NoteId) -> Result<Option<Self>> {
        let (root, path) = (store.root(&note.root)?, folder(&note.path));
        // One that lies directly among the skills has no folder of its own.
        let beside = format!("{}/{SKILL_FILE}", folder(path));
        if file_name(&note.path) != SKILL_FILE || root.steering_kind(&beside) != Some(Kind::Skill) {
            return Ok(None);
        }
        store.write_target(note)?;
        let dir = root.dir.join(path);
        let refusal = |why: &str| {
            let name = store.paths.tilde(&dir);
            let hint = format!("Move {} away with your shell.", shell_word(&name));
            Error::new(Code::Declined, format!("the skill {name} cannot be archived: {why}"), hint)
        };
        if dir.ancestors().take_while(|above| *above != root.dir).any(Path::is_symlink) {
            return Err(refusal("it is linked in from elsewhere"));
        }
        let (mut files, mut dirs, mut pending) = (Vec::new(), BTreeSet::new(), vec![path.to_owned()]);
        while let Some(path) = pending.pop() {
            let parent = root.dir.join(&path);
            for entry in fs::read_dir(&parent).during("read", &parent)? {
                let entry = entry.during("read", &parent)?;
                let metadata = entry.metadata().during("read", &entry.path())?;
                let name = entry.file_name().into_string().map_err(|_| refusal("a file's name is not UTF-8"))?;
                if name == ".git" {
                    return Err(refusal("it holds a git repository"));
                } else if metadata.is_dir() {
                    pending.push(format!("{path}/{name}"));
                } else if files.len() == MAX_FILES || metadata.len() > files::MAX_NOTE {
                    return Err(refusal("it is too large to keep in history"));
                } else if metadata.is_file() || metadata.is_symlink() {
                    files.push(root.note(format!("{path}/{name}")));
                }
            }
            dirs.insert(parent);
        }
        let mut path_in_archive = format!(".archive/{path}");
        for number in 2.. {
            if root.dir.join(&path_in_archive).symlink_metadata().is_err() {
                break;
            }
            path_in_archive = format!(".archive/{path}-{number}");
        }
        Ok(Some(Self { files, dirs, path: path.into(), path_in_archive }))
    }

    /// Where one of its files goes.
    pub fn archived(&self, file: &NoteId) -> Option<NoteId> {
        let within = file.path.strip_prefix(&self.path).filter(|_| self.files.contains(file))?;
        Some(NoteId::new(&file.root, format!("{}{within}", self.path_in_archive)))
    }

    /// Moves its files in the drafts. Returns the writes that move its symbolic links, which drafts would follow.
    pub fn archive(&self, store: &Store, drafts: &mut Drafts) -> Result<Vec<Write>> {
        let mut writes = Vec::new();
        for (from, to) in self.files.iter().filter_map(|from| Some((from, self.archived(from)?))) {
            store.require_as_private(from, &to)?;
            let file = store.file(from)?;
            if file.is_symlink() {
                let target = fs::read_link(&file).during("read", &file)?.into_os_string().into_vec();
                writes.push(Write::symlink(from.clone(), Some(&target), None));
                writes.push(Write::symlink(to, None, Some(target)));
            } else {
                drafts.move_to(from, &to)?;
            }
        }
        Ok(writes)
    }
}
