//! c8 reads `.nycrc` and `.nycrc.json`. All other settings of nyc move to `c8` in `package.json`.
//!
//! ```jsonc
//! "nyc": { "lines": 95 }   // "c8": { "lines": 95 }
//! ```

use regraft_base::edit::{Range, RelPath};
use regraft_js::config::{Config, Value};
use regraft_js::syntax::{Language, Style};
use regraft_js::tools::coverage::{Counter, Coverage};
use serde_json::Value as Json;

use super::command::{Counterpart, counterpart};
use super::folder;
use crate::esm::follow_up::FollowUp;
use crate::esm::survey::{Survey, names_any};
use regraft_js::project::script::lines;

const READ_BY_C8: [&str; 4] = [".c8rc", ".c8rc.json", ".nycrc", ".nycrc.json"];
const LOCK_FILES: [&str; 6] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "yarn.lock",
    "pnpm-lock.yaml",
    "bun.lock",
    "bun.lockb",
];

/// Why c8 cannot have the same settings, as a clause.
pub fn obstacle(survey: &Survey<'_>, coverage: &Coverage) -> Option<String> {
    let (settings, package) = (&coverage.settings, survey.graph.package(coverage.package));
    let exists =
        |name| survey.graph.workspace().kind(package.folder.child(name).as_str()).is_some();
    let has_own = package.manifest.get("c8").is_some() || exists(".c8rc") || exists(".c8rc.json");
    // nyc skips a key that it does not know, so only these few can matter.
    let is_missing = |(name, value): &(&String, &Json)| {
        ["cwd", "ignore-class-method", "instrument", "require"].contains(&name.as_str())
            && counterpart(name, Some(&value.to_string())) == Counterpart::Missing
    };
    if settings.is_incomplete {
        Some("only running nyc's settings would tell what they are".into())
    } else if exists(".istanbul.yml") && uses(coverage, Counter::Istanbul) {
        Some("it does not read .istanbul.yml".into())
    } else if has_own && !settings.options.is_empty() {
        Some("it has settings of its own, which may differ from nyc's".into())
    } else {
        settings.options.iter().find(is_missing).map(|(name, _)| format!("it has no `{name}`"))
    }
}

fn uses(coverage: &Coverage, counter: Counter) -> bool {
    coverage.calls().any(|call| call.counter == counter)
}

/// Returns the files and packages that have lost their use, and that only a person can remove.
pub fn hand_over(out: &mut FollowUp<'_>, coverage: &Coverage) -> Vec<String> {
    let (workspace, folder) = (out.plan.graph.workspace(), folder(out.plan.survey, coverage));
    let Ok(manifest) = Config::read(workspace, &folder.child("package.json")) else {
        return Vec::new();
    };
    let mut unused = Vec::new();
    match &coverage.settings.file {
        Some(file) if !READ_BY_C8.contains(&file.file_name()) => {
            copy_to_manifest(out, coverage, &manifest);
            unused.push(file.to_string());
        }
        file => {
            let own = manifest.root.properties().into_iter().find(|it| it.name == "nyc");
            if let Some(own) = own {
                out.edit(&manifest, |editor| editor.replace(own.key, "c8"));
                extend_lists(out, coverage, &manifest, own.value);
            }
            if let Some(config) = file.as_ref().and_then(|it| Config::read(workspace, it).ok()) {
                extend_lists(out, coverage, &config, &config.root);
            }
        }
    }
    ignore_raw_counts(out, folder);
    unused.extend(drop_counters(out, coverage, &manifest));
    unused
}

fn copy_to_manifest(out: &mut FollowUp<'_>, coverage: &Coverage, manifest: &Config) {
    let mut options = coverage.settings.options.clone();
    options.retain(|name, _| name != "temp-dir" && counterpart(name, None) == Counterpart::Same);
    for (name, item) in missing_items(out, coverage) {
        options
            .get_mut(name)
            .and_then(Json::as_array_mut)
            .into_iter()
            .for_each(|it| it.push(item.into()));
    }
    let patterns =
        options.iter_mut().filter(|(name, _)| matches!(name.as_str(), "include" | "exclude"));
    for pattern in patterns.filter_map(|(_, list)| list.as_array_mut()).flatten() {
        if let Json::String(text) = pattern {
            *text = out.follow_renames(text, &manifest.path.parent(), "files");
        }
    }
    out.edit(manifest, |editor| editor.set(&manifest.root, &["c8"], options, &["scripts", "nyc"]));
}

fn extend_lists(out: &mut FollowUp<'_>, coverage: &Coverage, config: &Config, settings: &Value) {
    for (name, item) in missing_items(out, coverage) {
        if let Some(list) = settings.get(name).found().filter(|it| it.is_array()) {
            out.edit(config, |editor| editor.push(list, &[], item));
        }
    }
}

/// What nyc takes for granted in a list, and c8 does not.
fn missing_items(out: &FollowUp<'_>, coverage: &Coverage) -> Vec<(&'static str, &'static str)> {
    let (graph, options) = (out.plan.graph, &coverage.settings.options);
    let counts_all = options.get("all").is_some_and(|all| all == true)
        || coverage.calls().flat_map(|call| &call.flags).any(|flag| flag.name == "all");
    let mut modules = graph.inside(folder(out.plan.survey, coverage));
    // Declarations have no statement for nyc to miss, and many lines for c8.
    let counts_types =
        counts_all && modules.any(|id| graph.module(id).language == Language::Declarations);
    let lacks = |(name, item): &(&str, &str)| {
        let list = options.get(*name).and_then(Json::as_array);
        list.is_some_and(|list| !list.iter().any(|known| known == item))
    };
    let wanted = [("extension", ".js")].into_iter();
    wanted.chain(counts_types.then_some(("exclude", "**/*.d.ts"))).filter(lacks).collect()
}

/// nyc keeps its raw counts in `.nyc_output`, and c8 in `coverage`.
fn ignore_raw_counts(out: &mut FollowUp<'_>, folder: &RelPath) {
    let names = [".gitignore", ".npmignore", ".prettierignore"];
    for path in
        [folder, &RelPath::root()].into_iter().flat_map(|it| names.map(|name| it.child(name)))
    {
        let Ok(text) = out.plan.graph.workspace().read(&path) else { continue };
        let line_for = |name| {
            lines(&text.content).find(|(_, line)| line.trim().trim_matches(['/', '*']) == name)
        };
        if let (Some((offset, line)), None) = (line_for(".nyc_output"), line_for("coverage")) {
            let new = line.trim_end().replace(".nyc_output", "coverage");
            let newline = Style::of_layout(&text.content).newline;
            out.edits.replace(&path, Range::empty(offset), new + newline);
        }
    }
}

/// Returns those that have to stay in the manifest, as a lock file lists them too.
fn drop_counters(out: &mut FollowUp<'_>, coverage: &Coverage, manifest: &Config) -> Vec<String> {
    let (graph, survey) = (out.plan.graph, out.plan.survey);
    let Some(declared) = manifest.root.get("devDependencies").found() else { return Vec::new() };
    let folder = folder(survey, coverage);
    // The packages inside may rely on what this one installs.
    let is_shared = survey.coverage.iter().any(|other| {
        other.package != coverage.package && super::folder(survey, other).is_within(folder)
    });
    let is_locked = manifest.path.ancestors().filter_map(RelPath::new).any(|above| {
        LOCK_FILES.iter().any(|name| graph.workspace().read(&above.child(name)).is_ok())
    });
    let mut kept = Vec::new();
    for name in [Counter::Nyc, Counter::Istanbul].map(Counter::name) {
        let is_loaded = || graph.inside(folder).any(|id| names_any(graph.module(id), &[name]));
        if declared.get(name).is_absent() || is_shared || coverage.is_looked_for || is_loaded() {
            continue;
        }
        if is_locked || out.edits.config(manifest).remove(declared, name).is_err() {
            kept.push(name.to_owned());
        }
    }
    kept
}

/// `include` and `exclude` go on meaning the same files.
pub fn follow_renames(out: &mut FollowUp<'_>) {
    if out.renamed.is_empty() {
        return;
    }
    let graph = out.plan.graph;
    for (_, package) in out.plan.survey.packages() {
        let paths = READ_BY_C8.map(|name| package.folder.child(name));
        for config in paths.iter().filter_map(|it| Config::read(graph.workspace(), it).ok()) {
            let lists =
                ["include", "exclude"].into_iter().filter_map(|it| config.root.get(it).found());
            for (old, value) in lists.flat_map(Value::strings) {
                let new = out.follow_renames(old, &package.folder, "files");
                if new != old {
                    out.edit(&config, |editor| editor.replace(value, new));
                }
            }
        }
    }
}
