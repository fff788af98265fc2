//! The rules that a change added to a note. Where that note always loads, each steers every conversation from then on.

use foldhash::HashSet;
use serde::Serialize;

use super::Outside;
use crate::{
    checks::gate::losses::{LossKind, removal},
    ops::{inbox::text_of, review::authors::Author},
    store::exclusion_key,
    sys::{
        display::one_line,
        error::{Code, Error},
        hash::Hash,
        ids::LossId,
    },
    text::{
        document::{
            Document,
            keys::sentence_key,
            markdown::{is_pointer, strip_bullet},
            sentences,
        },
        note::{Edit, NoteId},
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Addition {
    Rules,
    /// What a skill, subagent or command may now use, in one sentence.
    Tools,
    /// What its description now says.
    Description,
    /// A setting now keeps the note from loading.
    Exclusion,
}

impl Addition {
    /// What its card is called.
    pub fn label(self) -> &'static str {
        match self {
            Self::Rules => "new rule",
            Self::Tools => "new tools",
            Self::Description => "changed description",
            Self::Exclusion => "switched off",
        }
    }
}

/// The rules that one author added to one note.
#[derive(Debug, Clone, Serialize)]
pub struct AddedRules {
    pub id: LossId,
    pub kind: Addition,
    /// Of the first, in the new text.
    pub line: usize,
    pub rules: Vec<String>,
    /// The description that it replaces.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub was: Option<String>,
    pub by: Option<Author>,
    pub let_go: bool,
    #[serde(skip)]
    pub key: Hash,
    /// The edits of the new text that take them out.
    #[serde(skip)]
    pub removal: Vec<Edit>,
}

impl AddedRules {
    pub(super) fn exclusion(note: &NoteId) -> Self {
        let key = exclusion_key(note);
        Self {
            id: key.short(8).into(),
            kind: Addition::Exclusion,
            line: 1,
            rules: vec!["Claude Code no longer loads it: `claudeMdExcludes` in its settings now matches it".into()],
            was: None,
            by: None,
            let_go: false,
            key,
            removal: Vec::new(),
        }
    }
}

/// `brain` keeps no old version of the settings.
pub(super) fn cannot_revert_exclusion(label: &str) -> Error {
    let hint = "Take its pattern out of `claudeMdExcludes` in .claude/settings.json or settings.local.json, here or in your home.";
    Error::new(
        Code::Invalid,
        format!("{label} is switched off by Claude Code's settings, which are yours to edit"),
        hint,
    )
}

/// The sentences of some changes' old texts, and those that their changed rules became. Neither kind is added.
pub fn known_sentences(changes: &[&mut Outside]) -> HashSet<String> {
    let mut known = HashSet::default();
    for outside in changes {
        for block in Document::of(text_of(&outside.change.base)).blocks {
            known.extend(sentences(block.words()).into_iter().map(|span| sentence_key(&block.words()[span])));
        }
        let successors = outside.losses.iter().map(|lost| &lost.loss).filter(|loss| loss.kind != LossKind::Removed);
        for text in successors.filter_map(|loss| loss.successor().or(loss.after.as_deref())) {
            let words = strip_bullet(text);
            known.extend(sentences(words).into_iter().map(|span| sentence_key(&words[span])));
        }
    }
    known
}

/// `is_known` is asked only about new lines that hold a rule.
pub fn find(outside: &Outside, is_known: &dyn Fn(&str) -> bool) -> Vec<AddedRules> {
    let old_lines: HashSet<_> = text_of(&outside.change.base).lines().map(str::trim).collect();
    let document = Document::of(text_of(&outside.change.content));
    let (mut found, mut whole_from) = (Vec::<AddedRules>::new(), None);
    // An index's line only announces a note, and new notes are routine.
    for (at, block) in document.blocks.iter().enumerate().filter(|(_, it)| it.is_prose() && !is_pointer(it.text)) {
        let Some(new_line) = block.text.lines().find(|line| !old_lines.contains(line.trim())) else { continue };
        let all = document.sentences_of(at);
        let is_new: Vec<_> = all.iter().map(|it| it.force.is_rule() && !is_known(&sentence_key(it.text))).collect();
        let rules: Vec<_> = all.iter().zip(&is_new).filter(|(_, is_new)| **is_new).map(|(rule, _)| rule).collect();
        if rules.is_empty() {
            continue;
        }
        let by = outside.author_or_only(outside.authorship.author_of_line(new_line));
        let group = |by: &Option<Author>| by.as_ref().map(|author| author.group.clone());
        let position = found.iter().position(|added| group(&added.by) == group(&by)).unwrap_or_else(|| {
            let (id, key) = (LossId::default(), Hash::of(""));
            found.push(AddedRules {
                id,
                kind: Addition::Rules,
                line: block.line,
                rules: Vec::new(),
                was: None,
                by,
                let_go: false,
                key,
                removal: Vec::new(),
            });
            found.len() - 1
        });
        let added = &mut found[position];
        added.rules.extend(rules.iter().map(|rule| one_line(rule.text)));
        if rules.len() == all.len() && !document.has_children(at) {
            // Neighbours go as one, so that the blank lines around them are counted once.
            let is_next_to = |last: &mut Edit| {
                last.span.end >= block.span.start || document.text[last.span.end..block.span.start].trim().is_empty()
            };
            let start = added.removal.pop_if(|last| whole_from.is_some() && is_next_to(last)).and(whole_from);
            let start = *whole_from.insert(start.unwrap_or(block.span.start));
            added.removal.push(removal(document.text, start..block.span.end));
        } else {
            whole_from = None;
            // A sentence goes with the space before it or, if nothing before it stays, with that after it.
            for own in (0..all.len()).filter(|own| is_new[*own]) {
                let span = &all[own].span;
                let span = match is_new[..own].contains(&false) {
                    true => all[own - 1].span.end..span.end,
                    false => span.start..all.get(own + 1).map_or(span.end, |next| next.span.start),
                };
                added.removal.push(Edit::new(span, ""));
            }
        }
    }
    for added in &mut found {
        added.key = Hash::of_parts(&["added", &outside.step.note.to_string(), &added.rules.join("\n")]);
        added.id = added.key.short(8).into();
    }
    found
}
