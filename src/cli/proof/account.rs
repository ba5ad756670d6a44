//! What the summary says of the project's checks.

use regraft_base::wording::{count, excerpt, list};
use regraft_checks::CheckReport;
use regraft_server::engine::Account;
use regraft_server::proposal::Proposal;

use super::Proof;

const MAX_COMMAND_BYTES: usize = 100;
const MAX_FAILURE_BYTES: usize = 160;

pub fn account(proposal: &Proposal, proof: Option<&Proof>) -> Account {
    let Some(proof) = proof else {
        let names =
            list(proposal.checks.iter().map(|it| format!("`{}`", excerpt(it, MAX_COMMAND_BYTES))));
        let line = ("Not run", format!("{names}. Add --prove to check the patch"));
        return Vec::from_iter((!names.is_empty() && !proposal.diff.is_empty()).then_some(line));
    };
    let mut lines = Account::new();
    if !proposal.diff.is_empty() {
        lines.extend(proof.checks.iter().map(line));
    }
    lines.extend(proof.not_run.iter().map(|why| ("Not run", why.clone())));
    let without = proof.narrowing.without.iter();
    lines.extend(
        without.map(|(form, why)| ("Plainer", format!("without `{form}`, with which {why}"))),
    );
    if !proof.narrowing.held.is_empty() {
        let (before, now) = (count(proof.files_before, "file"), proposal.report.leeway.files.len());
        let caveat =
            if proof.is_cut_short { ". The search was cut short, so more may pass" } else { "" };
        lines.push(("Narrowed", format!("from {before} to {now}{caveat}")));
    }
    let runs = count(proof.checks.iter().map(|it| it.runs).sum(), "run");
    lines.push((
        "Time",
        format!(
            "{:.0} s for {runs}; the checks take {:.1} s once",
            proof.seconds, proof.baseline_seconds
        ),
    ));
    lines
}

fn line(report: &CheckReport) -> (&'static str, String) {
    let name = excerpt(&report.command, MAX_COMMAND_BYTES);
    let flaky =
        if report.is_flaky { ". It is flaky: it has also failed on the same files" } else { "" };
    match report.after.passed() {
        true => ("Proved", format!("`{name}` {}{flaky}", report.after.result())),
        false if report.before.passed() => ("No worse", report.outcome("")),
        false if report.can_tell && !report.needs_hidden => (
            "No worse",
            format!(
                "`{name}` {}, in the same way as without the patch. Whatever it does after that \
                 failure is unchecked{flaky}",
                report.after.result()
            ),
        ),
        false => {
            let gist = report.before.gist(MAX_FAILURE_BYTES).unwrap_or_default().replace('\n', " ");
            ("Unproved", format!("{} {gist}", report.outcome("")))
        }
    }
}
