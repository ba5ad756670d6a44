//! Which layers of confinement this machine gives, found by trying them.

use regraft_base::error::UserError;
use regraft_host::exchange::{PatchDir, secrets};
use regraft_host::sandbox::{Jail, Layer, Policy, SandboxError, ebpf_layer, layers_for};

use super::{Outcome, Problem, SetUp};
use crate::proposal::{Patches, StateDir};

pub fn layout(set_up: &SetUp<'_>) -> Result<Outcome, Problem> {
    let location = set_up.location()?;
    let patches = Patches {
        patch_dir: PatchDir::open(&location.repository, set_up.patch_dir)?,
        state_dir: StateDir::find(&location.repository, set_up.state_dir)?,
    };
    let storage = patches.storage()?;
    Policy::server(&location.readable(), Some(&storage), None, &secrets(set_up.broker_dir))?;
    Ok(Outcome::Passed("the folders lie apart, and none holds a secret".into()))
}

pub fn files(_: &SetUp<'_>) -> Result<Outcome, Problem> {
    Ok(outcome(layers_for(Policy::engine(&[])).files))
}

pub fn seccomp(_: &SetUp<'_>) -> Result<Outcome, Problem> {
    Ok(outcome(layers_for(Policy::engine(&[])).system_calls.expect("it is asked only on Linux")))
}

pub fn jail(_: &SetUp<'_>) -> Result<Outcome, Problem> {
    Ok(match Jail::new() {
        Ok(jail) => Outcome::Passed(format!("on, by {}", jail.program().display())),
        Err(reason) => Outcome::Warning(Problem::new(
            format!("off, so --check and `regraft sandbox` are refused: {reason}"),
            SandboxError::NoNamespaces(reason).remedy(),
        )),
    })
}

/// Never a warning, since only `regraft sandbox --ebpf` needs it.
pub fn ebpf(_: &SetUp<'_>) -> Result<Outcome, Problem> {
    Ok(Outcome::Passed(ebpf_layer().state.unwrap_or_else(|reason| format!("off: {reason}"))))
}

fn outcome(layer: Layer) -> Outcome {
    match layer.state {
        Ok(scope) => Outcome::Passed(format!("on: {scope}")),
        Err(reason) => Outcome::Warning(Problem::new(
            format!("off: {reason}"),
            "regraft runs without it, unless given --require-sandbox. To have the kernel guard the \
             repository, run the server in a container that mounts it read-only.",
        )),
    }
}
