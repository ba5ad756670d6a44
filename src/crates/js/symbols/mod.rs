//! Which names mean the same thing, within a file and across files.
//!
//! `walk` makes each file's `index`. `linker` follows a name through imports to a node, and
//! `search` gathers the nodes that imports and exports join. No types are inferred.
//!
//! Must never know: any one refactoring.

pub mod blind_spots;
pub mod companions;
pub mod dependents;
mod error;
pub mod exposure;
pub mod files;
pub mod findings;
pub mod index;
pub mod interface;
pub mod latecomers;
pub mod linker;
mod receivers;
mod references;
pub mod search;
pub mod select;
pub(crate) mod walk;

use serde::{Deserialize, Serialize};

pub use self::error::SymbolError;
pub use self::references::{References, find_references, kind_of};
pub use self::walk::{index_file, index_parsed, is_html_tag};

/// As the user gave it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    pub file: String,
    pub symbol: String,
    /// Any line on which the symbol is declared or used.
    pub line: Option<u32>,
}
