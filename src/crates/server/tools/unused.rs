//! `ast_remove_unused` and `regraft unused`.

use std::sync::Arc;

use regraft_base::edit::{Finding, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::wording::count;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use regraft_refactor::unused::{Kind, Options, Unused, find_unused, remove_unused};

use super::search::Scope;
use crate::engine::{Account, Listing, Lookup, Refactoring, Row, Step, Work, from_root};
use crate::toolkit::{Action, Command, Flatten, Inputs, TRUE_OR_FALSE, ToOptions, Tool, arguments};

pub const TOOL: Tool = Tool {
    name: "ast_remove_unused",
    purpose: "Find dead code: files, exports and imports that nothing uses, in path or everywhere. \
              remove: true removes it all.",
    example: r#"{"remove":true}"#,
    action: Action::lists_or_refactors::<RemoveUnused>(),
    command: Some(Command {
        name: "unused",
        about: "List unused files, exports and imports, or print the diff that removes them",
        examples: "\
Examples:
  regraft unused
  regraft unused --only src/legacy --remove | git apply",
    }),
};

arguments! {
    struct RemoveUnused {
        #[command(flatten)]
        scope: Scope => Flatten,
        /// Print the diff that removes them, and whatever that leaves unused
        #[arg(long)]
        remove: bool => TRUE_OR_FALSE,
    }
}

impl ToOptions for RemoveUnused {
    type Options = Options;

    fn options(self) -> Result<Options> {
        Ok(Options { only: self.scope.path, remove: self.remove })
    }

    fn inputs(&mut self) -> Result<Inputs> {
        Ok(self.scope.inputs())
    }
}

impl From<Options> for Work {
    fn from(options: Options) -> Self {
        if options.remove { Self::refactoring(options) } else { Self::lookup(options) }
    }
}

impl Lookup for Options {
    type Found = Unused;

    fn run(&self, tree: &Arc<Workspace>, _types: &Types, progress: &Progress) -> Result<Unused> {
        find_unused(tree, self, progress)
    }
}

fn totals(found: &Unused) -> String {
    let [files, exports, imports] = KINDS
        .map(|(kind, noun)| count(found.unused.iter().filter(|it| it.kind == kind).count(), noun));
    format!("{files}, {exports} and {imports}")
}

const KINDS: [(Kind, &str); 3] =
    [(Kind::File, "file"), (Kind::Export, "export"), (Kind::Import, "import")];

impl Listing for Unused {
    fn headline(&self) -> String {
        format!("Unused: {}.", totals(self))
    }

    fn rows(&self) -> Vec<Row> {
        let noun = |kind| KINDS.iter().find(|it| it.0 == kind).map_or("", |it| it.1);
        self.unused
            .iter()
            .map(|it| {
                Row::at(
                    &it.file,
                    it.position,
                    format!("[{}] {}", noun(it.kind), it.name).trim_end().into(),
                )
            })
            .collect()
    }

    fn findings(&self) -> &[Finding] {
        &[]
    }
}

impl Refactoring for Options {
    type Report = Unused;

    fn run(
        &self,
        tree: &Arc<Workspace>,
        _types: &Types,
        progress: &Progress,
    ) -> Result<Step<Unused>> {
        remove_unused(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        "Remove unused code".into()
    }

    fn account(report: &Unused, _touched: usize) -> Account {
        vec![("Removed", totals(report))]
    }

    fn for_root(&self, prefix: &RelPath) -> Option<Self> {
        let only = if self.only.is_empty() {
            vec![prefix.to_string()]
        } else {
            self.only.iter().map(|it| from_root(it, prefix)).collect()
        };
        Some(Self { only, ..self.clone() })
    }
}
