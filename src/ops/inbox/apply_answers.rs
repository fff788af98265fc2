//! Works the answers to questions into a note, touching no other byte.

use std::{cell::OnceCell, collections::HashMap, ops::Range};

use super::question::{Choice, Question, QuestionKind};
use crate::{
    sys::{display::one_line, error::Result, hash::Hash},
    text::{
        claims::{Reader, Statement, headings_contrast},
        note::{
            Edit, Source,
            facts::{Fact, FactKind, Heading, Outline, Placed, strip_bullet, swallows},
            markdown::whole_lines,
        },
    },
};

/// Finds facts in a note by their text.
pub struct Finder<'a> {
    outline: Outline<'a>,
    by_key: HashMap<Hash, Vec<usize>>,
    statements: OnceCell<Vec<Statement>>,
}

impl<'a> Finder<'a> {
    pub fn new(text: &'a str) -> Self {
        let (outline, mut by_key) = (Outline::of(text), HashMap::<_, Vec<_>>::new());
        outline.facts.iter().enumerate().for_each(|(at, fact)| by_key.entry(fact.key()).or_default().push(at));
        Self { outline, by_key, statements: OnceCell::new() }
    }

    /// The fact that is most plainly about the same subject as this one.
    pub fn rival(&self, placed: &Placed) -> Option<Placed> {
        let mut reader = Reader::default();
        let statements = self
            .statements
            .get_or_init(|| self.outline.facts.iter().map(|fact| Statement::of(&reader.read(fact))).collect());
        let (theirs, titles) = (Statement::of(&reader.read(&placed.as_fact())), placed.titles());
        let rivals = self
            .outline
            .facts
            .iter()
            .zip(statements)
            .filter_map(|(fact, mine)| Some((mine.subject_similarity(&theirs)?, fact)));
        let best = rivals
            .filter(|(_, fact)| !headings_contrast(&fact.headings, &titles))
            .max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(self.outline.place(best.1))
    }

    pub fn find_heading(&self, placed: &Placed) -> Option<&Heading> {
        let mut same =
            self.outline.headings.iter().filter(|heading| self.outline.place_heading(heading).key == placed.key);
        same.clone().find(|heading| self.outline.place_heading(heading) == *placed).or(same.next())
    }

    /// Under its own heading or, if that was reworded, under one that does not contrast with it.
    pub fn find(&self, placed: &Placed) -> Option<usize> {
        let (titles, mut candidates) = (placed.titles(), self.by_key.get(&placed.key)?.iter().copied());
        let headings = |at: &usize| &self.outline.facts[*at].headings[..];
        candidates
            .clone()
            .find(|at| headings(at) == titles)
            .or_else(|| candidates.find(|at| !headings_contrast(headings(at), &titles)))
    }
}

/// The note with every answered question worked in; `None` if it does not exist and nothing is added.
pub fn apply_answers(base: Option<&Source>, questions: &[&Question]) -> Result<Option<Source>> {
    let adds = |question: &&&Question| question.mine.is_none() && !matches!(question.answer, None | Some(Choice::Mine));
    let fresh = questions.iter().find(adds).map(|question| Source::new(question.preface.clone().into_bytes()));
    let Some(source) = base.or(fresh.as_ref()) else { return Ok(None) };
    let mut applier = AnswerApplier {
        text: source.text(),
        finder: Finder::new(source.text()),
        edits: Vec::new(),
        tails: Vec::new(),
        anchors: HashMap::new(),
    };
    questions.iter().for_each(|question| applier.answer(question));
    Ok(Some(Source::new(source.splice(applier.finish())?)))
}

/// Text to be inserted at one place.
struct Tail {
    at: usize,
    text: String,
    /// The kind of block that the text so far ends with, and its table's header.
    last: Option<(FactKind, Option<String>)>,
    /// The headings that are open at its end.
    path: Vec<String>,
}

/// Headings, table header, lead-in, and whether the fact is a list item.
type Anchor = (Vec<String>, Option<String>, Option<String>, bool);

struct AnswerApplier<'a> {
    text: &'a str,
    finder: Finder<'a>,
    edits: Vec<Edit>,
    tails: Vec<Tail>,
    /// The tail for each section and sort of fact that has been asked for.
    anchors: HashMap<Anchor, usize>,
}

impl AnswerApplier<'_> {
    /// Renames a heading. "Both" gives it both titles.
    fn answer_about_heading(&mut self, question: &Question) {
        let Some(heading) = question.mine.as_ref().and_then(|mine| self.finder.find_heading(mine)) else { return };
        let title_of = |text: &str| one_line(text.trim_start_matches('#'));
        let title = match &question.answer {
            Some(Choice::Theirs) => title_of(&question.theirs.text),
            Some(Choice::Both) => format!("{} / {}", heading.title, title_of(&question.theirs.text)),
            Some(Choice::Edited(text)) => title_of(text),
            Some(Choice::Mine) | None => return,
        };
        self.edits.push(Edit::new(heading.span.clone(), format!("{} {title}\n", "#".repeat(heading.level))));
    }

    fn answer(&mut self, question: &Question) {
        if question.theirs.kind == FactKind::Heading {
            return self.answer_about_heading(question);
        }
        let (mine, theirs) = (question.mine.as_ref().and_then(|mine| self.finder.find(mine)), &question.theirs);
        let replacement = match &question.answer {
            Some(Choice::Edited(text)) => text.trim_end(),
            Some(Choice::Theirs) => question.their_text().unwrap_or_default(),
            Some(Choice::Both) if matches!(question.kind, QuestionKind::Add | QuestionKind::Conflict) => &theirs.text,
            Some(Choice::Mine) if question.kind == QuestionKind::Duplicate => "",
            _ => return,
        };
        let twin = self.finder.find(theirs).filter(|_| question.kind == QuestionKind::Duplicate);
        twin.into_iter().for_each(|twin| self.replace(twin, ""));
        match (mine, &question.answer) {
            (_, Some(Choice::Mine)) => {}
            (Some(at), Some(Choice::Both)) => {
                let tail = self.tail_after(at);
                self.append(tail, theirs, replacement);
            }
            (Some(at), _) => self.replace(at, replacement),
            (None, _) if replacement.is_empty() => {}
            (None, _) => {
                let tail = self.tail_for(theirs);
                self.append(tail, theirs, replacement);
            }
        }
    }

    fn replace(&mut self, at: usize, text: &str) {
        let fact = &self.finder.outline.facts[at];
        self.edits.push(match text {
            "" => Edit::new(fact.removal(self.text), ""),
            _ => {
                // A one-line item keeps my bullet or number, so that the list stays one list.
                let (own, bare) = (strip_bullet(fact.text), strip_bullet(text));
                let keeps_marker = fact.kind == FactKind::Item && !text.contains('\n');
                let span: Range<usize> = fact.span.start..fact.span.start + fact.text.len();
                if keeps_marker { Edit::new(span.end - own.len()..span.end, bare) } else { Edit::new(span, text) }
            }
        });
    }

    fn tail(&mut self, at: usize, last: Option<(FactKind, Option<String>)>, path: Vec<String>) -> usize {
        self.tails.iter().position(|tail| tail.at == at && tail.path == path).unwrap_or_else(|| {
            self.tails.push(Tail { at, text: String::new(), last, path });
            self.tails.len() - 1
        })
    }

    fn tail_after(&mut self, at: usize) -> usize {
        let (facts, fact) = (&self.finder.outline.facts, &self.finder.outline.facts[at]);
        // A comment right below a fact, such as its private mark, must stay with it.
        if let Some(mark) =
            facts.get(at + 1).filter(|next| next.kind == FactKind::Other && next.span.start == fact.span.end)
        {
            return self.tail(mark.span.end, None, fact.headings.to_vec());
        }
        self.tail(fact.span.end, Some((fact.kind, fact.table_head.map(str::to_owned))), fact.headings.to_vec())
    }

    /// Where a new fact belongs: with its like in the matching section, which is made if there is none.
    fn tail_for(&mut self, placed: &Placed) -> usize {
        let anchor = (placed.titles(), placed.table_head.clone(), placed.lead.clone(), placed.kind == FactKind::Item);
        if let Some(tail) = self.anchors.get(&anchor) {
            return *tail;
        }
        let (outline, titles) = (&self.finder.outline, placed.titles());
        let same = |a: &str, b: &str| a.trim().to_lowercase() == b.trim().to_lowercase();
        let is_path = |path: &[String], wanted: &[String]| {
            path.len() == wanted.len() && path.iter().zip(wanted).all(|(a, b)| same(a, b))
        };
        // Two people rarely give a note the same title, so the top heading may differ.
        let loosely = |wanted: &[String]| {
            let fits = |path: &[String]| match (path, wanted) {
                ([_], [_]) => {
                    placed.headings[0].0 == 1
                        && outline.headings[0].level == 1
                        && is_path(path, &outline.headings[0].path)
                }
                ([.., a], [.., b]) => same(a, b) && !headings_contrast(path, wanted),
                _ => false,
            };
            outline
                .headings
                .iter()
                .position(|heading| is_path(&heading.path, wanted))
                .or_else(|| outline.headings.iter().position(|heading| fits(&heading.path)))
        };
        let found = (1..=titles.len()).rev().find_map(|depth| Some((depth, loosely(&titles[..depth])?)));
        let titled = outline.headings.first().filter(|heading| titles.is_empty() && heading.level == 1).map(|_| (0, 0));
        let (depth, heading) = found.or(titled).map_or((0, None), |(depth, at)| (depth, Some(at)));
        let (start, level) = heading.map_or((0, 0), |at| (outline.headings[at].span.end, outline.headings[at].level));
        // A missing subsection goes after the ones that are there.
        let ends = |next: &&Heading| next.span.start >= start && (depth == titles.len() || next.level <= level);
        let end = outline.headings.iter().find(ends).map_or(self.text.len(), |next| next.span.start);
        let inside = outline
            .facts
            .iter()
            .enumerate()
            .filter(|(_, fact)| (start..end).contains(&fact.span.start) && depth == titles.len());
        let header = |head: Option<&str>| {
            head.map(|head| head.lines().next().unwrap_or_default().replace(' ', "").to_lowercase())
        };
        let is_like = |fact: &Fact| {
            fact.kind == placed.kind
                && matches!(fact.kind, FactKind::Item | FactKind::Row)
                && header(fact.table_head) == header(placed.table_head.as_deref())
                && fact.lead == placed.lead.as_deref()
        };
        let like = inside.clone().rfind(|(_, fact)| is_like(fact)).map(|(at, _)| at);
        // Under its own lead-in; and an item with none stays clear of any list that has one.
        let beside = match placed.lead.as_deref() {
            Some(lead) => inside
                .clone()
                .rfind(|(_, fact)| fact.text == lead || fact.lead == Some(lead))
                .map(|(_, fact)| fact.span.end),
            None => inside
                .clone()
                .find(|(_, fact)| fact.is_lead_in() && placed.kind == FactKind::Item)
                .map(|(_, fact)| whole_lines(self.text, 0..fact.span.start).end.min(fact.span.start)),
        };
        let limit = outline
            .facts
            .last()
            .filter(|fact| fact.kind == FactKind::Code && swallows(fact.text))
            .map_or(self.text.len(), |fact| fact.span.start);
        let (last, at) = (
            inside.into_iter().next_back().map(|(_, fact)| fact.span.end),
            whole_lines(self.text, 0..end).end.min(end),
        );
        let tail = match like {
            Some(like) => {
                let tail = self.tail_after(like);
                let last = self.tails[tail].last.take().map(|_| (placed.kind, placed.table_head.clone()));
                (self.tails[tail].path, self.tails[tail].last) = (titles, last);
                tail
            }
            None => self.tail(beside.or(last).unwrap_or(at).min(limit), None, titles[..depth].to_vec()),
        };
        let is_new_section = depth < placed.headings.len();
        let tail = if is_new_section { self.open_section(tail, placed, depth) } else { tail };
        *self.anchors.entry(anchor).or_insert(tail)
    }

    /// A tail of its own for a section that does not exist yet, starting with the headings that are missing.
    fn open_section(&mut self, parent: usize, placed: &Placed, depth: usize) -> usize {
        let (at, titles) = (self.tails[parent].at, placed.titles());
        if let Some(tail) = self.tails.iter().position(|tail| tail.at == at && tail.path == titles) {
            return tail;
        }
        let before = self.tails.iter().rfind(|tail| tail.at == at).map(|tail| &tail.path[..]).unwrap_or_default();
        let open = before.iter().zip(&titles).take_while(|(a, b)| a == b).count().max(depth).min(titles.len() - 1);
        let text = placed.headings[open..]
            .iter()
            .map(|(level, title)| format!("\n{} {title}\n", "#".repeat((*level).clamp(1, 6))))
            .collect();
        self.tails.push(Tail { at, text, last: None, path: titles });
        self.tails.len() - 1
    }

    fn append(&mut self, tail: usize, placed: &Placed, text: &str) {
        let (tail, block) = (&mut self.tails[tail], (placed.kind, placed.table_head.clone()));
        if tail.last.as_ref() != Some(&block) || !matches!(placed.kind, FactKind::Item | FactKind::Row) {
            tail.text.push('\n');
            tail.text.extend(placed.table_head.iter().flat_map(|head| [head, "\n"]));
        }
        tail.text.extend([
            if placed.kind == FactKind::Item && !text.contains('\n') { text.trim_start() } else { text },
            "\n",
        ]);
        tail.last = Some(block);
    }

    fn finish(mut self) -> Vec<Edit> {
        self.tails.retain(|tail| !tail.text.is_empty());
        // What continues a list or section comes before the new sections that start at the same place.
        self.tails.sort_by_key(|tail| (tail.at, tail.text.starts_with("\n#"), tail.text.starts_with('\n')));
        for together in self.tails.chunk_by(|a, b| a.at == b.at) {
            let (at, text) = (together[0].at, together.iter().map(|tail| tail.text.as_str()).collect::<String>());
            let (before, after) = self.text.split_at(at);
            let text = if before.trim().is_empty() { text.trim_start_matches('\n') } else { &text };
            let opening = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
            let continues =
                strip_bullet(after) != after.trim_start() || after.starts_with(['\n', '\r', '|']) || after.is_empty();
            self.edits.push(Edit::new(at..at, format!("{opening}{text}{}", if continues { "" } else { "\n" })));
        }
        self.edits
    }
}
