//! A few lines of code for a unit test, whose last statement is the one to recognize.

use swc_ecma_ast::{Expr, Program};

use super::constants::Constants;
use crate::syntax::{Goal, Language, Parsed, parse};

pub struct Snippet {
    pub parsed: Parsed,
    pub constants: Constants,
}

impl Snippet {
    pub fn new(code: &str) -> Self {
        let parsed = parse(code, Language::TypeScript, Goal::CommonJs).expect("the snippet parses");
        Self { constants: Constants::new(&parsed), parsed }
    }

    pub fn last(&self) -> &Expr {
        let last = match &self.parsed.program {
            Program::Script(script) => script.body.last(),
            Program::Module(module) => module.body.last().and_then(|item| item.as_stmt()),
        };
        &last.and_then(|it| it.as_expr()).expect("the snippet ends in an expression").expr
    }
}
