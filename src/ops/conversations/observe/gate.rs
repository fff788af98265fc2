//! Decides who hears a finding: nobody, the person alone, or the agent too.

use std::collections::HashSet;

use jiff::Timestamp;

use super::{
    HOUR, seconds_between,
    task::{Advice, AdviceStatus, Audience, Observation, Task},
};
use crate::{
    agents::transcript::Event,
    checks::secrets::mask,
    sys::{
        display::{head, one_line},
        order::OrderBy,
    },
    text::note::words::{Analyser, is_common},
};

/// The least confidence for advice to be kept, to reach the agent, and to continue a stopped turn.
const MIN_TO_KEEP: f64 = 0.35;
const MIN_TO_TELL: f64 = 0.6;
pub const MIN_TO_CONTINUE: f64 = 0.75;
const MAX_PER_HOUR: usize = 4;
const COOLDOWN_SECONDS: i64 = 5 * 60;
const EXPIRY_SECONDS: i64 = 15 * 60;
/// A shorter quotation could be found in any conversation.
const MIN_EVIDENCE: usize = 8;

/// The terms of a text, without the common ones.
pub(super) fn content_words(text: &str) -> HashSet<String> {
    let mut words = HashSet::new();
    Analyser::default().terms(text, &mut |term| {
        if !is_common(term.text) {
            words.insert(term.text.to_owned());
        }
    });
    words
}

impl Observation {
    /// A model rewords itself and quotes more or less, so neither needs to be the same.
    fn repeats(&self, earlier: &Self) -> bool {
        let (own, other) = (content_words(&self.message), content_words(&earlier.message));
        let likeness = own.intersection(&other).count() as f64 / own.union(&other).count().max(1) as f64;
        let shares_evidence = self.evidence.contains(&earlier.evidence) || earlier.evidence.contains(&self.evidence);
        self.message == earlier.message || likeness >= 0.9 || self.detector == earlier.detector && shares_evidence
    }
}

impl Task {
    /// Judges what a pass found in these events, the surest first, and enters each decision in the ledger.
    pub(super) fn weigh(&mut self, mut findings: Vec<Observation>, events: &[(usize, Event)], now: Timestamp) {
        if findings.is_empty() {
            return;
        }
        let tidy = |text: &str, limit| head(&one_line(text), limit).into_owned();
        let turns: Vec<_> = events.iter().map(|(_, event)| one_line(&event.to_string())).collect();
        findings.order_by(|a, b| b.confidence.total_cmp(&a.confidence));
        for mut finding in findings {
            let quoted = one_line(&finding.evidence);
            let has_evidence =
                quoted.chars().count() >= MIN_EVIDENCE && turns.iter().any(|turn| turn.contains(&quoted));
            finding.message = tidy(&mask(&finding.message), 400);
            finding.evidence = tidy(&mask(&quoted), 300);
            let (audience, why) = self.audience(&finding, has_evidence, now);
            let status = if audience == Audience::Nobody { AdviceStatus::Dropped } else { AdviceStatus::Waiting };
            self.raised += 1;
            let id = format!("{}-{}", self.key, self.raised);
            self.advice.push(Advice { id: id.into(), at: now, finding, audience, status, why: vec![why] });
        }
    }

    fn audience(&self, finding: &Observation, has_evidence: bool, now: Timestamp) -> (Audience, String) {
        let kept = || self.advice.iter().filter(|advice| advice.audience != Audience::Nobody);
        let told_within = |seconds| {
            kept().filter(|told| told.audience == Audience::Both && seconds_between(told.at, now) < seconds).count()
        };
        let dropped = |why: &str| (Audience::Nobody, format!("Dropped: {why}."));
        let withheld = |why: &str| (Audience::Person, format!("For you alone: {why}."));
        if let Some(fault) = finding.fault {
            dropped(fault)
        } else if !has_evidence {
            dropped("its evidence is not in the conversation")
        } else if finding.message.is_empty() {
            dropped("it says nothing")
        } else if let Some(earlier) = kept().find(|earlier| finding.repeats(&earlier.finding)) {
            dropped(&format!("it repeats {}", earlier.id))
        } else if !(0.0..=1.0).contains(&finding.confidence) {
            dropped("its confidence is not a number from 0 to 1")
        } else if finding.confidence < MIN_TO_KEEP {
            dropped(&format!("its confidence is under {MIN_TO_KEEP}"))
        } else if finding.confidence < MIN_TO_TELL {
            withheld(&format!("its confidence is under {MIN_TO_TELL}"))
        } else if told_within(HOUR) >= MAX_PER_HOUR {
            withheld("the agent has had four pieces of advice within the hour")
        } else if told_within(COOLDOWN_SECONDS) > 0 {
            withheld("the agent had advice within the last five minutes")
        } else {
            (Audience::Both, "Queued for the agent and you: it has evidence, is new, and is sure enough.".into())
        }
    }

    pub(super) fn waiting(&mut self) -> impl Iterator<Item = &mut Advice> {
        self.advice.iter_mut().filter(|advice| advice.status == AdviceStatus::Waiting)
    }

    pub(super) fn expire(&mut self, now: Timestamp) {
        for advice in self.waiting().filter(|advice| seconds_between(advice.at, now) >= EXPIRY_SECONDS) {
            advice.decide(AdviceStatus::Expired, "Expired: no hook delivered it within 15 minutes.");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Audience::*, *};
    use crate::agents::transcript::EventKind;

    /// Weighs one finding for each minute and confidence, every one about something else.
    fn audiences(cases: &[(i64, f64)]) -> Vec<Audience> {
        let mut task = Task::default();
        for (number, (minute, confidence)) in cases.iter().enumerate() {
            let text = format!("trouble{number} here");
            let (message, evidence) = (text.clone(), text.clone());
            let finding = Observation { message, evidence, confidence: *confidence, ..Observation::default() };
            let events = [(1, Event { kind: EventKind::Reply, text })];
            task.weigh(vec![finding], &events, Timestamp::from_second(minute * 60).unwrap());
        }
        task.advice.iter().map(|advice| advice.audience).collect()
    }

    #[test]
    fn confidence_decides_who_hears() {
        let confidences = [0.34, 0.35, 0.59, 7.0, 0.6].map(|confidence| (0, confidence));
        assert_eq!(audiences(&confidences), [Nobody, Person, Person, Nobody, Both]);
    }

    #[test]
    fn the_agent_hears_at_most_four_an_hour_and_five_minutes_apart() {
        let minutes = [0, 4, 5, 10, 15, 20, 59, 60].map(|minute| (minute, 0.9));
        assert_eq!(audiences(&minutes), [Both, Person, Both, Both, Both, Person, Person, Both]);
    }
}
