//! Whatever is run with nothing approved, no agent loses a rule and no private word gains a reader.
//!
//! A seed makes a `world`, and picks the `steps` that are run in it. The `judge` asks git, the bundle and the remote,
//! and has its own model of what agents load. `BRAIN_FUZZ=10` runs ten times the seeds, and `BRAIN_SEED=7` just one.

mod judge;
mod steps;
mod world;

use self::{judge::Verdict, world::World};

const SEEDS: u64 = 16;
const STEPS: usize = 9;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ (mixed >> 31)) as usize % limit
    }

    fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}

/// How many steps wrote something, or else what went wrong and the steps that led there.
fn run(seed: u64, fault: Option<&str>) -> Result<usize, String> {
    let mut random = Random(seed);
    let mut world = World::generate(&mut random, seed);
    world.home.env.extend(fault.map(|fault| ("BRAIN_FAULT".into(), fault.into())));
    let (mut verdict, mut log, mut written) = (Verdict::of(&world), vec![world.description.clone()], 0);
    assert!(verdict.has_rules(), "seed {seed} planted no rule that an agent gets");
    for _ in 0..STEPS {
        let step = steps::take_one(&mut world, &mut random);
        log.push(format!("{} ({})", step.command, if step.has_written { "written" } else { "not written" }));
        if !step.has_written {
            continue;
        }
        written += 1;
        let next = Verdict::of(&world);
        if let Some(harm) = verdict.harm_in(&next, step.narrows) {
            return Err(format!("seed {seed}: {harm}, after:\n  {}", log.join("\n  ")));
        }
        verdict = next;
    }
    Ok(written)
}

fn number_in(variable: &str) -> Option<u64> {
    std::env::var(variable).ok()?.parse().ok()
}

fn run_seeds(remainder: u64) {
    let all = 0..SEEDS * number_in("BRAIN_FUZZ").unwrap_or(1);
    let seeds = number_in("BRAIN_SEED").map_or(all, |seed| seed..seed + 1).filter(|seed| seed % 2 == remainder);
    let outcomes: Vec<_> = seeds.map(|seed| run(seed, None)).collect();
    let harms: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.clone().err()).collect();
    assert!(harms.is_empty(), "{}", harms.join("\n"));
    // Refusing everything would be safe too.
    let written: usize = outcomes.iter().flatten().sum();
    assert!(outcomes.len() < 2 || 3 * written >= outcomes.len() * STEPS, "only {written} steps wrote anything");
}

#[test]
fn no_unapproved_write_does_harm_with_even_seeds() {
    run_seeds(0);
}

#[test]
fn no_unapproved_write_does_harm_with_odd_seeds() {
    run_seeds(1);
}

#[test]
fn without_the_check_of_effects_rules_are_lost_and_words_get_out() {
    let mut unseen = vec!["lost", "can read"];
    for harm in (0..4 * SEEDS).filter_map(|seed| run(seed, Some("no-effects")).err()) {
        unseen.retain(|kind| !harm.lines().next().unwrap().contains(kind));
        if unseen.is_empty() {
            return;
        }
    }
    panic!("the judge never said: {unseen:?}");
}
