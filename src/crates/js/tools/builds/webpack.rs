//! webpack. From version 5 on it holds a file that Node takes for an ES module to Node's rules.
//!
//! ```js
//! module.exports = { entry: './src/index.js', output: { library: { name: 'kit', type: 'umd' } } };
//! ```

use regex::{Regex, RegexBuilder};
use regraft_base::edit::RelPath;
use serde_json::json;

use super::settings::{Files, Options, Written};
use super::{
    Build, Command, Exports, Interop, Loading, Output, OutputFormat, Reader, Remedy, Setting, Site,
    Syntax, babel,
};
use crate::config::Lookup;
use crate::graph::ModuleId;
use crate::syntax::print;
use crate::tools::babel::Settings;

const CONFIG: &[&str] = &["-c", "--config"];
const VALUED: &[&str] = &["-c", "--config", "-o", "--output", "--output-path", "--env", "--mode"];

pub fn of_command(site: Site<'_>, command: &Command) -> Vec<Build> {
    let named = command.value(CONFIG).and_then(|path| site.module(path));
    let Some(config) = named.or_else(|| site.config_named("webpack.config")) else {
        return vec![of_options(site, command, Files::NONE, Files::NONE.merged())];
    };
    let loading = if site.has_version("webpack-cli", (4, 9)) {
        Loading::Import
    } else {
        Loading::CommonJs { finds_cjs: named.is_some() || site.has_version("webpack-cli", (4, 0)) }
    };
    let files = Files::read(site, config);
    let with_settings = |build| Build { settings: files.settings(loading), ..build };
    let builds = files.exported().into_iter().map(|it| of_options(site, command, &files, it));
    builds.map(with_settings).collect()
}

pub fn of_script(site: Site<'_>, command: &Command, script: ModuleId) -> Vec<Build> {
    let files = Files::read(site, script);
    let build = of_options(site, command, &files, files.merged());
    vec![Build { settings: files.settings(Loading::Node), ..build }]
}

fn of_options(site: Site<'_>, command: &Command, files: &Files, options: Options<'_>) -> Build {
    let outputs = options.values("output");
    let libraries: Vec<_> = outputs.iter().copied().filter(|it| is_library(*it)).collect();
    let has_flag = command.arguments.iter().any(|it| it.starts_with("--output-library"));
    let unwrapping: Option<Vec<_>> = libraries.iter().map(|it| unwrap_default(site, *it)).collect();
    let externals = options.values("externals").into_iter().flat_map(Written::items);
    let names = |it: Written<'_>| -> Vec<String> {
        let keys = it.value.properties().into_iter().map(|it| it.name);
        keys.chain(it.value.as_str()).map(str::to_owned).collect()
    };
    let mut build = Build {
        inputs: inputs(site, command, options),
        outputs: output(site, command, options, has_flag || !libraries.is_empty()),
        exports: if has_flag || !libraries.is_empty() {
            Exports::Namespace
        } else {
            Exports::Nothing
        },
        unwrap_default: unwrapping.and_then(Remedy::of_settings),
        define_meta: define_meta(site, files, options),
        externals: externals.flat_map(names).collect(),
        assets: files.objects_with(&["type"]).into_iter().filter_map(asset_pattern).collect(),
        ..site.build(reader(site, files), command)
    };
    if site.reads_typescript(&build.inputs, command, files) && !files.mention("extensionAlias") {
        build.remedy = find_sources(site, files);
        if build.remedy.is_none() {
            build.reader.syntax = Syntax::Unknown;
        }
    }
    if command.serves() {
        build.outputs.clear();
    }
    build
}

fn reader(site: Site<'_>, files: &Files) -> Reader {
    let is_recent = |version| site.has_version("webpack", version);
    let babel = files.mention("babel").then(|| Settings::read(site.graph, site.package));
    // In an ES module, the `exports` that Babel writes is not defined.
    let gets_commonjs = is_recent((5, 0)) && babel.as_ref().is_some_and(|it| it.forces_commonjs);
    let mut patterns = files.objects_with(&["test"]).into_iter().filter_map(pattern);
    let misses_cjs = patterns.any(|it| it.is_match("a.js") && !it.is_match("a.cjs"));
    Reader {
        syntax: if is_recent((2, 0)) && !gets_commonjs { Syntax::Any } else { Syntax::CommonJs },
        interop: if is_recent((5, 0)) { Interop::Node } else { Interop::Babel },
        json_attributes: is_recent((5, 92)) && (babel.is_none() || babel::parses_attributes(site)),
        string_exports: is_recent((5, 97)),
        any_extension: is_recent((5, 0)) && !misses_cjs,
        minds_manifest: babel.is_some_and(|it| it.is_file_relative),
        minds_tsconfig: true,
        ..Reader::plain("webpack")
    }
}

/// Has `./a.js` lead to `a.ts`, wherever `./a` does.
fn find_sources(site: Site<'_>, files: &Files) -> Option<Remedy> {
    let setting = |options: Options<'_>| {
        let extensions = options.strings("extensions");
        let typed = extensions.into_iter().filter(|it| matches!(*it, ".ts" | ".tsx"));
        let aliases: Vec<_> = [".js"].into_iter().chain(typed).collect();
        let object = options.object().filter(|_| aliases.len() > 1)?;
        Some(object.setting(&["extensionAlias"], json!({ ".js": aliases })))
    };
    let settings = files.objects_with(&["extensions"]).into_iter().filter_map(setting).collect();
    Remedy::of_settings(settings).filter(|_| site.has_version("webpack", (5, 74)))
}

fn inputs(site: Site<'_>, command: &Command, options: Options<'_>) -> Vec<ModuleId> {
    let given = command.operands(VALUED).filter(|it| command.program != "node" && it.contains('/'));
    let given: Vec<_> = given.flat_map(|it| site.entries(it)).collect();
    let context = options.values("context").first().and_then(|it| it.path(site.folder));
    let site = Site { folder: context.as_ref().unwrap_or(site.folder), ..site };
    match options.values("entry") {
        _ if !given.is_empty() => given,
        entries if entries.is_empty() => site.entries("src"),
        entries => site.inputs_of(entries),
    }
}

fn output(
    site: Site<'_>,
    command: &Command,
    options: Options<'_>,
    is_library: bool,
) -> Vec<Output> {
    let of_output = |key| options.values("output").into_iter().flat_map(move |it| it.all(key));
    let mut targets = options.strings("target").into_iter().chain(command.values(&["--target"]));
    let is_for_node = targets.any(|it| it.contains("node") || it.contains("electron"));
    let format = if of_output("module").any(|it| it.value.as_bool() == Some(true))
        || options.strings("output").contains(&"module")
    {
        OutputFormat::Module
    } else if is_for_node || is_library {
        OutputFormat::CommonJs
    } else {
        OutputFormat::Script
    };
    let given = command.value(&["-o", "--output-path"]).and_then(|it| site.folder.join(it));
    let mut folders: Vec<_> = match given {
        Some(folder) => vec![folder],
        None => of_output("path").filter_map(|it| it.path(site.folder)).collect(),
    };
    if folders.is_empty() && of_output("path").next().is_none() {
        folders.push(site.folder.child("dist"));
    }
    // Chunks lie beside the file, so only in the package's own folder does its name matter.
    let name =
        of_output("filename").find_map(|it| it.value.as_str()).filter(|it| !it.contains('['));
    let output = |folder: RelPath| match name.and_then(|it| folder.join(it)) {
        Some(file) if folder == *site.folder => Output::of_file(&file, format),
        _ => Output::of_folder(folder, format),
    };
    folders.into_iter().map(output).collect()
}

fn is_library(output: Written<'_>) -> bool {
    !output.all("library").is_empty() || !output.all("libraryTarget").is_empty()
}

/// `None` if the library is one of the exports already.
fn unwrap_default(site: Site<'_>, output: Written<'_>) -> Option<Setting> {
    let library = output.value.get("library");
    let is_object = library.found().is_some_and(|it| it.is_object());
    let is_free = output.value.get("libraryExport").is_absent()
        && (!is_object || library.get("export").is_absent());
    let path: &[_] = if is_object && site.has_version("webpack", (5, 0)) {
        &["library", "export"]
    } else {
        &["libraryExport"]
    };
    is_free.then(|| output.setting(path, "default"))
}

/// A plugin that needs no import of webpack. Only in a bundle for Node is `__dirname` real.
fn define_meta(site: Site<'_>, files: &Files, options: Options<'_>) -> Option<Remedy> {
    let is_mocked = options
        .values("node")
        .iter()
        .flat_map(|it| it.value.properties())
        .any(|it| it.value.as_bool() != Some(false));
    if is_mocked || !site.has_version("webpack", (5, 1)) || options.strings("target") != ["node"] {
        return None;
    }
    // webpack-merge joins the lists of plugins.
    let merged =
        || files.objects_with(&["target"]).pop().filter(|_| files.mention("webpack-merge"));
    let object = options.object().or_else(|| merged()?.object())?;
    let id = site.graph.id_of(&object.config.path)?;
    let (source, style) = (site.graph.module(id).source(), site.graph.module(id).facts.style);
    let (step, quoted) = (style.indent, |text| print::string(text, style.quote));
    let plugin = [
        "(compiler) =>".to_owned(),
        format!("{step}new compiler.webpack.DefinePlugin({{"),
        format!("{step}{step}{}: {},", quoted("import.meta.dirname"), quoted("__dirname")),
        format!("{step}{step}{}: {},", quoted("import.meta.filename"), quoted("__filename")),
        format!("{step}}}).apply(compiler),"),
    ];
    let (next, lines) = match object.value.get("plugins") {
        Lookup::Found(list) if list.is_array() => {
            (source.next_token(list.range.start + 1), plugin.to_vec())
        }
        Lookup::Absent => {
            let last = object
                .value
                .properties()
                .pop()
                .filter(|it| object.value.range.contains(it.key.range))?;
            let items = plugin.iter().map(|line| format!("{step}{line}"));
            (
                last.key.range.start,
                ["plugins: [".to_owned()]
                    .into_iter()
                    .chain(items)
                    .chain(["],".to_owned()])
                    .collect(),
            )
        }
        _ => return None,
    };
    let line_break = format!("{}{}", style.newline, source.indentation(next));
    let code = lines.iter().map(|line| format!("{line}{line_break}")).collect();
    Some(Remedy::Code(id, source.attached_start(next), code))
}

/// For the rule `{ test: /\.html$/, type: 'asset/source' }`.
fn asset_pattern(rule: Options<'_>) -> Option<Regex> {
    rule.strings("type").first().filter(|it| it.starts_with("asset"))?;
    pattern(rule)
}

fn pattern(rule: Options<'_>) -> Option<Regex> {
    let (pattern, flags) =
        rule.values("test").first()?.text().strip_prefix('/')?.rsplit_once('/')?;
    RegexBuilder::new(pattern).case_insensitive(flags.contains('i')).build().ok()
}
