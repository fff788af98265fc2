//! A proposal that is made of moves: the list to tick, above the diff of the selected one.

use ratatui::{
    Frame,
    layout::{Constraint, Layout, Rect},
    style::Style,
    text::Line,
};

use super::{
    actions::Action,
    items::ReviewItem,
    state::{Message, Pane, ReviewTab},
};
use crate::{
    ops::inbox::{self, Move, Proposal, ProposalAnswer},
    sys::display::{count, grouped},
    tui::{
        command::Command,
        context::Context,
        keys::Motion,
        snapshot::Touches,
        view::{Emphasis, panel, spread, text},
    },
};

/// The selected proposal and move, if it has moves.
pub fn selected<'a>(tab: &'a ReviewTab, context: &'a Context) -> Option<(&'a Proposal, &'a Move)> {
    let ReviewItem::Proposal(assessed) = tab.item(context)? else { return None };
    Some((&assessed.proposal, assessed.proposal.moves.get(tab.moves.selected()?)?))
}

pub fn go(tab: &mut ReviewTab, motion: Motion, context: &Context) -> Command<Message> {
    tab.moves.go(motion);
    tab.load(context)
}

/// `None` for what is done as in any proposal.
pub fn perform(tab: &mut ReviewTab, action: Action, context: &Context) -> Option<Command<Message>> {
    let (proposal, one) = selected(tab, context)?;
    Some(match action {
        Action::Toggle => {
            let (id, answer) =
                (proposal.id.clone(), ProposalAnswer::Skip { hunk: one.id.to_string().into(), skip: !one.skipped });
            Command::write_and_say(Touches::Inbox, move |snapshot| {
                inbox::answer(&snapshot.store, &id, vec![answer])?;
                Ok(String::new())
            })
        }
        Action::Next => go(tab, Motion::Down, context),
        Action::Previous => go(tab, Motion::Up, context),
        _ => return None,
    })
}

/// Draws the list, and returns the space that is left.
pub fn draw(tab: &ReviewTab, context: &Context, frame: &mut Frame, area: Rect, proposal: &Proposal) -> Rect {
    let (theme, moves) = (&context.theme, &proposal.moves);
    let rows = moves.len().min((area.height * 2 / 5).saturating_sub(2).max(1).into()) as u16;
    let [above, rest] = Layout::vertical([Constraint::Length(rows + 2), Constraint::Fill(1)]).areas(area);
    let mut title = format!("{} of {}", moves.iter().filter(|one| !one.skipped).count(), count(moves.len(), "move"));
    if let Some(load) = tab.detail.load {
        title += &format!(" · {} loads {} → {}", load.agent.name, grouped(load.before), count(load.after, "token"));
    }
    let inner = panel(frame, theme, above, &title, Emphasis::when(tab.pane == Pane::Diff));
    tab.moves.draw(frame, theme, inner, Emphasis::On, 1, |at, width| {
        let one = &moves[at];
        let (tick, style) = if one.skipped { ("[ ] ", theme.muted) } else { ("[x] ", theme.good) };
        let title = text(&one.title, if one.skipped { theme.muted } else { Style::new() });
        vec![spread(
            Line::from(vec![text(tick, style), title]),
            text(format!("−{}", grouped(one.saving)), style),
            width,
        )]
    });
    rest
}
