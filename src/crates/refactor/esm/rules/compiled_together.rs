//! Files that TypeScript or Babel turns into CommonJS convert together or not at all, since the
//! compiler's output takes its format from the package.
//!
//! ```ts
//! import * as db from './db';
//! sinon.stub(db, 'get');   // This file has to stay, so db.ts and the rest of the package do too.
//! ```

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::{Code, Level};
use regraft_js::graph::{ModuleId, Target};
use regraft_js::project::PackageId;
use regraft_js::syntax::Language;

use super::{Rule, Stage};
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::plan::{Fate, Plan};

pub const COMPILED: Code = Code {
    name: "compiled",
    level: Level::Left,
    meaning: "TypeScript, Babel or a bundler turns it into CommonJS, and cannot be switched \
              safely. A package's compiled files convert together or not at all",
    next_step: "Deal with what the reason names, or have the compiler emit ES modules; then migrate \
                again.",
};

pub const RULE: Rule = Rule::on_plan(Stage::Start, check).with_codes(&[COMPILED]);

fn check(plan: &mut Plan<'_>) {
    let graph = plan.graph;
    let sources: Vec<_> = graph.ids().filter(|id| is_source(plan, *id)).collect();
    let mut blockers: IndexVec<PackageId, Option<(ModuleId, String)>> =
        index_vec![None; graph.packages.len()];
    for &id in &sources {
        let blocker = &mut blockers[graph.module(id).package];
        *blocker = blocker.take().or_else(|| Some((id, why_package_stays(plan, id)?)));
    }
    for id in sources {
        if let Some((cause, why)) = &blockers[graph.module(id).package] {
            plan.stay_commonjs(id, || {
                Remark::new(&COMPILED, 0, format!("It is compiled to CommonJS, and {why}."))
                    .held_by(*cause)
            });
        }
    }
    for id in graph.ids() {
        keep_with_imports(plan, id);
    }
}

/// A hook or a compiler that reads the sources themselves would not see an import, or one that is
/// compiled to `require` would not load an ES module.
fn keep_with_imports(plan: &mut Plan<'_>, id: ModuleId) {
    let (graph, compilations) = (plan.graph, plan.survey.compilations);
    let module = graph.module(id);
    for (_, site, target) in module.sites() {
        let Some(target) = target.module().filter(|it| is_source(plan, *it)) else { continue };
        let (other, is_built) = (graph.module(target), compilations.loaded_by(id, site).is_some());
        if !module.is_compiled() && !is_built && !plan.converts(target) {
            plan.stay_commonjs(id, || {
                let reason = format!("It requires {}, which is compiled to CommonJS.", other.path);
                Remark::new(&COMPILED, 0, reason)
            });
        } else if is_source(plan, id)
            && !plan.converts(id)
            && other.package != module.package
            && (!is_built || compilations.having(id).any(|it| it.follows_package_type()))
        {
            plan.stay_commonjs(target, || {
                let reason =
                    format!("{} is still compiled to CommonJS, and imports it.", module.path);
                Remark::new(&COMPILED, 0, reason).held_by(id)
            });
        }
    }
}

fn is_source(plan: &Plan<'_>, id: ModuleId) -> bool {
    let module = plan.graph.module(id);
    module.is_compiled()
        && module.language != Language::Declarations
        && !plan.has(id, Constraint::AnyFormat)
        && module.path.extension() != "cts"
}

fn why_package_stays(plan: &Plan<'_>, id: ModuleId) -> Option<String> {
    let module = plan.graph.module(id);
    if plan.survey.can_stay_apart(id) {
        return None;
    }
    if matches!(plan.fates[id], Fate::NotSelected) {
        return Some("a package's compiled files can only convert all at once".to_owned());
    }
    let holds_back = !plan.converts(id) && !is_set_aside(plan, id) && !can_stay_alone(plan, id);
    holds_back.then(|| {
        format!(
            "{} has to stay, and a package's compiled files can only convert all at once",
            module.path
        )
    })
}

/// A fixture keeps its format under a `package.json` of its own, which tsc does not carry to its output.
fn is_set_aside(plan: &Plan<'_>, id: ModuleId) -> bool {
    let module = plan.graph.module(id);
    let is_built = plan.survey.compilations.is_emitted(id) || plan.survey.builds.reads(id);
    plan.has(id, Constraint::KeepText) && (!is_built || module.referrers.is_empty())
}

/// As `.cts`, a program that needs none of the others is no obstacle to them.
fn can_stay_alone(plan: &Plan<'_>, id: ModuleId) -> bool {
    let module = plan.graph.module(id);
    module.path.extension() == "ts"
        && !plan.keeps_path(id)
        && module.referrers.is_empty()
        && module.targets.iter().all(|it| !matches!(it, Target::Module(_) | Target::Computed))
}
