//! Carries out actions: the global ones here, the rest by the tab that is showing.

use super::{
    app::{App, Effect},
    dialog::Dialog,
    jobs::Lane,
    keymap::{Action, Tab},
    theme,
};
use crate::{
    ops::notes::{
        demo,
        remember::{Memory, Remembered, remember},
    },
    sys::{
        config::{Config, Key},
        display::count,
    },
};

impl App {
    /// Why an action cannot be done just now.
    pub fn disabled_reason(&self, action: Action) -> Option<String> {
        match action {
            Action::CopyPath | Action::ShowOnMap if self.screen().selected_note(self).is_none() => {
                Some("No note is selected.".into())
            }
            _ => self.screen().disabled_reason(self, action),
        }
    }

    pub fn perform(&mut self, action: Action) {
        if let Some(why) = self.disabled_reason(action) {
            return self.show_error(why);
        }
        if self.screen().perform(self, action) {
            return;
        }
        let tabs = Tab::ALL.len();
        match action {
            Action::Go(tab) => self.go(tab),
            Action::NextTab => self.go(Tab::ALL[(self.tab as usize + 1) % tabs]),
            Action::PreviousTab => self.go(Tab::ALL[(self.tab as usize + tabs - 1) % tabs]),
            Action::Back => self.go(Tab::Today),
            Action::Search => {
                self.go(Tab::Recall);
                self.screen().perform(self, Action::Search);
            }
            Action::Help => self.dialog = Some(Dialog::help(self)),
            Action::Palette => self.dialog = Some(Dialog::palette(self)),
            Action::Undo => self.write(|world| Ok(format!("Undid \"{}\".", world.store.undo(None)?.title))),
            Action::Copy | Action::CopyPath => {
                match self.screen().selected_note(self).map(|note| self.world.store.file(&note)) {
                    Some(Ok(file)) => self.copy("the path", file.to_string_lossy().into_owned()),
                    _ => self.show_error("There is nothing to copy here."),
                }
            }
            Action::Remember => self.ask_what_to_remember(String::new()),
            Action::Save => self.write(|world| Ok(crate::ops::knit::provenance::save(&world.store)?.sentence())),
            Action::Wash => self.wash(None),
            Action::Share => self.choose_share(),
            Action::Pull => self.ask_for_code(),
            Action::Revoke => self.choose_revoke(),
            Action::Leakcheck => self.check_for_leaks(),
            Action::Push => self.push(String::new()),
            Action::Sync => self.sync(),
            Action::Reload => {
                self.reload();
                self.recheck();
            }
            Action::Walk => self.walk(),
            Action::ShowOnMap => self.screen().selected_note(self).into_iter().for_each(|note| self.show_on_map(note)),
            Action::Theme => self.choose_theme(),
            Action::AddDemo => self.write(|world| {
                Ok(format!("{} The palette (:) can remove them again.", demo::install(&world.store)?.sentence()))
            }),
            Action::RemoveDemo => self.write(|world| {
                let demo = demo::remove(&world.store)?;
                let kept = format!(" Kept {} that you edited.", count(demo.kept.len(), "note"));
                Ok(demo.sentence() + if demo.kept.is_empty() { "" } else { &kept })
            }),
            Action::Suspend => self.effects.push_back(Effect::Suspend),
            Action::Quit if self.review.has_unapplied_choices() => {
                self.dialog =
                    Some(Dialog::confirm("Quit, and drop the hunks that you marked to skip?", Self::quit).on_leaving());
            }
            Action::Quit if self.is_busy(Lane::Network) => {
                self.dialog =
                    Some(Dialog::confirm("A request is still under way. Quit all the same?", Self::quit).on_leaving());
            }
            Action::Quit => self.quit(),
            _ => {}
        }
    }

    pub fn copy(&mut self, what: &str, text: String) {
        self.effects.push_back(Effect::Copy(text));
        self.say(format!("Copied {what}."));
    }

    fn ask_what_to_remember(&mut self, typed: String) {
        self.dialog = Some(
            Dialog::prompt("Remember", &typed, |app, text| {
                let memory = Memory { text: text.clone(), ..Memory::default() };
                app.write_then(
                    move |world| remember(&world.store, &memory),
                    |app, outcome| match outcome {
                        Ok(Remembered { written, warnings }) => {
                            app.open_note(written.note.clone(), None);
                            let said = format!("Remembered in {}.", written.note.path);
                            if warnings.is_empty() {
                                app.say(said)
                            } else {
                                app.show_error(format!("{said} {}", warnings.join(" ")))
                            }
                        }
                        Err(error) => {
                            app.ask_what_to_remember(text);
                            app.show_error(error.to_string());
                        }
                    },
                );
            })
            .kept_as_draft(),
        );
    }

    fn choose_theme(&mut self) {
        let names = theme::names(&self.setup.paths);
        let choices = names.iter().map(|name| (name.clone(), String::new())).collect();
        self.dialog = Some(Dialog::picker("Theme", choices, move |app, at| {
            let name = names[at].clone();
            app.write(move |world| {
                theme::Theme::load(&world.store.paths, &name)?;
                Config::set(&world.store.paths, Key::named("theme")?, &name)
                    .map(|_| format!("The theme is now {name}."))
            });
        }));
    }
}
