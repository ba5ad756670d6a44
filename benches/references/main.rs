//! Times `ast_find_references` on a generated repository: a server's first call, the same call
//! again, and the call just after a file has changed.

mod repository;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::repository::{FILES, SYMBOLS};
use self::support::{REGRAFT, Result};

const CALLS: usize = 21;

fn main() -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join("repository");
    let bytes = repository::write(&root)?;
    println!(
        "{FILES} files, {:.1} MB; the median and worst of {CALLS} calls\n",
        bytes as f64 / 1e6
    );
    println!("files that use it      first      repeated (worst)  after a change (worst)   ratio");
    for (symbol, every) in SYMBOLS {
        let mut server = Server::start(&root, scratch.path())?;
        let (first, mut expected) = server.references(symbol)?;
        let (mut repeated, mut changed) = (Vec::new(), Vec::new());
        for _ in 0..CALLS {
            repeated.push(server.timed(symbol, expected)?);
        }
        for _ in 0..CALLS {
            let mut file = fs::File::options().append(true).open(root.join(repository::path(0)))?;
            writeln!(file, "{symbol}(0);")?;
            expected += 1;
            changed.push(server.timed(symbol, expected)?);
        }
        let ((again, worst_again), (after, worst_after)) = (spread(repeated), spread(changed));
        println!(
            "{:>17} {first:>10.1?} {again:>11.1?} ({worst_again:>7.1?}) {after:>13.1?} \
             ({worst_after:>7.1?}) {:>6.2}x",
            FILES / every,
            again.div_duration_f64(first)
        );
    }
    Ok(())
}

/// The median and the worst.
fn spread(mut times: Vec<Duration>) -> (Duration, Duration) {
    times.sort();
    (times[times.len() / 2], times[times.len() - 1])
}

struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    fn start(root: &Path, scratch: &Path) -> Result<Self> {
        let mut command = Command::new(REGRAFT);
        command.args(["serve", "--stdio", "--workspace"]).arg(root);
        command.env("REGRAFT_PATCH_DIR", scratch.join("patches"));
        command.env("REGRAFT_STATE_DIR", scratch.join("state"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn()?;
        let replies = BufReader::new(child.stdout.take().ok_or("no stdout")?);
        let mut server = Self { child, replies };
        let client = json!({ "name": "benchmark", "version": "1" });
        let hello =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        server.request("initialize", &hello)?;
        server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }))?;
        Ok(server)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let stdin = self.child.stdin.as_mut().ok_or("no stdin")?;
        Ok(stdin.write_all(format!("{message}\n").as_bytes())?)
    }

    fn request(&mut self, method: &str, params: &Value) -> Result<Value> {
        self.send(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))?;
        let mut line = String::new();
        self.replies.read_line(&mut line)?;
        Ok(serde_json::from_str(&line)?)
    }

    /// How long the call took, and how many references it counts.
    fn references(&mut self, symbol: &str) -> Result<(Duration, usize)> {
        let arguments = json!({ "file": repository::LIBRARY, "symbol": symbol });
        let call = json!({ "name": "ast_find_references", "arguments": arguments });
        let start = Instant::now();
        let reply = self.request("tools/call", &call)?;
        let time = start.elapsed();
        let text = reply["result"]["content"][0]["text"].as_str().unwrap_or_default();
        let count = text.split(' ').next().and_then(|count| count.parse().ok());
        Ok((time, count.ok_or_else(|| format!("no references in {reply}"))?))
    }

    fn timed(&mut self, symbol: &str, expected: usize) -> Result<Duration> {
        match self.references(symbol)? {
            (time, count) if count == expected => Ok(time),
            (_, count) => Err(format!("{count} references to {symbol}, not {expected}").into()),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        let _ = self.child.wait();
    }
}
