//! Links each file's imports as Node would.
//!
//! ```js
//! import { get } from './db';      // does not resolve: an ES module needs the extension
//! import { got } from './db.js';   // has no export named "got"
//! ```

use std::cell::LazyCell;
use std::sync::{Arc, Mutex};

use regraft_base::edit::RelPath;
use regraft_base::threads::lock;
use regraft_base::workspace::View;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Stricter;
use super::outline::Outline;
use crate::facts::collect;
use crate::graph::Interfaces;
use crate::project::{Format, Package, Project, Resolved, Rules, TypeRules, is_relative};
use crate::recognize::scan::scan_requires;
use crate::syntax::{Goal, Language, parse};
use crate::tools::{self, RUNNERS};

/// A [`super::Fault`] that has no place yet.
pub struct Complaint {
    pub message: String,
    pub exporter: Option<RelPath>,
    pub is_doubt: bool,
    /// The same text would be right as CommonJS.
    pub is_about_format: bool,
}

impl From<String> for Complaint {
    fn from(message: String) -> Self {
        Self { message, exporter: None, is_doubt: false, is_about_format: false }
    }
}

/// One state of the workspace.
pub struct Tree {
    pub project: Project,
    interfaces: Interfaces,
    /// The files that were parsed for this check. The exports of the others come from `interfaces`.
    pub outlines: FxHashMap<RelPath, Arc<Outline>>,
    /// Of other files, as far as they were asked for.
    as_modules: Mutex<FxHashMap<RelPath, Arc<Outline>>>,
}

impl Tree {
    pub fn new(view: View, files: &[RelPath]) -> Self {
        Self {
            project: Project::new(view, files),
            interfaces: Interfaces::default(),
            outlines: FxHashMap::default(),
            as_modules: Mutex::default(),
        }
    }

    pub fn read(&self, path: &RelPath) -> Option<&Arc<str>> {
        self.project.view().read(path)
    }

    pub fn format(&self, path: &RelPath) -> Format {
        self.project.format_of(path)
    }

    /// The file as a compiler reads it, whatever its format.
    pub fn as_module(&self, path: &RelPath) -> Option<Arc<Outline>> {
        let known =
            self.outlines.get(path).filter(|_| self.format(path) == Format::Module).cloned();
        known.or_else(|| lock(&self.as_modules).get(path).cloned()).or_else(|| {
            let outline = Arc::new(Outline::of(path, self.read(path)?, Format::Module));
            lock(&self.as_modules).insert(path.clone(), outline.clone());
            Some(outline)
        })
    }

    pub fn faults(
        &self,
        path: &RelPath,
        outline: &Outline,
        stricter: Stricter<'_>,
    ) -> Vec<Complaint> {
        let mut faults: Vec<Complaint> =
            outline.errors.iter().cloned().map(Complaint::from).collect();
        if (stricter.lacks_commonjs_names)(path) {
            faults.extend(outline.free_commonjs_names.iter().map(|it| self.undefined(path, it)));
        }
        let is_native = self.format(path) == Format::Module;
        let is_for_a_bundler = LazyCell::new(|| {
            let mut own = self
                .project
                .read_tsconfigs()
                .filter(|it| self.project.owner_of(&it.path) == self.project.owner_of(path));
            stricter.is_freehand
                && own.any(|it| {
                    it.option("moduleResolution")
                        .is_some_and(|it| it.eq_ignore_ascii_case("bundler"))
                })
        });
        for request in &outline.requests {
            let specifier = &*request.specifier;
            if RUNNERS.iter().any(|runner| runner.own_module == specifier) {
                continue;
            }
            let earlier = faults.len();
            let rules =
                if outline.is_typed || !is_native { Rules::Compiler } else { Rules::Import };
            let target = self.project.resolver.resolve(path, specifier, rules);
            if target == Resolved::Missing && outline.is_typed && self.has_types(path, specifier) {
                continue;
            }
            let lacks_extension = is_native
                && is_relative(specifier)
                && RelPath::new(specifier.rsplit('/').next().unwrap_or(""))
                    .is_none_or(|name| name.extension().is_empty());
            if target == Resolved::Missing
                || (outline.is_typed && lacks_extension && !*is_for_a_bundler)
            {
                let is_own = is_relative(specifier) && !self.may_be_built(path, specifier);
                let is_doubt = !is_own
                    || (self.is_compiled(path, outline)
                        && self.project.resolver.resolve(path, specifier, Rules::Compiler)
                            != Resolved::Missing);
                faults.push(Complaint {
                    is_doubt,
                    is_about_format: is_own,
                    ..format!("{specifier:?} does not resolve").into()
                });
            } else if rules == Rules::Import {
                let exporter =
                    if let Resolved::Own(file) = &target { Some(file.clone()) } else { None };
                let missing = request.names.iter().filter(|name| !self.exports(&target, name));
                faults.extend(missing.map(|name| Complaint {
                    message: format!("{specifier:?} has no export named {name:?}"),
                    exporter: exporter.clone(),
                    // A bundler takes names from JSON, styles and any CommonJS.
                    is_doubt: !exporter.as_ref().is_some_and(|it| self.is_module(it))
                        && self.is_compiled(path, outline),
                    is_about_format: false,
                }));
            }
            if faults.len() > earlier && (stricter.is_left_to_build)(path, specifier) {
                faults.truncate(earlier);
            }
        }
        faults
    }

    /// For `require`, `__dirname` or the like in an ES module. It is a doubt, since a bundler may
    /// provide the name, or `typeof require` guard it.
    fn undefined(&self, path: &RelPath, name: &str) -> Complaint {
        let is_tested = self.read(path).is_some_and(|it| it.contains(&format!("typeof {name}")));
        Complaint {
            is_doubt: true,
            is_about_format: !is_tested,
            ..format!("`{name}` is not defined in an ES module").into()
        }
    }

    /// A package may have a path that is nothing but declarations, in `@types` too.
    fn has_types(&self, path: &RelPath, specifier: &str) -> bool {
        let file = self.project.view().absolute(path.as_str());
        !is_relative(specifier)
            && self.project.resolver.resolve_types(&file, specifier, TypeRules::Require).is_some()
    }

    fn is_module(&self, path: &RelPath) -> bool {
        Language::of(path).is_some() && self.format(path) == Format::Module
    }

    /// Whether a compiler or a bundler is likely to read the file before Node does.
    fn is_compiled(&self, path: &RelPath, outline: &Outline) -> bool {
        let has_bundler = |it: &Package| tools::resolves_loosely(&it.manifest);
        outline.is_typed
            || path.extension() == "jsx"
            || self.project.owners_of(path).any(has_bundler)
    }

    /// Whether git ignores the file that `specifier` names, as with `./dist/db.js`, so that a build
    /// or a developer may yet put it there.
    fn may_be_built(&self, from: &RelPath, specifier: &str) -> bool {
        let is_ignored = |spelling: &str| {
            from.parent()
                .join(spelling)
                .is_none_or(|path| self.project.view().base().would_ignore(&path))
        };
        is_ignored(specifier) || is_ignored(&format!("{specifier}.js"))
    }

    /// Whether `import { name }` from the target would link. What cannot be told counts as yes.
    fn exports(&self, target: &Resolved, name: &str) -> bool {
        let (mut queue, mut seen) = (vec![target.clone()], FxHashSet::default());
        while let Some(target) = queue.pop() {
            if let Resolved::Own(path) = &target
                && let Some(outline) = self.outlines.get(path)
                && self.format(path) == Format::Module
            {
                if outline.is_typed
                    || !outline.errors.is_empty()
                    || outline.exports.binary_search_by(|known| (**known).cmp(name)).is_ok()
                {
                    return true;
                }
                if name != "default" && seen.insert(path.clone()) {
                    queue.extend(outline.passes_on.iter().map(|specifier| {
                        self.project.resolver.resolve(path, specifier, Rules::Import)
                    }));
                }
                continue;
            }
            // The exports of a builtin depend on the version of Node.
            let Some(path) = self.project.resolver.path_of(target) else { return true };
            let file = self.interfaces.of(&path, &self.project.resolver);
            if (name == "default" && file.format != Some(Format::Module))
                || file.names(&self.project.resolver).has(name)
            {
                return true;
            }
        }
        false
    }

    /// Messages for the `require` calls that resolved in `before` and no longer do. With
    /// `also_new`, also for those that were added, are sure to run, and do not resolve.
    pub fn broken_requires(
        &self,
        path: &RelPath,
        before: &Self,
        old_path: &RelPath,
        also_new: bool,
    ) -> Vec<String> {
        let Some(language) = Language::of(path) else { return Vec::new() };
        let Some(text) = self.read(path) else { return Vec::new() };
        let is_missing = |tree: &Self, from, specifier: &str, rules| {
            tree.project.resolver.resolve(from, specifier, rules) == Resolved::Missing
        };
        let was_there = |specifier: &str| !is_missing(before, old_path, specifier, Rules::Require);
        let is_new_mistake = |specifier: &str| {
            is_relative(specifier)
                && is_missing(self, path, specifier, Rules::Compiler)
                && !self.may_be_built(path, specifier)
                && !before
                    .read(old_path)
                    .is_some_and(|old| scan_requires(old).any(|(it, _)| it == specifier))
        };
        let suspects: Vec<_> = scan_requires(text)
            .filter(|(specifier, _)| is_missing(self, path, specifier, Rules::Require))
            .filter(|(specifier, _)| {
                was_there(specifier) || (also_new && is_new_mistake(specifier))
            })
            .collect();
        if suspects.is_empty() {
            return Vec::new();
        }
        // The scan also finds those in comments and strings.
        let sites =
            parse(text, language, Goal::CommonJs).ok().map(|parsed| collect(text, parsed).sites);
        let complain = |(specifier, literal): (&str, _)| {
            let site =
                sites.as_ref().map(|sites| sites.iter().find(|site| site.argument == literal));
            match site {
                Some(None) => None,
                _ if was_there(specifier) => Some(format!("{specifier:?} no longer resolves")),
                Some(Some(site))
                    if !site.in_try && !site.conditional && site.specifier.fixed().is_some() =>
                {
                    Some(format!("{specifier:?} does not resolve"))
                }
                _ => None,
            }
        };
        suspects.into_iter().filter_map(complain).collect()
    }
}
