//! Runs checks one after the other in the same copy, each within its limits.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use regraft_host::child;
use regraft_host::hiding::{Hiding, Withheld};
use regraft_host::sandbox::{
    Jail, KEEPER_COMMAND, Limit, Policy, Scratch, Terminal, Timer, Watch, exit_code,
    scrub_environment,
};
use regraft_js::tools::checks::{Check, Scripts};

use super::copy::ScratchCopy;
use super::output::{END_MARK, Output, Part};
use super::{Bench, Tell};

/// No watch mode, no colours, and no wait for a registry or for another release of a tool.
const VARIABLES: [(&str, &str); 9] = [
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
/// Its name is the end mark, and its arguments are the checks.
const DRIVER: &str = r#"for check; do /bin/sh -c "$check"; printf '\n%s%s\n' "$0" $?; done"#;

pub struct Job {
    name: String,
    script: String,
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

    fn start(&self, timer: &Timer, tell: &Tell) {
        timer.start(self.time_limit);
        tell(&self.name);
    }
}

/// `status` and `limit` are those of the process that ran them all, and count for the last.
fn ends(output: Output, status: ExitStatus, limit: Option<Limit>, hidden: Withheld) -> Vec<Ended> {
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

impl Bench<'_> {
    /// Not for a run that may read all secrets.
    fn show_live(&self, output: &Output) {
        if let Some((live, (_, values))) = self.live.zip(self.hidden.get()) {
            output.watch_through(live, values);
        }
    }

    /// In `screened`, they see only the secrets that are allowed. A limit ends them all, so there
    /// may be fewer results than `jobs`.
    pub(super) fn run_in(
        &self,
        jail: &Jail,
        policy: &Policy,
        copy: ScratchCopy,
        screened: Option<&[PathBuf]>,
        jobs: Vec<Job>,
        tell: &Tell,
    ) -> io::Result<Vec<Ended>> {
        let mut words = vec!["/bin/sh", "-c", DRIVER, END_MARK];
        words.extend(jobs.iter().map(|job| &*job.script));
        let mut launch =
            jail.prepare(policy, self.source.repository(), &words, Terminal::Withheld, self.store)?;
        let (jobs, timer) = (Arc::new(jobs), Timer::default());
        let on_start = {
            let (jobs, timer, tell) = (jobs.clone(), timer.clone(), tell.clone());
            move |number: usize| jobs[number].start(&timer, &tell)
        };
        let command = launch.command.envs(VARIABLES).stdin(Stdio::null()).process_group(0);
        let output = Output::of(command, jobs.len(), on_start.clone())?;
        if screened.is_some() {
            self.show_live(&output);
        }
        let hiding =
            Hiding::new(screened.unwrap_or_default(), self.allowed.clone(), &launch, self.store);
        let on_ready = || {
            // The jail has its own by now.
            drop(copy);
            output.start_clock();
            on_start(0);
        };
        match hiding.start(launch, timer, on_ready) {
            Ok(running) => {
                let (status, limit, hidden) = running.attend()?;
                Ok(ends(output, status, limit, hidden))
            }
            Err(error) => {
                let complaint = output.finish().remove(0).into_bytes();
                Err(io::Error::other(format!(
                    "{error}. {}",
                    String::from_utf8_lossy(&complaint).trim()
                )))
            }
        }
    }

    pub(super) fn run_unconfined(
        &self,
        copy: &ScratchCopy,
        jobs: &[Job],
        hides: bool,
        tell: &Tell,
    ) -> io::Result<Vec<Ended>> {
        let [home, temporary] = ["home", "tmp"].map(|name| copy.folder().join(name));
        fs::create_dir(&home).and_then(|()| fs::create_dir(&temporary))?;
        let (limits, mut ended) = (self.conditions.limits, Vec::new());
        for job in jobs {
            let mut keeper = child::own_command_that_outlives(KEEPER_COMMAND)?;
            keeper.arg(serde_json::to_string(&limits)?).args(["--", "/bin/sh", "-c", &job.script]);
            scrub_environment(keeper.current_dir(copy.tree()), &home);
            // The keeper ends it all when this pipe closes, even if this process is killed.
            keeper.envs(VARIABLES).env("TMPDIR", &temporary).stdin(Stdio::piped());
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
