//! Verifies a result in a child process, since parsing it may crash, hang or exhaust memory.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use rayon::prelude::*;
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
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::shapes::{self, Edited};
use super::stale::StaleFiles;
use super::{Code, Stop, weakening};
use crate::Broker;
use crate::check::WEAKENS_CHECK;
use crate::git::{Entry, Git, Snapshot};
use crate::record::{Content, Warning};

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
    /// Those that were committed since the patch was first validated. Its maker never saw them, so
    /// a mere suspicion in one refuses it.
    pub latecomers: Vec<RelPath>,
}

#[derive(Deserialize, Serialize)]
struct Step {
    from: Option<RelPath>,
    to: Option<RelPath>,
    /// `None` if the bytes stay as they are.
    text: Option<TextId>,
}

/// A place among the texts that go with a task.
pub type TextId = usize;

#[derive(Default)]
pub struct Texts<'a>(Vec<&'a [u8]>);

impl<'a> Texts<'a> {
    pub fn add(&mut self, text: &'a [u8]) -> TextId {
        self.0.push(text);
        self.0.len() - 1
    }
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
    Ok(answer(broker, content, watched, Shapes::Unwanted, head)?.doubts)
}

/// As [`in_child`], and gives `content` its shapes.
pub fn with_shapes(
    broker: &Broker,
    content: &mut Content,
    watched: Watched,
    head: &Snapshot,
) -> std::result::Result<Vec<Warning>, Stop> {
    let Answer { doubts, shapes, .. } = answer(broker, content, watched, Shapes::Wanted, head)?;
    content.shapes = shapes;
    Ok(doubts)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shapes {
    Wanted,
    Unwanted,
}

fn answer(
    Broker { git, settings, .. }: &Broker,
    content: &Content,
    watched: Watched,
    shapes: Shapes,
    head: &Snapshot,
) -> std::result::Result<Answer, Stop> {
    let (mut texts, mut patch, mut to_group) = (Texts::default(), Vec::new(), Vec::new());
    for change in &content.changes {
        let [from, to] = [&change.old, &change.new].map(|side| Some(side.as_ref()?.path.clone()));
        let text = change.alters_bytes().then(|| texts.add(content.texts(change)[1]));
        patch.push(Step { from, to, text });
        if shapes == Shapes::Wanted {
            to_group.push(text.and_then(|after| Edited::of(change, content, after, &mut texts)));
        }
    }
    let committed = committed_texts(git, head)?;
    let task = Task {
        repository: git.root().to_owned(),
        git: GitSettings::of(git.root()),
        private: settings.private.clone(),
        to_commit: steps_to_commit(head, &committed, &mut texts),
        patch,
        watched,
        to_group,
    };
    let answer = ask_child(&task, &texts).map_err(|error| {
        Code::Unverified.because(format!("The check of its result did not finish: {error}."))
    })?;
    StaleFiles::of_uncommitted(&answer.needed).require_none()?;
    if answer.errors.is_empty() {
        return Ok(answer);
    }
    let note = if task.to_commit.is_empty() { "" } else { " Uncommitted files do not count." };
    Err(Code::Unverified.because(format!("It adds errors: {}.{note}", list(&answer.errors))).into())
}

/// Each file that differs from the commit, with its entry there.
fn uncommitted(head: &Snapshot) -> impl Iterator<Item = (&RelPath, Option<&Entry>)> {
    let paths = head.uncommitted.iter().filter(|path| !path.is_installed());
    paths.map(|path| (path, head.files.get(path))).filter(|it| it.1.is_none_or(Entry::is_regular))
}

/// Of the uncommitted files, by their hashes.
fn committed_texts(git: &Git, head: &Snapshot) -> Result<FxHashMap<String, Vec<u8>>> {
    git.read_blobs(&uncommitted(head).filter_map(|it| Some(&*it.1?.blob)).collect::<Vec<_>>())
}

fn steps_to_commit<'a>(
    head: &Snapshot,
    committed: &'a FxHashMap<String, Vec<u8>>,
    texts: &mut Texts<'a>,
) -> Vec<Step> {
    let step = |(path, entry): (&RelPath, Option<&Entry>)| match entry {
        Some(entry) => {
            let bytes = &committed[&entry.blob];
            let bytes = if bytes.len() as u64 > MAX_FILE_BYTES { &[] } else { &bytes[..] };
            Step { from: None, to: Some(path.clone()), text: Some(texts.add(bytes)) }
        }
        None => Step { from: Some(path.clone()), to: None, text: None },
    };
    uncommitted(head).map(step).collect()
}

fn ask_child(task: &Task, texts: &Texts<'_>) -> io::Result<Answer> {
    let mut command = child::own_command(VERIFY_COMMAND)?;
    memory::limit(&mut command, memory::DEFAULT_MEBIBYTES);
    // They say where the user's secrets are.
    command.envs(env::vars_os().filter(|(name, _)| name == "HOME" || name == "XDG_STATE_HOME"));
    child::ask_about(&mut command, task, &texts.0, TIME_LIMIT)
}

/// The child's side: a task on stdin, and its faults on stdout.
pub fn verify_for_parent() -> Result<()> {
    child::answer_about(|task: Task, texts| {
        confine(&Policy::dry_run(
            std::slice::from_ref(&task.repository),
            None,
            &secrets(&task.private),
        ))?;
        parser_pool()?.install(|| carry_out(task, &texts))
    })
}

fn carry_out(task: Task, texts: &[Arc<str>]) -> Result<Answer> {
    let checkout = Arc::new(Workspace::list(&Location::given(&task.repository, task.git)?, None)?);
    let mut answer =
        Answer { needed: still_loaded(&checkout, &task.watched.left_out), ..Answer::default() };
    let commit = checkout.fork().after(&change_set(task.to_commit, texts, |_| "".into()));
    drop(checkout);
    let text_of =
        |path: &RelPath| commit.read(path).map(|it| it.content.clone()).unwrap_or_default();
    let changes = change_set(task.patch, texts, text_of);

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
        answer.shapes = shapes::of(&task.to_group, texts, &commit, &changes);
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

fn change_set(
    steps: Vec<Step>,
    texts: &[Arc<str>],
    text_of: impl Fn(&RelPath) -> Arc<str> + Sync,
) -> ChangeSet {
    let changes =
        steps.into_par_iter().filter_map(|Step { from, to, text }| match (from, to, text) {
            (None, Some(path), text) => {
                Some(FileChange::Create { path, text: texts[text?].clone() })
            }
            (Some(path), None, _) => {
                Some(FileChange::Delete { text: text_of(&path), path, executable: false })
            }
            (Some(from), Some(to), Some(after)) => {
                let (before, after) = (text_of(&from), texts[after].clone());
                Some(FileChange::Edit { from, to, before, after, executable: false })
            }
            (Some(from), Some(to), None) if from != to => Some(FileChange::Rename { from, to }),
            _ => None,
        });
    ChangeSet::new(changes.collect())
}
