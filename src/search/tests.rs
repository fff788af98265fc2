use std::fs;

use proptest::prelude::*;

use super::*;
use crate::{
    store::Setup,
    text::note::{
        Note,
        language::Language,
        tests::{awkward_text, seeded},
        words::Analysers,
    },
};

fn scores(store: &Store, index: &Index) -> Vec<(String, f64)> {
    let query = Query { text: "apple berry the cherry n1".into(), limit: 99, ..Query::default() };
    let results = Search::run(store, index, &Ranking::load(store), &query).unwrap().report().results;
    results.into_iter().map(|hit| (hit.note.path, hit.score)).collect()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn an_updated_index_scores_exactly_like_a_fresh_one(rounds in prop::collection::vec(prop::collection::vec((0..12_u8, 0..4_u8, "((apple|berry|cherry|the|\n# ) ){0,12}"), 1..8), 2..7)) {
        let home = tempfile::tempdir().unwrap();
        let mut setup = Setup::in_home(home.path());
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
            prop_assert_eq!(&scores(&store, &Index::open(&store, &|_, _| {}).unwrap()), &expected, "with changes in memory");
            if round % 3 != 2 {
                Index::commit_all(&store).unwrap();
                prop_assert_eq!(&scores(&store, &Index::open(&store, &|_, _| {}).unwrap()), &expected, "once committed");
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn passages_hold_every_word_once_and_any_text_can_be_indexed(text in awkward_text(), other in "(\\PC|[0-9]{1,4}|[-./ ]|May|d'é){0,40}", times in 1..40_usize) {
        let note = Note::parse([text, other.clone()].concat().repeat(times).into());
        let solid = |text: &str| text.split_whitespace().collect::<String>();
        let joined: String = passages::split(&note).into_iter().map(|span| solid(&note.text()[span])).collect();
        prop_assert_eq!(joined, solid(note.body()));
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(&Setup::in_home(home.path())).unwrap();
        let drafts = [(store.trunk().note("a.md"), Some(note))].into_iter().collect();
        Index::default().with_drafts(&store, drafts).unwrap();
        for language in Language::all() {
            Analysers::default().of(language).terms(&other, &mut |term| assert!(other.get(term.span).is_some()));
        }
    }
}
