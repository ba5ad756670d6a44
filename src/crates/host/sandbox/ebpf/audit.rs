//! The audit log: one line of JSON for each denial and each reload. Fields are only added.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use regraft_base::wording::printable;
use serde::Serialize;

const FORMAT_VERSION: u32 = 1;
/// In the order of `enum operation` in guard.bpf.c.
const OPERATIONS: [&str; 7] =
    ["read", "write", "create", "remove", "rename", "link", "set_attributes"];

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Denied {
        pid: u32,
        process: String,
        operation: &'static str,
        path: String,
    },
    /// Denials that came faster than they could be written down.
    Unreported {
        count: u64,
    },
    Reloaded {
        entries: usize,
    },
    ReloadFailed {
        reason: String,
    },
}

impl Event {
    /// From the bytes of the program's `struct denial`.
    pub(super) fn denial(bytes: &[u8], roots: &[PathBuf]) -> Option<Self> {
        let (numbers, rest) = bytes.split_first_chunk::<20>()?;
        let [pid, operation, root, is_cut, length] =
            std::array::from_fn(|index| u32::from_ne_bytes(numbers.as_chunks().0[index]));
        let (process, names) = rest.split_first_chunk::<16>()?;
        let names =
            names.get(..length as usize)?.rsplit(|byte| *byte == 0).filter(|it| !it.is_empty());

        let mut path = roots.get(root as usize)?.clone();
        path.extend((is_cut != 0).then_some("..."));
        path.extend(names.map(OsStr::from_bytes));
        Some(Self::Denied {
            pid,
            process: String::from_utf8_lossy(process.split(|byte| *byte == 0).next()?).into_owned(),
            operation: OPERATIONS.get(operation as usize)?,
            path: path.to_string_lossy().into_owned(),
        })
    }
}

#[derive(Serialize)]
struct Record<'a> {
    regraft_audit: u32,
    time: String,
    #[serde(flatten)]
    event: &'a Event,
}

pub struct AuditLog(File);

impl AuditLog {
    pub fn open(path: &Path) -> io::Result<Self> {
        File::options().append(true).create(true).mode(0o600).open(path).map(Self)
    }

    pub(super) fn add(&mut self, event: &Event) -> io::Result<()> {
        let time = format!("{:.3}", jiff::Timestamp::now());
        let json = serde_json::to_string(&Record { regraft_audit: FORMAT_VERSION, time, event })?;
        // One write, since other sandboxes may share the file.
        self.0.write_all(format!("{}\n", printable(&json)).as_bytes())
    }
}
