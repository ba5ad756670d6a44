//! Jest: its version, its settings, and which files it loads in which way.
//!
//! ```js
//! module.exports = {
//!   setupFiles: ['./test/setup.js'],   // runs in each test's sandbox
//!   globalSetup: './test/start.js',    // runs outside it, through `require`
//! };
//! ```

use regraft_base::edit::RelPath;
use serde_json::json;

use super::{Purpose, Runner, Tool, called_words};
use crate::config::{Config, Value};
use crate::project::script::words;
use crate::project::{Manifest, Package, PackageId, Project};

pub const TOOL: Tool = Tool {
    command_words: &["jest"],
    purpose: Purpose::REQUIRES_TESTS,
    takes_folders: true,
    is_command_file: |name| name == "jest.config.json",
    ..Tool::NONE
};

pub const RUNNER: Runner = Runner {
    name: "Jest",
    command: "jest",
    compilers: &["@babel/preset-env", "@swc/jest", "ts-jest"],
    own_module: "@jest/globals",
};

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
            called_words(manifest).any(|word| word == RUNNER.command)
                || ["jest", "react-scripts"].iter().any(|it| manifest.depends_on(it).is_some())
        };
        let manifest = project.package(package).folder.child("package.json");
        project.packages_above(&manifest).find(|id| has_jest(&project.package(*id).manifest))
    }

    pub(super) fn read(project: &Project, owner: PackageId) -> Self {
        let package = project.package(owner);
        let settings = Settings::of(project, package);
        let is_on = |key| settings.values(key).any(|value| value.as_bool() == Some(true));
        // `{ ...preset.transform }` and `base.transform || {}` are not known to be empty.
        let transforms: Vec<_> = settings.values("transform").map(Value::to_json).collect();
        let has_no_transform = settings.flag("transform").any(|it| it == "{}")
            || (!transforms.is_empty() && transforms.iter().all(|it| *it == Some(json!({}))));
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
            hoists_mocks: !has_no_transform,
            hooks: HOOKS.iter().flat_map(|key| settings.strings(key)).map(str::to_owned).collect(),
            setup_stems: setup_files.filter_map(stem).collect(),
        }
    }

    /// Whether `setupFiles` or `setupFilesAfterEnv` has it. That goes by its name alone, since
    /// the folder in a setting is often computed.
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

/// The module that a manual mock stands in for.
pub fn mocked_by(mock: &RelPath) -> Option<RelPath> {
    let folder = mock.parent();
    (folder.file_name() == "__mocks__").then(|| folder.parent().child(mock.file_name()))
}

/// The places where a package sets options. No attempt is made to tell which one wins.
struct Settings {
    /// Its `jest.config.*`, the `jest` of its manifest, and the file or JSON of any `--config`.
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
        let flags: Vec<_> = scripts.flat_map(flags_in).collect();
        let files = ["js", "cjs", "mjs", "ts", "json"]
            .map(|end| package.folder.child(&format!("jest.config.{end}")));
        let given = || {
            flags.iter().filter(|(name, _)| name == "config" || name == "c").map(|(_, value)| value)
        };
        let files = files.into_iter().chain(given().filter_map(|path| package.folder.join(path)));
        let in_files = files.filter_map(|file| Config::read(project.view().base(), &file).ok());
        let texts = package
            .manifest
            .get("jest")
            .map(ToString::to_string)
            .into_iter()
            .chain(given().cloned());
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
fn flags_in(command: &str) -> Vec<(String, String)> {
    let (mut flags, mut current) = (Vec::new(), None);
    let arguments = shlex::split(command).unwrap_or_default();
    for argument in &arguments {
        // `concurrently "jest --a 1"`
        if argument.contains("jest ") && argument.len() < command.len() {
            flags.extend(flags_in(argument));
        }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::Tree;

    fn jest_of(script: &str, file: &str, text: &str) -> Jest {
        let manifest = json!({ "scripts": { "test": script } }).to_string();
        let tree = Tree::new(&[("package.json", &*manifest), (file, text)]);
        let project = tree.project();
        Jest::read(&project, Jest::owner(&project, PackageId::ROOT).unwrap())
    }

    fn configured(text: &str) -> Jest {
        jest_of("jest", "jest.config.js", text)
    }

    #[test]
    fn mocks_are_hoisted_unless_the_transform_is_surely_empty() {
        assert!(!configured("module.exports = { transform: {} }").hoists_mocks);
        assert!(!jest_of("jest --transform='{}'", "a.js", "").hoists_mocks);
        for config in [
            "module.exports = {}",
            "module.exports = { transform: { ...require('./base').transform } }",
            "module.exports = { transform: { [JS]: 'babel-jest' } }",
            "module.exports = { transform: base.transform || {} }",
            "const c = { transform: {} }; c.transform[js] = 'babel-jest'; module.exports = c",
        ] {
            assert!(configured(config).hoists_mocks, "{config}");
        }
    }

    #[test]
    fn a_setting_counts_wherever_it_is_written() {
        assert!(configured("module.exports = wrap({ projects: [{ automock: true }] })").automocks);
        assert!(!configured("module.exports = { /* automock: true */ }").automocks);
        assert!(
            jest_of(
                "jest --config=config/unit.json",
                "config/unit.json",
                r#"{ "automock": true }"#
            )
            .automocks
        );
        assert!(jest_of(r#"jest -c '{"automock":true}'"#, "a.js", "").automocks);
        assert_eq!(
            jest_of(r#"concurrently "jest --globalSetup ./a.js""#, "a.js", "").hooks,
            ["./a.js"]
        );
        assert_eq!(
            configured("module.exports = ({ globalSetup = './a.js' }) => ({ globalSetup })").hooks,
            ["./a.js"]
        );
        let made = configured(
            "const make = (setupFiles = ['<rootDir>/a.js']) => ({ setupFiles }); module.exports = make()",
        );
        assert!(made.is_setup_file(&RelPath::root().child("a.js")));
    }
}
