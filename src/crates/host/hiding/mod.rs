//! Keeps the credentials in the folders that a jail reads out of its sight, for as long as it runs.
//!
//! A [`Survey`] finds them. Each folder on the way to one is shown entry by entry, on a screen, so
//! whatever is made or replaced there stays out of sight until it has been judged.
//!
//! Must never know: what runs in the jail.

// Only Linux has screens. Elsewhere a survey just lists the secrets.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

mod allowed;
mod fixtures;
mod git;
mod harmless;
#[cfg(target_os = "linux")]
mod screening;
mod stand_in;
mod survey;
pub mod utf16;
mod values;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

pub use self::allowed::Allowed;
use self::fixtures::is_fixture_of_package;
pub use self::fixtures::is_fixture_path;
#[cfg(target_os = "linux")]
pub use self::screening::{Hiding, Running};
pub use self::stand_in::{read_text, stand_in};
pub use self::survey::{Secret, Survey};
pub use self::values::Values;
use crate::sandbox::View;

/// For each folder, the entries that differ from the survey's. `None` leaves one out.
type Overrides = BTreeMap<PathBuf, BTreeMap<OsString, Option<View>>>;

/// The files that were hidden when a jail ended.
#[derive(Default)]
pub struct Withheld {
    /// Those that a command may have missed.
    pub notable: Vec<PathBuf>,
    /// git's own files, and the fixtures of installed packages.
    pub others: Vec<PathBuf>,
}

impl Withheld {
    pub fn of(survey: &Survey) -> Self {
        let hidden = survey.secrets().filter(|(_, it)| !it.is_allowed).map(|(file, _)| file);
        let (others, notable) = hidden.partition(|file: &PathBuf| {
            is_fixture_of_package(file) || file.iter().any(|part| part == ".git")
        });
        Self { notable, others }
    }
}
