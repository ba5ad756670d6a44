//! Scopes, and the symbols that they declare.
//!
//! swc's resolver cannot serve here: it keeps no tree to try a new name in, gives a type and a
//! value of one name the same identity, and ignores `with`.

use std::{iter, ops};

use oxc_index::IndexVec;
use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;

use super::{NameId, Value};

oxc_index::define_index_type! {
    /// A scope of one file.
    pub struct ScopeId = u32;
}

impl ScopeId {
    /// Where `declare global` puts its names.
    pub const GLOBAL: Self = Self::from_raw_unchecked(0);
    pub const TOP: Self = Self::from_raw_unchecked(1);
}

oxc_index::define_index_type! {
    /// A declaration in one file.
    pub struct SymbolId = u32;
}

/// Which of TypeScript's separate name spaces a name is declared or looked up in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning(u8);

impl Meaning {
    pub const VALUE: Self = Self(1);
    pub const TYPE: Self = Self(2);
    pub const NAMESPACE: Self = Self(4);
    pub const ANY: Self = Self(7);
    /// A type in JSDoc, where functions and variables name types too.
    pub const DOC_TYPE: Self = Self(8);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Variable,
    Parameter,
    /// `constructor(private x)`
    ParameterProperty,
    Function,
    Class,
    Interface,
    Type,
    TypeParameter,
    Enum,
    EnumMember,
    Namespace,
    Import,
    /// `#count`, which only its class can name.
    PrivateMember,
}

impl SymbolKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Variable => "variable",
            Self::Parameter | Self::ParameterProperty => "parameter",
            Self::Function => "function",
            Self::Class => "class",
            Self::Interface => "interface",
            Self::Type => "type",
            Self::TypeParameter => "type parameter",
            Self::Enum => "enum",
            Self::EnumMember => "enum member",
            Self::Namespace => "namespace",
            Self::Import => "import",
            Self::PrivateMember => "private member",
        }
    }

    pub fn meaning(self) -> Meaning {
        match self {
            Self::Parameter | Self::ParameterProperty | Self::EnumMember | Self::PrivateMember => {
                Meaning::VALUE
            }
            Self::Variable | Self::Function => Meaning::VALUE.and(Meaning::DOC_TYPE),
            Self::Class => Meaning::VALUE.and(Meaning::TYPE).and(Meaning::DOC_TYPE),
            Self::Interface | Self::Type | Self::TypeParameter => {
                Meaning::TYPE.and(Meaning::DOC_TYPE)
            }
            Self::Namespace => Meaning::VALUE.and(Meaning::NAMESPACE).and(Meaning::DOC_TYPE),
            Self::Enum | Self::Import => Meaning::ANY.and(Meaning::DOC_TYPE),
        }
    }
}

/// One declaration. Those that have to share a name, such as overloads, are merged.
#[derive(Clone, Debug)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub scope: ScopeId,
    pub declaration: NameId,
    /// It only describes something that is made elsewhere: `declare const version: string`.
    pub is_ambient: bool,
    /// What it holds. Of merged symbols, only the first has the value.
    pub value: Value,
    merged_into: SymbolId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    /// A file or a namespace.
    Unit,
    Parameters,
    FunctionBody,
    CatchBody,
    Block,
    With,
}

#[derive(Clone, Debug)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    pub range: Range,
    /// What all the blocks of one namespace or enum export.
    pub shared: Option<ScopeId>,
}

#[derive(Clone, Debug, Default)]
pub struct Scopes {
    scopes: IndexVec<ScopeId, Scope>,
    symbols: IndexVec<SymbolId, Symbol>,
    table: FxHashMap<(ScopeId, Atom), Vec<SymbolId>>,
}

impl Scopes {
    pub fn next_id(&self) -> ScopeId {
        self.scopes.next_idx()
    }

    pub fn add(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        self.scopes.last_idx()
    }

    pub fn iter(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        self.scopes.iter_enumerated()
    }

    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> + Clone {
        self.symbols.iter_enumerated()
    }

    /// `scope` and those around it.
    pub fn chain(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        iter::successors(Some(scope), |scope| self[*scope].parent)
    }

    /// Where a `var` in `scope` is declared.
    pub fn hoisted(&self, scope: ScopeId) -> ScopeId {
        let holds_vars =
            |id: &ScopeId| matches!(self[*id].kind, ScopeKind::Unit | ScopeKind::FunctionBody);
        self.chain(scope).find(holds_vars).unwrap_or(ScopeId::TOP)
    }

    pub fn declare(
        &mut self,
        scope: ScopeId,
        text: &Atom,
        kind: SymbolKind,
        declaration: NameId,
        is_ambient: bool,
    ) -> SymbolId {
        let id = self.symbols.next_idx();
        let value = match kind {
            SymbolKind::Function | SymbolKind::Class => Value::Literal,
            _ => Value::Unknown,
        };
        self.symbols.push(Symbol { kind, scope, declaration, is_ambient, value, merged_into: id });
        let rivals: Vec<_> = self.rivals(id, text).collect();
        // Thousands of `var i` in one function need only one entry.
        let is_repeat = rivals.iter().any(|it| self[*it].kind == kind && self[*it].scope == scope);
        for rival in rivals {
            self.merge(rival, id);
        }
        if !is_repeat {
            self.table.entry((scope, text.clone())).or_default().push(id);
        }
        id
    }

    pub fn declared_in(&self, scope: ScopeId, text: &Atom) -> &[SymbolId] {
        self.table.get(&(scope, text.clone())).map_or(&[], Vec::as_slice)
    }

    /// The symbols named `text` that `symbol` would clash or merge with if it had that name, as a
    /// `var a` does with a parameter `a`.
    pub fn rivals(&self, symbol: SymbolId, text: &Atom) -> impl Iterator<Item = SymbolId> {
        let Symbol { kind, scope, .. } = self[symbol];
        let is_body = matches!(self[scope].kind, ScopeKind::FunctionBody | ScopeKind::CatchBody);
        let parameters = if is_body { self[scope].parent } else { None };
        let scopes = [Some(scope), parameters, self[scope].shared].into_iter().flatten();
        scopes.flat_map(|scope| self.declared_in(scope, text)).copied().filter(move |other| {
            let other = self[*other].kind;
            let shared = Meaning(kind.meaning().0 & other.meaning().0);
            shared.meets(Meaning::ANY) || [kind, other].contains(&SymbolKind::Namespace)
        })
    }

    pub fn merge(&mut self, one: SymbolId, other: SymbolId) {
        let (one, other) = (self.root(one), self.root(other));
        self[one.max(other)].merged_into = one.min(other);
    }

    /// The first of the symbols that `symbol` is merged with.
    pub fn root(&self, mut symbol: SymbolId) -> SymbolId {
        while self[symbol].merged_into != symbol {
            symbol = self[symbol].merged_into;
        }
        symbol
    }

    pub fn merged(&self, root: SymbolId) -> impl Iterator<Item = (SymbolId, &Symbol)> + Clone {
        self.symbols().skip(root.index()).filter(move |(id, _)| self.root(*id) == root)
    }

    /// What `text` means in `scope`: nothing, one symbol, or a type and a value.
    pub fn resolve(
        &self,
        scope: ScopeId,
        text: &Atom,
        meaning: Meaning,
    ) -> impl Iterator<Item = SymbolId> {
        let fitting = move |scope| {
            let declared = self.declared_in(scope, text).iter().copied();
            declared.filter(move |symbol| self[*symbol].kind.meaning().meets(meaning))
        };
        let mut scopes = self.chain(scope).flat_map(|id| [Some(id), self[id].shared]).flatten();
        scopes.find(|scope| fitting(*scope).next().is_some()).into_iter().flat_map(fitting)
    }

    /// The scopes as they would be with `roots` renamed.
    pub fn renamed(&self, roots: &[SymbolId], old: &Atom, new: &Atom) -> Self {
        let mut after = self.clone();
        for (id, symbol) in roots.iter().flat_map(|root| self.merged(*root)) {
            after.table.entry((symbol.scope, old.clone())).or_default().retain(|it| *it != id);
            after.table.entry((symbol.scope, new.clone())).or_default().push(id);
        }
        after
    }
}

impl ops::Index<ScopeId> for Scopes {
    type Output = Scope;

    fn index(&self, id: ScopeId) -> &Scope {
        &self.scopes[id]
    }
}

impl ops::Index<SymbolId> for Scopes {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id]
    }
}

impl ops::IndexMut<SymbolId> for Scopes {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id]
    }
}
