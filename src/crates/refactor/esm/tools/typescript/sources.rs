//! The files of a compilation get only what it accepts, and stay if it cannot be made to accept ES modules.
//!
//! ```ts
//! const folder = __dirname;   // stays as it is, while one half of a dual build compiles it to CommonJS
//! ```

use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::{Format, package_name};
use regraft_js::syntax::Language;
use regraft_js::tools::builds::{Build, OutputFormat};
use regraft_js::tools::typescript::{Compilation, FOLLOWS_BUNDLERS, NODE_NEXT};

use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::construct::Construct;
use crate::esm::conventions::is_config;
use crate::esm::findings::Remark;
use crate::esm::rules::Rule;
use crate::esm::rules::compiled_together::COMPILED;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let is_source = |id: &ModuleId| survey.is_typescript_source(*id);
    for compilation in &survey.compilations.all {
        let sources: Vec<_> = compilation.files.iter().copied().filter(is_source).collect();
        if sources.is_empty() {
            continue;
        }
        let keeps = survey.keeps_options(compilation);
        for construct in rejected(compilation, keeps) {
            let why = Reason::by(&compilation.config.path, "does not allow that");
            sources.iter().for_each(|id| out.add(*id, Constraint::Without(construct), why.clone()));
        }
        if let Some(why) = obstacle(survey, compilation, keeps) {
            let remark = Remark::new(&COMPILED, 0, why);
            sources.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
        }
    }
    survey.graph.ids().filter(is_source).for_each(|id| constrain_source(survey, id, out));
}

fn constrain_source(survey: &Survey<'_>, id: ModuleId, out: &mut Constraints) {
    let module = survey.graph.module(id);
    if !survey.toolchain(id).typescript.is_at_least(NODE_NEXT)
        && !out.has(id, Constraint::AnyFormat)
    {
        let reason = "TypeScript before 4.7 cannot emit ES modules for Node.";
        out.stay_commonjs(id, Remark::new(&COMPILED, 0, reason));
        out.ask_for(
            module.package,
            "typescript@4.9",
            "it is the oldest that knows Node's ES modules well",
            &[COMPILED],
        );
    }
    if survey.is_test(id) || is_config(survey.path_in_package(id)) {
        out.add(id, Constraint::KeepPath, "its tool may only look for `.ts`");
    }
    if module.facts.exports.assignment.is_some() && survey.is_shipped_as_commonjs(id) {
        let reason = "Its `export =` would become `.default` in a build that stays CommonJS.";
        out.stay_commonjs(id, Remark::new(&COMPILED, 0, reason));
    }
    if only_runs_built(survey, id) {
        out.add(id, Constraint::OnlyCompiled, "it only runs after a build that keeps its format");
    }
    if survey.builds.reading(id).any(|build| build.reader.name != "tsc") {
        out.add(
            id,
            Constraint::Without(Construct::ImportRequire),
            "only tsc makes an import of that",
        );
    }
}

fn only_runs_built(survey: &Survey<'_>, id: ModuleId) -> bool {
    let keeps_format =
        |build: &Build| build.outputs.iter().all(|it| it.format != OutputFormat::LikeInput);
    survey.builds.reading(id).all(keeps_format)
        && survey.is_shipped_as_commonjs(id)
        && !survey.runners.runs_as_module(id)
}

fn rejected(compilation: &Compilation, keeps: bool) -> Vec<Construct> {
    use Construct::{
        ImportMeta, ImportRequire, JsonImport, NodeInterop, StringExportName, TopLevelAwait,
    };
    match compilation.effective("module").unwrap_or_default().as_str() {
        _ if !keeps || (compilation.follows_package_type() && !compilation.emits) => Vec::new(),
        "preserve" => vec![NodeInterop],
        "esnext" => vec![NodeInterop, ImportRequire],
        "es2020" | "es2022" => {
            vec![NodeInterop, ImportRequire, JsonImport, StringExportName, TopLevelAwait]
        }
        "es6" | "es2015" => vec![
            NodeInterop,
            ImportRequire,
            JsonImport,
            StringExportName,
            TopLevelAwait,
            ImportMeta,
        ],
        _ => vec![NodeInterop, JsonImport, StringExportName, TopLevelAwait, ImportMeta],
    }
}

fn obstacle(survey: &Survey<'_>, compilation: &Compilation, keeps: bool) -> Option<String> {
    let (graph, config) = (survey.graph, &compilation.config);
    let needs_flags = match keeps {
        true => compilation.follows_package_type() && compilation.emits,
        false => compilation.run.as_ref().is_some_and(|run| {
            !run.flags.files.is_empty()
                || ["module", "moduleResolution"]
                    .iter()
                    .any(|it| run.flags.options.contains_key(*it))
        }),
    };
    if needs_flags && !compilation.run.as_ref().is_some_and(|run| run.takes_flags()) {
        return Some(
            "tsc needs other options, in a command that is no script of package.json.".to_owned(),
        );
    }
    if keeps {
        let is_lost = needs_flags
            && compilation.version < FOLLOWS_BUNDLERS
            && needs_exports_maps(survey, compilation);
        return is_lost.then(|| {
            format!("{} has to go on giving CommonJS, for which TypeScript before 6 would not read the `exports` of dependencies.", config.path)
        });
    }
    if !compilation.emits {
        return None;
    }
    let manifest = &graph.package(compilation.package).manifest;
    if manifest.get("engines").is_some_and(|it| it.get("vscode").is_some()) {
        return Some("VS Code loads an extension as CommonJS.".to_owned());
    }
    if graph.version_of(compilation.package, "electron").is_some() {
        return Some("Electron loads its preload scripts as CommonJS.".to_owned());
    }
    let mut outputs = compilation.outputs(graph).into_iter();
    let (path, _) = outputs.find(|(path, id)| {
        let module = graph.module(*id);
        module.format == Format::CommonJs && graph.owner_of(path) != module.package
    })?;
    Some(format!("tsc writes {path} outside the package, where it would be taken for CommonJS."))
}

fn needs_exports_maps(survey: &Survey<'_>, compilation: &Compilation) -> bool {
    let modules = compilation.files.iter().map(|id| survey.graph.module(*id));
    let mut sites =
        modules.filter(|it| it.language != Language::JavaScript).flat_map(|it| it.sites());
    sites.any(|(_, site, target)| match (target, site.specifier.fixed()) {
        (Target::Foreign(file), Some(specifier)) => {
            package_name(specifier) != specifier || file.format == Some(Format::Module)
        }
        (_, specifier) => specifier.is_some_and(|it| it.starts_with('#')),
    })
}
