//! Reads the blocks that an edit touched, and follows their text from file to file.

use std::collections::BTreeSet;

use super::blocks::{FileEdit, Version};
use crate::{
    sys::parallel::{self, InParallel},
    text::{
        claims::{Claim, ClaimKind, Reader},
        document::{Block, BlockKind},
        matching::Side,
        similarity::{Pool, Term, shared_terms, term_set},
    },
};

/// What one file lost and gained. Headings, table heads and frontmatter are left out.
pub struct ChangedClaims {
    /// As [`FileEdit::untouched`].
    pub untouched: Vec<bool>,
    /// The positions of the touched blocks of the old text, and of the new.
    pub blocks: [Vec<usize>; 2],
    pub lost: Vec<Claim>,
    /// With the new facts of other files that its lost ones became.
    pub gained: Vec<Claim>,
}

impl ChangedClaims {
    /// For each file of one edit.
    pub fn of_each(files: &[FileEdit]) -> Vec<Self> {
        let mut all: Vec<_> = files.iter().enumerate().par_map(|(file, edit)| Self::of(file, edit));
        if files.len() > 1 {
            let moved = moved_claims(&all);
            for (changes, claims) in all.iter_mut().zip(moved) {
                changes.gained.extend(claims);
            }
        }
        all
    }

    fn of(file: usize, edit: &FileEdit) -> Self {
        let untouched = edit.untouched();
        let read = |side: Side| {
            let version = side.of(&edit.old, &edit.new);
            let mut blocks = edit.touched(side, &untouched);
            blocks.retain(|at| is_content(&version.document.blocks[*at]));
            (version.claims(file, &blocks), blocks)
        };
        let ((lost, old_blocks), (mut gained, new_blocks)) = parallel::join(|| read(Side::Old), || read(Side::New));
        // An agent never sees a comment, so a fact that is commented out is gone.
        let comments = |claims: &[Claim]| {
            let blocks = claims.chunk_by(|a, b| a.place.block == b.place.block).map(|claims| &claims[0]);
            term_set(blocks.filter(|first| first.text.starts_with("<!--")).map(|first| first.place.block))
        };
        if comments(&lost).is_empty() {
            let hidden = comments(&gained);
            gained.retain(|claim| hidden.binary_search(&claim.place.block).is_err());
        }
        Self { untouched, blocks: [old_blocks, new_blocks], lost, gained }
    }
}

fn is_content(block: &Block) -> bool {
    !matches!(block.kind, BlockKind::Heading | BlockKind::TableHead | BlockKind::Field)
}

impl Version<'_> {
    /// What some of its blocks say. `file` is its position in the edit.
    pub fn claims(&self, file: usize, blocks: &[usize]) -> Vec<Claim> {
        let (mut reader, mut claims) = (Reader::default(), Vec::new());
        for &at in blocks.iter().filter(|at| is_content(&self.document.blocks[**at])) {
            for mut claim in reader.read_block(&self.document, at) {
                (claim.place.file, claim.place.section) = (file, self.sections[at]);
                claims.push(claim);
            }
        }
        claims
    }
}

/// Each fact's claims, with their terms. A line of code is one term.
fn facts(claims: &[Claim]) -> impl Iterator<Item = (&[Claim], Vec<Term>)> {
    let terms =
        |claim: &Claim| if claim.kind == ClaimKind::Code { vec![Term::of(&claim.text)] } else { claim.terms.clone() };
    claims.chunk_by(|a, b| a.place.fact == b.place.fact).map(move |fact| (fact, term_set(fact.iter().flat_map(terms))))
}

/// For each file, the claims of the facts in other files that hold most of one of its lost facts, or mostly come from one.
fn moved_claims(files: &[ChangedClaims]) -> Vec<Vec<Claim>> {
    let gained = files.iter().flat_map(|changes| facts(&changes.gained));
    let gained = Pool::new(gained.enumerate().map(|(at, (claims, terms))| ((at, claims), terms)));
    let of_file = |(file, changes): (usize, &ChangedClaims)| {
        let mut taken = BTreeSet::new();
        for (_, own) in facts(&changes.lost) {
            for ((at, claims), theirs) in gained.candidates(&own, taken.last().copied().unwrap_or(0), 4) {
                let shared = shared_terms(&own, theirs);
                let is_its = shared * 3 >= own.len() * 2 || shared >= 3 && shared * 3 >= theirs.len() * 2;
                taken.extend((is_its && claims[0].place.file != file).then_some(*at));
            }
        }
        taken.into_iter().flat_map(|at| gained.entries[at].0.1).cloned().collect()
    };
    files.iter().enumerate().par_map(of_file)
}
