//! The other projects that need something, a line each.

use crate::{store::Project, sys::display::count, tui::prelude::*};

pub struct Needy<'a> {
    pub project: &'a Project,
    pub lost_rules: usize,
    waiting: usize,
    findings: usize,
}

impl Needy<'_> {
    pub fn describe(&self) -> String {
        let parts = [
            (self.lost_rules, format!("{} lost", count(self.lost_rules, "rule"))),
            (self.waiting, format!("{} to review", self.waiting)),
            (self.findings, count(self.findings, "finding")),
        ];
        Vec::from_iter(parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, words)| words)).join(" · ")
    }
}

/// The most pressing first.
pub fn needy(context: &Context) -> Vec<Needy<'_>> {
    let snapshot = &context.snapshot;
    let others = context
        .store()
        .projects
        .open
        .iter()
        .filter(|project| !project.is_gone && Some(*project) != snapshot.focus.project());
    let mut needy: Vec<_> = others
        .map(|project| {
            let waiting = snapshot.waiting_by_project.get(&project.id).copied().unwrap_or_default();
            let findings =
                context.review.as_ref().and_then(|review| review.findings_by_project.get(&project.id).copied());
            Needy { project, lost_rules: waiting.lost_rules, waiting: waiting.items, findings: findings.unwrap_or(0) }
        })
        .filter(|one| one.waiting + one.findings > 0)
        .collect();
    needy.sort_by_key(|one| std::cmp::Reverse((one.lost_rules, one.waiting, one.findings)));
    needy
}
