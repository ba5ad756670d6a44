//! The scripts of a workspace, each parsed only if it can matter.

use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::index::{Index, RequestId};
use super::walk;
use crate::edit::{Lines, Position, Range, RelPath};
use crate::error::symbols::Place;
use crate::modules::{
    Resolved, Rules, Scanned, SourceResolver, is_relative, module_stem, scan_specifiers,
};
use crate::syntax::{Language, SyntaxError};
use crate::workspace::{View, Workspace};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(u32);

struct Script {
    path: RelPath,
    language: Language,
    index: OnceLock<Option<Arc<Result<Index, SyntaxError>>>>,
    specifiers: OnceLock<Option<Arc<Vec<Scanned>>>>,
    family: OnceLock<Vec<FileId>>,
    /// By request.
    targets: OnceLock<Vec<OnceLock<Resolved>>>,
}

pub struct Files<'a> {
    pub workspace: &'a Workspace,
    pub resolver: SourceResolver,
    /// Sorted by path.
    scripts: Vec<Script>,
    ids: FxHashMap<&'a RelPath, FileId>,
}

/// The language of a source file, or of a Node program that has no extension.
fn language_of(workspace: &Workspace, path: &RelPath) -> Option<Language> {
    let runs_in_node = || {
        let start = workspace.peek(path, 64).unwrap_or_default();
        let line = start.split(|byte| *byte == b'\n').next().unwrap_or_default();
        line.starts_with(b"#!") && memchr::memmem::find(line, b"node").is_some()
    };
    Language::of(path)
        .or_else(|| (path.extension().is_empty() && runs_in_node()).then_some(Language::JavaScript))
}

impl<'a> Files<'a> {
    pub fn new(workspace: &'a Arc<Workspace>) -> Self {
        let (mut scripts, mut ids) = (Vec::new(), FxHashMap::default());
        for path in workspace.files() {
            let Some(language) = language_of(workspace, path) else { continue };
            ids.insert(path, FileId(scripts.len() as u32));
            let (index, specifiers, family, targets) = Default::default();
            scripts.push(Script {
                path: path.clone(),
                language,
                index,
                specifiers,
                family,
                targets,
            });
        }
        let resolver = SourceResolver::new(View::unchanged(workspace), workspace.files());
        Self { workspace, resolver, scripts, ids }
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
        let Script { path, language, index, .. } = self.script(file);
        let analyse = || {
            let walk = |text: &crate::workspace::Text| walk::index(&text.content, *language);
            self.workspace.analysis(path, *language as u8, walk).ok()
        };
        index.get_or_init(analyse).as_deref()
    }

    /// Empty if the file cannot be read or parsed.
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
        let wanted = &requests[request.0 as usize];
        targets[request.0 as usize]
            .get_or_init(|| self.resolver.resolve(&script.path, &wanted.specifier, wanted.rules))
    }

    /// The files whose text has `word`.
    pub fn holding(&self, word: &str) -> Vec<FileId> {
        let finder = Finder::new(word);
        self.all().filter(|file| find_word(&finder, self.text(*file)).is_some()).collect()
    }

    pub fn specifiers(&self, file: FileId) -> &[Scanned] {
        let Script { path, specifiers, .. } = self.script(file);
        let scan = || self.workspace.analysis(path, (), |it| scan_specifiers(&it.content)).ok();
        specifiers.get_or_init(scan).as_deref().map_or(&[], Vec::as_slice)
    }

    /// The files that may import one of `targets`, by a specifier that `counts`. Parses nothing.
    pub fn importing(
        &self,
        targets: &FxHashSet<&RelPath>,
        counts: impl Fn(&Scanned) -> bool + Sync,
    ) -> Vec<FileId> {
        let stems: FxHashSet<&str> = targets.iter().map(|it| module_stem(it.file_name())).collect();
        let folders: FxHashSet<&str> = targets.iter().flat_map(|it| it.ancestors()).collect();
        let configured: FxHashSet<RelPath> =
            self.resolver.configurations().iter().map(RelPath::parent).collect();
        let leads_there = |file, specifier: &str| {
            [Rules::Import, Rules::Require].into_iter().any(|rules| {
                let found = self.resolver.resolve(self.path(file), specifier, rules);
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
                    let folder = path.parent().join(specifier);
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

    /// The file whose exports `file` describes or stands in for, or else `file` itself.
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

/// The extensions of JavaScript, and of the declarations that go with each.
const DECLARATIONS: [(&str, &str); 4] =
    [("js", "d.ts"), ("jsx", "d.ts"), ("mjs", "d.mts"), ("cjs", "d.cts")];
const MOCK_EXTENSIONS: [&str; 4] = ["js", "jsx", "ts", "tsx"];

pub fn declarations_of(path: &RelPath) -> Option<RelPath> {
    let pair = DECLARATIONS.iter().find(|(script, _)| *script == path.extension());
    pair.map(|(_, declarations)| path.with_extension(declarations))
}

/// Where the declarations and the mock of `path` would be.
pub fn companions_of(path: &RelPath) -> Vec<RelPath> {
    let mock = path.parent().child("__mocks__").child(path.file_name());
    let others = MOCK_EXTENSIONS.iter().filter(|it| **it != path.extension());
    let mocks = others.map(|extension| mock.with_extension(extension));
    declarations_of(path).into_iter().chain([mock.clone()]).chain(mocks).collect()
}

/// The files that `path` could be a companion of.
fn original_of(path: &RelPath) -> Vec<RelPath> {
    let name = path.file_name();
    if path.stem().ends_with(".d") {
        let scripts = DECLARATIONS.iter().filter(|(_, declarations)| name.ends_with(declarations));
        let sibling = |script| path.parent().child(&format!("{}.{script}", module_stem(name)));
        return scripts.map(|(script, _)| sibling(script)).collect();
    }
    if !path.ancestors().next().is_some_and(|folder| folder.ends_with("__mocks__")) {
        return Vec::new();
    }
    let real = path.parent().parent().child(name);
    let others = MOCK_EXTENSIONS.map(|extension| real.with_extension(extension));
    [real].into_iter().chain(others).collect()
}
