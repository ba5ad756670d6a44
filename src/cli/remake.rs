//! The confined child that makes a patch again for a proof, with less in it.

use regraft_base::edit::Leeway;
use regraft_base::error::{ProcessError, Result};
use regraft_base::progress::Progress;
use regraft_base::workspace::Location;
use regraft_checks::remake::{Made, Order, Reply};
use regraft_host::child;
use regraft_host::exchange::secrets;
use regraft_host::sandbox::{Policy, confine};
use regraft_server::engine::{LanguageServer, Work, find_language_server};
use regraft_server::proposal::{Answer, Pending};
use regraft_server::toolkit::Request;

use super::answer::{Reach, compute};

pub fn remake_for_parent() -> Result<()> {
    child::answer(|order| Ok::<Reply, _>(remake(order).map_err(Into::into)))
}

fn remake(order: Order) -> Result<Made> {
    let Order { workspace, git, pending, steps, title, may_widen, mut rights, narrowing } = order;
    let location = Location::given(&workspace, git)?;
    rights.readable.push(location.repository.clone());
    let policy = (!rights.is_unconfined)
        .then(|| Policy::dry_run(&rights.readable, None, &secrets(&rights.private)));
    let types = LanguageServer::prepare(find_language_server(&location.root), policy.as_ref());
    policy.as_ref().map(confine).transpose()?;
    let reach = if may_widen { Reach::Repository } else { Reach::Workspace };
    let mut made = Made { patch: pending.unwrap_or_default(), leeway: Leeway::default() };
    for step in steps {
        let no_step = || ProcessError::Crashed("a step is no refactoring".into());
        let Ok(Request { tool, work: work @ Work::Refactoring(_) }) = serde_json::from_value(step)
        else {
            return Err(no_step().into());
        };
        let request = Request { tool, work: work.held_back(&narrowing, &location) };
        let answer = compute(
            &location,
            request,
            Pending::parse(made.patch),
            reach,
            &types,
            &Progress::default(),
        )?;
        let Answer::Proposal(proposal) = answer else { return Err(no_step().into()) };
        let Leeway { forms, files } = &proposal.report.leeway;
        made.leeway
            .files
            .extend(files.iter().filter_map(|it| proposal.workspace.join(it.as_str())));
        if made.leeway.forms.is_empty() {
            made.leeway.forms.clone_from(forms);
        }
        made.patch = proposal.text(title.as_deref());
    }
    Ok(made)
}
