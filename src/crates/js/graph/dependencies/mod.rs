//! What each dependency does, judged by all the files that it loads.
//!
//! ```js
//! exports.Bot = require('./lib/bot');                 // index.js does nothing of note,
//! const root = path.dirname(require.main.filename);   // but lib/bot.js needs a CommonJS entry
//! ```
//!
//! Each file is read once, however many dependencies load it, and none is parsed.

mod habits;

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

pub use self::habits::Habits;
use self::habits::{Conduct, specifiers};
use super::{Graph, Interface, Target};
use crate::facts::effects::Resources;
use crate::project::{Manifest, Resolved, Resolver, package_name};

/// Those nearest to the project are read first.
const MAX_FILES: usize = 20_000;

/// A dependency's entry with all that it may load.
#[derive(Debug, Default)]
pub struct Tree {
    pub habits: Habits,
    /// The habits of the files of its own package, which are those that the project's code calls.
    pub own_habits: Habits,
    /// What loading it changes.
    pub writes: Resources,
    /// The builtins that it assigns to, each with the name of the export: `fs.readFile = ...`.
    pub patches: Vec<(String, String)>,
    pub sharing: Sharing,
}

/// Whether another package loads the same entry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sharing {
    #[default]
    None,
    /// It lists it among its `dependencies`, and so would work with a copy of its own.
    Incidental,
    /// It counts on the project's copy, as a plugin does.
    Needed,
}

type Paths = IndexSet<PathBuf, FxBuildHasher>;

struct File {
    conduct: Conduct,
    /// Places in [`Paths`], each with whether it is sure to load with this file.
    loads: Vec<(usize, bool)>,
}

/// Gives each installed script that the project names its [`Tree`].
pub(super) fn read_trees(graph: &Graph) {
    let mut paths = Paths::default();
    let mut entries: Vec<&Interface> = Vec::new();
    for target in graph.modules.iter().flat_map(|module| &module.targets) {
        if let Target::Foreign(file) = target
            && file.format.is_some()
            && !paths.contains(&file.path)
        {
            paths.insert(file.path.clone());
            entries.push(file);
        }
    }
    let files = read_files(&mut paths, &graph.resolver);
    let packages: Vec<_> = paths.iter().map(|path| package_folder(path)).collect();
    let mut sharing = vec![Sharing::None; entries.len()];
    for (from, file) in files.iter().enumerate() {
        for &(to, _) in file.loads.iter().filter(|(to, _)| *to < entries.len()) {
            if packages[from] != packages[to] && sharing[to] != Sharing::Needed {
                sharing[to] = how_shared(&paths[from], packages[to], &graph.resolver);
            }
        }
    }
    entries.par_iter().zip(sharing).enumerate().for_each(|(place, (entry, sharing))| {
        entry.tree.get_or_init(|| Tree { sharing, ..sum_up(place, &files, &packages) });
    });
}

/// Reads `paths`, adding what they load, a level at a time.
fn read_files(paths: &mut Paths, resolver: &Resolver) -> Vec<File> {
    let mut files = Vec::new();
    while files.len() < paths.len() {
        let level = (files.len()..paths.len()).into_par_iter();
        let level: Vec<_> = level.map(|place| read_file(&paths[place], resolver)).collect();
        for (conduct, loaded) in level {
            let place = |(path, is_eager)| match paths.len() < MAX_FILES {
                true => Some((paths.insert_full(path).0, is_eager)),
                false => Some((paths.get_index_of(&path)?, is_eager)),
            };
            files.push(File { conduct, loads: loaded.into_iter().filter_map(place).collect() });
        }
    }
    files
}

fn read_file(path: &Path, resolver: &Resolver) -> (Conduct, Vec<(PathBuf, bool)>) {
    let text = resolver.read(path).unwrap_or_default();
    let specifiers = specifiers(&text);
    let is_script =
        |path: &Path| path.extension().is_none_or(|it| it == "js" || it == "cjs" || it == "mjs");
    let loaded =
        specifiers.iter().filter_map(|it| match resolver.resolve_from(path, it.text, it.rules) {
            Resolved::Foreign(file) if is_script(&file) => Some((file, it.is_eager)),
            _ => None,
        });
    (Conduct::of(&text, &specifiers), loaded.collect())
}

fn sum_up(entry: usize, files: &[File], packages: &[Option<&str>]) -> Tree {
    let mut tree = Tree::default();
    for place in reach(entry, files, |_| true) {
        let conduct = &files[place].conduct;
        tree.habits |= conduct.habits;
        if packages[place] == packages[entry] {
            tree.own_habits |= conduct.habits;
        }
        tree.patches.extend_from_slice(&conduct.patches);
    }
    for place in reach(entry, files, |is_eager| is_eager) {
        tree.writes = tree.writes.and(files[place].conduct.writes);
    }
    tree
}

fn reach(entry: usize, files: &[File], follows: impl Fn(bool) -> bool) -> Vec<usize> {
    let (mut found, mut seen) = (vec![entry], FxHashSet::from_iter([entry]));
    let mut next = 0;
    while let Some(&place) = found.get(next) {
        next += 1;
        let followed = files[place].loads.iter().filter(|(_, is_eager)| follows(*is_eager));
        found.extend(followed.map(|(to, _)| *to).filter(|to| seen.insert(*to)));
    }
    found
}

/// The `/app/node_modules/a` of `/app/node_modules/a/lib/b.js`.
pub(super) fn package_folder(path: &Path) -> Option<&str> {
    let path = path.to_str()?;
    let (_, inner) = path.rsplit_once("/node_modules/")?;
    Some(&path[..path.len() - inner.len() + package_name(inner).len()])
}

fn how_shared(user: &Path, package: Option<&str>, resolver: &Resolver) -> Sharing {
    let has_own_copy = || {
        let (_, name) = package?.rsplit_once("/node_modules/")?;
        let manifest = Path::new(package_folder(user)?).join("package.json");
        let manifest = Manifest::parse(&resolver.read(&manifest)?).ok()?;
        Some(manifest.get("dependencies")?.get(name).is_some())
    };
    if has_own_copy() == Some(true) { Sharing::Incidental } else { Sharing::Needed }
}
