//! One patch, in the order in which a reviewer needs it.

use anstyle::Style;
use regraft_base::error::Result;
use regraft_base::wording::{count, excerpt, list};
use regraft_broker::Broker;
use regraft_broker::view::{Detail, Summary};
use regraft_host::exchange::State;

use crate::cli::terminal::{Page, style};
use crate::cli::{check_view, diff_view};

const MAX_FINDING_BYTES: usize = 600;

pub fn show(broker: &Broker, id: &str, with_diff: bool, page: &mut Page) -> Result<()> {
    let detail = broker.detail(id)?;
    heading(&detail.summary, page);
    warnings(&detail, page);
    if !detail.checks.is_empty() {
        let is_checked =
            !detail.project_checks.is_empty() || detail.summary.state == State::Checking;
        let caveat = if is_checked { "" } else { " (the project's tests were not run)" };
        section(&format!("Checks{caveat}"), page);
        for check in detail.checks {
            page.styled(style::ADDED, "  ok").line(&format!("  {check}"));
        }
    }
    detail.project_checks.iter().for_each(|report| check_view::report(report, true, page));
    if !detail.findings.is_empty() {
        section("Findings, as the patch's sender gives them", page);
        for it in &detail.findings {
            let style = if it.level == "review" { style::WARNING } else { style::STRONG };
            page.plain("  ")
                .styled(style, &excerpt(&format!("{}[{}]", it.level, it.code), MAX_FINDING_BYTES));
            page.line(&excerpt(
                &format!(" {}:{}: {}", it.file, it.line, it.reason),
                MAX_FINDING_BYTES,
            ));
        }
    }
    if !detail.files.is_empty() {
        section("Files", page);
        diff_view::stat_lines(
            detail.files.iter().map(|it| (it.added, it.removed, it.label.clone())),
            page,
        );
    }
    if with_diff {
        for (file, diff) in
            detail.files.iter().zip(broker.diffs(detail.summary.review, 0..u32::MAX)?)
        {
            let note = if diff.is_latin1 { " (not UTF-8, shown as Latin-1)" } else { "" };
            section(&format!("=== {}{note}", file.label), page);
            diff_view::full(&diff.hunks, page);
        }
    }
    if with_diff && let Some(text) = &detail.submitted {
        section("As it was submitted, unchecked", page);
        diff_view::full(text, page);
    }
    if let Some(effect) = &detail.effect {
        page.end_line();
        page.styled(style::HINT, &format!("regraft broker approve {}", detail.summary.id));
        page.line(&format!(" will {effect}."));
    }
    Ok(())
}

pub fn heading(patch: &Summary, page: &mut Page) {
    page.styled(style::STRONG, &patch.title).end_line();
    outcome(patch, page);
    if patch.size.files > 0 {
        page.line(&format!("{}, received {}", size(patch), patch.received));
    }
}

pub fn outcome(patch: &Summary, page: &mut Page) {
    page.plain(&format!("{} ", patch.id)).styled(state_style(patch.state), patch.state.name());
    page.line(&format!(": {}", patch.reason));
}

pub fn warnings(detail: &Detail, page: &mut Page) {
    if let Some(replaced) = &detail.narrowed_from {
        page.line(&format!("This replaces {}. {}", replaced.id, replaced.reason));
    }
    for warning in &detail.warnings {
        page.styled(style::WARNING, &format!("warning[{}]", warning.code));
        let place =
            if warning.file.is_root() { String::new() } else { format!(" {}:", warning.file) };
        page.line(&format!("{place} {}", warning.text));
    }
    if !detail.supersedes.is_empty() {
        page.line(&format!("Its delivery closes {}.", list(&detail.supersedes)));
    }
}

pub fn size(patch: &Summary) -> String {
    format!("{} (+{} -{})", count(patch.size.files, "file"), patch.size.added, patch.size.removed)
}

pub fn state_style(state: State) -> Style {
    match state {
        State::Checking | State::Pending | State::Approved => style::WARNING,
        State::Merged | State::Branched | State::PullRequest => style::ADDED,
        State::Refused | State::Stale | State::Rejected => style::REMOVED,
        State::Superseded | State::Reverted | State::Unknown => style::PLAIN,
    }
}

fn section(title: &str, page: &mut Page) {
    page.end_line();
    page.styled(style::STRONG, title).end_line();
}
