//! A server's side of the Redis queue: it keeps Redis in step with the store.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use redis::RedisResult;
use rustc_hash::FxHashMap;

use super::link::{Link, RedisAddress};
use crate::engine::Checkout;
use crate::error::jobs::JobError;
use crate::error::{Error, Result};
use crate::jobs::engine::{EngineProcess, Output};
use crate::jobs::worker::{repeat, throttled};
use crate::jobs::{JobId, Ledger};
use crate::proposal::Product;

/// Pub/Sub loses what is sent while a connection is down.
const LOOK_EVERY: Duration = Duration::from_millis(500);
const PING_EVERY: Duration = Duration::from_secs(5);

pub struct Relay {
    link: Link,
    origin: String,
    ledger: Arc<Ledger>,
    /// For fingerprints.
    engine: EngineProcess,
    /// What this process has put in Redis, and with which checkout.
    offered: FxHashMap<JobId, Arc<Checkout>>,
}

impl Relay {
    pub fn connect(
        address: &RedisAddress,
        origin: String,
        ledger: Arc<Ledger>,
        engine: EngineProcess,
    ) -> Result<Self> {
        Ok(Self {
            link: Link::open(address)?,
            origin,
            ledger,
            engine,
            offered: FxHashMap::default(),
        })
    }

    pub fn listener(&self) -> Listener {
        let address = self.link.address.clone();
        let channel = address.key(&format!("events:{}", self.origin));
        Listener { address, channel, ledger: self.ledger.clone() }
    }

    pub fn run(mut self) {
        let signal = self.ledger.signal.clone();
        repeat(&signal, || {
            let mark = signal.mark();
            let result = self.catch_up();
            if matches!(result, Err(Error::Jobs(JobError::Redis { .. }))) {
                self.ledger.set_standstill(Some("Redis does not answer"));
            }
            result.map(|()| signal.wait(mark, LOOK_EVERY))
        });
    }

    fn catch_up(&mut self) -> Result<()> {
        let open: Vec<_> = self.ledger.queued()?.into_iter().map(|job| job.id).collect();
        let ended: Vec<_> = self.offered.keys().filter(|id| !open.contains(id)).cloned().collect();
        ended.iter().try_for_each(|id| self.forget(id))?;

        let ids: Vec<_> = open.iter().map(JobId::as_str).collect();
        let (workers, standings): (usize, Vec<[String; 2]>) = self.link.call("survey", &ids)?;
        self.ledger.set_standstill((workers == 0).then_some("no worker is connected"));
        let mut to_offer = Vec::new();
        for (id, [standing, detail]) in open.into_iter().zip(standings) {
            match standing.as_str() {
                "done" => self.finish(&id, read_product(&detail))?,
                "missing" => to_offer.push((id, None)),
                "declined" => to_offer.push((id, Some(detail))),
                _ => {}
            }
        }
        if to_offer.is_empty() { Ok(()) } else { self.offer(to_offer) }
    }

    /// A job that every worker has declined gets another chance if the workspace has changed since.
    fn offer(&mut self, jobs: Vec<(JobId, Option<String>)>) -> Result<()> {
        let signal = self.ledger.signal.clone();
        let mut watcher = throttled(&signal, |_| ControlFlow::Continue(()));
        let checkout = match self.engine.fingerprint(&mut watcher) {
            Some(Output::Checkout(checkout)) => Arc::new(checkout),
            // The others get their turn in the next round.
            Some(Output::Product(failure)) => return self.finish(&jobs[0].0, *failure),
            Some(Output::OtherCheckout(_)) | None => return Ok(()),
        };
        let json = serde_json::to_string(&*checkout).expect("a checkout has only string keys");
        for (id, declined) in jobs {
            if let Some(reason) = declined.filter(|_| self.offered.get(&id) == Some(&checkout)) {
                self.finish(&id, Product::failure(JobError::OtherCheckout(reason)))?;
                continue;
            }
            let Some(task) = self.ledger.store().task(&id)? else { continue };
            self.offered.insert(id.clone(), checkout.clone());
            self.link.call::<()>("offer", &[id.as_str(), &self.origin, &task.0, &json])?;
        }
        Ok(())
    }

    fn finish(&mut self, id: &JobId, product: Product) -> Result<()> {
        self.ledger.finish(id, product)?;
        self.forget(id)
    }

    /// A worker that has the job finds it gone, and stops.
    fn forget(&mut self, id: &JobId) -> Result<()> {
        self.link.call::<()>("forget", &[id.as_str()])?;
        self.offered.remove(id);
        Ok(())
    }
}

fn read_product(json: &str) -> Product {
    serde_json::from_str(json).unwrap_or_else(|error| {
        Product::failure(Error::Crashed(format!("its worker's answer is damaged: {error}")))
    })
}

/// Hears the progress of this server's jobs, and their end.
pub struct Listener {
    address: RedisAddress,
    channel: String,
    ledger: Arc<Ledger>,
}

impl Listener {
    pub fn run(self) {
        // The relay logs an outage, and looks for itself meanwhile.
        while !self.ledger.signal.is_stopped() {
            let _ = self.listen();
            self.ledger.signal.sleep(LOOK_EVERY);
        }
    }

    fn listen(&self) -> RedisResult<()> {
        let mut connection = self.address.connect()?;
        let mut events = connection.as_pubsub();
        events.subscribe(&self.channel)?;
        events.set_read_timeout(Some(PING_EVERY))?;
        loop {
            let event: String = match events.get_message() {
                Err(error) if error.is_timeout() => {
                    events.ping::<redis::Value>()?;
                    continue;
                }
                message => message?.get_payload()?,
            };
            let (id, activity) = event.split_once(' ').unwrap_or_default();
            match JobId::parse(id) {
                Some(id) if !activity.is_empty() => self.ledger.set_activity(&id, activity),
                _ => self.ledger.signal.raise(),
            }
        }
    }
}
