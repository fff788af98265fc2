//! A file as a row of elements under headings, and the cutting of some of them out of it.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use crate::{
    ops::{
        inbox::MoveEdit,
        restructure::placing::{Origin, links},
    },
    text::{
        diff,
        note::{
            elements::{Element, ElementKind, elements},
            estimate_tokens,
            links::definitions_for,
            setting::may_limit,
        },
    },
};

/// Sections are ranges of positions among the elements, each starting at its heading.
pub struct Layout<'a> {
    text: &'a str,
    pub elements: Vec<Element<'a>>,
}

/// What leaves a section.
#[derive(Default)]
pub struct Leaving {
    pub elements: BTreeSet<usize>,
    /// For some of those, the sentences that stay behind as well.
    pub gists: BTreeMap<usize, String>,
}

impl FromIterator<usize> for Leaving {
    fn from_iter<T: IntoIterator<Item = usize>>(positions: T) -> Self {
        Self { elements: positions.into_iter().collect(), gists: BTreeMap::new() }
    }
}

/// What taking some elements out of a section does.
pub struct Cut {
    pub edits: Vec<MoveEdit>,
    /// The elements as they were written, under the headings and lead-ins that they had.
    pub moved: String,
    pub linking_lines: BTreeSet<usize>,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, elements: elements(text) }
    }

    pub fn level(&self, at: usize) -> Option<usize> {
        if let ElementKind::Heading(level) = self.elements[at].kind { Some(level) } else { None }
    }

    pub fn title(&self, section: &Range<usize>) -> &str {
        self.elements[section.start].words()
    }

    /// A heading with all that stands under it.
    pub fn section_at(&self, heading: usize) -> Range<usize> {
        let ends = |at: &usize| self.level(*at).is_some_and(|level| Some(level) <= self.level(heading));
        heading..(heading + 1..self.elements.len()).find(ends).unwrap_or(self.elements.len())
    }

    /// The sections directly within some elements.
    pub fn sections_in(&self, within: Range<usize>) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for at in within.filter(|at| self.level(*at).is_some()) {
            if found.last().is_none_or(|last| last.end <= at) {
                found.push(self.section_at(at));
            }
        }
        found
    }

    /// The file's sections. A title that stands above them all is none.
    pub fn main_sections(&self) -> Vec<Range<usize>> {
        match &self.sections_in(0..self.elements.len())[..] {
            [title] if self.level(title.start) == Some(1) => self.sections_in(title.start + 1..title.end),
            several => several.to_vec(),
        }
    }

    /// The titles above an element, the nearest first.
    pub fn titles_above(&self, at: usize) -> impl Iterator<Item = &str> {
        let headings = std::iter::successors(self.elements[at].section, |at| self.elements[*at].section);
        headings.map(|at| self.elements[at].words())
    }

    /// The outermost lead-in, item or table head that an element belongs to, or else itself.
    pub fn top_of(&self, at: usize) -> usize {
        std::iter::successors(Some(at), |at| self.elements[*at].parent).last().unwrap_or(at)
    }

    /// How many tokens would no longer be loaded.
    pub fn saving(&self, leaving: &Leaving) -> usize {
        self.tokens(leaving.elements.iter().copied())
            - leaving.gists.values().map(|gist| estimate_tokens(gist)).sum::<usize>()
    }

    pub fn tokens(&self, positions: impl Iterator<Item = usize>) -> usize {
        positions.map(|at| estimate_tokens(self.elements[at].text)).sum()
    }

    /// An element with the space that follows it.
    fn extent(&self, at: usize) -> Range<usize> {
        self.elements[at].span.start..self.elements.get(at + 1).map_or(self.text.len(), |next| next.span.start)
    }

    /// The elements at these positions as one text. Where some between them are left out, the wider gap stays.
    fn joined(&self, positions: &[usize], gists: &BTreeMap<usize, String>) -> String {
        let mut text = String::new();
        for (next, &at) in (1..).zip(positions) {
            let (whole, own) = (&self.text[self.extent(at)], self.elements[at].text);
            text.extend([gists.get(&at).map_or(own, String::as_str), &whole[own.len()..]]);
            if !text.ends_with('\n') {
                text.push('\n');
            }
            let Some(&following) = positions.get(next) else { break };
            let has_gap = |at: usize| self.extent(at).end > self.elements[at].span.end;
            if !has_gap(at) && (at..following).any(has_gap) {
                text.push('\n');
            }
        }
        text
    }

    /// Takes the elements at `leaving` out of a section. A heading or lead-in stays if something under it does, and
    /// goes along if something under it leaves. `pointer` is left under the section's own heading.
    pub fn cut(&self, origin: &Origin, section: Range<usize>, leaving: &Leaving, pointer: Option<&str>) -> Cut {
        let Leaving { elements: leaving, gists } = leaving;
        let with_context = |chosen: Vec<usize>| {
            let mut all = BTreeSet::from_iter(chosen);
            for at in section.clone().rev() {
                if all.contains(&at) {
                    let above = self.elements[at].parent.into_iter().chain(self.elements[at].section);
                    all.extend(above.filter(|at| section.contains(at)));
                }
            }
            all
        };
        let has_content = |heading: usize| self.section_at(heading).len() > 1;
        let is_staying = |at: &usize| match self.level(*at) {
            Some(_) => !has_content(*at) || links::is_anchored(self.text, self.elements[*at].words()),
            None => !leaving.contains(at) || gists.contains_key(at),
        };
        let mut staying = with_context(section.clone().filter(is_staying).collect());
        staying.extend(pointer.map(|_| section.start));
        let going = Vec::from_iter(with_context(leaving.iter().copied().collect()));
        let moved = self.limiting_headings(section.start) + &self.joined(&going, &BTreeMap::new());

        let span = self.elements[section.start].span.start..self.extent(section.end - 1).end;
        let staying = Vec::from_iter(staying);
        let mut left = match pointer {
            Some(pointer) => {
                format!("{}\n\n{pointer}\n\n{}", self.elements[section.start].text, self.joined(&staying[1..], gists))
            }
            None => self.joined(&staying, gists),
        };
        // What stays may use a link that the section defines.
        let remaining = [&self.text[..span.start], &left, &self.text[span.end..]].concat();
        left = left.trim_end().to_owned() + "\n" + &definitions_for(&remaining, self.text);
        left = left.trim_start_matches('\n').to_owned();
        if !left.is_empty() {
            left = format!("{}\n{}", left.trim_end(), if span.end < self.text.len() { "\n" } else { "" });
        }
        let linking = leaving.iter().flat_map(|at| links::linking_lines(self.text, self.elements[*at].span.clone()));
        Cut { edits: self.edits(origin, span, &left), moved, linking_lines: linking.collect() }
    }

    /// The headings above a section that may say where its text holds, such as "Staging only", each with a blank line.
    fn limiting_headings(&self, section: usize) -> String {
        let is_title = |at: usize| {
            self.level(at) == Some(1) && self.section_at(at).end == self.elements.len() && {
                !(0..at).any(|earlier| self.level(earlier).is_some())
            }
        };
        let above = std::iter::successors(self.elements[section].section, |at| self.elements[*at].section);
        let limiting: Vec<_> = above.filter(|at| !is_title(*at) && may_limit(self.elements[*at].words())).collect();
        limiting.iter().rev().map(|at| format!("{}\n\n", self.elements[*at].text)).collect()
    }

    /// Only the lines that change, so that another move can take one that stays.
    fn edits(&self, origin: &Origin, span: Range<usize>, new: &str) -> Vec<MoveEdit> {
        let old = &self.text[span.clone()];
        let (plain, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
        let (starts, new) = (diff::offsets(&diff::lines(old)), diff::lines(&new));
        let edit = |(from, to): (Range<usize>, Range<usize>)| MoveEdit {
            note: origin.id.clone(),
            span: span.start + starts[from.start]..span.start + starts[from.end],
            text: new[to].concat(),
        };
        diff::changed_runs(&diff::lines(&plain), &new).into_iter().map(edit).collect()
    }
}
