//! Turns swc's expressions and patterns into [`Node`]s.
//!
//! `None` stands for what is not laid out here, such as JSX. Some parts are passed over, such as
//! `implements`, and so the statement that has them fails the check that no token was lost.

use regraft_base::edit::Range;
use swc_common::Spanned;
use swc_ecma_ast::*;

use super::tree::{Child, Kind, Node, Pairing};
use crate::syntax::{Source, range};

const MAX_DEPTH: usize = 200;
/// An argument that is a function is printed in two ways, so each level doubles the work.
const DEPTH_OF_FUNCTION: usize = 20;

#[derive(Clone, Copy)]
pub struct Lowering<'s, 'a> {
    pub text: &'a str,
    pub source: Source<'s>,
    pub depth: usize,
}

impl<'a> Lowering<'_, 'a> {
    pub fn node(self, range: Range, kind: Kind<'a>) -> Node<'a> {
        Node { range, text: range.of(self.text), has_parens: false, kind, types: None }
    }

    pub fn deeper(self, levels: usize) -> Option<Self> {
        (self.depth < MAX_DEPTH).then_some(Self { depth: self.depth + levels, ..self })
    }

    pub fn child(self, expr: &Expr) -> Option<Child<'a>> {
        self.expr(expr).map(Box::new)
    }

    pub fn expr(self, expr: &Expr) -> Option<Node<'a>> {
        let inner = self.deeper(1)?;
        let kind = match expr {
            Expr::Paren(it) if let Some(comment) = cast_before(self.source, range(it).start) => {
                Kind::Cast(comment.of(self.text), inner.child(&it.expr)?)
            }
            Expr::Paren(it) => {
                return Some(Node { range: range(it), has_parens: true, ..inner.expr(&it.expr)? });
            }
            Expr::Ident(_) | Expr::PrivateName(_) => Kind::Name,
            Expr::This(_) => Kind::This,
            Expr::MetaProp(_) => Kind::Meta,
            Expr::Lit(Lit::Str(_)) => Kind::String,
            Expr::Lit(Lit::Num(_)) => Kind::Number,
            Expr::Lit(Lit::Regex(_)) => Kind::Regex,
            Expr::Lit(Lit::Bool(_)) => Kind::Boolean,
            Expr::Lit(_) => Kind::Word,
            Expr::Tpl(it) => inner.template(None, it)?,
            Expr::TaggedTpl(it) => inner.template(Some(inner.child(&it.tag)?), &it.tpl)?,
            Expr::Array(it) => Kind::Array(all(&it.elems, |it| inner.item(it.as_ref()?))?),
            Expr::Object(it) => inner.object(it)?,
            Expr::Assign(it) => inner.assignment(it)?,
            Expr::Unary(it) => Kind::Prefix(unary_operator(it.op), inner.child(&it.arg)?),
            Expr::Update(it) if it.prefix => Kind::Prefix(it.op.as_str(), inner.child(&it.arg)?),
            Expr::Update(it) => Kind::Postfix(inner.child(&it.arg)?, it.op.as_str()),
            Expr::Await(it) => Kind::Prefix("await ", inner.child(&it.arg)?),
            Expr::Yield(YieldExpr { arg: None, .. }) => Kind::Word,
            Expr::Yield(YieldExpr { arg: Some(arg), delegate, .. }) => {
                Kind::Prefix(if *delegate { "yield* " } else { "yield " }, inner.child(arg)?)
            }
            Expr::Bin(it) => Kind::Binary(inner.child(&it.left)?, it.op, inner.child(&it.right)?),
            Expr::Cond(it) => Kind::Conditional {
                test: inner.child(&it.test)?,
                consequent: inner.child(&it.cons)?,
                alternate: inner.child(&it.alt)?,
            },
            Expr::Seq(it) => Kind::Sequence(all(&it.exprs, |it| inner.expr(it))?),
            Expr::Member(it) => inner.member(it, false)?,
            Expr::SuperProp(it) => inner.super_member(it)?,
            Expr::Call(it) => inner.call(inner.callee(&it.callee)?, &it.args, false)?,
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(it) => inner.member(it, chain.optional)?,
                OptChainBase::Call(it) => {
                    inner.call(inner.expr(&it.callee)?, &it.args, chain.optional)?
                }
            },
            Expr::New(it) => Kind::New {
                callee: inner.child(&it.callee)?,
                arguments: all(it.args.as_ref()?, |it| inner.item(it))?,
            },
            Expr::Fn(it) => return inner.function(it.ident.as_ref(), &it.function),
            Expr::Arrow(it) => return self.deeper(DEPTH_OF_FUNCTION)?.arrow(it),
            Expr::Class(it) => return inner.class(it.ident.as_ref(), &it.class),
            Expr::TsNonNull(it) => Kind::Postfix(inner.child(&it.expr)?, "!"),
            Expr::TsAs(it) => inner.assertion(&it.expr, " as ", &it.type_ann)?,
            Expr::TsSatisfies(it) => inner.assertion(&it.expr, " satisfies ", &it.type_ann)?,
            Expr::TsTypeAssertion(it) => Kind::AngleAssertion(
                Box::new(inner.type_node(&it.type_ann)?),
                inner.child(&it.expr)?,
            ),
            Expr::TsConstAssertion(it) => {
                let end = range(it).end;
                let word = self.node(Range::new(end - "const".len() as u32, end), Kind::Name);
                Kind::Assertion(inner.child(&it.expr)?, " as ", Box::new(word))
            }
            _ => return None,
        };
        inner.with_type_arguments(self.node(range(expr), kind), type_arguments(expr))
    }

    fn template(self, tag: Option<Child<'a>>, template: &Tpl) -> Option<Kind<'a>> {
        let texts = template.quasis.iter().map(range).collect();
        Some(Kind::Template { tag, texts, values: all(&template.exprs, |it| self.expr(it))? })
    }

    fn item(self, item: &ExprOrSpread) -> Option<Node<'a>> {
        let value = self.expr(&item.expr)?;
        Some(if let Some(dots) = &item.spread { self.spread(dots, value) } else { value })
    }

    fn spread(self, dots: &impl Spanned, value: Node<'a>) -> Node<'a> {
        let whole = Range::new(range(dots).start, value.range.end);
        self.node(whole, Kind::Prefix("...", Box::new(value)))
    }

    pub fn pair(self, left: Node<'a>, pairing: Pairing, right: Node<'a>) -> Node<'a> {
        let whole = Range::new(left.range.start, right.range.end);
        self.node(whole, Kind::Pair { left: Box::new(left), pairing, right: Box::new(right) })
    }

    pub fn defaulted(self, target: Node<'a>, default: &Expr) -> Option<Node<'a>> {
        let whole = Range::new(target.range.start, range(default).end);
        Some(self.node(whole, Kind::Defaulted(Box::new(target), self.child(default)?)))
    }

    fn assignment(self, assignment: &AssignExpr) -> Option<Kind<'a>> {
        let left = match &assignment.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(_)) => Kind::Name,
            AssignTarget::Simple(SimpleAssignTarget::Member(it)) => self.member(it, false)?,
            AssignTarget::Pat(AssignTargetPat::Array(it)) => self.array_pattern(it)?,
            AssignTarget::Pat(AssignTargetPat::Object(it)) => self.object_pattern(it)?,
            _ => return None,
        };
        Some(Kind::Pair {
            left: Box::new(self.node(range(&assignment.left), left)),
            pairing: Pairing::Assignment(assignment.op.as_str()),
            right: self.child(&assignment.right)?,
        })
    }

    fn object(self, object: &ObjectLit) -> Option<Kind<'a>> {
        let properties = all(&object.props, |property| match property {
            PropOrSpread::Spread(it) => Some(self.spread(&it.dot3_token, self.expr(&it.expr)?)),
            PropOrSpread::Prop(property) => match &**property {
                Prop::Shorthand(name) => Some(self.node(range(name), Kind::Name)),
                Prop::KeyValue(it) => {
                    Some(self.pair(self.key(&it.key)?, Pairing::Property, self.expr(&it.value)?))
                }
                Prop::Getter(GetterProp { key, function, .. })
                | Prop::Setter(SetterProp { key, function, .. })
                | Prop::Method(MethodProp { key, function }) => {
                    self.method(range(property).start, key, function)
                }
                Prop::Assign(_) => None,
            },
        })?;
        Some(Kind::Object { properties, is_pattern: false })
    }

    fn key(self, key: &PropName) -> Option<Node<'a>> {
        match key {
            PropName::Computed(it) => self.computed(it),
            PropName::Str(_) => Some(self.node(range(key), Kind::String)),
            _ => Some(self.node(range(key), Kind::Name)),
        }
    }

    fn computed(self, key: &ComputedPropName) -> Option<Node<'a>> {
        Some(self.node(range(key), Kind::Computed(self.child(&key.expr)?)))
    }

    fn member(self, member: &MemberExpr, is_optional: bool) -> Option<Kind<'a>> {
        let property = Box::new(match &member.prop {
            MemberProp::Computed(it) => self.computed(it)?,
            name => self.node(range(name), Kind::Name),
        });
        Some(Kind::Member { object: self.child(&member.obj)?, property, is_optional })
    }

    fn super_member(self, member: &SuperPropExpr) -> Option<Kind<'a>> {
        let property = Box::new(match &member.prop {
            SuperProp::Computed(it) => self.computed(it)?,
            name => self.node(range(name), Kind::Name),
        });
        let object = Box::new(self.node(range(&member.obj), Kind::Word));
        Some(Kind::Member { object, property, is_optional: false })
    }

    fn callee(self, callee: &Callee) -> Option<Node<'a>> {
        match callee {
            Callee::Expr(it) => self.expr(it),
            Callee::Super(_) => Some(self.node(range(callee), Kind::Word)),
            Callee::Import(_) => Some(self.node(range(callee), Kind::Import)),
        }
    }

    fn call(self, callee: Node<'a>, args: &[ExprOrSpread], is_optional: bool) -> Option<Kind<'a>> {
        let arguments = all(args, |it| self.item(it))?;
        Some(Kind::Call { callee: Box::new(callee), arguments, is_optional })
    }

    pub fn pattern(self, pattern: &Pat) -> Option<Node<'a>> {
        let inner = self.deeper(1)?;
        let (kind, annotation) = match pattern {
            Pat::Ident(it) => return inner.binding(it),
            Pat::Array(it) => (inner.array_pattern(it)?, &it.type_ann),
            Pat::Object(it) => (inner.object_pattern(it)?, &it.type_ann),
            Pat::Rest(it) => (Kind::Prefix("...", Box::new(inner.pattern(&it.arg)?)), &it.type_ann),
            Pat::Assign(it) => return inner.defaulted(inner.pattern(&it.left)?, &it.right),
            Pat::Expr(it) => return inner.expr(it),
            Pat::Invalid(_) => return None,
        };
        inner.annotated(self.node(range(pattern), kind), annotation)
    }

    pub fn binding(self, name: &BindingIdent) -> Option<Node<'a>> {
        self.typed_name((range(name).start, range(name).end), &name.type_ann)
    }

    fn array_pattern(self, pattern: &ArrayPat) -> Option<Kind<'a>> {
        Some(Kind::Array(all(&pattern.elems, |it| self.pattern(it.as_ref()?))?))
    }

    fn object_pattern(self, pattern: &ObjectPat) -> Option<Kind<'a>> {
        let properties = all(&pattern.props, |property| match property {
            ObjectPatProp::KeyValue(it) => {
                Some(self.pair(self.key(&it.key)?, Pairing::Property, self.pattern(&it.value)?))
            }
            ObjectPatProp::Assign(it) => {
                let name = self.node(range(&it.key), Kind::Name);
                if let Some(default) = &it.value {
                    self.defaulted(name, default)
                } else {
                    Some(name)
                }
            }
            ObjectPatProp::Rest(it) => Some(self.spread(it, self.pattern(&it.arg)?)),
        })?;
        Some(Kind::Object { properties, is_pattern: true })
    }

    /// `None` for a block whose braces do not have lines to themselves.
    pub fn block(self, braces: Range) -> Option<Node<'a>> {
        let inside = Range::new(braces.start + 1, braces.end - 1);
        if inside.of(self.text).trim().is_empty() {
            return Some(self.node(braces, Kind::Block(None)));
        }
        (self.source.ends_line(inside.start) && self.source.starts_line(inside.end))
            .then(|| self.node(braces, Kind::Block(Some(inside))))
    }

    pub fn function(self, name: Option<&Ident>, function: &Function) -> Option<Node<'a>> {
        let head = vec![
            if function.is_async { "async " } else { "" },
            if function.is_generator { "function* " } else { "function " },
            name.map_or("", |name| range(name).of(self.text)),
        ];
        self.with_signature(range(function).start, head, function)
    }

    pub fn method(self, start: u32, key: &impl Spanned, function: &Function) -> Option<Node<'a>> {
        let head = vec![Range::new(start, range(key).end).of(self.text)];
        self.with_signature(start, head, function)
    }

    fn with_signature(self, start: u32, mut head: Vec<&'a str>, of: &Function) -> Option<Node<'a>> {
        head.extend(of.type_params.as_ref().map(|it| range(it).of(self.text)));
        let inner = self.deeper(DEPTH_OF_FUNCTION)?;
        let parameters = all(&of.params, |it| inner.parameter(it))?;
        let whole = Range::new(start, range(of).end);
        inner.annotated(self.callable(whole, head, parameters, &of.body)?, &of.return_type)
    }

    pub fn callable(
        self,
        whole: Range,
        head: Vec<&'a str>,
        parameters: Vec<Node<'a>>,
        body: &Option<FunctionBody>,
    ) -> Option<Node<'a>> {
        let kind = match body {
            Some(it) => Kind::Function { head, parameters, body: Box::new(self.block(range(it))?) },
            None => Kind::Signature { head, parameters, is_type: false },
        };
        Some(self.node(whole, kind))
    }

    fn arrow(self, arrow: &ArrowExpr) -> Option<Node<'a>> {
        let body = Box::new(match &*arrow.body {
            ArrowFunctionBody::FunctionBody(it) => self.block(range(it))?,
            ArrowFunctionBody::Expr(it) => self.expr(it)?,
        });
        let parameters = all(&arrow.params, |it| self.pattern(it))?;
        let generics = arrow.type_params.as_ref().map(|it| range(it).of(self.text));
        let head = arrow.is_async.then_some("async ").into_iter().chain(generics).collect();
        let node = self.node(range(arrow), Kind::Arrow { head, parameters, body });
        self.annotated(node, &arrow.return_type)
    }

    pub fn class(self, name: Option<&Ident>, class: &Class) -> Option<Node<'a>> {
        let whole = range(class);
        let parent = if let Some(it) = &class.super_class { Some(self.child(it)?) } else { None };
        let head_end = parent.as_ref().map_or(whole.start, |parent| parent.range.end);
        let body = Box::new(self.block_after(head_end, whole.end)?);
        let name = name.map(|name| range(name).of(self.text));
        Some(self.node(whole, Kind::Class { name, parent, body }))
    }

    /// For the braces of a class or a `switch`, which have no node of their own.
    pub fn block_after(self, offset: u32, end: u32) -> Option<Node<'a>> {
        let open = offset + self.source.slice(offset, end).find('{')? as u32;
        self.block(Range::new(open, end))
    }
}

/// The comment that gives a type to the parentheses at `offset`.
pub fn cast_before(source: Source<'_>, offset: u32) -> Option<Range> {
    let comment =
        *source.comments_in(Range::new(source.previous_token_end(offset), offset)).last()?;
    let is_cast = comment.of(source.text).starts_with("/** @type")
        && source.slice(comment.end, source.end()).starts_with(" (");
    is_cast.then_some(comment)
}

pub fn all<'a, T>(items: &[T], lower: impl Fn(&T) -> Option<Node<'a>>) -> Option<Vec<Node<'a>>> {
    items.iter().map(lower).collect()
}

fn type_arguments(expr: &Expr) -> &Option<Box<TsTypeParamInstantiation>> {
    match expr {
        Expr::Call(CallExpr { type_args, .. }) | Expr::New(NewExpr { type_args, .. }) => type_args,
        _ => &None,
    }
}

fn unary_operator(operator: UnaryOp) -> &'static str {
    match operator {
        UnaryOp::TypeOf => "typeof ",
        UnaryOp::Void => "void ",
        UnaryOp::Delete => "delete ",
        sign => sign.as_str(),
    }
}
