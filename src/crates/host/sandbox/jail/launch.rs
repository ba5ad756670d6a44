//! The steps from a jail's command line to a command that runs under watch.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::process::Pid;

use super::gate::{Arrival, Gate};
use super::mounts;
use super::screens::{ScreenFolder, Screens};
use super::signals::descendant;
use crate::sandbox::limits::{Scratch, Timer, Watch};
use crate::sandbox::policy::{Content, Grant, Policy, Right};

/// How far below bubblewrap regraft waits at the gate: under the namespace's first process.
const GENERATIONS_TO_GATE: usize = 2;

pub struct Launch {
    /// bubblewrap. Its variables, input and output become the command's.
    pub command: Command,
    pub(super) gate: Gate,
    pub(super) screens: ScreenFolder,
    pub(super) policy: Policy,
}

/// A jail whose namespaces stand, and whose command has yet to start.
pub struct Ready {
    bubblewrap: Child,
    arrival: Arrival,
    inside: Pid,
    policy: Policy,
}

impl Launch {
    /// The folders where the jail does not have what the machine has.
    pub(crate) fn own_places(&self) -> BTreeSet<PathBuf> {
        let grants = self.policy.grants.iter();
        let own = grants.filter(|it| matches!(it.content, Content::Empty | Content::CopyOf(_)));
        own.map(|grant| grant.path.clone()).collect()
    }

    /// All in the jail ends with its command, or with the thread that calls this.
    pub(crate) fn spawn(mut self) -> io::Result<(Ready, Screens)> {
        let mut bubblewrap = self.command.spawn()?;
        let arrival = self.gate.await_arrival(&mut bubblewrap)?;
        let inside = descendant(Pid::from_child(&bubblewrap), GENERATIONS_TO_GATE)
            .ok_or_else(|| io::Error::other("/proc does not list the children of a process"))?;
        let ready = Ready { bubblewrap, arrival, inside, policy: self.policy };
        Ok((ready, Screens::new(self.screens, inside)))
    }
}

impl Ready {
    /// `screens` must show all that they are to, since an opened folder no longer follows them.
    pub fn start(self, screens: &mut Screens, timer: Timer) -> io::Result<(Child, Watch)> {
        for (number, folder) in self.policy.opened.iter().enumerate() {
            screens.open(folder, &Path::new(mounts::ROOMS).join(number.to_string()))?;
        }
        let grants = &self.policy.grants;
        let in_memory = grants.iter().filter(|grant| grant.is_scratch()).map(|it| &*it.path);
        // bubblewrap keeps what is written to an overlay in the file system of the jail's root.
        let is_written = |it: &Grant| it.content == Content::Overlay && it.right.writes();
        let root = grants.iter().any(is_written).then_some(Path::new("/"));
        let mounts = in_memory.chain(root).map(|path| File::open(self.seen_from_outside(path)));
        let inbox =
            grants.iter().filter(|it| it.right == Right::Deposit).find_map(|it| it.source());
        let scratch = Scratch::new(mounts.collect::<io::Result<_>>()?, inbox.map(Path::to_owned));
        self.arrival.let_through()?;
        let limits = self.policy.limits.expect("a policy for other people's code has limits");
        Ok((self.bubblewrap, Watch { limits, timer, scratch }))
    }

    fn seen_from_outside(&self, path: &Path) -> PathBuf {
        let root = PathBuf::from(format!("/proc/{}/root", self.inside));
        root.join(path.strip_prefix("/").unwrap_or(path))
    }
}
