//! Migrates CommonJS to ES modules.
//!
//! 1. `survey`: the module graph, and the tools of each package.
//! 2. `rules` and `tools` look at that, and put `constraints` on files.
//! 3. `plan`: which files convert, each site's form and each module's shape, within the constraints.
//! 4. `emit` edits the modules, and `follow_up` all other files.
//! 5. Verification. A file that fails it stays CommonJS, and the plan is made again.

mod codes;
mod command_globs;
mod components;
mod constraints;
mod construct;
pub(crate) mod conventions;
mod emit;
mod error;
mod explain;
mod findings;
mod follow_up;
mod holds;
mod installs;
mod plan;
mod preparation;
mod report;
mod rules;
mod runtimes;
mod survey;
mod target;
mod tidy;
mod tools;

use std::sync::Arc;

use rayon::iter::Either;
use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Finding, Narrowing, RelPath, TextEdit};
use regraft_base::error::{Error, ProcessError, Result};
use regraft_base::progress::Progress;
use regraft_base::workspace::{Workspace, WorkspaceError};
use regraft_js::config::Edits;
use regraft_js::graph::{Graph, Module, ModuleId};
use regraft_js::verify::{Fault, Stricter, Verifier};
use rustc_hash::FxHashSet;

pub use self::codes::sections;
use self::constraints::Constraint;
use self::emit::Emitted;
pub use self::error::MigrationError;
pub use self::explain::explain;
use self::findings::{Remark, UNVERIFIED};
use self::follow_up::FollowUp;
pub use self::holds::Hold;
use self::plan::layout::Layout;
use self::plan::{Groundwork, Plan};
use self::preparation::Preparation;
pub use self::report::Report;
use self::survey::{Survey, imports};
pub use self::target::NodeVersion;

#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Options {
    /// Files or folders to convert, as given by the user. Empty means everything.
    pub only: Vec<String>,
    pub target_node: Option<NodeVersion>,
    /// Drop support for consumers that `require` the package.
    pub esm_only: bool,
    #[serde(default, skip_serializing_if = "Narrowing::is_empty")]
    pub narrowing: Narrowing,
}

impl Options {
    fn selection(&self, workspace: &Workspace) -> Result<Vec<RelPath>> {
        self.only.iter().map(|path| locate_selection(workspace, path)).collect()
    }
}

pub fn migrate(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    let only = options.selection(workspace)?;
    let components = components::convert(workspace, |path| {
        (only.is_empty() || only.iter().any(|it| path.is_within(it)))
            && !options.narrowing.held.contains_key(path)
            && !conventions::is_test_or_fixture(path)
    });
    if components.is_empty() {
        return migrate_scripts(workspace, options, progress);
    }
    let (changes, findings, mut report) =
        migrate_scripts(&workspace.fork().after(&components), options, progress)?;
    report.files.converted += components.files().len();
    report.converted.extend(components.files().iter().map(|it| it.path().clone()));
    Ok((components.then(&changes), findings, report))
}

fn migrate_scripts(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<(ChangeSet, Vec<Finding>, Report)> {
    let Migration { result, mut preparations, .. } = convert(workspace, options, progress)?;
    while !preparations.is_empty() {
        let prepared =
            ChangeSet::new(preparations.iter().flat_map(|it| it.changes.clone()).collect());
        let next = convert(&workspace.fork().after(&prepared), options, progress)?;
        let count = preparations.len();
        preparations.retain(|it| !next.compiled.contains(&it.file));
        if preparations.len() == count {
            let (changes, findings, report) = next.result;
            return Ok((prepared.then(&changes), findings, report));
        }
    }
    Ok(result)
}

struct Migration {
    result: (ChangeSet, Vec<Finding>, Report),
    /// What could be changed first, for a better result.
    preparations: Vec<Preparation>,
    /// The files that go on being compiled to CommonJS.
    compiled: FxHashSet<RelPath>,
}

fn convert(
    workspace: &Arc<Workspace>,
    options: &Options,
    progress: &Progress,
) -> Result<Migration> {
    let only = options.selection(workspace)?;
    let graph = Graph::build(workspace, progress);
    progress.begin("deciding", 0);
    let (groundwork, (survey, constraints)) = rayon::join(
        || Groundwork::new(&graph),
        || {
            let survey = Survey::new(&graph, only, options);
            let constraints = rules::constrain(&survey);
            (survey, constraints)
        },
    );
    refuse_broken_manifests(&survey)?;
    let mut plan = Plan::new(&survey, &constraints, &groundwork);
    let preparations = preparation::prepare(&plan);
    let mut verifier = Verifier::new(workspace);
    loop {
        let (module_edits, emitted) = settle_and_emit(&mut plan)?;
        let follow_up = FollowUp::of(&plan, &module_edits, &emitted);
        let needs = follow_up.needs();
        let changes = apply_edits(&plan, module_edits, follow_up.edits)?;
        let changes = match tidy::tidy(&plan, changes) {
            Ok(changes) => changes,
            Err(conflicts) => {
                for (id, remark) in conflicts {
                    plan.stay_commonjs(id, || remark);
                }
                continue;
            }
        };
        let faults = if changes.is_empty() {
            Vec::new()
        } else {
            verify(&plan, &changes, &mut verifier, progress)
        };
        if faults.is_empty() {
            let (report, findings) = rayon::join(
                || Report::of(&plan, needs),
                || findings::gather(&plan, emitted, follow_up.remarks),
            );
            let kept = survey.modules().filter(|(id, it)| it.is_compiled() && !plan.converts(*id));
            let compiled = kept.map(|(_, module)| module.path.clone()).collect();
            workspace.discard((plan, verifier));
            workspace.discard((survey, constraints, groundwork));
            workspace.discard(graph);
            return Ok(Migration { result: (changes, findings, report), preparations, compiled });
        }
        keep_faulty_files(&mut plan, faults)?;
    }
}

fn verify(
    plan: &Plan<'_>,
    changes: &ChangeSet,
    verifier: &mut Verifier,
    progress: &Progress,
) -> Vec<Fault> {
    // The comments of a file with a stand-in have gone with its code.
    let comments_of = |path: &RelPath| {
        let id = plan.graph.id_of(path).filter(|id| !plan.layout.stand_ins.contains(id))?;
        Some(&plan.graph.module(id).facts.comments[..])
    };
    let is_left_to_build = |path: &RelPath, specifier: &str| {
        plan.survey.builds.answers(plan.graph, path, specifier)
            || plan.is_yet_to_be_built(path, specifier)
            || plan.is_left_to_runner(path, specifier)
    };
    let lacks_commonjs_names = |path: &RelPath| {
        plan.graph.id_of(path).is_none_or(|id| !plan.has(id, Constraint::OnlyCompiled))
    };
    let stricter = Stricter {
        lacks_commonjs_names: &lacks_commonjs_names,
        comments_of: &comments_of,
        is_left_to_build: &is_left_to_build,
        ..Stricter::NONE
    };
    let is_read_as_commonjs = |id| plan.has(id, Constraint::StaysAnywhere) && !plan.ends_as_esm(id);
    let mut faults = verifier.check(changes, stricter, progress);
    faults.retain(|fault| !plan.graph.id_of(&fault.file).is_some_and(is_read_as_commonjs));
    faults
}

/// The edits of each module. One that cannot be written stays CommonJS, and the plan is made again.
fn settle_and_emit(plan: &mut Plan<'_>) -> Result<(Vec<TextEdit>, Vec<Emitted>)> {
    let graph = plan.graph;
    loop {
        plan.settle();
        let results: Vec<_> =
            graph.par_ids().with_max_len(64).map(|id| emit::emit(plan, id)).collect();
        let mut has_changed = false;
        for (id, result) in graph.ids().zip(&results) {
            if let Err(remark) = result {
                has_changed |= plan.stay_commonjs(id, || remark.clone());
            }
        }
        if !has_changed {
            let fail =
                |id, remark: Remark| unverified(&graph.module(id).path, remark.reason.to_string());
            return graph
                .ids()
                .zip(results)
                .map(|(id, result)| result.map_err(|it| fail(id, it)))
                .collect();
        }
    }
}

/// Frees each edit once it is applied, so that the new texts can have its memory.
fn apply_edits(
    plan: &Plan<'_>,
    module_edits: Vec<TextEdit>,
    mut edits: Edits<'_>,
) -> Result<ChangeSet> {
    let change_of = |id: ModuleId, edit: TextEdit| {
        let Module { path, text, .. } = plan.graph.module(id);
        let new_path = plan.layout.paths[id].clone();
        let change =
            FileChange::splice(path.clone(), new_path, &text.content, &edit, text.executable)?;
        // A configuration that is a module gets both its own conversion and the edits of its tool.
        Some(if edits.touches(path) { Either::Right((id, edit)) } else { Either::Left(change) })
    };
    let files = plan.graph.par_ids().zip(module_edits);
    let (mut changes, configurations): (Vec<_>, Vec<_>) = files
        .filter(|(id, _)| !plan.layout.stand_ins.contains(id))
        .filter_map(|(id, edit)| change_of(id, edit))
        .partition_map(|it| it);
    for (id, edit) in configurations {
        let path = &plan.graph.module(id).path;
        edits.splice(path, edit.splices());
        edits.rename(path, &plan.layout.paths[id]);
    }
    changes.extend(edits.finish().map_err(|error| ProcessError::Crashed(error.to_string()))?);
    Ok(ChangeSet::new(changes))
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
    for package in survey.graph.packages.iter() {
        let path = package.folder.child("package.json");
        let has_selected_code = || {
            survey
                .graph
                .inside(&package.folder)
                .any(|id| survey.is_selected(&survey.graph.module(id).path))
        };
        if let Some(reason) = package.defect.clone()
            && !conventions::is_test_or_fixture(&path)
            && (package.folder.is_root() || has_selected_code())
        {
            return Err(MigrationError::BrokenManifest { path: path.to_string(), reason }.into());
        }
    }
    Ok(())
}

/// Blames the file itself, or failing that what it imports.
fn keep_faulty_files(plan: &mut Plan<'_>, faults: Vec<Fault>) -> Result<()> {
    let graph = plan.graph;
    // The code behind a stand-in is a new file, in which an error that it always had is new too.
    let Layout { stand_ins, paths, .. } = &plan.layout;
    let is_faulty = |id: &ModuleId| faults.iter().any(|fault| fault.file == paths[*id]);
    let unmovable: Vec<_> = stand_ins.iter().copied().filter(is_faulty).collect();
    if !unmovable.is_empty() {
        plan.without_stand_in.extend(unmovable);
        return Ok(());
    }
    let suspects = |fault: &Fault| -> Vec<ModuleId> {
        let file = graph.id_of(&fault.file);
        let named =
            file.into_iter().chain(fault.exporter.as_ref().and_then(|path| graph.id_of(path)));
        let imported = file.into_iter().flat_map(|id| imports(graph.module(id)));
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
        plan.stay_commonjs(id, || {
            Remark::new(
                &UNVERIFIED,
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
