//! What runs TypeScript files without a build, and each place that calls for one.
//!
//! ```text
//! "dev": "ts-node -T src/main.ts"        starts a program
//! require: ts-node/register              in .mocharc.yml: runs tests
//! require('ts-node').register();         in a file of the project's own
//! ```

use regraft_base::edit::{Range, RelPath};
use rustc_hash::FxHashMap;

use super::test_runners::program_name;
use super::{TextKind, is_lint_command, npm, text_kind};
use crate::graph::{Graph, Module, ModuleId};
use crate::project::script::{Word, lines, words};
use crate::project::{PackageId, Version, package_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runner {
    TsNode,
    /// ts-node compiles in one process, and the program runs in another.
    TsNodeDev,
    /// Before version 11 it brings ts-node 7, which has no settings in a tsconfig.
    OldTsMocha,
    /// A hook on `require` with no settings for modules, by its specifier.
    Hook(&'static str),
    /// It runs a file in the format that `package.json` gives.
    Loader,
}

pub const ESBUILD_REGISTER: &str = "esbuild-register";
pub const BABEL_REGISTER: &str = "@babel/register";
pub const TSX_HOOK: &str = "tsx/cjs";

/// The start of a word, the package that provides it, and what it calls for. The first that fits counts.
const WORDS: &[(&str, &str, Runner)] = &[
    ("ts-node-dev", "ts-node-dev", Runner::TsNodeDev),
    ("tsnd", "ts-node-dev", Runner::TsNodeDev),
    ("ts-mocha", "ts-mocha", Runner::OldTsMocha),
    ("ts-node", "ts-node", Runner::TsNode),
    ("TS_NODE_PROJECT", "ts-node", Runner::TsNode),
    ("typeorm-ts-node", "ts-node", Runner::TsNode),
    ("jasmine-ts", "ts-node", Runner::TsNode),
    (ESBUILD_REGISTER, ESBUILD_REGISTER, Runner::Hook(ESBUILD_REGISTER)),
    ("esr", ESBUILD_REGISTER, Runner::Hook(ESBUILD_REGISTER)),
    ("@swc-node/register/esm", "@swc-node/register", Runner::Loader),
    ("@swc-node/register", "@swc-node/register", Runner::Hook("@swc-node/register")),
    ("@swc/register", "@swc/register", Runner::Hook("@swc/register")),
    ("sucrase/register", "sucrase", Runner::Hook("sucrase/register")),
    (BABEL_REGISTER, "@babel/preset-typescript", Runner::Hook(BABEL_REGISTER)),
    ("babel-node", "@babel/preset-typescript", Runner::Hook(BABEL_REGISTER)),
    (TSX_HOOK, "tsx", Runner::Hook(TSX_HOOK)),
    ("tsx", "tsx", Runner::Loader),
    ("esno", "esno", Runner::Loader),
    ("tsimp", "tsimp", Runner::Loader),
];

const TS_MOCHA_WITH_PEER: Version = (11, 0);
const TAP_WITH_LOADER: Version = (18, 0);

const TEST_RUNNERS: &[&str] =
    &["ava", "cucumber", "jasmine", "mocha", "nyc", "qunit", "tap", "tape", "uvu"];
/// These hand a file to Node as its program.
const STARTERS: &[&str] = &["node", "nodemon", "tap", ".taprc"];
/// How the configurations start that their tools load through ts-node.
const CONFIGS: &[&str] =
    &["gulpfile", "karma.", "knexfile", "ormconfig", "serverless.", "wdio.", "webpack."];

#[derive(Debug)]
pub struct Use {
    pub runner: Runner,
    pub file: RelPath,
    /// The word that calls for it. It is empty where a tool does so by itself.
    pub word: String,
    pub place: Place,
    /// Node starts at a TypeScript file, and is not just asked to `require` one.
    pub starts_programs: bool,
    pub runs_tests: bool,
    /// The TypeScript files in the same command.
    pub named: Vec<ModuleId>,
    /// The JSON files that the same script or file names, among which may be a tsconfig.
    pub json_names: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Manifest,
    /// A word of a command file or of settings.
    Text(Range),
    /// A specifier or a shebang.
    Code,
}

impl Runner {
    /// What one word calls for, if the package has that.
    pub fn named_by(graph: &Graph, package: PackageId, word: &Word<'_>) -> Option<Self> {
        let name = program_name(word.text);
        let fits = |start: &str| {
            name.strip_prefix(start).is_some_and(|it| it.is_empty() || it.starts_with(['/', '-']))
        };
        let &(_, provider, runner) = WORDS.iter().find(|(start, ..)| fits(start))?;
        let version = graph.version_of(package, provider);
        let is_there = version.is_some() || declares(graph, package, provider);
        match runner {
            _ if !is_there && word.previous != "npx" => None,
            Self::OldTsMocha if version >= Some(TS_MOCHA_WITH_PEER) => Some(Self::TsNode),
            _ => Some(runner),
        }
    }
}

/// Whether a specifier loads a hook that leaves plain JavaScript alone.
pub fn is_typescript_hook(specifier: &str) -> bool {
    matches!(package_name(specifier), "ts-node" | "tsconfig-paths" | "tsx")
}

fn declares(graph: &Graph, package: PackageId, dependency: &str) -> bool {
    let manifest = graph.package(package).folder.child("package.json");
    graph.owners_of(&manifest).any(|owner| owner.manifest.depends_on(dependency).is_some())
}

/// For each package that has any.
pub fn uses(graph: &Graph) -> Vec<(PackageId, Vec<Use>)> {
    let has_runner = |id: &PackageId| WORDS.iter().any(|(_, it, _)| declares(graph, *id, it));
    let mut files: FxHashMap<_, _> =
        graph.packages.indices().filter(has_runner).map(|id| (id, Vec::new())).collect();
    if !files.is_empty() {
        for path in graph.workspace().files() {
            files.entry(graph.owner_of(path)).and_modify(|own| own.push(path));
        }
    }
    let of_package = |package| {
        let mut search = Search { graph, package, found: Vec::new() };
        search.manifest();
        files.get(&package).into_iter().flatten().for_each(|path| search.file(path));
        (!search.found.is_empty()).then_some((package, search.found))
    };
    graph.packages.indices().filter_map(of_package).collect()
}

struct Search<'a> {
    graph: &'a Graph,
    package: PackageId,
    found: Vec<Use>,
}

impl Search<'_> {
    fn manifest(&mut self) {
        let package = self.graph.package(self.package);
        let (manifest, file) = (&package.manifest, package.folder.child("package.json"));
        for key in manifest.keys().filter(|key| !npm::is_prose(key) && *key != "jest") {
            for text in manifest.strings(key) {
                for word in words(text) {
                    let runner = Runner::named_by(self.graph, self.package, &word)
                        .or_else(|| self.implied_by(&word).filter(|_| key == "scripts"));
                    let Some(runner) = runner else { continue };
                    let command = format!("{key} {}", command_around(&word, text));
                    self.add(runner, &file, &word, Place::Manifest, &command, text);
                }
            }
        }
    }

    /// These programs look for a runner when they are given TypeScript.
    fn implied_by(&self, word: &Word<'_>) -> Option<Runner> {
        let (graph, package) = (self.graph, self.package);
        match program_name(word.text) {
            "tap" if graph.version_of(package, "tap") >= Some(TAP_WITH_LOADER) => {
                Some(Runner::Loader)
            }
            "tap" | "nodemon" if declares(graph, package, "ts-node") => Some(Runner::TsNode),
            _ => None,
        }
    }

    fn file(&mut self, path: &RelPath) {
        let module = self.graph.id_of(path).map(|id| self.graph.module(id));
        let kind = text_kind(path).filter(|_| !path.file_name().starts_with("tsconfig"));
        let is_read = module.is_some() || kind.is_some_and(|it| it != TextKind::IgnoreList);
        let Some(Ok(text)) = is_read.then(|| self.graph.workspace().read(path)) else { return };
        if let Some(module) = module {
            self.unnamed(module);
        }
        let text = &*text.content;
        let has_runner = |text: &str| WORDS.iter().any(|(start, ..)| text.contains(start));
        for (at, line) in lines(text).filter(|(_, line)| has_runner(line)) {
            for word in words(line) {
                let range = Range::new(at + word.offset as u32, at + word.range().end as u32);
                let runner = Runner::named_by(self.graph, self.package, &word)
                    .filter(|it| kind != Some(TextKind::Docs) || *it == Runner::TsNode);
                let Some(runner) = runner else { continue };
                let Some(place) = place_of(module, line, range) else { continue };
                let command = format!("{} {}", path.file_name(), command_around(&word, line));
                self.add(runner, path, &word, place, &command, text);
            }
        }
    }

    /// A configuration or a script that no build takes, which ts-node is then there for.
    fn unnamed(&mut self, module: &Module) {
        let graph = self.graph;
        let (Some(id), name) = (graph.id_of(&module.path), module.path.file_name()) else { return };
        let is_config = CONFIGS.iter().any(|start| name.starts_with(start));
        let is_script = || {
            module.referrers.is_empty()
                && module.path.folder().split('/').any(|it| matches!(it, "scripts" | "examples"))
                && !graph.compilations.is_emitted(id)
                && !self.found.iter().any(|it| it.named.contains(&id))
        };
        if module.path.extension() == "ts"
            && (is_config || is_script())
            && declares(graph, self.package, "ts-node")
        {
            self.found.push(Use {
                runner: Runner::TsNode,
                file: module.path.clone(),
                word: String::new(),
                place: Place::Code,
                starts_programs: !is_config,
                runs_tests: false,
                named: Vec::from_iter(is_config.then_some(id)),
                json_names: Vec::new(),
            });
        }
    }

    /// `command` starts with the name of its file or of its key.
    fn add(
        &mut self,
        runner: Runner,
        file: &RelPath,
        word: &Word<'_>,
        place: Place,
        command: &str,
        surroundings: &str,
    ) {
        // As in `--ext ts,tsx`.
        if runner == Runner::Loader && is_lint_command(word.command_before()) {
            return;
        }
        let mut parts = command.split(|it: char| !it.is_ascii_alphanumeric());
        let has_test_runner =
            parts.any(|it| TEST_RUNNERS.contains(&it.strip_suffix("rc").unwrap_or(it)));
        let is_shebang = word.command_before().starts_with("#!");
        let is_specifier = place == Place::Code && !is_shebang;
        let starts_programs = if is_specifier {
            let scripts = self.graph.package(self.package).manifest.strings("scripts");
            scripts.iter().any(|it| has_starter(it) && !self.named_in(it).is_empty())
        } else {
            !has_test_runner || has_starter(command)
        };
        let mut named = self.named_in(command);
        named.extend(self.graph.id_of(file).filter(|_| is_shebang));
        self.found.push(Use {
            runner,
            file: file.clone(),
            word: word.text.to_owned(),
            place,
            starts_programs: starts_programs || word.text == "ts-node" && !is_specifier,
            runs_tests: has_test_runner || is_specifier || command.contains(" --test"),
            named,
            json_names: words(surroundings)
                .filter_map(|it| it.text.rsplit('/').next().filter(|it| it.ends_with(".json")))
                .map(str::to_owned)
                .collect(),
        });
    }

    fn named_in(&self, command: &str) -> Vec<ModuleId> {
        let (graph, folder) = (self.graph, &self.graph.package(self.package).folder);
        let named = words(command).skip(1).flat_map(|word| word.modules(graph, folder));
        named.filter(|id| graph.module(*id).language.is_typescript()).collect()
    }
}

fn has_starter(command: &str) -> bool {
    words(command).any(|word| STARTERS.contains(&program_name(word.text)))
}

fn command_around(word: &Word<'_>, text: &str) -> String {
    let rest = text[word.offset..].split(['&', ';', '|']).next().unwrap_or_default();
    [word.command_before(), rest].concat()
}

/// `None` in a comment.
fn place_of(module: Option<&Module>, line: &str, word: Range) -> Option<Place> {
    let Some(Module { facts, .. }) = module else {
        return (!line.trim_start().starts_with('#')).then_some(Place::Text(word));
    };
    if line.starts_with("#!") || facts.sites.iter().any(|site| site.argument.contains(word)) {
        return Some(Place::Code);
    }
    (!facts.comments.iter().any(|it| it.contains(word))).then_some(Place::Text(word))
}
