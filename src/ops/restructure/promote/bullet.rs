//! Writes a rule as one bullet, under the heading of a file that fits it.

use std::ops::Range;

use super::delivery::Insertion;
use crate::{
    checks::gate,
    sys::display::one_line,
    text::{
        claims::Reader,
        document::{
            BlockKind, Document, Fact,
            markdown::{LineKind, classify_lines, ends_in_colon, strip_bullet},
            setting::leads_of_each,
            swallows,
        },
        lexicon::{CLAIMS, STRUCTURE, WordList, words},
        note::{Edit, links::without_imports, privacy},
        similarity::{Term, shared_terms, term_set},
    },
};

static RULE_SECTION_WORDS: WordList = STRUCTURE.list("rule_section_words");
static BROAD_HEADING_WORDS: WordList = STRUCTURE.list("broad_heading_words");
static RULE_SUBJECTS: WordList = STRUCTURE.list("rule_subjects");
static FORBIDDING: WordList = CLAIMS.list("forbidding");

/// The heading that is added where none fits.
const NEW_HEADING: &str = "Rules";

/// Any text as the words of one bullet, in which nothing opens a block or imports a file.
pub fn as_one_line(text: &str) -> String {
    let mut joined = String::new();
    let is_one_line = !text.trim().contains('\n');
    for (line, kind) in classify_lines(text) {
        let words = match kind {
            LineKind::Fence => continue,
            _ if is_one_line => with_mark_escaped(line),
            LineKind::Code if line.trim().is_empty() || line.contains('`') => line.trim().to_owned(),
            LineKind::Code => format!("`{}`", line.trim()),
            LineKind::Prose => without_block_marks(line).to_owned(),
        };
        let opens_item = kind == LineKind::Code || words.len() < line.trim().len();
        if opens_item && !words.is_empty() && joined.ends_with(|c: char| c.is_alphanumeric() || c == '`') {
            joined.push(';');
        }
        joined = joined + if words.is_empty() { "" } else { " " } + &words;
    }
    let mut line = one_line(&joined);
    // An open span of code would pair with the next backtick in the file.
    if line.matches('`').count() % 2 == 1 {
        line.push('`');
    }
    let escaped = line.split('`').enumerate().map(|(at, part)| match at % 2 {
        0 => part.replace("<!--", "<\\!--"),
        _ => part.to_owned(),
    });
    without_imports(&Vec::from_iter(escaped).join("`"), |_| false)
}

/// In a lone line only a plain bullet is markup. Another mark is a word, as in "> 80% coverage".
fn with_mark_escaped(line: &str) -> String {
    let line = line.trim();
    let line = line.strip_prefix("- ").or_else(|| line.strip_prefix("* ")).unwrap_or(line).trim_start();
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with([' ', '\t']);
    if !is_heading && !line.starts_with('>') && strip_bullet(line) == line {
        return line.to_owned();
    }
    let (digits, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
    format!("{digits}\\{rest}")
}

fn without_block_marks(line: &str) -> &str {
    let mut line = line.trim();
    loop {
        let after_hashes = line.trim_start_matches('#');
        let rest = if after_hashes.starts_with(' ') { after_hashes } else { line };
        let rest = strip_bullet(rest.trim_start_matches('>')).trim_start_matches("[ ] ").trim();
        if rest.chars().all(|c| "-=*_# ".contains(c)) {
            return "";
        }
        if rest == line {
            return line;
        }
        line = rest;
    }
}

/// The edit that adds the bullet to a text. It ends before the byte `limit` if it can. `topic` is the name of a file
/// that may be about one subject, as `rules/testing.md` is.
pub fn insert(text: &str, rule: &str, topic: Option<&str>, limit: Option<usize>) -> Insertion {
    let document = Document::of(text);
    let mut file = File::new(&document, rule, limit);
    let best = (0..document.facts.len()).filter_map(|at| Some((file.fit_after(at)?, std::cmp::Reverse(at)))).max();
    let (fit, at, new) = match best {
        Some((fit, std::cmp::Reverse(at))) => (fit, document.facts[at].span.end, file.bullet_after(at)),
        None => {
            let (at, new) = file.new_section();
            // A file that only imports others is no place for rules.
            (usize::from(document.facts.iter().any(|fact| !fact.text.starts_with('@'))), at, new)
        }
    };
    let fit = match topic.map(|name| file.suits(name)) {
        Some(Suits::No) => 0,
        Some(suits) => fit.max(100 * suits as usize),
        None => fit,
    };
    let open_line = if at == 0 || text[..at].ends_with('\n') { "" } else { "\n" };
    let next = text[at..].lines().next().unwrap_or_default();
    let gap = if next.trim().is_empty() { "" } else { "\n" };
    Insertion { edit: Some(Edit::new(at..at, format!("{open_line}{new}{gap}"))), fit }
}

/// Whether a rule holds as widely under all of these headings or labels as it does alone.
pub fn holds_under(labels: &[&str], rule: &str) -> bool {
    let document = Document::of("");
    let mut file = File::new(&document, rule, None);
    labels.iter().all(|label| file.suits(label) != Suits::No)
}

/// Whether the words only introduce what follows them.
pub fn is_lead_in(words: &str) -> bool {
    ends_in_colon(words) || words.starts_with("**") && words.ends_with("**")
}

/// What a heading says of a rule under it. The later, the better.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Suits {
    /// It is about something else, and would narrow the rule.
    No,
    /// It narrows nothing, as "Development" does not.
    Broad,
    /// It is over rules of any kind.
    Rules,
    /// It names the rule's subject, as "Git" does for a rule on commits.
    Subject,
    /// The rule has its very words.
    Words,
}

struct File<'a> {
    document: &'a Document<'a>,
    rule: &'a str,
    reader: Reader,
    terms: Vec<Term>,
    /// The words of the subjects that the rule touches.
    subjects: Vec<Term>,
    leads: Vec<Vec<usize>>,
    /// Where nothing may be added: what a tool rewrites, and what is marked private.
    closed: Vec<Range<usize>>,
    /// The last byte at which the bullet may start.
    latest: usize,
}

impl<'a> File<'a> {
    fn new(document: &'a Document<'a>, rule: &'a str, limit: Option<usize>) -> Self {
        /// For a new heading, a bullet's mark and line endings.
        const SPARE_BYTES: usize = 24;
        let mut reader = Reader::default();
        let terms = terms_of(&mut reader, rule);
        // A group is the words that name a subject in a heading and, after a colon, others that show it in a rule.
        let mut subjects = Vec::new();
        for group in RULE_SUBJECTS.groups() {
            if shared_terms(&terms_of(&mut reader, group), &terms) > 0 {
                subjects.extend(terms_of(&mut reader, group.split(':').next().unwrap_or_default()));
            }
        }
        let mut closed = document.generated_regions();
        closed.extend(privacy::marked(document).into_iter().map(|at| document.facts[at].span.clone()));
        let latest = limit.map_or(usize::MAX, |limit| limit.saturating_sub(rule.len() + SPARE_BYTES));
        let (subjects, leads) = (term_set(subjects), leads_of_each(&document.facts));
        Self { document, rule, reader, terms, subjects, leads, closed, latest }
    }

    /// How well the bullet would stand after the fact at a position. `None` if it may not.
    fn fit_after(&mut self, at: usize) -> Option<usize> {
        let (document, facts) = (self.document, &self.document.facts);
        let (fact, next) = (&facts[at], facts.get(at + 1).filter(|next| next.section == facts[at].section));
        let is_item = fact.kind == BlockKind::Item;
        let ends_list = is_item && next.is_none_or(|next| next.kind != BlockKind::Item);
        if !ends_list && next.is_some() || fact.span.end > self.latest || ends_in_colon(fact.text) {
            return None;
        }
        let is_closed = self.closed.iter().any(|span| span.contains(&fact.span.start));
        if is_closed || next.is_none() && swallows(fact.text) {
            return None;
        }
        let list = if is_item { self.list_ending_at(at) } else { at + 1..at + 1 };
        let rules = facts[list.clone()].iter().filter(|item| document.is_rule(document.blocks_of(item).start)).count();
        // Steps, files and commands are listed too, and a rule is not one of those.
        let joins_list = is_item && 2 * rules >= list.len();
        let has_title = document.title().is_some();
        let titles = &fact.headings[usize::from(has_title).min(fact.headings.len())..];
        let each: Vec<_> = titles.iter().map(|title| self.suits(title)).collect();
        let suits = match each.iter().max() {
            _ if each.contains(&Suits::No) => return None,
            // Under "Testing", "Commands" is still about commands.
            Some(_) if each.last() == Some(&Suits::Broad) && !joins_list => return None,
            Some(best) => *best,
            None if document.headings.len() <= usize::from(has_title) && is_item => Suits::Rules,
            None => Suits::Broad,
        };
        let leads = self.leads[at].iter().map(|lead| facts[*lead].text);
        let is_led_elsewhere = Vec::from_iter(leads)
            .into_iter()
            .any(|lead| gate::confines(lead, self.rule) || is_lead_in(lead) && self.suits(lead) == Suits::No);
        let is_steps = is_item && number_of(fact).is_some() && each.last() != Some(&Suits::Rules);
        if is_led_elsewhere
            || is_steps
            || suits == Suits::Broad && !joins_list
            || is_item && !joins_list && suits > Suits::Rules
        {
            return None;
        }
        let section = facts[..=at].iter().rev().take_while(|other| other.section == fact.section);
        if section.clone().any(|other| self.is_confined_by(other)) {
            return None;
        }
        let said = terms_of(&mut self.reader, &section.map(|other| other.text).collect::<Vec<_>>().join("\n"));
        let shared = shared_terms(&self.terms, &said).min(9);
        Some(100 * suits as usize + 30 * usize::from(joins_list) + 5 * shared + usize::from(titles.len() < 2))
    }

    /// A paragraph such as "This is only for staging." holds for the rest of its section.
    fn is_confined_by(&self, earlier: &Fact) -> bool {
        earlier.kind == BlockKind::Paragraph && gate::confines(earlier.text, self.rule)
    }

    fn list_ending_at(&self, at: usize) -> Range<usize> {
        let facts = &self.document.facts;
        let is_of_list = |other: &&Fact| other.kind == BlockKind::Item && other.section == facts[at].section;
        at + 1 - facts[..=at].iter().rev().take_while(is_of_list).count()..at + 1
    }

    /// A heading that joins several subjects, as "Build and test" does, suits as well as the best of them.
    fn suits(&mut self, heading: &str) -> Suits {
        let says_never = |text: &str| FORBIDDING.is_in(text);
        let heading = heading.to_lowercase().replace(" and ", ",");
        let only_forbids = says_never(&heading) && !heading.contains([',', '&', '/']);
        let only_demands = matches!(words(&heading).join(" ").as_str(), "do" | "dos" | "always" | "always do");
        if only_forbids && !FORBIDDING.opens(self.rule) && !self.rule.starts_with("Do not")
            || only_demands && says_never(self.rule)
        {
            return Suits::No;
        }
        let of_part = |part: &str| {
            let all = words(part);
            let is_over_rules = all.iter().any(|word| RULE_SECTION_WORDS.contains(word));
            let is_own = |word: &&String| {
                !RULE_SECTION_WORDS.contains(word)
                    && !BROAD_HEADING_WORDS.contains(word)
                    && !word.starts_with(char::is_numeric)
            };
            let own = Vec::from_iter(all.iter().filter(is_own).map(String::as_str)).join(" ");
            let terms = terms_of(&mut self.reader, &own);
            let in_rule = |term: &Term| self.terms.contains(term);
            match () {
                () if terms.is_empty() && is_over_rules => Suits::Rules,
                () if terms.is_empty() && (all.is_empty() || !own.is_empty()) => Suits::No,
                () if terms.is_empty() => Suits::Broad,
                () if terms.iter().all(in_rule) => Suits::Words,
                () if terms.iter().all(|term| in_rule(term) || self.subjects.contains(term)) => Suits::Subject,
                () => Suits::No,
            }
        };
        let each: Vec<_> = heading.split([',', '&', '/']).map(of_part).collect();
        let best = each.iter().copied().max().unwrap_or(Suits::No);
        // "Build and style rules" is over rules, but only over those.
        if best <= Suits::Rules && each.contains(&Suits::No) { Suits::No } else { best }
    }

    /// The bullet as the next of a list, with its mark and spacing, or else as a list of its own.
    fn bullet_after(&self, at: usize) -> String {
        let (facts, rule) = (&self.document.facts, self.rule);
        let fact = &facts[at];
        if fact.kind != BlockKind::Item {
            return format!("\n{}{rule}\n", self.usual_mark());
        }
        let is_loose = self.list_ending_at(at).len() > 1 && facts[at - 1].span.end < fact.span.start;
        let mark = match number_of(fact) {
            Some(number) if at > 0 && number_of(&facts[at - 1]) == Some(number) => mark_of(fact).to_owned(),
            Some(number) => mark_of(fact).replacen(&number.to_string(), &(number + 1).to_string(), 1),
            None => mark_of(fact).to_owned(),
        };
        format!("{}{mark}{rule}\n", if is_loose { "\n" } else { "" })
    }

    fn usual_mark(&self) -> &str {
        let mut items = self.document.facts.iter().filter(|fact| fact.kind == BlockKind::Item);
        items.find(|fact| number_of(fact).is_none()).map_or("- ", |fact| mark_of(fact).trim_start())
    }

    /// The bullet under a heading of its own, and where that goes: at the end, or else before a main section.
    fn new_section(&self) -> (usize, String) {
        let (document, text) = (self.document, self.document.text);
        let sections = &document.headings[usize::from(document.title().is_some())..];
        let level = sections.iter().map(|heading| heading.level).min().unwrap_or(2);
        let is_open =
            |at: &usize| *at <= self.latest && !self.closed.iter().any(|span| span.start < *at && *at < span.end);
        let starts = sections.iter().filter(|heading| heading.level == level).map(|heading| heading.span.start);
        let first = document.facts.first().map_or(text.len(), |fact| fact.span.start);
        let end = (!swallows(text)).then_some(text.len());
        let Some(at) = starts.chain(end).rfind(is_open) else {
            let top = sections.first().map_or(first, |heading| heading.span.start.min(first));
            return (top, format!("{}{}\n", self.usual_mark(), self.rule));
        };
        let before = text[..at].replace('\r', "");
        let gap = if before.trim().is_empty() || before.ends_with("\n\n") { "" } else { "\n" };
        let needs_heading = !sections.is_empty()
            || document.facts.iter().any(|fact| self.is_confined_by(fact))
            || document.facts.last().is_some_and(|last| {
                last.kind == BlockKind::Item || ends_in_colon(last.text) || gate::confines(last.text, self.rule)
            });
        let is_taken = sections.iter().any(|heading| heading.title.eq_ignore_ascii_case(NEW_HEADING));
        let title = if is_taken { "General rules" } else { NEW_HEADING };
        let heading = if needs_heading { format!("{} {title}\n\n", "#".repeat(level)) } else { String::new() };
        (at, format!("{gap}{heading}{}{}\n", self.usual_mark(), self.rule))
    }
}

/// The stems of a text's words, whatever their case or markup.
fn terms_of(reader: &mut Reader, text: &str) -> Vec<Term> {
    reader.terms(&words(text).join(" "))
}

/// An item's indent, its bullet or number, and the space after that.
fn mark_of<'a>(item: &Fact<'a>) -> &'a str {
    let line = item.text.lines().next().unwrap_or_default();
    let mark = &line[..line.len() - strip_bullet(line).len()];
    if mark.ends_with([' ', '\t']) { mark } else { "- " }
}

fn number_of(item: &Fact) -> Option<usize> {
    mark_of(item).trim().trim_end_matches(['.', ')']).parse().ok()
}
