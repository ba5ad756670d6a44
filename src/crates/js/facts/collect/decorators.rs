//! The types that TypeScript's decorator metadata turns into values.
//!
//! ```ts
//! class Post { @Column() author: User }   // __metadata("design:type", User)
//! ```

use swc_atoms::Atom;
use swc_ecma_ast::*;

pub fn metadata_types(class: &Class) -> Vec<Atom> {
    let mut annotations: Vec<Option<&TsTypeAnn>> = Vec::new();
    for member in &class.body {
        match member {
            ClassMember::ClassProp(property) if !property.decorators.is_empty() => {
                annotations.push(property.type_ann.as_deref());
            }
            ClassMember::Method(ClassMethod { function, .. })
                if !function.decorators.is_empty() =>
            {
                annotations.extend(function.params.iter().map(|it| annotation(&it.pat)));
                annotations.push(function.return_type.as_deref());
            }
            ClassMember::Constructor(constructor) if !class.decorators.is_empty() => {
                annotations.extend(constructor.params.iter().map(|parameter| match parameter {
                    ParamOrTsParamProp::Param(parameter) => annotation(&parameter.pat),
                    ParamOrTsParamProp::TsParamProp(property) => {
                        property.param.as_ident()?.type_ann.as_deref()
                    }
                }));
            }
            _ => {}
        }
    }
    annotations.into_iter().flatten().filter_map(|it| class_named_by(&it.type_ann)).collect()
}

fn annotation(pattern: &Pat) -> Option<&TsTypeAnn> {
    pattern.as_ident()?.type_ann.as_deref()
}

fn class_named_by(type_: &TsType) -> Option<Atom> {
    match type_ {
        TsType::TsTypeRef(reference) => Some(reference.type_name.as_ident()?.sym.clone()),
        TsType::TsUnionOrIntersectionType(TsUnionOrIntersectionType::TsUnionType(union)) => {
            union.types.iter().find_map(|member| class_named_by(member))
        }
        _ => None,
    }
}
