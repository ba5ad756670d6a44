//! What a build writes keeps its format when the package gets `"type": "module"`.
//!
//! Its folder gets a marker. Where no script can write that, the package gets no `type`.
//!
//! ```jsonc
//! "build": "webpack", "release": "npm run build -- --mode production"
//! ```

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::facts::{Mention, Purpose};
use regraft_js::graph::ModuleId;
use regraft_js::project::script::{Word, words};
use regraft_js::project::{Format, Package, PackageId};
use regraft_js::tools::builds::{Build, Command, Output, OutputFormat};
use regraft_js::tools::{TextKind, text_kind};

use super::BUILD;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::rules::Rule;
use crate::esm::rules::generated::GENERATED;
use crate::esm::survey::Survey;
use crate::esm::survey::builds::Surveyed;

pub const COMMITTED_OUTPUT: Code = Code {
    name: "committed-output",
    level: Level::Review,
    meaning: "A build's output is committed. It goes on working, and the next build changes it",
    next_step: "Run the build and commit its output, if a check compares the two.",
};

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for surveyed in survey.builds.all() {
        let name = surveyed.build.reader.name;
        for id in committed(survey, surveyed) {
            out.leave_untouched(
                id,
                Remark::new(&GENERATED, 0, format!("It is written by {name}.")),
            );
        }
        keep_sources_of_compared_output(survey, surveyed, out);
        let package = survey.graph.package(surveyed.build.package);
        for output in with_format(survey, surveyed) {
            if let Some(why) = why_unmarkable(survey, surveyed, output) {
                let why = format!("{name} writes to {}, {why}", output.folder);
                let folder =
                    Some(output.folder.parent()).filter(|it| it.is_within(&package.folder));
                out.commonjs_folders.extend(folder.map(|folder| (folder, why.clone())));
                out.commonjs_folders.push((package.folder.clone(), why));
            }
        }
    }
}

/// Any change to a source would fail `git diff --exit-code dist`, unless someone builds again.
fn keep_sources_of_compared_output(
    survey: &Survey<'_>,
    surveyed: &Surveyed,
    out: &mut Constraints,
) {
    let is_asked_for = surveyed.files.iter().any(|id| survey.is_asked_for(*id));
    if is_asked_for || committed(survey, surveyed).is_empty() {
        return;
    }
    let Build { package, outputs, .. } = &surveyed.build;
    let folders: Vec<_> = outputs.iter().map(|it| &it.folder).collect();
    let Some(check) = comparison_of(survey, *package, &folders) else { return };
    let remark = compared(&check);
    surveyed.files.iter().for_each(|id| out.leave_untouched(*id, remark.clone()));
}

pub fn compared(check: &RelPath) -> Remark {
    let reason = format!(
        "{check} compares the committed build with a new one. Name this file with --only to convert it, and then build again."
    );
    Remark::new(&BUILD, 0, reason)
}

/// The file whose commands ask git whether the output in these folders has changed.
pub fn comparison_of(
    survey: &Survey<'_>,
    package: PackageId,
    folders: &[&RelPath],
) -> Option<RelPath> {
    let workspace = survey.graph.workspace();
    let manifest = survey.graph.package(package).folder.child("package.json");
    let compares = |line: &str| {
        let names_output = folders.iter().any(|it| line.contains(it.file_name()));
        let fails = ["--exit-code", "--quiet", "--porcelain"].iter().any(|it| line.contains(it));
        (line.contains("git diff") || line.contains("git status")) && (names_output || fails)
    };
    let has_commands =
        |path: &&RelPath| **path == manifest || matches!(text_kind(path), Some(TextKind::Commands));
    let mut files = workspace.files().filter(has_commands);
    files
        .find(|path| workspace.read(path).is_ok_and(|it| it.content.lines().any(compares)))
        .cloned()
}

fn committed(survey: &Survey<'_>, Surveyed { build, .. }: &Surveyed) -> Vec<ModuleId> {
    let graph = survey.graph;
    let modules = |output: &Output| -> Vec<_> {
        match &output.file {
            Some(file) => graph.id_of(&output.folder.child(file)).into_iter().collect(),
            None if holds_inputs(survey, &build.inputs, output) => Vec::new(),
            None => graph.inside(&output.folder).collect(),
        }
    };
    build.outputs.iter().flat_map(modules).collect()
}

fn holds_inputs(survey: &Survey<'_>, inputs: &[ModuleId], output: &Output) -> bool {
    inputs.iter().any(|id| survey.graph.module(*id).path.is_within(&output.folder))
}

/// The outputs whose meaning would change with the package's `type`.
pub fn with_format<'a>(survey: &Survey<'_>, surveyed: &'a Surveyed) -> Vec<&'a Output> {
    let Surveyed { build, loaded, .. } = surveyed;
    let package = survey.graph.package(build.package);
    let is_commonjs = package.manifest.format() == Format::CommonJs;
    let types: Vec<_> = published_types(package).collect();
    let outputs = build.outputs.iter().filter(|output| {
        let is_loaded = || loaded.iter().any(|path| output.has(path));
        let has_types = output.folder != package.folder
            && types.iter().any(|path| path.is_within(&output.folder));
        is_commonjs
            && output.format != OutputFormat::Dual
            && !is_marked_already(survey, build, output)
            && (output.is_js() || has_types)
            && (output.format != OutputFormat::Script || is_loaded())
    });
    outputs.collect()
}

/// A dual build often ends with `echo '{"type":"commonjs"}' > dist/cjs/package.json`, or with a
/// script to that effect.
fn is_marked_already(survey: &Survey<'_>, build: &Build, output: &Output) -> bool {
    let (graph, package) = (survey.graph, survey.graph.package(build.package));
    let Some(inner) = output.folder.below(&package.folder).filter(|it| !it.is_empty()) else {
        return false;
    };
    let marker = format!("{inner}/package.json");
    let marks = |text: &str| {
        text.contains(&marker) && (text.contains("commonjs") || text.contains("cjs.json"))
    };
    let runs_marking_file = |script: &str| {
        let paths = words(script).filter_map(|word| package.folder.join(word.text));
        let mut files =
            paths.filter(|it| matches!(it.extension(), "" | "sh" | "js" | "cjs" | "mjs"));
        files.any(|path| graph.workspace().read(&path).is_ok_and(|it| marks(&it.content)))
    };
    package.manifest.strings("scripts").into_iter().any(|it| marks(it) || runs_marking_file(it))
}

/// Why no script can give the output's folder a `package.json`.
fn why_unmarkable(
    survey: &Survey<'_>,
    surveyed: &Surveyed,
    output: &Output,
) -> Option<&'static str> {
    let (graph, build) = (survey.graph, &surveyed.build);
    let package = graph.package(build.package);
    let scripts = package.manifest.strings("scripts");
    let settings = || build.settings.iter().map(|it| graph.module(it.file));
    // One for a folder inside, such as `dist/esm`, is not in the way.
    let names_folder = |word: Word<'_>| {
        let path = word.path(&package.folder);
        path.is_some_and(|it| it == output.folder || it == output.folder.child("package.json"))
    };
    let is_copied = |id: &ModuleId| {
        let mut assets = graph.module(*id).sites().filter(|(_, site, _)| site.import().is_some());
        assets.any(|(.., it)| it.asset() == Some(&package.folder.child("package.json")))
    };
    let names_manifest =
        scripts.iter().any(|it| it.contains("package.json") && words(it).any(names_folder))
            || (build.reader.name == "tsc" && build.inputs.iter().any(is_copied))
            || settings().flat_map(|it| &it.facts.mentions).any(is_handled_manifest);
    let cleans = || settings().any(|it| it.text.content.to_lowercase().contains("clean"));
    let is_swapped = package.manifest.get("browser").is_some_and(|it| it.is_object());
    if output.format == OutputFormat::LikeInput && !names_manifest {
        None
    } else if output.folder.below(&package.folder).is_none_or(str::is_empty)
        || holds_inputs(survey, &build.inputs, output)
    {
        Some("which is not only for its output")
    } else if names_manifest {
        Some("and the build may put a package.json of its own there")
    } else if is_swapped || package.manifest.get("imports").is_some() {
        Some("where a package.json would hide `browser` or `imports`")
    } else if has_modules(survey, surveyed, &output.folder) && !is_ignored(survey, &output.folder) {
        Some("which holds both formats")
    } else if build.commands.is_empty()
        || build.commands.iter().any(|it| gets_arguments(package, it) || (it.watches() && cleans()))
    {
        Some("and no script can mark that as CommonJS afterwards")
    } else {
        None
    }
}

/// One that is only read gives the build a name or a version.
fn is_handled_manifest(mention: &Mention) -> bool {
    mention.path.ends_with("package.json") && mention.purpose != Purpose::ReadAsText
}

/// With `npm run build -- --watch`, the flag would go to the step that is added.
fn gets_arguments(package: &Package, command: &Command) -> bool {
    let scripts = package.manifest.get("scripts").and_then(|it| it.as_object());
    let scripts =
        || scripts.into_iter().flatten().filter_map(|(name, it)| Some((name, it.as_str()?)));
    let is_last = command.pipeline.end == command.script.trim_end().len();
    let mut names = scripts().filter(|(_, text)| is_last && **text == *command.script);
    names.any(|(name, _)| {
        let calls = [format!("run {name} -"), format!("yarn {name} -"), format!("pnpm {name} -")];
        scripts().any(|(_, text)| calls.iter().any(|call| text.contains(call)))
    })
}

/// Whether the folder gets ES modules too, which a bundler would refuse under `"type": "commonjs"`.
pub fn has_modules(survey: &Survey<'_>, surveyed: &Surveyed, folder: &RelPath) -> bool {
    let package = survey.graph.package(surveyed.build.package);
    let is_inside = |path: &str| package.folder.join(path).is_some_and(|it| it.is_within(folder));
    let mut outputs =
        survey.builds.of_package(surveyed.build.package).flat_map(|it| &it.build.outputs);
    package.manifest.text("module").is_some_and(|path| path.ends_with(".js") && is_inside(path))
        || outputs.any(|it| {
            it.format == OutputFormat::Module && it.is_js() && it.folder.is_within(folder)
        })
}

pub fn is_ignored(survey: &Survey<'_>, folder: &RelPath) -> bool {
    survey.graph.workspace().would_ignore(&folder.child("package.json"))
}

pub fn report_committed(follow_up: &mut FollowUp<'_>, surveyed: &Surveyed) {
    let plan = follow_up.plan;
    if let Some(&first) = committed(plan.survey, surveyed).first()
        && surveyed.files.iter().any(|id| plan.converts(*id))
    {
        let reason =
            "It was built from the sources as they were, and the next build will change it.";
        follow_up.report(&plan.graph.module(first).path, Remark::new(&COMMITTED_OUTPUT, 0, reason));
    }
}

fn published_types(package: &Package) -> impl Iterator<Item = RelPath> {
    let paths =
        ["types", "typings", "exports"].into_iter().flat_map(|key| package.manifest.strings(key));
    paths.filter(|it| it.ends_with(".d.ts")).filter_map(|it| package.folder.join(it))
}
