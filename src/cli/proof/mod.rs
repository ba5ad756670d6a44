//! `--prove`.
//!
//! A proof starts sandboxes, which a confined process cannot, and leaves threads behind, which keep a
//! process from confining itself. So it runs in a child. This process then makes the proved patch
//! once more, as any dry run does.

mod account;
mod child;
mod error;

use std::env;
use std::num::NonZero;

use clap::Args;
use regraft_base::edit::Narrowing;
use regraft_base::error::Result;
use regraft_base::patch::PatchId;
use regraft_base::workspace::Location;
use regraft_checks::remake::{NotMade, Order, Rights};
use regraft_checks::{CheckReport, Conditions};
use regraft_host::sandbox::Limits;
use regraft_server::proposal::Proposal;
use regraft_server::toolkit::Request;
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::account::account;
pub use self::child::prove_for_parent;
use self::error::ProofError;
use super::answer::Reach;
use super::args::StackArgs;

/// The hidden command that leads to [`prove_for_parent`].
pub const PROVE_COMMAND: &str = "prove-for-parent";

#[derive(Debug, Args)]
#[command(next_help_heading = "Proof")]
pub struct ProofArgs {
    /// Run the project's own checks in a sandbox, without the patch and with it, and give only what passes
    #[arg(long)]
    prove: bool,
    /// Prove it with this check, such as 'npm test', instead of those that regraft finds; can be repeated
    #[arg(long, value_name = "COMMAND", value_parser = not_blank)]
    check: Vec<String>,
    /// End the proof after this long, with what has been proved by then [default: 1800]
    #[arg(long, value_name = "SECONDS")]
    prove_time_limit: Option<NonZero<u64>>,
    /// Stop each run of a check after this long [default: 600]
    #[arg(long, value_name = "SECONDS")]
    check_time_limit: Option<NonZero<u64>>,
    /// Stop a check whose processes hold more memory than this [default: 1024 a core, at least 4096, at most half of the machine's]
    #[arg(long, value_name = "MIB")]
    check_memory_limit: Option<NonZero<u64>>,
    /// Stop a check that has more processes and threads than this [default: 256 a core, at least 1024]
    #[arg(long, value_name = "COUNT")]
    check_process_limit: Option<NonZero<u64>>,
    /// Stop a check whose files take more than this [default: half of the default for memory]
    #[arg(long, value_name = "MIB")]
    check_scratch_limit: Option<NonZero<u64>>,
    /// Run the checks with no sandbox, and all your rights
    #[arg(long)]
    check_unconfined: bool,
}

fn not_blank(command: &str) -> std::result::Result<String, &'static str> {
    if command.trim().is_empty() { Err("it names no command") } else { Ok(command.to_owned()) }
}

#[derive(Deserialize, Serialize)]
struct Task {
    order: Order,
    given: Vec<String>,
    conditions: Conditions,
}

/// The `proof` of `--json`.
#[derive(Deserialize, Serialize)]
pub struct Proof {
    pub patch_id: PatchId,
    pub checks: Vec<CheckReport>,
    /// Sentences about the checks that could not run.
    pub not_run: Vec<String>,
    pub narrowing: Narrowing,
    /// How many files the whole migration would have converted.
    pub files_before: usize,
    pub is_cut_short: bool,
    pub seconds: f64,
    /// Of one run of the checks without the patch.
    pub baseline_seconds: f64,
}

impl ProofArgs {
    /// `None` if no proof is asked for, or there is no patch to prove.
    pub fn prove(
        &self,
        location: &Location,
        request: &Request,
        stack: &StackArgs,
        reach: Reach,
    ) -> Result<Option<Proof>> {
        if !self.prove && self.check.is_empty() {
            return Ok(None);
        }
        let confinement = &stack.confinement;
        let private: Vec<_> =
            confinement.broker_dir.chosen().into_iter().flat_map(std::path::absolute).collect();
        let allow_read = confinement.allow_read.given().iter().flat_map(std::path::absolute);
        let order = Order {
            workspace: location.root.clone(),
            git: location.git.clone(),
            pending: stack.pending(location)?.map(|it| it.text().to_owned()),
            steps: vec![json!(request)],
            title: None,
            may_widen: reach == Reach::Repository,
            rights: Rights {
                is_unconfined: confinement.switch.no_sandbox,
                readable: confinement.allow_read.resolved()?,
                private: private.clone(),
            },
            narrowing: Narrowing::default(),
        };
        let [time_limit, total_time_limit] =
            Conditions::time_limits(self.check_time_limit, self.prove_time_limit);
        let conditions = Conditions {
            time_limit,
            total_time_limit,
            limits: Limits::chosen(
                self.check_memory_limit,
                self.check_process_limit,
                self.check_scratch_limit,
            ),
            is_confined: !self.check_unconfined,
            allow_read: allow_read.collect(),
            private,
        };
        let ask = || {
            let mut command = regraft_host::child::own_command(PROVE_COMMAND)?;
            regraft_host::child::ask_aloud(
                command.envs(env::vars_os()),
                &Task { order, given: self.check.clone(), conditions },
            )
        };
        let reply: std::result::Result<_, NotMade> = ask().map_err(ProofError::Crashed)?;
        Ok(reply?)
    }
}

impl Proof {
    pub fn require_to_cover(&self, proposal: &Proposal) -> Result<()> {
        if proposal.diff.id() == self.patch_id { Ok(()) } else { Err(ProofError::Changed.into()) }
    }
}
