//! `source_edit`.

use std::sync::Arc;

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use regraft_refactor::replace_text::{Edit, Options, Report, replace_text};
use serde_json::{Map, Value};

use super::shared::FILE;
use crate::engine::{Account, Refactoring, Step};
use crate::toolkit::{
    Action, Arguments, Expects, Given, Parameter, Scalar, TRUE_OR_FALSE, ToOptions, Tool,
    arguments, give,
};

pub const TOOL: Tool = Tool {
    name: "source_edit",
    purpose: "Change a text or a value in one file: old_text becomes new_text. Or create the file \
              (no old_text), or delete the file (delete: true). edits: a list of several.",
    example: r#"{"file":"a.js","old_text":"n = 1","new_text":"n = 2"}"#,
    action: Action::refactors::<SourceEdit>(),
    command: None,
};

const NEW_TEXT: Expects = give("the new text, as a string").may_be_empty();
const EDITS: Expects =
    give("a list of objects, each with file, old_text and new_text; or leave it out for one edit");

arguments! {
    struct SourceEdit {
        file: Option<String> => FILE,
        old_text: Option<String> => give("text that is in the file once"),
        new_text: Option<String> => NEW_TEXT,
        delete: bool => TRUE_OR_FALSE,
        #[arg(skip)]
        edits: Option<List> => EDITS,
    }
}

impl SourceEdit {
    fn edit(self) -> Result<Edit> {
        let file = self.file.ok_or_else(|| Parameter::of::<String>("file", FILE).missing())?;
        let text = Parameter::of::<String>("new_text", NEW_TEXT);
        match (self.delete, self.new_text) {
            (false, None) => Err(text.missing()),
            // With old_text, the caller may mean to delete only that.
            (true, _) if self.old_text.is_some() => {
                Ok(Edit { file, old_text: self.old_text, new_text: Some(String::new()) })
            }
            (true, Some(given)) if !given.is_empty() => Err(text.refuse(&given.into())),
            (deletes, new_text) => {
                Ok(Edit { file, old_text: self.old_text, new_text: new_text.filter(|_| !deletes) })
            }
        }
    }
}

impl ToOptions for SourceEdit {
    type Options = Options;

    fn options(mut self) -> Result<Options> {
        let listed = self.edits.take().map_or_else(Vec::new, |it| it.0);
        let read = |given| {
            let own = Self::read(&Given::new(given, &Self::parameters())?)?;
            Self { file: own.file.or(self.file.clone()), ..own }.edit()
        };
        let name_item = |item: Map<_, _>| {
            read(item.clone())
                .map_err(|_| Parameter::of::<List>("edits", EDITS).refuse(&item.into()))
        };
        let mut edits = listed.into_iter().map(name_item).collect::<Result<Vec<_>>>()?;
        if edits.is_empty() || self.new_text.is_some() || self.delete {
            edits.insert(0, self.edit()?);
        }
        Ok(Options { first: edits.remove(0), others: edits })
    }
}

#[derive(Debug)]
struct List(Vec<Map<String, Value>>);

impl Scalar for List {
    const JSON_TYPE: &str = "array";

    fn from_json(value: &Value) -> Option<Self> {
        let list = match value {
            Value::String(text) => serde_json::from_str(text),
            other => serde_json::from_value(other.clone()),
        };
        list.ok().map(Self)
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
        replace_text(tree, self, progress).map(Step::from)
    }

    fn title(&self) -> String {
        let verb = match &self.first {
            Edit { new_text: None, .. } => "Delete",
            Edit { old_text: None, .. } => "Create",
            Edit { .. } => "Edit",
        };
        let more = if self.others.is_empty() {
            String::new()
        } else {
            format!(", and {} more", self.others.len())
        };
        format!("{verb} {}{more}", self.first.file)
    }

    fn account(report: &Report, _touched: usize) -> Account {
        report.line.iter().map(|line| ("Edited", format!("at line {line}"))).collect()
    }
}
