//! Makes a proposal, and goes to it: a wash, a rewrite by the model, an extraction or a promotion.

use crate::{
    agents::AGENTS,
    llm::Purpose,
    ops::{
        context::utility::Utility,
        doctor,
        inbox::Submitted,
        restructure::{
            extract::{self, Heading, Target},
            idle,
            promote::{self, PromoteRequest, Reach},
            slim::{self, SlimRequest},
            wash::{plan, semantic::RewriteRequest},
        },
    },
    store::{Store, conversations},
    sys::display::{count, one_line},
    text::{
        document::{Document, markdown::strip_bullet},
        note::{NoteId, estimate_tokens},
    },
    tui::prelude::*,
};

/// Asks which kind of wash, of these notes or, with none, of all.
pub fn wash(notes: Vec<NoteId>) -> Command {
    let notes: Vec<_> = notes.iter().map(NoteId::to_string).collect();
    let request = SlimRequest { notes: notes.clone(), target: None };
    let slim = Command::write(Touches::Inbox, move |Snapshot { store, catalog, .. }| {
        Ok(show(store, &slim::slim(store, catalog, &request, doctor::stale_lines)?.submitted))
    });
    let tidy = Command::write(Touches::Inbox, move |Snapshot { store, catalog, .. }| {
        Ok(show(store, &plan::plan(store, catalog, &notes)?.submitted))
    });
    let choices = [
        ("Slim", "move text to where it loads when needed", slim),
        ("Tidy", "repeats, blank space and pointers", tidy),
    ];
    Dialog::picker("Wash", choices, |command| command).into()
}

/// Proposes to stop loading what conversations no longer use.
pub fn trim_idle() -> Command {
    Command::write(Touches::Inbox, |Snapshot { store, catalog, focus, .. }| {
        let utility = Utility::of(store, catalog, &conversations::known(store), focus.project());
        let trimmed = idle::propose(store, catalog, &utility)?;
        Ok(match idle::summary(&trimmed.idle) {
            Some(offer) => {
                show(store, &trimmed.submitted).and(Command::say(format!("{offer}. It waits for your review.")))
            }
            None if utility.conversations == 0 => Command::say(utility.basis()),
            None => Command::say("Nothing that could be left out of the start has gone unused for long."),
        })
    })
}

/// Shows what would go to the model, and sends it on a yes.
pub fn tighten(note: NoteId) -> Command {
    Command::write(Touches::Status, move |Snapshot { store, catalog, .. }| {
        let request = RewriteRequest::prepare(store, catalog, &[note.to_string()], Purpose::Send)?;
        if request.files.is_empty() {
            return Ok(show(store, &Submitted { refused: request.refused, ..Submitted::default() }));
        }
        let rows = request.files.iter().flat_map(|file| file.text.lines()).map(Row::plain).collect();
        let question = request.question();
        let send =
            Command::call_and_say(Touches::Inbox, |store| Ok(describe(store, &request.send(store, &|_, _| {})?)));
        let yes = Command::say("Asking the model. The proposal will appear in Review.").and(send);
        Ok(Dialog::confirm_after(question, rows, yes).into())
    })
}

/// Asks which section of a note to extract.
pub fn extract(note: NoteId) -> Command {
    Command::read(Lane::Read, move |snapshot| {
        let opened = snapshot.store.open_note(&note)?;
        let document = Document::of(opened.text());
        if document.headings.is_empty() {
            return Ok(Command::error("This note has no headings."));
        }
        let choices = document.headings.iter().map(|heading| {
            let under = document.facts.iter().filter(|fact| fact.headings.starts_with(&heading.path));
            let size = count(under.map(|fact| estimate_tokens(fact.text)).sum(), "token");
            (format!("{}{}", "  ".repeat(heading.path.len() - 1), heading.title), size, heading.line)
        });
        Ok(Dialog::picker("Extract which section?", choices, |line| extract_section(note, line)).into())
    })
}

/// Asks where to put the section whose heading is at `line`.
pub fn extract_section(note: NoteId, line: usize) -> Command {
    let beside = Completion::Notes(note.root.clone());
    let propose = move |target: Target| {
        Command::write(Touches::Inbox, move |Snapshot { store, .. }| {
            Ok(show(store, &extract::extract(store, &note, &Heading::AtLine(line), &target)?.submitted))
        })
    };
    let (to_file, to_rule) = (propose.clone(), propose.clone());
    let ask_for_file = Dialog::prompt("To which file?", "", |path| to_file(Target::File(path))).completing(beside);
    let choices = [
        ("A new file", "read when it is needed", propose(Target::Usual)),
        ("A file that you name", "new, or added to", ask_for_file.into()),
        ("A rule for some files", "loads for those alone", ask_for_pattern(|glob| to_rule(Target::Pattern(glob)))),
    ];
    Dialog::picker("Extract to", choices, |command| command).into()
}

fn ask_for_pattern(then: impl FnOnce(String) -> Command + Send + 'static) -> Command {
    Dialog::prompt("For which files? Such as web/**", "", |pattern| then(pattern.trim().to_owned())).into()
}

/// Promotes notes to instructions. Of a single note with several facts, it first asks which.
pub fn promote(notes: Vec<NoteId>) -> Command {
    if notes.len() != 1 {
        return ask_where_to_promote(notes, None);
    }
    Command::read(Lane::Read, move |snapshot| {
        let opened = snapshot.store.open_note(&notes[0])?;
        let facts = Document::of(opened.text()).facts;
        if facts.len() < 2 {
            return Ok(ask_where_to_promote(notes, None));
        }
        let each = facts
            .iter()
            .map(|fact| (one_line(strip_bullet(fact.text)), format!("line {}", fact.line), Some(fact.line)));
        let choices = [("The whole note".into(), String::new(), None)].into_iter().chain(each);
        Ok(Dialog::picker("Promote what?", choices, |line| ask_where_to_promote(notes, line)).into())
    })
}

fn ask_where_to_promote(notes: Vec<NoteId>, line: Option<usize>) -> Command {
    const PLACES: [(&str, Reach, bool); 3] = [
        ("The project's instructions", Reach::Project, false),
        ("Your rules for every project", Reach::User, false),
        ("A rule for some of the project's files", Reach::Project, true),
    ];
    let for_all =
        PLACES.map(|(name, reach, is_scoped)| (name.to_owned(), "each agent in use", (None, reach, is_scoped)));
    let for_one = AGENTS.iter().flat_map(|agent| {
        PLACES.map(|(name, reach, is_scoped)| (format!("{}: {name}", agent.name), "", (Some(*agent), reach, is_scoped)))
    });
    let choices = for_all.into_iter().chain(for_one);
    let pick = move |(agent, reach, is_scoped)| {
        let propose = move |pattern| {
            let request = PromoteRequest { notes, fact: line.map(|line| line.to_string()), reach, pattern, agent };
            Command::write(Touches::Inbox, move |Snapshot { store, catalog, .. }| {
                let promoted = promote::promote(store, &catalog.reload(store), &request)?;
                let shown = show(store, &promoted.proposed.submitted);
                Ok(if promoted.remarks.is_empty() {
                    shown
                } else {
                    shown.and(Command::error(promoted.remarks.join(" ")))
                })
            })
        };
        if is_scoped { ask_for_pattern(|pattern| propose(Some(pattern))) } else { propose(None) }
    };
    Dialog::picker("Promote to", choices, pick).into()
}

/// Goes to a proposal that was just made, or says why there is none.
pub fn show(store: &Store, submitted: &Submitted) -> Command {
    let announce = Command::say(describe(store, submitted));
    match &submitted.proposal {
        Some(id) => Command::Open(Destination::Proposal(id.clone())).and(announce),
        None => announce,
    }
}

fn describe(store: &Store, submitted: &Submitted) -> String {
    let outcome =
        if submitted.proposal.is_some() { "It waits for your review." } else { "There is nothing to change." };
    let Some(first) = submitted.refused.first() else { return outcome.into() };
    let others = match submitted.refused.len() {
        1 => String::new(),
        several => format!("{}, such as ", count(several, "note")),
    };
    format!("{outcome} Left out {others}{}: {}.", store.label(&first.note), first.reason)
}
