//! The scripts of a project's packages, and all that one of them comes to run.

use std::collections::{BTreeMap, BTreeSet};

use globset::{Glob, GlobSet};
use regraft_base::edit::RelPath;

use super::calls::{Among, Call};
use super::kind::{Kind, has_any, is_among};
use super::leaf::Leaf;
use super::{Read, harm, shell};
use crate::project::{Manifest, workspaces};
use crate::tools::package_manager;

/// They check nothing.
const CHORES: &str = ": cd chmod copyfiles cp cpx cpy del del-cli echo exit export false husky \
    mkdir mkdirp mv printf rimraf rm set shx touch true";
/// Packages below these folders are a project's data.
const SAMPLES: &str = "demo demos example examples fixture fixtures template templates test tests";
const MAX_DEPENDENCY_DEPTH: usize = 16;
pub const COVERAGE: &str = "coverage";

#[derive(Debug, Default)]
pub struct Scripts {
    pub(super) packages: BTreeMap<RelPath, Package>,
}

#[derive(Clone, Debug)]
pub(super) struct Package {
    pub manifest: Manifest,
    pub manager: &'static str,
    is_workspace: bool,
}

/// What a command comes to.
#[derive(Debug, Default)]
pub(super) struct Reach {
    pub leaves: BTreeSet<Leaf>,
    /// Of the leaves, with their options.
    pub words: BTreeSet<String>,
    pub kinds: BTreeSet<Kind>,
    /// By their package's folder and their name.
    pub scripts: BTreeSet<(RelPath, String)>,
    pub harm: Option<&'static str>,
    /// Those that are set for the command that is being followed.
    variables: BTreeSet<String>,
    followed: BTreeSet<(RelPath, String, BTreeSet<String>)>,
}

impl Scripts {
    pub(super) fn read(
        files: &[&RelPath],
        read: Read<'_>,
        is_touched: &dyn Fn(&RelPath) -> bool,
        is_installed: &dyn Fn(&str) -> bool,
    ) -> Self {
        let is_member = workspaces::members(read);
        let package = |path: &&RelPath| {
            let folder = path.parent();
            let is_workspace = !folder.is_root() && is_member(&folder);
            let is_own = || !has_any(folder.as_str(), SAMPLES) && is_touched(&folder);
            if path.file_name() != "package.json" || !(folder.is_root() || is_workspace || is_own())
            {
                return None;
            }
            let manifest = Manifest::parse(&read(path)?).ok()?;
            let home = if is_workspace { RelPath::root() } else { folder.clone() };
            let declared = Manifest::parse(&read(&home.child("package.json")).unwrap_or_default());
            let has = |name: &str| read(&home.child(name)).is_some();
            let manager = package_manager::name(&declared.unwrap_or_default(), has);
            let manager = if is_installed(manager) { manager } else { "npm" };
            Some((folder, Package { manifest, manager, is_workspace }))
        };
        Self { packages: files.iter().filter_map(package).collect() }
    }

    /// The same packages, as another tree has them.
    pub fn as_in(&self, read: Read<'_>) -> Self {
        let again = |(folder, package): (&RelPath, &Package)| {
            let manifest = Manifest::parse(&read(&folder.child("package.json"))?).ok()?;
            Some((folder.clone(), Package { manifest, ..package.clone() }))
        };
        Self { packages: self.packages.iter().filter_map(again).collect() }
    }

    /// The packages that one in `folder` needs installed, and the command that does it.
    pub fn dependencies(&self, folder: &RelPath) -> (Vec<&str>, String) {
        let Some(package) = self.packages.get(folder) else { return Default::default() };
        let lists =
            ["dependencies", "devDependencies"].map(|it| package.manifest.get(it)?.as_object());
        let names = lists.into_iter().flatten().flat_map(|list| list.keys().map(String::as_str));
        (names.collect(), format!("{} install", package.manager))
    }

    pub(super) fn names(&self, folder: &RelPath) -> impl Iterator<Item = &str> + use<'_> {
        let scripts =
            self.packages.get(folder).and_then(|it| it.manifest.get("scripts")?.as_object());
        scripts.into_iter().flat_map(|scripts| scripts.keys().map(String::as_str))
    }

    pub(super) fn text(&self, folder: &RelPath, name: &str) -> Option<&str> {
        self.packages.get(folder)?.manifest.get("scripts")?.get(name)?.as_str()
    }

    /// The command that runs a script.
    pub(super) fn command(&self, folder: &RelPath, name: &str) -> String {
        match (self.packages[folder].manager, name) {
            // `bun test` is Bun's own runner.
            (manager, "test") if manager != "bun" => format!("{manager} test"),
            (manager, _) => format!("{manager} run {}", shell::quoted(name)),
        }
    }

    pub(super) fn reach(&self, folder: &RelPath, command: &str) -> Reach {
        let mut reach = Reach::default();
        self.follow_text(folder, command, &mut reach);
        reach
    }

    fn follow_text(&self, folder: &RelPath, text: &str, reach: &mut Reach) {
        for (variables, words) in shell::with_variables(text) {
            let outer = reach.variables.clone();
            reach.variables.extend(variables);
            self.follow(folder, &words, reach);
            reach.variables = outer;
        }
    }

    fn follow(&self, folder: &RelPath, words: &[String], reach: &mut Reach) {
        match Call::of(words) {
            None => reach.add(folder, words),
            Some(Call::Commands(texts)) => {
                texts.iter().for_each(|text| self.follow_text(folder, text, reach))
            }
            Some(Call::Covered(inner)) => {
                reach.add(folder, &[COVERAGE.to_owned()]);
                self.follow(folder, &inner, reach);
            }
            Some(Call::Scripts { names, among: Among::SomePackages, .. }) => {
                let mut all = Reach { followed: reach.followed.clone(), ..Reach::default() };
                self.follow_scripts(self.workspaces(), &names, &[], &mut all);
                reach.harm =
                    reach.harm.or(all.harm).or(names.iter().find_map(|it| harm::of_name(it)));
                reach.leaves.insert(Leaf::of(folder, words, &reach.variables));
                reach.words.extend(words.iter().cloned());
            }
            Some(Call::Scripts { names, among: Among::Workspaces, arguments }) => {
                self.follow_scripts(self.workspaces(), &names, &arguments, reach);
                reach.harm = reach.harm.or(names.iter().find_map(|it| harm::of_name(it)));
            }
            Some(Call::Scripts { names, arguments, .. }) => {
                let is_script = self.follow_scripts([folder], &names, &arguments, reach);
                // Yarn and pnpm also start a package's program by its name.
                if !is_script && words[0] != "npm" {
                    reach.add(folder, &[names, arguments].concat());
                }
            }
        }
    }

    /// Returns whether there is any such script.
    fn follow_scripts<'a>(
        &self,
        folders: impl IntoIterator<Item = &'a RelPath>,
        patterns: &[String],
        arguments: &[String],
        reach: &mut Reach,
    ) -> bool {
        let globs = GlobSet::new(patterns.iter().flat_map(|it| Glob::new(it))).unwrap_or_default();
        let arguments = arguments.iter().filter(|it| *it != "--").map(|it| shell::quoted(it));
        let arguments = arguments.collect::<Vec<_>>().join(" ");
        let mut exists = false;
        for folder in folders {
            for name in self.names(folder).filter(|it| globs.is_match(it)) {
                exists = true;
                reach.harm = reach.harm.or(harm::of_name(name));
                let with_hooks = [format!("pre{name}"), name.to_owned(), format!("post{name}")];
                for (script, added) in with_hooks.into_iter().zip(["", &arguments, ""]) {
                    if let Some(text) = self.text(folder, &script)
                        && reach.followed.insert((
                            folder.clone(),
                            script.clone(),
                            reach.variables.clone(),
                        ))
                    {
                        reach.scripts.insert((folder.clone(), script));
                        self.follow_text(folder, &format!("{text} {added}"), reach);
                    }
                }
            }
        }
        exists
    }

    /// For each package, the length of its longest chain of dependencies within the project.
    pub(super) fn depths(&self) -> BTreeMap<&RelPath, usize> {
        let named = self
            .packages
            .iter()
            .filter_map(|(folder, it)| Some((it.manifest.get("name")?.as_str()?, folder)));
        let folders: BTreeMap<_, _> = named.collect();
        let mut depths: BTreeMap<_, _> = self.packages.keys().map(|it| (it, 0)).collect();
        // A cycle would go on for ever.
        for _ in 0..MAX_DEPENDENCY_DEPTH {
            for folder in self.workspaces() {
                let needed =
                    self.dependencies(folder).0.into_iter().filter_map(|it| folders.get(it));
                depths.insert(folder, needed.map(|it| depths[it] + 1).max().unwrap_or(0));
            }
        }
        depths
    }

    fn workspaces(&self) -> impl Iterator<Item = &RelPath> {
        self.packages.iter().filter(|(_, it)| it.is_workspace).map(|(folder, _)| folder)
    }
}

impl Reach {
    fn add(&mut self, folder: &RelPath, words: &[String]) {
        if words.first().is_none_or(|program| is_among(program, CHORES)) {
            return;
        }
        if words[0] == COVERAGE || words.iter().any(|it| it == "--coverage") {
            self.leaves.insert(Leaf::of(folder, &[COVERAGE.to_owned()], &BTreeSet::new()));
        }
        if words[0] != COVERAGE {
            self.harm = self.harm.or(harm::of_command(words));
            self.words.extend(words.iter().cloned());
            self.kinds.extend(Kind::of_command(words));
            self.leaves.insert(Leaf::of(folder, words, &self.variables));
        }
    }
}
