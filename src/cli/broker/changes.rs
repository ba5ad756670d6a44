//! A patch's changes: those that have to be read, and then one example of each that repeats.

use regraft_base::error::Result;
use regraft_base::wording::count;
use regraft_broker::Broker;
use regraft_broker::view::{Detail, Extent, LOOSE, MarkedDiff};

use super::review::{Depth, section};
use crate::cli::diff_view;
use crate::cli::terminal::{Page, style};

pub fn show(broker: &Broker, detail: &Detail, depth: Depth, page: &mut Page) -> Result<()> {
    let Detail { files, groups, loose, summary, .. } = detail;
    let is_grouped = depth == Depth::Grouped && !groups.is_empty();
    if !files.is_empty() && !is_grouped {
        section("Files", page);
        diff_view::stat_lines(
            files.iter().map(|it| (it.added, it.removed, it.label.clone())),
            page,
        );
    }
    if depth == Depth::Stat {
        return Ok(());
    }
    let all: Vec<_> = (0..files.len() as u32).collect();
    let (positions, extent) =
        if is_grouped { (loose, Extent::Marked(LOOSE)) } else { (&all, Extent::Changes) };
    if is_grouped {
        let lines = count(files.iter().map(|it| it.loose).sum(), "line");
        section(
            &format!("Changes that fit no group: {lines} in {}", count(loose.len(), "file")),
            page,
        );
        page.styled(style::HINT, "A line after ~ is in a group, and only here as context.")
            .end_line();
    }
    for (position, MarkedDiff { diff, marks }) in
        positions.iter().zip(broker.diffs(summary.review, positions, extent)?)
    {
        let note = if diff.is_latin1 { " (not UTF-8, shown as Latin-1)" } else { "" };
        section(&format!("=== {}{note}", files[*position as usize].label), page);
        let is_aside = |line: usize| is_grouped && marks.as_bytes()[line] != LOOSE as u8;
        diff_view::lines(&diff.hunks, is_aside, page);
    }
    if !is_grouped {
        return Ok(());
    }
    section("Repeated changes", page);
    for group in groups {
        section(&group.to_string(), page);
        page.styled(style::HINT, &format!("As in {}", files[group.example as usize].label))
            .end_line();
        for it in broker.diffs(summary.review, &[group.example], Extent::Example(group.mark))? {
            diff_view::lines(&it.diff.hunks, |_| false, page);
        }
    }
    page.end_line();
    page.styled(style::HINT, &format!("regraft broker show {} --all", summary.id))
        .line(" has every line.");
    Ok(())
}
