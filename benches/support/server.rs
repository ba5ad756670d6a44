//! A server on stdio, as an agent has it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{REGRAFT, Result};

pub struct Server {
    child: Child,
    replies: BufReader<ChildStdout>,
}

impl Server {
    pub fn start(root: &Path, scratch: &Path) -> Result<Self> {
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

    /// How long the call took, and its reply.
    pub fn call(&mut self, tool: &str, arguments: &Value) -> Result<(Duration, String)> {
        let start = Instant::now();
        let reply = self.request("tools/call", &json!({ "name": tool, "arguments": arguments }))?;
        let time = start.elapsed();
        match reply["result"]["content"][0]["text"].as_str() {
            Some(text) if reply["result"]["isError"] != true => Ok((time, text.to_owned())),
            _ => Err(format!("{tool} failed: {reply}").into()),
        }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its stdin, which ends it.
        let _ = self.child.wait();
    }
}
