//! Learn: what the person keeps typing, with examples, to save or dismiss.

use crate::{
    ops::{
        conversations::learn::{self, Kind, Learned, SaveRequest, Suggestion},
        restructure::promote::Reach,
        today::agenda::Place,
    },
    store::{history::Actor, reach::Unapproved},
    sys::{
        display::{count, grouped, one_line},
        order::OrderBy,
    },
    tui::prelude::*,
};

#[derive(Default)]
pub struct LearnTab {
    listed: Vec<Suggestion>,
    panes: Panes,
    /// The weaker ones and those that are saved are listed too.
    shows_all: bool,
}

impl LearnTab {
    fn selected(&self) -> Option<&Suggestion> {
        self.listed.get(self.panes.list.selected()?)
    }

    fn select(&mut self, id: &str) {
        if let Some(at) = self.listed.iter().position(|suggestion| suggestion.id == id) {
            self.panes.list.select(at);
        }
    }

    fn show_selected(&mut self, context: &Context) -> Command {
        self.panes.pager = Pager::new(self.selected().map(|it| detail(context, it)).unwrap_or_default());
        Command::None
    }
}

fn row(context: &Context, suggestion: &Suggestion, width: usize) -> [Line<'static>; 2] {
    let theme = context.theme();
    let (mark, state) = match (&suggestion.saved_in, suggestion.is_due()) {
        (None, true) => (text("● ", theme.accent), suggestion.kind.saved_as()),
        (None, false) => (text("▸ ", theme.muted), "weak"),
        (Some(_), true) if suggestion.obstacle.is_some() => (text("✗ ", theme.bad), "saved, not loaded"),
        (Some(_), true) => (text("? ", theme.warn), "saved, still typed"),
        (Some(_), false) => (text("✓ ", theme.good), "saved"),
    };
    let about = format!("  {} · {state}", count(suggestion.conversations, "conversation"));
    [
        vec![mark, raw(&suggestion.text)].into(),
        spread(text(about, theme.muted), text(suggestion.scope(), theme.muted), width),
    ]
}

fn detail(context: &Context, suggestion: &Suggestion) -> Vec<Row> {
    let (theme, store) = (context.theme(), context.store());
    let mut rows =
        vec![Row::styled(&suggestion.text, theme.accent), Row::styled(suggestion.evidence(store), theme.muted)];
    if suggestion.projects.len() > 1 {
        let projects = Vec::from_iter(suggestion.projects.iter().map(|(id, times)| format!("{times} in {id}")));
        rows.push(Row::styled(projects.join(", "), theme.muted));
    }
    rows.push(Row::default());
    if let (Some(standing), Some(saved)) = (suggestion.standing(store), &suggestion.saved_in) {
        rows.extend([Row::plain(standing), Row::plain(&saved.text).after(text("│ ", theme.muted))]);
        let advice = match &suggestion.obstacle {
            Some(obstacle) => Some(format!("{} Press enter to mend that.", obstacle.message)),
            None => {
                suggestion.is_due().then(|| "The agent gets it, so try plainer words. Press enter to edit it.".into())
            }
        };
        rows.extend(advice.map(|advice| Row::styled(advice, theme.warn)));
        rows.push(Row::default());
    }
    rows.push(Row::styled("You typed", theme.muted));
    for example in &suggestion.examples {
        let date = text(format!("{}  ", store.clock.date(example.time)), theme.muted);
        rows.push(Row::plain(one_line(&example.text)).after(date));
    }
    rows
}

fn request_for(suggestion: &Suggestion) -> SaveRequest {
    let (text, kind) = (Some(suggestion.words_to_save().to_owned()), Some(suggestion.kind_to_save()));
    SaveRequest { id: suggestion.id.clone(), reach: None, text, kind }
}

/// Saves or mends it. One that the agents get already can only be reworded.
fn act_on(suggestion: Suggestion, _: &Context) -> Command {
    match (&suggestion.saved_in, &suggestion.obstacle) {
        (Some(saved), None) => Command::edit_note(saved.note(), saved.line, EditorChoice::BuiltIn),
        _ => ask_words(request_for(&suggestion), suggestion.scope().to_owned()),
    }
}

fn choose_form(suggestion: Suggestion, _: &Context) -> Command {
    let own = suggestion.project.iter().map(|id| (Reach::Project, id.clone()));
    let scopes = Vec::from_iter(own.chain([(Reach::User, "every project".to_owned())]));
    let kinds = [(Kind::Rule, "each agent gets it at the start"), (Kind::Command, "a task to call by its name")];
    let mut choices = Vec::new();
    for (kind, remark) in kinds {
        for (reach, scope) in &scopes {
            let request = SaveRequest { reach: Some(*reach), kind: Some(kind), ..request_for(&suggestion) };
            choices.push((format!("A {} for {scope}", kind.saved_as()), remark, ask_words(request, scope.clone())));
        }
    }
    Dialog::picker("Save it as", choices, |command| command).into()
}

fn ask_words(request: SaveRequest, scope: String) -> Command {
    let title = format!("Save as a {} for {scope}", request.kind.unwrap_or(Kind::Rule).saved_as());
    let words = request.text.clone().unwrap_or_default();
    Dialog::prompt(&title, &words, move |words| save(SaveRequest { text: Some(words), ..request }, scope)).into()
}

fn save(request: SaveRequest, scope: String) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| match learn::save(store, &request) {
        Ok(report) => {
            let places = Vec::from_iter(report.places.iter().map(|place| place.describe(store))).join("; ");
            let done = if places.is_empty() {
                "Nothing was added.".into()
            } else {
                let next = if report.kind == Kind::Command { " Add the skill's steps there." } else { "" };
                format!("Added to {places}.{next} Press u to undo.")
            };
            let said = format!("{done} {}", report.warnings.join(" "));
            let said = if report.warnings.is_empty() { Command::say(done) } else { Command::error(said) };
            Ok(show(report.learned).and(said))
        }
        // The shell asks about an effect that can be approved.
        Err(error) if Unapproved::behind(&error).is_some_and(|refused| refused.if_approved.is_some()) => Err(error),
        Err(error) => Ok(ask_words(request, scope).and(Command::error(error))),
    })
}

fn dismiss(suggestion: Suggestion, _: &Context) -> Command {
    Command::write(Touches::Notes, move |Snapshot { store, .. }| {
        Ok(show(learn::dismiss(store, &suggestion.id)?.learned).and(Command::say("Dismissed. Press u to undo.")))
    })
}

fn show(learned: Option<Learned>) -> Command {
    learned.map_or(Command::None, |learned| Command::ShowLearned(Box::new(learned)))
}

impl Tab for LearnTab {
    fn refresh(&mut self, context: &Context) -> Command {
        let selected = self.selected().map(|suggestion| suggestion.id.clone());
        // What was saved from here stays listed, to show whether the typing stopped.
        let is_listed =
            |it: &&Suggestion| self.shows_all || it.is_due() || it.saved_in.as_ref().is_some_and(|at| at.is_learned);
        self.listed = context.learned.iter().flat_map(|it| &it.suggestions).filter(is_listed).cloned().collect();
        self.listed.order_by_key(|suggestion| !suggestion.is_due());
        self.panes.list.resize(self.listed.len());
        if let Some(id) = selected.filter(|id| self.listed.iter().any(|it| it.id == *id && it.is_due())) {
            self.select(&id);
        }
        self.show_selected(context)
    }

    fn enter(&mut self, context: &Context) -> Command {
        self.refresh(context).and(Command::Relearn)
    }

    fn open(&mut self, to: &Destination, _: Option<TabId>, context: &Context) -> Option<Command> {
        let Destination::Waiting(Place::Typed(id)) = to else { return None };
        let listed = self.refresh(context);
        self.select(id);
        let unsaved = self.selected().filter(|it| it.id == *id && it.saved_in.is_none()).cloned();
        Some(listed.and(self.show_selected(context)).and(unsaved.map_or(Command::None, |it| act_on(it, context))))
    }

    fn status(&self, context: &Context) -> TabStatus {
        let (is_loading, is_in_detail) = (context.learned.is_none(), self.panes.is_reading);
        TabStatus { is_footer_full: true, is_loading, is_in_detail, shows_review: true, ..TabStatus::default() }
    }

    fn navigate(&mut self, navigation: Navigation, context: &Context) -> Command {
        match navigation {
            Navigation::Back if !self.panes.is_reading => Command::go_home(),
            _ if self.panes.navigate(navigation) => self.show_selected(context),
            _ => Command::None,
        }
    }

    fn point(&mut self, pointer: Pointer, context: &Context) -> Command {
        self.panes.point(pointer).map_or(Command::None, |_| self.show_selected(context))
    }

    fn selected_row(&self, _: &Context) -> Option<RowMark> {
        Some(RowMark::new(&self.selected()?.id))
    }

    fn text_to_copy(&self, _: &Context) -> Option<(&'static str, String)> {
        Some(("the words", self.selected()?.text.clone()))
    }
}

impl Draw for LearnTab {
    fn draw(&self, context: &Context, screen: &mut Screen, area: Rect) {
        let [left, right] = split(area, 50);
        let title = match (context.reading_progress, &context.learned) {
            (Some((done, all)), _) => format!("Reading conversations: {} of {}", grouped(done), grouped(all)),
            (_, Some(learned)) if !learned.off => "What you keep typing".to_owned(),
            _ => "Learn".to_owned(),
        };
        let inner = screen.panel(left, &title, Emphasis::when(!self.panes.is_reading));
        self.panes.list.draw(screen, inner, Emphasis::On, |at, width| row(context, &self.listed[at], width));
        if let Some(suggestion) = self.selected() {
            let title = format!("A {} for {}", suggestion.kind_to_save().saved_as(), suggestion.scope());
            return self.panes.draw_pager(screen, right, &title);
        }
        let words = match &context.learned {
            None => ["Reading your conversations…", "Nothing leaves this machine."],
            Some(_) if context.store().actor != Actor::Person => {
                ["What was typed is hidden from agents.", "Run `brain` in your own terminal."]
            }
            Some(learned) if learned.off => [learn::OFF, "See `brain config list`."],
            Some(learned) if !learned.suggestions.is_empty() => {
                ["Nothing is worth saving yet.", "Press a for the weaker ones, and those that are saved."]
            }
            Some(_) => {
                ["Nothing recurs yet.", "An instruction that you type in three conversations will be listed here."]
            }
        };
        explain(screen, inner, &words);
        screen.panel(right, "Examples", Emphasis::Off);
    }
}

impl TabKeys for LearnTab {
    fn keys() -> Vec<Key<Self>> {
        const NONE: &str = "There is no suggestion to act on.";
        let selected = |tab: &Self, _: &Context| tab.selected().cloned();
        let label = |it: &Suggestion| match (&it.saved_in, &it.obstacle) {
            (None, _) => "save",
            (_, Some(_)) => "mend",
            _ => "edit",
        };
        vec![
            Self::key("enter", "save", "Edit the words and save them; if they are saved, mend or edit that")
                .acts_on(selected, NONE, act_on)
                .decides()
                .labelled(move |tab, _| tab.selected().map(label)),
            Self::key("s", "save as", "Choose between a rule and a skill, for the project or for all")
                .acts_on(selected, NONE, choose_form)
                .decides(),
            Self::key("x", "dismiss", "Never suggest it again").acts_on(selected, NONE, dismiss).decides(),
            Self::key("a", "all", "Show or hide the weaker ones, and those that are saved").does(|tab, context| {
                tab.shows_all = !tab.shows_all;
                tab.refresh(context)
            }),
        ]
    }
}
