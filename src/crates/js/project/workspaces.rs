//! The folders that a project's top folder declares as its packages.

use globset::GlobBuilder;
use regraft_base::edit::RelPath;

use crate::config::Config;

const LISTS: [(&str, &[&str]); 4] = [
    ("package.json", &["workspaces"]),
    ("package.json", &["workspaces", "packages"]),
    ("pnpm-workspace.yaml", &["packages"]),
    ("lerna.json", &["packages"]),
];

/// As they are written, so some start with `!`.
fn patterns(read: &dyn Fn(&RelPath) -> Option<String>) -> Vec<String> {
    let list = |(name, keys): (&str, &[&str])| {
        let path = RelPath::root().child(name);
        let config = Config::parse(&path, read(&path)?).ok()?;
        let items = config.root.possible(keys).into_iter().flat_map(|list| list.items());
        Some(items.filter_map(|it| Some(it.as_str()?.to_owned())).collect::<Vec<_>>())
    };
    LISTS.into_iter().filter_map(list).flatten().collect()
}

/// Whether a folder is one of them.
pub fn members(read: &dyn Fn(&RelPath) -> Option<String>) -> impl Fn(&RelPath) -> bool + use<> {
    let matcher = |pattern: String| {
        let bare = pattern.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(bare).literal_separator(true).build().ok()?;
        Some((glob.compile_matcher(), !pattern.starts_with('!')))
    };
    let globs: Vec<_> = patterns(read).into_iter().filter_map(matcher).collect();
    move |folder| {
        globs.iter().rfind(|(glob, _)| glob.is_match(folder.as_str())).is_some_and(|it| it.1)
    }
}
