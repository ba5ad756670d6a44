//! Keeps the rest of the repository working: the packages beside a workspace that is a subfolder,
//! and submodules. A patch cannot reach them, so one that they would have to follow is refused.
//!
//! ```js
//! // packages/b/main.js, while the workspace is packages/a
//! require('../a/helper').total();   // a rename of `total` is refused
//! ```

use std::path::Path;
use std::sync::Arc;

use regraft_base::edit::{ChangeSet, FileChange, Finding, Level, Position, RelPath, Unseen};
use regraft_base::error::{Result, UserError};
use regraft_base::progress::Progress;
use regraft_base::wording::list;
use regraft_base::workspace::Workspace;
use regraft_js::project::workspaces;
use regraft_js::symbols::dependents::broken_dependents;
use regraft_js::symbols::findings;
use regraft_js::symbols::interface::may_concern_others;
use regraft_js::syntax::Language;
use regraft_js::types::Types;
use regraft_refactor::unmasking::mask_findings;
use rustc_hash::FxHashSet;

use super::{Refactoring, Step};

#[derive(Debug, thiserror::Error)]
pub enum OutOfReach {
    #[error("{files}, outside the workspace, would have to change too")]
    Siblings { files: String },
    #[error("it would break {place}, which is in a submodule: {reason}")]
    Submodule { place: String, reason: String },
    #[error("{0} may use what changes, and git has not fetched it")]
    NotFetched(RelPath),
    #[error("the submodule {0} is among the packages, and git has not fetched it")]
    SubmoduleNotFetched(RelPath),
}

impl UserError for OutOfReach {
    fn is_refusal(&self) -> bool {
        true
    }

    fn remedy(&self) -> String {
        let remedy = match self {
            Self::Siblings { .. } => {
                "No patch was made. Run it, or start the server, with the repository's root as the workspace."
            }
            Self::Submodule { .. } => {
                "No patch was made. Keep what the submodule uses, or change the submodule first."
            }
            Self::NotFetched(_) => {
                "No patch was made. A person can fetch it with `git backfill` or `git sparse-checkout disable`."
            }
            Self::SubmoduleNotFetched(_) => {
                "No patch was made. A person can fetch it with `git submodule update --init`."
            }
        };
        remedy.into()
    }
}

/// Checks `step` against the rest of the repository. If siblings may use what it changes, the
/// refactoring is run again from the root, and that result takes its place.
pub fn fit<R: Refactoring>(
    workspace: &Arc<Workspace>,
    prefix: &RelPath,
    options: &R,
    mut step: Step<R::Report>,
    types: &Types,
    progress: &Progress,
) -> Result<Step<R::Report>> {
    let is_all_there = prefix.is_root()
        && workspace.submodules().is_empty()
        && workspace.first_not_fetched(is_code).is_none();
    // An export that nothing in the workspace imports keeps its name, though a sibling may import it.
    let has_held_back = step.findings.iter().any(|it| it.code == findings::EXPORT_KEPT.name);
    if is_all_there || !(may_concern_others(&step.changes) || has_held_back && !prefix.is_root()) {
        return Ok(step);
    }
    progress.begin("reading the rest of the repository", 0);
    let whole = workspace.whole_repository()?;
    if let Some(path) = whole.first_not_fetched(is_code) {
        return Err(OutOfReach::NotFetched(path.clone()).into());
    }
    if !prefix.is_root()
        && let Some(wider) = options.for_root(prefix)
        && R::needs_root(&whole, prefix)
    {
        let mut wide = wider.run(&whole, types, progress)?;
        mask_findings(&whole, &mut wide.findings);
        step = narrow::<R>(wide, step.report, prefix)?;
    }
    let all = whole.with_submodules();
    require_nothing_broken(&all, &whole, &step.changes, prefix)?;
    for submodule in all.submodules() {
        if is_among_packages(&all, &submodule.path) {
            return Err(OutOfReach::SubmoduleNotFetched(submodule.path.clone()).into());
        }
        let reason = "Git has not fetched this submodule, so its use of the project is not known.";
        let finding = Unseen::Unreadable.at(submodule.path.clone(), Position::START, reason);
        step.findings.push(finding_below(finding, prefix));
    }
    Ok(step)
}

fn is_code(path: &RelPath) -> bool {
    Language::of(path).is_some() || path.file_name() == "package.json"
}

/// A path as the user gave it for the workspace at `prefix`, as one for the repository's root.
pub fn from_root(path: &str, prefix: &RelPath) -> String {
    if Path::new(path).is_absolute() {
        return path.to_owned();
    }
    format!("{prefix}/{}", path.trim_start_matches("./"))
}

/// A step for the whole repository, as one for the workspace. `own` is the report of the latter.
fn narrow<R: Refactoring>(
    wide: Step<R::Report>,
    own: R::Report,
    prefix: &RelPath,
) -> Result<Step<R::Report>> {
    let inside = |path: &RelPath| RelPath::new(path.below(prefix)?);
    let Some(changes) = wide.changes.with_paths(inside) else {
        let paths = wide.changes.files().iter().map(FileChange::path);
        let outside: Vec<_> = paths.filter(|path| !path.is_within(prefix)).collect();
        return Err(OutOfReach::Siblings { files: list(&outside) }.into());
    };
    let report = R::narrow(wide.report, own, prefix);
    let matters = |it: &Finding| it.file.is_within(prefix) || it.level == Level::Review;
    let findings = wide.findings.into_iter().filter(matters).map(|it| finding_below(it, prefix));
    Ok(Step { changes, findings: findings.collect(), report })
}

/// A finding's path cannot leave the workspace, so one about another file names it in its reason.
fn finding_below(finding: Finding, prefix: &RelPath) -> Finding {
    match finding.file.below(prefix).and_then(RelPath::new) {
        Some(file) => Finding { file, ..finding },
        None => {
            let place = finding.file.relative_to(prefix);
            let reason = format!("{place}:{}: {}", finding.position.line, finding.reason);
            Finding { file: RelPath::root(), position: Position::START, reason, ..finding }
        }
    }
}

/// `all` is `whole` with the files of its submodules.
fn require_nothing_broken(
    all: &Arc<Workspace>,
    whole: &Workspace,
    changes: &ChangeSet,
    prefix: &RelPath,
) -> Result<()> {
    let changes = changes.with_paths(|path| prefix.join(path.as_str())).expect("paths lead down");
    let is_in_submodule = |path: &RelPath| whole.kind(path.as_str()).is_none();
    let is_out_of_reach = |path: &RelPath| !path.is_within(prefix) || is_in_submodule(path);
    let faults = broken_dependents(all, &changes, is_out_of_reach);
    let error = match faults.iter().find(|fault| is_in_submodule(&fault.file)) {
        Some(fault) => OutOfReach::Submodule {
            place: format!("{}:{}", fault.file, fault.line.unwrap_or(1)),
            reason: fault.message.clone(),
        },
        None if faults.is_empty() => return Ok(()),
        None => {
            let mut seen = FxHashSet::default();
            let files: Vec<_> =
                faults.iter().map(|it| &it.file).filter(|it| seen.insert(*it)).collect();
            OutOfReach::Siblings { files: list(&files) }
        }
    };
    Err(error.into())
}

/// A member of npm's or pnpm's workspaces can use the other packages by name.
fn is_among_packages(workspace: &Workspace, folder: &RelPath) -> bool {
    workspaces::members(&|path| Some(workspace.read(path).ok()?.content.to_string()))(folder)
}
