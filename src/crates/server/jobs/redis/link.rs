//! A connection to Redis that comes back after a failure, and runs this folder's scripts.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use redis::{Client, Connection, ConnectionAddr, FromRedisValue, RedisError, RedisResult, Script};
use regraft_base::error::Result;
use regraft_host::sandbox::Peer;

use super::error::{Fault, LinkError};
use crate::jobs::id::random_digits;

const CONNECT_LIMIT: Duration = Duration::from_secs(2);
const ANSWER_LIMIT: Duration = Duration::from_secs(30);
/// Redis may be starting up beside us.
const START_LIMIT: Duration = Duration::from_secs(3);
const RETRY_AFTER: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct RedisAddress {
    client: Arc<Client>,
    prefix: String,
}

impl RedisAddress {
    /// Servers and workers meet under the same `queue` name.
    pub fn parse(url: &str, queue: &str) -> Result<Self> {
        regraft_host::tls::install_provider();
        let client = Client::open(url).map_err(|error| LinkError::Url(error.to_string()))?;
        Ok(Self { client: client.into(), prefix: format!("regraft:v1:{queue}:") })
    }

    /// What a sandbox has to let through.
    pub fn peer(&self) -> Option<Peer> {
        match self.client.get_connection_info().addr() {
            ConnectionAddr::Tcp(_, port) | ConnectionAddr::TcpTls { port, .. } => {
                Some(Peer::Port(*port))
            }
            ConnectionAddr::Unix(file) => Some(Peer::SocketFile(file.clone())),
            _ => None,
        }
    }

    /// Fails unless Redis lets this user do all that a server and a worker do. It leaves no key.
    ///
    /// The first connection loads the trusted certificates, so this must precede the sandbox.
    pub fn check(&self) -> Result<()> {
        let start = Instant::now();
        loop {
            match self.rehearse() {
                Err(error)
                    if Fault::of(&error) == Fault::Silent && start.elapsed() < START_LIMIT =>
                {
                    std::thread::sleep(RETRY_AFTER);
                }
                result => return Ok(result.map_err(|error| self.failure(&error))?),
            }
        }
    }

    fn rehearse(&self) -> RedisResult<()> {
        let mut connection = self.connect()?;
        let prefix = self.key(&format!("check-{}:", random_digits()));
        let stream = format!("{prefix}jobs");
        script().key(&stream).arg(&prefix).arg("rehearse").invoke::<()>(&mut connection)?;
        connection.as_pubsub().subscribe(format!("{prefix}events"))
    }

    pub(super) fn key(&self, name: &str) -> String {
        [&self.prefix, name].concat()
    }

    pub(super) fn connect(&self) -> RedisResult<Connection> {
        let connection = self.client.get_connection_with_timeout(CONNECT_LIMIT)?;
        connection.set_read_timeout(Some(ANSWER_LIMIT))?;
        connection.set_write_timeout(Some(ANSWER_LIMIT))?;
        Ok(connection)
    }

    pub(super) fn failure(&self, error: &RedisError) -> LinkError {
        LinkError::Failed {
            address: self.to_string(),
            fault: Fault::of(error),
            detail: error.to_string(),
        }
    }
}

/// Without the password.
impl fmt::Display for RedisAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.client.get_connection_info().addr().fmt(f)
    }
}

impl fmt::Debug for RedisAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn script() -> Script {
    Script::new(include_str!("queue.lua"))
}

pub struct Link {
    pub address: RedisAddress,
    script: Script,
    connection: Option<Connection>,
}

impl Link {
    pub fn new(address: &RedisAddress) -> Self {
        Self { address: address.clone(), script: script(), connection: None }
    }

    /// Runs one of the functions in `queue.lua`.
    pub fn call<T: FromRedisValue>(&mut self, function: &str, arguments: &[&str]) -> Result<T> {
        let mut call = self.script.prepare_invoke();
        call.key(self.address.key("jobs")).arg(&self.address.prefix).arg(function).arg(arguments);
        Self::over(&self.address, &mut self.connection, |connection| call.invoke(connection))
    }

    pub fn query<T: FromRedisValue>(&mut self, command: &redis::Cmd) -> Result<T> {
        Self::over(&self.address, &mut self.connection, |connection| command.query(connection))
    }

    /// After any failure the connection may hold half an answer, so it is dropped.
    fn over<T>(
        address: &RedisAddress,
        kept: &mut Option<Connection>,
        exchange: impl FnOnce(&mut Connection) -> RedisResult<T>,
    ) -> Result<T> {
        let attempt = || {
            let mut connection = kept.take().map_or_else(|| address.connect(), Ok)?;
            let answer = exchange(&mut connection)?;
            *kept = Some(connection);
            Ok(answer)
        };
        Ok(attempt().map_err(|error| address.failure(&error))?)
    }
}
