//! What the migration has to say about a file, before that has a line and a column.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{Code, Finding, Level, Lines, Place, Position, RelPath};
use regraft_base::workspace::{Kind, Workspace};
use regraft_js::graph::ModuleId;
use regraft_js::syntax::Language;

use super::emit::Emitted;
use super::rules::unparsed::UNREADABLE;
use crate::esm::plan::{Fate, Plan};
use crate::esm::survey::Survey;

pub const UNVERIFIED: Code = Code {
    name: "unverified",
    level: Level::Left,
    meaning: "Its converted form failed verification, so it was put back. This is a fault in \
              regraft",
    next_step: "Convert this file by hand.",
};

#[derive(Clone, Debug)]
pub struct Remark {
    pub code: &'static Code,
    /// In bytes, and 0 for the file as a whole.
    pub offset: u32,
    /// A whole sentence, which hundreds of files may share.
    pub reason: Arc<str>,
    /// For a reason to stay: the file whose own staying is behind it.
    pub cause: Option<ModuleId>,
}

impl Remark {
    pub fn new(code: &'static Code, offset: u32, reason: impl Into<Arc<str>>) -> Self {
        Self { code, offset, reason: reason.into(), cause: None }
    }

    pub fn held_by(self, cause: impl Into<Option<ModuleId>>) -> Self {
        Self { cause: cause.into(), ..self }
    }
}

/// The findings of a finished plan, sorted. `others` are the remarks on files that are no modules.
pub fn gather(
    plan: &Plan<'_>,
    emitted: Vec<Emitted>,
    others: Vec<(RelPath, Remark)>,
) -> Vec<Finding> {
    let (survey, workspace) = (plan.survey, plan.graph.workspace());
    let mut by_file: BTreeMap<RelPath, Vec<Remark>> = BTreeMap::new();
    for ((id, module), Emitted { mut remarks, .. }) in survey.modules().zip(emitted) {
        match &plan.fates[id] {
            Fate::Stays(remark) => remarks.extend(remark.clone()),
            Fate::AlreadyEsm if module.problem.is_some() && survey.is_selected(&module.path) => {
                remarks.extend(plan.constraints.main_reason_to_stay(id).cloned())
            }
            _ => {}
        }
        if !remarks.is_empty() {
            by_file.insert(module.path.clone(), remarks);
        }
    }
    for (path, remark) in others.into_iter().chain(unreadable_entries(survey)) {
        by_file.entry(path).or_default().push(remark);
    }
    let located =
        by_file.into_par_iter().flat_map_iter(|(path, remarks)| locate(workspace, &path, remarks));
    let mut findings: Vec<_> = located.collect();
    findings.sort();
    findings.dedup();
    findings
}

/// The folders, scripts and manifests that never got into the graph.
fn unreadable_entries(survey: &Survey<'_>) -> impl Iterator<Item = (RelPath, Remark)> {
    let matters = |(path, kind): &&(RelPath, Kind)| match kind {
        Kind::UnreadableFolder => true,
        Kind::Unusable => path.file_name() == "package.json" || Language::of(path).is_some(),
        _ => false,
    };
    let remark = Remark::new(&UNREADABLE, 0, "It cannot be read, so nothing in it was converted.");
    let entries = survey.graph.workspace().entries().iter().filter(matters);
    entries
        .filter(|(path, _)| survey.is_selected(path))
        .map(move |(path, _)| (path.clone(), remark.clone()))
}

pub fn locate(workspace: &Workspace, file: &RelPath, remarks: Vec<Remark>) -> Vec<Finding> {
    let lines = LazyCell::new(|| workspace.read(file).ok().map(|text| Lines::new(&text.content)));
    let finding = |Remark { code, offset, reason, .. }| {
        let position = if offset > 0
            && let Some(lines) = &*lines
        {
            lines.position(offset)
        } else {
            Position::START
        };
        code.at(Place { file: file.clone(), position }, &*reason)
    };
    remarks.into_iter().map(finding).collect()
}
