//! The nodes that open scopes or hold names, each sent to the code that understands it.

use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::patterns::Binds;
use super::{Context, Walker};
use crate::symbols::index::{Form, Meaning, NameId, Role, ScopeKind, SymbolKind, Value};
use crate::syntax::range;

impl Visit for Walker<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.hand_on(expr);
    }

    fn visit_expr_stmt(&mut self, statement: &ExprStmt) {
        self.inspect(&statement.expr);
    }

    fn visit_if_stmt(&mut self, statement: &IfStmt) {
        self.inspect(&statement.test);
        statement.cons.visit_with(self);
        statement.alt.visit_with(self);
    }

    fn visit_decl(&mut self, declaration: &Decl) {
        self.declaration(declaration, false);
    }

    fn visit_var_decl(&mut self, declaration: &VarDecl) {
        self.variables(declaration, false);
    }

    fn visit_using_decl(&mut self, declaration: &UsingDecl) {
        let binds = Binds::declaring(SymbolKind::Variable, self.context.scope);
        declaration.decls.iter().for_each(|declarator| self.declarator(declarator, binds));
    }

    /// Declarations never get here, so this is the target of a `for`.
    fn visit_pat(&mut self, pattern: &Pat) {
        self.pattern(pattern, Value::Unknown, Binds::Existing);
    }

    fn visit_block_stmt(&mut self, block: &BlockStmt) {
        self.scoped(ScopeKind::Block, range(block), |this| block.stmts.visit_with(this));
    }

    fn visit_for_stmt(&mut self, statement: &ForStmt) {
        self.scoped(ScopeKind::Block, range(statement), |this| statement.visit_children_with(this));
    }

    fn visit_for_in_stmt(&mut self, statement: &ForInStmt) {
        self.scoped(ScopeKind::Block, range(statement), |this| statement.visit_children_with(this));
    }

    fn visit_for_of_stmt(&mut self, statement: &ForOfStmt) {
        self.scoped(ScopeKind::Block, range(statement), |this| statement.visit_children_with(this));
    }

    fn visit_switch_stmt(&mut self, statement: &SwitchStmt) {
        self.inspect(&statement.discriminant);
        self.scoped(ScopeKind::Block, range(statement), |this| statement.cases.visit_with(this));
    }

    fn visit_with_stmt(&mut self, statement: &WithStmt) {
        let object = self.value(&statement.obj, Role::Read);
        self.leak(object, range(&statement.obj), true);
        self.scoped(ScopeKind::With, range(statement), |this| statement.body.visit_with(this));
    }

    fn visit_catch_clause(&mut self, clause: &CatchClause) {
        self.scoped(ScopeKind::Block, range(clause), |this| {
            if let Some(parameter) = &clause.param {
                this.parameter(parameter, Value::Unknown);
            }
            let body = &clause.body;
            this.scoped(ScopeKind::CatchBody, range(body), |this| body.stmts.visit_with(this));
        });
    }

    fn visit_function(&mut self, function: &Function) {
        self.function(function, self.context.this, Value::Unknown);
    }

    fn visit_constructor(&mut self, constructor: &Constructor) {
        self.constructor(constructor);
    }

    fn visit_static_block(&mut self, block: &StaticBlock) {
        let context = Context { is_strict: true, ..self.open(ScopeKind::Unit, range(block), None) };
        self.with(context, |this| block.body.stmts.visit_with(this));
    }

    fn visit_jsx_opening_fragment(&mut self, fragment: &JSXOpeningFragment) {
        self.note_jsx(range(fragment));
    }

    fn visit_jsx_element_name(&mut self, name: &JSXElementName) {
        self.note_jsx(range(name));
        match name {
            JSXElementName::Ident(ident) if !is_html_tag(&ident.sym) => {
                let name = self.reference(ident, Role::Call, Meaning::VALUE);
                self.shaped(name, Form::Tag);
            }
            JSXElementName::JSXMemberExpr(member) => drop(self.jsx_member(member, Role::Call)),
            _ => {}
        }
    }

    fn visit_ts_type(&mut self, ty: &TsType) {
        self.ty(ty);
    }

    fn visit_ts_type_element(&mut self, element: &TsTypeElement) {
        self.type_element(element);
    }

    fn visit_ts_index_signature(&mut self, signature: &TsIndexSignature) {
        self.signature(range(signature), None, &signature.params, signature.type_ann.as_deref());
    }

    fn visit_ts_tuple_element(&mut self, element: &TsTupleElement) {
        self.ty(&element.ty);
    }

    fn visit_ts_type_param(&mut self, parameter: &TsTypeParam) {
        self.type_parameter(parameter, self.context.scope);
    }

    fn visit_ts_expr_with_type_args(&mut self, heritage: &TsExprWithTypeArgs) {
        self.heritage(&heritage.expr, Meaning::TYPE);
        heritage.type_args.visit_with(self);
    }
}

pub fn is_html_tag(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase()) || name.contains('-')
}

impl Walker<'_> {
    fn note_jsx(&mut self, range: regraft_base::edit::Range) {
        if self.jsx.last().is_none_or(|(scope, _)| *scope != self.context.scope) {
            self.jsx.push((self.context.scope, range));
        }
    }

    fn jsx_member(&mut self, member: &JSXMemberExpr, role: Role) -> NameId {
        let object = match &member.obj {
            JSXObject::Ident(ident) if ident.sym == "this" => self.context.this,
            JSXObject::Ident(ident) => {
                Value::Name(self.reference(ident, Role::Read, Meaning::VALUE))
            }
            JSXObject::JSXMemberExpr(inner) => Value::Name(self.jsx_member(inner, Role::Read)),
        };
        self.member(object, (member.prop.sym.clone(), range(&member.prop)), role)
    }
}
