//! The checks to run for a patch, and why others cannot be.

use std::collections::{BTreeMap, BTreeSet};

use regraft_base::edit::RelPath;
use regraft_base::wording::list;
use regraft_host::sandbox::find_program;
use regraft_js::tools::checks::{self, Check, Found, Scripts};

use crate::Source;

pub struct Plan {
    pub checks: Vec<Check>,
    /// Sentences about checks that were found and cannot run here, or may lack something.
    pub obstacles: Vec<String>,
    /// Sentences about scripts that are never run.
    pub passed_over: Vec<String>,
    pub(crate) scripts: Scripts,
}

impl Plan {
    /// `given` commands run in `folder`, and take the place of those that would be found. `touched`
    /// are the paths of the patch.
    pub fn new(
        source: &dyn Source,
        given: &[String],
        folder: &RelPath,
        touched: &[[Option<RelPath>; 2]],
    ) -> Self {
        let touched: BTreeSet<_> =
            touched.iter().flatten().flatten().flat_map(RelPath::ancestors).collect();
        let is_touched = |folder: &RelPath| touched.contains(folder.as_str());
        let is_installed = |manager: &str| find_program(manager).is_some();
        let Found { mut checks, passed_over, scripts } = checks::find(
            source.files().iter(),
            &|path| source.read(path),
            &is_touched,
            &is_installed,
        );
        if !given.is_empty() {
            let checks = given.iter().map(|command| Check::given(folder, command)).collect();
            return Self { checks, obstacles: Vec::new(), passed_over: Vec::new(), scripts };
        }

        let (mut obstacles, mut not_installed) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for folder in BTreeSet::from_iter(checks.iter().map(|check| check.folder.clone())) {
            let (needed, install) = scripts.dependencies(&folder);
            let missing: Vec<_> =
                needed.iter().filter(|name| !has_package(source, &folder, name)).collect();
            if !missing.is_empty() && missing.len() == needed.len() {
                let blocked = checks.extract_if(.., |check| check.folder == folder);
                not_installed
                    .entry(install)
                    .or_default()
                    .extend(blocked.map(|it| format!("`{}`", it.name())));
            } else if !missing.is_empty() {
                let manifest = folder.child("package.json");
                obstacles.push(format!(
                    "Of the dependencies in {manifest}, {} is not installed. Run `{install}`.",
                    list(missing)
                ));
            }
        }
        obstacles.extend(not_installed.iter().map(|(install, names)| {
            format!(
                "The dependencies are not installed, so {} cannot run. Run `{install}`.",
                list(names)
            )
        }));
        let passed_over = passed_over.iter().map(|(name, why)| format!("`{name}`, since {why}"));
        Self { checks, obstacles, passed_over: passed_over.collect(), scripts }
    }

    pub fn names(&self) -> Vec<String> {
        self.checks.iter().map(Check::name).collect()
    }
}

/// Where a check can see it: in the repository, or through Yarn's committed cache.
fn has_package(source: &dyn Source, folder: &RelPath, name: &str) -> bool {
    let (top, start) = (source.repository(), source.repository().join(folder.as_str()));
    let mut above = start.ancestors().take_while(|it| it.starts_with(top));
    above.any(|it| it.join("node_modules").join(name).exists())
        || source.files().binary_search(&RelPath::root().child(".pnp.cjs")).is_ok()
}
