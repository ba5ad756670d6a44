//! Why a process cannot be confined.

use std::io;
use std::path::PathBuf;

use regraft_base::error::{FINAL, UserError};

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("{layer} is not in force: {reason}")]
    Missing { layer: &'static str, reason: String },
    #[error("cannot enter the sandbox ({layer}): {reason}")]
    Enforce { layer: &'static str, reason: String },
    #[error("{} is {what}, and the sandbox would reach it through {}", .secret.display(), .folder.display())]
    Exposed { secret: PathBuf, what: &'static str, folder: PathBuf },
    #[error("{} lies within {}, so the sandbox cannot give them different rights", .inner.display(), .outer.display())]
    Nested { inner: PathBuf, outer: PathBuf },
    #[error("{} was deleted or replaced, and the sandbox's rights went with it", .0.display())]
    Replaced(PathBuf),
    #[error("cannot allow {}: {source}", .path.display())]
    AllowRead { path: PathBuf, source: io::Error },
    #[error("cannot make the namespaces that confine a command: {0}")]
    NoNamespaces(String),
    #[error("the checks cannot be confined here: {0}")]
    UnconfinedCheck(String),
    #[error("cannot start the sandbox: {0}")]
    Start(io::Error),
    #[error("cannot run {} in the sandbox: {source}", .program.display())]
    Program { program: PathBuf, source: io::Error },
    #[error("cannot open port {port} in the sandbox: {source}")]
    Port { port: u16, source: io::Error },
    #[error("the command passed its limit of {limit}")]
    Limit { limit: String, flag: &'static str },
    #[error("{0} is not set")]
    NoVariable(String),
    #[error("the broker cannot be reached from inside `regraft sandbox`")]
    BrokerInside,
    #[error("cannot use eBPF: {0}")]
    Ebpf(String),
    #[cfg(feature = "ebpf")]
    #[error("cannot use the deny list {}: {reason}", .path.display())]
    DenyList { path: PathBuf, reason: String },
}

const NAMESPACES_NEED: &str = if cfg!(target_os = "linux") {
    "It needs the package bubblewrap, and the right to make user namespaces."
} else if cfg!(target_os = "macos") {
    "It needs regraft to run outside any other sandbox."
} else {
    "It needs macOS or Linux, such as WSL."
};

impl UserError for SandboxError {
    fn is_refusal(&self) -> bool {
        matches!(
            self,
            Self::Exposed { .. }
                | Self::Nested { .. }
                | Self::UnconfinedCheck(_)
                | Self::BrokerInside
        )
    }

    fn remedy(&self) -> String {
        match self {
            Self::Missing { .. } => "Use a kernel that has it, or drop --require-sandbox.".into(),
            Self::Enforce { .. } | Self::Start(_) => {
                "Check the limits on open files and processes, and any sandbox around regraft."
                    .into()
            }
            Self::Exposed { .. } => "Name a narrower folder, or keep that somewhere else.".into(),
            Self::Nested { .. } => {
                "Give --patch-dir and --state-dir folders that lie apart from each other, and from \
                 the folders that are read."
                    .into()
            }
            Self::Replaced(_) => "Start regraft again. It makes its own folders anew.".into(),
            Self::AllowRead { .. } => "Name a path that exists.".into(),
            Self::NoNamespaces(_) => NAMESPACES_NEED.into(),
            Self::UnconfinedCheck(_) => format!(
                "{NAMESPACES_NEED} --check-unconfined runs each patch's code with all your rights \
                 instead, before you have seen it."
            ),
            Self::Program { .. } => {
                "Put its folder on PATH, or allow the folder of its installation with --allow-read."
                    .into()
            }
            Self::Port { .. } => "Give --allow-port a port from 1024 up.".into(),
            Self::Limit { flag, .. } => format!("--{flag} raises it."),
            Self::NoVariable(_) => {
                "Give --env NAME=VALUE, or the name of an exported variable.".into()
            }
            Self::BrokerInside => format!(
                "{FINAL} Put a patch in $REGRAFT_PATCH_DIR/inbox and read its verdict in verdicts/. A \
                 person approves it outside."
            ),
            Self::Ebpf(_) => {
                "It needs a build with `--features ebpf`, root, cgroup v2, and Linux 6.0 or later \
                 with BTF and with `bpf` in its lsm= setting. The other layers work without --ebpf."
                    .into()
            }
            #[cfg(feature = "ebpf")]
            Self::DenyList { .. } => {
                "Give one name a line, such as `.env`, `.env.*`, `*.pem` or `!.env.example`.".into()
            }
        }
    }
}
