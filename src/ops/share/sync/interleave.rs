//! Joins two versions of a note that have no common past, such as two machines' own `MEMORY.md` at a first sync.

use std::ops::Range;

use crate::{
    sys::order::OrderBy,
    text::{
        diff,
        document::{BlockKind, Document, Frontmatter},
        note::{Edit, links::edited},
    },
};

/// A heading or a fact.
struct Piece<'a> {
    kind: BlockKind,
    span: Range<usize>,
    /// What stands between the piece before and this one: blank lines, or a table's header.
    gap: &'a str,
    table_head: Option<&'a str>,
    /// The same for the same words under the same heading.
    key: String,
}

fn pieces(text: &str) -> Vec<Piece<'_>> {
    let document = Document::of(text);
    let headings = document.headings.iter().map(|it| (BlockKind::Heading, it.span.clone(), None, None));
    let facts = document.facts.iter().map(|it| (it.kind, it.span.clone(), it.table_head, it.headings.last()));
    let mut all = Vec::from_iter(headings.chain(facts));
    all.order_by_key(|(_, span, ..)| span.start);
    let (mut end, mut pieces) = (Frontmatter::parse(text).end, Vec::new());
    for (kind, span, table_head, heading) in all {
        let key = format!("{heading:?} {}", text[span.clone()].trim_end());
        let gap = text.get(std::mem::replace(&mut end, span.end)..span.start).unwrap_or_default();
        pieces.push(Piece { kind, span, gap, table_head, key });
    }
    pieces
}

/// Ours, with each piece that only they have put in beside the neighbours that it has there.
pub fn interleave(ours: &str, theirs: &str) -> String {
    let ended = |text: &str| text.lines().flat_map(|line| [line, "\n"]).collect::<String>();
    let (ours, theirs) = (ended(ours), ended(theirs));
    let (own, other) = (pieces(&ours), pieces(&theirs));
    let [own_keys, other_keys] = [&own, &other].map(|all| Vec::from_iter(all.iter().map(|piece| piece.key.as_str())));
    let before_heading = |run: &[Piece]| run.iter().take_while(|piece| piece.kind != BlockKind::Heading).count();
    let end_of_first = |count: usize| own[..count].last().map_or(Frontmatter::parse(&ours).end, |last| last.span.end);
    let text_of = |run: &Range<usize>| &theirs[other[run.start].span.start..other[run.end - 1].span.end];
    let mut edits = Vec::new();
    for (mine, yours) in diff::changed_runs(&own_keys, &other_keys).into_iter().filter(|(_, yours)| !yours.is_empty()) {
        let [own_gap, their_gap] = [own.get(mine.end), other.get(yours.end)].map(|it| it.map_or("", |next| next.gap));
        let whole = [other[yours.start].gap, text_of(&yours), their_gap].concat();
        if mine.is_empty() && whole.contains(own_gap.trim()) {
            let at = end_of_first(mine.start);
            edits.push(Edit::new(at..at + own_gap.len(), whole));
            continue;
        }
        // What continues the open section comes before our new sections, and continues a list of ours if it can.
        let split = yours.start + before_heading(&other[yours.clone()]);
        let section = mine.start..mine.start + before_heading(&own[mine.clone()]);
        let list = section.clone().rfind(|at| is_same_list(&own[*at], &other[yours.start]));
        for (run, place) in [(yours.start..split, list.map_or(section.end, |at| at + 1)), (split..yours.end, mine.end)]
        {
            if run.is_empty() {
                continue;
            }
            let (first, last) = (&other[run.start], &other[run.end - 1]);
            let opening = match own[..place].last() {
                Some(above) if is_same_list(above, first) => String::new(),
                None => first.gap.to_owned(),
                _ if first.gap.trim().is_empty() => first.table_head.map_or("\n".into(), |head| format!("\n{head}\n")),
                _ => format!("\n{}", first.gap.trim_start_matches('\n')),
            };
            let needs_blank =
                own.get(place).is_some_and(|below| !below.gap.starts_with('\n') && !is_same_list(last, below));
            let at = end_of_first(place);
            edits.push(Edit::new(
                at..at,
                [opening.as_str(), text_of(&run), if needs_blank { "\n" } else { "" }].concat(),
            ));
        }
    }
    edited(&ours, edits)
}

fn is_same_list(above: &Piece, below: &Piece) -> bool {
    matches!(above.kind, BlockKind::Item | BlockKind::Row)
        && above.kind == below.kind
        && above.table_head == below.table_head
}
