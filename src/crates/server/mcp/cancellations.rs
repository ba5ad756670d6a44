//! The requests that their clients have cancelled. They are read off the transport, since rmcp's
//! stateless service drops the notification, and does not tell it from a lost connection on stdio.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use lru::LruCache;
use regraft_base::threads::lock;
use rmcp::model::RequestId;
use serde::Deserialize;
use serde_json::Value;

use super::client::Client;

const REMEMBERED: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

pub type RequestKey = (Client, RequestId);

#[derive(Debug)]
pub struct Cancellations {
    cancelled: Mutex<LruCache<RequestKey, ()>>,
    under_way: Mutex<Vec<RequestKey>>,
}

impl Default for Cancellations {
    fn default() -> Self {
        Self { cancelled: Mutex::new(LruCache::new(REMEMBERED)), under_way: Mutex::default() }
    }
}

impl Cancellations {
    /// Takes each message in the order of arrival. Returns whether it cancels a request.
    pub fn overhear(&self, client: &Client, message: &Value) -> bool {
        // A script may give all its requests the same id.
        if let Some(fresh) = key(client, &message["id"]) {
            lock(&self.cancelled).pop(&fresh);
        }
        let Some(request) = cancelled_id(message).and_then(|id| key(client, id)) else {
            return false;
        };
        // Two clients without a session can look alike, and then nobody knows whose it is.
        let is_certain = lock(&self.under_way).iter().filter(|it| **it == request).count() < 2;
        if is_certain {
            lock(&self.cancelled).put(request, ());
        }
        is_certain
    }

    pub fn contains(&self, request: &RequestKey) -> bool {
        lock(&self.cancelled).contains(request)
    }

    pub fn while_under_way<T>(&self, request: &RequestKey, work: impl FnOnce() -> T) -> T {
        lock(&self.under_way).push(request.clone());
        let result = work();
        let mut under_way = lock(&self.under_way);
        if let Some(place) = under_way.iter().position(|it| it == request) {
            under_way.swap_remove(place);
        }
        result
    }
}

pub fn key(client: &Client, id: &Value) -> Option<RequestKey> {
    Some((client.clone(), RequestId::deserialize(id).ok()?))
}

pub fn cancelled_id(message: &Value) -> Option<&Value> {
    (message["method"] == "notifications/cancelled").then(|| &message["params"]["requestId"])
}
