//! The decisions: which files convert, how each site loads, what each module exports, and where
//! everything ends up.
//!
//! The planner knows the constraints, and no rule by name.
//! A decision only ever moves a file down to staying CommonJS, so repeating them reaches a fixed point.

mod built;
mod chains;
pub mod compiled_cycles;
mod compiled_output;
pub mod computed_imports;
pub mod cycles;
mod demand;
pub mod duals;
mod folder_loops;
mod imports;
mod interop;
mod json_files;
pub mod layout;
pub mod links;
pub mod loads;
pub mod mixed_exports;
mod order;
mod outputs;
pub mod require_view;
pub mod revisits;
pub mod rewrites;
mod set_ups;
pub mod shapes;
mod spread;
pub mod structure;
mod type_files;
mod typed_requires;
mod waits;

use std::sync::{Arc, Mutex, OnceLock};

use oxc_index::IndexVec;
use rayon::prelude::*;
use regraft_base::edit::{Range, RelPath};
use regraft_js::facts::{SiteId, SiteKind};
use regraft_js::graph::{Footprints, Graph, ModuleId, Origins, Target};
use regraft_js::project::Format;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use self::compiled_cycles::CompiledCycles;
use self::cycles::Cycles;
use self::layout::Layout;
use self::loads::Load;
use self::shapes::Shape;
pub use self::spread::REQUIRED;
use super::constraints::{Constraint, Constraints, Install, SiteConstraint};
use super::construct::Construct;
use super::findings::Remark;
use super::rules::{self, Check, Stage};
use super::survey::Survey;

#[derive(Clone, Debug)]
pub enum Fate {
    Converts,
    AlreadyEsm,
    NotSelected,
    /// `None` if it is CommonJS on purpose, as `.cjs` or under a marker, so there is nothing to report.
    Stays(Option<Remark>),
}

/// What Node's lexer finds in a file: the names that it exports, and the specifiers that it passes on.
type Lexed = (Vec<Atom>, Vec<String>);

pub struct Plan<'a> {
    pub survey: &'a Survey<'a>,
    pub graph: &'a Graph,
    pub constraints: &'a Constraints,
    pub footprints: &'a Footprints<'a>,
    pub cycles: &'a Cycles,
    pub compiled_cycles: CompiledCycles,
    pub origins: Origins<'a>,
    pub fates: IndexVec<ModuleId, Fate>,
    /// For each module that converts, parallel to its sites.
    pub loads: IndexVec<ModuleId, IndexVec<SiteId, Load>>,
    pub shapes: IndexVec<ModuleId, Shape>,
    pub layout: Layout,
    /// Files that have failed verification with one.
    pub without_stand_in: FxHashSet<ModuleId>,
    /// Those that rules on the plan ask for, each of which would free a file.
    pub installs: Vec<Install>,
    /// ES modules whose `require` calls are looked at again.
    pub revisits: FxHashMap<ModuleId, revisits::Revisit>,
    /// Packages with two entries that some file goes on requiring. Importing them elsewhere would
    /// load a second copy.
    required_duals: Vec<Target>,
    needed_as_they_are: Vec<(&'a Target, &'static str)>,
    /// Modules in which an `await` at the top level would show.
    must_not_wait: FxHashSet<ModuleId>,
    /// The sites whose target waits, so that a declaration below them would run too early.
    slow_imports: FxHashSet<(ModuleId, Range)>,
    lexed: IndexVec<ModuleId, OnceLock<Arc<Lexed>>>,
    /// The files that Node itself may load, where a tool reads others.
    native: OnceLock<FxHashSet<ModuleId>>,
    import_setting: OnceLock<rewrites::Setting>,
    strict_json: Mutex<FxHashMap<RelPath, bool>>,
    unfit_json: &'a FxHashSet<&'a RelPath>,
    /// How many files were going to convert, and no longer do.
    demotions: usize,
}

/// What a plan needs of the graph alone, so it can be worked out beside the survey.
pub struct Groundwork<'a> {
    footprints: Footprints<'a>,
    cycles: Cycles,
    unfit_json: FxHashSet<&'a RelPath>,
}

impl<'a> Groundwork<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let footprints = Footprints::new(graph);
        Self {
            cycles: Cycles::new(graph, &footprints),
            footprints,
            unfit_json: json_files::unfit_to_read(graph),
        }
    }
}

impl<'a> Plan<'a> {
    pub fn new(
        survey: &'a Survey<'a>,
        constraints: &'a Constraints,
        Groundwork { footprints, cycles, unfit_json }: &'a Groundwork<'a>,
    ) -> Self {
        let graph = survey.graph;
        let fate = |id| {
            let module = graph.module(id);
            let reason = constraints.main_reason_to_stay(id).cloned();
            let scope = graph.package(module.scope);
            if module.format == Format::Module {
                Fate::AlreadyEsm
            } else if !survey.is_selected(&module.path) {
                Fate::NotSelected
            } else if Format::fixed_by(module.path.extension()).is_some()
                || (scope.has_file && scope.manifest.is_marker())
            {
                Fate::Stays(if module.problem.is_some() { reason } else { None })
            } else {
                reason.map_or(Fate::Converts, |remark| Fate::Stays(Some(remark)))
            }
        };
        let mut plan = Self {
            survey,
            constraints,
            graph,
            fates: graph.ids().map(fate).collect(),
            loads: IndexVec::new(),
            shapes: IndexVec::new(),
            layout: Layout::default(),
            without_stand_in: FxHashSet::default(),
            installs: Vec::new(),
            revisits: revisits::find(survey, constraints),
            cycles,
            compiled_cycles: CompiledCycles::default(),
            origins: Origins::new(graph),
            footprints,
            required_duals: Vec::new(),
            needed_as_they_are: duals::needed_as_they_are(graph),
            must_not_wait: FxHashSet::default(),
            slow_imports: FxHashSet::default(),
            lexed: graph.ids().map(|_| OnceLock::new()).collect(),
            native: OnceLock::new(),
            import_setting: OnceLock::new(),
            strict_json: Mutex::default(),
            unfit_json,
            demotions: 0,
        };
        plan.compiled_cycles = plan.find_compiled_cycles();
        plan
    }

    /// Decides everything, given the files that are known to stay.
    pub fn settle(&mut self) {
        loop {
            let before = self.concessions();
            self.apply_rules(Stage::Start);
            self.loads = self
                .graph
                .par_ids()
                .with_max_len(64)
                .map(|id| self.decide_loads(id))
                .collect::<Vec<_>>()
                .into();
            self.apply_rules_to_each_file();
            self.spread();
            self.check_waits();
            self.apply_rules(Stage::Loads);
            // The layout can keep files CommonJS, which is never undone, so it waits for a quiet round.
            if before == self.concessions() {
                self.shapes = self.decide_shapes();
                self.apply_rules(Stage::Shapes);
                self.lay_out();
            }
            if before == self.concessions() {
                self.apply_rules(Stage::Settled);
            }
            if before == self.concessions() {
                return;
            }
        }
    }

    /// It only grows, and a round in which it does has to be followed by another.
    fn concessions(&self) -> usize {
        self.demotions
            + self.required_duals.len()
            + self.must_not_wait.len()
            + self.slow_imports.len()
    }

    fn apply_rules(&mut self, now: Stage) {
        for rule in rules::all() {
            if let Check::Plan(stage, check) = rule.check
                && stage == now
            {
                check(self);
            }
        }
    }

    fn apply_rules_to_each_file(&mut self) {
        let checks: Vec<_> = rules::all()
            .filter_map(|rule| match rule.check {
                Check::File(check) => Some(check),
                _ => None,
            })
            .collect();
        for id in self.graph.ids() {
            if !self.converts(id) {
                continue;
            }
            let impossible = self.loads[id].iter().find_map(|load| match load {
                Load::Impossible(remark) => Some(remark.clone()),
                _ => None,
            });
            if let Some(remark) =
                impossible.or_else(|| checks.iter().find_map(|check| check(self, id)))
            {
                self.stay_commonjs(id, || remark);
            }
        }
    }

    pub fn has(&self, id: ModuleId, constraint: Constraint) -> bool {
        self.constraints.has(id, constraint)
    }

    /// Whether the file's Node and all its other readers accept this.
    pub fn can_use(&self, id: ModuleId, construct: Construct) -> bool {
        self.survey.target(id).has(construct.feature())
            && self.constraints.objection_to(id, construct).is_none()
    }

    /// Has the file stay CommonJS. Returns whether it was going to convert.
    pub fn stay_commonjs(&mut self, id: ModuleId, remark: impl FnOnce() -> Remark) -> bool {
        let converted = self.converts(id);
        if converted {
            self.fates[id] = Fate::Stays(Some(remark()));
            self.demotions += 1;
        }
        converted
    }

    pub fn converts(&self, id: ModuleId) -> bool {
        matches!(self.fates[id], Fate::Converts)
    }

    pub fn ends_as_esm(&self, id: ModuleId) -> bool {
        matches!(self.fates[id], Fate::Converts | Fate::AlreadyEsm)
    }

    pub fn load(&self, id: ModuleId, site: SiteId) -> &Load {
        let is_decided =
            self.converts(id) || (self.revisits.contains_key(&id) && !self.loads.is_empty());
        if is_decided { &self.loads[id][site] } else { &Load::AsIs }
    }

    pub fn shape(&self, id: ModuleId) -> &Shape {
        &self.shapes[id]
    }

    /// Whether some file of the workspace goes on loading it with `require`.
    pub fn has_requirer(&self, id: ModuleId) -> bool {
        self.graph.module(id).referrers.iter().any(|(from, site)| self.requires(*from, *site))
    }

    fn is_left_to_tool(&self, id: ModuleId, site: SiteId) -> bool {
        self.converts(id)
            && self.constraints.on_site(id, site, SiteConstraint::LeftToTool).is_some()
    }

    /// Whether the site goes on loading its target with some `require`.
    pub fn requires(&self, id: ModuleId, site: SiteId) -> bool {
        let module = self.graph.module(id);
        let (site_facts, target) = module.site(site);
        let is_compiled_away =
            |target| self.converts(id) && self.constraints.compiles_both(id, target);
        match self.load(id, site) {
            Load::AsIs if target.module().is_some_and(is_compiled_away) => false,
            Load::Static(_) | Load::Awaited(_) | Load::Read => false,
            Load::Bridged(_) | Load::Impossible(_) => true,
            Load::AsIs if self.survey.is_reload(id, site_facts.range) => !self.converts(id),
            Load::AsIs if self.survey.typings.is_type_file(id) => false,
            Load::AsIs if site_facts.import().is_some() => {
                module.is_compiled() && !self.converts(id) && site_facts.is_needed_at_runtime()
            }
            Load::AsIs if self.is_left_to_tool(id, site) => false,
            Load::AsIs => site_facts.kind.loads() && site_facts.kind != SiteKind::DynamicImport,
        }
    }
}
