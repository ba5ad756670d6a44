//! Commit messages and pull requests, in which a patch's text has to stay text.

use regraft_base::patch::ReceivedHeader;
use regraft_base::wording::{count, excerpt};

use crate::check::FLAGS_OWNER;
use crate::grouping::Grouping;
use crate::record::{Change, Review};

/// GitHub's limit is 65,536 characters. Bytes are never fewer, however it counts.
const MAX_BODY_BYTES: usize = 65_536;
const MAX_LINE_BYTES: usize = 500;
const MAX_TITLE_CHARACTERS: usize = 240;
/// Kept free in each section for its heading, its fences and its last line.
const SECTION_FRAME_BYTES: usize = 2 * MAX_LINE_BYTES + 200;
const WORD_JOINER: char = '\u{2060}';

pub fn commit_message(review: &Review, reverted_commit: Option<&str>) -> String {
    let reverts = reverted_commit.map(|commit| format!("This reverts commit {commit}.\n\n"));
    format!("{}\n\n{}{}\n", inert(&review.title), reverts.unwrap_or_default(), trailer(review))
}

/// Tells a patch's commit also after a rebase.
pub fn trailer(review: &Review) -> String {
    format!("Regraft-Patch: {}", review.id)
}

/// A title that reads the same, and can neither mention someone, close an issue, skip CI nor ask
/// git for a fixup. An invisible character breaks each such token.
pub fn inert(title: &str) -> String {
    let mut result = String::new();
    for (at, character) in title.char_indices() {
        let (before, after) = title.split_at(at);
        if is_inside_directive(&before.to_ascii_lowercase(), &after.to_ascii_lowercase()) {
            result.push(WORD_JOINER);
        }
        result.push(character);
    }
    result.chars().take(MAX_TITLE_CHARACTERS).collect()
}

fn is_inside_directive(before: &str, after: &str) -> bool {
    let ends_with_any = |ends: &[&str]| ends.iter().any(|end| before.ends_with(end));
    let starts_number = after.starts_with(|it: char| it.is_ascii_digit());
    let bracketed = after.split_once(']').map_or("", |(inside, _)| inside);
    let skips_ci =
        bracketed.split(|it: char| !it.is_alphabetic()).any(|word| matches!(word, "skip" | "ci"));
    (before.ends_with('@') && after.starts_with(char::is_alphanumeric))
        || (starts_number && ends_with_any(&["#", "!", "gh-", "/issues/", "/pull/", "/pulls/"]))
        || (before.ends_with('[') && skips_ci)
        || (before.ends_with("no_") && after.starts_with("ci"))
        || (matches!(before, "fixup" | "squash" | "amend") && after.starts_with('!'))
}

/// Whatever came with the patch stands in code blocks, where a forge interprets nothing.
pub fn pull_request_body(
    review: &Review,
    header: Option<&ReceivedHeader>,
    changes: &[Change],
    grouping: &Grouping,
) -> String {
    let size = review.size;
    let mut body = format!(
        "A person approved `{}` in regraft's broker. It changes {} (+{} -{}).\n",
        review.id,
        count(size.files, "file"),
        size.added,
        size.removed
    );
    let warnings = review.warnings.iter().map(|it| format!("{}: {}", it.file, it.text)).collect();
    let findings = header.iter().flat_map(|header| &header.findings);
    let findings = findings.map(|it| {
        format!("{}[{}] {}:{}: {}", it.level, it.code, it.place().0, it.place().1, it.reason)
    });
    let checks = review.checks.iter().map(|it| it.outcome(FLAGS_OWNER)).collect();
    let loose = grouping.loose.iter().map(|position| {
        format!(
            "{} in {}",
            count(grouping.loose_lines(*position), "line"),
            changes[*position as usize]
        )
    });
    let loose = loose.filter(|_| !grouping.groups.is_empty()).collect();
    let files =
        changes.iter().map(|change| format!("+{} -{} {change}", change.added, change.removed));
    let sections: [(&str, Vec<String>); 6] = [
        ("Warnings", warnings),
        ("Checks", checks),
        ("Changes that fit no group", loose),
        ("Repeated changes", grouping.groups.iter().map(ToString::to_string).collect()),
        ("Findings", findings.collect()),
        ("Files", files.collect()),
    ];
    for (index, (heading, lines)) in
        sections.iter().enumerate().filter(|(_, (_, lines))| !lines.is_empty())
    {
        let share = (MAX_BODY_BYTES - body.len()) / (sections.len() - index);
        body.push_str(&section(heading, lines, share - SECTION_FRAME_BYTES));
    }
    body
}

fn section(heading: &str, lines: &[String], room: usize) -> String {
    let mut text = String::new();
    let mut left_out = lines.len();
    for line in lines.iter().map(|line| excerpt(line, MAX_LINE_BYTES)) {
        if text.len() + line.len() >= room {
            break;
        }
        text.extend([&line, "\n"]);
        left_out -= 1;
    }
    let longest_run = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    let more = if left_out > 0 { format!("\nAnd {left_out} more.\n") } else { String::new() };
    format!("\n### {heading}\n\n{fence}text\n{text}{fence}\n{more}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use regraft_base::patch::ReceivedFinding;

    #[test]
    fn a_title_gives_a_forge_no_orders() {
        let title = "fixup! Fixes #1, GH-2 and x/issues/3 for @all [Skip CI] ***NO_CI***";
        assert_eq!(
            inert(title).replace(WORD_JOINER, "|"),
            "fixup|! Fixes #|1, GH-|2 and x/issues/|3 for @|all [|Skip CI] ***NO_|CI***"
        );
        let ordinary = "Rename #cache in [id].js, at last!";
        assert_eq!(inert(ordinary), ordinary);
    }

    #[test]
    fn a_body_fits_and_keeps_findings_in_their_fence() {
        let reason = format!("\n{}\n@all {}", "`".repeat(200), "é".repeat(900));
        let findings = vec![ReceivedFinding { reason, ..Default::default() }; 1000];
        let header = ReceivedHeader { findings, ..Default::default() };
        let body = pull_request_body(
            &Review::new(b"", "@x".into(), "@y".into()),
            Some(&header),
            &[],
            &Grouping::default(),
        );
        assert!(body.len() <= MAX_BODY_BYTES, "{}", body.len());
        let [before, inside, after] = body.split(&"`".repeat(201)).collect::<Vec<_>>()[..] else {
            panic!("{body}")
        };
        assert!(inside.contains("@all") && !before.contains('@'), "{body}");
        assert!(after.trim().starts_with("And ") && after.ends_with(" more.\n"), "{after}");
    }
}
