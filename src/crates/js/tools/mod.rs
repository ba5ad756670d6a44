//! The user's tools, one in each file: how to tell that a package uses one, where its settings
//! are, and which files it loads in which way. Those of which only a name matters are in `others`.
//!
//! Must never know: what a refactoring has to do about it.

mod ava;
pub mod babel;
pub mod biome;
pub mod builds;
pub mod checks;
pub mod config_files;
pub mod coverage;
pub mod docker;
mod editorconfig;
pub mod eslint;
pub mod formatters;
mod jasmine;
pub mod jest;
pub mod jshint;
pub mod lambda;
pub mod lint;
pub mod mocha;
pub mod module_alias;
mod node;
mod nodemon;
pub mod npm;
mod others;
mod oxlint;
pub mod package_manager;
pub mod pm2;
mod prettier;
pub mod runtimes;
mod shell;
mod standard;
pub mod tap;
pub mod test_runners;
mod text_files;
mod tool;
mod tslint;
pub mod typescript;
pub mod typescript_runners;
mod vitest;
pub mod workflows;
pub mod xo;

use oxc_index::IndexVec;
use regraft_base::edit::RelPath;
use rustc_hash::{FxHashMap, FxHashSet};

use self::jest::Jest;
use self::test_runners::{TestRunners, program_name};
pub use self::text_files::{TextKind, text_kind};
pub use self::tool::{Purpose, Runner, Tool};
use self::typescript::TypeScript;
use crate::project::script::{Word, words};
use crate::project::{Manifest, PackageId, Project, Version};

const TOOLS: &[Tool] = &[
    ava::TOOL,
    babel::TOOL,
    coverage::TOOL,
    docker::TOOL,
    eslint::TOOL,
    jasmine::TOOL,
    jest::TOOL,
    jshint::TOOL,
    mocha::TOOL,
    node::TOOL,
    nodemon::TOOL,
    oxlint::TOOL,
    prettier::TOOL,
    shell::TOOL,
    standard::TOOL,
    tap::TOOL,
    tslint::TOOL,
    vitest::TOOL,
    workflows::TOOL,
    xo::TOOL,
    others::BORP,
    others::BUNDLERS,
    others::CHORES,
    others::TAPE,
    others::TEST_RUNNERS,
];

pub const RUNNERS: &[Runner] = &[jest::RUNNER];

/// The tools of one package that have a say in what its code may look like.
#[derive(Debug)]
pub struct Toolchain {
    pub jest: Option<Jest>,
    pub typescript: TypeScript,
    pub test_runners: TestRunners,
    /// Its test runner finds `.cjs` and `.mjs` files by itself.
    pub finds_any_test: bool,
    /// Its tests may be loaded with `require`.
    pub may_require_tests: bool,
    /// Without one that is known, several tests may be loaded side by side.
    pub has_test_runner: bool,
    pub has_build_script: bool,
    /// Of `@types/node`.
    pub node_types_version: Option<Version>,
}

impl Toolchain {
    pub fn of_each_package(project: &Project) -> IndexVec<PackageId, Self> {
        let mut by_owner = FxHashMap::default();
        let mut tsconfigs: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for config in project.read_tsconfigs() {
            tsconfigs.entry(project.owner_of(&config.path)).or_default().push(config);
        }
        let of_package = |id| {
            let jest = Jest::owner(project, id).map(|owner| {
                by_owner.entry(owner).or_insert_with(|| Jest::read(project, owner)).clone()
            });
            let typescript =
                TypeScript::read(project, id, tsconfigs.remove(&id).unwrap_or_default());
            Self::of(project, id, jest, typescript)
        };
        project.packages.indices().map(of_package).collect()
    }

    fn of(project: &Project, id: PackageId, jest: Option<Jest>, typescript: TypeScript) -> Self {
        let manifest = &project.package(id).manifest;
        let called: FxHashSet<_> = called_words(manifest).collect();
        let is_used = |tool: &&Tool| tool.command_words.iter().any(|word| called.contains(word));
        let used: Vec<_> = TOOLS.iter().filter(is_used).collect();
        let finds_any_test = |tool: &&Tool| match tool.purpose {
            Purpose::RunsTests { any_extension_from: Some(first), .. } => {
                first == 0
                    || project
                        .version_of(id, tool.command_words[0])
                        .is_some_and(|(major, _)| major >= first)
            }
            _ => false,
        };
        // `node test/run.js` picks its files in a way of its own.
        let has_own_runner = script_words(manifest).any(|word| {
            word.previous == "node" && word.text.contains("test") && !word.text.starts_with('-')
        });
        let scripts = manifest.get("scripts").and_then(|scripts| scripts.as_object());
        let is_build =
            |name: &String| ["build", "dist", "generate"].iter().any(|it| name.contains(it));
        Self {
            finds_any_test: jest.is_none() && !has_own_runner && used.iter().any(finds_any_test),
            may_require_tests: jest.is_some()
                || scripts.is_none()
                || used.iter().any(|tool| {
                    matches!(tool.purpose, Purpose::RunsTests { requires: true, .. })
                        && !test_runners::imports_tests(project, id, tool.command_words[0])
                }),
            has_test_runner: used
                .iter()
                .any(|tool| matches!(tool.purpose, Purpose::RunsTests { .. })),
            has_build_script: used.iter().any(|tool| matches!(tool.purpose, Purpose::Builds))
                || scripts.is_some_and(|scripts| scripts.keys().any(is_build)),
            jest,
            typescript,
            test_runners: TestRunners::of(project, id),
            node_types_version: project.version_of(id, "@types/node"),
        }
    }
}

/// The words of its scripts, with `mocha` for a path such as `node_modules/mocha/bin/mocha.js`.
fn called_words(manifest: &Manifest) -> impl Iterator<Item = &str> {
    script_words(manifest).map(|word| program_name(word.text))
}

fn script_words(manifest: &Manifest) -> impl Iterator<Item = Word<'_>> {
    manifest.strings("scripts").into_iter().flat_map(words)
}

/// Whether a command calls a linter, or a wrapper of one such as `semistandard` or `eslintd`.
pub fn is_lint_command(command: &str) -> bool {
    let linters = || {
        TOOLS
            .iter()
            .filter(|tool| matches!(tool.purpose, Purpose::Lints))
            .flat_map(|tool| tool.command_words)
    };
    command
        .split(|it: char| !it.is_ascii_alphanumeric())
        .any(|part| linters().any(|name| part.starts_with(name) || part.ends_with(name)))
}

/// Whether the package depends on a bundler or a runner that completes the paths of imports.
pub fn resolves_loosely(manifest: &Manifest) -> bool {
    others::LOOSE_RESOLVERS.iter().any(|name| manifest.depends_on(name).is_some())
}

/// See [`Tool::takes_folders`].
pub fn takes_folders(program: &str) -> bool {
    TOOLS.iter().any(|tool| tool.takes_folders && tool.command_words.contains(&program))
}

/// See [`Tool::commonjs_configs`].
pub fn is_commonjs_config(path: &RelPath) -> bool {
    let stem = path.stem();
    TOOLS.iter().any(|tool| tool.commonjs_configs.contains(&stem))
}

/// Whether a file such as `.nycrc.json` or `webpack.prod.config.js` has the name of a known tool.
pub fn is_named_after_tool(file_name: &str) -> bool {
    file_name.split(['.', '-', '_']).any(|word| {
        let word = word.strip_suffix("rc").unwrap_or(word);
        TOOLS.iter().any(|tool| tool.command_words.contains(&word))
    })
}

/// Whether a file is a tool's settings, by its name.
pub fn is_settings(path: &RelPath) -> bool {
    let name = path.file_name();
    let is_config = name.starts_with('.') || name.contains("config") || name.ends_with(".json");
    name == "package.json"
        || name.starts_with("tsconfig")
        || (is_config && is_named_after_tool(name))
}

/// See [`Tool::is_command_file`].
pub fn is_command_file(path: &RelPath) -> bool {
    let name = path.file_name();
    TOOLS.iter().any(|tool| (tool.is_command_file)(name))
}

/// See [`Tool::is_environment_file`].
pub fn is_environment_file(path: &RelPath) -> bool {
    let name = path.file_name();
    TOOLS.iter().any(|tool| (tool.is_environment_file)(name))
}
