//! Statements, and which of them are sure to run.

use regraft_base::edit::Range;
use swc_ecma_ast::*;
use swc_ecma_visit::VisitWith;

use super::Collector;
use super::access::{Access, Action};
use crate::facts::effects::{Effects, Resources};
use crate::facts::{LOAD, Obstacle, SymbolKind};
use crate::syntax::range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    TopLevel,
    /// In a list of statements, from which it could be removed.
    Listed,
    /// The body of an `if` or a loop.
    Alone,
}

impl Collector<'_> {
    pub(super) fn program(&mut self, program: &Program) {
        let items: Vec<Result<&Stmt, &ModuleDecl>> = match program {
            Program::Script(script) => script.body.iter().map(Ok).collect(),
            Program::Module(module) => {
                let items = module.body.iter();
                items
                    .map(|item| match item {
                        ModuleItem::Stmt(statement) => Ok(statement),
                        ModuleItem::ModuleDecl(declaration) => Err(declaration),
                    })
                    .collect()
            }
        };
        self.at.strict = self.facts.strict;
        let directives = self.directives(items.iter().map_while(|item| item.ok()));
        self.facts.strict = self.at.strict;
        let last = items.iter().rposition(|item| item.is_ok_and(runs_in_place));
        for (index, item) in items.iter().enumerate().skip(directives) {
            self.at.is_last = Some(index) == last;
            let whole = item.map_or_else(with_decorators, range);
            self.facts.statements.push(self.source.own_part(whole));
            match item {
                Ok(statement) if self.at.returned => self.statement(statement, Place::Listed),
                Ok(statement) => {
                    let sites_before = self.facts.sites.next_idx();
                    self.statement(statement, Place::TopLevel);
                    self.note_folder_loop(statement, sites_before);
                }
                Err(declaration) => self.module_declaration(declaration),
            }
        }
    }

    /// Reads the directives that open a body, and counts them.
    pub(super) fn directives<'s>(&mut self, statements: impl Iterator<Item = &'s Stmt>) -> usize {
        let mut count = 0;
        for statement in statements {
            let Some(Lit::Str(directive)) = statement.as_expr().and_then(|s| s.expr.as_lit())
            else {
                break;
            };
            count += 1;
            if directive.value == *"use strict" {
                self.at.strict = true;
                self.facts.strict_directives.push(self.source.own_part(range(statement)));
            }
        }
        count
    }

    pub(super) fn statements(&mut self, statements: &[Stmt]) {
        let is_last = self.at.is_last;
        let last = statements.iter().rposition(runs_in_place);
        for (index, statement) in statements.iter().enumerate() {
            self.at.is_last = is_last && Some(index) == last;
            self.statement(statement, Place::Listed);
        }
        self.at.is_last = is_last;
    }

    pub(super) fn block(&mut self, block: &BlockStmt) {
        self.within(|at| at.block = Some(range(block)), |this| this.statements(&block.stmts));
    }

    pub(super) fn statement(&mut self, statement: &Stmt, place: Place) {
        let whole = range(statement);
        self.at.statement_start = whole.start;
        match statement {
            Stmt::Expr(ExprStmt { expr, .. }) => {
                let own = self.terminated(whole);
                if place == Place::TopLevel && self.export_statement(own, expr, None) {
                    return;
                }
                let sites_before = self.facts.sites.next_idx();
                self.expression(expr, Access::to(Action::Discard));
                self.note_whole_statement(sites_before, range(expr), own, place);
                if place == Place::TopLevel {
                    self.note_set_up(sites_before, expr, own);
                }
            }
            Stmt::Decl(declaration) => self.declaration(declaration, whole, place),
            Stmt::Block(block) => self.block(block),
            Stmt::If(branching) => {
                if (place == Place::TopLevel && self.early_return(branching))
                    || self.decided_if(branching, place)
                {
                    return;
                }
                self.expression(&branching.test, Access::TEST);
                self.conditionally(|this| {
                    this.statement(&branching.cons, Place::Alone);
                    branching.alt.visit_with(this);
                });
            }
            Stmt::Return(exit) => {
                if !self.at.in_any_function {
                    self.obstacle(whole, Obstacle::TopLevelReturn);
                }
                if let Some(value) = &exit.arg {
                    self.returned_value(value);
                }
                self.at.returned = true;
            }
            Stmt::Throw(throw) => {
                self.read(&throw.arg);
                self.facts.traits.throws_primitive |= matches!(
                    *throw.arg,
                    Expr::Lit(_) | Expr::Tpl(_) | Expr::Bin(BinExpr { op: BinaryOp::Add, .. })
                );
                // Only a top-level `throw` counts. Most functions check their arguments, so with
                // theirs every call would seem to end the program.
                if self.at.routine == LOAD && !self.at.in_try {
                    self.effect(whole.end, Effects::writing(Resources::EXIT));
                }
            }
            Stmt::Try(attempt) => self.try_statement(attempt),
            Stmt::With(_) => {
                self.obstacle(whole, Obstacle::With);
                statement.visit_children_with(self);
            }
            Stmt::Switch(switch) => {
                self.expression(&switch.discriminant, Access::TEST);
                self.within(
                    |at| (at.conditional, at.block, at.is_last) = (true, Some(whole), false),
                    |this| {
                        for case in &switch.cases {
                            case.test.visit_with(this);
                            this.statements(&case.cons);
                        }
                    },
                );
            }
            Stmt::For(_) | Stmt::ForIn(_) | Stmt::ForOf(_) | Stmt::While(_) | Stmt::DoWhile(_) => {
                self.within(
                    |at| (at.conditional, at.in_loop, at.is_last) = (true, true, false),
                    |this| this.repetition(statement),
                )
            }
            Stmt::Labeled(labeled) => self.conditionally(|this| labeled.body.visit_with(this)),
            Stmt::Empty(_) | Stmt::Debugger(_) | Stmt::Break(_) | Stmt::Continue(_) => {}
        }
    }

    /// The statement without a `;` that opens the next line, as in `;[a] = b`. Counts it towards
    /// the file's style of semicolons.
    pub(super) fn terminated(&mut self, statement: Range) -> Range {
        let own = self.source.own_part(statement);
        self.votes.semicolons += if own.of(self.source.text).ends_with(';') { 1 } else { -1 };
        own
    }

    fn try_statement(&mut self, attempt: &TryStmt) {
        self.within(
            |at| (at.conditional, at.in_try) = (true, true),
            |this| this.block(&attempt.block),
        );
        self.conditionally(|this| {
            if let Some(handler) = &attempt.handler {
                if let Some(parameter) = &handler.param {
                    this.declare_pattern(parameter, SymbolKind::Parameter, 0);
                }
                this.block(&handler.body);
            }
            if let Some(finalizer) = &attempt.finalizer {
                this.block(finalizer);
            }
        });
    }

    fn repetition(&mut self, statement: &Stmt) {
        match statement {
            Stmt::For(ForStmt { init, test, update, body, .. }) => {
                match init {
                    Some(VarDeclOrExpr::VarDecl(variables)) => {
                        self.variables(variables, range(variables), Place::Alone);
                    }
                    Some(VarDeclOrExpr::Expr(expr)) => self.read(expr),
                    None => {}
                }
                test.visit_with(self);
                update.visit_with(self);
                body.visit_with(self);
            }
            Stmt::ForIn(ForInStmt { left, right, body, .. })
            | Stmt::ForOf(ForOfStmt { left, right, body, .. }) => {
                self.expression(right, Access::to(Action::Enumerate));
                match left {
                    ForHead::VarDecl(variables) => {
                        for declarator in &variables.decls {
                            self.declare_pattern(&declarator.name, SymbolKind::Var, u32::MAX);
                        }
                    }
                    ForHead::Pat(pattern) => self.assign_pattern(pattern),
                    ForHead::UsingDecl(using) => self.using(using),
                }
                body.visit_with(self);
            }
            _ => statement.visit_children_with(self),
        }
    }
}

/// To swc, `@Entity() export class A {}` starts at `export`.
fn with_decorators(declaration: &ModuleDecl) -> Range {
    let class = match declaration {
        ModuleDecl::ExportDecl(export) => export.decl.as_class().map(|it| &it.class),
        ModuleDecl::ExportDefaultDecl(export) => export.decl.as_class().map(|it| &it.class),
        _ => None,
    };
    let (whole, first) = (range(declaration), class.and_then(|it| it.decorators.first()));
    Range::new(first.map_or(whole.start, |it| range(it).start.min(whole.start)), whole.end)
}

/// A function declaration is hoisted, so the statement before it can still be the last to run.
fn runs_in_place(statement: &Stmt) -> bool {
    !matches!(statement, Stmt::Decl(Decl::Fn(_)) | Stmt::Empty(_))
}
