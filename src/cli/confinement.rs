//! The flags of regraft's own sandbox, and its entry.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use clap::Args;
use regraft_base::error::{Error, Result};
use regraft_base::real_path::RealPath;
use regraft_base::workspace::Location;
use regraft_host::exchange::secrets;
use regraft_host::sandbox::{Anchors, Layers, Policy, SandboxError, Secrets, confine};
use regraft_host::serving::lifecycle;
use regraft_server::engine::{LanguageServer, Work, find_language_server};
use regraft_server::jobs::{EngineSettings, RedisAddress};
use regraft_server::proposal::Patches;

use super::args::BrokerDirArg;

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(Debug, Args)]
#[command(next_help_heading = "Sandbox")]
pub struct ConfinementArgs {
    #[command(flatten)]
    pub switch: SandboxSwitch,
    #[command(flatten)]
    pub allow_read: AllowReadArg,
    #[command(flatten)]
    pub broker_dir: BrokerDirArg,
}

#[derive(Debug, Args)]
pub struct SandboxSwitch {
    /// Fail if regraft cannot confine itself on this machine
    #[arg(long, help_heading = "Sandbox")]
    require_sandbox: bool,
    /// Do not confine regraft
    #[arg(long, conflicts_with = "require_sandbox", help_heading = "Sandbox")]
    pub no_sandbox: bool,
}

impl SandboxSwitch {
    pub fn enter(&self, confine: impl FnOnce() -> Result<Layers>) -> Result<Layers> {
        if self.no_sandbox {
            return Ok(Layers::none("--no-sandbox"));
        }
        let layers = confine()?;
        if self.require_sandbox {
            layers.require_all()?;
        }
        Ok(layers)
    }

    pub fn as_flag(&self) -> Option<&'static str> {
        let flags =
            [(self.require_sandbox, "--require-sandbox"), (self.no_sandbox, "--no-sandbox")];
        flags.into_iter().find_map(|(is_given, flag)| is_given.then_some(flag))
    }
}

#[derive(Debug, Args)]
pub struct AllowReadArg {
    /// Also allow reading this, such as a monorepo's root or a package store; can be repeated
    #[arg(long, value_name = "DIR", help_heading = "Sandbox")]
    allow_read: Vec<PathBuf>,
}

impl AllowReadArg {
    pub fn given(&self) -> &[PathBuf] {
        &self.allow_read
    }

    pub fn resolved(&self) -> Result<Vec<PathBuf>> {
        regraft_host::sandbox::resolve_allowed(&self.allow_read)
    }
}

impl ConfinementArgs {
    /// Must come before any thread starts.
    fn enter(&self, policy: impl FnOnce(&Secrets) -> Result<Policy>) -> Result<Layers> {
        self.switch.enter(|| confine(&policy(&secrets(self.broker_dir.chosen()))?))
    }

    /// From here on, this process writes only to the folders of `emits_to`.
    pub fn enter_as_dry_run(
        &self,
        location: &Location,
        named: &[PathBuf],
        emits_to: Option<&Patches>,
        work: &Work,
    ) -> Result<LanguageServer> {
        let storage = emits_to.map(Patches::storage).transpose()?;
        let mut readable = self.allow_read.resolved()?;
        // A pipe has no real path, and needs no right.
        readable.extend(named.iter().chain([&location.repository]).flat_map(|it| it.real()));
        let policy =
            Policy::dry_run(&readable, storage.as_ref(), &secrets(self.broker_dir.chosen()));
        let types = work.may_need_types().then(|| {
            LanguageServer::prepare(
                find_language_server(&location.root),
                (!self.switch.no_sandbox).then_some(&policy),
            )
        });
        self.enter(|_| Ok(policy))?;
        Ok(types.unwrap_or_default())
    }

    /// For `serve`, and for `worker`, which has no `patches`.
    pub fn enter_as_server(
        &self,
        location: &Location,
        settings: &EngineSettings,
        patches: Option<&Patches>,
        redis: Option<&RedisAddress>,
    ) -> Result<Confined> {
        let tried_redis = redis.map(RedisAddress::check).transpose();
        let storage = patches.map(Patches::storage).transpose()?;
        let stored =
            storage.iter().flat_map(|it| [&it.inbox, &it.verdicts].into_iter().chain(&it.state));
        let anchors = Anchors::hold(stored.chain([&location.root]).cloned());
        let (readable, redis) = (settings.readable(location), redis.and_then(RedisAddress::peer));
        let layers = self.enter(|secrets| {
            let policy = Policy::server(&readable, storage.as_ref(), redis, secrets)?;
            Ok(policy.also_starting(settings.language_server.as_deref()))
        })?;
        tried_redis?;
        let (report, failure) = mpsc::channel();
        if cfg!(target_os = "linux") && layers.files.is_on() {
            let watch = move || {
                let _ = report.send(await_replacement(&anchors));
                lifecycle::request_stop();
            };
            thread::Builder::new().spawn(watch).map_err(SandboxError::Start)?;
        }
        Ok(Confined { layers, failure })
    }
}

/// A server in its sandbox, which shuts it down once a folder that it needs is replaced.
pub struct Confined {
    pub layers: Layers,
    failure: Receiver<Error>,
}

impl Confined {
    /// Fails if that is why the server ended.
    pub fn outcome(self) -> Result<()> {
        self.failure.try_recv().map_or(Ok(()), Err)
    }
}

fn await_replacement(anchors: &Anchors) -> Error {
    loop {
        thread::sleep(LOOK_EVERY);
        if let Err(error) = anchors.require_in_place() {
            return error;
        }
    }
}
