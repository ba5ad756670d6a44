//! An import now says `./a.js` for `a.ts`, and `moduleNameMapper` leads Jest there.
//!
//! ```js
//! '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1'],   // a dependency's own ./a.js is found first
//! 'src/(.*)': '<rootDir>/src/$1',            // 'src/(.*?)(?:\\.js)?$', as it catches '../src/a.js'
//! ```

use std::collections::BTreeMap;

use regraft_base::edit::RelPath;
use regraft_js::config::Editor;
use regraft_js::facts::Site;
use regraft_js::graph::ModuleId;
use regraft_js::project::{is_relative, package_name};
use regraft_js::tools::jest::{Jest, Mapping, Role, Run};
use serde_json::{Map, Value as Json, json};

use super::super::mocks::JEST_MOCK;
use super::is_typescript;
use super::work::Work;
use crate::esm::constraints::{Constraint, Constraints};
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::survey::Survey;
use crate::esm::tools::path_aliases::{self, is_by_name};

const RELATIVE: &str = r"^(\.{1,2}/.*)\.js$";

pub fn check(work: &Work<'_>) -> Result<(), String> {
    let can_map = work.run.maps_extensions() || work.run.mapper_slot.is_some();
    can_map.then_some(()).ok_or_else(|| format!("{} cannot be given a mapping", work.run.path))
}

/// Keeps a TypeScript file if a mapping would give it another module than now, and returns the stubs that it gets.
pub fn follow(
    survey: &Survey<'_>,
    jest: &Jest,
    id: ModuleId,
    out: &mut Constraints,
) -> Vec<ModuleId> {
    let (graph, module) = (survey.graph, survey.graph.module(id));
    let mut stubs = Vec::new();
    for (_, site, target) in module.sites().filter(|_| !jest.mappings.is_empty()) {
        let Some(old) = site.specifier.fixed() else { continue };
        let stub = |specifier: &str| {
            let resolved = jest.mapping_for(specifier)?.resolve(graph, &module.path, specifier);
            graph.target(resolved).module().filter(|it| Some(*it) != target.module())
        };
        stubs.extend(stub(old));
        let Some(new) = target.module().and_then(|it| respelled(survey, out, id, site, it)) else {
            continue;
        };
        let is_kept = stub(old) == stub(&new) || new == format!("{old}.js");
        if !is_kept || in_the_way(jest, old, &new).any(|it| widened(it).is_none()) {
            let reason =
                format!("Jest's `moduleNameMapper` might give another module for {new:?}.");
            out.stay_commonjs(id, Remark::new(&JEST_MOCK, site.range.start, reason));
        }
    }
    stubs
}

/// The specifier that a site is going to have, if it names a source or its output.
fn respelled(
    survey: &Survey<'_>,
    marks: &Constraints,
    id: ModuleId,
    site: &Site,
    target: ModuleId,
) -> Option<String> {
    let (graph, old) = (survey.graph, site.specifier.fixed()?);
    let (module, other) = (graph.module(id), graph.module(target));
    if !is_typescript(other) {
        return None;
    }
    if let Some(output) = graph.compilations.loaded_by(id, site) {
        let is_completed = is_relative(old) || old != package_name(old);
        return path_aliases::completed(old, &output.path).next().filter(|_| is_completed);
    }
    let keeps_alias =
        marks.has(id, Constraint::KeepAliases) && !is_by_name(graph, module, old, &other.path);
    let by_alias = keeps_alias.then(|| path_aliases::spell_out(survey, id, old, &other.path));
    let relative = || other.path.with_extension("js").relative_to(&module.path.parent());
    by_alias
        .flatten()
        .or_else(|| (is_relative(old) || other.package == module.package).then(relative))
}

/// The mappings that would pass the new extension on, or stop matching because of it.
fn in_the_way<'a>(jest: &'a Jest, old: &str, new: &str) -> impl Iterator<Item = &'a Mapping> {
    let gains_extension = new.strip_suffix(".js") == Some(old);
    jest.mappings.iter().filter(move |it| {
        it.keeps_extension(new)
            || (gains_extension && it.pattern.is_match(old) && !it.pattern.is_match(new))
    })
}

/// The pattern that does the same with and without `.js`, if it can be written.
fn widened(mapping: &Mapping) -> Option<String> {
    let (pattern, (config, key)) = (mapping.pattern.as_str(), mapping.key.as_ref()?);
    let start = pattern.trim_end_matches('$');
    let start = match start.strip_suffix(')').filter(|it| it.ends_with(['*', '+'])) {
        Some(wildcard) => format!("{wildcard}?)"),
        None => Some(start).filter(|it| *it != pattern && !it.contains('|'))?.to_owned(),
    };
    let pattern = format!(r"{start}(?:\.js)?$");
    Editor::new(config).replace(key, &*pattern).ok().map(|()| pattern)
}

/// Whether an alias can be made to find `a.ts` for `@/a.js`. No mapping applies to a global setup.
pub fn can_keep_aliases(jest: &Jest) -> bool {
    let searches = |run: &Run| {
        ["moduleDirectories", "modulePaths"].iter().any(|it| !run.strings(it).is_empty())
    };
    let has_hook = jest.named.iter().any(|it| it.role == Role::Hook && it.path.extension() == "ts");
    let can_map = |run: &Run| has_own_mapper(run) || (run.mapper.is_known() && !searches(run));
    !has_hook && jest.runs.iter().all(can_map)
}

/// In a shared base, `<rootDir>` would stand for several folders.
fn has_own_mapper(run: &Run) -> bool {
    run.mapper_slot.as_ref().is_some_and(|slot| *slot.identity().0 == run.path)
}

/// `^@/(.*)\.js$` and `<rootDir>/src/$1`, for `@/db/users.js` and src/db/users.ts.
fn alias_mapping(specifier: &str, file: &RelPath, root: &RelPath) -> Option<(String, Json)> {
    let (specifier, file) =
        (specifier.strip_suffix(".js")?, file.with_extension("js").relative_to(root));
    let path = format!("<rootDir>/{}", file.trim_start_matches("./").strip_suffix(".js")?);
    let mut ends = specifier.match_indices('/').map(|(at, _)| specifier.split_at(at + 1));
    let shared = ends.find_map(|(start, end)| {
        Some((start, path.strip_suffix(end).filter(|it| it.ends_with('/'))?))
    });
    Some(match shared {
        Some((start, folder)) => {
            (format!(r"^{}(.*)\.js$", escape(start)), format!("{folder}$1").into())
        }
        None => (format!(r"^{}\.js$", escape(specifier)), path.into()),
    })
}

fn escape(text: &str) -> String {
    text.replace('.', r"\.").replace('$', r"\$")
}

pub fn add_mappings(out: &mut FollowUp<'_>, work: &Work<'_>) {
    let (plan, jest, run) = (out.plan, work.jest, work.run);
    if work.typescript.is_empty() || work.transforms().next().is_none() {
        return;
    }
    let mut aliases = BTreeMap::new();
    for id in work.typescript.iter().chain(&work.javascript).copied() {
        for (_, site, target) in plan.graph.module(id).sites() {
            let old = site.specifier.fixed().unwrap_or_default();
            let Some(target) = target.module() else { continue };
            let Some(new) = respelled(plan.survey, plan.constraints, id, site, target) else {
                continue;
            };
            for mapping in in_the_way(jest, old, &new) {
                if let Some(((config, key), pattern)) = mapping.key.as_ref().zip(widened(mapping)) {
                    out.edit(config, |editor| editor.replace(key, pattern));
                }
            }
            let is_alias =
                !is_relative(&new) && plan.graph.compilations.loaded_by(id, site).is_none();
            if is_alias && has_own_mapper(run) && !run.maps(old) {
                aliases.extend(alias_mapping(&new, &plan.graph.module(target).path, &run.root));
            }
        }
    }
    // The longer of two patterns with one start has to come first.
    let mut new: Map<_, _> = aliases.into_iter().rev().collect();
    if !run.maps_extensions() {
        // Between a source and the output beside it, `moduleFileExtensions` goes on choosing.
        let paths = if work.has_twins { json!("$1") } else { json!(["$1.js", "$1"]) };
        new.insert(RELATIVE.to_owned(), paths);
    }
    if let Some(slot) = &run.mapper_slot {
        let result = slot.write(&mut out.edits, new);
        super::report(out, &run.path, result);
    }
}
