//! Makes a file's [`Index`] in one walk of its syntax tree.
//!
//! Names are only noted on the way, since a declaration can follow its uses; `finish` ties them up.

mod calls;
mod components;
mod declarations;
mod docs;
mod expressions;
mod finish;
mod members;
mod modules;
mod patterns;
mod types;
mod visit;

use std::mem;

use regraft_base::edit::{Range, RelPath};
use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::SyntaxContext;
use swc_ecma_ast::{Expr, Ident, PrivateName, Program, Str};
use swc_ecma_visit::VisitWith;

pub use self::visit::is_html_tag;
use super::index::*;
use crate::components::is_component;
use crate::project::Rules;
use crate::recognize::constants::Constants;
use crate::syntax::expr::{string_literal, unquoted};
use crate::syntax::{Goal, Language, Parsed, SyntaxError, parse, range};

pub fn index(text: &str, language: Language) -> Result<Index, SyntaxError> {
    Ok(index_parsed(text, parse(text, language, Goal::CommonJs)?))
}

pub fn index_file(path: &RelPath, text: &str, language: Language) -> Result<Index, SyntaxError> {
    if is_component(path) { components::index(path, text, language) } else { index(text, language) }
}

pub fn index_parsed(text: &str, parsed: Parsed) -> Index {
    let mut walker = Walker::new(text, &parsed);
    match &parsed.program {
        Program::Module(module) => walker.items(&module.body),
        Program::Script(script) => {
            walker.context.is_strict = declarations::asks_for_strict(&script.body);
            script.body.visit_with(&mut walker);
        }
    }
    walker.docs(&parsed.comments);
    walker.finish()
}

/// What holds for the code being walked, until its scope ends.
#[derive(Clone, Copy)]
struct Context {
    scope: ScopeId,
    this: Value,
    /// What an `export` adds to.
    exports: Value,
    is_strict: bool,
    is_ambient: bool,
}

/// `name = value`, where `name` is a variable or a member.
struct Assignment {
    name: NameId,
    value: Value,
    range: Range,
}

struct Walker<'a> {
    text: &'a str,
    language: Language,
    unresolved: SyntaxContext,
    constants: Constants,
    index: Index,
    context: Context,
    assignments: Vec<Assignment>,
    /// Each `owner = { ...value }` or the like, as the owner, the value and its range.
    spreads: Vec<(Value, Value, Range)>,
    /// Functions in sloppy blocks, which the enclosing function can see too.
    block_functions: Vec<SymbolId>,
    /// By the scope and the name of a namespace or an enum.
    shared_scopes: FxHashMap<(ScopeId, Atom), ScopeId>,
    /// By the class or interface, and the parameter's name.
    type_parameters: FxHashMap<(SymbolId, Atom), SymbolId>,
    /// Where an `infer` declares its name.
    inferring: Option<ScopeId>,
    /// Each object that a mock's factory returns or that is a stub, and the module that it stands in for.
    mocks: FxHashMap<Range, Value>,
    /// The first JSX of each scope.
    jsx: Vec<(ScopeId, Range)>,
}

impl<'a> Walker<'a> {
    fn new(text: &'a str, parsed: &Parsed) -> Self {
        let Parsed { language, unresolved, .. } = *parsed;
        let mut index = Index { is_modern: language != Language::JavaScript, ..Index::default() };
        let range = Range::new(0, text.len() as u32);
        for parent in [None, Some(ScopeId::GLOBAL)] {
            index.scopes.add(Scope { parent, kind: ScopeKind::Unit, range, shared: None });
        }
        let context = Context {
            scope: ScopeId::TOP,
            this: Value::Unknown,
            exports: Value::Exports,
            is_strict: true,
            is_ambient: language == Language::Declarations,
        };
        Self {
            text,
            language,
            unresolved,
            constants: Constants::new(parsed),
            index,
            context,
            assignments: Vec::new(),
            spreads: Vec::new(),
            block_functions: Vec::new(),
            shared_scopes: FxHashMap::default(),
            type_parameters: FxHashMap::default(),
            inferring: None,
            mocks: FxHashMap::default(),
            jsx: Vec::new(),
        }
    }

    fn with<T>(&mut self, context: Context, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.context, context);
        let result = walk(self);
        self.context = outer;
        result
    }

    fn open(&mut self, kind: ScopeKind, range: Range, shared: Option<ScopeId>) -> Context {
        let scope = Scope { parent: Some(self.context.scope), kind, range, shared };
        Context { scope: self.index.scopes.add(scope), ..self.context }
    }

    fn scoped<T>(&mut self, kind: ScopeKind, range: Range, walk: impl FnOnce(&mut Self) -> T) -> T {
        let context = self.open(kind, range, None);
        self.with(context, walk)
    }

    fn note(&mut self, text: Atom, range: Range, role: Role, target: Target) -> NameId {
        self.index.names.push(Name { text, range, role, form: Form::Plain, target });
        self.index.names.last_idx()
    }

    /// Gives a name its form.
    fn shaped(&mut self, name: NameId, form: Form) -> NameId {
        self.index.names[name].form = form;
        name
    }

    /// The range of the name alone. swc stretches that of `a?: T` over the `?` or the type.
    fn token(&self, ident: &Ident) -> Range {
        let whole = range(ident);
        match whole.of(self.text).starts_with(&*ident.sym) {
            true => Range::new(whole.start, whole.start + ident.sym.len() as u32),
            false => whole,
        }
    }

    fn lexical(&mut self, text: Atom, range: Range, role: Role, meaning: Meaning) -> NameId {
        let target = Target::Lexical { scope: self.context.scope, meaning, symbol: None };
        self.note(text, range, role, target)
    }

    fn reference(&mut self, ident: &Ident, role: Role, meaning: Meaning) -> NameId {
        self.lexical(ident.sym.clone(), self.token(ident), role, meaning)
    }

    fn member(&mut self, object: Value, (text, range): Key, role: Role) -> NameId {
        self.note(text, range, role, Target::Member(object))
    }

    /// Notes a member that is meant and not written, such as the `default` of `import db from`.
    fn implied(&mut self, object: Value, text: &str, range: Range, role: Role) -> NameId {
        let name = self.member(object, (text.into(), range), role);
        self.shaped(name, Form::Implied)
    }

    /// Declares `key` in `scope`, which for the `a` of `{ var a; }` is not the scope that it stands
    /// in.
    fn declare_in(&mut self, scope: ScopeId, (text, range): Key, kind: SymbolKind) -> NameId {
        let name = self.index.names.next_idx();
        let symbol = self.index.scopes.declare(scope, &text, kind, name, self.context.is_ambient);
        let role = if kind == SymbolKind::Import { Role::Import } else { Role::Declaration };
        let meaning = match kind.meaning() {
            _ if kind == SymbolKind::Import => Meaning::ANY,
            meaning if meaning.meets(Meaning::VALUE) => Meaning::VALUE,
            _ => Meaning::TYPE,
        };
        let target = Target::Lexical { scope: self.context.scope, meaning, symbol: Some(symbol) };
        self.note(text, range, role, target)
    }

    fn declare(&mut self, ident: &Ident, kind: SymbolKind) -> NameId {
        self.declare_in(self.context.scope, self.key_of(ident), kind)
    }

    fn key_of(&self, ident: &Ident) -> Key {
        (ident.sym.clone(), self.token(ident))
    }

    fn assign(&mut self, name: NameId, value: Value, range: Range) {
        self.assignments.push(Assignment { name, value, range });
    }

    fn link(&mut self, alias: NameId, source: NameId) {
        self.index.links.push(Link { alias, source });
    }

    fn pair(&mut self, left: NameId, joiner: &'static str, right: NameId) {
        self.index.pairs.push(Pair { left, right, joiner });
    }

    fn request(&mut self, (specifier, range): Key, rules: Rules) -> RequestId {
        self.index.requests.push(Request { specifier, range, rules });
        self.index.requests.last_idx()
    }

    /// Notes that the members of `value` cannot be followed from here.
    fn leak(&mut self, value: Value, range: Range, is_computed: bool) {
        if !matches!(value, Value::Literal | Value::Copy | Value::Instance | Value::Unknown) {
            self.index.leaks.push(Leak { value, range, is_computed });
        }
    }

    fn is_global(&self, expr: &Expr, name: &str) -> bool {
        expr.as_ident().is_some_and(|ident| ident.sym == name && ident.ctxt == self.unresolved)
    }
}

/// A name or a specifier, and where it stands without its quotes.
type Key = (Atom, Range);

fn quoted_key(string: &Str) -> Key {
    let (text, range) = unquoted(string);
    (text.into(), range)
}

fn private_key(name: &PrivateName) -> Key {
    (format!("#{}", name.name).into(), range(name))
}

/// A string, or a template with nothing substituted.
fn literal_key(expr: &Expr) -> Option<Key> {
    string_literal(expr).map(|(text, range)| (text.into(), range))
}
