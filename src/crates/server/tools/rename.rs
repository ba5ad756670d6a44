//! `ast_rename_symbol` and `regraft rename`.

use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use regraft_refactor::rename::{Options, Report, rename};

use super::references::Symbol;
use super::shared::{Doubts, Line, WorkspaceFlag, decisions_from_root};
use crate::engine::{Account, Refactoring, Step, from_root};
use crate::toolkit::{Action, CliOnly, Command, Flatten, Inputs, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "ast_rename_symbol",
    purpose: "Rename a function, variable, class, type or Class.member (not a file) everywhere. \
              line, include, exclude: only if a reply asks.",
    example: r#"{"file":"a.js","symbol":"parse","new_name":"read"}"#,
    action: Action::refactors::<Rename>(),
    command: Some(Command {
        name: "rename",
        about: "Print the diff that renames a symbol, across files",
        examples: "\
Examples:
  regraft rename lib/cart.js total sum | git apply
  regraft rename lib/cart.js index position --line 40
  regraft rename src/cart.ts Cart.total sum --include src/view.ts:12 --exclude all",
    }),
};

arguments! {
    struct Rename {
        #[command(flatten)]
        symbol: Symbol => Flatten,
        /// What to call it
        new_name: String => give("an identifier, as a string"),
        #[command(flatten)]
        line: Line => Flatten,
        #[command(flatten)]
        doubts: Doubts => Flatten,
        #[command(flatten)]
        workspace: WorkspaceFlag => CliOnly,
    }
}

impl ToOptions for Rename {
    type Options = Options;

    fn options(self) -> Result<Options> {
        Ok(Options {
            query: self.symbol.at(&self.line),
            new_name: self.new_name,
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
        rename(tree, self, types, progress).map(Step::from)
    }

    fn type_check(report: &Report) -> Option<String> {
        report.type_check.clone()
    }

    fn title(&self) -> String {
        format!("Rename {} to {}", self.query.symbol, self.new_name)
    }

    fn account(report: &Report, touched: usize) -> Account {
        let (places, files) = (count(report.places, "place"), count(touched, "file"));
        vec![("Renamed", format!("the {}, at {places} in {files}", report.kind))]
    }

    fn for_root(&self, prefix: &RelPath) -> Option<Self> {
        let mut wider =
            Self { decisions: decisions_from_root(&self.decisions, prefix), ..self.clone() };
        wider.query.file = from_root(&self.query.file, prefix);
        Some(wider)
    }

    fn narrow(wide: Report, _own: Report, _prefix: &RelPath) -> Report {
        wide
    }
}
