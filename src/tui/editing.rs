//! Editing a note or a proposal, in place or in `$EDITOR`. Typed text is never dropped without asking.

use crossterm::event::Event as Input;
use ratatui::{Frame, layout::Rect, style::Style};
use ratatui_textarea::{CursorMove, TextArea, WrapMode};

use super::{
    app::{App, Effect},
    dialog::Dialog,
    keymap,
    view::panel,
    world::World,
};
use crate::{
    ops::{
        coherence::{
            Pair,
            settle::{Settlement, settle},
        },
        inbox,
        inbox::{Answer, Choice},
        notes,
    },
    sys::{display::is_active, editor::Draft, error::Result},
    text::note::{NoteId, Source, file_name},
};

/// Past this, the text area is too slow to be pleasant.
const MAX_IN_PLACE: usize = 1 << 20;

#[derive(Debug, Clone)]
pub struct Subject {
    pub note: NoteId,
    pub base: Source,
    pub target: Target,
}

/// Whose text is being edited.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Note,
    Proposal(String),
    Question {
        proposal: String,
        question: String,
    },
    /// One fact that is to stand for both of a pair.
    Pair(Box<Pair>),
}

impl Subject {
    pub fn file_name(&self) -> &str {
        file_name(&self.note.path)
    }

    fn save(self, world: &World, content: Vec<u8>) -> Result<String> {
        let (id, answer) = match self.target {
            Target::Note => {
                return Ok(notes::edit::save(&world.store, &self.note, &self.base, content)?.sentence(&world.store));
            }
            Target::Pair(pair) => {
                let settlement = Settlement::Reword(Source::new(content).into_text());
                return Ok(settle(&world.store, &world.catalog, &pair, &settlement)?.message);
            }
            Target::Proposal(_) if content == self.base.bytes() => return Ok("No change to the proposal.".into()),
            Target::Proposal(id) => (id, Answer::Edit { note: self.note, content }),
            Target::Question { proposal, question } => {
                (proposal, Answer::Choose { question, choice: Some(Choice::Edited(Source::new(content).into_text())) })
            }
        };
        inbox::answer(&world.store, &id, vec![answer]).map(|_| "Changed the proposal.".into())
    }
}

pub struct Editor {
    subject: Subject,
    area: TextArea<'static>,
}

impl Editor {
    pub const KEYS: &[(&str, &str)] = &[("ctrl-s", "save"), ("esc", "cancel"), ("ctrl-u", "undo"), ("ctrl-r", "redo")];

    fn text(&self) -> String {
        self.area.lines().join("\n")
    }

    fn is_changed(&self) -> bool {
        self.text() != self.subject.base.text().replace("\r\n", "\n")
    }

    pub fn draw(&self, app: &App, frame: &mut Frame, area: Rect) {
        let whose = match self.subject.target {
            Target::Note => "",
            Target::Pair(_) => "the merged fact for ",
            _ => "the proposal for ",
        };
        let title = format!(
            "Editing {whose}{}{}",
            app.world.store.label(&self.subject.note),
            if self.is_changed() { " *" } else { "" }
        );
        let inner = panel(frame, &app.theme, area, &title, true);
        if inner.width > 8 && inner.height > 0 {
            frame.render_widget(&self.area, inner);
        }
    }
}

impl App {
    /// Opens the subject at `line`, here or in the person's editor.
    pub fn edit(&mut self, subject: Subject, line: usize, is_outside: bool) {
        if let Err(error) = self.world.store.write_target(&subject.note) {
            return self.show_error(error.to_string());
        }
        if is_outside {
            return self.effects.push_back(Effect::Edit(Box::new(subject)));
        }
        let text = subject.base.text().replace("\r\n", "\n");
        if text.len() > MAX_IN_PLACE {
            return self.show_error("This note is over 1 MB. Press E to edit it in your editor.");
        }
        if text.contains(|c| is_active(c) && !matches!(c, '\n' | '\t')) {
            return self.show_error(
                "This note has control characters, which would be invisible here. Press E for your editor.",
            );
        }
        let mut area = TextArea::new(text.split('\n').map(str::to_owned).collect());
        area.set_wrap_mode(WrapMode::WordOrGlyph);
        area.set_line_number_style(self.theme.muted);
        area.set_cursor_line_style(Style::new());
        area.set_selection_style(Style::new().reversed());
        area.set_max_histories(1_000);
        area.move_cursor(CursorMove::Jump(u16::try_from(line.saturating_sub(1)).unwrap_or(u16::MAX), 0));
        self.editor = Some(Editor { subject, area });
    }

    pub fn editor_input(&mut self, input: Input) {
        let Some(editor) = &mut self.editor else { return };
        match (input.as_key_event().map(keymap::name).as_deref(), input) {
            (Some("ctrl-s"), _) => {
                let (subject, text) = (editor.subject.clone(), editor.text());
                let save =
                    move |world: &World| subject.base.rewrite(&text).and_then(|content| subject.save(world, content));
                // The editor stays open until the text is safe.
                self.write_then(save, |app, outcome| {
                    app.editor.take_if(|_| outcome.is_ok());
                    app.announce(outcome);
                    if app.is_quitting() {
                        app.rescue_editor();
                    }
                });
            }
            (Some("esc" | "ctrl-c"), _) if editor.is_changed() => {
                self.dialog = Some(Dialog::confirm("Discard your edit?", |app| app.editor = None).on_leaving());
            }
            (Some("esc" | "ctrl-c"), _) => self.editor = None,
            (_, Input::Paste(text)) => _ = editor.area.insert_str(text.replace("\r\n", "\n").replace('\r', "\n")),
            (_, input) => _ = editor.area.input(input),
        }
    }

    pub fn finish_outside_edit(&mut self, subject: Subject, edited: Result<(Vec<u8>, Draft)>) {
        self.write(move |world| edited.and_then(|(content, draft)| draft.settle(subject.save(world, content))));
    }

    /// Keeps unsaved text on disk when the console has to end.
    pub fn rescue_editor(&mut self) {
        if let Some(Dialog::Prompt { field, is_kept: true, .. }) = self.dialog.take()
            && !field.text().trim().is_empty()
        {
            let draft = Draft::new(&self.setup.paths, "remember.md", field.text().as_bytes());
            self.exit_messages.push(draft.map_or_else(|error| error.to_string(), |draft| draft.whereabouts()));
        }
        if let Some(editor) = self.editor.take().filter(Editor::is_changed) {
            let draft = Draft::new(&self.setup.paths, editor.subject.file_name(), editor.text().as_bytes());
            self.exit_messages.push(draft.map_or_else(|error| error.to_string(), |draft| draft.whereabouts()));
        }
    }
}
