//! The reasons to withhold a plan. Each says what to do by hand.

use std::path::Path;

use foldhash::HashMap;
use itertools::Itertools;

use super::{Draft, refusal};
use crate::{
    agents::ContextFile,
    checks::gate::admission::{Admission, admit},
    ops::{
        context::by_agent::{Gets, Line},
        restructure::promote::is_generated,
    },
    store::{
        Sight,
        reach::{Role, statements},
    },
    sys::error::Result,
    text::note::{Note, Source, privacy},
};

/// Two bans that differ in a word can both hold.
const BANS: [&str; 5] = ["never", "not", "no", "don", "avoid"];
const MIN_RIVAL_WORDS: usize = 3;
const MAX_RIVAL_WORDS: usize = 12;

impl Draft<'_> {
    /// Whether its text would have no more readers in the source.
    pub(super) fn may_join(&self, file: &ContextFile) -> bool {
        let store = self.instructions.store;
        match (store.git_sight(&file.real), store.git_sight(&self.source)) {
            (from, Sight::Ignored | Sight::Outside) => self.instructions.top.is_none() || from != Sight::Tracked,
            (Sight::Tracked, _) | (Sight::Untracked, Sight::Untracked) => true,
            _ => false,
        }
    }

    pub(super) fn require_same_readers(&self, file: &ContextFile) -> Result<()> {
        if self.may_join(file) {
            return Ok(());
        }
        let (from, to) = (self.name(&file.file), self.name(&self.named));
        Err(refusal(format!(
            "git would share only one of {from} and {to}; add both to git, or copy the rules for everyone by hand"
        )))
    }

    /// Fails if an agent would get what was kept from it.
    pub(super) fn require_nothing_held_back(&self) -> Result<()> {
        let (instructions, written) = (self.instructions, self.all_texts());
        for file in &instructions.files {
            let copies = instructions.given.iter().filter_map(|given| given.iter().find(|own| own.real == file.real));
            let (copies, name) = (copies.collect_vec(), self.name(&file.file));
            if copies.len() == instructions.agents.len() {
                continue;
            }
            if privacy::has_private_parts(&Note::parse(file.text.clone().into_bytes())) {
                return Err(refusal(format!(
                    "{name} has private text, which other agents would get; move that to a note first"
                )));
            }
            if !written.contains_key(&file.real) {
                continue;
            }
            let is_sent = |at: usize| copies.iter().flat_map(|copy| &copy.kept).any(|kept| kept.contains(&at));
            let mut comments = statements(&file.text).into_iter().filter(|it| it.role == Role::Comment);
            if let Some(comment) = comments.find(|it| !copies.is_empty() && !is_sent(it.span.start)) {
                return Err(refusal(format!(
                    "no agent gets the comment at {name}:{}, and others would; take it out first",
                    comment.lines.0
                )));
            }
            if instructions.top.is_none() && !instructions.sections_for_one_agent(file).is_empty() {
                return Err(refusal(format!(
                    "{name} has a section for one agent, which a link would give to all; copy the other rules by hand"
                )));
            }
        }
        Ok(())
    }

    /// Fails unless every agent keeps all that it got, and misses no rule.
    pub(super) fn require_every_rule(&self, before: &[Line]) -> Result<()> {
        let instructions = self.instructions;
        let (given, source) = (instructions.given_with(&self.all_texts()), self.name(&self.named));
        for (old, new) in before.iter().zip(instructions.lines(&given)) {
            for (at, agent) in instructions.agents.iter().enumerate() {
                let (was, is, agent) = (old.gets[at], new.gets[at], agent.name);
                if is == Gets::Cut && was != Gets::Cut {
                    let place = self.place_of(old);
                    return Err(refusal(format!(
                        "joined in {source}, {place} would lie past {agent}'s limit; slim first"
                    )));
                }
                if was.arrives() && !is.arrives() || is == Gets::Missing && old.is_rule_for_all() {
                    let place = self.place_of(old);
                    return Err(refusal(format!(
                        "with {source} as the source, {agent} would not get {place}; copy it by hand"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Fails for such as "Indent with tabs" and "Indent with spaces", of which no agent gets both.
    pub(super) fn require_no_rivals(&self, before: &[Line]) -> Result<()> {
        let mut by_pattern = HashMap::<_, &Line>::default();
        for line in before.iter().filter(|line| !line.is_for_one_agent && line.gets.contains(&Gets::Missing)) {
            let words = line.statement.words.split(' ').collect_vec();
            if !(MIN_RIVAL_WORDS..=MAX_RIVAL_WORDS).contains(&words.len()) || words.iter().any(|it| BANS.contains(it)) {
                continue;
            }
            for at in 1..words.len() {
                let pattern = (line.statement.headings.clone(), words[..at].join(" "), words[at + 1..].join(" "));
                let other = *by_pattern.entry(pattern).or_insert(line);
                let never_meet = line.gets.iter().zip(&other.gets).all(|(a, b)| !(a.arrives() && b.arrives()));
                if never_meet && other.file.real != line.file.real {
                    let (one, other) = (self.place_of(other), self.place_of(line));
                    return Err(refusal(format!(
                        "{one} and {other} differ in one word; edit one, or if both hold, put both in one file"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Fails unless a file that holds `base` may be given this content, or be made a link.
    pub(super) fn require_replaceable(&self, file: &Path, base: &Source, content: Option<&Source>) -> Result<()> {
        let (name, is_link) = (self.name(file), self.links.iter().any(|link| link == file));
        let is_loaded = self.instructions.files.iter().any(|loaded| loaded.real == file);
        // If a tool writes such a file again, no rule goes with it.
        let only_gains_imports = file != self.source && content.is_some_and(|new| new.text().contains(base.text()));
        let is_harmless = !is_link && (content == Some(base) || only_gains_imports);
        let why = if is_link && file.is_symlink() || !matches!(admit(base), Admission::Admitted) {
            "is a link, is pinned, or cannot be rewritten; copy the rules by hand"
        } else if self.instructions.top.is_none() && !is_loaded && !base.text().trim().is_empty() {
            "has text that no agent loads now; move what you want of it to a file that loads, and delete it"
        } else if is_generated(base.text()) && !is_harmless {
            "says that it is generated; put the rules in what it is made from"
        } else {
            return Ok(());
        };
        Err(refusal(format!("{name} {why}")))
    }

    fn place_of(&self, line: &Line) -> String {
        format!("{}:{}", self.name(&line.file.file), line.statement.lines.0)
    }
}
