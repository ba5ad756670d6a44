//! A worker's side of the Redis queue.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use redis::streams::StreamReadReply;
use regraft_base::error::Result;

use super::link::{Link, RedisAddress};
use crate::jobs::JobId;
use crate::jobs::engine::TaskText;
use crate::jobs::id::random_digits;
use crate::jobs::signal::Signal;
use crate::jobs::worker::{Claim, Queue};
use crate::proposal::Product;

const BLOCK_MILLISECONDS: u32 = 300;
const FINISH_ATTEMPTS: u32 = 60;
const RETRY_AFTER: Duration = Duration::from_millis(500);

pub struct RedisQueue {
    link: Link,
    name: String,
    /// The server that this worker is part of, if any. Its jobs need no comparison of checkouts.
    origin: Option<String>,
    signal: Arc<Signal>,
    /// The stream entry of the job that was claimed last.
    entry: String,
}

impl RedisQueue {
    pub fn new(address: &RedisAddress, origin: Option<String>, signal: Arc<Signal>) -> Self {
        let name = format!("worker-{}", random_digits());
        Self { link: Link::new(address), name, origin, signal, entry: String::new() }
    }

    fn next_entry(&mut self) -> Result<Option<String>> {
        if let Some(entry) = self.link.call("take_over", &[&self.name])? {
            return Ok(Some(entry));
        }
        let mut read = redis::cmd("XREADGROUP");
        read.arg(&["GROUP", "workers", &self.name, "COUNT", "1", "BLOCK"]).arg(BLOCK_MILLISECONDS);
        read.arg(&["STREAMS", &self.link.address.key("jobs"), ">"]);
        let reply: Option<StreamReadReply> = self.link.query(&read)?;
        let mut entries = reply.into_iter().flat_map(|it| it.keys).flat_map(|stream| stream.ids);
        Ok(entries.next().map(|entry| entry.id))
    }
}

impl Queue for RedisQueue {
    fn claim(&mut self) -> Result<Option<Claim>> {
        let Some(entry) = self.next_entry()? else { return Ok(None) };
        let begun: Option<(String, String, String, String, u32)> =
            self.link.call("begin", &[&entry])?;
        let Some((id, origin, task, checkout, attempt)) = begun else { return Ok(None) };
        let is_foreign = self.origin.as_ref() != Some(&origin);
        let checkout = is_foreign.then(|| serde_json::from_str(&checkout)).transpose();
        let (Some(id), Ok(checkout)) = (JobId::parse(&id), checkout) else {
            let reason = "it runs another release of regraft";
            return self.link.call("give_back", &[&self.name, &id, reason]).map(|()| None);
        };
        self.entry = entry;
        Ok(Some(Claim { id, task: TaskText(task), attempt, checkout }))
    }

    /// Work goes on while Redis is away, since it may come back with the job.
    fn report(&mut self, id: &JobId, activity: &str) -> ControlFlow<()> {
        match self.link.call("report", &[&self.name, id.as_str(), activity]) {
            Ok(false) => ControlFlow::Break(()),
            Ok(true) | Err(_) => ControlFlow::Continue(()),
        }
    }

    fn finish(&mut self, id: &JobId, product: Product) -> Result<()> {
        let product = serde_json::to_string(&product).expect("a product has only string keys");
        let arguments = [id.as_str(), &self.entry, &product, self.origin.as_deref().unwrap_or("")];
        let mut finish = || self.link.call::<()>("finish", &arguments);
        for _ in 1..FINISH_ATTEMPTS {
            if finish().is_ok() || self.signal.is_stopped() {
                return Ok(());
            }
            self.signal.sleep(RETRY_AFTER);
        }
        finish()
    }

    fn give_back(&mut self, id: &JobId, reason: Option<&str>) -> Result<()> {
        let arguments: Vec<_> = [&self.name, id.as_str()].into_iter().chain(reason).collect();
        self.link.call("give_back", &arguments)
    }
}

impl Drop for RedisQueue {
    fn drop(&mut self) {
        // Otherwise the others notice when its lease runs out.
        let _ = self.link.call::<()>("leave", &[&self.name]);
    }
}
