//! Makes one file the source of the instructions, so that every agent in use gets each rule once.
//!
//! In a project, an agent that follows imports gets one line in its own file. For the others the source must be
//! `AGENTS.md`, and must hold the text itself. No import leaves an agent's own folder everywhere, so the files for every
//! project become links. Each agent's loader then reads the drafts, and a plan that loses a rule is refused.

mod doubts;
mod rule_files;

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::placing::links::{Anchors, plain, rebased, way};
use crate::{
    agents::{self, ContextFile, Wanted, When, codex},
    ops::{
        context::by_agent::{Gets, Instructions, Line, Texts, global_file, is_named_in, say_anything_alike},
        inbox::Change,
    },
    store::reach::{Statement, statements},
    sys::{
        display::one_line,
        error::{Code, Error, Result},
        paths::real,
    },
    text::{
        document::{BlockKind, Document, Frontmatter, markdown::strip_bullet},
        note::{Edit, NoteId, Source, join::joined, links, privacy},
    },
};

const POINTERS_HEADING: &str = "## More instructions";

pub struct Plan {
    /// As a person knows the file.
    pub source: String,
    pub note: NoteId,
    pub changes: Vec<Change>,
    /// The notes that become links, each with the note that it leads to.
    pub links: BTreeMap<NoteId, NoteId>,
}

impl Plan {
    /// Whether no text moves, so that nobody has to judge whom it was written for.
    pub fn only_adds_imports(&self) -> bool {
        let prose = |source: &Option<Source>| {
            let lines = source.iter().flat_map(|source| source.text().lines());
            lines.filter(|line| !line.trim().is_empty() && lone_import(line).is_none()).join("\n")
        };
        self.links.is_empty() && self.changes.iter().all(|change| prose(&change.base) == prose(&change.content))
    }
}

/// `before` are the lines of the instructions as the agents get them now.
pub fn plan(instructions: &Instructions, before: &[Line]) -> Result<Plan> {
    let attempt = |moves_rules| {
        let mut draft = Draft::new(instructions, before)?;
        draft.require_no_rivals(before)?;
        draft.gather(before, moves_rules)?;
        draft.connect();
        draft.name_the_rest();
        if draft.text.text().trim().is_empty() {
            return Err(refusal(
                "there is no main file, and which of the others hold everywhere is for you to say".into(),
            ));
        }
        draft.require_nothing_held_back()?;
        draft.require_every_rule(before)?;
        draft.into_plan()
    };
    // Rule files stay where they are if the source would outgrow an agent's limit.
    attempt(true).or_else(|_| attempt(false))
}

fn refusal(why: String) -> Error {
    Error::new(Code::Declined, why, "`brain context --rules` shows what each agent misses.")
}

struct Draft<'a> {
    instructions: &'a Instructions<'a>,
    /// As the agents name it, and with links resolved.
    named: PathBuf,
    source: PathBuf,
    text: Source,
    /// The other files.
    texts: Texts,
    links: Vec<PathBuf>,
}

impl<'a> Draft<'a> {
    fn new(instructions: &'a Instructions<'a>, before: &[Line]) -> Result<Self> {
        let mains = instructions.files.iter().filter(|file| instructions.is_main(file)).collect_vec();
        let named = match instructions.top {
            Some(top) => {
                let common = top.join(codex::AGENT.in_projects.files[0]);
                let existing =
                    mains.iter().find(|file| file.real == real(&common)).map(|file| std::slice::from_ref(*file));
                // An `AGENTS.md` that only says "read CLAUDE.md" shows which file its author keeps.
                let place = instructions.place();
                let kept =
                    mains.iter().find(|file| existing.is_some_and(|it| is_named_in(it, file, &place.name(&file.file))));
                let all_import = instructions.agents.iter().all(|agent| agent.imports_in.is_some());
                let first = mains.first().filter(|file| all_import && !common.exists() && is_importable(file));
                let is_signpost = before.iter().all(|line| line.file.real != real(&common) || !line.is_rule_for_all());
                kept.filter(|_| is_signpost).or(first).map_or(common, |file| file.file.clone())
            }
            None => {
                let mut files = instructions.agents.iter().filter_map(|agent| global_file(instructions.store, agent));
                let first = files.clone().next();
                files.find(|file| file.exists()).or(first).ok_or_else(|| refusal("no agent has such a file".into()))?
            }
        };
        let (source, text) = (real(&named), Source::new(Vec::new()));
        let mut draft = Self { instructions, named, source, text, texts: Texts::new(), links: Vec::new() };
        draft.text = Source::new(instructions.store.read(&draft.note(&draft.source)?)?.unwrap_or_default());
        Ok(draft)
    }

    fn name(&self, file: &Path) -> String {
        self.instructions.place().name(file)
    }

    fn note(&self, file: &Path) -> Result<NoteId> {
        self.instructions.store.note_at(file).ok_or_else(|| refusal(format!("{} is not a note", self.name(file))))
    }

    /// Joins the agents' main files in the source, and the rule files that some agent could get in no other way.
    fn gather(&mut self, before: &[Line], moves_rules: bool) -> Result<()> {
        let instructions = self.instructions;
        let others = instructions.files.iter().filter(|file| file.real != self.source).collect_vec();
        let (mains, rules): (Vec<_>, Vec<_>) = others.into_iter().partition(|file| instructions.is_main(file));
        for file in mains {
            // An agent that follows no import reads this one, so it stays as the signpost that it is.
            if file.file.ends_with(codex::AGENT.in_projects.files[0]) && file.file.parent() == instructions.top {
                continue;
            }
            if self.may_stay_apart(file, before) {
                continue;
            }
            self.require_same_readers(file)?;
            let stays = instructions.top.is_some() && is_importable(file);
            let own = if stays { instructions.sections_for_one_agent(file) } else { Vec::new() };
            let left = own.iter().map(|section| &file.text[section.clone()]).join("");
            let moving = links::edited(&file.text, own.into_iter().map(|section| Edit::new(section, "")).collect());
            self.adopt_title(&moving)?;
            self.join(file, &self.retitled(&moving))?;
            self.texts.insert(file.real.clone(), stays.then_some(left));
        }
        self.gather_rule_files(&rules, before, moves_rules)
    }

    /// Whether an agent's own file only adds to the source, and has no rule that another agent misses.
    fn may_stay_apart(&self, file: &ContextFile, before: &[Line]) -> bool {
        let is_missed = |line: &Line| {
            line.file.real == file.real && line.is_rule_for_all() && line.gets.iter().any(|gets| !gets.arrives())
        };
        self.instructions.top.is_some()
            && !self.text.text().trim().is_empty()
            && !before.iter().any(is_missed)
            && !say_anything_alike(&file.text, self.text.text())
    }

    /// A source that is only some lines takes the title of a file with sections.
    fn adopt_title(&mut self, text: &str) -> Result<()> {
        let (theirs, ours) = (Document::of(text), self.text.text());
        let is_bare =
            !ours.trim().is_empty() && Frontmatter::parse(ours).end == 0 && Document::of(ours).headings.is_empty();
        if let Some(title) =
            theirs.title().filter(|title| is_bare && theirs.headings.len() >= 3 && !title.contains(".md"))
        {
            self.text = Source::new(self.text.rewrite(&format!("# {title}\n\n{ours}"))?);
        }
        Ok(())
    }

    /// A title such as "CLAUDE.md" names the file, and says nothing of its rules.
    fn retitled(&self, text: &str) -> String {
        let (theirs, ours) = (Document::of(text), Document::of(self.text.text()));
        let Some(title) = theirs.title() else { return text.into() };
        let new = match ours.title() {
            _ if !title.contains(".md") && (self.text.text().is_empty() || theirs.headings.len() < 3) => {
                return text.into();
            }
            Some(own) => format!("# {own}\n"),
            None if self.text.text().is_empty() => {
                format!("# {}\n", self.named.file_name().unwrap_or_default().display())
            }
            None => String::new(),
        };
        links::edited(text, vec![Edit::new(theirs.headings[0].span.clone(), new)])
    }

    fn join(&mut self, file: &ContextFile, text: &str) -> Result<()> {
        let moved = rebased(text, &file.text, &file.real, &self.source, Anchors::Keep);
        let moved = self.without_joined_imports(&moved, &file.real);
        let own = self.without_joined_imports(self.text.text(), &file.real);
        let moved = without_what_is_in(&moved, &own);
        let own = Source::new(self.text.rewrite(&without_what_is_in(&own, &moved))?);
        self.text = match own.text().trim() {
            "" => Source::new(format!("{}\n", moved[Frontmatter::parse(&moved).end..].trim()).into_bytes()),
            _ => joined(&own, &moved)?,
        };
        Ok(())
    }

    /// The file that an import in the source leads to.
    fn imported(&self, path: &str) -> PathBuf {
        let folder = self.source.parent().unwrap_or(&self.source);
        real(&plain(&self.instructions.store.paths.expand(Path::new(path), folder)))
    }

    /// Some text of the source, without the lines that import the source or what is joined in it.
    fn without_joined_imports(&self, text: &str, joining: &Path) -> String {
        let is_joined = |target: &str| {
            let target = self.imported(target);
            target == self.source || target == joining || self.texts.contains_key(&target)
        };
        let mut kept = String::new();
        let mut was_dropped = false;
        for line in text.split_inclusive('\n') {
            let is_spare_blank = was_dropped && line.trim().is_empty() && (kept.is_empty() || kept.ends_with("\n\n"));
            was_dropped = is_spare_blank || lone_import(line).is_some_and(is_joined);
            kept += if was_dropped { "" } else { line };
        }
        links::without_imports(&kept, |target| !is_joined(target))
    }

    fn all_texts(&self) -> Texts {
        let whole = self.links.iter().chain([&self.source]).map(|file| (file.clone(), Some(self.text.text().into())));
        self.texts.clone().into_iter().chain(whole).collect()
    }

    /// Leads each agent to the source.
    fn connect(&mut self) {
        let instructions = self.instructions;
        if instructions.top.is_none() {
            let files = instructions.agents.iter().filter_map(|agent| global_file(instructions.store, agent));
            self.links = files.filter(|file| real(file) != self.source).collect();
            self.texts.retain(|file, _| !self.links.contains(file));
            return;
        }
        // An agent that finds the source by itself would get it twice through an import.
        let only_source = [(self.source.clone(), Some(self.text.text().to_owned()))].into();
        let mut direct = Vec::new();
        for (agent, given) in instructions.agents.iter().zip(instructions.given_with(&only_source)) {
            let Some(own) = instructions.importing_file(agent) else { continue };
            if given.iter().any(|file| file.real == self.source && file.depth == 0) {
                direct.extend(given.into_iter().map(|file| file.real));
            } else if !given.iter().any(|file| file.real == self.source || self.texts.contains_key(&file.real)) {
                self.add_import(&own, &self.named.clone());
            }
        }
        let emptied = instructions.files.iter().filter(|file| matches!(self.texts.get(&file.real), Some(Some(_))));
        for file in emptied.collect_vec() {
            if !direct.contains(&file.real) {
                self.add_import(&file.real, &self.named.clone());
            } else if self.texts[&file.real].as_ref().is_some_and(String::is_empty) {
                self.texts.insert(file.real.clone(), None);
            }
        }
    }

    /// The source's import comes first, and any other after the imports that are there.
    fn add_import(&mut self, to: &Path, target: &Path) {
        let to = real(to);
        let line = format!("@{}\n", links::encode_import(&way(&to, target)));
        // Gemini CLI takes no other path that starts with a dot for one.
        let line = if line.starts_with("@.") && !line.starts_with("@..") { line.replacen('@', "@./", 1) } else { line };
        if to == self.source {
            self.text = Source::new(format!("{}\n\n{line}", self.text.text().trim_end()).into_bytes());
            return;
        }
        let on_disk = || self.instructions.place().read(&to, &to).map(|(_, text)| text);
        let text = self.texts.get(&to).cloned().unwrap_or_else(on_disk).unwrap_or_default();
        if text.contains(&line) {
            return;
        }
        let start = Frontmatter::parse(&text).end;
        let imports = text[start..].split_inclusive('\n').take_while(|line| lone_import(line).is_some());
        let (head, rest) = text.split_at(start + imports.map(str::len).sum::<usize>());
        let gap = if rest.is_empty() || rest.starts_with('\n') { "" } else { "\n" };
        self.texts.insert(to, Some(format!("{head}{line}{gap}{rest}")));
    }

    /// The files that stay apart are imported for the agents that can, and named in the source for the others.
    fn name_the_rest(&mut self) {
        let instructions = self.instructions;
        let mut pointers = Vec::new();
        // A file brings its own imports with it, so those are looked at only afterwards.
        for depth in
            instructions.files.iter().filter(|file| !instructions.is_main(file)).map(|file| file.depth).sorted().dedup()
        {
            let lines = instructions.lines(&instructions.given_with(&self.all_texts()));
            for (at, agent) in instructions.agents.iter().enumerate() {
                let missed = lines.iter().filter(|line| line.is_rule_for_all() && line.gets[at] == Gets::Missing);
                let files =
                    missed.map(|line| line.file).filter(|file| file.depth == depth && !instructions.is_main(file));
                for file in files.unique_by(|file| &file.real) {
                    match instructions.importing_file(agent) {
                        Some(own) if is_importable(file) => self.add_import(&own, &file.file),
                        Some(_) => {}
                        None => pointers.push(format!("- Before you start: `{}`\n", self.name(&file.file))),
                    }
                }
            }
        }
        let place = instructions.place();
        let with_paths = |agent: &&'static agents::Agent| {
            let files = agents::context(agent, &place, Wanted::Instructions).files.into_iter();
            let is_here = |file: &ContextFile| instructions.top.is_some_and(|top| file.file.starts_with(top));
            files.filter(|file| file.when == When::OnDemand && !file.scope.is_empty() && is_here(file)).collect_vec()
        };
        let scoped = instructions.agents.iter().flat_map(with_paths).collect_vec();
        for file in &scoped {
            let (name, readers) =
                (self.name(&file.file), scoped.iter().filter(|other| other.real == file.real).count());
            let is_shared = !privacy::is_local_name(&name) && self.may_join(file);
            if readers < instructions.agents.len() && is_shared && !self.text.text().contains(&name) {
                pointers.push(format!("- Before you work on `{}`: `{name}`\n", file.scope.join("`, `")));
            }
        }
        if !pointers.is_empty() {
            let list = pointers.iter().unique().join("");
            let lead = "Read each of these, unless it is already in your context:";
            let text = format!("{}\n\n{POINTERS_HEADING}\n\n{lead}\n\n{list}", self.text.text().trim_end());
            self.text = Source::new(self.text.rewrite(text.trim_start()).unwrap_or_else(|_| text.into_bytes()));
        }
    }

    fn into_plan(self) -> Result<Plan> {
        let (store, source) = (self.instructions.store, self.note(&self.source)?);
        let (mut changes, mut links) = (Vec::new(), BTreeMap::new());
        for (file, text) in self.all_texts() {
            let (note, is_link) = (self.note(&file)?, self.links.contains(&file));
            store.require_writable(&note)?;
            let base = store.read(&note)?.map(Source::new);
            let content = match (text, &base) {
                _ if is_link || file == self.source => Some(self.text.clone()),
                (Some(text), Some(base)) => Some(Source::new(base.rewrite(&text)?)),
                (text, _) => text.map(|text| Source::new(text.into_bytes())),
            };
            if let Some(base) = &base {
                self.require_replaceable(&file, base, content.as_ref())?;
            }
            links.extend(is_link.then(|| (note.clone(), source.clone())));
            changes.push(Change { note, base, content, skipped: Default::default() });
        }
        Ok(Plan { source: self.name(&self.named), note: source, changes, links })
    }
}

/// The text without the items and paragraphs whose every sentence the other says too, under no narrower heading.
/// A step, and what introduces something, stays.
fn without_what_is_in(text: &str, other: &str) -> String {
    if [text, other].into_iter().any(privacy::is_marked_personal) {
        return text.into();
    }
    let (document, theirs) = (Document::of(text), statements(other).into_iter().into_group_map_by(|it| it.identity));
    let leads: HashSet<_> = document.blocks.iter().flat_map(|block| [block.lead, block.parent]).flatten().collect();
    // Identity leaves out signs and the targets of links, so the text itself must be the same.
    let is_said = |own: &Statement| {
        let is_same = |copy: &Statement| one_line(&other[copy.span.clone()]) == one_line(&text[own.span.clone()]);
        theirs.get(&own.identity).into_iter().flatten().any(|copy| copy.is_as_general_as(own) && is_same(copy))
    };
    let by_block = statements(text).into_iter().into_group_map_by(|own| document.block_at(own.span.start));
    let repeat = |(at, own): (Option<usize>, Vec<Statement>)| {
        let (at, block) = (at?, &document.blocks[at?]);
        let is_prose = matches!(block.kind, BlockKind::Item | BlockKind::Paragraph) && !block.is_numbered();
        let stands_alone = is_prose && block.lead.is_none() && !leads.contains(&at);
        let span = if block.kind == BlockKind::Item { block.span.clone() } else { document.extent(at..at + 1) };
        (stands_alone && own.iter().all(is_said)).then(|| Edit::new(span, ""))
    };
    links::edited(text, by_block.into_iter().filter_map(repeat).collect())
}

/// Whether agents follow imports in it and to it. Cursor's and Copilot's own files are not such.
fn is_importable(file: &ContextFile) -> bool {
    file.file.extension().is_some_and(|ending| ending == "md") && !file.file.ends_with("copilot-instructions.md")
}

/// The path, if a line is one import and nothing else.
pub fn lone_import(line: &str) -> Option<&str> {
    strip_bullet(line).trim().strip_prefix('@').filter(|path| !path.contains(char::is_whitespace))
}
