//! Finds a specifier, as like the old one as can be, that leads to the same file.
//!
//! Nothing is assumed of a candidate: it has to resolve in the tree as the move leaves it.

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_base::error::Result;
use regraft_base::workspace::Kind;
use regraft_js::project::{
    Format, Project, Resolved, Rules, is_relative, module_stem, package_name, substitute,
};
use regraft_js::recognize::imports::Specifier;
use regraft_js::symbols::blind_spots::{import_name, unresolved};
use regraft_js::symbols::files::FileId;
use regraft_js::symbols::findings;

use super::spelling::{Base, Ending};
use super::{Trees, Update, routes};
use crate::move_file::MoveError;
use crate::verified::WouldBreak;

/// A specifier that led to one of the project's files.
struct Import<'a> {
    written: &'a str,
    importer: &'a RelPath,
    target: &'a RelPath,
}

impl Trees<'_> {
    pub(super) fn update_specifier(
        &self,
        file: FileId,
        site: &Specifier,
        update: &mut Update,
    ) -> Result<()> {
        let (files, before) = (self.files, &self.files.project);
        let importer = match &site.read_in {
            None => files.path(file).clone(),
            Some(loaded) => match before.resolve_source(files.path(file), loaded, Rules::Require) {
                Resolved::Own(importer) => importer,
                _ => return Ok(()),
            },
        };
        // The path of `raw-loader!./a.txt?inline` lies between the `!` and the `?`.
        let start = site.text.rfind('!').map_or(0, |bang| bang + 1);
        let end = site.text[start..].find('?').map_or(site.text.len(), |query| start + query);
        let written = &site.text[start..end];
        let resolve_after =
            |it: &str| self.after.resolve_source(self.moves.file(&importer), it, site.rules);
        let place = || files.place(file, site.range);

        let new = match before.resolve_source(&importer, written, site.rules) {
            Resolved::Own(target) => {
                let wanted = Resolved::Own(self.moves.file(&target).clone());
                let import = Import { written, importer: &importer, target: &target };
                let can_stay = resolve_after(written) == wanted && !self.changes_its_way(&import);
                if can_stay || self.is_entry_of_its_package(&import) {
                    return Ok(());
                }
                let mut candidates =
                    self.aliased(&import).into_iter().chain(self.relative(&import));
                let new = candidates.find(|candidate| resolve_after(candidate) == wanted);
                let new = new.ok_or_else(|| MoveError::Unreachable {
                    place: place(),
                    target: self.moves.file(&target).clone(),
                })?;
                if new == written {
                    return Ok(());
                } else if is_relative(&new) && self.parts_packages(&import) {
                    let reason = format!("{new:?} leads into another package.");
                    update.findings.push(findings::CROSSES_PACKAGE.at(place(), reason));
                } else if is_relative(&new) && !is_relative(written) {
                    let reason = format!("No alias leads there, so {written:?} becomes {new:?}.");
                    update.findings.push(findings::ALIAS_LOST.at(place(), reason));
                }
                new
            }
            _ if routes::is_own_types(&importer, written) => {
                update.lenient.push(site.text.to_string());
                return Ok(());
            }
            found if is_relative(written) => {
                let Some(new) = self.rebased(&importer, written, &found) else {
                    update.lenient.extend(
                        importer
                            .sibling(written)
                            .filter(routes::is_generated)
                            .map(|_| site.text.to_string()),
                    );
                    return Ok(());
                };
                if found == Resolved::Missing {
                    update.findings.extend(unresolved(files, file, written, site.range));
                }
                new
            }
            Resolved::Foreign(_) if resolve_after(written) == Resolved::Missing => {
                let reason = format!("{written:?} is not installed for the new place");
                return Err(WouldBreak::Refactoring { file: importer, reason }.into());
            }
            Resolved::Missing if self.may_mean_what_moves(written) => {
                update.findings.extend(unresolved(files, file, written, site.range));
                return Ok(());
            }
            _ => return Ok(()),
        };

        let new = [&site.text[..start], &new, &site.text[end..]].concat();
        if self.takes_a_bundler(file, &site.text) || is_relative(written) && !is_relative(&new) {
            update.lenient.push(new.clone());
        }
        update.replace_string(site.range, files.text(file), &new);
        Ok(())
    }

    /// A path from a new folder may find its file by luck, as `..` does through a package's `main`.
    fn changes_its_way(&self, import: &Import<'_>) -> bool {
        let base = Base::of(import.importer, self.moves);
        let old = base.old.join(import.written);
        is_relative(import.written)
            && old.is_some_and(|old| !base.fits(import.written, &self.moves.path(&old)))
    }

    /// Whether the importer and its target end up in different packages, having shared one.
    fn parts_packages(&self, import: &Import<'_>) -> bool {
        let package =
            |tree: &Project, file| tree.owners_of(file).next().map(|it| it.folder.clone());
        let (before, Import { importer, target, .. }) = (&self.files.project, import);
        package(before, importer) == package(before, target)
            && package(&self.after, self.moves.file(importer))
                != package(&self.after, self.moves.file(target))
    }

    fn may_mean_what_moves(&self, written: &str) -> bool {
        let name = import_name(&self.moves.from);
        written.split('/').skip(1).any(|segment| segment == name || module_stem(segment) == name)
    }

    /// Whether Node, or a compiler with Node's rules, would not have taken the old specifier either.
    fn takes_a_bundler(&self, file: FileId, written: &str) -> bool {
        let (before, path) = (&self.files.project, self.files.path(file));
        let is_typed = self.files.language(file).is_typescript();
        let is_native = before.format_of(path) == Format::Module;
        let rules = if is_typed || !is_native { Rules::Compiler } else { Rules::Import };
        before.resolver.resolve(path, written, rules) == Resolved::Missing
            || (is_typed && is_native && !written.starts_with('#') && !written.ends_with("js"))
    }

    /// `import '@my/lib'` stays as it is: that package's manifest follows the move.
    fn is_entry_of_its_package(&self, import: &Import<'_>) -> bool {
        let package = self.files.project.package_named(import.written);
        package.is_some_and(|it| {
            self.moves.file(import.target).is_within(&self.moves.path(&it.folder))
        })
    }

    /// For a path to an ignored or missing file, such as `../build/a.node`: the way from the new folder.
    fn rebased(&self, importer: &RelPath, written: &str, found: &Resolved) -> Option<String> {
        let base = Base::of(importer, self.moves);
        let Some(old) = base.old.join(written) else {
            return Some(base.way_out(written))
                .filter(|new| base.old != base.new && new != written);
        };
        let follows = *found == Resolved::Missing || routes::is_generated(&old);
        let new = if follows { self.moves.path(&old) } else { old };
        (!base.fits(written, &new)).then(|| base.way(written, &new, self.moves))
    }

    /// Ways to name the target from the root, best first.
    fn spellings(&self, import: &Import<'_>, ending: Ending) -> Vec<RelPath> {
        let target = self.moves.file(import.target);
        let mut choices = ending.choices(import.target, target);
        // A file that has `./b/index` elsewhere gets `./a/index`, and not `./a`.
        let others = self.files.id(import.importer).map_or(&[][..], |it| self.files.specifiers(it));
        if ending == Ending::Bare && others.iter().any(|it| it.specifier.ends_with("/index")) {
            choices.insert(0, Ending::Bare);
        }
        choices.into_iter().map(|ending| ending.spell(target)).collect()
    }

    fn relative(&self, import: &Import<'_>) -> Vec<String> {
        let (base, written) = (Base::of(import.importer, self.moves), import.written);
        let mut ending = Ending::of(written, import.target);
        let before = &self.files.project;
        // In an ES module `#a` needs no extension, but the `./a.js` that replaces it does.
        let is_nodes =
            written.starts_with('#') || before.package_named(package_name(written)).is_some();
        if is_nodes && before.format_of(import.importer) == Format::Module {
            ending = Ending::Emitted;
        }
        let model = if is_relative(written) { written } else { "./_" };
        let names_folder = ending == Ending::Folder && is_relative(written);
        let folder = if names_folder { base.old.join(written) } else { None };
        let spellings =
            folder.map(|it| self.moves.path(&it)).into_iter().chain(self.spellings(import, ending));
        let is_file = |path: &RelPath| self.after.view().kind(path.as_str()) != Some(Kind::Folder);
        let way = |path: RelPath| {
            let way = base.way(model, &path, self.moves);
            if is_file(&path) { way.trim_end_matches('/').to_owned() } else { way }
        };
        spellings.map(way).collect()
    }

    /// Whether the path was relative only for want of an alias: the target arrives in the folder of
    /// one that the importer uses, or that the sources around it do.
    fn enters_an_alias(&self, Import { importer, target, .. }: &Import<'_>) -> bool {
        let (files, moved) = (self.files, self.moves.file(target));
        let has = |folder: &str, path: &RelPath| substitute(folder, "*", path.as_str()).is_some();
        let aliases = files.project.aliases(importer);
        aliases.iter().all(|(_, folder)| !has(folder, target))
            && aliases.iter().filter(|(key, folder)| key != "*" && has(folder, moved)).any(
                |(key, folder)| {
                    let is_used_in = |file| {
                        files
                            .specifiers(file)
                            .iter()
                            .any(|it| substitute(key, "", &it.specifier).is_some())
                    };
                    // Further away it may be run by something that lacks the alias.
                    let sources = RelPath::new(folder)
                        .map(|it| it.parent().parent())
                        .filter(|it| it.file_name() == "src");
                    let is_beside = sources.is_some_and(|it| importer.is_within(&it))
                        && !has(folder, self.moves.file(importer));
                    files.id(importer).is_some_and(is_used_in)
                        || is_beside && files.all().any(is_used_in)
                },
            )
    }

    /// Aliases for the new place, best first: for `@/a`, `@/core/a` comes before `~core/a`.
    fn aliased(&self, import: &Import<'_>) -> Vec<String> {
        let written = import.written.trim_end_matches('/');
        if is_relative(import.written) && !self.enters_an_alias(import) {
            return Vec::new();
        }
        let ending = Ending::of(written, import.target);
        let (old, spellings) = (ending.spell(import.target), self.spellings(import, ending));
        let mut candidates = Vec::new();
        let roots = if is_relative(written) { Vec::new() } else { shared_roots(written, &old) };
        for (start, folder) in roots {
            let folder = self.moves.path(&folder);
            let tails = spellings.iter().filter_map(|it| it.below(&folder));
            candidates.extend(
                tails.map(|tail| format!("{start}{tail}").trim_end_matches('/').to_owned()),
            );
        }
        let mut aliases = self.after.aliases(self.moves.file(import.importer));
        // What resolves `#a` may know nothing of `@/a`, or of `baseUrl`, so keep to the same kind.
        let is_package = self.files.project.package_named(package_name(written)).is_some();
        aliases.retain(|(key, _)| {
            !is_package && key != "*" && key.starts_with('#') == written.starts_with('#')
        });
        aliases.sort_by_key(|(_, target)| std::cmp::Reverse(target.len()));
        for (key, target) in &aliases {
            let all = spellings.iter().chain([self.moves.file(import.target)]);
            candidates.extend(all.filter_map(|path| substitute(target, key, path.as_str())));
        }
        let mut packages = self.after.owners_of(self.moves.file(import.target));
        if let Some(package) = packages.next().filter(|it| {
            !is_relative(written) && !self.moves.file(import.importer).is_within(&it.folder)
        }) && let Some(name) = package.manifest.text("name")
        {
            let tails = spellings.iter().filter_map(|it| it.below(&package.folder));
            candidates.extend(tails.map(|tail| format!("{name}/{tail}")));
        }
        candidates.retain(|candidate| !candidate.is_empty());
        candidates
    }
}

/// Each start of `written` with the folder of `path` that it may stand for.
///
/// For `@/a/b` and `src/a/b`, `@/` stands for `src`, and `@/a/` for `src/a`.
pub(super) fn shared_roots<'a>(written: &'a str, path: &RelPath) -> Vec<(&'a str, RelPath)> {
    let cuts = [0].into_iter().chain(written.match_indices('/').map(|(slash, _)| slash + 1));
    let root = |cut: usize| {
        let folder = path.as_str().strip_suffix(&written[cut..])?;
        let is_whole = folder.is_empty() || folder.ends_with('/');
        if is_whole { Some((&written[..cut], RelPath::new(folder)?)) } else { None }
    };
    cuts.filter_map(root).collect()
}
