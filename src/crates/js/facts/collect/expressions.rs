//! Expressions other than calls, functions and object literals.

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::access::{Access, Action, Root, as_member, member_key};
use super::functions::Role;
use super::{Collector, This};
use crate::facts::{LOAD, MAIN, Obstacle, Position, SloppyThis, Step, Via};
use crate::syntax::expr::unwrapped;
use crate::syntax::range;

impl Collector<'_> {
    pub(super) fn expression(&mut self, expr: &Expr, access: Access<'_>) {
        match expr {
            Expr::Ident(ident) => self.identifier(ident, access),
            Expr::Member(member) => self.member(member, access),
            Expr::This(this) => self.this(range(this), access),
            Expr::Call(call) => {
                self.note_if_anchored(expr);
                self.call(call, access);
            }
            Expr::New(new) => self.construction(new, access),
            Expr::Lit(literal) => self.literal(literal),
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Object(object) => self.object(object),
            Expr::Fn(_) | Expr::Arrow(_) | Expr::Class(_) => {
                self.function_value(expr, Role { name: access.name, ..Role::default() });
            }
            Expr::Array(list) if access.name.is_some() => self.named_list(list, access.name),
            Expr::Paren(inner) => {
                let sites_before = self.facts.sites.next_idx();
                self.expression(&inner.expr, access);
                if let Some(site) = self.site_that_is(sites_before, expr) {
                    self.facts.sites[site].parentheses =
                        Some((range(&inner.expr), range(inner)).into());
                }
            }
            Expr::TsNonNull(inner) => self.expression(&inner.expr, access),
            Expr::TsAs(TsAsExpr { expr, type_ann, .. })
            | Expr::TsSatisfies(TsSatisfiesExpr { expr, type_ann, .. }) => {
                self.expression(expr, access);
                type_ann.visit_with(self);
            }
            Expr::Unary(unary) => self.unary(expr, unary, access),
            Expr::Update(update) => self.expression(&update.arg, Access::to(Action::Update)),
            Expr::Bin(binary) => self.binary(expr, binary, access),
            Expr::Cond(choice) => {
                if !self.decided_choice(choice, access) {
                    self.expression(&choice.test, Access::TEST);
                    self.conditionally(|this| {
                        this.expression(&choice.cons, branch(access));
                        this.expression(&choice.alt, branch(access));
                    });
                }
            }
            Expr::Seq(sequence) => {
                let Some((last, others)) = sequence.exprs.split_last() else { return };
                for other in others {
                    self.expression(other, Access::to(Action::Discard));
                }
                self.expression(last, branch(access));
            }
            Expr::Await(waiting)
                if self.has_types
                    && let Some(call) = as_import(&waiting.arg) =>
            {
                if let Some(site) = self.dynamic_import(call) {
                    self.refer(Root::Site(site), range(waiting), access);
                }
            }
            Expr::Await(waiting) => {
                let action = if access.is(Action::Discard) { Action::Await } else { Action::Read };
                let is_call = unwrapped(&waiting.arg).is_call();
                self.expression(
                    &waiting.arg,
                    Access::to(if is_call { Action::Await } else { action }),
                );
            }
            Expr::OptChain(chain) => match &*chain.base {
                OptChainBase::Member(member) => self.member(member, access),
                OptChainBase::Call(call) => self.conditionally(|this| {
                    this.invocation(&call.callee, &call.args, range(call), access, false);
                }),
            },
            Expr::TaggedTpl(tagged) => {
                self.invocation(&tagged.tag, &[], range(tagged), access, false);
                self.template_text(&tagged.tpl);
                tagged.tpl.exprs.visit_with(self);
            }
            Expr::Tpl(template) => {
                self.note_built_path(expr);
                self.template_text(template);
                for part in &template.exprs {
                    self.note_stringified(part);
                    self.expression(part, Access::TEST);
                }
            }
            Expr::MetaProp(meta) => {
                if meta.kind == MetaPropKind::NewTarget && self.at.this == This::Exports {
                    self.obstacle(range(meta), Obstacle::WrapperFunction);
                }
            }
            _ => expr.visit_children_with(self),
        }
    }

    pub(super) fn identifier(&mut self, ident: &Ident, access: Access<'_>) {
        if self.is_wrapper_name(ident, "exports") {
            return self.export_reference(Via::Exports, range(ident), access);
        }
        if ident.sym == "arguments" && self.binding_of(ident).is_none() {
            return self.arguments(range(ident), access);
        }
        if ident.ctxt == self.unresolved {
            if self.binding_of(ident).is_some_and(|binding| binding.origin.is_some()) {
                let symbol = self.symbol(ident);
                self.refer(Root::Symbol(symbol), range(ident), access);
            }
            return self.global(ident, access);
        }
        self.note_reserved(ident, access.shorthand);
        let symbol = self.symbol(ident);
        let facts = &mut self.facts.symbols[symbol];
        facts.reassigned |= access.depth == 0 && access.action.writes();
        facts.is_changed_through |=
            (access.depth == 1 && access.action.writes()) || access.is(Action::Mutate);
        let position = if access.shorthand { Position::Shorthand } else { Position::Value };
        self.note_position(symbol, ident, position);
        self.refer(Root::Symbol(symbol), range(ident), access);
    }

    pub(super) fn member(&mut self, member: &MemberExpr, access: Access<'_>) {
        let key = member_key(member);
        if let Some(key) = &key {
            if self.wrapper_member(member, key, access) {
                return;
            }
            if key == "toString" {
                self.note_stringified(&member.obj);
            }
            self.facts.traits.reads_constructor_name |=
                key == "constructor" && access.first_is("name");
            if access.depth == 0 && access.action.writes() && !self.at.strict {
                self.pending.sloppy_keys.push((key.clone(), range(member)));
            }
        }
        self.expression(&member.obj, access.through(key.as_ref(), range(member)));
        if let MemberProp::Computed(computed) = &member.prop {
            self.expression(&computed.expr, Access::TEST);
        }
    }

    fn this(&mut self, this: Range, access: Access<'_>) {
        match self.at.this {
            This::Exports if self.facts.has_module_syntax => {}
            This::Exports => return self.export_reference(Via::This, this, access),
            This::Function(function) => self.functions[function].this_uses.push(this),
            This::Instance => {}
        }
        self.object_state(this, access);
    }

    /// Adds the steps for a use of an object that outlives the call, as in `this.count++` and
    /// `exports.cache.set(key, value)`.
    pub(super) fn object_state(&mut self, object: Range, access: Access<'_>) {
        let at = access.end.max(object.end);
        let mut changes = access.action.writes() && access.depth > 0;
        if let (Action::Call(call), Some(name)) = (access.action, access.last) {
            changes |= access.depth > 1 && super::calls::mutation(name).is_some();
            self.call_by_name(at, name, call.discarded);
        }
        if changes && self.at.routine != LOAD {
            self.step(at, Step::ChangeState { guarded: access.action != Action::Update });
        }
    }

    fn template_text(&mut self, template: &Tpl) {
        for quasi in &template.quasis {
            self.note_code_text(&quasi.raw);
            self.note_lines(range(quasi));
        }
    }

    fn note_lines(&mut self, string: Range) {
        if string.of(self.source.text).contains('\n') {
            self.facts.multiline_strings.push(string);
        }
    }

    fn literal(&mut self, literal: &Lit) {
        match literal {
            Lit::Str(string) => {
                self.vote_on_quotes(string);
                self.note_string(string);
                self.note_lines(range(string));
            }
            Lit::Num(_) => {}
            _ => return,
        }
        if !self.at.strict {
            self.note_legacy_literal(literal);
        }
    }

    /// Counts a string towards the file's style of quotes.
    pub(super) fn vote_on_quotes(&mut self, string: &Str) {
        let is_single =
            self.source.text.as_bytes().get(range(string).start as usize) == Some(&b'\'');
        self.votes.single_quotes += if is_single { 1 } else { -1 };
    }

    fn unary(&mut self, expr: &Expr, unary: &UnaryExpr, access: Access<'_>) {
        if self.wrapper_test(expr) {
            return;
        }
        let action = match unary.op {
            UnaryOp::Delete if unwrapped(&unary.arg).is_ident() => {
                return self.note_deleted_name(unary);
            }
            UnaryOp::Delete => Action::Assign,
            UnaryOp::TypeOf => {
                self.note_test_of_this(&unary.arg, true);
                Action::Test
            }
            UnaryOp::Void => Action::Discard,
            // `!function () {}()` only makes the function an expression.
            UnaryOp::Bang if access.is(Action::Discard) => Action::Discard,
            _ => Action::Test,
        };
        self.expression(&unary.arg, Access::to(action));
    }

    /// `this instanceof Point` is ready for any `this`. `typeof this` shows whether it was boxed.
    fn note_test_of_this(&mut self, operand: &Expr, sees_box: bool) {
        let (Expr::This(_), This::Function(function)) = (unwrapped(operand), self.at.this) else {
            return;
        };
        if sees_box {
            self.functions[function].receiver = Some(SloppyThis::MaybePrimitive);
        } else {
            self.functions[function].guards_this = true;
        }
    }

    fn binary(&mut self, expr: &Expr, binary: &BinExpr, access: Access<'_>) {
        if self.wrapper_test(expr) {
            return;
        }
        let (left, right) = (&*binary.left, &*binary.right);
        match binary.op {
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr | BinaryOp::NullishCoalescing => {
                let only_tested = binary.op == BinaryOp::LogicalAnd || access.is(Action::Discard);
                self.expression(left, if only_tested { Access::TEST } else { branch(access) });
                self.conditionally(|this| this.expression(right, branch(access)));
            }
            BinaryOp::In | BinaryOp::InstanceOf => {
                if binary.op == BinaryOp::InstanceOf {
                    self.note_test_of_this(left, is_box(right));
                }
                self.expression(left, Access::TEST);
                // A key is looked up, whatever the order of the others.
                let is_lookup = self.has_types && binary.op == BinaryOp::In;
                self.expression(
                    right,
                    Access::to(if is_lookup { Action::Test } else { Action::Enumerate }),
                );
            }
            BinaryOp::Add => {
                // In `__dirname + '/lib' + '/db.js'` only the whole sum is noted. Its left side is
                // walked with `Enumerate`, which marks it as a part.
                if access.action != Action::Enumerate {
                    self.note_built_path(expr);
                }
                self.note_stringified(right);
                self.expression(left, Access::to(Action::Enumerate));
                self.expression(right, Access::TEST);
            }
            _ => {
                self.expression(left, Access::TEST);
                self.expression(right, Access::TEST);
            }
        }
    }

    fn assignment(&mut self, assignment: &AssignExpr) {
        let action = match assignment.op {
            AssignOp::Assign | AssignOp::OrAssign | AssignOp::NullishAssign => Action::Assign,
            _ => Action::Update,
        };
        let access = Access::to(action).ending_at(range(assignment).end);
        let value = &*assignment.right;
        let name = match &assignment.left {
            AssignTarget::Simple(SimpleAssignTarget::Ident(binding)) => {
                self.identifier(&binding.id, access);
                Some(binding.sym.clone())
            }
            AssignTarget::Simple(SimpleAssignTarget::Member(member)) => {
                self.member(member, access);
                if is_primitive_prototype(&member.obj) && unwrapped(value).is_fn_expr() {
                    let receiver = Some(SloppyThis::MaybePrimitive);
                    self.function_value(unwrapped(value), Role { receiver, ..Role::default() });
                    return;
                }
                if self.is_module_exports(member) { Some(MAIN.into()) } else { member_key(member) }
            }
            AssignTarget::Simple(
                SimpleAssignTarget::Paren(ParenExpr { expr, .. })
                | SimpleAssignTarget::TsAs(TsAsExpr { expr, .. })
                | SimpleAssignTarget::TsNonNull(TsNonNullExpr { expr, .. }),
            ) => {
                self.expression(expr, access);
                None
            }
            AssignTarget::Pat(AssignTargetPat::Object(pattern)) => {
                self.walk_object_pattern(pattern, &mut Self::assign_name);
                return self.expression(value, Access { pattern: Some(pattern), ..Access::READ });
            }
            AssignTarget::Pat(AssignTargetPat::Array(pattern)) => {
                self.walk_array_pattern(pattern, &mut Self::assign_name);
                None
            }
            other => {
                other.visit_children_with(self);
                None
            }
        };
        let (skippable, sites_before) =
            (assignment.op.may_short_circuit(), self.facts.sites.next_idx());
        self.within(
            |at| at.conditional |= skippable,
            |this| this.named_value(value, name.as_ref(), None),
        );
        if let (Some(site), Some(variable)) =
            (self.site_that_is(sites_before, value), assignment.left.as_ident())
        {
            self.note_assigned_site(site, &variable.id);
        }
    }
}

/// The access for an operand whose value may become that of the whole expression, as both do in
/// `a || b`.
pub fn branch(access: Access<'_>) -> Access<'_> {
    match access.action {
        Action::Discard | Action::Test | Action::Enumerate if access.depth == 0 => {
            Access::to(access.action)
        }
        Action::Call(_) if access.depth == 0 => Access { shorthand: false, ..access },
        _ => Access::named(access.name),
    }
}

/// `String.prototype` and the like, whose methods get a boxed `this` only in sloppy mode.
fn is_primitive_prototype(expr: &Expr) -> bool {
    as_member(expr).is_some_and(|(object, key)| key == "prototype" && is_box(object))
}

/// A class of boxed primitives.
fn is_box(class: &Expr) -> bool {
    let name = class.as_ident().map(|ident| &*ident.sym);
    matches!(name, Some("String" | "Number" | "Boolean" | "Symbol" | "Object"))
}

fn as_import(expr: &Expr) -> Option<&CallExpr> {
    unwrapped(expr).as_call().filter(|call| call.callee.is_import())
}
