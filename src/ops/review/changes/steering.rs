//! What a change to a skill, subagent or command does to its tools and to its description.

use std::ops::Range;

use toml_edit::DocumentMut;

use super::{AddedRules, Loads, Outside, Reach, added::Addition};
use crate::{
    agents::{
        AGENTS, Agent,
        steering::{Base, Kind, SKILL_FILE, Shelf},
    },
    ops::{inbox::text_of, review::authors::Author},
    store::{RootKind, Store},
    sys::{
        display::{clip, one_line},
        hash::Hash,
        paths::real,
    },
    text::{
        document::{
            Frontmatter,
            frontmatter::{HeaderField, is_false},
            markdown::{self, Lines},
            toml_prompt::TomlPrompt,
        },
        note::{Edit, NoteId, file_name},
    },
};

/// The keys that list what it may use.
const TOOL_KEYS: [&str; 2] = ["tools", "allowed-tools"];
const DENIED_KEY: &str = "disallowedTools";
/// Any new value of these may let it do more, or keep an agent from finding it.
const GUARDED_KEYS: [&str; 5] = ["permissionMode", "permission", "hooks", "mcpServers", "disable-model-invocation"];
/// The same in TOML.
const GUARDED_TOML_KEYS: [&str; 6] =
    ["sandbox_mode", "sandbox_workspace_write", "approval_policy", "permissions", "hooks", "mcp_servers"];

/// `None` for a skill's further files too, whose frontmatter means nothing to a client.
fn kind_of(store: &Store, outside: &Outside) -> Option<Kind> {
    let note = &outside.step.note;
    store.steering_kind(note).filter(|kind| *kind != Kind::Skill || file_name(&note.path) == SKILL_FILE)
}

/// The tools of `Read, Bash(git log:*)`, of `Read Grep`, of a list, or of `bash: true`.
fn tools_in(field: &HeaderField) -> Vec<String> {
    let is_on = |tool: &&HeaderField| !tool.values.iter().any(|value| is_false(&value.text));
    let mut tools = Vec::from_iter(field.children.iter().filter(is_on).map(|tool| tool.key.clone()));
    for value in &field.values {
        let mut depth = 0;
        let is_gap = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth <= 0 && (c == ',' || c.is_whitespace())
        };
        tools.extend(value.text.split(is_gap).filter(|tool| !tool.is_empty()).map(str::to_owned));
    }
    tools
}

fn lacking(from: Option<&HeaderField>, among: Option<&HeaderField>) -> String {
    let [mut from, among] = [from, among].map(|field| field.map(tools_in).unwrap_or_default());
    from.retain(|tool| !among.contains(tool));
    from.join(", ")
}

/// A card for each list of tools that now allows more, and each new permission. Taking it out puts the old one back.
pub fn new_tools(store: &Store, outside: &Outside) -> Vec<AddedRules> {
    let change = &outside.change;
    if change.content.is_none() || kind_of(store, outside).is_none() {
        return Vec::new();
    }
    let (old_text, new_text) = (text_of(&change.base), text_of(&change.content));
    if outside.step.note.path.ends_with(".toml") {
        return new_toml_settings(outside, old_text, new_text).unwrap_or_default();
    }
    let (old, new) = (Frontmatter::parse(old_text), Frontmatter::parse(new_text));
    let is_new_subagent =
        change.base.is_none() && new.get("name").is_some() && kind_of(store, outside) == Some(Kind::Subagent);
    let card = |key: &str| {
        let (was, now) = (old.get(key), new.get(key));
        let written = |text: &str, field: &HeaderField| one_line(&text[field.span.clone()]);
        let gained = if key == DENIED_KEY { lacking(was, now) } else { lacking(now, was) };
        let what = match now {
            _ if GUARDED_KEYS.contains(&key) => {
                let setting = written(new_text, now?);
                let is_new = was.is_none_or(|was| written(old_text, was) != setting);
                // A new skill that only the person can start hides nothing.
                let is_harmless = change.base.is_none() && key == "disable-model-invocation";
                (is_new && !is_harmless).then(|| format!("It now has `{}`", clip(&setting, 200)))?
            }
            None if is_new_subagent && key == "tools" => "It is new, and no list limits its tools".into(),
            Some(now)
                if key == "tools"
                    && was.is_some_and(|was| written(old_text, was) != "tools:")
                    && written(new_text, now) == "tools:" =>
            {
                "`tools` is blank, so no list limits its tools".into()
            }
            None if was.is_some() && key != DENIED_KEY => format!("`{key}` is gone, so no list limits its tools"),
            // A subagent that had no list had every tool.
            Some(_) if was.is_none() && key == "tools" && change.base.is_some() => return None,
            _ if gained.is_empty() => return None,
            _ => format!("It may now use {}", one_line(&gained)),
        };
        let unlisted = if key == "tools" { "tools: []\n" } else { "" };
        let old_lines = was.map_or(unlisted, |field| &old_text[whole_lines(old_text, field)]);
        let removal = match now {
            Some(field) => Edit::new(whole_lines(new_text, field), old_lines),
            None if new.end > 0 => Edit::new(new.inner.end..new.inner.end, old_lines),
            None => Edit::new(0..0, &old_text[..old.end]),
        };
        let line = Lines::new(new_text).number(removal.span.start);
        let author = now.and_then(|field| {
            outside.authorship.author_of_line(new_text[whole_lines(new_text, field)].lines().last()?)
        });
        Some(tools_card(outside, key, what, (line, author), removal))
    };
    TOOL_KEYS.into_iter().chain([DENIED_KEY]).chain(GUARDED_KEYS).filter_map(card).collect()
}

fn tools_card(
    outside: &Outside,
    key: &str,
    what: String,
    (line, by): (usize, Option<&Author>),
    removal: Edit,
) -> AddedRules {
    let key = Hash::of_parts(&["tools", &outside.step.note.to_string(), key, &what]);
    AddedRules {
        id: key.short(8).into(),
        kind: Addition::Tools,
        line,
        rules: vec![what],
        was: None,
        by: outside.author_or_only(by),
        let_go: false,
        key,
        removal: vec![removal],
    }
}

/// `None` if the new text is not valid TOML, which no client runs.
fn new_toml_settings(outside: &Outside, old_text: &str, new_text: &str) -> Option<Vec<AddedRules>> {
    let (old, new) = (old_text.parse::<toml::Table>().unwrap_or_default(), new_text.parse::<toml::Table>().ok()?);
    let card = |key: &str| {
        let what = match new.get(key) {
            now if now == old.get(key) => return None,
            Some(now) if key == "sandbox_mode" && now.as_str() == Some("read-only") => return None,
            Some(now) => format!("It now has `{key} = {}`", clip(&one_line(&now.to_string()), 200)),
            None if key.ends_with("_mode") || key.ends_with("_policy") => {
                format!("`{key}` is gone, so it no longer limits it")
            }
            None => return None,
        };
        let mut restored = new_text.parse::<DocumentMut>().ok()?;
        match old_text.parse::<DocumentMut>().ok().and_then(|mut old| old.remove(key)) {
            Some(was) => restored[key] = was,
            None => _ = restored.remove(key),
        }
        let own_line =
            new_text.lines().enumerate().find(|(_, line)| line.trim_start_matches([' ', '[']).starts_with(key));
        let place = own_line.map_or((1, None), |(at, line)| (at + 1, outside.authorship.author_of_line(line)));
        Some(tools_card(outside, key, what, place, Edit::new(0..new_text.len(), restored.to_string())))
    };
    Some(GUARDED_TOML_KEYS.into_iter().filter_map(card).collect())
}

fn whole_lines(text: &str, field: &HeaderField) -> Range<usize> {
    markdown::whole_lines(text, field.span.clone())
}

struct Description {
    /// Empty if there is none.
    words: String,
    /// Its whole lines, or the place where it would go.
    span: Range<usize>,
}

impl Description {
    /// `None` for TOML that cannot be read.
    fn of(path: &str, text: &str) -> Option<Self> {
        let none_at = |at: usize| Self { words: String::new(), span: at..at };
        if path.ends_with(".toml") {
            let Some(value) = TomlPrompt::parse(text)?.description else { return Some(none_at(0)) };
            return Some(Self { words: one_line(value.get_ref()), span: markdown::whole_lines(text, value.span()) });
        }
        let header = Frontmatter::parse(text);
        let Some(field) = header.get("description") else { return Some(none_at(header.inner.end)) };
        let words = Vec::from_iter(header.list("description")).join(", ");
        Some(Self { words: one_line(&words), span: whole_lines(text, field) })
    }

    /// The old and the new one, if they differ.
    fn changed_in(outside: &Outside) -> Option<(Self, Self)> {
        let of = |text| Self::of(&outside.step.note.path, text_of(text));
        of(&outside.change.base).zip(of(&outside.change.content)).filter(|(was, now)| was.words != now.words)
    }
}

/// The card for a changed description, and the old one's lines, counted from 0. Taking it out puts the old one back.
pub fn new_description(store: &Store, outside: &Outside) -> Option<(AddedRules, Range<usize>)> {
    let (note, change) = (&outside.step.note, &outside.change);
    kind_of(store, outside).filter(|kind| *kind != Kind::Style)?;
    let (old_text, new_text) = (change.base.as_ref()?.text(), change.content.as_ref()?.text());
    let (was, now) = Description::changed_in(outside)?;
    let (old_lines, new_lines) = (&old_text[was.span.clone()], &new_text[now.span.clone()]);
    let removal = if note.path.ends_with(".toml") || Frontmatter::parse(new_text).end > 0 {
        let ending = if old_lines.is_empty() || old_lines.ends_with('\n') { "" } else { "\n" };
        Edit::new(now.span.clone(), format!("{old_lines}{ending}"))
    } else {
        Edit::new(0..0, &old_text[..Frontmatter::parse(old_text).end])
    };
    let added_line = new_lines.lines().find(|line| !old_lines.lines().any(|old| old == *line));
    let author = added_line.and_then(|line| outside.authorship.author_of_line(line));
    let key = Hash::of_parts(&["description", &note.to_string(), &was.words, &now.words]);
    let card = AddedRules {
        id: key.short(8).into(),
        kind: Addition::Description,
        line: Lines::new(new_text).number(now.span.start),
        rules: vec![if now.words.is_empty() { "It has no description now".into() } else { now.words }],
        was: Some(was.words).filter(|words| !words.is_empty()),
        by: outside.author_or_only(author),
        let_go: false,
        key,
        removal: vec![removal],
    };
    let first = Lines::new(old_text).number(was.span.start) - 1;
    Some((card, first..first + old_lines.lines().count()))
}

/// Whom its description reaches, if that has changed and some agent is given it at the start.
pub fn reach_of_description(store: &Store, outside: &Outside) -> Option<Reach> {
    let (kind, note) = (kind_of(store, outside)?, &outside.step.note);
    Description::changed_in(outside)?;
    let agents = finders(store, note).into_iter().map(|agent| agent.id);
    let agents = Vec::from_iter(agents.filter(|agent| kind.is_described_to(agent)));
    let loads =
        if store.root(&note.root).ok()?.kind == RootKind::Global { Loads::EveryProject } else { Loads::ProjectStart };
    (!agents.is_empty()).then_some(Reach { loads, agents, only_description: true })
}

/// The agents here that have a note on one of their shelves.
pub fn finders(store: &Store, note: &NoteId) -> Vec<&'static Agent> {
    let Some(root) = store.root(&note.root).ok().filter(|_| store.steering_kind(note).is_some()) else {
        return Vec::new();
    };
    let (home, file) = (&store.paths.home, root.dir.join(&note.path));
    let place = store.starting_place(root.applies_in.as_ref().unwrap_or(home), crate::agents::Wanted::Start);
    let agents = AGENTS.iter().copied().filter(|agent| {
        let holds_it = |shelf: &Shelf| match shelf.base {
            Base::Own => root.agent == Some(agent.id) && shelf.holds(&note.path),
            Base::Home => file.starts_with(real(&home.join(shelf.folder))),
            Base::Project => root.kind != RootKind::Global && shelf.holds(&note.path),
            Base::Plugins(_) => false,
        };
        agent.shelves.iter().any(holds_it) && (root.agent == Some(agent.id) || agent.may_work_in(&place))
    });
    agents.collect()
}
