//! Each file's import and export facts, and the graph that they make.
//!
//! Must never know: any one refactoring.

pub mod builtins;
mod collect;
pub mod components;
pub mod effects;
pub mod facts;
mod footprint;
mod graph;
mod interface;
mod named;
mod probe;

pub use collect::collect;
pub use footprint::{Footprints, effects_of_loading};
pub use graph::{Graph, Module, ModuleId, ModuleIds, Problem, Target};
pub use interface::{Interface, Interfaces, lex};
pub use probe::loads_inertly;

// SWITCH: lead: import these from `project`.
pub use crate::project::{
    ENTRY_FIELDS, Format, Manifest, PackageId, Resolved, Resolver, Rules, is_relative, module_stem,
    package_name, substitute,
};
