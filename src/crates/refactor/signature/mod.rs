//! Adds, removes and reorders the parameters of a function, a method or a constructor.
//!
//! ```text
//! b, a, c = 0      function f(a, b) {}   ->   function f(b, a, c = 0) {}
//!                  f(1, 2);              ->   f(2, 1);
//! ```
//!
//! Refuses a function that is used as a value, a removed parameter that is used, spread arguments, and
//! arguments whose effects would be lost or come in another order.

mod documentation;
mod error;
mod lists;
mod plan;
mod sites;
mod uses;

use std::collections::BTreeMap;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Finding, Range, TextEditBuilder};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::members::{Decisions, Named, named};
use regraft_js::symbols::Query;
use regraft_js::symbols::files::Files;
use regraft_js::symbols::linker::Linker;
use regraft_js::syntax::Source;
use regraft_js::types::{Checked, Types, is_typed};
use serde::{Deserialize, Serialize};

pub use self::error::SignatureError;
use self::lists::Writer;
use self::plan::Plan;
use self::uses::Uses;
use crate::editing::Drafts;
use crate::verified::{require_no_type_errors, vet};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    #[serde(flatten)]
    pub query: Query,
    pub parameters: String,
    #[serde(flatten)]
    pub decisions: Decisions,
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub declarations: usize,
    pub calls: usize,
    /// How it went, if the types have been checked.
    #[serde(skip)]
    pub type_check: Option<String>,
}

pub fn change_signature(
    workspace: &Arc<Workspace>,
    options: &Options,
    types: &Types,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    progress.begin("finding calls", 0);
    let linker = Linker::new(Files::new(workspace));
    let (files, start) = (&linker.files, named(&linker, &options.query)?);
    let (asked_in, at) = match &start {
        Named::Symbol(it) => (it.at.file, files.index(it.at.file)[it.at.name].range),
        Named::Member(spot) => (spot.file, spot.range),
    };
    let Uses { by_file, mut findings, obstacle, .. } =
        Uses::find(&linker, start, types, &options.decisions)?;
    // Overloads and overrides may have other names, or fewer.
    let declarations =
        by_file.iter().flat_map(|(file, it)| it.callables.values().map(move |it| (*file, it)));
    let main = declarations.clone().min_by_key(|(file, it)| {
        (
            usize::MAX - it.parameters.len(),
            *file != asked_in,
            !it.has_body,
            it.list.start.abs_diff(at.start),
        )
    });
    let no_function = || SignatureError::NoFunction {
        name: options.query.symbol.clone(),
        place: files.place(asked_in, at),
    };
    let (home, main) = main.ok_or_else(no_function)?;
    let plan = Plan::read(&options.parameters, &main.parameters, files.text(home))?;

    obstacle.map_or(Ok(()), Err)?;

    let mut drafts = Drafts::new(files);
    for (&file, own) in by_file.iter().filter(|it| it.1.callables.len() + it.1.calls.len() > 0) {
        let source = Source { text: files.text(file), comments: &own.comments };
        let style = drafts.style(files.path(file))?;
        let mut writer = Writer {
            files,
            file,
            source,
            plan: &plan,
            style,
            is_home: file == home,
            done: BTreeMap::new(),
        };
        let mut lists: Vec<Range> = own
            .callables
            .values()
            .map(|it| it.list)
            .chain(own.calls.values().map(|it| it.list))
            .collect();
        lists.sort_by_key(|it| it.end - it.start);
        own.callables.values().for_each(|it| writer.documentation(it));
        for list in lists {
            match own.calls.get(&list.start) {
                Some(call) => writer.call(call)?,
                None => writer.declaration(&own.callables[&list.start])?,
            }
        }
        let mut edit = TextEditBuilder::default();
        writer.done.into_values().for_each(|(range, text)| edit.replace(range, text));
        drafts.edit(&drafts.module(files.path(file))?, edit)?;
        drafts.drop_freed_imports(files.path(file))?;
    }
    let changes = drafts.finish()?;
    findings.extend(vet(workspace, &changes, progress)?);
    let is_checkable = types.is_installed() && is_typed(workspace, &changes);
    let checked =
        is_checkable.then(|| require_no_type_errors(types, workspace, &changes)).transpose()?;
    let type_check = checked.as_ref().map(Checked::summary);
    findings.extend(checked.into_iter().flat_map(|it| it.findings));
    let report = Report {
        type_check,
        declarations: declarations.count(),
        calls: by_file.values().map(|it| it.calls.len()).sum(),
    };
    Ok((changes, findings, report))
}
