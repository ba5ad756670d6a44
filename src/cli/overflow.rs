//! Turns a stack overflow into an error that names the file. The check of a file's depth reads it
//! only roughly, so this is the last resort.

use std::ffi::c_int;
use std::io;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use crate::in_flight;

const BEFORE: &[u8] = b"error: the parser crashed on ";
const AFTER: &[u8] = b", which is probably nested too deeply
help: Split that code up, or have git ignore the file. Nothing was written.
";

pub fn explain() {
    // The standard library gives each thread a second stack for this.
    let flags = SaFlags::SA_ONSTACK | SaFlags::SA_RESETHAND;
    let action = SigAction::new(SigHandler::Handler(report), flags, SigSet::empty());
    // SAFETY: the handler only reads a thread-local value, writes and exits.
    let _ = unsafe { sigaction(Signal::SIGSEGV, &action) };
}

/// If it returns, the fault happens again and ends the process.
extern "C" fn report(_: c_int) {
    in_flight::with_own_file(|path| {
        for part in [BEFORE, path, AFTER] {
            let _ = rustix::io::write(io::stderr(), part);
        }
        // SAFETY: it is safe in a signal handler, unlike `exit`.
        unsafe { nix::libc::_exit(super::FAILED.into()) }
    });
}
