//! `ast_change_signature` and `regraft signature`.

use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use regraft_refactor::signature::{Options, Report, change_signature};

use super::references::Symbol;
use super::shared::{Doubts, Line, WorkspaceFlag, decisions_from_root};
use crate::engine::{Account, Refactoring, Step, from_root};
use crate::toolkit::{Action, CliOnly, Command, Flatten, Inputs, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "ast_change_signature",
    purpose: "Add, remove or reorder a function's parameters, and fix its calls. parameters: the \
              whole new list, with the old ones that stay; a new one needs a value. line, include, \
              exclude: only if a reply asks.",
    example: r#"{"file":"a.js","symbol":"f","parameters":"b, a, c = 0"}"#,
    action: Action::refactors::<Signature>(),
    command: Some(Command {
        name: "signature",
        about: "Print the diff that adds, removes or reorders parameters, in every call too",
        examples: "\
Examples:
  regraft signature lib/cart.js addItem 'item, cart' | git apply
  regraft signature src/cart.ts Cart.add 'item, count: number = 1'",
    }),
};

arguments! {
    struct Signature {
        #[command(flatten)]
        symbol: Symbol => Flatten,
        /// The whole new list, such as 'item, cart, count = 1'. After a new parameter, = gives the value that existing calls will pass
        parameters: String => give("the new list as one string, such as \"b, a, c = 0\"").may_be_empty(),
        #[command(flatten)]
        line: Line => Flatten,
        #[command(flatten)]
        doubts: Doubts => Flatten,
        #[command(flatten)]
        workspace: WorkspaceFlag => CliOnly,
    }
}

impl ToOptions for Signature {
    type Options = Options;

    fn options(self) -> Result<Options> {
        Ok(Options {
            query: self.symbol.at(&self.line),
            parameters: self.parameters,
            decisions: self.doubts.decisions(),
        })
    }

    fn inputs(&mut self) -> Result<Inputs> {
        Ok(self.workspace.inputs())
    }
}

impl Refactoring for Options {
    type Report = Report;

    fn run(
        &self,
        tree: &Arc<Workspace>,
        types: &Types,
        progress: &Progress,
    ) -> Result<Step<Report>> {
        change_signature(tree, self, types, progress).map(Step::from)
    }

    fn type_check(report: &Report) -> Option<String> {
        report.type_check.clone()
    }

    fn title(&self) -> String {
        format!("Change the parameters of {}", self.query.symbol)
    }

    fn account(report: &Report, _touched: usize) -> Account {
        vec![(
            "Covered",
            format!(
                "{} and {}",
                count(report.declarations, "declaration"),
                count(report.calls, "call")
            ),
        )]
    }

    fn for_root(&self, prefix: &RelPath) -> Option<Self> {
        let mut wider =
            Self { decisions: decisions_from_root(&self.decisions, prefix), ..self.clone() };
        wider.query.file = from_root(&self.query.file, prefix);
        Some(wider)
    }
}
