//! Output of tsc that is committed goes on working as CommonJS, under a marker, until the next
//! build replaces it and takes the marker away.
//!
//! ```jsonc
//! "build": "node -e \"fs.rmSync('lib/package.json', { force: true })\" && tsc"
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::ModuleId;
use regraft_js::project::Format;
use regraft_js::tools::builds::Command;
use regraft_js::tools::typescript::Compilation;

use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::rules::Rule;
use crate::esm::rules::compiled_together::COMPILED;
use crate::esm::survey::Survey;
use crate::esm::tools::builds::{COMMITTED_OUTPUT, compared, comparison_of};

pub const RULE: Rule = Rule::on_facts(check);

/// Each compilation that is to write ES modules over committed CommonJS, with one of those files.
fn overwriting<'a>(
    survey: &'a Survey<'_>,
    all: impl Iterator<Item = &'a Compilation>,
) -> impl Iterator<Item = (&'a Compilation, ModuleId)> {
    let graph = survey.graph;
    all.filter_map(move |compilation| {
        let is_commonjs =
            |(_, source): &(RelPath, ModuleId)| graph.module(*source).format == Format::CommonJs;
        let mut outputs = compilation.outputs(graph).into_iter().filter(is_commonjs);
        let committed = outputs.find_map(|(path, _)| graph.id_of(&path))?;
        (!survey.keeps_options(compilation)).then_some((compilation, committed))
    })
}

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (compilation, committed) in overwriting(survey, survey.compilations.all.iter()) {
        let folder = compilation.config.out_dir.as_ref();
        let is_asked_for = compilation.files.iter().any(|id| survey.is_asked_for(*id));
        let has_script = survey.compilations.of_package(compilation.package).any(|it| {
            it.emits
                && it.config.out_dir.as_ref() == folder
                && it.run.as_ref().is_some_and(|run| run.script_of == Some(it.package))
        });
        let remark = match folder.filter(|_| has_script) {
            Some(_) if is_asked_for => None,
            Some(folder) => {
                comparison_of(survey, compilation.package, &[folder]).map(|it| compared(&it))
            }
            None => {
                let path = &survey.graph.module(committed).path;
                let reason = format!(
                    "{path} is committed as CommonJS, and nothing can keep it so until the next build. Have git ignore tsc's output first."
                );
                Some(Remark::new(&COMPILED, 0, reason))
            }
        };
        if let Some(remark) = remark {
            compilation.files.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
        }
    }
}

/// The markers that the patch puts into what a compilation writes.
fn markers<'a>(
    follow_up: &'a FollowUp<'_>,
    compilation: &'a Compilation,
) -> impl Iterator<Item = RelPath> {
    let folders = follow_up.plan.layout.scopes.iter().map(|(folder, _)| folder);
    let folders = folders.filter(|it| {
        compilation
            .config
            .out_dir
            .as_ref()
            .is_some_and(|out| it.is_within(out) || out.is_within(it))
    });
    folders
        .filter(|it| follow_up.new_format(it) == Some(Format::CommonJs))
        .map(|it| it.child("package.json"))
}

pub fn remove_marker(script: &Script<'_>, text: &str) -> Option<String> {
    let survey = script.plan().survey;
    let commands = Command::all_in(text);
    let own = survey.compilations.of_package(script.package);
    let run =
        own.filter(|it| it.run.as_ref().is_some_and(|run| *run.command.script == *script.text));
    overwriting(survey, run).find_map(|(compilation, _)| {
        let program = &compilation.run.as_ref()?.command.program;
        let command = commands.iter().find(|it| it.program == *program)?;
        let markers = markers(script.follow_up, compilation);
        let inner = markers.filter_map(|it| Some(it.below(script.folder())?.to_owned()));
        let removals: Vec<_> =
            inner.map(|it| format!("fs.rmSync('{it}', {{ force: true }})")).collect();
        let (before, rest) = text.split_at(command.pipeline.start);
        (!removals.is_empty())
            .then(|| format!("{before}node -e \"{}\" && {rest}", removals.join("; ")))
    })
}

pub fn report(out: &mut FollowUp<'_>) {
    let (plan, survey) = (out.plan, out.plan.survey);
    let converted =
        survey.compilations.all.iter().filter(|it| it.files.iter().any(|id| plan.converts(*id)));
    let mut files: Vec<_> =
        overwriting(survey, converted).map(|(_, committed)| committed).collect();
    files.dedup();
    for id in files {
        let reason = "It stays CommonJS until the next build, which removes its folder's package.json. After that, the step that does so can go.";
        out.report(&plan.graph.module(id).path, Remark::new(&COMMITTED_OUTPUT, 0, reason));
    }
}
