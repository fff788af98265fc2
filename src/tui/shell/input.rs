//! Routes keys and the mouse, and holds back those that were typed ahead of their screen.

use crossterm::event::{Event as Input, KeyCode, KeyEvent, KeyEventKind, MouseEvent, MouseEventKind};

use super::{Effect, Shell, actions::Action};
use crate::tui::{
    command::Command,
    jobs::Lane,
    keys::{self, Navigation, Pointer},
    tab::WaitsFor,
    view::{Completion, Dialog, DialogStep, Field},
};

impl Shell {
    pub(super) fn queue_input(&mut self, input: Input) {
        match &input {
            Input::Key(key) if key.kind == KeyEventKind::Release => {}
            Input::Key(key) if keys::name(*key) == "ctrl-c" && self.must_wait(&input) => self.terminate(),
            Input::Key(_) | Input::Mouse(_) | Input::Paste(_) => self.held.push_back(input),
            _ => {}
        }
    }

    pub(super) fn handle_ready_input(&mut self) {
        while let Some(input) = self.held.pop_front() {
            if self.must_wait(&input) {
                return self.held.push_front(input);
            }
            self.handle(input);
        }
    }

    /// Whether `$EDITOR` could be about to get the terminal, in which case no more input may be read.
    pub fn may_start_editor(&self) -> bool {
        let mut held_keys = self.held.iter().filter_map(Input::as_key_event).map(keys::name);
        self.context.is_busy(Lane::Read) || held_keys.any(|name| name == "E" || name == "enter")
    }

    /// A key typed ahead must act on the screen that the keys before it lead to, not on the one that is still showing.
    fn must_wait(&self, input: &Input) -> bool {
        let context = &self.context;
        let is_editor_due = self.effects.iter().any(|effect| matches!(effect, Effect::EditExternally(_)));
        if !context.can_browse || !self.blocking_jobs.is_empty() || is_editor_due {
            return true;
        }
        let Input::Key(key) = input else { return false };
        if self.editor.is_some() || self.dialog.is_some() {
            return false;
        }
        let is_screen_pending =
            self.tab_status().is_loading || context.is_busy(Lane::Detail) || context.is_busy(Lane::Search);
        match self.waits_for(*key) {
            WaitsFor::Nothing => false,
            WaitsFor::Screen => is_screen_pending,
            WaitsFor::Agenda => is_screen_pending || (context.review.is_none() && context.snapshot.waiting() == 0),
        }
    }

    /// The first enabled action that a key is bound to, or else the first disabled one, which will say why.
    fn action_of(&self, mut key: KeyEvent) -> Option<Action> {
        if let Some(typed) = key.code.as_char().filter(|_| self.is_layout_cyrillic) {
            key.code = KeyCode::Char(keys::latin_punctuation(typed));
        }
        let name = keys::name(key);
        let bound = self.keymap().into_iter().filter(|binding| binding.keys.split_whitespace().any(|key| key == name));
        let actions: Vec<_> = bound.map(|binding| binding.action).collect();
        actions.iter().find(|action| self.disabled_reason(**action).is_none()).or(actions.first()).copied()
    }

    fn waits_for(&self, key: KeyEvent) -> WaitsFor {
        if self.tab_status().typing.is_some() {
            let acts_on_results = matches!(keys::name(key).as_str(), "enter" | "ctrl-x");
            return if acts_on_results { WaitsFor::Screen } else { WaitsFor::Nothing };
        }
        match self.action_of(key) {
            Some(Action::Tab(at)) => self.tab_action(at).waits_for,
            Some(Action::Walk) => WaitsFor::Agenda,
            Some(Action::Navigate(Navigation::Move(_))) if !self.tab_status().is_in_detail => WaitsFor::Nothing,
            Some(Action::GoTo(_) | Action::NextTab | Action::PreviousTab | Action::Search) => WaitsFor::Nothing,
            Some(Action::Navigate(Navigation::Back) | Action::Quit) => WaitsFor::Nothing,
            _ => WaitsFor::Screen,
        }
    }

    fn handle(&mut self, input: Input) {
        if !matches!(input, Input::Mouse(MouseEvent { kind: MouseEventKind::Up(_), .. })) {
            self.toast = None;
        }
        let key = input.as_key_event();
        if let Some(letter) = key.and_then(|key| key.code.as_char()).filter(|typed| typed.is_alphabetic()) {
            self.is_layout_cyrillic = keys::is_cyrillic(letter);
        }
        let action = key.and_then(|key| self.action_of(key));
        let is_enter = key.is_some_and(|key| keys::name(key) == "enter");
        let follows_refusal = self.unseen.begin_input();
        let is_choice = is_enter || matches!(action, Some(Action::Navigate(_))) && !self.is_text(&input);
        if is_choice && self.dialog.is_none() && self.editor.is_none() {
            self.unseen.choose(self.current);
            if is_enter && follows_refusal {
                return;
            }
        }
        if key.is_some_and(|key| keys::name(key) == "ctrl-z") {
            self.effects.push_back(Effect::Suspend);
        } else if self.dialog.is_some() {
            self.handle_in_dialog(&input, action);
        } else if let Some(editor) = &mut self.editor {
            let command = editor.input(input);
            self.execute(command);
        } else if let Some(pointer) = input.as_mouse_event().and_then(Pointer::of) {
            self.point(pointer);
        } else if self.is_text(&input) {
            self.tell_tab(|tab, context| tab.type_in(&input, context));
        } else if let Some(action) = action {
            self.perform(action);
        }
    }

    fn is_text(&self, input: &Input) -> bool {
        let is_command = |key| self.tab().passes_on(&keys::name(key));
        self.tab_status().typing.is_some() && !Field::passes_on(input) && !input.as_key_event().is_some_and(is_command)
    }

    fn handle_in_dialog(&mut self, input: &Input, action: Option<Action>) {
        if let Some(Dialog::Prompt { prompt, .. }) = &self.dialog
            && input.as_key_event().is_some_and(|key| keys::name(key) == "tab")
            && let Some((completion, typed)) = prompt.lookup()
        {
            return self.execute(complete(completion, typed));
        }
        let Some(dialog) = self.dialog.take() else { return };
        let motion = match action {
            Some(Action::Navigate(Navigation::Move(motion))) => Some(motion),
            _ => None,
        };
        match dialog.input(input, motion) {
            DialogStep::Open(dialog) => self.dialog = Some(dialog),
            DialogStep::Answered(command) => self.execute(command),
            DialogStep::Cancelled => {}
            DialogStep::LeaveAnyway => self.terminate(),
        }
    }

    fn point(&mut self, pointer: Pointer) {
        let button = self.buttons.borrow().iter().find(|(area, _)| area.contains(pointer.at)).copied();
        match button {
            Some((_, action)) if pointer.is_click() => self.perform(action),
            _ => {
                if pointer.is_click() {
                    self.unseen.choose(self.current);
                }
                self.tell_tab(|tab, context| tab.point(pointer, context));
            }
        }
    }
}

/// Looks up how a path could go on, and hands that to the prompt. Later keys wait for it.
fn complete(completion: Completion, typed: String) -> Command {
    Command::read(Lane::Read, move |snapshot| {
        let candidates = completion.candidates(&snapshot.store, &snapshot.catalog, &typed);
        Ok(Shell::command(|shell| {
            if let Some(Dialog::Prompt { prompt, .. }) = &mut shell.dialog {
                prompt.offer(candidates);
            }
        }))
    })
}
