//! A patch's changes: those that have to be read, and then one example of each that repeats.

use regraft_base::error::Result;
use regraft_base::wording::count;
use regraft_broker::Broker;
use regraft_broker::view::{Detail, Extent, LOOSE, MarkedDiff};

use super::review::{Depth, section};
use crate::cli::diff_view;
use crate::cli::terminal::{Page, style};

const EXAMPLE_LINES: usize = 14;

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
    }
    for (position, MarkedDiff { diff, .. }) in
        positions.iter().zip(broker.diffs(summary.review, positions, extent)?)
    {
        let note = if diff.is_latin1 { " (not UTF-8, shown as Latin-1)" } else { "" };
        section(&format!("=== {}{note}", files[*position as usize].label), page);
        diff_view::full(&diff.hunks, page);
    }
    if !is_grouped {
        return Ok(());
    }
    section("Repeated changes", page);
    for group in groups {
        section(&group.to_string(), page);
        page.styled(style::HINT, &format!("As in {}", files[group.example as usize].label))
            .end_line();
        for MarkedDiff { diff, marks } in
            broker.diffs(summary.review, &[group.example], Extent::Marked(group.mark))?
        {
            let changed = diff.hunks.split_inclusive('\n').filter(|it| it.starts_with(['+', '-']));
            let own = changed.zip(marks.chars()).filter(|(_, mark)| *mark == group.mark);
            diff_view::full(&own.map(|it| it.0).take(EXAMPLE_LINES).collect::<String>(), page);
        }
    }
    page.end_line();
    page.styled(style::HINT, &format!("regraft broker show {} --all", summary.id))
        .line(" has every line.");
    Ok(())
}
