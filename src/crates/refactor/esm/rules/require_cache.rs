//! A file that is reloaded through `require.cache` stays CommonJS: Node runs an ES module only once.
//!
//! ```js
//! delete require.cache[require.resolve('./config')];   // config.js stays
//! for (const key in require.cache) delete require.cache[key];   // all that this file loads stays
//! ```

use regraft_base::edit::{Code, Level};
use regraft_js::facts::{Form, LOAD, Pattern, Runtime, SiteKind};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::Format;

use super::Rule;
use crate::esm::constraints::{Constraint, Constraints, Reason};
use crate::esm::findings::Remark;
use crate::esm::survey::Survey;
use crate::esm::survey::importers;

pub const REQUIRE_CACHE: Code = Code {
    name: "require-cache",
    level: Level::Left,
    meaning: "It is reloaded or stubbed through `require.cache`, or may throw and be required \
              again. Node runs an ES module only once",
    next_step: "Export a function that makes or resets the state, in place of reloading or stubbing \
                the file.",
};

pub const RULE: Rule = Rule::on_facts(check).with_codes(&[REQUIRE_CACHE]);

fn check(survey: &Survey<'_>, out: &mut Constraints) {
    for (id, module) in survey.modules() {
        if let Some(reloads) = survey.reloads.get(&id) {
            let why = Reason::by(&module.path, "reloads it");
            reloads.targets().for_each(|it| out.add(it, Constraint::DefaultImported, why.clone()));
            continue;
        }
        let uses = |sweeping| {
            module.facts.runtime.iter().any(|used| used.kind == Runtime::RequireCache { sweeping })
        };
        let is_sweeping = uses(true);
        if !is_sweeping && !uses(false) {
            continue;
        }
        let names_its_keys = !is_sweeping
            && module.sites().any(|(_, site, target)| {
                !site.kind.loads() && !site.kind.is_implied() && !matches!(target, Target::Computed)
            });
        let mut reloaded = named_keys(id, module);
        reloaded.extend(if has_only_resolved_keys(module) {
            Vec::new()
        } else if names_its_keys {
            out.unseen_loads(id).to_vec()
        } else {
            possible_keys(survey, id, is_sweeping, out)
        });
        let reason = format!(
            "{} uses `require.cache`, which cannot reload or replace an ES module.",
            module.path
        );
        reloaded.retain(|it| !out.compiles_both(id, *it));
        keep_for_require(survey, reloaded, Remark::new(&REQUIRE_CACHE, 0, reason), out);
        if !names_its_keys {
            let mut passed = keys_from_importers(survey, id, is_sweeping, out);
            passed.retain(|it| !out.compiles_both(id, *it));
            let reason = format!("{} may reload it through `require.cache`.", module.path);
            keep_for_require(survey, passed, Remark::new(&REQUIRE_CACHE, 0, reason), out);
        }
    }
}

/// Whether each `require.cache[key]` has a fixed `require.resolve` for its key, or a constant that holds one.
fn has_only_resolved_keys(module: &Module) -> bool {
    let (facts, text) = (&module.facts, &*module.text.content);
    let resolved = facts
        .sites
        .iter()
        .filter(|it| it.kind == SiteKind::Resolve && it.specifier.fixed().is_some());
    let keys: Vec<&str> = resolved
        .map(|site| match site.form {
            Form::Declarator { pattern: Pattern::Name(name), .. }
                if facts.symbol(name).is_constant() =>
            {
                &*facts.symbol(name).name
            }
            _ => site.range.of(text),
        })
        .collect();
    let mut uses =
        facts.runtime.iter().filter(|it| matches!(it.kind, Runtime::RequireCache { .. }));
    uses.all(|used| {
        keys.iter().any(|key| text[used.range.end as usize..].starts_with(&format!("[{key}]")))
    })
}

/// What it calls `require.resolve` for, and itself if it has `__filename`.
fn named_keys(id: ModuleId, module: &Module) -> Vec<ModuleId> {
    let resolved = module
        .sites()
        .filter(|(_, site, _)| matches!(site.kind, SiteKind::Resolve | SiteKind::CreatedResolve));
    let names_itself =
        module.facts.runtime.iter().any(|used| matches!(used.kind, Runtime::Filename { .. }));
    resolved.filter_map(|(.., target)| target.module()).chain(names_itself.then_some(id)).collect()
}

fn possible_keys(
    survey: &Survey<'_>,
    id: ModuleId,
    is_sweeping: bool,
    out: &Constraints,
) -> Vec<ModuleId> {
    let module = survey.graph.module(id);
    // A published library that deletes one computed key is reloading its user's files, and not
    // those that it requires at its own top.
    let spares_its_imports = !is_sweeping
        && survey.graph.package(module.package).manifest.is_published()
        && !survey.is_test(id);
    let sites = module.sites().filter(|(_, site, _)| !spares_its_imports || site.routine != LOAD);
    survey.reach(
        sites
            .filter_map(|(.., target)| target.module())
            .chain(out.unseen_loads(id).iter().copied()),
    )
}

/// For a helper such as `reload(path)`, the best guess is the paths that its importers name.
fn keys_from_importers(
    survey: &Survey<'_>,
    id: ModuleId,
    is_sweeping: bool,
    out: &Constraints,
) -> Vec<ModuleId> {
    let mut passed = Vec::new();
    for importer in importers(survey.graph.module(id)) {
        passed.extend(out.unseen_loads(importer));
        let sites = survey
            .graph
            .module(importer)
            .sites()
            .filter(|(_, site, _)| is_sweeping || site.kind == SiteKind::Resolve);
        passed.extend(
            sites.filter_map(|(.., target)| target.module()).filter(|target| *target != id),
        );
    }
    if is_sweeping { survey.reach(passed) } else { passed }
}

/// Those of `modules` that are CommonJS stay so, and go on being loaded by `require`.
pub fn keep_for_require(
    survey: &Survey<'_>,
    modules: Vec<ModuleId>,
    why: Remark,
    out: &mut Constraints,
) {
    for id in modules.into_iter().filter(|id| survey.graph.module(*id).format == Format::CommonJs) {
        out.add(id, Constraint::RequireOnly, &why);
        out.stay_commonjs(id, why.clone());
    }
}
