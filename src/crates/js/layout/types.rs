//! Turns what TypeScript adds into [`Node`]s. A type is a word, unless it has brackets to break in.
//!
//! ```ts
//! constructor(@Inject(A) private a: Map<string, { b: number }>) {}
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::*;

use super::lower::{Lowering, all};
use super::tree::{Kind, Node};
use crate::syntax::range;

impl<'a> Lowering<'_, 'a> {
    /// `None` for one that has lines of its own in another way, such as a conditional type.
    pub fn type_node(self, written: &TsType) -> Option<Node<'a>> {
        let (inner, whole) = (self.deeper(1)?, range(written));
        let kind = match written {
            TsType::TsTypeRef(TsTypeRef { type_name, type_params: list @ Some(_), .. }) => {
                let name = Node { range: whole, ..self.node(range(type_name), Kind::Type) };
                return inner.with_type_arguments(name, list);
            }
            TsType::TsTypeLit(_) if let Some(block) = self.block(whole) => return Some(block),
            TsType::TsImportType(TsImportType { type_args: list @ Some(it), .. }) => {
                let name = self.node(Range::new(whole.start, range(it).start), Kind::Type);
                return inner.with_type_arguments(Node { range: whole, ..name }, list);
            }
            TsType::TsArrayType(TsArrayType { elem_type: of, .. })
            | TsType::TsIndexedAccessType(TsIndexedAccessType { obj_type: of, .. }) => {
                let brackets = Range::new(range(of).end, whole.end).of(self.text);
                Kind::Postfix(
                    Box::new(inner.type_node(of)?),
                    Some(brackets).filter(|it| !it.contains('\n'))?,
                )
            }
            TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsIntersectionType(
                it,
            )) => Kind::Intersection(all(&it.types, |it| inner.type_node(it))?),
            TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(it))
                if !is_simple(written) =>
            {
                Kind::Union(all(&it.types, |it| inner.type_node(it))?)
            }
            TsType::TsFnOrConstructorType(TsFnOrConstructorType::TsFnType(it)) => {
                let node = inner.signature(whole, &it.type_params, &it.params, true)?;
                return inner.annotated(node, &Some(it.type_ann.clone()));
            }
            _ if whole.of(self.text).contains('\n') => return None,
            TsType::TsTypeLit(it) => {
                Kind::Members(all(&it.members, |it| Some(self.inline_member(it)))?)
            }
            _ if is_simple(written) => Kind::Name,
            _ => Kind::Type,
        };
        Some(self.node(whole, kind))
    }

    /// Of an interface, or of an object type that has a line for each.
    pub fn type_member(self, member: &TsTypeElement) -> Option<Node<'a>> {
        let whole = range(member);
        let (generics, parameters, result) = match member {
            TsTypeElement::TsPropertySignature(it) => {
                return self.typed_name((whole.start, range(&it.key).end), &it.type_ann);
            }
            TsTypeElement::TsMethodSignature(it) => (&it.type_params, &it.params, &it.type_ann),
            TsTypeElement::TsCallSignatureDecl(it) => (&it.type_params, &it.params, &it.type_ann),
            _ => return None,
        };
        self.annotated(self.signature(whole, generics, parameters, false)?, result)
    }

    fn signature(
        self,
        whole: Range,
        generics: &Option<Box<TsTypeParamDecl>>,
        parameters: &[TsFnParam],
        is_type: bool,
    ) -> Option<Node<'a>> {
        let after = generics.as_ref().map_or(whole.start, |it| range(it).end);
        let open = after + self.source.slice(after, whole.end).find('(')? as u32;
        let parameters = all(parameters, |it| match it {
            TsFnParam::Ident(it) => self.binding(it),
            TsFnParam::Array(it) => self.pattern(&it.clone().into()),
            TsFnParam::Object(it) => self.pattern(&it.clone().into()),
            TsFnParam::Rest(it) => self.pattern(&it.clone().into()),
        })?;
        let head = vec![Range::new(whole.start, open).of(self.text)];
        Some(self.node(whole, Kind::Signature { head, parameters, is_type }))
    }

    fn inline_member(self, member: &TsTypeElement) -> Node<'a> {
        let node = self.node(range(member), Kind::Type);
        Node { text: node.text.trim_end_matches([';', ',']), ..node }
    }

    pub fn with_type_arguments(
        self,
        node: Node<'a>,
        list: &Option<Box<TsTypeParamInstantiation>>,
    ) -> Option<Node<'a>> {
        let Some(list) = list else { return Some(node) };
        let kind = Kind::TypeArguments(all(&list.params, |it| self.type_node(it))?);
        Some(Node { types: Some(Box::new(self.node(range(list), kind))), ..node })
    }

    /// Also gives a function the type of its result.
    pub fn annotated(self, node: Node<'a>, written: &Option<Box<TsTypeAnn>>) -> Option<Node<'a>> {
        let Some(written) = written else { return Some(node) };
        let whole = Range::new(node.range.start, node.range.end.max(range(written).end));
        let types = Some(Box::new(self.type_node(&written.type_ann)?));
        Some(Node { range: whole, types, ..node })
    }

    /// All from `start` to the colon of its type is the name: `private a?`.
    pub fn typed_name(
        self,
        (start, end): (u32, u32),
        written: &Option<Box<TsTypeAnn>>,
    ) -> Option<Node<'a>> {
        let end = written.as_ref().map_or(end, |it| range(it).start);
        self.annotated(self.node(Range::new(start, end), Kind::Name), written)
    }

    pub fn assertion(self, value: &Expr, word: &'static str, to: &TsType) -> Option<Kind<'a>> {
        Some(Kind::Assertion(self.child(value)?, word, Box::new(self.type_node(to)?)))
    }

    pub fn decorator(self, decorator: &Decorator) -> Option<Node<'a>> {
        Some(self.node(range(decorator), Kind::Prefix("@", self.child(&decorator.expr)?)))
    }

    pub fn parameter(self, parameter: &Param) -> Option<Node<'a>> {
        self.adorned(range(parameter).start, &parameter.decorators, self.pattern(&parameter.pat)?)
    }

    pub fn constructor_parameter(self, parameter: &ParamOrTsParamProp) -> Option<Node<'a>> {
        let property = match parameter {
            ParamOrTsParamProp::Param(it) => return self.parameter(it),
            ParamOrTsParamProp::TsParamProp(it) => it,
        };
        let value = match &property.param {
            TsParamPropParam::Ident(it) => self.binding(it)?,
            TsParamPropParam::Assign(it) => self.defaulted(self.pattern(&it.left)?, &it.right)?,
        };
        self.adorned(range(property).start, &property.decorators, value)
    }

    fn adorned(self, start: u32, decorators: &[Decorator], value: Node<'a>) -> Option<Node<'a>> {
        let decorators = all(decorators, |it| self.decorator(it))?;
        let first_word = decorators.last().map_or(start, |it| self.source.next_token(it.range.end));
        let modifiers = Range::new(first_word, value.range.start).of(self.text);
        if decorators.is_empty() && modifiers.is_empty() {
            return Some(value);
        }
        let whole = Range::new(start, value.range.end);
        Some(self.node(whole, Kind::Adorned { decorators, modifiers, value: Box::new(value) }))
    }
}

/// `string`, `A` or `A | null`, which stay between their angle brackets.
fn is_simple(written: &TsType) -> bool {
    let is_nothing = |it: &TsType| {
        use TsKeywordTypeKind::{TsNullKeyword, TsVoidKeyword};
        it.as_ts_keyword_type().is_some_and(|it| matches!(it.kind, TsNullKeyword | TsVoidKeyword))
    };
    match written {
        TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
            let others: Vec<_> = union.types.iter().filter(|it| !is_nothing(it)).collect();
            matches!(others[..], [only] if only.is_ts_type_ref() || only.is_ts_type_lit())
        }
        _ => matches!(
            written,
            TsType::TsKeywordType(_)
                | TsType::TsThisType(_)
                | TsType::TsLitType(_)
                | TsType::TsTypeRef(_)
        ),
    }
}
