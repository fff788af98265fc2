//! `install`, `update`, `uninstall`, `selftest` and `migrate`.

use clap_complete::Shell;
use serde_json::json;

use super::{
    args,
    args::Engine,
    output,
    output::{Output, Page, Tone::*},
};
use crate::{
    ops::install::{
        Extra, Layout, Receipt,
        extras::{Manuals, Settled, Standing},
        migrate, release, selftest, steps,
        steps::Options,
        uninstall, update,
        update::Progress,
    },
    store::Store,
    sys::error::{Exit, IoContext, Result},
};

pub fn perform(store: &Store, out: Output, command: Engine) -> Result<Exit> {
    match command {
        Engine::Install(args) if args.replay => {
            let extras = steps::replay(store, &manuals())?;
            out.show(&json!({ "extras": extras }), |page| print_extras(page, &extras))
        }
        Engine::Install(args) => install(store, out, args),
        Engine::Update(args) => update(store, out, &args),
        Engine::Uninstall { yes } => {
            out.confirm(yes, "Remove brain's program, hooks, subagents and timer? Your notes and their history stay.")?;
            let gone = uninstall::uninstall(store)?;
            out.show(&gone, |page| {
                print_extras(page, &gone.extras);
                gone.removed.iter().for_each(|place| _ = page.put(Good, "removed   ").say(store.paths.tilde(place)));
                page.say(format!("Your notes stay in {}, their history in {}, and any settings in {}.", store.paths.tilde(&gone.trunk), store.paths.tilde(&gone.history), store.paths.tilde(&store.paths.config)));
                if std::env::current_exe().is_ok_and(|running| running.exists()) {
                    page.say("This copy of the program was not the installer's. If cargo put it there, run `cargo uninstall brain-console`.");
                }
            })
        }
        Engine::Selftest => selftest(out),
        Engine::Migrate => {
            let applied = migrate::run(&store.paths)?;
            out.show(&json!({ "applied": applied }), |page| {
                _ = page.say(format!("Ran {}.", crate::sys::display::count(applied.len(), "migration")))
            })
        }
    }
}

pub fn selftest(out: Output) -> Result<Exit> {
    let report = selftest::run(&std::env::current_exe().during("find", "this program".as_ref())?)?;
    out.show(&report, |page| {
        for check in &report.checks {
            page.put(if check.pass { Good } else { Bad }, if check.pass { "ok    " } else { "fail  " })
                .put(Plain, check.name)
                .line(Muted, format!("  {}", check.detail.as_deref().unwrap_or_default()));
        }
    })?;
    Ok(if report.pass { Exit::Done } else { Exit::Failed })
}

fn manuals() -> Manuals {
    let [bash, zsh, fish] = [Shell::Bash, Shell::Zsh, Shell::Fish].map(super::setup::completion_script);
    let mut man = Vec::new();
    drop(clap_mangen::Man::new(args::command()).render(&mut man));
    Manuals { bash, zsh, fish, man }
}

fn print_extras(page: &mut Page, extras: &[Settled]) {
    for extra in extras {
        let tone = match extra.status {
            Standing::Skipped => Warn,
            Standing::Declined => Muted,
            _ => Good,
        };
        page.put(tone, format!("{:<10}", extra.status.label()))
            .put(Plain, format!("{:<13}", extra.name))
            .line(Muted, extra.detail.as_deref().unwrap_or_default());
    }
}

fn install(store: &Store, out: Output, args: args::Install) -> Result<Exit> {
    let (receipt, mut choices) = (Receipt::load(&store.paths)?.unwrap_or_default(), Vec::new());
    for extra in Extra::ALL {
        choices.push((
            extra,
            match receipt.choice(extra) {
                _ if args.without.contains(&extra) => false,
                _ if args.with.contains(&extra) => true,
                Some(earlier) => earlier,
                None if out.can_ask() && !args.yes => out.offer(extra.question())?,
                None => out.confirm(args.yes, extra.question()).map(|()| true)?,
            },
        ));
    }
    let installed = steps::install(
        store,
        Options { from: args.from, source: args.source, signers: args.signers, bin: args.bin, choices },
        &manuals(),
    )?;
    out.show(&installed, |page| {
        print_extras(page, &installed.extras);
        page.put(Good, "passed    ").say("selftest").say("");
        page.line(
            Strong,
            format!(
                "Version {} is installed. Your notes live in {}.",
                installed.version,
                store.paths.tilde(&installed.trunk)
            ),
        );
        installed.closed_loop.iter().for_each(|tool| {
            _ = page.say(format!("{tool} has the closed loop: it is briefed, and its conversations are archived."))
        });
        page.say(format!(
            "On demand only, once set up with `brain hooks --tool NAME`: {}.",
            installed.on_demand.join(", ")
        ));
        installed.remarks.iter().for_each(|remark| _ = page.line(Warn, remark));
    })
}

fn update(store: &Store, out: Output, args: &args::Update) -> Result<Exit> {
    let say = |report, sentence: &str| out.show(&report, |page| page.verbatim(sentence));
    let Some(receipt) = update::managed(&store.paths)? else {
        let installed = Some(Layout::of(&store.paths).program()).filter(|program| program.exists());
        let message = installed.map_or(update::UNMANAGED.into(), |program| {
            format!("This is not the installed copy, so nothing was done. Run {} instead.", store.paths.tilde(&program))
        });
        return say(
            json!({ "managed": false, "updated": false, "current": env!("CARGO_PKG_VERSION"), "message": message }),
            &message,
        );
    };
    if args.auto_on || args.auto_off {
        update::set_auto(store, &receipt, args.auto_on)?;
        return say(
            json!({ "managed": true, "auto": args.auto_on }),
            if args.auto_on { "Signed releases will be installed without asking." } else { "Updates will ask first." },
        );
    }
    let lock = update::lock(&store.paths)?;
    if args.rollback {
        let switched = update::roll_back(store, &lock)?;
        return say(
            json!({ "managed": true, "current": switched.to, "from": switched.from }),
            &format!("Went back from {} to {}.", switched.from, switched.to),
        );
    }
    let (release, current) = (
        release::look(store, &receipt)?,
        Layout::of(&store.paths).version().map(|version| version.to_string()).unwrap_or_default(),
    );
    let mut report = json!({ "managed": true, "updated": false, "current": current, "release": release });
    let Some(release) = release else { return say(report, &format!("Version {current} is the newest.")) };
    let news = format!(
        "Version {} is available; you have {current}. {}\n\n{}",
        release.version,
        release.signature.words(),
        release.notes
    );
    if args.check || args.unattended && !update::may_be_silent(&receipt, &release) {
        return say(report, news.trim_end());
    }
    release.require_trusted()?;
    if !out.json {
        output::tell(|page| page.verbatim(news.trim_end()));
    }
    let caution =
        if release.signature == release::Signature::Unpinned { ", with no signer pinned to verify it" } else { "" };
    drop(lock);
    out.confirm(args.yes || args.unattended, &format!("Build and install {}{caution}?", release.version))?;
    let switched =
        release.install(store, &update::lock(&store.paths)?, args.unattended, &mut |progress| match progress {
            _ if !out.can_ask() => {}
            Progress::Step(step) => output::tell(|page| _ = page.line(Accent, step.label())),
            Progress::Log(line) => output::tell(|page| _ = page.line(Muted, line)),
        })?;
    (report["updated"], report["current"], report["from"]) = (json!(true), json!(switched.to), json!(switched.from));
    say(report, &format!("Updated from {} to {}. `brain update --rollback` goes back.", switched.from, switched.to))
}
