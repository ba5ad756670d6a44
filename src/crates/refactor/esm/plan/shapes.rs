//! The ladder for exports: what each module exports, given what is done with it.
//!
//! ```js
//! exports.a = 1;   // export const a = 1;
//!                  // and `export default { a };` only if some importer needs the object.
//! ```

use oxc_index::IndexVec;
use rayon::prelude::*;
use regraft_js::facts::{MAIN, SiteId, Value, ValueKind};
use regraft_js::graph::{Module, ModuleId, Target, lex};
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::Plan;
use super::chains::Chains;
use super::demand::Demand;
use super::links::Provider;
use super::loads::Load;
use super::mixed_exports::MixedExports;
use super::require_view::{RequireView, Requirers};
use super::structure::{Assigned, Structure};
use crate::esm::constraints::Constraint;
use crate::esm::construct::Construct;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub kind: ShapeKind,
    pub has_default: bool,
    pub require_view: RequireView,
    /// A forwarding module passes on the names of its target as well.
    pub forwards_names: bool,
    /// What it forwards is a compiled namespace, whose default export is one name among others.
    pub forwards_namespace: bool,
    /// In text order.
    pub names: Vec<Atom>,
    /// Those that are as good as reading the object.
    pub importable: FxHashSet<Atom>,
    /// The functions whose empty `.name` some file looks at.
    pub anonymous: Vec<Atom>,
    /// The functions that some file calls with no `this`.
    pub called_plainly: Vec<Atom>,
    /// It exports plain functions by name, and nothing else.
    pub is_all_functions: bool,
}

impl Shape {
    /// It has the `"module.exports"` export.
    pub fn has_require_view(&self) -> bool {
        self.require_view == RequireView::Export
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShapeKind {
    #[default]
    Nothing,
    /// Each `exports.name = value` becomes a declaration.
    Declarations,
    /// Each property of `module.exports = { ... }` does.
    Literal,
    /// `module.exports = require(...)` becomes `export ... from`.
    Forward(SiteId),
    /// One `module.exports = value` becomes the default export.
    Value,
    /// A variable takes the place of `module.exports` everywhere.
    Object,
    /// The file's `export` declarations stay, and what it did to `module.exports` is only for `require`.
    Mixed,
}

impl Plan<'_> {
    pub(super) fn decide_shapes(&self) -> IndexVec<ModuleId, Shape> {
        let graph = self.graph;
        let forwards: IndexVec<_, _> = graph.ids().map(|id| self.forwarded_site(id)).collect();
        let any_reads_constructor_name =
            graph.modules.iter().any(|module| module.facts.traits.reads_constructor_name);
        let chains = Chains::new(graph, &forwards);
        let mut passed_on = FxHashMap::default();
        for id in chains.furthest_first() {
            let demand = self.gather(id, false, &forwards, &passed_on);
            passed_on.insert(id, demand.without_repeats());
        }
        let shape = |id: ModuleId| {
            let demand = self.gather(id, true, &forwards, &passed_on);
            self.shape_for(id, demand, forwards[id], any_reads_constructor_name)
        };
        let mut shapes: IndexVec<ModuleId, Shape> = graph
            .par_ids()
            .with_max_len(64)
            .map(|id| if self.converts(id) { shape(id) } else { Shape::default() })
            .collect::<Vec<_>>()
            .into();
        for id in graph.ids().filter(|id| forwards[*id].is_some()) {
            let last = chains.end_of(id);
            if self.is_namespace(&Provider::Own(last)) {
                shapes[id] = self.forwarded_namespace(shapes[id].kind, last);
                continue;
            }
            let is_shaped = self.converts(last) && forwards[last].is_none();
            let Shape { importable, has_default, .. } = &shapes[last];
            let (importable, has_default) = (importable.clone(), *has_default);
            let shape = &mut shapes[id];
            shape.has_default |= has_default || !is_shaped;
            shape.forwards_names |= !shape.has_default;
            shape.importable = if shape.forwards_names { importable } else { FxHashSet::default() };
        }
        shapes
    }

    fn forwarded_namespace(&self, kind: ShapeKind, target: ModuleId) -> Shape {
        let declared = |id| &self.graph.module(id).facts.exports.declared;
        let names = self.origins.starred(target).into_iter().flat_map(declared);
        Shape {
            kind,
            has_default: declared(target).iter().any(|name| name == "default"),
            forwards_names: true,
            forwards_namespace: true,
            importable: names.filter(|name| !self.origins.is_type(target, name)).cloned().collect(),
            ..Shape::default()
        }
    }

    /// The names that a converted module exports, those that it passes on included.
    pub fn exported_names(&self, id: ModuleId) -> &[Atom] {
        match self.shape(id).kind {
            ShapeKind::Forward(site) => self
                .graph
                .module(id)
                .site(site)
                .1
                .module()
                .map_or(&[], |target| self.exported_names(target)),
            _ => &self.shape(id).names,
        }
    }

    /// The site of a sole `module.exports = require(...)` that `export ... from` can replace.
    fn forwarded_site(&self, id: ModuleId) -> Option<SiteId> {
        let module = self.graph.module(id);
        let ([statement], [_]) =
            (&module.facts.exports.statements.raw[..], &module.facts.exports.references[..])
        else {
            return None;
        };
        let ValueKind::Require(site) = statement.value.kind else { return None };
        let Load::Static(link) = self.load(id, site) else { return None };
        let is_compiled =
            matches!(link.provider, Provider::Own(it) if self.graph.module(it).is_compiled());
        let is_last = site == module.facts.sites.last_idx();
        let is_plain = statement.replaces_exports()
            && statement.variable.is_none()
            && module.site(site).0.member.is_none();
        (is_last
            && is_plain
            && !MixedExports::applies_to(module)
            && !self.has(id, Constraint::Mocked)
            && self.can_use(id, Construct::DefaultReexport)
            && (is_compiled || !self.is_namespace(&link.provider)))
        .then_some(site)
    }

    /// Whether the value that `require` gave is a namespace, whatever the shapes turn out to be.
    pub fn is_namespace(&self, provider: &Provider) -> bool {
        match provider {
            Provider::Namespace(_) | Provider::Virtual => true,
            Provider::Own(id) => {
                let module = self.graph.module(*id);
                let exports = &module.facts.exports;
                let is_written_as_esm = module.facts.has_module_syntax
                    || module.format == regraft_js::project::Format::Module;
                self.ends_as_esm(*id)
                    && is_written_as_esm
                    && exports.assignment.is_none()
                    && exports.references.is_empty()
                    && !exports.declared.iter().any(|name| name == MAIN)
            }
            _ => false,
        }
    }

    fn shape_for(
        &self,
        id: ModuleId,
        mut demand: Demand,
        forward: Option<SiteId>,
        any_reads_constructor_name: bool,
    ) -> Shape {
        let module = self.graph.module(id);
        if MixedExports::applies_to(module) {
            return self.mixed_shape(id, &demand);
        }
        let structure = Structure::of(&module.facts);
        let known: FxHashSet<&Atom> = structure.names.iter().map(|name| &name.name).collect();
        let lacks = |names: &[Atom]| names.iter().any(|name| !known.contains(name));
        let lacks_imported = lacks(&demand.imported_names);
        demand.object |= lacks(&demand.read_names) && forward.is_none();
        demand.object |= self.has(id, Constraint::DefaultExport);
        let has_one_form = self.has(id, Constraint::DefaultOrNames) && !demand.all_names;
        demand.written |= has_one_form && demand.object;

        // A named export that nothing needs would only go stale.
        let would_mislead = demand.written && !demand.all_names && demand.imported_names.is_empty();
        let is_declarations = structure.is_declarations() && !lacks_imported && !would_mislead;
        let is_literal = structure.is_literal()
            && !lacks_imported
            && !has_long_data(module, &structure)
            && demand.anonymous.is_empty();
        // Inside the file, a use of the object has to see what others have done to it.
        let stays_declarations = is_declarations && !(demand.object && structure.has_inner_uses());
        let is_named = stays_declarations || (is_literal && !demand.object);
        let has_all_required = is_named && !demand.changed && !lacks(&demand.required_names);
        let requirers = Requirers {
            inside: demand.required || (!demand.required_names.is_empty() && !has_all_required),
            outside: demand.required_from_outside,
            is_all_names: forward.is_none()
                && module.facts.exports.assignment.is_none()
                && (is_declarations || is_literal),
        };
        let require_view = self.require_view(id, requirers);
        demand.object |= require_view != RequireView::Namespace;
        // Beside a default object, only the names that Node's lexer saw would be exported.
        demand.needs_every_name =
            demand.required_from_outside && require_view == RequireView::Namespace;
        let kind = match forward {
            Some(site) => ShapeKind::Forward(site),
            None if module.facts.exports.references.is_empty() => ShapeKind::Nothing,
            None if is_declarations && !(demand.object && structure.has_inner_uses()) => {
                ShapeKind::Declarations
            }
            None if is_literal && !demand.object => ShapeKind::Literal,
            None if structure.definition.is_some() => ShapeKind::Value,
            None => ShapeKind::Object,
        };

        // A mock replaces the default export or the names, and not both.
        demand.changed |= self.has(id, Constraint::Mocked)
            && (demand.object || matches!(kind, ShapeKind::Value | ShapeKind::Object));
        demand.changed |= has_one_form && matches!(kind, ShapeKind::Value | ShapeKind::Object);
        let stable = if demand.changed { FxHashSet::default() } else { structure.stable_names() };
        let mut names: Vec<Atom> = match kind {
            ShapeKind::Nothing | ShapeKind::Forward(_) | ShapeKind::Mixed => Vec::new(),
            ShapeKind::Declarations | ShapeKind::Literal => {
                structure.names.iter().map(|name| name.name.clone()).collect()
            }
            ShapeKind::Value | ShapeKind::Object => {
                names_beside(self, module, &structure, &demand, &stable)
            }
        };
        names.retain(|name| {
            !(name == "default" || name == MAIN || (name == "then" && demand.awaited))
        });
        if any_reads_constructor_name {
            let is_class = |value: &Value| matches!(value.kind, ValueKind::Class(_));
            demand.anonymous.extend(
                structure.definition.is_some_and(|it| is_class(&it.value)).then(|| MAIN.into()),
            );
            let classes = structure.names.iter().filter(
                |name| matches!(name.value, Some(Assigned::Value(value)) if is_class(value)),
            );
            demand.anonymous.extend(classes.map(|name| name.name.clone()));
        }
        let is_function = |name: &super::structure::Name<'_>| {
            let is_arrow = matches!(name.value, Some(Assigned::Value(value)) if matches!(value.kind, ValueKind::Arrow));
            name.name.starts_with(char::is_lowercase)
                && (is_arrow || name.value.and_then(|value| structure.routine_of(value)).is_some())
        };
        Shape {
            kind,
            forwards_namespace: false,
            forwards_names: demand.all_names
                || !(demand.imported_names.is_empty() && demand.wanted_names.is_empty()),
            has_default: (demand.object && !self.is_namespace(&Provider::Own(id)))
                || module.facts.exports.assignment.is_some()
                || matches!(kind, ShapeKind::Value | ShapeKind::Object),
            require_view: if self.is_namespace(&Provider::Own(id)) {
                RequireView::Namespace
            } else {
                require_view
            },
            importable: names.iter().filter(|name| stable.contains(name)).cloned().collect(),
            names,
            is_all_functions: (is_declarations || is_literal)
                && structure.names.iter().all(is_function),
            anonymous: demand.anonymous,
            called_plainly: demand.called_plainly,
        }
    }
}

/// Splitting such a literal would indent a table anew, for no gain.
fn has_long_data(module: &Module, structure: &Structure<'_>) -> bool {
    const MAX_LINES: usize = 20;
    structure.names.iter().any(|name| match name.value {
        Some(Assigned::Value(Value { range, kind: ValueKind::Other })) => {
            module.source().line_breaks(range.start, range.end) > MAX_LINES
        }
        _ => false,
    })
}

/// The names that a module with a default object exports beside it.
fn names_beside(
    plan: &Plan<'_>,
    module: &Module,
    structure: &Structure<'_>,
    demand: &Demand,
    stable: &FxHashSet<&Atom>,
) -> Vec<Atom> {
    let mut visible = if demand.all_names { visible_names(plan, module) } else { Vec::new() };
    visible.retain(|name| name != "__esModule");
    let wanted: FxHashSet<&Atom> =
        demand.wanted_names.iter().filter(|name| stable.contains(name)).collect();
    // Node's lexer gives up part of the way through a literal, which is no reason to export half of it.
    let exports_all = !visible.is_empty() || demand.needs_every_name;
    let own = structure.names.iter().filter(|name| {
        wanted.contains(&name.name)
            || (exports_all && !name.is_accessor && name.name != "__esModule")
    });
    let mut seen = FxHashSet::default();
    own.map(|name| name.name.clone())
        .chain(visible)
        .chain(demand.imported_names.iter().cloned())
        .filter(|name| seen.insert(name.clone()))
        .collect()
}

/// The names that Node lets `import` take from the file today.
fn visible_names(plan: &Plan<'_>, module: &Module) -> Vec<Atom> {
    let id = plan.graph.id_of(&module.path).expect("it is of this graph");
    let (names, passed_on) = &**plan.lexed[id].get_or_init(|| {
        plan.graph.workspace().analysis(&module.path, (), |it| lex(&it.content)).unwrap_or_default()
    });
    let mut names = names.clone();
    let resolver = &plan.graph.resolver;
    for (.., target) in module.sites().filter(|(_, site, _)| {
        site.specifier.fixed().is_some_and(|it| passed_on.iter().any(|passed| passed == it))
    }) {
        let file = match target {
            Target::Module(id) => plan
                .graph
                .interfaces
                .of(&resolver.view().absolute(plan.graph.module(*id).path.as_str()), resolver),
            Target::Foreign(file) => file.clone(),
            _ => continue,
        };
        let mut passed: Vec<_> = file.names(resolver).exported.iter().cloned().collect();
        passed.sort_unstable();
        names.extend(passed);
    }
    names
}
