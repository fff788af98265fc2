//! Stable sorting whose code is compiled once.
//!
//! The standard library's sort is compiled anew for each closure, at about 8 KB each. These sort positions with it,
//! and then move the items.

use std::cmp::Ordering;

pub trait OrderBy<T> {
    /// As `sort_by`.
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    /// As `sort_by_key`.
    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

impl<T> OrderBy<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        for (a, b) in swaps_that_sort(self.len(), &mut |a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

pub trait Ordered: Iterator + Sized {
    /// As itertools' `sorted_by_key`.
    fn ordered_by_key<K: Ord>(self, key: impl FnMut(&Self::Item) -> K) -> std::vec::IntoIter<Self::Item> {
        let mut items = Vec::from_iter(self);
        items.order_by_key(key);
        items.into_iter()
    }
}

impl<I: Iterator> Ordered for I {}

fn swaps_that_sort(count: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources = Vec::from_iter(0..count);
    sources.sort_by(|a, b| compare(*a, *b));
    let mut swaps = Vec::new();
    for start in 0..count {
        // Each swap along a cycle puts one item in its place, which is then its own source.
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swaps.push((at, source));
            at = source;
        }
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #[test]
        fn it_orders_as_the_standard_stable_sort(items: Vec<(bool, u8)>) {
            let (mut ours, mut standard) = (items.clone(), items);
            ours.order_by_key(|(_, number)| number / 16);
            standard.sort_by_key(|(_, number)| number / 16);
            assert_eq!(ours, standard);
        }
    }
}
