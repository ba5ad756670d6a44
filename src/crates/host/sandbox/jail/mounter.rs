//! A process of regraft's that mounts things in a running jail, one order at a time.

use std::ffi::OsString;
use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Stdio};

use rustix::process::Pid;
use serde::{Deserialize, Serialize};

use crate::child;
use crate::sandbox::CACHES;
use crate::sandbox::kernel::{Covered, join_mounts_of};

/// The hidden command that leads to [`serve_mounts`].
pub const MOUNTER_COMMAND: &str = "mount-in-sandbox";

/// Covered folders are numbered in their order, from 0. A path need not be UTF-8.
#[derive(Deserialize, Serialize)]
pub enum Order {
    Join { pid: i32 },
    Cover { folder: OsString, with: OsString },
    LetThrough { covered: usize, from: OsString, to: OsString },
    Repeat { covered: usize, from: OsString, to: OsString },
    Open { folder: OsString, room: OsString },
}

pub struct Mounter {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Mounter {
    pub fn in_jail_of(process: Pid) -> io::Result<Self> {
        let mut command = child::own_command(MOUNTER_COMMAND)?;
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = BufReader::new(child.stdout.take().expect("it is a pipe"));
        let mut this = Self { process: child, answers };
        this.order(&Order::Join { pid: process.as_raw_pid() }).map(|()| this)
    }

    pub fn order(&mut self, order: &Order) -> io::Result<()> {
        let line = serde_json::to_string(order)? + "\n";
        self.process.stdin.as_ref().expect("it is a pipe").write_all(line.as_bytes())?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        match serde_json::from_str(&answer)? {
            0 => Ok(()),
            number => Err(io::Error::from_raw_os_error(number)),
        }
    }
}

impl Drop for Mounter {
    fn drop(&mut self) {
        // This closes its input.
        let _ = self.process.wait();
    }
}

/// Answers each line of the input with the number of its error, or 0.
pub fn serve_mounts() -> io::Result<()> {
    let mut folders: Vec<Covered> = Vec::new();
    for line in io::stdin().lines() {
        let done = match serde_json::from_str(&line?)? {
            Order::Join { pid } => join_mounts_of(pid),
            Order::Cover { folder, with } => {
                Covered::new(Path::new(&folder), Path::new(&with)).map(|it| folders.push(it))
            }
            Order::LetThrough { covered, from, to } => {
                folders[covered].let_through(Path::new(&from), Path::new(&to))
            }
            Order::Open { folder, room } => open(Path::new(&folder), Path::new(&room)),
            Order::Repeat { covered, from, to } => {
                folders[covered].repeat(Path::new(&from), Path::new(&to))
            }
        };
        let number = done.err().map_or(0, |error| error.raw_os_error().unwrap_or(-1));
        writeln!(io::stdout(), "{number}")?;
    }
    Ok(())
}

/// Puts `room`, which can be written, in the place of `folder`, and mounts that one's entries in it.
/// The caches start empty, so that no tool takes its result from another tree.
fn open(folder: &Path, room: &Path) -> io::Result<()> {
    fs::create_dir(room)?;
    let mut names = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let (kind, name) = (entry.file_type()?, entry.file_name());
        if kind.is_symlink() {
            symlink(entry.path().read_link()?, room.join(name))?;
        } else if CACHES.iter().any(|cache| name == *cache) {
            fs::create_dir(room.join(name))?;
        } else {
            if kind.is_dir() {
                fs::create_dir(room.join(&name))
            } else {
                fs::write(room.join(&name), "")
            }?;
            names.push(PathBuf::from(name));
        }
    }
    let covered = Covered::new(folder, room)?;
    names.iter().try_for_each(|name| covered.let_through(name, name))
}
