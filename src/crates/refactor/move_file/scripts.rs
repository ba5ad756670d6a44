//! Updates one script.

use memchr::memmem::Finder;
use rayon::prelude::*;
use regraft_base::edit::{Finding, Range, RelPath, Unseen};
use regraft_base::error::Result;
use regraft_base::workspace::Kind;
use regraft_js::components::is_component;
use regraft_js::project::{Format, module_stem};
use regraft_js::recognize::paths::Start;
use regraft_js::symbols::blind_spots::import_name;
use regraft_js::symbols::files::{FileId, find_word};
use regraft_js::symbols::findings;
use regraft_js::syntax::Language;
use rustc_hash::FxHashSet;

use super::path_site::{FixedPath, PathSite};
use super::settings::{follow_setting, is_settings};
use super::sites::{Sites, collect};
use super::spelling::{Base, Ending};
use super::{Trees, Update};
use crate::move_file::MoveError;

impl Trees<'_> {
    /// The scripts that move, that compute paths, or that may name a file that moves or gets hidden,
    /// as a new `a.js` hides `a/index.js` from `require('./a')`.
    pub(super) fn affected_scripts(&self) -> Vec<FileId> {
        let (files, moves) = (self.files, self.moves);
        let names =
            [&moves.from, &moves.to].map(|it| [module_stem(it.file_name()), import_name(it)]);
        let words = names.iter().flatten().chain(&["__dirname", "meta", "context", "cwd"]);
        let finders: Vec<_> = words.map(Finder::new).collect();
        let hidden = files.project.probe(&Ending::Bare.spell(&moves.to));
        let targets: FxHashSet<&RelPath> = moves.files.keys().chain(&hidden).collect();
        let mut affected = files.importing(&targets, |_| true);
        affected.par_extend(files.all().filter(|file| {
            // `require('./folder/' + name)`
            let computes = |text: &str| {
                text.starts_with('.') && (text.ends_with(['/', '-']) || text.contains("${"))
            };
            moves.files.contains_key(files.path(*file))
                || (!self.registrations.is_empty() && files.path(*file).extension() == "vue")
                || finders.iter().any(|finder| find_word(finder, files.text(*file)).is_some())
                || files.specifiers(*file).iter().any(|it| computes(&it.specifier))
        }));
        affected.sort_unstable();
        affected.dedup();
        affected
    }

    pub(super) fn update_script(&self, file: FileId) -> Result<Update> {
        let (files, path) = (self.files, self.files.path(file));
        let mut update = Update::default();
        let _file = regraft_base::in_flight::enter(files.path(file).as_str());
        let sites = match collect(path, files.text(file), files.language(file)) {
            Ok(sites) => sites,
            Err(error) => {
                let is_moved = self.moves.files.contains_key(path);
                if is_moved || self.stale_mention(path, files.text(file), true).is_some() {
                    update.is_unparsed = true;
                    let position = files.position(file, error.offset);
                    update.findings.push(Unseen::Unparsed.at(
                        path.clone(),
                        position,
                        error.message,
                    ));
                }
                return Ok(update);
            }
        };
        self.check_format(file, &sites, &mut update)?;
        self.update_registration(file, &mut update)?;
        for specifier in &sites.specifiers {
            self.update_specifier(file, specifier, &mut update)?;
        }
        let base = Base::of(path, self.moves);
        sites.paths.iter().for_each(|site| self.update_path(file, &base, site, &mut update));
        let is_specifier = |it: &&Range| sites.specifiers.iter().any(|known| known.range == **it);
        let is_settings = is_settings(files, self.moves, path);
        for range in sites.strings.iter().filter(|it| !is_specifier(it)) {
            let text = range.of(files.text(file));
            match is_settings
                .then(|| follow_setting(files, self.moves, path, text, range.start))
                .flatten()
            {
                Some(new) => update.replace_string(*range, files.text(file), &new),
                None => update.findings.extend(self.mention_in_string(file, *range)),
            }
        }
        let left = sites
            .fixed_paths
            .iter()
            .filter(|it| !update.settled.iter().any(|done| it.range.contains(*done)));
        let findings: Vec<_> = left.filter_map(|it| self.check_fixed(file, it)).collect();
        update.findings.extend(findings);
        if self.moves.path(&base.old) != base.new {
            update.findings.extend(sites.loose_anchors.iter().map(|range| {
                let reason = "This is the file's own folder, which is another after the move.";
                findings::COMPUTED_PATH.at(files.place(file, *range), reason)
            }));
        }
        Ok(update)
    }

    /// Refuses a move that would make Node read the file in the other format.
    fn check_format(&self, file: FileId, sites: &Sites, update: &mut Update) -> Result<()> {
        let from = self.files.path(file);
        let Some(to) = self.moves.files.get(from) else { return Ok(()) };
        let (old, new) = (self.files.project.format_of(from), self.after.format_of(to));
        let (format, extension) = match (Language::of(to), new) {
            _ if old == new || is_component(to) => return Ok(()),
            (Some(Language::TypeScript | Language::Tsx | Language::Declarations), _) => {
                let format = if new == Format::Module { "an ES module" } else { "CommonJS" };
                let reason = format!("At {to} the compiler may take it for {format}.");
                update.findings.push(
                    findings::FORMAT_CHANGE.at(self.files.place(file, Range::empty(0)), reason),
                );
                return Ok(());
            }
            (_, Format::Module) if sites.uses_commonjs => ("CommonJS", "cjs"),
            (_, Format::CommonJs) if sites.has_module_syntax => ("an ES module", "mjs"),
            _ => return Ok(()),
        };
        Err(MoveError::FormatChange { from: from.clone(), to: to.clone(), format, extension }
            .into())
    }

    /// Reports a path that the move breaks and that cannot be updated.
    fn check_fixed(&self, file: FileId, fixed: &FixedPath) -> Option<Finding> {
        let (path, way) = (self.files.path(file), fixed.path.way()?);
        let updated_to = fixed.updated_to.as_ref().and_then(|it| path.sibling(it));
        if updated_to.is_some_and(|it| self.moves.path(&it) != it) {
            return None;
        }
        let bases = match fixed.path.start {
            Start::WorkingFolder => self.working_bases(path),
            _ if fixed.follows_the_file => vec![Base::of(path, self.moves)],
            _ => vec![Base { old: path.parent(), new: path.parent() }],
        };
        let loses_a_file = |base: &Base| {
            let folder =
                base.old.join(&way).filter(|it| !fixed.path.is_complete && *it != base.old);
            folder.is_some_and(|it| self.moves.displaced_in(&it).is_some())
        };
        bases.iter().any(|base| self.goes_stale(&way, base) || loses_a_file(base)).then(|| {
            let reason = format!("This is {way:?}, which may no longer lead where it did.");
            findings::COMPUTED_PATH.at(self.files.place(file, fixed.range), reason)
        })
    }

    fn update_path(&self, file: FileId, own: &Base, site: &PathSite, update: &mut Update) {
        let (files, moves) = (self.files, self.moves);
        // After `const root = join(__dirname, '..')`, `join(root, 'a')` starts at `root`. That is
        // updated where it is declared, so it goes on meaning the same folder.
        let base = &match site.origin.as_ref().map(|way| own.old.join(way)) {
            None => own.clone(),
            Some(Some(old)) if !files.workspace.is_ignored(&old) => {
                Base { new: moves.path(&old), old }
            }
            Some(_) => return,
        };
        let Some(old) = base.old.join(&site.text) else {
            if base.old != base.new {
                update.replace(site.range, site.spell(&base.way_out(&site.text), files.text(file)));
            }
            return;
        };
        let kind = files.workspace.kind(old.as_str());
        let may_lack_extension = kind.is_none() && site.is_complete;
        let module = if may_lack_extension { files.project.probe(&old) } else { None };
        let new = match module {
            Some(module) => Ending::of(&site.text, &module).spell(moves.file(&module)),
            None if files.workspace.is_ignored(&old) => old.clone(),
            None => moves.path(&old),
        };
        if site.origin.is_some() && old.is_within(&base.old) && !new.is_within(&base.new) {
            let reason = format!("This leads to {old}, which leaves the folder that it starts in.");
            return update
                .findings
                .push(findings::COMPUTED_PATH.at(files.place(file, site.range), reason));
        }
        if !base.fits(&site.text, &new) {
            // In `__dirname + '/' + name`, the new folders have to end in a slash.
            let is_open = !site.is_complete && site.text.is_empty() && !site.is_arguments();
            let way = base.way(if is_open { "./" } else { &site.text }, &new, moves);
            update.replace(site.range, site.spell(&way, files.text(file)));
        }
        // `join(__dirname, 'lib', name)` may mean any file there. `join(__dirname, '..')` seldom does.
        let is_listed = |it: &&RelPath| match it.parent() == old {
            true => !site.is_complete || !old.is_root(),
            false => !site.is_complete && !site.text.is_empty(),
        };
        let displaced =
            moves.displaced_in(&old).filter(|it| *it != files.path(file) && is_listed(it));
        // The specifiers that go through an alias are updated.
        let is_alias = || {
            let aliases = files.project.aliases(files.path(file));
            files.path(file).stem().ends_with(".config")
                && aliases.iter().any(|it| it.1 == old.as_str())
        };
        if kind == Some(Kind::Folder)
            && let Some(displaced) = displaced
            && !is_alias()
        {
            let reason = format!("This leads into {old}, where it may mean {displaced}.");
            update.findings.push(findings::COMPUTED_PATH.at(files.place(file, site.range), reason));
        }
    }
}
