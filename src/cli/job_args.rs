//! The flags of the commands that run jobs: `serve`, `worker` and the engine's own.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, value_parser};
use regraft_base::error::Result;
use regraft_base::workspace::{GitSettings, Location};
use regraft_server::engine::find_language_server;
use regraft_server::jobs::{EngineLimits, EngineSettings, Limits, RedisAddress, Route};
use regraft_server::mcp::Pace;

use super::confinement::ConfinementArgs;

const MAX_REPLY_SECONDS: f64 = 3600.0;

#[derive(Debug, Args)]
pub struct EngineArgs {
    /// The folder that the tools read
    #[arg(long, value_name = "DIR")]
    pub workspace: PathBuf,
    /// A folder of logs that log_search reads, besides the workspace's; can be repeated
    #[arg(long, value_name = "DIR")]
    logs: Vec<PathBuf>,
    /// Fail a job whose engine process takes more memory than this
    #[arg(long, value_name = "MIB", default_value_t = regraft_base::memory::DEFAULT_MEBIBYTES, value_parser = value_parser!(u64).range(1..), help_heading = "Limits")]
    max_memory: u64,
    /// Fail a job that runs for longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 900, value_parser = value_parser!(u64).range(1..), help_heading = "Limits")]
    time_limit: u64,
    /// How a server tells its engine, which cannot ask git
    #[arg(long, hide = true, value_parser = |json: &str| serde_json::from_str::<GitSettings>(json))]
    pub git_settings: Option<GitSettings>,
    /// Likewise, since the engine cannot look outside the workspace
    #[arg(long, hide = true)]
    language_server: Option<PathBuf>,

    #[command(flatten)]
    pub confinement: ConfinementArgs,
}

impl EngineArgs {
    /// `root` is the workspace, resolved.
    pub fn settings(&self, root: &Path, git: &GitSettings) -> Result<EngineSettings> {
        let limits = EngineLimits { mebibytes: self.max_memory, seconds: self.time_limit };
        Ok(EngineSettings {
            workspace: root.to_owned(),
            git: git.clone(),
            limits,
            allowed: self.confinement.allow_read.resolved()?,
            log_folders: self
                .logs
                .iter()
                .map(|it| Ok(Location::given(it, git.clone())?.root))
                .collect::<Result<_>>()?,
            language_server: self.language_server.clone().or_else(|| find_language_server(root)),
            is_confined: !self.confinement.switch.no_sandbox,
        })
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Redis")]
pub struct RedisArgs {
    /// Pass jobs through this Redis, such as redis://127.0.0.1:6379
    #[arg(long, value_name = "URL", env = "REGRAFT_REDIS", hide_env_values = true)]
    redis: Option<String>,
    /// The queue's name in Redis; give a project's servers and workers the same one
    #[arg(long, value_name = "NAME", default_value = "default")]
    queue: String,
}

impl RedisArgs {
    pub fn address(&self) -> Result<Option<RedisAddress>> {
        let url = self.redis.as_ref().filter(|url| !url.is_empty());
        url.map(|url| RedisAddress::parse(url, &self.queue)).transpose()
    }
}

#[derive(Debug, Args)]
pub struct JobArgs {
    /// Answer with a job id if a call takes longer than this
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    reply_within: Duration,
    /// Refuse a job while this many are queued or running
    #[arg(long, value_name = "N", default_value_t = 128, value_parser = value_parser!(u16).range(1..=4096), help_heading = "Limits")]
    max_queue: u16,
    /// Refuse a new patch while this many wait for review; patches that build on each other count as one
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = value_parser!(u16).range(1..), help_heading = "Limits")]
    max_pending: u16,
    /// Refuse to build on a patch that already has this many steps
    #[arg(long, value_name = "N", default_value_t = 32, value_parser = value_parser!(u16).range(1..), help_heading = "Limits")]
    max_steps: u16,
    /// Refuse tool calls beyond this many a second, averaged over ten seconds
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..), help_heading = "Limits")]
    max_rate: u32,
    #[command(flatten)]
    redis: RedisArgs,
    /// Leave all jobs to `regraft worker`
    #[arg(long, requires = "redis", help_heading = "Redis")]
    no_worker: bool,
}

impl JobArgs {
    pub fn pace(&self) -> Pace {
        Pace { reply_within: self.reply_within, calls_per_second: self.max_rate }
    }

    pub fn limits(&self) -> Limits {
        Limits {
            open_jobs: self.max_queue.into(),
            pending_patches: self.max_pending.into(),
            stack_depth: self.max_steps.into(),
        }
    }

    pub fn route(&self) -> Result<Route> {
        let through = |address| Route::Redis { address, works_too: !self.no_worker };
        Ok(self.redis.address()?.map_or(Route::Store, through))
    }
}

fn seconds(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text.parse().ok().filter(|it| (0.0..=MAX_REPLY_SECONDS).contains(it));
    seconds.map(Duration::from_secs_f64).ok_or(format!("give 0 to {MAX_REPLY_SECONDS} seconds"))
}
