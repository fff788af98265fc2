//! What tells one item or row from its neighbours, and how two versions of an item with sub-items come together.

use crate::text::{
    document::{
        BlockKind, blocks,
        history::is_dated_entry,
        keys::{normalise, sentence_key},
        markdown::{is_pointer, strip_bullet},
    },
    lexicon::{STRUCTURE, WordList},
};

static EMPTY_LABELS: WordList = STRUCTURE.list("empty_labels");

const MAX_LABEL: usize = 80;

/// What a fact opens with to name its subject: a bold label, words before a colon or dash, a pointer's target, or a
/// row's first cell.
pub fn label(kind: BlockKind, text: &str) -> Option<String> {
    let line = strip_bullet(text.lines().next()?);
    let line = ["[ ] ", "[x] "].iter().find_map(|tick| line.strip_prefix(tick)).unwrap_or(line);
    let label = match kind {
        BlockKind::Row => line.trim_start_matches('|').split('|').next()?,
        BlockKind::Item if is_pointer(&format!("- {line}")) => line.split_once("](")?.1.split(')').next()?,
        BlockKind::Item | BlockKind::Paragraph => match line.strip_prefix("**") {
            Some(bold) => bold.split_once("**")?.0,
            None => {
                let is_outside_code = |end: &usize| line[..*end].matches('`').count().is_multiple_of(2);
                let ends = [": ", "：", " — ", " – ", " - ", " → "].into_iter().filter_map(|mark| line.find(mark));
                &line[..ends.filter(is_outside_code).min()?]
            }
        },
        _ => return None,
    };
    let key = sentence_key(label.trim().trim_end_matches([':', '：']));
    let is_an_entry = is_dated_entry(&key);
    (key.contains(char::is_alphanumeric) && label.len() <= MAX_LABEL && !is_an_entry && !EMPTY_LABELS.contains(&key))
        .then_some(key)
}

/// An item's own text, and then each of its direct sub-items with all that is under that.
pub fn parts(item: &str) -> Vec<&str> {
    let blocks = blocks(item);
    let mut nested = blocks.iter().filter(|block| block.kind == BlockKind::Item && block.span.start > 0).peekable();
    let depth = nested.peek().map_or(0, |first| first.indent());
    let direct = nested.filter(|block| block.indent() <= depth).map(|block| block.span.start);
    let starts = Vec::from_iter(std::iter::once(0).chain(direct));
    let ends = starts.iter().skip(1).copied().chain([item.len()]);
    starts.iter().zip(ends).map(|(start, end)| item[*start..end].trim_end()).collect()
}

pub fn part_key(part: &str) -> String {
    normalise(part, BlockKind::Item)
}

/// Their parts that neither mine nor the base has.
pub fn new_parts<'a>(mine: &str, base: Option<&str>, theirs: &'a str) -> Vec<&'a str> {
    let known: Vec<_> = parts(mine).into_iter().chain(base.into_iter().flat_map(parts)).map(part_key).collect();
    parts(theirs).into_iter().filter(|part| !known.contains(&part_key(part))).collect()
}

/// My item with their new sub-items, each after the one that it follows in theirs. Their own text, if that is new
/// too, is an item after mine.
pub fn joined(mine: &str, base: Option<&str>, theirs: &str) -> String {
    let (mut all, their_parts, new) =
        (Vec::from_iter(parts(mine).into_iter().map(str::to_owned)), parts(theirs), new_parts(mine, base, theirs));
    let indent = |part: &str| part.len() - part.trim_start().len();
    let own_indent = all.get(1).map(|part| part[..indent(part)].to_owned());
    let mut next = 1;
    for part in &their_parts[1..] {
        if !new.contains(part) {
            next = all.iter().position(|own| part_key(own) == part_key(part)).map_or(next, |at| at + 1);
            continue;
        }
        let theirs = &part[..indent(part)];
        let lines = part.lines().map(|line| match (line.strip_prefix(theirs), &own_indent) {
            (Some(rest), Some(own)) => format!("{own}{rest}"),
            _ => line.to_owned(),
        });
        all.insert(next, Vec::from_iter(lines).join("\n"));
        next += 1;
    }
    all.extend(new.first().filter(|part| **part == their_parts[0]).map(|own| (*own).to_owned()));
    all.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_name_a_subject_and_not_a_day_or_a_remark() {
        let of = |text| label(BlockKind::Item, text);
        assert_eq!(of("- **Stats**: packed"), of("* Stats: a plain class"));
        assert_eq!(of("- [Pool](pool.md) — old"), of("- [The pool](pool.md): new"));
        assert_eq!([of("- 2026-01-02: shipped"), of("- **Note:** slow"), of("- Run `a: b` first")], [None, None, None]);
    }

    #[test]
    fn sub_items_join_in_their_place_with_my_indent() {
        let (mine, theirs) =
            ("- Deploy\n    - build\n    - mine", "- Deploy\n  - build\n  - sign\n    - twice\n  - dropped");
        assert_eq!(
            joined(mine, Some("- Deploy\n  - dropped"), theirs),
            "- Deploy\n    - build\n    - sign\n      - twice\n    - mine"
        );
    }
}
