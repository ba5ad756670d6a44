//! Routes swc's generic walk back to the collector, for the nodes that have no rule of their own.

use swc_ecma_ast::*;
use swc_ecma_visit::{Visit, VisitWith};

use super::Collector;
use super::access::{Access, Action, chain_root};
use super::functions::Role;
use super::statements::Place;
use crate::facts::Position;
use crate::syntax::range;

impl Visit for Collector<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.read(expr);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        self.statement(statement, Place::Alone);
    }

    fn visit_module_decl(&mut self, declaration: &ModuleDecl) {
        self.module_declaration(declaration);
    }

    fn visit_function(&mut self, function: &Function) {
        self.function(function, None, Role::default());
    }

    fn visit_decorator(&mut self, decorator: &Decorator) {
        self.within(|at| at.routine = at.class_routine, |this| this.read(&decorator.expr));
    }

    fn visit_jsx_opening_element(&mut self, element: &JSXOpeningElement) {
        self.facts.has_jsx = true;
        element.visit_children_with(self);
    }

    fn visit_jsx_opening_fragment(&mut self, _: &JSXOpeningFragment) {
        self.facts.has_jsx = true;
    }

    fn visit_jsx_element_name(&mut self, name: &JSXElementName) {
        match name {
            JSXElementName::Ident(tag) if !tag.sym.starts_with(char::is_lowercase) => {
                self.identifier(tag, Access::to(Action::Extend));
            }
            JSXElementName::JSXMemberExpr(member) => {
                let mut member = member;
                while let JSXObject::JSXMemberExpr(inner) = &member.obj {
                    member = inner;
                }
                if let JSXObject::Ident(object) = &member.obj {
                    self.identifier(
                        object,
                        Access::READ.through(Some(&member.prop.sym), range(member)),
                    );
                }
            }
            _ => {}
        }
    }

    fn visit_ts_entity_name(&mut self, name: &TsEntityName) {
        match name {
            TsEntityName::Ident(ident) => self.type_reference(ident),
            TsEntityName::TsQualifiedName(qualified) => qualified.left.visit_with(self),
        }
    }

    fn visit_ts_expr_with_type_args(&mut self, heritage: &TsExprWithTypeArgs) {
        if let Expr::Ident(ident) = chain_root(&heritage.expr) {
            self.type_reference(ident);
        }
        heritage.type_args.visit_with(self);
    }

    fn visit_ts_import_type(&mut self, import: &TsImportType) {
        self.type_import(&import.arg);
        import.type_args.visit_with(self);
    }

    // To swc, the `name` of `{ name: string }` is an expression. Only a computed key, as in
    // `{ [key]: string }`, is a reference.
    fn visit_ts_property_signature(&mut self, signature: &TsPropertySignature) {
        self.signature_key(&signature.key, signature.computed);
        signature.type_ann.visit_with(self);
    }

    fn visit_ts_method_signature(&mut self, signature: &TsMethodSignature) {
        self.signature_key(&signature.key, signature.computed);
        signature.params.visit_with(self);
        signature.type_params.visit_with(self);
        signature.type_ann.visit_with(self);
    }

    fn visit_ts_getter_signature(&mut self, signature: &TsGetterSignature) {
        signature.type_ann.visit_with(self);
    }

    fn visit_ts_setter_signature(&mut self, signature: &TsSetterSignature) {
        signature.param.visit_with(self);
    }
}

impl Collector<'_> {
    fn type_reference(&mut self, ident: &Ident) {
        if ident.ctxt != self.unresolved {
            let symbol = self.symbol(ident);
            self.bindings[symbol].used_as_type = true;
            self.note_position(symbol, ident, Position::Type);
        }
    }

    fn signature_key(&mut self, key: &Expr, computed: bool) {
        if computed && let Expr::Ident(ident) = chain_root(key) {
            self.type_reference(ident);
        }
    }
}
