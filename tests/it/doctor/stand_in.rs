//! Something other than regraft on a port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

/// Gives each HTTP request the bytes that `answer` makes of its body. Returns `127.0.0.1:PORT`.
pub fn serve(answer: impl Fn(&str) -> String + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut connection in listener.incoming().map(Result::unwrap) {
            if let Some(body) = read_body(&connection) {
                connection.write_all(answer(&body).as_bytes()).unwrap();
            }
        }
    });
    address
}

/// `status` may be followed by header lines.
pub fn response(status: &str, body: &str) -> String {
    let length = body.len();
    format!("HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}")
}

/// `None` if the client only tried the port.
fn read_body(connection: &TcpStream) -> Option<String> {
    let mut reader = BufReader::new(connection);
    let lines = reader.by_ref().lines().map(Result::unwrap);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let body = std::io::read_to_string(reader.take(length.unwrap_or(0))).unwrap();
    (!head.is_empty()).then_some(body)
}

/// A port that nothing should connect to.
pub struct Bystander(TcpListener);

impl Bystander {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    pub fn address(&self) -> String {
        self.0.local_addr().unwrap().to_string()
    }

    pub fn was_visited(&self) -> bool {
        self.0.accept().is_ok()
    }
}
