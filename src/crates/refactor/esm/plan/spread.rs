//! How one file's staying CommonJS, or one site's staying a `require`, holds back others.
//!
//! ```js
//! const db = require('./db');   // If this stays, on a Node that cannot `require` an ES module, db.js stays.
//! ```

use regraft_base::edit::{Code, Level, RelPath};
use regraft_js::facts::{SiteId, SiteKind, ValueKind};
use regraft_js::graph::{Module, ModuleId, Target};
use regraft_js::project::Rules;

use super::Plan;
use super::loads::Load;
use crate::esm::constraints::Constraint;
use crate::esm::findings::Remark;
use crate::esm::target::Feature;

pub const REQUIRED: Code = Code {
    name: "required",
    level: Level::Left,
    meaning: "Something goes on requiring it where `require` cannot load an ES module: in a test runner's own loader, \
              or on a Node before 20.19",
    next_step: "Convert what requires it first.",
};

impl Plan<'_> {
    pub(super) fn spread(&mut self) {
        let (graph, constraints) = (self.graph, self.constraints);
        for from in graph.ids() {
            if self.can_require_esm(from) {
                continue;
            }
            for &to in constraints.unseen_loads(from) {
                if self.converts(to) {
                    let reason = self.cannot_require(from);
                    self.stay_commonjs(to, || Remark::new(&REQUIRED, 0, reason).held_by(from));
                }
            }
        }
        let imported_duals = self.imported_duals();
        let mut queue: Vec<ModuleId> = graph.modules.indices().rev().collect();
        while let Some(id) = queue.pop() {
            for (site, facts, target) in graph.module(id).sites() {
                let is_mock = matches!(facts.kind, SiteKind::Mock(_)) && !self.ends_as_esm(id);
                if !self.requires(id, site) && !is_mock {
                    continue;
                }
                match *target {
                    Target::Module(target) if self.is_compiled_back(id, target) => {}
                    Target::Module(target) if self.converts(target) => {
                        if let Some(reason) = self.why_target_stays(id, site) {
                            // A call that is bridged is itself the cause, whatever becomes of its file.
                            let cause = (!self.converts(id)).then_some(id);
                            self.stay_commonjs(target, || {
                                Remark::new(&REQUIRED, 0, reason).held_by(cause)
                            });
                            queue.push(target);
                        }
                    }
                    Target::Foreign(_)
                        if !self.has(id, Constraint::KeepText)
                            && is_among(target, &imported_duals)
                            && !is_among(target, &self.required_duals) =>
                    {
                        self.required_duals.push(target.clone());
                    }
                    _ => {}
                }
            }
        }
    }

    /// For a site that goes on requiring a module of the workspace.
    fn why_target_stays(&self, id: ModuleId, site: SiteId) -> Option<String> {
        if !self.can_require_esm(id) {
            return Some(match self.load(id, site) {
                Load::Bridged(cause) => {
                    format!("{} There: {}", self.cannot_require(id), cause.reason)
                }
                _ => self.cannot_require(id),
            });
        }
        // Node's lexer does not follow `module.exports = require('./a')` into an ES module.
        let module = self.graph.module(id);
        let hides_names = !self.converts(id)
            && self.has(id, Constraint::Public)
            && forwards(module, site)
            && self.survey.is_selected(&module.path);
        hides_names.then(|| {
            format!(
                "{} stays CommonJS and re-exports it, which would hide its names from `import`.",
                module.path
            )
        })
    }

    /// Whether JavaScript names TypeScript as `./a.js`, where a test runner finds `a.ts` for that.
    pub fn is_left_to_runner(&self, path: &RelPath, specifier: &str) -> bool {
        let graph = self.graph;
        graph.id_of(path).is_some_and(|from| {
            let target = graph.target(graph.resolver.resolve(path, specifier, Rules::Compiler));
            self.constraints.loader(from).is_some_and(|loader| loader.compiles)
                && self.survey.is_test(from)
                && target.module().is_some_and(|it| graph.module(it).language.is_typescript())
        })
    }

    /// Whether a test runner gives `from` the same CommonJS for `target` as it does now.
    fn is_compiled_back(&self, from: ModuleId, target: ModuleId) -> bool {
        let module = self.graph.module(target);
        self.constraints.loader(from).is_some_and(|loader| loader.compiles)
            && module.language.is_typescript()
            && module.facts.exports.assignment.is_none()
    }

    /// Whether `require` can load an ES module where this file runs.
    fn can_require_esm(&self, id: ModuleId) -> bool {
        self.survey.target(id).has(Feature::RequireEsm) && self.constraints.loader(id).is_none()
    }

    fn cannot_require(&self, requirer: ModuleId) -> String {
        let runtime =
            self.constraints.loader(requirer).map_or("the target Node", |loader| loader.name);
        format!(
            "{} still requires it, and {runtime} cannot `require` an ES module.",
            self.graph.module(requirer).path
        )
    }

    /// The packages of which some file would import another copy than `require` gives.
    fn imported_duals(&self) -> Vec<Target> {
        let mut duals = Vec::new();
        for (module, loads) in self.graph.modules.iter().zip(&self.loads) {
            for (target, load) in module.targets.iter().zip(loads) {
                if load.link().is_some_and(|link| link.is_second_copy) && !is_among(target, &duals)
                {
                    duals.push(target.clone());
                }
            }
        }
        duals
    }
}

fn is_among(target: &Target, targets: &[Target]) -> bool {
    targets.iter().any(|known| known.is_same(target))
}

fn forwards(module: &Module, site: SiteId) -> bool {
    module.facts.exports.statements.iter().any(|statement| {
        statement.replaces_exports()
            && matches!(statement.value.kind, ValueKind::Require(it) if it == site)
    })
}
