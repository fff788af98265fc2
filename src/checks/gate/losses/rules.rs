//! Makes a loss of each rule whose words changed, with the edit that brings that one sentence back.

use super::{
    cancelled::unstruck,
    fate::Inquiry,
    loss::{Loss, LossKind, RuleChange, Severity, Subject, contrast, plain},
    pairing::{Fate, Pairing},
    restore::missing_stop,
    wording::Wording,
};
use crate::text::{
    claims::Reader,
    document::{BlockKind, Force, sentences},
    note::Edit,
    similarity::shared_terms,
};

/// Sentences that were merged with a rule are looked for in so many blocks on each side of it, and so many bytes of each.
const MERGE_DISTANCE: usize = 8;
const MAX_SEARCHED: usize = 4000;

impl Inquiry {
    /// The new sentence that is shown beside the rule.
    fn shown(&self) -> Option<&Wording> {
        if self.verdict().0 == LossKind::Reworded { self.counterpart.as_ref() } else { self.nearest.as_ref() }
    }

    pub fn change(&self, pairing: &Pairing) -> RuleChange {
        RuleChange {
            was: self.rule.text.clone(),
            now: self.shown().map(|new| new.text.clone()),
            now_in: self.shown().and_then(|new| pairing.file_of(new)).map(str::to_owned),
            chance: (self.verdict().1 * 100.0) as u8,
            firm: self.rule.force == Force::Firm,
        }
    }

    pub fn loss(&self, pairing: &Pairing) -> Loss {
        let (kind, rule, change) = (self.verdict().0, &self.rule, self.change(pairing));
        let successor = self.shown().filter(|_| kind != LossKind::Removed);
        let is_paired = |new: &&Wording| new.file.is_none() && pairing.fates[rule.block] == Fate::Became(new.block);
        let mut loss = pairing.loss_of_sentences(kind, rule.block, &rule.text);
        if let Some(new) = successor {
            loss.summary = contrast(&rule.text, &new.text);
            loss.after = Some(new.text.clone());
            loss.to = change.now_in.clone();
        }
        // An edited block is quoted whole, so that its lines can be told from those of another hunk. A huge one is
        // not, since each of its rules would hold a copy.
        if let Some(new) = successor.filter(is_paired).filter(|_| pairing.old[rule.block].text.len() <= MAX_SEARCHED) {
            let whole = pairing.loss_of_block(kind, rule.block);
            let is_row = [&pairing.old[rule.block], &pairing.new[new.block]].iter().any(|it| it.kind == BlockKind::Row);
            if self.is_replaceable && !is_row && !pairing.holds_another(new, rule) {
                let is_followed = !pairing.new[new.block].text.trim_end().ends_with(&new.text);
                let was_last = pairing.old[rule.block].text.trim_end().ends_with(&rule.text);
                let stop = if was_last && is_followed { missing_stop(&rule.text) } else { "" };
                loss.restoration = vec![Edit::new(new.span.clone(), format!("{}{stop}", rule.text))];
            }
            loss = Loss { summary: loss.summary, restoration: loss.restoration, ..whole };
        }
        // A row that stands elsewhere, and says something else, is one of its own.
        if pairing.old[rule.block].kind == BlockKind::Row
            && let Some(new) = self.shown().filter(is_paired)
            && !self.is_replaceable
            && !pairing.has_same_neighbours(rule, new)
        {
            loss.restoration = vec![pairing.restore_run(rule.block..=rule.block)];
        }
        if let Some(span) = self.struck.clone() {
            loss.restoration = vec![unstruck(pairing.edit.new.document.text, span)];
        }
        loss.findings = self.findings.clone();
        match kind {
            LossKind::Updated => Loss { severity: Severity::Detail, subject: Subject::Value, ..loss },
            _ => Loss { rule: Some(change), ..loss }.of_a_rule(),
        }
    }
}

impl Pairing<'_> {
    /// Whether a rule's successor also stands for another old sentence, which would be lost if the rule took its place.
    fn holds_another(&self, new: &Wording, rule: &Wording) -> bool {
        let mut reader = Reader::default();
        let mut is_held = |sentence: &str| {
            let mut own_terms = reader.terms(sentence);
            own_terms.retain(|term| !rule.has(*term));
            2 * shared_terms(&own_terms, &new.terms) > own_terms.len()
        };
        let near = rule.block.saturating_sub(MERGE_DISTANCE)..self.old.len().min(rule.block + MERGE_DISTANCE + 1);
        let changed = near.filter(|at| self.fates[*at] == Fate::Gone || self.fates[*at].partner() == Some(new.block));
        let mut others = changed.flat_map(|at| {
            let words = self.old[at].words();
            let words = &words[..words.floor_char_boundary(MAX_SEARCHED)];
            sentences(words).into_iter().map(move |span| (at, &words[span]))
        });
        self.had(&new.text) || others.any(|(at, sentence)| !self.has_kept(at, sentence) && is_held(sentence))
    }

    /// The loss of some sentences of a block. They go back after the sentence that they followed or, if they were the
    /// whole block or it is gone, as a block of their own.
    pub fn loss_of_sentences(&self, kind: LossKind, at: usize, text: &str) -> Loss {
        let (old, whole) = (&self.old[at], self.loss_of_block(kind, at));
        if old.words() == text && !matches!(self.fates[at], Fate::Became(_)) {
            return Loss { after: None, summary: plain(text), ..whole };
        }
        let bullet = old.text.len() - old.words().len();
        let start = old.text.find(text).unwrap_or(0).max(bullet);
        let mut restoration = whole.restoration;
        match self.fates[at] {
            _ if old.kind == BlockKind::Row => {}
            Fate::Became(_) if old.words() == text => restoration = vec![self.restore_run(at..=at)],
            Fate::Became(partner) if self.new[partner].kind != BlockKind::Row => {
                let (new, earlier) = (&self.new[partner], &old.text[bullet..start]);
                let previous = sentences(earlier).pop().map(|span| &earlier[span]);
                let (at, insertion) = match previous.map(|it| new.text.find(it).map(|at| at + it.len())) {
                    None => (new.text.len() - new.words().len(), format!("{text} ")),
                    Some(Some(end)) if new.text[end..].trim().is_empty() => (end, format!(" {text}")),
                    Some(Some(end)) => (end, format!(" {text}{}", missing_stop(text))),
                    Some(None) => (new.text.len(), format!("{} {text}", missing_stop(new.text))),
                };
                restoration = vec![Edit::new(new.span.start + at..new.span.start + at, insertion)];
            }
            Fate::Became(_) => {}
            _ => restoration[0].text = restoration[0].text.replacen(old.words(), text, 1),
        }
        let line = old.line + old.text[..start].matches('\n').count();
        Loss { restoration, ..Loss::new(kind, line, text.to_owned()) }
    }
}
