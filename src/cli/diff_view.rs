//! A diff for a person to read: whole, or as a list of files.

use regraft_base::patch::{Diff, FileStat};

use super::terminal::{Page, style};

pub fn full(diff: &str, page: &mut Page) {
    // Only the place tells a `---` header from a removed line that starts with `--`.
    let mut in_header = true;
    for line in diff.split_terminator('\n') {
        in_header = line.starts_with("diff ") || (in_header && !line.starts_with("@@"));
        let style = match line.as_bytes().first() {
            _ if in_header => style::STRONG,
            Some(b'@') => style::HINT,
            Some(b'+') => style::ADDED,
            Some(b'-') => style::REMOVED,
            _ => style::PLAIN,
        };
        page.styled(style, line).end_line();
    }
}

/// Hunks with no header. A changed line that `is_aside`, by its number, is dimmed and has a `~`.
pub fn lines(hunks: &str, is_aside: impl Fn(usize) -> bool, page: &mut Page) {
    let mut changed = 0..;
    for line in hunks.split_terminator('\n') {
        let (style, mark) = match line.as_bytes().first() {
            Some(b'+' | b'-') if changed.next().is_some_and(&is_aside) => (style::HINT, "~"),
            Some(b'+') => (style::ADDED, ""),
            Some(b'-') => (style::REMOVED, ""),
            Some(b'@') => (style::HINT, ""),
            _ => (style::PLAIN, ""),
        };
        page.styled(style, &[mark, line].concat()).end_line();
    }
}

pub fn stat(diff: &Diff, page: &mut Page) {
    stat_lines(
        diff.files().iter().map(|it| (it.lines.added, it.lines.removed, describe(it))),
        page,
    );
}

/// The counts come first, so that they line up whatever the width of a path.
pub fn stat_lines(files: impl Iterator<Item = (usize, usize, String)> + Clone, page: &mut Page) {
    let most = files.clone().map(|(added, removed, _)| added.max(removed)).max();
    let width = format!("+{}", most.unwrap_or(0)).len();
    for (added, removed, label) in files {
        let (added, removed) = (format!("+{added}"), format!("-{removed}"));
        page.styled(style::ADDED, &format!("{added:>width$}"))
            .styled(style::REMOVED, &format!(" {removed:>width$}"))
            .line(&format!("  {label}"));
    }
}

fn describe(file: &FileStat) -> String {
    match (&file.old_path, &file.new_path) {
        (Some(old), Some(new)) if old == new => old.to_string(),
        (Some(old), Some(new)) => format!("{old} => {new}"),
        (Some(old), None) => format!("{old} (deleted)"),
        (None, Some(new)) => format!("{new} (new)"),
        (None, None) => unreachable!("a change has a path"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use regraft_base::edit::{ChangeSet, FileChange, RelPath};

    #[test]
    fn stat_names_each_kind_of_change() {
        let path = |name| RelPath::root().child(name);
        let changes = ChangeSet::new(vec![
            FileChange::Create { path: path("a\x1b.js"), text: "x\n".repeat(10).into() },
            FileChange::Delete { path: path("b.js"), text: "x\n".into(), executable: false },
            FileChange::Rename { from: path("c.js"), to: path("c.cjs") },
        ]);
        let mut page = Page::default();
        stat(&Diff::new(&changes, &RelPath::root()), &mut page);
        assert_eq!(
            page.as_str(),
            "+10  -0  a\\u001b.js (new)\n +0  -1  b.js (deleted)\n +0  -0  c.js => c.cjs\n"
        );
    }
}
