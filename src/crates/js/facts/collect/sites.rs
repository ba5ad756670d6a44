//! Calls that name a module, and what the file does with their value.
//!
//! ```js
//! const { get } = require('./db');   // a declarator, with a pattern of one name
//! require('./setup');                // a statement
//! start(require('./app').port);      // inline, through the member `port`
//! ```

use regraft_base::edit::Range;
use swc_atoms::Atom;
use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::access::{Access, Action, Reference, Root};
use super::declarations::simple_names;
use super::mocks::mock_call;
use super::statements::Place;
use super::{Collector, Origin};
use crate::facts::effects::{Effects, Resources};
use crate::facts::{
    Declaration, DeclarationId, Form, Member, Pattern, PatternName, Site, SiteId, SiteKind,
    Specifier, SymbolId,
};
use crate::recognize::calls::{Evidence, Load, load_of};
use crate::recognize::loaders::{self, System};
use crate::recognize::paths::{Path, path_of};
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

impl Collector<'_> {
    /// Walks a call if it names a module, and returns whether it does.
    pub(super) fn site_call(
        &mut self,
        callee: &Expr,
        arguments: &[ExprOrSpread],
        whole: Range,
        access: Access<'_>,
    ) -> bool {
        let Some(load) = load_of(callee, arguments, self) else { return false };
        let Some(kind) = self.site_kind(load, callee, arguments) else { return false };
        let first = arguments.first().filter(|first| first.spread.is_none());
        // `require()` and `require(a, b)` are left to count as uses of `require` as a value.
        if (first.is_none() && !matches!(kind, SiteKind::Mock(_)))
            || (kind == SiteKind::Require && arguments.len() > 1)
        {
            return false;
        }
        if !kind.needs_require() {
            self.expression(callee, Access::TEST);
        }
        let specifier = match first {
            Some(first) if kind == SiteKind::Loader => self.loader_specifier(&first.expr),
            Some(first) => self.specifier(&first.expr),
            None => Specifier::Computed { prefix: Box::default() },
        };
        let site =
            self.push_site(kind, whole, specifier, first.map_or(whole, |first| range(&first.expr)));
        self.facts.sites[site].loader = Some(load.loader);
        self.describe_use(site, access);
        if self.facts.sites[site].kind == SiteKind::Loader {
            self.effect(whole.end, Effects::writing(Resources::LOADER));
        }
        for other in arguments.iter().skip(1) {
            self.read(&other.expr);
        }
        true
    }

    /// `None` leaves the call's argument to be noted as a mention, which keeps the file's name.
    fn site_kind(&self, load: Load, callee: &Expr, arguments: &[ExprOrSpread]) -> Option<SiteKind> {
        let loads = load.loader.action == loaders::Action::Require;
        let is_relative =
            || arguments.first().is_some_and(|it| path_of(&it.expr, self).starts_with_a_dot());
        Some(match (load.loader.system, load.evidence) {
            (System::Node, Evidence::Certain) if loads => SiteKind::Require,
            (System::Node, Evidence::Certain) => SiteKind::Resolve,
            (System::Node, Evidence::OwnRequire) if loads => SiteKind::CreatedRequire,
            (System::Node, Evidence::OwnRequire) => SiteKind::CreatedResolve,
            (System::Registry, Evidence::Certain) => {
                SiteKind::Mock(Box::new(mock_call(callee, arguments)?))
            }
            (System::Library, Evidence::Certain) => SiteKind::Loader,
            (System::Tap, _) if is_relative() => SiteKind::Loader,
            // `vi.mock('./db', () => ({ default: { get } }))` answers every import of the test, with
            // the exports as they are today.
            _ if load.loader.is_hoisted && is_relative() => SiteKind::Loader,
            _ => return None,
        })
    }

    /// A loader may need the absolute path in `rewire(require.resolve('./db'))`, so the argument
    /// stays as it is written, and is walked like any other code.
    fn loader_specifier(&mut self, argument: &Expr) -> Specifier {
        let path = path_of(self.resolved_by(argument).unwrap_or(argument), self);
        if !argument.is_lit() {
            self.read(argument);
        }
        specifier_of(path)
    }

    /// The `x` of `require.resolve(x)`.
    fn resolved_by<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let call = expr.as_call()?;
        let callee = call.callee.as_expr()?;
        match self.site_kind(load_of(callee, &call.args, self)?, callee, &call.args)? {
            SiteKind::Resolve | SiteKind::CreatedResolve => Some(&call.args.first()?.expr),
            _ => None,
        }
    }

    /// `require(path.join(__dirname, 'db'))` becomes `import './db.js'`, so the parts of a fixed
    /// specifier are not walked: they are no uses of `path` or `__dirname`.
    fn specifier(&mut self, argument: &Expr) -> Specifier {
        let specifier = specifier_of(path_of(argument, self));
        match argument {
            _ if specifier.fixed().is_none() => self.read(argument),
            Expr::Lit(Lit::Str(string)) => self.vote_on_quotes(string),
            // In TypeScript such a call stays as it is written.
            _ if self.has_types => self.read(argument),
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
        specifier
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
        site.member = access.first.map(|name| {
            Box::new(Member {
                name: name.clone(),
                range: access.first_range,
                is_method_call: is_call && access.depth == 1,
                is_written: access.action.writes() && access.depth == 1,
            })
        });
        let whole = site.range;
        self.refer(Root::Site(id), whole, access);
    }

    pub(super) fn dynamic_import(&mut self, call: &CallExpr) -> Option<SiteId> {
        let (first, others) = call.args.split_first()?;
        let specifier = match specifier_of(path_of(&first.expr, self)) {
            fixed @ Specifier::Fixed(_) if first.expr.is_lit() => fixed,
            Specifier::Fixed(prefix) | Specifier::Computed { prefix } => {
                self.read(&first.expr);
                Specifier::Computed { prefix }
            }
        };
        let id =
            self.push_site(SiteKind::DynamicImport, range(call), specifier, range(&first.expr));
        others.visit_with(self);
        Some(id)
    }

    /// The site made since `first` that is the whole of `expr`, as in `require('./db')` or
    /// `require('./db').get`.
    pub(super) fn site_that_is(&self, first: SiteId, expr: &Expr) -> Option<SiteId> {
        let site = self.facts.sites.get(first..)?.last()?;
        let whole = range(unwrapped(expr));
        let matches =
            site.range == whole || site.member.as_ref().is_some_and(|member| member.range == whole);
        matches.then(|| self.facts.sites.last_idx())
    }

    /// Notes `require('./setup');`, if a site made since `first` is the whole of `expr`.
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
            SiteKind::Mock(call) => call.statement = (place != Place::Alone).then_some(statement),
            _ if place != Place::Alone => site.form = Form::Statement(statement),
            _ => {}
        }
    }

    /// Notes `{ db: require('./db') }`, where `whole` is the property.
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
        declaration: &mut Option<DeclarationId>,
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
                // `const db = require('./db')` is no use of the module yet. The uses of `db` are.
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
            self.facts.declarations.last_idx()
        });
        self.facts.sites[id].form = Form::Declarator { declaration, index: index as u32, pattern };
    }
}

fn specifier_of(path: Path) -> Specifier {
    let is_complete = path.is_complete;
    match path.into_relative() {
        Some(text) if is_complete => Specifier::Fixed(text.into()),
        start => Specifier::Computed { prefix: start.unwrap_or_default().into() },
    }
}

/// `{ a, b: c }`, with no default, rest or nesting.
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

/// Gathers the identifiers of an expression.
struct Names(Vec<Ident>);

impl Visit for Names {
    fn visit_ident(&mut self, ident: &Ident) {
        self.0.push(ident.clone());
    }
}
