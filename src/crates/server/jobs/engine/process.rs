//! One running engine process, and the pipes to it.

use std::io::{self, BufReader, Read, Write};
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, iter, mem};

use regraft_host::child::own_command;

use super::protocol::Message;
use super::{ENGINE_COMMAND, EngineSettings};

const MAX_LAST_WORDS_BYTES: u64 = 4096;

/// Dropping it ends the process.
#[derive(Debug)]
pub struct Process {
    child: Child,
    orders: Sender<String>,
    messages: Receiver<Message>,
    last_words: Option<JoinHandle<String>>,
}

impl Process {
    pub fn start(settings: &EngineSettings) -> io::Result<Self> {
        let mut command = own_command(ENGINE_COMMAND)?;
        command.args(settings.arguments()).envs(env::var_os("TZ").map(|zone| ("TZ", zone)));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());

        let (orders, to_write) = mpsc::channel::<String>();
        let (read, messages) = mpsc::channel();
        let mut this = Self { child: command.spawn()?, orders, messages, last_words: None };
        let piped = "it was asked to be a pipe";
        let mut stdin = this.child.stdin.take().expect(piped);
        let mut stdout = BufReader::new(this.child.stdout.take().expect(piped));
        let stderr = this.child.stderr.take().expect(piped);
        // A process that hangs must not hold up the thread that watches its time.
        thread::Builder::new()
            .spawn(move || to_write.iter().try_for_each(|line| writeln!(stdin, "{line}")))?;
        thread::Builder::new().spawn(move || {
            let mut messages = iter::from_fn(|| Message::read(&mut stdout));
            messages.try_for_each(|message| read.send(message)).is_ok()
        })?;
        this.last_words = Some(thread::Builder::new().spawn(|| first_bytes(stderr))?);
        Ok(this)
    }

    /// If the process has died, [`Self::receive`] says so.
    pub fn send(&self, order: &str) {
        let _ = self.orders.send(order.to_owned());
    }

    pub fn receive(&self, limit: Duration) -> Result<Message, RecvTimeoutError> {
        self.messages.recv_timeout(limit)
    }

    /// How a process ended that has fallen silent, and what it wrote to stderr.
    pub fn post_mortem(mut self) -> (Option<ExitStatus>, String) {
        let _ = self.child.kill();
        let status = self.child.wait().ok();
        let last_words = mem::take(&mut self.last_words).and_then(|reader| reader.join().ok());
        (status, last_words.unwrap_or_default())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn first_bytes(mut pipe: impl Read) -> String {
    let mut bytes = Vec::new();
    let _ = pipe.by_ref().take(MAX_LAST_WORDS_BYTES).read_to_end(&mut bytes);
    let _ = io::copy(&mut pipe, &mut io::sink());
    String::from_utf8_lossy(&bytes).into_owned()
}
