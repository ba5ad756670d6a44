//! Calls that name a module: `require` and its relatives, test loaders, and Jest's mocks.

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::access::{Access, Action, Reference, Root, as_member, chain_root, property_key};
use super::declarations::simple_names;
use super::statements::Place;
use super::{Collector, Origin, unwrapped};
use crate::modules::effects::{Effects, Resources};
use crate::modules::facts::{
    Declaration, Form, Member, MockCall, MockFactory, Pattern, PatternName, Site, SiteId, SiteKind,
    Specifier, SymbolId,
};
use crate::syntax::range;

/// Packages whose function takes a specifier, and loads it through CommonJS's internals.
pub const LOADERS: &[&str] = &[
    "clear-module",
    "decache",
    "import-fresh",
    "mock-require",
    "proxyquire",
    "require-inject",
    "require-uncached",
    "rewire",
    "sandboxed-module",
];

const JEST_METHODS: &[&str] = &[
    "createMockFromModule",
    "doMock",
    "dontMock",
    "genMockFromModule",
    "isolateModules",
    "mock",
    "requireActual",
    "requireMock",
    "resetModules",
    "setMock",
    "unmock",
    "enableAutomock",
    "disableAutomock",
    "deepUnmock",
];

impl Collector<'_> {
    /// Handles a call if it names a module.
    pub(super) fn site_call(
        &mut self,
        callee: &Expr,
        arguments: &[ExprOrSpread],
        whole: Range,
        access: Access<'_>,
    ) -> bool {
        let Some(kind) = self.site_kind(callee, arguments) else { return false };
        let first = arguments.first().filter(|first| first.spread.is_none());
        let is_jest = matches!(kind, SiteKind::Mock(_));
        // An odd call to `require` is left to count as a use of `require` as a value.
        if (first.is_none() && !is_jest) || (kind == SiteKind::Require && arguments.len() > 1) {
            return false;
        }
        if !kind.needs_require() {
            self.expression(callee, Access::TEST);
        }
        let specifier = match first {
            Some(first) if kind == SiteKind::Loader => self.loader_specifier(&first.expr),
            Some(first) => self.specifier(&first.expr),
            None => Specifier::Computed { prefix: String::new() },
        };
        let site =
            self.push_site(kind, whole, specifier, first.map_or(whole, |first| range(&first.expr)));
        self.describe_use(site, access);
        if self.facts.sites[site].kind == SiteKind::Loader {
            self.effect(whole.end, Effects::writing(Resources::LOADER));
        }
        for other in arguments.iter().skip(1) {
            self.read(&other.expr);
        }
        true
    }

    fn site_kind(&self, callee: &Expr, arguments: &[ExprOrSpread]) -> Option<SiteKind> {
        if self.is_global(callee, "require") {
            return Some(SiteKind::Require);
        }
        if self.is_created_require(callee) {
            return Some(SiteKind::CreatedRequire);
        }
        if let Some((object, method)) = as_member(callee) {
            if method == "require" && self.is_global(object, "module") {
                return Some(SiteKind::Require);
            }
            if method == "resolve" && self.is_global(object, "require") {
                return Some(SiteKind::Resolve);
            }
            if method == "resolve" && self.is_created_require(object) {
                return Some(SiteKind::CreatedResolve);
            }
            if is_jest(object) && JEST_METHODS.contains(&&*method) {
                return Some(SiteKind::Mock(Box::new(MockCall {
                    method,
                    method_range: range(&unwrapped(callee).as_member()?.prop),
                    statement: None,
                    factory: arguments.get(1).map(|factory| mock_factory(&factory.expr)),
                    has_options: arguments.len() > 2,
                })));
            }
            // tap's `t.mock('./x', {...})`.
            let is_relative = |first: &ExprOrSpread| {
                self.path_text(&first.expr).is_some_and(|path| path.text.starts_with('.'))
            };
            if matches!(&*method, "mock" | "mockRequire")
                && arguments.first().is_some_and(is_relative)
            {
                return Some(SiteKind::Loader);
            }
        }
        (!arguments.is_empty() && self.is_loader(callee)).then_some(SiteKind::Loader)
    }

    pub(super) fn is_created_require(&self, expr: &Expr) -> bool {
        expr.as_ident()
            .and_then(|ident| self.binding_of(ident))
            .is_some_and(|binding| binding.creates_requires)
    }

    /// Whether the value comes from one of [`LOADERS`], as `proxyquire.noCallThru().load` does.
    pub(super) fn is_loader(&self, mut expr: &Expr) -> bool {
        if !self.uses_loader {
            return false;
        }
        loop {
            match chain_root(expr) {
                Expr::Ident(ident) => {
                    return self.binding_of(ident).is_some_and(|binding| binding.is_loader);
                }
                Expr::Call(CallExpr { callee: Callee::Expr(callee), args, .. }) => {
                    match args.first() {
                        None => expr = callee,
                        Some(first) => {
                            let name = self.path_text(&first.expr);
                            return name.is_some_and(|name| LOADERS.contains(&&*name.text));
                        }
                    }
                }
                _ => return false,
            }
        }
    }

    /// A loader may need the absolute path that it is given, so the argument stays as it is written.
    fn loader_specifier(&mut self, argument: &Expr) -> Specifier {
        let resolved = argument.as_call().filter(|call| {
            call.callee
                .as_expr()
                .and_then(|callee| self.site_kind(callee, &call.args))
                .is_some_and(|kind| matches!(kind, SiteKind::Resolve | SiteKind::CreatedResolve))
        });
        let text = self
            .path_text(
                resolved.and_then(|call| call.args.first()).map_or(argument, |first| &first.expr),
            )
            .unwrap_or_default();
        if !argument.is_lit() {
            self.read(argument);
        }
        if text.complete {
            Specifier::Fixed(text.into_relative())
        } else {
            Specifier::Computed { prefix: text.into_relative() }
        }
    }

    /// The parts of a fixed specifier are not walked, since the specifier is replaced whole.
    fn specifier(&mut self, argument: &Expr) -> Specifier {
        let text = self.path_text(argument).unwrap_or_default();
        if !text.complete {
            self.read(argument);
            return Specifier::Computed { prefix: text.into_relative() };
        }
        match argument {
            Expr::Lit(Lit::Str(string)) => self.vote_on_quotes(string),
            _ => {
                let mut names = Names(Vec::new());
                argument.visit_with(&mut names);
                for ident in &names.0 {
                    if ident.ctxt != self.unresolved {
                        let symbol = self.symbol(ident);
                        self.pending.specifier_parts.push((self.facts.sites.next_idx(), symbol));
                    }
                }
            }
        }
        self.uses_loader |= LOADERS.contains(&&*text.text);
        Specifier::Fixed(text.into_relative())
    }

    pub(super) fn push_site(
        &mut self,
        kind: SiteKind,
        whole: Range,
        specifier: Specifier,
        argument: Range,
    ) -> SiteId {
        self.facts.sites.push(Site {
            routine: self.at.routine,
            conditional: self.at.may_be_skipped(),
            in_try: self.at.in_try,
            in_loop: self.at.in_loop,
            can_await: self.at.can_await,
            starts_statement: self.at.statement_start == whole.start,
            ..Site::new(kind, whole, specifier, argument)
        });
        self.facts.sites.last_idx()
    }

    fn describe_use(&mut self, id: SiteId, access: Access<'_>) {
        let site = &mut self.facts.sites[id];
        let is_call = matches!(access.action, Action::Call(_));
        site.form = Form::Inline {
            hint: access.name.cloned(),
            property: None,
            called: is_call && access.depth == 0,
        };
        site.member = access.first.map(|name| Member {
            name: name.clone(),
            range: access.first_range,
            is_method_call: is_call && access.depth == 1,
            is_written: access.action.writes() && access.depth == 1,
        });
        let whole = site.range;
        self.refer(Root::Site(id), whole, access);
    }

    pub(super) fn dynamic_import(&mut self, call: &CallExpr) {
        let Some((first, others)) = call.args.split_first() else { return };
        let specifier = match self.path_text(&first.expr) {
            Some(text) if text.complete && first.expr.is_lit() => Specifier::Fixed(text.text),
            text => {
                self.read(&first.expr);
                Specifier::Computed { prefix: text.unwrap_or_default().into_relative() }
            }
        };
        self.push_site(SiteKind::DynamicImport, range(call), specifier, range(&first.expr));
        others.visit_with(self);
    }

    /// The site made since `first` that is the whole of `expr`, or is so but for one member.
    pub(super) fn site_that_is(&self, first: SiteId, expr: &Expr) -> Option<SiteId> {
        let site = self.facts.sites.get(first..)?.last()?;
        let whole = range(unwrapped(expr));
        let matches =
            site.range == whole || site.member.as_ref().is_some_and(|member| member.range == whole);
        matches.then(|| self.facts.sites.last_idx())
    }

    pub(super) fn note_whole_statement(
        &mut self,
        first: SiteId,
        expr: Range,
        statement: Range,
        place: Place,
    ) {
        let Some(site) = self.facts.sites[first..].iter_mut().find(|site| site.range == expr)
        else {
            return;
        };
        match &mut site.kind {
            SiteKind::Mock(call) => {
                call.statement = (place == Place::TopLevel).then_some(statement)
            }
            _ if place != Place::Alone => site.form = Form::Statement(statement),
            _ => {}
        }
    }

    pub(super) fn note_property_site(&mut self, site: SiteId, whole: Range) {
        if let Form::Inline { property, .. } = &mut self.facts.sites[site].form {
            *property = Some(whole);
        }
    }

    /// After `x = require(...)`, what is done with `x` is done with that module.
    pub(super) fn note_assigned_site(&mut self, site: SiteId, variable: &Ident) {
        let member = self.facts.sites[site].member.as_ref().map(|member| member.name.clone());
        let symbol = self.symbol(variable);
        self.bindings[symbol].origin.get_or_insert(Origin { site, member, derived: true });
    }

    /// Ties the variables of a declarator to the site that initialises it.
    pub(super) fn bind_site(
        &mut self,
        id: SiteId,
        pattern: &Pat,
        removable: Option<(&VarDecl, Range, usize)>,
        declaration: &mut Option<u32>,
    ) {
        let member = self.facts.sites[id].member.as_ref().map(|member| member.name.clone());
        let mut names = Vec::new();
        for (key, ident) in simple_names(pattern) {
            let symbol = self.symbol(ident);
            let derived = member.is_some() && key.is_some();
            self.bindings[symbol].origin =
                Some(Origin { site: id, member: member.clone().or(key.clone()), derived });
            names.push((key, symbol));
        }
        let pattern = match pattern {
            Pat::Ident(binding) => {
                // The uses of the variable tell more than its being given the value does.
                let is_own = |reference: &Reference| {
                    reference.root == Root::Site(id) && reference.action == Action::Read
                };
                if let (Some(index), None) = (self.references.iter().rposition(is_own), &member) {
                    self.references.remove(index);
                }
                binding.type_ann.is_none().then(|| Pattern::Name(names[0].1))
            }
            Pat::Object(object) if member.is_none() && object.type_ann.is_none() => {
                plain_pattern(object, names)
            }
            _ => None,
        };
        let (Some(pattern), Some((variables, statement, index))) = (pattern, removable) else {
            return;
        };
        let declaration = *declaration.get_or_insert_with(|| {
            let declarators = variables.decls.iter().map(range).collect();
            self.facts.declarations.push(Declaration { statement, declarators });
            self.facts.declarations.len() as u32 - 1
        });
        self.facts.sites[id].form = Form::Declarator { declaration, index: index as u32, pattern };
    }
}

/// `jest`, or a chain of calls that starts with it.
fn is_jest(expr: &Expr) -> bool {
    match expr {
        Expr::Ident(ident) => ident.sym == "jest",
        Expr::Call(CallExpr { callee: Callee::Expr(callee), .. }) => {
            as_member(callee).is_some_and(|(object, method)| {
                JEST_METHODS.contains(&&*method)
                    && !method.starts_with("require")
                    && is_jest(object)
            })
        }
        _ => false,
    }
}

fn plain_pattern(object: &ObjectPat, names: Vec<(Option<Atom>, SymbolId)>) -> Option<Pattern> {
    let has_default =
        |property: &ObjectPatProp| property.as_assign().is_some_and(|short| short.value.is_some());
    if names.is_empty() || names.len() != object.props.len() || object.props.iter().any(has_default)
    {
        return None;
    }
    let names = names.into_iter().zip(&object.props);
    let names = names.map(|((key, symbol), property)| {
        Some(PatternName { key: key?, symbol, range: range(property) })
    });
    Some(Pattern::Names { range: range(object), names: names.collect::<Option<_>>()? })
}

fn mock_factory(factory: &Expr) -> MockFactory {
    fn sole_return(body: &FunctionBody) -> Option<&Expr> {
        let (last, others) = body.stmts.split_last()?;
        let is_straight = others.iter().all(|other| other.is_decl() || other.is_expr());
        last.as_return_stmt().filter(|_| is_straight)?.arg.as_deref()
    }
    let (result, is_arrow_body) = match factory {
        Expr::Arrow(arrow) => match &*arrow.body {
            ArrowFunctionBody::Expr(result) => (Some(&**result), true),
            ArrowFunctionBody::FunctionBody(body) => (sole_return(body), false),
        },
        Expr::Fn(function) => (function.function.body.as_ref().and_then(sole_return), false),
        _ => (None, false),
    };
    let key = |property: &PropOrSpread| match &**property.as_prop()? {
        Prop::Shorthand(ident) => Some(ident.sym.clone()),
        Prop::KeyValue(KeyValueProp { key, .. }) | Prop::Method(MethodProp { key, .. }) => {
            property_key(key)
        }
        _ => None,
    };
    let object = result.and_then(|result| unwrapped(result).as_object());
    MockFactory {
        range: range(factory),
        result: result.map(range),
        keys: object.and_then(|object| object.props.iter().map(key).collect()),
        is_arrow_body,
    }
}

struct Names(Vec<Ident>);

impl Visit for Names {
    fn visit_ident(&mut self, ident: &Ident) {
        self.0.push(ident.clone());
    }
}
