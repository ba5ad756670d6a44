//! Keeps two stores off one inbox, where each would take some of the patches and hide them from
//! the other's reviewer. Any number of processes may work on one store.

use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, Write};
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
    let (path, ours) = (verdicts.path().join(FILE_NAME), home.as_os_str().as_encoded_bytes());
    let join = || -> io::Result<(File, Vec<u8>)> {
        name_if_unclaimed(Lock::open_file(&path)?, ours)?;
        // Opened anew, since on Windows one kind of lock does not replace the other.
        let file = Lock::open_file(&path)?;
        file.lock_shared()?;
        // Read only now: another process can come between the two kinds of lock.
        content(&file).map(|owner| (file, owner))
    };
    let (file, owner) = join().map_err(|source| verdicts.failure(&path, source))?;
    if owner != ours {
        return Err(BrokerError::InboxTaken(String::from_utf8_lossy(&owner).into()).into());
    }
    Ok(Lock(file))
}

fn name_if_unclaimed(mut file: File, store: &[u8]) -> io::Result<()> {
    match file.try_lock() {
        Ok(()) if content(&file)? != store => {
            file.set_len(0).and_then(|()| file.rewind()).and_then(|()| file.write_all(store))
        }
        Ok(()) | Err(TryLockError::WouldBlock) => Ok(()),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Through the handle that has the lock, since Windows keeps any other out.
fn content(mut file: &File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
    Ok(bytes)
}
