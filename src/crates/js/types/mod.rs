//! What TypeScript's language server knows: where a member is declared, and a file's errors.
//!
//! It reads the disk, so a `session` tells it where a workspace differs from that.
//!
//! Must never know: any refactoring, or how the server is started and confined.

mod connection;
mod errors;
mod install;
mod session;
mod settings;

use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, io};

use regraft_base::error::{Result, UserError};
use regraft_base::workspace::Workspace;

use self::connection::Connection;
pub use self::errors::{Checked, TYPE_ERROR, TypeError, errors_in, is_typed, new_errors};
pub(crate) use self::errors::{affected, all_errors_in, new_errors_in};
pub use self::install::{ARGUMENTS, find_program};
use self::session::Server;
pub use self::session::{Location, Session};

pub const INSTALL_COMMAND: &str = "npm install --global typescript@7";

/// The server's stdin and stdout.
pub type Pipes = (Box<dyn io::Write + Send>, Box<dyn io::Read + Send>);

#[derive(Debug, thiserror::Error)]
pub enum TypesError {
    #[error("this takes types, and TypeScript 7 is not installed")]
    NotInstalled,
    #[error("TypeScript's language server has stopped")]
    Stopped,
    #[error("TypeScript's language server failed: {0}")]
    Failed(String),
}

impl UserError for TypesError {
    fn remedy(&self) -> String {
        match self {
            Self::NotInstalled => format!(
                "A person can run `{INSTALL_COMMAND}`, and then restart any regraft server."
            ),
            Self::Stopped => {
                "Run it again. After a new install of TypeScript, restart any regraft server first."
                    .into()
            }
            Self::Failed(_) => "Run `tsc --noEmit` to see what is wrong with the project.".into(),
        }
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::NotInstalled)
    }
}

#[derive(Default)]
enum State {
    #[default]
    NotInstalled,
    Waiting(Box<dyn FnOnce() -> io::Result<Pipes> + Send>),
    Running(Box<Server>),
    Stopped,
}

/// One language server, which starts when it is first asked. The default has none.
#[derive(Default)]
pub struct Types(Mutex<State>);

impl Types {
    pub fn new(start: impl FnOnce() -> io::Result<Pipes> + Send + 'static) -> Self {
        Self(Mutex::new(State::Waiting(Box::new(start))))
    }

    pub fn is_installed(&self) -> bool {
        !matches!(*self.0.lock().unwrap_or_else(PoisonError::into_inner), State::NotInstalled)
    }

    /// It is not started a second time: that takes another `Types`.
    pub fn has_stopped(&self) -> bool {
        match &*self.0.lock().unwrap_or_else(PoisonError::into_inner) {
            State::Running(server) => server.connection.is_closed(),
            state => matches!(state, State::Stopped),
        }
    }

    /// The server, with its eyes on `workspace`. There is one session at a time.
    pub fn look_at<'a>(&'a self, workspace: &'a Arc<Workspace>) -> Result<Session<'a>> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *state = match std::mem::replace(&mut *state, State::Stopped) {
            State::Waiting(start) => {
                let connection =
                    Connection::open(start().map_err(|_| TypesError::Stopped)?, workspace.root())?;
                State::Running(Box::new(Server::new(connection)))
            }
            other => other,
        };
        match &*state {
            State::Running(_) => Session::new(state, workspace),
            State::NotInstalled => Err(TypesError::NotInstalled.into()),
            State::Waiting(_) | State::Stopped => Err(TypesError::Stopped.into()),
        }
    }
}

impl fmt::Debug for Types {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Types")
    }
}
