//! Work that only reads, and the list that it answers with.

use std::fmt::Debug;
use std::sync::Arc;

use regraft_base::edit::{Finding, Position, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::types::Types;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The options of a tool that lists things.
pub trait Lookup: Serialize + Debug + Send + Sync + 'static {
    type Found: Listing;

    fn may_ask_for_types(&self) -> bool {
        false
    }

    /// `tree` has the pending patch laid over it.
    fn run(&self, tree: &Arc<Workspace>, types: &Types, progress: &Progress)
    -> Result<Self::Found>;
}

/// What a lookup found, in the same words for a person and an agent.
pub trait Listing: ToDocument + Debug + Send + 'static {
    /// One sentence, with the totals.
    fn headline(&self) -> String;

    /// For a search with no match, how its pattern was understood.
    fn parsed_as(&self) -> Option<&str> {
        None
    }

    fn rows(&self) -> Vec<Row>;

    fn findings(&self) -> &[Finding];
}

/// One line of a list. Neither part is escaped yet.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Row {
    /// A place, or a line number.
    pub label: String,
    pub text: String,
}

impl Row {
    pub fn at(file: &RelPath, position: Position, text: String) -> Self {
        Self { label: format!("{file}:{}:{}:", position.line, position.column), text }
    }
}

/// Stands in for `Serialize`, which a `dyn Listing` cannot have.
pub trait ToDocument {
    /// Indented JSON: the members of the object `head`, and then its own.
    fn to_document(&self, head: &Value) -> String;
}

impl<T: Serialize> ToDocument for T {
    fn to_document(&self, head: &Value) -> String {
        #[derive(Serialize)]
        struct Document<'a, T> {
            #[serde(flatten)]
            head: &'a Value,
            #[serde(flatten)]
            body: &'a T,
        }
        serde_json::to_string_pretty(&Document { head, body: self })
            .expect("a document has only string keys")
    }
}

/// A [`Lookup`] with its types erased.
pub trait AnyLookup: Debug + Send + Sync {
    fn options(&self) -> Value;
    fn may_need_types(&self) -> bool;
    fn list(
        &self,
        tree: &Arc<Workspace>,
        types: &Types,
        progress: &Progress,
    ) -> Result<Box<dyn Listing>>;
}

impl<L: Lookup> AnyLookup for L {
    fn options(&self) -> Value {
        json!(self)
    }

    fn may_need_types(&self) -> bool {
        self.may_ask_for_types()
    }

    fn list(
        &self,
        tree: &Arc<Workspace>,
        types: &Types,
        progress: &Progress,
    ) -> Result<Box<dyn Listing>> {
        Ok(Box::new(self.run(tree, types, progress)?))
    }
}
