//! The effects of running each function and of loading each module, across files.
//!
//! The *footprint* of some code is its own effects and those of all that it calls or loads:
//!
//! ```js
//! exports.start = () => log.write('up');   // a.js: has the effects of `write` in log.js
//! require('./a').start();                  // b.js: so loading b.js has them too
//! ```
//!
//! Calls are followed by name. That misses a function that travels as a value, and takes all
//! functions of one name in a file for one.

use indexmap::IndexSet;
use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::components::components;
use super::{Graph, Module, ModuleId, Target};
use crate::facts::builtins::{self, starts_work};
use crate::facts::effects::{Effects, Resources};
use crate::facts::{Form, ImportUse, LOAD, MAIN, RoutineId, Site, SiteKind, Step, ValueKind};
use crate::project::package_name;

/// Re-exports are followed through this many files.
const MAX_HOPS: usize = 8;

oxc_index::define_index_type! {
    /// A routine of some module, or the loading of a module with all that it loads.
    struct Node = u32;
}

pub struct Footprints<'a> {
    graph: &'a Graph,
    /// Each module has a node for each routine, and then one for loading it with all that it loads.
    first_node: Vec<Node>,
    /// The state of each module that has any: variables that its functions or its importers change.
    state: IndexVec<ModuleId, Resources>,
    /// The modules whose exports an importer replaces or lends out.
    patched: IndexVec<ModuleId, bool>,
    /// An index into `footprints`. Most nodes have the same one as many others.
    footprint_of: IndexVec<Node, u32>,
    footprints: IndexSet<Footprint, FxBuildHasher>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Footprint {
    effects: Effects,
    /// Writes such as `if (!cache) cache = load()`, which count only when the call is made for its
    /// effects: `warmUp();`.
    guarded: Resources,
}

impl Footprint {
    fn add(&mut self, other: Self, discarded: bool) {
        self.effects |= other.effects;
        self.guarded = self.guarded.and(other.guarded);
        if discarded {
            self.effects |= Effects::writing(other.guarded);
        }
    }
}

impl<'a> Footprints<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut first_node = vec![Node::new(0)];
        for module in &graph.modules {
            first_node.push(first_node[first_node.len() - 1] + module.facts.routines.len() + 1);
        }
        let node_count = first_node[graph.modules.len()].index();
        let mut this = Self {
            graph,
            first_node,
            state: IndexVec::new(),
            patched: index_vec![false; graph.modules.len()],
            footprint_of: index_vec![0; node_count],
            footprints: IndexSet::from_iter([Footprint::default()]),
        };
        this.find_state();
        let roots = graph.ids().map(|id| this.tree_node(id));
        let successors = |node| this.expand(node).1.into_iter().map(|(next, _)| next).collect();
        for component in components(node_count, roots, successors) {
            let mut total = Footprint::default();
            for &node in &component {
                let (own, edges) = this.expand(node);
                total.add(own, false);
                for (next, discarded) in edges {
                    total.add(this.of_node(next), discarded);
                }
            }
            // Nothing can see a module set up its own state.
            if let (&[_], (module, LOAD)) = (&component[..], this.locate(component[0])) {
                let own = this.state[module];
                let Effects { reads, writes } = total.effects;
                total = Footprint {
                    effects: Effects { reads: reads.without(own), writes: writes.without(own) },
                    guarded: Resources::NONE,
                };
            }
            let index = this.footprints.insert_full(total).0 as u32;
            component.iter().for_each(|node| this.footprint_of[*node] = index);
        }
        this
    }

    /// Loading the module and everything that it loads.
    pub fn of_tree(&self, module: ModuleId) -> Effects {
        self.of_node(self.tree_node(module)).effects
    }

    /// Running the module's top-level code, but for its `require` calls.
    pub fn of_body(&self, module: ModuleId) -> Effects {
        self.of_node(self.node(module, LOAD)).effects
    }

    /// One step of the module's top-level code.
    pub fn of_step(&self, module: ModuleId, step: &Step) -> Effects {
        let (mut total, edge) = self.expand_step(module, step);
        if let Some((next, discarded)) = edge {
            total.add(self.of_node(next), discarded);
        }
        total.effects
    }

    /// Loading a site's target for the first time.
    pub fn of_site(&self, site: &Site, target: &Target) -> Effects {
        match target {
            Target::Module(id) => self.of_tree(*id),
            _ => effects_of_loading(site, target),
        }
    }

    /// The routines that may run while `module` loads, as far as they lie in modules that `admit` accepts.
    pub fn run_while_loading(
        &self,
        module: ModuleId,
        admit: impl Fn(ModuleId) -> bool,
    ) -> Vec<(ModuleId, RoutineId)> {
        let mut found = vec![(module, LOAD)];
        let mut seen = FxHashSet::from_iter(found.clone());
        let mut next = 0;
        while let Some(&(module, routine)) = found.get(next) {
            next += 1;
            let steps = self.graph.module(module).facts.routine(routine).steps.iter();
            let callees = steps
                .filter_map(|(_, step)| self.expand_step(module, step).1)
                .map(|(node, _)| self.locate(node));
            found.extend(callees.filter(|callee| admit(callee.0) && seen.insert(*callee)));
        }
        found
    }

    /// The routine that calling `name` of a module runs.
    pub fn callee(&self, mut module: ModuleId, name: &str) -> Option<(ModuleId, RoutineId)> {
        for _ in 0..MAX_HOPS {
            let file = self.graph.module(module);
            if let Some(routine) = file.facts.routine_named(name) {
                return Some((module, routine));
            }
            module = passed_on(file)?;
        }
        None
    }

    fn of_node(&self, node: Node) -> Footprint {
        self.footprints[self.footprint_of[node] as usize]
    }

    fn node(&self, module: ModuleId, routine: RoutineId) -> Node {
        self.first_node[module.index()] + routine.index()
    }

    /// The node for loading `module` with all that it loads.
    fn tree_node(&self, module: ModuleId) -> Node {
        self.first_node[module.index() + 1] - 1
    }

    fn locate(&self, node: Node) -> (ModuleId, RoutineId) {
        let module = self.first_node.partition_point(|first| *first <= node) - 1;
        (ModuleId::new(module), RoutineId::new((node - self.first_node[module]).index()))
    }

    fn find_state(&mut self) {
        let mut state = index_vec![Resources::NONE; self.graph.modules.len()];
        for (id, module) in self.graph.ids().zip(&self.graph.modules) {
            for (_, step) in module.facts.routines.iter().flat_map(|routine| &routine.steps) {
                let changed = match step {
                    Step::ChangeState { .. } => Some(id),
                    Step::Use { site, how, .. } => {
                        let target = module.site(*site).1.module();
                        let changed = target.filter(|target| self.changes(*target, how));
                        if !matches!(how, ImportUse::Call { .. })
                            && let Some(target) = changed
                        {
                            self.patched[target] = true;
                        }
                        changed
                    }
                    _ => None,
                };
                if let Some(changed) = changed.filter(|changed| state[*changed].is_empty()) {
                    state[changed] = Resources::named(self.graph.module(changed).path.as_str());
                }
            }
        }
        self.state = state;
    }

    /// Whether a use changes the module by other means than its own functions, as `db.ready = true`
    /// and `db.rows.push(row)` do.
    fn changes(&self, target: ModuleId, how: &ImportUse) -> bool {
        match how {
            ImportUse::Read | ImportUse::CallOnResult { .. } => false,
            ImportUse::Write | ImportUse::Lend => true,
            // A module that is a function is handed over to be called: `app.use(logger)`.
            ImportUse::Pass { is_keyed } => *is_keyed || self.callee(target, MAIN).is_none(),
            ImportUse::Call { method, discarded, .. } => {
                let name = method.as_deref().unwrap_or(MAIN);
                (*discarded || crate::facts::is_mutating_method(name))
                    && self.callee(target, name).is_none()
            }
        }
    }

    /// What a node does itself, and the nodes that it runs, each with whether the result is dropped.
    fn expand(&self, node: Node) -> (Footprint, Vec<(Node, bool)>) {
        let (id, mut routine) = self.locate(node);
        let module = self.graph.module(id);
        let (mut own, mut edges) = (Footprint::default(), Vec::new());
        if node == self.tree_node(id) {
            routine = LOAD;
            own.effects.reads = Resources::LOADER;
            edges.push((self.node(id, LOAD), false));
        } else {
            own.effects.reads = self.state[id];
            for (_, step) in &module.facts.routine(routine).steps {
                let (footprint, edge) = self.expand_step(id, step);
                own.add(footprint, false);
                edges.extend(edge);
            }
            if routine == LOAD {
                return (own, edges);
            }
        }
        let loads = |site: &Site| {
            site.routine == routine && site.kind.loads() && site.kind != SiteKind::DynamicImport
        };
        for (_, site, target) in module.sites().filter(|(_, site, _)| loads(site)) {
            match target {
                Target::Module(target) => edges.push((self.tree_node(*target), false)),
                _ => own.effects |= effects_of_loading(site, target),
            }
        }
        (own, edges)
    }

    fn expand_step(&self, id: ModuleId, step: &Step) -> (Footprint, Option<(Node, bool)>) {
        let plain = |effects| Footprint { effects, guarded: Resources::NONE };
        let state = self.state[id];
        let (site, member, how) = match step {
            Step::Effect(effects) => return (plain(*effects), None),
            Step::ChangeState { guarded: true } => {
                return (Footprint { guarded: state, ..Footprint::default() }, None);
            }
            Step::ChangeState { guarded: false } => return (plain(Effects::writing(state)), None),
            Step::Run { routine, discarded } => {
                return (Footprint::default(), Some((self.node(id, *routine), *discarded)));
            }
            Step::Use { site, member, how } => (*site, member, how),
        };
        let (site, target) = self.graph.module(id).site(site);
        let Target::Module(target) = *target else {
            return (plain(effects_of_use(site, target, how)), None);
        };
        // `const get = db.get` does not yet look at the state that `get` will work on.
        let facts = &self.graph.module(target).facts;
        let is_function = |name: &str| {
            facts.routine_named(name).is_some_and(|routine| facts.routine(routine).is_function)
        };
        let is_idle = *how == ImportUse::Read
            && !self.patched[target]
            && member.as_deref().is_some_and(is_function);
        let state = if is_idle { Resources::NONE } else { self.state[target] };
        let effects = Effects {
            reads: state,
            writes: if self.changes(target, how) { state } else { Resources::NONE },
        };
        let edge = match how {
            ImportUse::Call { method, discarded, .. } => {
                let callee =
                    self.callee(target, method.as_deref().or(member.as_deref()).unwrap_or(MAIN));
                callee.map(|(module, routine)| (self.node(module, routine), *discarded))
            }
            ImportUse::CallOnResult { method, discarded } => self
                .callee(target, method)
                .map(|(module, routine)| (self.node(module, routine), *discarded)),
            _ => None,
        };
        (plain(effects), edge)
    }
}

/// The `./db` of `module.exports = require('./db')`.
fn passed_on(module: &Module) -> Option<ModuleId> {
    module.facts.exports.statements.iter().find_map(|statement| match statement.value.kind {
        ValueKind::Require(site) if statement.replaces_exports() => module.site(site).1.module(),
        _ => None,
    })
}

/// The effects of loading a target that is not a module of the workspace, and so has no footprint.
pub fn effects_of_loading(site: &Site, target: &Target) -> Effects {
    let everything = Resources::AMBIENT.and(Resources::OUTPUT);
    let reads = everything.and(Resources::LOADER);
    match target {
        Target::Builtin(name) if builtins::loads_quietly(name) => Effects::NONE,
        Target::Builtin(_) | Target::Module(_) => Effects::reading(Resources::PROCESS),
        Target::Asset(_) => Effects::reading(Resources::FILES),
        Target::Foreign(file) if file.is_json() => Effects::NONE,
        // `require('dotenv/config');` gives no value, so it is there for its effects.
        Target::Foreign(_) | Target::Missing if is_for_effect(site) => {
            Effects { reads, writes: everything }
        }
        Target::Foreign(file) => {
            Effects { reads: Resources::AMBIENT.and(Resources::LOADER), writes: file.tree().writes }
        }
        Target::Missing => Effects::reading(Resources::AMBIENT.and(Resources::LOADER)),
        Target::Computed => Effects { reads, writes: Resources::OUTPUT },
    }
}

fn is_for_effect(site: &Site) -> bool {
    match site.import() {
        Some(import) => import.is_bare(),
        None => !matches!(site.form, Form::Declarator { .. }) && !site.usage.is_used(),
    }
}

/// The effects of using a target that is not a module of the workspace, guessed from the names of
/// its methods.
fn effects_of_use(site: &Site, target: &Target, how: &ImportUse) -> Effects {
    if let Target::Builtin(name) = target {
        return builtins::effects_of_use(name, how);
    }
    let package = package_name(site.specifier.fixed().unwrap_or(""));
    let own = match target {
        Target::Asset(path) if *how == ImportUse::Read => {
            return Effects::reading(Resources::named(path.as_str()));
        }
        Target::Asset(path) => Resources::named(path.as_str()),
        _ => Resources::named(package),
    };
    match how {
        ImportUse::Read | ImportUse::CallOnResult { .. } => Effects::reading(own),
        ImportUse::Write | ImportUse::Lend => Effects::writing(own.and(Resources::PACKAGES)),
        ImportUse::Pass { is_keyed: false } if matches!(target, Target::Foreign(file) if !file.is_json()) => {
            Effects::reading(own)
        }
        ImportUse::Pass { .. } => Effects::writing(own),
        ImportUse::Call { method, discarded, takes_callback, at_load } => {
            let name = method.as_deref().unwrap_or(package);
            let sets_up = [
                "config", "init", "install", "load", "polyfill", "register", "setup", "shim",
                "start",
            ]
            .contains(&name);
            let reads = own.and(Resources::PROCESS).and(Resources::GLOBALS);
            let pending = if starts_work(name) { Resources::PENDING } else { Resources::NONE };
            let writes =
                if sets_up || (*discarded && *at_load && !takes_callback && name != "inherits") {
                    own.and(Resources::AMBIENT)
                } else if *discarded && method.is_some() {
                    own
                } else {
                    Resources::NONE
                };
            Effects { reads, writes: writes.and(pending) }
        }
    }
}
