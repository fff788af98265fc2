use std::fs;

use proptest::prelude::*;

use super::*;
use crate::{note::tests::seeded, store::Setup};

fn scores(store: &Store, index: &Index) -> Vec<(String, f64)> {
    let query = Query { text: "apple berry the cherry n1".into(), limit: 99, ..Query::default() };
    let results = Search::run(store, index, &Ranking::parse("{}"), &query).unwrap().report().results;
    results.into_iter().map(|hit| (hit.note.path, hit.score)).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn an_updated_index_scores_exactly_like_a_fresh_one(rounds in prop::collection::vec(prop::collection::vec((0..12_u8, 0..4_u8, "((apple|berry|cherry|the|\n# ) ){0,12}"), 1..8), 2..7)) {
        let home = tempfile::tempdir().unwrap();
        let (mut setup, mut held) = (Setup::in_home(home.path()), Index::default());
        let file = |number: u8| setup.paths.trunk().join(format!("n{number}.md"));
        let files: Vec<_> = (0..13).map(file).collect();
        fs::create_dir_all(setup.paths.trunk()).unwrap();
        let store = Store::open(&setup).unwrap();
        for (round, edits) in rounds.into_iter().enumerate() {
            for (number, action, text) in edits {
                let (file, next) = (&files[usize::from(number)], &files[usize::from(number) + 1]);
                drop(match action { 0 => fs::remove_file(file), 1 => fs::rename(file, next), _ => fs::write(file, text) });
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
            setup.paths.cache = home.path().join(format!("fresh-{round}"));
            let fresh = Store::open(&setup).unwrap();
            let expected = scores(&fresh, &Index::open(&fresh, &|_, _| {}).unwrap());
            prop_assert_eq!(&scores(&store, &Index::open(&store, &|_, _| {}).unwrap()), &expected);
            held = held.refresh(&store, &|_, _| {}).unwrap();
            prop_assert_eq!(&scores(&store, &held), &expected);
        }
    }
}
