//! Groups the blocks that are gone or moved: a whole note, a section, a run of facts, or one fact with its parts.

use std::ops::Range;

use super::{
    fate::Inquiry,
    loss::{Loss, LossKind, RuleChange, Severity, Subject, plain},
    pairing::{Fate, Pairing},
};
use crate::{
    checks::gate::{Class, Finding},
    sys::display::{clip, count},
    text::{
        claims::Reader,
        document::{Block, BlockKind, markdown::strip_bullet, sentences},
    },
};

/// So many facts in a row are one passage, and fewer are each their own loss.
const MIN_PASSAGE: usize = 4;

/// `findings` are those of each old block.
pub fn losses(reader: &mut Reader, pairing: &Pairing, findings: &[Vec<&Finding>]) -> Vec<Loss> {
    let mut losses = Vec::new();
    let mut start = 0;
    for run in pairing.fates.chunk_by(|a, b| a.partner().is_none() == b.partner().is_none()) {
        if run[0].partner().is_none() {
            Grouper { pairing, findings, losses: &mut losses, reader }.add_run(start..start + run.len());
        }
        start += run.len();
    }
    losses
}

struct Grouper<'a> {
    pairing: &'a Pairing<'a>,
    findings: &'a [Vec<&'a Finding>],
    losses: &'a mut Vec<Loss>,
    reader: &'a mut Reader,
}

impl Grouper<'_> {
    /// `run` is neighbouring blocks, none of which is in the new text.
    fn add_run(&mut self, run: Range<usize>) {
        let (old, fates) = (&self.pairing.old, &self.pairing.fates);
        let mut at = run.start;
        while at < run.end {
            let end = self.end_of_group(at, run.end);
            // A heading that is gone says nothing by itself, and goes with whatever happened to its text.
            let body = || (at..end).filter(|at| !old[*at].is_heading());
            let mut places = Vec::new();
            for fate in body().map(|at| fates[at]) {
                if !places.contains(&fate) {
                    places.push(fate);
                }
            }
            let main = places.first().copied().unwrap_or(fates[at]);
            for fate in if places.is_empty() { vec![main] } else { places } {
                let is_member = |at: &usize| if old[*at].is_heading() { fate == main } else { fates[*at] == fate };
                self.add_group(at..end, (at..end).filter(is_member).collect(), fate);
            }
            at = end;
        }
    }

    /// A section with its subsections; or else the facts up to the next heading, if they are many; or else one fact.
    fn end_of_group(&self, start: usize, limit: usize) -> usize {
        let old = &self.pairing.old;
        let end_where =
            |stops: &dyn Fn(&Block) -> bool| (start + 1..limit).find(|at| stops(&old[*at])).unwrap_or(limit);
        if self.pairing.new.is_empty() {
            return limit;
        }
        if old[start].is_heading() {
            return end_where(&|other| other.is_heading() && other.level <= old[start].level);
        }
        let passage = end_where(&|other| other.is_heading());
        let is_own_fact =
            |at: &usize| old[*at].parent.is_none_or(|parent| parent < start || old[parent].kind != BlockKind::Item);
        if matches!(self.pairing.fates[start], Fate::Moved(_))
            || (start..passage).filter(is_own_fact).nth(MIN_PASSAGE - 1).is_some()
        {
            return passage;
        }
        end_where(&|other| other.parent.is_none_or(|parent| parent < start))
    }

    fn add_group(&mut self, whole: Range<usize>, mut members: Vec<usize>, fate: Fate) {
        if let Fate::Moved(file) = fate {
            // What stands in another setting there has not simply moved.
            let swap = |at: usize| self.findings[at].iter().find(|finding| finding.class == Class::Swap);
            for (at, finding) in members.iter().filter_map(|at| Some((*at, swap(*at)?))) {
                let summary = finding.message.clone();
                let loss = Loss { kind: LossKind::Changed, summary, ..self.loss_of(&(at..at + 1), &[at]) };
                self.losses.push(if self.pairing.before().is_rule(at) { loss.of_a_rule() } else { loss });
            }
            members.retain(|at| swap(*at).is_none());
            if members.is_empty() {
                return;
            }
            let loss = self.loss_of(&whole, &members);
            let summary = format!("{} → {file}", clip(&loss.summary, 60));
            // A heading or a table's head that happens to stand elsewhere too has not moved.
            if !loss.findings.is_empty() || self.says_something(&members) {
                let (after, to) = (Some(loss.before.clone()), Some(file.to_owned()));
                let is_rule = loss.subject == Subject::Fact && self.pairing.before().is_rule(members[0]);
                self.losses.push(Loss {
                    subject: if is_rule { Subject::Rule } else { loss.subject },
                    kind: LossKind::Moved,
                    severity: Severity::Detail,
                    summary,
                    after,
                    to,
                    ..loss
                });
            }
            return;
        }
        let (rules, mut others): (Vec<usize>, Vec<usize>) =
            members.iter().partition(|at| self.pairing.before().is_rule(**at));
        for at in rules {
            let mut findings = self.findings[at].clone();
            let inquiries = Inquiry::of_block(self.reader, self.pairing, at, &mut findings);
            let words = self.pairing.old[at].words();
            let has_kept_some = sentences(words).into_iter().any(|span| self.pairing.has_kept(at, &words[span]));
            if inquiries.iter().any(|inquiry| has_kept_some || inquiry.verdict().0 != LossKind::Removed) {
                self.add_by_sentence(at, &inquiries, &findings);
                continue;
            }
            // What illustrates a rule goes with it.
            let from = others.partition_point(|other| *other < at);
            let is_under_it = |(other, next): &(&usize, usize)| {
                **other == *next && self.pairing.old[*next].parent.is_some_and(|parent| parent >= at)
            };
            let length = others[from..].iter().zip(at + 1..).take_while(is_under_it).count();
            let own: Vec<_> = [at].into_iter().chain(others.drain(from..from + length)).collect();
            let loss = self.loss_of(&(at..at + own.len()), &own);
            // The summary starts at its firmest sentence.
            let firmest = inquiries.iter().rev().max_by_key(|inquiry| inquiry.rule.force);
            let block = &self.pairing.old[at];
            let text =
                firmest.map_or(block.words(), |it| &self.pairing.before().text[it.rule.span.start..block.span.end]);
            let rule = firmest.map(|inquiry| RuleChange {
                was: strip_bullet(&loss.before).to_owned(),
                ..inquiry.change(self.pairing)
            });
            self.losses.push(Loss { summary: plain(text), rule, ..loss }.of_a_rule());
        }
        if others.is_empty() {
            return;
        }
        let loss = self.loss_of(&whole, &others);
        let says_something = self.says_something(&others);
        if !loss.findings.is_empty() || says_something {
            let severity = if says_something { Severity::Fact } else { Severity::Detail };
            self.losses.push(Loss { severity, ..loss });
        }
    }

    /// For a block that is gone while some of it may live on: a loss for each rule, and one for what else it said.
    fn add_by_sentence(&mut self, at: usize, rules: &[Inquiry], other_findings: &[&Finding]) {
        let pairing = self.pairing;
        let first = self.losses.len();
        self.losses.extend(rules.iter().map(|rule| rule.loss(pairing)));
        let mut rest = pairing.before().sentences_of(at);
        rest.retain(|it| {
            rules.iter().all(|known| known.rule.span != it.span)
                && !pairing.has_kept(at, it.text)
                && pairing.holder_of(&self.reader.terms(it.text)).is_none()
        });
        let holder = if rest.is_empty() { first } else { self.losses.len() };
        self.losses.extend(rest.iter().map(|sentence| pairing.loss_of_sentences(LossKind::Removed, at, sentence.text)));
        self.losses[holder].findings.extend(other_findings.iter().map(|finding| finding.id.clone()));
    }

    fn says_something(&self, members: &[usize]) -> bool {
        members.iter().map(|at| &self.pairing.old[*at]).any(|block| block.is_prose() || block.kind == BlockKind::Code)
    }

    /// The removal of some blocks of a group. Bringing it back brings all of the group that shared their fate.
    fn loss_of(&self, whole: &Range<usize>, members: &[usize]) -> Loss {
        let Pairing { old, fates, .. } = self.pairing;
        let (first, last) = (&old[members[0]], &old[members[members.len() - 1]]);
        let facts =
            members.iter().filter(|at| !old[**at].is_heading() && old[**at].kind != BlockKind::TableHead).count();
        let fate = fates[members[members.len() - 1]];
        let is_whole_section = old[whole.start].section.is_some_and(|heading| heading + 1 == whole.start)
            && old.get(whole.end).is_none_or(Block::is_heading);
        let title = if old[whole.start].is_heading() {
            Some(whole.start)
        } else {
            old[whole.start].section.filter(|_| is_whole_section)
        };
        let opening = members.iter().map(|at| &old[*at]).find(|block| block.kind != BlockKind::TableHead);
        let opening = plain(opening.unwrap_or(first).words());
        let (subject, summary) = match title {
            _ if self.pairing.new.is_empty() && members.len() > 1 => (Subject::Note, count(facts, "fact")),
            Some(heading) if facts > 1 || facts == 1 && heading == whole.start => {
                (Subject::Section, format!("{}, with {}", plain(old[heading].words()), count(facts, "fact")))
            }
            _ if facts >= MIN_PASSAGE && last.parent != Some(members[0]) => {
                (Subject::Passage, format!("{} from: {}", count(facts, "fact"), opening))
            }
            _ if first.kind == BlockKind::Code => {
                (Subject::Code, plain(first.text.lines().nth(1).unwrap_or(first.text)))
            }
            _ if first.kind == BlockKind::Field => (Subject::Value, plain(first.words())),
            _ if last.kind == BlockKind::Code => (Subject::Code, opening),
            _ if facts > 1 => (Subject::Fact, format!("{opening} (and {} more)", facts - 1)),
            _ => (Subject::Fact, opening),
        };
        let restored: Vec<_> = whole.clone().filter(|at| fates[*at] == fate || old[*at].is_heading()).collect();
        let is_field = |at: usize| old[at].kind == BlockKind::Field && !self.pairing.new.is_empty();
        let runs = restored.chunk_by(|a, b| a + 1 == *b && is_field(*a) == is_field(*b));
        // Parts of a section would each bring its heading along.
        let restoration =
            if restored.len() < whole.len() && (old[whole.start].is_heading() || self.pairing.new.is_empty()) {
                vec![self.pairing.restore_run(whole.start..=whole.end - 1)]
            } else {
                runs.map(|run| self.pairing.restore_run(run[0]..=run[run.len() - 1])).collect()
            };
        let texts: Vec<_> = members.iter().map(|at| old[*at].text).collect();
        Loss {
            subject,
            last_line: last.line + last.text.matches('\n').count(),
            summary,
            findings: members.iter().flat_map(|at| &self.findings[*at]).map(|finding| finding.id.clone()).collect(),
            restoration,
            ..Loss::new(LossKind::Removed, first.line, texts.join("\n"))
        }
    }
}
