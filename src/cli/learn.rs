//! `learn`: lists what the person keeps typing, and saves or dismisses it.

use clap::{Args, Subcommand};

use super::output::{Output, Page, Tone::*, with_progress};
use crate::{
    ops::{
        conversations::learn::{self, Kind, Learned, SaveReport, SaveRequest, Suggestion},
        notes::projects,
        restructure::promote::Reach,
    },
    store::{Catalog, Store},
    sys::{
        display::{clip, count, one_line, shell_word},
        error::{Exit, Result},
    },
};

const EXAMPLES: usize = 2;
const INDENT: &str = "        ";

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Learn {
    /// Also the weaker ones, and those that are saved already
    #[arg(long)]
    all: bool,
    /// Only what was typed in this project
    #[arg(long, value_name = "ID")]
    project: Option<String>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Save one for every agent in use, or bring a saved one to the agents that miss it
    Save {
        id: String,
        /// By default its project or, if it was typed in several, all
        #[arg(long, value_enum)]
        to: Option<Reach>,
        /// Save these words instead
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
        /// By default as it is listed
        #[arg(long = "as", value_enum, value_name = "KIND")]
        kind: Option<Kind>,
    },
    /// Never suggest it again
    Dismiss { id: String },
}

pub fn run(store: &Store, out: Output, args: Learn) -> Result<Exit> {
    match args.action {
        Some(Action::Save { id, to, text, kind }) => {
            out.print(store, &learn::save(store, &SaveRequest { id, reach: to, text, kind })?, print_saved)
        }
        Some(Action::Dismiss { id }) => {
            out.say(&learn::dismiss(store, &id)?, "Dismissed. `brain undo` brings it back.")
        }
        None => {
            let project = args.project.map(|typed| projects::find(store, &typed)).transpose()?;
            let catalog = Catalog::load(store);
            let learned = with_progress("Reading conversations", |progress| learn::learn(store, &catalog, progress))?;
            let mut learned = learned.within(project);
            let rest = Vec::from_iter(learned.suggestions.extract_if(.., |it| !args.all && !it.is_due()));
            out.show(&learned, |page| print_list(page, store, &learned, &rest))
        }
    }
}

/// `rest` is what only `--all` lists.
fn print_list(page: &mut Page, store: &Store, learned: &Learned, rest: &[Suggestion]) {
    if learned.off {
        page.say(learn::OFF);
        return;
    }
    for suggestion in &learned.suggestions {
        print_suggestion(page, store, suggestion);
    }
    for saved in rest.iter().filter(|it| it.saved_in.as_ref().is_some_and(|saved| saved.is_learned)) {
        page.put(Good, "✓ ").say(clip(saved.words_to_save(), 100));
        page.lines(Muted, saved.standing(store).map(|standing| format!("  {standing}")));
    }
    match learned.suggestions.first() {
        Some(Suggestion { id, .. }) => page.line(
            Muted,
            format!("Save one with `brain learn save {id} [--text WORDS]`, or `brain learn dismiss {id}`."),
        ),
        None if learned.conversations == 0 => page.say("No conversations with an agent were found."),
        None => page.say(format!("Nothing to save in {}.", count(learned.conversations, "conversation"))),
    };
    if !rest.is_empty() {
        page.line(Muted, format!("`--all` adds {}, weaker or saved already.", rest.len()));
    }
    page.lines(Muted, learned.skipped.sentence());
}

fn print_suggestion(page: &mut Page, store: &Store, suggestion: &Suggestion) {
    let Suggestion { id, text, .. } = suggestion;
    page.put(Accent, format!("{id}  ")).line(if suggestion.weak { Plain } else { Strong }, text);
    let (kind, weak) = (suggestion.kind_to_save().saved_as(), if suggestion.weak { " · weak" } else { "" });
    page.line(Muted, format!("{INDENT}a {kind} for {} · {}{weak}", suggestion.scope(), suggestion.evidence(store)));
    for example in suggestion.examples.iter().take(EXAMPLES) {
        page.line(Muted, format!("{INDENT}“{}”", clip(&one_line(&example.text), 100)));
    }
    if let (Some(standing), Some(saved)) = (suggestion.standing(store), &suggestion.saved_in) {
        page.put(Plain, INDENT).say(standing).line(Muted, format!("{INDENT}It says: {}", clip(&saved.text, 100)));
        match &suggestion.obstacle {
            Some(it) => _ = page.line(Warn, format!("{INDENT}{} Mend it with `brain learn save {id}`.", it.message)),
            None if suggestion.typed_since > Some(0) && saved.kind == Kind::Command => {
                page.line(Warn, format!("{INDENT}The agent lists it, so you can call it by its name."));
            }
            None if suggestion.typed_since > Some(0) => {
                let note = shell_word(&store.label(&saved.note())).into_owned();
                page.line(Warn, format!("{INDENT}The agent gets it, so try plainer words: `brain edit {note}`."));
            }
            None => {}
        }
    }
    page.say("");
}

fn print_saved(page: &mut Page, store: &Store, report: &SaveReport) {
    page.lines(Plain, report.places.iter().map(|place| format!("Added to {}.", place.describe(store))));
    if report.kind == Kind::Command && report.operation.is_some() {
        page.say("The skill only names the task. Add its steps there.");
    }
    page.lines(Warn, &report.warnings);
    match report.operation {
        Some(_) => page.line(Muted, "`brain undo` takes it back. `brain learn` will show whether the typing stops."),
        None => page.say("Nothing was added: every agent in use has it."),
    };
}
