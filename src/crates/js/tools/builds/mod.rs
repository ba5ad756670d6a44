//! The builds of each package: what they read, what they accept there, and what they write.
//!
//! ```jsonc
//! "build": "esbuild src/index.js --bundle --platform=node --outfile=dist/index.js"
//! ```

mod aliases;
mod babel;
mod command;
mod elsewhere;
mod esbuild;
mod ncc;
mod others;
mod reader;
mod rollup;
mod settings;
mod tasks;
mod tsc;
mod tsup;
mod webpack;

use std::sync::Arc;

use regex::Regex;
use regraft_base::edit::RelPath;
use serde_json::Value as Json;

pub use self::aliases::Aliases;
pub use self::command::Command;
pub use self::elsewhere::command_lines;
pub use self::reader::{Interop, Meta, Reader, Syntax};
use self::settings::Files;
use crate::config::{Config, Editor, Refusal, Value};
use crate::graph::{Graph, ModuleId};
use crate::project::script::Word;
use crate::project::{PackageId, Rules, Version};
use crate::syntax::Language;

#[derive(Clone, Debug)]
pub struct Build {
    pub package: PackageId,
    pub reader: Reader,
    /// The files that it is given. It reads all that they load too.
    pub inputs: Vec<ModuleId>,
    pub outputs: Vec<Output>,
    /// The commands that run it. Empty if no script does, or if one goes on to use the output.
    pub commands: Vec<Command>,
    /// The scripts that set it up.
    pub settings: Vec<Settings>,
    pub exports: Exports,
    /// What has `require` of the output give an input's default export.
    pub unwrap_default: Option<Remedy>,
    /// What turns `import.meta.dirname` and `import.meta.filename` back into CommonJS.
    pub define_meta: Option<Remedy>,
    /// What gives `import.meta.url` a value in CommonJS output. Its reader counts on it.
    pub shim_meta: Option<Remedy>,
    /// What it needs as soon as any of its files converts.
    pub remedy: Option<Remedy>,
    /// The endings of its output, and those that it writes instead under `"type": "module"`.
    pub new_endings: Vec<(&'static str, &'static str)>,
    /// The packages that it leaves for the place where the output runs.
    pub externals: Vec<String>,
    /// The files for which `require` and the default import give one value, such as a text or a URL.
    pub assets: Vec<Regex>,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub folder: RelPath,
    /// `None` if there are several, or if the name is not known.
    pub file: Option<String>,
    pub format: OutputFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputFormat {
    /// Also UMD.
    CommonJs,
    Module,
    /// For a script tag, or not known.
    Script,
    /// That of the input. For an ES module, the tool writes a `package.json` beside it.
    LikeInput,
    /// Both, under the extensions that suit the package's `type`.
    Dual,
}

/// What loading the output gives, when the input is an ES module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exports {
    Nothing,
    Namespace,
    /// The default export if there is no other, and else the namespace.
    LoneDefault,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub file: ModuleId,
    pub loading: Loading,
}

/// How a tool loads a script that sets it up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loading {
    /// Node runs it, or another such script loads it.
    Node,
    /// It takes the default export of an ES module.
    Import,
    /// With Node's own `require`, and only under its present name.
    Require,
    /// As CommonJS and nothing else.
    CommonJs { finds_cjs: bool },
    /// It compiles the file first, whatever format Node would give it.
    Compile,
}

/// A change to how a build is set up.
#[derive(Clone, Debug)]
pub enum Remedy {
    Flags(String),
    Settings(Vec<Setting>),
    /// Code to insert at an offset of a script.
    Code(ModuleId, u32, String),
    /// Flags that name a package which is not installed yet.
    Install(&'static str),
}

#[derive(Clone, Debug)]
pub struct Setting {
    pub config: Arc<Config>,
    object: Value,
    path: &'static [&'static str],
    value: Json,
}

impl Setting {
    pub fn write(&self, editor: &mut Editor) -> Result<(), Refusal> {
        editor.set(&self.object, self.path, self.value.clone(), &[])
    }
}

impl Remedy {
    /// `None` if one of them cannot be written.
    fn of_settings(settings: Vec<Setting>) -> Option<Self> {
        let can_write = |it: &Setting| it.write(&mut Editor::new(&it.config)).is_ok();
        (!settings.is_empty() && settings.iter().all(can_write)).then_some(Self::Settings(settings))
    }

    fn of_flags(command: &Command, flags: impl Into<String>) -> Option<Self> {
        (!command.is_quoted).then(|| Self::Flags(flags.into()))
    }
}

impl Output {
    fn of_file(path: &RelPath, format: OutputFormat) -> Self {
        Self { folder: path.parent(), file: Some(path.file_name().to_owned()), format }
    }

    fn of_folder(folder: RelPath, format: OutputFormat) -> Self {
        Self { folder, file: None, format }
    }

    /// `path` may lack its extension, or be the folder.
    pub fn has(&self, path: &RelPath) -> bool {
        match &self.file {
            None => path.is_within(&self.folder),
            Some(file) if *path == self.folder => file == "index.js",
            Some(file) => path
                .below(&self.folder)
                .is_some_and(|name| name == file || Some(name) == file.strip_suffix(".js")),
        }
    }

    /// Whether a `package.json` decides its format.
    pub fn is_js(&self) -> bool {
        self.file.as_ref().is_none_or(|file| file.ends_with(".js"))
    }
}

impl Build {
    /// tsc is among them only where it has to go on writing CommonJS.
    pub fn all(graph: &Graph) -> Vec<Self> {
        let mut builds = Vec::new();
        for (id, package) in graph.packages.iter_enumerated().filter(|(_, it)| it.has_file) {
            let scripts = package.manifest.strings("scripts");
            let commands: Vec<_> = scripts.into_iter().flat_map(Command::all_in).collect();
            let site = Site { graph, package: id, folder: &package.folder, commands: &commands };
            builds.extend(commands.iter().flat_map(|command| site.builds_of(command)));
        }
        builds.extend(elsewhere::builds(graph, &builds));
        for build in &mut builds {
            build.inputs.retain(|id| graph.module(*id).language != Language::Declarations);
        }
        builds.extend(tsc::builds(graph, &builds));
        builds
    }

    /// The name that a file of its output has under `"type": "module"`, if that is another.
    pub fn new_name(&self, folder: &RelPath, written: &str) -> Option<String> {
        let path = folder.join(written)?;
        self.outputs.iter().find(|output| output.has(&path))?;
        let (name, map) = written.strip_suffix(".map").map_or((written, ""), |name| (name, ".map"));
        let mut endings = self.new_endings.iter();
        endings.find_map(|(old, new)| Some(format!("{}{new}{map}", name.strip_suffix(old)?)))
    }

    /// Whether Node loads something that it writes as CommonJS.
    pub fn writes_commonjs(&self) -> bool {
        use OutputFormat::{CommonJs, Dual, LikeInput};
        self.outputs.iter().any(|output| matches!(output.format, CommonJs | Dual | LikeInput))
    }
}

/// The package that is being built.
#[derive(Clone, Copy)]
struct Site<'a> {
    graph: &'a Graph,
    package: PackageId,
    folder: &'a RelPath,
    commands: &'a [Command],
}

impl Site<'_> {
    fn builds_of(self, command: &Command) -> Vec<Build> {
        match &*command.program {
            "babel" => babel::of_command(self, command).into_iter().collect(),
            "esbuild" => esbuild::of_command(self, command).into_iter().collect(),
            "ncc" => ncc::of_command(self, command).into_iter().collect(),
            "rollup" => rollup::of_command(self, command),
            "tsup" | "tsup-node" => tsup::of_command(self, command),
            "webpack" | "webpack-cli" | "webpack-dev-server" => webpack::of_command(self, command),
            "gulp" => tasks::of_gulp(self, command),
            "grunt" => tasks::of_grunt(self),
            "esno" | "node" | "ts-node" | "tsx" => self.builds_of_script(command),
            _ => others::of_command(self, command).into_iter().collect(),
        }
    }

    /// For `node scripts/build.js`, which calls a tool's API.
    fn builds_of_script(self, command: &Command) -> Vec<Build> {
        let script = command
            .operands(&["-P", "-r", "--import", "--loader", "--project", "--require", "--tsconfig"])
            .next()
            .and_then(|it| self.module(it));
        let Some(script) = script else { return Vec::new() };
        let module = self.graph.module(script);
        let mut specifiers = module.facts.sites.iter().filter_map(|site| site.specifier.fixed());
        let builds = specifiers.find_map(|specifier| match specifier {
            "esbuild" => Some(esbuild::of_script(self, command, script)),
            "rollup" => Some(rollup::of_script(self, command, script)),
            "webpack" => Some(webpack::of_script(self, command, script)),
            _ => others::of_script(self, specifier, script).map(|build| vec![build]),
        });
        builds.unwrap_or_else(|| others::of_own_script(self, script).into_iter().collect())
    }

    fn build(self, reader: Reader, command: &Command) -> Build {
        Build { commands: vec![command.clone()], ..self.task(reader) }
    }

    /// A build that no script can add a step to.
    fn task(self, reader: Reader) -> Build {
        Build {
            package: self.package,
            reader,
            inputs: Vec::new(),
            outputs: Vec::new(),
            commands: Vec::new(),
            settings: Vec::new(),
            exports: Exports::Namespace,
            unwrap_default: None,
            define_meta: None,
            shim_meta: None,
            remedy: None,
            new_endings: Vec::new(),
            externals: Vec::new(),
            assets: Vec::new(),
        }
    }

    /// A tool that is neither installed nor declared is fetched by `npx`, in its newest version.
    fn has_version(self, tool: &str, first: Version) -> bool {
        self.graph.version_of(self.package, tool).is_none_or(|version| version >= first)
    }

    /// The module at a path, which may lack its extension.
    fn module(self, path: &str) -> Option<ModuleId> {
        self.module_at(&self.folder.join(path)?)
    }

    fn module_at(self, path: &RelPath) -> Option<ModuleId> {
        let (from, specifier) = (self.folder.child("package.json"), path.relative_to(self.folder));
        let written = || {
            [Rules::Require, Rules::Compiler].into_iter().find_map(|rules| {
                self.graph.target(self.graph.resolver.resolve(&from, &specifier, rules)).module()
            })
        };
        self.graph.compilations.output_at(self.graph, path).map(|it| it.source).or_else(written)
    }

    fn has_typescript(self, inputs: &[ModuleId]) -> bool {
        inputs.iter().any(|id| {
            self.graph.module(*id).language == Language::TypeScript
                || self.graph.module(*id).path.extension() == "tsx"
        })
    }

    /// A bundler that is given tsc's output has the sources as its inputs, and never sees them.
    fn reads_typescript(self, inputs: &[ModuleId], command: &Command, files: &Files) -> bool {
        let is_named =
            files.mention(".ts") || command.arguments.iter().any(|it| it.contains(".ts"));
        self.has_typescript(inputs)
            && (is_named || !inputs.iter().all(|id| self.graph.compilations.is_emitted(*id)))
    }

    /// The modules that a glob takes, or else the one at that path.
    fn entries(self, text: &str) -> Vec<ModuleId> {
        let word = Word::whole(text, "");
        if word.is_glob() {
            return word.modules(self.graph, self.folder);
        }
        self.module(text).into_iter().collect()
    }

    /// Like [`Self::entries`], but a folder stands for all that is in it.
    fn files(self, text: &str) -> Vec<ModuleId> {
        let inside = self.folder.join(text).map(|folder| self.graph.inside(&folder));
        inside.filter(|it| !it.is_empty()).map_or_else(|| self.entries(text), Iterator::collect)
    }

    /// What a build may read whose inputs are not known.
    fn sources(self) -> Vec<ModuleId> {
        const FOLDERS: [&str; 7] = ["src", "source", "app", "pages", "components", "client", "lib"];
        let inside = FOLDERS.iter().flat_map(|name| self.graph.inside(&self.folder.child(name)));
        inside.filter(|id| self.graph.module(*id).package == self.package).collect()
    }

    /// The first script with this name that there is.
    fn config_named(self, stem: &str) -> Option<ModuleId> {
        let paths = ["js", "mjs", "cjs", "ts", "mts", "cts"]
            .map(|it| self.folder.child(&format!("{stem}.{it}")));
        paths.iter().find_map(|path| self.graph.id_of(path))
    }
}
