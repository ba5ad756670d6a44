//! Runs a request in this process, with a progress bar.

use regraft_base::error::Result;
use regraft_base::progress::Progress;
use regraft_base::workspace::Location;
use regraft_server::engine::{Engine, LanguageServer, OutOfReach};
use regraft_server::proposal::{Answer, Patches, Pending};
use regraft_server::toolkit::Request;

use super::args::StackArgs;
use super::{progress_bar, terminal};

/// How far a patch may go, if other packages would have to change too.
#[derive(Clone, Copy, PartialEq, Eq)]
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
    #[cfg(unix)]
    super::exhaustion::explain();
    let pending = stack.pending(location)?;
    let types = stack.confinement.enter_as_dry_run(location, &[], emits_to, &request.work)?;
    progress_bar::watch(|progress| compute(location, request, pending, reach, &types, progress))
}

pub fn compute(
    location: &Location,
    request: Request,
    pending: Option<Pending>,
    reach: Reach,
    types: &LanguageServer,
    progress: &Progress,
) -> Result<Answer> {
    let compute = |location: Location, request, pending| {
        Answer::compute(
            &Engine::one_shot(location)?.with_types(types.clone()),
            request,
            pending,
            progress,
        )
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
