//! Draws the frame around every tab: header, message line, footer and dialogs.

use ratatui::{
    Frame,
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    text::{Line, Span},
};

use super::{Shell, actions::Action, editor::Editor};
use crate::{
    sys::{display::is_active, order::OrderBy},
    tui::{
        command::TabId,
        keys::Binding,
        tabs,
        view::{Pager, Row, Screen, bar, cut_right, fit, text},
    },
};

/// A part of the header or footer, and what a click on it does.
type Piece = (Line<'static>, Option<Action>);

pub fn draw(shell: &Shell, frame: &mut Frame) {
    let (theme, area) = (shell.context.theme(), frame.area());
    let screen = &mut Screen { buffer: frame.buffer_mut(), theme, cursor: None };
    screen.buffer.set_style(area, theme.base);
    shell.buttons.borrow_mut().clear();
    let toast = shell.toast.as_ref().map(|toast| {
        let (mark, style) = match toast.is_error {
            true => ("✗ ", theme.bad),
            false if toast.text.ends_with('…') => ("◐ ", theme.accent),
            false => ("✓ ", theme.good),
        };
        Pager::new(vec![Row::styled(capitalised(&toast.text), theme.base).after(text(mark, style))])
    });
    let toast_height = toast.as_ref().map_or(0, |toast| toast.height(area.width.saturating_sub(2)).min(4) as u16);
    let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(toast_height), Constraint::Length(1)];
    let [top, body, message, bottom] = Layout::vertical(rows).areas(area);
    match &shell.editor {
        Some(editor) => editor.draw(&shell.context, screen, body),
        None => shell.tab().draw(&shell.context, screen, body),
    }
    header(shell, screen, top, body);
    if let Some(toast) = toast {
        toast.draw(screen, message);
    }
    if let Some(dialog) = &shell.dialog {
        screen.cursor = None;
        dialog.draw(screen, body);
    }
    footer(shell, screen, bottom);
    sanitise(screen.buffer, shell.context.store().config.ascii);
    if let Some(cursor) = screen.cursor {
        frame.set_cursor_position(cursor);
    }
}

/// Capitalises an error, which is worded to follow "error: ". A sentence that opens with a path is left as it is.
fn capitalised(sentence: &str) -> String {
    let first = sentence.split(' ').next().unwrap_or_default();
    let is_word = !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_word { sentence[..1].to_uppercase() + &sentence[1..] } else { sentence.into() }
}

/// Lays out pieces from the left while they fit, and notes which can be clicked.
fn draw_pieces(shell: &Shell, screen: &mut Screen, mut area: Rect, pieces: impl IntoIterator<Item = Piece>) {
    for (line, action) in pieces {
        let Some(width) = u16::try_from(line.width()).ok().filter(|width| *width <= area.width) else { return };
        let place = Rect { width, ..area };
        screen.put(place, line);
        shell.buttons.borrow_mut().extend(action.map(|action| (place, action)));
        area = Rect { x: place.right(), width: area.width - width, ..area };
    }
}

/// Draws the tabs, the project and the status. If the project does not fit, it goes on the bottom border of `body`.
fn header(shell: &Shell, screen: &mut Screen, area: Rect, body: Rect) {
    let theme = shell.context.theme();
    let status = match shell.context.index_progress {
        Some((done, total)) => {
            text(format!("indexing {:<10} ", bar(done as f64 / total.max(1) as f64, 10)), theme.accent)
        }
        None if let Some((done, total)) = shell.context.reading_progress => {
            text(format!("reading {:<10} ", bar(done as f64 / total.max(1) as f64, 10)), theme.accent)
        }
        None if !shell.context.snapshot.worker.is_idle() => {
            text(format!("◐ {} ", shell.context.snapshot.worker.activity), theme.accent)
        }
        None if shell.context.tickets.is_idle() => text("● idle ", theme.muted),
        None => text("◐ busy ", theme.muted),
    };

    let project = project_label(shell);
    let wanted = project.as_ref().map_or(0, Line::width) + status.width();
    let width_of = |pieces: &[Piece]| pieces.iter().map(|(line, _)| line.width()).sum::<usize>();
    let room = usize::from(area.width);
    let mut pieces = tab_names(shell, Fit::Spaced);
    if width_of(&pieces) + wanted > room {
        pieces = tab_names(shell, Fit::Joined);
    }
    for fit in [Fit::Tight, Fit::Dots(usize::MAX), Fit::Dots(4), Fit::Dots(3), Fit::Dots(1)] {
        if width_of(&pieces) > room {
            pieces = tab_names(shell, fit);
        }
    }
    let room = room.saturating_sub(width_of(&pieces) + 1);
    draw_pieces(shell, screen, area, pieces);

    let mut at_right = Vec::new();
    let mut row = area;
    if let Some(mut label) = project {
        if label.width() > room {
            label.spans.insert(0, Span::raw(" "));
            let last = body.rows().next_back().unwrap_or_default();
            row = Rect { width: last.width.saturating_sub(2), ..last };
        }
        at_right.push((fit(label, usize::from(area.width / 3)), Some(Action::ChooseProject)));
    }
    if wanted <= room {
        at_right.push((Line::from(status), None));
    }
    let [_, right] = cut_right(row, width_of(&at_right) as u16);
    draw_pieces(shell, screen, right, at_right);
}

/// How the tabs are written, from the widest way to the narrowest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Spaced,
    /// With no space after the digit.
    Joined,
    /// With one space between two tabs.
    Tight,
    /// With a dot for each count. The tabs that are not showing, and have no dot, get only so many letters.
    Dots(usize),
}

/// Each tab's digit, name and badge.
fn tab_names(shell: &Shell, fit: Fit) -> Vec<Piece> {
    let (within, gap) = (if fit == Fit::Spaced { " " } else { "" }, if fit <= Fit::Joined { " " } else { "" });
    let letters = if let Fit::Dots(letters) = fit { letters } else { usize::MAX };
    let theme = shell.context.theme();
    let mut pieces = Vec::new();
    for (at, tab) in shell.tabs.iter().enumerate() {
        let style = if TabId(at) == shell.current { theme.accent.bold().underlined() } else { Default::default() };
        let badge = tab.state.status(&shell.context).badge;
        let name = tab.name.get(..letters).filter(|_| badge == 0 && TabId(at) != shell.current).unwrap_or(tab.name);
        let mut line = Line::from(vec![text(format!(" {}{within}", tabs::digit(at)), theme.muted), text(name, style)]);
        match badge {
            0 => {}
            _ if fit > Fit::Tight => line.push_span(text("•", theme.accent)),
            100.. => line.push_span(text("(99+)", theme.accent)),
            waiting => line.push_span(text(format!("({waiting})"), theme.accent)),
        }
        line.push_span(gap);
        pieces.push((line, Some(Action::GoTo(TabId(at)))));
    }
    pieces
}

/// The project that is shown, and how much waits in the others.
fn project_label(shell: &Shell) -> Option<Line<'static>> {
    let (theme, snapshot) = (shell.context.theme(), &shell.context.snapshot);
    let name = match snapshot.focus.project() {
        Some(project) => &project.id,
        None if snapshot.store.projects.open.is_empty() => return None,
        None => "all projects",
    };
    let mut line = Line::from(text(format!("{name} "), theme.heading));
    if let elsewhere @ 1.. = snapshot.waiting_elsewhere() {
        line.push_span(text(format!("+{elsewhere} "), theme.warn));
    }
    Some(line)
}

fn footer(shell: &Shell, screen: &mut Screen, area: Rect) {
    let theme = shell.context.theme();
    let hint = |key: &str, label: &str, is_enabled: bool| {
        let (key_style, label_style) =
            if is_enabled { (theme.accent, Default::default()) } else { (theme.muted, theme.muted) };
        Line::from(vec![text(format!(" {key} "), key_style), text(format!("{label} "), label_style)])
    };
    let fixed = match (&shell.dialog, &shell.editor) {
        (Some(dialog), _) => dialog.keys(),
        (_, Some(_)) => Editor::KEYS,
        _ => shell.tab_status().typing.unwrap_or_default(),
    };
    if !fixed.is_empty() {
        return draw_pieces(shell, screen, area, fixed.iter().map(|(key, label)| (hint(key, label, true), None)));
    }
    let [left, right] = cut_right(area, 16);
    let mut bindings = shell.keymap();
    bindings.order_by_key(|binding| !matches!(binding.action, Action::Walk));
    let hints = bindings.iter().filter_map(|binding| {
        let label = footer_label(shell, binding).filter(|label| !label.is_empty())?;
        Some((hint(binding.key(), label, shell.disabled_reason(binding.action).is_none()), Some(binding.action)))
    });
    draw_pieces(shell, screen, left, hints);
    let always = [(hint("?", "help", true), Some(Action::Help)), (hint("q", "quit", true), Some(Action::Quit))];
    draw_pieces(shell, screen, right, always);
}

fn footer_label(shell: &Shell, binding: &Binding<Action>) -> Option<&'static str> {
    match binding.action {
        Action::Tab(at)
            if shell.tab_action(at).is_hidden_if_disabled && shell.disabled_reason(binding.action).is_some() =>
        {
            None
        }
        Action::Tab(at) => (shell.tab_action(at).footer_label)(shell.tab(), &shell.context),
        // The walk's key shows only during a walk, and the first tab has its own.
        Action::Walk if shell.current == TabId::HOME || shell.daily.visited.is_empty() => None,
        Action::Search | Action::Remember if shell.tab_status().is_footer_full => None,
        _ => Some(binding.label),
    }
}

/// The last guard against a control character reaching the terminal, and the switch to ASCII symbols.
fn sanitise(buffer: &mut Buffer, is_ascii: bool) {
    const PLAIN: [(&str, char); 17] = [
        ("╭╮╰╯┼├└", '+'),
        ("─−·┄", '-'),
        ("│┃", '|'),
        ("▌▸→›§", '>'),
        ("▾↓", 'v'),
        ("←", '<'),
        ("↑", '^'),
        ("█▉▊▋▇▆▅", '#'),
        ("▍▎▏▄▃", ':'),
        ("▂▁", '_'),
        ("●•◐", '*'),
        ("×", 'x'),
        ("“”", '"'),
        ("○", 'o'),
        ("✓", '+'),
        ("✗", 'x'),
        ("…⋯", '~'),
    ];
    for cell in buffer.content.iter_mut().filter(|cell| cell.symbol().len() != 1 || cell.symbol() < " ") {
        if cell.symbol().contains(is_active) {
            cell.set_char('?');
        } else if cell.symbol() == "\u{a0}" {
            cell.set_char(' ');
        } else if is_ascii
            && let Some((_, plain)) =
                PLAIN.iter().find(|(fancy, _)| !cell.symbol().is_empty() && fancy.contains(cell.symbol()))
        {
            cell.set_char(*plain);
        }
    }
}
