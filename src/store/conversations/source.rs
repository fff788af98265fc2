//! What is kept of one transcript or prompt history, and the reading of what is new in it.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io,
    ops::AddAssign,
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use itertools::Itertools;
use jiff::Timestamp;
use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    revealed::Suspects,
    talk::{Forgotten, Talk, Told, What},
};
use crate::{
    agents::{
        AGENTS,
        edits::Transcripts,
        transcript::{
            History, PastPrompt, Sign, keep,
            lines::{self, Bookmark, Lines},
        },
    },
    checks::secrets::{self, Masker},
    store::Store,
    sys::{display::count, files, paths::Paths},
};

/// How the id begins that stands in for one which a history lacks. No command resumes an id that begins so.
pub const UNNAMED: &str = "-";

/// What was passed over.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Skipped {
    /// Lines that are too long to read.
    pub huge: usize,
    /// Lines that are cut off, or no JSON.
    pub broken: usize,
    /// Lines of a kind that is not known.
    pub unknown: usize,
    /// Files that could not be read this time.
    pub files: usize,
}

impl AddAssign for Skipped {
    fn add_assign(&mut self, more: Self) {
        self.huge += more.huge;
        self.broken += more.broken;
        self.unknown += more.unknown;
        self.files += more.files;
    }
}

impl Skipped {
    pub fn sentence(self) -> Option<String> {
        let kinds = [
            (self.huge, "huge line"),
            (self.broken, "cut-off line"),
            (self.unknown, "unknown line"),
            (self.files, "unreadable file"),
        ];
        let parts = kinds.iter().filter(|(number, _)| *number > 0);
        let parts = Vec::from_iter(parts.map(|(number, noun)| count(*number, noun)));
        (!parts.is_empty()).then(|| format!("Passed over {}.", parts.join(", ")))
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Source {
    pub agent: String,
    pub is_history: bool,
    /// The folder of transcripts whose every typed conversation this history names.
    pub covers: Option<PathBuf>,
    /// It is a transcript in such a folder.
    pub is_covered: bool,
    read: Bookmark,
    /// When it entered the record. An older prompt's age counts from here.
    pub since: Option<Timestamp>,
    pub skipped: Skipped,
    pub is_cut_off: bool,
    /// Checksums of the entries that were seen, in a history that is written whole each time.
    seen: BTreeSet<u32>,
    /// By the conversation's id. A transcript has one.
    pub talks: BTreeMap<String, Talk>,
}

/// A file to read.
pub struct Origin {
    pub file: PathBuf,
    agent: &'static str,
    format: &'static Transcripts,
    history: Option<History>,
    /// Where its conversations ran, if its lines do not say.
    folder: Option<PathBuf>,
    templates: Arc<[String]>,
}

impl Origin {
    /// The transcripts and histories of every watched account.
    pub fn all(paths: &Paths) -> Vec<Self> {
        let mut all = Vec::new();
        for (agent, format) in AGENTS.iter().filter_map(|agent| Some((agent, agent.transcripts.as_ref()?))) {
            for paths in [paths.clone()].into_iter().chain(agent.other_accounts(paths)) {
                let (histories, templates) =
                    ((format.signs.histories)(&paths), Arc::from((format.signs.templates)(&paths)));
                let covered = Vec::from_iter(histories.iter().filter_map(|history| history.covers.clone()));
                let histories = histories.into_iter().map(|history| (history.file.clone(), Some(history)));
                let transcripts = (format.list)(&paths).into_iter().map(|file| (file, None));
                for (file, history) in transcripts.chain(histories.filter(|(file, _)| file.exists())) {
                    let own = history.as_ref().and_then(|history| history.covers.as_ref());
                    let folder = own.or_else(|| covered.iter().find(|(_, chats)| file.starts_with(chats)));
                    let (folder, templates) = (folder.map(|(folder, _)| folder.clone()), Arc::clone(&templates));
                    all.push(Self { file, agent: agent.id, format, history, folder, templates });
                }
            }
        }
        all
    }

    /// Whether there is nothing new to read.
    pub fn is_read(&self, known: Option<&Source>) -> bool {
        match self.file.metadata() {
            Ok(metadata) => known.is_some_and(|known| known.read.is_current(&metadata)),
            Err(cause) => cause.kind() == io::ErrorKind::NotFound || cause.kind() == io::ErrorKind::NotADirectory,
        }
    }

    /// What is kept of the file as it is now. If it has only grown, just its new end is parsed.
    /// The masker knows the secrets that were typed there.
    pub fn read(&self, store: &Store, known: Option<&Source>, forgotten: &Forgotten) -> io::Result<(Source, Masker)> {
        let (file, _) = files::open(&self.file)?;
        let metadata = file.metadata()?;
        let modified = Timestamp::try_from(metadata.modified()?).unwrap_or_default();
        let pointer = self.history.as_ref().and_then(|history| history.pointer);
        let mut source = match known {
            Some(known) if pointer.is_some() || known.read.holds_for(&file, &metadata) => known.clone(),
            // A client trims its history, and what it drops is still wanted.
            Some(known) if known.is_history => Source { talks: known.talks.clone(), ..Source::default() },
            _ => Source::default(),
        };
        (source.agent, source.is_history) = (self.agent.into(), self.history.is_some());
        source.since = known.and_then(|known| known.since);
        source.covers = self.history.as_ref().and_then(|history| Some(history.covers.clone()?.1));
        source.is_covered = self.history.is_none() && self.folder.is_some();
        let new_from = if pointer.is_some() { 0 } else { source.read.offset };
        // An entry with no time may be from before it was all forgotten, unless an earlier reading did not have it.
        let undated = if known.is_none() && forgotten.typed.is_some() { Timestamp::UNIX_EPOCH } else { modified };
        let (mut told, end) = match pointer {
            Some(pointer) => (self.read_list(&mut source, pointer, undated)?, 0),
            None => self.read_lines(&mut source, &file, undated)?,
        };
        source.read = Bookmark::at(&file, &metadata, end)?;
        let masker = self.mask(&mut source, &mut told, &file, new_from, store.config.transcript.text)?;
        told.into_iter().for_each(|told| source.talks.entry(told.conversation.clone()).or_default().take(told));
        for talk in source.talks.values_mut() {
            talk.cwd = talk.cwd.take().or_else(|| self.folder.clone());
            talk.settle(&store.paths, forgotten);
        }
        Ok((source, masker))
    }

    /// Returns what the new lines tell, and where they end.
    fn read_lines(&self, source: &mut Source, file: &File, undated: Timestamp) -> io::Result<(Vec<Told>, u64)> {
        let (signs, mut told, mut time) = (&self.format.signs, Vec::new(), undated);
        let mut lines = Lines::starting_at(file, source.read.offset)?;
        while let Some((_, bytes)) = lines.read()? {
            let bytes = bytes.trim_ascii();
            if bytes.is_empty() || bytes.ends_with(b"}") && self.history.is_none() && (signs.is_idle)(bytes) {
                continue;
            }
            let Some(line) = lines::parse(bytes).filter(Value::is_object) else {
                source.skipped.broken += 1;
                continue;
            };
            if self.history.is_some() {
                told.extend((signs.in_history)(&line).into_iter().flat_map(|past| told_by(past, undated)));
                continue;
            }
            let found = (signs.in_line)(&line).into_iter().map(What::Sign);
            let found = Vec::from_iter(found.chain((self.format.typed)(&line).map(What::Typed)));
            let is_known = |kind: &str| signs.kinds.iter().any(|known| kind.starts_with(known));
            let is_bookkeeping = !found.is_empty() || line.get("$set").is_some();
            source.skipped.unknown += usize::from(!line["type"].as_str().map_or(is_bookkeeping, is_known));
            let written = line.get("timestamp").unwrap_or(&line["startTime"]);
            time = written.as_str().and_then(|time| time.parse().ok()).unwrap_or(time);
            let id = line["uuid"].as_str().or(line["id"].as_str()).map(|id| crc32fast::hash(id.as_bytes()));
            told.extend(found.into_iter().map(|what| Told { conversation: String::new(), time, line: id, what }));
        }
        source.skipped.huge += lines.huge;
        source.is_cut_off = lines.is_cut_off;
        if self.history.is_none() {
            let id = source.talks.keys().next().cloned().unwrap_or_else(|| self.conversation_id(&told));
            told.iter_mut().for_each(|told| told.conversation.clone_from(&id));
        }
        Ok((told, lines.offset))
    }

    /// A subagent's transcript belongs to the conversation that started it.
    fn conversation_id(&self, told: &[Told]) -> String {
        let named = told.iter().find_map(|told| match &told.what {
            What::Sign(Sign::Id(id)) => Some(id.clone()),
            _ => None,
        });
        let file = (self.format.parent)(&self.file).unwrap_or_else(|| self.file.clone());
        let stem = || file.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        named.or_else(|| (self.format.id_in_path)(&file)).unwrap_or_else(stem)
    }

    /// What the entries that were not seen before tell.
    fn read_list(&self, source: &mut Source, pointer: &str, undated: Timestamp) -> io::Result<Vec<Told>> {
        let whole = lines::parse(&files::read(&self.file, files::MAX_INPUT)?);
        let entries = whole.as_ref().and_then(|whole| whole.pointer(pointer)?.as_array());
        source.is_cut_off = entries.is_none();
        // A checksum of unmasked text would let a password be guessed.
        let is_new = |past: &PastPrompt| {
            let mark = match past.time {
                Some(time) => format!("{time} {:?} {}", past.conversation, past.typed.text.len()),
                None => secrets::mask(&past.typed.line()),
            };
            source.seen.insert(crc32fast::hash(mark.as_bytes()))
        };
        let past = entries.into_iter().flatten().filter_map(self.format.signs.in_history).filter(is_new);
        Ok(past.flat_map(|past| told_by(past, undated)).collect())
    }

    /// Masks the new texts, and the kept ones anew if a new line gives a secret of theirs away.
    fn mask(
        &self,
        source: &mut Source,
        told: &mut [Told],
        file: &File,
        new_from: u64,
        limit: usize,
    ) -> io::Result<Masker> {
        let is_subagents = (self.format.parent)(&self.file).is_some();
        let mut new = Vec::from_iter(told.iter_mut().filter_map(Told::typed));
        let mut masker = Masker::default();
        for typed in &mut new {
            typed.is_scripted |= is_subagents;
            if let Some(arguments) = self.templates.iter().find_map(|template| arguments_in(&typed.text, template)) {
                typed.text = arguments;
            }
            // Some way past the limit, since half a secret has no shape to be found by.
            typed.text.truncate(typed.text.floor_char_boundary(limit.saturating_mul(4).saturating_add(8_000)));
        }
        let texts = Vec::from_iter(new.iter().map(|typed| typed.text.as_str()).unique());
        texts.iter().for_each(|text| drop(masker.learn(text)));
        let shown = texts.iter().map(|text| &text[..text.floor_char_boundary(limit.saturating_mul(2))]);
        Suspects::in_texts(shown).teach(&mut masker, file, 0)?;
        let mut kept =
            Vec::from_iter(source.talks.values_mut().flat_map(|talk| &mut talk.prompts).map(|it| &mut it.item.text));
        Suspects::in_texts(kept.iter().map(|text| text.as_str())).teach(&mut masker, file, new_from)?;
        for text in &mut kept {
            if masker.recognises(text) {
                **text = masker.mask(text);
            }
        }
        for typed in new {
            typed.text = keep(&mut masker, &typed.text, limit);
        }
        Ok(masker)
    }
}

fn told_by(past: PastPrompt, undated: Timestamp) -> impl Iterator<Item = Told> {
    let (conversation, time) = (past.conversation.unwrap_or_default(), past.time.unwrap_or(undated));
    // Old versions name no conversation, so a day in one folder stands for one.
    let day = past.time.zip(past.folder.as_ref()).map(|(time, dir)| {
        format!("{UNNAMED}{}-{:08x}", time.strftime("%F"), crc32fast::hash(dir.as_os_str().as_encoded_bytes()))
    });
    let conversation = day.filter(|_| conversation.is_empty()).unwrap_or(conversation);
    let folder = past.folder.filter(|folder| folder.is_absolute()).map(|folder| What::Sign(Sign::Folder(folder)));
    folder.into_iter().chain([What::Typed(past.typed)]).map(move |what| Told {
        conversation: conversation.clone(),
        time,
        line: None,
        what,
    })
}

/// What stands for the first placeholder of a command's template, if the text is that template filled in.
fn arguments_in(text: &str, template: &str) -> Option<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$[A-Z1-9][A-Z_]*").expect("it is valid"));
    let mut pieces = PLACEHOLDER.split(template).map(str::trim).filter(|piece| !piece.is_empty()).peekable();
    let (mut rest, mut gaps) = (text, Vec::new());
    pieces.peek().filter(|_| template.len() >= 30)?;
    for piece in pieces {
        let (gap, after) = rest.split_once(piece)?;
        gaps.push(gap);
        rest = after;
    }
    Some(gaps.into_iter().chain([rest]).map(str::trim).find(|gap| !gap.is_empty()).unwrap_or_default().into())
}
