//! Draws the Doctor tab. The detail of a finding has its evidence, its line in context, and what its repair would
//! change.

use std::ops::Range;

use itertools::Itertools;

use super::{
    DoctorTab,
    rows::{DoctorRow, RowGroup},
};
use crate::{
    checks::secrets::Masker,
    ops::{
        doctor::{self, CheckResult, Finding, Status, WayOut, coherence::Pair},
        inbox::Change,
        today::review::Review,
    },
    store::Store,
    sys::{
        display::{clip, count, grouped},
        ids::DoctorFindingId,
        log::OrLog,
    },
    text::note::{file_name, plain, stem, without_ending},
    tui::{
        prelude::*,
        view::{
            ComparedText,
            diff::{self, FileNames},
        },
    },
};

/// The longest title of a check fits, with its mark and its count.
const GROUPS_WIDTH: u16 = 36;

impl Draw for DoctorTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let (done, total) = context.check_progress;
        let work = if context.is_busy(Lane::History) { "Reading history" } else { "Checking" };
        let progress = format!("{work} {:<8}", bar(done as f64 / total.max(1) as f64, 8));
        let Some((review, group)) = context.review.as_ref().zip(self.group()) else {
            let inner = screen.panel(area, "Doctor", Emphasis::On);
            return explain(
                screen,
                inner,
                &[&progress, &format!("{} of {} read", grouped(done), count(total, "note"))],
            );
        };
        let [left, right] = cut_left(area, (area.width * 2 / 5).min(GROUPS_WIDTH));
        let is_busy = context.is_busy(Lane::Check) || context.is_busy(Lane::History);
        let title = if is_busy { progress } else { review.doctor.summary().replace("no f", "No f") };
        let inner = screen.panel(left, &title, Emphasis::when(!self.is_in_rows));
        self.group_list
            .draw(screen, inner, Emphasis::On, |at, width| [group_row(context, review, self.groups[at], width)]);

        let ((title, why), rows) = (group.words(review), group.rows(review).len());
        let Some(selected) = self.row(context) else {
            self.rows.hide();
            let title = match group {
                RowGroup::Passed => "Looked for, and not found",
                RowGroup::Skipped => "Not looked for",
                _ => {
                    let inner = screen.panel(right, title, Emphasis::Off);
                    return explain(screen, inner, &["No finding.", "", why]);
                }
            };
            return self.detail.draw_panel(screen, right, title, Emphasis::Off);
        };
        let list_height = |share: u16| (rows as u16).min(right.height / share).max(1) + 2;
        let [above, below] = match selected {
            DoctorRow::Pair(_) => cut_top(right, list_height(4)),
            DoctorRow::Finding(_) => cut_top(right, list_height(3)),
            _ => {
                cut_bottom(right, (self.detail.height(right.width.saturating_sub(4)) as u16 + 2).min(right.height / 2))
            }
        };
        let title = format!("{title}: {} of {}", self.rows.selected().map_or(0, |at| at + 1), grouped(rows));
        let inner = screen.panel(above, &title, Emphasis::when(self.is_in_rows));
        self.rows.draw(screen, inner, Emphasis::On, |at, width| {
            let message_at = |at: usize| match group.rows(review).nth(at)? {
                DoctorRow::Finding(finding) => Some(&finding.message),
                _ => None,
            };
            let is_repeated =
                [at.wrapping_sub(1), at + 1].into_iter().any(|it| it < rows && message_at(it) == message_at(at));
            [group.rows(review).nth(at).map(|entry| row(self, context, entry, is_repeated, width)).unwrap_or_default()]
        });
        let place = match selected {
            DoctorRow::Pair(pair) => return draw_pair(self, context, screen, below, pair),
            DoctorRow::Finding(finding) => finding.place(context.store()),
            _ => selected.place().map(|(note, _)| context.store().label(&note)).unwrap_or_default(),
        };
        self.detail.draw_panel(screen, below, &place, Emphasis::Off);
    }
}

fn group_row(context: &Context, review: &Review, group: RowGroup, width: usize) -> Line<'static> {
    let (theme, rows) = (context.theme(), group.rows(review).len());
    if let checks @ 1.. = group.folded(review).count() {
        let (mark, verb) = if group == RowGroup::Passed {
            (text("✓ ", theme.good), "passed")
        } else {
            (text("- ", theme.muted), "skipped")
        };
        return Line::from(vec![mark, text(format!("{} {verb}", count(checks, "check")), theme.muted)]);
    }
    let mark = match group.check(review).map(|check| check.status) {
        Some(Status::Fail) => text("✗ ", theme.bad),
        Some(Status::Warn) => text("! ", theme.warn),
        _ if matches!(group, RowGroup::Minor | RowGroup::Dismissed) => text("· ", theme.muted),
        _ => text("• ", theme.accent),
    };
    spread(vec![mark, raw(group.words(review).0)], text(grouped(rows), theme.muted), width)
}

/// A finding whose message `is_repeated` by a neighbour leads with its file, which tells the two apart.
fn row(tab: &DoctorTab, context: &Context, entry: DoctorRow, is_repeated: bool, width: usize) -> Line<'static> {
    let (theme, store) = (context.theme(), context.store());
    let (words, remark) = match entry {
        DoctorRow::Finding(finding) => {
            let line = if finding.line > 1 { format!(":{}", finding.line) } else { String::new() };
            let more =
                if finding.places.is_empty() { String::new() } else { format!(" +{}", finding.places.len() - 1) };
            let tick = if tab.ticked.contains(&finding.id) { "✓ " } else { "" };
            let note = finding.note().filter(|_| context.snapshot.focus.project().is_none());
            let project = note.and_then(|note| Some(format!("{}: ", store.project_of(&note)?))).unwrap_or_default();
            let file = format!("{}{line}{more}", file_name(&finding.path));
            let message = finding.message.replace('`', "");
            match is_repeated {
                true => (format!("{tick}{project}{file}"), message),
                // In a narrow list the message needs the room, and the detail's title has the project.
                false if width < 60 => (format!("{tick}{message}"), file),
                false => (format!("{tick}{message}"), project + &file),
            }
        }
        DoctorRow::Pair(pair) => {
            let projects = [&pair.first, &pair.second].into_iter().filter_map(|side| store.project_of(&side.note));
            let project = projects.dedup().map(|project| format!("{project}: ")).join("");
            (plain::line(&pair.first.text), project + &side_names(store, pair).join(" · "))
        }
        DoctorRow::Stale(stale) => (store.label(&stale.note), format!("{} days", stale.days)),
        DoctorRow::Link(link) => (format!("{} → {}", stem(&link.from.path), stem(&link.to.path)), String::new()),
        DoctorRow::Island(island) => (island.name.clone(), count(island.notes.len(), "note")),
    };
    spread(raw(words), text(remark, theme.muted), width)
}

pub fn detail(tab: &DoctorTab, context: &Context) -> Vec<Row> {
    let Some((group, review)) = tab.group().zip(context.review.as_ref()) else { return Vec::new() };
    if matches!(group, RowGroup::Passed | RowGroup::Skipped) {
        let with_remark = |check: &CheckResult| {
            let remark = check.detail.as_ref().map(|detail| text(format!("  {detail}"), context.theme().muted));
            Row { hang: Some(vec![raw("  ")]), ..Row::new([raw(check.title)].into_iter().chain(remark)) }
        };
        return group.folded(review).map(with_remark).collect();
    }
    let words = match tab.row(context) {
        Some(DoctorRow::Finding(found)) => return finding_detail(context, found, &tab.excerpt, group),
        Some(DoctorRow::Stale(stale)) => {
            format!("{} (as of {})", stale.description, context.store().clock.date(stale.since))
        }
        Some(DoctorRow::Link(link)) => format!("It has no link to {}, but {}.", link.to.path, link.reason),
        Some(DoctorRow::Island(island)) => {
            island.notes.iter().take(12).map(|note| stem(&note.path)).collect::<Vec<_>>().join(", ")
        }
        Some(DoctorRow::Pair(_)) | None => return Vec::new(),
    };
    vec![Row::plain(words), Row::styled(group.words(review).1, context.theme().muted)]
}

/// Two files of one name are told apart by their folders, or else in full.
fn side_names(store: &Store, pair: &Pair) -> [String; 2] {
    let (first, second) = (&pair.first.note, &pair.second.note);
    [first, second].map(|note| match note {
        _ if first == second || stem(&first.path) != stem(&second.path) => stem(&note.path).to_owned(),
        _ if first.path != second.path => without_ending(&note.path).to_owned(),
        _ => store.label(note),
    })
}

fn draw_pair(tab: &DoctorTab, context: &Context, screen: &mut Screen, area: Rect, pair: &Pair) {
    let (theme, store, (id, bodies)) = (context.theme(), context.store(), &tab.bodies);
    let [above, below] = cut_top(area, 1);
    let effect = pair.effect();
    screen.put(above, Line::from(vec![text(format!(" {}. ", pair.title()), theme.heading), text(effect, theme.muted)]));
    let [first, below] = cut_top(below, 1);
    let [second, below] = cut_top(below, 1);
    for (area, name, side) in [(first, " First  ", &pair.first), (second, " Second ", &pair.second)] {
        let place = format!("{}:{}", store.label(&side.note), side.line);
        screen.put(area, Line::from(vec![text(name, theme.muted), text(place, theme.accent)]));
    }
    let texts = if *id == pair.id { [&bodies[0], &bodies[1]] } else { [&pair.first.text, &pair.second.text] };
    let side = |at: usize, name: &str, side: &crate::ops::doctor::coherence::PairSide| ComparedText {
        title: format!("{name}: {}:{}, {}", side_names(store, pair)[at], side.line, store.clock.ago(side.modified)),
        own: Some(texts[at].as_str()).filter(|text| !text.is_empty()),
        against: Some(texts[1 - at]),
        absent: "Nothing stands here.",
        is_kept: false,
        is_old: false,
    };
    tab.sides.draw(screen, below, vec![side(0, "First", &pair.first), side(1, "Second", &pair.second)]);
}

/// Lines that are shown on each side of the finding's.
const CONTEXT_LINES: usize = 2;
/// A longer line is shown only around what the finding is about.
const MAX_WIDTH: usize = 800;
const MAX_PLACES: usize = 50;

/// What has to be read from the notes to show a finding.
#[derive(Default)]
pub struct Excerpt {
    pub finding: DoctorFindingId,
    /// Each with its number.
    lines: Vec<(usize, String)>,
    changes: Vec<Change>,
}

impl Excerpt {
    pub fn read(Snapshot { store, catalog, .. }: &Snapshot, finding: &Finding) -> Self {
        let note = finding.note().and_then(|note| store.open_note(&note).ok());
        let masked = note.map(|note| Masker::default().mask_keeping_lines(note.text())).unwrap_or_default();
        let around = (1..).zip(masked.lines()).filter(|(number, _)| finding.line.abs_diff(*number) <= CONTEXT_LINES);
        Self {
            finding: finding.id.clone(),
            lines: around.map(|(number, line)| (number, line.to_owned())).collect(),
            changes: doctor::preview(store, catalog, finding).or_log("preview a repair").unwrap_or_default(),
        }
    }
}

fn finding_detail(context: &Context, finding: &Finding, excerpt: &Excerpt, group: RowGroup) -> Vec<Row> {
    let (theme, store) = (context.theme(), context.store());
    let mut rows = vec![Row::plain(&finding.message)];
    if let Some(evidence) = &finding.evidence {
        let (id, when) = (evidence.short_commit(), store.clock.ago(evidence.at));
        let commit = match finding.message.contains(id.get(..7).unwrap_or(id)) {
            true => format!("{when}: {}", evidence.subject),
            false => format!("{id}, {when}: {}", evidence.subject),
        };
        rows.push(Row::styled(commit, theme.muted));
    }
    if let Some(reason) = finding.minor {
        rows.push(Row::styled(format!("Minor ({}). {}", reason.id(), reason.description()), theme.muted));
    }
    if let Some(repair) = &finding.repair {
        let (noun, style) = if repair.is_suggestion { ("Suggestion", theme.warn) } else { ("Repair", theme.good) };
        rows.push(Row::styled(format!("{noun}: {}.", repair.about), style));
    } else if let Some(why) = &finding.withheld {
        rows.push(Row::styled(format!("No repair: {why}."), theme.warn));
    }
    if group != RowGroup::Dismissed {
        let keys = finding.ways_out().into_iter().map(key_of).chain([("c", "brief")]);
        rows.push(Row::new(keys.flat_map(|(key, words)| {
            [text(key, theme.accent), text(format!("\u{a0}{}  ", words.replace(' ', "\u{a0}")), theme.muted)]
        })));
    }
    if excerpt.finding == finding.id && !excerpt.lines.is_empty() {
        rows.push(Row::default());
        let is_elsewhere = |change: &Change| Some(&change.note) != finding.note().as_ref();
        let names = if excerpt.changes.iter().any(is_elsewhere) { FileNames::Shown } else { FileNames::Hidden };
        rows.extend(diff::render(theme, store, &excerpt.changes, &[], names).0);
        // The diff of a finding's own file has its line in context already.
        if excerpt.changes.iter().all(is_elsewhere) {
            rows.extend((!excerpt.changes.is_empty()).then(Row::default));
            rows.extend(excerpt.lines.iter().map(|(number, line)| line_row(context, finding, *number, line)));
        }
    }
    if !finding.places.is_empty() {
        rows.extend([Row::default(), Row::styled(count(finding.places.len(), "place"), theme.heading)]);
        let shown = &finding.places[..finding.places.len().min(MAX_PLACES)];
        for alike in shown.chunk_by(|a, b| (&a.root, &a.path, &a.message) == (&b.root, &b.path, &b.message)) {
            let own = if alike[0].message == finding.message { "" } else { &alike[0].message };
            let others = alike[1..].iter().map(|place| format!(", {}", place.line)).join("");
            rows.push(Row::new([text(format!("{}{others}  ", alike[0].place(store)), theme.accent), raw(own)]));
        }
    }
    if let Ok(check) = doctor::checks::named(&finding.check) {
        rows.extend([Row::default(), Row::styled(check.why, theme.muted)]);
    }
    rows
}

fn key_of(way: WayOut) -> (&'static str, &'static str) {
    match way {
        WayOut::Repair => ("a", "repair"),
        WayOut::Delete => ("d", "delete line"),
        WayOut::Archive => ("D", "archive"),
        WayOut::Slim => ("w", "slim"),
        WayOut::Edit => ("e", "edit"),
        WayOut::Dismiss => ("x", "dismiss"),
    }
}

fn line_row(context: &Context, finding: &Finding, number: usize, line: &str) -> Row {
    let theme = context.theme();
    let lead = |style| text(format!("{number:>4} "), style);
    if number != finding.line {
        return Row::styled(clip(line, MAX_WIDTH), theme.muted).after(lead(theme.muted));
    }
    let own = finding.each_place().iter().find(|place| place.line == number && place.path == finding.path);
    let subject = own.and_then(|place| place.subject.as_deref());
    let marked: Range<usize> =
        subject.and_then(|subject| line.find(subject).map(|at| at..at + subject.len())).unwrap_or(0..0);
    let start = line.floor_char_boundary(marked.start.saturating_sub(MAX_WIDTH / 2));
    let before = format!("{}{}", if start > 0 { "…" } else { "" }, &line[start..marked.start]);
    let after = clip(&line[marked.end..], MAX_WIDTH - (marked.start - start));
    Row::new([raw(before), text(&line[marked.clone()], theme.warn.underlined()), raw(after)]).after(lead(theme.warn))
}
