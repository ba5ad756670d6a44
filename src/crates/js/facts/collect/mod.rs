//! Gathers a file's [`Facts`] in one walk of its syntax tree.
//!
//! The walk hands each expression an [`Access`] that says what becomes of its value: in
//! `db.save(row)`, `db` is told that its member `save` is called. References to variables are only
//! noted on the way, since a declaration can follow its uses, and `finish` ties them up.

mod access;
mod calls;
mod declarations;
mod decorators;
mod early_return;
mod exports;
mod expressions;
mod finish;
mod folder_loops;
mod functions;
mod globals;
mod guards;
mod imports;
mod legacy_literals;
mod mentions;
mod mocks;
mod process;
mod set_ups;
mod silent_writes;
mod sites;
mod sloppy;
mod statements;
mod timing;
mod typescript;
mod uses;
mod values;
mod visit;
mod waits;

use oxc_index::{IndexVec, index_vec};
use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_atoms::Atom;
use swc_common::SyntaxContext;
use swc_ecma_ast::{Expr, Id, Ident, Program};
use thin_vec::ThinVec;

use self::access::{Access, Reference};
use self::functions::{FunctionId, FunctionInfo};
pub use self::imports::declared_names;
use super::effects::{Effects, Resources};
use super::*;
use crate::recognize::constants::{Constant, Scope};
use crate::recognize::paths::Forms;
use crate::syntax::expr::unwrapped;
use crate::syntax::{Parsed, Source, Style};

pub fn collect(text: &str, parsed: Parsed) -> Facts {
    let Parsed { mut program, comments, unresolved, top_level, language } = parsed;
    let source = Source { text, comments: &comments };
    let runtime = if language.is_typescript() {
        typescript::undeclare_wrapper(&mut program, top_level, unresolved)
    } else {
        Vec::new()
    };
    // The lists start at the sizes that real code needs. Growing them from nothing would copy each
    // one many times.
    let (symbols, references) = (text.len() / 160 + 4, text.len() / 40 + 8);
    let mut collector = Collector {
        source,
        unresolved,
        top_level,
        facts: Facts {
            style: Style::of_layout(text),
            symbols: IndexVec::with_capacity(symbols),
            routines: index_vec![Routine::default()],
            runtime: runtime.into(),
            strict: matches!(program, Program::Module(_)),
            ..Facts::default()
        },
        at: Context {
            scope: Range::new(0, source.end()),
            can_await: true,
            is_last: true,
            ..Context::default()
        },
        symbol_ids: FxHashMap::with_capacity_and_hasher(symbols, Default::default()),
        bindings: IndexVec::with_capacity(symbols),
        references: Vec::with_capacity(references),
        functions: IndexVec::new(),
        pending: Pending::default(),
        votes: Votes::default(),
        has_types: language.is_typescript(),
        declares_var_exports: exports::declares_var_exports(&program),
    };
    collector.program(&program);
    let mut facts = collector.finish();
    facts.waits = waits::find_waits(&program, &facts).into();
    facts.comments = comments;
    facts.shrink();
    facts
}

/// Whether a method of this name usually changes its object.
pub fn is_mutating_method(name: &str) -> bool {
    calls::mutation(name).is_some()
}

struct Collector<'a> {
    source: Source<'a>,
    unresolved: SyntaxContext,
    top_level: SyntaxContext,
    facts: Facts,
    at: Context,
    symbol_ids: FxHashMap<Id, SymbolId>,
    /// Parallel to `facts.symbols`.
    bindings: IndexVec<SymbolId, Binding>,
    references: Vec<Reference>,
    functions: IndexVec<FunctionId, FunctionInfo>,
    pending: Pending,
    votes: Votes,
    has_types: bool,
    /// The file has a top-level `var exports`, which is still the parameter of the wrapper.
    declares_var_exports: bool,
}

/// Where the walk is.
#[derive(Clone, Copy, Default)]
struct Context {
    routine: RoutineId,
    /// The one that defines the nearest class, and so runs all its decorators.
    class_routine: RoutineId,
    /// The nearest function that is not an arrow.
    function: Option<FunctionId>,
    in_any_function: bool,
    this: This,
    scope: Range,
    /// The nearest block, if it is not a function's body.
    block: Option<Range>,
    strict: bool,
    conditional: bool,
    /// A `return` of the current function has been passed.
    returned: bool,
    in_try: bool,
    in_loop: bool,
    can_await: bool,
    /// No top-level code follows the current statement.
    is_last: bool,
    statement_start: u32,
}

impl Context {
    fn may_be_skipped(self) -> bool {
        self.conditional || self.returned
    }
}

/// What `this` is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum This {
    /// At the top level of CommonJS, it is `module.exports`.
    #[default]
    Exports,
    Function(FunctionId),
    /// In a class.
    Instance,
}

/// What is known of a symbol's value while the walk lasts.
#[derive(Clone, Default)]
struct Binding {
    /// The site that its value comes from.
    origin: Option<Origin>,
    /// The site whose function or class made its value: `const app = express()`.
    maker: Option<SiteId>,
    /// It is another name for part of a global: `const env = process.env`.
    aliases: Resources,
    /// What a function can change that is handed it, as in `configure(env)`.
    exposes: Resources,
    /// What its declaration gives it. Only `finish` can tell whether it keeps that value.
    constant: Option<Constant>,
    listing: Option<Box<folder_loops::Listing>>,
    function: Option<FunctionId>,
    declared_in: RoutineId,
    declared_at: u32,
    /// The range of the function that it holds.
    body: Option<Range>,
    /// It is given to `Object.freeze` or the like.
    frozen: bool,
    /// The keys that its class has only a getter for, as `new URL(text)` has for `origin`.
    read_only_keys: &'static [&'static str],
    used_as_type: bool,
    references: Vec<(Range, Position)>,
}

/// Where a variable's value comes from: `const { member } = require('./site')`.
#[derive(Clone)]
struct Origin {
    site: SiteId,
    member: Option<Atom>,
    /// It is read from a variable of the site, as `get` is in
    /// `const db = require('./db'), get = db.get`.
    derived: bool,
}

/// Notes that can only be settled once the whole file has been seen.
#[derive(Default)]
struct Pending {
    named_routines: Vec<(Atom, RoutineId)>,
    calls_by_name: Vec<CallByName>,
    function_declarations: Vec<sloppy::FunctionDeclaration>,
    /// Each top-level `var name;`, with its statement.
    bare_vars: Vec<(SymbolId, Range)>,
    /// The function of each `f.call(null)` or `f.call(1)`, and what sloppy mode makes of that
    /// `this`.
    explicit_receivers: Vec<(SymbolId, SloppyThis)>,
    /// The key of each `object.key = value` in sloppy code.
    sloppy_keys: Vec<(Atom, Range)>,
    /// The variables that fixed specifiers are built from: the `lib` of `require(lib + '/db')`.
    specifier_parts: Vec<(SiteId, SymbolId)>,
    namespaces: Vec<(Atom, Vec<NamespaceMember>)>,
    namespaces_with_values: ThinVec<Atom>,
    async_routines: Vec<AsyncRoutine>,
    /// The `f` of `f.toString()` and `'(' + f`.
    stringified_symbols: Vec<SymbolId>,
    stringified_bodies: Vec<Range>,
    /// The variables of each call of the form `callee(argument)`.
    passed_variables: Vec<(SymbolId, SymbolId)>,
    /// The first sloppy `exports.key = value` that may come after the exports are frozen.
    sloppy_export_write: Option<Range>,
    /// The walk has passed a `module.exports = value`.
    replaced_exports: bool,
}

/// A call to whichever functions of the file turn out to have that name.
struct CallByName {
    caller: RoutineId,
    at: u32,
    name: Atom,
    discarded: bool,
}

struct AsyncRoutine {
    routine: RoutineId,
    holder: Option<SymbolId>,
    /// It is the file's last statement: `(async () => { ... })()`.
    ends_the_file: bool,
}

/// Evidence of the file's style. Each count rises for an example of its name, and falls for one
/// against it.
#[derive(Default)]
struct Votes {
    single_quotes: i32,
    semicolons: i32,
    brace_spaces: i32,
}

impl Collector<'_> {
    fn symbol(&mut self, ident: &Ident) -> SymbolId {
        let next = self.facts.symbols.next_idx();
        let id = *self.symbol_ids.entry(ident.to_id()).or_insert(next);
        if id == next {
            self.facts.symbols.push(Symbol {
                name: ident.sym.clone(),
                top_level: ident.ctxt == self.top_level,
                ready_at: u32::MAX,
                ..Symbol::default()
            });
            self.bindings.push(Binding::default());
        }
        id
    }

    fn binding_of(&self, ident: &Ident) -> Option<&Binding> {
        self.symbol_ids.get(&ident.to_id()).map(|id| &self.bindings[*id])
    }

    /// Whether `expr` is the variable `name`, and the file does not declare it.
    fn is_the_global(&self, expr: &Expr, name: &str) -> bool {
        matches!(unwrapped(expr), Expr::Ident(ident) if ident.sym == name && ident.ctxt == self.unresolved)
    }

    fn step(&mut self, at: u32, step: Step) {
        self.facts.routines[self.at.routine].steps.push((at, step));
    }

    fn effect(&mut self, at: u32, effects: Effects) {
        if effects != Effects::NONE {
            self.step(at, Step::Effect(effects));
        }
    }

    fn call_by_name(&mut self, at: u32, name: &Atom, discarded: bool) {
        let call = CallByName { caller: self.at.routine, at, name: name.clone(), discarded };
        self.pending.calls_by_name.push(call);
    }

    fn obstacle(&mut self, range: Range, obstacle: Obstacle) {
        self.facts.obstacles.push((range, obstacle));
    }

    fn runtime(&mut self, range: Range, kind: Runtime) {
        self.facts.runtime.push(RuntimeUse { range, kind });
    }

    /// Runs `walk` in a changed context. A `return` inside it still counts afterwards.
    fn within<T>(
        &mut self,
        change: impl FnOnce(&mut Context),
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.at;
        change(&mut self.at);
        let result = walk(self);
        self.at = Context { returned: self.at.returned, ..outer };
        result
    }

    fn conditionally(&mut self, walk: impl FnOnce(&mut Self)) {
        self.within(|at| at.conditional = true, walk);
    }

    fn read(&mut self, expr: &Expr) {
        self.expression(expr, Access::READ);
    }
}

/// The walk notes each constant as it passes, so a use sees only those that are declared above it.
impl Scope for Collector<'_> {
    const FORMS: Forms = Forms::Joined;

    fn is_global(&self, variable: &Ident) -> bool {
        variable.ctxt == self.unresolved
    }

    fn constant(&self, variable: &Ident) -> Option<&Constant> {
        self.binding_of(variable)?.constant.as_ref()
    }
}
