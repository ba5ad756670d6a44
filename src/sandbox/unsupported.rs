//! Stands in for `kernel` on a system that regraft cannot confine itself on.

use super::{Layers, Policy};
use crate::error::Result;

pub fn restrict_thread(_: &Policy) -> Result<Layers> {
    Ok(Layers::none("it needs Linux on x86-64 or AArch64"))
}
