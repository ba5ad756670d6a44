//! JSON-RPC batches, which a client of revision 2025-03-26 may send, and rmcp does not take.

use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use serde::Deserialize;
use serde_json::{Value, json};

use super::cancellations::cancelled_id;
use super::repair;

/// Gathers the answers to one batch, which go back as one array.
#[derive(Debug)]
pub struct Batch {
    unanswered: Vec<Value>,
    answers: Vec<Value>,
}

impl Batch {
    /// Takes what is no JSON-RPC message out of `messages`, and answers it.
    pub fn new(messages: &mut Vec<Value>) -> Self {
        let mut this = Self { unanswered: Vec::new(), answers: Vec::new() };
        messages.retain_mut(|message| {
            repair::wrap_arguments(message);
            let problem = match (ClientJsonRpcMessage::deserialize(&*message), message.get("id")) {
                (Ok(JsonRpcMessage::Notification(_)), None) => return true,
                (Ok(JsonRpcMessage::Request(_)), Some(id)) if !this.unanswered.contains(id) => {
                    this.unanswered.push(id.clone());
                    return true;
                }
                (Ok(JsonRpcMessage::Request(_)), _) => "another request of the batch has this id",
                _ => "this is no JSON-RPC request",
            };
            this.answers.push(invalid_request(message, problem));
            false
        });
        this
    }

    /// Returns whether `message` is one of this batch's answers.
    pub fn take(&mut self, message: &Value) -> bool {
        let is_awaited = message.get("method").is_none() && self.stop_awaiting(&message["id"]);
        if is_awaited {
            self.answers.push(message.clone());
        }
        is_awaited
    }

    /// A request that the client cancels gets no answer.
    pub fn overhear(&mut self, from_client: &Value) {
        if let Some(id) = cancelled_id(from_client) {
            self.stop_awaiting(id);
        }
    }

    fn stop_awaiting(&mut self, id: &Value) -> bool {
        let place = self.unanswered.iter().position(|it| it == id);
        place.map(|place| self.unanswered.remove(place)).is_some()
    }

    pub fn is_complete(&self) -> bool {
        self.unanswered.is_empty()
    }

    /// `None` for a batch of notifications.
    pub fn into_reply(self) -> Option<Value> {
        (!self.answers.is_empty()).then(|| self.answers.into())
    }
}

pub fn invalid_request(message: &Value, why: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": message["id"], "error": { "code": -32600, "message": why } })
}
