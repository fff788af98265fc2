//! Adds the facts of one text to another, so that every fact of both keeps its setting.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Edit, Source, excerpt, links::edited};
use crate::{
    sys::error::{Code, Error, Result},
    text::{
        document::{BlockKind, Document, Fact, Frontmatter, Heading, keys::label_key, setting::is_step},
        note::repeats::{Said, Setting},
    },
};

/// The keeper with what only the other text says. A new fact goes beside its like if that changes no fact's setting.
/// Otherwise all that is new goes to the end, under headings of its own.
pub fn joined(keeper: &Source, other: &str) -> Result<Source> {
    let (said, other) = (Said::of(keeper.text()), other[Frontmatter::parse(other).end..].replace("\r\n", "\n"));
    let (ours, theirs) = (Document::of(keeper.text()), Document::of(&other));
    let repeats = said.repeats(&theirs);
    if !repeats.contains(&false) {
        return Ok(keeper.clone());
    }
    let joining = Joining { ours: &ours, theirs: &theirs, said: &said };
    let attempts: [&dyn Fn() -> Vec<Edit>; 3] =
        [&|| joining.in_place(&repeats), &|| joining.at_end(&said.without_repeats(&other)), &|| joining.at_end(&other)];
    for attempt in attempts {
        let result = Source::new(keeper.splice(attempt())?);
        if said.are_kept(&[keeper.text(), &other], result.text()) {
            return Ok(result);
        }
    }
    let cause = "the two notes cannot be joined so that every fact keeps its headings, lead-in and private mark";
    Err(Error::new(Code::Declined, cause, "Close any open code block or comment, or join them in your editor."))
}

/// The text with its headings moved up or down together, so that the highest are at this level.
pub fn with_top_level(text: &str, level: usize) -> String {
    // A leading rule must not read as frontmatter.
    let text = format!("\n{text}");
    let headings = Document::of(&text).headings;
    let top = headings.iter().map(|heading| heading.level).min().unwrap_or(level);
    let relevel = |heading: &Heading| {
        Edit::new(heading.span.clone(), heading_line(&text[heading.span.clone()], heading.level - top + level))
    };
    edited(&text, headings.iter().filter(|_| top != level).map(relevel).collect()).split_off(1)
}

/// A heading in either style, with its links and marks, as one line at this level.
pub fn heading_line(written: &str, level: usize) -> String {
    let written = written.trim();
    let words = match written.rsplit_once('\n') {
        Some((above_underline, _)) => above_underline.lines().map(str::trim).collect::<Vec<_>>().join(" "),
        None => written.trim_start_matches('#').trim_start().to_owned(),
    };
    format!("{} {words}\n", "#".repeat(level.clamp(1, 6)))
}

struct Joining<'a> {
    ours: &'a Document<'a>,
    theirs: &'a Document<'a>,
    said: &'a Said,
}

/// What is inserted at one place, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
enum Part {
    /// More items of the list above.
    Items,
    /// Facts that no lead-in may stand above.
    Unled,
    Blocks,
    /// Sections below a heading of this level, the deepest first.
    Sections(std::cmp::Reverse<usize>),
}

impl Joining<'_> {
    fn in_place(&self, repeats: &[bool]) -> Vec<Edit> {
        let (ours, theirs) = (self.ours, self.theirs);
        let (own_settings, settings) = (Setting::of_each(ours), Setting::of_each(theirs));
        let list_of = |fact: &Fact, setting: &Setting| {
            let is_plain = fact.kind == BlockKind::Item && !is_step(fact) && !setting.is_private;
            is_plain.then(|| self.said.key_of(setting))
        };
        let list_ends: HashMap<_, _> = std::iter::zip(&ours.facts, &own_settings)
            .filter_map(|(fact, setting)| Some((list_of(fact, setting)?, fact.span.end)))
            .collect();
        let twins = self.twins();
        let introducing: HashSet<_> = settings.iter().flat_map(|setting| &setting.leads).map(|(at, _)| *at).collect();
        let mut places = BTreeMap::<_, Vec<usize>>::new();
        let mut placed_leads = HashSet::new();
        // From the end, so that a lead-in knows whether anything still needs it.
        for (at, fact) in theirs.facts.iter().enumerate().rev().filter(|(at, _)| !repeats[*at]) {
            let list_end = list_of(fact, &settings[at]).and_then(|list| list_ends.get(&list));
            if let Some(end) = list_end.filter(|_| !introducing.contains(&at)) {
                places.entry((*end, Part::Items)).or_default().push(at);
            } else if !introducing.contains(&at)
                || placed_leads.contains(&at)
                || !self.leads_a_known_list(at, &settings, &list_ends)
            {
                placed_leads.extend(settings[at].leads.iter().map(|(lead, _)| *lead));
                let is_unled = settings[at].leads.is_empty() && matches!(fact.kind, BlockKind::Item | BlockKind::Row);
                places.entry(self.place_of(fact, &twins, is_unled && !introducing.contains(&at))).or_default().push(at);
            }
        }
        let mut edits = BTreeMap::<usize, String>::new();
        for ((at, part), mut facts) in places {
            facts.reverse();
            let text = self.written(&facts, part, &twins);
            edits.entry(at).or_default().extend([if part == Part::Items { "" } else { "\n" }, &text]);
        }
        edits.into_iter().map(|(at, text)| self.insertion(at, &text)).collect()
    }

    fn leads_a_known_list(&self, at: usize, settings: &[Setting], lists: &HashMap<String, usize>) -> bool {
        let under = settings[at + 1..].iter().take_while(|setting| setting.leads.iter().any(|(lead, _)| *lead == at));
        under.into_iter().any(|setting| lists.contains_key(&self.said.key_of(setting)))
    }

    /// For each of their headings, ours with the same path.
    fn twins(&self) -> Vec<Option<usize>> {
        let title = self.ours.title().map(label_key);
        let key = |path: &[String]| {
            let mut keys = path.iter().map(|heading| label_key(heading)).peekable();
            keys.next_if(|first| Some(first) == title.as_ref());
            keys.collect::<Vec<_>>()
        };
        let own: HashMap<_, _> = self.ours.headings.iter().enumerate().map(|(at, own)| (key(&own.path), at)).collect();
        self.theirs.headings.iter().map(|heading| own.get(&key(&heading.path)).copied()).collect()
    }

    /// The nearest of our headings that stands above this fact of theirs, and whether it is the fact's own.
    fn section_for(&self, fact: &Fact, twins: &[Option<usize>]) -> (Option<usize>, bool) {
        let section = self.theirs.headings_from(fact.section).find_map(|at| twins[at]).or(self.ours.title().map(|_| 0));
        (section, fact.section.is_none_or(|at| twins[at].is_some()))
    }

    fn place_of(&self, fact: &Fact, twins: &[Option<usize>], is_unled: bool) -> (usize, Part) {
        let (section, is_own) = self.section_for(fact, twins);
        let (headings, facts) = (&self.ours.headings, &self.ours.facts);
        let level = section.map_or(0, |at| headings[at].level);
        let next = headings[section.map_or(0, |at| at + 1)..].iter().find(|next| is_own || next.level <= level);
        let mut end = next.map_or(self.ours.text.len(), |next| next.span.start);
        if is_own && is_unled {
            let inside = facts[..facts.partition_point(|fact| fact.span.start < end)].iter().rev();
            let prose = inside.take_while(|fact| fact.section == section).filter(|it| it.kind == BlockKind::Paragraph);
            end = prose.last().map_or(end, |first| first.span.start);
        }
        let part = match (is_own, is_unled) {
            (true, true) => Part::Unled,
            (true, false) => Part::Blocks,
            (false, _) => Part::Sections(std::cmp::Reverse(level)),
        };
        (self.after_last_line(end), part)
    }

    /// Some of their facts, with the headings that we lack.
    fn written(&self, positions: &[usize], part: Part, twins: &[Option<usize>]) -> String {
        let (facts, mut text) = (&self.theirs.facts, String::new());
        let mut opened = HashSet::new();
        let mut previous = None::<&Fact>;
        for fact in positions.iter().map(|at| &facts[*at]) {
            if part == Part::Items {
                text.extend([if fact.text.contains('\n') { fact.text } else { fact.text.trim_start() }, "\n"]);
                continue;
            }
            let missing: Vec<_> =
                self.theirs.headings_from(fact.section).take_while(|at| twins[*at].is_none()).collect();
            for (depth, at) in missing.iter().rev().enumerate().filter(|(_, at)| opened.insert(**at)) {
                let level = self.level_below(self.section_for(fact, twins).0) + depth;
                text.extend(["\n", &heading_line(&self.theirs.text[self.theirs.headings[*at].span.clone()], level)]);
            }
            let is_next = previous.replace(fact).is_some_and(|previous| {
                previous.span.end == fact.span.start || excerpt::continues_block(previous, fact)
            });
            if !is_next {
                text.push('\n');
                text.extend(fact.table_head.into_iter().flat_map(|head| [head, "\n"]));
            }
            text.extend([fact.text, "\n"]);
        }
        text.trim_start_matches('\n').to_owned()
    }

    /// The level for a new section at the end of one of ours, at which it falls under none of the others there.
    fn level_below(&self, section: Option<usize>) -> usize {
        let last_child = self.ours.headings.iter().rfind(|heading| heading.parent == section);
        last_child.map_or_else(|| section.map_or(2, |at| self.ours.headings[at].level + 1), |child| child.level)
    }

    /// What stands before their first main heading gets a neutral one, which ends whatever section is last.
    fn at_end(&self, new: &str) -> Vec<Edit> {
        let level = self.level_below(self.ours.title().map(|_| 0));
        let mut new = format!("\n{}\n", new.trim_matches('\n'));
        let document = Document::of(&new);
        if document.title().is_some_and(|own| self.ours.title().map(label_key) == Some(label_key(own))) {
            let span = document.headings[0].span.clone();
            new = format!("{}\n{}", new[..span.start].trim_end(), &new[span.end..]);
        }
        let headings = Document::of(&new).headings;
        let top = headings.iter().min_by_key(|heading| heading.level);
        let (opening, sections) = new.split_at(top.map_or(new.len(), |top| top.span.start));
        let opening = match opening.trim_matches('\n') {
            "" => String::new(),
            words => format!("\n{}\n{}\n", heading_line("Notes", level), with_top_level(words, level + 1)),
        };
        let gap = if sections.is_empty() { "" } else { "\n" };
        let text = format!("{opening}{gap}{}", with_top_level(sections, level));
        vec![self.insertion(self.after_last_line(self.ours.text.len()), &text)]
    }

    /// The end of the last line before this place that is not blank.
    fn after_last_line(&self, end: usize) -> usize {
        let last = self.ours.text[..end].trim_end().len();
        if last == 0 { 0 } else { self.ours.text[last..].find('\n').map_or(self.ours.text.len(), |at| last + at + 1) }
    }

    fn insertion(&self, at: usize, text: &str) -> Edit {
        let (before, after) = self.ours.text.split_at(at);
        let opening = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
        let is_apart = after.lines().next().is_none_or(|line| line.trim().is_empty());
        let text = if before.is_empty() { text.trim_start_matches('\n') } else { text };
        Edit::new(at..at, format!("{opening}{text}{}", if is_apart { "" } else { "\n" }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::note::{
        links,
        tests::{awkward_text, seeded},
    };

    proptest! {
        #![proptest_config(seeded(400))]

        #[test]
        fn any_two_texts_are_joined_or_refused_and_a_text_repeats_itself(a in awkward_text(), b in awkward_text()) {
            if let Ok(once) = joined(&Source::new(a.clone().into()), &b) {
                prop_assert!(once.text().len() >= Source::new(a.clone().into()).text().len());
            }
            let own = Source::new(a.clone().into());
            prop_assert!(Said::of(own.text()).without_repeats(own.text()).is_empty());
            let parts = Document::of(&a);
            prop_assert!((0..parts.blocks.len()).all(|at| parts.above(at).all(|above| above < at)));
            links::without_imports(&a, |_| false);
            links::definitions_for(&a, &b);
            links::anchors(&a);
        }
    }
}
