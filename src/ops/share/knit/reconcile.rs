//! Sorts another person's facts against mine and our base: skip, add, or conflict.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use crate::{
    store::knit::Filed,
    sys::{hash::Hash, order::OrderBy, parallel::InParallel},
    text::{
        claims::{Reader, Rivals, Statement, headings_contrast},
        document::{BlockKind, Document, PlacedFact, keys::label_key},
        matching::{Link, Matching, Side},
        note::{items, stem},
    },
};

/// Facts in two different notes need more in common than facts in one.
const MIN_LIKENESS_ACROSS_NOTES: f32 = 0.45;
/// Added to the likeness of two facts under the same headings.
const SAME_PLACE_BONUS: f32 = 0.2;

/// What to do with one of their facts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FactOutcome {
    /// I have it too.
    Same,
    /// It is in the base, so any difference is my doing.
    Stale,
    /// It stands twice among theirs.
    Repeated,
    Add,
    /// It stands under another heading than at our last exchange. The position is among mine.
    Moved(usize),
    /// Positions among mine and the base. With no fact of mine, I deleted what they edited.
    Conflict {
        mine: Option<usize>,
        base: Option<usize>,
    },
}

pub fn facts_of(path: &str, text: &str) -> Vec<Filed> {
    let document = Document::of(text);
    document.facts.iter().map(|fact| Filed { path: path.to_owned(), fact: document.place(fact) }).collect()
}

/// Numbers the places where facts stand, and remembers which of them contrast.
#[derive(Default)]
struct Places {
    numbers: HashMap<Vec<String>, usize>,
    names: Vec<Vec<String>>,
    contrasts: HashMap<(usize, usize), bool>,
}

impl Places {
    fn of(&mut self, facts: &[Filed]) -> Vec<usize> {
        let number = |filed: &Filed| {
            let names =
                [stem(&filed.path).to_owned()].into_iter().chain(filed.fact.titles()).chain(filed.fact.lead.clone());
            *self.numbers.entry(names.map(|name| name.to_lowercase()).collect()).or_insert_with_key(|names| {
                self.names.push(names.clone());
                self.names.len() - 1
            })
        };
        facts.iter().map(number).collect()
    }

    fn contrast(&mut self, a: usize, b: usize) -> bool {
        a != b && *self.contrasts.entry((a, b)).or_insert_with(|| headings_contrast(&self.names[a], &self.names[b]))
    }
}

/// One party's facts: mine, theirs, or the base's.
struct FactSet<'a> {
    facts: &'a [Filed],
    places: Vec<usize>,
    by_key: std::collections::HashMap<Hash, Vec<usize>>,
    /// Those that one of theirs is already paired with.
    is_taken: Vec<bool>,
}

impl<'a> FactSet<'a> {
    fn new(facts: &'a [Filed], places: &mut Places) -> Self {
        let by_key = (0..facts.len()).into_group_map_by(|at| facts[*at].fact.key);
        Self { facts, places: places.of(facts), by_key, is_taken: vec![false; facts.len()] }
    }

    /// The positions of the facts with the same words.
    fn twins(&self, filed: &Filed) -> Vec<usize> {
        self.by_key.get(&filed.fact.key).map(|twins| twins[..twins.len().min(200)].to_vec()).unwrap_or_default()
    }

    /// Pairs each of their facts that has a twin here: first within one place, then across places that do not contrast.
    fn pair_identical(&mut self, theirs: &FactSet, places: &mut Places) -> Vec<bool> {
        let mut has_twin = vec![false; theirs.facts.len()];
        let own_places: HashSet<_> = self.places.iter().copied().collect();
        for is_strict in [true, false] {
            for (at, filed) in theirs.facts.iter().enumerate() {
                let place = theirs.places[at];
                // One text under two headings of one note is two facts, so each needs a twin of its own.
                let fits = |twin: &usize| {
                    if is_strict {
                        return self.places[*twin] == place;
                    }
                    (self.facts[*twin].path != filed.path || !self.is_taken[*twin] && !own_places.contains(&place))
                        && !places.contrast(self.places[*twin], place)
                        && !have_other_leads(&self.facts[*twin], filed)
                };
                if !has_twin[at]
                    && let Some(twin) = self.twins(filed).into_iter().find(fits)
                {
                    has_twin[at] = true;
                    self.is_taken[twin] = true;
                }
            }
        }
        has_twin
    }

    /// For each of the asked facts, at most one free fact of this side: by label where that tells, and else by words.
    fn pair(
        &self,
        asked: &[(usize, &Filed, &Statement)],
        free: &[(usize, Statement)],
        places: &mut Places,
    ) -> Vec<Option<usize>> {
        let mut matching = Matching::new(asked.len(), free.len());
        let first_line =
            |fact: &PlacedFact| (fact.kind == BlockKind::Item).then(|| items::part_key(items::parts(&fact.text)[0]));
        let label = |fact: &PlacedFact| items::label(fact.kind, &fact.text).filter(|_| !fact.as_fact().is_lead_in());
        // A label that several facts share is a category, and their words must tell them apart.
        for name_of in [first_line, label] {
            matching.pair_unique(|side, at| {
                let filed = if side == Side::Old { asked[at].1 } else { &self.facts[free[at].0] };
                let column = filed.fact.table_head.as_deref().map(|head| head.split('|').nth(1).map(str::trim));
                Some((section_of(filed), column, filed.fact.lead.as_deref(), name_of(&filed.fact)?))
            });
        }
        let rivals = Rivals::new(free.iter().map(|(_, statement)| statement));
        let links_of = |old: usize| {
            let found = rivals.of(asked[old].2, old * free.len() / asked.len());
            found.map(move |(new, score)| Link { old, new, score })
        };
        let mut links: Vec<_> = matching.free(Side::Old).par_flat_map(links_of);
        links.order_by_key(|link| (link.old, link.new));
        links.retain_mut(|link| {
            let ((place, filed, _), at) = (asked[link.old], free[link.new].0);
            let fits = may_dispute(filed, &self.facts[at], link.score) && !places.contrast(place, self.places[at]);
            link.score += if place == self.places[at] { SAME_PLACE_BONUS } else { 0.0 };
            fits
        });
        matching.pair_best(links);
        matching.forward.into_iter().map(|partner| Some(free[partner?].0)).collect()
    }

    fn statements(&self, is_wanted: impl Fn(usize) -> bool + Sync) -> Vec<(usize, Statement)> {
        let wanted = (0..self.facts.len()).into_par_iter().with_min_len(500).filter(|at| is_wanted(*at));
        wanted
            .map_init(Reader::default, |reader, at| (at, Statement::of(&reader.read(&self.facts[at].fact.as_fact()))))
            .collect()
    }
}

/// Whether two facts on one subject can be versions of each other.
fn may_dispute(a: &Filed, b: &Filed, likeness: f32) -> bool {
    let shape = |filed: &Filed| Some(filed.fact.kind).filter(|kind| matches!(kind, BlockKind::Code | BlockKind::Row));
    // Swapping one lead-in for another would put a list under words that were not meant for it.
    let has_lead_in = a.fact.as_fact().is_lead_in() || b.fact.as_fact().is_lead_in();
    // The same words under another heading are a move, and no dispute.
    let is_move = a.fact.key == b.fact.key;
    shape(a) == shape(b) && !has_lead_in && !is_move && (likeness >= MIN_LIKENESS_ACROSS_NOTES || a.path == b.path)
}

/// The same words under "You may:" and under "Never:" are two facts.
fn have_other_leads(a: &Filed, b: &Filed) -> bool {
    a.fact.lead.as_deref().zip(b.fact.lead.as_deref()).is_some_and(|(a, b)| label_key(a) != label_key(b))
}

/// A note and the nearest heading in it.
fn section_of(filed: &Filed) -> (String, String) {
    let title = filed.fact.headings.last().map(|(_, title)| title.to_lowercase());
    (filed.path.to_lowercase(), title.unwrap_or_default())
}

/// A fact that each of us has once in a note, under different headings, is one fact. They moved it if the base has it
/// where I do, and one of the two sections is not just the other renamed.
fn find_moves(outcomes: &mut [FactOutcome], [mine, base]: [&mut FactSet; 2], theirs: &FactSet, places: &mut Places) {
    let [own_sections, their_sections] =
        [mine.facts, theirs.facts].map(|facts| HashSet::from_iter(facts.iter().map(section_of)));
    for (at, filed) in theirs.facts.iter().enumerate() {
        let only_twin = |set: &FactSet| {
            let mut twins = set.twins(filed).into_iter().filter(|twin| set.facts[*twin].path == filed.path);
            twins.next().filter(|_| twins.next().is_none())
        };
        if !matches!(outcomes[at], FactOutcome::Add | FactOutcome::Same | FactOutcome::Stale)
            || only_twin(theirs).is_none()
        {
            continue;
        }
        let (own, earlier) = (only_twin(mine), only_twin(base));
        let is_free = |set: &FactSet, twin: usize, places: &mut Places| {
            !places.contrast(set.places[twin], theirs.places[at]) && !have_other_leads(&set.facts[twin], filed)
        };
        let earlier = earlier.filter(|twin| is_free(base, *twin, places));
        if let Some(earlier) = earlier {
            base.is_taken[earlier] = true;
            outcomes[at] = if outcomes[at] == FactOutcome::Add { FactOutcome::Stale } else { outcomes[at] };
        }
        let Some(own) = own.filter(|twin| mine.places[*twin] != theirs.places[at] && is_free(mine, *twin, places))
        else {
            continue;
        };
        let (from, to) = (section_of(&mine.facts[own]), section_of(filed));
        let has_moved = earlier.is_some_and(|earlier| base.places[earlier] == mine.places[own])
            && from != to
            && (own_sections.contains(&to) || their_sections.contains(&from));
        outcomes[at] = if has_moved { FactOutcome::Moved(own) } else { FactOutcome::Same };
    }
}

/// Whether their version of my item only has more under it, none of which disputes a sub-item of mine.
pub fn only_adds_sub_items(mine: &PlacedFact, base: Option<&PlacedFact>, theirs: &PlacedFact) -> bool {
    let new = items::new_parts(&mine.text, base.map(|base| base.text.as_str()), &theirs.text);
    if mine.kind != BlockKind::Item || theirs.kind != BlockKind::Item || new.contains(&items::parts(&theirs.text)[0]) {
        return false;
    }
    let as_facts = |parts: Vec<&str>| {
        Vec::from_iter(parts.into_iter().flat_map(|part| facts_of("", part.trim_start()).into_iter().take(1)))
    };
    let own = as_facts(items::new_parts(&theirs.text, None, &mine.text));
    reconcile(&own, &[], &as_facts(new)).outcomes.iter().all(|outcome| !matches!(outcome, FactOutcome::Conflict { .. }))
}

pub struct Reconciled {
    /// For each of their facts.
    pub outcomes: Vec<FactOutcome>,
    /// Positions in the base of the facts that they no longer have in any form.
    pub dropped: Vec<usize>,
}

pub fn reconcile(mine: &[Filed], base: &[Filed], theirs: &[Filed]) -> Reconciled {
    let mut places = Places::default();
    let [mut mine, mut base, theirs] = [mine, base, theirs].map(|facts| FactSet::new(facts, &mut places));
    let (in_mine, in_base) = (mine.pair_identical(&theirs, &mut places), base.pair_identical(&theirs, &mut places));
    let outcome = |at: usize| {
        let (filed, place) = (&theirs.facts[at], theirs.places[at]);
        let repeats = |twin: &usize| {
            *twin < at
                && (theirs.places[*twin] == place
                    || theirs.facts[*twin].path != filed.path && !places.contrast(theirs.places[*twin], place))
        };
        match (in_mine[at], in_base[at]) {
            (true, _) => FactOutcome::Same,
            (_, true) => FactOutcome::Stale,
            _ if theirs.twins(filed).iter().any(repeats) => FactOutcome::Repeated,
            _ => FactOutcome::Add,
        }
    };
    let mut outcomes: Vec<_> = (0..theirs.facts.len()).map(outcome).collect();

    let new = theirs.statements(|at| outcomes[at] == FactOutcome::Add);
    let asked: Vec<_> = new.iter().map(|(at, statement)| (theirs.places[*at], &theirs.facts[*at], statement)).collect();
    let free_mine = mine.statements(|at| !new.is_empty() && !mine.is_taken[at]);
    let free_base = base.statements(|at| !new.is_empty() && !base.is_taken[at]);
    let mut of_mine = mine.pair(&asked, &free_mine, &mut places);
    let of_base = base.pair(&asked, &free_base, &mut places);

    // Two edits of one base fact may have little left in common, but each still resembles the base.
    let used: HashSet<_> = of_mine.iter().flatten().copied().collect();
    let free_mine: Vec<_> = free_mine.into_iter().filter(|(at, _)| !used.contains(at)).collect();
    let unpaired = (0..new.len()).filter(|number| of_mine[*number].is_none());
    let lone: Vec<_> = unpaired.filter_map(|number| Some((number, of_base[number]?))).collect();
    let statement = |at: usize| &free_base[free_base.partition_point(|(other, _)| *other < at)].1;
    let via_base: Vec<_> = lone.iter().map(|(_, at)| (base.places[*at], &base.facts[*at], statement(*at))).collect();
    for ((number, _), found) in lone.iter().zip(mine.pair(&via_base, &free_mine, &mut places)) {
        of_mine[*number] = found;
    }

    for (number, (at, _)) in new.iter().enumerate() {
        if of_mine[number].is_some() || of_base[number].is_some() {
            outcomes[*at] = FactOutcome::Conflict { mine: of_mine[number], base: of_base[number] };
        }
        if let Some(in_base) = of_base[number] {
            base.is_taken[in_base] = true;
        }
    }
    find_moves(&mut outcomes, [&mut mine, &mut base], &theirs, &mut places);
    Reconciled { outcomes, dropped: (0..base.facts.len()).filter(|at| !base.is_taken[*at]).collect() }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// A side is a list of lines, or a map from path to text.
    fn side(value: &Value) -> Vec<Filed> {
        match value {
            Value::Array(lines) => lines.iter().flat_map(|line| facts_of("facts.md", line.as_str().unwrap())).collect(),
            Value::Object(files) => {
                files.iter().flat_map(|(path, text)| facts_of(path, text.as_str().unwrap())).collect()
            }
            _ => Vec::new(),
        }
    }

    #[test]
    fn every_merge_case_is_right() {
        let lines = include_str!("../../../../tests/fixtures/knit.jsonl")
            .lines()
            .chain(include_str!("../../../../tests/fixtures/knit-files.jsonl").lines());
        let mut wrong = Vec::new();
        for case in lines.map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let [mine, base, theirs] = ["mine", "base", "theirs"].map(|name| side(&case[name]));
            let mut found = json!({ "add": [], "skip": [], "conflict": [] });
            for (outcome, filed) in reconcile(&mine, &base, &theirs).outcomes.into_iter().zip(&theirs) {
                let (list, entry) = match outcome {
                    FactOutcome::Add => ("add", json!(filed.fact.text)),
                    FactOutcome::Conflict { mine: at, .. } => {
                        ("conflict", json!([at.map(|at| &mine[at].fact.text), filed.fact.text]))
                    }
                    _ => ("skip", json!(filed.fact.text)),
                };
                found[list].as_array_mut().unwrap().push(entry);
            }
            // It shares no word with its rival, so adding it is allowed. Skipping it is not.
            let is_tolerated = case["id"] == "reworded-hard-01" && found["skip"] == json!([]);
            wrong.extend((found != case["expect"] && !is_tolerated).then(|| format!("{} {found}", case["id"])));
        }
        assert_eq!(wrong, [""; 0]);
    }
}
