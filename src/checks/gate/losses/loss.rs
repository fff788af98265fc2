//! One event in a rewrite, as a person would name it.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};

use crate::{
    sys::{
        display::{clip, count, one_line},
        ids::{GateFindingId, LossId},
    },
    text::{
        diff,
        document::{force, markdown::strip_bullet},
        note::Edit,
    },
};

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LossKind {
    Removed,
    /// It says something else now.
    Changed,
    /// Its words changed, and a person has to compare them.
    Reworded,
    /// Only a value in it changed.
    Updated,
    /// A rule still holds in other words: merged, split, strengthened or retyped.
    Kept,
    Moved,
}

/// The gravest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Rule,
    Fact,
    Detail,
}

/// What it happened to.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Rule,
    Note,
    Section,
    /// Several facts in a row.
    Passage,
    Fact,
    Code,
    Value,
    /// The file as a whole, such as its encoding.
    File,
}

impl Subject {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Rule => "rule",
            Self::Note => "note",
            Self::Section => "section",
            Self::Passage => "passage",
            Self::Fact => "fact",
            Self::Code => "code block",
            Self::Value => "value",
            Self::File => "file",
        }
    }
}

impl LossKind {
    fn verb(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Changed => "changed",
            Self::Reworded => "reworded",
            Self::Kept => "kept",
            Self::Updated => "updated",
            Self::Moved => "moved",
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Loss {
    pub id: LossId,
    pub kind: LossKind,
    pub severity: Severity,
    pub subject: Subject,
    /// This and `last_line` are in the old text.
    pub line: usize,
    pub last_line: usize,
    pub before: String,
    /// For a move, the text as it stands in its new place is taken to be the same.
    pub after: Option<String>,
    /// The file that it moved to.
    pub to: Option<String>,
    /// It in a line: the text, the section's title, or the old and the new words.
    pub summary: String,
    /// What happened, where the old and the new text alone do not tell.
    pub event: Option<String>,
    pub findings: Vec<GateFindingId>,
    /// For a rule, its own sentence beside what it became.
    pub rule: Option<RuleChange>,
    /// The edits of the new text that bring it back.
    #[serde(skip)]
    pub restoration: Vec<Edit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RuleChange {
    pub was: String,
    /// What it became or, if it is gone, the new sentence that is most like it. A rule to compare may have none.
    pub now: Option<String>,
    /// The other file that `now` stands in.
    pub now_in: Option<String>,
    /// How likely it is that the rule is lost, in percent.
    pub chance: u8,
    pub firm: bool,
}

impl Loss {
    /// The loss of a fact that starts on `line`, with no id yet.
    pub fn new(kind: LossKind, line: usize, before: String) -> Self {
        Self {
            id: LossId::default(),
            kind,
            severity: Severity::Fact,
            subject: Subject::Fact,
            line,
            last_line: line + before.matches('\n').count(),
            summary: plain(&before),
            before,
            after: None,
            to: None,
            event: None,
            findings: Vec::new(),
            rule: None,
            restoration: Vec::new(),
        }
    }

    pub fn of_a_rule(self) -> Self {
        Self { severity: Severity::Rule, subject: Subject::Rule, ..self }
    }

    /// Nothing is lost by it, so in a change that is on disk already it needs no reading.
    pub fn is_routine(&self) -> bool {
        matches!(self.kind, LossKind::Updated | LossKind::Kept | LossKind::Moved)
    }

    /// A rule is surely gone, or says something else. Nothing else is called a lost rule, anywhere.
    pub fn is_lost_rule(&self) -> bool {
        self.severity == Severity::Rule && self.kind <= LossKind::Changed
    }

    /// A rule's words changed, and whether it still holds is for a person to say.
    pub fn is_to_compare(&self) -> bool {
        self.severity == Severity::Rule && self.kind == LossKind::Reworded
    }

    /// Whether it was worded firmly, and how likely it is to be lost. The higher, the more it is likely to matter.
    pub fn weight(&self) -> (bool, u8) {
        self.rule.as_ref().map_or_else(|| (force::is_firm(&self.before), 100), |rule| (rule.firm, rule.chance))
    }

    /// Sorts the most serious first.
    pub fn rank(&self) -> impl Ord + Copy + use<> {
        (
            self.is_routine(),
            self.severity,
            self.kind.max(LossKind::Changed),
            std::cmp::Reverse(self.weight()),
            self.kind,
        )
    }

    /// Its old text: for a rule, only the rule's own words.
    pub fn was(&self) -> &str {
        self.rule.as_ref().map_or(&self.before, |rule| &rule.was)
    }

    /// The sentence that a rule became. One that is gone has none.
    pub fn successor(&self) -> Option<&str> {
        self.rule.as_ref()?.now.as_deref().filter(|_| self.kind != LossKind::Removed)
    }

    /// A rule and its successor, each on one line of at most this width. A long opening that they share is left out.
    pub fn beside_successor(&self, width: usize) -> Option<[String; 2]> {
        const LEAD_BYTES: usize = 40;
        let texts @ [was, now] = &[self.was(), self.successor()?].map(one_line);
        let shared = was.bytes().zip(now.bytes()).take_while(|(a, b)| a == b).count();
        let is_cut = texts.iter().any(|text| clip(text, width) != *text);
        let start = if is_cut { was.floor_char_boundary(shared.saturating_sub(LEAD_BYTES)) } else { 0 };
        let mark = if start > 0 { "…" } else { "" };
        Some(texts.each_ref().map(|text| clip(&format!("{mark}{}", &text[start..]), width).into_owned()))
    }

    /// The start of its old text, on one line.
    pub fn opening(&self) -> String {
        plain(strip_bullet(self.was()))
    }

    /// What happened or else, in quotation marks and cut to a width, its old text.
    pub fn headline(&self, width: usize) -> String {
        self.event.clone().unwrap_or_else(|| format!("\"{}\"", clip(&self.opening(), width)))
    }

    /// Its summary for a person, with the marks of [`contrast`] spelled out: `the pool is "8" (now "16")`.
    pub fn in_words(&self) -> String {
        // The last mark may have been cut short.
        static MARK: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\{(?:−([^{}]+)|\+([^{}]+)|([^{}]+?) → ([^{}]+))(?:\}|$)").expect("the pattern is valid")
        });
        let spelled = |mark: &Captures| match (mark.get(1), mark.get(2)) {
            _ if self.before.contains(&mark[0]) => mark[0].to_owned(),
            (Some(gone), _) => format!("(dropped: {})", gone.as_str()),
            (_, Some(come)) => format!("(added: {})", come.as_str()),
            _ => format!("\"{}\" (now \"{}\")", &mark[3], &mark[4]),
        };
        self.event.clone().unwrap_or_else(|| MARK.replace_all(&self.summary, spelled).into_owned())
    }

    /// `rule removed`
    pub fn label(&self) -> String {
        format!("{} {}", self.subject.noun(), self.kind.verb())
    }
}

/// `1 rule removed · 6 values updated`
pub fn tally<'a>(losses: impl IntoIterator<Item = &'a Loss>) -> String {
    let mut counts = std::collections::BTreeMap::new();
    for loss in losses {
        *counts.entry((loss.severity, loss.kind, loss.subject)).or_default() += 1;
    }
    let mut parts: Vec<((LossKind, Subject), usize)> = Vec::new();
    for ((_, kind, subject), number) in counts {
        match parts.iter_mut().find(|(known, _)| *known == (kind, subject)) {
            Some((_, sum)) => *sum += number,
            None => parts.push(((kind, subject), number)),
        }
    }
    let parts =
        parts.into_iter().map(|((kind, subject), number)| format!("{} {}", count(number, subject.noun()), kind.verb()));
    parts.collect::<Vec<_>>().join(" · ")
}

/// Some text on one line, without the marks that only dress it.
pub(super) fn plain(text: &str) -> String {
    const MAX_WIDTH: usize = 300;
    let text = text[..text.floor_char_boundary(8 * MAX_WIDTH)].replace("**", "");
    clip(one_line(&text).trim_matches(['|', ' ', '>']), MAX_WIDTH).into_owned()
}

/// The old text with each change shown in its place, from a few words before the first: `the pool is {8 → 16}`.
pub(super) fn contrast(before: &str, after: &str) -> String {
    const LEAD_WORDS: usize = 6;
    const MAX_CHANGES: usize = 3;
    const MAX_CHANGED_WORDS: usize = 12;
    let (before, after) = (one_line(&before.replace("**", "")), one_line(&after.replace("**", "")));
    let [old, new] = [&before, &after].map(|text| text.split(' ').collect::<Vec<_>>());
    let runs = diff::changed_runs(&old, &new);
    let changed: usize = runs.iter().map(|(from, _)| from.len()).sum();
    let is_rewritten = runs.len() > MAX_CHANGES && changed * 3 > old.len() || changed > MAX_CHANGED_WORDS;
    if runs.is_empty() || is_rewritten {
        return plain(&before);
    }
    let mut shown = runs[0].0.start.saturating_sub(LEAD_WORDS);
    let mut words = Vec::from_iter((shown > 0).then(|| "…".to_owned()));
    for (from, to) in runs {
        words.extend(old[shown..from.start].iter().map(|word| (*word).to_owned()));
        shown = from.end;
        words.push(match (old[from].join(" "), new[to].join(" ")) {
            (gone, come) if come.is_empty() => format!("{{−{gone}}}"),
            (gone, come) if gone.is_empty() => format!("{{+{come}}}"),
            (gone, come) => format!("{{{gone} → {come}}}"),
        });
    }
    words.extend(old[shown..].iter().map(|word| (*word).to_owned()));
    plain(&words.join(" "))
}
