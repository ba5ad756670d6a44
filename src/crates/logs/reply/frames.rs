//! Finds the workspace's files in a log, which may come from a checkout at another path.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use regraft_base::edit::RelPath;
use regraft_base::workspace::{Kind, Workspace};

/// `a.js:3`, tsc's `a.ts(3,1)` and Python's `"a.py", line 3`. In brackets, a path may have spaces.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    let file = r#"[^\s()'"]+\.[A-Za-z]{1,6}"#;
    let pattern = format!(
        r#"(?:\((?<spaced>(?:/|[A-Z]:\\)[^()]*?{file})|(?<path>{file}))(?::|\(|", line )(?<line>[0-9]+)"#
    );
    Regex::new(&pattern).expect("the pattern is valid")
});
/// Where containers have a project.
const MOUNTS: &[&str] =
    &["app", "code", "project", "repo", "src", "srv", "task", "work", "workspace"];
const MAX_LINE_BYTES: usize = 2000;

type Listing<'a> = Box<dyn FnOnce() -> Option<Arc<Workspace>> + 'a>;

pub struct Frames<'a> {
    root: &'a Path,
    /// Listed only if a log names a file that is there.
    workspace: LazyCell<Option<Arc<Workspace>>, Listing<'a>>,
}

impl<'a> Frames<'a> {
    pub fn new(root: &'a Path, list: impl FnOnce() -> Option<Arc<Workspace>> + 'a) -> Self {
        Self { root, workspace: LazyCell::new(Box::new(list)) }
    }

    pub fn is_own(&self, file: &RelPath) -> bool {
        self.workspace.as_ref().is_some_and(|it| it.kind(file.as_str()) == Some(Kind::File))
    }

    /// The line with its first such file by the path in the workspace, and that as `FILE:LINE`.
    pub(super) fn localise<'t>(&self, text: &'t str) -> (Cow<'t, str>, Option<String>) {
        let start = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
        let found = PLACE.captures_iter(start).find_map(|place| {
            let written = place.name("spaced").or(place.name("path"))?;
            let line = place["line"].parse().ok()?;
            Some((written.range(), self.resolve(written.as_str(), line)?, line))
        });
        let Some((range, file, line)) = found else { return (text.into(), None) };
        let local = [&text[..range.start], file.as_str(), &text[range.end..]].concat();
        (local.into(), Some(format!("{file}:{line}")))
    }

    fn resolve(&self, written: &str, line: usize) -> Option<RelPath> {
        let path = match written.strip_prefix("file://") {
            Some(url) => percent_encoding::percent_decode_str(url).decode_utf8().ok()?.into_owned(),
            None => written.replace('\\', "/"),
        };
        if path.starts_with("node:") || path.split('/').any(|name| name == "node_modules") {
            return None;
        }
        let own = Path::new(&path).strip_prefix(self.root).ok().and_then(Path::to_str);
        let tails = path.match_indices('/').map(|(at, _)| (&path[..at], &path[at + 1..]));
        // A bare name such as `index.js` could be any project's, unless its folder says otherwise.
        let tails = tails.filter(|(folder, tail)| {
            let name = folder.rsplit('/').next().unwrap_or_default();
            tail.contains('/')
                || self.root.ends_with(name)
                || (MOUNTS.contains(&name) && folder.matches('/').count() <= 3)
        });
        let candidates: Vec<_> = match own {
            Some(own) => vec![own],
            None => [&*path]
                .into_iter()
                .filter(|it| !it.starts_with('/'))
                .chain(tails.map(|(_, tail)| tail))
                .collect(),
        };
        let file = candidates
            .into_iter()
            .filter_map(RelPath::new)
            .find(|it| self.root.join(it.as_str()).is_file())?;
        if !self.is_own(&file) {
            return None;
        }
        let workspace = self.workspace.as_ref()?;
        (1..=workspace.read(&file).ok()?.content.lines().count()).contains(&line).then_some(file)
    }
}
