//! A top-level `if (...) return`, which can become an `else` around the rest of the file.
//!
//! ```js
//! if (!process.env.CI) return;   // if (!process.env.CI) {} else {
//! run();                         //     run();
//!                                // }
//! ```

use swc_ecma_ast::{IfStmt, Stmt};

use super::Collector;
use super::access::{Access, Action, Reference, Root};
use super::statements::Place;
use crate::facts::{Obstacle, Runtime, SymbolKind};
use crate::syntax::range;

impl Collector<'_> {
    /// Handles the first such `if` of a file. Any other `return` is an obstacle.
    pub(super) fn early_return(&mut self, branching: &IfStmt) -> bool {
        let statements = branching
            .cons
            .as_block()
            .map_or(std::slice::from_ref(&*branching.cons), |block| &block.stmts);
        let Some((Stmt::Return(exit), others)) = statements.split_last() else { return false };
        if branching.alt.is_some()
            || self.at.returned
            || self.facts.statements.last().is_none_or(|own| own.start != range(branching).start)
        {
            return false;
        }
        self.expression(&branching.test, Access::TEST);
        self.within(
            |at| (at.conditional, at.block) = (true, Some(range(&branching.cons))),
            |this| {
                others.iter().for_each(|statement| this.statement(statement, Place::Listed));
                exit.arg
                    .iter()
                    .for_each(|value| this.expression(value, Access::to(Action::Discard)));
            },
        );
        let value = exit.arg.as_ref().map(range);
        self.runtime(
            range(exit),
            Runtime::EarlyReturn {
                test: range(&branching.test),
                branch: range(&branching.cons),
                value,
            },
        );
        self.at.returned = true;
        true
    }

    /// What the rest of the file declares would be out of sight for the code above it.
    pub(super) fn check_early_return(&mut self, references: &[Reference]) {
        let Some(exit) = self
            .facts
            .runtime
            .iter()
            .find(|used| matches!(used.kind, Runtime::EarlyReturn { .. }))
            .map(|used| used.range)
        else {
            return;
        };
        let looks_ahead = references
            .iter()
            .filter(|reference| reference.range.start < exit.end)
            .any(|reference| {
                let Root::Symbol(id) = reference.root else { return false };
                let symbol = self.facts.symbol(id);
                symbol.top_level
                    && symbol.kind != SymbolKind::Var
                    && self.bindings[id].declared_at > exit.end
            });
        if looks_ahead {
            self.obstacle(exit, Obstacle::TopLevelReturn);
        }
    }
}
