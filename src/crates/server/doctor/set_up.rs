//! The folders, and the Redis, that `serve` and `broker` would be given.

use std::path::Path;

use regraft_base::error::Result;
use regraft_base::workspace::Location;
use regraft_host::exchange::Folder;

use crate::jobs::RedisAddress;
use crate::proposal::StateDir;

/// `None` stands for the default.
#[derive(Clone, Copy, Debug)]
pub struct SetUp<'a> {
    pub workspace: &'a Path,
    pub patch_dir: Option<&'a Path>,
    pub state_dir: Option<&'a Path>,
    pub broker_dir: Option<&'a Path>,
    pub redis: Option<&'a RedisAddress>,
}

impl SetUp<'_> {
    pub(super) fn location(&self) -> Result<Location> {
        Location::find(self.workspace)
    }

    pub(super) fn state(&self) -> Result<Folder> {
        StateDir::find(&self.location()?.repository, self.state_dir)?.folder()
    }
}
