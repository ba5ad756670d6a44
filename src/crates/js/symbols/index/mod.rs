//! Every name in one file, and what the file alone can tell about it.
//!
//! An index depends on the text only, so a server keeps it for as long as the text is the same.

mod scopes;

use std::ops;

use oxc_index::IndexVec;
use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use serde::Serialize;
use swc_atoms::Atom;

pub use self::scopes::{Meaning, Scope, ScopeId, ScopeKind, Scopes, Symbol, SymbolId, SymbolKind};
use crate::components::Spelling;
use crate::project::Rules;
use crate::recognize::paths::Path;

/// The export that `module.exports = x` and `export = x` define. No identifier is spelt like it.
pub const MAIN: &str = "module.exports";

/// Aliases that go on for longer are a cycle.
pub const MAX_ALIASES: usize = 32;

/// Whether importers choose their own name for this export.
pub fn is_anonymous(export: &str) -> bool {
    export == MAIN || export == "default"
}

oxc_index::define_index_type! {
    /// One occurrence of a name in a file.
    pub struct NameId = u32;
}

oxc_index::define_index_type! {
    /// One place where a file names a module.
    pub struct RequestId = u32;
}

/// What an occurrence does with its name. A token can have several roles, of which the earliest
/// here is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Declaration,
    Import,
    Export,
    Write,
    Call,
    Read,
    Type,
    Doc,
}

impl Role {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Declaration => "declaration",
            Self::Import => "import",
            Self::Export => "export",
            Self::Write => "write",
            Self::Call => "call",
            Self::Read => "read",
            Self::Type => "type",
            Self::Doc => "doc",
        }
    }
}

/// How an occurrence is written, if it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// `<Name />`
    Tag,
    /// Not written: the `default` of `import x from`.
    Implied,
    /// The export of `export function f`, which cannot be named apart from its declaration.
    Welded,
    /// Not written: the `React` that JSX compiles to.
    Factory,
}

/// As much as is known of what an expression gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Whatever that name holds.
    Name(NameId),
    /// `require('./db')`, or the `db` of `import * as db`.
    Module(RequestId),
    /// A promise of that module: `import('./db')`.
    Promise(RequestId),
    /// This file's own exports.
    Exports,
    /// A TypeScript namespace or enum.
    Namespace(SymbolId),
    /// An object, function or class whose members are all written where it is made.
    Literal,
    /// An object with the members of others, any of which may be a module: `{ ...db }`.
    Copy,
    /// Certainly no module, but its members come from elsewhere: `new Client()`, `[]`.
    Instance,
    /// The `this` of the function of that name, which its callers decide.
    This(NameId),
    Unknown,
}

/// Where a name is looked up.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// In the scopes around it. `symbol` is `None` for a global.
    Lexical { scope: ScopeId, meaning: Meaning, symbol: Option<SymbolId> },
    /// In an object: the `get` of `db.get`.
    Member(Value),
}

/// One occurrence. A shorthand such as `{ a }` is two, with one range.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: Atom,
    /// Without quotes.
    pub range: Range,
    pub role: Role,
    pub form: Form,
    pub target: Target,
}

impl Name {
    pub fn symbol(&self) -> Option<SymbolId> {
        match self.target {
            Target::Lexical { symbol, .. } => symbol,
            Target::Member(_) => None,
        }
    }

    pub fn is_lexical(&self) -> bool {
        matches!(self.target, Target::Lexical { .. })
    }

    pub fn is_written(&self) -> bool {
        matches!(self.form, Form::Plain | Form::Tag)
    }
}

/// `left: right` or `left as right`, or the shorthand for it.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub left: NameId,
    pub right: NameId,
    pub joiner: &'static str,
}

/// An import or an export: `alias` stands for `source`.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub alias: NameId,
    pub source: NameId,
}

/// A specifier, by which the file asks for a module.
#[derive(Clone, Debug)]
pub struct Request {
    pub specifier: Atom,
    pub range: Range,
    pub rules: Rules,
}

/// A use after which the members of a value cannot be followed: `use(db)` or `db[key]`.
#[derive(Clone, Copy, Debug)]
pub struct Leak {
    pub value: Value,
    pub range: Range,
    /// `value[key]`. Otherwise the value is handed on.
    pub is_computed: bool,
}

/// A namespace or an enum of the file; `None` for its exports.
pub type Owner = Option<SymbolId>;

#[derive(Debug, Default)]
pub struct Index {
    pub scopes: Scopes,
    pub names: IndexVec<NameId, Name>,
    pub by_text: FxHashMap<Atom, Vec<NameId>>,
    pub requests: IndexVec<RequestId, Request>,
    pub pairs: Vec<Pair>,
    pub links: Vec<Link>,
    /// Where each member is first defined, and what it holds.
    pub members: FxHashMap<(Owner, Atom), (NameId, Value)>,
    /// Values all of whose members the file exports too: `export * from './db'`,
    /// `module.exports = { ...db }`.
    pub stars: Vec<Value>,
    pub leaks: Vec<Leak>,
    /// The leaks that make a type of the members' names: `keyof typeof Colour`.
    pub key_types: Vec<Range>,
    /// `require(path)` and the like, each with what is known of its path.
    pub computed_loads: Vec<(Path, Range)>,
    /// Folders whose entries the file reads, and so may load.
    pub listed_folders: Vec<Path>,
    /// Direct calls of `eval`.
    pub evals: Vec<(ScopeId, Range)>,
    /// The factories of `jest.mock` and the like.
    pub mock_factories: Vec<Range>,
    /// Each initializer of an instance's field, and the scopes of its class's constructor.
    pub field_initializers: Vec<(Range, ScopeId)>,
    /// As [`crate::components::Component`] has them.
    pub spellings: Vec<(Range, Spelling)>,
    pub instance_block: Option<Range>,
    pub has_module_syntax: bool,
    pub uses_commonjs: bool,
    /// It has syntax that ES5 lacks.
    pub is_modern: bool,
    pub uses_var: bool,
    /// `module.exports` is made by code that may give it any members: `module.exports = build()`.
    pub has_opaque_exports: bool,
}

impl Index {
    /// The occurrences that are spelt `text`.
    pub fn spelt(&self, text: &Atom) -> impl Iterator<Item = (NameId, &Name)> {
        self.by_text.get(text).into_iter().flatten().map(|id| (*id, &self[*id]))
    }

    pub fn spelling_at(&self, range: Range) -> Option<&Spelling> {
        self.spellings.iter().find(|it| it.0 == range).map(|it| &it.1)
    }

    /// The function whose `this` the value is, directly or by way of variables.
    pub fn function_of_this(&self, value: Value) -> Option<NameId> {
        let held = |value: &Value| match value {
            Value::Name(name) => Some(self.scopes[self[*name].symbol()?].value),
            _ => None,
        };
        match std::iter::successors(Some(value), held).take(MAX_ALIASES).last()? {
            Value::This(function) => Some(function),
            _ => None,
        }
    }

    /// Whether the file is written in ES5, where a shorthand such as `{ a }` would be out of place
    /// and may not even parse.
    pub fn keeps_to_es5(&self) -> bool {
        self.uses_var && !self.is_modern
    }

    /// Whether it may be a classic script, whose top-level declarations other files can see.
    pub fn is_script(&self) -> bool {
        !self.has_module_syntax && !self.uses_commonjs
    }
}

impl ops::Index<NameId> for Index {
    type Output = Name;

    fn index(&self, id: NameId) -> &Name {
        &self.names[id]
    }
}

impl ops::Index<RequestId> for Index {
    type Output = Request;

    fn index(&self, id: RequestId) -> &Request {
        &self.requests[id]
    }
}
