//! A fingerprint of what a refactoring reads, to tell whether two machines would answer alike.

use std::collections::BTreeMap;

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::secrets::holds_tokens;
use regraft_base::workspace::{Kind, Workspace};
use regraft_js::syntax::Language;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Past this, files are summed up by folder, since the fingerprint travels with each job.
const MAX_PARTS: usize = 2000;
const SNIFFED_BYTES: u64 = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Checkout {
    release: String,
    /// The way from the repository to the workspace, which a patch's paths start with.
    prefix: RelPath,
    depth: usize,
    /// A hash for each path cut to `depth` names: at 2, `lib/c` stands for `lib/c/d.js`.
    parts: BTreeMap<String, String>,
}

impl Checkout {
    pub(super) fn of(workspace: &Workspace, prefix: &RelPath) -> Self {
        let hashes = hashes(workspace);
        let deepest = hashes.iter().map(|(path, _)| path.split('/').count()).max().unwrap_or(1);
        let coarser = (1..=deepest).rev().map(|depth| (depth, parts(&hashes, depth)));
        let mut fitting = coarser.filter(|(depth, parts)| parts.len() <= MAX_PARTS || *depth == 1);
        let (depth, parts) = fitting.next().unwrap_or_default();
        Self { release: env!("CARGO_PKG_VERSION").into(), prefix: prefix.clone(), depth, parts }
    }

    /// The first way in which a worker's `workspace` is not this checkout.
    pub(super) fn difference(&self, workspace: &Workspace, prefix: &RelPath) -> Option<String> {
        let release = env!("CARGO_PKG_VERSION");
        if release != self.release {
            return Some(format!("it runs regraft {release}, and the server {}", self.release));
        }
        if *prefix != self.prefix {
            let theirs = &self.prefix;
            return Some(format!(
                "it works in {prefix} of its repository, and the server in {theirs}"
            ));
        }
        let own = parts(&hashes(workspace), self.depth);
        let mut names = self.parts.keys().chain(own.keys());
        names.find_map(|name| match (self.parts.get(name), own.get(name)) {
            (Some(_), None) => Some(format!("it lacks {name}")),
            (None, _) => Some(format!("it has {name}, which the server lacks")),
            (theirs, ours) => (theirs != ours).then(|| format!("its {name} differs")),
        })
    }
}

/// One for each source file. `node_modules` counts only by being there.
fn hashes(workspace: &Workspace) -> Vec<(&str, [u8; 32])> {
    let entries = workspace.entries().par_iter();
    entries
        .filter_map(|(path, kind)| {
            let hash = if *kind == Kind::File && is_source(workspace, path) {
                let text = workspace.read(path).ok()?;
                let hasher = Sha256::new_with_prefix([u8::from(text.executable)]);
                hasher.chain_update(&*text.content).finalize().into()
            } else {
                (path.file_name() == "node_modules").then_some([0; 32])?
            };
            Some((path.as_str(), hash))
        })
        .collect()
}

/// Any text can be edited, or mention a file that moves. Logs and tokens are each machine's own.
fn is_source(workspace: &Workspace, path: &RelPath) -> bool {
    let is_text = || workspace.peek(path, SNIFFED_BYTES).is_ok_and(|start| !start.contains(&0));
    let is_own = || path.file_name().split('.').skip(1).any(|it| it == "log") || holds_tokens(path);
    Language::of(path).is_some() || (!is_own() && is_text())
}

fn parts(hashes: &[(&str, [u8; 32])], depth: usize) -> BTreeMap<String, String> {
    let mut parts = BTreeMap::<&str, Sha256>::new();
    for (path, hash) in hashes {
        let end = path.match_indices('/').nth(depth.saturating_sub(1));
        let hasher = parts.entry(end.map_or(*path, |(end, _)| &path[..end])).or_default();
        [path.as_bytes(), b"\0", hash].iter().for_each(|bytes| hasher.update(bytes));
    }
    let short = |hasher: Sha256| format!("{:.16x}", hasher.finalize());
    parts.into_iter().map(|(name, hasher)| (name.to_owned(), short(hasher))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_stands_for_the_files_below_the_depth() {
        let before = [("a.js", [1; 32]), ("lib/b.js", [2; 32]), ("lib/c/d.js", [3; 32])];
        let mut after = before;
        after[2].1 = [4; 32];
        let changed = |depth| {
            let (before, after) = (parts(&before, depth), parts(&after, depth));
            before.keys().filter(|name| before[*name] != after[*name]).cloned().collect::<Vec<_>>()
        };
        assert_eq!([1, 2, 3].map(changed), [["lib"], ["lib/c"], ["lib/c/d.js"]]);
    }
}
