//! tsc's CommonJS lists a file's exports as they are declared, and a namespace by the alphabet.
//!
//! ```ts
//! Object.values(steps);   // const stepsOrder = { parse: steps.parse, check: steps.check };
//!                         // Object.values({ ...stepsOrder, ...steps });
//! ```

use regraft_base::edit::Range;
use regraft_js::graph::{Declared, ModuleId};
use regraft_js::syntax::print;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::Emitter;
use crate::esm::plan::links::Provider;
use crate::esm::plan::loads::Load;

/// The first TypeScript that exports functions after all other names.
const HOISTS_FUNCTIONS: (u32, u32) = (5, 5);

impl<'a> Emitter<'a> {
    pub(super) fn keep_key_order(&mut self) {
        let plan = self.plan;
        let mut orders = FxHashMap::default();
        for &(site, place) in &self.facts.typed.enumerations {
            let Load::Static(link) = plan.load(self.id, site) else { continue };
            let Provider::Own(target) = link.provider else { continue };
            let is_import = self.facts.sites[site].import().is_some();
            if !plan.runs_as_module(self.id)
                || !plan.converts(target)
                || !plan.is_namespace(&link.provider)
            {
                continue;
            }
            if self.ignores_order(place) {
                continue;
            }
            let namespace = place.of(self.source.text);
            let order = orders
                .entry(site)
                .or_insert_with(|| self.declare_order(namespace, target, is_import));
            let Some(order) = order else { continue };
            if self.source.slice(0, place.start).ends_with("...") {
                self.buffer.insert(place.start, format!("{order}, ..."));
            } else {
                let parts = [format!("...{order}"), format!("...{namespace}")];
                let object = print::braces(&parts, 0, self.style);
                self.buffer.replace(place, &object);
            }
        }
    }

    /// `Object.keys(steps).sort()` or `Object.values(steps).length`
    fn ignores_order(&self, place: Range) -> bool {
        let (before, after) =
            (self.source.slice(0, place.start), self.source.slice(place.end, self.source.end()));
        let Some(next) = after.strip_prefix(')').map(str::trim_start) else { return false };
        next.starts_with(".length")
            || (before.ends_with("Object.keys(") && next.starts_with(".sort()"))
    }

    /// The constant that has the keys in their old order, unless that is the alphabet's.
    fn declare_order(
        &mut self,
        namespace: &str,
        target: ModuleId,
        is_import: bool,
    ) -> Option<String> {
        let keys = self.compiled_keys(target)?;
        if keys.is_sorted() {
            return None;
        }
        // With the values, tsc objects once a name is gone.
        let is_ready = is_import && !self.plan.cycles.are_linked(self.id, target);
        let property = |key: &&Atom| match is_ready {
            true => format!("{key}: {namespace}.{key}"),
            false => format!("{key}: null"),
        };
        let base = self.name_of_module(target);
        let name =
            self.scope.unique(&[&format!("{}Order", if is_import { namespace } else { &base })]);
        let object = print::braces(
            &keys.iter().map(property).collect::<Vec<_>>(),
            name.len() + 10,
            self.style,
        );
        self.block.prelude.push(self.statement(&format!("const {name} = {object}")));
        Some(name)
    }

    /// `None` unless tsc writes the file. Other compilers sort the names as Node does.
    fn compiled_keys(&self, target: ModuleId) -> Option<Vec<&'a Atom>> {
        let (graph, origins) = (self.plan.graph, &self.plan.origins);
        let mut compilations = graph.compilations.having(target).filter(|it| it.is_commonjs());
        let has_ts_node = graph.version_of(self.module.package, "ts-node").is_some();
        let version = compilations.find(|it| it.emits || has_ts_node)?.version;
        let (mut keys, mut seen) = (Vec::new(), FxHashSet::default());
        for id in origins.starred(target) {
            let is_value =
                |name: &&Atom| !origins.is_type(id, name) && (id == target || *name != "default");
            let declared = graph.module(id).facts.exports.declared.iter();
            let mut own: Vec<_> =
                declared.filter(is_value).filter(|name| seen.insert(*name)).collect();
            own.sort_by_key(|name| match origins.of(id, name) == Some((id, Declared::Function)) {
                true if version >= HOISTS_FUNCTIONS => 1,
                _ if *name == "default" => 2,
                _ => 0,
            });
            keys.append(&mut own);
        }
        Some(keys)
    }
}
