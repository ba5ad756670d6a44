//! Declarations, functions and classes.

use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::patterns::Binds;
use super::{Context, Walker, private_key};
use crate::symbols::index::{NameId, Role, ScopeId, ScopeKind, SymbolKind, Value};
use crate::syntax::range;

pub(super) fn asks_for_strict(body: &[Stmt]) -> bool {
    let mut directives = body.iter().map_while(|it| it.as_expr()?.expr.as_lit()?.as_str());
    directives.any(|directive| directive.value.as_str() == Some("use strict"))
}

impl Walker<'_> {
    pub(super) fn declaration(&mut self, declaration: &Decl, is_exported: bool) {
        let says_declare = match declaration {
            Decl::Class(class) => class.declare,
            Decl::Fn(function) => function.declare,
            Decl::Var(variables) => variables.declare,
            Decl::TsModule(namespace) => namespace.declare,
            Decl::TsEnum(enumeration) => enumeration.declare && !enumeration.is_const,
            _ => false,
        };
        let context =
            Context { is_ambient: self.context.is_ambient || says_declare, ..self.context };
        self.with(context, |this| match declaration {
            Decl::Var(variables) => this.variables(variables, is_exported),
            Decl::Using(using) => using.visit_with(this),
            Decl::Fn(FnDecl { ident, function, .. }) => {
                let name = this.declare_as(ident, SymbolKind::Function, is_exported);
                let scope = this.context.scope;
                let is_plain = !function.is_async && !function.is_generator;
                if is_plain && !context.is_strict && this.index.scopes.hoisted(scope) != scope {
                    this.block_functions.extend(this.index[name].symbol());
                }
                this.function(function, this.this_of(name, function), Value::Unknown);
            }
            Decl::Class(ClassDecl { ident, class, .. }) => {
                let name = this.declare_as(ident, SymbolKind::Class, is_exported);
                this.class(class, Value::Name(name), Some(name));
            }
            Decl::TsInterface(interface) => {
                let name = this.declare_as(&interface.id, SymbolKind::Interface, is_exported);
                this.interface(interface, name);
            }
            Decl::TsTypeAlias(alias) => {
                this.declare_as(&alias.id, SymbolKind::Type, is_exported);
                this.scoped(ScopeKind::Parameters, range(&**alias), |this| {
                    alias.type_params.visit_with(this);
                    this.ty(&alias.type_ann);
                });
            }
            Decl::TsEnum(enumeration) => this.enumeration(enumeration, is_exported),
            Decl::TsModule(namespace) => this.namespace(namespace, is_exported),
        });
    }

    pub(super) fn declare_as(&mut self, ident: &Ident, kind: SymbolKind, exported: bool) -> NameId {
        if exported { self.declare_exported(ident, kind) } else { self.declare(ident, kind) }
    }

    pub(super) fn variables(&mut self, variables: &VarDecl, is_exported: bool) {
        let is_var = variables.kind == VarDeclKind::Var;
        self.index.is_modern |= !is_var;
        self.index.uses_var |= is_var;
        let here = self.context.scope;
        let scope = if is_var { self.index.scopes.hoisted(here) } else { here };
        let binds = Binds::New { kind: SymbolKind::Variable, scope, is_exported };
        variables.decls.iter().for_each(|declarator| self.declarator(declarator, binds));
    }

    /// What `this` is in the function `name`. It is not followed in a constructor, as
    /// `function Client() {}` is taken to be, nor in `function f(this: Client) {}`.
    pub(super) fn this_of(&self, name: NameId, function: &Function) -> Value {
        let is_constructor = self.index[name].text.starts_with(char::is_uppercase);
        let is_typed = function.this_param.as_ref().is_some_and(|it| {
            let written = range(&**it).of(self.text);
            !written.ends_with("any") && !written.contains("typeof")
        });
        if is_constructor || is_typed { Value::Unknown } else { Value::This(name) }
    }

    pub(super) fn function_expression(&mut self, function: &FnExpr, receiver: Value) -> Value {
        let Some(ident) = &function.ident else {
            self.function(&function.function, receiver, Value::Unknown);
            return Value::Literal;
        };
        self.scoped(ScopeKind::Block, range(function), |this| {
            let name = this.declare(ident, SymbolKind::Function);
            this.function(&function.function, receiver, Value::Unknown);
            Value::Name(name)
        })
    }

    /// Merges the two symbols of `var f = function f() {}`, which to a reader declares one thing.
    pub(super) fn without_namesake(&mut self, variable: NameId, value: Value) -> Value {
        let Value::Name(inner) = value else { return value };
        let (variable, inner) = (&self.index[variable], &self.index[inner]);
        match variable.symbol().zip(inner.symbol()) {
            Some((one, other)) if variable.text == inner.text => {
                self.index.scopes.merge(one, other);
                Value::Literal
            }
            _ => value,
        }
    }

    /// Walks a function whose `this` is `receiver`, and whose first parameter gets `argument`.
    pub(super) fn function(&mut self, function: &Function, receiver: Value, argument: Value) {
        function.decorators.visit_with(self);
        function.params.iter().for_each(|parameter| parameter.decorators.visit_with(self));
        let context = self.open(ScopeKind::Parameters, range(function), None);
        self.with(Context { this: receiver, ..context }, |this| {
            function.type_params.visit_with(this);
            function.this_param.visit_with(this);
            this.parameters(function.params.iter().map(|parameter| &parameter.pat), argument);
            function.return_type.visit_with(this);
            function.body.iter().for_each(|body| this.body(body));
        });
    }

    pub(super) fn arrow(&mut self, arrow: &ArrowExpr, argument: Value) -> Value {
        self.index.is_modern = true;
        self.scoped(ScopeKind::Parameters, range(arrow), |this| {
            arrow.type_params.visit_with(this);
            this.parameters(&arrow.params, argument);
            arrow.return_type.visit_with(this);
            match &*arrow.body {
                ArrowFunctionBody::FunctionBody(body) => this.body(body),
                ArrowFunctionBody::Expr(expr) => this.hand_on(expr),
            }
        });
        Value::Literal
    }

    fn parameters<'p>(&mut self, patterns: impl IntoIterator<Item = &'p Pat>, first: Value) {
        for (position, pattern) in patterns.into_iter().enumerate() {
            self.parameter(pattern, if position == 0 { first } else { Value::Unknown });
        }
    }

    fn body(&mut self, body: &FunctionBody) {
        let is_strict = self.context.is_strict || asks_for_strict(&body.stmts);
        let context = self.open(ScopeKind::FunctionBody, range(body), None);
        self.with(Context { is_strict, ..context }, |this| body.stmts.visit_with(this));
    }

    pub(super) fn constructor(&mut self, constructor: &Constructor) {
        for parameter in &constructor.params {
            match parameter {
                ParamOrTsParamProp::Param(plain) => plain.decorators.visit_with(self),
                ParamOrTsParamProp::TsParamProp(property) => property.decorators.visit_with(self),
            }
        }
        self.scoped(ScopeKind::Parameters, range(constructor), |this| {
            let binds = Binds::declaring(SymbolKind::ParameterProperty, this.context.scope);
            for parameter in &constructor.params {
                match parameter {
                    ParamOrTsParamProp::Param(plain) => this.parameter(&plain.pat, Value::Unknown),
                    ParamOrTsParamProp::TsParamProp(property) => match &property.param {
                        TsParamPropParam::Ident(binding) => drop(this.bind(binding, binds)),
                        TsParamPropParam::Assign(assign) => {
                            this.pattern(&assign.left, Value::Unknown, binds);
                            this.hand_on(&assign.right);
                        }
                    },
                }
            }
            constructor.body.iter().for_each(|body| this.body(body));
        });
    }

    /// Walks a class, whose static members are defined on `owner`.
    pub(super) fn class(&mut self, class: &Class, owner: Value, declared: Option<NameId>) {
        self.index.is_modern = true;
        class.decorators.visit_with(self);
        let context = self.open(ScopeKind::Parameters, range(class), None);
        self.with(Context { is_strict: true, ..context }, |this| {
            this.merged_type_parameters(class.type_params.as_deref(), declared);
            class.super_class.visit_with(this);
            class.super_type_params.visit_with(this);
            class.implements.visit_with(this);
            let mut scopes = Vec::new();
            for member in &class.body {
                let first = this.index.scopes.next_id();
                this.class_member(member, owner);
                let has_body = member.as_constructor().is_some_and(|it| it.body.is_some());
                scopes.extend(
                    has_body.then(|| this.constructor_scopes(first, member)).into_iter().flatten(),
                );
            }
            let fields =
                class.body.iter().filter_map(|it| it.as_class_prop()).filter(|it| !it.is_static);
            for value in fields.filter_map(|it| it.value.as_deref()) {
                this.index
                    .field_initializers
                    .extend(scopes.iter().map(|scope| (range(value), *scope)));
            }
        });
    }

    /// That of its parameters and that of its body, which are among those from `first` on.
    fn constructor_scopes(&self, first: ScopeId, member: &ClassMember) -> Vec<ScopeId> {
        let scopes = &self.index.scopes;
        let later = (first.index()..scopes.next_id().index()).map(ScopeId::from_usize);
        later.filter(|it| scopes[*it].range.end == range(member).end).collect()
    }

    fn class_member(&mut self, member: &ClassMember, class: Value) {
        let (key, is_static) = match member {
            ClassMember::Method(method) => (Some(&method.key), method.is_static),
            ClassMember::ClassProp(property) => (Some(&property.key), property.is_static),
            ClassMember::AutoAccessor(accessor) => (accessor.key.as_public(), accessor.is_static),
            ClassMember::PrivateMethod(method) => (None, method.is_static),
            ClassMember::PrivateProp(property) => (None, property.is_static),
            _ => (None, member.is_static_block()),
        };
        let private = match member {
            ClassMember::PrivateMethod(method) => Some(&method.key),
            ClassMember::PrivateProp(property) => Some(&property.key),
            ClassMember::AutoAccessor(accessor) => accessor.key.as_private(),
            _ => None,
        };
        if let Some(name) = private {
            self.declare_in(self.context.scope, private_key(name), SymbolKind::PrivateMember);
        }
        let owner = if is_static { class } else { Value::Instance };
        // A computed key, as in `[key]() {}`, is walked with the children below.
        if let Some(key) =
            key.filter(|key| !key.is_computed()).and_then(|key| self.property_key(key))
        {
            let name = self.member(owner, key, Role::Write);
            self.assign(name, Value::Unknown, range(member));
        }
        self.with(Context { this: owner, ..self.context }, |this| member.visit_children_with(this));
    }
}
