//! What finds hand-written declarations by their name: `package.json`, tsd and other declarations.
//!
//! ```jsonc
//! "types": "index.d.cts",                          // new, as index.js no longer leads to it
//! "scripts": { "test": "tsd --files index.test-d.ts" }   // tsd would take index.d.cts for the test
//! ```

use regraft_js::config::Config;
use regraft_js::graph::ModuleId;
use regraft_js::project::arguments::arguments_of;
use regraft_js::project::script::{Word, words};
use regraft_js::project::{Package, PackageId};
use regraft_js::tools::typescript::{NODE_NEXT, TypeScript};

use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::construct::NOT_ACCEPTED;
use crate::esm::findings::Remark;
use crate::esm::follow_up::{FollowUp, Script};
use crate::esm::rules::Rule;
use crate::esm::survey::Survey;
use crate::esm::survey::typings::{declarations_path, publishes_commonjs_build, script_beside};

pub const RULE: Rule = Rule::on_facts(check);

/// The first tsd with `--files`.
const TSD_FILES: (u32, u32) = (0, 25);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    let type_files: Vec<_> =
        survey.graph.ids().filter(|id| survey.typings.is_type_file(*id)).collect();
    for (id, package) in survey.packages() {
        keep_for_attw(survey, id, package, out);
        if let Some(why) = why_names_matter(survey, id, package) {
            let own = survey.modules_of(id).filter(|it| survey.typings.is_type_file(*it));
            own.for_each(|file| out.add(file, Constraint::KeepPath, why));
        }
    }
    type_files.iter().for_each(|id| keep_referenced(survey, *id, out));
    survey.packages().for_each(|(id, _)| keep_for_commonjs_build(survey, id, out));
    for id in type_files {
        if let Some(code) = script_beside(survey.graph, &survey.graph.module(id).path)
            && out.has(id, Constraint::KeepPath)
        {
            out.add(code, Constraint::KeepPath, "its declarations keep their name");
        }
    }
}

/// The types of a CommonJS build have to be CommonJS: by their name, or else by their folder.
fn keep_for_commonjs_build(survey: &Survey<'_>, package: PackageId, out: &mut Constraints) {
    if survey.typings.entries(package).is_empty() || !publishes_commonjs_build(survey, package) {
        return;
    }
    for id in survey.modules_of(package).filter(|id| !survey.is_test(*id)) {
        let path = &survey.graph.module(id).path;
        if path.as_str().ends_with(".d.ts") && out.has(id, Constraint::KeepPath) {
            let why = format!("{path} keeps its name, and has the types of a CommonJS build");
            out.commonjs_folders.push((path.parent(), why));
        }
    }
}

fn why_names_matter(survey: &Survey<'_>, id: PackageId, package: &Package) -> Option<&'static str> {
    survey.typings.entries(id).first()?;
    let tsd = survey.graph.version_of(id, "tsd");
    let is_scripted =
        || package.manifest.strings("scripts").into_iter().flat_map(words).any(|it| is_tsd(&it));
    let is_old = |typescript: &TypeScript| !typescript.is_at_least(NODE_NEXT);
    if package.manifest.get("typesVersions").is_some() {
        Some("`typesVersions` may lead to it")
    } else if is_old(&survey.toolchains[id].typescript) {
        Some("TypeScript before 4.7 only knows `.d.ts`")
    } else {
        tsd.is_some_and(|version| version < TSD_FILES || !is_scripted())
            .then_some("tsd finds its tests by that name")
    }
}

/// `/// <reference path="./index.d.ts" />`
fn keep_referenced(survey: &Survey<'_>, id: ModuleId, out: &mut Constraints) {
    let module = survey.graph.module(id);
    let comments = module.facts.comments.iter().map(|comment| comment.of(&module.text.content));
    let named = comments.filter(|text| text.starts_with("///")).flat_map(words);
    for word in named.filter(|word| word.previous == "path") {
        if let Some(target) = module.path.sibling(word.text).and_then(|it| survey.graph.id_of(&it))
        {
            out.add(target, Constraint::KeepPath, Reason::by(&module.path, "refers to it"));
        }
    }
}

/// Unless it is told that the package is for `import` alone, attw fails an ES module entry.
fn keep_for_attw(survey: &Survey<'_>, id: PackageId, package: &Package, out: &mut Constraints) {
    let scripts = package.manifest.strings("scripts");
    let Some(script) = scripts.iter().find(|it| words(it).any(|word| word.text == "attw")) else {
        return;
    };
    let settings = survey.graph.workspace().read(&package.folder.child(".attw.json"));
    let texts = [*script, settings.map_or("", |text| &*text.content)];
    if texts.iter().any(|text| text.contains("esm-only") || text.contains("cjs-resolves-to-esm")) {
        return;
    }
    let reason =
        "attw fails an entry that is only an ES module, unless it has `--profile esm-only`.";
    for module in survey.modules_of(id) {
        if out.has(module, Constraint::Entry) {
            out.stay_commonjs(module, Remark::new(&NOT_ACCEPTED, 0, reason));
            out.add(module, Constraint::KeepPath, "attw would take a stand-in for an ES module");
        }
    }
}

fn is_tsd(word: &Word<'_>) -> bool {
    word.text == "tsd" && (word.starts_command() || word.previous == "npx")
}

/// tsd works out its tests from a name that ends in `.d.ts`. With any other, it passes without them.
pub fn name_tests_for_tsd(script: &Script<'_>, text: &str) -> Option<String> {
    let (plan, folder) = (script.plan(), script.folder());
    let entry = *plan.survey.typings.entries(script.package).first()?;
    let old = &plan.graph.module(entry).path;
    let word = words(text).find(is_tsd).filter(|_| plan.layout.paths[entry] != *old)?;
    let arguments = arguments_of(&word, text);
    if arguments.iter().any(|it| matches!(it.as_option(), Some(("files" | "f", _)))) {
        return None;
    }
    let beside = format!("{}.test-d.ts", old.below(folder)?.strip_suffix(".d.ts")?);
    let files = if plan.graph.id_of(&folder.join(&beside)?).is_some() {
        beside
    } else {
        let settings = plan.graph.package(script.package).manifest.get("tsd");
        let tests = settings.and_then(|it| it.get("directory")?.as_str()).unwrap_or("test-d");
        format!("\"{}/**/*.ts\"", tests.trim_end_matches('/'))
    };
    let (start, rest) = text.split_at(arguments.last().map_or(word.range().end, |it| it.range.end));
    Some(format!("{start} --files {files}{rest}"))
}

/// `"include": ["index.d.ts"]`, and `"paths": { "parse": ["../../index.d.ts"] }`
pub fn follow_in_tsconfigs(out: &mut FollowUp<'_>) {
    let survey = out.plan.survey;
    for tsconfig in survey.toolchains.iter().flat_map(|it| &it.typescript.configs) {
        let Ok(config) = Config::read(survey.graph.workspace(), &tsconfig.path) else { continue };
        let options = config.root.get("compilerOptions");
        let base = config.path.sibling(options.get("baseUrl").as_str().unwrap_or("."));
        let inputs = ["files", "include", "exclude"]
            .map(|key| Some(config.path.parent()).zip(config.root.get(key).found()));
        for (folder, paths) in
            inputs.into_iter().chain([base.zip(options.get("paths").found())]).flatten()
        {
            for (old, value) in paths.strings().into_iter().filter(|(it, _)| it.ends_with(".d.ts"))
            {
                let new = out.follow_renames(old, &folder, "files");
                if new != old {
                    out.edit(&config, |editor| editor.replace(value, new));
                }
            }
        }
    }
}

/// Declarations that were found beside `main` have to be named once the two part ways.
pub fn name_in_manifests(out: &mut FollowUp<'_>) {
    let plan = out.plan;
    for (id, package) in plan.survey.packages() {
        let typings = &plan.survey.typings;
        let Some(&entry) = typings.entries(id).first() else { continue };
        let (old, new) = (&plan.graph.module(entry).path, &plan.layout.paths[entry]);
        let is_beside = typings.described_by(entry).is_none_or(|code| {
            declarations_path(&plan.layout.paths[code]).as_ref() == Some(new)
                && !plan.layout.stand_ins.contains(&code)
        });
        let key = ["types", "typings"].into_iter().find(|key| package.manifest.get(key).is_some());
        // A path that is written in full has followed the rename already.
        let is_needed = match key.and_then(|key| package.manifest.text(key)) {
            Some(written) => old != new && !written.ends_with(".d.ts"),
            None => !is_beside && (old != new || script_beside(plan.graph, old).is_some()),
        };
        if is_needed
            && let Some(path) = new.below(&package.folder)
            && let Ok(config) =
                Config::read(plan.graph.workspace(), &package.folder.child("package.json"))
        {
            let key = [key.unwrap_or("types")];
            out.edit(&config, |editor| editor.set(&config.root, &key, path, &["main"]));
        }
    }
}
