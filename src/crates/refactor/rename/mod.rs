//! Renames a symbol, with the imports and exports that spell it the same.
//!
//! ```text
//! export const size = 1;            export const length = 1;
//! import { size } from './a';   ->  import { length } from './a';
//! log({ size });                    log({ size: length });
//! ```
//!
//! Refuses a name that is not valid, that collides, or that captures or is captured; a symbol that
//! `with`, `eval` or JSX reaches by its name; and one that is defined outside the project.

mod checks;
mod edits;
mod error;
mod extent;
mod member;
mod report;
mod tools;

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Finding};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::members::{Decisions, Member, Named, named};
use regraft_js::symbols::files::Files;
use regraft_js::symbols::linker::Linker;
use regraft_js::symbols::search::Search;
use regraft_js::symbols::{Query, kind_of};
use regraft_js::types::Types;
use serde::{Deserialize, Serialize};
use swc_atoms::Atom;

pub use self::error::RenameError;
use self::extent::Extent;
use crate::verified::verify;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub query: Query,
    pub new_name: String,
    #[serde(flatten)]
    pub decisions: Decisions,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub kind: &'static str,
    pub places: usize,
    /// How it went, if the types have been checked.
    #[serde(skip)]
    pub type_check: Option<String>,
}

struct Rename<'a> {
    search: Search<'a>,
    extent: Extent,
    old: Atom,
    new: Atom,
}

pub fn rename(
    workspace: &Arc<Workspace>,
    options: &Options,
    types: &Types,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    progress.begin("finding references", 0);
    let linker = Linker::new(Files::new(workspace));
    let selection = match named(&linker, &options.query)? {
        Named::Symbol(selection) => selection,
        Named::Member(start) => {
            let member = Member::find(&linker.files, types, &start, &options.decisions)?;
            // As in `Cart.total` to `Cart.sum`.
            let new = options.new_name.rsplit('.').next().unwrap_or_default();
            return member::rename(&member, new, workspace, types, progress);
        }
    };
    let mut search = Search::new(&linker);
    let old = search.text(&selection.node);
    let lacks_hash = old.starts_with('#') && !options.new_name.starts_with('#');
    let new = Atom::from(format!("{}{}", if lacks_hash { "#" } else { "" }, options.new_name));
    checks::check_spelling(&old, &new)?;
    let extent = Extent::of(&mut search, &selection)?;
    let mut rename = Rename { search, extent, old, new };
    rename.check()?;
    let (changes, places) = rename.changes()?;
    verify(workspace, &changes, |_| false, progress)?;
    let mut findings = rename.findings();
    findings.sort();
    findings.dedup();
    Ok((
        changes,
        findings,
        Report { type_check: None, kind: kind_of(&linker, &rename.extent.nodes), places },
    ))
}
