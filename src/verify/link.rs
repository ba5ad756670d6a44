//! Links each file's imports as Node would.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Outline;
use crate::edit::RelPath;
use crate::modules::{
    Format, Interfaces, Resolved, Resolver, Rules, collect, format_of, is_relative, scan_requires,
};
use crate::syntax::{Goal, Language, parse};
use crate::workspace::View;

/// A message, and the file that lacks an export if that is what it says.
pub type Complaint = (String, Option<RelPath>);

/// One state of the workspace.
pub struct Tree {
    resolver: Resolver,
    interfaces: Interfaces,
    /// For the root and each folder with a manifest.
    formats: FxHashMap<RelPath, Format>,
    /// Files that are not here are asked for their interface.
    pub outlines: FxHashMap<RelPath, Arc<Outline>>,
}

impl Tree {
    pub fn new(view: View, files: &[RelPath]) -> Self {
        let scopes =
            files.iter().filter(|path| path.file_name() == "package.json").map(RelPath::parent);
        let formats = scopes
            .chain([RelPath::root()])
            .map(|folder| (folder.clone(), format_of(&view, &folder)))
            .collect();
        Self {
            resolver: Resolver::new(view),
            interfaces: Interfaces::default(),
            formats,
            outlines: FxHashMap::default(),
        }
    }

    pub fn read(&self, path: &RelPath) -> Option<&Arc<str>> {
        self.resolver.view().read(path)
    }

    pub fn format(&self, path: &RelPath) -> Format {
        let by_scope = || path.ancestors().find_map(|folder| self.formats.get(folder).copied());
        Format::fixed_by(path.extension()).or_else(by_scope).unwrap_or(Format::CommonJs)
    }

    pub fn faults(
        &self,
        path: &RelPath,
        outline: &Outline,
        no_commonjs_names: bool,
    ) -> Vec<Complaint> {
        let mut faults: Vec<Complaint> =
            outline.errors.iter().map(|error| (error.clone(), None)).collect();
        if no_commonjs_names {
            faults.extend(
                outline
                    .free_commonjs_names
                    .iter()
                    .map(|name| (format!("`{name}` is not defined in an ES module"), None)),
            );
        }
        let is_native = self.format(path) == Format::Module;
        // Jest answers for this one itself.
        for request in
            outline.requests.iter().filter(|request| request.specifier != "@jest/globals")
        {
            let specifier = &request.specifier;
            let rules =
                if outline.is_typed || !is_native { Rules::Compiler } else { Rules::Import };
            let target = self.resolver.resolve(path, specifier, rules);
            let lacks_extension = is_native
                && is_relative(specifier)
                && RelPath::new(specifier.rsplit('/').next().unwrap_or(""))
                    .is_none_or(|name| name.extension().is_empty());
            if target == Resolved::Missing || (outline.is_typed && lacks_extension) {
                faults.push((format!("{specifier:?} does not resolve"), None));
            } else if rules == Rules::Import {
                let exporter =
                    if let Resolved::Own(file) = &target { Some(file.clone()) } else { None };
                let missing = request.names.iter().filter(|name| !self.exports(&target, name));
                faults.extend(missing.map(|name| {
                    (format!("{specifier:?} has no export named {name:?}"), exporter.clone())
                }));
            }
        }
        faults
    }

    fn exports(&self, target: &Resolved, name: &str) -> bool {
        let (mut queue, mut seen) = (vec![target.clone()], FxHashSet::default());
        while let Some(target) = queue.pop() {
            if let Resolved::Own(path) = &target
                && let Some(outline) =
                    self.outlines.get(path).filter(|_| self.format(path) == Format::Module)
            {
                if outline.is_typed
                    || !outline.errors.is_empty()
                    || outline.exports.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
                {
                    return true;
                }
                if name != "default" && seen.insert(path.clone()) {
                    queue.extend(
                        outline
                            .passes_on
                            .iter()
                            .map(|specifier| self.resolver.resolve(path, specifier, Rules::Import)),
                    );
                }
                continue;
            }
            // The exports of a builtin depend on the version of Node.
            let Some(path) = self.resolver.path_of(target) else { return true };
            let file = self.interfaces.of(&path, &self.resolver);
            if (name == "default" && file.format != Some(Format::Module))
                || file.names(&self.resolver).has(name)
            {
                return true;
            }
        }
        false
    }

    /// The `require` calls that led somewhere in `before`, and no longer do.
    pub fn broken_requires(
        &self,
        path: &RelPath,
        before: &Self,
        old_path: &RelPath,
    ) -> Vec<String> {
        let Some(language) = Language::of(path) else { return Vec::new() };
        let Some(text) = self.read(path) else { return Vec::new() };
        let is_broken = |specifier: &str| {
            self.resolver.resolve(path, specifier, Rules::Require) == Resolved::Missing
                && before.resolver.resolve(old_path, specifier, Rules::Require) != Resolved::Missing
        };
        let mut suspects: Vec<_> =
            scan_requires(text).filter(|(specifier, _)| is_broken(specifier)).collect();
        // The scan also finds those in comments and strings.
        if !suspects.is_empty()
            && let Ok(parsed) = parse(text, language, Goal::CommonJs)
        {
            let sites = collect(text, parsed).sites;
            suspects.retain(|(_, literal)| sites.iter().any(|site| site.argument == *literal));
        }
        suspects
            .into_iter()
            .map(|(specifier, _)| format!("{specifier:?} no longer resolves"))
            .collect()
    }
}
