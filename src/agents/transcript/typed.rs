//! What the person typed, apart from all that clients, apps and hooks write in the person's turn.
//!
//! Each agent has one `typed` function, which ends here. The archive, the observer, the authors of a change and the
//! record of conversations all go by it.

use super::FRAME;

/// Blocks that a client or an app writes into the person's turn.
const WRAPPERS: [&str; 19] = [
    "system-reminder",
    "system_instruction",
    "system-instruction",
    "teammate-message",
    "bash-stdout",
    "bash-stderr",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "task-notification",
    "user-prompt-submit-hook",
    "session-start-hook",
    "ide_selection",
    "ide_opened_file",
    "persisted-output",
    "session_context",
    "hook_context",
    "user_shell_command",
    FRAME,
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Form {
    Prompt,
    /// The reason for refusing a call.
    Refusal,
    /// What followed the name of this skill or command.
    Command(String),
    /// A command for the shell, typed after `!`.
    Shell,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Typed {
    /// It is not masked.
    pub text: String,
    pub form: Form,
    /// A script gave it to a headless run. It is that conversation's task, but nobody's own words.
    pub is_scripted: bool,
}

impl Typed {
    pub fn new(form: Form, text: &str) -> Option<Self> {
        let text = text.trim().to_owned();
        (!text.is_empty() || matches!(form, Form::Command(_))).then_some(Self { text, form, is_scripted: false })
    }

    /// What was typed of a turn. `notices` are the openings of turns that the client writes all by itself.
    pub fn in_turn(turn: String, notices: &[&str]) -> Option<Self> {
        let text = unwrapped(turn);
        let text = text.trim();
        if notices.iter().any(|notice| text.starts_with(notice)) {
            return None;
        }
        let inside = |tag: &str| Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0);
        if text.starts_with("<command-") {
            let name = inside("command-name")?.trim().trim_start_matches('/');
            return Self::new(Form::Command(name.into()), inside("command-args").unwrap_or_default());
        }
        if text.starts_with("<bash-input>") {
            return Self::new(Form::Shell, inside("bash-input")?);
        }
        if let Some(command) = text.strip_prefix('!').filter(|rest| !rest.starts_with(['!', '['])) {
            return Self::new(Form::Shell, command);
        }
        let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        match word.strip_prefix('/').filter(|name| is_name(name)) {
            Some(name) => Self::new(Form::Command(name.into()), rest),
            None if is_one_block(text) => None,
            None => Self::new(Form::Prompt, text),
        }
    }

    /// What was said to the agent, if anything. `/clear` and a command for the shell say nothing.
    pub fn words(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|text| !text.is_empty() && self.form != Form::Shell)
    }

    /// As it stood in the client's input line.
    pub fn line(&self) -> String {
        match &self.form {
            Form::Prompt | Form::Refusal => self.text.clone(),
            Form::Command(name) => format!("/{name} {}", self.text),
            Form::Shell => format!("!{}", self.text),
        }
    }
}

/// Whether a word could name a skill, a command or a subagent.
pub(super) fn is_name(word: &str) -> bool {
    (1..=100).contains(&word.len()) && word.chars().all(|c| c.is_alphanumeric() || "-_:.".contains(c))
}

/// Whether a turn is just one block with a tag such as `<new_notice>`, as those that clients add from year to year are.
fn is_one_block(text: &str) -> bool {
    let tag = text.strip_prefix('<').and_then(|rest| rest.split([' ', '>', '\n']).next());
    tag.is_some_and(|tag| tag.contains(['-', '_']) && text.ends_with(&format!("</{tag}>")))
}

/// The text without the client's blocks. A block may quote its own closing tag, so it runs to the last one, or to the end.
pub fn unwrapped(mut text: String) -> String {
    if !text.contains('<') {
        return text;
    }
    for tag in WRAPPERS {
        let (open, close) = (format!("<{tag}"), format!("</{tag}>"));
        let Some((before, rest)) = text.split_once(&open) else { continue };
        let is_balanced = text.matches(&open).count() == text.matches(&close).count();
        let between: Option<String> = rest.split(&open).map(|block| Some(block.split_once(&close)?.1)).collect();
        let after_last = rest.rsplit_once(&close).and_then(|(_, after)| after.split(&open).next());
        let after = between.as_deref().filter(|_| is_balanced).or(after_last);
        // What follows these two is more of the client's own text.
        let has_trailer = matches!(tag, "task-notification" | "teammate-message");
        text = [before, after.filter(|_| !has_trailer).unwrap_or_default()].concat();
    }
    text
}
