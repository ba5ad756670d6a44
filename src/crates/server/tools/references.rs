//! `ast_find_references` and `regraft refs`.

use std::sync::Arc;

use regraft_base::edit::Finding;
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::symbols::{Query, References, find_references};
use regraft_js::types::Types;
use regraft_refactor::unmasking::mask_findings;

use super::shared::{FILE, Line, WorkspaceFlag, count_files};
use crate::engine::{Listing, Lookup, Row};
use crate::toolkit::{Action, CliOnly, Command, Flatten, Inputs, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "ast_find_references",
    purpose: "List every use of a symbol or Class.member. line: if asked.",
    example: r#"{"file":"a.js","symbol":"parse"}"#,
    action: Action::looks_up::<FindReferences>(),
    command: Some(Command {
        name: "refs",
        about: "List the references to a symbol, across files",
        examples: "\
Examples:
  regraft refs lib/cart.js total
  regraft refs lib/cart.js index --line 40 --json",
    }),
};

arguments! {
    struct FindReferences {
        #[command(flatten)]
        symbol: Symbol => Flatten,
        #[command(flatten)]
        line: Line => Flatten,
        #[command(flatten)]
        workspace: WorkspaceFlag => CliOnly,
    }
}

arguments! {
    pub struct Symbol {
        /// A file that declares or uses the symbol, relative to the workspace
        file: String => FILE,
        /// The symbol's name. refs, rename and signature also take Class.member
        symbol: String => give("a name that the file declares or uses"),
    }
}

impl Symbol {
    pub fn at(self, line: &Line) -> Query {
        Query { file: self.file, symbol: self.symbol, line: line.number() }
    }
}

impl ToOptions for FindReferences {
    type Options = Query;

    fn options(self) -> Result<Query> {
        Ok(self.symbol.at(&self.line))
    }

    fn inputs(&mut self) -> Result<Inputs> {
        Ok(self.workspace.inputs())
    }
}

impl Lookup for Query {
    type Found = References;

    fn may_ask_for_types(&self) -> bool {
        true
    }

    fn run(&self, tree: &Arc<Workspace>, types: &Types, progress: &Progress) -> Result<References> {
        let mut found = find_references(tree, self, types, progress)?;
        mask_findings(tree, &mut found.findings);
        Ok(found)
    }
}

impl Listing for References {
    fn headline(&self) -> String {
        let places = count(self.references.len(), "reference");
        let files = count_files(self.references.iter().map(|it| &it.file));
        format!("{places} to the {} {} in {files}.", self.kind, self.name)
    }

    fn rows(&self) -> Vec<Row> {
        let rows = self.references.iter().map(|it| {
            Row::at(&it.file, it.position, format!("[{}] {}", it.role.as_str(), it.text))
        });
        rows.collect()
    }

    fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
