//! The account of a proposal that goes to stderr.

use super::terminal::{Page, style};
use crate::edit::Level;
use crate::proposal::{FindingGroup, Proposal, place};
use crate::wording::{count, excerpt};

const MAX_GROUPS: usize = 10;
const MAX_REASON_BYTES: usize = 400;

/// The totals come last, where they stay on the screen.
pub fn write(proposal: &Proposal, page: &mut Page) {
    let groups = proposal.finding_groups();
    let shown: usize = groups.iter().take(MAX_GROUPS).map(|group| write_group(group, page)).sum();
    let hidden = proposal.findings.len() - shown;
    if hidden > 0 {
        page.line(&format!("{} not shown; --json lists them all.", count(hidden, "finding")));
        page.end_line();
    }

    let outcome = if proposal.diff.is_empty() {
        "Nothing to change.".to_owned()
    } else {
        format!("The patch changes {}.", proposal.size())
    };
    page.styled(style::STRONG, &outcome).end_line();
    for (label, text) in proposal.account() {
        page.line(&format!("  {label:<9} {text}"));
    }
}

/// Returns how many of its findings were shown.
fn write_group(group: &FindingGroup<'_>, page: &mut Page) -> usize {
    let (style, limit) = match group.level {
        Level::Review => (style::WARNING, 5),
        Level::Left => (style::STRONG, 2),
        Level::Note => (style::STRONG, 1),
    };
    let total = group.findings.len();
    page.styled(style, &group.label()).line(&format!(" {}", count(total, "finding")));
    for finding in group.findings.iter().take(limit) {
        let reason = excerpt(&finding.reason, MAX_REASON_BYTES);
        page.line(&format!("  {}: {reason}", place(finding)));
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
    use super::*;
    use crate::edit::{Finding, Position, RelPath};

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
        let mut proposal = Proposal::with_findings(findings);
        proposal.report.files.converted = 3;
        proposal.report.files.skipped = 1;
        proposal.report.requires.bridged = 4;
        proposal.report.node = Some(">=14".into());
        proposal.report.became_strict = vec![RelPath::root().child("a.js")];

        let mut page = Page::default();
        write(&proposal, &mut page);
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
