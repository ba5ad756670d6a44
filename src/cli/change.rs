//! Runs a request that makes a patch, and prints the diff and its summary.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;

use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_base::workspace::Location;
use regraft_server::proposal::{Answer, Published};
use regraft_server::toolkit::Request;

use super::answer::{Reach, answer};
use super::args::OutputArgs;
use super::terminal::{self, Page, Reader, shell_command, style};
use super::{diff_view, json, summary};

pub fn run(location: &Location, mut request: Request, output: &OutputArgs) -> Result<()> {
    // Opened first, so that a bad folder fails before any work is done.
    let open = || output.stack.folders.open(&location.repository);
    let patches = output.emit.then(open).transpose()?;
    let on_terminal = io::stdout().is_terminal();
    let pipes_diff = !(output.json || output.stat || on_terminal);
    // Run in one package of a monorepo, the patch may also change the others, to keep them working.
    // Not if the diff is piped: `git apply` passes over the files outside its folder in silence.
    let is_here = env::current_dir().is_ok_and(|here| here == location.root);
    let reach =
        if is_here && (output.emit || !pipes_diff) { Reach::Repository } else { Reach::Workspace };
    let proof = output.proof.prove(location, &request, &output.stack, reach)?;
    if let Some(proof) = &proof {
        request.work = request.work.held_back(&proof.narrowing, location);
    }
    let answer = answer(location, request, &output.stack, patches.as_ref(), reach)?;
    let Answer::Proposal(proposal) = answer else {
        unreachable!("a refactoring answers with a proposal")
    };
    proof.iter().try_for_each(|proof| proof.require_to_cover(&proposal))?;
    let published = match &patches {
        Some(patches) => patches.publish(&proposal, output.title.as_deref())?,
        None => None,
    };
    if let Some(error) = published.as_ref().and_then(|patch| patch.not_kept.as_ref()) {
        terminal::warn(&format!("--on-patch will not find this patch: {error}"));
    }

    let mut page = Page::for_stdout();
    if output.json {
        json::document(&proposal, published.as_ref(), proof.as_ref(), &mut page);
    } else if output.stat {
        diff_view::stat(&proposal.diff, &mut page);
    } else if on_terminal {
        diff_view::full(proposal.diff.text(), &mut page);
    }
    let reader = terminal::print(if pipes_diff { proposal.diff.text() } else { page.as_str() })?;
    if output.json || reader == Reader::HungUp {
        return Ok(());
    }

    let mut page = Page::for_stderr();
    if on_terminal && !proposal.diff.is_empty() {
        page.end_line();
    }
    summary::write(&proposal, proof.as_ref(), &mut page);
    if !proposal.diff.is_empty() {
        let git_apply =
            git_apply(&location.repository) + if proposal.is_checked_out { "" } else { " --index" };
        let (advice, command) = match published {
            Some(Published { id, .. }) => {
                let chosen = patches.as_ref().zip(output.stack.folders.patch_dir.chosen());
                let patch_dir = chosen.map(|(patches, _)| patches.patch_dir.path());
                (
                    format!("{id} is in the inbox. To review it:"),
                    broker_show(&id, &location.repository, patch_dir),
                )
            }
            None if proposal.workspace != location.prefix => (
                "Nothing was written. To apply it, run it again in:".into(),
                location.repository.display().to_string(),
            ),
            None if pipes_diff => ("To apply the diff, pass it to:".into(), git_apply),
            None => {
                let command = format!("{} | {git_apply}", diff_command());
                ("Nothing was written. To apply it:".into(), command)
            }
        };
        page.plain(&advice).plain(" ").styled(style::HINT, &command).end_line();
    }
    page.print_to_stderr();
    Ok(())
}

fn broker_show(id: &PatchId, repository: &Path, patch_dir: Option<&Path>) -> String {
    let is_here = env::current_dir().is_ok_and(|here| here.starts_with(repository));
    let folders = [("--repo", (!is_here).then_some(repository)), ("--patch-dir", patch_dir)];
    let mut words = vec!["regraft".into(), "broker".into(), "show".into(), id.as_str().into()];
    for (flag, folder) in folders {
        words.extend(folder.into_iter().flat_map(|folder| [flag.into(), folder.to_string_lossy()]));
    }
    shell_command(words.iter().map(|word| &**word))
}

/// Anywhere but at the repository's root, `git apply` can pass over files in silence.
fn git_apply(repository: &Path) -> String {
    if env::current_dir().is_ok_and(|here| here == repository) {
        return "git apply".into();
    }
    shell_command(["git", "-C", &repository.to_string_lossy(), "apply"])
}

/// This run's command, made to print the diff.
fn diff_command() -> String {
    let given: Vec<_> =
        env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned()).collect();
    let (options, rest) =
        given.split_at(given.iter().position(|it| it == "--").unwrap_or(given.len()));
    let words = options.iter().filter(|word| *word != "--stat").chain(rest);
    shell_command(["regraft"].into_iter().chain(words.map(String::as_str)))
}
