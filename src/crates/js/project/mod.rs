//! The one model of a project: its packages, each file's format, its tsconfigs, and what a
//! specifier leads to.
//!
//! It stands on a [`View`], so the same questions can be asked before and after a change. Nothing
//! is read until it is asked for.
//!
//! Must never know: a syntax tree, or any one tool.

pub mod arguments;
mod bundler_aliases;
mod format;
mod manifest;
mod packages;
mod patterns;
pub mod platforms;
mod resolve;
pub mod script;
mod sources;
mod specifier;
#[cfg(test)]
pub(crate) mod testing;
mod tsconfig;
mod version;
mod view_fs;
pub mod workspaces;

use std::sync::{Arc, Mutex};

use regraft_base::edit::RelPath;
use regraft_base::workspace::{View, Workspace};
use rustc_hash::FxHashMap;

pub use self::format::Format;
pub use self::manifest::{ENTRY_FIELDS, Manifest};
pub use self::packages::{Package, PackageId, Packages};
pub use self::patterns::covers;
pub use self::resolve::{Resolved, Resolver, Rules, TypeRules};
pub use self::specifier::{is_relative, module_stem, package_name, substitute};
pub use self::tsconfig::Tsconfig;
pub use self::version::{Version, lowest_version};

type Aliases = Vec<(String, String)>;

pub struct Project {
    pub packages: Packages,
    /// Resolves only what Node or TypeScript would. [`Self::resolve_source`] looks further.
    pub resolver: Resolver,
    configurations: Vec<RelPath>,
    /// The bundlers' and Jest's, by the folder of their package, as far as they were needed.
    bundler_aliases: Mutex<FxHashMap<RelPath, [Aliases; 2]>>,
}

impl Project {
    /// The workspace as it is.
    pub fn of(workspace: &Arc<Workspace>) -> Self {
        Self::new(View::unchanged(workspace), workspace.files())
    }

    /// `files` are those of `view`, in any order.
    pub fn new<'a>(view: View, files: impl IntoIterator<Item = &'a RelPath>) -> Self {
        let is_configuration = |path: &&RelPath| {
            path.as_str().ends_with(".json")
                && matches!(path.file_name(), "package.json" | "tsconfig.json" | "jsconfig.json")
        };
        let configurations: Vec<_> = files.into_iter().filter(is_configuration).cloned().collect();
        let manifests = configurations.iter().filter(|path| path.file_name() == "package.json");
        Self {
            packages: Packages::new(view.clone(), manifests.map(RelPath::parent).collect()),
            resolver: Resolver::new(view),
            configurations,
            bundler_aliases: Mutex::default(),
        }
    }

    pub fn view(&self) -> &View {
        self.resolver.view()
    }

    /// The files that can change what a specifier means: every `package.json`, `tsconfig.json` and
    /// `jsconfig.json`.
    pub fn configurations(&self) -> &[RelPath] {
        &self.configurations
    }
}

/// Why a file cannot be edited: it cannot be read, or some of it is not UTF-8.
fn why_uneditable(view: &View, path: &RelPath) -> Option<String> {
    // A file that only the pending changes have is text.
    view.base().kind(path.as_str())?;
    view.base().read_whole(path).err()
}
