//! The layers that a Linux process can put on itself, with no privileges.
//!
//! Must never know: which process a policy is for.

mod landlock;
mod mounter;
mod seccomp;
mod syscalls;
#[cfg(test)]
mod tests;

use regraft_base::error::Result;
use rustix::thread::{CapabilitySet, capabilities, set_capabilities};

pub use self::mounter::{Covered, join_mounts_of, pin};
use super::{Layers, Policy};
use crate::sandbox::SandboxError;

/// Binds the calling thread, and the threads and programs that it starts from now on.
pub fn restrict_thread(policy: &Policy) -> Result<Layers> {
    let failed = |layer, reason| SandboxError::Enforce { layer, reason };
    drop_capabilities().map_err(|error| failed("capabilities", error.to_string()))?;
    let abi = landlock::restrict(policy).map_err(|error| failed("Landlock", error.to_string()))?;
    let guards_truncation = abi.as_ref().is_ok_and(|abi| abi.guards_truncation());
    let seccomp = seccomp::restrict(syscalls::denied(policy, guards_truncation));
    Ok(Layers::new(
        abi.map(|abi| abi.to_string()).map_err(str::to_owned),
        seccomp.map(|()| syscalls::summary(policy).to_owned()).map_err(|error| error.to_string()),
    ))
}

/// Root keeps only its way past file modes: in a container, the workspace is often another user's.
fn drop_capabilities() -> rustix::io::Result<()> {
    let kept = CapabilitySet::DAC_OVERRIDE | CapabilitySet::DAC_READ_SEARCH;
    let mut sets = capabilities(None)?;
    if kept.contains(sets.permitted) {
        return Ok(());
    }
    for set in [&mut sets.effective, &mut sets.inheritable, &mut sets.permitted] {
        *set &= kept;
    }
    set_capabilities(None, sets)
}
