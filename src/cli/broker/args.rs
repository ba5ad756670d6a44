//! The commands and flags under `regraft broker`.

use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use regraft_broker::{Choices, Method};

use crate::cli::args::{BrokerDirArg, PatchDirArg};
use crate::cli::confinement::SandboxSwitch;

pub const EXAMPLES: &str = "\
Examples:
  regraft broker run                           Watch the inbox, and serve the review page
  regraft broker list                          See what waits, with or without a running broker
  regraft broker show 3fa9                     An id's first digits are enough
  regraft broker approve 3fa9
  regraft broker reject 3fa9 --reason 'Keep the old name'";

const RUN_EXAMPLES: &str = "\
Environment:
  REGRAFT_FORGE_TOKEN  For pr: a token that may push and open pull requests

Examples:
  regraft broker run                           Runs the checks that it finds
  regraft broker run --check 'npm test'
  regraft broker run --deliver branch --allow '.github/scripts/**'
  regraft broker run --deliver pr --forge-url https://github.com/OWNER/NAME";

#[derive(Debug, Args)]
pub struct BrokerArgs {
    #[command(subcommand)]
    pub command: BrokerCommand,
    /// Any folder of the git checkout
    #[arg(long, global = true, value_name = "DIR", default_value = ".", help_heading = "Folders")]
    pub repo: PathBuf,
    #[command(flatten, next_help_heading = "Folders")]
    pub broker_dir: BrokerDirArg,
    #[command(flatten, next_help_heading = "Folders")]
    pub patch_dir: PatchDirArg,
}

#[derive(Debug, Subcommand)]
pub enum BrokerCommand {
    /// Watch the inbox, and serve the review page
    #[command(after_help = RUN_EXAMPLES)]
    Run(Box<RunArgs>),
    /// List the patches, those that wait first
    List {
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
    /// Show a patch: its warnings, checks, findings and changes. A change that repeats is shown once
    Show {
        /// The patch's id, or its first digits
        id: String,
        /// Leave the diff out
        #[arg(long)]
        stat: bool,
        /// Show every changed line, and all that a failed check has printed
        #[arg(long, conflicts_with = "stat")]
        all: bool,
    },
    /// Commit a patch
    Approve(DeliveryArgs),
    /// Turn a patch down
    Reject {
        /// The patch's id, or its first digits
        id: String,
        /// What is wrong with it, for the agent to read
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        reason: String,
    },
    /// Roll a delivered patch back with a new commit
    Revert(DeliveryArgs),
    /// Resume a delivery that failed, or review a stale, refused or rejected patch again
    Retry {
        /// The patch's id, or its first digits
        id: String,
    },
    /// Print the audit log, of one patch or of all
    Log {
        id: Option<String>,
        /// Print one JSON document
        #[arg(long)]
        json: bool,
    },
}

#[derive(Debug, Args)]
pub struct RunArgs {
    /// Serve the review page on this address; port 0 picks a free port
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:3101")]
    pub listen: SocketAddr,
    /// Also accept this name in the Host header; can be repeated
    #[arg(long, value_name = "NAME")]
    pub allow_host: Vec<String>,
    /// Read the settings below from this TOML file [default: broker.toml in the broker's folder]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Settings")]
    pub choices: Choices,
    #[command(flatten)]
    pub sandbox: SandboxSwitch,
}

#[derive(Debug, Args)]
pub struct DeliveryArgs {
    /// The patch's id, or its first digits
    pub id: String,
    /// Do not ask
    #[arg(long)]
    pub yes: bool,
    /// Deliver it in another way than the broker's settings say
    #[arg(long, value_name = "HOW")]
    pub deliver: Option<Method>,
}
