//! Workflows, Dockerfiles and docs are never edited. Their lines that are now wrong are reported.
//!
//! ```yaml
//! node-version: [18, 20]           # 18 cannot run the result
//! run: node scripts/release.js     # which is now release.cjs
//! ```

use std::mem;

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::project::script::words;
use regraft_js::tools;

use super::FollowUp;
use crate::esm::findings::Remark;
use crate::esm::target::NodeVersion;

pub const NAMED_ELSEWHERE: Code = Code {
    name: "named-elsewhere",
    level: Level::Review,
    meaning: "**A workflow, Dockerfile or page of docs names a file that was renamed**",
    next_step: "Update this line to the new name.",
};

pub const OLD_NODE: Code = Code {
    name: "old-node",
    level: Level::Review,
    meaning: "**A workflow, Dockerfile or version file names a Node that cannot run the result**",
    next_step: "Raise this version.",
};

impl<'a> FollowUp<'a> {
    /// Each workflow, Dockerfile and version file, with its text.
    pub fn environment_files(&self) -> impl Iterator<Item = (&'a RelPath, &'a str)> + use<'a> {
        self.texts(tools::is_environment_file)
    }

    /// The wanted files with their texts, but for changelogs and lock files, which rightly name old things.
    fn texts(
        &self,
        is_wanted: fn(&RelPath) -> bool,
    ) -> impl Iterator<Item = (&'a RelPath, &'a str)> + use<'a> {
        let workspace = self.plan.graph.workspace();
        let is_history = |path: &RelPath| {
            let name = path.file_name().to_ascii_lowercase();
            let mut words = name.split(['.', '-', '_']);
            words.any(|word| word.starts_with("change") || matches!(word, "history" | "lock"))
        };
        let paths = workspace.files().filter(move |path| is_wanted(path) && !is_history(path));
        paths.filter_map(|path| Some((path, &*workspace.read(path).ok()?.content)))
    }

    pub(super) fn report_old_names(&mut self) {
        if self.renamed.is_empty() || self.needs().is_none() {
            return;
        }
        let graph = self.plan.graph;
        for (path, text) in
            self.texts(|path| path.extension() == "md" || tools::is_environment_file(path))
        {
            let folder = &graph.package(graph.owner_of(path)).folder;
            for (offset, line) in lines(text) {
                // In prose, as in `see [lib/a.js].`, a path is in brackets or ends a sentence.
                let paths = words(line).filter(|word| word.text.contains(".js")).map(|word| {
                    word.with_text(word.text.trim_matches(['[', ']']).trim_end_matches('.'))
                });
                let mut named = paths.flat_map(|word| word.modules(graph, folder));
                if let Some((id, new)) = named.find_map(|id| Some((id, self.renamed.get(&id)?))) {
                    let reason =
                        format!("This names {}, which is now {new}.", graph.module(id).path);
                    self.report(path, Remark::new(&NAMED_ELSEWHERE, offset, reason));
                }
            }
        }
    }

    pub(super) fn report_old_node(&mut self) {
        let Some(needs) = self.needs() else { return };
        for (path, text) in self.environment_files() {
            if let Some((offset, old)) =
                node_versions(path, text).find(|(_, version)| !version.has(needs))
            {
                let reason =
                    format!("This names Node {old}, and the code now needs {}.", needs.range());
                self.report(path, Remark::new(&OLD_NODE, offset, reason));
            }
        }
    }
}

/// The Node versions in a file, each with the offset of its line. They follow a key such as
/// `node-version`, on its line or as the items below it.
fn node_versions(path: &RelPath, text: &str) -> impl Iterator<Item = (u32, NodeVersion)> {
    const KEYS: [&str; 5] = ["node-version", "node_js", "node:", "nodejs ", "node_version"];
    let is_version_file = matches!(path.file_name(), ".nvmrc" | ".node-version");
    let mut follows_key = false;
    let with_versions = lines(text).filter(move |(_, line)| {
        let lower = line.to_ascii_lowercase();
        follows_key = KEYS.iter().any(|key| lower.contains(key))
            || (follows_key && line.trim_start().starts_with('-'));
        follows_key || is_version_file
    });
    with_versions.flat_map(|(offset, line)| {
        words(line).filter_map(move |word| Some((offset, NodeVersion::named_in(word.text)?)))
    })
}

/// The lines of `text`, each with its offset.
pub fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((mem::replace(next, *next + line.len() as u32), line)))
}
