//! Shares, pulls, revokes and syncs from the console. Whatever touches the network runs on its own lane.

use ratatui::style::Style;

use super::{
    app::{App, Effect},
    dialog::Dialog,
    jobs::Lane,
    view::{Row, text},
};
use crate::{
    ops::{
        knit::{
            Project, pull, share,
            share::{DEFAULT_DAYS, Outgoing, Standing},
        },
        sync,
        sync::{PushPlan, leaks},
    },
    store::Store,
    sys::{
        display::{count, one_line},
        error::Result,
    },
    text::note::Source,
};

impl App {
    /// Runs `work` in the background, and hands what it made to `then`, or shows its error.
    pub fn in_background<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Store) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let store = self.world.store.clone();
        self.spawn(
            Lane::Network,
            move |_| work(&store),
            |app, outcome| {
                app.reload();
                match outcome {
                    Ok(made) => then(app, made),
                    Err(error) => app.show_error(
                        [error.to_string()]
                            .into_iter()
                            .chain(error.choices.into_iter().take(3))
                            .collect::<Vec<_>>()
                            .join(" "),
                    ),
                }
            },
        );
    }

    pub fn choose_share(&mut self) {
        let names = Project::names(&self.world.store);
        if names.is_empty() {
            return self.show_error("There is no project to share. Notes in the trunk's projects/NAME/ make one.");
        }
        let choices = names.iter().map(|name| (name.clone(), String::new())).collect();
        self.dialog = Some(Dialog::picker("Share which project?", choices, move |app, at| {
            app.prepare_share(names[at].clone(), Vec::new(), false)
        }));
    }

    /// `is_decided`: the person has been asked about the facts that are offered unticked.
    fn prepare_share(&mut self, project: String, ticked: Vec<String>, is_decided: bool) {
        let (name, ids) = (project.clone(), ticked.clone());
        self.write_then(
            move |world| Outgoing::prepare(&world.store, &name, &ids),
            move |app, outgoing| match outgoing {
                Ok(outgoing) if !is_decided && outgoing.stripped.iter().any(|stripped| stripped.id.is_some()) => {
                    app.offer_unticked(project, ticked, &outgoing)
                }
                Ok(outgoing) => app.confirm_share(outgoing),
                Err(error) => app.show_error(error.to_string()),
            },
        );
    }

    fn offer_unticked(&mut self, project: String, mut ticked: Vec<String>, outgoing: &Outgoing) {
        let offered: Vec<_> =
            outgoing.stripped.iter().filter_map(|stripped| stripped.id.clone().zip(stripped.text.clone())).collect();
        let go_on = ("Go on, leaving these out".to_owned(), format!("{} ticked", ticked.len()));
        let choices = [go_on]
            .into_iter()
            .chain(offered.iter().map(|(_, fact)| (format!("[ ] {}", one_line(fact)), String::new())))
            .collect();
        self.dialog =
            Some(Dialog::picker("A teammate's facts that you edited: pick any to share", choices, move |app, at| {
                ticked.extend(at.checked_sub(1).map(|at| offered[at].0.clone()));
                app.prepare_share(project, ticked, at == 0);
            }));
    }

    fn confirm_share(&mut self, outgoing: Outgoing) {
        let (theme, store, mut rows) = (&self.theme, &self.world.store, Vec::new());
        for stripped in &outgoing.stripped {
            let place = text(format!("{}:{} ", store.label(&stripped.note), stripped.line), theme.muted);
            rows.push(
                Row::new([place, text(stripped.reason.split(';').next().unwrap_or_default(), Style::new())])
                    .after(text("✗ ", theme.warn)),
            );
        }
        for included in &outgoing.included {
            rows.extend([
                Row::default(),
                Row::new([text(store.label(&included.note), theme.heading)]).after(text("✓ ", theme.good)),
            ]);
            rows.extend(
                included.text.lines().map(|line| Row::new([text(line, Style::new())]).after(text("  ", Style::new()))),
            );
        }
        self.dialog = Some(Dialog::confirm_after(outgoing.question(None), rows, |app| {
            app.in_background(
                |store| outgoing.send(store, None, DEFAULT_DAYS),
                |app, sent| {
                    app.effects.push_back(Effect::Copy(sent.code.clone().unwrap_or_default()));
                    let rows = sent
                        .instructions()
                        .lines()
                        .flat_map(|line| [Row::new([text(line, Style::new())]), Row::default()])
                        .collect();
                    app.dialog = Some(Dialog::page("Shared. The code is on the clipboard", rows));
                },
            );
        }));
    }

    pub fn ask_for_code(&mut self) {
        self.dialog = Some(Dialog::prompt("Paste the share code", "", |app, code| {
            if !code.contains("-file-") {
                return app.fetch_share(code, None);
            }
            app.dialog =
                Some(Dialog::prompt("Where is the bundle file?", "", |app, file| app.fetch_share(code, Some(file))));
        }));
    }

    fn fetch_share(&mut self, code: String, file: Option<String>) {
        let fetch = move |store: &Store| {
            let file =
                file.map(|typed| store.paths.expand(typed.trim().trim_matches(['\'', '"']).as_ref(), &store.paths.cwd));
            let read = |file: std::path::PathBuf| {
                crate::sys::files::read(&file, crate::sys::files::MAX_INPUT)
                    .map_err(|cause| crate::sys::error::Error::io("read", &file, cause))
            };
            pull::fetch(store, &code, file.map(read).transpose()?.map(|bytes| Source::new(bytes).into_text()))
        };
        self.in_background(fetch, |app, bundle| {
            app.dialog = Some(Dialog::prompt("Pull into which project?", &bundle.project.clone(), |app, project| {
                app.write_then(
                    move |world| pull::pull(&world.store, &bundle, Some(project.trim())),
                    |app, pulled| {
                        let sentence = pulled
                            .as_ref()
                            .ok()
                            .filter(|pulled| pulled.submitted.refused.is_empty())
                            .map(pull::Pulled::sentence);
                        app.present(pulled.map(|pulled| pulled.submitted));
                        sentence.into_iter().for_each(|sentence| app.say(sentence));
                    },
                );
            }));
        });
    }

    pub fn choose_revoke(&mut self) {
        let store = &self.world.store;
        let mut shares = share::list(store);
        shares.retain(|share| share.status != Standing::Revoked);
        if shares.is_empty() {
            return self.show_error("Nothing is shared.");
        }
        let choices = shares
            .iter()
            .map(|share| (format!("{}, {}", share.project, store.clock.ago(share.created)), share.describe(store)))
            .collect();
        self.dialog = Some(Dialog::picker("Revoke which share?", choices, move |app, at| {
            let id = shares[at].id.clone();
            app.dialog = Some(Dialog::confirm(
                format!("Revoke this share of {}? Its code will stop working.", shares[at].project),
                |app| {
                    app.in_background(move |store| share::revoke(store, &id), |app, revoked| app.say(revoked.message));
                },
            ));
        }));
    }

    pub fn check_for_leaks(&mut self) {
        self.in_background(
            |store| Ok(leaks::in_notes(store)),
            |app, found| {
                let choices = found.iter().map(|leak| (leak.describe(&app.world.store), String::new())).collect();
                match found.len() {
                    0 => app.say("No secret was found in the notes."),
                    leaks => {
                        app.dialog = Some(Dialog::picker(&count(leaks, "secret"), choices, move |app, at| {
                            app.open_note(found[at].note.clone(), Some(found[at].line))
                        }))
                    }
                }
            },
        );
    }

    pub fn sync(&mut self) {
        self.say("Syncing…");
        self.in_background(sync::receive, |app, arrival| match arrival.proposal {
            Some(_) => app.show_error(arrival.sentences().join(" ")),
            None => app.push(arrival.sentences().join(" ") + " "),
        });
    }

    /// `so_far` is said before the outcome.
    pub fn push(&mut self, so_far: String) {
        self.in_background(PushPlan::prepare, |app, departure| {
            let (is_first, question) = (departure.first, departure.question());
            let rows = departure.files.iter().map(|file| Row::new([text(file, Style::new())])).collect();
            let send = |app: &mut App| {
                app.in_background(move |store| departure.send(store), |app, sentence| app.say(so_far + &sentence))
            };
            if is_first { app.dialog = Some(Dialog::confirm_after(question, rows, send)) } else { send(app) }
        });
    }
}
