//! Rollup. Before version 3 it compiles its configuration, and from then on Node loads that.
//!
//! ```js
//! module.exports = { input: 'src/index.js', output: { file: 'dist/index.js', format: 'cjs' } };
//! ```

use super::settings::{Files, Options, Written};
use super::{
    Build, Command, Exports, Interop, Loading, Meta, Output, OutputFormat, Reader, Site, Syntax,
    babel,
};
use crate::graph::ModuleId;
use crate::tools::babel::Settings;

const CONFIG: &[&str] = &["-c", "--config"];
const FILE: &[&str] = &["-o", "--file"];

pub fn of_command(site: Site<'_>, command: &Command) -> Vec<Build> {
    let named = command.value(CONFIG).and_then(|path| site.module(path));
    let has_config = command.has(CONFIG) || command.has(&["-cw", "-wc"]);
    let Some(config) = named.or_else(|| site.config_named("rollup.config")).filter(|_| has_config)
    else {
        return vec![of_options(site, command, Files::NONE, Files::NONE.merged())];
    };
    let is_compiled = !site.has_version("rollup", (3, 0)) || command.has(&["--bundleConfigAsCjs"]);
    let loading = match is_compiled {
        false => Loading::Import,
        true if site.graph.module(config).facts.has_module_syntax => Loading::Compile,
        true => Loading::CommonJs { finds_cjs: site.has_version("rollup", (2, 3)) },
    };
    let files = Files::read(site, config);
    let with_settings = |build| Build { settings: files.settings(loading), ..build };
    let builds = files.exported().into_iter().map(|it| of_options(site, command, &files, it));
    builds.map(with_settings).collect()
}

pub fn of_script(site: Site<'_>, command: &Command, script: ModuleId) -> Vec<Build> {
    let files = Files::read(site, script);
    let mut build = of_options(site, command, &files, files.merged());
    let written = files.objects_with(&["file", "dir"]).into_iter().filter_map(Options::object);
    build.outputs = written.flat_map(|it| outputs(site, it)).collect();
    vec![Build { settings: files.settings(Loading::Node), ..build }]
}

fn of_options(site: Site<'_>, command: &Command, files: &Files, options: Options<'_>) -> Build {
    let given = command.operands(&["-c", "--config", "-o", "--file", "-d", "--dir"]);
    let given = given.filter(|it| command.program != "node" && it.contains(".js"));
    let mut inputs: Vec<_> = given.flat_map(|it| site.entries(it)).collect();
    if inputs.is_empty() {
        inputs = site.inputs_of(options.values("input"));
    }
    let written = options.values("output").into_iter().flat_map(Written::items);
    let mut outputs: Vec<_> = written.flat_map(|it| outputs(site, it)).collect();
    let format = format(command.value(&["-f", "--format"]));
    let path = |flags| site.folder.join(command.value(flags)?);
    outputs.extend(path(FILE).map(|file| Output::of_file(&file, format)));
    outputs.extend(path(&["-d", "--dir"]).map(|folder| Output::of_folder(folder, format)));
    let is_recent = |version| site.has_version("rollup", version);
    let has_babel = files.mention("babel");
    let finds_sources = files.mention("typescript")
        || files.mention("esbuild")
        || site.graph.version_of(site.package, "@rollup/plugin-node-resolve") >= Some((13, 3));
    let reader = Reader {
        syntax: if finds_sources || !site.reads_typescript(&inputs, command, files) {
            Syntax::Any
        } else {
            Syntax::Unknown
        },
        minds_tsconfig: true,
        interop: Interop::Unknown,
        meta: Meta::Url,
        json_attributes: is_recent((4, 0)) && (!has_babel || babel::parses_attributes(site)),
        string_exports: is_recent((4, 0)),
        any_extension: site.graph.version_of(site.package, "@rollup/plugin-commonjs")
            >= Some((15, 0)),
        minds_manifest: has_babel && Settings::read(site.graph, site.package).is_file_relative,
        ..Reader::plain("Rollup")
    };
    Build {
        inputs,
        outputs,
        exports: Exports::LoneDefault,
        externals: options.strings("external").into_iter().map(str::to_owned).collect(),
        ..site.build(reader, command)
    }
}

fn outputs(site: Site<'_>, output: Written<'_>) -> Vec<Output> {
    let format = match output.value.get("format") {
        absent if absent.is_absent() => OutputFormat::Module,
        known => known.as_str().map_or(OutputFormat::CommonJs, |it| format(Some(it))),
    };
    // `file: pkg.main`
    let of_manifest = |it: Written<'_>| {
        let (_, key) = it.text().rsplit_once('.')?;
        site.folder.join(site.graph.package(site.package).manifest.text(key)?)
    };
    let paths = |key| {
        output
            .all(key)
            .into_iter()
            .filter_map(|it| of_manifest(it).or_else(|| it.path(site.folder)))
    };
    let files = paths("file").map(|file| Output::of_file(&file, format));
    files.chain(paths("dir").map(|folder| Output::of_folder(folder, format))).collect()
}

fn format(name: Option<&str>) -> OutputFormat {
    match name {
        Some("cjs" | "commonjs" | "umd") => OutputFormat::CommonJs,
        Some("es" | "esm" | "module") | None => OutputFormat::Module,
        Some(_) => OutputFormat::Script,
    }
}
