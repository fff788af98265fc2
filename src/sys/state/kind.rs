//! Every file and folder of the state: its place, what it holds, and its policy.

use std::path::PathBuf;

use itertools::Itertools;

use crate::sys::{files, paths::Paths};

/// What happens when a file cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// It can be made again, or matters only for a moment. It reads as absent, and is overwritten.
    Rebuild,
    /// It holds a person's own text, which is never parsed, overwritten or deleted.
    Untouched,
    /// It reads as absent. A copy is kept before anything replaces it, and doctor names it.
    KeepAside,
    /// As `KeepAside`, but a spare copy is read in its place.
    UseSpare,
    /// It guards a secret, a teammate's facts or a budget. What depends on it is refused until doctor has repaired it.
    FailClosed,
}

impl Policy {
    pub fn has_spare(self) -> bool {
        matches!(self, Self::UseSpare | Self::FailClosed)
    }
}

macro_rules! kinds {
    ($($kind:ident $pattern:literal $policy:ident $holds:literal)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Kind { $($kind,)* }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its path in the state folder, with `*` for the key if there are several.
            fn pattern(self) -> &'static str {
                match self { $(Self::$kind => $pattern,)* }
            }

            pub fn policy(self) -> Policy {
                match self { $(Self::$kind => Policy::$policy,)* }
            }

            pub fn holds(self) -> &'static str {
                match self { $(Self::$kind => $holds,)* }
            }
        }
    };
}

kinds! {
    Format          "format"                 Rebuild    "the format of the state"
    Roots           "roots.json"             UseSpare   "the id of each root, and the trusted repositories"
    Projects        "projects/known.json"    UseSpare   "the id of each project, and how to recognise it"
    ProjectChoices  "projects/choices.json"  UseSpare   "the projects that were added, hidden or attached"
    Journal         "journal.json"           KeepAside  "a write that is under way"
    Operation       "history/*.json"         KeepAside  "an operation that could be undone"
    Baseline        "baselines/*.json"       UseSpare   "which versions of a root's notes were reviewed"
    Discovered      "baselines/discovered"   Rebuild    "that this machine's memory has been looked at"
    Object          "objects/*"              KeepAside  "an old version of a file"
    Log             "brain.log"              Rebuild    "the diagnostic log of the console, hooks and workers"
    Pruned          "pruned"                 Rebuild    "the day that history was last pruned"
    GitWrite        "committing/*"           Rebuild    "that a commit is under way"
    UndoneSync      "sync/*.json"            FailClosed "which syncs were undone"
    CarriedMemory   "carried/*.json"         KeepAside  "which agents' memory is synced, and as of when"
    Namesakes       "namesakes/*.json"       UseSpare   "the synced notes that may be another repository's"
    Proposal        "inbox/*.json"           KeepAside  "a waiting proposal"
    WashDeclined    "wash/declined.json"     KeepAside  "the clean-ups that were rejected"
    DoctorDeclined  "doctor/declined.json"   KeepAside  "the repairs that were rejected"
    KnitIdentity    "knit/identity.json"     FailClosed "the id that teammates know this machine by"
    KnitShare       "knit/shares/*.json"     FailClosed "what was shared, and where"
    KnitPeer        "knit/peers/*.json"      FailClosed "what was pulled from a teammate"
    KnitLedger      "knit/ledgers/*.json"    FailClosed "which facts are a teammate's"
    KnitChoices     "knit/choices/*.json"    FailClosed "what you left out of a project's shares"
    Demo            "demo/*.json"            KeepAside  "what the demo wrote"
    Draft           "drafts/*"               Untouched  "an edit that was not saved"
    Rescued         "kept/*"                 Untouched  "a version that was rescued from an interrupted write"
    Snoozes         "review/snoozed-*.json"  KeepAside  "what was snoozed"
    Verdicts        "review/verdicts.json"   KeepAside  "the pairs and links that were dismissed"
    Metrics         "metrics/*.json"         KeepAside  "the daily samples"
    Workspaces      "workspaces.json"        KeepAside  "the consent that was given in each workspace"
    Budget          "budget.json"            FailClosed "the tokens that were spent today"
    Queue           "queue/*.json"           KeepAside  "an ended conversation that waits to be archived or distilled"
    TendRuns        "tend/runs.json"         KeepAside  "when each mission last ran"
    TendProposed    "tend/proposed.json"     KeepAside  "the facts that were proposed already"
    WorkerActivity  "worker/activity.json"   Rebuild    "what the worker is doing"
    WorkerRerun     "worker/bell"            Rebuild    "that the worker should go round again"
    WorkerSave      "worker/unsaved"         Rebuild    "that the worker should commit the trunk"
    Conversation    "conversations/*"        Rebuild    "what a running conversation was shown"
    TypedRecord     "typed/record/*.json"    KeepAside  "what you typed to your agents, and what they used"
    TypedDecision   "typed/decisions/*.json" KeepAside  "a suggestion of `learn` that was saved or dismissed"
    TypedIds        "typed/ids.json"         Rebuild    "the ids of the suggestions of `learn`"
    TypedForgotten  "typed-forgotten.json"   FailClosed "what was forgotten of conversations"
    HookedEdits     "edits/*"                Rebuild    "which conversation made which version of a note"
    Usage           "usage.jsonl"            KeepAside  "how often each note was suggested and opened"
    HookRun         "hooks/*.json"           Rebuild    "when a hook last ran"
    ObserverTask    "observer/tasks/*.json"  KeepAside  "the observer's record of a conversation"
    ObserverBudget  "observer/budget.json"   FailClosed "the tokens that the observer spent"
    ObserverTouched "observer/touched.json"  Rebuild    "which files were edited in the last minutes"
    ObserverDebug   "observer/debug/*"       Rebuild    "the observer's requests, for debugging"
    ObserverLock    "observer/locks/*"       Rebuild    "a running observer's lock"
    InstallReceipt  "engine/receipt.json"    FailClosed "what was installed, and whose updates are trusted"
    UpdateCheck     "engine/sighting.json"   Rebuild    "the last check for an update"
    UpdateAttempt   "engine/attempt.json"    KeepAside  "how the last update went"
    UpdateTold      "engine/told"            Rebuild    "which update an agent was told of"
    UpdateMirror    "engine/mirror.git"      Rebuild    "a mirror of the source"
    UpdateSigners   "engine/allowed_signers" Rebuild    "the trusted keys, for git"
    SettingsBackup  "wiring/settings-*.json" Untouched  "an editor's settings from before hooks were installed"
    SettingsReceipt "wiring/*.json"          KeepAside  "how to restore an editor's settings"
    PlacedFiles     "wiring/*.json"          KeepAside  "the files that were put in another program's folders"
    Migration       "migrations/*"           Rebuild    "that a migration has run"
}

impl Kind {
    /// Its path within the state folder. A kind with one file ignores the key.
    pub fn name(self, key: &str) -> String {
        self.pattern().replace('*', key)
    }

    pub fn path(self, paths: &Paths, key: &str) -> PathBuf {
        paths.state.join(self.name(key))
    }

    pub fn folder(self, paths: &Paths) -> PathBuf {
        paths.state.join(self.folder_name())
    }

    fn folder_name(self) -> &'static str {
        self.pattern().rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The kind and key of a path within the state folder.
    pub fn of(name: &str) -> Option<(Self, &str)> {
        Self::ALL.iter().find_map(|kind| Some((*kind, kind.key_in(name)?)))
    }

    fn key_in(self, name: &str) -> Option<&str> {
        let Some((before, after)) = self.pattern().split_once('*') else {
            return (name == self.pattern()).then_some("");
        };
        let key = name.strip_prefix(before)?.strip_suffix(after)?;
        // Three kinds share one folder.
        let is_hash = key.len() == 12 && key.bytes().all(|byte| byte.is_ascii_hexdigit());
        let is_own = match self {
            Self::SettingsReceipt => is_hash,
            Self::PlacedFiles => !is_hash && !key.starts_with("settings-"),
            _ => true,
        };
        is_own.then_some(key)
    }

    /// The keys of its files, sorted. A file of which only the spare is left counts.
    pub fn keys(self, paths: &Paths) -> Vec<String> {
        if !self.pattern().contains('*') {
            return vec![String::new()];
        }
        let key_of = |name: String| {
            let spared = name.strip_prefix('.').and_then(|name| name.strip_suffix(super::file::SPARE));
            let name = Some(spared.unwrap_or(&name)).filter(|name| !name.starts_with('.'))?;
            self.key_in(&format!("{}/{name}", self.folder_name())).map(str::to_owned)
        };
        files::all_names_in(&self.folder(paths)).filter_map(key_of).sorted().dedup().collect()
    }
}
