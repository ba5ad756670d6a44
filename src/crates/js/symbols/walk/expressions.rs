//! Expressions, each of which gives a [`Value`].

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::patterns::Binds;
use super::{Walker, literal_key, private_key};
use crate::symbols::index::{Meaning, NameId, Role, ScopeKind, SymbolKind, Target, Value};
use crate::syntax::range;

impl Walker<'_> {
    /// Walks an expression whose value goes where it cannot be followed.
    pub(super) fn hand_on(&mut self, expr: &Expr) {
        let value = self.value(expr, Role::Read);
        self.leak(value, range(expr), false);
    }

    /// Walks an expression whose value is tested or dropped.
    pub(super) fn inspect(&mut self, expr: &Expr) {
        match expr.unwrap_parens() {
            Expr::Bin(binary) if binary.op.may_short_circuit() => {
                self.inspect(&binary.left);
                self.inspect(&binary.right);
            }
            Expr::Seq(sequence) => sequence.exprs.iter().for_each(|expr| self.inspect(expr)),
            other => drop(self.value(other, Role::Read)),
        }
    }

    pub(super) fn value(&mut self, expr: &Expr, role: Role) -> Value {
        self.value_for(Value::Literal, expr, role)
    }

    /// The value of `db as Store`. Code then goes by the members of `Store`, so those of `db` are
    /// no longer followed, unless the type is `any` or a `typeof`.
    pub(super) fn typed_as(&mut self, ty: Option<&TsType>, value: Value, at: Range) -> Value {
        if ty.is_none_or(|ty| ty.is_ts_keyword_type() || range(ty).of(self.text).contains("typeof"))
        {
            return value;
        }
        self.leak(value, at, false);
        if matches!(value, Value::Literal | Value::Instance) {
            Value::Instance
        } else {
            Value::Unknown
        }
    }

    /// Assigns `expr` to the variable `name`.
    pub(super) fn give(&mut self, name: NameId, ty: Option<&TsType>, expr: &Expr) -> Value {
        let value = self.value_for(Value::Name(name), expr, Role::Read);
        let value = self.without_namesake(name, value);
        let value = self.typed_as(ty, value, range(expr));
        if !(expr.is_null() || self.is_global(expr, "undefined")) {
            self.assign(name, value, range(expr));
        }
        value
    }

    /// An object or a class that `expr` makes has its members defined on `owner`.
    pub(super) fn value_for(&mut self, owner: Value, expr: &Expr, role: Role) -> Value {
        match expr {
            Expr::Ident(ident) => {
                let name = self.reference(ident, role, Meaning::VALUE);
                if self.is_global(expr, "exports") {
                    self.index.uses_commonjs = true;
                    return Value::Exports;
                }
                Value::Name(name)
            }
            Expr::This(_) => self.context.this,
            Expr::PrivateName(name) => self.private(name, role),
            Expr::Member(member) => self.access(member, role),
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(member) => self.access(member, role),
                OptChainBase::Call(call) => {
                    call.type_args.visit_with(self);
                    self.call(owner, &call.callee, &call.args)
                }
            },
            Expr::Call(call) => {
                call.type_args.visit_with(self);
                match &call.callee {
                    Callee::Expr(callee) => self.call(owner, callee, &call.args),
                    Callee::Import(_) => self.dynamic_import(&call.args),
                    Callee::Super(_) => self.opaque(&call.args),
                }
            }
            Expr::New(new) => {
                self.value(&new.callee, Role::Call);
                new.args.visit_with(self);
                new.type_args.visit_with(self);
                let is_host = self.hosts_a_module(new.args.as_deref().unwrap_or_default());
                if is_host { Value::Unknown } else { Value::Instance }
            }
            Expr::TaggedTpl(tagged) => {
                self.value(&tagged.tag, Role::Call);
                tagged.type_params.visit_with(self);
                self.opaque(&tagged.tpl)
            }
            Expr::Await(awaited) => match self.value(&awaited.arg, role) {
                Value::Promise(request) => Value::Module(request),
                other => other,
            },
            Expr::Object(object) => self.object(owner, object),
            Expr::Fn(function) => {
                let receiver = match owner {
                    Value::Name(name) => self.this_of(name, &function.function),
                    _ => Value::Unknown,
                };
                self.function_expression(function, receiver)
            }
            Expr::Arrow(arrow) => self.arrow(arrow, Value::Unknown),
            Expr::Class(class) => self.scoped(ScopeKind::Block, range(class), |this| {
                let name = class.ident.as_ref().map(|ident| this.declare(ident, SymbolKind::Class));
                this.class(&class.class, name.map_or(owner, Value::Name), None);
                name.map_or(Value::Literal, Value::Name)
            }),
            Expr::Assign(assign) => self.assignment(assign),
            Expr::Update(update) => {
                self.value(&update.arg, Role::Write);
                Value::Instance
            }
            Expr::Unary(unary) => {
                let role = if unary.op == UnaryOp::Delete { Role::Write } else { Role::Read };
                self.value(&unary.arg, role);
                Value::Instance
            }
            Expr::Bin(binary) => self.binary(binary),
            Expr::Cond(conditional) => {
                self.inspect(&conditional.test);
                self.hand_on(&conditional.cons);
                self.opaque(&conditional.alt)
            }
            Expr::Paren(ParenExpr { expr, .. })
            | Expr::TsNonNull(TsNonNullExpr { expr, .. })
            | Expr::TsConstAssertion(TsConstAssertion { expr, .. }) => {
                self.value_for(owner, expr, role)
            }
            Expr::TsAs(TsAsExpr { expr, type_ann, .. })
            | Expr::TsSatisfies(TsSatisfiesExpr { expr, type_ann, .. })
            | Expr::TsTypeAssertion(TsTypeAssertion { expr, type_ann, .. }) => {
                self.ty(type_ann);
                let value = self.value_for(owner, expr, role);
                self.typed_as(Some(type_ann), value, range(expr))
            }
            Expr::Lit(_) | Expr::Array(_) | Expr::Tpl(_) => {
                expr.visit_children_with(self);
                Value::Instance
            }
            _ => {
                expr.visit_children_with(self);
                Value::Unknown
            }
        }
    }

    /// Walks a node of whose value nothing is known.
    pub(super) fn opaque(&mut self, node: &(impl VisitWith<Self> + ?Sized)) -> Value {
        node.visit_with(self);
        Value::Unknown
    }

    fn binary(&mut self, binary: &BinExpr) -> Value {
        let BinExpr { op, left, right, .. } = binary;
        match (op, literal_key(left)) {
            (BinaryOp::In, Some(key)) => {
                let object = self.value(right, Role::Read);
                self.member(object, key, Role::Read);
            }
            (BinaryOp::LogicalAnd, _) => {
                self.inspect(left);
                return self.opaque(right);
            }
            (BinaryOp::LogicalOr | BinaryOp::NullishCoalescing, _) => {
                self.hand_on(left);
                return self.opaque(right);
            }
            _ => {
                self.value(left, Role::Read);
                let object = self.value(right, Role::Read);
                if *op == BinaryOp::In {
                    self.leak(object, range(binary), true);
                }
            }
        }
        Value::Instance
    }

    /// Each object has a value of its own under `#name`, so none is followed.
    fn private(&mut self, name: &PrivateName, role: Role) -> Value {
        let (text, range) = private_key(name);
        self.lexical(text, range, role, Meaning::VALUE);
        Value::Unknown
    }

    fn access(&mut self, member: &MemberExpr, role: Role) -> Value {
        let object = self.value(&member.obj, Role::Read);
        let key = match &member.prop {
            MemberProp::Ident(name) => (name.sym.clone(), range(name)),
            MemberProp::PrivateName(name) => return self.private(name, role),
            MemberProp::Computed(computed) => {
                let Some(key) = literal_key(&computed.expr) else {
                    if !computed.expr.is_lit() {
                        self.leak(object, range(member), true);
                    }
                    self.inspect(&computed.expr);
                    return Value::Unknown;
                };
                key
            }
        };
        if key.0 == "exports" && self.is_global(&member.obj, "module") {
            self.index.uses_commonjs = true;
            return Value::Exports;
        }
        Value::Name(self.member(object, key, role))
    }

    fn assignment(&mut self, assign: &AssignExpr) -> Value {
        let right = &*assign.right;
        let target = match &assign.left {
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => {
                self.access(member, Role::Write)
            }
            AssignTarget::Simple(other) => {
                self.value(&Box::<Expr>::from(other.clone()), Role::Write)
            }
            AssignTarget::Pat(pattern) => {
                let value = self.value(right, Role::Read);
                match pattern {
                    AssignTargetPat::Object(it) => self.object_pattern(it, value, Binds::Existing),
                    AssignTargetPat::Array(it) => self.array_pattern(it, Binds::Existing),
                    AssignTargetPat::Invalid(_) => {}
                }
                return value;
            }
        };
        match target {
            _ if assign.op != AssignOp::Assign && !assign.op.may_short_circuit() => {
                self.opaque(right)
            }
            Value::Exports => self.replace_exports(right),
            Value::Name(name) => {
                match self.index[name].target {
                    Target::Member(object) => drop(self.define(object, name, right)),
                    Target::Lexical { .. } => drop(self.give(name, None, right)),
                }
                target
            }
            _ => self.opaque(right),
        }
    }
}
