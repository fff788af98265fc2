//! Text that kept its words and changed its setting. A label that was replaced is one loss for all that stands under it,
//! and anything else goes back to its old place and leaves the new one.

use std::{collections::BTreeMap, ops::Range};

use super::{
    loss::{Loss, LossKind, RuleChange, Severity, plain},
    pairing::{Fate, Pairing},
    place,
    restore::removal,
};
use crate::{
    checks::gate::{Class, Finding},
    sys::display::clip,
    text::{document::Document, note::Edit},
};

/// Of more blocks than this, none is put back by itself, since each takes a search.
const MAX_DISPLACED: usize = 200;

/// A block, by its positions in the old text and the new, and that of its loss.
#[derive(Clone, Copy)]
struct Displaced {
    old: usize,
    new: usize,
    loss: usize,
}

pub fn regroup(pairing: &Pairing, findings: &[Finding], losses: &mut Vec<Loss>) {
    let is_move = |finding: &Finding| finding.class == Class::Swap && finding.message.starts_with("moved from");
    if !findings.iter().any(is_move) {
        return;
    }
    let holders = losses.iter().enumerate().flat_map(|(at, loss)| loss.findings.iter().map(move |id| (id, at)));
    let holders: BTreeMap<_, _> = holders.collect();
    let displaced = |(old, findings): (usize, Vec<&Finding>)| {
        let Fate::Same(new) = pairing.fates[old] else { return None };
        Some(Displaced { old, new, loss: *holders.get(&findings.into_iter().find(|it| is_move(it))?.id)? })
    };
    let all: Vec<_> = place(pairing, findings).0.into_iter().enumerate().filter_map(displaced).collect();
    if all.len() > MAX_DISPLACED {
        return all.iter().for_each(|it| losses[it.loss].restoration.clear());
    }
    let (mut by_label, mut absorbed) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
    let mut carrier = None::<(Displaced, Range<usize>)>;
    for it in all {
        if let Some(labels) = pairing.replaced_label(it) {
            by_label.entry(labels).or_default().push(it);
        } else if let Some((parent, _)) = carrier.as_ref().filter(|(_, parts)| parts.contains(&it.new)) {
            let part = losses[it.loss].clone();
            absorb(&mut losses[parent.loss], &part);
            absorbed.push(it.loss);
        } else {
            let loss = &mut losses[it.loss];
            (loss.restoration, loss.event) = (pairing.move_back(it), Some(loss.summary.clone()));
            carrier = Some((it, with_all_under(&pairing.edit.new.document, it.new)));
        }
    }
    for ((old, new), members) in by_label {
        let mut loss = pairing.loss_of_label(old, new, &members);
        let own =
            (0..losses.len()).filter(|at| loss.line <= losses[*at].line && losses[*at].last_line <= loss.last_line);
        let parts: Vec<_> = own.filter(|at| !losses[*at].restoration.is_empty()).collect();
        for at in parts.into_iter().chain(members.iter().map(|it| it.loss)) {
            absorb(&mut loss, &losses[at]);
            absorbed.push(at);
        }
        loss.rule.take_if(|_| loss.severity != Severity::Rule);
        losses.push(loss);
    }
    let mut positions = 0..;
    losses.retain(|_| positions.next().is_some_and(|at| !absorbed.contains(&at)));
}

fn absorb(whole: &mut Loss, part: &Loss) {
    whole.findings.extend(part.findings.iter().cloned());
    if part.severity < whole.severity {
        (whole.severity, whole.subject) = (part.severity, part.subject);
    }
}

/// A block, and those that it heads or introduces.
fn with_all_under(document: &Document, at: usize) -> Range<usize> {
    let is_under = |other: &usize| document.above(*other).any(|above| above == at);
    at..at + 1 + (at + 1..document.blocks.len()).take_while(is_under).count()
}

impl Pairing<'_> {
    /// The one heading or lead-in above a block that gave way to another, and that other, if it has nothing else under it.
    fn replaced_label(&self, it: Displaced) -> Option<(usize, usize)> {
        let (before, after) = (self.before(), &self.edit.new.document);
        let gone = before.above(it.old).filter(|at| !matches!(self.fates[*at], Fate::Same(_)));
        let come = after.above(it.new).filter(|at| self.edit.twins.backward[*at].is_none());
        let ([old], [new]) = (&Vec::from_iter(gone)[..], &Vec::from_iter(come)[..]) else { return None };
        let others = before.above(it.old).filter(|at| at != old).map(|at| self.fates[at].partner());
        let partners: Vec<_> = with_all_under(before, *old).filter_map(|at| self.fates[at].partner()).collect();
        let is_in_its_place = others.eq(after.above(it.new).filter(|at| at != new).map(Some))
            && self.fates[*old].partner().is_none_or(|partner| partner == *new)
            && self.old[*old].kind == self.new[*new].kind
            && with_all_under(after, *new).skip(1).all(|at| partners.contains(&at));
        is_in_its_place.then_some((*old, *new))
    }

    fn loss_of_label(&self, old: usize, new: usize, members: &[Displaced]) -> Loss {
        let (old, new) = (&self.old[old], &self.new[new]);
        let [was, now, first] =
            [old, new, &self.old[members[0].old]].map(|it| clip(&plain(it.words()), 60).into_owned());
        let more = if members.len() > 1 { format!(" and {} more", members.len() - 1) } else { String::new() };
        let summary = format!("\"{was}\" became \"{now}\" above \"{first}\"{more}");
        let (was, now) = (old.words().to_owned(), Some(new.words().to_owned()));
        Loss {
            after: Some(new.text.to_owned()),
            event: Some(summary.clone()),
            summary,
            rule: Some(RuleChange { was, now, now_in: None, chance: 100, firm: true }),
            restoration: vec![Edit::new(new.span.start..new.span.start + new.text.len(), old.text)],
            ..Loss::new(LossKind::Changed, old.line, old.text.to_owned())
        }
    }

    /// It takes its parts along, and a new label that it leaves empty goes too. There are no edits if its old place is
    /// under the very label that changed.
    fn move_back(&self, it: Displaced) -> Vec<Edit> {
        let after = &self.edit.new.document;
        let is_above_it = |label: usize| after.above(it.new).any(|at| at == label);
        let mut labels = self.before().above(it.old).map(|at| self.fates[at]);
        if labels.any(|fate| matches!(fate, Fate::Became(label) | Fate::Merged(label) if is_above_it(label))) {
            return Vec::new();
        }
        let (old, mut moved) = (&self.old[it.old], with_all_under(after, it.new));
        let end = self.new[moved.end - 1].span.end;
        let parts = after.text[self.new[it.new].span.start + self.new[it.new].text.len()..end].trim_end();
        let mut insertion = self.restore_run(it.old..=it.old);
        if let Some(start) = insertion.text.rfind(old.text.trim_end()) {
            insertion.text.insert_str(start + old.text.trim_end().len(), parts);
        }
        while let Some(label) = moved.start.checked_sub(1)
            && self.edit.twins.backward[label].is_none()
            && with_all_under(after, label).end == moved.end
        {
            moved.start = label;
        }
        vec![insertion, removal(after.text, self.new[moved.start].span.start..end)]
    }
}
