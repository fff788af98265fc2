//! A fact's setting: the headings, lead-ins and table header above it, and whether it is marked private.
//!
//! "Run `make reset-db`" under "You may:" and under "Never:" are two statements. So a fact repeats another only in the
//! same setting, and takes its setting along when it moves.

use std::collections::{HashMap, HashSet};

use super::{
    elements::{Element, ElementKind, elements_of, sentence_key},
    excerpt,
    facts::{Fact, FactKind, Outline, strip_bullet},
    privacy,
};
use crate::sys::hash::Hash;

/// Headings that say nothing about where or whether the facts under them hold.
const NEUTRAL_HEADINGS: [&str; 12] = [
    "notes",
    "rules",
    "more rules",
    "general",
    "misc",
    "other",
    "instructions",
    "memory",
    "memory index",
    "index",
    "claude.md",
    "agents.md",
];
/// A longer run of lead-ins keeps only its last ones, so that the work stays linear.
const MAX_LEADS: usize = 8;
/// For the same reason, a longer lead-in is known by its end.
const MAX_LEAD_BYTES: usize = 2_000;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Setting<'a> {
    /// The outermost first.
    pub headings: &'a [String],
    /// The facts that introduce it, the outermost first, each with its position in the outline.
    pub leads: Vec<(usize, &'a str)>,
    pub table_head: Option<&'a str>,
    pub is_private: bool,
}

impl<'a> Setting<'a> {
    /// The setting of each fact of an outline, in order.
    pub fn of_each(text: &str, outline: &'a Outline) -> Vec<Self> {
        let (facts, marked) = (&outline.facts, privacy::marked(text, outline));
        let setting = |(at, (fact, leads)): (usize, (&'a Fact, Vec<usize>))| Self {
            headings: &fact.headings,
            leads: leads.into_iter().map(|lead| (lead, facts[lead].text)).collect(),
            table_head: fact.table_head,
            is_private: marked.contains(&at),
        };
        facts.iter().zip(leads_of_each(facts)).enumerate().map(setting).collect()
    }
}

/// The elements of a text, each with its setting. Unlike a fact's, that includes the items which it is a sub-item of.
pub struct Introduced<'a> {
    pub elements: Vec<Element<'a>>,
    /// The position of the heading that stands above them all.
    pub title: Option<usize>,
    /// For each element, the lead-in, item or table head right above it.
    leads: Vec<Option<usize>>,
}

impl<'a> Introduced<'a> {
    pub fn of(text: &'a str) -> Self {
        let outline = Outline::of(text);
        let (elements, facts) = (elements_of(text, &outline), &outline.facts);
        let of_facts = leads_of_each(facts);
        let lead = |element: &Element| {
            let nested = element.parent.filter(|at| elements[*at].kind != ElementKind::Paragraph);
            // A table's head has the setting of its first row.
            let fact = facts.partition_point(|fact| fact.span.end <= element.span.start);
            let start = || Some(facts[*of_facts.get(fact)?.last()?].span.start);
            let is_outside = element.is_heading() || element.kind == ElementKind::Field;
            let lead = start().map(|start| elements.partition_point(|other| other.span.start < start));
            nested.or(lead).filter(|at| !is_outside && elements.get(*at).is_some_and(|lead| lead.line < element.line))
        };
        let title = title(&outline).and_then(|_| elements.iter().position(Element::is_heading));
        Self { leads: elements.iter().map(lead).collect(), title, elements }
    }

    /// The positions of what introduces an element, the nearest first.
    pub fn leads(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.leads[at], |lead| self.leads[*lead]).take(MAX_LEADS)
    }

    /// Those, and then its headings.
    pub fn above(&self, at: usize) -> impl Iterator<Item = usize> {
        self.leads(at).chain(std::iter::successors(self.elements[at].section, |at| self.elements[*at].section))
    }
}

/// For each fact, the positions of the facts that introduce it, the outermost first.
///
/// A lead-in holds for what follows it, up to the paragraph after its list. A label in bold holds up to the next label.
/// Any other paragraph holds for the list, table or code right below it: "This is for staging." needs no colon.
pub fn leads_of_each(facts: &[Fact]) -> Vec<Vec<usize>> {
    let (mut all, mut open) = (Vec::with_capacity(facts.len()), Vec::<usize>::new());
    let is_label = |fact: &Fact| fact.is_lead_in() && fact.text.starts_with("**");
    let mut previous = None::<&Fact>;
    for (at, fact) in facts.iter().enumerate() {
        let is_prose = fact.kind == FactKind::Paragraph;
        match previous {
            Some(previous) if previous.section != fact.section => open.clear(),
            Some(previous) if fact.is_lead_in() && previous.is_lead_in() => {}
            _ if is_label(fact) => open.clear(),
            Some(previous) if is_prose && previous.kind == FactKind::Paragraph && !fact.is_lead_in() => {
                open.retain(|lead| facts[*lead].is_lead_in());
            }
            _ if is_prose => open.retain(|lead| is_label(&facts[*lead])),
            _ if is_introducing_item(fact) => open.retain(|lead| facts[*lead].kind != FactKind::Item),
            _ => {}
        }
        all.push(open.clone());
        if is_prose || is_introducing_item(fact) {
            open.drain(..open.len().saturating_sub(MAX_LEADS - 1));
            open.push(at);
        }
        // A comment between a lead-in and its list does not part them.
        if fact.kind != FactKind::Other || previous.is_none_or(|previous| previous.section != fact.section) {
            previous = Some(fact);
        }
    }
    all
}

/// "- In production, never:", with its list beside it and not indented below it.
fn is_introducing_item(fact: &Fact) -> bool {
    fact.kind == FactKind::Item && !fact.text.contains('\n') && ends_in_colon(fact.text)
}

pub fn ends_in_colon(text: &str) -> bool {
    text.trim_end().trim_end_matches(['*', '_', ' ']).ends_with([':', '：'])
}

/// The same for two headings or lead-ins that differ only in case, emphasis or the closing colon.
pub fn label_key(words: &str) -> String {
    sentence_key(
        strip_bullet(words).trim_end().trim_end_matches(['*', '_', ' ', ':', '：']).trim_start_matches(['*', '_']),
    )
}

/// Whether a heading may say where or whether the facts under it hold.
pub fn may_limit(heading: &str) -> bool {
    !NEUTRAL_HEADINGS.contains(&label_key(heading).as_str())
}

/// The heading that stands above all of a text, if one does.
pub fn title<'a>(outline: &'a Outline) -> Option<&'a str> {
    let (first, others) = outline.headings.split_first()?;
    let is_above_all = others.iter().all(|other| other.level > 1)
        && outline.facts.iter().all(|fact| fact.section.is_some() || fact.kind == FactKind::Other);
    (first.level == 1 && is_above_all).then_some(&first.title)
}

/// Whether it is one step of a procedure, which may rightly come twice.
pub fn is_step(fact: &Fact) -> bool {
    let is_procedure = || {
        let above = fact.lead.or(fact.headings.last().map(String::as_str)).unwrap_or_default().to_lowercase();
        above.split(|c: char| !c.is_alphabetic()).any(|word| matches!(word, "steps" | "procedure" | "sequence"))
    };
    fact.kind == FactKind::Item && (fact.text.trim_start().starts_with(|c: char| c.is_ascii_digit()) || is_procedure())
}

fn is_link_definition(fact: &Fact) -> bool {
    fact.kind == FactKind::Other && fact.text.trim_start().starts_with('[')
}

/// Whether a fact makes no sense apart from the one before it: a further step, code, a comment or "**Why:** …".
pub fn continues(previous: &Fact, fact: &Fact) -> bool {
    previous.section == fact.section
        && match fact.kind {
            FactKind::Item => is_step(fact) && (is_step(previous) || previous.kind == FactKind::Code),
            FactKind::Paragraph => !fact.is_lead_in() && fact.text.starts_with("**"),
            FactKind::Code => true,
            FactKind::Other => !is_link_definition(fact),
            FactKind::Row | FactKind::Heading => false,
        }
}

/// What a text says, each fact in its setting. It answers whether text that is to be added there repeats it.
#[derive(Default)]
pub struct Said {
    /// The key of the text's title. Whatever is added stands under it too, so it tells no two facts apart.
    title: Option<String>,
    statements: HashSet<Hash>,
}

impl Said {
    pub fn of(text: &str) -> Self {
        let mut said = Self { title: title(&Outline::of(text)).map(label_key), ..Self::default() };
        said.add(text);
        said
    }

    pub fn add(&mut self, text: &str) {
        let outline = Outline::of(text);
        let settings = Setting::of_each(text, &outline);
        let statements = self.statements_of(&outline, &settings);
        self.statements.extend(with_private_as_one(statements, &settings));
    }

    /// For each fact of another text, whether this one says it already, in the same setting.
    ///
    /// Steps are repeats only if their whole list is. A lead-in is one only if all that it introduces is.
    pub fn repeats(&self, text: &str, outline: &Outline) -> Vec<bool> {
        let settings = Setting::of_each(text, outline);
        let statements = with_private_as_one(self.statements_of(outline, &settings), &settings);
        let mut repeats: Vec<_> = statements.iter().map(|statement| self.statements.contains(statement)).collect();
        let mut needed = HashSet::new();
        for at in (0..repeats.len()).rev() {
            repeats[at] &= !needed.contains(&statements[at]);
            if !repeats[at] {
                needed.extend(settings[at].leads.iter().map(|(lead, _)| statements[*lead]));
            }
        }
        repeats.iter().zip(&statements).map(|(is_repeat, own)| *is_repeat && !needed.contains(own)).collect()
    }

    /// The body of another text without its repeats, and without the headings and table heads that those leave
    /// empty. Its lines end in LF. It is empty if it says nothing new.
    pub fn without_repeats(&self, text: &str) -> String {
        let outline = Outline::of(text);
        let repeats = self.repeats(text, &outline);
        let new: Vec<_> =
            outline.facts.iter().zip(repeats).map(|(fact, is_repeat)| (!is_repeat).then_some(fact.text)).collect();
        if new.iter().all(Option::is_none) { String::new() } else { excerpt::body(text, &outline, &new, |_| true) }
    }

    /// Whether the result has every fact of these texts in its setting, and in public only what one of them had so.
    pub fn are_kept(&self, texts: &[&str], result: &str) -> bool {
        let is_public = |texts: &[&str]| {
            let mut all = HashMap::<_, bool>::new();
            for text in texts {
                let outline = Outline::of(text);
                let settings = Setting::of_each(text, &outline);
                for (statement, setting) in self.statements_of(&outline, &settings).into_iter().zip(&settings) {
                    *all.entry(statement).or_default() |= !setting.is_private;
                }
            }
            all
        };
        let now = is_public(&[result]);
        is_public(texts).iter().all(|(statement, was)| now.get(statement).is_some_and(|is| *was || !is))
    }

    /// The same for two settings that say the same, apart from whether they are private.
    pub fn key_of(&self, setting: &Setting) -> String {
        let mut headings = setting.headings.iter().filter(|it| may_limit(it)).map(|it| label_key(it)).peekable();
        while headings.next_if(|first| Some(first) == self.title.as_ref()).is_some() {}
        let columns = setting.table_head.and_then(|head| head.lines().next());
        let columns = columns.map(|head| label_key(head).replace(' ', ""));
        let leads = setting
            .leads
            .iter()
            .map(|(_, lead)| label_key(&lead[lead.ceil_char_boundary(lead.len().saturating_sub(MAX_LEAD_BYTES))..]));
        Vec::from_iter(headings.chain(leads).chain(columns)).join("\n")
    }

    /// A key for each fact. Facts that stand or fall together share one.
    fn statements_of(&self, outline: &Outline, settings: &[Setting]) -> Vec<Hash> {
        let own = |(fact, setting): (&Fact, &Setting)| {
            let setting = if is_link_definition(fact) { String::new() } else { self.key_of(setting) };
            let words = if fact.is_lead_in() { Hash::of(label_key(fact.text)) } else { fact.key() };
            format!("{setting}\n{words}\0")
        };
        let mut statements = Vec::with_capacity(settings.len());
        for run in outline.facts.chunk_by(continues) {
            let together = Hash::of(run.iter().zip(&settings[statements.len()..]).map(own).collect::<String>());
            statements.resize(statements.len() + run.len(), together);
        }
        statements
    }
}

/// A mark may reach over many facts, and must not go while one of them stays.
fn with_private_as_one(mut statements: Vec<Hash>, settings: &[Setting]) -> Vec<Hash> {
    let private: Vec<_> = (0..settings.len()).filter(|at| settings[*at].is_private).collect();
    let together = Hash::of(private.iter().map(|at| statements[*at].to_string()).collect::<String>());
    for at in private {
        statements[at] = together;
    }
    statements
}
