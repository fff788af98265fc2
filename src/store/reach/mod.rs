//! Reach: which agents get a piece of text, and who can read it. An effect is a difference in reach that a change makes.
//!
//! The `drafts` of a change are split into `statements`. `loading` compares two `view`s of each agent in use, which
//! follow `pointers`. `exposure` compares the `readers` of each statement's old and new place, which may be an
//! untouched note. This file words both as an [`Effect`], and `approval` stops a transaction until a person has
//! approved each.

mod approval;
mod drafts;
mod exposure;
mod loading;
pub mod pointers;
mod readers;
mod statements;
mod view;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

pub use self::{
    approval::{Approvals, Unapproved},
    drafts::Draft,
    loading::{Deletions, Unloaded, Unloading},
    statements::{Role, Statement, statements},
    view::{Arrival, POINTER_HOPS, View},
};
use self::{
    drafts::Drafts,
    exposure::Exposure,
    loading::{Comparison, LoadDifference, Loading},
    readers::{Audience, Reader},
};
use super::{
    AgentScope, Revision, Root, Store, fault, history::Actor, sharing::choices::Records, summaries::fingerprint,
};
use crate::{
    agents::Agent,
    checks::secrets::Masker,
    sys::{
        display::{clip, count, one_line},
        error::Result,
        hash::Hash,
        ids::EffectId,
        order::OrderBy,
        panics,
    },
    text::note::{NoteId, RootId},
};

impl Store {
    /// What these changes would do to reach, the gravest first. `records` are what they write to the state.
    pub fn effects(
        &self,
        drafts: &[Draft],
        intent: &Intent,
        deletions: Deletions,
        records: &Records,
    ) -> Result<Vec<Effect>> {
        if fault::skips_effects() || drafts.iter().all(|draft| draft.before == draft.after) {
            return Ok(Vec::new());
        }
        let drafts = Drafts::new(drafts);
        let (loads, exposures) = panics::contain(|| {
            (Comparison::new(self, &drafts, intent, deletions).run(), exposure::find(self, &drafts, records))
        })?;
        let (exposures, mut masker) = exposures?;
        if !exposures.is_empty() || !loads.unloadings.is_empty() {
            for text in drafts.all.iter().filter_map(|draft| draft.after) {
                masker.learn(text);
            }
        }
        let mut effects = Vec::from_iter(exposures.iter().map(|exposure| self.exposed(exposure, &mut masker)));
        effects.extend(loads.unloadings.iter().map(|unloading| self.unloaded(unloading, &mut masker)));
        effects.extend(loads.loadings.iter().map(|loading| self.loaded(loading)));
        effects.order_by_key(|effect| {
            (effect.privacy == Some(Privacy::Unpublished), effect.kind, std::cmp::Reverse(effect.privacy))
        });
        Ok(effects)
    }

    /// A fingerprint of all that the effects of these changes depend on. It parses no note, so it costs far less.
    pub fn effect_inputs(&self, drafts: &[Draft], intent: &Intent) -> Result<u64> {
        let drafts = Drafts::new(drafts);
        let drafted = drafts.all.iter().filter_map(|draft| {
            Some((draft.note?.clone(), draft.file.clone(), draft.before.unwrap_or_default().to_owned()))
        });
        let origins = drafted.chain(exposure::notes_like_the_new_text(self, &drafts));
        let readers = origins.map(|(note, file, text)| Audience::new(self, note, file, text.into(), &[]).inputs());
        let loading = panics::contain(|| Comparison::new(self, &drafts, intent, Deletions::Reviewed).inputs())?;
        let ignored_in_trunk = Revision::of_file(&self.trunk().dir.join(".brainignore"));
        Ok(fingerprint((readers.collect::<Result<Vec<_>>>()?, loading, ignored_in_trunk)))
    }

    /// How changes that are made already have altered what agents get. Text that is deleted is left to the gate.
    pub fn load_difference(&self, drafts: &[Draft]) -> LoadDifference {
        Comparison::new(self, &Drafts::new(drafts), &Intent::default(), Deletions::Reviewed).run()
    }

    /// A fingerprint of all that [`Self::load_difference`] learns from the disk.
    pub fn load_inputs(&self, drafts: &[Draft]) -> u64 {
        Comparison::new(self, &Drafts::new(drafts), &Intent::default(), Deletions::Reviewed).inputs()
    }

    /// A file as a person knows it: by its path in its project or its root.
    pub fn short_name(&self, file: &Path) -> String {
        let is_named_by_path = |root: &Root| root.agent.is_none() || root.project.is_some();
        let note = self.note_at(file).filter(|note| self.root(&note.root).is_ok_and(is_named_by_path));
        let tops = self.roots.iter().filter(|root| root.project.is_some()).filter_map(|root| root.applies_in.as_ref());
        let in_checkouts = tops.filter_map(|top| Some(file.strip_prefix(top).ok()?.display().to_string()));
        in_checkouts.min_by_key(String::len).or(note.map(|note| note.path)).unwrap_or_else(|| self.paths.tilde(file))
    }

    /// The id names these sentences in this file, so an approval covers nothing that joins them later.
    fn effect(&self, kind: EffectKind, agent: Option<&Agent>, file: &Path, text: String, message: String) -> Effect {
        let within = |root: &Root| Some(root.note(file.strip_prefix(&root.dir).ok()?.to_str()?));
        let holder = || self.roots.iter().filter_map(within).min_by_key(|note| note.path.len());
        let (root, path) = match self.note_at(file).or_else(holder) {
            Some(NoteId { root, path }) => (Some(root), path),
            None => (None, self.paths.tilde(file)),
        };
        let agent = agent.map(|agent| agent.id);
        let id = Hash::of_parts(&[kind.label(), agent.unwrap_or_default(), &file.to_string_lossy(), &text]).short(10);
        Effect { id: id.into(), kind, agent, root, path, line: 1, text, message, privacy: None, approved: false }
    }

    fn unloaded(&self, unloading: &Unloading, masker: &mut Masker) -> Effect {
        let Unloading { agent, file, reason, statements, .. } = unloading;
        let (rules, others): (Vec<_>, Vec<_>) = statements.iter().partition(|statement| statement.is_rule);
        let texts: Vec<_> =
            rules.iter().chain(&others).map(|statement| one_line(&masker.mask(&statement.text))).collect();
        let rules = rules.len();
        let amount = if rules > 0 { count(rules, "rule") } else { count(statements.len(), "sentence") };
        let what = format!("{amount} of {} ({})", self.short_name(file), quoted(&texts[0], texts.len() > 1));
        let message = match agent {
            Some(agent) if unloading.is_undelivered => format!("{} would not get {what}: {reason}", agent.name),
            Some(agent) => format!("{} would stop getting {what}: {reason}", agent.name),
            None => format!("No agent could find {what}: {reason}"),
        };
        let effect = self.effect(EffectKind::Unloaded, *agent, file, texts.join("\n"), masker.mask(&message));
        Effect { line: statements[0].lines.0, ..effect }
    }

    fn loaded(&self, Loading { agent, file, reason }: &Loading) -> Effect {
        let name = self.short_name(file);
        let message = format!("{} would start loading {name} ({reason})", agent.name);
        self.effect(EffectKind::Loaded, Some(agent), file, name, message)
    }

    fn exposed(&self, exposure: &Exposure, masker: &mut Masker) -> Effect {
        let mut texts: Vec<_> = exposure.texts.iter().collect();
        texts.order_by_key(|(_, is_content)| !is_content);
        let texts: Vec<_> = texts.iter().map(|(text, _)| one_line(&masker.mask(text))).collect();
        // An agent is not told the name of a note that is out of its sight.
        let scope = (self.actor == Actor::Agent).then(|| AgentScope::of(self));
        let is_seen = |from: &&PathBuf| {
            scope.as_ref().zip(self.note_at(from)).is_none_or(|(scope, note)| scope.sees_note(self, &note))
        };
        let from = exposure.from.as_ref().filter(is_seen).map(|from| format!(" from {}", self.short_name(from)));
        let (from, quote) = (from.unwrap_or_default(), quoted(&texts[0], texts.len() > 1));
        let what = match exposure.privacy {
            Privacy::Secret => format!("What looks like a secret{from}"),
            Privacy::Private => format!("Private text{from} ({quote})"),
            Privacy::Unpublished => format!("Text{from} ({quote})"),
        };
        let who = match &exposure.reader {
            Reader::Repository(top) => format!("anyone with the repository {} can read", self.paths.tilde(top)),
            Reader::UnknownRepository(top) => {
                format!("may be in the repository {}, where git fails", self.paths.tilde(top))
            }
            Reader::Teammate => "the next share takes".into(),
            Reader::OtherMachines => "is synced to your remote".into(),
        };
        let message = masker.mask(&format!("{what} would be in {}, which {who}", self.short_name(&exposure.to)));
        let effect = self.effect(EffectKind::Exposed, None, &exposure.to, texts.join("\n"), message);
        // An approval of plain text does not hold once that text is marked private, or once it has other readers.
        let id = Hash::of_parts(&[&effect.id, &format!("{:?}", exposure.privacy), &who]).short(10).into();
        Effect { id, line: exposure.line, privacy: Some(exposure.privacy), ..effect }
    }
}

/// Whether these changes put a rule under a heading which it did not have.
pub fn puts_rule_under_new_heading(drafts: &[Draft]) -> bool {
    Drafts::new(drafts).puts_rule_under_new_heading()
}

fn quoted(text: &str, has_more: bool) -> String {
    format!("“{}”{}", clip(&text.replace("**", ""), 60), if has_more { " and more" } else { "" })
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EffectKind {
    /// Private text gets more readers.
    Exposed,
    /// An agent stops getting a rule where it applies.
    Unloaded,
    /// A file starts loading that nobody asked for.
    Loaded,
}

impl EffectKind {
    pub fn label(self) -> &'static str {
        self.into()
    }
}

/// How private the text of an `exposed` effect is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Privacy {
    /// Only its place kept it from those readers.
    Unpublished,
    /// The person marked it, had git ignore it, or left it out of a share.
    Private,
    /// Nobody can approve this.
    Secret,
}

#[derive(Debug, Clone, Serialize)]
pub struct Effect {
    pub id: EffectId,
    pub kind: EffectKind,
    pub agent: Option<&'static str>,
    /// With `path`: the file that an agent would stop or start getting, or that would show the private text.
    pub root: Option<RootId>,
    pub path: String,
    pub line: usize,
    /// The sentences that it is about, one to a line, with secrets masked. A file that starts loading is only named.
    pub text: String,
    /// What would happen, in a sentence without its stop.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub privacy: Option<Privacy>,
    pub approved: bool,
}

impl Effect {
    pub fn is_secret(&self) -> bool {
        self.privacy == Some(Privacy::Secret)
    }

    pub fn note(&self) -> Option<NoteId> {
        Some(NoteId::new(self.root.as_ref()?, self.path.as_str()))
    }
}

/// What a command means to do to reach. Nothing that it names is an effect.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Intent {
    /// Files whose rules are meant to load only with the paths that they are about.
    pub narrowed: BTreeSet<NoteId>,
    /// Notes that the person means to put away.
    pub dropped: BTreeSet<NoteId>,
    /// It repairs imports, names or patterns, so that files load as their author meant them to.
    pub mends_loading: bool,
    /// The file that every agent gets in place of the others. What it says already is not lost with them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub joined_in: Option<NoteId>,
    /// An agent, and the file whose new text it is meant to get. Text that would not reach it is an effect.
    pub delivery: Option<(String, NoteId)>,
    /// A project's old folder and its new one. What an agent got in the first, it must get in the second.
    pub relocation: Option<(PathBuf, PathBuf)>,
}

impl Intent {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
