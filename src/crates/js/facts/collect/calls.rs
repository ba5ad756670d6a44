//! Calls: what they do to their arguments, and which callbacks they run at once.
//!
//! ```js
//! Object.assign(config, defaults);   // changes `config`, and only reads `defaults`
//! names.forEach(register);           // runs `register` now
//! setTimeout(register);              // does not
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::access::{Access, Action, Call, as_member, chain_root, last_name, literal_key};
use super::functions::Role;
use super::{Collector, This};
use crate::facts::effects::{Effects, Resources};
use crate::facts::{ImportUse, Obstacle, SiteId, SloppyThis, Step};
use crate::syntax::expr::{callee_names, string_literal, unwrapped};
use crate::syntax::range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mutation {
    /// Doing it twice differs from doing it once: `list.push(x)`.
    Accumulates,
    /// It may be no more than filling a cache: `map.set(key, x)`.
    Keyed,
}

/// How a method of this name usually changes its object.
pub fn mutation(method: &str) -> Option<Mutation> {
    match method {
        "push" | "pop" | "shift" | "unshift" | "splice" | "reverse" | "on" | "once"
        | "addListener" | "emit" => Some(Mutation::Accumulates),
        "set" | "add" | "delete" | "clear" | "sort" | "fill" | "use" => Some(Mutation::Keyed),
        _ => None,
    }
}

pub fn locks_object(function: &str) -> bool {
    matches!(function, "freeze" | "seal" | "preventExtensions")
}

/// When a function of some name calls the callbacks that it is given.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    /// At once, and with no `this` unless another argument gives one: `list.map(callback)`.
    Iterates,
    Promise,
    Later,
    /// `test('name', callback)`. The order of such calls shows in the output.
    Test,
    Unknown,
}

fn timing(callee: &Expr, name: &str) -> Timing {
    let root = chain_root(callee).as_ident().map_or("", |ident| &ident.sym);
    let is_test = |name: &str| {
        matches!(
            name,
            "test"
                | "it"
                | "describe"
                | "suite"
                | "tape"
                | "before"
                | "after"
                | "beforeEach"
                | "afterEach"
                | "beforeAll"
                | "afterAll"
        )
    };
    match name {
        "forEach" | "map" | "filter" | "some" | "every" | "find" | "findIndex" | "flatMap"
        | "reduce" | "sort" | "replace" | "from" | "Promise" => Timing::Iterates,
        "then" | "catch" | "finally" => Timing::Promise,
        "on" | "once" | "addListener" | "addEventListener" | "setTimeout" | "setInterval"
        | "setImmediate" | "nextTick" | "queueMicrotask" | "defineProperty" | "bind" | "action" => {
            Timing::Later
        }
        _ if is_test(name) || is_test(root) => Timing::Test,
        _ => Timing::Unknown,
    }
}

/// `router.get('/users', list)`, `app.use((req, res) => {})` or `schema.pre('save', function (next) {})`.
fn adds_handler(method: &str, arguments: &[ExprOrSpread]) -> bool {
    let is_handler = |argument: &ExprOrSpread| {
        let parameters: Vec<&Pat> = match unwrapped(&argument.expr) {
            Expr::Arrow(arrow) => arrow.params.iter().collect(),
            Expr::Fn(it) => it.function.params.iter().map(|it| &it.pat).collect(),
            _ => return false,
        };
        let mut names = parameters.into_iter().filter_map(Pat::as_ident);
        names.any(|it| matches!(&*it.sym, "req" | "request" | "ctx" | "next"))
    };
    let has_route = || {
        let first = arguments.first().and_then(|it| string_literal(&it.expr));
        first.is_some_and(|(route, _)| route.starts_with('/'))
    };
    matches!(method, "use" | "get" | "post" | "put" | "patch" | "delete" | "all" | "pre" | "param")
        && (has_route() || arguments.iter().any(is_handler))
}

fn is_function(expr: &Expr) -> bool {
    matches!(unwrapped(expr), Expr::Fn(_) | Expr::Arrow(_))
}

impl Collector<'_> {
    pub(super) fn call(&mut self, call: &CallExpr, access: Access<'_>) {
        call.type_args.visit_with(self);
        match &call.callee {
            Callee::Import(_) => _ = self.dynamic_import(call),
            Callee::Super(_) => call.args.visit_with(self),
            Callee::Expr(callee) => {
                if !self.site_call(callee, &call.args, range(call), access) {
                    self.invocation(callee, &call.args, range(call), access, false);
                }
            }
        }
    }

    pub(super) fn construction(&mut self, new: &NewExpr, access: Access<'_>) {
        new.type_args.visit_with(self);
        let arguments = new.args.as_deref().unwrap_or_default();
        // `new require('x')` is only an odd way to call it.
        if self.is_the_global(&new.callee, "require")
            && self.site_call(&new.callee, arguments, range(new), access)
        {
            return;
        }
        self.invocation(&new.callee, arguments, range(new), access, true);
    }

    /// Walks a call, a `new` or a tagged template that names no module.
    pub(super) fn invocation(
        &mut self,
        callee: &Expr,
        arguments: &[ExprOrSpread],
        whole: Range,
        access: Access<'_>,
        is_new: bool,
    ) {
        let is_chained = access.depth == 1 && matches!(access.action, Action::Call(_));
        let call = Call {
            discarded: access.is(Action::Discard),
            takes_callback: arguments.iter().any(|argument| is_function(&argument.expr)),
            awaited: access.is(Action::Await),
            is_last: self.at.is_last
                && (access.is(Action::Discard) || access.is_result || is_chained),
        };
        let name = last_name(callee).unwrap_or_default();
        self.note_path_arguments(&name, arguments);
        self.note_passed_functions(callee, arguments);
        match &*name {
            "useFakeTimers" => self.note_fake_timers(whole),
            "enable" if callee_names(callee).0 == "timers" => self.note_fake_timers(whole),
            "on" | "once" if callee_names(callee).0 == "process" => self.note_listener(arguments),
            "getFileName" => self.facts.traits.reads_stack_paths = true,
            // yargs finds the folder of `commandDir('commands')` from its caller's path.
            "commandDir" => self.obstacle(whole, Obstacle::CallerPath),
            _ => {}
        }
        let passes_this =
            matches!(&*name, "call" | "apply" | "bind") && unwrapped(callee).is_member();
        let (next_function, sites_before) =
            (self.functions.next_idx(), self.facts.sites.next_idx());
        let on_the_spot = !is_new && self.call_on_the_spot(callee, arguments, &name);
        let ignores_this =
            on_the_spot && self.functions.get(next_function).is_none_or(|info| !info.needs_this());
        if !on_the_spot {
            let action = if is_new { Action::Construct } else { Action::Call(call) };
            let callee_access = Access { name: access.name, ..Access::to(action) };
            self.expression(callee, callee_access.ending_at(whole.end));
        }

        let timing = if call.takes_callback || call.discarded {
            timing(callee, &name)
        } else {
            Timing::Unknown
        };
        match timing {
            Timing::Promise => self.effect(whole.end, Effects::writing(Resources::PROMISES)),
            Timing::Test if call.takes_callback => {
                self.facts.traits.registers_tests = true;
                self.effect(whole.end, Effects::writing(Resources::OUTPUT));
            }
            _ => {}
        }
        let runs_callbacks = timing == Timing::Iterates
            || on_the_spot
            || (timing == Timing::Unknown && call.discarded && !adds_handler(&name, arguments));
        let first_action = self.first_argument_action(callee, &name, arguments, call);
        for (index, ExprOrSpread { expr, spread }) in arguments.iter().enumerate() {
            if index == 0
                && passes_this
                && expr.is_this()
                && !self.passed_this_matters(ignores_this)
            {
                continue;
            }
            if is_function(expr) {
                let has_no_this = matches!(timing, Timing::Iterates | Timing::Promise)
                    && index + 1 == arguments.len();
                // What wraps a function is called in its place: `const get = once(() => ...)`.
                let role = Role {
                    name: access.name,
                    is_indirect: true,
                    receiver: has_no_this.then_some(SloppyThis::MaybeGlobal),
                    ..Role::default()
                };
                let routine = self.function_value(unwrapped(expr), role);
                if runs_callbacks {
                    self.step(whole.end, Step::Run { routine, discarded: call.discarded });
                }
                continue;
            }
            // `inherits(Child, Parent)` and its like call neither class.
            if runs_callbacks
                && let Expr::Ident(ident) = &**expr
                && !ident.sym.starts_with(char::is_uppercase)
            {
                self.call_by_name(whole.end, &ident.sym, call.discarded);
            }
            let action = match first_action {
                _ if spread.is_some() => Action::Enumerate,
                Action::Enumerate => Action::Enumerate,
                action if index == 0 => action,
                Action::Mutate if name == "assign" => Action::Enumerate,
                _ => Action::Read,
            };
            self.expression(expr, Access::to(action).ending_at(whole.end));
            if action != Action::Enumerate && !on_the_spot {
                self.lend_shared_object(expr, whole.end);
            }
        }
        if let (Action::Call(next), Some(method)) = (access.action, access.last) {
            self.call_by_name(access.end, method, next.discarded);
            if let Some(site) = self.maker_site(callee, sites_before) {
                let how =
                    ImportUse::CallOnResult { method: method.clone(), discarded: next.discarded };
                self.step(access.end, Step::Use { site, member: None, how });
            }
        }
        if passes_this {
            self.note_explicit_receiver(callee, arguments);
        }
    }

    /// The site that `callee` comes from: through a variable, as in `express()`, or as the first
    /// one made since `first`, as in `require('express')()`.
    pub(super) fn maker_site(&self, callee: &Expr, first: SiteId) -> Option<SiteId> {
        match chain_root(callee) {
            Expr::Ident(root) => Some(self.binding_of(root)?.origin.as_ref()?.site),
            root => {
                self.facts.sites.get(first).filter(|site| site.range == range(root)).map(|_| first)
            }
        }
    }

    /// Whether the `this` of `f.call(this)` counts as a use. In a function it does not: that only
    /// hands it on. At the top level it is the exports, which matter if the callee looks at them,
    /// as in `(function () { this.x = 1; }).call(this)`.
    fn passed_this_matters(&mut self, callee_ignores_it: bool) -> bool {
        match self.at.this {
            This::Exports => !callee_ignores_it,
            This::Function(function) => {
                self.functions[function].passes_this = true;
                false
            }
            This::Instance => false,
        }
    }

    /// Walks the callee of `(function () {})()` or `(function () {}).call(x)`.
    fn call_on_the_spot(&mut self, callee: &Expr, arguments: &[ExprOrSpread], name: &str) -> bool {
        let (function, receiver) = match as_member(callee) {
            Some((object, _)) if matches!(name, "call" | "apply") => {
                (object, receiver_of(arguments))
            }
            _ => (callee, Some(SloppyThis::Global)),
        };
        if !is_function(function) {
            return false;
        }
        self.function_value(
            unwrapped(function),
            Role { called_on_the_spot: true, receiver, ..Role::default() },
        );
        true
    }

    /// What the call does to its first argument, as far as its name tells.
    fn first_argument_action(
        &mut self,
        callee: &Expr,
        name: &str,
        arguments: &[ExprOrSpread],
        call: Call,
    ) -> Action {
        let owner = chain_root(callee).as_ident().filter(|ident| ident.ctxt == self.unresolved);
        match (owner.map_or("", |ident| &ident.sym), name) {
            ("Object" | "Reflect", "defineProperty") => {
                if let [_, key, descriptor] = arguments
                    && let (Some(key), Some(descriptor)) =
                        (literal_key(&key.expr), descriptor.expr.as_object())
                {
                    self.note_descriptor(key, descriptor);
                }
                Action::Mutate
            }
            ("Object" | "Reflect", "assign" | "defineProperties" | "setPrototypeOf" | "set") => {
                Action::Mutate
            }
            ("Object", _) if locks_object(name) => {
                if let Some(first) = arguments.first() {
                    self.note_locked(&first.expr);
                }
                Action::Read
            }
            ("Object", "keys" | "values" | "entries" | "getOwnPropertyNames" | "hasOwn")
            | ("JSON", "stringify")
            | ("console", _) => Action::Enumerate,
            (_, "call" | "apply")
                if as_member(callee)
                    .and_then(|(method, _)| last_name(method))
                    .is_some_and(|method| mutation(&method).is_some()) =>
            {
                Action::Mutate
            }
            ("Object" | "Reflect" | "Array" | "JSON" | "Promise" | "Buffer", _)
                if !call.discarded =>
            {
                Action::Read
            }
            _ => {
                let is_keyed =
                    arguments.get(1).is_some_and(|it| matches!(*it.expr, Expr::Lit(Lit::Str(_))));
                Action::Lend { discarded: call.discarded, is_keyed }
            }
        }
    }

    /// Notes the `this` that `f.call(null)` or `f.bind(1)` gives to `f`.
    fn note_explicit_receiver(&mut self, callee: &Expr, arguments: &[ExprOrSpread]) {
        if let Some((Expr::Ident(function), _)) = as_member(callee)
            && function.ctxt != self.unresolved
            && let Some(receiver) = receiver_of(arguments)
        {
            let symbol = self.symbol(function);
            let receiver =
                if receiver == SloppyThis::Global { SloppyThis::MaybeGlobal } else { receiver };
            self.pending.explicit_receivers.push((symbol, receiver));
        }
    }
}

/// What sloppy mode makes of the first argument of `call`, `apply` or `bind`.
fn receiver_of(arguments: &[ExprOrSpread]) -> Option<SloppyThis> {
    match arguments.first().map(|first| unwrapped(&first.expr)) {
        None | Some(Expr::Lit(Lit::Null(_))) => Some(SloppyThis::Global),
        Some(Expr::Ident(ident)) if ident.sym == "undefined" => Some(SloppyThis::Global),
        Some(Expr::Lit(Lit::Str(_) | Lit::Num(_) | Lit::Bool(_)) | Expr::Tpl(_)) => {
            Some(SloppyThis::MaybePrimitive)
        }
        _ => None,
    }
}
