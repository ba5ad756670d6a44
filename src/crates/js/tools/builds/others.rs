//! The build tools of which no more is known than what kind of input they take.
//!
//! ```text
//! browserify index.js -o dist/bundle.js
//! terser src/a.js -o dist/a.min.js
//! ```

use regraft_base::edit::RelPath;

use super::{
    Build, Command, Exports, Interop, Loading, Output, OutputFormat, Reader, Settings, Site, Syntax,
};
use crate::config::Config;
use crate::graph::ModuleId;

/// They follow `require`, and cannot parse `import`.
const COMMONJS_BUNDLERS: &[&str] = &["browserify", "budo", "nexe", "pkg", "watchify"];
/// They run the tests in a browser, through browserify.
const BROWSER_RUNNERS: &[&str] = &["airtap", "mochify", "zuul"];
const TEXT_TOOLS: &[&str] =
    &["cat", "concat", "google-closure-compiler", "minify", "terser", "uglifyjs"];
const COPIERS: &[&str] = &["copyfiles", "cp", "cpx", "cpy", "ncp", "rsync"];
/// They take ES modules, and make a library.
const COMPILERS: &[&str] = &[
    "bob",
    "buble",
    "bunchee",
    "dts",
    "microbundle",
    "pkgroll",
    "sucrase",
    "swc",
    "tsdown",
    "tsdx",
    "tshy",
    "unbuild",
];
/// They take ES modules, and make a site.
const FRAMEWORKS: &[&str] =
    &["craco", "gatsby", "next", "nuxt", "parcel", "react-scripts", "vite", "vue-cli-service"];

const OUTPUT: &[&str] = &["-o", "--outfile", "--output", "-d", "--out-dir", "--out-path"];

pub fn of_command(site: Site<'_>, command: &Command) -> Option<Build> {
    let among = |names: &[&'static str]| names.iter().copied().find(|it| *it == command.program);
    let named = || command.operands(OUTPUT).flat_map(|it| site.entries(it)).collect::<Vec<_>>();
    let commonjs =
        |name| Reader { syntax: Syntax::CommonJs, any_extension: true, ..Reader::plain(name) };
    let text = |name| Reader { syntax: Syntax::Text, ..Reader::plain(name) };
    let (reader, inputs) = if let Some(name) = among(COMMONJS_BUNDLERS) {
        let manifest = &site.graph.package(site.package).manifest;
        let programs = manifest.strings("bin").into_iter().filter(|_| name == "pkg");
        (
            commonjs(name),
            named().into_iter().chain(programs.filter_map(|it| site.module(it))).collect(),
        )
    } else if let Some(name) = among(BROWSER_RUNNERS) {
        (commonjs(name), command.operands(&[]).flat_map(|it| site.files(it)).collect())
    } else if let Some(name) = among(TEXT_TOOLS) {
        (text(name), named())
    } else if let Some(name) = among(COPIERS) {
        (text(name), copied(site, command))
    } else if let Some(name) = among(COMPILERS) {
        let inputs = Some(named())
            .filter(|it| !it.is_empty() && !matches!(name, "buble" | "sucrase" | "swc"));
        return Some(of_compiler(site, command, name, inputs.unwrap_or_else(|| site.sources())));
    } else {
        let (name, inputs) = (among(FRAMEWORKS)?, site.sources());
        let is_understood = name == "vite" || !site.has_typescript(&inputs);
        let build = site.build(Reader::of_unknown(name, is_understood), command);
        return Some(Build { inputs, exports: Exports::Nothing, ..build });
    };
    let file = command.value(&OUTPUT[..3]).or(command.redirect.as_deref());
    let file = file.filter(|it| it.ends_with(".js")).and_then(|it| site.folder.join(it));
    let format = if command.has(&["-s", "--standalone", "--node"]) {
        OutputFormat::CommonJs
    } else {
        OutputFormat::Script
    };
    let outputs = file.map(|it| Output::of_file(&it, format)).into_iter().collect();
    (!inputs.is_empty()).then(|| Build { inputs, outputs, ..site.build(reader, command) })
}

fn of_compiler(
    site: Site<'_>,
    command: &Command,
    name: &'static str,
    inputs: Vec<ModuleId>,
) -> Build {
    let is_typescript = site.has_typescript(&inputs);
    let Some(folder) = folder_of_swc(site, command).filter(|_| is_typescript) else {
        return Build { inputs, ..site.build(Reader::of_unknown(name, !is_typescript), command) };
    };
    let reader = Reader {
        interop: Interop::Babel,
        bundles: false,
        node_prefix: true,
        ..Reader::plain(name)
    };
    let outputs = vec![Output::of_folder(folder, OutputFormat::CommonJs)];
    Build { inputs, outputs, ..site.build(reader, command) }
}

/// `None` unless it is told to write CommonJS there.
fn folder_of_swc(site: Site<'_>, command: &Command) -> Option<RelPath> {
    let folder = command.value(&["-d", "--out-dir"]).filter(|_| command.program == "swc")?;
    let path = site.folder.join(command.value(&["--config-file"]).unwrap_or(".swcrc"))?;
    let settings = Config::read(site.graph.workspace(), &path).ok();
    let written = settings.as_ref().and_then(|it| it.root.get("module").get("type").as_str());
    let given = command.values(&["-C", "--config"]).find_map(|it| it.strip_prefix("module.type="));
    site.folder.join(folder).filter(|_| given.or(written) == Some("commonjs"))
}

/// With the manifest, a copy has the format of its original.
fn copied(site: Site<'_>, command: &Command) -> Vec<ModuleId> {
    let mut operands: Vec<_> = command.operands(&["-u", "--up"]).collect();
    operands.pop();
    let has_manifest = site.commands.iter().any(|other| {
        COPIERS.contains(&&*other.program)
            && other.operands(&[]).any(|it| it.contains("package") || it == ".")
    });
    let files = operands.into_iter().filter(|_| !has_manifest).flat_map(|it| site.files(it));
    // Nothing runs a copy of TypeScript.
    files.filter(|id| !site.graph.module(*id).language.is_typescript()).collect()
}

/// For a script that loads `package`, and gives it the files that it names.
pub fn of_script(site: Site<'_>, package: &str, script: ModuleId) -> Option<Build> {
    let reader = match package {
        "browserify" => Reader { syntax: Syntax::CommonJs, ..Reader::plain("browserify") },
        "terser" | "uglify-js" => Reader { syntax: Syntax::Text, ..Reader::plain("a minifier") },
        "@babel/core" | "@swc/core" | "@vercel/ncc" => Reader::plain("a build script"),
        _ => return None,
    };
    let named = Some(site.mentioned_in(script)).filter(|it| !it.is_empty());
    Some(Build {
        inputs: named.unwrap_or_else(|| site.sources()),
        settings: vec![Settings { file: script, loading: Loading::Node }],
        ..site.task(reader)
    })
}

/// For a build script that uses no known tool, and goes through a folder of sources itself.
pub fn of_own_script(site: Site<'_>, script: ModuleId) -> Option<Build> {
    let module = site.graph.module(script);
    let has = |words: &[&str]| words.iter().any(|word| module.text.content.contains(word));
    let is_build = ["build", "bundle"].iter().any(|word| module.path.as_str().contains(word));
    if !is_build || !has(&["readdir", "cpSync", ".cp(", "copySync", "glob"]) {
        return None;
    }
    let is_named = |id: &ModuleId| {
        let inner = site.graph.module(*id).path.below(site.folder).unwrap_or_default();
        let folder = inner.split('/').next().unwrap_or_default();
        *id != script && ['\'', '"', '/'].iter().any(|start| has(&[&format!("{start}{folder}")]))
    };
    let mut inputs = site.sources();
    // What it requires is its own code, and the folder may be named for that.
    inputs.retain(|id| module.targets.iter().all(|it| it.module().is_none()) && is_named(id));
    inputs.retain(|id| !site.graph.module(*id).language.is_typescript());
    let reader = Reader { syntax: Syntax::Text, ..Reader::plain("a build script") };
    Some(Build { inputs, ..site.task(reader) })
}

impl Site<'_> {
    /// The modules that the paths and globs in a script name.
    pub(super) fn mentioned_in(self, script: ModuleId) -> Vec<ModuleId> {
        let module = self.graph.module(script);
        let own_folder = module.path.parent();
        let mentions =
            module.facts.mentions.iter().filter(|it| it.complete && it.path.contains(".js"));
        let named = mentions.filter(|it| !it.path.starts_with('!')).flat_map(|mention| {
            let folder = if mention.anchored { &own_folder } else { self.folder };
            Site { folder, ..self }.entries(&mention.path)
        });
        named.filter(|id| *id != script).collect()
    }
}
