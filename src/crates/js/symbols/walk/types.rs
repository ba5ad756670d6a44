//! TypeScript's types.

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::patterns::Binds;
use super::{Walker, literal_key, quoted_key};
use crate::project::Rules;
use crate::symbols::index::{Meaning, NameId, Role, ScopeId, ScopeKind, SymbolKind, Value};
use crate::syntax::range;

impl Walker<'_> {
    pub(super) fn ty(&mut self, ty: &TsType) {
        let value = self.type_value(ty);
        self.leak(value, range(ty), false);
    }

    /// Walks a type. Returns the value of `x` for `typeof x`, and nothing known for any other.
    fn type_value(&mut self, ty: &TsType) -> Value {
        match ty {
            TsType::TsTypeQuery(query) => {
                query.type_args.visit_with(self);
                return match &query.expr_name {
                    TsTypeQueryExpr::TsEntityName(entity) => {
                        Value::Name(self.entity(entity, None, Meaning::VALUE))
                    }
                    TsTypeQueryExpr::Import(import) => self.import_type(import),
                };
            }
            TsType::TsParenthesizedType(inner) => return self.type_value(&inner.type_ann),
            TsType::TsTypeRef(reference) => {
                self.entity(&reference.type_name, None, Meaning::TYPE);
                reference.type_params.visit_with(self);
            }
            TsType::TsImportType(import) => drop(self.import_type(import)),
            TsType::TsIndexedAccessType(access) => {
                let object = self.type_value(&access.obj_type);
                match access.index_type.as_ts_lit_type().and_then(|it| it.lit.as_str()) {
                    Some(key) => drop(self.member(object, quoted_key(key), Role::Type)),
                    None => self.leak(object, range(access), true),
                }
                self.ty(&access.index_type);
            }
            TsType::TsFnOrConstructorType(
                TsFnOrConstructorType::TsFnType(TsFnType { params, type_params, type_ann, .. })
                | TsFnOrConstructorType::TsConstructorType(TsConstructorType {
                    params,
                    type_params,
                    type_ann,
                    ..
                }),
            ) => self.signature(range(ty), type_params.as_deref(), params, Some(type_ann)),
            TsType::TsConditionalType(conditional) => {
                self.ty(&conditional.check_type);
                self.scoped(ScopeKind::Block, range(ty), |this| {
                    let outer = this.inferring.replace(this.context.scope);
                    this.ty(&conditional.extends_type);
                    this.inferring = outer;
                    this.ty(&conditional.true_type);
                });
                self.ty(&conditional.false_type);
            }
            TsType::TsInferType(infer) => {
                self.type_parameter(
                    &infer.type_param,
                    self.inferring.unwrap_or(self.context.scope),
                );
            }
            TsType::TsTypeOperator(TsTypeOperator {
                op: TsTypeOperatorOp::KeyOf,
                type_ann,
                ..
            }) => {
                self.index.key_types.push(range(type_ann));
                self.ty(type_ann);
            }
            TsType::TsMappedType(_) => {
                self.scoped(ScopeKind::Block, range(ty), |this| ty.visit_children_with(this));
            }
            TsType::TsTypePredicate(predicate) => {
                if let TsThisTypeOrIdent::Ident(parameter) = &predicate.param_name {
                    self.reference(parameter, Role::Type, Meaning::VALUE);
                }
                predicate.type_ann.visit_with(self);
            }
            _ => ty.visit_children_with(self),
        }
        Value::Unknown
    }

    fn import_type(&mut self, import: &TsImportType) -> Value {
        let module = Value::Module(self.request(quoted_key(&import.arg), Rules::Import));
        import.type_args.visit_with(self);
        match &import.qualifier {
            Some(entity) => Value::Name(self.entity(entity, Some(module), Meaning::ANY)),
            None => module,
        }
    }

    /// `A.B.C`, which starts in `module` if there is one.
    pub(super) fn entity(
        &mut self,
        entity: &TsEntityName,
        module: Option<Value>,
        meaning: Meaning,
    ) -> NameId {
        match (entity, module) {
            (TsEntityName::Ident(ident), None) => self.reference(ident, Role::Type, meaning),
            (TsEntityName::Ident(ident), Some(module)) => {
                self.member(module, self.key_of(ident), Role::Type)
            }
            (TsEntityName::TsQualifiedName(name), _) => {
                let meaning = if meaning == Meaning::VALUE { meaning } else { Meaning::NAMESPACE };
                let object = Value::Name(self.entity(&name.left, module, meaning));
                self.member(object, (name.right.sym.clone(), range(&name.right)), Role::Type)
            }
        }
    }

    /// What follows `implements`, or an interface's `extends`, is a type written as an expression.
    pub(super) fn heritage(&mut self, expr: &Expr, meaning: Meaning) -> Value {
        match expr {
            Expr::Ident(ident) => Value::Name(self.reference(ident, Role::Type, meaning)),
            Expr::Member(MemberExpr { obj, prop: MemberProp::Ident(name), .. }) => {
                let object = self.heritage(obj, Meaning::NAMESPACE);
                Value::Name(self.member(object, (name.sym.clone(), range(name)), Role::Type))
            }
            _ => self.value(expr, Role::Type),
        }
    }

    pub(super) fn type_parameter(&mut self, parameter: &TsTypeParam, scope: ScopeId) -> NameId {
        let name = self.declare_in(scope, self.key_of(&parameter.name), SymbolKind::TypeParameter);
        parameter.constraint.visit_with(self);
        parameter.default.visit_with(self);
        name
    }

    /// All the declarations of one interface or class have to name their type parameters alike.
    pub(super) fn merged_type_parameters(
        &mut self,
        parameters: Option<&TsTypeParamDecl>,
        declared: Option<NameId>,
    ) {
        for parameter in parameters.iter().flat_map(|list| &list.params) {
            let name = self.type_parameter(parameter, self.context.scope);
            let owner = declared.and_then(|name| self.index[name].symbol());
            if let (Some(owner), Some(symbol)) = (owner, self.index[name].symbol()) {
                let key = (self.index.scopes.root(owner), parameter.name.sym.clone());
                let first = *self.type_parameters.entry(key).or_insert(symbol);
                self.index.scopes.merge(first, symbol);
            }
        }
    }

    pub(super) fn interface(&mut self, interface: &TsInterfaceDecl, name: NameId) {
        self.scoped(ScopeKind::Parameters, range(interface), |this| {
            this.merged_type_parameters(interface.type_params.as_deref(), Some(name));
            interface.extends.visit_with(this);
            interface.body.visit_with(this);
        });
    }

    pub(super) fn signature(
        &mut self,
        range: Range,
        type_parameters: Option<&TsTypeParamDecl>,
        parameters: &[TsFnParam],
        result: Option<&TsTypeAnn>,
    ) {
        self.scoped(ScopeKind::Parameters, range, |this| {
            type_parameters.iter().for_each(|list| list.visit_with(this));
            let binds = Binds::declaring(SymbolKind::Parameter, this.context.scope);
            for parameter in parameters {
                match parameter {
                    TsFnParam::Ident(it) if it.id.sym == "this" => it.type_ann.visit_with(this),
                    TsFnParam::Ident(binding) => drop(this.bind(binding, binds)),
                    TsFnParam::Array(array) => this.array_pattern(array, binds),
                    TsFnParam::Rest(rest) => this.rest_pattern(rest, binds),
                    TsFnParam::Object(it) => this.object_pattern(it, Value::Unknown, binds),
                }
            }
            result.iter().for_each(|result| result.visit_with(this));
        });
    }

    pub(super) fn type_element(&mut self, element: &TsTypeElement) {
        use TsTypeElement::*;
        let whole = range(element);
        match element {
            TsCallSignatureDecl(it) => {
                self.signature(
                    whole,
                    it.type_params.as_deref(),
                    &it.params,
                    it.type_ann.as_deref(),
                );
            }
            TsConstructSignatureDecl(it) => {
                self.signature(
                    whole,
                    it.type_params.as_deref(),
                    &it.params,
                    it.type_ann.as_deref(),
                );
            }
            TsMethodSignature(it) => {
                self.signature_key(&it.key, it.computed);
                self.signature(
                    whole,
                    it.type_params.as_deref(),
                    &it.params,
                    it.type_ann.as_deref(),
                );
            }
            TsPropertySignature(it) => {
                self.signature_key(&it.key, it.computed);
                it.type_ann.visit_with(self);
            }
            TsGetterSignature(it) => {
                self.signature_key(&it.key, it.computed);
                it.type_ann.visit_with(self);
            }
            TsSetterSignature(it) => {
                self.signature_key(&it.key, it.computed);
                self.signature(whole, None, std::slice::from_ref(&it.param), None);
            }
            TsIndexSignature(it) => it.visit_with(self),
        }
    }

    fn signature_key(&mut self, key: &Expr, is_computed: bool) {
        let name = match key {
            Expr::Ident(ident) if !is_computed => Some(self.key_of(ident)),
            _ => literal_key(key),
        };
        match name {
            Some(name) => drop(self.member(Value::Instance, name, Role::Type)),
            None => self.inspect(key),
        }
    }
}
