//! tsc has to take converted JavaScript as Node does, and may be too old to read all of it.
//!
//! ```jsonc
//! { "checkJs": true, "module": "commonjs" }   // "nodenext", which allows `import.meta`
//! ```

use regraft_js::config::{Config, Value};
use regraft_js::graph::ModuleId;
use regraft_js::project::arguments::arguments_of;
use regraft_js::project::script::words;
use regraft_js::project::{Tsconfig, Version};
use regraft_js::tools::typescript::{self, NODE_NEXT, REQUIRE_ESM};

use super::jsdoc;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::construct::{Construct, NOT_ACCEPTED};
use crate::esm::findings::Remark;
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::plan::{Plan, REQUIRED};
use crate::esm::rules::node_types::{NO_TYPE, undeclared};
use crate::esm::rules::{Rule, Stage};
use crate::esm::survey::Survey;
use crate::esm::survey::js_checks::Run;

pub const RULE: Rule = Rule::on_facts(check);
pub const REQUIRES: Rule = Rule::on_plan(Stage::Loads, keep_required);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for run in &survey.js_checks.runs {
        for (construct, why) in unreadable(run.version) {
            run.files.iter().for_each(|id| out.add(*id, Constraint::Without(construct), why));
        }
        if run.has_sources {
            continue;
        }
        let node_types = survey.toolchains[run.package].node_types_version;
        for (construct, why) in ill_typed(run, node_types) {
            run.checked.iter().for_each(|id| out.add(*id, Constraint::Without(construct), why));
        }
        if let Some((files, why)) = obstacle(run) {
            let remark = Remark::new(&NOT_ACCEPTED, 0, why);
            files.iter().for_each(|id| out.stay_commonjs(*id, remark.clone()));
        }
    }
    keep_inputs(survey, out);
}

fn unreadable(version: Version) -> impl Iterator<Item = (Construct, &'static str)> {
    let limits = [
        ((5, 6), Construct::StringExportName, "TypeScript before 5.6 cannot parse that"),
        ((5, 3), Construct::JsonImport, "TypeScript before 5.3 cannot parse that"),
    ];
    limits.into_iter().filter(move |(first, ..)| version < *first).map(|(_, it, why)| (it, why))
}

fn ill_typed(run: &Run, node_types: Option<Version>) -> Vec<(Construct, &'static str)> {
    let is_node16 = run.config.option("module").is_some_and(|module| module == "node16");
    let has_old_target =
        run.config.option("target").is_some_and(|it| typescript::predates_await(&it));
    let limits = [
        (node_types < Some((24, 2)), Construct::MetaMain, NO_TYPE),
        (
            is_node16 || !run.config.is_on("resolveJsonModule"),
            Construct::JsonImport,
            "tsc's options do not allow that",
        ),
        (has_old_target, Construct::TopLevelAwait, "tsc's `target` does not allow that"),
    ];
    let limits = limits.into_iter().filter(|(applies, ..)| *applies).map(|(_, it, why)| (it, why));
    undeclared(node_types).chain(limits).collect()
}

/// The files that cannot be ES modules under this run, and why.
fn obstacle(run: &Run) -> Option<(&[ModuleId], String)> {
    if let Some(defect) = &run.config.defect {
        Some((&run.checked, format!("tsc checks it, and {defect}.")))
    } else if run.config.out_dir.is_some()
        && run.config.emits_scripts()
        && run.config.emits_commonjs()
    {
        Some((&run.files, format!("{} has tsc build CommonJS from it.", run.config.path)))
    } else {
        let why = "tsc checks it, and TypeScript before 4.7 does not know Node's ES modules.";
        (run.version < NODE_NEXT).then(|| (&run.checked[..], why.to_owned()))
    }
}

/// A renamed file would drop out of the check, or be missed by `files`.
fn keep_inputs(survey: &Survey<'_>, out: &mut Constraints) {
    let (graph, followed) = (survey.graph, survey.linters.followed_strings());
    let is_followed = |run: &Run| {
        run.config.bases.iter().chain([&run.config.path]).any(|it| followed.contains_key(it))
    };
    for run in survey.js_checks.runs.iter().filter(|run| !run.is_scripted() && !is_followed(run)) {
        let is_input = run.config.inputs();
        for &id in &run.files {
            let path = &graph.module(id).path;
            if is_input(path) && !is_input(&path.with_extension("cjs")) {
                out.add(
                    id,
                    Constraint::KeepPath,
                    Reason::by(&run.config.path, "takes it by its name"),
                );
            }
        }
    }
    for config in survey.toolchains.iter().flat_map(|toolchain| &toolchain.typescript.configs) {
        let named = config.files.iter().chain(&config.include).chain(&config.exclude);
        for id in named.filter_map(|path| graph.id_of(path)) {
            // The name of a declaration file follows it.
            if survey.typings.is_type_file(id) && !graph.module(id).path.as_str().ends_with(".d.ts")
            {
                out.add(id, Constraint::KeepPath, Reason::by(&config.path, "names it"));
            }
        }
    }
}

/// To tsc, `require` of an ES module is an error or a namespace, whatever Node makes of it.
fn keep_required(plan: &mut Plan<'_>) {
    let (survey, graph) = (plan.survey, plan.graph);
    let runs = survey.js_checks.runs.iter();
    let mut pending: Vec<_> = runs.flat_map(|run| run.checked.iter().copied()).collect();
    while let Some(id) = pending.pop() {
        let Some(version) = survey.js_checks.checker_of(id) else { continue };
        let module = graph.module(id);
        let is_refused = !plan.ends_as_esm(id) && version < REQUIRE_ESM;
        let required = module.sites().filter(|(site_id, site, _)| {
            plan.requires(id, *site_id) && (is_refused || site.usage.whole)
        });
        let mut targets: Vec<_> = required.filter_map(|(.., target)| target.module()).collect();
        if is_refused {
            targets.extend(jsdoc::imports(survey, module).map(|import| import.code));
        }
        for target in targets {
            let reason = || {
                let why = format!("{} still requires it, which tsc would reject.", module.path);
                Remark::new(&REQUIRED, 0, why).held_by(Some(id))
            };
            pending.extend(plan.stay_commonjs(target, reason).then_some(target));
        }
    }
}

/// `node16` and the like follow `package.json` already, and `bundler` takes either format.
fn needs_switch(plan: &Plan<'_>, run: &Run) -> bool {
    !run.has_sources
        && run.config.needs_node_next()
        && run.checked.iter().any(|id| plan.converts(*id))
}

pub fn edit_configs(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    for run in plan.survey.js_checks.runs.iter().filter(|run| !run.is_scripted()) {
        let Ok(config) = Config::read(plan.graph.workspace(), &run.config.path) else { continue };
        follow_renames(out, &config);
        if needs_switch(plan, run) {
            let options = new_options(&run.config).collect();
            let place = ("compilerOptions", &["extends"][..]);
            out.set_options(&config, &config.root, place, options, &["module", "target"]);
        }
    }
}

fn new_options(config: &Tsconfig) -> impl Iterator<Item = (&'static str, serde_json::Value)> {
    let lacks_interop = config.options.get("esModuleInterop").is_some_and(|it| it == false);
    [
        Some(("module", "nodenext".into())),
        config.option("moduleResolution").map(|_| ("moduleResolution", "nodenext".into())),
        lacks_interop.then(|| ("esModuleInterop", true.into())),
    ]
    .into_iter()
    .flatten()
}

/// What was left out of the check stays out.
fn follow_renames(out: &mut FollowUp<'_>, config: &Config) {
    for (old, value) in config.root.get("exclude").found().into_iter().flat_map(Value::strings) {
        let new = out.follow_renames(old, &config.path.parent(), "files");
        if new != old {
            out.edit(config, |editor| editor.replace(value, new));
        }
    }
}

/// For `tsc --allowJs --checkJs --noEmit index.js`, which reads no `tsconfig.json`.
pub fn edit_flags(script: &Script<'_>, text: &str) -> Option<String> {
    let plan = script.plan();
    let mut own = plan.survey.js_checks.runs.iter().filter(|run| run.package == script.package);
    own.find(|run| run.is_scripted() && needs_switch(plan, run))?;
    let mut new = text.to_owned();
    let calls: Vec<_> = words(text).filter(|word| word.text == "tsc").collect();
    for call in calls.iter().rev() {
        let arguments = arguments_of(call, text);
        let flags = Tsconfig::of_flags(&arguments, script.folder());
        if flags.files.is_empty() || !flags.reads_javascript() || !flags.needs_node_next() {
            continue;
        }
        for pair in arguments.windows(2).rev() {
            if matches!(pair[0].text, "--module" | "-m" | "--moduleResolution") {
                new.replace_range(pair[1].range.clone(), "nodenext");
            }
        }
        if flags.option("module").is_none() {
            new.insert_str(call.range().end, " --module nodenext");
        }
    }
    Some(new)
}
