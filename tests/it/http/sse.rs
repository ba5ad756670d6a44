//! The legacy HTTP+SSE transport, byte by byte. `tests/sdk` has it with a real client.

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::TcpStream;

use rustix::process::Signal;

use super::{PING, REVISION, assert_logged};
use crate::support::{Project, Response, Server};

struct EventStream {
    lines: Lines<BufReader<TcpStream>>,
    /// The fields of the first event.
    opening: Vec<String>,
}

impl EventStream {
    #[track_caller]
    fn open(server: &Server, headers: &[(&str, &str)]) -> Self {
        let usual = [("Host", &*server.address), ("Authorization", server.authorization())];
        let headers = usual.iter().chain(headers);
        let headers: String = headers.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut connection = TcpStream::connect(&server.address).unwrap();
        write!(connection, "GET /mcp HTTP/1.0\r\n{headers}\r\n").unwrap();

        let mut stream = Self { lines: BufReader::new(connection).lines(), opening: Vec::new() };
        let head = stream.next_block();
        assert!(head.contains(&"content-type: text/event-stream".into()), "{head:?}");
        stream.opening = stream.next_block();
        stream
    }

    /// The lines up to a blank one, but for keep-alives. None once the stream has ended.
    fn next_block(&mut self) -> Vec<String> {
        let lines = self.lines.by_ref().map(Result::unwrap);
        let lines = lines.skip_while(|line| line.is_empty() || line.starts_with(':'));
        lines.take_while(|line| !line.is_empty()).collect()
    }

    fn field(&self, name: &str) -> &str {
        let start = format!("{name}: ");
        self.opening.iter().find_map(|line| line.strip_prefix(&start)).expect(name)
    }

    fn post(&self, server: &Server, changes: &[(&str, &str)], message: &str) -> Response {
        let changes = [&[("Accept", "*/*")], changes].concat();
        server.send(&format!("POST {}", self.field("data")), &changes, message)
    }
}

fn pong(id: u32) -> [String; 2] {
    ["event: message".into(), format!(r#"data: {{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#)]
}

#[test]
fn an_answer_goes_to_the_stream_that_asked() {
    let project = Project::example();
    let server = Server::start(&project);
    let [mut one, mut other] = [(); 2].map(|()| EventStream::open(&server, &[]));
    assert_eq!(one.field("event"), "endpoint");
    assert_eq!(one.post(&server, &[], PING).status, 202);
    assert_eq!(other.post(&server, &[], &PING.replace('1', "2")).status, 202);
    assert_eq!(one.next_block(), pong(1));
    assert_eq!(other.next_block(), pong(2));
}

#[test]
fn a_bad_message_is_refused_and_the_stream_carries_on() {
    let project = Project::example();
    let server = Server::start(&project);
    let mut stream = EventStream::open(&server, &[]);
    assert_eq!(stream.post(&server, &[], "{").status, 400);
    assert_eq!(stream.post(&server, &[], r#"{"jsonrpc":"1.0","id":7}"#).status, 202);
    let answer = stream.next_block();
    assert!(answer[1].contains(r#""id":7,"error""#), "{answer:?}");
    stream.post(&server, &[], PING);
    assert_eq!(stream.next_block(), pong(1));
    assert_logged(server, &["Parse error"]);
}

#[test]
fn both_halves_are_behind_the_gate() {
    let project = Project::example();
    let server = Server::start(&project);
    let stream = EventStream::open(&server, &[]);
    for (change, status) in [(("Authorization", ""), 401), (("Origin", "http://a.example"), 403)] {
        assert_eq!(server.send("GET /mcp", &[change], "").status, status);
        assert_eq!(stream.post(&server, &[change], PING).status, status);
    }
}

#[test]
fn a_stream_ends_at_shutdown_and_its_client_can_reconnect() {
    let project = Project::example();
    let server = Server::start(&project);
    let mut old = EventStream::open(&server, &[]);
    assert_eq!(old.field("retry"), "500");
    server.stop(Signal::TERM);
    assert!(old.next_block().is_empty());

    let server = Server::start(&project);
    assert_eq!(old.post(&server, &[], PING).status, 404);
    for mark in [("Last-Event-ID", old.field("id")), ("Pragma", "no-cache")] {
        let mut new = EventStream::open(&server, &[REVISION, mark]);
        new.post(&server, &[REVISION], PING);
        assert_eq!(new.next_block(), pong(1));
    }
    assert_logged(server, &["stream has ended; reconnect"]);
}

#[test]
fn open_streams_are_limited_and_do_not_hold_up_other_clients() {
    let project = Project::example();
    let server = Server::start(&project);
    let _open: Vec<_> = (0..128).map(|_| EventStream::open(&server, &[])).collect();
    assert_eq!(server.send("GET /mcp", &[], "").status, 429);
    assert_eq!(server.ping(&[]).status, 200);
    assert_logged(server, &["128 legacy SSE streams are open"]);
}
