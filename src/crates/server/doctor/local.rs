//! What `serve` and `broker` need of this machine.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use regraft_base::wording::excerpt;
use regraft_host::child;
use regraft_host::exchange::{Folder, PatchDir, state_home};

use super::{Outcome, Problem, Report, SetUp, sandbox};
use crate::jobs::examine_store;
use crate::mcp::Token;
use crate::proposal::StateDir;

/// An `Err` is a failure.
type Check = fn(&SetUp<'_>) -> Result<Outcome, Problem>;

/// Each may rely on those before it.
const CHECKS: &[(&str, Check)] = &[
    ("git", git),
    ("workspace", workspace),
    ("patch directory", patch_directory),
    ("state directory", state_directory),
    ("job store", job_store),
    ("queue", queue),
    ("token", token),
    ("layout", sandbox::layout),
];
const LAST_CHECKS: &[(&str, Check)] = if cfg!(target_os = "linux") {
    &[
        ("Landlock", sandbox::files),
        ("seccomp", sandbox::seccomp),
        ("namespaces", sandbox::jail),
        ("eBPF", sandbox::ebpf),
        ("broker", broker),
    ]
} else {
    &[("own sandbox", sandbox::files), ("checks' sandbox", sandbox::jail), ("broker", broker)]
};

const OLDEST_GIT: (u32, u32) = (2, 31);
const GIT_PATIENCE: Duration = Duration::from_secs(10);
const MAX_QUOTED_BYTES: usize = 100;

/// Stops at the first check that fails.
pub fn examine(set_up: &SetUp<'_>, report: &mut Report<'_>) {
    for (name, check) in CHECKS.iter().chain(LAST_CHECKS) {
        match check(set_up) {
            Ok(outcome) => report(name, outcome),
            Err(problem) => return report(name, Outcome::Failed(problem)),
        }
    }
}

fn git(_: &SetUp<'_>) -> Result<Outcome, Problem> {
    let (major, minor) = OLDEST_GIT;
    let unusable = |cause| {
        Problem::new(cause, format!("Install git {major}.{minor} or later for the broker."))
    };
    let output = child::output(Command::new("git").arg("--version"), None, Some(GIT_PATIENCE))
        .map_err(|error| unusable(format!("cannot run git: {error}")))?;
    let printed = excerpt(String::from_utf8_lossy(&output.stdout).trim(), MAX_QUOTED_BYTES);
    match git_version(&printed) {
        Some(version) if version >= OLDEST_GIT => Ok(Outcome::Passed(printed)),
        Some(_) => Err(unusable(format!("{printed} is too old"))),
        None => Err(unusable(format!("git gives its version as \"{printed}\""))),
    }
}

fn git_version(printed: &str) -> Option<(u32, u32)> {
    let mut numbers = printed.strip_prefix("git version ")?.split('.').map(str::parse);
    Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
}

fn workspace(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let location = set_up.location()?;
    let root = location.root.display();
    if location.repository.join(".git").exists() {
        return Ok(Outcome::Passed(root.to_string()));
    }
    Ok(Outcome::Warning(Problem::new(
        format!("{root} is in no git repository, so no patch can be approved"),
        "Give --workspace a checkout, or run `git init` there and commit.",
    )))
}

fn patch_directory(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let patch_dir = open_patch_dir(set_up)?;
    require_writable(&patch_dir.inbox()?)?;
    Ok(Outcome::Passed(patch_dir.path().display().to_string()))
}

fn state_directory(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let state = set_up.state()?;
    require_writable(&state)?;
    Ok(Outcome::Passed(state.path().display().to_string()))
}

fn job_store(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let location = set_up.location()?;
    let state_dir = StateDir::find(&location.repository, set_up.state_dir)?;
    let store = examine_store(&state_dir, &location.root)?;
    Ok(Outcome::Passed(store.map_or_else(|| "none yet".into(), |it| it.display().to_string())))
}

fn queue(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let Some(redis) = set_up.redis else { return Ok(Outcome::Passed("the job store".into())) };
    redis.check()?;
    Ok(Outcome::Passed(format!("Redis at {redis}")))
}

fn token(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let token = match Token::from_environment()? {
        None => Token::stored(&set_up.state()?)?,
        supplied => supplied,
    };
    let none_yet = || "none yet; the server will generate one".into();
    Ok(Outcome::Passed(token.map_or_else(none_yet, |token| token.source())))
}

fn broker(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let repository = set_up.location()?.repository;
    let home = set_up.broker_dir.map(Path::to_owned).or_else(|| state_home("broker", &repository));
    // A running broker keeps its mark in place, whichever user or container it runs in.
    let was_watched = open_patch_dir(set_up)?.has_brokers_mark();
    let (cause, remedy) = match (home.is_some_and(|home| is_running(&home)), was_watched) {
        (true, true) => return Ok(Outcome::Passed("running".into())),
        (true, false) => (
            "a broker is running, but on another patch directory",
            "Give the server and the broker the same --patch-dir, or the same TMPDIR.",
        ),
        (false, true) => (
            "a broker has used the patch directory, but none is running as this user",
            "Unless it runs as another user or in a container, start it: regraft broker run",
        ),
        (false, false) => (
            "no broker is running, so patches will wait in the inbox",
            "Start one in the repository: regraft broker run",
        ),
    };
    Ok(Outcome::Warning(Problem::new(cause, remedy)))
}

/// A broker holds this lock for as long as it runs.
fn is_running(broker_home: &Path) -> bool {
    File::open(broker_home.join("run.lock"))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn open_patch_dir(set_up: &SetUp<'_>) -> Result<PatchDir, Problem> {
    Ok(PatchDir::open(&set_up.location()?.repository, set_up.patch_dir)?)
}

/// Writes a draft, which the broker ignores and which is gone again at once.
fn require_writable(folder: &Folder) -> Result<(), Problem> {
    folder.create()?;
    folder.draft(0o600, &["\n"]).map_err(|source| folder.failure(folder.path(), source))?;
    Ok(())
}
