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
