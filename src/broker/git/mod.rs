//! Runs git with its hooks off. Submitted text reaches it only as the content of blobs, as paths
//! between NULs on stdin, and as a commit message.

mod read;
mod write;

use std::env;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use self::read::{Entry, Snapshot};
use super::forge::TOKEN_VARIABLE;
use super::home::Lock;
use crate::child;
use crate::error::{BrokerError, Error, Result};
use crate::wording::excerpt;

/// Each would have git start a program, leave files or visit a host that nobody asked for.
const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "credential.helper=",
    "gc.auto=0",
    "http.followRedirects=false",
    "maintenance.auto=false",
];
/// These would lead git to another repository, or have it print the token.
const UNWANTED_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_ASKPASS",
    "GIT_COMMON_DIR",
    "GIT_CURL_VERBOSE",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_TRACE",
    "GIT_WORK_TREE",
    "SSH_ASKPASS",
    TOKEN_VARIABLE,
];
const MAX_MESSAGE_BYTES: usize = 600;

pub struct Git {
    root: PathBuf,
    uses_sha256: bool,
}

impl Git {
    /// `folder` may be any folder of the checkout.
    pub fn find(folder: &Path) -> Result<Self> {
        let probe = Self { root: folder.to_owned(), uses_sha256: false };
        let found =
            probe.call(&["rev-parse", "--show-object-format", "--show-toplevel"]).attempt()?;
        let unusable = |reason| BrokerError::NotARepository { path: folder.to_owned(), reason };
        let found = found.map_err(unusable)?;
        let mut lines =
            found.strip_suffix(b"\n").unwrap_or(&found).splitn(2, |byte| *byte == b'\n');
        let (format, root) = (lines.next(), lines.next().unwrap_or_default());
        let root = Path::new(OsStr::from_bytes(root)).canonicalize();
        let root = root.map_err(|error| unusable(error.to_string()))?;
        Ok(Self { root, uses_sha256: format == Some(b"sha256") })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn call<'a>(&self, arguments: &[&str]) -> Call<'a> {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        for (name, _) in env::vars_os() {
            if UNWANTED_VARIABLES.iter().any(|start| name.as_bytes().starts_with(start.as_bytes()))
            {
                command.env_remove(name);
            }
        }
        command.envs([
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("LC_ALL", "C"),
        ]);
        // Ctrl-C must not stop a checkout half way.
        command.process_group(0).stdin(Stdio::null());
        let name = arguments.iter().find(|argument| !argument.starts_with('-'));
        Call { command, name: name.copied().unwrap_or_default().to_owned(), input: None }
    }
}

#[must_use]
pub struct Call<'a> {
    command: Command,
    name: String,
    input: Option<&'a [u8]>,
}

impl<'a> Call<'a> {
    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub fn input(self, input: &'a [u8]) -> Self {
        Self { input: Some(input), ..self }
    }

    /// For a call that moves a branch: if the broker is killed, the next one waits for its end.
    pub fn holding(mut self, lock: &Lock) -> Result<Self> {
        self.command.stdin(lock.for_child().map_err(BrokerError::NoGit)?);
        Ok(self)
    }

    /// What git printed, or its complaint if it ended with another status than 0.
    pub fn attempt(mut self) -> Result<std::result::Result<Vec<u8>, String>> {
        let output =
            child::output(&mut self.command, self.input, None).map_err(BrokerError::NoGit)?;
        if output.status.success() {
            return Ok(Ok(output.stdout));
        }
        if output.status.code().is_none() {
            return Err(BrokerError::Git {
                command: self.name,
                message: output.status.to_string(),
            }
            .into());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let lines =
            complaint.lines().filter(|line| !line.starts_with("hint:") && *line != "Aborting");
        let lines =
            lines.map(|line| line.trim_start_matches("error: ").trim_start_matches("fatal: "));
        let words: Vec<_> = lines.flat_map(str::split_whitespace).collect();
        Ok(Err(excerpt(words.join(" ").trim_end_matches('.'), MAX_MESSAGE_BYTES)))
    }

    pub fn run(self) -> Result<Vec<u8>> {
        let command = self.name.clone();
        self.attempt()?.map_err(|message| Error::from(BrokerError::Git { command, message }))
    }

    pub fn line(self) -> Result<String> {
        self.run().map(|output| line_of(&output))
    }

    /// For a question to which git answers "no" by failing.
    pub fn line_if_any(self) -> Result<Option<String>> {
        Ok(self.attempt()?.ok().map(|output| line_of(&output)))
    }
}

fn line_of(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}

/// The records of output that was asked for with `-z`.
fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).map(|record| &record[..record.len() - 1])
}
