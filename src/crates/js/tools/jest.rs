//! Jest: its version, its settings, and which files it loads in which way.
//!
//! ```js
//! module.exports = {
//!   setupFiles: ['./test/setup.js'],   // runs in each test's sandbox
//!   globalSetup: './test/start.js',    // runs outside it, through `require`
//! };
//! ```

use regraft_base::edit::RelPath;

use super::{Job, Tool, runs};
use crate::config::{Config, Value};
use crate::project::script::words;
use crate::project::{Manifest, Package, PackageId, Project};

pub const TOOL: Tool = Tool {
    programs: &["jest"],
    job: Job::REQUIRES_TESTS,
    takes_folders: true,
    is_command_file: |name| name == "jest.config.json",
    ..Tool::NONE
};

/// The module that Jest answers itself, with its globals as names.
pub const GLOBALS_MODULE: &str = "@jest/globals";

/// The version that is assumed if none is installed or declared.
const USUAL_MAJOR: u32 = 29;

/// The settings that name a module which Jest loads outside the sandbox.
const HOOKS: &[&str] = &[
    "globalSetup",
    "globalTeardown",
    "testEnvironment",
    "testResultsProcessor",
    "testSequencer",
    "snapshotResolver",
    "resolver",
    "runner",
];

/// What any of a package's configurations or commands may set.
#[derive(Clone, Debug, Default)]
pub struct Jest {
    pub major: u32,
    pub is_run_by_react_scripts: bool,
    pub automocks: bool,
    /// It has `modulePaths` or `moduleDirectories`.
    pub has_module_paths: bool,
    pub resets_modules: bool,
    /// Babel moves `jest.mock` above the requires, unless `transform: {}` turns it off.
    pub hoists_mocks: bool,
    /// The paths of the modules that it loads outside the sandbox, as they are written.
    pub hooks: Vec<String>,
    setup_stems: Vec<String>,
}

impl Jest {
    /// The package whose Jest runs the tests of `package`. In a monorepo that is often the root.
    pub(super) fn owner(project: &Project, package: PackageId) -> Option<PackageId> {
        let has_jest = |manifest: &Manifest| {
            runs(manifest, &TOOL)
                || ["jest", "react-scripts"].iter().any(|it| manifest.depends_on(it).is_some())
        };
        let manifest = project.package(package).folder.child("package.json");
        project.packages_above(&manifest).find(|id| has_jest(&project.package(*id).manifest))
    }

    pub(super) fn read(project: &Project, owner: PackageId) -> Self {
        let package = project.package(owner);
        let settings = Settings::of(project, package);
        let is_on = |key| settings.values(key).any(|value| value.as_bool() == Some(true));
        let is_empty =
            |value: &Value| value.is_object() && value.is_known() && value.properties().is_empty();
        let setup_files =
            ["setupFiles", "setupFilesAfterEnv"].into_iter().flat_map(|key| settings.strings(key));
        let stem = |path: &str| {
            Some(RelPath::new(words(path).last()?.text.trim_start_matches('/'))?.stem().to_owned())
        };
        Self {
            major: project.version_of(owner, "jest").map_or(USUAL_MAJOR, |(major, _)| major),
            is_run_by_react_scripts: package.manifest.depends_on("react-scripts").is_some(),
            automocks: is_on("automock"),
            has_module_paths: ["modulePaths", "moduleDirectories"]
                .iter()
                .any(|key| settings.values(key).next().is_some()),
            resets_modules: is_on("resetModules"),
            hoists_mocks: !settings.values("transform").any(is_empty)
                && !settings.flag("transform").any(|it| it == "{}"),
            hooks: HOOKS.iter().flat_map(|key| settings.strings(key)).map(str::to_owned).collect(),
            setup_stems: setup_files.filter_map(stem).collect(),
        }
    }

    /// By its name alone, since the folder in a setting is often computed.
    pub fn is_setup_file(&self, path: &RelPath) -> bool {
        self.setup_stems.iter().any(|stem| stem == path.stem())
    }
}

/// Whether Jest picks the file up by its path, as a test or a manual mock.
pub fn is_found_by_path(path: &RelPath) -> bool {
    [".test.", ".spec.", "__tests__/", "__mocks__/"].iter().any(|mark| path.as_str().contains(mark))
}

/// Where the manual mock of `path` would be: `lib/__mocks__/db.js` for `lib/db.js`.
pub fn manual_mock_of(path: &RelPath) -> RelPath {
    path.parent().child("__mocks__").child(path.file_name())
}

/// The other way round.
pub fn mocked_by(mock: &RelPath) -> Option<RelPath> {
    let folder = mock.parent();
    (folder.file_name() == "__mocks__").then(|| folder.parent().child(mock.file_name()))
}

/// Every place where a package can set an option. No attempt is made to tell which one wins.
struct Settings {
    /// Its `jest.config.*`, the `jest` of its manifest, and any `--config '{...}'`.
    configs: Vec<Config>,
    /// Each long flag of the scripts that run Jest, with one of its values.
    flags: Vec<(String, String)>,
}

impl Settings {
    fn of(project: &Project, package: &Package) -> Self {
        let scripts = package
            .manifest
            .strings("scripts")
            .into_iter()
            .filter(|script| script.contains("jest"));
        let flags: Vec<_> = scripts.filter_map(shlex::split).flat_map(flags_in).collect();
        let files = ["js", "cjs", "mjs", "ts", "json"]
            .map(|end| package.folder.child(&format!("jest.config.{end}")));
        let in_files =
            files.iter().filter_map(|file| Config::read(project.view().base(), file).ok());
        let in_flags = flags
            .iter()
            .filter(|(name, _)| name == "config" || name == "c")
            .map(|(_, json)| json.clone());
        let texts =
            package.manifest.get("jest").map(ToString::to_string).into_iter().chain(in_flags);
        let in_texts = texts
            .filter_map(|json| Config::parse(&package.folder.child("jest.config.json"), json).ok());
        Self { configs: in_files.chain(in_texts).collect(), flags }
    }

    /// At any depth, so that those of `projects` count.
    fn values(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.configs.iter().flat_map(move |config| config.anywhere(key))
    }

    fn flag(&self, name: &str) -> impl Iterator<Item = &str> {
        self.flags.iter().filter(move |(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }

    fn strings(&self, key: &str) -> impl Iterator<Item = &str> {
        self.values(key).flat_map(Value::strings).map(|(text, _)| text).chain(self.flag(key))
    }
}

/// `--a=1 --b 2 3` gives `(a, 1)`, `(b, 2)` and `(b, 3)`.
fn flags_in(arguments: Vec<String>) -> Vec<(String, String)> {
    let (mut flags, mut current) = (Vec::new(), None);
    for argument in &arguments {
        let value = match argument.strip_prefix('-').map(|flag| flag.trim_start_matches('-')) {
            Some(flag) => {
                let (name, value) = flag.split_once('=').unzip();
                current = name.or(Some(flag));
                value
            }
            None if matches!(&**argument, "&&" | "||" | "|" | ";") => {
                current = None;
                None
            }
            None => Some(argument.as_str()),
        };
        flags.extend(current.zip(value).map(|(name, value)| (name.to_owned(), value.to_owned())));
    }
    flags
}
