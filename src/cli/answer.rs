//! Runs a request in this process, with a progress bar.

use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_server::engine::{Engine, OutOfReach};
use regraft_server::proposal::{Answer, Patches};
use regraft_server::toolkit::Request;

use super::args::StackArgs;
use super::{progress_bar, terminal};

/// How far a patch may go, if other packages would have to change too.
#[derive(Clone, Copy)]
pub enum Reach {
    Workspace,
    Repository,
}

/// Confines this process, so that from here on it writes only to the folders of `emits_to`.
pub fn answer(
    location: &Location,
    request: Request,
    stack: &StackArgs,
    emits_to: Option<&Patches>,
    reach: Reach,
) -> Result<Answer> {
    super::exhaustion::explain();
    let pending = match &stack.on_patch {
        Some(id) => stack.folders.open(&location.repository)?.pending(id)?,
        None => None,
    };
    stack.confinement.enter_as_dry_run(location, &[], emits_to)?;
    let compute = |location: Location, request, pending| {
        let engine = Engine::one_shot(location)?;
        progress_bar::watch(|progress| Answer::compute(&engine, request, pending, progress))
    };
    let (Some(wider), Reach::Repository) = (request.work.for_root(location), reach) else {
        return compute(location.clone(), request, pending);
    };
    let wider = Request { tool: request.tool, work: wider };
    match compute(location.clone(), request, pending.clone()) {
        Err(cause) if matches!(cause.downcast(), Some(OutOfReach::Siblings { .. })) => {
            terminal::warn(&format!("{cause}, so the workspace is now the repository's root"));
            compute(location.of_repository(), wider, pending)
        }
        answer => answer,
    }
}
