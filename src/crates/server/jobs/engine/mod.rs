//! Runs the engine in a child process, which keeps its cache between tasks and can be lost.

mod child;
mod deaths;
mod error;
mod process;
mod protocol;

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use regraft_base::wording::printable;
use regraft_base::workspace::{GitSettings, Location};

pub use self::child::obey_parent;
use self::deaths::{Death, Deaths};
use self::error::EngineError;
use self::process::Process;
use self::protocol::{Message, Order, Reading};
pub use self::protocol::{Output, Task, TaskText};
use crate::engine::Checkout;
use crate::proposal::Product;

/// The hidden command that the child runs.
pub const ENGINE_COMMAND: &str = "engine";
const WATCH_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub struct EngineLimits {
    pub mebibytes: u64,
    /// For each task.
    pub seconds: u64,
}

#[derive(Clone, Debug)]
pub struct EngineSettings {
    pub workspace: PathBuf,
    pub git: GitSettings,
    pub limits: EngineLimits,
    /// What may be read besides the workspace.
    pub allowed: Vec<PathBuf>,
    pub log_folders: Vec<PathBuf>,
    /// TypeScript's program.
    pub language_server: Option<PathBuf>,
    pub is_confined: bool,
}

impl EngineSettings {
    /// All that the engine reads.
    pub fn readable(&self, location: &Location) -> Vec<PathBuf> {
        [location.readable(), self.allowed.clone(), self.log_folders.clone()].concat()
    }

    fn arguments(&self) -> Vec<OsString> {
        let mebibytes = self.limits.mebibytes.to_string();
        let workspace = self.workspace.clone();
        let mut arguments =
            vec!["--workspace".into(), workspace.into(), "--max-memory".into(), mebibytes.into()];
        for (flag, paths) in [("--allow-read", &self.allowed), ("--logs", &self.log_folders)] {
            // One that has gone since the server started is no reason to fail every call.
            let present = paths.iter().filter(|path| path.exists());
            arguments.extend(present.flat_map(|path| [flag.into(), path.into()]));
        }
        let git = serde_json::to_string(&self.git).unwrap_or_default();
        arguments.extend(["--git-settings".into(), git.into()]);
        arguments.extend(
            self.language_server.iter().flat_map(|it| ["--language-server".into(), it.into()]),
        );
        arguments.extend((!self.is_confined).then(|| "--no-sandbox".into()));
        arguments
    }
}

/// Hears what the engine is doing, several times a second, and can break it off.
pub type Watcher<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

#[derive(Debug)]
pub struct EngineProcess {
    settings: EngineSettings,
    /// Started when it is needed, and again after it was lost.
    idle: Option<Process>,
}

enum Loss {
    BrokenOff,
    Types(Output),
    Died(Death),
    Failed(EngineError),
}

impl EngineProcess {
    pub fn new(settings: EngineSettings) -> Self {
        Self { settings, idle: None }
    }

    /// `None` if the watcher broke it off.
    pub fn run(
        &mut self,
        task: &TaskText,
        checkout: Option<Checkout>,
        watcher: Watcher<'_>,
    ) -> Option<Output> {
        self.order(&Order::Run { task: task.0.clone(), checkout }, watcher)
    }

    pub fn fingerprint(&mut self, watcher: Watcher<'_>) -> Option<Output> {
        self.order(&Order::Fingerprint, watcher)
    }

    /// Frees its memory. The next task starts another.
    pub fn retire(&mut self) {
        self.idle = None;
    }

    fn order(&mut self, order: &Order, watcher: Watcher<'_>) -> Option<Output> {
        let order = serde_json::to_string(order).expect("an order has only string keys");
        let mut deaths = Deaths::default();
        let error = loop {
            let was_warm = self.idle.is_some();
            match self.attempt(&order, watcher) {
                Ok(output) => return Some(output),
                Err(Loss::BrokenOff) => return None,
                Err(Loss::Types(_)) if was_warm => {
                    tracing::warn!("the language server has stopped")
                }
                Err(Loss::Types(output)) => return Some(output),
                Err(Loss::Died(death)) => {
                    tracing::warn!("an engine process died: {}", printable(&death.how));
                    if let Err(error) = deaths.add(death) {
                        break error;
                    }
                }
                // What earlier tasks left in the cache is not this one's fault.
                Err(Loss::Failed(EngineError::OutOfMemory { .. })) if was_warm => {}
                Err(Loss::Failed(error)) => break error,
            }
        };
        tracing::warn!("{}", printable(&error.to_string()));
        Some(Product::failure(error).into())
    }

    fn attempt(&mut self, order: &str, watcher: Watcher<'_>) -> Result<Output, Loss> {
        let process = self.idle.take().map_or_else(|| Process::start(&self.settings), Ok);
        let process = process.map_err(|error| Loss::Failed(EngineError::NotStarted(error)))?;
        let EngineLimits { mebibytes, seconds } = self.settings.limits;
        let start = Instant::now();
        let (mut activity, mut reading) = (String::from("starting"), Reading::default());
        process.send(order);
        loop {
            match process.receive(WATCH_EVERY) {
                Ok(Message::Done(output)) => {
                    self.idle = Some(process);
                    return Ok(output);
                }
                Ok(Message::Working { activity: doing, reading: now }) => {
                    (activity, reading) = (doing, now);
                }
                Ok(Message::LostTypes(output)) => return Err(Loss::Types(output)),
                Ok(Message::Panicked { message, files }) => {
                    return Err(Loss::Failed(EngineError::Crashed { how: message, files }));
                }
                Ok(Message::OutOfMemory { files }) => {
                    return Err(Loss::Failed(EngineError::OutOfMemory { mebibytes, files }));
                }
                Err(RecvTimeoutError::Disconnected) => {
                    let (status, last_words) = process.post_mortem();
                    return Err(Loss::Died(Death::new(status, &last_words, reading)));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            if watcher(&activity).is_break() {
                return Err(Loss::BrokenOff);
            }
            if start.elapsed().as_secs() >= seconds {
                return Err(Loss::Failed(EngineError::OutOfTime { seconds, files: reading.files }));
            }
        }
    }
}
