//! Each file's import and export facts, resolution, and the graph that they make.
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
mod manifest;
mod probe;
mod resolve;
mod scan;
mod sources;
mod specifiers;
mod view_fs;

pub use collect::{LOADERS, collect};
pub use footprint::{Footprints, effects_of_loading};
pub use graph::{Graph, Module, ModuleId, ModuleIds, PackageId, Problem, Target};
pub use interface::{Interface, Interfaces, lex};
pub use manifest::{Format, Manifest, format_of};
pub use probe::loads_inertly;
pub use resolve::{Resolved, Resolver, Rules, is_relative, package_name};
pub use scan::scan_requires;
pub use sources::{ENTRY_FIELDS, SourceResolver, module_stem, substitute};
pub use specifiers::{Loader, Scanned, may_compute_a_load, scan_specifiers};
