//! Finds what could simply go, since something else says it or it is no longer so. These moves start skipped.

use std::{
    cell::OnceCell,
    collections::{HashMap, HashSet},
    ops::Range,
    path::Path,
};

use itertools::Itertools;

use crate::{
    agents::Agent,
    ops::{
        inbox::{Move, MoveKind},
        restructure::placing::Origin,
    },
    store::{Store, past::WorkingCopy},
    sys::{
        display::{clip, one_line},
        files,
    },
    text::{
        code::targets::{Runner, Targets},
        document::{
            Block, BlockKind, Document, blocks,
            markdown::{Lines, block_removal, is_fence, strip_bullet},
        },
        note::NoteId,
    },
};

/// A shorter text may be the same as another by chance.
const MIN_REPEAT: usize = 40;
const MANIFESTS: [&str; 4] = ["package.json", "Makefile", "justfile", "Taskfile.yml"];

/// A line that cites something which is gone, and has no new name.
pub struct StaleLine {
    pub note: NoteId,
    pub line: usize,
    pub message: String,
}

pub struct Surplus<'a> {
    store: &'a Store,
    loaded: &'a [(NoteId, &'static Agent)],
    stale: &'a [StaleLine],
    /// For the key of each block that is loaded, the position of the first file that has it.
    first_holders: OnceCell<HashMap<(&'static str, String), usize>>,
}

impl<'a> Surplus<'a> {
    pub fn new(store: &'a Store, loaded: &'a [(NoteId, &'static Agent)], stale: &'a [StaleLine]) -> Self {
        Self { store, loaded, stale, first_holders: OnceCell::new() }
    }

    /// One that is only a small part of another move is left to that.
    pub fn moves(&self, origin: &Origin, document: &Document, others: &[Move]) -> Vec<Move> {
        let top = origin.root.applies_in.as_deref();
        let readme = top.and_then(|top| files::read_text(&top.join("README.md")).ok()?).unwrap_or_default();
        let in_readme: HashSet<_> = blocks(&readme).iter().map(Block::key).collect();
        let targets = top.map(targets_in).unwrap_or_default();
        let lines = Lines::new(origin.text());

        let mut found: Vec<(String, Range<usize>)> = Vec::new();
        for (at, block) in document.blocks.iter().enumerate() {
            if document.has_children(at) || !block.is_prose() && block.kind != BlockKind::Code {
                continue;
            }
            let key = Some(block.key()).filter(|key| key.len() >= MIN_REPEAT);
            let reason = if is_tree(block) && top.is_some_and(|top| is_of_checkout(block, &WorkingCopy::open(top))) {
                Some("A listing of the tree, which the agent can see for itself".into())
            } else if let Some(manifest) = only_lists_targets(block, &targets) {
                Some(format!("It lists what {manifest} declares"))
            } else if key.as_ref().is_some_and(|key| in_readme.contains(key)) {
                Some("README.md says the same".into())
            } else if let Some(other) =
                key.and_then(|key| self.loaded_earlier(&origin.id, with_leads(document, at, key)))
            {
                Some(format!("{} says the same, and is loaded too", self.store.label(other)))
            } else {
                self.stale_in(origin, block)
            };
            match (reason, found.last_mut()) {
                (Some(reason), Some((last, span)))
                    if *last == reason && origin.text()[span.end..block.span.start].trim().is_empty() =>
                {
                    span.end = block.span.end;
                }
                (reason, _) => found.extend(reason.map(|reason| (reason, block.span.clone()))),
            }
        }
        let mut moves = Vec::new();
        for (reason, span) in found {
            let unfenced = origin.text()[span.clone()].lines().filter(|line| !is_fence(line));
            let words = one_line(&unfenced.map(strip_bullet).join(" ").replace("**", ""));
            let meant_lines = (lines.number(span.start)..=lines.number(span.end - 1)).collect();
            let edit = origin.edit(block_removal(origin.text(), span), "");
            let title = format!("Delete “{}”", clip(&words, 56));
            let one = Move::new(MoveKind::Delete, title, reason, origin.text(), vec![edit]);
            if others.iter().all(|other| other.skipped || !other.overlaps(&one) || 2 * one.saving >= other.saving) {
                moves.push(Move { meant_lines, ..one });
            }
        }
        moves
    }

    fn loaded_earlier(&self, id: &NoteId, key: String) -> Option<&NoteId> {
        let holders = self.first_holders.get_or_init(|| {
            let mut holders = HashMap::new();
            for (at, (id, agent)) in self.loaded.iter().enumerate() {
                let Ok(note) = self.store.open_note(id) else { continue };
                let document = Document::of(note.text());
                for (position, block) in document.blocks.iter().enumerate() {
                    holders.entry((agent.id, with_leads(&document, position, block.key()))).or_insert(at);
                }
            }
            holders
        });
        let (_, agent) = self.loaded.iter().find(|(other, _)| other == id)?;
        let (holder, _) = &self.loaded[*holders.get(&(agent.id, key))?];
        // A teammate has the repository's file, and not this person's global one.
        let is_shared = |note| crate::ops::restructure::placing::is_shared(self.store, note);
        Some(holder).filter(|holder| *holder != id && (is_shared(holder) || !is_shared(id)))
    }

    /// A longer passage is likely to say other things that are still true.
    fn stale_in(&self, origin: &Origin, block: &Block) -> Option<String> {
        const MAX_STALE: usize = 300;
        let lines = block.line..block.line + block.text.lines().count();
        let found = self.stale.iter().find(|stale| stale.note == origin.id && lines.contains(&stale.line))?;
        (block.is_prose() && block.text.len() <= MAX_STALE).then(|| format!("Stale: {}", found.message))
    }
}

/// The same line under another lead-in is another statement.
fn with_leads(document: &Document, at: usize, key: String) -> String {
    document.leads(at).fold(key, |key, lead| key + "\n" + &document.blocks[lead].key())
}

fn is_tree(block: &Block) -> bool {
    let is_branch = |line: &&str| {
        line.contains("├─") || line.contains("└─") || line.contains("|--") || line.trim_end().ends_with('/')
    };
    let (branches, all) = (block.text.lines().filter(is_branch).count(), block.text.lines().count());
    block.kind == BlockKind::Code && branches >= 4 && 2 * branches >= all && block.text.contains('/')
}

/// Whether most of what a listing names is in the checkout, and not on a server or yet to be made.
fn is_of_checkout(listing: &Block, copy: &WorkingCopy) -> bool {
    let known: HashSet<_> = copy.files.iter().flat_map(|file| file.split('/')).collect();
    let first_name = |line: &'_ str| {
        let name = line.trim_start_matches(|c: char| !c.is_alphanumeric() && !"._".contains(c));
        name.split([' ', '/']).next().filter(|name| !name.is_empty()).map(str::to_owned)
    };
    let names: Vec<_> = listing.text.lines().skip(1).filter_map(first_name).collect();
    3 * names.iter().filter(|name| known.contains(name.as_str())).count() >= 2 * names.len()
}

fn targets_in(top: &Path) -> Vec<(&'static str, Targets)> {
    let read = |name: &'static str| {
        let text = files::read_text(&top.join(name)).ok()??;
        Some((name, Targets::parse(Runner::of_manifest(name)?, &text)))
    };
    MANIFESTS.into_iter().filter_map(read).collect()
}

/// The manifest, if the block is a block in which every line runs one of its targets, with no arguments.
fn only_lists_targets(block: &Block, manifests: &[(&'static str, Targets)]) -> Option<&'static str> {
    let commands = block.text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
    let commands: Vec<_> = commands.filter(|line| !line.is_empty() && !is_fence(line)).collect();
    let runs = |targets: &Targets, command: &&str| {
        let words: Vec<_> = command.split_whitespace().filter(|word| *word != "run").collect();
        matches!(words[..], [_, name] if targets.has(name))
    };
    let found = manifests.iter().find(|(_, targets)| commands.iter().all(|command| runs(targets, command)));
    found.filter(|_| block.kind == BlockKind::Code && commands.len() >= 3).map(|(name, _)| *name)
}
