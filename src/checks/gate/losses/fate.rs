//! Judges what became of a rule whose words changed: it is lost, it is kept, or a person has to compare.
//!
//! The rule's likeliest successor is looked for in all that the edit added. A few cases are certain from the `pair` alone.
//! For the others, a logistic regression weighs the evidence; `docs/training.md` says how `fate.toml` is fitted.

use std::{collections::BTreeMap, ops::Range, sync::LazyLock};

use super::{
    cancelled,
    loss::LossKind,
    pair::Pair,
    pairing::{Fate, Pairing},
    reversal::is_a_double_negative,
    wording::Wording,
};
use crate::{
    checks::gate::Finding,
    sys::{display::one_line, ids::GateFindingId, order::OrderBy},
    text::{
        claims::Reader,
        document::Force,
        similarity::{Term, shared_terms, similarity},
    },
};

/// The chances of a loss from which a rule is called lost, and below which it is called kept.
const LOST_FROM: f32 = 0.7;
const KEPT_BELOW: f32 = 0.12;
/// A sentence that is only this likely to be a rule is never called lost, but may be shown to compare.
const DOUBTFUL_FROM: f32 = 0.25;
const SURE_RULE_FROM: f32 = 0.8;
/// This share of a rule's words may turn up in other sentences by chance.
const MAX_STRAY_SHARE: f32 = 0.34;
/// In an edit that adds no more sentences than this, a rule has nowhere to hide.
const MAX_SMALL_EDIT: usize = 4;
/// How many of a block's findings are searched for those of one sentence.
const MAX_FINDINGS: usize = 200;
/// How many sentences are looked at in each of the places where a successor may be.
const CANDIDATES: usize = 6;

static FITTED: LazyLock<Weights> =
    LazyLock::new(|| toml::from_str(include_str!("fate.toml")).expect("the weights are valid"));

/// By the name of a piece of evidence.
pub type Weights = BTreeMap<String, f32>;

/// One rule that does not stand word for word any more, and what was found of it.
pub struct Inquiry {
    pub rule: Wording,
    /// The new sentence that is most like it.
    pub nearest: Option<Wording>,
    /// Whether that is plainly about the same thing.
    has_successor: bool,
    /// What a person is to compare it with: the likeliest sentence that shares much with it, or is in its own block.
    pub counterpart: Option<Wording>,
    /// Whether that is so surely what the rule became, and no rule of its own, that the rule may take its place again.
    pub is_replaceable: bool,
    /// The span of the new text in which the rule is struck through or commented out.
    pub struck: Option<Range<usize>>,
    /// The gate's findings about it.
    pub findings: Vec<GateFindingId>,
    pub evidence: Vec<(&'static str, f32)>,
    /// The answer, if the words alone give it.
    pub certain: Option<LossKind>,
    /// Something about it rules out calling it kept.
    is_suspect: bool,
}

impl Inquiry {
    /// For each changed rule of an old block. Each takes its own out of the block's findings.
    pub fn of_block(reader: &mut Reader, pairing: &Pairing, at: usize, findings: &mut Vec<&Finding>) -> Vec<Self> {
        if !pairing.old[at].is_prose() || matches!(pairing.fates[at], Fate::Same(_) | Fate::Moved(_)) {
            return Vec::new();
        }
        let mut rules = Wording::of_block(reader, pairing.before(), at, |sentence| !pairing.has_kept(at, sentence));
        rules.retain(|it| it.force.is_rule() || it.chance >= DOUBTFUL_FROM || it.is_forbidden);
        let mut inquiries = Vec::new();
        for rule in rules {
            let inquiry = Self::of(reader, pairing, rule, findings);
            if inquiry.rule.force.is_rule() || inquiry.nearest.is_some() && inquiry.verdict().0 == LossKind::Reworded {
                findings.retain(|finding| !inquiry.findings.contains(&finding.id));
                inquiries.push(inquiry);
            }
        }
        inquiries
    }

    fn of(reader: &mut Reader, pairing: &Pairing, rule: Wording, findings: &[&Finding]) -> Self {
        let search = Search::new(pairing, &rule);
        let nearest = search.candidates.first().copied();
        let texts = [Some(&rule), nearest].map(|it| it.map(|it| one_line(&it.text)).unwrap_or_default());
        let is_own =
            |finding: &&Finding| texts[finding.side as usize].contains(finding.value.trim_end_matches(['.', '*']));
        let own: Vec<_> = findings.iter().copied().take(MAX_FINDINGS).filter(is_own).collect();
        let (mut evidence, findings) = (search.evidence(), own.iter().map(|finding| finding.id.clone()).collect());
        let Some(new) = nearest else {
            let certain = Some(LossKind::Removed);
            return Self {
                rule,
                nearest: None,
                has_successor: false,
                counterpart: None,
                is_replaceable: false,
                struck: None,
                findings,
                evidence,
                certain,
                is_suspect: true,
            };
        };
        let is_in_its_block =
            |new: &Wording| new.file.is_none() && pairing.fates[rule.block] == Fate::Became(new.block);
        let pair = Pair {
            old: &rule,
            new,
            classes: own.iter().map(|finding| finding.class).collect(),
            is_in_place: pairing.is_in_place(&rule, new),
            is_in_its_block: is_in_its_block(new),
            has_same_leads: pairing.has_same_leads(&rule, new),
            says_nothing_new: new.terms.iter().all(|term| pairing.departed.contains(term)),
            may_forbid_elsewhere: search.candidates[1..].iter().any(|other| other.may_be_negative()),
            siblings: search.candidates.iter().copied().filter(|other| pairing.has_same_leads(&rule, other)).collect(),
        };
        let (signs, likeness) = (pair.signs_of_loss(), similarity(&rule.terms, &new.terms));
        evidence.extend(signs.map(|(name, is_so)| (name, if is_so { likeness } else { 0.0 })));
        // A sure rule is gone if all that is left of it is a stray word in a description.
        let is_gone = rule.chance >= SURE_RULE_FROM
            && search.candidates.iter().all(|other| other.force == Force::Fact)
            && search.share(|term| pairing.arrivals_with(term) > 0) <= MAX_STRAY_SHARE;
        // So is one of which half or less turns up, on another line and about something else.
        let is_a_stranger = !pair.is_in_place && search.share(|term| new.knows(term)) <= 0.5;
        let is_small_edit =
            pairing.arrival_count() <= MAX_SMALL_EDIT && search.share(|term| pairing.arrivals_with(term) > 0) <= 0.5;
        let is_in_a_table = new.text.starts_with('|') && !rule.text.starts_with('|') && new.force == Force::Fact;
        let is_gone = is_gone || rule.chance >= SURE_RULE_FROM && is_a_stranger && (is_small_edit || is_in_a_table);
        let struck = cancelled::by_marks(pairing, &rule, new);
        let certain = match pair.certain_fate(reader) {
            _ if struck.is_some() => Some(LossKind::Changed),
            None | Some(LossKind::Changed) if is_a_double_negative(&rule, new) => Some(LossKind::Reworded),
            certain => certain.or(is_gone.then_some(LossKind::Removed)),
        };
        let is_suspect = signs.iter().any(|(_, is_so)| *is_so) || pair.may_be_taken_back();
        // A fact that took the rule's place, and shares a word or two with it, is not what the rule became.
        let succeeds_it = |new: &Wording| {
            is_in_its_block(new) && new.force > Force::Fact || search.share(|term| new.knows(term)) >= 0.5
        };
        let is_replaceable = |new: &Wording| {
            let shared = shared_terms(&rule.terms, &new.terms);
            // A new sentence in the strongest words is a rule of its own.
            let is_its_opposite = shared > 0 && new.force < Force::Firm && rule.is_negative() != new.is_negative();
            let is_about_the_same =
                2 * shared > rule.terms.len() || is_its_opposite || new.terms.iter().all(|term| rule.has(*term));
            succeeds_it(new)
                && (new.terms == rule.terms || pairing.has_same_neighbours(&rule, new) && is_about_the_same)
        };
        let is_comparable = |new: &&Wording| {
            let shared = shared_terms(&rule.terms, &new.terms);
            let is_near = pairing.is_in_place(&rule, new) && 3 * shared >= rule.terms.len().min(new.terms.len());
            is_in_its_block(new) || succeeds_it(new) || shared >= 2 && (is_near || 2 * shared >= new.terms.len())
        };
        let counterpart =
            Some(new).filter(is_comparable).or(search.candidates.iter().copied().find(|it| is_in_its_block(it)));
        let (has_successor, is_replaceable) = (succeeds_it(new), counterpart.is_some_and(is_replaceable));
        Self {
            nearest: Some(new.clone()),
            counterpart: counterpart.cloned(),
            rule,
            has_successor,
            is_replaceable,
            struck,
            findings,
            evidence,
            certain,
            is_suspect,
        }
    }

    /// What became of the rule, and how likely it is that it is lost.
    pub fn verdict(&self) -> (LossKind, f32) {
        self.verdict_by(&FITTED)
    }

    pub fn verdict_by(&self, weights: &Weights) -> (LossKind, f32) {
        let sum: f32 = self.evidence.iter().map(|(name, value)| weights.get(*name).unwrap_or(&0.0) * value).sum();
        let chance = 1.0 / (1.0 + (-sum).exp());
        let kind = match chance {
            LOST_FROM.. => LossKind::Changed,
            ..KEPT_BELOW if !self.is_suspect => LossKind::Kept,
            _ => LossKind::Reworded,
        };
        let kind = match self.certain.unwrap_or(kind) {
            LossKind::Changed if !self.has_successor => LossKind::Removed,
            kind => kind,
        };
        let gravest = if self.rule.force.is_rule() { LossKind::Removed } else { LossKind::Reworded };
        (kind.max(gravest), chance)
    }
}

/// The new sentences that may have come from one rule.
struct Search<'a, 'b> {
    pairing: &'a Pairing<'a>,
    rule: &'b Wording,
    /// Each term of the rule, with how much it tells: little, if many new sentences have it.
    weights: Vec<(Term, f32)>,
    /// The likeliest first. Each shares a term with the rule.
    candidates: Vec<&'a Wording>,
}

impl<'a, 'b> Search<'a, 'b> {
    fn new(pairing: &'a Pairing, rule: &'b Wording) -> Self {
        let weight = |term: &Term| (*term, 1.0 / (pairing.arrivals_with(*term).clamp(1, 25) as f32).sqrt());
        let weights = rule.terms.iter().map(weight).collect();
        let mut search = Self { pairing, rule, weights, candidates: Vec::new() };
        let score = |new: &Wording| {
            let in_place = if pairing.is_in_place(rule, new) { 0.3 } else { 0.0 };
            search.share(|term| new.has(term))
                + search.share(|term| new.knows(term)) / 2.0
                + similarity(&rule.terms, &new.terms) / 2.0
                + in_place
        };
        let found = pairing.candidates(rule, CANDIDATES).filter(|new| rule.terms.iter().any(|term| new.has(*term)));
        let mut scored: Vec<_> = found.map(|new| (score(new), new)).collect();
        scored.order_by(|a, b| b.0.total_cmp(&a.0));
        search.candidates = scored.into_iter().map(|(_, new)| new).collect();
        search
    }

    /// The share of the rule's terms, by weight, that pass a test.
    fn share(&self, test: impl Fn(Term) -> bool) -> f32 {
        let found: f32 = self.weights.iter().filter(|(term, _)| test(*term)).map(|(_, weight)| weight).sum();
        found / self.weights.iter().map(|(_, weight)| weight).sum::<f32>().max(f32::MIN_POSITIVE)
    }

    /// How much of the rule is found again, and where.
    fn evidence(&self) -> Vec<(&'static str, f32)> {
        let Self { pairing, rule, candidates, .. } = self;
        let flag = |is_so: bool| f32::from(u8::from(is_so));
        let mut evidence = vec![
            ("always", 1.0),
            ("was_surely_a_rule", rule.chance),
            ("was_firm", flag(rule.force == Force::Firm)),
            ("length", (rule.terms.len() as f32).ln_1p() / 3.0),
            ("size_of_edit", (pairing.arrival_count() as f32).ln_1p() / 5.0),
            ("found_anywhere", self.share(|term| pairing.arrivals_with(term) > 0)),
        ];
        let Some(&new) = candidates.first() else { return evidence };
        let (in_sentence, is_in_place) = (self.share(|term| new.has(term)), pairing.is_in_place(rule, new));
        let in_block = self.share(|term| {
            new.knows(term) || candidates.iter().any(|it| (it.file, it.block) == (new.file, new.block) && it.has(term))
        });
        let values: Vec<_> = rule.tokens.iter().filter(|token| token.kind().is_some()).collect();
        let lost_values = values.iter().filter(|token| pairing.arrivals_with(token.term) == 0).count();
        let pairs =
            |it: &Wording| Vec::from_iter(it.tokens.windows(2).map(|pair| (pair[0].term, pair[1].term)).take(100));
        let (old_pairs, new_pairs) = (pairs(rule), pairs(new));
        let share_of = |part: usize, whole: usize| part as f32 / whole.max(1) as f32;
        evidence.extend([
            ("found_in_sentence", in_sentence),
            ("found_in_block", in_block),
            ("all_found_in_block", flag(in_block > 0.95)),
            ("little_found_in_block", (0.4 - in_block).max(0.0) * 2.5),
            ("found_in_three", self.share(|term| candidates.iter().take(3).any(|it| it.has(term)))),
            (
                "word_pairs_found",
                share_of(old_pairs.iter().filter(|pair| new_pairs.contains(pair)).count(), old_pairs.len()),
            ),
            ("says_little_else", share_of(new.terms.iter().filter(|term| rule.knows(**term)).count(), new.terms.len())),
            ("in_place", flag(is_in_place)),
            ("found_in_place", in_block * flag(is_in_place)),
            ("in_another_file", flag(new.file.is_some())),
            ("is_still_a_rule", new.chance),
            ("is_no_longer_firm", flag(rule.force == Force::Firm && new.force != Force::Firm)),
            ("both_forbid", flag(rule.is_negative() && new.is_negative())),
            ("values_lost", share_of(lost_values, values.len())),
        ]);
        evidence
    }
}
