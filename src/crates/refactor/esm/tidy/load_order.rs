//! Whether anything could tell two orders of a file's imports apart.
//!
//! ```js
//! import settings from './settings.js';   // It sets `process.env.MODE`,
//! import app from './app.js';             // which this reads, unless it loads the settings first.
//! ```

use std::sync::OnceLock;

use regraft_base::edit::RelPath;
use regraft_js::facts::effects::Effects;
use regraft_js::facts::{Site, SiteId};
use regraft_js::graph::{Graph, ModuleId, Target, effects_of_loading};
use regraft_js::project::{is_relative, package_name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::esm::plan::Plan;
use crate::esm::survey::importers;

/// A comparison gives up, on the safe side, at this many steps.
const BUDGET: usize = 2000;

pub struct LoadOrder<'a> {
    plan: &'a Plan<'a>,
    /// The modules from which a cycle loads. Where that is entered decides the order of its members.
    near_knots: OnceLock<FxHashSet<ModuleId>>,
}

/// A module running, or one of its sites loading what is not a module of the workspace.
type Step = (ModuleId, Option<SiteId>);

#[derive(Default)]
struct Load {
    steps: Vec<(Step, Effects)>,
    begun: FxHashSet<Step>,
}

impl<'a> LoadOrder<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, near_knots: OnceLock::new() }
    }

    fn graph(&self) -> &'a Graph {
        self.plan.graph
    }

    /// Each order is a list of the same specifiers, as the changed file writes them.
    pub fn is_same(&self, file: Option<ModuleId>, old: &[&str], new: &[&str]) -> bool {
        let loads = || Some((self.load(file?, old)?, self.load(file?, new)?));
        old == new || loads().is_some_and(|(old, new)| self.differ_harmlessly(&old, &new))
    }

    fn differ_harmlessly(&self, old: &Load, new: &Load) -> bool {
        let places: FxHashMap<_, _> =
            new.steps.iter().enumerate().map(|(place, it)| (it.0, place)).collect();
        let is_in_knot = |(id, site): Step| site.is_none() && self.near_knots().contains(&id);
        let steps = || old.steps.iter().enumerate();
        let mut telling =
            steps().filter(|(_, (step, effects))| !effects.writes.is_empty() || is_in_knot(*step));
        telling.all(|(place, &(step, effects))| {
            steps().all(|(other_place, &(other, other_effects))| {
                let is_swapped = (place < other_place) != (places.get(&step) < places.get(&other));
                let is_entangled = || {
                    (is_in_knot(step)
                        && is_in_knot(other)
                        && self.plan.cycles.are_linked(step.0, other.0))
                        || !effects.conflicts_with(other_effects).is_empty()
                        || !other_effects.conflicts_with(effects).is_empty()
                };
                !(is_swapped && is_entangled())
            })
        })
    }

    /// `None` if that is too much to tell. An import with no site is a builtin that new code needs.
    fn load(&self, file: ModuleId, specifiers: &[&str]) -> Option<Load> {
        let mut load = Load::default();
        load.begun.insert((file, None));
        for specifier in specifiers {
            let sites = self.graph().module(file).sites();
            for (id, ..) in
                sites.filter(|(_, site, target)| self.is_named(file, specifier, site, target))
            {
                self.follow(file, id, &mut load)?;
            }
        }
        Some(load)
    }

    /// Where that is not certain, more sites are taken to be named, and not fewer.
    fn is_named(&self, file: ModuleId, specifier: &str, site: &Site, target: &Target) -> bool {
        let (paths, written) = (&self.plan.layout.paths, site.specifier.fixed().unwrap_or("."));
        let is_same_package = || package_name(specifier) == package_name(written);
        site.kind.loads()
            && match target {
                Target::Module(id) if is_relative(specifier) => {
                    let stem = |path: &RelPath| path.with_extension("js");
                    paths[file].sibling(specifier).is_some_and(|it| stem(&it) == stem(&paths[*id]))
                }
                Target::Computed => false,
                _ if is_relative(specifier) => {
                    is_relative(written) && !is_code_for_data(specifier, target)
                }
                _ => specifier == written || (is_same_package() && specifier.starts_with(written)),
            }
    }

    fn follow(&self, from: ModuleId, site_id: SiteId, load: &mut Load) -> Option<()> {
        let (site, target) = self.graph().module(from).site(site_id);
        let step = target.module().map_or((from, Some(site_id)), |id| (id, None));
        if !load.begun.insert(step) {
            return Some(());
        }
        let footprints = self.plan.footprints;
        let effects = match target.module() {
            // What only reads counts as one step, however much it loads.
            Some(id)
                if footprints.of_tree(id).writes.is_empty() && !self.near_knots().contains(&id) =>
            {
                footprints.of_tree(id)
            }
            Some(_) if load.begun.len() > BUDGET => return None,
            Some(id) => {
                let mut sites = self.graph().module(id).load_sites();
                sites.try_for_each(|(site, ..)| self.follow(id, site, load))?;
                footprints.of_body(id)
            }
            None => effects_of_loading(site, target),
        };
        load.steps.push((step, effects));
        Some(())
    }

    fn near_knots(&self) -> &FxHashSet<ModuleId> {
        self.near_knots.get_or_init(|| {
            let members = self.plan.cycles.knots().iter().flat_map(|knot| &knot.members);
            let (mut pending, mut found) = (Vec::from_iter(members.copied()), FxHashSet::default());
            while let Some(id) = pending.pop() {
                if found.insert(id) {
                    pending.extend(importers(self.graph().module(id)));
                }
            }
            found
        })
    }
}

/// Whether the specifier names code, and the target is data.
fn is_code_for_data(specifier: &str, target: &Target) -> bool {
    matches!(target, Target::Asset(_)) && specifier.ends_with("js")
}
