//! A proposal that is made of moves: the list to tick, above the diff of the selected one.

use super::{
    Action,
    rows::ReviewItem,
    state::{Pane, ReviewTab},
};
use crate::{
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
        Action::Next => go(tab, Motion::Down, context),
        Action::Previous => go(tab, Motion::Up, context),
        _ => return None,
    })
}

/// Leaves a hunk or a move out of a proposal, or takes it in again.
pub fn set_skipped(proposal: ProposalId, hunk: HunkId, skip: bool) -> Command {
    Command::write(Touches::Inbox, move |snapshot| {
        inbox::answer(&snapshot.store, &proposal, vec![ProposalAnswer::Skip { hunk, skip }])?;
        Ok(Command::None)
    })
}

/// Draws the list, and returns the space that is left.
pub fn draw(tab: &ReviewTab, context: &Context, screen: &mut Screen, area: Rect, proposal: &Proposal) -> Rect {
    let (theme, moves) = (context.theme(), &proposal.moves);
    let rows = moves.len().min((area.height * 2 / 5).saturating_sub(2).max(1).into()) as u16;
    let [above, rest] = cut_top(area, rows + 2);
    let mut title = format!("{} of {}", moves.iter().filter(|one| !one.skipped).count(), count(moves.len(), "move"));
    if let Some(load) = tab.detail.load {
        title += &format!(" · {} loads {} → {}", load.agent.name, grouped(load.before), count(load.after, "token"));
    }
    let inner = screen.panel(above, &title, Emphasis::when(tab.pane == Pane::Diff));
    tab.moves.draw(screen, inner, Emphasis::On, |at, width| {
        let one = &moves[at];
        let tick = tick_box(theme, usize::from(!one.skipped), 1);
        let saving = text(format!("−{}", grouped(one.saving)), tick.style);
        let title = text(&one.title, if one.skipped { theme.muted } else { Style::new() });
        [spread(vec![tick, title], saving, width)]
    });
    rest
}
