//! A running `regraft serve`.

use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{Project, Response, begin_http, eventually, send_http};

pub const TOOL: &str = "ast_migrate_cjs_to_esm";

pub struct Server {
    child: Child,
    /// The entry that the server printed for clients.
    pub config: Value,
    /// `127.0.0.1:PORT`.
    pub address: String,
}

impl Server {
    pub fn command(project: &Project) -> Command {
        project.regraft(&["serve", "--workspace", ".", "--listen", "127.0.0.1:0"])
    }

    pub fn start(project: &Project) -> Self {
        Self::spawn(&mut Self::command(project))
    }

    pub fn spawn(command: &mut Command) -> Self {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut server = Self { child, config: Value::Null, address: String::new() };
        let stdout = server.child.stdout.as_mut().unwrap();
        let printed = serde_json::Deserializer::from_reader(stdout).into_iter::<Value>().next();
        let Some(printed) = printed else { panic!("it did not start: {}", server.log()) };
        server.config = printed.unwrap()["mcpServers"]["regraft"].take();
        server.address = server.config["url"].as_str().unwrap().split('/').nth(2).unwrap().into();
        server
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn authorization(&self) -> &str {
        self.config["headers"]["Authorization"].as_str().unwrap_or_default()
    }

    /// Sends what a configured client would, but for `changes`. An empty value drops a header.
    pub fn send(&self, request: &str, changes: &[(&str, &str)], body: &str) -> Response {
        send_http(&self.address, request, &self.usual_headers(), changes, body)
    }

    /// Posts `message`, and leaves the answer unread.
    pub fn begin(&self, changes: &[(&str, &str)], message: &Value) -> TcpStream {
        begin_http(&self.address, "POST /mcp", &self.usual_headers(), changes, &message.to_string())
    }

    fn usual_headers(&self) -> [(&str, &str); 2] {
        [("Authorization", self.authorization()), ("Accept", "application/json, text/event-stream")]
    }

    /// Sends a request of revision 2026-07-28, from a client with these `capabilities`.
    pub fn begin_modern(&self, method: &str, mut params: Value, capabilities: Value) -> TcpStream {
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": { "name": "test", "version": "1" },
            "io.modelcontextprotocol/clientCapabilities": capabilities,
        });
        let name = params["name"].as_str().or(params["taskId"].as_str()).unwrap_or_default();
        let headers =
            [("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", method), ("Mcp-Name", name)];
        self.begin(
            &headers,
            &json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }),
        )
    }

    pub fn ping(&self, changes: &[(&str, &str)]) -> Response {
        self.send("POST /mcp", changes, r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#)
    }

    pub fn rpc(&self, method: &str, params: Value) -> Value {
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        let response = self.send("POST /mcp", &[], &request.to_string());
        let mut answer: Value = serde_json::from_str(&response.body).expect(&response.body);
        assert!(answer["error"].is_null(), "{answer}");
        answer["result"].take()
    }

    /// The reply's text, as `Err` if it is flagged `isError`. Checks the reply budget.
    pub fn call(&self, tool: &str, arguments: Value) -> Result<String, String> {
        let result = self.rpc("tools/call", json!({ "name": tool, "arguments": arguments }));
        let [content] = &result["content"].as_array().unwrap()[..] else { panic!("{result}") };
        let text = content["text"].as_str().unwrap().to_owned();
        assert!(text.len() <= 2048, "{} bytes: {text}", text.len());
        if result["isError"] == true { Err(text) } else { Ok(text) }
    }

    /// Expects a patch, and returns its id.
    #[track_caller]
    pub fn patch(&self, tool: &str, arguments: Value) -> String {
        let reply = self.call(tool, arguments).unwrap();
        reply.strip_prefix("Made ").and_then(|it| it.split(',').next()).expect(&reply).to_owned()
    }

    /// Each reply, by making the call that the one before it ends with.
    pub fn pages(&self, tool: &str, arguments: Value) -> Vec<String> {
        let next = |page: &String| {
            let (_, call) = page.lines().last()?.split_once(&format!("Next: {tool} "))?;
            Some(self.call(tool, serde_json::from_str(call).unwrap()).unwrap())
        };
        std::iter::successors(Some(self.call(tool, arguments).unwrap()), next).collect()
    }

    /// Expects a clean exit, and returns the log.
    pub fn stop(mut self, signal: Signal) -> String {
        kill_process(self.pid(), signal).unwrap();
        let log = self.log();
        assert_eq!(self.child.wait().unwrap().code(), Some(0), "{log}");
        log
    }

    /// Expects it to end by itself with an error, and returns the log.
    pub fn failure(mut self) -> String {
        let status = eventually("the server ends", || self.child.try_wait().unwrap());
        let log = self.log();
        assert_eq!(status.code(), Some(2), "{log}");
        log
    }

    fn log(&mut self) -> String {
        std::io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
