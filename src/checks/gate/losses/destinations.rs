//! The other files that text may have moved to.

use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::wording::{Arrivals, Wording, sentence_term, sentence_terms};
use crate::text::{
    claims::Reader,
    document::{
        Block, BlockKind, Document, blocks,
        markdown::{LineKind, classify_lines},
    },
    note::privacy::is_only_a_mark,
    similarity::{Pool, Term, containment, literal_terms},
};

/// Text has moved if so much of its terms are in one block elsewhere.
const MIN_SHARE: f32 = 0.8;

#[derive(Hash)]
pub struct Destination<'a> {
    /// As a loss names it.
    pub name: String,
    /// What it held already has not moved there.
    pub before: &'a str,
    pub after: &'a str,
    /// Whether it is memory. A rule that turns up in other words in a changelog, say, is not kept by that.
    pub is_memory: bool,
}

#[derive(Default)]
pub struct Destinations<'a> {
    files: Vec<Destination<'a>>,
    /// Made only once something is missing.
    arrivals: OnceLock<NewBlocks>,
    sentences: OnceLock<Arrivals>,
}

/// The new blocks of all the files, each with its file's position.
struct NewBlocks {
    by_key: HashMap<Term, Vec<usize>>,
    by_terms: Pool<usize>,
}

/// The terms that a block is compared by.
pub(super) fn terms_of(reader: &mut Reader, block: &Block) -> Vec<Term> {
    if block.kind != BlockKind::Code {
        return reader.terms(block.words());
    }
    let code = classify_lines(block.text).filter(|(_, kind)| *kind != LineKind::Fence).map(|(line, _)| line);
    literal_terms(&String::from_iter(code).replace(|c: char| !c.is_alphanumeric(), " "))
}

impl<'a> Destinations<'a> {
    pub fn new(files: Vec<Destination<'a>>) -> Self {
        Self { files, ..Self::default() }
    }

    /// `None` if there is no other file to look in.
    fn arrivals(&self, own_name: &str) -> Option<&NewBlocks> {
        let find = || {
            let (mut by_key, mut terms, mut reader) = (HashMap::<_, Vec<_>>::default(), Vec::new(), Reader::default());
            for (at, file) in self.files.iter().enumerate() {
                let known: HashSet<_> = blocks(file.before).iter().map(Block::key).collect();
                for block in blocks(file.after) {
                    let key = block.key();
                    if !known.contains(&key) && (!key.starts_with("<!--") || is_only_a_mark(&key)) {
                        by_key.entry(Term::of(&key)).or_default().push(at);
                        terms.push((at, terms_of(&mut reader, &block)));
                    }
                }
            }
            NewBlocks { by_key, by_terms: Pool::new(terms.into_iter()) }
        };
        self.files.iter().any(|file| file.name != own_name).then(|| self.arrivals.get_or_init(find))
    }

    /// The new sentences of the files that are memory. `None` if there is no other file to look in.
    pub(super) fn sentences(&self, own_name: &str) -> Option<&Arrivals> {
        let find = || {
            let (mut found, mut reader) = (Vec::new(), Reader::default());
            for (file, Destination { before, after, .. }) in
                self.files.iter().enumerate().filter(|(_, it)| it.is_memory)
            {
                let known: HashSet<_> = blocks(before).iter().flat_map(sentence_terms).collect();
                let document = Document::of(after);
                for at in (0..document.blocks.len()).filter(|at| document.blocks[*at].is_prose()) {
                    if sentence_terms(&document.blocks[at]).iter().any(|term| !known.contains(term)) {
                        let new =
                            Wording::of_block(&mut reader, &document, at, |it| !known.contains(&sentence_term(it)));
                        found.extend(new.into_iter().map(|wording| wording.in_file(file)));
                    }
                }
            }
            Wording::pool(found)
        };
        self.files.iter().any(|file| file.name != own_name).then(|| self.sentences.get_or_init(find))
    }

    pub(super) fn file(&self, at: usize) -> &Destination<'a> {
        &self.files[at]
    }

    /// The other file that has this very block now.
    pub(super) fn with_key(&self, key: Term, own_name: &str) -> Option<&str> {
        let holders = self.arrivals(own_name)?.by_key.get(&key)?.iter();
        holders.map(|at| self.files[*at].name.as_str()).find(|name| *name != own_name)
    }

    /// The other file that has nearly all of these terms in one block.
    pub(super) fn with_terms(&self, terms: &[Term], own_name: &str) -> Option<&str> {
        let candidates = self.arrivals(own_name)?.by_terms.candidates(terms, 0, 5);
        let holders = candidates.filter(|(_, theirs)| containment(terms, theirs) >= MIN_SHARE);
        holders.map(|(at, _)| self.files[*at].name.as_str()).find(|name| *name != own_name)
    }
}
