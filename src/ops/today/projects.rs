//! A line for each project: what waits in it, and what each agent loads there.

use std::{cmp::Reverse, collections::BTreeMap, path::PathBuf};

use itertools::Itertools;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::{loads::AgentLoad, review::Review};
use crate::{
    agents::{AGENTS, Agent},
    ops::{
        inbox::Proposal,
        review::changes::{Outside, Tally},
    },
    store::Store,
    sys::{
        display::{clip, count, grouped},
        order::Ordered,
    },
    text::note::NoteId,
};

/// What waits for review in one project. The rules are those that an agent, or nobody known, changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Waiting {
    pub lost_rules: usize,
    pub to_compare: usize,
    pub added_rules: usize,
    /// Lists of tools that allow more.
    pub new_tools: usize,
    pub changed_descriptions: usize,
    pub proposals: usize,
    /// The notes that changed, whoever did it.
    pub changes: usize,
}

impl Waiting {
    /// By the project's id.
    pub fn by_project<'a>(
        store: &Store,
        proposals: impl IntoIterator<Item = &'a Proposal>,
        changes: &[Outside],
    ) -> BTreeMap<String, Self> {
        let owner = |note: &NoteId| store.projects.open.iter().find(|project| store.belongs_to(note, project));
        let mut all = BTreeMap::<_, Self>::new();
        for project in proposals.into_iter().filter_map(|proposal| owner(&proposal.changes.first()?.note)) {
            all.entry(project.id.clone()).or_default().proposals += 1;
        }
        for (project, outside) in changes.iter().filter_map(|outside| Some((owner(&outside.step.note)?, outside))) {
            let (own, tally) = (all.entry(project.id.clone()).or_default(), Tally::unwatched([outside]));
            own.lost_rules += tally.lost;
            own.to_compare += tally.to_compare;
            own.added_rules += tally.added;
            own.new_tools += tally.tools;
            own.changed_descriptions += tally.descriptions;
            own.changes += 1;
        }
        all
    }

    pub fn needs_decision(&self) -> bool {
        self.lost_rules
            + self.to_compare
            + self.added_rules
            + self.new_tools
            + self.changed_descriptions
            + self.proposals
            > 0
    }

    /// `2 rules lost, 1 proposal` or, with nothing to decide, `4 notes changed`. It is empty if nothing waits.
    pub fn summary(&self) -> String {
        let mut parts = Tally {
            lost: self.lost_rules,
            to_compare: self.to_compare,
            added: self.added_rules,
            tools: self.new_tools,
            descriptions: self.changed_descriptions,
            ..Tally::default()
        }
        .parts();
        parts.extend((self.proposals > 0).then(|| count(self.proposals, "proposal")));
        if parts.is_empty() && self.changes > 0 {
            parts.push(format!("{} changed", count(self.changes, "note")));
        }
        parts.join(", ")
    }

    /// `2 lost, 3 to compare, 1 added`
    fn words(&self) -> String {
        let parts = self.decisions(["lost", "to compare", "added", "proposed"]);
        parts.map(|(number, word)| format!("{number} {word}")).join(", ")
    }

    /// The same as `✗ 2  ? 3  + 1`.
    fn marks(&self) -> String {
        self.decisions(["✗", "?", "+", "●"]).map(|(number, mark)| format!("{mark} {number}")).join("  ")
    }

    /// The numbers that are not 0, each with its name.
    fn decisions(&self, names: [&'static str; 4]) -> impl Iterator<Item = (usize, &'static str)> {
        let numbers = [
            self.lost_rules,
            self.to_compare,
            self.added_rules + self.new_tools + self.changed_descriptions,
            self.proposals,
        ];
        numbers.into_iter().zip(names).filter(|(number, _)| *number > 0)
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct ProjectLine {
    pub id: String,
    pub path: PathBuf,
    #[serde(flatten)]
    pub waiting: Waiting,
    pub findings: usize,
    /// The agents that are in use there.
    pub agents: Vec<AgentLoad>,
}

impl ProjectLine {
    fn load_of(&self, agent: &Agent) -> Option<&AgentLoad> {
        self.agents.iter().find(|load| load.agent.id == agent.id)
    }
}

/// The most pressing first: by what there is to decide, by what is cut, and then by the largest load.
pub fn lines(store: &Store, waiting: &BTreeMap<String, Waiting>, review: &Review) -> Vec<ProjectLine> {
    let projects = store.projects.open.iter().filter(|project| !project.is_gone && store.discovers);
    let lines = projects.map(|project| ProjectLine {
        id: project.id.clone(),
        path: project.path.clone(),
        waiting: waiting.get(&project.id).copied().unwrap_or_default(),
        findings: review.findings_by_project.get(&project.id).copied().unwrap_or(0),
        agents: review.loads.get(&project.id).cloned().unwrap_or_default(),
    });
    let pressure = |line: &ProjectLine| {
        let most = |of: fn(&AgentLoad) -> usize| line.agents.iter().map(of).max();
        Reverse((Waiting { changes: 0, ..line.waiting }, most(|load| load.cut_tokens), most(|load| load.tokens)))
    };
    lines.ordered_by_key(pressure).collect()
}

/// The agents that deserve a column: those in use in the most projects first.
fn agents_in(lines: &[ProjectLine]) -> Vec<&'static Agent> {
    let uses = |agent: &Agent| lines.iter().filter(|line| line.load_of(agent).is_some()).count();
    AGENTS.iter().copied().filter(|agent| uses(agent) > 0).sorted_by_cached_key(|agent| Reverse(uses(agent))).collect()
}

const MAX_NAME: usize = 24;
const GAP: usize = 2;
/// The columns before this one are aligned to the left.
const FIRST_NUMBER: usize = 2;

#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub is_bad: bool,
}

/// The lines as text in columns, which `status` and the console both show.
#[derive(Default)]
pub struct Table {
    /// The first has the headings.
    pub rows: Vec<Vec<Cell>>,
    /// Each with the gap before it.
    pub widths: Vec<usize>,
}

impl Table {
    /// What waits is spelled out if that fits the width. The columns that do not fit whole are left out.
    pub fn of(lines: &[ProjectLine], width: usize) -> Self {
        let mut table = Self::whole(lines, Waiting::words);
        if table.widths.iter().sum::<usize>() > width {
            table = Self::whole(lines, Waiting::marks);
        }
        while table.widths.len() > 1 && table.widths.iter().sum::<usize>() > width {
            table.widths.pop();
        }
        table.rows.iter_mut().for_each(|row| row.truncate(table.widths.len()));
        table
    }

    fn whole(lines: &[ProjectLine], describe: fn(&Waiting) -> String) -> Self {
        let agents = agents_in(lines);
        let plain = |text: &str| Cell { text: text.into(), is_bad: false };
        let headings = ["project", "to review", "findings"].into_iter().chain(agents.iter().map(|agent| agent.name));
        let row = |line: &ProjectLine| {
            let waiting = Cell { text: describe(&line.waiting), is_bad: line.waiting.lost_rules > 0 };
            let findings = plain(&if line.findings > 0 { grouped(line.findings) } else { String::new() });
            let load = |load: &AgentLoad| Cell { text: load.summary(), is_bad: load.is_incomplete() };
            let loads = agents.iter().map(|agent| line.load_of(agent).map(load).unwrap_or_default());
            [plain(&clip(&line.id, MAX_NAME)), waiting, findings].into_iter().chain(loads).collect()
        };
        let rows: Vec<Vec<_>> = [headings.map(plain).collect()].into_iter().chain(lines.iter().map(row)).collect();
        let width = |column: usize| {
            rows.iter().map(|row| row[column].text.width()).max().unwrap_or(0) + if column > 0 { GAP } else { 0 }
        };
        Self { widths: (0..rows[0].len()).map(width).collect(), rows }
    }

    /// A cell's text, as wide as its column.
    pub fn padded(&self, column: usize, text: &str) -> String {
        let gap = if column > 0 { GAP } else { 0 };
        let fill = " ".repeat(self.widths[column].saturating_sub(text.width() + gap));
        if column < FIRST_NUMBER { format!("{:gap$}{text}{fill}", "") } else { format!("{:gap$}{fill}{text}", "") }
    }
}
