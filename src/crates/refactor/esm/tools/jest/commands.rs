//! Each command that starts Jest gets the flag without which it runs no ES module.
//!
//! ```text
//! npx jest --ci      node --experimental-vm-modules node_modules/jest/bin/jest.js --ci
//! ```
//!
//! Naming the program works in every shell, where setting `NODE_OPTIONS` does not.

use std::cell::LazyCell;
use std::ops::Range;

use regraft_base::edit::RelPath;
use regraft_base::workspace::{HOOK, protected_kind};
use regraft_js::config::Config;
use regraft_js::graph::Module;
use regraft_js::project::script::{Word, words};
use regraft_js::project::{Manifest, PackageId};
use regraft_js::tools;
use regraft_js::tools::jest::{FLAG, Launch};

use super::sandbox;
use crate::esm::constraints::Constraint;
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::plan::Plan;
use crate::esm::survey::{Survey, names_any};

const PROGRAM: &str = "node_modules/jest/bin/jest.js";

/// The keys of `package.json`, besides `scripts`, whose strings are commands.
const HOOK_KEYS: [&str; 4] = ["husky", "lint-staged", "nano-staged", "simple-git-hooks"];

const SPAWNERS: &[&str] =
    &["child_process", "node:child_process", "cross-spawn", "execa", "shelljs", "zx"];

/// How the project starts Jest.
#[derive(Default)]
pub struct Launches {
    /// Some script has the flag already.
    pub has_flag: bool,
    /// The folders of the packages whose scripts start it.
    folders: Vec<RelPath>,
    /// A command that cannot be given the flag, as a clause in lower case.
    fixed: Option<String>,
}

impl Launches {
    pub fn of(survey: &Survey<'_>) -> Self {
        let mut launches = Self::default();
        for (_, package) in survey.packages() {
            for script in package.manifest.strings("scripts") {
                for launch in words(script).filter_map(|word| Launch::at(&word, &package.manifest))
                {
                    launches.folders.push(package.folder.clone());
                    if script.contains(FLAG) {
                        launches.has_flag = true;
                    } else if launch == Launch::Indirect {
                        launches.fixed =
                            Some(format!("the script `{script}` cannot be given {FLAG}"));
                    }
                }
            }
        }
        let in_file = launches_in_files(survey).find(|(_, runs_script)| !runs_script);
        let in_code = survey.modules().find(|(_, module)| {
            names_any(module, &["gulp-jest", "jest-cli"])
                || (names_any(module, &["jest"]) && module.text.content.contains(".run"))
                || spawns_jest(module)
        });
        let file = in_file.map(|(path, _)| path).or(in_code.map(|(_, module)| &module.path));
        launches.fixed = launches.fixed.or(file.map(|path| {
            format!("{path} starts it without {FLAG}; have that run a script of package.json")
        }));
        launches
    }

    pub fn why_no_flag(&self, survey: &Survey<'_>, owner: PackageId) -> Option<String> {
        let own = &survey.graph.package(owner).folder;
        let has_script = self.folders.iter().any(|it| own.is_within(it) || it.is_within(own));
        let missing = || format!("no script starts it that could be given {FLAG}");
        self.fixed.clone().or_else(|| (!has_script).then(missing))
    }
}

/// `execSync('npx jest')`, or `spawn('npx', ['jest'])`. A test that does so runs other tests than these.
fn spawns_jest(module: &Module) -> bool {
    let text = &module.text.content;
    if !names_any(module, SPAWNERS) || module.facts.traits.registers_tests || text.contains(FLAG) {
        return false;
    }
    let lines = text.lines().filter(|line| !line.trim_start().starts_with(['/', '*']));
    let strings = lines.flat_map(|line| line.split(['\'', '"', '`']).skip(1));
    strings.flat_map(words).any(|word| Launch::at(&word, &Manifest::default()).is_some())
}

/// Each start of Jest in a workflow, a git hook or the like, none of which may be edited. With it
/// comes whether a script named `jest` would be run in its place, as by `yarn jest`.
fn launches_in_files<'a>(survey: &Survey<'a>) -> impl Iterator<Item = (&'a RelPath, bool)> {
    let workspace = survey.graph.workspace();
    let has_commands = |path: &&RelPath| {
        let is_wanted = tools::is_environment_file(path)
            || tools::is_command_file(path)
            || protected_kind(path) == Some(HOOK);
        is_wanted && !path.file_name().contains("lock") && !path.as_str().contains(".yarn/")
    };
    let texts = workspace.files().filter(has_commands);
    let texts = texts.filter_map(|path| Some((path, &*workspace.read(path).ok()?.content)));
    texts.filter(|(_, text)| text.contains("jest") && !text.contains(FLAG)).flat_map(
        |(path, text)| {
            let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
            let has_bare_commands =
                protected_kind(path) == Some(HOOK) || !tools::is_environment_file(path);
            lines.flat_map(words).filter_map(move |word| {
                // In a workflow `node_modules/.bin` is not on the path, so a bare `jest` is prose.
                let is_launch = match Launch::at(&word, &Manifest::default())? {
                    Launch::Command(0) => has_bare_commands || word.text != "jest",
                    Launch::Indirect => {
                        word.text != "jest" || matches!(word.previous, "exec" | "--")
                    }
                    Launch::Command(_) | Launch::Script => true,
                };
                is_launch.then_some((path, matches!(word.previous, "yarn" | "pnpm" | "run")))
            })
        },
    )
}

pub fn edit_command(script: &Script<'_>, text: &str) -> Option<String> {
    with_flag(script.plan(), script.package, text)
}

/// Edits the commands of git hooks in `package.json`, and gives `yarn jest` a script to find.
pub fn edit_manifests(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    let is_started_in_files = LazyCell::new(|| launches_in_files(plan.survey).next().is_some());
    for jest in sandbox::each_jest(plan.survey).filter(|it| needs_flag(plan, it.owner)) {
        let package = plan.graph.package(jest.owner);
        let path = package.folder.child("package.json");
        let Ok(config) = Config::read(plan.graph.workspace(), &path) else { continue };
        let hooks = HOOK_KEYS.iter().filter_map(|key| config.root.get(key).found());
        for (text, string) in hooks.flat_map(|value| value.strings()) {
            if let Some(new) = with_flag(plan, jest.owner, text) {
                out.edit(&config, |editor| editor.replace(string, new));
            }
        }
        if config.root.get("scripts").get("jest").is_absent() && *is_started_in_files {
            let command = command(plan, &package.folder);
            out.edit(&config, |editor| {
                editor.set(&config.root, &["scripts", "jest"], command, &[])
            });
        }
    }
}

fn with_flag(plan: &Plan<'_>, package: PackageId, text: &str) -> Option<String> {
    let (manifest, folder) =
        (&plan.graph.package(package).manifest, &plan.graph.package(package).folder);
    let all: Vec<Word<'_>> = words(text).collect();
    let change = |(index, word): (usize, &Word<'_>)| -> Option<(Range<usize>, String)> {
        match Launch::at(word, manifest)? {
            Launch::Command(launcher) => {
                Some((all[index - launcher].offset..word.range().end, command(plan, folder)))
            }
            Launch::Script => Some((word.range(), format!("{FLAG} {}", word.text))),
            Launch::Indirect => None,
        }
    };
    let changes: Vec<_> = all.iter().enumerate().filter_map(change).collect();
    if changes.is_empty() || text.contains(FLAG) || !needs_flag(plan, package) {
        return None;
    }
    let mut new = text.to_owned();
    changes.into_iter().rev().for_each(|(range, command)| new.replace_range(range, &command));
    Some(new)
}

fn command(plan: &Plan<'_>, folder: &RelPath) -> String {
    let graph = plan.graph;
    let manifest = folder.child("package.json");
    let owners = || graph.owners_of(&manifest);
    let has_file = |path: RelPath| graph.workspace().root().join(path.as_str()).exists();
    if owners().any(|package| has_file(package.folder.child(".pnp.cjs"))) {
        return format!("node {FLAG} $(yarn bin jest)");
    }
    let installed =
        owners().filter_map(|it| it.folder.join(PROGRAM)).find(|it| has_file(it.clone()));
    match installed {
        Some(program) => {
            format!("node {FLAG} {}", program.relative_to(folder).trim_start_matches("./"))
        }
        None => format!("NODE_OPTIONS={FLAG} jest"),
    }
}

/// A monorepo's root may run the tests of all its packages.
fn needs_flag(plan: &Plan<'_>, package: PackageId) -> bool {
    plan.graph.inside(&plan.graph.package(package).folder).any(|id| {
        plan.converts(id)
            && sandbox::jest_of(plan.survey, plan.constraints, id).is_some()
            && !sandbox::is_compiled(plan.constraints, id)
            && !plan.has(id, Constraint::AnyFormat)
    })
}
