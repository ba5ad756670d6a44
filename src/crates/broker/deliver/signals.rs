//! Puts off Ctrl-C and the like, while a delivery takes its last steps.

use nix::sys::signal::{SigSet, SigmaskHow, Signal};

/// Until it is dropped, signals that would end the process wait. Children inherit that.
pub struct Uninterrupted {
    before: Option<SigSet>,
}

impl Uninterrupted {
    pub fn begin() -> Self {
        let ending = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];
        Self { before: SigSet::from_iter(ending).thread_swap_mask(SigmaskHow::SIG_BLOCK).ok() }
    }
}

impl Drop for Uninterrupted {
    fn drop(&mut self) {
        let _ = self.before.map(|mask| mask.thread_set_mask());
    }
}
