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
mod scan;

pub use collect::{LOADERS, collect};
pub use footprint::{Footprints, effects_of_loading};
pub use graph::{Graph, Module, ModuleId, ModuleIds, Problem, Target};
pub use interface::{Interface, Interfaces, lex};
pub use probe::loads_inertly;
pub use scan::scan_requires;

// SWITCH: lead: import these from `project`.
pub use crate::project::{
    ENTRY_FIELDS, Format, Manifest, PackageId, Resolved, Resolver, Rules, is_relative, module_stem,
    package_name, substitute,
};
