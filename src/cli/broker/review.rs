//! One patch, in the order in which a reviewer needs it.

use std::iter;

use anstyle::Style;
use regraft_base::error::Result;
use regraft_base::wording::{count, excerpt, list};
use regraft_broker::Broker;
use regraft_broker::view::{Detail, Summary};
use regraft_host::exchange::State;

use super::changes;
use crate::cli::terminal::{Page, style};
use crate::cli::{check_view, diff_view};

const PLACES_OF_A_CODE: usize = 5;
const MAX_FINDING_BYTES: usize = 600;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Stat,
    Grouped,
    All,
}

pub fn show(broker: &Broker, id: &str, depth: Depth, page: &mut Page) -> Result<()> {
    let mut detail = broker.detail(id)?;
    if depth == Depth::All {
        let outputs = broker.whole_outputs(detail.summary.review)?.into_iter().flatten();
        let runs = detail.project_checks.iter_mut().flat_map(|it| [&mut it.before, &mut it.after]);
        runs.zip(outputs)
            .filter(|(_, whole)| !whole.is_empty())
            .for_each(|(run, whole)| run.output = whole);
    }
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
    if detail.summary.check_is_outdated {
        section("These results are outdated: they are for an earlier commit", page);
    }
    detail.project_checks.iter().for_each(|report| check_view::report(report, true, page));
    findings(&detail, depth, page);
    changes::show(broker, &detail, depth, page)?;
    if depth != Depth::Stat
        && let Some(text) = &detail.submitted
    {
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

/// Judgement calls first. Of a code that repeats, only `--all` has every place.
fn findings(detail: &Detail, depth: Depth, page: &mut Page) {
    let mut all: Vec<_> = detail.findings.iter().collect();
    all.sort_by_key(|it| (it.level != "review", &it.level, &it.code));
    if !all.is_empty() {
        section("Findings, as the patch's sender gives them", page);
    }
    let shown = if depth == Depth::Grouped { PLACES_OF_A_CODE } else { usize::MAX };
    for same in all.chunk_by(|a, b| (&a.level, &a.code) == (&b.level, &b.code)) {
        let style = if same[0].level == "review" { style::WARNING } else { style::STRONG };
        let label = excerpt(&format!("{}[{}]", same[0].level, same[0].code), MAX_FINDING_BYTES);
        for it in same.iter().take(shown) {
            let (file, line) = it.place();
            page.plain("  ").styled(style, &label);
            page.line(&excerpt(&format!(" {file}:{line}: {}", it.reason), MAX_FINDING_BYTES));
        }
        if same.len() > shown {
            page.styled(style::HINT, &format!("  and {} more of these", same.len() - shown))
                .end_line();
        }
    }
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
    // A person's reason may have several lines, of which none may pass for regraft's own.
    for (line, margin) in patch.reason.lines().zip(iter::once(": ").chain(iter::repeat("  | "))) {
        page.plain(margin).line(line);
    }
}

pub fn warnings(detail: &Detail, page: &mut Page) {
    if let Some(replaced) = &detail.narrowed_from {
        page.line(&format!("This replaces {}. {}", replaced.id, replaced.reason));
    }
    for caution in &detail.cautions {
        page.styled(style::WARNING, "caution:").plain(" ").line(caution);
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

pub fn section(title: &str, page: &mut Page) {
    page.end_line();
    page.styled(style::STRONG, title).end_line();
}
