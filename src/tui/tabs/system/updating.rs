//! Updates from the console: the release, the steps as they run, and the way back.

use std::collections::VecDeque;

use ratatui::{Frame, layout::Rect, style::Style};

use super::{Section, pages::Page};
use crate::{
    ops::install::{
        Layout, release,
        release::{Signature, UpdateCheck},
        update,
        update::{Progress, Step},
    },
    sys::display::clip,
    tui::{
        Event,
        app::App,
        dialog::Dialog,
        jobs::Lane,
        keymap::Action,
        theme::Theme,
        view::{Pager, Row, text},
        world::World,
    },
};

const MAX_LOG: usize = 200;

pub struct Run {
    step: Step,
    log: VecDeque<String>,
}

impl Run {
    pub fn draw(&self, frame: &mut Frame, theme: &Theme, area: Rect) {
        let steps = Step::ALL.into_iter().map(|step| {
            let (mark, style) = match step.cmp(&self.step) {
                std::cmp::Ordering::Less => ("✓ ", theme.good),
                std::cmp::Ordering::Equal => ("◐ ", theme.accent),
                std::cmp::Ordering::Greater => ("○ ", theme.muted),
            };
            Row::new([text(step.label(), Style::new())]).after(text(mark, style))
        });
        let tail = self
            .log
            .iter()
            .skip(self.log.len().saturating_sub(usize::from(area.height).saturating_sub(Step::ALL.len() + 1)));
        let tail =
            tail.map(|line| Row::new([text(clip(line, usize::from(area.width).saturating_sub(2)), theme.muted)]));
        Pager::new(steps.chain([Row::default()]).chain(tail).collect()).draw(frame, theme, area, 0..0);
    }
}

pub fn describe(world: &World, page: &mut Page) -> String {
    let (store, theme, layout) = (&world.store, page.theme, Layout::of(&world.store.paths));
    let Some((receipt, version)) = update::managed(&store.paths).ok().flatten().zip(layout.version()) else {
        page.say(update::UNMANAGED);
        return format!("version {}", env!("CARGO_PKG_VERSION"));
    };
    let sighting = UpdateCheck::load(&store.paths);
    page.entry(
        "Version",
        theme.muted,
        version.to_string(),
        receipt.previous(&layout).map(|name| format!("a rollback goes to {name}")).unwrap_or_default(),
    );
    page.entry(
        "Source ",
        theme.muted,
        crate::checks::secrets::mask(receipt.source.as_deref().unwrap_or("none")),
        if receipt.signers.is_some() { "with a pinned signer" } else { "with no signer pinned" },
    );
    page.entry(
        "Looked ",
        theme.muted,
        sighting.as_ref().map_or("never".into(), |seen| store.clock.ago(seen.at)),
        sighting.as_ref().and_then(|seen| seen.error.clone()).unwrap_or_default(),
    );
    page.entry("Updates", theme.muted, if receipt.auto { "are silent" } else { "ask first" }, "");
    let Some(release) = sighting.and_then(|seen| seen.release) else { return format!("version {version}") };
    page.heading(format!("Version {}", release.version));
    let (mark, style) = match release.signature {
        Signature::Verified(_) => ("✓", theme.good),
        Signature::Unpinned => ("!", theme.warn),
        Signature::Refused(_) => ("✗", theme.bad),
    };
    page.entry(mark, style, release.signature.words(), "");
    [""].into_iter().chain(release.notes.lines()).for_each(|line| page.say(line));
    page.needs_care = true;
    format!("{} is available", release.version)
}

pub fn disabled_reason(app: &App, action: Action) -> Option<String> {
    match action {
        _ if !Section::Update.actions().contains(&action) => None,
        _ if app.system.run.is_some() => Some("An update is running.".into()),
        _ => (!app.world.is_installed).then(|| update::UNMANAGED.into()),
    }
}

impl App {
    pub fn follow_update(&mut self, progress: Progress) {
        match (&mut self.system.run, progress) {
            (Some(run), Progress::Step(step)) => run.step = step,
            (Some(run), Progress::Log(line)) => {
                run.log.push_back(line);
                run.log.drain(..run.log.len().saturating_sub(MAX_LOG));
            }
            (None, _) => {}
        }
    }

    fn look_then(&mut self, then: impl FnOnce(&mut Self, release::Release) + Send + 'static) {
        self.open_section(Section::Update);
        let look = |store: &crate::store::Store| {
            update::lock(&store.paths)
                .and_then(|_lock| release::look(store, &update::managed(&store.paths)?.unwrap_or_default()))
        };
        self.in_background(look, |app, release| {
            app.recheck();
            match release {
                Some(release) => then(app, release),
                None => app.say("You have the newest version."),
            }
        });
    }

    pub fn look_for_update(&mut self) {
        self.look_then(|app, release| app.say(format!("Version {} is available.", release.version)));
    }

    pub fn offer_update(&mut self) {
        self.look_then(|app, release| {
            if let Err(error) = release.require_trusted() {
                return app.show_error(error.to_string());
            }
            app.dialog =
                Some(Dialog::confirm(
                    format!("Build and install {}? {}", release.version, release.signature.words()),
                    |app| {
                        let store = app.world.store.clone();
                        app.system.run = Some(Run { step: Step::Verify, log: VecDeque::new() });
                        let work = move |events: &std::sync::mpsc::Sender<Event>| {
                            release.install(&store, &update::lock(&store.paths)?, false, &mut |progress| {
                                drop(events.send(Event::Updating(progress)))
                            })
                        };
                        app.spawn(Lane::Network, work, |app, outcome| {
                            app.system.run = None;
                            app.reload();
                            app.recheck();
                            app.announce(outcome.map(|switched| {
                                format!("Updated to {}. Start the console again to use it.", switched.to)
                            }));
                        });
                    },
                ));
        });
    }

    pub fn offer_rollback(&mut self) {
        self.dialog = Some(Dialog::confirm("Go back to the version before?", |app| {
            app.in_background(
                |store| update::roll_back(store, &update::lock(&store.paths)?),
                |app, switched| app.say(format!("Went back to {}. Start the console again to use it.", switched.to)),
            );
        }));
    }
}
