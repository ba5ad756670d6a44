//! `ast_move_file` and `regraft move`.

use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use regraft_refactor::move_file::{Options, Report, move_file};

use super::shared::{PATH, WorkspaceFlag};
use crate::engine::{Account, Refactoring, Step, from_root};
use crate::toolkit::{Action, CliOnly, Command, Inputs, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "ast_move_file",
    purpose: "Rename or move a whole file or folder: from its old path to its new path. Fixes \
              its imports.",
    example: r#"{"from":"a.js","to":"lib/b.js"}"#,
    action: Action::refactors::<Move>(),
    command: Some(Command {
        name: "move",
        about: "Print the diff that moves a file or folder, and updates the paths to it",
        examples: "\
Examples:
  regraft move lib/cart.js lib/shop/cart.js | git apply
  regraft move lib src --stat",
    }),
};

arguments! {
    struct Move {
        /// A file or folder, relative to the workspace
        from: String => PATH,
        /// Its new path
        to: String => give("its new path, as a string").path(),
        #[command(flatten)]
        workspace: WorkspaceFlag => CliOnly,
    }
}

impl ToOptions for Move {
    type Options = Options;

    fn options(self) -> Result<Options> {
        Ok(Options { from: self.from, to: self.to })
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
        move_file(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        format!("Move {} to {}", self.from, self.to)
    }

    fn account(report: &Report, _touched: usize) -> Account {
        vec![
            ("Moved", format!("{} to {}", count(report.moved, "file"), report.to)),
            ("Updated", count(report.paths_updated, "path")),
        ]
    }

    fn for_root(&self, prefix: &RelPath) -> Option<Self> {
        Some(Self { from: from_root(&self.from, prefix), to: from_root(&self.to, prefix) })
    }
}
