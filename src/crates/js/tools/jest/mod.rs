//! Jest: its version, its settings, and which files it loads in which way.
//!
//! ```js
//! module.exports = {
//!   setupFiles: ['./test/setup.js'],   // runs in each test's sandbox
//!   globalSetup: './test/start.js',    // runs outside it
//! };
//! ```

mod babel;
mod homes;
mod launch;
mod layers;
mod mapper;
mod named;
mod runs;
mod settings;
mod slot;
#[cfg(test)]
mod tests;
mod transforms;

use std::sync::Arc;

use regex::Regex;
use regraft_base::edit::{Range, RelPath};

pub use self::babel::{Babel, Modules, Plugin};
pub use self::homes::Home;
pub use self::launch::Launch;
pub use self::mapper::Mapping;
pub use self::named::{Named, Role};
pub use self::runs::Run;
pub use self::settings::from_root;
use self::settings::{Origin, Settings};
pub use self::slot::{Place, Slot};
pub use self::transforms::{Compiler, Transform, USUAL_PATTERN};
use super::{Purpose, Runner, Tool, called_words};
use crate::config::Value;
use crate::project::{Manifest, PackageId, Project, Resolved, Rules, Version};

pub const TOOL: Tool = Tool {
    command_words: &["jest"],
    purpose: Purpose::REQUIRES_TESTS,
    takes_folders: true,
    ..Tool::NONE
};

pub const RUNNER: Runner = Runner {
    name: "Jest",
    command: "jest",
    compilers: &["@babel/preset-env", "@swc/jest", "ts-jest"],
    own_module: "@jest/globals",
};

/// Without it, Jest takes every file for CommonJS, whatever `package.json` says.
pub const FLAG: &str = "--experimental-vm-modules";

/// The version that is assumed if none is installed or declared.
const USUAL_VERSION: Version = (29, 7);

/// What Jest has not always had.
#[derive(Clone, Copy)]
pub enum Ability {
    /// Runs ES modules, which can import names from CommonJS.
    EsModules,
    /// Its own settings, and hooks such as `globalSetup`, may be ES modules.
    EsSettings,
    /// Has ts-node take `jest.config.ts` for CommonJS, whatever `package.json` says.
    ForcesCommonJsSettings,
    MockModule,
    NodePrefix,
    /// Reads the `exports` of packages.
    ExportMaps,
    MetaJest,
    IsolateModulesAsync,
    MetaDirname,
    /// Has Node import `jest.config.ts`, if Node can.
    NativeTypeScript,
}

impl Ability {
    fn since(self) -> Version {
        match self {
            Self::EsModules => (26, 6),
            Self::EsSettings => (27, 0),
            Self::MockModule | Self::NodePrefix => (27, 2),
            Self::ExportMaps | Self::ForcesCommonJsSettings | Self::MetaJest => (28, 0),
            Self::IsolateModulesAsync => (29, 5),
            Self::MetaDirname | Self::NativeTypeScript => (30, 0),
        }
    }
}

/// What any of a package's configurations or commands may set.
#[derive(Clone, Debug)]
pub struct Jest {
    /// The package that has it.
    pub owner: PackageId,
    pub version: Version,
    /// Why it cannot be told how it loads files, as a clause in lower case.
    pub doubt: Option<String>,
    /// The same, about as little as matters if it goes on compiling all files to CommonJS.
    pub doubt_if_compiled: Option<String>,
    pub runs: Arc<[Run]>,
    pub automocks: bool,
    pub resets_modules: bool,
    pub has_thresholds: bool,
    pub counts_with_v8: bool,
    /// Its thresholds for statements and lines, of those that ask for a part of them.
    pub line_percentages: Vec<f64>,
    /// Files go through Babel, which moves `jest.mock` above the requires.
    pub runs_babel: bool,
    pub babel: Babel,
    /// That Babel can parse `with { type: 'json' }`.
    pub parses_attributes: bool,
    /// Packages resolve to what they export for browsers.
    pub emulates_browser: bool,
    /// The files of the workspace that Jest itself reads as settings.
    pub configs: Vec<RelPath>,
    /// Those that these load.
    pub bases: Vec<RelPath>,
    pub named: Vec<Named>,
    /// In the order in which they are tried.
    pub mappings: Vec<Mapping>,
    /// Where it looks for packages besides `node_modules`.
    module_folders: Vec<RelPath>,
    pub homes: Vec<Home>,
    /// It has no `transform` yet, and its [`Self::homes`] can be given one.
    pub can_set_transform: bool,
    pub can_add_mapping: bool,
}

impl Jest {
    /// The package whose Jest runs the tests of `package`. In a monorepo that is often the root.
    pub(crate) fn owner(project: &Project, package: PackageId) -> Option<PackageId> {
        let has_jest = |manifest: &Manifest| {
            called_words(manifest).any(|word| word == RUNNER.command)
                || ["jest", "jest-cli"].iter().any(|it| manifest.depends_on(it).is_some())
                || wrapper_in(manifest).is_some()
        };
        let manifest = project.package(package).folder.child("package.json");
        project.packages_above(&manifest).find(|id| has_jest(&project.package(*id).manifest))
    }

    pub(crate) fn read(project: &Project, owner: PackageId) -> Self {
        let package = project.package(owner);
        let settings = Settings::of(project, package);
        let is_on = |key| {
            settings.values(key).any(|value| value.as_bool() != Some(false))
                || settings.flag(key).any(|value| value != "false")
        };
        let runs_babel = runs_babel(&settings);
        let runs = Run::all_of(project, owner, &settings);
        let mut transforms =
            runs.iter().flat_map(|run| run.typescript.iter().chain(&run.javascript));
        let babel = if transforms.any(|it| it.compiler == Compiler::Babel) {
            Babel::of(project, package, &settings)
        } else {
            Ok(Babel::default())
        };
        let (mappings, doubt_of_mapper) = Mapping::all_in(&settings);
        let has_resolver = settings.values("resolver").next().is_some();
        let doubt_if_compiled = wrapper_in(&package.manifest)
            .map(|name| format!("{name} sets it up"))
            .or_else(|| settings.doubt.clone())
            .or_else(|| babel.clone().err());
        let doubts = [
            doubt_if_compiled.clone(),
            has_resolver.then(|| "it has a `resolver` of its own".into()),
            runs_babel.clone().err(),
            doubt_of_mapper,
        ];
        let homes = Home::all_of(project, &settings);
        let can_add_to = |option| !homes.is_empty() && homes.iter().all(|it| it.can_add_to(option));
        let installed = |name| project.version_of(owner, name);
        Self {
            owner,
            version: installed("jest").unwrap_or(USUAL_VERSION),
            doubt: doubts.into_iter().flatten().next(),
            doubt_if_compiled: doubt_if_compiled.or_else(|| settings.overriding_flag()),
            runs: runs.into(),
            automocks: is_on("automock"),
            resets_modules: is_on("resetModules"),
            has_thresholds: is_on("coverageThreshold"),
            counts_with_v8: counts_with_v8(&settings),
            line_percentages: line_percentages(&settings),
            parses_attributes: runs_babel == Ok(false)
                || installed("@babel/core").is_some_and(|version| version >= (7, 26))
                || installed("babel-preset-current-node-syntax").is_some_and(|it| it >= (1, 1)),
            runs_babel: runs_babel.unwrap_or(true),
            babel: babel.unwrap_or_default(),
            emulates_browser: ["testEnvironment", "env"]
                .into_iter()
                .any(|key| settings.strings(key).any(|name| name.contains("dom"))),
            configs: settings.files(Origin::File),
            bases: settings.files(Origin::Base),
            named: Named::all_in(project, &settings),
            mappings,
            module_folders: ["modulePaths", "moduleDirectories"]
                .into_iter()
                .flat_map(|key| settings.strings(key))
                .filter_map(|path| package.folder.join(&from_root(path)))
                .collect(),
            can_set_transform: can_add_to("transform")
                && settings.values("transform").next().is_none()
                && settings.flag("transform").next().is_none(),
            can_add_mapping: can_add_to("moduleNameMapper"),
            homes,
        }
    }

    pub fn has(&self, ability: Ability) -> bool {
        self.version >= ability.since()
    }

    pub fn mapping_for(&self, specifier: &str) -> Option<&Mapping> {
        self.mappings.iter().find(|mapping| mapping.pattern.is_match(specifier))
    }

    /// What it finds for a specifier that Node does not.
    pub fn resolve_alias(&self, project: &Project, file: &RelPath, specifier: &str) -> Resolved {
        if let Some(mapping) = self.mapping_for(specifier) {
            return mapping.resolve(project, file, specifier);
        }
        let inside = |folder: &RelPath| {
            project.resolver.resolve(&folder.child("_"), &format!("./{specifier}"), Rules::Require)
        };
        let mut found = self.module_folders.iter().map(inside);
        found.find(|it| *it != Resolved::Missing).unwrap_or(Resolved::Missing)
    }

    /// Whether it loads this file as its settings, or because they name it.
    pub fn loads(&self, path: &RelPath) -> bool {
        self.configs.contains(path) || self.named.iter().any(|named| named.path == *path)
    }

    /// Whether it may apply to this run, and is not in the settings of another alone.
    pub fn is_named_for(&self, named: &Named, run: &Run) -> bool {
        named.written.as_ref().is_none_or(|(config, _)| {
            run.reads(&config.path) || self.runs.iter().all(|other| other.path != config.path)
        })
    }

    /// Whether the string at `range` of a file is one of [`Self::named`].
    pub fn names_module_at(&self, file: &RelPath, range: Range) -> bool {
        let mut written = self.named.iter().filter_map(|named| named.written.as_ref());
        written.any(|(config, string)| string.range == range && config.path == *file)
    }
}

/// The tool that runs Jest with settings of its own.
fn wrapper_in(manifest: &Manifest) -> Option<&'static str> {
    let runs_tests = |name: &&str| {
        manifest.strings("scripts").iter().any(|script| script.contains(&format!("{name} test")))
    };
    let by_script = ["dts", "kcd-scripts", "tsdx"].into_iter().find(runs_tests);
    by_script.or_else(|| manifest.depends_on("react-scripts").map(|_| "react-scripts"))
}

fn counts_with_v8(settings: &Settings) -> bool {
    settings.strings("coverageProvider").any(|name| name == "v8")
}

/// A negative threshold is a number of uncovered lines, and V8 counts every line of a file.
fn line_percentages(settings: &Settings) -> Vec<f64> {
    if counts_with_v8(settings) {
        return Vec::new();
    }
    let levels = settings
        .values("coverageThreshold")
        .flat_map(|it| [it.anywhere("statements"), it.anywhere("lines")]);
    levels.flatten().filter_map(Value::as_number).filter(|it| 0.0 < *it && *it < 100.0).collect()
}

/// A `transform` takes the place of the default one, which is babel-jest.
fn runs_babel(settings: &Settings) -> Result<bool, String> {
    let mut transforms = settings.values("transform").peekable();
    let mut runs_babel =
        transforms.peek().is_none() && settings.flag("transform").all(|it| it != "{}");
    for transform in transforms {
        if has_hidden_keys(transform) {
            return Err("only running its settings would tell its `transform`".into());
        }
        for property in transform.properties() {
            if Regex::new(property.name).is_ok_and(|pattern| !pattern.is_match("/src/a.js")) {
                continue;
            }
            match property.value.strings().first() {
                Some((name, _)) if name.contains("babel-jest") => runs_babel = true,
                Some((name, _)) => return Err(format!("it compiles JavaScript with {name}")),
                None => return Err("only running its settings would tell its `transform`".into()),
            }
        }
    }
    Ok(runs_babel)
}

/// Whether an object may have more keys than are written, as `{ ...base }` may.
fn has_hidden_keys(object: &Value) -> bool {
    !object.get("\0").is_absent()
}

/// Whether Jest picks the file up by its path, as a test or a manual mock.
pub fn is_found_by_path(path: &RelPath) -> bool {
    [".test.", ".spec.", "__tests__/", "__mocks__/"].iter().any(|mark| path.as_str().contains(mark))
}

/// Where the manual mock of `path` would be: `lib/__mocks__/db.js` for `lib/db.js`.
pub fn manual_mock_of(path: &RelPath) -> RelPath {
    path.parent().child("__mocks__").child(path.file_name())
}

/// The module that a manual mock stands in for.
pub fn mocked_by(mock: &RelPath) -> Option<RelPath> {
    let folder = mock.parent();
    (folder.file_name() == "__mocks__").then(|| folder.parent().child(mock.file_name()))
}
