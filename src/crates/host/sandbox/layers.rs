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
    pub landlock: Layer,
    pub seccomp: Layer,
}

impl Layers {
    pub(super) fn new(landlock: State, seccomp: State) -> Self {
        Self {
            landlock: Layer { name: "Landlock", state: landlock },
            seccomp: Layer { name: "seccomp", state: seccomp },
        }
    }

    pub fn none(reason: &str) -> Self {
        Self::new(Err(reason.to_owned()), Err(reason.to_owned()))
    }

    pub fn require_all(&self) -> Result<(), SandboxError> {
        self.landlock.require().and_then(|()| self.seccomp.require())
    }
}

impl fmt::Display for Layers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {}", self.landlock, self.seccomp)
    }
}
