//! The commands and paths in `package.json` follow the files that are renamed.
//!
//! ```text
//! node scripts/build.js      node scripts/build.cjs
//! mocha 'test/*.js'          mocha 'test/*.*js', if only some of them are renamed
//! ```

use regraft_base::edit::RelPath;
use regraft_js::project::PackageId;
use regraft_js::project::script::{Word, replace_words, words};
use regraft_js::tools::npm;

use super::{FollowUp, Outcome};
use crate::esm::plan::Plan;
use crate::esm::tools::{TOOLS, Tool};

/// One of a manifest's `scripts`, while the user's tools look at its words.
pub struct Script<'a> {
    pub text: &'a str,
    pub follow_up: &'a FollowUp<'a>,
    pub package: PackageId,
}

impl<'a> Script<'a> {
    pub fn plan(&self) -> &'a Plan<'a> {
        self.follow_up.plan
    }

    pub fn folder(&self) -> &'a RelPath {
        &self.plan().graph.package(self.package).folder
    }

    pub fn outcome(&self) -> Outcome {
        self.follow_up.outcomes[self.package]
    }
}

impl FollowUp<'_> {
    /// The script as the user's tools need it.
    pub(super) fn adjust_script(&self, text: &str, package: PackageId) -> String {
        let mut script = Script { text, follow_up: self, package };
        let adjusted = replace_words(text, words(text), |word| {
            TOOLS.iter().find_map(|tool| (tool.edit_script)(&mut script, word))
        });
        let edit = |text: String, tool: &Tool| (tool.edit_command)(&script, &text).unwrap_or(text);
        TOOLS.iter().copied().fold(adjusted, edit)
    }

    /// `text` with each word that names a renamed file, or a glob that covers one, brought up to date.
    pub fn follow_renames(&self, text: &str, folder: &RelPath, key: &str) -> String {
        let renamed = |word: &Word<'_>| self.renamed_word(word, folder);
        match key {
            _ if self.renamed.is_empty() => text.to_owned(),
            // These two are completed as `require` would: `lib` may be `lib/index.js`.
            "main" | "bin" => replace_words(text, [Word::whole(text, "main")], renamed),
            _ if key == "files" || npm::is_entry_key(key) => {
                replace_words(text, [Word::whole(text, "")], renamed)
            }
            _ => replace_words(text, words(text), renamed),
        }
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
}
