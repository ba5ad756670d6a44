//! `regraft migrate`.

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;

use super::args::MigrateArgs;
use super::terminal::{self, Page, Reader, shell_command, style};
use super::{diff_view, json, progress_bar, summary};
use crate::engine::{MigrateOptions, Request};
use crate::error::Result;
use crate::exchange::PatchDir;
use crate::proposal::{Proposal, Published};
use crate::workspace::Location;

pub fn run(args: &MigrateArgs) -> Result<()> {
    let request = Request::Migrate(MigrateOptions {
        only: args.only.clone(),
        target_node: args.target_node.as_deref().map(str::parse).transpose()?,
        esm_only: args.esm_only,
    });
    let output = &args.output;
    let location = Location::find(&args.dir)?;
    let open_patch_dir = || PatchDir::open(&location.repository, output.patch_dir.chosen());
    let patch_dir = output.emit.then(open_patch_dir).transpose()?;

    let proposal = progress_bar::watch(|progress| Proposal::compute(&location, request, progress))?;
    let published = match &patch_dir {
        Some(patch_dir) => proposal.publish(patch_dir, None)?,
        None => None,
    };

    let on_terminal = io::stdout().is_terminal();
    let mut page = Page::for_stdout();
    if output.json {
        json::document(&proposal, published.as_ref(), &mut page);
    } else if output.stat {
        diff_view::stat(&proposal.diff, &mut page);
    } else if on_terminal {
        diff_view::full(proposal.diff.text(), &mut page);
    }
    let pipes_diff = !(output.json || output.stat || on_terminal);
    let reader = terminal::print(if pipes_diff { proposal.diff.text() } else { page.as_str() })?;
    if output.json || reader == Reader::HungUp {
        return Ok(());
    }

    let mut page = Page::for_stderr();
    if on_terminal && !proposal.diff.is_empty() {
        page.end_line();
    }
    summary::write(&proposal, &mut page);
    if !proposal.diff.is_empty() {
        let git_apply = git_apply(&location.repository);
        let (advice, command) = match published {
            Some(Published { id, path }) => {
                let file = shell_command([&*path.to_string_lossy()]);
                (format!("{id} is in the inbox. To apply it:"), format!("{git_apply} {file}"))
            }
            None if pipes_diff => ("To apply the diff, pass it to:".into(), git_apply),
            None => {
                let command = format!("{} | {git_apply}", diff_command(args));
                ("Nothing was written. To apply it:".into(), command)
            }
        };
        page.plain(&advice).plain(" ").styled(style::HINT, &command).end_line();
    }
    page.print_to_stderr();
    Ok(())
}

/// Anywhere but at the repository's root, `git apply` can pass over files in silence.
fn git_apply(repository: &Path) -> String {
    if env::current_dir().is_ok_and(|here| here == repository) {
        return "git apply".into();
    }
    shell_command(["git", "-C", &repository.to_string_lossy(), "apply"])
}

/// The command that prints this run's diff.
fn diff_command(args: &MigrateArgs) -> String {
    let dir = args.dir.to_string_lossy();
    let mut words = vec!["regraft", "migrate", &dir];
    words.extend(args.only.iter().flat_map(|path| ["--only", path]));
    words.extend(args.target_node.iter().flat_map(|version| ["--target-node", version]));
    words.extend(args.esm_only.then_some("--esm-only"));
    shell_command(words)
}
