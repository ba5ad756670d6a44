//! What a server and its engine process say to each other, one line of JSON at a time.

use serde::{Deserialize, Serialize};

use crate::engine::{Checkout, Work};
use crate::proposal::{Pending, Product};
use crate::toolkit::Request;

/// All that a worker needs besides the checkout. Part of the job store's format.
#[derive(Debug, Deserialize, Serialize)]
pub struct Task {
    pub request: Request,
    pub pending: Option<Pending>,
    pub title: Option<String>,
}

/// A task as JSON. Only the engine needs to read it, and it may hold a large patch.
#[derive(Clone, Debug)]
pub struct TaskText(pub String);

impl TaskText {
    pub fn new(task: &Task) -> Self {
        Self(serde_json::to_string(task).expect("a task has only string keys"))
    }

    /// Such a task cannot go to a worker: only the server has the logs.
    pub fn searches_logs(&self) -> bool {
        serde_json::from_str(&self.0)
            .is_ok_and(|task: Task| matches!(task.request.work, Work::LogSearch(_)))
    }
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Order {
    /// With a `checkout`, the task runs only if the engine's workspace matches it.
    Run {
        task: String,
        checkout: Option<Checkout>,
    },
    Fingerprint,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Message {
    /// A heartbeat.
    Working {
        activity: String,
        reading: Reading,
    },
    Done(Output),
    /// It is done, but its language server has stopped. The process exits after this and the next two.
    LostTypes(Output),
    Panicked {
        message: String,
        files: Vec<String>,
    },
    OutOfMemory {
        files: Vec<String>,
    },
}

/// The files that the engine is reading, to be blamed if it dies.
#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Reading {
    pub files: Vec<String>,
    /// Those that it has been at for so long that they may have used up the machine's memory.
    pub slow_files: Vec<String>,
}

#[derive(Debug, Deserialize, Serialize)]
pub enum Output {
    Product(Box<Product>),
    Checkout(Checkout),
    OtherCheckout(String),
}

impl From<Product> for Output {
    fn from(product: Product) -> Self {
        Self::Product(Box::new(product))
    }
}
