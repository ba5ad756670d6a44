//! For a system on which regraft has no sandbox.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use regraft_base::error::Result;

use super::{Layers, Policy};

const REASON: &str = "regraft has none for this system";

pub fn confine(_: &Policy) -> Result<Layers> {
    Ok(Layers::none(REASON))
}

pub fn layers_for(_: Policy) -> Layers {
    Layers::none(REASON)
}

#[derive(Debug)]
pub enum Jail {}

impl Jail {
    pub fn new() -> std::result::Result<Self, String> {
        Err("regraft has no sandbox for this system".into())
    }

    pub fn program(&self) -> &Path {
        match *self {}
    }

    pub fn describe(&self) -> String {
        match *self {}
    }

    pub fn launcher(
        &self,
        _: &Policy,
        _: &[&Path],
        _: &[PathBuf],
    ) -> std::io::Result<Vec<OsString>> {
        match *self {}
    }
}
