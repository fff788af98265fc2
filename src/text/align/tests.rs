use super::*;

#[test]
fn a_sentence_is_followed_into_another_file_with_a_score() {
    let files = [
        FileEdit::of("- Be brief.\n- Refunds need a second person. Lunch is at noon.\n", "- Be brief.\n"),
        FileEdit::of("# Money\n", "# Money\n\nLunch is at noon.\nLarge refunds need a second\nperson.\n"),
    ];
    let changes = ChangedClaims::of_each(&files).remove(0);
    let (old, new) = (Sentences::among(&changes.lost), Sentences::among(&changes.gained));
    let alignment = Alignment::new(&old, &new);
    let describe = |at| {
        let (claim, score) = alignment.best(at).unwrap();
        format!("file {}, line {}, {score:.1}", claim.place.file, claim.line)
    };
    assert_eq!(Vec::from_iter((0..old.claims.len()).map(describe)), ["file 1, line 4, 0.8", "file 1, line 3, 1.0"]);
}

#[test]
fn a_sub_item_that_changes_its_parent_is_touched() {
    let edit = FileEdit::of("- Web\n  - port 80\n- Mail\n  - port 25\n", "- Web\n  - port 25\n- Mail\n  - port 80\n");
    assert_eq!(edit.untouched(), [true, false, true, false]);
}

#[test]
fn the_best_link_wins_and_in_order_none_crosses_it() {
    let links = [(0, 1, 0.5), (1, 0, 0.9), (1, 2, 0.6), (2, 2, 0.4)].map(|(old, new, score)| Link { old, new, score });
    let [mut anywhere, mut in_order] = [(); 2].map(|()| Matching::new(3, 3));
    anywhere.pair_best(links);
    in_order.pair_in_order(links);
    assert_eq!(anywhere.forward, [Some(1), Some(0), Some(2)]);
    assert_eq!(in_order.forward, [None, Some(0), Some(2)]);
}
