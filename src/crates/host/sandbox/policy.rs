//! What a process may do. Whatever a policy does not name is denied.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Limits;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Policy {
    pub(super) grants: Vec<Grant>,
    /// Folders of packages, in which a jail gives tools room for their caches.
    pub(super) installed: Vec<PathBuf>,
    /// Folders of packages in which anything can be made, and is lost with the jail.
    pub(super) opened: Vec<PathBuf>,
    pub(super) starts: Starts,
    pub(super) network: Network,
    /// Whether it is of no use unless it can move a file to another folder.
    pub(super) moves_files: bool,
    /// Only for other people's code.
    pub(super) limits: Option<Limits>,
    /// Where a jail's command starts.
    pub(super) folder: PathBuf,
}

/// A right to a file, or to a folder and all below it. A path that does not exist grants nothing.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(super) struct Grant {
    pub path: PathBuf,
    pub right: Right,
    pub content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) enum Right {
    Read,
    /// Read, and start as a program.
    Run,
    /// Read and write.
    Write,
    /// Make, fill, rename and remove plain files, but neither read nor list them.
    Deposit,
}

/// What lies at a grant's path. Only a jail can put something else there than the machine has.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) enum Content {
    Own,
    /// What the machine has at this other path.
    From(PathBuf),
    /// What the machine has, with room for more mount points.
    Overlay,
    /// An empty folder in memory.
    Empty,
    /// A folder in memory that starts as a copy of this one of the machine.
    CopyOf(PathBuf),
    Symlink(PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) enum Starts {
    Nothing,
    /// regraft's own program.
    Itself,
    /// One program, in its own place.
    Successor,
    Anything,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub(super) enum Network {
    /// Only the sockets that are open already.
    None,
    /// Also connections to this.
    Connect(Peer),
    Any,
    /// A namespace of its own, in which these ports lead to the machine's loopback.
    Private {
        relayed: Vec<u16>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Peer {
    /// By TCP, on any host. Names can be looked up.
    Port(u16),
    SocketFile(PathBuf),
}

impl Policy {
    pub(super) fn new(starts: Starts, network: Network) -> Self {
        Self {
            grants: Vec::new(),
            installed: Vec::new(),
            opened: Vec::new(),
            starts,
            network,
            moves_files: false,
            limits: None,
            folder: "/".into(),
        }
    }

    pub(super) fn allow(
        mut self,
        right: Right,
        paths: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Self {
        for path in paths {
            self = self.place(right, path, Content::Own);
        }
        self
    }

    pub(super) fn place(mut self, right: Right, path: impl AsRef<Path>, content: Content) -> Self {
        self.grants.push(Grant { path: path.as_ref().to_owned(), right, content });
        self
    }
}

impl Network {
    pub fn relayed(&self) -> &[u16] {
        match self {
            Self::Private { relayed } => relayed,
            Self::None | Self::Connect(_) | Self::Any => &[],
        }
    }
}

impl Grant {
    /// The path of the machine that this opens up.
    pub fn source(&self) -> Option<&Path> {
        match &self.content {
            Content::Own | Content::Overlay => Some(&self.path),
            Content::From(source) | Content::CopyOf(source) => Some(source),
            Content::Empty | Content::Symlink(_) => None,
        }
    }

    /// Whether it is a folder in memory that can be filled.
    pub fn is_scratch(&self) -> bool {
        self.right.writes() && matches!(self.content, Content::Empty | Content::CopyOf(_))
    }
}

impl Right {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Deposit)
    }
}
