//! Finds the [`Wait`]s of a test file, in a second walk that only tests with a lazy `require` need.
//!
//! ```js
//! beforeEach(() => { db = require('./db'); });       // the runner would wait
//! test('a', (done) => { require('./db'); });         // it refuses `async` together with `done`
//! describe('b', () => { require('./db'); });         // it does not wait, but this runs at once
//! ```

use regraft_base::edit::Range;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use crate::facts::{Facts, LOAD, SiteKind, Wait, WaitChange};
use crate::syntax::expr::{callee_names, unwrapped};
use crate::syntax::range;

const TEST_FUNCTIONS: [&str; 9] =
    ["afterAll", "afterEach", "beforeAll", "beforeEach", "fit", "it", "test", "xit", "xtest"];

/// Of helpers that call one another.
const MAX_DEPTH: usize = 8;

pub fn find_waits(program: &Program, facts: &Facts) -> Vec<Wait> {
    let lazy = facts.sites.iter_enumerated().filter(|(_, site)| {
        site.kind == SiteKind::Require && site.routine != LOAD && facts.traits.registers_tests
    });
    let mut lazy = lazy.peekable();
    if lazy.peek().is_none() {
        return Vec::new();
    }
    let mut walk = Walk::default();
    program.visit_with(&mut walk);
    let statements: Vec<_> = match program {
        Program::Script(script) => script.body.iter().collect(),
        Program::Module(module) => module.body.iter().filter_map(ModuleItem::as_stmt).collect(),
    };
    for body in statements.into_iter().filter_map(suite_body) {
        find_liftable(body, &mut walk.liftable);
    }
    let waits = lazy.filter_map(|(id, site)| {
        let mut changes = Vec::new();
        if walk.liftable.contains(&site.range) && !site.conditional && !site.in_try {
            changes.push(WaitChange::Lift);
        } else {
            walk.make_wait(*walk.requires.get(&site.range)?, &mut changes, 0)?;
        }
        Some(Wait { site: id, changes })
    });
    waits.collect()
}

/// An index into [`Walk::functions`].
type FunctionId = usize;

struct Callback {
    start: u32,
    is_async: bool,
    /// It may return a promise, which awaiting its call would unwrap.
    may_return_promise: bool,
    caller: Caller,
}

#[derive(Clone, Default)]
enum Caller {
    #[default]
    Unknown,
    Runner,
    /// Whatever calls this variable.
    Variable(Id),
    /// A call that runs it at once, and can be changed into one that waits for it.
    Wrapper(Call, WaitChange),
}

#[derive(Clone, Copy)]
struct Call {
    range: Range,
    inside: Option<FunctionId>,
    is_operand: bool,
    is_awaited: bool,
}

#[derive(Default)]
struct Walk {
    functions: Vec<Callback>,
    current: Option<FunctionId>,
    /// The function that each `require` is directly in.
    requires: FxHashMap<Range, FunctionId>,
    /// Those in a `describe` before which it has done nothing but declare tests and load modules.
    liftable: FxHashSet<Range>,
    /// For each variable, its calls, and `None` for any other use.
    uses: FxHashMap<Id, Vec<Option<Call>>>,
    operand: Option<Range>,
    awaited: Option<Range>,
}

impl Walk {
    /// Adds what lets a function `await`. Fails if something would not wait for it.
    fn make_wait(&self, id: FunctionId, changes: &mut Vec<WaitChange>, depth: usize) -> Option<()> {
        let function = self.functions.get(id).filter(|_| depth < MAX_DEPTH)?;
        let calls = match &function.caller {
            Caller::Unknown => return None,
            Caller::Runner => Vec::new(),
            Caller::Variable(name) => {
                self.uses.get(name)?.iter().copied().collect::<Option<_>>()?
            }
            Caller::Wrapper(call, change) => {
                changes.push(*change);
                vec![*call]
            }
        };
        if !function.is_async {
            changes.push(WaitChange::Async(function.start));
        }
        let is_helper = matches!(function.caller, Caller::Variable(_));
        for call in calls.into_iter().filter(|call| !call.is_awaited) {
            if function.is_async || (is_helper && function.may_return_promise) {
                return None;
            }
            changes.push(WaitChange::Await { call: call.range, is_operand: call.is_operand });
            self.make_wait(call.inside?, changes, depth + 1)?;
        }
        Some(())
    }

    fn enter(&mut self, start: u32, is_async: bool, caller: Caller, walk: impl FnOnce(&mut Self)) {
        self.functions.push(Callback { start, is_async, may_return_promise: false, caller });
        let outer = self.current.replace(self.functions.len() - 1);
        walk(self);
        self.current = outer;
    }

    fn function(&mut self, start: u32, function: &Function, caller: Caller) {
        let caller = if function.is_generator { Caller::Unknown } else { caller };
        self.enter(start, function.is_async, caller, |walk| function.visit_children_with(walk));
    }

    /// Walks any expression, which is called as `caller` says if it is a function.
    fn value(&mut self, expr: &Expr, caller: Caller) {
        match expr {
            Expr::Fn(it) => self.function(range(expr).start, &it.function, caller),
            Expr::Arrow(arrow) => self.enter(range(expr).start, arrow.is_async, caller, |walk| {
                if let ArrowFunctionBody::Expr(result) = &*arrow.body {
                    walk.note_result(result);
                }
                arrow.visit_children_with(walk);
            }),
            _ => expr.visit_with(self),
        }
    }

    fn note_result(&mut self, result: &Expr) {
        if let Some(id) = self.current {
            self.functions[id].may_return_promise |= !is_no_promise(result);
        }
    }

    fn call(&self, call: &CallExpr) -> Call {
        let range = range(call);
        Call {
            range,
            inside: self.current,
            is_operand: self.operand == Some(range),
            is_awaited: self.awaited == Some(range),
        }
    }

    /// Who calls the callback of `call`.
    fn caller_of(&self, call: &CallExpr, callee: &Expr, callback: &Expr) -> Caller {
        match callee {
            Expr::Member(member) if callee_names(callee) == ("jest", "isolateModules") => {
                Caller::Wrapper(self.call(call), WaitChange::Isolate(range(&member.prop)))
            }
            _ if is_test_function(callee) && !takes_done(callback, callee.is_call()) => {
                Caller::Runner
            }
            _ => Caller::Unknown,
        }
    }

    /// The callback of `expect(callback).toThrow()`, with its caller.
    fn expectation<'a>(&self, call: &'a CallExpr) -> Option<(&'a Expr, Caller)> {
        let callee = call.callee.as_expr()?;
        let (modifier, matcher) = callee_names(callee);
        let mut subject = &callee.as_member().filter(|_| matcher.starts_with("toThrow"))?.obj;
        if modifier == "not" {
            subject = &subject.as_member()?.obj;
        }
        let expect = subject.as_call()?;
        expect.callee.as_expr()?.as_ident().filter(|it| it.sym == "expect")?;
        let (callback, end) = (&*expect.args.first()?.expr, range(expect).end);
        let change = if modifier == "not" {
            only_expression(callback).filter(|it| is_require(it))?;
            let matcher = Range::new(end, range(call).end);
            WaitChange::Resolves { callback: range(callback), matcher }
        } else {
            WaitChange::Rejects(end)
        };
        Some((callback, Caller::Wrapper(self.call(call), change)))
    }
}

impl Visit for Walk {
    fn visit_call_expr(&mut self, call: &CallExpr) {
        if let Some((callback, caller)) = self.expectation(call) {
            self.value(callback, caller);
            return call.args.visit_with(self);
        }
        let Some(callee) = call.callee.as_expr() else { return call.visit_children_with(self) };
        let callers: Vec<_> =
            call.args.iter().map(|it| self.caller_of(call, callee, &it.expr)).collect();
        match &**callee {
            Expr::Ident(name) if name.sym == "require" => {
                self.requires.extend(self.current.map(|function| (range(call), function)));
            }
            Expr::Ident(name) => {
                let call = self.call(call);
                self.uses.entry(name.to_id()).or_default().push(Some(call));
            }
            _ => {
                self.operand = Some(range(&**callee));
                callee.visit_with(self);
            }
        }
        for (argument, caller) in call.args.iter().zip(callers) {
            self.value(&argument.expr, caller);
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Fn(_) | Expr::Arrow(_) => return self.value(expr, Caller::Unknown),
            Expr::Ident(name) => self.uses.entry(name.to_id()).or_default().push(None),
            Expr::Await(it) => self.awaited = Some(range(&*it.arg)),
            Expr::Member(it) => self.operand = Some(range(&*it.obj)),
            Expr::OptChain(chain) => {
                self.operand = Some(match &*chain.base {
                    OptChainBase::Member(it) => range(&*it.obj),
                    OptChainBase::Call(it) => range(&*it.callee),
                });
            }
            _ => {}
        }
        expr.visit_children_with(self);
    }

    fn visit_prop(&mut self, property: &Prop) {
        match property {
            Prop::Shorthand(name) => self.uses.entry(name.to_id()).or_default().push(None),
            Prop::KeyValue(_) => property.visit_children_with(self),
            _ => self.enter(0, false, Caller::Unknown, |walk| property.visit_children_with(walk)),
        }
    }

    fn visit_class(&mut self, class: &Class) {
        self.enter(0, false, Caller::Unknown, |walk| class.visit_children_with(walk));
    }

    fn visit_fn_decl(&mut self, it: &FnDecl) {
        self.function(range(it).start, &it.function, Caller::Variable(it.ident.to_id()));
    }

    fn visit_var_decl(&mut self, variables: &VarDecl) {
        for declarator in &variables.decls {
            match (&declarator.name, &declarator.init) {
                (Pat::Ident(name), Some(value)) if variables.kind == VarDeclKind::Const => {
                    self.value(value, Caller::Variable(name.to_id()));
                }
                _ => declarator.visit_with(self),
            }
        }
    }

    fn visit_return_stmt(&mut self, statement: &ReturnStmt) {
        statement.arg.iter().for_each(|result| self.note_result(result));
        statement.visit_children_with(self);
    }
}

/// The statements of `describe('name', () => { ... });`.
fn suite_body(statement: &Stmt) -> Option<&[Stmt]> {
    let call = statement.as_expr()?.expr.as_call()?;
    call.callee.as_expr()?.as_ident().filter(|it| it.sym == "describe")?;
    match &*call.args.get(1)?.expr {
        Expr::Arrow(arrow) => match &*arrow.body {
            ArrowFunctionBody::FunctionBody(body) => Some(&body.stmts),
            ArrowFunctionBody::Expr(_) => None,
        },
        Expr::Fn(it) => Some(&it.function.body.as_ref()?.stmts),
        _ => None,
    }
}

/// Returns whether all of the statements leave the way free for a later one.
fn find_liftable(statements: &[Stmt], found: &mut FxHashSet<Range>) -> bool {
    statements.iter().all(|statement| match statement {
        _ if let Some(body) = suite_body(statement) => find_liftable(body, found),
        Stmt::Expr(it) => {
            let callee = it.expr.as_call().and_then(|call| call.callee.as_expr());
            callee.is_some_and(|it| is_test_function(it))
        }
        Stmt::Decl(Decl::Var(variables)) => {
            variables.decls.iter().filter_map(|it| it.init.as_deref()).all(|value| {
                let value = value.as_member().map_or(value, |member| &member.obj);
                found.extend(is_require(value).then(|| range(value)));
                is_require(value) || matches!(value, Expr::Lit(_) | Expr::Arrow(_) | Expr::Fn(_))
            })
        }
        other => matches!(other, Stmt::Decl(Decl::Fn(_))),
    })
}

/// `test`, `it.only` or `test.each(table)`.
fn is_test_function(callee: &Expr) -> bool {
    match callee {
        Expr::Ident(name) => TEST_FUNCTIONS.contains(&&*name.sym),
        Expr::Member(member) => {
            let modifiers = ["concurrent", "each", "failing", "only", "skip"];
            modifiers.contains(&callee_names(callee).1) && is_test_function(&member.obj)
        }
        Expr::Call(call) => {
            call.callee.as_expr().is_some_and(|it| it.is_member() && is_test_function(it))
        }
        _ => false,
    }
}

/// The parameters of a test with a table are its columns, so there only the name tells.
fn takes_done(callback: &Expr, has_table: bool) -> bool {
    let last = match callback {
        Expr::Arrow(arrow) => arrow.params.last(),
        Expr::Fn(it) => it.function.params.last().map(|param| &param.pat),
        _ => None,
    };
    let is_done = |name: &BindingIdent| matches!(&*name.sym, "done" | "cb" | "callback");
    last.is_some_and(|last| !has_table || last.as_ident().is_some_and(is_done))
}

fn only_expression(callback: &Expr) -> Option<&Expr> {
    match &*callback.as_arrow()?.body {
        ArrowFunctionBody::Expr(result) => Some(result),
        ArrowFunctionBody::FunctionBody(body) => match &body.stmts[..] {
            [Stmt::Expr(statement)] => Some(&statement.expr),
            _ => None,
        },
    }
}

fn is_require(expr: &Expr) -> bool {
    let callee = expr.as_call().and_then(|call| call.callee.as_expr());
    callee.is_some_and(|it| callee_names(it) == ("", "require"))
}

fn is_no_promise(expr: &Expr) -> bool {
    match unwrapped(expr) {
        Expr::Member(member) => is_no_promise(&member.obj),
        Expr::New(new) => callee_names(&new.callee).1 != "Promise",
        Expr::Ident(name) => !name.sym.to_lowercase().contains("promise"),
        Expr::Array(_) | Expr::Lit(_) | Expr::Object(_) => true,
        other => is_require(other),
    }
}
