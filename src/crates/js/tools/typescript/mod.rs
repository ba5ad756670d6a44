//! TypeScript's compiler, as one package has set it up.

mod commands;
mod compilations;
mod defaults;
mod outputs;
mod transpilers;

use regraft_base::edit::RelPath;
use serde_json::Value as Json;

pub use self::commands::Run;
pub use self::compilations::{Compilation, Compilations};
pub use self::defaults::{FOLLOWS_BUNDLERS, effective};
pub use self::outputs::LoadedOutput;
pub(crate) use self::outputs::lead_to_sources;
pub use self::transpilers::compiles_file_by_file;
use crate::project::arguments::{Argument, arguments_of, unquoted};
use crate::project::script::words;
use crate::project::{Manifest, PackageId, Project, Tsconfig, Version};
use crate::syntax::Source;

/// The first TypeScript with `nodenext` and `.d.cts`.
pub const NODE_NEXT: Version = (4, 7);

/// The first TypeScript that lets CommonJS require an ES module.
pub const REQUIRE_ESM: Version = (5, 8);

/// The packages that run TypeScript files, or have a test runner do so.
const RUNNERS: &[&str] = &[
    "@babel/preset-typescript",
    "@swc-node/register",
    "@swc/jest",
    "@swc/register",
    "esbuild-register",
    "ts-jest",
    "ts-node",
    "tsimp",
    "tsx",
    "vitest",
];

#[derive(Debug, Default)]
pub struct TypeScript {
    /// `None` if the package neither has nor declares it.
    pub version: Option<Version>,
    /// Every `tsconfig*.json` of the package.
    pub configs: Vec<Tsconfig>,
    /// Each tsconfig, jsconfig and set of flags under which it reads JavaScript.
    pub javascript_configs: Vec<Tsconfig>,
    /// Where tsc writes, unless that is beside the sources.
    pub output_folders: Vec<RelPath>,
    /// Some check takes a file's format from `package.json`, or will once JavaScript converts.
    pub follows_package_type: bool,
    /// Every check allows a default import of `export =`.
    pub has_interop: bool,
}

impl TypeScript {
    pub(super) fn read(project: &Project, id: PackageId, configs: Vec<Tsconfig>) -> Self {
        let package = project.package(id);
        let scripts = package.manifest.strings("scripts");
        let calls = scripts.iter().flat_map(|script| {
            Run::calls_in(script)
                .map(|call| Tsconfig::of_flags(&arguments_of(&call, script), &package.folder))
        });
        // With files among its arguments, tsc reads no configuration.
        let (alone, overrides): (Vec<_>, Vec<_>) = calls.partition(|it| !it.files.is_empty());
        let own = configs.iter().cloned().chain(jsconfig(project, &package.folder));
        let all: Vec<_> = own.map(|it| it.with_flags(&overrides)).chain(alone).collect();
        let mut settings = scripts.iter().copied().chain(package.manifest.strings("tsd"));
        let is_strict = |text: &str| {
            ["node16", "nodenext", "tstyche"].iter().any(|it| text.to_lowercase().contains(it))
        };
        let outside = |it: &Tsconfig| it.out_dir.clone().filter(|out| !it.path.is_within(out));
        Self {
            version: project.version_of(id, "typescript"),
            output_folders: configs.iter().filter_map(outside).collect(),
            follows_package_type: settings.any(is_strict)
                || all.iter().any(|it| it.is_for_node() || it.reads_javascript()),
            has_interop: all.iter().all(Tsconfig::has_interop),
            javascript_configs: all.into_iter().filter(Tsconfig::reads_javascript).collect(),
            configs,
        }
    }

    /// An unknown version counts as the latest.
    pub fn is_at_least(&self, version: Version) -> bool {
        self.version.is_none_or(|own| own >= version)
    }

    /// What is wrong with a tsconfig above `file`.
    pub fn defect_above(&self, file: &RelPath) -> Option<&str> {
        let mut above = self.configs.iter().filter(|config| file.is_within(&config.path.parent()));
        above.find_map(|config| config.defect.as_deref())
    }
}

/// A tsconfig with other defaults.
fn jsconfig(project: &Project, folder: &RelPath) -> Option<Tsconfig> {
    let path = folder.child("jsconfig.json");
    project.view().kind(path.as_str())?;
    let mut config = Tsconfig::read(&project.resolver, &path);
    for name in ["allowJs", "allowSyntheticDefaultImports", "noEmit"] {
        config.options.entry(name).or_insert(true.into());
    }
    Some(config)
}

impl Tsconfig {
    /// The options and files on a command line. Its path is that of the `package.json` in `folder`.
    pub fn of_flags(arguments: &[Argument<'_>], folder: &RelPath) -> Self {
        let mut config = Self { path: folder.child("package.json"), ..Self::default() };
        let is_file = |text: &str| text.ends_with("js") || text.ends_with("ts");
        let mut rest = arguments.iter().peekable();
        while let Some(argument) = rest.next() {
            let Some((name, _)) = argument.as_option() else {
                config.files.extend(folder.join(unquoted(argument.text)));
                continue;
            };
            let is_value = |next: &&Argument<'_>| {
                let text = unquoted(next.text);
                next.as_option().is_none() && !(is_file(text) && text.contains('.'))
            };
            let value = match rest.next_if(is_value).map(|next| next.text) {
                None | Some("true") => Json::Bool(true),
                Some("false") => Json::Bool(false),
                Some(text) => text.into(),
            };
            let name = match name {
                "d" => "declaration",
                "m" => "module",
                "t" => "target",
                _ => name,
            };
            config.options.insert(name.to_owned(), value);
        }
        let path = |name| folder.join(unquoted(config.options.get(name)?.as_str()?));
        (config.out_dir, config.root_dir, config.declaration_dir) =
            (path("outDir"), path("rootDir"), path("declarationDir"));
        config
    }

    /// With the switches that some script adds to it: `tsc --noEmit`.
    fn with_flags(mut self, calls: &[Self]) -> Self {
        for name in ["allowJs", "checkJs", "declaration", "emitDeclarationOnly", "noEmit"] {
            if calls.iter().any(|call| call.is_on(name)) {
                self.options.insert(name.to_owned(), true.into());
            }
        }
        self
    }

    pub fn reads_javascript(&self) -> bool {
        self.is_on("allowJs") || self.is_on("checkJs")
    }

    pub fn emits_scripts(&self) -> bool {
        !self.is_on("noEmit") && !self.is_on("emitDeclarationOnly")
    }

    /// It applies neither Node's rules nor a bundler's, which would take either format.
    pub fn needs_node_next(&self) -> bool {
        !self.is_for_node() && !self.is_for_a_bundler()
    }

    fn is_for_node(&self) -> bool {
        self.option("module").is_some_and(|module| module.starts_with("node"))
    }

    fn is_for_a_bundler(&self) -> bool {
        self.option("module").is_some_and(|module| module == "preserve")
            || self.option("moduleResolution").is_some_and(|resolution| resolution == "bundler")
    }

    fn has_interop(&self) -> bool {
        !self.needs_node_next()
            || self.is_on("esModuleInterop")
            || self.is_on("allowSyntheticDefaultImports")
    }
}

/// Whether tsc reports the type errors of a JavaScript file that it reads.
pub fn checks(config: &Tsconfig, source: Source<'_>) -> bool {
    let header = source.comments.iter().take_while(|it| it.start < source.next_token(0).max(64));
    let says =
        |directive| header.clone().any(|comment| comment.of(source.text).contains(directive));
    !says("@ts-nocheck") && (config.is_on("checkJs") || says("@ts-check"))
}

/// Whether this `target` is older than top-level `await` needs.
pub fn predates_await(target: &str) -> bool {
    matches!(target, "es3" | "es5" | "es6" | "es2015" | "es2016")
}

/// Whether the package has something to run TypeScript files with.
pub fn can_be_run(manifest: &Manifest) -> bool {
    RUNNERS.iter().any(|name| manifest.depends_on(name).is_some())
}

/// Whether the package has a tool that fails it if its types and its code differ in format.
pub fn compares_formats(manifest: &Manifest) -> bool {
    let mut called = manifest.strings("scripts").into_iter().flat_map(words);
    called.any(|word| matches!(word.text, "attw" | "publint"))
}
