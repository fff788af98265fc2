//! Makes a loss of each rule whose words changed, with the edit that brings that one sentence back.

use super::{
    fate::Inquiry,
    loss::{Loss, LossKind, RuleChange, Severity, Subject, contrast, plain},
    pairing::{Fate, Pairing},
    wording::Wording,
};
use crate::text::{
    document::{BlockKind, Force, sentences},
    note::Edit,
};

impl Inquiry {
    pub fn change(&self, pairing: &Pairing) -> RuleChange {
        RuleChange {
            was: self.rule.text.clone(),
            now: self.nearest.as_ref().map(|new| new.text.clone()),
            now_in: self.nearest.as_ref().and_then(|new| pairing.file_of(new)).map(str::to_owned),
            chance: (self.verdict().1 * 100.0) as u8,
            firm: self.rule.force == Force::Firm,
        }
    }

    pub fn loss(&self, pairing: &Pairing) -> Loss {
        let (kind, rule, change) = (self.verdict().0, &self.rule, self.change(pairing));
        let successor = self.nearest.as_ref().filter(|_| kind != LossKind::Removed);
        let is_paired = |new: &&Wording| new.file.is_none() && pairing.fates[rule.block] == Fate::Became(new.block);
        let mut loss = pairing.loss_of_sentences(kind, rule.block, &rule.text);
        if let Some(new) = successor {
            loss.summary = contrast(&rule.text, &new.text);
            loss.after = Some(new.text.clone());
            loss.to = change.now_in.clone();
        }
        // An edited block is quoted whole, so that its lines can be told from those of another hunk.
        if let Some(new) = successor.filter(is_paired) {
            let whole = pairing.loss_of_block(kind, rule.block);
            if pairing.old[rule.block].kind != BlockKind::Row && pairing.new[new.block].kind != BlockKind::Row {
                loss.restoration = vec![Edit::new(new.span.clone(), &rule.text)];
            }
            loss = Loss { summary: loss.summary, restoration: loss.restoration, ..whole };
        }
        loss.findings = self.findings.clone();
        match kind {
            LossKind::Updated => Loss { severity: Severity::Detail, subject: Subject::Value, ..loss },
            _ => Loss { rule: Some(change), ..loss }.of_a_rule(),
        }
    }
}

impl Pairing<'_> {
    /// The loss of some sentences of a block. They go back after the sentence that they followed or, if the block is
    /// gone, as a block of their own.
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
            Fate::Became(partner) if self.new[partner].kind != BlockKind::Row => {
                let (new, earlier) = (&self.new[partner], &old.text[bullet..start]);
                let (at, insertion) = match sentences(earlier).pop().map(|span| &earlier[span]) {
                    None => (new.text.len() - new.words().len(), format!("{text} ")),
                    Some(previous) => {
                        (new.text.find(previous).map_or(new.text.len(), |at| at + previous.len()), format!(" {text}"))
                    }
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
