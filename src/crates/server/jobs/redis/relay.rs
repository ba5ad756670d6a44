//! A server's side of the Redis queue: it keeps Redis in step with the store.

use std::iter;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use redis::RedisResult;
use regraft_base::error::{ProcessError, Result, UserError};

use super::error::LinkError;
use super::link::{Link, RedisAddress};
use crate::jobs::engine::{EngineProcess, Output};
use crate::jobs::worker::{repeat, throttled};
use crate::jobs::{JobId, Ledger};
use crate::proposal::Product;

/// Pub/Sub loses what is sent while a connection is down.
const LOOK_EVERY: Duration = Duration::from_millis(500);
const MAX_OFFERS: u32 = 8;
const PING_EVERY: Duration = Duration::from_secs(5);

/// Why no worker's answer holds for the server's workspace.
#[derive(Debug, thiserror::Error)]
enum CheckoutError {
    #[error("no worker has this server's checkout: {0}")]
    Differs(String),
    #[error("the workspace changed each time that a worker had run the job")]
    Restless,
}

impl UserError for CheckoutError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::Differs(_) => {
                "No patch was made. Ask a person to give a worker the same files and the same \
                 release of regraft, then call again."
            }
            Self::Restless => {
                "No patch was made. Call again once nothing writes to the workspace, or ask a \
                 person to have git ignore the files that keep changing."
            }
        };
        remedy.into()
    }
}

pub struct Relay {
    link: Link,
    origin: String,
    ledger: Arc<Ledger>,
    /// Only to take the workspace's fingerprint.
    engine: EngineProcess,
}

impl Relay {
    pub fn new(
        address: &RedisAddress,
        origin: String,
        ledger: Arc<Ledger>,
        engine: EngineProcess,
    ) -> Self {
        Self { link: Link::new(address), origin, ledger, engine }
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
            if let Err(error) = &result
                && let Some(LinkError::Failed { fault, .. }) = error.downcast()
            {
                self.ledger.set_standstill(Some(fault.cause()));
            }
            result.map(|()| signal.wait(mark, LOOK_EVERY))
        });
    }

    fn catch_up(&mut self) -> Result<()> {
        let open: Vec<_> = self.ledger.queued()?.into_iter().map(|job| job.id).collect();
        let arguments = iter::once(self.origin.as_str()).chain(open.iter().map(JobId::as_str));
        let (workers, standings): (usize, Vec<(String, String, String, u32)>) =
            self.link.call("survey", &arguments.collect::<Vec<_>>())?;
        let mut unsettled = Vec::new();
        for (id, (standing, detail, checkout, offers)) in open.into_iter().zip(standings) {
            let product = match standing.as_str() {
                "done" => Some(read_product(&detail)),
                "declined" => Some(Product::failure(CheckoutError::Differs(detail))),
                "missing" => None,
                _ => continue,
            };
            match product {
                Some(product) if checkout.is_empty() => self.finish(&id, product)?,
                product => unsettled.push(Unsettled { id, product, checkout, offers }),
            }
        }
        if !unsettled.is_empty() {
            self.settle(unsettled)?;
        }
        self.ledger.set_standstill((workers == 0).then_some("no worker is connected"));
        Ok(())
    }

    /// An answer holds only if the workspace is still as it was offered. The rest is offered now.
    fn settle(&mut self, jobs: Vec<Unsettled>) -> Result<()> {
        let signal = self.ledger.signal.clone();
        let mut watcher = throttled(&signal, |_| ControlFlow::Continue(()));
        let checkout = match self.engine.fingerprint(&mut watcher) {
            Some(Output::Checkout(checkout)) => checkout,
            // The fingerprint failed. That ends the first job, and the others try again.
            Some(Output::Product(failure)) => return self.finish(&jobs[0].id, *failure),
            Some(Output::OtherCheckout(_)) | None => return Ok(()),
        };
        let now = serde_json::to_string(&checkout).expect("a checkout has only string keys");
        for Unsettled { id, product, checkout, offers } in jobs {
            if checkout == now
                && let Some(product) = product
            {
                self.finish(&id, product)?;
            } else if offers >= MAX_OFFERS {
                self.finish(&id, Product::failure(CheckoutError::Restless))?;
            } else {
                let Some(task) = self.ledger.store().task(&id)? else { continue };
                self.link.call::<()>("offer", &[id.as_str(), &self.origin, &task.0, &now])?;
            }
        }
        Ok(())
    }

    fn finish(&mut self, id: &JobId, product: Product) -> Result<()> {
        self.ledger.finish(id, product)?;
        self.link.call("forget", &[id.as_str(), &self.origin])
    }
}

/// A job that Redis lacks, or whose answer holds only if the workspace still matches `checkout`.
struct Unsettled {
    id: JobId,
    product: Option<Product>,
    /// As JSON.
    checkout: String,
    offers: u32,
}

fn read_product(json: &str) -> Product {
    serde_json::from_str(json).unwrap_or_else(|error| {
        Product::failure(ProcessError::Crashed(format!("its worker's answer is damaged: {error}")))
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
