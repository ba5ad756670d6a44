//! The commands and paths in `package.json`.

use regraft_base::edit::RelPath;
use regraft_js::modules::PackageId;

use super::Project;
use crate::esm::findings::{Code, Remark};
use crate::esm::survey::words::{Word, words};

const VM_MODULES: &str = "--experimental-vm-modules";

impl Project<'_> {
    /// `text` with each word that names a renamed file, or a glob that covers one, brought up to date.
    pub(super) fn follow_renames(&self, text: &str, folder: &RelPath, key: &str) -> String {
        if self.renamed.is_empty() {
            return text.to_owned();
        }
        let is_one_path =
            ["main", "bin", "exports", "imports", "types", "typings", "module", "files"]
                .contains(&key);
        let whole = Word {
            text,
            offset: 0,
            previous: if key == "main" || key == "bin" { "main" } else { "" },
        };
        let words = if is_one_path { vec![whole] } else { words(text) };
        replace_words(text, &words, |word| self.renamed_word(word, folder))
    }

    fn renamed_word(&self, word: &Word<'_>, folder: &RelPath) -> Option<String> {
        let modules = word.modules(self.plan.graph, folder);
        let new = modules.iter().find_map(|module| self.renamed.get(module))?;
        if word.is_glob() {
            let are_alike = modules.iter().all(|module| {
                self.renamed.get(module).is_some_and(|other| other.extension() == new.extension())
            });
            return if are_alike {
                Some(format!("{}.{}", word.text.strip_suffix(".js")?, new.extension()))
            } else {
                word.widened()
            };
        }
        let old = &self.plan.graph.module(modules[0]).path;
        match word.text.strip_suffix(old.file_name()).or_else(|| word.text.strip_suffix(old.stem()))
        {
            Some(start)
                if word.path(folder).is_some_and(|named| named.parent() == old.parent()) =>
            {
                Some(format!("{start}{}", new.file_name()))
            }
            _ => Some(new.relative_to(folder)),
        }
    }

    pub(super) fn adjust_script(
        &mut self,
        script: &str,
        id: PackageId,
        manifest: &RelPath,
        offset: u32,
    ) -> String {
        let graph = self.plan.graph;
        let folder = &graph.package(id).folder;
        let outcome = self.outcomes[id];
        // A monorepo's root may run the tests of all its packages.
        let mut inside = graph
            .packages
            .iter()
            .zip(&self.outcomes)
            .filter(|(package, _)| package.folder.is_within(folder));
        let needs_vm_modules =
            inside.any(|(_, outcome)| outcome.converts_jest_tests) && !script.contains(VM_MODULES);
        let words = words(script);
        let mut remarks = Vec::new();
        let adjusted = replace_words(script, &words, |word| {
            let before = script[..word.offset].trim_end();
            let starts_command = before.is_empty()
                || before.ends_with(['&', ';', '|'])
                || before.rsplit(' ').next().is_some_and(|last| last.contains('='));
            let mut advise = |code, reason: &str| remarks.push(Remark::new(code, offset, reason));
            match word.text {
                "jest" if needs_vm_modules && (starts_command || word.previous == "cross-env") => {
                    match self.jest_program(folder) {
                        Some(program) => return Some(format!("node {VM_MODULES} {program}")),
                        None => return Some(format!("NODE_OPTIONS={VM_MODULES} jest")),
                    }
                }
                "jest" if needs_vm_modules => advise(
                    Code::Tooling,
                    "Jest now needs `NODE_OPTIONS=--experimental-vm-modules`.",
                ),
                "ts-node"
                    if outcome.converts_typescript
                        && starts_command
                        && !script[word.offset..].starts_with("ts-node -") =>
                {
                    return Some("node --loader ts-node/esm".into());
                }
                "-r" | "--require"
                    if outcome.converts_typescript
                        && script[word.offset + word.text.len()..]
                            .trim_start_matches([' ', '='])
                            .starts_with("ts-node/register") =>
                {
                    // Mocha passes a flag on to Node with its value only if `=` joins them.
                    return Some(format!("--loader=ts-node/esm {}", word.text));
                }
                "ts-node" | "ts-node-dev" | "ts-mocha" if outcome.converts_typescript => advise(
                    Code::Tooling,
                    "ts-node now needs `node --loader ts-node/esm`, or use tsx.",
                ),
                "nyc" | "istanbul" if outcome.needs.is_some() => advise(
                    Code::Coverage,
                    "This tool cannot see ES modules: it reports 0% and exits 0.",
                ),
                "babel" if outcome.needs.is_some() && starts_command => advise(
                    Code::Tooling,
                    "Babel now gets ES modules: check that what it builds still runs.",
                ),
                "browserify" | "zuul" | "airtap" | "pkg"
                    if outcome.needs.is_some() && starts_command =>
                {
                    advise(
                        Code::Tooling,
                        &format!("{} cannot read ES modules without a plugin.", word.text),
                    )
                }
                _ => {}
            }
            None
        });
        self.remarks.extend(remarks.into_iter().map(|remark| (manifest.clone(), remark)));
        adjusted
    }

    /// Naming the program works in every shell, where setting a variable does not.
    fn jest_program(&self, folder: &RelPath) -> Option<&'static str> {
        const PROGRAM: &str = "node_modules/jest/bin/jest.js";
        self.plan
            .graph
            .workspace()
            .root()
            .join(folder.as_str())
            .join(PROGRAM)
            .exists()
            .then_some(PROGRAM)
    }
}

fn replace_words(
    text: &str,
    words: &[Word<'_>],
    mut replacement: impl FnMut(&Word<'_>) -> Option<String>,
) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for word in words {
        if let Some(new) = replacement(word) {
            result.extend([&text[copied..word.offset], &new]);
            copied = word.offset + word.text.len();
        }
    }
    result + &text[copied..]
}
