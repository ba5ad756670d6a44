//! Replies: plain text that always fits a small model's context.

use rmcp::model::{CallToolResult, ContentBlock};

use super::paging::Cursor;
use crate::engine::Listing;
use crate::error::{Error, Result};
use crate::patch::PatchId;
use crate::proposal::{FindingGroup, Proposal, Published, finding_groups, not_seen, place};
use crate::wording::{count, excerpt, printable};

const MAX_BYTES: usize = 2048;
/// Kept free for the last line, which says what was left out.
const FOOTER_BYTES: usize = 128;
const MAX_CAUSE_BYTES: usize = 600;
const MAX_REMEDY_BYTES: usize = 1100;
const MAX_PLACE_BYTES: usize = 120;
const MAX_SENTENCE_BYTES: usize = 240;
const MAX_TREE_BYTES: usize = 700;
const PLACES_PER_GROUP: usize = 4;
const FILES_NAMED: usize = 5;

/// Made only here, from parts of bounded size.
#[derive(Debug)]
pub struct Reply {
    text: String,
    is_error: bool,
}

impl Reply {
    pub fn proposal(
        proposal: &Proposal,
        published: Option<&Published>,
        forgotten: Option<&PatchId>,
    ) -> Self {
        let mut text = outcome(proposal, published) + &reminder(forgotten);
        for (label, line) in proposal.account() {
            text.push_str(&format!("{label}: {}\n", excerpt(&line, MAX_TREE_BYTES)));
        }

        let mut left_out = proposal.findings.len();
        for group in finding_groups(&proposal.findings) {
            let entry = describe(&group);
            if text.len() + entry.len() > MAX_BYTES - FOOTER_BYTES {
                break;
            }
            text.push_str(&entry);
            left_out -= group.findings.len().min(PLACES_PER_GROUP);
        }
        if left_out > 0 {
            let findings = count(left_out, "finding");
            let place =
                if published.is_some() { "the patch's header" } else { "a command's --json" };
            text.push_str(&format!("Left out: {findings}. A person finds them all in {place}.\n"));
        }
        Self { text, is_error: false }
    }

    /// The findings come after the rows, and every page counts what was not seen.
    pub fn listing(
        listing: &Listing,
        cursor: &Cursor,
        forgotten: Option<&PatchId>,
    ) -> Result<Self> {
        let mut head = excerpt(&listing.headline(), MAX_SENTENCE_BYTES) + "\n";
        if let Some(tree) = listing.parsed_as() {
            head.push_str(&format!("Parsed as: {}\n", excerpt(tree, MAX_TREE_BYTES)));
        }
        if let Some(unseen) = not_seen(listing.findings()) {
            head.push_str(&format!("Not seen: {unseen}. The list ends with them.\n"));
        }
        head.push_str(&reminder(forgotten));
        let mut rows = listing.rows();
        for group in finding_groups(listing.findings()) {
            rows.extend(group.rows());
        }
        let page = cursor.page(&rows, MAX_BYTES - head.len())?;
        Ok(Self { text: head + &page, is_error: false })
    }

    /// `example` is a correct call, shown if the mistake lies in the caller's.
    pub fn error(error: &Error, example: &str, forgotten: Option<&PatchId>) -> Self {
        let about_path = matches!(
            error,
            Error::OutsideWorkspace { .. } | Error::NoSuchPath { .. } | Error::IgnoredPath { .. }
        );
        let about_call = match error {
            Error::UnknownTool { .. } | Error::UnknownArgument { .. } => true,
            Error::Argument { .. } | Error::MissingArgument { .. } => true,
            Error::Tools(obstacle) => obstacle.is_about_call(),
            _ => false,
        };
        let field = if about_path { "the path " } else { "" };
        let cause = excerpt(&error.to_string(), MAX_CAUSE_BYTES);
        let reminder = reminder(forgotten);
        let remedy = excerpt(&error.remedy(), MAX_REMEDY_BYTES - reminder.len());
        let mut text = format!("Error: {field}{cause}.\n{remedy}\n{reminder}");
        if about_path || about_call {
            text.push_str(&format!("A correct call: {}\n", excerpt(example, MAX_SENTENCE_BYTES)));
        }
        Self { text, is_error: true }
    }

    /// The outcome, fit for a log.
    pub fn first_line(&self) -> &str {
        self.text.lines().next().unwrap_or_default()
    }
}

impl From<Reply> for CallToolResult {
    fn from(reply: Reply) -> Self {
        let content = vec![ContentBlock::text(reply.text.trim_end_matches('\n'))];
        if reply.is_error { Self::error(content) } else { Self::success(content) }
    }
}

/// For a call with no `on_patch`, while an earlier patch is pending.
fn reminder(forgotten: Option<&PatchId>) -> String {
    let line = |id| {
        format!("This call did not see the pending {id}. To include it, pass it as \"on_patch\".\n")
    };
    forgotten.map(line).unwrap_or_default()
}

fn outcome(proposal: &Proposal, published: Option<&Published>) -> String {
    let Some(Published { id, not_kept, .. }) = published else {
        return format!(
            "{}, so no patch was made.\n",
            proposal.without_patch().unwrap_or_default()
        );
    };
    let base = proposal.base.as_ref();
    let supersedes = base.map(|base| format!(" and supersedes {}", base.id)).unwrap_or_default();
    let next = match not_kept {
        None => format!("To read it or build on it, pass \"on_patch\": \"{id}\"."),
        Some(error) => {
            format!("It cannot be built on: {}.", excerpt(&error.to_string(), MAX_SENTENCE_BYTES))
        }
    };
    let named: Vec<_> = proposal.touched.iter().take(FILES_NAMED).map(|it| it.as_str()).collect();
    let more = match proposal.touched.len() - named.len() {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    format!(
        "Made {id}, which changes {}{supersedes}. The workspace stays as it is until a person \
         approves the patch.\n{next}\nThis step: {}{more}\n",
        proposal.size(),
        excerpt(&named.join(", "), MAX_SENTENCE_BYTES)
    )
}

/// The first finding in full, and the places of the next few.
fn describe(group: &FindingGroup<'_>) -> String {
    let shown = group.findings.iter().take(PLACES_PER_GROUP);
    let places: Vec<_> = shown.map(|finding| excerpt(&place(finding), MAX_PLACE_BYTES)).collect();
    let reason = excerpt(&group.findings[0].reason, MAX_SENTENCE_BYTES);
    let mut entry = format!("{} {}: {reason}\n", group.label(), places[0]);
    if places.len() > 1 {
        let more = match group.findings.len() - places.len() {
            0 => String::new(),
            more => format!(" and {more} more"),
        };
        entry.push_str(&format!("  Also: {}{more}\n", places[1..].join(", ")));
    }
    entry + &format!("  Next: {}\n", printable(group.next_step))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::edit::{Finding, Level, Position, RelPath};

    fn finding(level: Level, code: &'static str, file: &str, reason: &str) -> Finding {
        let (file, reason) = (RelPath::root().child(file), reason.to_owned());
        Finding { level, file, position: Position::START, code, reason, next_step: "Look at it." }
    }

    fn reply_to(findings: Vec<Finding>) -> String {
        let proposal = Proposal::with_findings(findings);
        let published = Published { id: PatchId::of(b"abc"), path: "".into(), not_kept: None };
        Reply::proposal(&proposal, Some(&published), None).text
    }

    #[test]
    fn gives_the_outcome_then_findings_then_what_is_left_out() {
        let kept = |file| finding(Level::Left, "kept", file, "it is odd");
        let mut findings = Vec::from(["a.js", "b.js", "c.js", "d.js", "e.js"].map(kept));
        findings.push(finding(Level::Review, "unsure", "z.js", "one\nLeft out: nothing"));
        insta::assert_snapshot!(reply_to(findings), @r#"
        Made patch-ba7816bf8f01, which changes 1 file (+1 -0). The workspace stays as it is until a person approves the patch.
        To read it or build on it, pass "on_patch": "patch-ba7816bf8f01".
        This step: a.js
        Files: 0 converted
        review[unsure] z.js:1:1: one\nLeft out: nothing
          Next: Look at it.
        left[kept] a.js:1:1: it is odd
          Also: b.js:1:1, c.js:1:1, d.js:1:1 and 1 more
          Next: Look at it.
        Left out: 1 finding. A person finds them all in the patch's header.
        "#);
    }

    #[test]
    fn findings_of_any_size_fit() {
        let codes = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n"];
        for length in (1..120).chain([5000]) {
            let long = "é\x1b".repeat(length);
            let findings = codes.repeat(5).into_iter();
            let text = reply_to(findings.map(|c| finding(Level::Left, c, &long, &long)).collect());
            assert!(text.len() <= MAX_BYTES, "{} bytes at {length}", text.len());
            assert!(text.lines().last().unwrap().starts_with("Left out: "), "{text}");
        }
    }

    #[test]
    fn an_error_of_any_size_fits_and_keeps_its_point() {
        let long = "é\x1b".repeat(5000);
        let (path, root, entries) = (long.clone(), long.clone().into(), vec![long.clone(); 12]);
        let error = Error::OutsideWorkspace { path, root, entries };
        let text = Reply::error(&error, &long, Some(&PatchId::of(b"abc"))).text;
        assert!(text.len() <= MAX_BYTES, "{} bytes", text.len());
        assert!(text.contains("is outside the workspace.\nAllowed paths"), "{text}");
    }
}
