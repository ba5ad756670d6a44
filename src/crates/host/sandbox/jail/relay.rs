//! Carries connections from a port in the jail to the same port on the machine's loopback.
//!
//! A socket file crosses the network namespace. Each connection to it starts with the port's
//! number, and the side outside decides whether that one is allowed.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::thread;

use crate::sandbox::SandboxError;

/// Where the jail has the socket.
pub const SOCKET: &str = "/.regraft/relay";
const LOOPBACK: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

/// Returns the socket, for the jail to mount.
pub fn serve_outside(allowed: Vec<u16>) -> io::Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("regraft-relay-").tempdir()?;
    let socket = folder.path().join("socket");
    let listener = UnixListener::bind(&socket)?;
    thread::spawn(move || {
        // The first connection says that it is mounted. Removed now, it cannot be left behind.
        let _ = listener.accept();
        drop(folder);
        for mut inner in listener.incoming().flatten() {
            let allowed = allowed.clone();
            thread::spawn(move || {
                let mut number = [0; 2];
                inner.read_exact(&mut number)?;
                let port = u16::from_be_bytes(number);
                if !allowed.contains(&port) {
                    return Ok(());
                }
                join(
                    &TcpStream::connect(&LOOPBACK.map(|ip| SocketAddr::new(ip, port))[..])?,
                    &inner,
                )
            });
        }
    });
    Ok(socket)
}

pub fn serve_inside(ports: &[u16]) -> Result<(), SandboxError> {
    UnixStream::connect(SOCKET).map_err(SandboxError::Start)?;
    for &port in ports {
        let [v4, v6] = LOOPBACK.map(|ip| TcpListener::bind((ip, port)));
        // IPv6 may be switched off.
        for listener in
            [v4.map_err(|source| SandboxError::Port { port, source })?].into_iter().chain(v6)
        {
            thread::spawn(move || {
                for client in listener.incoming().flatten() {
                    thread::spawn(move || {
                        let mut outer = UnixStream::connect(SOCKET)?;
                        outer.write_all(&port.to_be_bytes())?;
                        join(&client, &outer)
                    });
                }
            });
        }
    }
    Ok(())
}

/// Copies both ways, and passes on the end of each.
fn join(mut tcp: &TcpStream, mut unix: &UnixStream) -> io::Result<()> {
    tcp.set_nodelay(true)?;
    thread::scope(|scope| {
        scope.spawn(move || {
            let _ = io::copy(&mut tcp, &mut unix);
            unix.shutdown(Shutdown::Write)
        });
        let _ = io::copy(&mut unix, &mut tcp);
        tcp.shutdown(Shutdown::Write)
    })
}
