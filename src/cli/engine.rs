//! `install`, `update`, `uninstall`, `selftest` and `migrate`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use clap_complete::Shell;

use super::{
    help,
    output::{self, Output, Page, Tone::*},
};
use crate::{
    ops::setup::install::{
        Extra,
        extras::{ExtraReport, ExtraStatus, Manuals},
        migrate, selftest,
        steps::{self, InstallRequest},
        uninstall,
        update::{self, UpdateMode, UpdatePlan, UpdateProgress, UpdateReport},
    },
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
        log::OrLog,
    },
};

#[derive(Debug, Subcommand)]
pub enum Engine {
    /// Install this program, and offer to connect it; install.sh runs this
    Install(Install),
    /// Build and switch to the newest release, or go back
    Update(Update),
    /// Remove what was installed, and keep the notes and history
    Uninstall {
        /// Do not ask first
        #[arg(long, short)]
        yes: bool,
    },
    /// Check this program's own code, in a scratch home
    Selftest,
    /// Bring brain's own files up to this version; an update runs this
    Migrate,
}

#[derive(Debug, Args)]
pub struct Install {
    /// Ask nothing, and accept each offer that was not declined before
    #[arg(long, short)]
    pub yes: bool,
    /// Accept these offers
    #[arg(long, value_delimiter = ',', value_name = "OFFER")]
    pub with: Vec<Extra>,
    /// Decline these, now and through updates
    #[arg(long, value_delimiter = ',', value_name = "OFFER", hide_possible_values = true)]
    pub without: Vec<Extra>,
    /// The git repository whose tags updates follow; by default the checkout's origin
    #[arg(long, value_name = "URL")]
    pub source: Option<String>,
    /// The SSH keys that may sign a release; by default the checkout's .allowed_signers
    #[arg(long, value_name = "FILE")]
    pub signers: Option<PathBuf>,
    /// Where to link `brain`; by default ~/.local/bin
    #[arg(long, value_name = "DIR")]
    pub bin: Option<PathBuf>,
    /// The checkout that was built
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// Only do the recorded choices again
    #[arg(long, hide = true)]
    pub replay: bool,
}

#[derive(Debug, Args)]
pub struct Update {
    /// Do not ask first
    #[arg(long, short)]
    pub yes: bool,
    /// Only look
    #[arg(long, group = "mode")]
    pub check: bool,
    /// Go back to the version before
    #[arg(long, group = "mode")]
    pub rollback: bool,
    /// Install signed releases without asking, from now on
    #[arg(long, group = "mode")]
    pub auto_on: bool,
    /// Ask again
    #[arg(long, group = "mode")]
    pub auto_off: bool,
    /// Install only what --auto-on allows
    #[arg(long, group = "mode", hide = true)]
    pub unattended: bool,
}

pub fn run(store: &Store, out: Output, command: Engine) -> Result<Exit> {
    match command {
        Engine::Install(args) if args.replay => {
            let replayed = steps::replay(store, &manuals())?;
            out.show(&replayed, |page| print_extras(page, &replayed.extras))
        }
        Engine::Install(args) => install(store, out, args),
        Engine::Update(args) => {
            let report = update(store, out, &args)?;
            out.show(&report, |page| page.verbatim(&report.text()))
        }
        Engine::Uninstall { yes } => {
            out.confirm(yes, uninstall::QUESTION)?;
            out.print(store, &uninstall::uninstall(store)?, print_uninstalled)
        }
        Engine::Selftest => selftest(out),
        Engine::Migrate => {
            let migrated = migrate::run(&store.paths)?;
            out.say(&migrated, format!("Ran {}.", count(migrated.applied.len(), "migration")))
        }
    }
}

pub fn selftest(out: Output) -> Result<Exit> {
    let report = selftest::run()?;
    out.show(&report, |page| {
        for check in &report.checks {
            let (tone, verdict) = if check.pass { (Good, "ok    ") } else { (Bad, "fail  ") };
            let detail = check.detail.as_deref().unwrap_or_default();
            page.put(tone, verdict).put(Plain, check.name).line(Muted, format!("  {detail}"));
        }
    })?;
    Ok(if report.pass { Exit::Done } else { Exit::Failed })
}

fn manuals() -> Manuals {
    let [bash, zsh, fish] = [Shell::Bash, Shell::Zsh, Shell::Fish].map(help::completion_script);
    let mut man = Vec::new();
    clap_mangen::Man::new(help::command()).render(&mut man).or_log("render the man page");
    Manuals { bash, zsh, fish, man }
}

fn print_extras(page: &mut Page, extras: &[ExtraReport]) {
    for extra in extras {
        let tone = match extra.status {
            ExtraStatus::Skipped => Warn,
            ExtraStatus::Declined => Muted,
            _ => Good,
        };
        page.put(tone, format!("{:<10}", extra.status))
            .put(Plain, format!("{:<13}", extra.name))
            .line(Muted, extra.detail.as_deref().unwrap_or_default());
    }
}

fn install(store: &Store, out: Output, args: Install) -> Result<Exit> {
    let Install { yes, with, without, source, signers, bin, from, .. } = args;
    let mut request = InstallRequest { from, source, signers, bin, with, without };
    for extra in request.open_offers(store)? {
        if yes || !out.can_ask() {
            out.confirm(yes, extra.question())?;
        }
        let is_accepted = yes || out.offer(extra.question())?;
        if is_accepted { request.with.push(extra) } else { request.without.push(extra) }
    }
    let installed = steps::install(store, request, &manuals())?;
    out.show(&installed, |page| {
        print_extras(page, &installed.extras);
        page.put(Good, "passed    ").say("selftest").say("");
        let trunk = store.paths.tilde(&installed.trunk);
        page.line(Strong, format!("Version {} is installed. Your notes live in {trunk}.", installed.version));
        for agent in &installed.closed_loop {
            page.say(format!("{agent} has the closed loop: it is briefed, and its conversations are archived."));
        }
        let on_demand = installed.on_demand.join(", ");
        page.say(format!("Not connected: {on_demand}. See `brain hooks install --tool NAME`."));
        page.lines(Warn, &installed.remarks);
    })
}

fn update(store: &Store, out: Output, args: &Update) -> Result<UpdateReport> {
    if args.auto_on || args.auto_off {
        return update::set_auto(store, args.auto_on);
    }
    if args.rollback {
        return update::rollback(store);
    }
    if args.check {
        return update::check(store);
    }
    let mode = if args.unattended { UpdateMode::Unattended } else { UpdateMode::Attended };
    let pending = match update::plan(store, mode)? {
        UpdatePlan::NothingToInstall(report) => return Ok(report),
        UpdatePlan::Ready(pending) => pending,
    };
    out.preview(|page| page.verbatim(&pending.announcement()));
    out.confirm(args.yes || args.unattended, &pending.question())?;
    pending.commit(store, &mut |progress| {
        if out.can_ask() {
            output::tell(|page| {
                match progress {
                    UpdateProgress::Step(step) => page.line(Accent, step.to_string()),
                    UpdateProgress::Log(line) => page.line(Muted, line),
                };
            });
        }
    })
}

fn print_uninstalled(page: &mut Page, store: &Store, report: &uninstall::Uninstalled) {
    print_extras(page, &report.extras);
    for place in &report.removed {
        page.put(Good, "removed   ").say(store.paths.tilde(place));
    }
    let [notes, history, config] =
        [&report.trunk, &report.history, &store.paths.config].map(|it| store.paths.tilde(it));
    page.say(format!("Your notes stay in {notes}, their history in {history}, and any settings in {config}."));
    if report.is_program_left {
        let hint = "If cargo put it there, run `cargo uninstall brain-console`.";
        page.say(format!("This copy of the program was not the installer's. {hint}"));
    }
}
