//! Has the kernel hold each process to its [`Policy`].
//!
//! regraft's own processes [`confine`] themselves. Other people's code runs in a [`Jail`], which
//! puts namespaces around the same layers.
//!
//! Must never know: the rest of regraft. It is given paths and ports.

mod anchor;
#[cfg(feature = "ebpf")]
pub mod ebpf;
mod error;
mod jail;
#[cfg_attr(
    not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))),
    path = "unsupported.rs"
)]
mod kernel;
mod layers;
mod layout;
mod limits;
mod policy;
mod rows;
mod runtime;
mod toolchain;

use std::{fs, thread};

use regraft_base::error::Result;

pub use self::anchor::Anchors;
pub use self::error::SandboxError;
pub use self::jail::{
    CACHES, INSIDE_COMMAND, Jail, Launch, MOUNTER_COMMAND, Terminal, exit_code, run_inside,
    scrub_environment, serve_mounts, signals,
};
pub(crate) use self::jail::{Entries, Screens, View};
pub use self::layers::{Layer, Layers};
pub use self::layout::{Secrets, resolve_allowed};
pub use self::limits::{KEEPER_COMMAND, Limit, Limits, Scratch, Timer, Watch, keep_tree};
pub use self::policy::{Peer, Policy};
pub use self::rows::{CheckPaths, CommandPaths, Storage};
pub use self::toolchain::find as find_program;

/// Confines this process for good, and says by which layers. One that the kernel lacks is no error.
pub fn confine(policy: &Policy) -> Result<Layers> {
    // Only a program that embeds regraft can have started one, and it would stay free.
    if fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() > 1) {
        return Ok(Layers::none("other threads were running already"));
    }
    regraft_base::threads::count();
    kernel::restrict_thread(policy)
}

/// The layers that [`confine`] would put in force. They bind only the thread that asks for them, so
/// one is spent on finding out.
pub fn layers_for(policy: Policy) -> Layers {
    let trial = thread::spawn(move || kernel::restrict_thread(&policy));
    let tried = trial.join().expect("entering the sandbox does not panic");
    tried.unwrap_or_else(|error| Layers::none(&error.to_string()))
}

/// What this build and machine say of `--ebpf`. Nothing is loaded to find out.
pub fn ebpf_layer() -> Layer {
    #[cfg(feature = "ebpf")]
    let state = ebpf::prerequisites().map(|_| "only with `regraft sandbox --ebpf`".to_owned());
    #[cfg(not(feature = "ebpf"))]
    let state = Err("this build lacks the cargo feature `ebpf`".to_owned());
    Layer { name: "eBPF", state }
}
