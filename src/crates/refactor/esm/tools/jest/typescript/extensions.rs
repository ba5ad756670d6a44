//! An import now says `./a.js` for `a.ts`, and `moduleNameMapper` leads Jest there.
//!
//! ```js
//! '^(\\.{1,2}/.*)\\.js$': ['$1.js', '$1'],   // a dependency's own ./a.js is found first
//! 'src/(.*)': '<rootDir>/src/$1',            // 'src/(.*?)(?:\\.js)?$', as it catches '../src/a.js'
//! ```

use regraft_js::config::Editor;
use regraft_js::facts::Site;
use regraft_js::graph::{Graph, Module, ModuleId};
use regraft_js::project::is_relative;
use regraft_js::tools::jest::{Jest, Mapping};
use serde_json::{Map, json};

use super::super::mocks::JEST_MOCK;
use super::is_typescript;
use super::work::Work;
use crate::esm::constraints::Constraints;
use crate::esm::findings::Remark;
use crate::esm::follow_up::FollowUp;
use crate::esm::survey::Survey;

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
        let Some(new) = respelled(graph, id, site, target.module()) else { continue };
        let is_kept = stub(old) == stub(&new)
            || (stub(&new).is_none() && is_relative(old) && new == format!("{old}.js"));
        if !is_kept || in_the_way(jest, old, &new).any(|it| widened(it).is_none()) {
            let reason =
                format!("Jest's `moduleNameMapper` might give another module for {new:?}.");
            out.stay_commonjs(id, Remark::new(&JEST_MOCK, site.range.start, reason));
        }
    }
    stubs
}

/// The specifier that a site is going to have, if it names a source.
fn respelled(graph: &Graph, id: ModuleId, site: &Site, target: Option<ModuleId>) -> Option<String> {
    let (module, other): (&Module, _) = (graph.module(id), graph.module(target?));
    let is_respelled = is_typescript(other)
        && graph.compilations.loaded_by(id, site).is_none()
        && (is_relative(site.specifier.fixed()?) || other.package == module.package);
    is_respelled.then(|| other.path.with_extension("js").relative_to(&module.path.parent()))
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

pub fn add_mapping(out: &mut FollowUp<'_>, work: &Work<'_>) {
    let (graph, run) = (out.plan.graph, work.run);
    if work.typescript.is_empty() || work.transforms().next().is_none() {
        return;
    }
    for id in work.all().filter(|_| !work.jest.mappings.is_empty()) {
        for (_, site, target) in graph.module(id).sites() {
            let Some(new) = respelled(graph, id, site, target.module()) else { continue };
            for mapping in in_the_way(work.jest, site.specifier.fixed().unwrap_or_default(), &new) {
                if let Some(((config, key), pattern)) = mapping.key.as_ref().zip(widened(mapping)) {
                    out.edit(config, |editor| editor.replace(key, pattern));
                }
            }
        }
    }
    if let Some(slot) = run.mapper_slot.as_ref().filter(|_| !run.maps_extensions()) {
        // Between a source and the output beside it, `moduleFileExtensions` goes on choosing.
        let paths = if work.has_twins { json!("$1") } else { json!(["$1.js", "$1"]) };
        let result = slot.write(&mut out.edits, Map::from_iter([(RELATIVE.to_owned(), paths)]));
        super::report(out, &run.path, result);
    }
}
