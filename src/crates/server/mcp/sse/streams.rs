//! The legacy streams that are open, and their limits.

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard};
use std::task::{Context, Poll};

use axum::http::StatusCode;
use futures_util::Stream;
use regraft_base::threads::lock;
use regraft_host::serving::random_hex;
use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::mcp::gate::Refusal;

/// Well under the usual limit of 1,024 open files.
const MAX_STREAMS: usize = 128;
/// Bounds what a client that posts, and does not read, can make the server hold.
const MAX_UNANSWERED: usize = 64;
const MAX_QUEUED_MESSAGES: usize = 16;

#[derive(Clone, Default)]
pub struct Streams(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    open: HashMap<String, Sender<String>>,
    is_closed: bool,
}

/// The JSON messages for one client. Dropping it frees its place.
pub struct Messages {
    id: String,
    receiver: Receiver<String>,
    streams: Streams,
}

impl Streams {
    pub(super) fn open(&self) -> Result<Messages, Refusal> {
        let id = random_hex().map_err(|error| Refusal {
            status: StatusCode::INTERNAL_SERVER_ERROR,
            reason: format!("there is no randomness for a stream's id ({error}); try again"),
        })?;
        let mut state = self.state();
        if state.open.len() >= MAX_STREAMS {
            return Err(too_many(format!(
                "{MAX_STREAMS} legacy SSE streams are open; close one, or use streamable HTTP"
            )));
        }
        let (sender, receiver) = mpsc::channel(MAX_QUEUED_MESSAGES);
        // An `EventSource` gives up after an error status, but comes back after a stream that ends.
        if !state.is_closed {
            state.open.insert(id.clone(), sender);
        }
        Ok(Messages { id, receiver, streams: self.clone() })
    }

    /// For the answer to one request. The stream stays open as long as this is held.
    pub(super) fn sender(&self, id: &str) -> Result<Sender<String>, Refusal> {
        match self.state().open.get(id) {
            Some(sender) if sender.strong_count() <= MAX_UNANSWERED => Ok(sender.clone()),
            Some(_) => Err(too_many(format!(
                "{MAX_UNANSWERED} requests on this stream are unanswered; read their answers first"
            ))),
            None => Err(Refusal {
                status: StatusCode::NOT_FOUND,
                reason: "that legacy SSE stream has ended; reconnect, and send again".into(),
            }),
        }
    }

    /// Ends each stream once its calls in flight are answered.
    pub fn close(&self) {
        *self.state() = State { open: HashMap::new(), is_closed: true };
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }
}

fn too_many(reason: String) -> Refusal {
    Refusal { status: StatusCode::TOO_MANY_REQUESTS, reason }
}

impl Messages {
    pub fn id(&self) -> &str {
        &self.id
    }
}

impl Stream for Messages {
    type Item = String;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<String>> {
        self.receiver.poll_recv(context)
    }
}

impl Drop for Messages {
    fn drop(&mut self) {
        self.streams.state().open.remove(&self.id);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::StreamExt;

    use super::*;

    #[test]
    fn a_dropped_stream_frees_its_place() {
        let streams = Streams::default();
        let mut open: Vec<_> = (0..MAX_STREAMS).map(|_| streams.open().unwrap()).collect();
        assert!(streams.open().is_err());
        let id = open.pop().unwrap().id().to_owned();
        assert_eq!(streams.sender(&id).unwrap_err().status, StatusCode::NOT_FOUND);
        assert!(streams.open().is_ok());
    }

    #[test]
    fn unanswered_requests_are_limited() {
        let streams = Streams::default();
        let messages = streams.open().unwrap();
        let post = || streams.sender(messages.id());
        let mut unanswered: Vec<_> = (0..MAX_UNANSWERED).map(|_| post().unwrap()).collect();
        assert_eq!(post().unwrap_err().status, StatusCode::TOO_MANY_REQUESTS);
        unanswered.pop();
        assert!(post().is_ok());
    }

    #[tokio::test]
    async fn a_call_in_flight_is_answered_after_the_close() {
        let streams = Streams::default();
        let mut messages = streams.open().unwrap();
        let call = streams.sender(messages.id()).unwrap();
        streams.close();
        call.send("answer".into()).await.unwrap();
        drop(call);
        assert_eq!(messages.next().await.unwrap(), "answer");
        assert_eq!(messages.next().await, None);
        assert_eq!(streams.open().unwrap().next().await, None);
    }
}
