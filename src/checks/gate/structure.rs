//! What the sentences of an edit do not show: its headings and frontmatter values, the order of its steps, and
//! sentences that have no word to go by.

use foldhash::HashSet;

use super::{Class, Finding};
use crate::text::{
    align::{FileEdit, Version},
    claims::{Claim, ClaimKind, Reader},
    document::{BlockKind, Document, Frontmatter, frontmatter::HeaderField, keys::sentence_key, markdown::Lines},
    note::CLIENT_STAMPS,
};

/// Every entry with its dotted path.
pub fn entries<'a>(level: &'a [HeaderField], prefix: &str) -> Vec<(String, &'a HeaderField)> {
    let with_children = |entry: &'a HeaderField| {
        let path = format!("{prefix}{}", entry.key);
        let children = entries(&entry.children, &format!("{path}."));
        [(path, entry)].into_iter().chain(children)
    };
    level.iter().flat_map(with_children).collect()
}

/// Headings, table heads and frontmatter values, each with its line.
fn labels(document: &Document) -> Vec<(String, usize)> {
    let (frontmatter, mut labels) = (Frontmatter::parse(document.text), Vec::new());
    let lines = Lines::new(&document.text[..frontmatter.end]);
    let fields = entries(&frontmatter.entries, "").into_iter().map(|(_, entry)| entry);
    for entry in fields.filter(|entry| !CLIENT_STAMPS.contains(&entry.key.as_str())) {
        for value in &entry.values {
            // A time of last change is meant to be replaced, so all count as one date.
            let is_stamp = ["updated", "last_validated"].contains(&entry.key.as_str())
                && value.text.starts_with(|c: char| c.is_ascii_digit());
            labels.push((
                if is_stamp { "2000-01-01".into() } else { value.text.clone() },
                lines.number(value.span.start),
            ));
        }
    }
    labels.push((frontmatter.loose, 2));
    for block in document.blocks.iter().filter(|block| matches!(block.kind, BlockKind::Heading | BlockKind::TableHead))
    {
        labels.extend(block.words().lines().next().map(|words| (words.to_owned(), block.line)));
    }
    labels
}

/// The labels that only the old text has, and those that only the new one has.
pub fn changed_labels(edit: &FileEdit) -> [Vec<Claim>; 2] {
    let (old, new, mut reader) = (labels(&edit.old.document), labels(&edit.new.document), Reader::default());
    [(&old, &new), (&new, &old)].map(|(own, other)| {
        let (theirs, mut claims) = (HashSet::from_iter(other.iter().map(|(label, _)| label)), Vec::new());
        for (number, (label, line)) in own.iter().enumerate().filter(|(_, (label, _))| !theirs.contains(label)) {
            for mut claim in reader.sentences(label, *line) {
                (claim.kind, claim.place.fact, claim.place.part) = (ClaimKind::Label, number, number);
                claims.push(claim);
            }
        }
        claims
    })
}

/// A numbered item that now stands before the one that it followed.
pub fn reordered_steps(edit: &FileEdit) -> Vec<Finding> {
    let (old, new) = (&edit.old.document, &edit.new.document);
    let step = |start: usize| {
        let at = old.block_at(start)?;
        let twin = edit.twins.forward[at]?;
        (old.blocks[at].is_numbered() && new.blocks[twin].is_numbered()).then_some((&old.blocks[at], twin))
    };
    let mut findings = Vec::new();
    for pair in old.facts.windows(2).filter(|pair| pair[0].section == pair[1].section) {
        if let (Some((_, first)), Some((block, second))) = (step(pair[0].span.start), step(pair[1].span.start))
            && second < first
        {
            let what = "step moved before the one that it followed";
            findings.push(Finding::new(Class::Comparison, what, block.words(), block.line, ""));
        }
    }
    findings
}

/// Deleted sentences that make no claim, such as "Get it done." `blocks` are the touched ones of each side.
///
/// There are none if the edit writes a new sentence, since a rewrite may well put other such words in their place.
pub fn deleted_without_claims(edit: &FileEdit, blocks: &[Vec<usize>; 2]) -> Vec<Finding> {
    fn sentences<'a>(version: &Version<'a>, blocks: &[usize]) -> Vec<(&'a str, usize, usize)> {
        let (document, lines) = (&version.document, Lines::new(version.document.text));
        let prose = blocks.iter().filter(|at| document.blocks[**at].is_prose());
        let all = prose.flat_map(|at| document.sentences_of(*at).into_iter().map(|sentence| (sentence, *at)));
        all.map(|(sentence, at)| (sentence.text, at, lines.number(sentence.span.start))).collect()
    }
    let (gone, come) = (sentences(&edit.old, &blocks[0]), sentences(&edit.new, &blocks[1]));
    let [had, has] = [&gone, &come].map(|all| HashSet::from_iter(all.iter().map(|(text, ..)| sentence_key(text))));
    if !has.is_subset(&had) {
        return Vec::new();
    }
    let mut reader = Reader::default();
    let deleted = gone.into_iter().filter(|(text, ..)| {
        !has.contains(&sentence_key(text)) && text.contains(char::is_alphabetic) && reader.sentences(text, 0).is_empty()
    });
    deleted.map(|(text, at, line)| Finding::vanished(text, line, edit.old.document.force_of(at, text))).collect()
}
