//! The folders that have a `package.json`, and which of them speak for a file.
//!
//! ```text
//! package.json        { "name": "a", ... }     the owner of lib/x.js: its scripts, entries and tools
//! lib/package.json    { "type": "module" }     a marker, and the scope of lib/x.js: its format
//! lib/x.js
//! ```

use std::ops::Deref;
use std::sync::OnceLock;

use oxc_index::IndexVec;
use regraft_base::edit::RelPath;
use regraft_base::workspace::{Kind, View};
use rustc_hash::FxHashMap;

use super::{Format, Manifest, Project, Tsconfig, why_uneditable};

oxc_index::define_index_type! {
    /// A folder with a `package.json`. Ids are in the order of paths.
    pub struct PackageId = u32;
}

impl PackageId {
    /// The workspace's own folder, whether or not it has a manifest.
    pub const ROOT: Self = Self::from_raw_unchecked(0);
}

/// A folder with a `package.json`, or the root.
pub struct Package {
    pub folder: RelPath,
    /// Empty if it does not parse. For a root without one, the nearest above the workspace.
    pub manifest: Manifest,
    pub has_file: bool,
    /// Why its manifest cannot be read or edited.
    pub defect: Option<String>,
    tsconfig: OnceLock<Option<Tsconfig>>,
}

/// A list of packages by [`PackageId`]. The manifests are read when it is first used.
pub struct Packages {
    view: View,
    folders: Vec<RelPath>,
    table: OnceLock<Table>,
}

struct Table {
    packages: IndexVec<PackageId, Package>,
    ids: FxHashMap<RelPath, PackageId>,
    /// For the root, and each folder in which Node finds a `package.json`.
    formats: FxHashMap<RelPath, Format>,
}

impl Package {
    fn read(view: &View, folder: &RelPath) -> Self {
        let path = folder.child("package.json");
        let parsed = Manifest::parse(view.read(&path).map_or("", |text| text));
        Self {
            folder: folder.clone(),
            defect: why_uneditable(view, &path).or_else(|| parsed.as_ref().err().cloned()),
            manifest: parsed.unwrap_or_default(),
            has_file: true,
            tsconfig: OnceLock::new(),
        }
    }

    fn root_without_file(view: &View) -> Self {
        let workspace = view.base();
        let above = Manifest::places_above(workspace.root())
            .find_map(|it| workspace.read_outside(&it).ok());
        Self {
            folder: RelPath::root(),
            manifest: above.and_then(|text| Manifest::parse(&text).ok()).unwrap_or_default(),
            has_file: false,
            defect: None,
            tsconfig: OnceLock::new(),
        }
    }

    /// It has a manifest of its own, which does more than set a format.
    fn is_owner(&self) -> bool {
        self.has_file && !self.manifest.is_marker()
    }
}

impl Table {
    fn read(view: &View, folders: &[RelPath]) -> Self {
        let mut packages: IndexVec<PackageId, _> =
            folders.iter().map(|folder| Package::read(view, folder)).collect();
        if !folders.first().is_some_and(RelPath::is_root) {
            packages.insert(PackageId::ROOT, Package::root_without_file(view));
        }
        let ids = packages.iter_enumerated().map(|(id, it)| (it.folder.clone(), id)).collect();
        let mut formats: FxHashMap<_, _> =
            packages.iter().map(|it| (it.folder.clone(), it.manifest.format())).collect();
        // A manifest that git ignores, or that is a link, is not ours to edit. Node still obeys it.
        for (path, kind) in view.base().entries() {
            if matches!(kind, Kind::IgnoredFile | Kind::Symlink)
                && path.file_name() == "package.json"
                && let Some(text) = view.read(path)
            {
                formats.insert(path.parent(), Manifest::parse(text).unwrap_or_default().format());
            }
        }
        Self { packages, ids, formats }
    }
}

impl Packages {
    pub(super) fn new(view: View, mut folders: Vec<RelPath>) -> Self {
        folders.sort_unstable();
        Self { view, folders, table: OnceLock::new() }
    }

    fn table(&self) -> &Table {
        self.table.get_or_init(|| Table::read(&self.view, &self.folders))
    }

    /// Reads the manifests now, so that no thread has to wait for them later.
    pub(crate) fn load(&self) {
        self.table();
    }
}

impl Deref for Packages {
    type Target = IndexVec<PackageId, Package>;

    fn deref(&self) -> &Self::Target {
        &self.table().packages
    }
}

impl<'a> IntoIterator for &'a Packages {
    type Item = &'a Package;
    type IntoIter = std::slice::Iter<'a, Package>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl Project {
    pub fn package(&self, id: PackageId) -> &Package {
        &self.packages[id]
    }

    pub fn package_at(&self, folder: &RelPath) -> Option<PackageId> {
        self.packages.table().ids.get(folder).copied()
    }

    /// The one package of the workspace that has this name.
    pub fn package_named(&self, name: &str) -> Option<&Package> {
        let mut named =
            self.packages.iter().filter(|it| it.has_file && it.manifest.text("name") == Some(name));
        let first = named.next();
        if named.next().is_none() { first } else { None }
    }

    /// The packages above `path`, nearest first, with markers and the root.
    pub fn packages_above<'a>(&'a self, path: &'a RelPath) -> impl Iterator<Item = PackageId> + 'a {
        let ids = &self.packages.table().ids;
        path.ancestors().filter_map(|folder| ids.get(folder).copied())
    }

    /// The nearest package above `path`, though it be a marker.
    pub fn scope_of(&self, path: &RelPath) -> PackageId {
        self.packages_above(path).next().unwrap_or(PackageId::ROOT)
    }

    /// The nearest package above `path` that is no marker, or else the root.
    pub fn owner_of(&self, path: &RelPath) -> PackageId {
        self.packages_above(path).find(|id| self.package(*id).is_owner()).unwrap_or(PackageId::ROOT)
    }

    /// The packages above `path`, nearest first, without markers or a root that has no manifest.
    pub fn owners_of<'a>(&'a self, path: &'a RelPath) -> impl Iterator<Item = &'a Package> {
        self.packages_above(path).map(|id| self.package(id)).filter(|package| package.is_owner())
    }

    /// The format that Node gives `file`, which need not exist.
    pub fn format_of(&self, file: &RelPath) -> Format {
        Format::of_file(file.extension(), || {
            let formats = &self.packages.table().formats;
            file.ancestors().find_map(|folder| formats.get(folder)).copied().unwrap_or_default()
        })
    }

    /// The `tsconfig.json` beside a package's manifest.
    pub fn tsconfig_of<'a>(&self, package: &'a Package) -> Option<&'a Tsconfig> {
        let read = || {
            let path = package.folder.child("tsconfig.json");
            self.view().kind(path.as_str()).map(|_| Tsconfig::read(&self.resolver, &path))
        };
        package.tsconfig.get_or_init(read).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use regraft_base::edit::{ChangeSet, FileChange};

    use super::*;
    use crate::project::testing::{Tree, path};

    const MODULE: &str = r#"{ "type": "module" }"#;
    const NAMED: &str = r#"{ "name": "a" }"#;

    fn owners(project: &Project, file: &str) -> Vec<String> {
        project.owners_of(&path(file)).map(|it| it.folder.to_string()).collect()
    }

    #[test]
    fn a_marker_sets_the_format_and_owns_nothing() {
        let tree = Tree::new(&[("package.json", NAMED), ("lib/package.json", MODULE)]);
        let (project, file) = (tree.project(), path("lib/x.js"));
        assert_eq!(project.format_of(&file), Format::Module);
        assert_eq!(project.format_of(&path("lib/x.cjs")), Format::CommonJs);
        assert_eq!(project.format_of(&path("x.js")), Format::CommonJs);
        assert_eq!(Some(project.scope_of(&file)), project.package_at(&path("lib")));
        assert_eq!(project.owner_of(&file), PackageId::ROOT);
        assert_eq!(owners(&project, "lib/x.js"), ["."]);
    }

    #[test]
    fn a_manifest_that_does_not_parse_still_owns_its_folder() {
        let tree = Tree::new(&[("package.json", NAMED), ("b/package.json", "{ oops")]);
        let project = tree.project();
        assert_eq!(owners(&project, "b/x.js"), ["b", "."]);
        assert!(project.package(project.owner_of(&path("b/x.js"))).defect.is_some());
    }

    #[test]
    fn a_manifest_that_is_not_utf8_is_read_and_has_a_defect() {
        let tree = Tree::new(&[]);
        tree.write("package.json", b"{ \"author\": \"Ren\xe9\", \"type\": \"module\" }");
        let project = tree.project();
        assert_eq!(project.format_of(&path("x.js")), Format::Module);
        let defect = project.package(PackageId::ROOT).defect.as_deref();
        assert_eq!(defect, Some("byte 16 is not UTF-8"));
    }

    #[test]
    fn an_ignored_manifest_sets_the_format_and_is_no_package() {
        let tree = Tree::new(&[(".gitignore", "/lib/package.json"), ("lib/package.json", MODULE)]);
        let project = tree.project();
        assert_eq!(project.format_of(&path("lib/x.js")), Format::Module);
        assert_eq!(project.package_at(&path("lib")), None);
    }

    #[test]
    fn a_manifest_above_the_workspace_gives_the_root_its_format() {
        let manifest = r#"{ "name": "a", "type": "module" }"#;
        let tree = Tree::new(&[("package.json", manifest), ("lib/x.js", "")]);
        let project = Project::of(&tree.workspace("lib"));
        assert_eq!(project.format_of(&path("x.js")), Format::Module);
        assert!(owners(&project, "x.js").is_empty());
        assert!(project.package_named("a").is_none());
    }

    #[test]
    fn pending_changes_count() {
        let tree = Tree::new(&[("lib/x.js", "")]);
        let manifest = path("lib/package.json");
        let create = FileChange::Create { path: manifest.clone(), text: MODULE.into() };
        let view = View::after(&tree.workspace(""), &ChangeSet::new(vec![create]));
        let project = Project::new(view, [&manifest]);
        assert_eq!(project.format_of(&path("lib/x.js")), Format::Module);
        assert_eq!(project.package(project.scope_of(&manifest)).defect, None);
    }
}
