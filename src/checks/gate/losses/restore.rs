//! Where old blocks go back into the new text, so that they stand under their heading and in their list.

use std::ops::{Range, RangeInclusive};

use super::{
    loss::{Loss, LossKind},
    pairing::{Fate, Pairing},
};
use crate::text::{
    document::{Block, BlockKind, Frontmatter},
    note::Edit,
};

/// Whether two blocks stand on neighbouring lines, with no blank one between them.
fn is_tight(above: &Block, below: &Block) -> bool {
    use BlockKind::{Field, Item, Row, TableHead};
    matches!((above.kind, below.kind), (Item, Item) | (TableHead | Row, Row) | (Field, Field))
        || above.kind == Item && below.indent() > above.indent()
}

/// The full stop that a text needs if another sentence is to follow it. The last one of a list item often has none.
pub fn missing_stop(text: &str) -> &'static str {
    if text.trim_end_matches([')', ']', '`', '*', '"']).ends_with(char::is_alphanumeric) { "." } else { "" }
}

/// The edit that takes out whole lines and, if they stand apart, one of the blank lines around them.
pub fn removal(text: &str, Range { mut start, mut end }: Range<usize>) -> Edit {
    let blank = |line: Option<&str>| line.map_or(Some(0), |line| line.trim().is_empty().then_some(line.len()));
    match (blank(text[..start].split_inclusive('\n').next_back()), blank(text[end..].split_inclusive('\n').next())) {
        (Some(0), Some(below)) => end += below,
        (Some(above), Some(_)) => start -= above,
        _ => {}
    }
    Edit::new(start..end, "")
}

impl Pairing<'_> {
    /// The loss of one whole block, which can be brought back.
    pub fn loss_of_block(&self, kind: LossKind, at: usize) -> Loss {
        Loss {
            after: self.fates[at].partner().map(|partner| self.new[partner].text.to_owned()),
            restoration: vec![self.restore_block(at)],
            ..Loss::new(kind, self.old[at].line, self.old[at].text.to_owned())
        }
    }

    /// The edit that puts a block back in place of what it became, or beside what it was merged into.
    fn restore_block(&self, at: usize) -> Edit {
        match self.fates[at] {
            Fate::Became(partner) | Fate::Same(partner) if self.old[at].text != self.new[partner].text => {
                let now = &self.new[partner];
                Edit::new(now.span.start..now.span.start + now.text.len(), self.old[at].text)
            }
            _ => self.restore_run(at..=at),
        }
    }

    /// The edit that inserts some neighbouring blocks, with the heading and lead-in that they would otherwise lack.
    pub fn restore_run(&self, run: RangeInclusive<usize>) -> Edit {
        let after = self.edit.new.document.text;
        let (first, last) = (&self.old[*run.start()], &self.old[*run.end()]);
        if first.kind == BlockKind::Field && last.kind != BlockKind::Field && self.new.is_empty() {
            return Edit::new(0..0, &self.before().text[..last.span.end]);
        }
        if first.kind == BlockKind::Field && Frontmatter::parse(after).end == 0 {
            return Edit::new(0..0, &self.before().text[..Frontmatter::parse(self.before().text).end]);
        }
        let is_missing = |at: &usize| self.fates[*at].partner().is_none();
        let mut text = self.before().text[first.span.start..last.span.end].trim_end().to_owned();
        let mut top = first;
        while let Some(lead) = top.parent.filter(is_missing).map(|at| &self.old[at]) {
            text = format!("{}{}{text}", lead.text, if is_tight(lead, top) { "\n" } else { "\n\n" });
            top = lead;
        }
        if let Some(heading) = first.section.filter(|at| is_missing(at) && !first.is_heading()) {
            top = &self.old[heading];
            text = format!("{}\n\n{text}", top.text);
        }
        // A note that was deleted needs its name and its title too.
        if self.new.is_empty() && top.kind != BlockKind::Field {
            let title = self.old.iter().find(|block| block.kind != BlockKind::Field);
            if let Some(title) = title.filter(|title| title.level == Some(1) && title.line < top.line) {
                text = format!("{}\n\n{text}", title.text);
            }
            text.insert_str(0, &self.before().text[..Frontmatter::parse(self.before().text).end]);
        }

        let next =
            if top.is_heading() { self.place_for_section(*run.start()) } else { self.place_in_section(*run.start()) };
        let (above, below) = (next.checked_sub(1).map(|at| &self.new[at]), self.new.get(next));
        let joins_above = above.is_some_and(|above| is_tight(above, top));
        let joins_below = below.is_some_and(|below| is_tight(last, below));
        match (above, below) {
            (_, Some(below)) if joins_below && !joins_above => {
                Edit::new(below.span.start..below.span.start, text + "\n")
            }
            (Some(above), _) => {
                let end = if above.kind == BlockKind::Field && !joins_above {
                    Frontmatter::parse(after).end
                } else {
                    above.span.end
                };
                // Deleting the only line between two blank ones leaves both, and it goes back between them.
                let mut rest = after[end..].split_inclusive('\n').take_while(|line| line.trim().is_empty());
                if let (false, Some(blank), Some(_)) = (joins_above, rest.next(), rest.next()) {
                    return Edit::new(end + blank.len()..end + blank.len(), text + "\n");
                }
                let ending = if after[..end].ends_with('\n') { "" } else { "\n" };
                let is_apart =
                    joins_below || after[end..].lines().next().is_none_or(|line| matches!(line.trim(), "" | "---"));
                let (before, after) = (if joins_above { "" } else { "\n" }, if is_apart { "" } else { "\n" });
                Edit::new(end..end, format!("{ending}{before}{text}\n{after}"))
            }
            (None, below) => Edit::new(0..0, text + if below.is_some() { "\n\n" } else { "\n" }),
        }
    }

    /// The position of the new block before which a missing heading goes: the next heading after what was above it.
    fn place_for_section(&self, at: usize) -> usize {
        let above = self.fates[..at].iter().rev().find_map(|fate| fate.partner()).map_or(0, |partner| partner + 1);
        (above..self.new.len()).find(|next| self.new[*next].is_heading()).unwrap_or(self.new.len())
    }

    /// After the nearest block above that is still in the section, and after that one's sub-items.
    fn place_in_section(&self, at: usize) -> usize {
        let block = &self.old[at];
        let heading = block.section.and_then(|heading| self.fates[heading].partner());
        let partners = self.fates[..at].iter().rev().filter_map(|fate| fate.partner());
        let is_here = |partner: &usize| {
            Some(*partner) == heading || self.new[*partner].section == heading && !self.new[*partner].is_heading()
        };
        // A neighbour may have gone to another lead-in of the section.
        let lead = block.lead.and_then(|lead| self.fates[lead].partner());
        let is_led_alike = |partner: &usize| {
            lead.is_none_or(|lead| *partner == lead || self.edit.new.document.leads(*partner).any(|it| it == lead))
        };
        let mut here = partners.filter(is_here);
        let Some(above) = here.clone().find(is_led_alike).or_else(|| here.next()) else {
            let is_field = |other: &&Block| other.kind == BlockKind::Field && block.kind != BlockKind::Field;
            return self.new.iter().take_while(is_field).count();
        };
        let is_deeper = |other: &&Block| other.parent.is_some() && other.indent() > block.indent();
        above + 1 + self.new[above + 1..].iter().take_while(is_deeper).count()
    }
}
