//! The words that sum a proposal up, for a person and an agent alike.

use std::collections::BTreeMap;

use super::Proposal;
use crate::edit::{Finding, Level};
use crate::wording::count;

/// Findings of one code that call for the same next step.
#[derive(Debug)]
pub struct FindingGroup<'a> {
    pub level: Level,
    pub code: &'static str,
    pub next_step: &'static str,
    /// Never empty.
    pub findings: Vec<&'a Finding>,
}

impl FindingGroup<'_> {
    /// Such as `review[some-code]`.
    pub fn label(&self) -> String {
        let level = match self.level {
            Level::Review => "review",
            Level::Left => "left",
            Level::Note => "note",
        };
        format!("{level}[{}]", self.code)
    }
}

/// `file:line:column`, not yet escaped.
pub fn place(finding: &Finding) -> String {
    format!("{}:{}:{}", finding.file, finding.position.line, finding.position.column)
}

impl Proposal {
    /// Such as "3 files (+10 -8)".
    pub fn size(&self) -> String {
        let total = self.diff.total();
        format!("{} (+{} -{})", count(self.diff.files().len(), "file"), total.added, total.removed)
    }

    /// The report, as labelled lines.
    pub fn account(&self) -> Vec<(&'static str, String)> {
        let files = self.report.files;
        let others = [
            (files.left, "left"),
            (files.already_esm, "already ESM"),
            (files.skipped, "skipped"),
            (files.not_selected, "not selected"),
        ];
        let others = others.iter().filter(|(number, _)| *number > 0);
        let others: String = others.map(|(number, what)| format!(", {number} {what}")).collect();
        let mut lines = vec![("Files", format!("{} converted{others}", files.converted))];

        for (label, tally) in [("Requires", self.report.requires), ("Exports", self.report.exports)]
        {
            let (converted, bridged, left) = (tally.converted, tally.bridged, tally.left);
            if converted + bridged + left > 0 {
                lines.push((
                    label,
                    format!("{converted} converted, {bridged} bridged, {left} left"),
                ));
            }
        }
        lines.extend(self.report.node.iter().map(|range| ("Node.js", format!("needs {range}"))));
        if !self.report.became_strict.is_empty() {
            let files = count(self.report.became_strict.len(), "file");
            lines.push(("Strict", format!("{files} became strict")));
        }
        lines
    }

    /// The most pressing first.
    pub fn finding_groups(&self) -> Vec<FindingGroup<'_>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for finding in &self.findings {
            let key = (finding.level, finding.code, finding.next_step);
            groups.entry(key).or_default().push(finding);
        }
        groups
            .into_iter()
            .map(|((level, code, next_step), findings)| FindingGroup {
                level,
                code,
                next_step,
                findings,
            })
            .collect()
    }
}
