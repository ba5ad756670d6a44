//! What `package.json` offers to the package's users keeps giving them what it gives now.
//!
//! ```jsonc
//! { "main": "lib/index.js", "exports": { "./plugins/*": "./plugins/*.js" } }
//! ```

use regraft_base::edit::RelPath;
use regraft_js::graph::ModuleId;
use regraft_js::project::{Manifest, PackageId};

use super::Rule;
use super::browser_scripts::leave_as_script;
use super::built_files::expect_commonjs_at;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::conventions::is_for_development;
use crate::esm::survey::Survey;

pub const RULE: Rule = Rule::on_facts(check);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, package) in survey.packages() {
        if package.has_file {
            constrain_entries(survey, id, out);
            constrain_patterns(survey, id, out);
            constrain_browser_fields(survey, id, out);
        } else if package.manifest.get("name").is_some() {
            keep_for_the_rest_of_the_package(survey, id, out);
        }
    }
}

fn constrain_entries(survey: &Survey<'_>, id: PackageId, out: &mut Constraints) {
    let package = survey.graph.package(id);
    let manifest = &package.manifest;
    let mut entry = |path| find_entry(survey, &package.folder, path, out);
    let programs: Vec<_> = manifest.strings("bin").into_iter().filter_map(&mut entry).collect();
    let paths = [manifest.text("main").or(Some("index")), manifest.text("browser")];
    let mut entries: Vec<_> = paths.into_iter().flatten().filter_map(&mut entry).collect();
    for (target, is_exported) in
        mapped_paths(manifest).filter(|(target, _)| pattern_ends(target).is_none())
    {
        if let Some(module) = entry(target)
            && is_exported
        {
            entries.push(module);
        }
    }
    for program in programs {
        out.add(program, Constraint::Program, "it is a `bin`");
    }
    let is_implied = manifest.get("main").is_none() && manifest.get("exports").is_none();
    for entry in entries {
        out.add(entry, Constraint::Entry, "package.json names it");
        if survey.is_published(id) && !survey.is_shipped_as_commonjs(entry) {
            out.add(entry, Constraint::Public, "it is an entry of a published package");
        }
        if is_implied {
            out.add(entry, Constraint::KeepPath, "it is only the entry as index.js");
        }
    }
}

fn constrain_patterns(survey: &Survey<'_>, id: PackageId, out: &mut Constraints) {
    let graph = survey.graph;
    let package = graph.package(id);
    for (target, is_exported) in mapped_paths(&package.manifest) {
        let Some((start, end)) = pattern_ends(target) else { continue };
        for module in survey.starting_with(&package.folder, start) {
            if !graph.module(module).path.as_str().ends_with(end) {
                continue;
            }
            let why = "a pattern in package.json takes it";
            out.add(module, Constraint::Reachable, why);
            if is_exported && survey.is_published(id) && !survey.is_test(module) {
                out.add(module, Constraint::Public, why);
            }
        }
    }
}

/// The targets of `exports` and `imports`, each with whether it is among the former.
fn mapped_paths(manifest: &Manifest) -> impl Iterator<Item = (&str, bool)> {
    let of = |key| manifest.strings(key).into_iter().map(move |target| (target, key == "exports"));
    of("exports").chain(of("imports")).filter(|(target, _)| target.starts_with('.'))
}

/// What comes before and after the `*` of `./plugins/*.js`. The older `./plugins/` has no end.
fn pattern_ends(target: &str) -> Option<(&str, &str)> {
    target.split_once('*').or(target.ends_with('/').then_some((target, "")))
}

fn constrain_browser_fields(survey: &Survey<'_>, id: PackageId, out: &mut Constraints) {
    let package = survey.graph.package(id);
    let module_at = |path: &str| survey.graph.id_of(&package.folder.join(path)?);
    for script in
        ["unpkg", "jsdelivr"].iter().filter_map(|key| module_at(package.manifest.text(key)?))
    {
        leave_as_script(out, script, "package.json offers it to script tags");
    }
    // In `"browser": { "./node.js": "./web.js" }`, only the values follow a rename.
    let swaps = package.manifest.get("browser").and_then(|browser| browser.as_object());
    for module in
        swaps.into_iter().flat_map(|swaps| swaps.keys()).filter_map(|path| module_at(path))
    {
        out.add(module, Constraint::KeepPath, "it is a key of `browser` in package.json");
    }
}

/// The manifest is above the workspace, so the package's other files cannot be seen.
fn keep_for_the_rest_of_the_package(survey: &Survey<'_>, id: PackageId, out: &mut Constraints) {
    for (module, file) in survey.modules().filter(|(_, file)| file.package == id) {
        if !is_for_development(file.path.as_str()) {
            let why = "the rest of its package is outside the workspace";
            out.add(module, Constraint::RequiredUnseen, why);
            out.add(module, Constraint::KeepPath, why);
        }
    }
}

/// An entry that is yet to be built keeps its folder CommonJS.
fn find_entry(
    survey: &Survey<'_>,
    folder: &RelPath,
    path: &str,
    out: &mut Constraints,
) -> Option<ModuleId> {
    let (module, built) = survey.entry(folder, path);
    if let Some(built) = built {
        expect_commonjs_at(survey, &built, "package.json names", out);
    }
    module
}
