//! Runs checks one after the other in the same copy, each within its limits.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use regraft_host::child;
use regraft_host::hiding::Withheld;
use regraft_host::sandbox::{
    KEEPER_COMMAND, Limit, Scratch, Timer, Watch, exit_code, find_program, scrub_environment,
};
use regraft_js::tools::checks::{Check, Scripts};

use super::copy::ScratchCopy;
use super::output::{Output, Part};
use super::{Bench, Tell, links};

/// No watch mode, no colours, and no wait for a registry or for another release of a tool.
pub(super) const VARIABLES: [(&str, &str); 9] = [
    ("CI", "true"),
    ("NO_COLOR", "1"),
    ("COREPACK_ENABLE_NETWORK", "0"),
    ("NX_DAEMON", "false"),
    ("npm_config_fetch_retries", "0"),
    ("npm_config_update_notifier", "false"),
    ("pnpm_config_manage_package_manager_versions", "false"),
    ("pnpm_config_verify_deps_before_run", "false"),
    ("TURBO_TELEMETRY_DISABLED", "1"),
];

pub struct Job {
    name: String,
    pub(super) script: String,
    time_limit: Duration,
}

/// A run, with its output as it came.
pub struct Ended {
    pub status: u8,
    pub limit: Option<Limit>,
    pub time: Duration,
    pub output: Vec<u8>,
    /// The files that were hidden in the folders that it read, apart from the copy.
    pub hidden: Arc<Withheld>,
}

impl Job {
    /// The project's programs are on `PATH`, as they are for a script.
    pub fn new(check: &Check, scripts: &Scripts, time_limit: Duration) -> Self {
        let folder = format!("./{}", check.folder);
        let folder = shlex::try_quote(&folder).unwrap_or_default();
        let programs = r#"PATH="$PWD/node_modules/.bin:$OLDPWD/node_modules/.bin:$PATH""#;
        let script = format!(
            "cd {folder} || exit; export SHELL=/bin/sh {programs}; {}",
            check.command_with(scripts)
        );
        Self { name: check.name(), script, time_limit }
    }

    pub(super) fn start(&self, timer: &Timer, tell: &Tell) {
        timer.start(self.time_limit);
        tell(&self.name);
    }
}

/// `status` and `limit` are those of the process that ran them all, and count for the last.
pub(super) fn ends(
    output: Output,
    status: ExitStatus,
    limit: Option<Limit>,
    hidden: Withheld,
) -> Vec<Ended> {
    let (parts, hidden) = (output.finish(), Arc::new(hidden));
    let count = parts.len();
    let end = |(number, part): (usize, Part)| Ended {
        status: part.status.unwrap_or(exit_code(status)),
        limit: limit.filter(|_| number == count),
        time: part.time,
        hidden: hidden.clone(),
        output: part.into_bytes(),
    };
    (1..).zip(parts).map(end).collect()
}

/// Git for Windows has one, beside the folder of its `git`.
fn shell() -> io::Result<PathBuf> {
    if cfg!(unix) {
        return Ok("/bin/sh".into());
    }
    let of_git = || Some(find_program("git")?.parent()?.with_file_name("bin").join("sh.exe"));
    find_program("sh").or_else(of_git).ok_or_else(|| io::Error::other("there is no sh on PATH"))
}

impl Bench<'_> {
    /// Not for a run that may read all secrets.
    pub(super) fn show_live(&self, output: &Output) {
        if let Some((live, (_, values))) = self.live.zip(self.hidden.get()) {
            output.watch_through(live, values);
        }
    }

    /// Where the copy lies, with links to what it lacks. `launcher` is what confines a command, if anything.
    pub(super) fn run_in_place(
        &self,
        launcher: &[OsString],
        temporary: &Path,
        copy: &ScratchCopy,
        jobs: &[Job],
        hides: bool,
        tell: &Tell,
    ) -> io::Result<Vec<Ended>> {
        let home = copy.folder().join("home");
        fs::create_dir(&home).and_then(|()| fs::create_dir_all(temporary))?;
        links::add_toolchain(&home)?;
        let (limits, mut ended) = (self.conditions.limits, Vec::new());
        for job in jobs {
            let mut keeper = child::own_command_that_outlives(KEEPER_COMMAND)?;
            keeper.arg(serde_json::to_string(&limits)?).arg("--").args(launcher);
            keeper.arg(shell()?).args(["-c", &job.script]);
            scrub_environment(keeper.current_dir(copy.tree()), &home);
            // The keeper ends it all when this pipe closes, even if this process is killed.
            keeper.envs(VARIABLES).env("TMPDIR", temporary).stdin(Stdio::piped());
            let output = Output::of(&mut keeper, 1, |_| {})?;
            if hides {
                self.show_live(&output);
            }
            let (scratch, timer) =
                (Scratch::unconfined(copy.folder().to_owned()), Timer::default());
            job.start(&timer, tell);
            let mut child = keeper.spawn()?;
            drop(keeper);
            let limit = Watch { limits, timer, scratch }.until_end_of(&mut child);
            ended.extend(ends(output, child.wait()?, limit, Withheld::default()));
        }
        Ok(ended)
    }
}
