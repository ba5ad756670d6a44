//! Puts a profile in force: on this process, or on a command through `sandbox-exec`.

use std::ffi::{CStr, CString, OsString, c_char, c_int};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{io, ptr};

use regraft_base::error::Result;

use super::profile;
use crate::sandbox::{Layers, Policy};

const LAUNCHER: &str = "/usr/bin/sandbox-exec";
const SCOPE: &str = "files, network, programs";

unsafe extern "C" {
    /// With no flags, `profile` is the text of one.
    fn sandbox_init(profile: *const c_char, flags: u64, error: *mut *mut c_char) -> c_int;
    fn sandbox_free_error(error: *mut c_char);
}

/// Sandboxes do not nest: in one, as a confined server's engine is, this fails and the outer holds.
pub fn confine(policy: &Policy) -> Result<Layers> {
    regraft_base::threads::count();
    let profile = CString::new(profile::for_itself(policy)).expect("a path holds no NUL");
    let mut error = ptr::null_mut();
    // SAFETY: both pointers are valid, and an error is freed once, after it was copied.
    let state = unsafe {
        match sandbox_init(profile.as_ptr(), 0, &mut error) {
            0 => Ok(SCOPE.to_owned()),
            _ if error.is_null() => Err(io::Error::last_os_error().to_string()),
            _ => {
                let reason = CStr::from_ptr(error).to_string_lossy().into_owned();
                sandbox_free_error(error);
                Err(reason)
            }
        }
    };
    Ok(Layers::of_files(state))
}

/// A profile binds a whole process, so another one tries it.
pub fn layers_for(_: Policy) -> Layers {
    Layers::of_files(Jail::new().map(|_| SCOPE.to_owned()))
}

#[derive(Debug)]
pub struct Jail(());

impl Jail {
    /// Fails, with the reason, unless a command really runs in one.
    pub fn new() -> std::result::Result<Self, String> {
        let profile = profile::for_check(&Policy::engine(&[]), &[], &[], &[]);
        let tried = Command::new(LAUNCHER).args(["-p", &profile, "/bin/sh", "-c", ":"]).output();
        match tried.map_err(|error| format!("cannot run {LAUNCHER}: {error}"))? {
            output if output.status.success() => Ok(Self(())),
            output => Err(format!(
                "{}. {}",
                output.status,
                String::from_utf8_lossy(&output.stderr).trim()
            )),
        }
    }

    pub fn program(&self) -> &Path {
        Path::new(LAUNCHER)
    }

    pub fn describe(&self) -> String {
        "Seatbelt on".into()
    }

    /// The words that go before a command, which then writes only in `scratch`, and cannot read `hidden`.
    pub fn launcher(
        &self,
        policy: &Policy,
        scratch: &[&Path],
        hidden: &[PathBuf],
    ) -> io::Result<Vec<OsString>> {
        let known = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let sockets = Command::new("/usr/sbin/netstat").args(["-an", "-p", "tcp"]).output()?;
        let taken = profile::listening_ports(&String::from_utf8_lossy(&sockets.stdout));
        if !taken.contains(&known.local_addr()?.port()) {
            return Err(io::Error::other(
                "netstat does not list the ports that a check must not reach",
            ));
        }
        let profile = profile::for_check(policy, scratch, hidden, &taken);
        Ok(vec![LAUNCHER.into(), "-p".into(), profile.into()])
    }
}
