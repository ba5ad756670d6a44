//! Keeps two stores off one inbox, where each would take some of the patches and hide them from
//! the other's reviewer. Any number of processes may work on one store.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use regraft_base::error::Result;
use regraft_host::exchange::PatchDir;

use super::lock::Lock;
use crate::BrokerError;

/// In `verdicts/`. It names the store of those who have a shared lock on it.
const FILE_NAME: &str = ".store";

/// The claim lasts as long as the lock.
pub fn claim_inbox(patch_dir: &PatchDir, home: &Path) -> Result<Lock> {
    let verdicts = patch_dir.verdicts()?;
    let (path, ours) = (verdicts.path().join(FILE_NAME), home.as_os_str().as_bytes());
    let join = || -> io::Result<(File, Vec<u8>)> {
        let mut file = Lock::open_file(&path)?;
        match file.try_lock() {
            Ok(()) if fs::read(&path)? != ours => {
                file.set_len(0).and_then(|()| file.write_all(ours))?
            }
            Ok(()) | Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error),
        }
        file.lock_shared()?;
        // Read only now: another process can come between the two kinds of lock.
        Ok((file, fs::read(&path)?))
    };
    let (file, owner) = join().map_err(|source| verdicts.failure(&path, source))?;
    if owner != ours {
        return Err(BrokerError::InboxTaken(String::from_utf8_lossy(&owner).into()).into());
    }
    Ok(Lock(file))
}
