//! Has the kernel hold each process to its [`Policy`].
//!
//! regraft's own processes [`confine`] themselves. Other people's code runs in a [`Jail`], which
//! on Linux puts namespaces around the same layers. macOS has Seatbelt for both, and Windows nothing.
//!
//! Must never know: the rest of regraft. It is given paths and ports.

// Much of a policy means something only to Linux.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod anchor;
#[cfg(feature = "ebpf")]
pub mod ebpf;
mod environment;
mod error;
#[cfg(target_os = "linux")]
mod jail;
#[cfg(target_os = "linux")]
#[cfg_attr(not(any(target_arch = "x86_64", target_arch = "aarch64")), path = "unsupported.rs")]
mod kernel;
mod layers;
mod layout;
mod limits;
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
mod none;
mod policy;
mod rows;
mod runtime;
#[cfg(any(target_os = "macos", test))]
mod seatbelt;
mod toolchain;
mod view;

pub use self::anchor::Anchors;
pub use self::environment::{CACHES, exit_code, scrub_environment};
pub use self::error::SandboxError;
#[cfg(target_os = "linux")]
pub(crate) use self::jail::Screens;
#[cfg(target_os = "linux")]
pub use self::jail::{
    INSIDE_COMMAND, Jail, Launch, MOUNTER_COMMAND, Terminal, run_inside, serve_mounts, signals,
};
pub use self::layers::{Layer, Layers};
pub use self::layout::{Secrets, resolve_allowed};
pub use self::limits::{KEEPER_COMMAND, Limit, Limits, Scratch, Timer, Watch, keep_tree};
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub use self::none::{Jail, confine, layers_for};
pub use self::policy::{Peer, Policy};
pub use self::rows::{CheckPaths, CommandPaths, Storage};
pub use self::runtime::is_temporary;
#[cfg(target_os = "macos")]
pub use self::seatbelt::{Jail, confine, layers_for};
pub use self::toolchain::{find as find_program, installations_in_home};
pub(crate) use self::view::{Entries, View};

/// Confines this process for good, and says by which layers. One that the kernel lacks is no error.
#[cfg(target_os = "linux")]
pub fn confine(policy: &Policy) -> regraft_base::error::Result<Layers> {
    // Only a program that embeds regraft can have started one, and it would stay free.
    if has_other_threads() {
        return Ok(Layers::none("other threads were running already"));
    }
    regraft_base::threads::count();
    kernel::restrict_thread(policy)
}

/// One that has ended is listed for a moment longer.
#[cfg(target_os = "linux")]
fn has_other_threads() -> bool {
    for _ in 0..1000 {
        if !std::fs::read_dir("/proc/self/task").is_ok_and(|threads| threads.count() > 1) {
            return false;
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    true
}

/// The layers that [`confine`] would put in force. They bind only the thread that asks for them, so
/// one is spent on finding out.
#[cfg(target_os = "linux")]
pub fn layers_for(policy: Policy) -> Layers {
    let trial = std::thread::spawn(move || kernel::restrict_thread(&policy));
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
