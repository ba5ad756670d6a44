//! One run of a check, within its limits.

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, io};

use regraft_host::child;
use regraft_host::hiding::{Allowed, Hiding, Withheld};
use regraft_host::sandbox::{
    Jail, KEEPER_COMMAND, Limit, Policy, Scratch, Terminal, Watch, exit_code, scrub_environment,
};

use super::Check;
use super::copy::ScratchCopy;
use super::output::Output;
use crate::Broker;

/// No watch mode, no colours, and no wait for a registry.
const VARIABLES: [(&str, &str); 3] =
    [("CI", "true"), ("NO_COLOR", "1"), ("npm_config_update_notifier", "false")];

/// A run, with its output as it came.
pub struct Ended {
    pub status: u8,
    pub limit: Option<Limit>,
    pub time: Duration,
    pub output: Vec<u8>,
    /// The files that were hidden in the folders that it read, apart from the copy.
    pub hidden: Withheld,
}

impl Ended {
    fn new((status, limit): (ExitStatus, Option<Limit>), start: Instant, output: Output) -> Self {
        let (status, time) = (exit_code(status), start.elapsed());
        Self { status, limit, time, output: output.finish(), hidden: Withheld::default() }
    }

    pub fn passed(&self) -> bool {
        self.status == 0 && self.limit.is_none()
    }
}

impl Check {
    /// In `screened`, it sees only the secrets that are `allowed`.
    pub(super) fn run_in(
        &self,
        jail: &Jail,
        policy: &Policy,
        broker: &Broker,
        screened: &[PathBuf],
        allowed: Allowed,
    ) -> io::Result<Ended> {
        let (folder, store) = (broker.git.root(), broker.home.path());
        let mut launch = jail.prepare(policy, folder, &self.words(), Terminal::Withheld, store)?;
        let output =
            Output::of(launch.command.envs(VARIABLES).stdin(Stdio::null()).process_group(0))?;
        let hiding = Hiding::new(screened, allowed, &launch, store);
        match hiding.start(launch, Some(self.time_limit)) {
            Ok(running) => {
                let start = Instant::now();
                let (status, limit, hidden) = running.attend()?;
                Ok(Ended { hidden, ..Ended::new((status, limit), start, output) })
            }
            Err(error) => {
                let complaint = String::from_utf8_lossy(&output.finish()).trim().to_owned();
                Err(io::Error::other(format!("{error}. {complaint}")))
            }
        }
    }

    pub(super) fn run_unconfined(&self, copy: &ScratchCopy) -> io::Result<Ended> {
        let [home, temporary] = ["home", "tmp"].map(|name| copy.folder().join(name));
        fs::create_dir(&home).and_then(|()| fs::create_dir(&temporary))?;
        let mut keeper = child::own_command_that_outlives(KEEPER_COMMAND)?;
        keeper.arg(serde_json::to_string(&self.limits)?).arg("--").args(self.words());
        scrub_environment(keeper.current_dir(copy.tree()), &home);
        // The keeper ends it all when this pipe closes, even if the broker is killed.
        keeper.envs(VARIABLES).env("TMPDIR", temporary).stdin(Stdio::piped());
        let output = Output::of(&mut keeper)?;
        let scratch = Scratch::unconfined(copy.folder().to_owned());
        let (start, mut child) = (Instant::now(), keeper.spawn()?);
        drop(keeper);
        let watch = Watch { limits: self.limits, time_limit: Some(self.time_limit), scratch };
        let passed = watch.until_end_of(&mut child);
        Ok(Ended::new((child.wait()?, passed), start, output))
    }

    fn words(&self) -> [&str; 3] {
        ["/bin/sh", "-c", &self.command]
    }
}
