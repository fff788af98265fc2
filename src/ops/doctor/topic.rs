//! The checks: their names, titles, and why each matters.

macro_rules! topics {
    ($($topic:ident $name:literal $title:literal $why:literal)*) => {
        /// What a check is about, the gravest first.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Topic { $($topic,)* }

        /// Each topic with its name in JSON, its title, and why it matters.
        pub const TOPICS: &[(Topic, &str, &str, &str)] = &[$((Topic::$topic, $name, $title, $why),)*];
    };
}

topics! {
    Secrets "secrets" "Secrets"
        "A secret in a note reaches every model that recalls it. Revoke it, take it out, and run `brain forget NOTE`."
    Conflicts "conflict-markers" "Conflict markers"
        "A merge was left unfinished, so an agent reads both sides as true. Edit the note, and keep one."
    HiddenText "hidden-text" "Hidden text"
        "An agent reads this, and a person who reviews the file does not see it. Take it out, or write it in the open."
    RemovedRules "removed-rules" "Removed rules"
        "No agent follows a rule that has left its instructions. Put it back, unless it was meant to go."
    Links "links" "Dead links"
        "An agent that follows a dead link finds nothing."
    Imports "imports" "Broken imports"
        "What a broken @import names is never loaded, and nothing says so."
    LoadLimit "load-limit" "Past the load limit"
        "An agent never sees what is past its limit, and says little or nothing of it. `brain context` shows the cut."
    RulePaths "rule-paths" "Rules for no file"
        "An agent is given a rule only when it works on a file that the rule's patterns match."
    CitedCommands "cited-commands" "Commands that are gone"
        "An agent runs the command that it is told to, and has to guess when that fails."
    CitedPaths "cited-paths" "Paths that are gone"
        "A note that names a file which is gone sends an agent looking for it."
    CitedSymbols "cited-symbols" "Names that are gone"
        "An agent that is told of a function or setting will use it, or write it again."
    CitedVersions "cited-versions" "Outdated versions"
        "An agent writes code for the version that it is told of."
    Index "index" "Not in an index"
        "An agent learns of a note from its line in the index."
    Frontmatter "frontmatter" "Frontmatter"
        "Recall weighs a note's name and description most, and other tools drop frontmatter that they cannot parse."
    Types "vocabulary" "Types and relations"
        "A type or relation that no tool knows is ignored by filters and by recall."
    Encodings "encodings" "Encodings"
        "Agents read UTF-8. Anything else reaches them garbled, and no proposal may rewrite it."
    Names "names" "Duplicate names"
        "A link to a name that two notes share may reach the wrong one. Rename one with `brain mv`."
    Orphans "orphans" "Orphans"
        "Nothing links to these notes, so only a search can find them."
    Corpus "corpus" "Left out"
        "These files are not notes, so they are never recalled, checked or reviewed."
    Roots "roots" "Roots"
        "Nothing in a root that cannot be reached is recalled or checked."
    Projects "projects" "Projects"
        "Memory that two projects share by accident gives one's notes to the other's agent."
    Config "config" "Config"
        "A setting that cannot be read does nothing."
    Ranking "ranking" "Ranking file"
        "A weight that cannot be read leaves the default in force."
    Git "git" "Git history"
        "Git keeps the trunk's versions for good, and is how they reach your other machines."
    Unsaved "unsaved" "Unsaved work"
        "Work that is in no commit or note is in one place only."
    Transaction "transaction" "Interrupted writes"
        "A write that was cut short is rolled back, so that no change stands half made."
    State "state" "Private state"
        "The state holds your history and copies of your notes. It should be whole, and readable by you alone."
    Hooks "hooks" "Hooks"
        "Hooks fail in silence, and then a conversation starts from nothing or is never archived."
    Engine "engine" "Installation"
        "Hooks, the timer and your shell all start brain through the engine link."
    Shares "shares" "Shares"
        "An expired share still sits in its gist until it is revoked."
}

impl Topic {
    pub fn name(self) -> &'static str {
        TOPICS[self as usize].1
    }

    /// The others are about this machine's set-up.
    pub fn is_about_notes(self) -> bool {
        self <= Self::Corpus
    }

    pub fn why(self) -> &'static str {
        TOPICS[self as usize].3
    }
}
