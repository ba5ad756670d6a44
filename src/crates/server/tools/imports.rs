//! `ast_change_imports` and `regraft imports`.

use std::sync::Arc;

use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use regraft_refactor::import_style::{Options, Report, Style, change_imports};
use serde_json::Value;

use super::shared::{PATH, WorkspaceFlag};
use crate::engine::{Account, Refactoring, Step, from_root};
use crate::toolkit::{
    Action, ArgumentError, CliOnly, Command, Inputs, ToOptions, Tool, arguments, give,
};

pub const TOOL: Tool = Tool {
    name: "ast_change_imports",
    purpose: "style named: make the default export of path a named export. style direct: import from \
              the defining files, not the barrel (index file) at path.",
    example: r#"{"style":"named","path":"a.js"}"#,
    action: Action::refactors::<Imports>(),
    command: Some(Command {
        name: "imports",
        about: "Print the diff that turns default exports into named ones, or imports past index files",
        examples: "\
Examples:
  regraft imports named src/components     Each default export there gets a name
  regraft imports direct src/index.ts      Its importers go to the files that define the names",
    }),
};

const STYLES: &str = "named or direct";

arguments! {
    struct Imports {
        /// named: turn default exports into named ones. direct: import from the defining file, not from one that re-exports it
        style: String => give(STYLES),
        /// A module, or a folder of them
        path: String => PATH,
        #[command(flatten)]
        workspace: WorkspaceFlag => CliOnly,
    }
}

impl ToOptions for Imports {
    type Options = Options;

    fn options(self) -> Result<Options> {
        let given = Value::from(self.style.trim().to_lowercase());
        let unknown =
            ArgumentError::Malformed { name: "style", given: given.to_string(), expected: STYLES };
        Ok(Options { style: serde_json::from_value(given).map_err(|_| unknown)?, path: self.path })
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
        change_imports(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        match self.style {
            Style::Named => format!("Use named exports in {}", self.path),
            Style::Direct => format!("Import directly, and not through {}", self.path),
        }
    }

    fn account(report: &Report, _touched: usize) -> Account {
        vec![(
            "Changed",
            format!("{} of {}", count(report.imports, "import"), count(report.modules, "module")),
        )]
    }

    fn for_root(&self, prefix: &RelPath) -> Option<Self> {
        Some(Self { path: from_root(&self.path, prefix), ..self.clone() })
    }
}
