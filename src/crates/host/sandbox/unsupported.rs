//! Stands in for `kernel` on a processor that regraft has no table of system calls for.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use regraft_base::error::Result;

use super::{Layers, Policy};

pub fn restrict_thread(_: &Policy) -> Result<Layers> {
    Ok(Layers::none("it needs Linux on x86-64 or AArch64"))
}

pub fn join_mounts_of(_: i32) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub fn pin(_: &Path) -> io::Result<File> {
    Err(ErrorKind::Unsupported.into())
}

pub enum Covered {}

impl Covered {
    pub fn new(_: &Path, _: &Path) -> io::Result<Self> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn let_through(&self, _: &Path, _: &Path) -> io::Result<()> {
        match *self {}
    }

    pub fn repeat(&self, _: &Path, _: &Path) -> io::Result<()> {
        match *self {}
    }
}
