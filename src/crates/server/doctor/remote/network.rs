//! From a name to an open connection.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};

use super::{PATIENCE, Url};
use crate::doctor::Problem;

/// Never empty.
pub fn look_up(url: &Url) -> Result<Vec<SocketAddr>, Problem> {
    let addresses = (url.host.as_str(), url.port).to_socket_addrs().map(Vec::from_iter);
    let reason = match addresses {
        Ok(addresses) if !addresses.is_empty() => return Ok(addresses),
        Ok(_) => "it has no address".into(),
        Err(error) => error.to_string(),
    };
    Err(Problem::new(format!("cannot look up {}: {reason}", url.host), name_remedy(&url.host)))
}

fn name_remedy(host: &str) -> &'static str {
    if host.eq_ignore_ascii_case("host.docker.internal") {
        "That name exists only in a container, and on Linux only if the container is started with \
         --add-host host.docker.internal:host-gateway."
    } else {
        "Check the spelling. A container's name resolves only on a named network that both \
         containers have joined; from the host, use 127.0.0.1 and the published port."
    }
}

/// The first of `addresses` that accepts a connection.
pub fn connect(url: &Url, addresses: &[SocketAddr]) -> Result<SocketAddr, Problem> {
    let mut failures = Vec::new();
    for address in addresses {
        match TcpStream::connect_timeout(address, PATIENCE) {
            Ok(_) => return Ok(*address),
            Err(error) => failures.push((address, error)),
        }
    }
    // A refusal says the most: that machine was reached.
    let is_refusal = |error: &io::Error| error.kind() == ErrorKind::ConnectionRefused;
    let (address, error) = failures
        .into_iter()
        .min_by_key(|(_, error)| !is_refusal(error))
        .expect("a lookup gives an address");
    let remedy = match (is_refusal(&error), address.ip().is_loopback()) {
        (true, true) => "Start `regraft serve`, and compare the port that it prints. In a \
                         container, a loopback address is the container itself."
            .into(),
        (true, false) => format!(
            "By default the server listens on its own loopback only. Start it with \
             --listen 0.0.0.0:{} --allow-host {}",
            url.port,
            url.host_as_sent()
        ),
        (false, _) => {
            "Check that both sides share a network, and that no firewall is in between.".into()
        }
    };
    Err(Problem::new(format!("cannot connect to {address}: {error}"), remedy))
}

/// A proxy would get the token, so the doctor uses none. The client might.
pub fn bypassed_proxy(url: &Url) -> Option<Problem> {
    let proxy = ureq::Proxy::try_from_env().filter(|proxy| !proxy.is_no_proxy(&url.uri))?;
    let (host, port) = (proxy.host(), proxy.port());
    Some(Problem::new(
        format!("the environment names the proxy {host}:{port}, which these checks do not use"),
        format!("If the client uses it, add {} to NO_PROXY.", url.host),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_of_dockers_host_has_its_own_remedy() {
        assert!(name_remedy("host.docker.internal").contains("host-gateway"));
        assert!(name_remedy("regraft").contains("named network"));
    }
}
