//! How a refactoring is to do less than it could, because a check of the project fails otherwise.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::RelPath;

/// Each entry has its reason, as a sentence that quotes the failure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default)]
pub struct Narrowing {
    /// Those of [`Leeway::forms`] that are not to be written.
    pub without: BTreeMap<String, String>,
    /// The files that are to stay as they are.
    pub held: BTreeMap<RelPath, String>,
    /// Those of them of which only the text has to stay, if nothing is known to run them.
    pub only_as_text: BTreeSet<RelPath>,
}

/// What a refactoring could give up of the patch that it has made.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Leeway {
    /// Ways to write something for which there is a plainer one, each as an example.
    pub forms: Vec<String>,
    pub files: Vec<RelPath>,
}

impl Narrowing {
    pub fn is_empty(&self) -> bool {
        self.without.is_empty() && self.held.is_empty()
    }

    pub fn extend(&mut self, more: Self) {
        self.without.extend(more.without);
        self.held.extend(more.held);
        self.only_as_text.extend(more.only_as_text);
    }

    /// The same at other paths, without the files for which `place` has none.
    pub fn with_paths(&self, place: impl Fn(&RelPath) -> Option<RelPath>) -> Self {
        let held = self.held.iter().filter_map(|(path, why)| Some((place(path)?, why.clone())));
        let only_as_text = self.only_as_text.iter().filter_map(&place).collect();
        Self { without: self.without.clone(), held: held.collect(), only_as_text }
    }
}
