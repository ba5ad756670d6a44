//! Changes how a module is imported, in it and in all its importers at once.

mod direct;
mod named;

use std::sync::Arc;

use regraft_base::edit::{ChangeSet, Code, Finding, Level, RelPath};
use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Workspace;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::linker::Linker;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::editing::Drafts;
use crate::unused::loaded_from_outside;
use crate::verified::vet;

pub const IMPORT_KEPT: Code = Code {
    name: "import-kept",
    level: Level::Left,
    meaning: "A default export or an import through a barrel stays, since something depends on it",
    next_step: "Nothing, or change that place first.",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Style {
    Named,
    Direct,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    pub style: Style,
    /// A module, or a folder of them.
    pub path: String,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub modules: usize,
    pub imports: usize,
}

struct Change<'a> {
    linker: &'a Linker<'a>,
    drafts: Drafts<'a>,
    loaded_from_outside: FxHashSet<FileId>,
    findings: Vec<Finding>,
    report: Report,
}

pub fn change_imports(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    progress.begin("finding importers", 0);
    let (linker, place) = (Linker::new(Files::new(workspace)), workspace.locate(&options.path)?);
    let mut change = Change {
        linker: &linker,
        drafts: Drafts::new(&linker.files),
        loaded_from_outside: loaded_from_outside(&linker.files),
        findings: Vec::new(),
        report: Report::default(),
    };
    let modules: Vec<&RelPath> = workspace
        .files()
        .filter(|it| it.is_within(&place) && linker.files.id(it).is_some())
        .collect();
    match options.style {
        Style::Named => modules.into_iter().try_for_each(|path| change.name_default(path))?,
        Style::Direct => change.go_direct(&modules)?,
    }
    let Change { drafts, mut findings, report, .. } = change;
    let changes = drafts.finish()?;
    findings.extend(vet(workspace, &changes, progress)?);
    Ok((changes, findings, report))
}
