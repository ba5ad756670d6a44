//! Starts and stops the threads of a server, or of a worker.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use regraft_base::error::{ProcessError, Result};
use regraft_base::threads::lock;
use regraft_host::exchange::{Folder, folder_name};

use super::engine::{EngineProcess, EngineSettings};
use super::lane::Lane;
use super::local::LocalQueue;
use super::redis::{RedisAddress, RedisQueue, Relay};
use super::signal::Signal;
use super::store::Store;
use super::worker::{self, Queue};
use super::{JobId, Ledger, Limits, Ticket};
use crate::proposal::{Digest, Patches, StateDir};

const UPKEEP_EVERY: Duration = Duration::from_secs(1);
const EXPIRE_EVERY: Duration = Duration::from_mins(10);
/// How long a worker gets to give its job back.
const STOP_TAKES: Duration = Duration::from_secs(2);

/// Which way a server's jobs go.
#[derive(Debug)]
pub enum Route {
    Store,
    Redis { address: RedisAddress, works_too: bool },
}

impl Route {
    pub fn redis(&self) -> Option<&RedisAddress> {
        match self {
            Self::Store => None,
            Self::Redis { address, .. } => Some(address),
        }
    }
}

pub enum Started {
    Done(Digest),
    Job(JobId),
}

#[derive(Debug)]
pub struct Jobs {
    pub ledger: Arc<Ledger>,
    pub workspace: PathBuf,
    lookups: Lane,
    workers: Workers,
}

impl Jobs {
    /// Takes up whatever an earlier server left open.
    pub fn start(
        settings: &EngineSettings,
        patches: Patches,
        limits: Limits,
        route: Route,
    ) -> Result<Self> {
        let (folder, path) = store_place(&patches.state_dir, &settings.workspace)?;
        folder.create()?;
        let turn_path = path.with_extension("lock");
        let turn = File::create(&turn_path).map_err(|error| folder.failure(&turn_path, error))?;
        let store = Store::open(&path)?;
        let origin = store.origin()?;
        let ledger = Arc::new(Ledger::new(store, patches, limits));
        ledger.expire()?;
        ledger.deliver_missing()?;
        let lookups = Lane::new(ledger.clone());
        lookups.resume_log_searches()?;

        let engine = || EngineProcess::new(settings.clone());
        let workers = match route {
            Route::Store => {
                let queue = LocalQueue { ledger: ledger.clone(), turn };
                Workers::run(queue, engine(), ledger.signal.clone())?
            }
            Route::Redis { address, works_too } => {
                let relay = Relay::new(&address, origin.clone(), ledger.clone(), engine());
                let listener = relay.listener();
                spawn("redis events", move || listener.run())?;
                spawn("redis relay", move || relay.run())?;
                let signal = ledger.signal.clone();
                match works_too {
                    true => {
                        let queue = RedisQueue::new(&address, Some(origin), signal.clone());
                        Workers::run(queue, engine(), signal)?
                    }
                    false => Workers { signal, ended: Mutex::new(mpsc::channel().1) },
                }
            }
        };
        for is_spare in [false, true, true, true] {
            let (lane, engine) = (lookups.clone(), engine());
            spawn("lookups", move || lane.serve(engine, is_spare))?;
        }
        let kept = ledger.clone();
        spawn("upkeep", move || keep_up(&kept))?;
        Ok(Self { ledger, workspace: settings.workspace.clone(), lookups, workers })
    }

    pub fn submit(&self, ticket: &Ticket) -> Result<JobId> {
        self.ledger.submit(ticket, None)
    }

    /// For a request that only reads. It becomes a job if it outlasts `deadline`.
    pub fn look_up(
        &self,
        ticket: &Ticket,
        deadline: Instant,
        goes_on: &mut dyn FnMut(&str) -> bool,
    ) -> Result<Started> {
        self.lookups.run(ticket, deadline, goes_on)
    }

    pub fn workers(&self) -> &Workers {
        &self.workers
    }
}

/// The workspaces of one repository share a state folder.
fn store_place(state_dir: &StateDir, workspace: &Path) -> Result<(Folder, PathBuf)> {
    let folder = state_dir.subfolder("jobs")?;
    let path = folder.path().join(folder_name(workspace)).with_extension("sqlite");
    Ok((folder, path))
}

/// The path of a store that a server could open, or `None` if there is none yet.
pub fn examine_store(state_dir: &StateDir, workspace: &Path) -> Result<Option<PathBuf>> {
    let (_, path) = store_place(state_dir, workspace)?;
    Ok(Store::examine(&path)?.then_some(path))
}

#[derive(Debug)]
pub struct Workers {
    signal: Arc<Signal>,
    ended: Mutex<mpsc::Receiver<()>>,
}

impl Workers {
    /// A worker apart from any server.
    pub fn on_redis(address: &RedisAddress, settings: EngineSettings) -> Result<Self> {
        let signal = Arc::<Signal>::default();
        let queue = RedisQueue::new(address, None, signal.clone());
        Self::run(queue, EngineProcess::new(settings), signal)
    }

    fn run(
        mut queue: impl Queue + Send + 'static,
        engine: EngineProcess,
        signal: Arc<Signal>,
    ) -> Result<Self> {
        let ((running, ended), own_signal) = (mpsc::channel(), signal.clone());
        spawn("worker", move || {
            worker::work(&mut queue, engine, &own_signal);
            drop((queue, running));
        })?;
        Ok(Self { signal, ended: Mutex::new(ended) })
    }

    /// Ends every wait. A job that is running stays open, for another worker or the next start.
    pub fn stop(&self) {
        self.signal.stop();
    }

    pub fn stop_and_wait(&self) {
        self.stop();
        let _ = lock(&self.ended).recv_timeout(STOP_TAKES);
    }
}

fn keep_up(ledger: &Ledger) {
    let mut expired = Instant::now();
    worker::repeat(&ledger.signal, || {
        ledger.signal.sleep(UPKEEP_EVERY);
        ledger.store().reattach()?;
        if expired.elapsed() >= EXPIRE_EVERY {
            expired = Instant::now();
            ledger.expire()?;
        }
        ledger.deliver_missing()
    });
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    let thread = thread::Builder::new().name(name.to_owned()).spawn(work);
    Ok(thread.map(drop).map_err(|error| ProcessError::Threads(error.to_string()))?)
}
