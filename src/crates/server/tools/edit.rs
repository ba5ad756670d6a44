//! `source_edit`.

use std::sync::Arc;

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_refactor::replace_text::{Options, Report, replace_text};

use super::shared::FILE;
use crate::engine::{Account, Refactoring, Step};
use crate::toolkit::{Action, ToOptions, Tool, arguments, give};

pub const TOOL: Tool = Tool {
    name: "source_edit",
    purpose: "Edit a file: replace old_text, which must be in it exactly once, with new_text. \
              Without old_text, create the file.",
    example: r#"{"file":"lib/a.js","old_text":"n = 1","new_text":"n = 2"}"#,
    action: Action::refactors::<Edit>(),
    command: None,
};

arguments! {
    struct Edit {
        file: String => FILE,
        old_text: Option<String> => give("text that is in the file once"),
        new_text: String => give("the new text, as a string").may_be_empty(),
    }
}

impl ToOptions for Edit {
    type Options = Options;

    fn options(self) -> Result<Options> {
        Ok(Options { file: self.file, old_text: self.old_text, new_text: self.new_text })
    }
}

impl Refactoring for Options {
    type Report = Report;

    fn run(&self, tree: &Arc<Workspace>, progress: &Progress) -> Result<Step<Report>> {
        replace_text(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        let verb = if self.old_text.is_some() { "Edit" } else { "Create" };
        format!("{verb} {}", self.file)
    }

    fn account(report: &Report, _touched: usize) -> Account {
        report.line.iter().map(|line| ("Edited", format!("at line {line}"))).collect()
    }
}
