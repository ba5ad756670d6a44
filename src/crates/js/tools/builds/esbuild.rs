//! esbuild, by its command or from a script.
//!
//! ```js
//! buildSync({ entryPoints: ['src/index.js'], bundle: true, platform: 'node', outfile: 'dist/index.js' });
//! ```

use regex::Regex;
use serde_json::json;

use super::settings::{Files, Options, Written};
use super::{
    Build, Command, Exports, Interop, Loading, Meta, Output, OutputFormat, Reader, Remedy, Site,
    Syntax,
};
use crate::graph::ModuleId;

/// The loaders whose files have one value.
const VALUE_LOADERS: &[&str] = &["base64", "binary", "dataurl", "file", "text"];

/// The options that decide the output's format.
struct Format<'a> {
    format: Option<&'a str>,
    platform: Option<&'a str>,
    global_name: Option<&'a str>,
    bundles: bool,
}

impl Format<'_> {
    /// `None` if each file keeps its own.
    fn name(&self) -> Option<&str> {
        let implied = match self.platform {
            Some("node") => "cjs",
            Some("neutral") => "esm",
            _ => "iife",
        };
        self.format.or(self.bundles.then_some(implied))
    }

    fn of_output(&self) -> OutputFormat {
        match self.name() {
            Some("cjs") | None => OutputFormat::CommonJs,
            Some("esm") => OutputFormat::Module,
            Some(_) => OutputFormat::Script,
        }
    }

    /// What holds the exports once the output has run.
    fn holder(&self) -> Option<&str> {
        match self.name()? {
            "cjs" => Some("module.exports"),
            "iife" => self.global_name,
            _ => None,
        }
    }

    fn footer(&self) -> Option<String> {
        self.holder().map(|it| format!("{it} = {it}.default;"))
    }

    fn build(&self, site: Site<'_>, command: &Command, inputs: Vec<ModuleId>) -> Build {
        let is_module = self.name() == Some("esm");
        // One file at a time, it would take the default export of each for all of its exports.
        let compiles = self.format.is_some() && site.has_typescript(&inputs);
        let passes_on = !self.bundles && !compiles;
        let reader = Reader {
            syntax: if passes_on { Syntax::Text } else { Syntax::Any },
            meta: if is_module { Meta::Url } else { Meta::Nothing },
            string_exports: !is_module && site.has_version("esbuild", (0, 12)),
            bundles: self.bundles || passes_on,
            ..reader(site, "esbuild")
        };
        let exports = match self.holder() {
            Some(_) => Exports::Namespace,
            None => Exports::Nothing,
        };
        Build { inputs, exports, ..site.build(reader, command) }
    }
}

/// For esbuild itself, or a tool that is built on it.
pub fn reader(site: Site<'_>, name: &'static str) -> Reader {
    let is_recent = |version| site.has_version("esbuild", version);
    Reader {
        interop: if is_recent((0, 15)) { Interop::Node } else { Interop::Unknown },
        json_attributes: is_recent((0, 20)),
        node_prefix: is_recent((0, 14)),
        any_extension: true,
        ..Reader::plain(name)
    }
}

pub fn of_command(site: Site<'_>, command: &Command) -> Option<Build> {
    let format = Format {
        format: command.value(&["--format"]),
        platform: command.value(&["--platform"]),
        global_name: command.value(&["--global-name"]),
        bundles: command.has(&["--bundle"]),
    };
    let file = command.value(&["--outfile"]).or(command.redirect.as_deref());
    let output = match command.value(&["--outdir"]) {
        Some(folder) => Some(Output::of_folder(site.folder.join(folder)?, format.of_output())),
        None => file
            .and_then(|it| site.folder.join(it))
            .map(|it| Output::of_file(&it, format.of_output())),
    };
    let after = |start| command.arguments.iter().filter_map(move |it| it.strip_prefix(start));
    let entry = |text: &str| site.entries(text.rsplit('=').next().unwrap_or(text));
    let footer = format.footer().filter(|_| after("--footer:js").next().is_none());
    let defines = "--define:import.meta.dirname=__dirname --define:import.meta.filename=__filename";
    Some(Build {
        outputs: output.into_iter().collect(),
        unwrap_default: footer
            .and_then(|it| Remedy::of_flags(command, format!("--footer:js=\"{it}\""))),
        define_meta: Remedy::of_flags(command, defines).filter(|_| format.name() == Some("cjs")),
        externals: after("--external:").map(str::to_owned).collect(),
        assets: assets(after("--loader:").filter_map(|it| it.split_once('='))),
        ..format.build(site, command, command.operands(&[]).flat_map(entry).collect())
    })
}

pub fn of_script(site: Site<'_>, command: &Command, script: ModuleId) -> Vec<Build> {
    let files = Files::read(site, script);
    let mut calls = files.objects_with(&["outfile", "outdir", "format"]);
    calls.retain(|options| options.has("entryPoints"));
    if calls.is_empty() {
        calls.push(files.merged());
    }
    let with_settings = |build| Build { settings: files.settings(Loading::Node), ..build };
    calls.into_iter().map(|options| with_settings(of_options(site, command, options))).collect()
}

fn of_options(site: Site<'_>, command: &Command, options: Options<'_>) -> Build {
    let text = |key| options.strings(key).first().copied();
    let format = Format {
        format: text("format"),
        platform: text("platform"),
        global_name: text("globalName"),
        bundles: options.has("bundle"),
    };
    let paths = |key| options.values(key).into_iter().filter_map(|it| it.path(site.folder));
    let files = paths("outfile").map(|file| Output::of_file(&file, format.of_output()));
    let folders = paths("outdir").map(|folder| Output::of_folder(folder, format.of_output()));
    // In a loop over formats, no one edit suits them all.
    let is_known = options.values("format").iter().all(|it| it.value.is_known())
        && options.strings("format").len() < 2;
    let object = options.object().filter(|_| is_known);
    let footer = object.zip(format.footer()).filter(|_| !options.has("footer"));
    let defines = |object: Written<'_>| {
        let both =
            json!({ "import.meta.dirname": "__dirname", "import.meta.filename": "__filename" });
        Remedy::of_settings(if options.has("define") {
            vec![
                object.setting(&["define", "import.meta.dirname"], "__dirname"),
                object.setting(&["define", "import.meta.filename"], "__filename"),
            ]
        } else {
            vec![object.setting(&["define"], both)]
        })
    };
    let loaders = options.values("loader").into_iter().flat_map(|it| it.value.properties());
    let mut build = Build {
        outputs: files.chain(folders).collect(),
        unwrap_default: footer.and_then(|(object, it)| {
            Remedy::of_settings(vec![object.setting(&["footer"], json!({ "js": it }))])
        }),
        define_meta: object.filter(|_| format.name() == Some("cjs")).and_then(defines),
        externals: options.strings("external").into_iter().map(str::to_owned).collect(),
        assets: assets(loaders.filter_map(|it| Some((it.name, it.value.as_str()?)))),
        ..format.build(site, command, site.inputs_of(options.values("entryPoints")))
    };
    if !is_known {
        (build.exports, build.reader.meta) = (Exports::Namespace, Meta::Nothing);
        build.outputs.iter_mut().for_each(|output| output.format = OutputFormat::CommonJs);
    }
    build
}

fn assets<'a>(loaders: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Regex> {
    let loaders = loaders.chain([(".txt", "text")]).filter(|(_, it)| VALUE_LOADERS.contains(it));
    loaders
        .filter_map(|(ending, _)| Regex::new(&format!("{}$", regex::escape(ending))).ok())
        .collect()
}
