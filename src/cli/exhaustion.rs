//! Turns a stack overflow, or the abort after a failed allocation, into an error that names the
//! file. No check of a text can foresee all that a parser will need, so this is the last resort.

use std::ffi::c_int;
use std::{io, panic, process};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use regraft_base::in_flight;

const TOO_DEEP: &[u8] = b", which is probably nested too deeply
help: Split that code up, or have git ignore the file. Nothing was written.
";
const NO_MEMORY: &[u8] = b"
help: Allow it more memory, or have git ignore the files that are largest or most deeply nested.
";

pub fn explain() {
    // The standard library gives each thread a second stack for this.
    let flags = SaFlags::SA_ONSTACK | SaFlags::SA_RESETHAND;
    let handlers: [(_, extern "C" fn(c_int)); 2] =
        [(Signal::SIGSEGV, report_overflow), (Signal::SIGABRT, report_abort)];
    for (signal, handler) in handlers {
        let action = SigAction::new(SigHandler::Handler(handler), flags, SigSet::empty());
        // SAFETY: the handlers only read a thread-local value, write and exit.
        let _ = unsafe { sigaction(signal, &action) };
    }
    // oxc panics where other code aborts, and printing a backtrace without memory can deadlock.
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |info| match info.payload_as_str() {
        Some("out of memory") => process::abort(),
        _ => report_panic(info),
    }));
}

/// If it returns, the fault happens again and ends the process.
extern "C" fn report_overflow(_: c_int) {
    in_flight::with_own_file(|path| fail(&[b"error: the parser crashed on ", path, TOO_DEEP]));
}

extern "C" fn report_abort(_: c_int) {
    // tree-sitter does not end its last line.
    const ERROR: &[u8] = b"\nerror: regraft had to stop, probably for lack of memory";
    in_flight::with_own_file(|path| fail(&[ERROR, b", while reading ", path, NO_MEMORY]));
    fail(&[ERROR, NO_MEMORY]);
}

fn fail(message: &[&[u8]]) {
    for part in message {
        let _ = rustix::io::write(io::stderr(), part);
    }
    // SAFETY: it is safe in a signal handler, unlike `exit`.
    unsafe { nix::libc::_exit(super::FAILED.into()) }
}
