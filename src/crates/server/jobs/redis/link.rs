//! A connection to Redis that comes back after a failure, and runs this folder's scripts.

use std::fmt;
use std::time::{Duration, Instant};

use redis::{Client, Connection, ConnectionAddr, FromRedisValue, RedisError, RedisResult, Script};
use regraft_base::error::{Result, UserError};
use regraft_host::sandbox::Peer;

const CONNECT_LIMIT: Duration = Duration::from_secs(2);
const ANSWER_LIMIT: Duration = Duration::from_secs(30);
/// Redis may be starting up beside us.
const START_LIMIT: Duration = Duration::from_secs(3);
const RETRY_AFTER: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("the URL for --redis is not usable: {0}")]
    Url(String),
    #[error("cannot use Redis at {address}: {reason}")]
    Failed { address: String, reason: String },
}

impl UserError for LinkError {
    fn remedy(&self) -> String {
        let remedy = match self {
            Self::Url(_) => {
                "Give redis://[USER:PASSWORD@]HOST[:PORT][/DB] or redis+unix:///PATH. For TLS, \
                 point it at a local tunnel."
            }
            Self::Failed { .. } => "Start Redis 6.2 or later there, or correct --redis.",
        };
        remedy.into()
    }
}

#[derive(Clone)]
pub struct RedisAddress {
    client: Client,
    prefix: String,
}

impl RedisAddress {
    /// Servers and workers meet under the same `queue` name.
    pub fn parse(url: &str, queue: &str) -> Result<Self> {
        let client = Client::open(url).map_err(|error| LinkError::Url(error.to_string()))?;
        Ok(Self { client, prefix: format!("regraft:v1:{queue}:") })
    }

    /// What a sandbox has to let through.
    pub fn peer(&self) -> Option<Peer> {
        match self.client.get_connection_info().addr() {
            ConnectionAddr::Tcp(_, port) => Some(Peer::Port(*port)),
            ConnectionAddr::Unix(file) => Some(Peer::SocketFile(file.clone())),
            _ => None,
        }
    }

    /// Writes nothing there.
    pub fn ping(&self) -> Result<()> {
        let answer = self.connect().and_then(|mut it| redis::cmd("PING").exec(&mut it));
        Ok(answer.map_err(|error| self.failure(&error))?)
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
        LinkError::Failed { address: self.to_string(), reason: error.to_string() }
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

pub struct Link {
    pub address: RedisAddress,
    script: Script,
    connection: Option<Connection>,
}

impl Link {
    /// Fails unless Redis answers, and has all that the scripts use.
    pub fn open(address: &RedisAddress) -> Result<Self> {
        let script = Script::new(include_str!("queue.lua"));
        let mut link = Self { address: address.clone(), script, connection: None };
        let start = Instant::now();
        while let Err(error) = link.call::<()>("check", &[]) {
            if start.elapsed() > START_LIMIT {
                return Err(error);
            }
            std::thread::sleep(RETRY_AFTER);
        }
        Ok(link)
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
