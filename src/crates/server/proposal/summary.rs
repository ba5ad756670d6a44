//! The words that sum a proposal up, for a person and an agent alike.

use regraft_base::edit::{Finding, Unseen};
use regraft_base::wording::count;

use super::Proposal;
use crate::engine::Account;

/// What an answer could not see, such as "2 files that did not parse, 1 computed access".
pub fn not_seen(findings: &[Finding]) -> Option<String> {
    let parts = Unseen::ALL.into_iter().filter_map(|kind| {
        let number = findings.iter().filter(|finding| finding.code == kind.code().name).count();
        (number > 0).then(|| match kind {
            Unseen::Unreadable => count(number, "unreadable path"),
            Unseen::Unparsed => format!("{} that did not parse", count(number, "file")),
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
    pub fn account(&self) -> Account {
        let unseen = not_seen(&self.findings).map(|line| ("Not seen", line));
        self.report.account.iter().cloned().chain(unseen).collect()
    }
}
