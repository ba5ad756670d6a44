//! The scripts of a workspace, each parsed only if it can matter.

use std::cell::LazyCell;
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;
use rayon::prelude::*;
use regraft_base::edit::{Lines, Place, Position, Range, RelPath};
use regraft_base::workspace::{Text, Workspace};
use rustc_hash::{FxHashMap, FxHashSet};

use super::companions::{companions_of, original_of};
use super::index::{Index, RequestId};
use super::walk;
use crate::components::{self, is_component};
use crate::project::platforms::shared_stem;
use crate::project::{Project, Resolved, Rules, is_relative, module_stem};
use crate::recognize::paths::{Path, Start};
use crate::recognize::scan::{Scanned, may_compute_a_load, scan_specifiers};
use crate::syntax::{Language, SyntaxError};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

/// What a file loads. Only one that seems to compute a path is parsed for it.
#[derive(Default)]
struct Scan {
    specifiers: Vec<Scanned>,
    computed_loads: Vec<(Path, Range)>,
    listed_folders: Vec<Path>,
}

struct Script {
    path: RelPath,
    language: Language,
    index: OnceLock<Option<Arc<Result<Index, SyntaxError>>>>,
    scan: OnceLock<Option<Arc<Scan>>>,
    family: OnceLock<Vec<FileId>>,
    /// What each import resolves to, by [`RequestId`].
    targets: OnceLock<Vec<OnceLock<Resolved>>>,
}

pub struct Files<'a> {
    pub workspace: &'a Arc<Workspace>,
    pub project: Project,
    /// Sorted by path.
    scripts: Vec<Script>,
    ids: FxHashMap<&'a RelPath, FileId>,
}

/// The language of the file at `path`, if it were called `name`.
///
/// With no extension, `#!/usr/bin/env node` makes it JavaScript. So does `babel-node`: the migration
/// leaves such a program alone, but its imports have to follow a rename or a move.
pub fn language_as(workspace: &Workspace, path: &RelPath, name: &RelPath) -> Option<Language> {
    let runs_in_node = || {
        let start = workspace.peek(path, 64).unwrap_or_default();
        let line = start.split(|byte| *byte == b'\n').next().unwrap_or_default();
        line.starts_with(b"#!") && memchr::memmem::find(line, b"node").is_some()
    };
    if is_component(name) {
        return Some(components::language(name, workspace.read(path).map_or("", |it| &it.content)));
    }
    Language::of(name)
        .or_else(|| (name.extension().is_empty() && runs_in_node()).then_some(Language::JavaScript))
}

impl<'a> Files<'a> {
    pub fn new(workspace: &'a Arc<Workspace>) -> Self {
        let (mut scripts, mut ids) = (Vec::new(), FxHashMap::default());
        for path in workspace.files() {
            let Some(language) = language_as(workspace, path, path) else { continue };
            ids.insert(path, FileId(scripts.len() as u32));
            let (index, scan, family, targets) = Default::default();
            scripts.push(Script { path: path.clone(), language, index, scan, family, targets });
        }
        Self { workspace, project: Project::of(workspace), scripts, ids }
    }

    fn script(&self, file: FileId) -> &Script {
        &self.scripts[file.0 as usize]
    }

    pub fn all(&self) -> impl IndexedParallelIterator<Item = FileId> + use<> {
        (0..self.scripts.len() as u32).into_par_iter().map(FileId)
    }

    pub fn id(&self, path: &RelPath) -> Option<FileId> {
        self.ids.get(path).copied()
    }

    pub fn path(&self, file: FileId) -> &RelPath {
        &self.script(file).path
    }

    pub fn language(&self, file: FileId) -> Language {
        self.script(file).language
    }

    /// Empty if it cannot be read.
    pub fn text(&self, file: FileId) -> &'a str {
        self.workspace.read(self.path(file)).map_or("", |text| &text.content)
    }

    pub fn position(&self, file: FileId, offset: u32) -> Position {
        Lines::new(self.text(file)).position(offset)
    }

    pub fn place(&self, file: FileId, range: Range) -> Place {
        Place { file: self.path(file).clone(), position: self.position(file, range.start) }
    }

    /// `None` if the file cannot be read.
    pub fn parsed(&self, file: FileId) -> Option<&Result<Index, SyntaxError>> {
        self.script(file).index.get_or_init(|| self.analyse(file)).as_deref()
    }

    fn analyse(&self, file: FileId) -> Option<Arc<Result<Index, SyntaxError>>> {
        let Script { path, language, .. } = self.script(file);
        let walk = |text: &Text| walk::index_file(path, &text.content, *language);
        self.workspace.analysis(path, *language as u8, walk).ok()
    }

    /// Empty if the file cannot be read or parsed.
    #[expect(clippy::should_implement_trait, reason = "it is named for the type `Index`")]
    pub fn index(&self, file: FileId) -> &Index {
        static EMPTY: OnceLock<Index> = OnceLock::new();
        let index = self.parsed(file).and_then(|parsed| parsed.as_ref().ok());
        index.unwrap_or_else(|| EMPTY.get_or_init(Index::default))
    }

    /// The files that were needed so far, and do not parse.
    pub fn unparsed(&self) -> impl Iterator<Item = (FileId, &SyntaxError)> {
        (0..).map(FileId).zip(&self.scripts).filter_map(|(file, script)| {
            Some((file, script.index.get()?.as_deref()?.as_ref().err()?))
        })
    }

    pub fn target(&self, file: FileId, request: RequestId) -> &Resolved {
        let (script, requests) = (self.script(file), &self.index(file).requests);
        let targets =
            script.targets.get_or_init(|| requests.iter().map(|_| OnceLock::new()).collect());
        let wanted = &self.index(file)[request];
        targets[request.index()].get_or_init(|| {
            self.project.resolve_source(&script.path, &wanted.specifier, wanted.rules)
        })
    }

    /// The files whose text has `word`.
    pub fn holding(&self, word: &str) -> Vec<FileId> {
        let finder = Finder::new(word);
        self.all().filter(|file| find_word(&finder, self.text(*file)).is_some()).collect()
    }

    fn scan(&self, file: FileId) -> Option<&Scan> {
        let Script { path, language, scan, .. } = self.script(file);
        let read = |Text { content, .. }: &Text| {
            let mut specifiers = scan_specifiers(content);
            // Not `self.parsed`, which would report a syntax error in a file that may be unrelated.
            let index =
                may_compute_a_load(content).then(|| walk::index_file(path, content, *language));
            let Some(Ok(Index { requests, computed_loads, listed_folders, .. })) = index else {
                return Scan { specifiers, ..Scan::default() };
            };
            for request in requests {
                if !specifiers.iter().any(|it| *it.specifier == *request.specifier)
                    || request.range.of(content) != &*request.specifier
                {
                    specifiers
                        .push(Scanned { specifier: (*request.specifier).into(), takes_all: true });
                }
            }
            Scan { specifiers, computed_loads, listed_folders }
        };
        scan.get_or_init(|| self.workspace.analysis(path, *language as u8, read).ok()).as_deref()
    }

    pub fn specifiers(&self, file: FileId) -> &[Scanned] {
        self.scan(file).map_or(&[], |scan| &scan.specifiers)
    }

    /// Each `require('./folder/' + name)` that may load `target`.
    ///
    /// A bare `require(name)` is taken to mean a folder that its file lists with `readdir`, or a file
    /// of its package that nothing else loads.
    pub fn computed_loads_of(&self, target: FileId) -> Vec<(FileId, Range)> {
        let path = self.path(target);
        let package = |path| self.project.owners_of(path).next().map(|it| &it.folder);
        let is_orphan =
            LazyCell::new(|| !self.is_imported(target) && !self.project.is_public_entry(path));
        let loaders: Vec<_> = self
            .all()
            .filter_map(|file| Some((file, self.scan(file)?)))
            .filter(|(file, scan)| *file != target && !scan.computed_loads.is_empty())
            .collect();
        let mut loads = Vec::new();
        for (file, scan) in loaders {
            let leads_there = |load: &Path| {
                self.places_of(file, load).iter().any(|place| match load.is_complete {
                    true => self.project.probe(place).as_ref() == Some(path),
                    false => path.is_within(place),
                })
            };
            for (load, range) in &scan.computed_loads {
                let has_no_folder = !load.is_complete
                    && (load.text.is_empty() || load.start != Start::Text && load.text == "/");
                // Below the working folder lies everything.
                let is_anywhere = has_no_folder && load.start == Start::WorkingFolder;
                let is_reached = !is_anywhere && leads_there(load)
                    || has_no_folder && scan.listed_folders.iter().any(leads_there)
                    || has_no_folder && package(self.path(file)) == package(path) && *is_orphan;
                if is_reached {
                    loads.push((file, *range));
                }
            }
        }
        loads
    }

    /// Where a path in `file` may lead.
    fn places_of(&self, file: FileId, path: &Path) -> Vec<RelPath> {
        let starts = match path.start {
            Start::WorkingFolder => self.working_folders(self.path(file)),
            Start::Text | Start::OwnFolder => vec![self.path(file).parent()],
        };
        starts.iter().filter_map(|start| start.join(&path.way()?)).collect()
    }

    /// Where `file` is likely to be run: in a package around it, or in the root.
    pub fn working_folders(&self, file: &RelPath) -> Vec<RelPath> {
        let packages = self.project.owners_of(file).map(|it| it.folder.clone());
        packages.chain([RelPath::root()]).collect()
    }

    pub fn is_imported(&self, file: FileId) -> bool {
        let family = self.family(file);
        let paths = family.iter().map(|it| self.path(*it)).collect();
        self.importing(&paths, |_| true).iter().any(|it| !family.contains(it))
    }

    /// [`Self::importing`], for one file and by any specifier.
    pub fn importers_of(&self, target: &RelPath) -> Vec<FileId> {
        self.importing(&[target].into_iter().collect(), |_| true)
    }

    /// The files that may import one of `targets`, by a specifier that `counts`. Parses nothing.
    pub fn importing(
        &self,
        targets: &FxHashSet<&RelPath>,
        counts: impl Fn(&Scanned) -> bool + Sync,
    ) -> Vec<FileId> {
        let stems: FxHashSet<&str> = targets
            .iter()
            .flat_map(|it| [module_stem(it.file_name()), shared_stem(it).unwrap_or(it.stem())])
            .collect();
        let folders: FxHashSet<&str> = targets.iter().flat_map(|it| it.ancestors()).collect();
        let configured: FxHashSet<RelPath> =
            self.project.configurations().iter().map(RelPath::parent).collect();
        let leads_there = |file, specifier: &str| {
            [Rules::Import, Rules::Require].into_iter().any(|rules| {
                let found = self.project.resolve_source(self.path(file), specifier, rules);
                matches!(found, Resolved::Own(path) if targets.contains(&path))
            })
        };
        // A package or an alias means the same to all the files under one configuration.
        let check = self.all().map_init(FxHashMap::<(&str, &str), bool>::default, |memo, file| {
            let path = self.path(file);
            let mut specifiers = self.specifiers(file).iter().filter(|it| counts(it));
            let imports = specifiers.any(|Scanned { specifier, .. }| {
                let last = specifier.split('?').next().and_then(|it| it.rsplit('/').next());
                if last.is_some_and(|it| stems.contains(it) || stems.contains(module_stem(it))) {
                    leads_there(file, specifier)
                } else if is_relative(specifier) {
                    let folder = path.sibling(specifier);
                    folder.is_some_and(|it| folders.contains(it.as_str()))
                        && leads_there(file, specifier)
                } else {
                    let scope = path.ancestors().find(|it| configured.contains(*it)).unwrap_or("");
                    *memo.entry((scope, specifier)).or_insert_with(|| leads_there(file, specifier))
                }
            });
            imports.then_some(file)
        });
        check.flatten().collect()
    }

    /// `a.js` for `a.d.ts` or `__mocks__/a.js`, and for any other file that file itself.
    pub fn original(&self, file: FileId) -> FileId {
        original_of(self.path(file)).iter().find_map(|path| self.id(path)).unwrap_or(file)
    }

    /// `file`, with its declarations and its mock.
    pub fn family(&self, file: FileId) -> &[FileId] {
        self.script(file).family.get_or_init(|| {
            let companions =
                companions_of(self.path(file)).into_iter().filter_map(|it| self.id(&it));
            [file].into_iter().chain(companions.filter(|it| self.original(*it) == file)).collect()
        })
    }
}

/// Where `word` first stands with no letter or digit next to it.
pub fn find_word(finder: &Finder<'_>, text: &str) -> Option<u32> {
    let (bytes, length) = (text.as_bytes(), finder.needle().len());
    let joins =
        |at: usize| bytes.get(at).is_some_and(|it| it.is_ascii_alphanumeric() || *it == b'_');
    let found = finder
        .find_iter(bytes)
        .find(|at| !(joins(*at) && joins(at.wrapping_sub(1)) || joins(at + length)));
    found.map(|at| at as u32)
}
