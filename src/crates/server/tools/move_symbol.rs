//! `ast_move_symbol` and `regraft move-symbol`.

use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use regraft_refactor::move_symbol::{Options, Report, move_symbol};

use super::references::Symbol;
use super::shared::{Line, WorkspaceFlag};
use crate::engine::{Account, Refactoring, Step, from_root};
use crate::toolkit::{Action, CliOnly, Command, Flatten, Inputs, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "ast_move_symbol",
    purpose: "Move one function, class, type or constant (symbol) from its file to another.",
    example: r#"{"file":"a.js","symbol":"parse","to":"b.js"}"#,
    action: Action::refactors::<MoveSymbol>(),
    command: Some(Command {
        name: "move-symbol",
        about: "Print the diff that moves a function, class, type or constant to another file",
        examples: "\
Examples:
  regraft move-symbol lib/cart.js addTax lib/tax.js | git apply",
    }),
};

arguments! {
    struct MoveSymbol {
        #[command(flatten)]
        symbol: Symbol => Flatten,
        /// The file to move it to, which may be new
        #[arg(value_name = "TO_FILE")]
        to: String => give("the path of a script, which may be new").path(),
        #[command(flatten)]
        line: Line => CliOnly,
        #[command(flatten)]
        workspace: WorkspaceFlag => CliOnly,
    }
}

impl ToOptions for MoveSymbol {
    type Options = Options;

    fn options(self) -> Result<Options> {
        Ok(Options { query: self.symbol.at(&self.line), to: self.to })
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
        _types: &Types,
        progress: &Progress,
    ) -> Result<Step<Report>> {
        move_symbol(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        format!("Move {} to {}", self.query.symbol, self.to)
    }

    fn account(report: &Report, _touched: usize) -> Account {
        let helpers = if report.helpers.is_empty() {
            String::new()
        } else {
            format!(", with {}", report.helpers.join(", "))
        };
        let passed_on = if report.is_passed_on {
            "; the old file still exports it, for users that cannot follow"
        } else {
            ""
        };
        vec![
            ("Moved", format!("to {}{helpers}", report.to)),
            ("Updated", format!("{}{passed_on}", count(report.importers_updated, "importer"))),
        ]
    }

    fn for_root(&self, prefix: &RelPath) -> Option<Self> {
        let mut wider = Self { to: from_root(&self.to, prefix), ..self.clone() };
        wider.query.file = from_root(&self.query.file, prefix);
        Some(wider)
    }
}
