//! The URL in a client's configuration.

use std::net::IpAddr;
use std::str::FromStr;

use ureq::http::Uri;

#[derive(Clone, Debug)]
pub struct Url {
    pub(super) uri: Uri,
    /// An IPv6 address has no brackets here.
    pub(super) host: String,
    pub(super) port: u16,
}

impl Url {
    /// Goes by the text alone: what another name resolves to can change between two lookups.
    pub(super) fn is_loopback(&self) -> bool {
        self.host.eq_ignore_ascii_case("localhost")
            || self.host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// The host as the `Host` header has it.
    pub(super) fn host_as_sent(&self) -> &str {
        self.uri.host().unwrap_or_default()
    }
}

impl FromStr for Url {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "give the client's whole URL, such as http://127.0.0.1:3100/mcp";
        let uri: Uri = text.parse().map_err(|_| EXPECTED)?;
        let (authority, usual_port) = match (uri.authority(), uri.scheme_str()) {
            (Some(authority), Some("http")) => (authority, 80),
            (Some(authority), Some("https")) => (authority, 443),
            _ => return Err(EXPECTED),
        };
        if authority.as_str().contains('@') {
            return Err("leave the user and password out, and put the token in REGRAFT_TOKEN");
        }
        let port = match authority.port_u16() {
            Some(port) => port,
            None if authority.as_str() == authority.host() => usual_port,
            None => return Err("its port must be a number up to 65535"),
        };
        let host = authority.host().trim_matches(['[', ']']).to_owned();
        Ok(Self { uri, host, port })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scheme_gives_the_usual_port() {
        let place = |text: &str| text.parse::<Url>().map(|url| (url.host, url.port)).unwrap();
        assert_eq!(place("http://regraft/mcp"), ("regraft".into(), 80));
        assert_eq!(place("https://[::1]/mcp"), ("::1".into(), 443));
        assert_eq!(place("https://regraft:3100"), ("regraft".into(), 3100));
    }

    #[test]
    fn a_look_alike_is_not_loopback() {
        let is_loopback = |host| format!("http://{host}/").parse::<Url>().unwrap().is_loopback();
        assert!(["LocalHost:1", "127.0.0.2", "[::1]:1"].into_iter().all(is_loopback));
        assert!(
            !["localhost.example", "127.0.0.1.example", "0.0.0.0"].into_iter().any(is_loopback)
        );
    }
}
