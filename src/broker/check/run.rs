//! One run of a check, within its limits.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Instant;
use std::{fs, io};

use super::copy::ScratchCopy;
use super::output::Output;
use super::{Check, Run};
use crate::child;
use crate::sandbox::{
    Jail, KEEPER_COMMAND, Policy, Scratch, Terminal, Watch, exit_code, scrub_environment,
};

/// No watch mode, no colours, and no wait for a registry.
const VARIABLES: [(&str, &str); 3] =
    [("CI", "true"), ("NO_COLOR", "1"), ("npm_config_update_notifier", "false")];

impl Check {
    pub(super) fn run_in(&self, jail: &Jail, policy: &Policy, folder: &Path) -> io::Result<Run> {
        let mut launch = jail.prepare(policy, folder, &self.words(), Terminal::Withheld)?;
        let output =
            Output::of(launch.command.envs(VARIABLES).stdin(Stdio::null()).process_group(0))?;
        match launch.spawn() {
            Ok(ready) => {
                let (child, watch) = ready.start(Some(self.time_limit))?;
                run_to_end(child, watch, output)
            }
            Err(error) => {
                let complaint = output.finish();
                Err(io::Error::other(format!(
                    "{error}. {}",
                    String::from_utf8_lossy(&complaint).trim()
                )))
            }
        }
    }

    pub(super) fn run_unconfined(&self, copy: &ScratchCopy) -> io::Result<Run> {
        let [home, temporary] = ["home", "tmp"].map(|name| copy.folder().join(name));
        fs::create_dir(&home).and_then(|()| fs::create_dir(&temporary))?;
        let mut keeper = child::own_command_that_outlives(KEEPER_COMMAND)?;
        keeper.arg(serde_json::to_string(&self.limits)?).arg("--").args(self.words());
        scrub_environment(keeper.current_dir(copy.tree()), &home);
        // The keeper ends it all when this pipe closes, even if the broker is killed.
        keeper.envs(VARIABLES).env("TMPDIR", temporary).stdin(Stdio::piped());
        let output = Output::of(&mut keeper)?;
        let scratch = Scratch::unconfined(copy.folder().to_owned());
        let child = keeper.spawn()?;
        drop(keeper);
        let watch = Watch { limits: self.limits, time_limit: Some(self.time_limit), scratch };
        run_to_end(child, watch, output)
    }

    fn words(&self) -> [&str; 3] {
        ["/bin/sh", "-c", &self.command]
    }
}

fn run_to_end(mut child: Child, watch: Watch, output: Output) -> io::Result<Run> {
    let start = Instant::now();
    let passed = watch.until_end_of(&mut child);
    let status = exit_code(child.wait()?);
    Ok(Run::new(status, passed, start.elapsed(), output.finish()))
}
