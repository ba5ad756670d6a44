//! Which layers of confinement are in force.

use std::fmt;

use crate::sandbox::SandboxError;

/// What a layer covers, or why it is off.
type State = Result<String, String>;

#[derive(Clone, Debug)]
pub struct Layer {
    pub name: &'static str,
    pub state: State,
}

impl Layer {
    pub fn is_on(&self) -> bool {
        self.state.is_ok()
    }

    fn require(&self) -> Result<(), SandboxError> {
        let missing = |reason| SandboxError::Missing { layer: self.name, reason };
        self.state.clone().map(drop).map_err(missing)
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.state {
            Ok(scope) => write!(f, "{} on ({scope})", self.name),
            Err(reason) => write!(f, "{} OFF ({reason})", self.name),
        }
    }
}

/// Those that a process puts on itself.
#[derive(Clone, Debug)]
pub struct Layers {
    pub files: Layer,
    /// Only Linux has a second layer.
    pub system_calls: Option<Layer>,
}

impl Layers {
    pub(super) fn new(landlock: State, seccomp: State) -> Self {
        Self {
            system_calls: Some(Layer { name: "seccomp", state: seccomp }),
            ..Self::of_files(landlock)
        }
    }

    pub(super) fn of_files(state: State) -> Self {
        let name = match std::env::consts::OS {
            "linux" => "Landlock",
            "macos" => "Seatbelt",
            _ => "Confinement",
        };
        Self { files: Layer { name, state }, system_calls: None }
    }

    pub fn none(reason: &str) -> Self {
        let off = || Err(reason.to_owned());
        if cfg!(target_os = "linux") { Self::new(off(), off()) } else { Self::of_files(off()) }
    }

    /// The details only if a layer is off.
    pub fn in_short(&self) -> String {
        if self.require_all().is_err() {
            return self.to_string();
        }
        let names = [&self.files].into_iter().chain(&self.system_calls).map(|layer| layer.name);
        format!("confined by {}", names.collect::<Vec<_>>().join(" and "))
    }

    pub fn require_all(&self) -> Result<(), SandboxError> {
        [&self.files].into_iter().chain(&self.system_calls).try_for_each(Layer::require)
    }
}

impl fmt::Display for Layers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.files.fmt(f)?;
        self.system_calls.iter().try_for_each(|layer| write!(f, ", {layer}"))
    }
}
