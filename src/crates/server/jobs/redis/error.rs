//! Why Redis cannot be used, and what to do about it.

use redis::{ErrorKind, RedisError};
use regraft_base::error::UserError;

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error("the URL for --redis is not usable: {0}")]
    Url(String),
    #[error("cannot use Redis at {address}: {} ({detail})", .fault.cause())]
    Failed { address: String, fault: Fault, detail: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Silent,
    Certificate,
    WantsCertificate,
    Database,
    Replicas,
    Password,
    Acl,
    OutOfMemory,
    ReadOnly,
    CannotSave,
    Cluster,
    Other,
}

/// Inside a script, Redis 6.2 gives most errors the code `ERR`, and has the real one in the text.
const SIGNS: &[(&str, Fault)] = &[
    ("CertificateRequired", Fault::WantsCertificate),
    ("certificate", Fault::Certificate),
    ("insecure", Fault::Certificate),
    ("DB index", Fault::Database),
    ("NOREPLICAS", Fault::Replicas),
    ("WRONGPASS", Fault::Password),
    ("NOAUTH", Fault::Password),
    ("NOPERM", Fault::Acl),
    ("ACL failure", Fault::Acl),
    ("user executing the script", Fault::Acl),
    ("OOM", Fault::OutOfMemory),
    ("READONLY", Fault::ReadOnly),
    ("MISCONF", Fault::CannotSave),
    ("MOVED", Fault::Cluster),
    ("CROSSSLOT", Fault::Cluster),
    ("CLUSTERDOWN", Fault::Cluster),
    ("cluster node", Fault::Cluster),
    ("same slot", Fault::Cluster),
    ("LOADING", Fault::Silent),
];

impl Fault {
    pub fn of(error: &RedisError) -> Self {
        let text = format!("{} {error}", error.code().unwrap_or_default());
        match SIGNS.iter().find(|(sign, _)| text.contains(sign)) {
            Some((_, fault)) => *fault,
            None if error.kind() == ErrorKind::AuthenticationFailed => Self::Password,
            None if error.is_io_error() => Self::Silent,
            None => Self::Other,
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Silent => "Redis does not answer",
            Self::Certificate => "the certificate of Redis is not trusted",
            Self::WantsCertificate => "Redis asks for a client certificate, and regraft has none",
            Self::Database => "Redis has no database of that number",
            Self::Replicas => "Redis takes no writes while it has too few replicas",
            Self::Password => "Redis wants another user name or password",
            Self::Acl => "the ACL of this Redis user forbids what the queue needs",
            Self::OutOfMemory => "Redis is out of memory",
            Self::ReadOnly => "Redis is a read-only replica",
            Self::CannotSave => "Redis takes no writes while it cannot save to disk",
            Self::Cluster => "Redis runs as a cluster",
            Self::Other => "Redis refuses the queue's commands",
        }
    }
}

impl UserError for LinkError {
    fn remedy(&self) -> String {
        let Self::Failed { fault, .. } = self else {
            return "Give redis://[USER:PASSWORD@]HOST[:PORT][/DB], the same with rediss:// for \
                    TLS, or redis+unix:///PATH."
                .into();
        };
        let remedy = match fault {
            Fault::Silent => {
                "Start Redis there, or correct --redis: rediss:// is for TLS, redis:// for none."
            }
            Fault::Certificate => {
                "Use the host name that the certificate has. For a private authority, name its \
                 file in SSL_CERT_FILE."
            }
            Fault::WantsCertificate => {
                "Set its tls-auth-clients to no or optional, and use a password."
            }
            Fault::Database => "Correct the number at the end of the URL, or leave it out.",
            Fault::Replicas => "Bring its replicas back, or lower min-replicas-to-write.",
            Fault::Password => "Put the right ones in the URL: redis://USER:PASSWORD@HOST.",
            Fault::Acl => "Allow it: ACL SETUSER NAME ~regraft:* &regraft:* +@all -@dangerous",
            Fault::OutOfMemory => "Raise its maxmemory, or free some keys.",
            Fault::ReadOnly => "Give --redis the address of the primary.",
            Fault::CannotSave => "See its log: its disk may be full.",
            Fault::Cluster => "Use an instance with cluster mode off.",
            Fault::Other => "Use Redis 6.2 or later, with scripts and streams.",
        };
        remedy.into()
    }
}
