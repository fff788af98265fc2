//! A proposal that is made of moves: the list to tick, and each agent's load, above the selected move.

use itertools::Itertools;

use super::{
    Action,
    rows::ReviewItem,
    state::{Pane, ReviewTab},
};
use crate::{
    ops::context::load_change::LoadChange,
    ops::inbox::{self, Move, Proposal, ProposalAnswer},
    sys::{
        display::{count, grouped},
        ids::{HunkId, ProposalId},
    },
    tui::prelude::*,
};

/// The selected proposal and move, if it has moves.
pub fn selected<'a>(tab: &'a ReviewTab, context: &'a Context) -> Option<(&'a Proposal, &'a Move)> {
    let ReviewItem::Proposal(assessed) = tab.item(context)? else { return None };
    Some((&assessed.proposal, assessed.proposal.moves.get(tab.moves.selected()?)?))
}

pub fn go(tab: &mut ReviewTab, motion: Motion, context: &Context) -> Command {
    tab.moves.go(motion);
    tab.load(context)
}

/// Returns `None` for an action that works as in any other proposal.
pub fn perform(tab: &mut ReviewTab, action: Action, context: &Context) -> Option<Command> {
    let (proposal, one) = selected(tab, context)?;
    Some(match action {
        Action::Toggle => set_skipped(proposal.id.clone(), one.id.to_string().into(), !one.skipped),
        Action::SwitchView => {
            tab.is_view_switched = !tab.is_view_switched;
            tab.load(context)
        }
        Action::KeepDoubts => {
            let answer = ProposalAnswer::KeepDoubts { id: one.id.clone(), keep: one.skipped || !one.keeps_doubts };
            record(proposal.id.clone(), answer)
        }
        Action::Next => go(tab, Motion::Down, context),
        Action::Previous => go(tab, Motion::Up, context),
        _ => return None,
    })
}

/// Leaves a hunk or a move out of a proposal, or takes it in again.
pub fn set_skipped(proposal: ProposalId, hunk: HunkId, skip: bool) -> Command {
    record(proposal, ProposalAnswer::Skip { hunk, skip })
}

fn record(proposal: ProposalId, answer: ProposalAnswer) -> Command {
    Command::write(Touches::Inbox, move |snapshot| {
        inbox::answer(&snapshot.store, &proposal, vec![answer])?;
        Ok(Command::None)
    })
}

/// Draws the list, and returns the space that is left.
pub fn draw(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect, proposal: &Proposal) -> Rect {
    let (theme, moves) = (context.theme(), &proposal.moves);
    let rows = moves.len().min((area.height * 2 / 5).saturating_sub(2).max(1).into()) as u16;
    let loads = Pager::new(load_rows(theme, &tab.detail.loads));
    let height = loads.height(area.width.saturating_sub(4)).min(usize::from(area.height / 4)) as u16;
    let [above, rest] = cut_top(area, rows + height + 2);
    let title = format!("{} of {}", moves.iter().filter(|one| !one.skipped).count(), count(moves.len(), "move"));
    let [inner, foot] = cut_bottom(screen.panel(above, &title, Emphasis::when(tab.pane == Pane::Diff)), height);
    loads.draw(screen, foot);
    tab.moves.draw(screen, inner, Emphasis::On, |at, width| {
        let one = &moves[at];
        let tick = tick_box(theme, usize::from(!one.skipped), 1);
        let saving = text(format!("−{}", grouped(one.saving)), tick.style);
        let title = text(&one.title, if one.skipped { theme.muted } else { Style::new() });
        [spread(vec![tick, title], saving, width)]
    });
    selected(tab, context).map_or(rest, |(_, one)| draw_doubts(context, screen, rest, one))
}

/// As many as fit in a third of the space. The diff below has them all.
fn draw_doubts(context: &Context, screen: &mut Screen, area: Rect, one: &Move) -> Rect {
    if one.doubts.is_empty() {
        return area;
    }
    let rows = one.doubts.len().min((area.height / 3).max(1).into());
    let [above, rest] = cut_top(area, rows as u16 + 2);
    let fate = if one.keeps_doubts { "kept loaded" } else { "would no longer load" };
    let inner = screen.panel(
        above,
        &format!("{} · {fate}", count(one.doubts.len(), "doubtful sentence")),
        Emphasis::when(false),
    );
    for (doubt, row) in one.report().doubts.iter().zip(inner.rows()) {
        let place = text(format!("line {}", doubt.line), context.theme().muted);
        screen.put(row, spread(vec![text(&doubt.text, Style::new())], place, row.width.into()));
    }
    rest
}

/// Agents with the same figures share a row.
fn load_rows(theme: &Theme, loads: &[LoadChange]) -> Vec<Row> {
    let figures = |load: &LoadChange| (load.before, load.after, load.cut_before, load.cut_after);
    let row = |load: &LoadChange| {
        let alike = loads.iter().filter(|other| figures(other) == figures(load)).skip(1);
        let others = alike.map(|other| other.agent.name).join(", ");
        let mut spans = vec![text(load.in_words(), Style::new().bold())];
        let style = if load.cut_after > 0 { theme.bad } else { theme.good };
        spans.extend(load.cut_in_words().map(|cut| text(format!(", {cut}"), style)));
        spans.extend((!others.is_empty()).then(|| text(format!(" · the same for {others}"), theme.muted)));
        Row::new(spans)
    };
    loads.iter().unique_by(|load| figures(load)).map(row).collect()
}
