//! Verifies a result in a child process, since parsing it may crash, hang or exhaust memory.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_base::error::Result;
use regraft_base::memory;
use regraft_base::progress::Progress;
use regraft_base::threads::parser_pool;
use regraft_base::wording::list;
use regraft_base::workspace::{GitSettings, Location, MAX_FILE_BYTES, Workspace};
use regraft_host::child;
use regraft_host::exchange::secrets;
use regraft_host::sandbox::{Policy, confine};
use regraft_js::shapes::Occurrence;
use regraft_js::symbols::dependents::broken_dependents;
use regraft_js::symbols::files::Files;
use regraft_js::symbols::interface::may_concern_others;
use regraft_js::symbols::latecomers::misfits;
use regraft_js::syntax::Language;
use regraft_js::verify::{Fault, Stricter, Verifier};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::shapes::{self, Edited};
use super::stale::StaleFiles;
use super::{Code, Stop, weakening};
use crate::Broker;
use crate::check::WEAKENS_CHECK;
use crate::git::{Git, Snapshot};
use crate::record::{Change, Content, Warning};

/// The hidden command that the child runs.
pub const VERIFY_COMMAND: &str = "verify-for-broker";
/// The code of a warning that is about the patch alone, whatever is committed later.
pub const UNKNOWN_NAME: &str = "unknown-name";
const TIME_LIMIT: Duration = Duration::from_secs(300);

#[derive(Deserialize, Serialize)]
struct Task {
    repository: PathBuf,
    git: GitSettings,
    private: Vec<PathBuf>,
    /// Leads from the checkout back to the commit, so that uncommitted work does not count.
    to_commit: Vec<Step>,
    patch: Vec<Step>,
    watched: Watched,
    to_group: Vec<Option<Edited>>,
}

/// Files that the patch does not change, and that need a closer look.
#[derive(Default, Deserialize, Serialize)]
pub struct Watched {
    /// Untracked files whose part of the patch is left out.
    pub left_out: Vec<RelPath>,
    /// Those that were committed since the patch was first validated.
    pub latecomers: Vec<RelPath>,
}

#[derive(Deserialize, Serialize)]
struct Step {
    from: Option<RelPath>,
    to: Option<RelPath>,
    /// `None` if the bytes stay as they are, or go.
    text: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
struct Answer {
    errors: Vec<String>,
    doubts: Vec<Warning>,
    /// Those of `left_out` that the project loads, and that are therefore no scratch files.
    needed: Vec<RelPath>,
    shapes: Vec<Vec<Occurrence>>,
}

/// Returns a warning for each import that only a bundler, a host or an install can make right.
pub fn in_child(
    broker: &Broker,
    content: &Content,
    watched: Watched,
    head: &Snapshot,
) -> std::result::Result<Vec<Warning>, Stop> {
    Ok(answer(broker, content, watched, Vec::new(), head)?.doubts)
}

/// As [`in_child`], and gives `content` its shapes.
pub fn with_shapes(
    broker: &Broker,
    content: &mut Content,
    watched: Watched,
    head: &Snapshot,
) -> std::result::Result<Vec<Warning>, Stop> {
    let to_group = content.changes.iter().map(|it| Edited::of(it, content)).collect();
    let Answer { doubts, shapes, .. } = answer(broker, content, watched, to_group, head)?;
    content.shapes = shapes;
    Ok(doubts)
}

fn answer(
    Broker { git, settings, .. }: &Broker,
    content: &Content,
    watched: Watched,
    to_group: Vec<Option<Edited>>,
    head: &Snapshot,
) -> std::result::Result<Answer, Stop> {
    let step = |change: &Change| Step {
        from: change.old.as_ref().map(|old| old.path.clone()),
        to: change.new.as_ref().map(|new| new.path.clone()),
        text: change
            .alters_bytes()
            .then(|| String::from_utf8_lossy(content.texts(change)[1]).into()),
    };
    let task = Task {
        repository: git.root().to_owned(),
        git: GitSettings::of(git.root()),
        private: settings.private.clone(),
        to_commit: steps_to_commit(git, head)?,
        patch: content.changes.iter().map(step).collect(),
        watched,
        to_group,
    };
    let answer = ask_child(&task).map_err(|error| {
        Code::Unverified.because(format!("The check of its result did not finish: {error}."))
    })?;
    StaleFiles::of_uncommitted(&answer.needed).require_none()?;
    if answer.errors.is_empty() {
        return Ok(answer);
    }
    let note = if task.to_commit.is_empty() { "" } else { " Uncommitted files do not count." };
    Err(Code::Unverified.because(format!("It adds errors: {}.{note}", list(&answer.errors))).into())
}

fn steps_to_commit(git: &Git, head: &Snapshot) -> Result<Vec<Step>> {
    let paths = head.uncommitted.iter().filter(|path| !path.is_installed());
    let (tracked, untracked): (Vec<_>, Vec<_>) =
        paths.partition(|path| head.files.contains_key(*path));
    let tracked: Vec<_> =
        tracked.into_iter().filter(|path| head.files[*path].is_regular()).collect();
    let blobs: Vec<_> = tracked.iter().map(|path| head.files[*path].blob.as_str()).collect();
    let blobs = git.read_blobs(&blobs)?;

    let restored = tracked.into_iter().map(|path| {
        let bytes = &blobs[&head.files[path].blob];
        let bytes = if bytes.len() as u64 > MAX_FILE_BYTES { &[] } else { &bytes[..] };
        Step {
            from: None,
            to: Some(path.clone()),
            text: Some(String::from_utf8_lossy(bytes).into()),
        }
    });
    let removed =
        untracked.into_iter().map(|path| Step { from: Some(path.clone()), to: None, text: None });
    Ok(restored.chain(removed).collect())
}

fn ask_child(task: &Task) -> io::Result<Answer> {
    let mut command = child::own_command(VERIFY_COMMAND)?;
    memory::limit(&mut command, memory::DEFAULT_MEBIBYTES);
    // They say where the user's secrets are.
    command.envs(env::vars_os().filter(|(name, _)| name == "HOME" || name == "XDG_STATE_HOME"));
    child::ask(&mut command, task, TIME_LIMIT)
}

/// The child's side: a task on stdin, and its faults on stdout.
pub fn verify_for_parent() -> Result<()> {
    child::answer(|task: Task| {
        confine(&Policy::dry_run(
            std::slice::from_ref(&task.repository),
            None,
            &secrets(&task.private),
        ))?;
        parser_pool()?.install(|| carry_out(task))
    })
}

fn carry_out(task: Task) -> Result<Answer> {
    let checkout = Arc::new(Workspace::list(&Location::given(&task.repository, task.git)?, None)?);
    let mut answer =
        Answer { needed: still_loaded(&checkout, &task.watched.left_out), ..Answer::default() };
    let commit = checkout.fork().after(&change_set(task.to_commit, |_| "".into()));
    let text_of =
        |path: &RelPath| commit.read(path).map(|it| it.content.clone()).unwrap_or_default();
    let changes = change_set(task.patch, text_of);

    let mut faults =
        Verifier::new(&commit).check(&changes, Stricter::FREEHAND, &Progress::default());
    let known: FxHashSet<_> = faults.iter().filter(|it| !it.is_doubt).map(|it| &it.file).collect();
    let dependents =
        broken_dependents(&commit.with_submodules(), &changes, |it| !known.contains(it));
    faults.extend(dependents);
    let mut latecomers = task.watched.latecomers;
    latecomers.retain(|path| !faults.iter().any(|it| !it.is_doubt && it.file == *path));
    faults.extend(misfits(&commit, &changes, &latecomers));
    for fault in &faults {
        // Tests keep broken files on purpose.
        if fault.is_doubt || fault.file.parent().as_str().contains("fixture") {
            let message = fault.message.trim_end_matches('.');
            let text = format!("As it stands, Node may fail on it: {message}.");
            let code = if fault.is_about_an_unknown_name() { UNKNOWN_NAME } else { "unverified" };
            answer.doubts.push(Warning::new(code, &fault.file, text));
        } else {
            answer.errors.push(describe(fault));
        }
    }
    let weakened = weakening::of(&commit, &changes);
    answer
        .doubts
        .extend(weakened.into_iter().map(|(file, how)| Warning::new(WEAKENS_CHECK, &file, how)));
    if let Some(path) = commit.first_not_fetched(|path| Language::of(path).is_some())
        && may_concern_others(&changes)
    {
        answer.errors.push(format!(
            "{path}: it may use what changes, and git has not fetched it, as `git backfill` would"
        ));
    }
    if answer.errors.is_empty() {
        answer.shapes = shapes::of(&task.to_group, &commit, &changes);
    }
    Ok(answer)
}

/// Those of `scripts` that some other file loads.
fn still_loaded(checkout: &Arc<Workspace>, scripts: &[RelPath]) -> Vec<RelPath> {
    if scripts.is_empty() {
        return Vec::new();
    }
    let (files, all) = (Files::new(checkout), FxHashSet::from_iter(scripts));
    let is_loaded = |targets: &FxHashSet<&RelPath>| {
        files.importing(targets, |_| true).into_iter().any(|file| !all.contains(files.path(file)))
    };
    if !is_loaded(&all) {
        return Vec::new();
    }
    scripts.iter().filter(|path| is_loaded(&FxHashSet::from_iter([*path]))).cloned().collect()
}

fn describe(fault: &Fault) -> String {
    let line = fault.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}", fault.file, fault.message.trim_end_matches('.'))
}

fn change_set(steps: Vec<Step>, text_of: impl Fn(&RelPath) -> Arc<str>) -> ChangeSet {
    let changes = steps.into_iter().filter_map(|Step { from, to, text }| match (from, to, text) {
        (None, Some(path), text) => Some(FileChange::Create { path, text: text?.into() }),
        (Some(path), None, _) => {
            Some(FileChange::Delete { text: text_of(&path), path, executable: false })
        }
        (Some(from), Some(to), Some(after)) => {
            let (before, after) = (text_of(&from), after.into());
            Some(FileChange::Edit { from, to, before, after, executable: false })
        }
        (Some(from), Some(to), None) if from != to => Some(FileChange::Rename { from, to }),
        _ => None,
    });
    ChangeSet::new(changes.collect())
}
