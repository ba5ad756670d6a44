//! How each test runner but Jest loads the tests, at the version that a package has.
//!
//! ```jsonc
//! "test": "mocha -r esm", "devDependencies": { "mocha": "5.2.0" }   // with `require`, through a hook
//! ```

use crate::project::arguments::arguments_of;
use crate::project::script::{Word, words};
use crate::project::{PackageId, Project, Version};

/// Each runner, with its first version that imports a test which is an ES module.
const FIRST_TO_IMPORT: &[(&str, Option<Version>)] = &[
    ("ava", Some((3, 3))),
    ("expresso", None),
    ("jasmine", Some((4, 0))),
    ("jasmine-node", None),
    ("lab", None),
    ("mocha", Some((7, 1))),
    ("nodeunit", None),
    ("qunit", Some((2, 13))),
    ("tape", Some((5, 2))),
    ("uvu", Some((0, 5))),
    ("vows", None),
];

/// The hooks that load ES modules in a way of their own, which fails on Node's.
const LOADERS: &[&str] = &["@std/esm", "esm", "reify"];

#[derive(Debug, Default)]
pub struct TestRunners {
    /// One that loads the tests with `require`.
    pub requirer: Option<&'static str>,
    /// Why no test can be an ES module, nor load one.
    pub obstacle: Option<&'static str>,
}

impl TestRunners {
    pub(super) fn of(project: &Project, id: PackageId) -> Self {
        let mut this = Self::default();
        for script in project.package(id).manifest.strings("scripts") {
            for word in words(script) {
                if word.is_preloaded() && LOADERS.contains(&word.text) {
                    this.obstacle =
                        Some("A script preloads a loader that fails on Node's ES modules.");
                }
                this.add_call(project, id, &word, script);
            }
        }
        this
    }

    fn add_call(&mut self, project: &Project, id: PackageId, word: &Word<'_>, script: &str) {
        let called = program_name(word.text).trim_start_matches('_');
        let Some(&(name, first)) = FIRST_TO_IMPORT.iter().find(|(name, _)| *name == called) else {
            return;
        };
        let version = project.version_of(id, name);
        let arguments = arguments_of(word, script);
        let has = |names: &[&str]| {
            arguments.iter().any(|it| it.as_option().is_some_and(|(name, _)| names.contains(&name)))
        };
        let is_old = first.is_none_or(|first| version.is_some_and(|version| version < first));
        if is_old || (name == "uvu" && has(&["r", "require"])) {
            self.requirer = Some(name);
        }
        let has_labrc = || {
            let folder = &project.package(id).folder;
            [".labrc.js", ".labrc.cjs"]
                .iter()
                .any(|it| project.view().kind(folder.child(it).as_str()).is_some())
        };
        let instruments = ["c", "coverage", "t", "threshold", "L", "lint", "T", "transform"];
        match name {
            "ava" if is_old => self.obstacle = Some("ava before 3.3 cannot run ES modules."),
            "lab" if has(&instruments) || has_labrc() => {
                self.obstacle =
                    Some("lab can only count the coverage of CommonJS, and lints it as such.");
            }
            _ => {}
        }
    }
}

/// Whether the package's version of this runner is known to load its tests with `import()`.
pub(super) fn imports_tests(project: &Project, id: PackageId, runner: &str) -> bool {
    let first = FIRST_TO_IMPORT.iter().find(|(name, _)| *name == runner).and_then(|it| it.1);
    first.is_some_and(|first| project.version_of(id, runner) >= Some(first))
}

/// `mocha` for `node_modules/.bin/mocha` and `node_modules/mocha/bin/mocha.js` too.
pub fn program_name(word: &str) -> &str {
    match word.rsplit_once('/') {
        Some((folder, name)) if folder.contains("node_modules") => name.trim_end_matches(".js"),
        _ => word,
    }
}
