//! Draws the queue: a line that counts what waits, and the rows.

use super::{
    card,
    rows::{self, Entry, Group, GroupKind, ReviewItem},
    state::{Pane, ReviewTab},
};
use crate::{
    checks::gate::losses::Subject,
    ops::review::{
        authors::{Author, Via},
        changes::{CardItem, Outside, Tally},
    },
    store::RootKind,
    sys::display::{clip, count, grouped},
    text::note::plain,
    tui::prelude::*,
};

/// From this width on, the list stands beside the diff and still leaves it two columns.
const WIDE: u16 = 170;
const LIST_WIDTH: u16 = 56;
/// From this width on, a card's row names its author.
const WITH_AUTHORS: usize = 100;

/// Returns the space that is left for the selected row.
pub fn draw(tab: &ReviewTab, context: &Context, screen: &mut Screen, mut area: Rect) -> Rect {
    if !context.snapshot.changes.changes.is_empty() {
        let top;
        [top, area] = cut_top(area, 1);
        screen.put(top, tally(context, top.width.into()));
    }
    // Once the person is reading, the list only says where they are.
    let most = match tab.item(context) {
        _ if tab.pane != Pane::Items => area.height / 12,
        Some(ReviewItem::Proposal(_)) => (area.height / 4).saturating_sub(2),
        _ => (area.height * 2 / 5).saturating_sub(2),
    };
    let [rest, list] = if area.width >= WIDE {
        cut_right(area, LIST_WIDTH)
    } else {
        cut_bottom(area, tab.entries.len().min(most.max(1).into()) as u16 + 2)
    };
    let title = format!("Waiting: {}", grouped(rows::waiting(&context.snapshot)));
    let is_on_card = matches!(tab.item(context), Some(ReviewItem::Card(..)));
    let inner = screen.panel(list, &title, Emphasis::when(tab.pane == Pane::Items && !is_on_card));
    tab.items.draw(screen, inner, Emphasis::On, |at, width| [row(tab, context, &tab.entries[at], width)]);
    rest
}

/// `2 rules lost · 3 to compare · 31 routine`, as far as it fits.
fn tally(context: &Context, width: usize) -> Line<'static> {
    let (theme, queue, all) = (context.theme(), &context.snapshot.queue, &context.snapshot.changes.changes);
    let Tally { lost, notes, to_compare, added, tools, descriptions, excluded, facts } = Tally::unwatched(all);
    let commits = queue.git.iter().filter(|row| row.author.via == Via::Commit).count();
    let (pulls, routine) = (queue.git.len() - commits, queue.routine.len());
    let parts = [
        (lost, format!("{} lost", count(lost, "rule")), theme.bad.bold()),
        (notes, format!("{} gone", count(notes, "note")), theme.bad),
        (excluded, format!("{excluded} switched off"), theme.bad),
        (to_compare, format!("{to_compare} to compare"), theme.warn),
        (added, format!("{} added", count(added, "rule")), theme.warn),
        (tools, format!("{tools} with new tools"), theme.warn),
        (descriptions, count(descriptions, "description"), theme.warn),
        (facts, count(facts, "fact"), Style::new()),
        (pulls, count(pulls, "pull"), Style::new()),
        (commits, count(commits, "commit"), Style::new()),
        (routine, format!("{} routine", grouped(routine)), Style::new()),
    ];
    let mut line = Line::default();
    for (_, words, style) in parts.into_iter().filter(|(number, ..)| *number > 0) {
        let gap = text(if line.spans.is_empty() { " " } else { " · " }, theme.muted);
        if line.width() + gap.width() + words.len() > width {
            break;
        }
        line.extend([gap, text(words, style)]);
    }
    line
}

fn row(tab: &ReviewTab, context: &Context, entry: &Entry, width: usize) -> Line<'static> {
    let theme = context.theme();
    let column = |word: &str, style| text(format!("{word:<10} "), style);
    match entry.item(&context.snapshot) {
        Some(ReviewItem::Card(outside, card)) => {
            let (label, style) = card::label(theme, card);
            let words = match card {
                CardItem::Loss(lost) if lost.loss.subject == Subject::Note => {
                    format!("{}, with {}", outside.step.note.path, lost.loss.summary)
                }
                _ => plain::line(&card.opening()),
            };
            let verdict = card.opinion().map(|opinion| format!("model: {}", opinion.verdict.label()));
            if entry.within().is_some() {
                let left = vec![raw("    "), column(label, style), raw(words)];
                return spread(left, text(verdict.unwrap_or_default(), theme.muted), width);
            }
            let mut place = verdict.map(|verdict| verdict + " · ").unwrap_or_default() + &project_of(context, outside);
            if let Some(author) = card.by().filter(|_| width >= WITH_AUTHORS) {
                place += &format!(" · {}, {}", author.name(), context.store().clock.ago(author.time));
            }
            spread(vec![column(label, style), raw(words)], text(place, theme.muted), width)
        }
        Some(ReviewItem::Proposal(assessed)) => {
            let summary = assessed.summary();
            let style = if summary.blocking > 0 || summary.stale { theme.warn } else { theme.muted };
            let left = vec![column(summary.kind.label(), theme.accent), raw(&summary.title)];
            spread(left, text(summary.status(), style), width)
        }
        Some(ReviewItem::Group(group)) => {
            let fold = text(if tab.unfolded_groups.contains(&group.key()) { "▾ " } else { "▸ " }, theme.accent);
            let GroupKind::By(author) = &group.kind else { return vec![fold, raw(&group.summary)].into() };
            let project = group.members(&context.snapshot).next().map(|outside| project_of(context, outside));
            let remark = format!("{} · {}", group.summary, project.unwrap_or_default());
            spread(vec![fold, raw(git_title(author))], text(remark, theme.muted), width)
        }
        Some(ReviewItem::Outside(outside)) => {
            let kind = text(format!("  {:<8}", outside.step.kind().label()), theme.accent);
            vec![kind, raw(context.store().label(&outside.step.note))].into()
        }
        None => Line::default(),
    }
}

/// The project of a note or, if it has none, where it holds.
fn project_of(context: &Context, outside: &Outside) -> String {
    let (store, note) = (context.store(), &outside.step.note);
    let project = store.projects.open.iter().find(|project| store.belongs_to(note, project));
    let is_global = store.root(&note.root).is_ok_and(|root| root.kind == RootKind::Global);
    let otherwise = || if is_global { "all projects".into() } else { store.group_label(note) };
    clip(&project.map_or_else(otherwise, |project| project.id.clone()), 20).into_owned()
}

fn git_title(author: &Author) -> String {
    let name = if author.via == Via::Commit { "your commit" } else { author.name() };
    author.summary.as_ref().map_or(name.into(), |summary| format!("{name}, {summary}"))
}

/// What a group is, for the title of its diff.
pub fn group_title(context: &Context, group: &Group) -> String {
    group.author().map_or_else(|| group.summary.clone(), |author| author.describe(context.store().clock))
}
