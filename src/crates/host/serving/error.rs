//! Why a server does not start, or stops.

use std::io;
use std::net::SocketAddr;

use regraft_base::error::UserError;

#[derive(Debug, thiserror::Error)]
pub enum ServingError {
    #[error("cannot serve MCP: {0}")]
    Transport(String),
    #[error("{origin} does not hold a usable token")]
    Token { origin: String },
    #[error("cannot listen on {address}: {source}")]
    Listen { address: SocketAddr, source: io::Error },
    #[error("--no-auth would open the workspace to everyone who can reach {address}")]
    OpenToNetwork { address: SocketAddr },
    #[error("{text:?} is not a host name")]
    AllowHost { text: String },
}

impl UserError for ServingError {
    fn remedy(&self) -> String {
        match self {
            Self::Transport(_) => {
                "Check the client's configuration, then start the server again.".into()
            }
            Self::Token { .. } => {
                "Use printable ASCII with no spaces, or remove it to have one generated.".into()
            }
            Self::Listen { .. } => {
                "Give --listen another address; port 0 picks a free port.".into()
            }
            Self::OpenToNetwork { .. } => "Listen on 127.0.0.1, or drop --no-auth.".into(),
            Self::AllowHost { .. } => {
                "Give --allow-host the NAME or NAME:PORT of the client's URL, with no scheme, \
                 path or wildcard."
                    .into()
            }
        }
    }

    fn is_refusal(&self) -> bool {
        matches!(self, Self::OpenToNetwork { .. })
    }
}
