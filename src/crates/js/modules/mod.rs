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

// SWITCH: lead, recognize, mcp: import these from `project`.
pub use crate::project::{
    ENTRY_FIELDS, Format, Manifest, PackageId, Resolved, Resolver, Rules, is_relative, module_stem,
    package_name, substitute,
};

// SWITCH: recognize: use `Project::format_of(file)`.
pub fn format_of(
    view: &regraft_base::workspace::View,
    folder: &regraft_base::edit::RelPath,
) -> Format {
    let read = |file: &std::path::Path| match view.relative(file) {
        Some(own) => view.read(&regraft_base::edit::RelPath::new(own)?).cloned(),
        None => view.base().read_outside(file).ok().map(Into::into),
    };
    Manifest::nearest(&view.absolute(folder.child("_").as_str()), read).unwrap_or_default().format()
}

// SWITCH: recognize: use `Project::owners_of`.
impl crate::project::Project {
    pub fn packages_of<'a>(
        &'a self,
        path: &'a regraft_base::edit::RelPath,
    ) -> impl Iterator<Item = &'a crate::project::Package> {
        self.owners_of(path)
    }
}
