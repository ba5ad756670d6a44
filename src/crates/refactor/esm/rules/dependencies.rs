//! What an installed package does, in any of the files that it loads, can bear on the project's own.
//!
//! ```js
//! require('nock');       // It patches `http`, so no file imports that by name.
//! require('app-root');   // It reads `require.main`, so the program stays CommonJS.
//! ```

use regraft_js::facts::Runtime;
use regraft_js::graph::{Habits, Interface, ModuleId, Target};
use regraft_js::project::{PackageId, package_name};
use rustc_hash::FxHashSet;

use super::Rule;
use super::no_equivalent::COMMONJS_WRAPPER;
use super::require_hooks::only_adds_aliases;
use super::require_main::{keep_programs_above, reads_main};
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

/// Packages that replace functions of these builtins by computed names.
const PATCHERS: &[(&str, &[&str])] = &[
    ("fs-monkey", &["fs"]),
    ("global-agent", &["http", "https"]),
    ("graceful-fs", &["fs"]),
    ("mitm", &["net", "tls", "http"]),
    ("mock-fs", &["fs"]),
    ("msw", &["http", "https"]),
    ("nock", &["http", "https"]),
    ("@sinonjs/fake-timers", &["timers", "timers/promises"]),
    ("sinon", &["timers", "timers/promises"]),
];

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let (mut seen, mut launched) = (FxHashSet::default(), FxHashSet::default());
    for (id, module) in survey.modules() {
        for (_, site, target) in module.sites() {
            let (Target::Foreign(file), Some(specifier)) = (target, site.specifier.fixed()) else {
                continue;
            };
            if site.kind.loads()
                && !only_adds_aliases(survey, module, site)
                && needs_main(survey, id, specifier, file)
            {
                keep_programs_above(survey.graph, id, &reads_main(&format!("{specifier:?}")), out);
            }
            if file.tree().own_habits.contains(Habits::LAUNCHES) && launched.insert(module.package)
            {
                keep_entry_tests(survey, module.package, specifier, out);
            }
            if seen.insert(&file.path) {
                note_patches(specifier, file, out);
            }
        }
    }
}

fn needs_main(survey: &Survey<'_>, id: ModuleId, specifier: &str, file: &Interface) -> bool {
    match package_name(specifier) {
        // `--version` is that of the package.json above the main module, unless it is given.
        "yargs" if specifier != "yargs/helpers" => {
            let text = &survey.graph.module(id).text.content;
            !text.split(".version(").skip(1).any(|argument| !argument.starts_with(')'))
        }
        _ => file.tree().habits.contains(Habits::READS_MAIN),
    }
}

/// An ES module tells by `process.argv` whether it is the entry, and a launcher does not change that.
fn keep_entry_tests(survey: &Survey<'_>, package: PackageId, name: &str, out: &mut Constraints) {
    let reason = format!("{name:?} may run it as the main module, which only CommonJS can tell.");
    for id in survey.modules_of(package) {
        let mut uses = survey.graph.module(id).facts.runtime.iter();
        if let Some(test) = uses.find(|it| matches!(it.kind, Runtime::IsMain { .. })) {
            out.stay_commonjs(id, Remark::new(&COMMONJS_WRAPPER, test.range.start, &*reason));
        }
    }
}

fn note_patches(specifier: &str, file: &Interface, out: &mut Constraints) {
    out.patched_names.extend(file.tree().patches.iter().cloned());
    for builtin in builtins_patched_by(specifier) {
        out.add_patched(&Target::Builtin(builtin.to_owned()));
    }
}

pub fn builtins_patched_by(specifier: &str) -> impl Iterator<Item = &'static str> {
    let package = package_name(specifier);
    let known = PATCHERS.iter().filter(move |(name, _)| *name == package);
    known.flat_map(|(_, builtins)| *builtins).copied()
}
