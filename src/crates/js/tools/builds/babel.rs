//! Babel's command, which compiles each file by itself.
//!
//! ```text
//! babel src --out-dir lib
//! ```

use super::{Build, Command, Exports, Interop, Output, OutputFormat, Reader, Remedy, Site};
use crate::tools::babel::Settings;

const VALUED: &[&str] = &[
    "-d",
    "--out-dir",
    "-o",
    "--out-file",
    "--config-file",
    "--ignore",
    "--only",
    "--plugins",
    "--presets",
];

/// It has a lone default export compile to `module.exports`.
const ADD_MODULE_EXPORTS: (&str, &str) =
    ("babel-plugin-add-module-exports", "babel-plugin-add-module-exports@1");

pub fn of_command(site: Site<'_>, command: &Command) -> Option<Build> {
    let inputs: Vec<_> = command.operands(VALUED).flat_map(|it| site.files(it)).collect();
    let output = match command.value(&["-d", "--out-dir"]) {
        Some(folder) => Output::of_folder(site.folder.join(folder)?, OutputFormat::CommonJs),
        None => {
            let file = command.value(&["-o", "--out-file"]).or(command.redirect.as_deref())?;
            Output::of_file(&site.folder.join(file)?, OutputFormat::CommonJs)
        }
    };
    let mut reader = reader(site);
    reader.minds_manifest |= command.has(&["-D", "--copy-files"]);
    let settings = Settings::read(site.graph, site.package);
    // Without a preset or a plugin for modules, and when it joins files, it keeps their syntax.
    let is_joined = output.file.is_some() && inputs.len() > 1;
    if is_joined || !(settings.may_compile_modules || command.has(&["--presets", "--plugins"])) {
        reader.syntax = super::Syntax::Text;
    }
    let (plugin, spec) = ADD_MODULE_EXPORTS;
    let unwraps = settings.names.iter().any(|name| name == "add-module-exports")
        || command.values(&["--plugins"]).any(|it| it.contains("add-module-exports"));
    let flag = Remedy::of_flags(command, "--plugins=add-module-exports");
    let is_installed = site.graph.version_of(site.package, plugin).is_some();
    Some(Build {
        inputs,
        outputs: vec![output],
        exports: if unwraps { Exports::LoneDefault } else { Exports::Namespace },
        unwrap_default: flag
            .filter(|_| !unwraps)
            .map(|flag| if is_installed { flag } else { Remedy::Install(spec) }),
        ..site.build(reader, command)
    })
}

pub fn reader(site: Site<'_>) -> Reader {
    Reader {
        interop: Interop::Babel,
        bundles: false,
        json_attributes: parses_attributes(site),
        // It would export the name, which means nothing in CommonJS.
        string_exports: site.graph.version_of(site.package, "@babel/core") >= Some((7, 12)),
        node_prefix: true,
        minds_manifest: Settings::read(site.graph, site.package).is_file_relative,
        ..Reader::plain("Babel")
    }
}

pub fn parses_attributes(site: Site<'_>) -> bool {
    site.graph.version_of(site.package, "@babel/core") >= Some((7, 26))
}
