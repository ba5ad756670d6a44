//! Workflows, Dockerfiles and docs are never edited. Their lines that are now wrong are reported.

use regraft_base::edit::RelPath;

use super::Project;
use crate::esm::findings::{Code, Remark};
use crate::esm::survey::words::words;
use crate::esm::target::NodeVersion;

fn is_read_for_mentions(path: &RelPath) -> bool {
    let name = path.file_name().to_ascii_lowercase();
    let is_history = name.contains("change") || name.contains("history") || name.contains("lock");
    !is_history
        && (matches!(path.extension(), "md" | "yml" | "yaml" | "toml")
            || name.contains("dockerfile")
            || matches!(&*name, ".nvmrc" | ".node-version" | ".tool-versions"))
}

impl Project<'_> {
    pub(super) fn report_outside_mentions(&mut self) {
        let graph = self.plan.graph;
        let Some(needs) = self.needs() else { return };
        let needs_vm_modules = self.outcomes.iter().any(|outcome| outcome.converts_jest_tests);
        let paths = graph.workspace().files().filter(|path| {
            is_read_for_mentions(path) && (path.extension() != "md" || !self.renamed.is_empty())
        });
        for path in paths {
            let Ok(text) = graph.workspace().read(path) else { continue };
            let folder = &graph.package(graph.owner_of(path)).folder;
            let (mut offset, mut is_in_list, mut names_old_node) = (0, false, false);
            for line in text.content.split_inclusive('\n') {
                let words = words(line);
                let named = words
                    .iter()
                    .filter(|word| word.text.contains(".js") && !self.renamed.is_empty())
                    .find_map(|word| {
                        let word = crate::esm::survey::words::Word {
                            text: word.text.trim_matches(['[', ']']).trim_end_matches('.'),
                            ..*word
                        };
                        word.modules(graph, folder)
                            .into_iter()
                            .find_map(|id| Some((id, *self.renamed.get(&id)?)))
                    });
                if let Some((id, new)) = named {
                    let reason =
                        format!("This names {}, which is now {new}.", graph.module(id).path);
                    self.remarks
                        .push((path.clone(), Remark::new(Code::NamedElsewhere, offset, reason)));
                }
                let runs_jest = words.iter().any(|it| {
                    it.text == "jest"
                        && ["npx", "yarn", "pnpm", "exec", "run", "-"].contains(&it.previous)
                });
                if runs_jest
                    && needs_vm_modules
                    && path.extension() != "md"
                    && !text.content.contains("vm-modules")
                {
                    let reason = "Jest now needs `NODE_OPTIONS=--experimental-vm-modules`.";
                    self.remarks.push((path.clone(), Remark::new(Code::Tooling, offset, reason)));
                }
                let lower = line.to_ascii_lowercase();
                let sets_node = ["node-version", "node_js", "node:", "nodejs ", "node_version"]
                    .iter()
                    .any(|key| lower.contains(key));
                is_in_list = sets_node || (is_in_list && line.trim_start().starts_with('-'));
                if path.extension() != "md"
                    && !names_old_node
                    && (is_in_list || path.file_name().starts_with(".n"))
                {
                    let versions = words.iter().filter_map(|word| NodeVersion::named_in(word.text));
                    if let Some(old) = versions.into_iter().find(|version| !version.has(needs)) {
                        names_old_node = true;
                        let reason = format!(
                            "This names Node {old}, and the code now needs {}.",
                            needs.range()
                        );
                        self.remarks
                            .push((path.clone(), Remark::new(Code::OldNode, offset, reason)));
                    }
                }
                offset += line.len() as u32;
            }
        }
    }
}
