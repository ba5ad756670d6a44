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
use regraft_js::tools::typescript::NODE_NEXT;

use super::{Rule, Stage};
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::plan::{Fate, Plan};
use crate::esm::survey::imports;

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
    let mut blockers: IndexVec<PackageId, Option<String>> = index_vec![None; graph.packages.len()];
    for &id in &sources {
        let blocker = &mut blockers[graph.module(id).package];
        *blocker = blocker.take().or_else(|| why_package_stays(plan, id));
    }
    for id in sources {
        if let Some(why) = &blockers[graph.module(id).package] {
            plan.stay_commonjs(id, || {
                Remark::new(&COMPILED, 0, format!("It is compiled to CommonJS, and {why}."))
            });
        }
    }
    // Only a hook or a bundler can load such a file, and it would not see an import.
    for (id, module) in graph.modules.iter_enumerated().filter(|(_, it)| !it.is_compiled()) {
        if let Some(target) = imports(module).find(|it| is_source(plan, *it) && !plan.converts(*it))
        {
            let path = &graph.module(target).path;
            plan.stay_commonjs(id, || {
                Remark::new(
                    &COMPILED,
                    0,
                    format!("It requires {path}, which is compiled to CommonJS."),
                )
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
    let (module, typescript) = (plan.graph.module(id), &plan.survey.toolchain(id).typescript);
    if module.language.is_typescript() {
        if !typescript.is_at_least(NODE_NEXT) {
            return Some("TypeScript before 4.7 cannot emit ES modules for Node".to_owned());
        }
        if let Some(folder) =
            typescript.output_folders.iter().find(|it| !plan.graph.inside(it).is_empty())
        {
            return Some(format!(
                "its CommonJS output is committed in {folder}; remove or ignore that folder first"
            ));
        }
    }
    if matches!(plan.fates[id], Fate::NotSelected) {
        return Some("a package's compiled files can only convert all at once".to_owned());
    }
    let holds_back =
        !plan.converts(id) && !plan.has(id, Constraint::KeepText) && !can_stay_alone(plan, id);
    holds_back.then(|| {
        format!(
            "{} has to stay, and a package's compiled files can only convert all at once",
            module.path
        )
    })
}

/// As `.cts`, a program that needs none of the others is no obstacle to them.
fn can_stay_alone(plan: &Plan<'_>, id: ModuleId) -> bool {
    let module = plan.graph.module(id);
    module.path.extension() == "ts"
        && !plan.keeps_path(id)
        && module.referrers.is_empty()
        && module.targets.iter().all(|it| !matches!(it, Target::Module(_) | Target::Computed))
}
