//! The decisions: which files convert, how each site loads, what each module exports, and where
//! everything ends up.
//!
//! A decision only ever moves a file down to staying CommonJS, so repeating them reaches a fixed point.

mod chains;
mod compiled;
mod cycles;
mod demand;
pub mod layout;
pub mod links;
pub mod loads;
mod order;
pub mod shapes;
mod spread;
pub mod structure;

use std::sync::{Mutex, OnceLock};

use oxc_index::IndexVec;
use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::threads::lock;
use regraft_js::modules::facts::SiteId;
use regraft_js::modules::{Footprints, Format, Graph, ModuleId, Target};
use regraft_js::syntax::json;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;

use self::cycles::Cycles;
use self::layout::Layout;
use self::loads::Load;
use self::shapes::Shape;
use super::findings::Remark;
use super::survey::Survey;

#[derive(Clone, Debug)]
pub enum Fate {
    Converts,
    AlreadyEsm,
    NotSelected,
    /// With no remark if its extension or its folder's `package.json` says that it is meant to.
    Stays(Option<Remark>),
}

pub struct Plan<'a> {
    pub survey: &'a Survey<'a>,
    pub graph: &'a Graph,
    footprints: Footprints<'a>,
    pub fates: IndexVec<ModuleId, Fate>,
    /// For each module that converts, parallel to its sites.
    pub loads: IndexVec<ModuleId, IndexVec<SiteId, Load>>,
    pub shapes: IndexVec<ModuleId, Shape>,
    pub layout: Layout,
    cycles: Cycles,
    /// Packages with two entries that some file goes on requiring. Importing them elsewhere would
    /// load a second copy.
    required_duals: Vec<Target>,
    /// For each module, what Node's lexer finds in it.
    lexed: IndexVec<ModuleId, OnceLock<(Vec<Atom>, Vec<String>)>>,
    strict_json: Mutex<FxHashMap<RelPath, bool>>,
    demotions: usize,
}

/// What a plan needs of the graph alone, so it can be worked out beside the survey.
pub struct Groundwork<'a> {
    footprints: Footprints<'a>,
    cycles: Cycles,
}

impl<'a> Groundwork<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let footprints = Footprints::new(graph);
        Self { cycles: Cycles::new(graph, &footprints), footprints }
    }
}

impl<'a> Plan<'a> {
    pub fn new(survey: &'a Survey<'a>, Groundwork { footprints, cycles }: Groundwork<'a>) -> Self {
        let graph = survey.graph;
        let fate = |id| {
            let (module, role) = (graph.module(id), survey.role(id));
            let scope = graph.package(module.scope);
            if module.format == Format::Module {
                Fate::AlreadyEsm
            } else if !survey.is_selected(&module.path) {
                Fate::NotSelected
            } else if Format::fixed_by(module.path.extension()).is_some()
                || (scope.has_file && scope.manifest.is_marker())
            {
                Fate::Stays(role.stays.clone().filter(|_| module.problem.is_some()))
            } else {
                role.stays.clone().map_or(Fate::Converts, |remark| Fate::Stays(Some(remark)))
            }
        };
        Self {
            survey,
            graph,
            fates: graph.ids().map(fate).collect(),
            loads: IndexVec::new(),
            shapes: IndexVec::new(),
            layout: Layout::default(),
            cycles,
            footprints,
            required_duals: Vec::new(),
            lexed: graph.ids().map(|_| OnceLock::new()).collect(),
            strict_json: Mutex::default(),
            demotions: 0,
        }
    }

    /// Decides everything, given the files that are known to stay.
    pub fn settle(&mut self) {
        loop {
            let before = (self.demotions, self.required_duals.len());
            self.keep_what_cannot_be_compiled();
            self.loads = self
                .graph
                .par_ids()
                .with_max_len(64)
                .map(|id| self.decide_loads(id))
                .collect::<Vec<_>>()
                .into();
            self.spread();
            self.keep_unsafe_cycles();
            // The layout gives up files for good, so it waits until nothing else moves.
            if before == (self.demotions, self.required_duals.len()) {
                self.shapes = self.decide_shapes();
                self.keep_unfit_mocks();
                self.lay_out();
            }
            if before == (self.demotions, self.required_duals.len()) {
                return;
            }
        }
    }

    /// Returns whether the file was going to convert.
    pub fn keep(&mut self, id: ModuleId, remark: impl FnOnce() -> Remark) -> bool {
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
        self.loads[id].get(site).filter(|_| self.converts(id)).unwrap_or(&Load::AsIs)
    }

    pub fn shape(&self, id: ModuleId) -> &Shape {
        &self.shapes[id]
    }

    /// Remembered, since many sites may load one large file.
    fn is_strict_json(&self, path: &RelPath) -> bool {
        if let Some(known) = lock(&self.strict_json).get(path) {
            return *known;
        }
        let text = self.graph.workspace().read(path);
        let is_strict = text.is_ok_and(|text| json::is_strict(&text.content));
        lock(&self.strict_json).insert(path.clone(), is_strict);
        is_strict
    }

    /// Whether the site goes on loading its target with some `require`.
    pub fn requires(&self, id: ModuleId, site: SiteId) -> bool {
        let module = self.graph.module(id);
        let (site_facts, _) = module.site(site);
        match self.load(id, site) {
            Load::Static(_) | Load::Awaited(_) => false,
            Load::Bridged(_) | Load::Impossible(_) => true,
            Load::AsIs if site_facts.import().is_some() => {
                module.is_compiled() && !self.converts(id) && site_facts.is_needed_at_runtime()
            }
            Load::AsIs => {
                site_facts.kind.loads()
                    && site_facts.kind != regraft_js::modules::facts::SiteKind::DynamicImport
            }
        }
    }
}
