//! Finds the clauses that say the same thing in several conversations.
//!
//! A clause is filed under its verb with each of its first objects, and under each pair of neighbouring objects. The
//! file that scores best becomes a group and takes its clauses out of the others, and so on down.

use std::{cmp::Reverse, collections::BinaryHeap, hash::Hash};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clauses::{Clause, Term};
use crate::{
    store::summaries::fingerprint,
    sys::{order::OrderBy, parallel::InParallel},
};

pub const MIN_CONVERSATIONS: usize = 3;
/// How many of a clause's objects are filed with its verb, and how many in pairs.
const OBJECTS_WITH_VERB: usize = 4;
const OBJECTS_IN_PAIRS: usize = 7;
/// The score of one outright request: below a habit of a few conversations, and above a doubtful one.
const OUTRIGHT_SCORE: f32 = 1.5;
/// In bytes. A longer prompt that is the same each time is a script's, or a template.
const LONG_PROMPT: usize = 200;
/// A prompt that is the same in this many conversations, capital and all, is likely a button's.
const BUTTON_COPIES: usize = 8;

/// A clause, and where it was typed.
pub struct Said<'a> {
    pub clause: Clause<'a>,
    pub prompt: &'a str,
    /// As [`template`] gives it.
    pub template: u64,
    pub time: Timestamp,
    /// A position among the conversations.
    pub conversation: usize,
    pub project: Option<&'a str>,
}

/// It is the same for the prompts that a script fills in: those that differ only in numbers, or far from their start.
pub fn template(prompt: &str) -> u64 {
    fingerprint(Vec::from_iter(prompt.bytes().filter(|byte| !byte.is_ascii_digit()).take(LONG_PROMPT / 2)))
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Group {
    /// Positions among all that was said.
    pub members: Vec<usize>,
    /// The member that stands for all.
    pub typical: usize,
    /// The terms of most of its conversations.
    pub core: Vec<Term>,
    pub score: f32,
    /// From 0 to 1: how much of a member's wording the other conversations share.
    cohesion: f32,
    pub is_strong: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    Order(Term, Term),
    Pair(Term, Term),
}

fn keys<'c>(clause: &'c Clause) -> impl Iterator<Item = Key> + 'c {
    let (objects, is_vague) = (clause.objects(), |term: &Term| clause.vague.contains(term));
    let telling = objects.iter().take(OBJECTS_WITH_VERB).filter(move |term| !is_vague(term));
    let orders = telling.filter_map(|term| Some(Key::Order(clause.verb()?, *term)));
    let is_paired = clause.may_be_order() || objects.len() < OBJECTS_IN_PAIRS;
    let pairs = objects.iter().take(if is_paired { OBJECTS_IN_PAIRS } else { 0 }).tuple_windows();
    orders.chain(pairs.filter(move |(a, b)| !is_vague(a) || !is_vague(b)).map(|(a, b)| Key::Pair(*a, *b)))
}

/// Each project's groups, and those that span projects. The best comes first.
pub fn find(said: &[Said]) -> Vec<Group> {
    let by_project = (0..said.len()).into_group_map_by(|at| said[*at].project);
    let mut groups: Vec<_> = by_project.iter().par_flat_map(|(_, own)| mine(said, own));
    sort(&mut groups);
    if by_project.len() > 1 {
        groups = across_projects(said, groups);
    }
    groups.extend(outright_requests(said, &groups));
    sort(&mut groups);
    groups
}

fn sort(groups: &mut [Group]) {
    groups.order_by_key(|group| (!group.is_strong, Reverse(group.score.to_bits()), group.typical));
}

fn mine(said: &[Said], among: &[usize]) -> Vec<Group> {
    let (mut filed, mut by_term) = (HashMap::<Key, Vec<usize>>::default(), HashMap::<Term, Vec<usize>>::default());
    for at in among {
        let clause = &said[*at].clause;
        keys(clause).for_each(|key| filed.entry(key).or_default().push(*at));
        clause.objects().iter().filter(|_| clause.has_verb).for_each(|it| by_term.entry(*it).or_default().push(*at));
    }
    filed.retain(|_, members| members.len() >= MIN_CONVERSATIONS);
    // A score only falls as clauses are taken, so a file is judged again only when it comes up.
    let mut queue: BinaryHeap<_> = filed.keys().map(|key| (u32::MAX, *key)).collect();
    let (mut groups, mut taken) = (Vec::new(), HashSet::default());
    while let Some((_, key)) = queue.pop() {
        let free = filed[&key].iter().copied().filter(|at| !taken.contains(at)).collect();
        let Some(mut group) = Group::of(said, key, free) else { continue };
        // Once this group is out, its opposite may be left in the file.
        queue.push((group.score.to_bits(), key));
        if queue.peek().is_some_and(|(_, best)| *best != key) {
            continue;
        }
        taken.extend(group.members.iter().copied());
        let near = group.core.iter().filter_map(|term| by_term.get(term)).flatten().copied();
        let near = Vec::from_iter(near.filter(|at| group.is_near(said, *at) && taken.insert(*at)));
        group.members.extend(near);
        groups.push(group);
    }
    groups
}

/// In how many conversations each value stands.
pub fn spread<T: Hash + Eq + Copy>(values: impl Iterator<Item = (usize, T)>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    HashSet::from_iter(values).into_iter().for_each(|(_, value)| *counts.entry(value).or_default() += 1);
    counts
}

fn term_spread(said: &[Said], members: &[usize]) -> HashMap<Term, usize> {
    let each = members.iter().map(|at| &said[*at]);
    spread(each.flat_map(|one| one.clause.meaning.terms.iter().map(|term| (one.conversation, *term))))
}

pub fn conversations<'s>(members: impl IntoIterator<Item = &'s Said<'s>>) -> usize {
    members.into_iter().map(|one| one.conversation).sorted_unstable().dedup().count()
}

/// Whether two clauses are opposites, or name two choices for one thing, such as tabs and spaces.
fn are_rivals(one: &Clause, other: &Clause, is_common: impl Fn(Term) -> bool) -> bool {
    let (own, its) = (one.objects(), other.objects());
    let differing = own.iter().zip(its).positions(|(own, its)| own != its).exactly_one().ok();
    let is_choice = |at: usize| at == 0 && one.verb() == Some(Term::new("use", false)) || is_common(its[at]);
    // A number is a setting if it recurs, or stands in a rule. "Review PR 46" and "review PR 52" are one habit.
    let is_setting = || {
        let is_rule = one.is_standing || one.verb() == Some(Term::new("use", false));
        is_rule && !one.is_job || other.meaning.numbers.iter().all(|number| is_common(*number))
    };
    one.meaning.opposes(&other.meaning)
        || one.meaning.has_other_number(&other.meaning) && is_setting()
        || own.len() == its.len() && one.verb() == other.verb() && differing.is_some_and(is_choice)
}

impl Group {
    fn of(said: &[Said], key: Key, mut members: Vec<usize>) -> Option<Self> {
        let count = |members: &[usize]| conversations(members.iter().map(|at| &said[*at]));
        let all = Some(count(&members)).filter(|all| *all >= MIN_CONVERSATIONS)?;
        let terms = term_spread(said, &members);
        let numbers = members.iter().map(|at| &said[*at]);
        let numbers =
            spread(numbers.flat_map(|one| one.clause.meaning.numbers.iter().map(|it| (one.conversation, *it))));
        let typicality = |at: &usize| {
            let clause = &said[*at].clause;
            let rarest = clause.meaning.numbers.iter().map(|number| numbers[number]).min().unwrap_or(0);
            let shared: f32 = clause.meaning.terms.iter().map(|term| terms[term] as f32 / all as f32 - 0.3).sum();
            let marks = [(clause.is_pointing, -0.4), (!clause.is_own, -0.3), (!clause.has_verb, -0.3)];
            shared
                + 0.1 * rarest as f32 / all as f32
                + marks.into_iter().filter(|(applies, _)| *applies).map(|(_, worth)| worth).sum::<f32>()
        };
        let orders = members.iter().copied().filter(|at| said[*at].clause.may_be_order());
        let typical = orders.max_by(|a, b| typicality(a).total_cmp(&typicality(b)))?;
        let model = &said[typical].clause;
        let least = if model.is_standing { 2 } else { MIN_CONVERSATIONS.max(all / 3) };
        let is_common = |term: Term| terms.get(&term).or(numbers.get(&term)).is_some_and(|count| *count >= least);
        members.retain(|at| !are_rivals(model, &said[*at].clause, is_common));

        let each = || members.iter().map(|at| &said[*at]);
        let all = Some(count(&members)).filter(|all| *all >= MIN_CONVERSATIONS)?;
        if conversations(each().filter(|one| one.clause.may_be_order())) < 2 {
            return None;
        }
        let terms = term_spread(said, &members);
        let prompts = spread(each().map(|one| (one.conversation, one.template)));
        let wordings = spread(each().map(|one| (one.conversation, one.clause.text)));
        let (mut score, mut cohesion) = (0.0, 0.0);
        for (_, own) in &each().chunk_by(|one| one.conversation) {
            let judged = own.map(|one| {
                let own = &one.clause.meaning.terms;
                let fit = own.iter().map(|term| terms[term] - 1).sum::<usize>() as f32 / (own.len() * (all - 1)) as f32;
                (fit, fit * fit * weight(one, prompts[&one.template], wordings[one.clause.text]))
            });
            let (fit, worth) = judged.fold((0.0f32, 0.0f32), |best, one| (best.0.max(one.0), best.1.max(one.1)));
            (score, cohesion) = (score + worth, cohesion + fit / all as f32);
        }
        // What is typed on one day only is mostly about one task.
        let days = each().map(|one| one.time.as_second() / 86_400).unique().take(3).count();
        score *= [0.4, 0.7, 1.0][days - 1] * if matches!(key, Key::Pair(..)) { 1.25 } else { 1.0 };

        let core = Vec::from_iter(terms.iter().filter(|(_, n)| 2 * **n > all).map(|(term, _)| *term).sorted());
        let is_mostly = |test: &dyn Fn(&Said) -> bool| 2 * conversations(each().filter(|one| test(one))) > all;
        let is_routine = is_mostly(&|one| one.clause.has_task_verb && !one.clause.is_standing) && core.len() < 3;
        let is_mechanical = is_mostly(&|one| {
            let copies = prompts[&one.template];
            let least = if one.clause.has_task_verb { BUTTON_COPIES / 2 } else { BUTTON_COPIES };
            let is_button = copies >= least && one.prompt.starts_with(char::is_uppercase);
            is_button && !one.clause.is_standing || copies > 3 && one.prompt.len() > LONG_PROMPT
        });
        let is_strong = cohesion >= if all > 4 { 0.48 } else { 0.65 }
            && is_mostly(&|one| one.clause.is_own)
            && !is_mostly(&|one| one.clause.calls_command())
            && !is_routine
            && !is_mechanical;
        Some(Self { members, typical, core, score, cohesion, is_strong })
    }

    /// Whether a clause has most of the core, and little else.
    fn is_near(&self, said: &[Said], at: usize) -> bool {
        let clause = &said[at].clause;
        let shared = clause.meaning.count(&self.core);
        let is_rival = || are_rivals(&said[self.typical].clause, clause, |_| true);
        shared >= 2 && 3 * shared >= 2 * self.core.len() && 5 * shared >= 3 * clause.meaning.terms.len() && !is_rival()
    }

    pub fn each<'s>(&'s self, said: &'s [Said<'s>]) -> impl Iterator<Item = &'s Said<'s>> + Clone {
        self.members.iter().map(|at| &said[*at])
    }
}

/// How much a clause says of a habit, given in how many conversations its prompt and its wording stand.
fn weight(one: &Said, prompts: usize, wordings: usize) -> f32 {
    let clause = &one.clause;
    let form = match (clause.has_verb, clause.is_standing) {
        (true, true) => 1.4,
        (false, true) => 1.1,
        (true, false) if clause.has_task_verb => 0.5,
        (true, false) => 1.0,
        (false, false) => 0.4,
    };
    // People vary their words. Buttons, scripts and pasted output do not.
    let is_polished = one.prompt.starts_with(char::is_uppercase) && !clause.is_standing || one.prompt.len() > 80;
    let copies = (prompts as f32).powf(if is_polished { 0.75 } else { 0.3 });
    let is_long = clause.text.split(' ').nth(6).is_some() && !(clause.is_standing && clause.is_own);
    let quotations = if is_long { (wordings as f32 / prompts as f32).max(1.0).powf(0.7) } else { 1.0 };
    form * if clause.is_own { 1.0 } else { 0.4 } / copies / quotations
}

/// Joins the groups that say the same in different projects, and adds what recurs only when projects are taken together.
fn across_projects(said: &[Said], groups: Vec<Group>) -> Vec<Group> {
    let taken: HashSet<_> = groups.iter().flat_map(|group| &group.members).copied().collect();
    let is_plain_order = |one: &Said| one.clause.may_be_order() && one.clause.is_own;
    let mut left = Vec::from_iter((0..said.len()).filter(|at| !taken.contains(at) && is_plain_order(&said[*at])));
    let (strong, weak): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group.is_strong);
    let mut joined = Vec::<Group>::new();
    for group in strong {
        let is_same = |other: &&mut Group| {
            let (own, its) = (&said[group.typical], &said[other.typical]);
            other.core == group.core
                && !own.clause.meaning.has_other_number(&its.clause.meaning)
                && own.project != its.project
                && !are_rivals(&own.clause, &its.clause, |_| false)
        };
        match joined.iter_mut().find(is_same) {
            Some(other) => {
                other.members.extend(group.members);
                other.score += group.score;
            }
            None => joined.push(group),
        }
    }
    for group in &mut joined {
        let is_stray = |at: &usize| {
            let one = &said[*at];
            one.project != said[group.typical].project
                && group.core.iter().all(|term| one.clause.meaning.has(*term))
                && group.is_near(said, *at)
        };
        let strays = Vec::from_iter(left.iter().copied().filter(is_stray));
        // One conversation elsewhere does not make a habit of forty everybody's.
        if 4 * conversations(strays.iter().map(|at| &said[*at])) >= conversations(group.each(said)) {
            left.retain(|at| !strays.contains(at));
            group.members.extend(strays);
        }
    }
    let is_wide = |group: &Group| !group.each(said).map(|one| one.project).all_equal();
    joined.extend(mine(said, &left).into_iter().filter(|it| it.is_strong && it.cohesion >= 0.7 && is_wide(it)));
    joined.extend(weak);
    joined
}

/// A request to remember counts from one conversation, unless a strong group says it already.
fn outright_requests(said: &[Said], groups: &[Group]) -> Vec<Group> {
    let mut requests = Vec::<Group>::new();
    let is_request = |one: &Said| {
        let clause = &one.clause;
        clause.is_outright && clause.is_own && clause.meaning.terms.len() > 1 && one.prompt.len() < 4 * LONG_PROMPT
    };
    for at in said.iter().positions(is_request) {
        let terms = &said[at].clause.meaning.terms;
        let says_it = |group: &Group| {
            let is_enough = || 2 * said[group.typical].clause.meaning.count(terms) >= terms.len();
            group.members.contains(&at) && is_enough() && (group.is_strong || group.members.len() > MIN_CONVERSATIONS)
        };
        if groups.iter().any(says_it) {
            continue;
        }
        let is_extended = |request: &Group| {
            said[at].clause.meaning.count(&request.core) == request.core.len()
                && !are_rivals(&said[request.typical].clause, &said[at].clause, |_| true)
        };
        match requests.iter_mut().find(|request| request.is_near(said, at) || is_extended(request)) {
            Some(request) => request.members.push(at),
            None => {
                let (core, score) = (terms.clone(), OUTRIGHT_SCORE);
                requests.push(Group { members: vec![at], typical: at, core, score, cohesion: 1.0, is_strong: true });
            }
        }
    }
    requests
}
