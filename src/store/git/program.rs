//! The primitives, from the `git` program: for reftable, SHA-256, and split or sparse indexes.
//!
//! A clone is untrusted, and its config can name programs. So only commands that read refs, objects and the index
//! are run, which use no filter, textconv or hook, and the rest is turned off. Git's check of ownership stays on.

use std::{
    cell::{Cell, RefCell},
    io::{self, BufRead, BufReader, Read, Write},
    path::{Path, PathBuf},
    process::{Child, ChildStdin, ChildStdout, Command, Stdio},
    time::Duration,
};

use super::{
    backend::{Backend, HeadLogEntry, IndexEntry, Settings, Stat, missing, unreadable},
    objects::{Entry, EntryKind, Id},
};
use crate::{
    store::git_program::{NO_CONFIGURED_PROGRAMS, REDIRECTING_VARIABLES, complaint},
    sys::{
        display::shell_word,
        error::{Code, Error, IoContext, Result},
        log::OrLog,
        process::{self, Finished},
    },
};

const DEADLINE: Duration = Duration::from_secs(60);
/// Before version 2.45, git ends at each object that it may not fetch. It is started again only so often.
const MAX_RESTARTS: usize = 50;

pub struct Program {
    dir: PathBuf,
    reader: RefCell<Option<ObjectReader>>,
    restarts: Cell<usize>,
}

impl Program {
    pub fn open(dir: &Path) -> Result<Self> {
        let program = Self { dir: dir.to_owned(), reader: RefCell::default(), restarts: Cell::default() };
        program.output(&["rev-parse", "--git-dir"])?;
        Ok(program)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("git");
        // An empty entry in PATH means the working directory, which may be the clone.
        command.current_dir("/").arg("-C").arg(&self.dir).args(["--no-pager", "--no-replace-objects"]);
        command.args(NO_CONFIGURED_PROGRAMS);
        for name in REDIRECTING_VARIABLES {
            command.env_remove(name);
        }
        // A git that does not know the first still cannot fetch, since the second allows no protocol.
        command.env("GIT_NO_LAZY_FETCH", "1").env("GIT_ALLOW_PROTOCOL", "");
        command.env("GIT_TERMINAL_PROMPT", "0").env("GIT_OPTIONAL_LOCKS", "0").env("LC_ALL", "C");
        // A damaged repository must not be answered for by one around it.
        command.env("GIT_CEILING_DIRECTORIES", self.dir.parent().unwrap_or(&self.dir));
        command
    }

    /// `None` if git fails without a word, which is how it says that there is no such thing.
    fn optional_output(&self, args: &[&str]) -> Result<Option<String>> {
        let finished = process::run(self.command().args(args), "", DEADLINE).map_err(|error| {
            let message = format!("reading {} needs `git`, which is not installed", self.dir.display());
            if error.code == Code::NotInstalled { Error { message, ..error } } else { error }
        })?;
        match finished {
            Finished { succeeded: true, stdout, .. } => Ok(Some(stdout)),
            _ if finished.stderr.lines().all(|line| line.starts_with("warning:")) => Ok(None),
            _ if finished.stderr.contains("safe.directory") => Err(not_owned(&self.dir)),
            _ => Err(unreadable(&self.dir, &complaint(&finished, 200))),
        }
    }

    fn output(&self, args: &[&str]) -> Result<String> {
        self.optional_output(args)?.ok_or_else(|| unreadable(&self.dir, "it failed without a message"))
    }

    fn optional_id(&self, args: &[&str]) -> Result<Option<Id>> {
        Ok(self.optional_output(args)?.and_then(|line| Id::parse(line.trim())))
    }
}

pub fn not_owned(dir: &Path) -> Error {
    let cure = format!("git config --global --add safe.directory {}", shell_word(&dir.to_string_lossy()));
    let message = format!("another user owns {}, so git refuses to read it", dir.display());
    Error::new(Code::Git, message, format!("If you trust it, run `{cure}`."))
}

impl Backend for Program {
    fn blob(&self, id: Id) -> Result<Vec<u8>> {
        let mut reader = match self.reader.take() {
            Some(reader) => reader,
            None if self.restarts.get() > MAX_RESTARTS => return Err(missing(&self.dir, id)),
            None => ObjectReader::start(self.command()).during("run git in", &self.dir)?,
        };
        let answer = reader.read(id).or_log("read a git object");
        self.restarts.set(self.restarts.get() + usize::from(answer.is_none()));
        self.reader.replace(answer.is_some().then_some(reader));
        answer.flatten().ok_or_else(|| missing(&self.dir, id))
    }

    fn resolve(&self, revision: &str) -> Result<Option<Id>> {
        if revision.starts_with('-') {
            return Ok(None);
        }
        let commit = if revision == "HEAD" { revision.into() } else { format!("{revision}^{{commit}}") };
        self.optional_id(&["rev-parse", "--quiet", "--verify", &commit])
    }

    fn branch(&self) -> Result<Option<String>> {
        Ok(self.optional_output(&["symbolic-ref", "--quiet", "HEAD"])?.map(|name| name.trim_end().to_owned()))
    }

    fn commits(&self, tip: Option<Id>, known: Option<Id>, limit: usize) -> Result<Vec<Id>> {
        let limit = format!("--max-count={}", limit.min(i32::MAX as usize));
        let (tip, known) = (tip.map_or("--all".into(), |tip| tip.to_string()), known.map(|id| format!("^{id}")));
        let args: Vec<_> = ["rev-list", &limit, &tip].into_iter().chain(known.as_deref()).chain(["--"]).collect();
        Ok(self.output(&args)?.lines().filter_map(Id::parse).collect())
    }

    fn merge_base_of_several(&self, one: Id, others: &[Id]) -> Result<Option<Id>> {
        let ids: Vec<_> = [one].iter().chain(others).map(Id::to_string).collect();
        self.optional_id(&["merge-base"].into_iter().chain(ids.iter().map(String::as_str)).collect::<Vec<_>>())
    }

    fn branch_tips(&self) -> Result<Vec<Id>> {
        let listing = self.output(&["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"])?;
        Ok(listing.lines().filter_map(Id::parse).collect())
    }

    fn head_log(&self, limit: usize) -> Result<Vec<HeadLogEntry>> {
        // Git prints only where each move led, so one more is read for where the last began.
        let count = format!("--max-count={}", limit + 1);
        let log =
            self.output(&["log", "--walk-reflogs", "--date=unix", "--format=%H %gd %gs", &count, "HEAD", "--"])?;
        let read = |line: &str| {
            let (to, rest) = line.split_once(" HEAD@{")?;
            let (second, message) = rest.split_once('}')?;
            let (to, second) = (Id::parse(to)?, second.parse().ok()?);
            Some(HeadLogEntry { from: None, to, second, message: message.trim().into() })
        };
        let mut entries: Vec<_> = log.lines().filter_map(read).collect();
        for at in 1..entries.len() {
            entries[at - 1].from = Some(entries[at].to);
        }
        entries.truncate(limit);
        Ok(entries)
    }

    fn index_entries(&self) -> Result<Vec<IndexEntry>> {
        let listing = self.output(&["ls-files", "-z", "--full-name", "--stage", "-t", "--debug"])?;
        parse_index(&listing).ok_or_else(|| unreadable(&self.dir, "its list of files is not understood"))
    }

    fn config(&self, scope: Settings) -> Result<Vec<(String, String)>> {
        let local = (scope == Settings::Local).then_some("--local");
        let args: Vec<_> = ["config", "--list", "-z", "--includes"].into_iter().chain(local).collect();
        let listing = self.output(&args)?;
        let settings = listing.split_terminator('\0').map(|line| line.split_once('\n').unwrap_or((line, "true")));
        Ok(settings.map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// Each entry is `TAG MODE ID STAGE\tPATH\0`, and then indented lines such as `  mtime: 17:0`.
fn parse_index(mut listing: &str) -> Option<Vec<IndexEntry>> {
    let mut entries = Vec::new();
    while !listing.is_empty() {
        let (head, rest) = listing.split_once('\0')?;
        let length = rest.split_inclusive('\n').take_while(|line| line.starts_with(' ')).map(str::len).sum();
        let (details, (fields, path)) = (&rest[..length], head.split_once('\t')?);
        let [tag, mode, id, _stage] = fields.split(' ').collect::<Vec<_>>()[..] else { return None };
        entries.push(IndexEntry {
            path: path.to_owned(),
            entry: Entry { id: Id::parse(id)?, kind: EntryKind::of_mode(u32::from_str_radix(mode, 8).ok()?) },
            is_sparse: tag == "S",
            // Git may change these lines. Without them, the file is compared by its content.
            stat: parse_stat(details).unwrap_or_default(),
        });
        listing = &rest[length..];
    }
    Some(entries)
}

fn parse_stat(details: &str) -> Option<Stat> {
    let value = |name| details.split_once(name)?.1.split_whitespace().next();
    let time = |name| {
        let (seconds, nanoseconds) = value(name)?.split_once(':')?;
        Some((seconds.parse().ok()?, nanoseconds.parse().ok()?))
    };
    Some(Stat { ctime: time("ctime:")?, mtime: time("mtime:")?, size: value("size:")?.parse().ok()? })
}

/// A running `git cat-file --batch`.
struct ObjectReader {
    child: Child,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl ObjectReader {
    fn start(mut git: Command) -> io::Result<Self> {
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn()?;
        let (requests, answers) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { child, requests, answers: BufReader::new(answers) })
    }

    /// The answer is `ID missing`, or `ID KIND SIZE` and the content, each followed by a newline.
    fn read(&mut self, id: Id) -> io::Result<Option<Vec<u8>>> {
        self.requests.write_all(format!("{id}\n").as_bytes())?;
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size: u64 = match header.split_whitespace().next_back() {
            Some("missing") => return Ok(None),
            last => last.and_then(|size| size.parse().ok()).ok_or(io::ErrorKind::UnexpectedEof)?,
        };
        let mut content = Vec::new();
        self.answers.by_ref().take(size).read_to_end(&mut content)?;
        self.answers.read_exact(&mut [0])?;
        Ok(Some(content))
    }
}

impl Drop for ObjectReader {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).or_log("end git");
    }
}
