//! Draws the frame around every tab: header, message line, footer and dialogs.

use ratatui::{
    Frame,
    buffer::Buffer,
    layout::{Constraint, Layout, Rect},
    text::{Line, Span},
};

use super::{
    app::App,
    editing::Editor,
    keymap,
    keymap::{Action, Tab},
    view::{Pager, Row, bar, text},
};
use crate::sys::display::is_active;

pub fn draw(app: &App, frame: &mut Frame) {
    let (theme, area) = (&app.theme, frame.area());
    frame.buffer_mut().set_style(area, theme.base);
    app.buttons.borrow_mut().clear();
    let toast = app.toast.as_ref().map(|toast| {
        let (mark, style) = if toast.is_fault { ("✗ ", theme.bad) } else { ("✓ ", theme.good) };
        Pager::new(vec![Row::new([text(capitalised(&toast.text), theme.base)]).after(text(mark, style))])
    });
    let toast_height = toast.as_ref().map_or(0, |toast| toast.height(area.width.saturating_sub(2)).min(4) as u16);
    let rows = [Constraint::Length(1), Constraint::Fill(1), Constraint::Length(toast_height), Constraint::Length(1)];
    let [top, body, message, bottom] = Layout::vertical(rows).areas(area);
    header(app, frame, top);
    match &app.editor {
        Some(editor) => editor.draw(app, frame, body),
        None => app.screen().draw(app, frame, body),
    }
    toast.iter().for_each(|toast| toast.draw(frame, theme, message, 0..0));
    app.dialog.iter().for_each(|dialog| dialog.draw(app, frame, body));
    footer(app, frame, bottom);
    finish(frame.buffer_mut(), app.world.store.config.ascii);
}

/// Errors are worded to follow "error: ", but a sentence that opens with a path is left as it is.
fn capitalised(sentence: &str) -> String {
    let first = sentence.split(' ').next().unwrap_or_default();
    let is_word = !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_lowercase());
    if is_word { sentence[..1].to_uppercase() + &sentence[1..] } else { sentence.into() }
}

/// Lays out pieces from the left while they fit, and notes which can be clicked.
fn strip<'a>(
    app: &App,
    frame: &mut Frame,
    mut area: Rect,
    pieces: impl IntoIterator<Item = (Line<'a>, Option<Action>)>,
) {
    for (line, action) in pieces {
        let Some(width) = u16::try_from(line.width()).ok().filter(|width| *width <= area.width) else { return };
        let place = Rect { width, ..area };
        frame.render_widget(line, place);
        app.buttons.borrow_mut().extend(action.map(|action| (place, action)));
        area = Rect { x: place.right(), width: area.width - width, ..area };
    }
}

fn header(app: &App, frame: &mut Frame, area: Rect) {
    let theme = &app.theme;
    let status = match app.progress {
        Some((done, total)) => {
            text(format!("indexing {:<10} ", bar(done as f64 / total.max(1) as f64, 10)), theme.accent)
        }
        None if !app.world.pulse.is_idle() => text(format!("◐ {} ", app.world.pulse.activity), theme.accent),
        None if app.is_idle() => text("● idle ", theme.muted),
        None => text("◐ busy ", theme.muted),
    };

    let tabs = Tab::ALL.map(|tab| {
        let style = if tab == app.tab { theme.accent.bold().underlined() } else { Default::default() };
        let waiting = match tab {
            Tab::Review => app.world.waiting(),
            Tab::Doctor => app.daily.review.as_ref().map_or(0, |review| review.doctor.findings().count()),
            _ => 0,
        };
        let waiting = Some(waiting)
            .filter(|waiting| *waiting > 0)
            .map(|waiting| if waiting > 99 { "99+".into() } else { waiting.to_string() });
        let badge = waiting.map(|waiting| text(format!(" {waiting}"), theme.accent));
        let spans = [Span::raw(" "), text(tab.name(), style)].into_iter().chain(badge).chain([Span::raw(" ")]);
        (Line::from_iter(spans), Some(Action::Go(tab)))
    });
    let name = (area.width >= 92).then(|| (Line::from(text(" brain ", theme.accent.bold())), None));
    let pieces: Vec<_> = name.into_iter().chain(tabs).collect();
    if pieces.iter().map(|(line, _)| line.width()).sum::<usize>() + status.width() <= area.width.into() {
        frame.render_widget(Line::from(status).right_aligned(), area);
    }
    strip(app, frame, area, pieces);
}

fn footer(app: &App, frame: &mut Frame, area: Rect) {
    let theme = &app.theme;
    let hint = |key: &str, label: &str, is_enabled: bool| {
        let (key_style, label_style) =
            if is_enabled { (theme.accent, Default::default()) } else { (theme.muted, theme.muted) };
        Line::from(vec![text(format!(" {key} "), key_style), text(format!("{label} "), label_style)])
    };
    let fixed = match (&app.dialog, &app.editor) {
        (Some(dialog), _) => dialog.keys(),
        (_, Some(_)) => Editor::KEYS,
        _ if app.screen().is_typing(app) => {
            &[("↑↓", "choose"), ("enter", "open"), ("esc", "stop typing"), ("tab", "next tab")]
        }
        _ => &[],
    };
    if !fixed.is_empty() {
        return strip(app, frame, area, fixed.iter().map(|(key, label)| (hint(key, label, true), None)));
    }
    let [left, right] = Layout::horizontal([Constraint::Fill(1), Constraint::Length(16)]).areas(area);
    let mut bindings: Vec<_> = keymap::active(app.tab).collect();
    bindings.sort_by_key(|binding| binding.key() != ".");
    let hints = bindings.into_iter().filter_map(|binding| {
        // The walk's key shows only during a walk.
        if binding.key() == "." && (app.tab == Tab::Today || !app.daily.is_walking()) {
            return None;
        }
        let label = app.screen().label(app, binding.action, binding.label).filter(|label| !label.is_empty())?;
        Some((hint(binding.key(), label, app.disabled_reason(binding.action).is_none()), Some(binding.action)))
    });
    strip(app, frame, left, hints);
    strip(
        app,
        frame,
        right,
        [(hint("?", "help", true), Some(Action::Help)), (hint("q", "quit", true), Some(Action::Quit))],
    );
}

/// The last guard against a control character reaching the terminal, and the switch to ASCII symbols.
fn finish(buffer: &mut Buffer, is_ascii: bool) {
    const PLAIN: [(&str, char); 16] = [
        ("╭╮╰╯┼", '+'),
        ("─−·", '-'),
        ("│┃", '|'),
        ("▌▸→›", '>'),
        ("▾↓", 'v'),
        ("←", '<'),
        ("↑", '^'),
        ("█▉▊▋▇▆▅", '#'),
        ("▍▎▏▄▃", ':'),
        ("▂▁", '_'),
        ("●•◐", '*'),
        ("×", 'x'),
        ("○", 'o'),
        ("✓", '+'),
        ("✗", 'x'),
        ("…⋯", '~'),
    ];
    for cell in buffer.content.iter_mut().filter(|cell| cell.symbol().len() != 1 || cell.symbol() < " ") {
        if cell.symbol().contains(is_active) {
            cell.set_char('?');
        } else if is_ascii
            && let Some((_, plain)) =
                PLAIN.iter().find(|(fancy, _)| !cell.symbol().is_empty() && fancy.contains(cell.symbol()))
        {
            cell.set_char(*plain);
        }
    }
}
