//! Runs git with its hooks off. Submitted text reaches it only as the content of blobs, as paths
//! between NULs on stdin, and as a commit message.

mod merge;
mod needs;
mod read;
mod refs;
mod write;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use regraft_base::error::{Error, Result};
use regraft_base::wording::excerpt;
use regraft_base::{os, real_path};
use regraft_host::child;

pub use self::merge::{FastForward, MERGE_COMMAND, STAGING_FOLDER, merge_for_parent};
pub use self::read::{Entry, Snapshot};
use super::forge::TOKEN_VARIABLE;
use super::lock::Lock;
use crate::BrokerError;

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
    PASSPHRASE_PROGRAM,
    TOKEN_VARIABLE,
];
const PASSPHRASE_PROGRAM: &str = "SSH_ASKPASS";
const MAX_MESSAGE_BYTES: usize = 600;

pub struct Git {
    root: PathBuf,
    /// Has HEAD and the index.
    folder: PathBuf,
    /// Has the branches. It differs from `folder` in a linked worktree.
    common_folder: PathBuf,
    uses_sha256: bool,
}

impl Git {
    /// `folder` may be any folder of the checkout.
    pub fn find(folder: &Path) -> Result<Self> {
        let (root, none) = (folder.to_owned(), PathBuf::new());
        let probe = Self { root, folder: none.clone(), common_folder: none, uses_sha256: false };
        let unusable = |reason| BrokerError::NotARepository { path: folder.to_owned(), reason };
        // One question a call, since a path may have a line feed in it.
        let ask = |question| -> Result<PathBuf> {
            let call = probe.call(&["rev-parse", "--path-format=absolute", question]);
            let answer = call.attempt()?.map_err(unusable)?;
            Ok(os::path_from_bytes(answer.strip_suffix(b"\n").unwrap_or(&answer)))
        };
        // Git spells a path of Windows with slashes.
        let place = |question| ask(question).map(|path| real_path::resolve(&path));
        Ok(Self {
            root: place("--show-toplevel")?,
            folder: place("--git-dir")?,
            common_folder: place("--git-common-dir")?,
            uses_sha256: ask("--show-object-format")? == Path::new("sha256"),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// regraft's part of the git folder.
    fn own_folder(&self) -> PathBuf {
        self.folder.join("regraft")
    }

    /// The right to move this checkout's files and refs, whichever store a broker has.
    pub fn lock(&self) -> Result<Lock> {
        let folder = self.own_folder();
        let lock = fs::create_dir_all(&folder).and_then(|()| Lock::wait(&folder.join("lock")));
        let lock = lock.map_err(writing(&folder))?;
        self.clear_abandoned_locks().map(|()| lock)
    }

    pub fn call<'a>(&self, arguments: &[&str]) -> Call<'a> {
        self.call_with(&[], arguments)
    }

    /// The values of `settings` go through the environment, so that no argument shows them.
    pub fn call_with<'a>(&self, settings: &[(String, String)], arguments: &[&str]) -> Call<'a> {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.root);
        for (index, (key, value)) in settings.iter().enumerate() {
            let variable = format!("REGRAFT_GIT_SETTING_{index}");
            command.arg(format!("--config-env={key}={variable}")).env(variable, value);
        }
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        for (name, _) in env::vars_os() {
            if UNWANTED_VARIABLES
                .iter()
                .any(|start| name.as_encoded_bytes().starts_with(start.as_bytes()))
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
        // Ctrl-C is for the broker to act on.
        os::share_terminal(&mut command, false).stdin(Stdio::null());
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

    /// For a call that may ask for a passphrase, which only the terminal's own group can do.
    pub fn interactive(mut self) -> Self {
        os::share_terminal(&mut self.command, true);
        self.command.envs(env::vars_os().filter(|(name, _)| {
            name.as_encoded_bytes().starts_with(PASSPHRASE_PROGRAM.as_bytes())
        }));
        self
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

    /// The outer error is for a git that was killed, or did not start.
    fn ended(self) -> Result<Result<Vec<u8>>> {
        let command = self.name.clone();
        Ok(self.attempt()?.map_err(|message| BrokerError::Git { command, message }.into()))
    }

    pub fn run(self) -> Result<Vec<u8>> {
        self.ended()?
    }

    pub fn line(self) -> Result<String> {
        self.run().map(|output| line_of(&output))
    }

    /// For a question to which git answers "no" by failing.
    pub fn line_if_any(self) -> Result<Option<String>> {
        Ok(self.attempt()?.ok().map(|output| line_of(&output)))
    }
}

fn writing(path: &Path) -> impl FnOnce(io::Error) -> Error {
    |source| BrokerError::Unwritable { path: path.to_owned(), source }.into()
}

fn line_of(output: &[u8]) -> String {
    String::from_utf8_lossy(output).trim_end_matches('\n').to_owned()
}

/// The records of output that was asked for with `-z`.
fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_inclusive(|byte| *byte == 0).map(|record| &record[..record.len() - 1])
}
