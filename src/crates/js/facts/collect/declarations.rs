//! Declarations and patterns: which variables a file has, and what each one is given.

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::access::{Access, Action, as_member, chain_root, last_name};
use super::functions::Role;
use super::statements::Place;
use super::{Collector, Origin};
use crate::facts::effects::Resources;
use crate::facts::{Obstacle, SymbolId, SymbolKind};
use crate::recognize::constants::{Constant, RequireOrigin};
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

impl Collector<'_> {
    pub(super) fn declaration(&mut self, declaration: &Decl, statement: Range, place: Place) {
        let symbol = match declaration {
            Decl::Var(variables) if variables.declare => return,
            Decl::Var(variables) => return self.variables(variables, statement, place),
            Decl::Using(using) => return self.using(using),
            // An overload's signature, or an ambient function.
            Decl::Fn(FnDecl { function, .. }) if function.body.is_none() => {
                return function.visit_with(self);
            }
            Decl::Fn(FnDecl { ident, function, .. }) => {
                let symbol = self.declare(ident, SymbolKind::Function, 0, false);
                self.note_function_declaration(symbol, ident, statement);
                let role = Role { name: Some(&ident.sym), holder: Some(symbol), ..Role::default() };
                self.function(function, Some(ident), role);
                symbol
            }
            Decl::Class(ClassDecl { ident, class, .. }) => {
                let symbol = self.declare(ident, SymbolKind::Class, statement.end, false);
                self.class(class, Some(&ident.sym));
                symbol
            }
            Decl::TsEnum(enumeration) => {
                enumeration.members.visit_with(self);
                self.declare(&enumeration.id, SymbolKind::Other, statement.end, false)
            }
            Decl::TsInterface(_) | Decl::TsTypeAlias(_) | Decl::TsModule(_) => {
                return self.type_declaration(declaration);
            }
        };
        if place == Place::TopLevel && self.at.block.is_none() {
            self.facts.symbols[symbol].statement = Some(statement);
        }
    }

    pub(super) fn using(&mut self, using: &UsingDecl) {
        for declarator in &using.decls {
            declarator.init.visit_with(self);
            self.declare_pattern(&declarator.name, SymbolKind::Lexical, range(declarator).end);
        }
    }

    pub(super) fn variables(&mut self, variables: &VarDecl, statement: Range, place: Place) {
        let statement = if place == Place::Alone { statement } else { self.terminated(statement) };
        let kind =
            if variables.kind == VarDeclKind::Var { SymbolKind::Var } else { SymbolKind::Lexical };
        let is_sole = variables.decls.len() == 1 && place == Place::TopLevel;
        let mut declaration = None;
        for (index, declarator) in variables.decls.iter().enumerate() {
            let name = declarator.name.as_ident().map(|binding| &binding.id);
            let Some(init) = &declarator.init else {
                self.declare_pattern(&declarator.name, kind, u32::MAX);
                if is_sole && let Some(name) = name {
                    let symbol = self.symbol(name);
                    self.pending.bare_vars.push((symbol, statement));
                }
                continue;
            };
            self.declare_pattern(&declarator.name, kind, range(declarator).end);
            if let Some(name) = name {
                if is_sole && self.export_statement(statement, init, Some(name)) {
                    continue;
                }
                if self.is_wrapper_name(name, "exports") {
                    self.obstacle(range(name), Obstacle::Rebound);
                }
            }
            let symbol = name.map(|name| self.symbol(name));
            if is_sole && let Some(symbol) = symbol {
                self.facts.symbols[symbol].statement = Some(statement);
            }
            let sites_before = self.facts.sites.next_idx();
            self.initialiser(declarator, init, symbol);
            if let Some(site) = self.site_that_is(sites_before, init) {
                let removable = (place != Place::Alone).then_some((variables, statement, index));
                self.bind_site(site, &declarator.name, removable, &mut declaration);
            } else {
                self.derive(&declarator.name, init);
                let maker = match unwrapped(init) {
                    Expr::New(new) => Some(&new.callee),
                    other => other.as_call().and_then(|call| call.callee.as_expr()),
                };
                if let (Some(symbol), Some(maker)) = (symbol, maker) {
                    self.bindings[symbol].maker = self.maker_site(maker, sites_before);
                }
            }
        }
    }

    fn initialiser(&mut self, declarator: &VarDeclarator, init: &Expr, symbol: Option<SymbolId>) {
        match (&declarator.name, symbol) {
            (Pat::Ident(name), Some(symbol)) => {
                self.named_value(init, Some(&name.sym), Some(symbol));
                let constant = match Constant::of(init, self) {
                    // `const load = require` is a use of `require` as a value, and stays one.
                    Some(Constant::Require(RequireOrigin::Alias)) => None,
                    other => other,
                };
                let callee = unwrapped(init).as_call().and_then(|call| call.callee.as_expr());
                let callee = callee.and_then(|callee| last_name(callee));
                let listing = if self.at.in_any_function { None } else { self.listing_of(init) };
                let binding = &mut self.bindings[symbol];
                binding.listing = listing;
                binding.read_only_keys = Self::read_only_keys_of(init);
                binding.constant = constant;
                binding.frozen |= callee.as_deref().is_some_and(super::calls::locks_object);
            }
            (Pat::Object(pattern), _) => {
                self.expression(init, Access { pattern: Some(pattern), ..Access::READ });
            }
            _ => self.read(init),
        }
    }

    /// Lets `const env = process.env` and `const { a } = imported` stand for what they were read
    /// from.
    fn derive(&mut self, pattern: &Pat, init: &Expr) {
        let Expr::Ident(root) = chain_root(init) else { return };
        let member = as_member(init).map(|(_, key)| key);
        let (origin, aliases) = match self.binding_of(root) {
            Some(binding) => (binding.origin.clone(), binding.aliases),
            None if root.ctxt == self.unresolved => {
                (None, super::globals::resource_of(&root.sym, member.as_deref()))
            }
            None => return,
        };
        let (exposes, is_process) = (self.exposed_by(init), self.is_the_global(init, "process"));
        for (key, ident) in simple_names(pattern) {
            let symbol = self.symbol(ident);
            let binding = &mut self.bindings[symbol];
            binding.exposes = match key.as_deref() {
                None => exposes,
                Some("env") if is_process => Resources::PROCESS,
                Some(_) => Resources::NONE,
            };
            binding.aliases = aliases;
            binding.origin = origin.as_ref().map(|origin| Origin {
                site: origin.site,
                member: origin.member.clone().or(member.clone()).or(key),
                derived: true,
            });
        }
    }

    pub(super) fn declare(
        &mut self,
        ident: &Ident,
        kind: SymbolKind,
        ready_at: u32,
        shorthand: bool,
    ) -> SymbolId {
        let id = self.symbol(ident);
        self.bindings[id].declared_in = self.at.routine;
        self.bindings[id].declared_at = range(ident).start;
        let symbol = &mut self.facts.symbols[id];
        symbol.declarations += 1;
        symbol.scope = self.at.scope;
        if symbol.declarations == 1 {
            (symbol.kind, symbol.ready_at) = (kind, ready_at);
        }
        // After `if (x) { var db = value; }`, `db` may hold `undefined` as well.
        symbol.reassigned |= kind == SymbolKind::Var && self.at.conditional;
        let is_wrapper_parameter =
            matches!(&*ident.sym, "require" | "module" | "__dirname" | "__filename");
        if is_wrapper_parameter && symbol.top_level && kind == SymbolKind::Var {
            self.obstacle(range(ident), Obstacle::Rebound);
        }
        self.note_reserved(ident, shorthand);
        id
    }

    pub(super) fn declare_pattern(&mut self, pattern: &Pat, kind: SymbolKind, ready_at: u32) {
        self.walk_pattern(pattern, &mut |this, ident, shorthand| {
            this.declare(ident, kind, ready_at, shorthand);
        });
    }

    pub(super) fn assign_pattern(&mut self, pattern: &Pat) {
        self.walk_pattern(pattern, &mut Self::assign_name);
    }

    pub(super) fn assign_name(&mut self, ident: &Ident, shorthand: bool) {
        self.identifier(ident, Access { shorthand, ..Access::to(Action::Assign) });
    }

    pub(super) fn walk_pattern(
        &mut self,
        pattern: &Pat,
        bind: &mut impl FnMut(&mut Self, &Ident, bool),
    ) {
        match pattern {
            Pat::Ident(binding) => {
                bind(self, &binding.id, false);
                binding.type_ann.visit_with(self);
            }
            Pat::Array(array) => self.walk_array_pattern(array, bind),
            Pat::Object(object) => self.walk_object_pattern(object, bind),
            Pat::Rest(rest) => {
                self.walk_pattern(&rest.arg, bind);
                rest.type_ann.visit_with(self);
            }
            Pat::Assign(default) => {
                self.walk_pattern(&default.left, bind);
                self.default_value(&default.right);
            }
            Pat::Expr(target) => self.expression(target, Access::to(Action::Assign)),
            Pat::Invalid(_) => {}
        }
    }

    fn default_value(&mut self, value: &Expr) {
        self.conditionally(|this| this.read(value));
        self.lend_shared_object(value, range(value).end);
    }

    pub(super) fn walk_array_pattern(
        &mut self,
        array: &ArrayPat,
        bind: &mut impl FnMut(&mut Self, &Ident, bool),
    ) {
        for element in array.elems.iter().flatten() {
            self.walk_pattern(element, bind);
        }
        array.type_ann.visit_with(self);
    }

    pub(super) fn walk_object_pattern(
        &mut self,
        object: &ObjectPat,
        bind: &mut impl FnMut(&mut Self, &Ident, bool),
    ) {
        self.vote_on_braces(range(object));
        for property in &object.props {
            match property {
                ObjectPatProp::KeyValue(pair) => {
                    pair.key.visit_with(self);
                    self.walk_pattern(&pair.value, bind);
                }
                ObjectPatProp::Assign(shorthand) => {
                    bind(self, &shorthand.key.id, true);
                    if let Some(value) = &shorthand.value {
                        self.default_value(value);
                    }
                }
                ObjectPatProp::Rest(rest) => self.walk_pattern(&rest.arg, bind),
            }
        }
        object.type_ann.visit_with(self);
    }

    /// Counts `{ a }` or `{a}` towards the file's style.
    pub(super) fn vote_on_braces(&mut self, braces: Range) {
        self.votes.brace_spaces += match self.source.text.as_bytes().get(braces.start as usize + 1)
        {
            Some(b' ') => 1,
            Some(b'\n' | b'\r' | b'}') | None => 0,
            Some(_) => -1,
        };
    }
}

/// The variables directly in a pattern, each with the key that it is read from: `a`, `{ b }` and
/// `{ key: c }`.
pub fn simple_names(pattern: &Pat) -> Vec<(Option<swc_atoms::Atom>, &Ident)> {
    match pattern {
        Pat::Ident(binding) => vec![(None, &binding.id)],
        Pat::Object(object) => object
            .props
            .iter()
            .filter_map(|property| match property {
                ObjectPatProp::KeyValue(pair) => Some((
                    Some(super::access::property_key(&pair.key)?),
                    &pair.value.as_ident()?.id,
                )),
                ObjectPatProp::Assign(short) => Some((Some(short.key.sym.clone()), &short.key.id)),
                ObjectPatProp::Rest(_) => None,
            })
            .collect(),
        _ => Vec::new(),
    }
}
