//! Which files run in Jest's sandbox, and which of them it could not run as ES modules.
//!
//! ```js
//! const app = require('../app');   // In a test: app.js, and all that it loads, run in the sandbox.
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::graph::ModuleId;
use regraft_js::project::Format;
use regraft_js::project::script::words;
use regraft_js::tools::jest::{self, Jest, RUNNER};

use crate::esm::constraints::{Constraint, Constraints, OwnLoader};
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::rules::compiled_together::COMPILED;
use crate::esm::rules::computed_requires::requires_anything;
use crate::esm::rules::tool_configs::TOOL_CONFIG;
use crate::esm::survey::Survey;

pub const JEST_SETUP: Code = Code {
    name: "jest-setup",
    level: Level::Left,
    meaning: "Jest is older than 27, runs under react-scripts, or has `automock`, `modulePaths` or \
              `moduleDirectories` set",
    next_step: "Upgrade Jest or drop that setting, then migrate again.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[JEST_SETUP]);

pub fn runs_in_jest(constraints: &Constraints, id: ModuleId) -> bool {
    constraints.loader(id).is_some_and(|loader| loader.name == RUNNER.name)
}

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    out.virtual_modules.push(RUNNER.own_module);
    keep_hooks(survey, out);
    let starts: Vec<_> = survey.graph.ids().filter(|id| is_started(survey, *id)).collect();
    for &id in &starts {
        out.add(id, Constraint::KeepPath, "Jest finds it by its name");
    }
    for id in loaded_by(survey, starts, out) {
        let (module, jest) = (survey.graph.module(id), survey.toolchain(id).jest.as_ref());
        out.set_loader(
            id,
            OwnLoader {
                name: RUNNER.name,
                resets_modules: jest.is_some_and(|jest| jest.resets_modules),
                has_meta_dirname: jest.is_some_and(|jest| jest.major >= 30),
            },
        );
        if let Some(why) = jest.and_then(obstacle) {
            out.stay_commonjs(id, Remark::new(&JEST_SETUP, 0, why));
        }
        let is_transformed = module.is_compiled()
            || (module.format == Format::CommonJs && module.path.extension() == "jsx");
        if is_transformed && !out.has(id, Constraint::AnyFormat) {
            out.stay_commonjs(id, Remark::new(&COMPILED, 0, "Jest compiles it to CommonJS."));
        }
    }
}

/// `globalSetup` and the like, with all that they load.
fn keep_hooks(survey: &Survey<'_>, out: &mut Constraints) {
    let remark = Remark::new(
        &TOOL_CONFIG,
        0,
        "Jest loads it with `require`, and may compile it to CommonJS first.",
    );
    for (package, toolchain) in survey.graph.packages.iter().zip(&survey.toolchains) {
        let named = toolchain.jest.iter().flat_map(|jest| &jest.hooks).flat_map(|path| words(path));
        let paths = named.filter(|word| word.text.contains(['/', '.']));
        for id in survey.reach(paths.flat_map(|word| word.modules(survey.graph, &package.folder))) {
            out.stay_commonjs(id, remark.clone());
        }
    }
}

/// Whether Jest itself loads it, as a test, a manual mock or a setup file. Other files among the
/// tests may well be programs, which run on plain Node.
fn is_started(survey: &Survey<'_>, id: ModuleId) -> bool {
    let module = survey.graph.module(id);
    survey.toolchain(id).jest.as_ref().is_some_and(|jest| {
        jest::is_found_by_path(&module.path)
            || (survey.is_test(id) && module.facts.traits.registers_tests)
            || module.facts.uses_global("jest")
            || jest.is_setup_file(&module.path)
    })
}

fn loaded_by(survey: &Survey<'_>, starts: Vec<ModuleId>, out: &mut Constraints) -> Vec<ModuleId> {
    let loaded = survey.reach(starts);
    let computes_requires = |id: &ModuleId| {
        let module = survey.graph.module(*id);
        requires_anything(module)
            || module
                .facts
                .sites
                .iter()
                .any(|site| site.kind.loads() && site.specifier.fixed().is_none())
    };
    if !loaded.iter().any(computes_requires) {
        // Nothing in the sandbox could `require` a path that a test names, so that is for a child process.
        loaded.iter().for_each(|id| out.clear_unseen_loads(*id));
    }
    survey.reach(loaded.iter().chain(loaded.iter().flat_map(|id| out.unseen_loads(*id))).copied())
}

/// Why no file under this Jest can be an ES module.
fn obstacle(jest: &Jest) -> Option<&'static str> {
    [
        (jest.is_run_by_react_scripts, "react-scripts runs Jest with CommonJS only."),
        (jest.major < 27, "Jest before 27 cannot run ES modules."),
        (jest.automocks, "Jest's `automock` only works with CommonJS."),
        (
            jest.has_module_paths,
            "Jest's `modulePaths` and `moduleDirectories` only work with CommonJS.",
        ),
    ]
    .into_iter()
    .find_map(|(applies, why)| applies.then_some(why))
}
