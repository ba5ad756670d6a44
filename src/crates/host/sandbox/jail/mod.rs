//! Runs other people's code. bubblewrap makes namespaces that hold only what the policy names.
//! In them regraft starts once more, confines itself, and becomes the command.
//!
//! Must never know: what the command is for.

mod gate;
mod inside;
mod launch;
mod mounter;
mod mounts;
mod relay;
mod screens;
pub mod signals;

use std::env;
use std::ffi::OsStr;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use self::gate::Gate;
pub use self::inside::run_inside;
pub use self::launch::Launch;
pub use self::mounter::{MOUNTER_COMMAND, serve_mounts};
use self::screens::ScreenFolder;
pub use self::screens::Screens;
use super::policy::{Content, Right};
use super::{Entries, Layer, Layers, Limits, Policy, Secrets, Timer, scrub_environment, toolchain};

/// The hidden command that leads to [`run_inside`].
pub const INSIDE_COMMAND: &str = "inside-sandbox";
const OWN_PROGRAMS: &str = "/.regraft/bin";

#[derive(Debug)]
pub struct Jail {
    bubblewrap: PathBuf,
    regraft: PathBuf,
    /// It takes bubblewrap 0.7.
    can_size_folders: bool,
    /// Those that apply inside, besides the namespaces.
    pub layers: Layers,
}

/// Whether a command may control this process's terminal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Terminal {
    Shared,
    Withheld,
}

impl Terminal {
    /// Shared if it is this process's input.
    pub fn if_interactive() -> Self {
        if io::stdin().is_terminal() { Self::Shared } else { Self::Withheld }
    }
}

impl Jail {
    /// Fails, with the reason, unless a command really runs in one.
    pub fn new() -> Result<Self, String> {
        let bubblewrap = toolchain::find("bwrap").ok_or("bubblewrap is not on PATH")?;
        let regraft = env::current_exe().map_err(|error| error.to_string())?;
        let limits = Limits::chosen(None, None, None);
        let policy = Policy::for_other_code(&[], Path::new("/"), None, limits, &Secrets::default());
        let jail = Self {
            can_size_folders: mounts::can_size_folders(&bubblewrap),
            layers: super::layers_for(policy.clone()),
            bubblewrap,
            regraft,
        };
        jail.try_out(&policy).map_err(|error| error.to_string())?;
        Ok(jail)
    }

    fn try_out(&self, policy: &Policy) -> io::Result<()> {
        let store = tempfile::tempdir()?;
        let words = ["regraft", "--version"];
        let mut launch =
            self.prepare(policy, Path::new("/"), &words, Terminal::Withheld, store.path())?;
        let (complaint, pipe) = io::pipe()?;
        launch.command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(pipe);
        let ended = launch.spawn().and_then(|(ready, mut screens)| {
            screens.show(Path::new("/dev/shm"), Entries::new())?;
            ready.start(&mut screens, Timer::default())?.0.wait()
        });
        if ended.as_ref().is_ok_and(ExitStatus::success) {
            return Ok(());
        }
        let how = ended.map_or_else(|error| error.to_string(), |status| status.to_string());
        Err(io::Error::other(format!("{how}. {}", io::read_to_string(complaint)?.trim())))
    }

    pub fn program(&self) -> &Path {
        &self.bubblewrap
    }

    pub fn describe(&self) -> String {
        format!("namespaces on, {}", self.layers)
    }

    /// To run `words` in `folder`, with a scrubbed environment. Its screens are kept in `store`.
    pub fn prepare(
        &self,
        policy: &Policy,
        folder: &Path,
        words: &[impl AsRef<OsStr>],
        terminal: Terminal,
        store: &Path,
    ) -> io::Result<Launch> {
        let regraft = Path::new(OWN_PROGRAMS).join("regraft");
        let mut policy = mounts::with_room_in_packages(policy.clone(), &self.bubblewrap).place(
            Right::Run,
            &regraft,
            Content::From(self.regraft.clone()),
        );
        policy.folder = folder.to_owned();
        let (gate, screens) = (Gate::new()?, ScreenFolder::new(store)?);
        policy = policy.place(Right::Read, screens::FOLDER, Content::From(screens.path().into()));
        policy = policy.place(Right::Read, gate::SOCKET, Content::From(gate.socket()));
        if let relayed @ [_, ..] = policy.network.relayed() {
            let socket = relay::serve_outside(relayed.to_vec())?;
            policy = policy.place(Right::Write, relay::SOCKET, Content::From(socket));
        }

        let mut command = Command::new(&self.bubblewrap);
        // Its own environment can be read from inside, so `--clearenv` would not do.
        scrub_environment(&mut command, &toolchain::home());
        let mut search_path = env::var_os("PATH").unwrap_or_default();
        search_path.push(format!(":{OWN_PROGRAMS}"));
        command.env("PATH", search_path);
        // A screen may lie on another file system than the folders in it.
        command.env("GIT_DISCOVERY_ACROSS_FILESYSTEM", "1");
        command.args(["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]);
        // Without seccomp, it could type commands for the shell outside.
        if terminal == Terminal::Withheld
            || !self.layers.system_calls.as_ref().is_some_and(Layer::is_on)
        {
            command.arg("--new-session");
        }
        mounts::add(&mut command, &policy, self.can_size_folders);
        // A process that is in a folder already would be behind its screen.
        command.args(["--chdir", "/", "--"]).arg(regraft);
        command.args([INSIDE_COMMAND, &serde_json::to_string(&policy)?, "--"]).args(words);
        Ok(Launch { command, gate, screens, policy })
    }
}

impl Policy {
    /// How far below bubblewrap a command runs: under its first process, and under a relay.
    pub fn generations(&self) -> usize {
        2 + usize::from(!self.network.relayed().is_empty())
    }
}
