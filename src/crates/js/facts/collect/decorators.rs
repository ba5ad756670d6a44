//! The types that TypeScript's decorator metadata turns into values.
//!
//! ```ts
//! class Post { @Column() author: User }   // __metadata("design:type", User)
//! ```

use swc_ecma_ast::*;

use super::Collector;
use crate::facts::Metadata;
use crate::syntax::expr::callee_names;
use crate::syntax::names::words;
use crate::syntax::range;

/// Decorators that take the type from the metadata, unless they are given it themselves.
const READERS: [&str; 5] = ["ApiProperty", "ApiPropertyOptional", "Column", "Field", "Prop"];

/// A type, and the decorators of the member or the parameter that has it.
type Annotation<'a> = (Option<&'a TsTypeAnn>, &'a [Decorator]);

impl Collector<'_> {
    pub(super) fn note_metadata(&mut self, class: &Class) {
        for (annotation, decorators) in class.body.iter().flat_map(|it| annotations(class, it)) {
            let Some((name, type_)) = annotation.and_then(|it| class_named_by(&it.type_ann)) else {
                continue;
            };
            let metadata = Metadata {
                name: name.sym.clone(),
                range: range(type_),
                routine: self.at.routine,
                is_spare: self.is_spare(&name.sym, decorators),
            };
            self.facts.typed.metadata.push(metadata);
        }
    }

    fn is_spare(&self, name: &str, decorators: &[Decorator]) -> bool {
        let mut is_given = false;
        for call in decorators.iter().filter_map(|it| it.expr.as_call()) {
            let callee = call.callee.as_expr().map_or("", |callee| callee_names(callee).1);
            let mut arguments = call.args.iter().map(|it| range(&it.expr).of(self.source.text));
            let has_token = callee.to_lowercase().starts_with("inject") && !call.args.is_empty();
            if has_token || arguments.any(|text| words(text).any(|word| word == name)) {
                is_given = true;
            } else if READERS.contains(&callee) {
                return false;
            }
        }
        is_given
    }
}

fn annotations<'a>(class: &Class, member: &'a ClassMember) -> Vec<Annotation<'a>> {
    let of_parameter = |it: &'a Param| (annotation(&it.pat), &it.decorators[..]);
    let (own, is_decorated): (Vec<Annotation<'a>>, _) = match member {
        ClassMember::ClassProp(it) => (vec![(it.type_ann.as_deref(), &it.decorators)], false),
        ClassMember::Method(ClassMethod { function, .. }) => {
            let result = (function.return_type.as_deref(), &function.decorators[..]);
            (function.params.iter().map(of_parameter).chain([result]).collect(), false)
        }
        ClassMember::Constructor(constructor) => {
            let parameters = constructor.params.iter().map(|parameter| match parameter {
                ParamOrTsParamProp::Param(it) => of_parameter(it),
                ParamOrTsParamProp::TsParamProp(TsParamProp { param, decorators, .. }) => {
                    let type_ = match param {
                        TsParamPropParam::Ident(name) => name.type_ann.as_deref(),
                        TsParamPropParam::Assign(default) => annotation(&default.left),
                    };
                    (type_, &decorators[..])
                }
            });
            (parameters.collect(), !class.decorators.is_empty())
        }
        _ => return Vec::new(),
    };
    if is_decorated || own.iter().any(|(_, it)| !it.is_empty()) { own } else { Vec::new() }
}

fn annotation(pattern: &Pat) -> Option<&TsTypeAnn> {
    match pattern {
        Pat::Ident(name) => name.type_ann.as_deref(),
        Pat::Object(object) => object.type_ann.as_deref(),
        Pat::Assign(default) => annotation(&default.left),
        _ => None,
    }
}

/// The `User` of `User` and `User | null`. Any other union is an `Object`.
fn class_named_by(type_: &TsType) -> Option<(&Ident, &TsType)> {
    use TsKeywordTypeKind::{TsNullKeyword, TsUndefinedKeyword};
    match type_ {
        TsType::TsTypeRef(reference) => Some((reference.type_name.as_ident()?, type_)),
        TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
            let is_nullish =
                |it: &TsKeywordType| matches!(it.kind, TsNullKeyword | TsUndefinedKeyword);
            let mut others =
                union.types.iter().filter(|it| !it.as_ts_keyword_type().is_some_and(is_nullish));
            class_named_by(others.next().filter(|_| others.next().is_none())?)
        }
        _ => None,
    }
}
