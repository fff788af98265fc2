//! What stands above a fact or a block and bears on its meaning: headings, lead-ins and a table's head.
//!
//! "Run `make reset-db`" under "You may:" and under "Never:" are two statements.

use super::{BlockKind, Document, Fact, keys::label_key, markdown::ends_in_colon};
use crate::text::lexicon::{STRUCTURE, WordList};

static NEUTRAL_HEADINGS: WordList = STRUCTURE.list("neutral_headings");
static PROCEDURE_HEADINGS: WordList = STRUCTURE.list("procedure_headings");

/// A longer run of lead-ins keeps only its last ones, so that the work stays linear.
const MAX_LEADS: usize = 8;

impl Document<'_> {
    /// The positions of what introduces a block, the nearest first.
    pub fn leads(&self, at: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.blocks[at].lead, |lead| self.blocks[*lead].lead).take(MAX_LEADS)
    }

    /// Those, and then its headings.
    pub fn above(&self, at: usize) -> impl Iterator<Item = usize> {
        self.leads(at).chain(self.headings_above(at))
    }
}

/// As much of a lead-in as bears on what follows. It is read again for each item under it.
pub fn end_of_lead(lead: &str) -> &str {
    const MAX_BYTES: usize = 400;
    &lead[lead.ceil_char_boundary(lead.len().saturating_sub(MAX_BYTES))..]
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
        let is_prose = fact.kind == BlockKind::Paragraph;
        match previous {
            Some(previous) if previous.section != fact.section => open.clear(),
            Some(previous) if fact.is_lead_in() && previous.is_lead_in() => {}
            _ if is_label(fact) => open.clear(),
            Some(previous) if is_prose && previous.kind == BlockKind::Paragraph && !fact.is_lead_in() => {
                open.retain(|lead| facts[*lead].is_lead_in());
            }
            _ if is_prose => open.retain(|lead| is_label(&facts[*lead])),
            _ if is_introducing_item(fact) => open.retain(|lead| facts[*lead].kind != BlockKind::Item),
            _ => {}
        }
        all.push(open.clone());
        if is_prose || is_introducing_item(fact) {
            open.drain(..open.len().saturating_sub(MAX_LEADS - 1));
            open.push(at);
        }
        // A comment between a lead-in and its list does not part them.
        if fact.kind != BlockKind::Other || previous.is_none_or(|previous| previous.section != fact.section) {
            previous = Some(fact);
        }
    }
    all
}

/// "- In production, never:", with its list beside it and not indented below it.
fn is_introducing_item(fact: &Fact) -> bool {
    fact.kind == BlockKind::Item && !fact.text.contains('\n') && ends_in_colon(fact.text)
}

/// Whether a heading may say where or whether the facts under it hold.
pub fn may_limit(heading: &str) -> bool {
    !NEUTRAL_HEADINGS.contains(&label_key(heading).replace(' ', "_"))
}

/// Whether it is one step of a procedure, which may rightly come twice.
pub fn is_step(fact: &Fact) -> bool {
    let above = fact.lead.or(fact.headings.last().map(String::as_str)).unwrap_or_default();
    fact.kind == BlockKind::Item
        && (fact.text.trim_start().starts_with(|c: char| c.is_ascii_digit()) || PROCEDURE_HEADINGS.is_in(above))
}

pub fn is_link_definition(fact: &Fact) -> bool {
    fact.kind == BlockKind::Other && fact.text.trim_start().starts_with('[')
}

/// Whether a fact makes no sense apart from the one before it: a further step, code, a comment or "**Why:** …".
pub fn continues(previous: &Fact, fact: &Fact) -> bool {
    previous.section == fact.section
        && match fact.kind {
            BlockKind::Item => is_step(fact) && (is_step(previous) || previous.kind == BlockKind::Code),
            BlockKind::Paragraph => !fact.is_lead_in() && fact.text.starts_with("**"),
            BlockKind::Code => true,
            BlockKind::Other => !is_link_definition(fact),
            _ => false,
        }
}
