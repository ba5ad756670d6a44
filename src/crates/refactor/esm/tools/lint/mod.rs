//! Linters stay green: the code is written as their parsers and rules want it, and their settings
//! learn which files are modules now.
//!
//! ```jsonc
//! "parserOptions": { "ecmaVersion": 2022, "sourceType": "module" },
//! "overrides": [{ "files": ["**/*.cjs"], "parserOptions": { "sourceType": "script" } }]
//! ```

mod dependencies;
pub mod directives;
mod exports;
mod globs;
pub mod new_files;
mod settings;
mod syntax;
mod typescript;
mod wishes;

use regraft_base::edit::{Code, Level};
use regraft_js::graph::ModuleId;
use regraft_js::tools::lint::{Key, Linter, Rule as LintRule, Settings};

pub use self::wishes::needs_engines;
use super::Tool;
use crate::esm::constraints::Constraints;
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::Survey;

pub const LINT_RULE: Code = Code {
    name: "lint-rule",
    level: Level::Left,
    meaning: "As an ES module it would fail the project's linter, by a rule that does not look at \
              CommonJS or by settings that cannot be edited",
    next_step: "Change the code or the linter's settings as the reason says, then migrate again.",
};

pub const TOOL: Tool = Tool {
    rules: &[
        Rule::on_facts(constrain).with_codes(&[LINT_RULE]),
        Rule::on_plan(Stage::Shapes, exports::check),
    ],
    edit_module: wishes::spell_out_requires,
    edit_script: globs::add_extensions,
    edit_settings: settings::edit,
    ..Tool::NONE
};

/// One file under one linter.
#[derive(Clone, Copy)]
struct Linted<'a> {
    id: ModuleId,
    linter: &'a Linter,
    settings: &'a Settings,
}

impl<'a> Linted<'a> {
    fn has(self, rule: &str) -> bool {
        self.settings.rule(rule).is_some()
    }

    /// Whether eslint-plugin-import looks for exports in `node_modules`.
    fn reads_packages(self) -> bool {
        let ignored = self.settings.get(&Key::UnreadImports).and_then(|it| it.as_array());
        !ignored.is_some_and(|it| it.contains(&"node_modules".into()))
    }

    /// A rule whose complaint would fail the check. For a mere warning, no file is held back.
    fn enforced(self, rule: &str) -> Option<&'a LintRule> {
        self.settings.rule(rule).filter(|it| !it.is_warning() || self.linter.fails_on_warnings())
    }
}

fn constrain(survey: &Survey<'_>, out: &mut Constraints) {
    syntax::constrain_for_formatters(survey, out);
    globs::constrain(survey, out);
    if survey.linters.is_empty() {
        return;
    }
    let mut entries = dependencies::Entries::default();
    for (id, module) in survey.modules() {
        for (linter, settings) in survey.linters.of(&module.path) {
            let file = Linted { id, linter, settings: &settings };
            dependencies::constrain(survey, file, &mut entries, out);
            if !module.language.is_typescript() {
                syntax::forbid_constructs(survey, file, out);
                syntax::keep_if_rejected(survey, file, out);
                exports::constrain(survey, file, out);
            } else if globs::is_reached(survey, linter, &settings, &module.path) {
                syntax::forbid_constructs(survey, file, out);
                typescript::keep_if_rejected(survey, file, out);
            }
        }
    }
}
