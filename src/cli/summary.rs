//! The account of an answer that goes to stderr.

use regraft_base::edit::{Finding, Level};
use regraft_base::wording::{count, excerpt};
use regraft_server::engine::Listing;
use regraft_server::proposal::{FindingGroup, Proposal, not_seen};

use super::proof::{self, Proof};
use super::terminal::{Page, style};

const MAX_GROUPS: usize = 10;
const MAX_REASON_BYTES: usize = 400;

/// The totals come last, where they stay on the screen.
pub fn write(proposal: &Proposal, proof: Option<&Proof>, page: &mut Page) {
    write_findings(&proposal.findings, page);
    let outcome = proposal.without_patch().unwrap_or_else(|| match &proposal.base {
        Some(base) => format!("The patch includes {}, and changes {}", base.id, proposal.size()),
        None => format!("The patch changes {}", proposal.size()),
    });
    write_totals(
        &format!("{outcome}."),
        [proposal.account(), proof::account(proposal, proof)].concat(),
        page,
    );
}

pub fn write_listing(listing: &dyn Listing, page: &mut Page) {
    write_findings(listing.findings(), page);
    let parsed_as = listing.parsed_as().map(|tree| ("Parsed as", tree.to_owned()));
    let unseen = not_seen(listing.findings()).map(|line| ("Not seen", line));
    write_totals(&listing.headline(), parsed_as.into_iter().chain(unseen).collect(), page);
}

fn write_totals(outcome: &str, lines: Vec<(&str, String)>, page: &mut Page) {
    page.styled(style::STRONG, outcome).end_line();
    for (label, text) in lines {
        page.line(&format!("  {label:<9} {text}"));
    }
}

fn write_findings(findings: &[Finding], page: &mut Page) {
    let groups = FindingGroup::all(findings);
    let shown: usize = groups.iter().take(MAX_GROUPS).map(|group| write_group(group, page)).sum();
    let hidden = findings.len() - shown;
    if hidden > 0 {
        page.line(&format!("{} not shown; --json lists them all.", count(hidden, "finding")));
        page.end_line();
    }
}

/// Returns how many of its findings were shown.
fn write_group(group: &FindingGroup, page: &mut Page) -> usize {
    let (style, limit) = match group.level {
        Level::Review => (style::WARNING, 5),
        Level::Left => (style::STRONG, 2),
        Level::Note => (style::STRONG, 1),
    };
    let total = group.findings.len();
    page.styled(style, &group.label()).line(&format!(" {}", count(total, "finding")));
    for finding in group.findings.iter().take(limit) {
        let reason = excerpt(&finding.reason, MAX_REASON_BYTES);
        page.line(&format!("  {}: {reason}", finding.place()));
    }
    if total > limit {
        page.line(&format!("  and {} more", total - limit));
    }
    page.plain("  ").styled(style::HINT, "next:").line(&format!(" {}", group.next_step));
    page.end_line();
    total.min(limit)
}

#[cfg(test)]
mod tests {
    use regraft_base::edit::{ChangeSet, FileChange, Position, RelPath};
    use regraft_base::patch::Diff;
    use regraft_server::engine::{Report, Work};
    use regraft_server::toolkit::Request;

    use super::*;

    #[test]
    fn groups_caps_and_escapes_findings() {
        let finding = |level, code, line| Finding {
            level,
            file: RelPath::root().child("a\x1b.js"),
            position: Position { line, column: 2 },
            code,
            reason: "first\nsecond".into(),
            next_step: "Look at it.",
        };
        let mut findings: Vec<_> = (1..=4).map(|line| finding(Level::Left, "kept", line)).collect();
        findings.push(finding(Level::Review, "unsure", 9));
        let mut report = regraft_refactor::esm::Report::default();
        report.files.converted = 3;
        report.files.skipped = 1;
        report.requires.bridged = 4;
        report.node = Some(">=14".into());
        report.became_strict = vec![RelPath::root().child("a.js")];
        let path = RelPath::root().child("a.js");
        let change = FileChange::Create { path: path.clone(), text: "a\n".into() };
        let options = regraft_refactor::esm::Options::default();
        let proposal = Proposal {
            request: Request {
                tool: "ast_migrate_cjs_to_esm",
                work: Work::refactoring(options.clone()),
            },
            workspace: RelPath::root(),
            base: None,
            last_step: ChangeSet::default(),
            diff: Diff::new(&ChangeSet::new(vec![change]), &RelPath::root()),
            touched: vec![path],
            is_checked_out: true,
            checks: Vec::new(),
            findings,
            report: Report::new(&options, &report, 1),
        };

        let mut page = Page::default();
        write(&proposal, None, &mut page);
        insta::assert_snapshot!(page.as_str(), @r"
        review[unsure] 1 finding
          a\u001b.js:9:2: first\nsecond
          next: Look at it.

        left[kept] 4 findings
          a\u001b.js:1:2: first\nsecond
          a\u001b.js:2:2: first\nsecond
          and 2 more
          next: Look at it.

        2 findings not shown; --json lists them all.

        The patch changes 1 file (+1 -0).
          Files     3 converted, 1 skipped
          Requires  0 converted, 4 bridged, 0 left
          Node.js   needs >=14
          Strict    1 file became strict
        ");
    }
}
