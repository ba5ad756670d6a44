//! tsup, which names its output by the package's `type`.
//!
//! ```text
//! tsup src/index.ts --format cjs,esm --dts    index.js and index.mjs, or index.cjs and index.js
//! ```

use super::settings::{Files, Options, read};
use super::{
    Build, Command, Exports, Loading, Meta, Output, OutputFormat, Reader, Remedy, Site, Syntax,
    esbuild,
};

const VALUED: &[&str] = &[
    "--config",
    "--external",
    "--format",
    "--onSuccess",
    "--out-dir",
    "--platform",
    "--target",
    "--tsconfig",
    "--watch",
    "-d",
];

const SCRIPTS: [(&str, &str); 3] = [(".global.js", ".global.js"), (".js", ".cjs"), (".mjs", ".js")];
const DECLARATIONS: [(&str, &str); 2] = [(".d.ts", ".d.cts"), (".d.mts", ".d.ts")];

pub fn of_command(site: Site<'_>, command: &Command) -> Vec<Build> {
    let named = command.value(&["--config"]).and_then(|path| site.module(path));
    let script = named.or_else(|| site.config_named("tsup.config"));
    let files = match script {
        _ if command.has(&["--no-config"]) => Files::default(),
        Some(script) => Files::read(site, script),
        None => {
            let data = |name| read(site.graph.workspace(), &site.folder.child(name));
            Files::of_data(data("tsup.config.json").or_else(|| data("package.json")), "tsup")
        }
    };
    let build = |options| Build {
        settings: files.settings(Loading::Import),
        ..of_options(site, command, options)
    };
    files.exported().into_iter().map(build).collect()
}

fn of_options(site: Site<'_>, command: &Command, options: Options<'_>) -> Build {
    let is_on = |flags, key| command.has(flags) || options.has(key);
    let given: Vec<_> = command.values(&["--format"]).flat_map(|it| it.split(',')).collect();
    let formats = if given.is_empty() { options.strings("format") } else { given };
    let is_commonjs_only =
        formats.iter().all(|it| *it == "cjs") && (!formats.is_empty() || !options.has("format"));
    let has_fixed_names =
        options.has("outExtension") || is_on(&["--legacy-output"], "legacyOutput");
    let renames_scripts = !has_fixed_names && !is_commonjs_only;
    let renames_types =
        is_on(&["--dts", "--dts-only", "--dts-resolve"], "dts") && site.has_version("tsup", (7, 1));
    // Under this option a CommonJS build keeps its `.js`, whatever the `type`.
    let keep_names = || match options.object().filter(|_| !command.has(&["--format"])) {
        Some(object) => Remedy::of_settings(vec![object.setting(&["legacyOutput"], true)]),
        None => Remedy::of_flags(command, "--legacy-output"),
    };
    let needs_remedy = is_commonjs_only && !has_fixed_names;
    let remedy = needs_remedy.then(keep_names).flatten();
    let bundles = !options.values("bundle").iter().any(|it| it.value.as_bool() == Some(false));
    // Unbundled, each `.cjs` file would require the `.js` of the other format.
    let is_understood = (bundles || !renames_scripts) && (remedy.is_some() || !needs_remedy);
    let has_shims = is_on(&["--shims"], "shims");
    let shim_meta = Remedy::of_flags(command, "--shims").filter(|_| !has_shims);
    let reader = Reader {
        syntax: if is_understood { Syntax::Any } else { Syntax::Unknown },
        meta: if has_shims || shim_meta.is_some() { Meta::Url } else { Meta::Nothing },
        ..esbuild::reader(site, "tsup")
    };
    let folder = command.value(&["-d", "--out-dir"]).or(options.strings("outDir").first().copied());
    let format = if renames_scripts { OutputFormat::Dual } else { OutputFormat::CommonJs };
    let given: Vec<_> = command.operands(VALUED).flat_map(|it| site.entries(it)).collect();
    let entries =
        || ["entry", "entryPoints"].into_iter().flat_map(|key| options.values(key)).collect();
    let scripts = SCRIPTS.into_iter().filter(|_| renames_scripts);
    Build {
        inputs: if given.is_empty() { site.inputs_of(entries()) } else { given },
        outputs: site
            .folder
            .join(folder.unwrap_or("dist"))
            .map(|it| Output::of_folder(it, format))
            .into_iter()
            .collect(),
        exports: Exports::Namespace,
        new_endings: scripts.chain(DECLARATIONS.into_iter().filter(|_| renames_types)).collect(),
        externals: options.strings("external").into_iter().map(str::to_owned).collect(),
        remedy,
        shim_meta,
        ..site.build(reader, command)
    }
}
