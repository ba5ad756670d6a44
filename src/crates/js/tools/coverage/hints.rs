//! The code that comments tell istanbul, and so nyc and tap, not to count.
//!
//! ```js
//! /* istanbul ignore else */
//! if (ready) start();
//! else wait();   // this
//! ```

use regraft_base::edit::Range;
use rustc_hash::FxHashMap;
use swc_common::Spanned;
use swc_ecma_ast as ast;
use swc_ecma_visit::{Visit, VisitWith};

use crate::graph::Module;
use crate::syntax::{Goal, parse, range};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Hint {
    Next,
    If,
    Else,
    File,
}

impl Hint {
    fn of(comment: &str) -> Option<Self> {
        let mut words = comment[2..].split_whitespace();
        if (words.next()?, words.next()?) != ("istanbul", "ignore") {
            return None;
        }
        Some(match words.next()?.split(|it: char| !it.is_alphabetic()).next()? {
            "next" => Self::Next,
            "if" => Self::If,
            "else" => Self::Else,
            "file" => Self::File,
            _ => return None,
        })
    }
}

pub enum Ignored {
    /// With the comment that says so.
    File(Range),
    /// In text order. One may lie inside another.
    Parts(Vec<Range>),
}

/// Few files have a hint, so those are parsed again.
pub fn ignored(module: &Module) -> Ignored {
    let source = module.source();
    let mut finder = Finder::default();
    for &comment in source.comments {
        match Hint::of(comment.of(source.text)) {
            Some(Hint::File) => return Ignored::File(comment),
            Some(hint) => drop(finder.hints.insert(source.next_token(comment.end), hint)),
            None => {}
        }
    }
    if !finder.hints.is_empty()
        && let Ok(parsed) = parse(source.text, module.language, Goal::CommonJs)
    {
        parsed.program.visit_with(&mut finder);
    }
    finder.parts.sort_unstable();
    Ignored::Parts(finder.parts)
}

#[derive(Default)]
struct Finder {
    /// By where their code starts. The outermost node there takes the hint.
    hints: FxHashMap<u32, Hint>,
    parts: Vec<Range>,
}

impl Finder {
    fn take(&mut self, node: &impl Spanned, wanted: Hint) -> bool {
        let start = range(node).start;
        self.hints.get(&start) == Some(&wanted) && self.hints.remove(&start).is_some()
    }

    fn take_branch(&mut self, node: &ast::IfStmt) {
        let first = range(&node.cons);
        if self.take(node, Hint::If) {
            self.parts.push(Range::new(range(node).start, first.end));
        } else if self.take(node, Hint::Else)
            && let Some(second) = &node.alt
        {
            // To V8, the second branch starts where the first one ends.
            self.parts.push(Range::new(first.end - 1, range(second).end));
        }
    }
}

macro_rules! take_next {
    ($($visit:ident: $node:ident,)*) => {$(
        fn $visit(&mut self, node: &ast::$node) {
            if self.take(node, Hint::Next) {
                self.parts.push(range(node));
            }
            node.visit_children_with(self);
        }
    )*};
}

impl Visit for Finder {
    take_next! {
        visit_block_stmt: BlockStmt,
        visit_catch_clause: CatchClause,
        visit_class_member: ClassMember,
        visit_expr: Expr,
        visit_module_decl: ModuleDecl,
        visit_prop: Prop,
        visit_stmt: Stmt,
        visit_switch_case: SwitchCase,
        visit_var_declarator: VarDeclarator,
    }

    fn visit_if_stmt(&mut self, node: &ast::IfStmt) {
        self.take_branch(node);
        node.visit_children_with(self);
    }
}
