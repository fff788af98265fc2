//! Everything that commands print goes through here, so that users' text is never obeyed by a terminal.

use std::io::{self, IsTerminal, Write};

use serde::Serialize;

use crate::sys::{
    display::{grouped, is_active, safe},
    error::{Code, Error, Exit, IoContext, Result},
    files,
};

#[derive(Debug, Clone, Copy)]
pub enum Tone {
    Plain,
    Strong,
    Muted,
    Accent,
    Good,
    Warn,
    Bad,
}

/// Text for a person, built a piece at a time.
#[derive(Debug)]
pub struct Page {
    text: String,
    is_coloured: bool,
}

fn is_capable(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

impl Page {
    fn for_stream(stream: &impl IsTerminal) -> Self {
        Self { text: String::new(), is_coloured: is_capable(stream) && !super::wants_no_colour() }
    }

    pub fn put(&mut self, tone: Tone, text: impl AsRef<str>) -> &mut Self {
        let code = ["", "1", "2", "36", "32", "33", "31"][tone as usize];
        if self.is_coloured && !code.is_empty() {
            self.text.extend(["\x1b[", code, "m", &safe(text.as_ref()), "\x1b[0m"]);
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

    /// Several lines, as they are written: tabs and trailing spaces stay.
    pub fn verbatim(&mut self, text: &str) {
        for line in text.lines() {
            self.text.push_str(&line.split('\t').map(safe).collect::<Vec<_>>().join("\t"));
            self.text.push('\n');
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

#[derive(Debug, Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints the report as JSON, or else what `render` makes of it.
    pub fn show<T: Serialize>(self, report: &T, render: impl FnOnce(&mut Page)) -> Result<Exit> {
        let mut page = Page::for_stream(&io::stdout());
        if self.json {
            // JSON itself leaves DEL, the C1 controls and bidi overrides unescaped.
            for c in String::from_utf8_lossy(&files::to_json(report)?).chars() {
                if is_active(c) { page.text += &format!("\\u{:04x}", u32::from(c)) } else { page.text.push(c) }
            }
            page.text.push('\n');
        } else {
            render(&mut page);
        }
        match io::stdout().write_all(page.text.as_bytes()).and_then(|()| io::stdout().flush()) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(Exit::Done),
            outcome => outcome.map(|()| Exit::Done).during("write to", "standard output".as_ref()),
        }
    }

    pub fn fail(self, error: &Error) -> Exit {
        if !self.json || self.show(&serde_json::json!({ "error": error }), |_| {}).is_err() {
            tell(|page| {
                page.put(Tone::Bad, "error: ").say(&error.message).put(Tone::Accent, "hint: ").say(&error.hint);
                error.choices.iter().take(40).for_each(|choice| _ = page.say(format!("  {choice}")));
            });
        }
        error.code.exit()
    }

    pub fn can_ask(self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks a question whose usual answer is yes.
    pub fn offer(self, question: &str) -> Result<bool> {
        let mut answer = String::new();
        tell(|page| _ = page.put(Tone::Strong, question).put(Tone::Plain, " [Y/n] "));
        let length = io::stdin().read_line(&mut answer).during("read", "standard input".as_ref())?;
        Ok(length > 0 && matches!(answer.trim().to_lowercase().as_str(), "" | "y" | "yes"))
    }

    /// Asks before something that is hard to take back. Without a terminal, only `--yes` can answer.
    pub fn confirm(self, yes: bool, question: &str) -> Result<()> {
        let mut answer = String::new();
        if !yes && self.can_ask() {
            tell(|page| _ = page.put(Tone::Strong, question).put(Tone::Plain, " [y/N] "));
            io::stdin().read_line(&mut answer).during("read", "standard input".as_ref())?;
        }
        if yes || matches!(answer.trim().to_lowercase().as_str(), "y" | "yes") {
            return Ok(());
        }
        Err(Error::new(Code::Declined, format!("not confirmed: {question}"), "Add --yes to go ahead."))
    }
}

/// Writes to standard error. If that is closed, there is nobody left to tell.
pub fn tell(render: impl FnOnce(&mut Page)) {
    let mut page = Page::for_stream(&io::stderr());
    render(&mut page);
    drop(io::stderr().write_all(page.text.as_bytes()));
}

pub fn warn(message: &str) {
    tell(|page| _ = page.put(Tone::Warn, "note: ").say(message));
}

/// Runs `work` with a progress bar on standard error, if that is a terminal.
pub fn with_progress<T>(label: &str, work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    const WIDTH: usize = 24;
    let (is_wanted, was_drawn) = (is_capable(&io::stderr()), std::sync::OnceLock::new());
    let outcome = work(&|done, total| {
        if is_wanted {
            let filled = (done * WIDTH / total.max(1)).min(WIDTH);
            let bar = format!("{}{}", "#".repeat(filled), "-".repeat(WIDTH - filled));
            was_drawn.get_or_init(|| ());
            drop(write!(io::stderr().lock(), "\r{label} [{bar}] {}/{}", grouped(done), grouped(total)));
        }
    });
    if was_drawn.get().is_some() {
        drop(write!(io::stderr(), "\r\x1b[K"));
    }
    outcome
}
