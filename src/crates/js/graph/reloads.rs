//! A test or a script that loads a file afresh, in a way that `import()` could do too.
//!
//! ```js
//! beforeEach(() => {
//!   delete require.cache[require.resolve('../config')];   // a drop, as is `clearModule('../config')`
//!   config = require('../config');                        // a load, as is `importFresh('../config')`
//! });
//! ```

use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::{Module, ModuleId, Target};
use crate::facts::{Form, Pattern, Runtime, Site, SiteKind};
use crate::recognize::loaders::{Loader, Reload};
use crate::syntax::expr::callee_names;
use crate::syntax::{Goal, parse, range};

/// The functions that register a test or a hook, and wait for the promise that it returns.
const REGISTERS: &[&str] = &[
    "after",
    "afterAll",
    "afterEach",
    "before",
    "beforeAll",
    "beforeEach",
    "it",
    "serial",
    "test",
];

#[derive(Debug, Default)]
pub struct Reloads {
    /// The expressions that drop a file from the cache. With none, each load does so itself.
    pub drops: Vec<Range>,
    pub loads: Vec<(Call, ModuleId)>,
    /// A drop takes all that the file requires with it.
    pub is_deep: bool,
    /// The statements that require the package that drops, or that resolve the file for it.
    pub tools: Vec<Range>,
    /// Where the functions start that would have to become `async`.
    pub functions: Vec<u32>,
    /// The calls of those among them that the runner does not call.
    pub helper_calls: Vec<Call>,
}

#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub range: Range,
    /// It is called, or a property of it is read, so `await` would need parentheses.
    pub is_operand: bool,
}

impl Reloads {
    /// `None` unless all that the file does with the cache has this form. A test may have up to
    /// `parameters` parameters without the runner waiting for a callback. A script has `None`, and
    /// reloads in its top-level code.
    pub fn find(module: &Module, parameters: Option<usize>) -> Option<Self> {
        let uses_cache = module.facts.runtime.iter().any(|it| is_cache(&it.kind));
        if !uses_cache && !module.facts.sites.iter().any(|site| reload_of(site).is_some()) {
            return None;
        }
        let parsed = parse(&module.text.content, module.language, Goal::CommonJs).ok()?;
        let mut walk = Walk { parameters, ..Walk::default() };
        parsed.program.visit_with(&mut walk);
        let mut this = Self::default();
        let targets = this.add_drops(module, &walk)?;
        this.add_loads(module, &walk, &targets)?;
        this.add_tools(module, &walk)?;
        this.add_path_variables(module, &walk)?;
        this.add_waits(&walk)?;
        let mut cache_uses = module.facts.runtime.iter().filter(|it| is_cache(&it.kind));
        cache_uses.all(|it| this.replaces(it.range)).then_some(this)
    }

    /// Whether the code in this range goes away.
    pub fn replaces(&self, code: Range) -> bool {
        let loads = self.loads.iter().map(|(call, _)| &call.range);
        self.drops.iter().chain(&self.tools).chain(loads).any(|range| range.contains(code))
    }

    pub fn targets(&self) -> impl Iterator<Item = ModuleId> {
        self.loads.iter().map(|(_, target)| *target)
    }

    /// Returns the files that are dropped.
    fn add_drops(&mut self, module: &Module, walk: &Walk) -> Option<Vec<ModuleId>> {
        let mut targets = Vec::new();
        for (_, site, target) in module.sites() {
            let drops: Vec<_> = match reload_of(site) {
                Some(Reload::Tree) => {
                    self.is_deep = true;
                    vec![*walk.statements.iter().find(|it| **it == site.range)?]
                }
                _ if site.kind == SiteKind::Resolve => {
                    walk.places_of(site).filter_map(|it| walk.deletions.get(&it).copied()).collect()
                }
                _ => continue,
            };
            for drop in drops {
                let is_plain = walk.can_wait_at(drop) && !site.is_built(&module.text.content);
                targets.push(target.module().filter(|_| is_plain)?);
                self.drops.push(drop);
            }
        }
        Some(targets)
    }

    fn add_loads(&mut self, module: &Module, walk: &Walk, dropped: &[ModuleId]) -> Option<()> {
        for (_, site, target) in module.sites() {
            // `const file = require.resolve('./a'); require(file);`
            let resolved = || {
                let mut paths = module.sites().filter(|it| it.1.kind == SiteKind::Resolve);
                paths.find(|it| walk.places_of(it.1).any(|place| place == site.argument))
            };
            let (named, target) = match target {
                Target::Computed => resolved().map_or((site, target), |it| (it.1, it.2)),
                _ => (site, target),
            };
            let is_fresh = reload_of(site) == Some(Reload::File);
            let follows_drop = site.kind == SiteKind::Require
                && walk.can_wait_at(site.range)
                && target.module().is_some_and(|id| dropped.contains(&id));
            if is_fresh || follows_drop {
                let is_plain =
                    walk.can_wait_at(site.range) && !named.is_built(&module.text.content);
                let target = target.module().filter(|_| is_plain)?;
                (is_fresh == dropped.is_empty()).then_some(())?;
                self.loads.push((walk.call_at(site.range), target));
            } else if site.kind == SiteKind::Loader && !self.replaces(site.range) {
                return None;
            }
        }
        let is_loaded = |id: &ModuleId| self.targets().any(|target| target == *id);
        (!self.loads.is_empty() && dropped.iter().all(is_loaded)).then_some(())
    }

    fn add_tools(&mut self, module: &Module, walk: &Walk) -> Option<()> {
        let reloads = |site: &&Site| {
            site.specifier
                .fixed()
                .and_then(Loader::of_package)
                .is_some_and(|it| it.reloads.is_some())
        };
        for site in module.facts.sites.iter().filter(reloads) {
            let Form::Declarator { declaration, pattern: Pattern::Name(symbol), .. } = site.form
            else {
                return None;
            };
            let (declaration, name) =
                (&module.facts.declarations[declaration], &module.facts.symbol(symbol).name);
            let mut uses =
                walk.uses.iter().filter(|(id, _)| id.0 == *name).flat_map(|(_, uses)| uses);
            (declaration.declarators.len() == 1 && uses.all(|it| self.replaces(*it)))
                .then_some(())?;
            self.tools.push(declaration.statement);
        }
        Some(())
    }

    /// A variable for the path goes away, so it may have no other use.
    fn add_path_variables(&mut self, module: &Module, walk: &Walk) -> Option<()> {
        for site in module.facts.sites.iter().filter(|site| site.kind == SiteKind::Resolve) {
            let Some((_, statement)) = walk.constants.get(&site.range) else { continue };
            if walk.places_of(site).any(|place| self.replaces(place)) {
                walk.places_of(site).skip(1).all(|place| self.replaces(place)).then_some(())?;
                self.tools.push(module.source().own_part(*statement));
            }
        }
        Some(())
    }

    /// From each load outwards, until it gets to functions whose promise a runner waits for.
    fn add_waits(&mut self, walk: &Walk) -> Option<()> {
        let mut pending: Vec<_> = self.loads.iter().map(|(call, _)| call.range).collect();
        while let Some(call) = pending.pop().filter(|_| walk.parameters.is_some()) {
            let function = walk.functions.iter().rfind(|it| it.range.contains(call))?;
            if function.is_async || self.functions.contains(&function.range.start) {
                continue;
            }
            self.functions.push(function.range.start);
            if walk.registered.contains(&function.range) {
                continue;
            }
            for name in walk.uses.get(walk.names.get(&function.range)?)? {
                let call = *walk.calls.get(name)?;
                self.helper_calls.push(walk.call_at(call));
                pending.push(call);
            }
        }
        Some(())
    }
}

fn is_cache(kind: &Runtime) -> bool {
    matches!(kind, Runtime::RequireCache { .. })
}

fn reload_of(site: &Site) -> Option<Reload> {
    site.loader?.reloads
}

struct Callable {
    range: Range,
    is_async: bool,
}

#[derive(Default)]
struct Walk {
    parameters: Option<usize>,
    /// Each comes before those inside it.
    functions: Vec<Callable>,
    registered: Vec<Range>,
    /// Of the functions that could become `async`.
    names: FxHashMap<Range, Id>,
    uses: FxHashMap<Id, Vec<Range>>,
    /// By their callees.
    calls: FxHashMap<Range, Range>,
    operands: Vec<Range>,
    /// The expressions that are whole statements.
    statements: Vec<Range>,
    /// Those among them that are `delete require.cache[key]`, by their keys.
    deletions: FxHashMap<Range, Range>,
    /// The variable and the statement of each sole `const name = value`, by its value.
    constants: FxHashMap<Range, (Id, Range)>,
}

impl Walk {
    /// A test waits in its functions, and a script outside them.
    fn can_wait_at(&self, code: Range) -> bool {
        self.functions.iter().any(|it| it.range.contains(code)) == self.parameters.is_some()
    }

    /// The site itself, and then the uses of the constant that holds its value.
    fn places_of(&self, site: &Site) -> impl Iterator<Item = Range> {
        let uses = self.constants.get(&site.range).and_then(|(name, _)| self.uses.get(name));
        std::iter::once(site.range).chain(uses.into_iter().flatten().copied())
    }

    fn call_at(&self, range: Range) -> Call {
        Call { range, is_operand: self.operands.contains(&range) }
    }
}

/// How many parameters it has, if `async` can be put in front of it.
fn plain_function(expr: &Expr) -> Option<usize> {
    match expr {
        Expr::Arrow(arrow) => Some(arrow.params.len()),
        Expr::Fn(it) if !it.function.is_generator => Some(it.function.params.len()),
        _ => None,
    }
}

impl Visit for Walk {
    fn visit_function(&mut self, node: &Function) {
        self.functions.push(Callable { range: range(node), is_async: node.is_async });
        node.visit_children_with(self);
    }

    fn visit_arrow_expr(&mut self, node: &ArrowExpr) {
        self.functions.push(Callable { range: range(node), is_async: node.is_async });
        node.visit_children_with(self);
    }

    /// Its constructor, fields and accessors cannot wait.
    fn visit_class(&mut self, node: &Class) {
        self.functions.push(Callable { range: range(node), is_async: false });
        node.visit_children_with(self);
    }

    fn visit_getter_prop(&mut self, node: &GetterProp) {
        self.functions.push(Callable { range: range(node), is_async: false });
        node.visit_children_with(self);
    }

    fn visit_fn_decl(&mut self, node: &FnDecl) {
        if !node.function.is_generator {
            self.names.insert(range(&node.function), node.ident.to_id());
        }
        node.function.visit_with(self);
    }

    fn visit_var_decl(&mut self, node: &VarDecl) {
        if let (
            VarDeclKind::Const,
            [VarDeclarator { name: Pat::Ident(name), init: Some(value), .. }],
        ) = (node.kind, &node.decls[..])
        {
            self.constants.insert(range(value), (name.to_id(), range(node)));
        }
        node.visit_children_with(self);
    }

    fn visit_var_declarator(&mut self, node: &VarDeclarator) {
        if let (Pat::Ident(name), Some(value)) = (&node.name, &node.init)
            && plain_function(value).is_some()
        {
            self.names.insert(range(value), name.to_id());
        }
        node.visit_children_with(self);
    }

    fn visit_binding_ident(&mut self, _: &BindingIdent) {}

    fn visit_ident(&mut self, node: &Ident) {
        self.uses.entry(node.to_id()).or_default().push(range(node));
    }

    fn visit_call_expr(&mut self, node: &CallExpr) {
        if let Some(callee) = node.callee.as_expr() {
            self.calls.insert(range(callee), range(node));
            self.operands.push(range(callee));
            let (object, name) = callee_names(callee);
            let is_variant = matches!(name, "only" | "skip") && REGISTERS.contains(&object);
            if let Some(last) = node.args.last().filter(|_| is_variant || REGISTERS.contains(&name))
                && plain_function(&last.expr).is_some_and(|count| Some(count) <= self.parameters)
            {
                self.registered.push(range(&last.expr));
            }
        }
        node.visit_children_with(self);
    }

    fn visit_member_expr(&mut self, node: &MemberExpr) {
        self.operands.push(range(&node.obj));
        node.visit_children_with(self);
    }

    fn visit_expr_stmt(&mut self, node: &ExprStmt) {
        self.statements.push(range(&node.expr));
        if let Expr::Unary(UnaryExpr { op: UnaryOp::Delete, arg, .. }) = &*node.expr
            && let Expr::Member(MemberExpr { obj, prop: MemberProp::Computed(key), .. }) = &**arg
            && callee_names(obj) == ("require", "cache")
        {
            self.deletions.insert(range(&key.expr), range(&node.expr));
        }
        node.visit_children_with(self);
    }
}
