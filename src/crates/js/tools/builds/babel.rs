//! Babel's command, which compiles each file by itself.
//!
//! ```text
//! babel src --out-dir lib
//! ```

use super::{
    Build, Command, Exports, Interop, Meta, Output, OutputFormat, Reader, Remedy, Site, Syntax,
};
use crate::project::Version;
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
const ADD_MODULE_EXPORTS: Plugin =
    Plugin { name: "add-module-exports", spec: "babel-plugin-add-module-exports@1", first: (1, 0) };
const IMPORT_META: Plugin = Plugin {
    name: "transform-import-meta",
    spec: "babel-plugin-transform-import-meta@2",
    first: (2, 3),
};

struct Plugin {
    name: &'static str,
    spec: &'static str,
    first: Version,
}

impl Plugin {
    fn remedy(&self, site: Site<'_>, command: &Command) -> Option<Remedy> {
        let flag = Remedy::of_flags(command, format!("--plugins={}", self.name))?;
        let version = site.graph.version_of(site.package, &format!("babel-plugin-{}", self.name));
        let is_installed = version >= Some(self.first);
        site.has_version("@babel/core", (7, 10)).then_some(if is_installed {
            flag
        } else {
            Remedy::Install(self.spec)
        })
    }
}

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
        reader.syntax = Syntax::Text;
    }
    let uses = |Plugin { name, .. }| {
        settings.names.iter().any(|it| it == name)
            || command.values(&["--plugins"]).any(|it| it.contains(name))
    };
    let unwraps = uses(ADD_MODULE_EXPORTS);
    if uses(IMPORT_META) {
        reader.meta = Meta::Url;
    }
    Some(Build {
        inputs,
        outputs: vec![output],
        exports: if unwraps { Exports::LoneDefault } else { Exports::Namespace },
        unwrap_default: ADD_MODULE_EXPORTS.remedy(site, command).filter(|_| !unwraps),
        define_meta: IMPORT_META.remedy(site, command).filter(|_| !uses(IMPORT_META)),
        ..site.build(reader, command)
    })
}

pub fn reader(site: Site<'_>) -> Reader {
    Reader {
        interop: Interop::Babel,
        bundles: false,
        json_attributes: parses_attributes(site),
        string_exports: site.graph.version_of(site.package, "@babel/core") >= Some((7, 12)),
        node_prefix: true,
        minds_manifest: Settings::read(site.graph, site.package).is_file_relative,
        ..Reader::plain("Babel")
    }
}

pub fn parses_attributes(site: Site<'_>) -> bool {
    site.graph.version_of(site.package, "@babel/core") >= Some((7, 26))
}
