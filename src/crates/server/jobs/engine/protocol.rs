//! What a server and its engine process say to each other, one line of JSON at a time.
//!
//! A patch follows its line as plain bytes, since quoting a large one and reading it back is slow.

use std::io::{self, BufRead, Read, Write};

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

#[derive(Deserialize, Serialize)]
struct Line {
    /// Without its patch.
    message: Message,
    patch_bytes: Option<usize>,
}

impl Message {
    pub fn write(mut self, out: &mut impl Write) -> io::Result<()> {
        let patch = self.product().and_then(|it| it.patch.take());
        let line = Line { message: self, patch_bytes: patch.as_ref().map(String::len) };
        out.write_all((serde_json::to_string(&line)? + "\n").as_bytes())?;
        out.write_all(patch.unwrap_or_default().as_bytes())?;
        out.flush()
    }

    /// `None` at the end of the input, also if that comes in the middle of a message.
    pub fn read(input: &mut impl BufRead) -> Option<Self> {
        let line = input.lines().next()?.ok()?;
        let Line { mut message, patch_bytes } = serde_json::from_str(&line).ok()?;
        if let Some(bytes) = patch_bytes {
            let mut patch = String::new();
            patch.try_reserve(bytes).ok()?;
            input.take(bytes as u64).read_to_string(&mut patch).ok().filter(|it| *it == bytes)?;
            message.product()?.patch = Some(patch);
        }
        Some(message)
    }

    fn product(&mut self) -> Option<&mut Product> {
        match self {
            Self::Done(Output::Product(it)) | Self::LostTypes(Output::Product(it)) => Some(it),
            _ => None,
        }
    }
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

#[cfg(test)]
mod tests {
    use regraft_base::error::ProcessError;

    use super::*;

    fn written(patches: &[Option<&str>]) -> Vec<u8> {
        let mut bytes = Vec::new();
        for patch in patches {
            let digest = Product::failure(ProcessError::Crashed(String::new())).digest;
            let product = Product { digest, patch: patch.map(str::to_owned) };
            Message::Done(product.into()).write(&mut bytes).unwrap();
        }
        bytes
    }

    #[test]
    fn each_message_keeps_its_patch() {
        let patches = [Some("{}\n+\"é\"\r\n-a"), None, Some(""), Some("b\n")];
        let mut input = &written(&patches)[..];
        for patch in patches {
            assert_eq!(
                Message::read(&mut input).unwrap().product().unwrap().patch.as_deref(),
                patch
            );
        }
        assert!(Message::read(&mut input).is_none());
    }

    #[test]
    fn a_message_that_is_cut_short_is_none() {
        let bytes = written(&[Some("+a\n-b\n")]);
        for length in 0..bytes.len() {
            assert!(Message::read(&mut &bytes[..length]).is_none(), "{length}");
        }
    }
}
