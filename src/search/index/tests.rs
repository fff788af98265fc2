use std::{fs, path::PathBuf, time::Duration};

use super::*;
use crate::{search::cache, store::Setup};

/// A store whose notes are all committed, and the folder of its index.
fn committed(home: &tempfile::TempDir, notes: &[(&str, &str)]) -> (Store, PathBuf) {
    let setup = Setup::in_home(home.path());
    fs::create_dir_all(setup.paths.trunk()).unwrap();
    for (name, text) in notes {
        fs::write(setup.paths.trunk().join(name), text).unwrap();
    }
    std::thread::sleep(Duration::from_millis(30));
    let store = Store::open(&setup).unwrap();
    Index::commit_all(&store).unwrap();
    let folder = cache::index_folder(&cache::root_folder(&store, store.trunk()));
    (store, folder)
}

fn notes_with(store: &Store, term: &str) -> Vec<String> {
    let index = Index::open(store, &|_, _| {}).unwrap();
    let mut paths: Vec<_> = index.postings(term).map(|(_, document, _)| document.path.clone()).collect();
    paths.sort();
    paths
}

#[test]
fn a_tag_is_one_term_although_it_has_a_space() {
    let home = tempfile::tempdir().unwrap();
    let (store, _) = committed(&home, &[("a.md", "---\ntags: [\"red fox\"]\n---\nhen"), ("b.md", "red fox")]);
    assert_eq!(notes_with(&store, &document::tag_term("red fox")), ["a.md"]);
    assert_eq!(notes_with(&store, "fox"), ["a.md", "b.md"]);
}

#[test]
fn a_busy_writer_leaves_the_answer_to_memory() {
    let home = tempfile::tempdir().unwrap();
    let (store, folder) = committed(&home, &[("a.md", "fox"), ("b.md", "fox")]);
    let lock = fs::File::open(folder.parent().unwrap()).unwrap();
    lock.lock().unwrap();
    fs::write(store.trunk().dir.join("a.md"), "hen").unwrap();
    std::thread::sleep(Duration::from_millis(30));

    Index::commit_all(&store).unwrap();
    assert_eq!(RootState::read(&store, 0).changes(), 1, "nothing was committed");
    assert_eq!(notes_with(&store, "fox"), ["b.md"]);
    assert_eq!(notes_with(&store, "hen"), ["a.md"]);

    lock.unlock().unwrap();
    Index::commit_all(&store).unwrap();
    assert_eq!(RootState::read(&store, 0).changes(), 0);
}

#[test]
fn damage_to_any_byte_of_any_file_changes_no_answer() {
    let home = tempfile::tempdir().unwrap();
    let (store, folder) = committed(&home, &[("a.md", "red fox"), ("b.md", "fox"), ("c.md", "hen")]);
    for name in files::all_names_in(&folder).collect::<Vec<_>>() {
        let file = folder.join(&name);
        let whole = fs::read(&file).unwrap();
        let mut damaged = vec![Vec::new(), whole[..whole.len() / 2].to_vec()];
        for at in (0..whole.len()).step_by(1 + whole.len() / 40) {
            let mut flipped = whole.clone();
            flipped[at] ^= 1;
            damaged.push(flipped);
        }
        for (attempt, bytes) in damaged.into_iter().enumerate() {
            fs::write(&file, bytes).unwrap();
            assert_eq!(notes_with(&store, "fox"), ["a.md", "b.md"], "{name}, attempt {attempt}");
        }
        fs::write(&file, whole).unwrap();
    }
}

#[test]
fn a_damaged_index_is_rebuilt_by_the_next_commit() {
    let home = tempfile::tempdir().unwrap();
    let (store, folder) = committed(&home, &[("a.md", "fox")]);
    fs::write(folder.join("meta.json"), "{").unwrap();
    assert_eq!(RootState::read(&store, 0).changes(), 1);
    Index::commit_all(&store).unwrap();
    assert_eq!(RootState::read(&store, 0).changes(), 0);
}
