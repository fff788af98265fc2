//! A logistic regression over some classes, fitted by AdaGrad. Nothing in it is random, so the same labels give the same weights.

use std::collections::{BTreeMap, BTreeSet};

use crate::sys::hash::Hash;

/// Each repository is scored by a model that was fitted to the other folds.
pub const FOLDS: u64 = 5;
/// How many examples lie between two looks at the weights, for their mean.
const SAMPLE_EVERY: usize = 1000;

pub struct Example<Feature, const CLASSES: usize> {
    pub repository: String,
    pub features: Vec<(Feature, f32)>,
    /// The share of each class in its label.
    pub wanted: [f64; CLASSES],
    pub weight: f64,
}

pub struct Plan {
    pub rounds: usize,
    pub rate: f64,
    /// How strongly each use of a feature pulls its weights towards 0.
    pub penalty: f64,
    /// A feature of fewer repositories would only learn their names.
    pub min_repositories: usize,
}

/// Goes by the owner, since one person's repositories often share their text.
pub fn fold_of(repository: &str) -> u64 {
    Hash::of(repository.split('/').next().unwrap_or_default()).number() % FOLDS
}

/// For each feature, its weight for each class.
pub fn fit<'a, Feature: Ord + Copy + 'a, const CLASSES: usize>(
    examples: impl Iterator<Item = &'a Example<Feature, CLASSES>>,
    plan: &Plan,
) -> Vec<(Feature, [f64; CLASSES])> {
    let mut examples = Vec::from_iter(examples.enumerate());
    examples.sort_by_cached_key(|(at, _)| Hash::of(at.to_string()));
    let mut holders = BTreeMap::<_, BTreeSet<_>>::new();
    for (_, example) in &examples {
        for (feature, _) in &example.features {
            holders.entry(*feature).or_default().insert(&example.repository);
        }
    }
    holders.retain(|_, repositories| repositories.len() >= plan.min_repositories);
    let kept = Vec::from_iter(holders.into_keys());
    let known = |(feature, value): &(Feature, f32)| Some((kept.binary_search(feature).ok()?, f64::from(*value)));
    let rows =
        Vec::from_iter(examples.iter().map(|(_, it)| (it, Vec::from_iter(it.features.iter().filter_map(known)))));

    let (mut weights, mut squares) = (vec![[0.0_f64; CLASSES]; kept.len()], vec![[1.0_f64; CLASSES]; kept.len()]);
    // The last examples seen pull the weights their way, so the answer is the mean over the second half of the rounds.
    let (mut sums, mut samples) = (weights.clone(), 0.0);
    for round in 0..plan.rounds {
        for (row, (example, features)) in rows.iter().enumerate() {
            if round >= plan.rounds / 2 && row % SAMPLE_EVERY == 0 {
                sums.as_flattened_mut().iter_mut().zip(weights.as_flattened()).for_each(|(sum, weight)| *sum += weight);
                samples += 1.0;
            }
            let odds: [f64; CLASSES] = std::array::from_fn(|class| {
                features.iter().map(|(at, value)| weights[*at][class] * value).sum::<f64>().exp()
            });
            let total: f64 = odds.iter().sum();
            for (at, value) in features {
                for class in 0..CLASSES {
                    let error = (odds[class] / total - example.wanted[class]) * example.weight;
                    let slope = error * value + plan.penalty * weights[*at][class];
                    squares[*at][class] += slope * slope;
                    weights[*at][class] -= plan.rate * slope / squares[*at][class].sqrt();
                }
            }
        }
    }
    kept.into_iter().zip(sums.into_iter().map(|sum| sum.map(|sum| sum / samples))).collect()
}
