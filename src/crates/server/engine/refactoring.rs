//! Work that changes files, and how its changes join a pending patch.

use std::cell::LazyCell;
use std::fmt::Debug;
use std::sync::Arc;

use rayon::prelude::*;
use regraft_base::edit::{ChangeSet, FileChange, Finding, Leeway, Narrowing, Place, RelPath};
use regraft_base::error::Result;
use regraft_base::patch::Diff;
use regraft_base::progress::Progress;
use regraft_base::secrets::holds_tokens;
use regraft_base::workspace::{CI, Location, PROTECTED, Workspace, protected_kind};
use regraft_js::tools::checks;
use regraft_js::tools::workflows::differs_only_in_node_versions;
use regraft_js::types::{INSTALL_COMMAND, Types, TypesError, is_typed, new_errors};
use regraft_refactor::unmasking::{UnmaskingError, mask_findings};
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde_json::{Value, json};

use super::pending::Tree;
use super::{Work, surroundings};

/// The options of a tool that makes a patch.
///
/// The last three methods matter where the workspace is one package of a larger repository, and
/// `prefix` leads from the root to it. Without them, a change that breaks a sibling is refused.
pub trait Refactoring: Serialize + Debug + Send + Sync + Sized + 'static {
    /// The `report` of `--json` and of the patch's header.
    type Report: Serialize;

    /// Whether its patch is answered with the type errors that it adds.
    const IS_TYPE_CHECKED: bool = true;

    /// `tree` has the pending patch laid over it.
    fn run(
        &self,
        tree: &Arc<Workspace>,
        types: &Types,
        progress: &Progress,
    ) -> Result<Step<Self::Report>>;

    /// How its own check of types went, which then is not repeated.
    fn type_check(_report: &Self::Report) -> Option<String> {
        None
    }

    /// For a patch that is given none.
    fn title(&self) -> String;

    /// `touched` counts the files that the step changes.
    fn account(report: &Self::Report, touched: usize) -> Account;

    /// The same refactoring, made to give up what a proof asks for. `None` if it is all or nothing.
    fn held_back(&self, _narrowing: &Narrowing) -> Option<Self> {
        None
    }

    /// What a proof may ask [`Self::held_back`] for.
    fn leeway(_report: &Self::Report) -> Leeway {
        Leeway::default()
    }

    /// The same refactoring with the repository's root as its workspace. `None` if it would then
    /// cover more than it was meant to.
    fn for_root(&self, _prefix: &RelPath) -> Option<Self> {
        None
    }

    /// Whether to run it again from the root, once it has changed something that siblings may use.
    fn needs_root(_whole: &Arc<Workspace>, _prefix: &RelPath) -> bool {
        true
    }

    /// The report to give, from those of the run from the root and the run in the workspace.
    fn narrow(_wide: Self::Report, own: Self::Report, _prefix: &RelPath) -> Self::Report {
        own
    }
}

/// A report as labelled lines, such as `("Moved", "2 files to src")`.
pub type Account = Vec<(&'static str, String)>;

/// What a refactoring does to the tree that it saw.
#[derive(Debug)]
pub struct Step<R> {
    pub changes: ChangeSet,
    pub findings: Vec<Finding>,
    pub report: R,
}

impl<R> From<(ChangeSet, Vec<Finding>, R)> for Step<R> {
    fn from((changes, findings, report): (ChangeSet, Vec<Finding>, R)) -> Self {
        Self { changes, findings, report }
    }
}

#[derive(Debug)]
pub struct Change {
    /// Of the pending patch and this step together, each of which has passed verification.
    pub diff: Diff,
    /// The files that this step changes, where it leaves them.
    pub touched: Vec<RelPath>,
    /// This step alone, if `diff` holds a pending patch: one was given, and the disk lacks it.
    pub last_step: Option<ChangeSet>,
    /// A sparse checkout leaves out none of the files in `diff`.
    pub is_checked_out: bool,
    /// The commands of the project's own checks, none of which the engine runs.
    pub checks: Vec<String>,
    /// This step's, sorted, the most pressing first.
    pub findings: Vec<Finding>,
    pub report: Report,
}

/// All that a refactoring says of one step.
#[derive(Debug)]
pub struct Report {
    pub title: String,
    pub account: Account,
    pub json: Value,
    pub leeway: Leeway,
}

impl Report {
    pub fn new<R: Refactoring>(options: &R, report: &R::Report, touched: usize) -> Self {
        Self {
            title: options.title(),
            account: R::account(report, touched),
            json: json!(report),
            leeway: R::leeway(report),
        }
    }
}

/// A [`Refactoring`] with its types erased.
pub trait AnyRefactoring: Debug + Send + Sync {
    fn options(&self) -> Value;
    fn may_need_types(&self) -> bool;
    fn work_for_root(&self, prefix: &RelPath) -> Option<Work>;
    fn work_held_back(&self, narrowing: &Narrowing) -> Option<Work>;
    fn change(
        &self,
        tree: &Tree,
        location: &Location,
        types: &Types,
        progress: &Progress,
    ) -> Result<Change>;
}

impl<R: Refactoring> AnyRefactoring for R {
    fn options(&self) -> Value {
        json!(self)
    }

    fn may_need_types(&self) -> bool {
        R::IS_TYPE_CHECKED
    }

    fn work_for_root(&self, prefix: &RelPath) -> Option<Work> {
        self.for_root(prefix).map(Work::refactoring)
    }

    fn work_held_back(&self, narrowing: &Narrowing) -> Option<Work> {
        self.held_back(narrowing).map(Work::refactoring)
    }

    fn change(
        &self,
        tree: &Tree,
        location: &Location,
        types: &Types,
        progress: &Progress,
    ) -> Result<Change> {
        let Tree { workspace, pending, .. } = tree;
        let step = self.run(workspace, types, progress)?;
        let Step { changes: own, mut findings, report } =
            surroundings::fit(workspace, &location.prefix, self, step, types, progress)?;

        own.files().iter().try_for_each(refuse_unmasking)?;
        findings.par_extend(own.files().par_iter().filter_map(warn_if_protected));
        let type_check = R::type_check(&report).or_else(|| {
            (R::IS_TYPE_CHECKED && is_typed(workspace, &own)).then(|| {
                progress.begin("checking types", 0);
                check_types(types, workspace, &own, &mut findings)
            })
        });

        let touched: Vec<_> =
            own.files().iter().map(|it| it.new_path().unwrap_or(it.path()).clone()).collect();
        let mut report = Report::new(self, &report, touched.len());
        report.account.extend(type_check.map(|line| ("Types", line)));
        let (changes, last_step) =
            if pending.is_empty() { (own, None) } else { (pending.then(&own), Some(own)) };
        let is_checked_out = changes.files().iter().all(|it| tree.is_checked_out(it.path()));
        progress.begin("printing the diff", 0);
        let (checks, diff) = rayon::join(
            || {
                findings.sort();
                mask_findings(workspace, &mut findings);
                checks_for(&changes, workspace)
            },
            || Diff::remembering(&changes, &location.prefix, workspace),
        );
        workspace.require_unchanged(&changes)?;
        workspace.discard(changes);
        Ok(Change { diff, touched, last_step, is_checked_out, checks, findings, report })
    }
}

/// Says how it went. The patch stands without it.
fn check_types(
    types: &Types,
    workspace: &Arc<Workspace>,
    changes: &ChangeSet,
    findings: &mut Vec<Finding>,
) -> String {
    // What the sandbox denies to this check must not count against the patch.
    let apart = Arc::new(workspace.fork());
    let checked = new_errors(types, &apart, changes);
    match apart.require_nothing_denied().and(checked) {
        Ok(checked) => {
            findings.extend_from_slice(&checked.findings);
            checked.summary()
        }
        Err(error) if matches!(error.downcast(), Some(TypesError::NotInstalled)) => {
            format!("not checked; that takes `{INSTALL_COMMAND}`")
        }
        Err(error) => format!("not checked, since {error}"),
    }
}

fn checks_for(changes: &ChangeSet, workspace: &Workspace) -> Vec<String> {
    let read = |path: &RelPath| Some(workspace.read(path).ok()?.content.to_string());
    let folders = LazyCell::new(|| {
        changes.files().iter().flat_map(|it| it.path().ancestors()).collect::<FxHashSet<_>>()
    });
    let found =
        checks::find(workspace.files(), &read, &|it| folders.contains(it.as_str()), &|_| true);
    found.checks.iter().filter(|it| !it.loads_output()).map(checks::Check::name).collect()
}

/// Warns now of what the broker would refuse later.
fn warn_if_protected(change: &FileChange) -> Option<Finding> {
    let other_path = change.new_path().filter(|new| *new != change.path());
    let kind = protected_kind(change.path()).or_else(|| protected_kind(other_path?))?;
    if let FileChange::Edit { from, before, after, .. } = change
        && (kind, other_path) == (CI, None)
        && differs_only_in_node_versions(from, before, after)
    {
        return None;
    }
    let reason = format!("The patch changes {kind}, which the broker refuses by default.");
    Some(PROTECTED.at(Place::start_of(change.path().clone()), reason))
}

/// Masking goes by a file's name, so under another the next step could read its tokens.
fn refuse_unmasking(change: &FileChange) -> Result<()> {
    match change.old_path().zip(change.new_path()) {
        Some((from, to)) if holds_tokens(from) && !holds_tokens(to) => {
            Err(UnmaskingError::Unmasking { file: from.clone() }.into())
        }
        _ => Ok(()),
    }
}
