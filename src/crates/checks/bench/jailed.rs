//! Runs checks in Linux's namespaces, all in one jail, where the copy has the repository's path.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use regraft_base::os;
use regraft_host::hiding::Hiding;
use regraft_host::sandbox::{Jail, Policy, Terminal, Timer};

use super::copy::ScratchCopy;
use super::output::{END_MARK, Output};
use super::run::{Ended, Job, VARIABLES, ends};
use super::{Bench, Tell};

/// Its name is the end mark, and its arguments are the checks.
const DRIVER: &str = r#"for check; do /bin/sh -c "$check"; printf '\n%s%s\n' "$0" $?; done"#;

impl Bench<'_> {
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
        let command =
            os::share_terminal(&mut launch.command, false).envs(VARIABLES).stdin(Stdio::null());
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
}
