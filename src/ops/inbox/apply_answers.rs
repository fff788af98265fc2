//! Works the answers to questions into a note, touching no other byte.

use std::collections::HashMap;

use super::{
    finder::FactFinder,
    question::{Addition, Choice, Question, QuestionKind},
};
use crate::{
    sys::{display::one_line, error::Result, order::OrderBy},
    text::{
        claims::headings_contrast,
        diff,
        document::{
            BlockKind, Document, Fact, Frontmatter, Heading, PlacedFact,
            markdown::{strip_bullet, whole_lines},
            swallows,
        },
        note::{Edit, Note, Source, excerpt, items},
    },
};

/// The note with every answered question worked in; `None` if it does not exist and nothing is added.
pub fn apply_answers(base: Option<&Source>, questions: &[&Question]) -> Result<Option<Source>> {
    let adds = |question: &&&Question| question.mine.is_none() && !matches!(question.answer, None | Some(Choice::Mine));
    if base.is_none()
        && questions.iter().any(|question| adds(&question))
        && let Some(whole) = questions.iter().map(|question| &question.whole).find(|whole| !whole.is_empty())
    {
        return Ok(Some(Source::new(as_written(whole, questions).into_bytes())));
    }
    let fresh = questions.iter().find(adds).map(|question| Source::new(question.preface.clone().into_bytes()));
    let Some(source) = base.or(fresh.as_ref()) else { return Ok(None) };
    let (text, finder) = (source.text(), FactFinder::new(source.text()));
    let mut applier =
        AnswerApplier { text, finder, edits: Vec::new(), insertions: Vec::new(), anchors: HashMap::new() };
    for question in questions {
        applier.answer(question);
    }
    Ok(Some(Source::new(source.splice(applier.finish())?)))
}

/// A new note as the other side wrote it, less the facts that are not taken.
fn as_written(whole: &str, questions: &[&Question]) -> String {
    let answers: HashMap<_, _> = questions.iter().map(|question| (question.theirs.id(), &question.answer)).collect();
    let document = Document::of(whole);
    let texts = document.facts.iter().map(|fact| match answers.get(&document.place(fact).id())?.as_ref()? {
        Choice::Mine => None,
        Choice::Edited(text) => Some(text.trim_end()).filter(|text| !text.is_empty()),
        Choice::Theirs | Choice::Both => Some(fact.text),
    });
    let texts: Vec<_> = texts.collect();
    whole[..Frontmatter::parse(whole).end].to_owned() + &excerpt::body(&document, &texts, |_| true)
}

/// Wherever two texts differ, the first one's lines and then the second's.
fn with_lines_of(own: &str, other: &str) -> String {
    let (mut lines, other) = (Vec::from_iter(own.lines()), Vec::from_iter(other.lines()));
    for (mine, theirs) in diff::changed_runs(&lines, &other).into_iter().rev() {
        lines.splice(mine.end..mine.end, other[theirs].iter().copied());
    }
    lines.join("\n")
}

/// Text to be inserted at one place.
struct Insertion {
    at: usize,
    text: String,
    /// The kind of block that the text so far ends with, and its table's header.
    last: Option<(BlockKind, Option<String>)>,
    /// The headings that are open at its end.
    path: Vec<String>,
}

/// Headings, table header, lead-in, and whether the fact is a list item.
type Anchor = (Vec<String>, Option<String>, Option<String>, bool);

struct AnswerApplier<'a> {
    text: &'a str,
    finder: FactFinder<'a>,
    edits: Vec<Edit>,
    insertions: Vec<Insertion>,
    /// The insertion for each section and sort of fact that has been asked for.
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
        if question.theirs.is_whole_file() {
            let text = match &question.answer {
                Some(Choice::Edited(text)) => text.clone(),
                Some(Choice::Theirs) => question.theirs.text.clone(),
                Some(Choice::Both) => with_lines_of(self.text, &question.theirs.text),
                Some(Choice::Mine) | None => return,
            };
            return self.edits.push(Edit::new(0..self.text.len(), format!("{}\n", text.trim_end())));
        }
        if let Some(key) = question.theirs.field_key() {
            let text = match &question.answer {
                Some(Choice::Edited(text)) => text,
                Some(Choice::Both) if let Some(mine) = &question.mine => &mine.field_joined_with(&question.theirs),
                Some(Choice::Theirs | Choice::Both) => &question.theirs.text,
                Some(Choice::Mine) | None => return,
            };
            return self.edits.extend(Note::parse(self.text.into()).replace_field(key, text.trim_end()));
        }
        if question.theirs.kind == BlockKind::Heading {
            return self.answer_about_heading(question);
        }
        let mine = question.mine.as_ref().and_then(|mine| self.finder.find(mine));
        let theirs = &question.theirs;
        let replacement = match &question.answer {
            Some(Choice::Edited(text)) => text.trim_end(),
            Some(Choice::Theirs) => question.their_text().unwrap_or_default(),
            Some(Choice::Both) if matches!(question.kind, QuestionKind::Add | QuestionKind::Conflict) => &theirs.text,
            Some(Choice::Mine) if question.kind == QuestionKind::Duplicate => "",
            _ => return,
        };
        if question.kind == QuestionKind::Duplicate
            && let Some(twin) = self.finder.find(theirs)
        {
            self.replace(twin, "");
        }
        let own = mine.map_or("", |at| self.finder.document.facts[at].text);
        match (mine, &question.answer) {
            (_, Some(Choice::Mine)) => {}
            (Some(at), _) if question.addition() == Some(Addition::Move) => {
                self.replace(at, "");
                let insertion = self.insertion_for(theirs);
                self.append(insertion, theirs, if replacement == theirs.text { own } else { replacement });
            }
            (Some(at), Some(Choice::Theirs | Choice::Both)) if question.kind == QuestionKind::Add => {
                self.replace(at, &items::joined(own, question.base_text(), &theirs.text));
            }
            // What the two have in common stands once.
            (Some(at), Some(Choice::Both))
                if theirs.kind == BlockKind::Item
                    && items::new_parts(own, None, &theirs.text).len() < items::parts(&theirs.text).len() =>
            {
                self.replace(at, &items::joined(own, None, &theirs.text));
            }
            (Some(at), Some(Choice::Both)) => {
                let insertion = self.insertion_after(at);
                self.append(insertion, theirs, replacement);
            }
            (Some(at), _) => self.replace(at, replacement),
            (None, _) if replacement.is_empty() => {}
            (None, _) => {
                let insertion = self.insertion_for(theirs);
                self.append(insertion, theirs, replacement);
            }
        }
    }

    fn replace(&mut self, at: usize, text: &str) {
        let fact = &self.finder.document.facts[at];
        let span = fact.span.start..fact.span.start + fact.text.len();
        self.edits.push(if text.is_empty() {
            Edit::new(fact.removal(self.text), "")
        } else if fact.kind == BlockKind::Item && !text.contains('\n') {
            // A one-line item keeps my bullet or number, so that the list stays one list.
            Edit::new(span.end - strip_bullet(fact.text).len()..span.end, strip_bullet(text))
        } else {
            Edit::new(span, text)
        });
    }

    fn insertion_at(&mut self, at: usize, last: Option<(BlockKind, Option<String>)>, path: Vec<String>) -> usize {
        self.find_insertion(at, &path).unwrap_or_else(|| {
            self.insertions.push(Insertion { at, text: String::new(), last, path });
            self.insertions.len() - 1
        })
    }

    fn find_insertion(&self, at: usize, path: &[String]) -> Option<usize> {
        self.insertions.iter().position(|insertion| insertion.at == at && insertion.path == path)
    }

    fn insertion_after(&mut self, at: usize) -> usize {
        let (facts, fact) = (&self.finder.document.facts, &self.finder.document.facts[at]);
        // A comment right below a fact, such as its private mark, must stay with it.
        if let Some(mark) =
            facts.get(at + 1).filter(|next| next.kind == BlockKind::Other && next.span.start == fact.span.end)
        {
            return self.insertion_at(mark.span.end, None, fact.headings.to_vec());
        }
        self.insertion_at(fact.span.end, Some((fact.kind, fact.table_head.map(str::to_owned))), fact.headings.to_vec())
    }

    /// Where a new fact belongs: with its like in the matching section, which is made if there is none.
    fn insertion_for(&mut self, placed: &PlacedFact) -> usize {
        let anchor = (placed.titles(), placed.table_head.clone(), placed.lead.clone(), placed.kind == BlockKind::Item);
        if let Some(insertion) = self.anchors.get(&anchor) {
            return *insertion;
        }
        let document = &self.finder.document;
        let titles = placed.titles();
        let (depth, heading) = deepest_section(document, placed);
        let (start, level) = heading.map_or((0, 0), |at| (document.headings[at].span.end, document.headings[at].level));
        // A missing subsection goes after the ones that are there.
        let ends = |next: &&Heading| next.span.start >= start && (depth == titles.len() || next.level <= level);
        let end = document.headings.iter().find(ends).map_or(self.text.len(), |next| next.span.start);
        let is_inside = |fact: &Fact| (start..end).contains(&fact.span.start) && depth == titles.len();
        let inside = || document.facts.iter().filter(|fact| is_inside(fact));
        let like = document.facts.iter().rposition(|fact| is_inside(fact) && is_same_list_or_table(fact, placed));
        // A fact goes under its own lead-in, and an item with none goes before any list that has one.
        let beside = match placed.lead.as_deref() {
            Some(lead) => inside().rfind(|fact| fact.text == lead || fact.lead == Some(lead)).map(|fact| fact.span.end),
            None => inside()
                .find(|fact| fact.is_lead_in() && placed.kind == BlockKind::Item)
                .map(|fact| whole_lines(self.text, 0..fact.span.start).end.min(fact.span.start)),
        };
        // Nothing may be put inside a code block that is never closed.
        let unclosed = document.facts.last().filter(|fact| fact.kind == BlockKind::Code && swallows(fact.text));
        let limit = unclosed.map_or(self.text.len(), |fact| fact.span.start);
        let last = inside().next_back().map(|fact| fact.span.end);
        let at = whole_lines(self.text, 0..end).end.min(end);
        let insertion = match like {
            Some(like) => {
                let insertion = self.insertion_after(like);
                let last = self.insertions[insertion].last.take().map(|_| (placed.kind, placed.table_head.clone()));
                self.insertions[insertion].path = titles;
                self.insertions[insertion].last = last;
                insertion
            }
            None => self.insertion_at(beside.or(last).unwrap_or(at).min(limit), None, titles[..depth].to_vec()),
        };
        let is_new_section = depth < placed.headings.len();
        let insertion = if is_new_section { self.open_section(insertion, placed, depth) } else { insertion };
        *self.anchors.entry(anchor).or_insert(insertion)
    }

    /// An insertion of its own for a section that does not exist yet, starting with the headings that are missing.
    fn open_section(&mut self, parent: usize, placed: &PlacedFact, depth: usize) -> usize {
        let (at, titles) = (self.insertions[parent].at, placed.titles());
        if let Some(insertion) = self.find_insertion(at, &titles) {
            return insertion;
        }
        let before = self.insertions.iter().rfind(|other| other.at == at).map_or(&[][..], |other| &other.path);
        let open = before.iter().zip(&titles).take_while(|(a, b)| a == b).count().max(depth).min(titles.len() - 1);
        let heading = |(level, title): &(usize, String)| format!("\n{} {title}\n", "#".repeat((*level).clamp(1, 6)));
        let text = placed.headings[open..].iter().map(heading).collect();
        self.insertions.push(Insertion { at, text, last: None, path: titles });
        self.insertions.len() - 1
    }

    fn append(&mut self, insertion: usize, placed: &PlacedFact, text: &str) {
        let (insertion, block) = (&mut self.insertions[insertion], (placed.kind, placed.table_head.clone()));
        if insertion.last.as_ref() != Some(&block) || !matches!(placed.kind, BlockKind::Item | BlockKind::Row) {
            insertion.text.push('\n');
            insertion.text.extend(placed.table_head.iter().flat_map(|head| [head, "\n"]));
        }
        let is_one_line_item = placed.kind == BlockKind::Item && !text.contains('\n');
        insertion.text.push_str(if is_one_line_item { text.trim_start() } else { text });
        insertion.text.push('\n');
        insertion.last = Some(block);
    }

    fn finish(mut self) -> Vec<Edit> {
        self.insertions.retain(|insertion| !insertion.text.is_empty());
        // What continues a list or section comes before the new sections that start at the same place.
        self.insertions.order_by_key(|insertion| {
            (insertion.at, insertion.text.starts_with("\n#"), insertion.text.starts_with('\n'))
        });
        for together in self.insertions.chunk_by(|a, b| a.at == b.at) {
            let (at, text) =
                (together[0].at, together.iter().map(|insertion| insertion.text.as_str()).collect::<String>());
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

/// How many of a fact's headings the note has, from the top down, and the position of the last of them.
fn deepest_section(document: &Document, placed: &PlacedFact) -> (usize, Option<usize>) {
    let titles = placed.titles();
    let at_depth = |depth| Some((depth, Some(find_section(document, placed, &titles[..depth])?)));
    let deepest = (1..=titles.len()).rev().find_map(at_depth);
    // A fact under no heading goes below the note's title.
    let has_title = document.headings.first().is_some_and(|heading| heading.level == 1);
    deepest.unwrap_or((0, (titles.is_empty() && has_title).then_some(0)))
}

/// The heading with exactly this path or, failing that, one that plainly stands for it.
fn find_section(document: &Document, placed: &PlacedFact, wanted: &[String]) -> Option<usize> {
    let is_same = |a: &str, b: &str| a.trim().to_lowercase() == b.trim().to_lowercase();
    let is_same_path = |a: &[String], b: &[String]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b));
    let fits = |path: &[String]| match (path, wanted) {
        // Two people rarely give a note the same title, so the top heading may differ.
        ([_], [_]) => {
            placed.headings[0].0 == 1
                && document.headings[0].level == 1
                && is_same_path(path, &document.headings[0].path)
        }
        ([.., a], [.., b]) => is_same(a, b) && !headings_contrast(path, wanted),
        _ => false,
    };
    let exact = document.headings.iter().position(|heading| is_same_path(&heading.path, wanted));
    exact.or_else(|| document.headings.iter().position(|heading| fits(&heading.path)))
}

fn is_same_list_or_table(fact: &Fact, placed: &PlacedFact) -> bool {
    let columns =
        |head: Option<&str>| head.map(|head| head.lines().next().unwrap_or_default().replace(' ', "").to_lowercase());
    fact.kind == placed.kind
        && matches!(fact.kind, BlockKind::Item | BlockKind::Row)
        && columns(fact.table_head) == columns(placed.table_head.as_deref())
        && fact.lead == placed.lead.as_deref()
}
