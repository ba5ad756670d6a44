//! The parameter lists of functions, constructors and TypeScript's signatures.

use regraft_base::edit::Range;
use regraft_js::module::Nature;
use regraft_js::syntax::range;
use swc_atoms::Atom;
use swc_ecma_ast::*;

use super::{Walk, name_at};

#[derive(Clone, Debug)]
pub struct Parameter {
    /// With its decorators and its default.
    pub range: Range,
    /// `None` for a pattern.
    pub name: Option<Atom>,
    pub default: Option<(Range, Nature)>,
    /// `a?: T`
    pub is_optional: bool,
    pub is_rest: bool,
    /// `private a`
    pub is_property: bool,
}

#[derive(Clone, Debug)]
pub struct Callable {
    pub whole: Range,
    /// Between its parentheses, or the `a` of `a => 1`.
    pub list: Range,
    pub has_parentheses: bool,
    /// TypeScript's `this: T`, which stays first.
    pub receiver: Option<Range>,
    pub parameters: Vec<Parameter>,
    pub has_body: bool,
}

pub fn parameter(pattern: &Pat, whole: Range) -> Parameter {
    let (target, default) =
        pattern.as_assign().map_or((pattern, None), |it| (&*it.left, Some(&*it.right)));
    let name = target.as_rest().map_or(target, |it| &it.arg).as_ident();
    let is_optional = match target {
        Pat::Ident(it) => it.optional,
        Pat::Object(it) => it.optional,
        Pat::Array(it) => it.optional,
        _ => false,
    };
    let default = default.map(|it| (range(it), Nature::of(it)));
    Parameter {
        range: whole,
        name: name.map(|it| it.sym.clone()),
        default,
        is_optional,
        is_rest: target.is_rest(),
        is_property: false,
    }
}

/// swc leaves a name's type out of its range, and an arrow's `...` out of that of its rest.
fn with_type(pattern: &Pat) -> Range {
    let (start, annotation) = match pattern {
        Pat::Ident(it) => (range(it).start, &it.type_ann),
        Pat::Rest(it) => (range(&it.dot3_token).start, &it.type_ann),
        Pat::Array(it) => (range(it).start, &it.type_ann),
        Pat::Object(it) => (range(it).start, &it.type_ann),
        _ => return range(pattern),
    };
    Range::new(start, annotation.as_deref().map_or(0, |it| range(it).end).max(range(pattern).end))
}

impl Walk<'_> {
    /// What lies between the parentheses around `items`, or the first empty ones from `from` on.
    fn list(&self, items: impl Iterator<Item = Range>, from: u32) -> Option<Range> {
        let source = self.source;
        let is = |offset: u32, sign: char| source.slice(offset, source.end()).starts_with(sign);
        let items: Vec<_> = items.collect();
        let Some((first, last)) = items.first().zip(items.last()) else {
            let mut opens = source
                .slice(from, source.end())
                .match_indices('(')
                .map(|it| from + it.0 as u32 + 1);
            return opens
                .find(|it| is(source.next_token(*it), ')'))
                .map(|it| Range::new(it, source.next_token(it)));
        };
        let (start, after) = (source.previous_token_end(first.start), source.next_token(last.end));
        let end = if is(after, ',') { source.next_token(after + 1) } else { after };
        (start > 0 && is(start - 1, '(') && is(end, ')')).then(|| Range::new(start, end))
    }

    fn callable(
        &self,
        whole: Range,
        from: u32,
        receiver: Option<Range>,
        parameters: Vec<Parameter>,
        has_body: bool,
    ) -> Callable {
        let list =
            self.list(receiver.into_iter().chain(parameters.iter().map(|it| it.range)), from);
        Callable {
            whole,
            has_parentheses: list.is_some(),
            list: list.or(parameters.first().map(|it| it.range)).unwrap_or(whole),
            receiver,
            parameters,
            has_body,
        }
    }

    fn param(&self, param: &Param) -> Parameter {
        let own = with_type(&param.pat);
        parameter(
            &param.pat,
            Range::new(param.decorators.first().map_or(own.start, |it| range(it).start), own.end),
        )
    }

    pub(super) fn function(&mut self, name: u32, function: &Function) {
        let from = function
            .type_params
            .as_deref()
            .map_or(name.max(range(function).start), |it| range(it).end);
        let parameters = function.params.iter().map(|it| self.param(it)).collect();
        let callable = self.callable(
            range(function),
            from,
            function.this_param.as_deref().map(range),
            parameters,
            function.body.is_some(),
        );
        self.sites.callables.entry(name).or_default().push(callable);
    }

    pub(super) fn signature(&mut self, name: u32, whole: Range, parameters: &[TsFnParam]) {
        let patterns = parameters.iter().map(|it| match it.clone() {
            TsFnParam::Ident(it) => Pat::Ident(it),
            TsFnParam::Array(it) => Pat::Array(it),
            TsFnParam::Rest(it) => Pat::Rest(it),
            TsFnParam::Object(it) => Pat::Object(it),
        });
        let mut parameters: Vec<_> = patterns.map(|it| parameter(&it, with_type(&it))).collect();
        let receiver = parameters
            .first()
            .is_some_and(|it| it.name.as_deref() == Some("this"))
            .then(|| parameters.remove(0).range);
        let callable = self.callable(whole, name, receiver, parameters, false);
        self.sites.callables.entry(name).or_default().push(callable);
    }

    /// `name` has this type, or else this value.
    pub(super) fn define(
        &mut self,
        name: u32,
        annotation: Option<&TsTypeAnn>,
        value: Option<&Expr>,
    ) {
        match annotation.map(|it| &*it.type_ann) {
            Some(TsType::TsFnOrConstructorType(TsFnOrConstructorType::TsFnType(it))) => {
                self.signature(name, range(it), &it.params)
            }
            // A named type has parameters of its own, and other users.
            Some(_) => return,
            None => {}
        }
        match value.map(Expr::unwrap_parens) {
            Some(Expr::Fn(FnExpr { ident, function })) => {
                self.function(name, function);
                self.sites.aliases.extend(ident.as_ref().map(|it| (name, range(it).start)));
            }
            Some(Expr::Arrow(arrow)) => {
                let parameters =
                    arrow.params.iter().map(|it| parameter(it, with_type(it))).collect();
                let callable =
                    self.callable(range(arrow), range(arrow).start, None, parameters, true);
                self.sites.callables.entry(name).or_default().push(callable);
            }
            Some(Expr::Class(it)) => self.constructors(name, &it.class),
            Some(other) => self.sites.aliases.extend(name_at(other).map(|it| (it, name))),
            None => {}
        }
    }

    pub(super) fn constructors(&mut self, name: u32, class: &Class) {
        for constructor in class.body.iter().filter_map(ClassMember::as_constructor) {
            let parameters = constructor.params.iter().map(|it| match it {
                ParamOrTsParamProp::Param(plain) => self.param(plain),
                ParamOrTsParamProp::TsParamProp(property) => {
                    let pattern = match property.param.clone() {
                        TsParamPropParam::Ident(it) => Pat::Ident(it),
                        TsParamPropParam::Assign(it) => Pat::Assign(it),
                    };
                    let start = property
                        .decorators
                        .iter()
                        .map(|it| range(it).start)
                        .fold(range(property).start, u32::min);
                    Parameter {
                        is_property: true,
                        ..parameter(&pattern, Range::new(start, with_type(&pattern).end))
                    }
                }
            });
            let callable = self.callable(
                range(constructor),
                range(&constructor.key).end,
                None,
                parameters.collect(),
                constructor.body.is_some(),
            );
            self.sites.callables.entry(name).or_default().push(callable);
        }
    }
}
