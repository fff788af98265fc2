//! `doctor`, and `check`, which runs the same checks on one repository.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::{
    notes::edit_in_editor,
    output::{
        self, Output, Page,
        Tone::{self, *},
    },
    proposals::{print_slimmed, print_submitted},
};
use crate::{
    ops::{
        doctor::{
            self, CheckResult, DoctorReport, DoctorRequest, Finding, Fixed, Listing, Patience, Report, Status, WayOut,
            brief,
            ci::{self, CheckReport, CheckRequest, sarif},
            dismiss::{self, Dismissal, Selection},
            ways_out,
        },
        notes::{edit, projects},
    },
    store::Store,
    sys::{
        display::count,
        error::{Exit, Result},
        order::OrderBy,
    },
};

/// Findings of one check that are listed for a person; JSON has them all.
const MAX_LISTED: usize = 8;
const INDENT: &str = "        ";

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Doctor {
    /// Propose the repairs and suggestions of these checks or findings, or else every sure repair
    #[arg(long, num_args = 0.., value_name = "CHECK|FINDING", group = "way")]
    pub fix: Option<Vec<String>>,
    /// Propose to delete the sentences, items or rows that these findings are in
    #[arg(long, num_args = 1.., value_name = "CHECK|FINDING", group = "way")]
    pub delete: Vec<String>,
    /// Archive the notes of these findings
    #[arg(long, num_args = 1.., value_name = "FINDING", group = "way")]
    pub archive: Vec<String>,
    /// Propose to slim the files of these findings
    #[arg(long, num_args = 1.., value_name = "CHECK|FINDING", group = "way")]
    pub slim: Vec<String>,
    /// Edit this finding's note in $EDITOR, at its line
    #[arg(long, value_name = "FINDING", group = "way")]
    pub edit: Option<String>,
    /// Print a brief of the findings, with their evidence, for your own agent
    #[arg(long, group = "way")]
    pub format: Option<DoctorFormat>,
    /// With --format: only these checks or findings
    #[arg(value_name = "CHECK|FINDING", requires = "format")]
    pub only: Vec<String>,
    /// List every finding: the minor ones too, and not just the first of each check
    #[arg(long)]
    pub all: bool,
    /// List the findings that you dismissed
    #[arg(long, group = "way")]
    pub dismissed: bool,
    /// Only what concerns this project, and the set-up
    #[arg(long, value_name = "ID")]
    pub project: Option<String>,
    #[command(subcommand)]
    pub action: Option<DoctorAction>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum DoctorFormat {
    Prompt,
}

#[derive(Debug, Subcommand)]
pub enum DoctorAction {
    /// Hide findings until their lines change
    Dismiss(Findings),
    /// Show dismissed findings again
    Restore(Findings),
    /// Say what a check finds, why that matters, and what it holds back
    Explain {
        /// Its name, such as `cited-paths`
        check: String,
    },
}

#[derive(Debug, Args)]
#[group(required = true, multiple = true)]
pub struct Findings {
    /// Their ids
    #[arg(value_name = "FINDING")]
    pub ids: Vec<String>,
    /// Those in this note
    #[arg(long, value_name = "NOTE")]
    pub file: Option<String>,
    /// Those of this check
    #[arg(long)]
    pub check: Option<String>,
}

/// Whether each finding opens with its id, by which it is repaired or dismissed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ids {
    Shown,
    Hidden,
}

pub fn doctor(store: &Store, out: Output, args: Doctor) -> Result<Exit> {
    let listing = match args.action {
        Some(DoctorAction::Dismiss(findings)) => return dismiss(store, out, Dismissal::Dismiss, findings),
        Some(DoctorAction::Restore(findings)) => return dismiss(store, out, Dismissal::Restore, findings),
        Some(DoctorAction::Explain { check }) => return out.print(store, doctor::checks::named(&check)?, explain),
        None if args.dismissed => Listing::Dismissed,
        None if args.all => Listing::WithMinor,
        None => Listing::Usual,
    };
    let project = args.project.as_deref().map(|typed| projects::find(store, typed)).transpose()?;
    let request = DoctorRequest { project, fix: args.fix, listing, patience: Patience::Full };
    let list = || output::with_progress("Checking", |progress| doctor::list(store, &request, progress));
    if args.format == Some(DoctorFormat::Prompt) {
        let brief = brief::of(store, &list().1.choose(&args.only)?, &args.only)?;
        return out.show(&brief, |page| page.verbatim(&brief.prompt));
    } else if !args.delete.is_empty() {
        let submitted = ways_out::delete(store, &list().1.choose(&args.delete)?, &args.delete)?;
        return out.print(store, &submitted, print_submitted);
    } else if let Some(id) = args.edit {
        let (_, report) = list();
        let (note, line) = ways_out::place_to_edit(store, report.with_id(&id)?)?;
        let (note, base) = edit::begin(store, &note.to_string(), None)?;
        let edited = edit_in_editor(store, out, &note, &base, line)?;
        return out.say(&edited, edited.sentence(store));
    } else if !args.slim.is_empty() {
        let (catalog, report) = list();
        let slimmed = ways_out::slim(store, &catalog, &report.choose(&args.slim)?, doctor::stale_lines)?;
        return out.print(store, &slimmed, print_slimmed);
    } else if !args.archive.is_empty() {
        let (catalog, report) = list();
        let archived = ways_out::archive(store, &catalog, &report.with_ids(&args.archive)?)?;
        return out.show_written(store, &archived, |page| {
            page.lines(Plain, archived.moved.iter().map(|one| format!("Archived {}.", store.label(&one.from))));
            page.lines(Warn, archived.unmended.iter().map(|note| format!("{} still links to it.", store.label(note))));
            page.line(Muted, "`brain undo` takes it back.");
        });
    }
    let examined = output::with_progress("Checking", |progress| doctor::run(store, &request, progress))?;
    let DoctorReport { report, fixed } = &examined;
    out.show(&examined, |page| {
        let limit = if listing == Listing::Usual { MAX_LISTED } else { usize::MAX };
        print_findings(page, store, report, limit, Ids::Shown);
        if listing == Listing::Dismissed {
            page.line(Strong, format!("{} dismissed.", count(report.dismissed.len(), "finding")));
            if !report.dismissed.is_empty() {
                page.say("`brain doctor restore FINDING` brings one back.");
            }
            return;
        }
        print_skipped(page, report.checks.iter());
        let passed = report.checks.iter().filter(|check| check.findings.is_empty() && check.detail.is_none());
        page.put(Good, "ok      ").line(Muted, passed.map(|check| check.name).collect::<Vec<_>>().join(", "));
        page.say("").line(Strong, format!("{} checked: {}.", count(report.notes, "note"), report.summary()));
        if request.fix.is_some() {
            print_fixed(page, store, fixed);
            if request.fix.as_ref().is_some_and(Vec::is_empty) {
                print_suggestions(page, report);
            }
        } else {
            print_next_steps(page, report, listing, project.map(|project| &*project.id));
        }
    })?;
    Ok(if report.count(Status::Fail) > 0 && listing != Listing::Dismissed { Exit::Failed } else { Exit::Done })
}

fn dismiss(store: &Store, out: Output, dismissal: Dismissal, findings: Findings) -> Result<Exit> {
    let selection = Selection { ids: findings.ids, file: findings.file, check: findings.check };
    let report = output::with_progress("Checking", |progress| dismiss::run(store, dismissal, &selection, progress))?;
    out.say(&report, &report.message)
}

fn explain(page: &mut Page, _: &Store, check: &doctor::Check) {
    page.put(Strong, check.title).line(Muted, format!("  {}", check.id)).say("");
    let repair = check.repair.unwrap_or("None");
    for (label, text) in [("Finds", check.finds), ("Why", check.why), ("Repair", repair)] {
        page.put(Muted, format!("{label:<8}")).say(text);
    }
    if !check.ways_out.is_empty() {
        page.put(Muted, "Or      ").say(flags(check.ways_out.iter().copied()).join(", "));
    }
    if !check.reasons.is_empty() {
        page.say("").say("A finding is minor, and listed only by `--all`, for these reasons:");
    }
    for reason in check.reasons {
        page.put(Accent, format!("  {}", reason.id())).say(format!(": {}", reason.description()));
    }
}

/// The flags of those ways out that only some findings have.
fn flags(ways: impl Iterator<Item = WayOut>) -> Vec<String> {
    let has_flag = |way: &WayOut| matches!(way, WayOut::Delete | WayOut::Archive | WayOut::Slim);
    ways.filter(has_flag).map(|way| format!("--{}", way.label())).collect()
}

fn print_suggestions(page: &mut Page, report: &Report) {
    if report.findings().any(Finding::has_suggestion) {
        page.say("A suggestion is for you to judge: `brain doctor --fix FINDING` proposes one.");
    }
}

fn print_next_steps(page: &mut Page, report: &Report, listing: Listing, project: Option<&str>) {
    if report.repairable() > 0 {
        let all = if listing == Listing::WithMinor { "--all " } else { "" };
        let project = project.map(|id| format!("--project {id} ")).unwrap_or_default();
        page.say(format!("`brain doctor {project}{all}--fix` offers {}.", count(report.repairable(), "repair")));
    }
    print_suggestions(page, report);
    if report.findings().next().is_some() {
        if report.findings().any(|finding| !flags(finding.ways_out().into_iter()).is_empty()) {
            page.say("A flag in brackets is a way out, as in `brain doctor --delete FINDING`.");
        }
        page.say("`brain doctor --format prompt` prints a brief for your agent.");
        page.say("`brain doctor dismiss FINDING` hides one until its line changes.");
    }
    let unlisted = [(report.minor.len(), "minor (--all)"), (report.dismissed.len(), "dismissed (--dismissed)")];
    let unlisted: Vec<_> =
        unlisted.iter().filter(|(number, _)| *number > 0).map(|(number, what)| format!("{number} {what}")).collect();
    if !unlisted.is_empty() {
        page.line(Muted, format!("Not listed: {}.", unlisted.join(", ")));
    }
}

/// A line for each check that has a remark and no findings.
fn print_skipped<'a>(page: &mut Page, checks: impl Iterator<Item = &'a CheckResult>) {
    for check in checks.filter(|check| check.findings.is_empty()) {
        if let Some(detail) = &check.detail {
            page.put(tone(check.status), format!("{:<8}", check.status.label()))
                .put(Plain, check.name)
                .line(Muted, format!(": {detail}"));
        }
    }
}

fn print_fixed(page: &mut Page, store: &Store, fixed: &Fixed) {
    page.lines(Good, &fixed.repaired);
    if fixed.repaired.is_empty() || fixed.submitted.proposal.is_some() {
        print_submitted(page, store, &fixed.submitted);
    }
    page.lines(Plain, fixed.proposals.iter().skip(1).map(|id| format!("So is proposal {id}.")));
}

fn tone(status: Status) -> Tone {
    match status {
        Status::Fail => Bad,
        Status::Warn => Warn,
        Status::Skipped => Muted,
        Status::Ok => Good,
    }
}

pub fn print_findings(page: &mut Page, store: &Store, report: &Report, limit: usize, ids: Ids) {
    let mut checks: Vec<_> = report.checks.iter().filter(|check| !check.findings.is_empty()).collect();
    checks.order_by_key(|check| check.status);
    for check in checks {
        page.put(tone(check.status), format!("{:<8}", check.status.label()))
            .put(Strong, check.title)
            .line(Muted, format!("  {}", check.name))
            .line(Muted, format!("{INDENT}{}", check.why));
        for finding in check.findings.iter().take(limit) {
            page.put(Muted, if ids == Ids::Shown { format!("{INDENT}{}  ", finding.id) } else { INDENT.into() });
            print_finding(page, store, finding, limit);
        }
        if check.findings.len() > limit {
            page.line(Muted, format!("{INDENT}and {} more: see `brain doctor --all`", check.findings.len() - limit));
        }
        if let Some(why) = check.detail.as_ref().filter(|_| check.was_skipped()) {
            page.line(Muted, format!("{INDENT}Not all was checked: {why}."));
        }
        page.say("");
    }
}

fn print_finding(page: &mut Page, store: &Store, finding: &Finding, limit: usize) {
    let remark = finding.repair.as_ref().map(|repair| format!("  ({}: {})", repair.noun(), repair.about));
    let remark = remark.or_else(|| finding.withheld.as_ref().map(|why| format!("  (no repair: {why})")));
    let more =
        if finding.places.is_empty() { String::new() } else { format!(" and {} more", finding.places.len() - 1) };
    let ways = flags(finding.ways_out().into_iter()).join(" ");
    page.put(Accent, finding.place(store))
        .put(Muted, more)
        .put(Plain, format!(": {}", finding.message))
        .put(Muted, remark.unwrap_or_default())
        .put(Muted, minor_remark(finding))
        .line(Muted, if ways.is_empty() { ways } else { format!("  [{ways}]") });
    if finding.places.len() > 1 && limit == usize::MAX {
        for place in &finding.places {
            let own = if place.message == finding.message { String::new() } else { format!(": {}", place.message) };
            let reason = if place.minor == finding.minor { String::new() } else { minor_remark(place) };
            page.line(Muted, format!("{INDENT}    {}{own}{reason}", place.place(store)));
        }
    }
}

fn minor_remark(finding: &Finding) -> String {
    finding.minor.map(|reason| format!("  (minor: {})", reason.id())).unwrap_or_default()
}

#[derive(Debug, Args)]
pub struct Check {
    /// A folder in the repository
    #[arg(default_value = ".")]
    pub dir: PathBuf,
    /// Text, annotations for GitHub Actions, or SARIF 2.1.0
    #[arg(long, default_value = "text")]
    pub format: CheckFormat,
    /// Pass over the findings that this file lists
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write today's findings to the baseline
    #[arg(long, requires = "baseline")]
    pub write_baseline: bool,
    /// Also report the rules that were removed since the branch left this revision
    #[arg(long, value_name = "REV")]
    pub base: Option<String>,
    /// Count the minor findings too
    #[arg(long)]
    pub all: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CheckFormat {
    Text,
    Github,
    Sarif,
}

pub fn check(store: &Store, out: Output, args: Check) -> Result<Exit> {
    let Check { format, baseline, write_baseline, base, all, .. } = args;
    let request = CheckRequest { baseline, writes_baseline: write_baseline, base, shows_minor: all };
    let checked = output::with_progress("Reading history", |progress| ci::run(store, &request, progress))?;
    match format {
        CheckFormat::Sarif => {
            output::tell(|page| page.lines(Bad, checked.not_checked.iter().map(|why| format!("Not checked: {why}."))));
            Output { json: true, ..out }.show(&sarif::of(&checked.report, &store.projects.checkout.top), |_| {})
        }
        CheckFormat::Github => out.show(&checked, |page| {
            print_annotations(page, &checked.report);
            page.lines(
                Plain,
                checked.not_checked.iter().map(|why| format!("::error title=Not checked::{}", escape(why))),
            );
            for Finding { path, line, message, .. } in checked.to_compare.iter().flat_map(Finding::each_place) {
                page.say(format!(
                    "::notice file={},line={line},title=Compare::{}",
                    escape_property(path),
                    escape(message)
                ));
            }
            print_total(page, &checked);
        }),
        CheckFormat::Text => out.show(&checked, |page| {
            print_findings(page, store, &checked.report, usize::MAX, Ids::Hidden);
            if !checked.to_compare.is_empty() {
                page.put(Accent, "compare ").line(Strong, "Reworded rules, which do not fail the check");
            }
            for finding in &checked.to_compare {
                print_finding(page.put(Muted, INDENT), store, finding, usize::MAX);
            }
            let checks = checked.report.checks.iter();
            print_skipped(page, checks.filter(|check| check.needs_history() && checked.not_checked.is_empty()));
            print_total(page, &checked);
        }),
    }?;
    let passes = checked.report.findings().next().is_none() && checked.not_checked.is_empty();
    Ok(if passes { Exit::Done } else { Exit::Failed })
}

fn print_total(page: &mut Page, CheckReport { report, not_checked, baseline, .. }: &CheckReport) {
    page.lines(Bad, not_checked.iter().map(|why| format!("Not checked: {why}.")));
    let (files, known) = (count(report.notes, "file"), report.dismissed.len());
    let total = match baseline {
        Some(file) => format!("{files} checked. Wrote {} to {}.", count(known, "finding"), file.display()),
        None if known > 0 => format!("{files} checked: {}, beside {known} in the baseline.", report.summary()),
        None => format!("{files} checked: {}.", report.summary()),
    };
    page.line(Strong, total);
}

fn print_annotations(page: &mut Page, report: &Report) {
    for check in &report.checks {
        for place in check.findings.iter().flat_map(Finding::each_place) {
            let level = if place.status == Status::Fail { "error" } else { "warning" };
            let (file, title) = (escape_property(&place.path), escape_property(check.title));
            let message = escape(&place.message_with_repair());
            page.say(format!("::{level} file={file},line={},title={title}::{message}", place.line));
        }
        if let Some(why) = check.detail.as_ref().filter(|_| check.was_skipped() && check.needs_history()) {
            page.say(format!("::warning title=Not checked%3A {}::{}", check.name, escape(why)));
        }
    }
}

/// So that a note's text can never be read as a command to the runner.
fn escape(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}
