//! `observe`.

use std::time::Duration;

use serde_json::json;

use super::{
    args::Observe,
    output,
    output::{Output, Page, Tone::*},
};
use crate::{
    ops::{
        observe,
        observe::{
            Advice, Status, consent, pass, report,
            report::{Ledger, Standing, Stats},
        },
    },
    store::{Store, activity::workspace::Grant},
    sys::{
        display::count,
        error::{Exit, Result},
        process,
    },
};

/// Passes of one conversation that are shown to a person; JSON has them all.
const MAX_PASSES: usize = 10;

pub fn observe(store: &Store, out: Output, action: Option<Observe>) -> Result<Exit> {
    let Some(action) = action else { return standing(store, out, true) };
    if matches!(action, Observe::Why | Observe::Stats) {
        observe::sweep(&store.paths, store.clock)?;
    }
    match action {
        Observe::Enable { .. } => consent::enable(store, true).and_then(|_| standing(store, out, false)),
        Observe::Disable => consent::enable(store, false).and_then(|_| standing(store, out, false)),
        Observe::Mute => consent::mute(store, true).and_then(|_| standing(store, out, false)),
        Observe::Unmute => consent::mute(store, false).and_then(|_| standing(store, out, false)),
        Observe::Set { key, value } => {
            consent::set(store, &key, value.as_deref()).and_then(|_| standing(store, out, true))
        }
        Observe::Revoke { detector } => consent::grant(store, &detector, None).and_then(|_| standing(store, out, true)),
        Observe::Grant { detector, yes } => {
            let grant = consent::asked_by(store, &detector)?;
            let wants = grant
                .reads
                .iter()
                .map(|path| format!("read {path}"))
                .chain(grant.runs.iter().map(|line| format!("run `{line}`")));
            let question = format!(
                "Let {detector} {} here, and send the result to the model?",
                wants.collect::<Vec<_>>().join(", ")
            );
            out.confirm(yes || grant == Grant::default(), &question)?;
            consent::grant(store, &detector, Some(grant)).and_then(|_| standing(store, out, true))
        }
        Observe::Preview { transcript } => {
            let request = pass::preview(store, transcript.as_deref())?;
            let (system, text) =
                (request.as_ref().map(|request| &request.system), request.as_ref().map(|request| &request.user));
            let (schema, most) = (
                request.as_ref().map(|request| &request.schema),
                request.as_ref().map_or(0, |request| request.most_tokens()),
            );
            out.show(&json!({ "system": system, "text": text, "schema": schema, "most_tokens": most }), |page| {
                match system.zip(text) {
                    Some((system, text)) => {
                        page.verbatim(&format!("{system}\n\n{text}"));
                        output::warn(&format!("Nothing was sent. This would take at most {}.", count(most, "token")));
                    }
                    None => _ = page.say("There is nothing new to send."),
                }
            })
        }
        Observe::Run { transcript } => {
            let before = Ledger::all(store);
            let task = pass::run(store, transcript.as_deref())?;
            let is_new =
                |advice: &&Advice| before.iter().flat_map(|ledger| &ledger.advice).all(|old| old.id != advice.id);
            let advice: Vec<_> = task.advice.iter().filter(is_new).collect();
            out.show(&json!({ "task": task.key, "pass": task.passes.last(), "advice": advice }), |page| {
                task.passes.last().into_iter().for_each(|pass| _ = page.say(pass.words()));
                advice.iter().for_each(|advice| print_advice(page, advice));
            })
        }
        Observe::Work { task } => {
            // It leaves the editor's session, and ends at its deadline whatever it is doing.
            _ = rustix::process::setsid();
            process::exit_after(pass::deadline(store) + Duration::from_secs(1), || {});
            pass::work(store, &task).map(|()| Exit::Done)
        }
        Observe::Why => why(store, out),
        Observe::Stats => {
            let (stats, settings) = (Stats::of(store, &Ledger::all(store)), Standing::of(store).settings);
            out.show(&stats, |page| {
                for (label, words) in
                    [("Work", stats.work()), ("Spend", stats.spend(&settings)), ("Advice", stats.outcomes())]
                {
                    page.put(Accent, format!("{label:<8}")).say(words);
                }
            })
        }
        Observe::Keep { advice } => {
            let written = report::keep(store, &advice)?;
            out.show(&written, |page| _ = page.say(format!("Remembered as {}.", store.label(&written.note))))
        }
        Observe::Forget { all, .. } => {
            let forgotten = consent::forget(store, all.is_some())?;
            out.show(&json!({ "forgotten": forgotten }), |page| {
                _ = page.say(format!("Deleted {}.", count(forgotten, "ledger")))
            })
        }
    }
}

fn standing(store: &Store, out: Output, in_full: bool) -> Result<Exit> {
    let standing = Standing::of(store);
    out.show(&standing, |page| {
        standing.warnings.iter().for_each(|warning| output::warn(warning));
        page.say(format!(
            "The observer is {} in {}. {}",
            standing.word(),
            store.paths.tilde(&standing.workspace),
            standing.consequence()
        ));
        if !in_full {
            return;
        }
        page.say("");
        for listed in &standing.detectors {
            let remark = match (listed.on, listed.granted, &listed.detector.question) {
                (false, ..) => "off".into(),
                (_, false, _) => format!("asks for more: `brain observe grant {}`", listed.detector.name),
                (.., None) => "needs no model".into(),
                _ => String::new(),
            };
            page.put(Accent, format!("{:<20}", listed.detector.name))
                .put(Plain, &listed.detector.about)
                .line(Muted, format!("  {remark}"));
        }
        page.say("");
        json!(standing.settings)
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| _ = page.line(Muted, format!("{key} = {value}")));
    })
}

fn why(store: &Store, out: Output) -> Result<Exit> {
    let ledgers = Ledger::all(store);
    out.show(&json!({ "tasks": ledgers }), |page| {
        for ledger in ledgers.iter().rev() {
            let state = if ledger.live { "live" } else { "ended" };
            page.put(Strong, &ledger.project).line(Muted, format!("  {state}, {}", store.clock.ago(ledger.seen)));
            for pass in &ledger.passes[ledger.passes.len().saturating_sub(MAX_PASSES)..] {
                page.put(Muted, format!("  {:<12}", store.clock.ago(pass.at))).say(pass.words());
            }
            if ledger.passes.is_empty() {
                page.say("  No pass was due yet.");
            }
            ledger.advice.iter().for_each(|advice| print_advice(page, advice));
        }
        if ledgers.is_empty() {
            page.say(format!(
                "No conversation has been observed. The observer is {} here.",
                Standing::of(store).word()
            ));
        }
    })
}

fn print_advice(page: &mut Page, advice: &Advice) {
    let (finding, tone) = (&advice.finding, if advice.status == Status::Dropped { Muted } else { Plain });
    page.put(Accent, format!("  {:<12}", advice.id)).line(tone, &finding.message);
    let source = finding.note.as_ref().map(|note| format!(", against {note}")).unwrap_or_default();
    let basis = format!("{} at {:.2}{source}: \"{}\"", finding.detector, finding.confidence, finding.evidence);
    [&basis].into_iter().chain(&advice.why).for_each(|line| _ = page.line(Muted, format!("{:14}{line}", "")));
}
