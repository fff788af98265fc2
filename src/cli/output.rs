//! Everything that commands print goes through here, so that users' text is never obeyed by a terminal, and so
//! that no command shows an agent a secret.

use std::{
    io::{self, IsTerminal, Write},
    sync::{LazyLock, OnceLock},
};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::Value;

use crate::{
    checks::secrets::Masker,
    ops::ErrorReport,
    store::{Store, reach::Effect},
    sys::{
        display::{is_active, safe},
        error::{Code, Error, Exit, IoContext, Result},
        files,
    },
};

/// Each value is the parameter of the escape sequence that selects it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tone {
    Plain = 0,
    Strong = 1,
    Muted = 2,
    Accent = 36,
    Good = 32,
    Warn = 33,
    Bad = 31,
}

/// Text for a person, built a piece at a time.
#[derive(Debug)]
pub struct Page {
    text: String,
    is_coloured: bool,
}

fn takes_escape_sequences(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Whether an agent reads what is printed.
static IS_FOR_AGENT: LazyLock<bool> = LazyLock::new(crate::agents::is_caller);

impl Page {
    fn omit_secrets(&mut self) {
        self.text = Masker::knowing(&self.text).describe(&self.text);
    }

    fn for_stream(stream: &impl IsTerminal) -> Self {
        Self { text: String::new(), is_coloured: takes_escape_sequences(stream) && !super::wants_no_colour() }
    }

    pub fn put(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Self {
        if self.is_coloured && tone != Tone::Plain {
            self.text += &format!("\x1b[{}m{}\x1b[0m", tone as u8, safe(text.as_ref()));
        } else {
            self.text.push_str(&safe(text.as_ref()));
        }
        self
    }

    /// Ends the line with this text.
    pub fn line(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Self {
        self.put(tone, text);
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
        self
    }

    pub fn say(&mut self, text: impl AsRef<str>) -> &mut Self {
        self.line(Tone::Plain, text)
    }

    /// A line for each of these texts.
    pub fn lines(&mut self, tone: Tone, texts: impl IntoIterator<Item = impl AsRef<str>>) {
        for text in texts {
            self.line(tone, text);
        }
    }

    /// Several lines, as they are written: tabs and trailing spaces stay.
    pub fn verbatim(&mut self, text: &str) {
        for line in text.lines() {
            self.text.push_str(&line.split('\t').map(safe).collect::<Vec<_>>().join("\t"));
            self.text.push('\n');
        }
    }

    pub fn effects(&mut self, effects: &[Effect]) {
        for effect in effects {
            let (tone, remark) = match effect.approved {
                true => (Tone::Muted, " (as you asked)"),
                false if effect.is_secret() => (Tone::Bad, " (this cannot be approved)"),
                false => (Tone::Bad, ""),
            };
            self.put(Tone::Accent, format!("  {} ", effect.id)).put(tone, format!("{}: ", effect.kind.label()));
            self.put(Tone::Plain, &effect.message).line(Tone::Muted, remark);
        }
    }

    pub fn diff(&mut self, diff: &str) {
        for line in diff.lines() {
            let tone = match line.chars().next() {
                Some('+') => Tone::Good,
                Some('-') => Tone::Bad,
                Some('@' | '\\') => Tone::Muted,
                _ => Tone::Plain,
            };
            self.line(tone, line);
        }
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Output {
    pub json: bool,
    /// The report is printed as it is, even to an agent.
    pub shows_secrets: bool,
}

/// The same JSON, with no secret in any of its strings.
fn without_secrets(json: &[u8]) -> Result<Vec<u8>> {
    fn strings(value: &mut Value) -> Vec<&mut String> {
        match value {
            Value::String(text) => vec![text],
            Value::Array(items) => items.iter_mut().flat_map(strings).collect(),
            Value::Object(fields) => fields.values_mut().flat_map(strings).collect(),
            _ => Vec::new(),
        }
    }
    let mut value = serde_json::from_slice(json).unwrap_or_default();
    let (mut masker, texts) = (Masker::default(), strings(&mut value));
    texts.iter().for_each(|text| _ = masker.learn(text));
    texts.into_iter().for_each(|text| *text = masker.describe(text));
    files::to_json(&value)
}

impl Output {
    /// Prints the report as JSON, or else what `render` makes of it.
    pub fn show<T: Serialize>(self, report: &T, render: impl FnOnce(&mut Page)) -> Result<Exit> {
        let mut page = Page::for_stream(&io::stdout());
        if self.json {
            return self.write(page, Some(files::to_json(report)?));
        }
        render(&mut page);
        self.write(page, None)
    }

    fn write(self, mut page: Page, json: Option<Vec<u8>>) -> Result<Exit> {
        let omits_secrets = *IS_FOR_AGENT && !self.shows_secrets;
        if let Some(json) = json {
            let json = if omits_secrets { without_secrets(&json)? } else { json };
            // JSON itself leaves DEL, the C1 controls and bidi overrides unescaped.
            for c in String::from_utf8_lossy(&json).chars() {
                if is_active(c) { page.text += &format!("\\u{:04x}", u32::from(c)) } else { page.text.push(c) }
            }
            page.text.push('\n');
        } else if omits_secrets {
            page.omit_secrets();
        }
        match io::stdout().write_all(page.text.as_bytes()).and_then(|()| io::stdout().flush()) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(Exit::Done),
            Err(cause) => Err(Error::io("write to", "standard output".as_ref(), cause)),
            Ok(()) => Ok(Exit::Done),
        }
    }

    /// As [`Self::show`], with the function that prints this type of report.
    pub fn print<T: Serialize>(self, store: &Store, report: &T, print: fn(&mut Page, &Store, &T)) -> Result<Exit> {
        self.show(report, |page| print(page, store, report))
    }

    /// As [`Self::show`], for a direct write. Its JSON also lists the effects that it had.
    pub fn show_written<T: Serialize>(self, store: &Store, report: &T, render: impl FnOnce(&mut Page)) -> Result<Exit> {
        #[derive(Serialize)]
        struct WithEffects<'a, T> {
            #[serde(flatten)]
            report: &'a T,
            effects: Vec<Effect>,
        }
        self.show(&WithEffects { report, effects: store.approvals.take_granted() }, render)
    }

    /// Prints the report as JSON, or else this one line.
    pub fn say<T: Serialize>(self, report: &T, line: impl AsRef<str>) -> Result<Exit> {
        self.show(report, |page| {
            page.say(line);
        })
    }

    /// Prints the report as JSON, or else the one line that `sentence` makes of it.
    pub fn sum_up<T: Serialize>(self, report: &T, sentence: impl FnOnce(&T) -> String) -> Result<Exit> {
        self.say(report, sentence(report))
    }

    /// Shows a person something before the report, such as what they are about to confirm. With JSON it does nothing.
    pub fn preview(self, render: impl FnOnce(&mut Page)) {
        if !self.json {
            tell(render);
        }
    }

    pub fn fail(self, error: &Error) -> Exit {
        let report = ErrorReport::of(error);
        if !self.json || self.show(&report, |_| {}).is_err() {
            tell(|page| {
                page.put(Tone::Bad, "error: ").say(&error.message).put(Tone::Accent, "hint: ").say(&error.hint);
                if report.effects.len() > 1 {
                    page.effects(report.effects);
                }
                let is_listed = |choice: &str| report.effects.iter().any(|effect| effect.id == choice);
                let named = if report.private.is_empty() { &error.choices[..] } else { report.private };
                let choices = named.iter().filter(|choice| !is_listed(choice)).take(40);
                page.lines(Tone::Plain, choices.map(|choice| format!("  {choice}")));
            });
        }
        error.code.exit()
    }

    pub fn can_ask(self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks a question whose usual answer is yes.
    pub fn offer(self, question: &str) -> Result<bool> {
        Ok(matches!(ask(question, "[Y/n]")?.as_deref(), Some("" | "y" | "yes")))
    }

    /// Asks before something that is hard to take back. Without a terminal, only `--yes` can answer.
    pub fn confirm(self, yes: bool, question: &str) -> Result<()> {
        if yes || (self.can_ask() && matches!(ask(question, "[y/N]")?.as_deref(), Some("y" | "yes"))) {
            return Ok(());
        }
        Err(Error::new(Code::Declined, format!("not confirmed: {question}"), "Add --yes to go ahead."))
    }
}

/// Lists the effects that a write would have, and asks whether to go ahead.
pub fn ask_to_approve(effects: &[Effect]) -> bool {
    tell(|page| page.effects(effects));
    matches!(ask("Go ahead?", "[y/N]").ok().flatten().as_deref(), Some("y" | "yes"))
}

/// The reply in lower case, or `None` at the end of input.
fn ask(question: &str, choices: &str) -> Result<Option<String>> {
    tell(|page| {
        page.put(Tone::Strong, question).put(Tone::Plain, format!(" {choices} "));
    });
    let mut reply = String::new();
    let length = io::stdin().read_line(&mut reply).during("read", "standard input".as_ref())?;
    Ok((length > 0).then(|| reply.trim().to_lowercase()))
}

/// Writes to standard error.
pub fn tell(render: impl FnOnce(&mut Page)) {
    let mut page = Page::for_stream(&io::stderr());
    render(&mut page);
    if *IS_FOR_AGENT {
        page.omit_secrets();
    }
    // If standard error is closed, there is nowhere left to say so.
    let _ = io::stderr().write_all(page.text.as_bytes());
}

pub fn warn(message: &str) {
    tell(|page| {
        page.put(Tone::Warn, "note: ").say(message);
    });
}

/// Runs `work` with a progress bar on standard error, if that is a terminal.
pub fn with_progress<T>(label: &str, work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    let is_wanted = takes_escape_sequences(&io::stderr());
    // Made at the first report, so that work which ends quickly draws nothing.
    let bar = OnceLock::new();
    let outcome = work(&|done, total| {
        if is_wanted {
            bar.get_or_init(|| progress_bar(label)).update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
        }
    });
    if let Some(bar) = bar.get() {
        bar.finish_and_clear();
    }
    outcome
}

fn progress_bar(label: &str) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} [{bar:24}] {human_pos}/{human_len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("#-");
    ProgressBar::no_length().with_style(style).with_prefix(label.to_owned())
}
