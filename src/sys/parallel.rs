//! Spreads work over rayon's threads.
//!
//! Rayon's own iterators are compiled anew for each closure, which adds minutes to an install. These hand it boxed
//! tasks, so its part is compiled once. Use rayon itself for what they cannot say.

use std::mem::take;

use rayon::prelude::*;

/// Enough for a thread that finishes early to find more to do.
const BATCHES_PER_THREAD: usize = 16;

type Task<'a> = Box<dyn FnOnce() + Send + 'a>;

fn run_all(tasks: Vec<Task>) {
    tasks.into_par_iter().with_max_len(1).for_each(|task| task());
}

fn run_both(first: Task, second: Task) {
    rayon::join(first, second);
}

/// Runs both, at the same time if a thread is free.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    let (mut a, mut b) = (None, None);
    run_both(Box::new(|| a = Some(first())), Box::new(|| b = Some(second())));
    a.zip(b).expect("both have run")
}

/// Lets another thread free a large value, so that the answer does not wait for that.
pub fn drop_later(value: impl Send + 'static) {
    rayon::spawn(move || drop(value));
}

/// The adapters before one of these run on the calling thread. Results are in the order of the items.
pub trait InParallel: Iterator<Item: Send> + Sized {
    fn par_map<U: Send>(self, map: impl Fn(Self::Item) -> U + Sync) -> Vec<U> {
        in_batches(self.collect(), &|item, results| results.push(map(item)))
    }

    /// `map` may return an `Option` too.
    fn par_flat_map<R: IntoIterator<Item: Send>>(self, map: impl Fn(Self::Item) -> R + Sync) -> Vec<R::Item> {
        in_batches(self.collect(), &|item, results| results.extend(map(item)))
    }

    fn par_filter(self, keep: impl Fn(&Self::Item) -> bool + Sync) -> Vec<Self::Item> {
        self.par_flat_map(|item| keep(&item).then_some(item))
    }

    fn par_for_each(self, act: impl Fn(Self::Item) + Sync) {
        self.par_map(act);
    }
}

impl<I: Iterator<Item: Send>> InParallel for I {}

fn in_batches<T: Send, U: Send>(mut items: Vec<T>, add: &(dyn Fn(T, &mut Vec<U>) + Sync)) -> Vec<U> {
    let size = items.len().div_ceil(BATCHES_PER_THREAD * rayon::current_num_threads());
    // Taking from the end moves no other item, so the last batch comes first.
    let mut batches = Vec::new();
    while !items.is_empty() {
        batches.push((items.split_off(items.len().saturating_sub(size)), Vec::new()));
    }
    let mut tasks = Vec::<Task>::new();
    for (items, results) in batches.iter_mut().rev() {
        tasks.push(Box::new(move || {
            for item in take(items) {
                add(item, results);
            }
        }));
    }
    run_all(tasks);
    let mut all = Vec::with_capacity(batches.iter().map(|(_, results)| results.len()).sum());
    for (_, results) in batches.iter_mut().rev() {
        all.append(results);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_is_done_once_and_in_order() {
        for count in [0, 1, 2, 33, 1_001] {
            let odd_twice = |number: usize| [number; 2].into_iter().filter(|number| number % 2 == 1);
            assert_eq!((0..count).par_flat_map(odd_twice), Vec::from_iter((0..count).flat_map(odd_twice)), "{count}");
        }
    }
}
