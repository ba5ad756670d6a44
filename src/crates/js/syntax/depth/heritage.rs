//! swc's resolver walks the parent of a class expression twice, so its time and memory double with
//! each such class inside the `extends` of another.
//!
//! ```text
//! a = class extends class extends class extends B {} {} {}
//! ```

use memchr::memmem;
use swc_ecma_ast::{ClassExpr, Program};
use swc_ecma_visit::{Visit, VisitWith};

use crate::syntax::{SyntaxError, range};

const MAX_CLASSES: usize = 10;

pub fn require_shallow_heritage(text: &str, program: &Program) -> Result<(), SyntaxError> {
    if memmem::find_iter(text.as_bytes(), b"extends").nth(MAX_CLASSES).is_none() {
        return Ok(());
    }
    let mut heritage = Heritage::default();
    program.visit_with(&mut heritage);
    heritage.too_deep_at.map_or(Ok(()), |offset| {
        let message = format!("over {MAX_CLASSES} classes lie in the `extends` of one another");
        Err(SyntaxError { offset, message, is_too_deep: true })
    })
}

#[derive(Default)]
struct Heritage {
    depth: usize,
    too_deep_at: Option<u32>,
}

impl Visit for Heritage {
    fn visit_class_expr(&mut self, expression: &ClassExpr) {
        let class = &expression.class;
        if let Some(parent) = &class.super_class {
            if self.depth == MAX_CLASSES {
                self.too_deep_at.get_or_insert(range(class).start);
                return;
            }
            self.depth += 1;
            parent.visit_with(self);
            self.depth -= 1;
        }
        class.decorators.visit_with(self);
        // A type can hold an expression, as a computed key.
        class.type_params.visit_with(self);
        class.super_type_params.visit_with(self);
        class.implements.visit_with(self);
        class.body.visit_with(self);
    }
}

#[cfg(test)]
mod tests {
    use super::MAX_CLASSES;
    use crate::syntax::{Goal, Language, parse};

    fn is_too_deep(open: &str, close: &str, levels: usize) -> bool {
        let text = format!("a = {}B{}", open.repeat(levels), close.repeat(levels));
        let error = parse(&text, Language::JavaScript, Goal::CommonJs).err();
        error.inspect(|error| assert!(error.is_too_deep, "{error:?}")).is_some()
    }

    #[test]
    fn refuses_a_parent_that_holds_too_many_classes() {
        for (open, close) in [
            ("class extends ", " {}"),
            ("class A extends mix(() => ", ") {}"),
            ("class extends class { a = ", " } {}"),
        ] {
            assert!(!is_too_deep(open, close, MAX_CLASSES), "{open}");
            assert!(is_too_deep(open, close, MAX_CLASSES + 1), "{open}");
        }
    }

    #[test]
    fn looks_into_the_types_of_a_class() {
        let levels = MAX_CLASSES + 1;
        let deep =
            format!("{{ [{}B{}]: 1 }}", "class extends ".repeat(levels), " {}".repeat(levels));
        for head in ["class extends A<_>", "class implements A<_>", "class<T extends _>"] {
            let text = format!("a = {} {{}}", head.replace('_', &deep));
            let error = parse(&text, Language::TypeScript, Goal::CommonJs).err();
            assert!(error.is_some_and(|error| error.is_too_deep), "{head}");
        }
    }

    #[test]
    fn lets_classes_pass_that_lie_in_bodies_or_side_by_side() {
        assert!(!is_too_deep("class extends A { b = ", " }", 2 * MAX_CLASSES));
        assert!(!is_too_deep("class extends A {}, ", "", 2 * MAX_CLASSES));
    }
}
