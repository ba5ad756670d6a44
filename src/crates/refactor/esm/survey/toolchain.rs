//! The tools of each package that have a say in what its code may look like.

use std::path::{Path, PathBuf};

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use regraft_js::modules::{Graph, Manifest, PackageId, Rules};
use regraft_js::syntax::json;
use serde_json::Value;

use super::words::{Word, words};

/// Of the files that one tsconfig extends, directly or not.
const MAX_BASES: usize = 64;

const BUILDERS: &[&str] =
    &["babel", "browserify", "coffee", "esbuild", "ncc", "rollup", "tsup", "webpack"];

const TEST_RUNNERS: &[&str] = &[
    "_mocha", "expresso", "faucet", "grunt", "gulp", "jasmine", "lab", "make", "mocha", "nodeunit",
    "qunit", "tape", "uvu", "vows",
];

#[derive(Debug, Default)]
pub struct Toolchain {
    pub jest: Option<Jest>,
    /// Its test runner finds `.cjs` and `.mjs` files by itself.
    pub finds_cjs_tests: bool,
    /// Its scripts run tests with a tool that may load them with `require`.
    pub has_test_runner: bool,
    pub has_build_script: bool,
    /// Most of its `require` calls for builtins have `node:`.
    pub node_prefix: bool,
    pub tsconfigs: Vec<Tsconfig>,
    pub typescript_version: Option<(u32, u32)>,
    pub eslint_version: Option<(u32, u32)>,
    pub express_version: Option<(u32, u32)>,
    /// Of `@types/node`.
    pub node_types_version: Option<(u32, u32)>,
    /// Where tsc writes.
    pub output_folders: Vec<RelPath>,
}

#[derive(Clone, Debug, Default)]
pub struct Jest {
    pub major: u32,
    /// The text of its configuration, wherever that is.
    settings: String,
    /// Why no file under it can be an ES module.
    pub obstacle: Option<&'static str>,
    /// Babel moves `jest.mock` above the requires.
    pub hoists_mocks: bool,
    pub resets_modules: bool,
}

#[derive(Debug)]
pub struct Tsconfig {
    pub path: RelPath,
    /// `compilerOptions`, with those that it inherits.
    pub options: serde_json::Map<String, Value>,
    /// The files of the workspace that it extends, directly or not.
    pub bases: Vec<RelPath>,
    /// Which of these files cannot be read or edited, and why.
    defect: Option<String>,
}

impl Tsconfig {
    pub fn option(&self, name: &str) -> Option<String> {
        Some(self.options.get(name)?.as_str()?.to_lowercase())
    }

    /// In a package without `"type": "module"`.
    pub fn emits_commonjs(&self) -> bool {
        match self.option("module") {
            Some(module) => module == "commonjs" || module.starts_with("node"),
            None => self.option("target").is_none_or(|target| target == "es3" || target == "es5"),
        }
    }
}

impl Toolchain {
    pub fn is_jest_setup(&self, path: &RelPath) -> bool {
        self.jest.as_ref().is_some_and(|jest| {
            let lists =
                jest.settings.split("setupFiles").skip(1).filter_map(|rest| rest.split(']').next());
            lists.flat_map(words).any(|word| {
                RelPath::new(word.text.trim_start_matches('/'))
                    .is_some_and(|named| named.stem() == path.stem())
            })
        })
    }

    /// The files that Jest loads outside the tests' sandbox, with `require` and through Babel.
    pub fn jest_hooks(&self) -> Vec<Word<'_>> {
        let keys = [
            "globalSetup",
            "globalTeardown",
            "testEnvironment",
            "testResultsProcessor",
            "testSequencer",
            "snapshotResolver",
            "resolver",
            "runner",
        ];
        let settings = self.jest.as_ref().map_or("", |jest| &jest.settings);
        let values = keys
            .into_iter()
            .flat_map(|key| settings.split(key).skip(1))
            .filter_map(|rest| rest.split(['\n', ',']).next());
        values.flat_map(words).filter(|word| word.text.contains(['/', '.'])).collect()
    }

    /// What is wrong with a tsconfig above `file`.
    pub fn tsconfig_defect(&self, file: &RelPath) -> Option<&str> {
        let mut faulty = self.tsconfigs.iter().filter(|config| config.defect.is_some());
        faulty.find(|config| file.is_within(&config.path.parent()))?.defect.as_deref()
    }

    /// Its TypeScript goes to a bundler, which does not ask `package.json` what format it has.
    pub fn bundles_typescript(&self) -> bool {
        !self.tsconfigs.is_empty() && !self.tsconfigs.iter().any(Tsconfig::emits_commonjs)
    }

    pub fn typescript_has(&self, version: (u32, u32)) -> bool {
        self.typescript_version.is_none_or(|installed| installed >= version)
    }
}

pub fn detect(graph: &Graph) -> IndexVec<PackageId, Toolchain> {
    let mut toolchains: IndexVec<PackageId, _> =
        graph.packages.indices().map(|id| of_package(graph, id)).collect();
    let is_tsconfig =
        |path: &&RelPath| path.file_name().starts_with("tsconfig") && path.extension() == "json";
    let files = graph
        .workspace()
        .entries()
        .iter()
        .filter(|(_, kind)| matches!(kind, Kind::File | Kind::Unusable));
    for path in files.map(|(path, _)| path).filter(is_tsconfig) {
        let mut config = Tsconfig {
            path: path.clone(),
            options: serde_json::Map::new(),
            bases: Vec::new(),
            defect: None,
        };
        inherit(
            graph,
            &graph.resolver.view().absolute(path.as_str()),
            &mut config,
            &mut Vec::new(),
        );
        let toolchain = &mut toolchains[graph.owner_of(path)];
        let output = config.options.get("outDir").and_then(Value::as_str).and_then(RelPath::new);
        toolchain.output_folders.extend(output.filter(|folder| !path.is_within(folder)));
        toolchain.tsconfigs.push(config);
    }
    let mut prefixes = index_vec![0; toolchains.len()];
    for module in &graph.modules {
        for (_, site, _) in module
            .sites()
            .filter(|(.., target)| matches!(target, regraft_js::modules::Target::Builtin(_)))
        {
            prefixes[module.package] +=
                if site.specifier.fixed().is_some_and(|name| name.starts_with("node:")) {
                    1
                } else {
                    -1
                };
        }
    }
    toolchains
        .iter_mut()
        .zip(prefixes)
        .for_each(|(toolchain, votes)| toolchain.node_prefix = votes >= 0);
    toolchains
}

/// Adds the options of `file` and of what it extends, where `config` has none yet.
fn inherit(graph: &Graph, file: &Path, config: &mut Tsconfig, seen: &mut Vec<PathBuf>) {
    if seen.len() == MAX_BASES || seen.iter().any(|it| it == file) {
        return;
    }
    seen.push(file.to_owned());
    let own_path = graph.resolver.view().relative(file).and_then(RelPath::new);
    let json = match own_path.as_ref().filter(|path| {
        matches!(graph.workspace().kind(path.as_str()), Some(Kind::File | Kind::Unusable))
    }) {
        Some(path) => read_own(graph, path, config),
        None => graph.resolver.read(file).and_then(|text| json::read_lenient(&text).ok()),
    };
    let Some(json) = json else { return };
    for (key, value) in json["compilerOptions"].as_object().into_iter().flatten() {
        // A path is relative to the file that gives it.
        let rebased = value
            .as_str()
            .filter(|_| key == "outDir")
            .and_then(|folder| own_path.as_ref()?.sibling(folder));
        config.options.entry(key).or_insert_with(|| {
            rebased.map_or_else(|| value.clone(), |folder| folder.as_str().into())
        });
    }
    config.bases.extend(own_path.filter(|path| *path != config.path));
    let extended =
        json["extends"].as_array().map_or(std::slice::from_ref(&json["extends"]), Vec::as_slice);
    for name in extended.iter().rev().filter_map(Value::as_str) {
        let candidates = [name.to_owned(), format!("{name}/tsconfig.json")];
        let mut found = candidates.iter().filter_map(|name| {
            graph.resolver.path_of(graph.resolver.resolve_from(file, name, Rules::Require))
        });
        if let Some(base) =
            found.find(|base| base.extension().is_some_and(|extension| extension == "json"))
        {
            inherit(graph, &base, config, seen);
        } else if !config.options.contains_key("module") {
            config.defect.get_or_insert(format!(
                "{} extends {name:?}, which is missing or not installed",
                config.path
            ));
        }
    }
}

/// Notes in `config` why the file cannot be read or edited.
fn read_own(graph: &Graph, path: &RelPath, config: &mut Tsconfig) -> Option<Value> {
    let text = graph.workspace().read_whole(path);
    // Under another name, text that is no JSON may be a template, which no compiler reads.
    let is_in_use = text.is_err() || config.path.file_name() == "tsconfig.json";
    let object =
        |json: Value| Some(json).filter(Value::is_object).ok_or("it is not an object".to_owned());
    let json = text.and_then(json::read_lenient).and_then(object);
    if let (Err(reason), true) = (&json, is_in_use) {
        config.defect.get_or_insert(format!("{path} is not usable: {reason}"));
    }
    json.ok()
}

fn of_package(graph: &Graph, id: PackageId) -> Toolchain {
    let package = graph.package(id);
    let manifest_path = package.folder.child("package.json");
    // In a monorepo, tools are often the root's.
    let manifests = || graph.packages_above(&manifest_path).chain([id]).map(|id| graph.package(id));
    let runs = |manifest: &Manifest, tool: &str| {
        manifest
            .strings("scripts")
            .into_iter()
            .flat_map(words)
            .any(|word| word.text == tool || word.text.ends_with(&format!("/{tool}.js")))
    };
    let version = |tool: &str| {
        let installed = graph.resolver.path_of(graph.resolver.resolve(
            &manifest_path,
            &format!("{tool}/package.json"),
            Rules::Require,
        ));
        let installed =
            installed.and_then(|path| Manifest::parse(&graph.resolver.read(&path)?).ok());
        let declared = || manifests().find_map(|package| package.manifest.depends_on(tool));
        first_version(
            installed.as_ref().and_then(|manifest| manifest.text("version")).or_else(declared)?,
        )
    };
    let has_jest = |manifest: &Manifest| {
        runs(manifest, "jest")
            || manifest.depends_on("jest").is_some()
            || manifest.depends_on("react-scripts").is_some()
    };
    let jest = manifests().find(|package| has_jest(&package.manifest)).map(|owner| {
        let files = ["js", "cjs", "mjs", "ts", "json"]
            .map(|extension| owner.folder.child(&format!("jest.config.{extension}")));
        let mut settings: String = files
            .iter()
            .filter_map(|file| graph.workspace().read(file).ok())
            .flat_map(|text| uncommented(&text.content))
            .collect();
        settings.extend(owner.manifest.get("jest").map(Value::to_string));
        settings.extend(
            owner.manifest.strings("scripts").into_iter().filter(|script| script.contains("jest")),
        );
        Jest::new(
            settings,
            version("jest").map_or(29, |(major, _)| major),
            owner.manifest.depends_on("react-scripts").is_some(),
        )
    });
    let manifest = &package.manifest;
    let scripts = manifest.strings("scripts");
    let is_home_made = scripts.into_iter().flat_map(words).any(|word| {
        word.previous == "node" && word.text.contains("test") && !word.text.starts_with('-')
    });
    Toolchain {
        finds_cjs_tests: jest.is_none()
            && !is_home_made
            && (["ava", "tap", "--test", "vitest"].iter().any(|tool| runs(manifest, tool))
                || (runs(manifest, "mocha")
                    && version("mocha").is_some_and(|(major, _)| major >= 8))),
        has_test_runner: jest.is_some()
            || TEST_RUNNERS.iter().any(|tool| runs(manifest, tool))
            || manifest.get("scripts").is_none(),
        jest,
        has_build_script: BUILDERS.iter().any(|tool| runs(manifest, tool))
            || manifest.get("scripts").and_then(Value::as_object).is_some_and(|scripts| {
                scripts.keys().any(|name| {
                    ["build", "dist", "generate"].iter().any(|word| name.contains(word))
                })
            }),
        typescript_version: version("typescript"),
        eslint_version: version("eslint"),
        express_version: version("express"),
        node_types_version: version("@types/node"),
        ..Toolchain::default()
    }
}

fn uncommented(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.trim_start().starts_with("//"))
}

/// The major and minor of the first version in a range.
pub fn first_version(range: &str) -> Option<(u32, u32)> {
    let mut numbers = range
        .trim_start_matches(|c: char| !c.is_ascii_digit())
        .split(['.', ' ', '-'])
        .map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0)))
}

impl Jest {
    fn new(settings: String, major: u32, is_wrapped: bool) -> Self {
        let compact: String =
            settings.chars().filter(|c| !c.is_whitespace() && !"\"'".contains(*c)).collect();
        let obstacles = [
            (is_wrapped, "react-scripts runs Jest with CommonJS only."),
            (major < 27, "Jest before 27 cannot run ES modules."),
            (compact.contains("automock:true"), "Jest's `automock` only works with CommonJS."),
            (
                compact.contains("modulePaths:") || compact.contains("moduleDirectories:"),
                "Jest's `modulePaths` and `moduleDirectories` only work with CommonJS.",
            ),
        ];
        Self {
            major,
            obstacle: obstacles.into_iter().find(|(applies, _)| *applies).map(|(_, why)| why),
            hoists_mocks: !compact.contains("transform:{}") && !compact.contains("transform={}"),
            resets_modules: compact.contains("resetModules:true"),
            settings,
        }
    }
}
