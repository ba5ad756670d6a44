//! Writes each option where it takes effect: in a base that all its heirs agree with, in a
//! project's own tsconfig, or on a command line.
//!
//! ```text
//! tsconfig.base.json    "module": "nodenext"
//! tsc --module commonjs   tsc --module nodenext
//! ```

use regraft_base::edit::RelPath;
use regraft_js::config::Config;
use regraft_js::project::Tsconfig;
use regraft_js::project::arguments::{Argument, arguments_of};
use regraft_js::tools::typescript::{Compilation, Run};
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::options::{Course, changes};
use crate::esm::follow_up::{FollowUp, Script};

type Options = Vec<(&'static str, String)>;

pub fn edit_configs(out: &mut FollowUp<'_>) {
    if !out.outcomes.iter().any(|it| it.converts_typescript) {
        return;
    }
    let compilations = out.plan.survey.compilations;
    let projects = compilations.all.iter().filter(|it| it.run.is_none() && !it.files.is_empty());
    let projects: FxHashMap<_, _> =
        projects.map(|it| (&it.config.path, (it, Course::of(out, it)))).collect();
    let mut configs: Vec<_> = compilations.configs.values().collect();
    configs.sort_by_key(|it| it.bases.len());
    let mut edited: FxHashMap<&RelPath, Options> = FxHashMap::default();
    for tsconfig in configs {
        let written = |name: &str| {
            let mut files = tsconfig.files_that_decide(name).filter_map(|path| edited.get(path));
            files.find_map(|options| value_of(options, name)).or_else(|| tsconfig.option(name))
        };
        let Ok(config) = Config::read(out.plan.graph.workspace(), &tsconfig.path) else { continue };
        let options = match projects.get(&tsconfig.path) {
            Some((compilation, _)) => changes(out, compilation, &written),
            None => of_base(
                &config,
                projects.values().filter(|(it, _)| it.config.bases.contains(&tsconfig.path)),
            ),
        };
        if config.root.is_object() && tsconfig.defect.is_none() {
            let values = options.iter().map(|(name, value)| (*name, as_json(value))).collect();
            out.set_options(
                &config,
                &config.root,
                ("compilerOptions", &["extends"]),
                values,
                &["module", "moduleResolution", "target"],
            );
            edited.insert(&tsconfig.path, options);
        }
    }
}

/// A base switches if all its CommonJS heirs do, and no heir is to be left alone.
fn of_base<'a>(
    base: &Config,
    heirs: impl Iterator<Item = &'a (&'a Compilation, Course)>,
) -> Options {
    let mut courses = heirs
        .filter(|(it, course)| it.is_commonjs() || *course == Course::Untouched)
        .map(|(_, course)| *course)
        .peekable();
    let option = |name| base.root.get("compilerOptions").get(name);
    let is_commonjs =
        option("module").as_str().is_some_and(|it| it.eq_ignore_ascii_case("commonjs"));
    if !is_commonjs || courses.peek().is_none() || courses.any(|it| it != Course::Switches) {
        return Vec::new();
    }
    let resolution = option("moduleResolution").found().map(|_| "moduleResolution");
    ["module"].into_iter().chain(resolution).map(|name| (name, "nodenext".to_owned())).collect()
}

fn value_of(options: &Options, name: &str) -> Option<String> {
    options.iter().find(|(known, _)| *known == name).map(|(_, value)| value.clone())
}

fn as_json(value: &str) -> Json {
    value.parse::<bool>().map_or_else(|_| value.into(), Json::Bool)
}

pub fn edit_flags(script: &Script<'_>, text: &str) -> String {
    let mut new = text.to_owned();
    let calls: Vec<_> = Run::calls_in(text).collect();
    for call in calls.iter().rev() {
        let arguments = arguments_of(call, text);
        let Some(compilation) = run_by(script, &arguments) else { continue };
        let mut edits = Vec::new();
        for (name, value) in flag_changes(script.follow_up, compilation) {
            let is_flag = |it: &Argument<'_>| {
                it.as_option()
                    .is_some_and(|(flag, _)| flag == name || (flag, name) == ("m", "module"))
            };
            let end = arguments.last().map_or(call.range().end, |it| it.range.end);
            edits.push(match arguments.windows(2).find(|pair| is_flag(&pair[0])) {
                Some(pair) => (pair[1].range.clone(), value),
                None if value == "true" => (end..end, format!(" --{name}")),
                None => (end..end, format!(" --{name} {value}")),
            });
        }
        edits.sort_by_key(|(range, _)| range.start);
        edits.into_iter().rev().for_each(|(range, text)| new.replace_range(range, &text));
    }
    new
}

fn run_by<'a>(script: &Script<'a>, arguments: &[Argument<'_>]) -> Option<&'a Compilation> {
    let flags = Tsconfig::of_flags(arguments, script.folder());
    script.plan().survey.compilations.of_package(script.package).find(|compilation| {
        let is_this = |run: &Run| {
            run.flags.options == flags.options
                && run.flags.files == flags.files
                && run.takes_flags()
        };
        compilation.run.as_ref().is_some_and(is_this)
    })
}

/// Its tsconfig is edited to suit itself, and the flags make up the rest.
fn flag_changes(follow_up: &FollowUp<'_>, compilation: &Compilation) -> Options {
    let mut own = follow_up.plan.survey.compilations.of_package(compilation.package);
    let project = own.find(|it| it.run.is_none() && it.config.path == compilation.config.path);
    let in_file = project
        .map(|it| changes(follow_up, it, &|name| it.config.option(name)))
        .unwrap_or_default();
    let written = |name: &str| {
        let flag = compilation.run.as_ref().and_then(|run| run.flags.option(name));
        flag.or_else(|| value_of(&in_file, name)).or_else(|| compilation.config.option(name))
    };
    changes(follow_up, compilation, &written)
}
