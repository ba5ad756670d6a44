//! JSHint, which reads ES5 unless its settings say more.
//!
//! ```json
//! { "esversion": 6, "node": true, "strict": true }
//! ```

use std::collections::BTreeMap;

use regraft_base::edit::RelPath;

use super::lint::{Patterns, Place, Reader};
use super::{Purpose, Tool, called_words};
use crate::project::{Manifest, Project, Version};

pub const TOOL: Tool =
    Tool { command_words: &["jshint"], purpose: Purpose::Lints, takes_folders: true, ..Tool::NONE };

/// The first release with `esversion`.
pub const FIRST_WITH_MODULES: Version = (2, 9);
/// The first that reads `import.meta` and `import()`.
pub const FIRST_WITH_ES11: Version = (2, 13);

/// By the folder whose files each is for.
#[derive(Default)]
pub struct JsHint(BTreeMap<RelPath, Setup>);

pub struct Setup {
    pub release: Version,
    /// `None` if it has none, or gets them from a task runner.
    pub settings: Option<Place>,
    ignores: Option<Patterns>,
}

impl JsHint {
    pub fn find(project: &Project) -> Self {
        let (mut reader, mut found) = (Reader::new(project), Self::default());
        for package in project.packages.iter().filter(|it| runs_it(&it.manifest)) {
            let manifest = reader.own_file(&package.folder.child("package.json"));
            let own = manifest.and_then(|it| it.place(it.config.root.get("jshintConfig").found()?));
            if own.is_some() || found.of(&package.folder.child("index.js")).is_none() {
                found.add(project, package.folder.clone(), own);
            }
        }
        if found.0.is_empty() {
            return found;
        }
        for path in project.view().base().files().filter(|it| it.file_name() == ".jshintrc") {
            if found.0.get(&path.parent()).is_none_or(|it| it.settings.is_none()) {
                let settings = reader.own_file(path).and_then(|it| it.place(&it.config.root));
                found.add(project, path.parent(), settings);
            }
        }
        found
    }

    fn add(&mut self, project: &Project, folder: RelPath, settings: Option<Place>) {
        let owner = project.owner_of(&folder.child(".jshintrc"));
        let release = project.version_of(owner, "jshint").unwrap_or(FIRST_WITH_ES11);
        let path = project.package(owner).folder.child(".jshintignore");
        let ignores = project.view().read(&path).map(|text| Patterns::of_lines(&path, text));
        self.0.insert(folder, Setup { release, settings, ignores });
    }

    /// `None` for a file that it does not lint.
    pub fn of(&self, path: &RelPath) -> Option<&Setup> {
        let nearest = path.ancestors().find_map(|folder| self.0.get(folder));
        nearest.filter(|setup| !setup.ignores.as_ref().is_some_and(|it| it.matches(path)))
    }
}

fn runs_it(manifest: &Manifest) -> bool {
    let plugins = ["grunt-contrib-jshint", "gulp-jshint", "mocha-jshint"];
    called_words(manifest).any(|word| word == "jshint")
        || plugins.iter().any(|name| manifest.depends_on(name).is_some())
}
