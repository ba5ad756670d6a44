//! The words that sum a proposal up, for a person and an agent alike.

use regraft_base::edit::{Finding, Unseen};
use regraft_base::wording::count;

use super::Proposal;
use crate::engine::{MigrateReport, Report};

/// What an answer could not see, such as "2 files that did not parse, 1 computed access".
pub fn not_seen(findings: &[Finding]) -> Option<String> {
    let parts = Unseen::ALL.into_iter().filter_map(|kind| {
        let number = findings.iter().filter(|finding| finding.code == kind.code().name).count();
        (number > 0).then(|| match kind {
            Unseen::Unreadable => count(number, "unreadable path"),
            Unseen::Unparsed => format!("{} that did not parse", count(number, "file")),
            Unseen::Component => count(number, "Vue, Svelte or Astro file"),
            Unseen::UnresolvedImport => format!("{} that did not resolve", count(number, "import")),
            Unseen::ComputedAccess => format!("{} with computed access", count(number, "place")),
        })
    });
    Some(parts.collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty())
}

impl Proposal {
    /// Such as "3 files (+10 -8)".
    pub fn size(&self) -> String {
        let total = self.diff.total();
        format!("{} (+{} -{})", count(self.diff.files().len(), "file"), total.added, total.removed)
    }

    /// Why there is no new patch, if there is none.
    pub fn without_patch(&self) -> Option<String> {
        let Some(base) = &self.base else {
            return self.diff.is_empty().then(|| "Nothing to change".to_owned());
        };
        if self.touched.is_empty() {
            return Some(format!("Nothing to change, and {} stands as it is", base.id));
        }
        if self.diff.is_empty() {
            return Some(format!("This undoes all of {}, which can be dropped", base.id));
        }
        // Published again, it would supersede the patch that supersedes it.
        let id = self.diff.id();
        let is_earlier = base.header.earlier_steps.iter().any(|step| step.id == id);
        is_earlier.then(|| format!("This leads back to {id}, which can be built on instead"))
    }

    /// The report, as labelled lines.
    pub fn account(&self) -> Vec<(&'static str, String)> {
        let files = count(self.touched.len(), "file");
        let mut lines = match &self.report {
            Report::Migrate(report) => migration_account(report),
            Report::Rewrite(report) if report.matches == 0 => {
                let none = format!("none in {}", count(report.files_searched, "file"));
                let parsed_as = report.parsed_as.iter().map(|tree| ("Parsed as", tree.clone()));
                [("Matches", none)].into_iter().chain(parsed_as).collect()
            }
            Report::Rewrite(report) => {
                let (rewritten, left) = (report.rewritten, report.matches - report.rewritten);
                vec![("Matches", format!("{rewritten} rewritten in {files}, {left} left"))]
            }
            Report::Rename(report) => {
                let places = count(report.places, "place");
                vec![("Renamed", format!("the {}, at {places} in {files}", report.kind))]
            }
            Report::Move(report) => vec![
                ("Moved", format!("{} to {}", count(report.moved, "file"), report.to)),
                ("Updated", count(report.paths_updated, "path")),
            ],
            Report::Edit(report) => match report.line {
                Some(line) => vec![("Edited", format!("at line {line}"))],
                None => Vec::new(),
            },
        };
        lines.extend(not_seen(&self.findings).map(|line| ("Not seen", line)));
        lines
    }
}

fn migration_account(report: &MigrateReport) -> Vec<(&'static str, String)> {
    let files = report.files;
    let others = [
        (files.left, "left"),
        (files.already_esm, "already ESM"),
        (files.skipped, "skipped"),
        (files.not_selected, "not selected"),
    ];
    let others = others.iter().filter(|(number, _)| *number > 0);
    let others: String = others.map(|(number, what)| format!(", {number} {what}")).collect();
    let mut lines = vec![("Files", format!("{} converted{others}", files.converted))];

    for (label, tally) in [("Requires", report.requires), ("Exports", report.exports)] {
        let (converted, bridged, left) = (tally.converted, tally.bridged, tally.left);
        if converted + bridged + left > 0 {
            lines.push((label, format!("{converted} converted, {bridged} bridged, {left} left")));
        }
    }
    lines.extend(report.node.iter().map(|range| ("Node.js", format!("needs {range}"))));
    if !report.became_strict.is_empty() {
        let files = count(report.became_strict.len(), "file");
        lines.push(("Strict", format!("{files} became strict")));
    }
    lines
}
