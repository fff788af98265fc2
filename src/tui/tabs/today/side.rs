//! Today's side panels: what is loaded at every start, health over time, and the open roots.

use crate::{
    agents::claude::load,
    ops::restructure::wash::gauge::Gauged,
    store::RootKind,
    sys::display::{count, grouped},
    tui::prelude::*,
};

pub fn draw(context: &Context, screen: &mut Screen, area: Rect) {
    let (theme, snapshot) = (&context.theme, &context.snapshot);
    let width = usize::from(area.width).saturating_sub(4);
    let loaded: Vec<_> = snapshot.loaded.iter().take(8).flat_map(|file| gauge_rows(context, file, width)).collect();
    let height = if loaded.is_empty() { 0 } else { (loaded.len() as u16 + 2).min(area.height * 2 / 3) };
    let [above, area] = cut_top(area, height);
    Pager::new(loaded).draw_panel(screen, above, "Loaded at every start", Emphasis::Off);

    let title = if snapshot.focus.project().is_some() { "Health of all projects" } else { "Health" };
    let inner = screen.panel(area, title, Emphasis::Off);
    let mut rows = Vec::new();
    if let Some(review) = &context.review {
        for (name, value, line) in review.metrics.series(width.saturating_sub(23)) {
            let sparkline = text(if line.chars().count() > 1 { &line } else { "" }, theme.accent);
            rows.push(Row::spread(
                vec![raw(format!("{name:<14}")), sparkline],
                text(grouped(value), theme.muted),
                width,
            ));
        }
        rows.push(Row::default());
    }
    for root in snapshot.roots.iter().filter(|root| root.notes > 0 || !root.online) {
        rows.push(Row::spread(raw(&root.id), text(root.status(), theme.muted), width));
    }
    if !snapshot.store.unread_imports.is_empty() {
        let words = format!("{} left unread: see `brain roots`.", count(snapshot.store.unread_imports.len(), "import"));
        rows.extend([Row::default(), Row::styled(words, theme.warn)]);
    }
    Pager::new(rows).draw(screen, inner);
}

/// A file's cost and, for an index, how near it is to the limit.
fn gauge_rows(context: &Context, file: &Gauged, width: usize) -> Vec<Row> {
    let (theme, cost) = (&context.theme, file.cost);
    let is_global = context.store().root(&file.note.root).is_ok_and(|root| root.kind == RootKind::Global);
    let name = format!("{}{}", if is_global { "global " } else { "" }, file.note.path);
    let mut size = format!("{} tok", grouped(cost.loaded_tokens));
    if cost.fat_tokens * 20 > cost.tokens {
        size += &format!(", {}% fat", cost.fat_tokens * 100 / cost.tokens);
    }
    let mut rows = vec![Row::spread(raw(name), text(size, theme.muted), width)];
    if let Some(index) = &file.index {
        let (style, mark) = if index.first_unloaded.is_some() { (theme.bad, " !") } else { (theme.accent, "") };
        let by_size = index.characters * load::MAX_LINES > index.lines * load::MAX_CHARACTERS && index.fullness() > 0.5;
        let used = if by_size {
            format!("{}/25k chars{mark}", index.characters.div_ceil(1_000))
        } else {
            format!("{}/{} lines{mark}", index.lines, load::MAX_LINES)
        };
        rows.push(Row::spread(text(bar(index.fullness(), width.saturating_sub(17)), style), text(used, style), width));
    }
    rows
}
