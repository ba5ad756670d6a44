//! The stdio transport. Stdout carries the protocol and nothing else.
//!
//! Each line passes through here on its way to and from rmcp, for the sake of batches and
//! cancellations.

use std::cell::RefCell;
use std::io;

use regraft_base::error::Result;
use regraft_host::serving::lifecycle;
use rmcp::ServiceExt;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use rmcp::service::ServerInitializeError;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::sync::Notify;

use super::batch::Batch;
use super::cancellations::cancelled_id;
use super::client::Client;
use super::{Tools, repair};

const PIPE_BYTES: usize = 64 << 10;

/// Blocks until stdin closes, or SIGINT or SIGTERM. `on_ready` is called once those are handled.
pub fn serve_stdio(tools: Tools, on_ready: impl FnOnce()) -> Result<()> {
    lifecycle::run(on_ready, async |stop| {
        let ((to_server, input), (output, from_server)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
        let relay = Relay::new(tools.clone());
        let reading = async {
            relay.read(to_server).await?;
            // rmcp now ends by itself.
            std::future::pending().await
        };
        let serving =
            async { tokio::try_join!(converse(tools, input, output), relay.write(from_server)) };
        tokio::select! {
            result = serving => result.map(drop),
            result = reading => result,
            // The client that started this process is the one that ends it, and wants no more.
            () = stop.requested() => Ok(()),
        }
    })
}

async fn converse(tools: Tools, input: DuplexStream, output: DuplexStream) -> io::Result<()> {
    match tools.serve((input, output)).await {
        Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error)),
    }
}

struct Relay {
    tools: Tools,
    batches: RefCell<Vec<Batch>>,
    /// The ids of the tool calls that have yet to be answered.
    calls: RefCell<Vec<Value>>,
    /// A line from the client can complete a batch too.
    read: Notify,
    answered: Notify,
}

impl Relay {
    fn new(tools: Tools) -> Self {
        let (batches, calls, read, answered) = Default::default();
        Self { tools, batches, calls, read, answered }
    }

    async fn read(&self, mut to_server: DuplexStream) -> io::Result<()> {
        let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
        while let Some(line) = lines.next_segment().await? {
            let messages = match serde_json::from_slice(&line) {
                Ok(Value::Array(mut messages)) if !messages.is_empty() => {
                    self.batches.borrow_mut().push(Batch::new(&mut messages));
                    messages
                }
                Ok(message) => vec![message],
                // rmcp says what is wrong with it.
                Err(_) => {
                    to_server.write_all(&[&line[..], b"\n"].concat()).await?;
                    continue;
                }
            };
            for mut message in messages {
                self.tools.overhear(&Client::default(), &message);
                self.batches.borrow_mut().iter_mut().for_each(|it| it.overhear(&message));
                repair::wrap_arguments(&mut message);
                self.note_call(&message);
                to_server.write_all(format!("{message}\n").as_bytes()).await?;
            }
            self.read.notify_one();
        }
        // Once its input has closed, rmcp waits only five seconds for an answer.
        while !self.calls.borrow().is_empty() {
            self.answered.notified().await;
        }
        Ok(())
    }

    fn note_call(&self, message: &Value) {
        let mut calls = self.calls.borrow_mut();
        calls.retain(|id| Some(id) != cancelled_id(message));
        if message["method"] == "tools/call"
            && let Ok(JsonRpcMessage::Request(_)) = ClientJsonRpcMessage::deserialize(message)
        {
            calls.push(message["id"].clone());
        }
    }

    async fn write(&self, from_server: DuplexStream) -> io::Result<()> {
        let (mut lines, mut stdout) = (BufReader::new(from_server).lines(), tokio::io::stdout());
        loop {
            let mut due = Vec::new();
            tokio::select! {
                biased;
                () = self.read.notified() => {}
                line = lines.next_line() => match line? {
                    Some(line) => due.extend(self.unless_in_a_batch(line)),
                    None => return Ok(()),
                },
            }
            due.extend(self.complete_batches());
            for line in due {
                stdout.write_all((line + "\n").as_bytes()).await?;
                stdout.flush().await?;
            }
        }
    }

    fn unless_in_a_batch(&self, line: String) -> Option<String> {
        let message: Value = serde_json::from_str(&line).unwrap_or_default();
        self.calls.borrow_mut().retain(|id| *id != message["id"]);
        self.answered.notify_one();
        (!self.batches.borrow_mut().iter_mut().any(|it| it.take(&message))).then_some(line)
    }

    fn complete_batches(&self) -> Vec<String> {
        let mut batches = self.batches.borrow_mut();
        let complete = batches.extract_if(.., |it| it.is_complete());
        complete.filter_map(Batch::into_reply).map(|it| it.to_string()).collect()
    }
}
