//! Which version of a dependency a package has.

use nodejs_semver::Range;

use super::{Manifest, PackageId, Project, Rules};

/// A major and a minor version.
pub type Version = (u32, u32);

/// The lowest version that an npm range allows.
///
/// `None` for a range with no lower bound, such as `*` or `<21`, and for what is no range, such as
/// `latest` or a URL.
pub fn lowest_version(range: &str) -> Option<Version> {
    // `npm:typescript@^5.4` and `workspace:^5.4` both end in a range.
    let range = match range.strip_prefix("npm:") {
        Some(alias) => alias.rsplit_once('@')?.1,
        None => range.strip_prefix("workspace:").unwrap_or(range),
    };
    let lowest = Range::parse(range).ok()?.min_version()?;
    let version = (lowest.major().try_into().ok()?, lowest.minor().try_into().ok()?);
    (version != (0, 0)).then_some(version)
}

impl Project {
    /// The version of `dependency` that is installed for `package`, or else the lowest that it
    /// declares. In a monorepo, a package above may declare it instead.
    pub fn version_of(&self, package: PackageId, dependency: &str) -> Option<Version> {
        let path = self.package(package).folder.child("package.json");
        let installed = || {
            let specifier = format!("{dependency}/package.json");
            let found = self.resolver.resolve(&path, &specifier, Rules::Require);
            let manifest = Manifest::parse(&self.resolver.read(&self.resolver.path_of(found)?)?);
            lowest_version(manifest.ok()?.text("version")?)
        };
        installed().or_else(|| {
            let mut manifests = self.packages_above(&path).map(|id| &self.package(id).manifest);
            lowest_version(manifests.find_map(|manifest| manifest.depends_on(dependency))?)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::{Tree, path};

    #[test]
    fn finds_the_lower_bound_of_a_range() {
        for (range, lowest) in [
            ("^5.4.2", (5, 4)),
            (">= 0.4", (0, 4)),
            ("v18", (18, 0)),
            ("20.x", (20, 0)),
            ("5.0.0-beta.1", (5, 0)),
            ("^29 || ^27.1", (27, 1)),
            ("<21 >=18", (18, 0)),
            (">20", (21, 0)),
            ("14.8 - 20", (14, 8)),
            ("npm:@scope/fork2@~8.57.0", (8, 57)),
            ("workspace:^3.1.0", (3, 1)),
        ] {
            assert_eq!(lowest_version(range), Some(lowest), "{range}");
        }
    }

    #[test]
    fn an_upper_bound_or_a_name_is_no_lower_bound() {
        let ranges = ["<21", "<=20.19", "*", "", "latest", "workspace:*", "catalog:react18"];
        for range in ranges.into_iter().chain(["github:a1/b2", "file:../a-1.2.3.tgz"]) {
            assert_eq!(lowest_version(range), None, "{range}");
        }
    }

    #[test]
    fn what_is_installed_goes_before_what_is_declared() {
        let tree = Tree::new(&[
            ("package.json", r#"{ "devDependencies": { "a": "^1.0.0", "b": "^2.1.0" } }"#),
            ("node_modules/a/package.json", r#"{ "version": "1.7.3" }"#),
            ("inner/package.json", r#"{ "name": "inner" }"#),
        ]);
        let project = tree.project();
        let inner = project.package_at(&path("inner")).unwrap();
        let versions = ["a", "b", "c"].map(|name| project.version_of(inner, name));
        assert_eq!(versions, [Some((1, 7)), Some((2, 1)), None]);
    }
}
