//! The names that the server answers to. Checking them stops DNS rebinding, by which a web page
//! reaches a local server under the page's own name.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::http::uri::Authority;
use regraft_base::error::Result;

use crate::serving::ServingError;

#[derive(Debug)]
pub struct AllowedHosts {
    listening_on: IpAddr,
    /// One without a port stands for every port.
    names: Vec<Authority>,
}

impl AllowedHosts {
    /// Loopback and the listening address are always allowed.
    pub fn new(listening_on: IpAddr, names: &[String]) -> Result<Self> {
        let names = names.iter().map(|text| {
            parse_authority(text).ok_or_else(|| ServingError::AllowHost { text: text.clone() })
        });
        Ok(Self { listening_on, names: names.collect::<std::result::Result<_, _>>()? })
    }

    /// The `http://HOST:PORT` under which a client reaches a server that listens on `address`.
    pub fn origin(&self, address: SocketAddr) -> String {
        let port = address.port();
        match self.names.first() {
            _ if !address.ip().is_unspecified() => format!("http://{address}"),
            Some(name) => format!("http://{}:{}", name.host(), name.port_u16().unwrap_or(port)),
            None => format!("http://{}:{port}", Ipv4Addr::LOCALHOST),
        }
    }

    pub fn allows_host(&self, header: &str) -> bool {
        let Some(given) = parse_authority(header) else { return false };
        let host = given.host();
        let is_own_address = host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| {
            ip.is_loopback() || (ip == self.listening_on && !ip.is_unspecified())
        });
        let is_named = self.names.iter().any(|name| {
            name.host().eq_ignore_ascii_case(host)
                && name.port_u16().is_none_or(|port| given.port_u16() == Some(port))
        });
        is_own_address || is_named || host.eq_ignore_ascii_case("localhost")
    }

    pub fn allows_origin(&self, header: &str) -> bool {
        matches!(header.split_once("://"), Some(("http" | "https", host)) if self.allows_host(host))
    }
}

/// `HOST` or `HOST:PORT`. A URL's authority may also hold a user name, or junk for a port.
fn parse_authority(text: &str) -> Option<Authority> {
    let authority: Authority = text.parse().ok()?;
    let has_valid_port = authority.host() == text || authority.port_u16().is_some();
    (has_valid_port && !authority.host().is_empty() && !text.contains(['@', '*']))
        .then_some(authority)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hosts(listening_on: &str) -> AllowedHosts {
        let names = ["regraft".to_owned(), "proxy:8443".to_owned()];
        AllowedHosts::new(listening_on.parse().unwrap(), &names).unwrap()
    }

    #[test]
    fn allows_loopback_its_own_address_and_the_names() {
        for host in
            ["localhost:1", "127.0.0.1", "[::1]:1", "192.0.2.1:1", "ReGraft:1", "proxy:8443"]
        {
            assert!(hosts("192.0.2.1").allows_host(host), "{host}");
        }
    }

    #[test]
    fn refuses_look_alikes() {
        let look_alikes = [
            "",
            "0.0.0.0",
            "localhost.example",
            "127.0.0.1.example",
            "example@localhost",
            "localhost:example",
            "localhost/example",
            "proxy:1",
        ];
        for host in look_alikes {
            assert!(!hosts("0.0.0.0").allows_host(host), "{host}");
        }
    }

    #[test]
    fn an_origin_is_a_web_page_on_an_allowed_host() {
        let hosts = hosts("127.0.0.1");
        assert!(hosts.allows_origin("http://localhost:6274"));
        assert!(hosts.allows_origin("https://regraft"));
        for origin in ["null", "localhost", "file://localhost", "https://site.example"] {
            assert!(!hosts.allows_origin(origin), "{origin}");
        }
    }
}
