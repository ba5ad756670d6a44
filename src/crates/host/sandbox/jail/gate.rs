//! Holds a command back, once its namespaces stand, until the outside is ready for it.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::process::Child;
use std::thread;
use std::time::Duration;

use tempfile::TempDir;

/// Where the jail has the socket.
pub const SOCKET: &str = "/.regraft/gate";
const LOOK_EVERY: Duration = Duration::from_millis(1);

pub struct Gate {
    folder: TempDir,
    listener: UnixListener,
}

/// The jail, waiting at the gate. If this is dropped, its command never starts.
pub struct Arrival(UnixStream);

impl Gate {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("regraft-gate-").tempdir()?;
        let listener = UnixListener::bind(folder.path().join("socket"))?;
        listener.set_nonblocking(true)?;
        Ok(Self { folder, listener })
    }

    /// For the jail to mount.
    pub fn socket(&self) -> PathBuf {
        self.folder.path().join("socket")
    }

    /// Fails if `bubblewrap` ends first.
    pub fn await_arrival(self, bubblewrap: &mut Child) -> io::Result<Arrival> {
        loop {
            match self.listener.accept() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => thread::sleep(LOOK_EVERY),
                accepted => return Ok(Arrival(accepted?.0)),
            }
            if let Some(status) = bubblewrap.try_wait()? {
                return Err(io::Error::other(format!("bubblewrap failed ({status})")));
            }
        }
    }
}

impl Arrival {
    pub fn let_through(mut self) -> io::Result<()> {
        self.0.write_all(&[1])
    }
}

/// For the side inside.
pub fn pass() -> io::Result<()> {
    UnixStream::connect(SOCKET)?.read_exact(&mut [0])
}
