//! Moves rule files and imports into the source, for the agents that could get them in no other way.

use std::{
    cell::LazyCell,
    ops::Range,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{Draft, is_importable, lone_import, refusal};
use crate::{
    agents::{AGENT_DOCS, AGENTS, ContextFile, files_below, is_instruction_name, steering::Kind},
    ops::{
        context::by_agent::{Instructions, Line},
        restructure::placing::links::{Anchors, rebased},
    },
    store::{RootKind, corpus, git::Repository},
    sys::{error::Result, paths::real},
    text::{
        document::{
            Document, Frontmatter,
            markdown::{ends_in_colon, line_spans},
            setting::may_limit,
        },
        note::{Edit, Source, is_markdown_or_rule, join::with_top_level, links},
    },
};

impl Draft<'_> {
    /// Without `moves`, it only fails for a file that the other agents may not be led to.
    pub(super) fn gather_rule_files(&mut self, files: &[&ContextFile], before: &[Line], moves: bool) -> Result<()> {
        let instructions = self.instructions;
        let unloaded_texts = LazyCell::new(|| unloaded_texts(instructions));
        for file in files {
            let lines = before.iter().filter(|line| line.file.real == file.real && line.is_rule_for_all());
            let gaps = lines.flat_map(|line| line.gets.iter().positions(|gets| !gets.arrives()));
            let missing = gaps.unique().map(|at| instructions.agents[at]).collect_vec();
            if missing.is_empty() {
                continue;
            }
            self.require_same_readers(file)?;
            let own_name = file.file.file_name().unwrap_or_default().to_string_lossy();
            if file.depth > 0 && !self.text.text().contains(&*own_name) {
                self.require_no_condition(file, &own_name)?;
                continue;
            }
            let all_import =
                is_importable(file) && missing.iter().all(|agent| instructions.importing_file(agent).is_some());
            if moves
                && !all_import
                && self.may_move(file, &own_name)
                && !unloaded_texts.iter().any(|text| text.contains(&*own_name))
            {
                self.move_in(file, &own_name)?;
            }
        }
        Ok(())
    }

    /// Fails if the import stays in an agent's own file, below words that may say when it holds.
    fn require_no_condition(&self, file: &ContextFile, own_name: &str) -> Result<()> {
        for main in self.instructions.files.iter().filter(|main| self.instructions.is_main(main)) {
            let document = Document::of(&main.text);
            if lines_with(&main.text, own_name).iter().any(|line| has_condition(&document, line.start)) {
                let (name, main, source) = (self.name(&file.file), self.name(&main.file), self.name(&self.named));
                return Err(refusal(format!(
                    "{main} may say when {name} holds; move that section to {source} by hand, if it is for every agent"
                )));
            }
        }
        Ok(())
    }

    /// Whether a file is there only for agents, is no folder's own, and nothing that loads leads to it but an import
    /// on a line of its own, which is in the source by now.
    fn may_move(&self, file: &ContextFile, own_name: &str) -> bool {
        let name = self.name(&file.file);
        let is_for_agents =
            file.depth == 0 || name.starts_with('.') || AGENT_DOCS.iter().any(|dir| name.starts_with(dir));
        let others = self.instructions.files.iter().filter(|it| it.real != file.real && it.real != self.source);
        let mut left = others.filter_map(|it| self.texts.get(&it.real).map_or(Some(&it.text), Option::as_ref));
        let is_cited = left.any(|text| text.contains(own_name))
            || self.text.text().lines().any(|line| line.contains(own_name) && lone_import(line).is_none());
        is_for_agents
            && !is_cited
            && !is_instruction_name(&name)
            && is_markdown_or_rule(&name)
            && file.file == file.real
    }

    /// The text of an import that has a condition takes the import's place. If it does not fit there, the file stays.
    fn move_in(&mut self, file: &ContextFile, own_name: &str) -> Result<()> {
        let text = self.text.text().to_owned();
        let (document, mut imports) = (Document::of(&text), lines_with(&text, own_name));
        imports.retain(|line| lone_import(&text[line.clone()]).is_some_and(|path| self.imported(path) == file.real));
        if !imports.iter().any(|line| has_condition(&document, line.start)) {
            self.texts.insert(file.real.clone(), None);
            return self.join(file, &file.text);
        }
        let [line] = &imports[..] else { return Ok(()) };
        let moved = rebased(&file.text, &file.text, &file.real, &self.source, Anchors::Keep);
        let moved = &moved[Frontmatter::parse(&moved).end..];
        let (above, below) = (&text[..line.start], &text[line.end..]);
        let is_last = below.trim().is_empty()
            || document.headings.iter().any(|next| next.span.start == text.len() - below.trim_start().len());
        // Its headings would come to stand above what follows, and end what a lead-in says.
        let fits = Document::of(moved).headings.is_empty() || is_last && !ends_in_colon(above.trim_end());
        if !fits || !text[line.clone()].starts_with('@') {
            return Ok(());
        }
        let level = document.headings.iter().rfind(|it| it.span.start < line.start).map_or(1, |it| it.level);
        let opening = if above.lines().next_back().is_none_or(|it| it.trim().is_empty()) { "" } else { "\n" };
        let closing = if below.lines().next().is_none_or(|it| it.trim().is_empty()) { "" } else { "\n" };
        let new = format!("{opening}{}\n{closing}", with_top_level(moved, level + 1).trim());
        self.text = Source::new(self.text.rewrite(&links::edited(&text, vec![Edit::new(line.clone(), new)]))?);
        self.texts.insert(file.real.clone(), None);
        Ok(())
    }
}

/// The texts that may cite a rule file without loading: the other notes, skills, and the repository's markdown.
fn unloaded_texts(instructions: &Instructions) -> Vec<String> {
    let (store, top) = (instructions.store, instructions.top);
    let roots = store.roots.iter().filter(|root| match top {
        Some(top) => root.dir.starts_with(top) || root.applies_in.as_deref() == Some(top),
        None => root.kind == RootKind::Global,
    });
    let notes = roots.flat_map(|root| corpus::walk(root).notes.into_iter().map(|note| root.dir.join(note.path)));
    let tracked = |top: &Path| -> Option<Vec<PathBuf>> {
        let entries = Repository::open(top).ok()??.index().ok()?;
        Some(entries.iter().filter(|it| is_markdown_or_rule(&it.path)).map(|it| top.join(&it.path)).collect())
    };
    let skill_folders = AGENTS.iter().flat_map(|agent| agent.project_folders(Kind::Skill)).unique();
    let skills = skill_folders.flat_map(|folder| files_below(&top.unwrap_or(&store.paths.home).join(folder), ".md"));
    let files = notes.chain(skills).chain(top.and_then(tracked).unwrap_or_default()).map(|file| real(&file)).unique();
    let files = files.filter(|file| file.is_file() && instructions.files.iter().all(|loaded| loaded.real != *file));
    files.filter_map(|file| Some(String::from_utf8_lossy(&std::fs::read(file).ok()?).into_owned())).collect()
}

fn lines_with(text: &str, words: &str) -> Vec<Range<usize>> {
    line_spans(text, 0..text.len()).filter(|line| text[line.clone()].contains(words)).collect()
}

/// Whether a heading, a lead-in or its own paragraph may say when the import at this place holds.
fn has_condition(document: &Document, offset: usize) -> bool {
    let Some(at) = document.block_at(offset) else { return true };
    let limits = |above: usize| Some(above) != document.title_block() && may_limit(document.blocks[above].words());
    let is_introduced = at.checked_sub(1).is_some_and(|before| ends_in_colon(document.blocks[before].text));
    document.headings_above(at).any(limits)
        || is_introduced
        || document.leads(at).next().is_some()
        || document.blocks[at].text.lines().any(|line| lone_import(line).is_none())
}
