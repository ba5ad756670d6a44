//! `regraft worker`, and the engine process that it and a server start.

use clap::Args;
use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_host::serving::lifecycle;
use regraft_server::jobs::{self, LinkError, Workers};

use super::job_args::{EngineArgs, RedisArgs};
use super::terminal::Page;

pub const EXAMPLES: &str = "\
Example:
  regraft serve --workspace . --redis redis://queue.internal
  regraft worker --workspace /same/checkout --redis redis://queue.internal";

#[derive(Debug, Args)]
pub struct WorkerArgs {
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    redis: RedisArgs,
}

pub fn run(args: &WorkerArgs) -> Result<()> {
    super::log::start();
    let location = Location::find(&args.engine.workspace)?;
    let address = args.redis.address()?.ok_or(LinkError::Url("none was given".into()))?;
    let settings = args.engine.settings(&location.root, &location.git)?;
    let confined =
        args.engine.confinement.enter_as_server(&location, &settings, None, Some(&address))?;
    let workers = Workers::on_redis(&address, settings)?;

    let mut banner = Page::for_stderr();
    banner.line(&format!("Workspace  {}", location.root.display()));
    banner.line(&format!("Queue      Redis at {address}"));
    banner.line(&format!("Sandbox    {}", confined.layers));
    let result = lifecycle::run(
        || banner.print_to_stderr(),
        async |stop| {
            stop.requested().await;
            Ok(())
        },
    );
    workers.stop_and_wait();
    confined.outcome().and(result)
}

pub fn run_engine(args: &EngineArgs) -> Result<()> {
    jobs::obey_parent(
        &args.settings(&args.workspace, &args.git_settings.clone().unwrap_or_default())?,
    )
}
