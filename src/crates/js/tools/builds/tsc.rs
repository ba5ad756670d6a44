//! tsc, where it has to go on writing CommonJS: as one half of a dual build, or with options that
//! a bundler goes by too.
//!
//! ```jsonc
//! "build": "tsc -p tsconfig.cjs.json && tsc -p tsconfig.esm.json"
//! ```

use rustc_hash::FxHashSet;

use super::{Build, Exports, Interop, Output, OutputFormat, Reader, Site};
use crate::graph::Graph;
use crate::project::{Format, PackageId};
use crate::tools::typescript::Compilation;

const READER: Reader = Reader {
    interop: Interop::Babel,
    bundles: false,
    node_prefix: true,
    any_extension: true,
    minds_tsconfig: true,
    ..Reader::plain("tsc")
};

pub fn builds(graph: &Graph, others: &[Build]) -> Vec<Build> {
    let mut builds = Vec::new();
    let packages = graph.packages.iter_enumerated();
    for (package, _) in packages.filter(|(_, it)| it.manifest.format() == Format::CommonJs) {
        let compilations = graph.compilations.of_package(package);
        if compilations.clone().all(|it| it.run.is_none() && !it.emits) {
            continue;
        }
        let site = Site { graph, package, folder: &graph.package(package).folder, commands: &[] };
        let others: Vec<_> = others
            .iter()
            .filter(|it| it.package == package && site.has_typescript(&it.inputs))
            .collect();
        let keeps_format =
            is_dual(graph, package, &others) || others.iter().any(|it| it.reader.minds_tsconfig);
        let emits_commonjs = compilations.clone().any(Compilation::emits_commonjs);
        // Declarations keep the format of the code that they describe.
        let keeps_types = if emits_commonjs {
            keeps_format
        } else {
            others.iter().flat_map(|it| &it.outputs).any(|it| it.format == OutputFormat::CommonJs)
                && !others.iter().any(|it| !it.new_endings.is_empty())
        };
        for compilation in compilations {
            if keeps_format && compilation.emits_commonjs() {
                builds.push(of_scripts(site, compilation));
            }
            builds.extend(of_declarations(site, compilation).filter(|_| keeps_types));
        }
    }
    builds
}

/// Its users are offered CommonJS in so many words, or as one of two formats.
fn is_dual(graph: &Graph, package: PackageId, others: &[&Build]) -> bool {
    let manifest = &graph.package(package).manifest;
    let compilations = graph.compilations.of_package(package);
    let (commonjs, modules): (Vec<_>, Vec<_>) =
        compilations.filter(|it| it.emits).partition(|it| it.is_commonjs());
    let sources: FxHashSet<_> = commonjs.iter().flat_map(|it| it.files.iter()).collect();
    let offers_require =
        manifest.get("exports").is_some_and(|it| it.to_string().contains("\"require\":"));
    let writes_module =
        |build: &&Build| build.outputs.iter().any(|it| it.format == OutputFormat::Module);
    offers_require
        || modules.iter().flat_map(|it| it.files.iter()).any(|id| sources.contains(id))
        || (manifest.is_published() && others.iter().any(writes_module))
}

fn of_scripts(site: Site<'_>, compilation: &Compilation) -> Build {
    let folder = compilation.config.out_dir.clone().unwrap_or_else(|| compilation.root(site.graph));
    let is_source = |id: &_| site.has_typescript(&[*id]);
    Build {
        inputs: compilation.files.iter().copied().filter(is_source).collect(),
        ..writing(site, compilation, Output::of_folder(folder, OutputFormat::CommonJs))
    }
}

/// `None` if they lie among the scripts that it writes.
fn of_declarations(site: Site<'_>, compilation: &Compilation) -> Option<Build> {
    let folder = compilation.declarations_folder()?;
    let is_apart = !compilation.emits
        || compilation.config.out_dir.as_ref().is_some_and(|it| !folder.is_within(it));
    is_apart.then(|| {
        writing(site, compilation, Output::of_folder(folder.clone(), OutputFormat::CommonJs))
    })
}

fn writing(site: Site<'_>, compilation: &Compilation, output: Output) -> Build {
    let own = compilation.run.iter().filter(|run| run.script_of == Some(site.package));
    Build {
        outputs: vec![output],
        commands: own.map(|run| run.command.clone()).collect(),
        exports: Exports::Nothing,
        ..site.task(READER)
    }
}
