//! Resolves the names that the walk noted, and works out what variables and exports hold.

use std::mem;

use regraft_base::edit::Range;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::{Assignment, Walker};
use crate::symbols::index::*;

impl Walker<'_> {
    pub(super) fn finish(mut self) -> Index {
        self.hoist_block_functions();
        self.note_jsx_factories();
        self.resolve_names();
        let (variables, members) = mem::take(&mut self.assignments)
            .into_iter()
            .partition(|it| matches!(self.index[it.name].target, Target::Lexical { .. }));
        self.settle_variables(variables);
        self.settle_spreads();
        self.settle_members(members);

        let mut leaks = mem::take(&mut self.index.leaks);
        leaks.retain(|leak| self.may_have_members(leak.value));
        leaks.sort_by_key(|leak| leak.range);
        self.index.leaks = leaks;
        for (id, name) in self.index.names.iter_enumerated() {
            self.index.by_text.entry(name.text.clone()).or_default().push(id);
        }
        self.index
    }

    /// In sloppy code, `{ function f() {} }` also declares a `var f`, unless a `let f` on the way
    /// out would make that an error.
    fn hoist_block_functions(&mut self) {
        for function in mem::take(&mut self.block_functions) {
            let Symbol { scope, declaration, .. } = self.index.scopes[function];
            let (text, scopes) = (&self.index.names[declaration].text, &self.index.scopes);
            let home = scopes.hoisted(scope);
            let between = scopes.chain(scope).skip(1).take_while(|it| *it != home);
            if between.flat_map(|it| scopes.declared_in(it, text)).count() == 0 {
                let scopes = &mut self.index.scopes;
                let variable = scopes.declare(home, text, SymbolKind::Function, declaration, false);
                scopes.merge(function, variable);
            }
        }
    }

    /// `<a />` uses `React`, `h` or what `@jsx` names, without writing it.
    fn note_jsx_factories(&mut self) {
        if self.jsx.is_empty() {
            return;
        }
        let pragmas = ["@jsx ", "@jsxFrag "].into_iter().filter_map(|pragma| {
            self.text.split_once(pragma)?.1.trim_start().split(['.', ' ', '*', '\r', '\n']).next()
        });
        let mut factories: Vec<Atom> = pragmas.map(Atom::from).collect();
        if factories.is_empty() {
            let scopes = &self.index.scopes;
            let is_imported = |text: &Atom| {
                let declared = scopes.declared_in(ScopeId::TOP, text);
                declared.iter().any(|it| text == "React" || scopes[*it].kind == SymbolKind::Import)
            };
            factories.extend(["React", "h"].map(Atom::from).into_iter().filter(is_imported));
        }
        for (scope, range) in mem::take(&mut self.jsx) {
            self.context.scope = scope;
            for factory in &factories {
                let name = self.lexical(factory.clone(), range, Role::Read, Meaning::VALUE);
                self.shaped(name, Form::Factory);
            }
        }
    }

    fn resolve_names(&mut self) {
        let Index { names, scopes, .. } = &mut self.index;
        let mut found = Vec::new();
        for name in names.iter_mut() {
            let Target::Lexical { scope, meaning, symbol } = &mut name.target else { continue };
            found.clear();
            found.extend(scopes.resolve(*scope, &name.text, *meaning));
            *symbol = symbol.or(found.first().copied());
            // One token can mean two things: `export { TypeAndValue }`, `catch (e) { var e = 1 }`.
            if name.role != Role::Doc
                && let Some(own) = *symbol
            {
                found.iter().for_each(|other| scopes.merge(own, *other));
            }
        }
        for name in names {
            if let Target::Lexical { symbol, .. } = &mut name.target {
                *symbol = symbol.map(|symbol| scopes.root(symbol));
            }
        }
    }

    /// A variable is only followed if it is given one value.
    fn settle_variables(&mut self, assignments: Vec<Assignment>) {
        let mut counts: FxHashMap<SymbolId, usize> = FxHashMap::default();
        for symbol in assignments.iter().filter_map(|it| self.index[it.name].symbol()) {
            *counts.entry(symbol).or_default() += 1;
        }
        for Assignment { name, value, range } in assignments {
            match self.index[name].symbol().filter(|symbol| counts[symbol] == 1) {
                Some(symbol) => self.index.scopes[symbol].value = value,
                None => self.leak(value, range, false),
            }
        }
        let scopes = &mut self.index.scopes;
        let namespaces: Vec<_> = scopes
            .symbols()
            .filter(|(_, it)| matches!(it.kind, SymbolKind::Namespace | SymbolKind::Enum))
            .map(|(id, _)| scopes.root(id))
            .collect();
        for root in namespaces {
            scopes[root].value = Value::Namespace(root);
        }
    }

    /// What `value` is once this file's aliases are followed, and the last variable on the way.
    fn follow(&self, mut value: Value) -> (Value, Option<SymbolId>) {
        let mut last = None;
        for _ in 0..MAX_ALIASES {
            let Value::Name(name) = value else { return (value, last) };
            let name = &self.index[name];
            match name.target {
                Target::Member(Value::Exports) if name.text == MAIN => {
                    return (Value::Exports, last);
                }
                Target::Member(_) => return (value, last),
                Target::Lexical { symbol: None, .. } => return (Value::Instance, last),
                Target::Lexical { symbol: Some(symbol), .. } => {
                    (value, last) = (self.index.scopes[symbol].value, Some(symbol));
                }
            }
        }
        (Value::Unknown, None)
    }

    fn owner(&self, value: Value) -> Option<Owner> {
        match self.follow(value).0 {
            Value::Exports => Some(None),
            Value::Namespace(symbol) => Some(Some(symbol)),
            _ => None,
        }
    }

    /// Whether it may be a module or a namespace, or come from one.
    fn may_have_members(&self, mut value: Value) -> bool {
        for _ in 0..MAX_ALIASES {
            value = match self.follow(value).0 {
                Value::Literal
                | Value::Copy
                | Value::Instance
                | Value::This(_)
                | Value::Unknown => return false,
                Value::Name(name) => match self.index[name].target {
                    Target::Member(object) => object,
                    Target::Lexical { .. } => return false,
                },
                _ => return true,
            };
        }
        false
    }

    /// After `module.exports = api` or `module.exports = { ...api }`, the members of a local `api`
    /// are exports.
    fn settle_spreads(&mut self) {
        let mut pending = mem::take(&mut self.spreads);
        loop {
            let (ready, waiting): (Vec<_>, Vec<_>) =
                pending.into_iter().partition(|(owner, ..)| self.owner(*owner) == Some(None));
            pending = waiting;
            if ready.is_empty() {
                break;
            }
            ready.into_iter().for_each(|(_, value, range)| self.export_members_of(value, range));
        }
        for (owner, value, range) in pending {
            // A mock's factory that returns `{ ...actual, get }` keeps the names of the real
            // module.
            if !matches!(owner, Value::Module(_)) {
                self.leak(value, range, false);
            }
        }
    }

    fn export_members_of(&mut self, value: Value, range: Range) {
        let (end, variable) = self.follow(value);
        match end {
            Value::Module(_) | Value::Name(_) => return self.index.stars.push(end),
            Value::Instance | Value::This(_) | Value::Unknown | Value::Promise(_) => {
                self.index.has_opaque_exports = true;
                self.leak(Value::Exports, range, false);
            }
            Value::Exports | Value::Literal | Value::Copy | Value::Namespace(_) => {}
        }
        if let Some(variable) = variable {
            self.index.scopes[variable].value = Value::Exports;
        }
    }

    fn settle_members(&mut self, assignments: Vec<Assignment>) {
        let mut definitions = FxHashSet::default();
        for Assignment { name, value, range } in assignments {
            let Target::Member(object) = self.index[name].target else { continue };
            let text = self.index[name].text.clone();
            let owner = match self.owner(object) {
                Some(owner) if text != "prototype" => owner,
                _ => {
                    self.leak(value, range, false);
                    continue;
                }
            };
            let (first, held) = *self.index.members.entry((owner, text)).or_insert((name, value));
            let is_first = first == name;
            if !is_first && self.follow(held) != self.follow(value) {
                self.leak(value, range, false);
            }
            let own = &mut self.index.names[name];
            if is_first || own.role == Role::Export {
                definitions.insert(name);
                own.role = Role::Export;
            }
        }
        let mut links = mem::take(&mut self.index.links);
        links.retain(|link| self.is_import_or_export(*link, definitions.contains(&link.alias)));
        self.index.links = links;
    }

    /// `exports.get = get` makes the key another name for the variable, and `options.get = get`
    /// does not.
    fn is_import_or_export(&self, link: Link, is_definition: bool) -> bool {
        let (alias, source) = (&self.index[link.alias], &self.index[link.source]);
        let Target::Member(object) = alias.target else {
            return matches!(source.target, Target::Member(_)) || alias.role == Role::Import;
        };
        let is_parameter =
            source.symbol().is_some_and(|it| self.index.scopes[it].kind == SymbolKind::Parameter);
        let is_own = self.owner(object).is_some() && (is_definition || alias.text == source.text);
        alias.form == Form::Welded || (is_own && !is_parameter)
    }
}
