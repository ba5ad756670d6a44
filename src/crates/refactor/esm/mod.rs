//! Migrates CommonJS to ES modules.
//!
//! 1. `survey`: who loads each file and how, from the facts of the whole graph.
//! 2. `plan`: which files convert, each site's form and each module's shape, to a fixed point.
//! 3. `rewrite` and `project`: the edits.
//! 4. Verification. A file that fails it stays CommonJS, and the plan is made again.

mod error;
mod findings;
mod plan;
mod project;
mod report;
mod rewrite;
mod survey;
mod target;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Finding, RelPath};
use regraft_base::error::{Error, ProcessError, Result};
use regraft_base::progress::Progress;
use regraft_base::workspace::{Kind, Workspace, WorkspaceError};
use regraft_js::modules::{Graph, ModuleId};
use regraft_js::verify::{Fault, Stricter, Verifier};

pub use self::error::MigrationError;
use self::findings::{Code, Remark};
use self::plan::{Fate, Groundwork, Plan};
use self::project::Project;
use self::rewrite::Rewritten;
use self::survey::Survey;
pub use report::Report;
pub use target::NodeVersion;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Options {
    /// Files or folders to convert, as given by the user. Empty means everything.
    pub only: Vec<String>,
    pub target_node: Option<NodeVersion>,
    /// Drop support for consumers that `require` the package.
    pub esm_only: bool,
}

pub fn migrate(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    let only =
        options.only.iter().map(|path| locate_selection(workspace, path)).collect::<Result<_>>()?;
    let graph = Graph::build(workspace, progress);
    progress.begin("deciding", 0);
    let target = options.target_node.unwrap_or(NodeVersion::DEFAULT);
    let (groundwork, survey) = rayon::join(
        || Groundwork::new(&graph),
        || Survey::new(&graph, only, target, options.esm_only),
    );
    refuse_broken_manifests(&survey)?;
    let mut plan = Plan::new(&survey, groundwork);
    let mut verifier = Verifier::new(workspace);
    let comments_of = |path: &RelPath| Some(&graph.module(graph.id_of(path)?).facts.comments[..]);
    let stricter =
        Stricter { no_commonjs_names: true, comments_of: &comments_of, ..Stricter::NONE };
    loop {
        plan.settle();
        let results: Vec<_> =
            graph.par_ids().with_max_len(64).map(|id| rewrite::rewrite(&plan, id)).collect();
        let collisions = graph
            .ids()
            .zip(&results)
            .filter_map(|(id, result)| Some((id, result.as_ref().err()?.clone())));
        if collisions.fold(false, |any, (id, remark)| plan.keep(id, || remark) || any) {
            continue;
        }
        let rewritten: Vec<Rewritten> = graph
            .modules
            .iter()
            .zip(results)
            .map(|(module, result)| {
                result.map_err(|remark| unverified(&module.path, remark.reason))
            })
            .collect::<Result<_>>()?;
        let needs = graph
            .ids()
            .zip(&rewritten)
            .filter(|(id, _)| plan.converts(*id))
            .map(|(id, file)| (id, file.needs));
        let (mut project, mut changes) =
            rayon::join(|| Project::update(&plan, needs), || file_changes(&plan, &rewritten));
        changes.append(&mut project.changes);
        let changes = ChangeSet::new(changes);
        let faults = if changes.is_empty() {
            Vec::new()
        } else {
            verifier.check(&changes, stricter, progress)
        };
        if faults.is_empty() {
            let needs = project.needs();
            let (report, findings) = rayon::join(
                || Report::of(&plan, needs),
                || findings(&plan, rewritten, project.remarks),
            );
            workspace.discard((plan, verifier));
            workspace.discard(survey);
            workspace.discard(graph);
            return Ok((changes, findings, report));
        }
        keep_faulty_files(&mut plan, faults)?;
    }
}

/// A file that an earlier run has renamed still answers to its old name.
fn locate_selection(workspace: &Workspace, path: &str) -> Result<RelPath> {
    workspace.locate(path).or_else(|error| match (path.strip_suffix(".js"), error.downcast()) {
        (Some(stem), Some(WorkspaceError::NoSuchPath { .. })) => {
            workspace.locate(&format!("{stem}.mjs")).or(Err(error))
        }
        _ => Err(error),
    })
}

/// Tests keep broken manifests on purpose, so those only hold back the files below them.
fn refuse_broken_manifests(survey: &Survey<'_>) -> Result<()> {
    for package in &survey.graph.packages {
        let path = package.folder.child("package.json");
        let has_selected_code = || {
            survey
                .graph
                .inside(&package.folder)
                .any(|id| survey.is_selected(&survey.graph.module(id).path))
        };
        if let Some(reason) = package.defect.clone().filter(|_| {
            !survey::is_test_or_fixture(&path) && (package.folder.is_root() || has_selected_code())
        }) {
            return Err(MigrationError::BrokenManifest { path: path.to_string(), reason }.into());
        }
    }
    Ok(())
}

fn file_changes(plan: &Plan<'_>, rewritten: &[Rewritten]) -> Vec<FileChange> {
    let files = plan.graph.modules.par_iter().zip(&plan.layout.paths).zip(rewritten);
    files
        .filter_map(|((module, path), file)| {
            FileChange::splice(
                module.path.clone(),
                path.clone(),
                &module.text.content,
                &file.edit,
                module.text.executable,
            )
        })
        .collect()
}

/// Blames the file itself, or failing that what it imports.
fn keep_faulty_files(plan: &mut Plan<'_>, faults: Vec<Fault>) -> Result<()> {
    let graph = plan.graph;
    let suspects = |fault: &Fault| -> Vec<ModuleId> {
        let file = graph.id_of(&fault.file);
        let named =
            file.into_iter().chain(fault.exporter.as_ref().and_then(|path| graph.id_of(path)));
        let imported = file
            .into_iter()
            .flat_map(|id| graph.module(id).targets.iter().filter_map(|target| target.module()));
        named
            .into_iter()
            .find(|id| plan.converts(*id))
            .map_or_else(|| imported.filter(|id| plan.converts(*id)).collect(), |id| vec![id])
    };
    let blamed: Vec<_> = faults
        .iter()
        .flat_map(|fault| suspects(fault).into_iter().map(move |id| (id, fault)))
        .collect();
    if blamed.is_empty() {
        return Err(unverified(&faults[0].file, faults[0].message.clone()));
    }
    for (id, Fault { file, message, .. }) in blamed {
        plan.keep(id, || {
            Remark::new(
                Code::Unverified,
                0,
                format!(
                    "Converted, it would leave an error in {file}: {}.",
                    message.trim_end_matches('.')
                ),
            )
        });
    }
    Ok(())
}

fn unverified(file: &RelPath, reason: String) -> Error {
    ProcessError::Unverified { place: file.to_string(), reason }.into()
}

fn findings(
    plan: &Plan<'_>,
    rewritten: Vec<Rewritten>,
    others: Vec<(RelPath, Remark)>,
) -> Vec<Finding> {
    let (graph, survey) = (plan.graph, plan.survey);
    let mut by_file: BTreeMap<RelPath, Vec<Remark>> = BTreeMap::new();
    for ((module, fate), (mut file, role)) in
        graph.modules.iter().zip(&plan.fates).zip(rewritten.into_iter().zip(&survey.roles))
    {
        match fate {
            Fate::Stays(Some(remark)) => file.remarks.push(remark.clone()),
            Fate::AlreadyEsm if survey.is_selected(&module.path) => {
                file.remarks.extend(role.stays.clone().filter(|_| module.problem.is_some()))
            }
            _ => {}
        }
        by_file.extend((!file.remarks.is_empty()).then(|| (module.path.clone(), file.remarks)));
    }
    let unreadable = graph.workspace().entries().iter().filter(|(path, kind)| {
        survey.is_selected(path)
            && (*kind == Kind::UnreadableFolder
                || (*kind == Kind::Unusable
                    && (path.file_name() == "package.json"
                        || regraft_js::syntax::Language::of(path).is_some())))
    });
    let unreadable = unreadable.map(|(path, _)| {
        (
            path.clone(),
            Remark::new(Code::Unreadable, 0, "It cannot be read, so nothing in it was converted."),
        )
    });
    for (path, remark) in others.into_iter().chain(unreadable) {
        by_file.entry(path).or_default().push(remark);
    }
    let mut findings: Vec<_> = by_file
        .into_par_iter()
        .flat_map_iter(|(path, remarks)| findings::locate(graph.workspace(), &path, remarks))
        .collect();
    findings.sort();
    findings.dedup();
    findings
}
