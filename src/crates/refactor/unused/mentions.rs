//! The scripts that a manifest, a setting, a page or a string in other code may name.

use std::sync::LazyLock;

use globset::GlobBuilder;
use rayon::prelude::*;
use regex::Regex;
use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use regraft_js::project::script::words;
use regraft_js::project::{ENTRY_FIELDS, Package, Resolved, module_stem, package_name, substitute};
use regraft_js::symbols::blind_spots::is_documentation;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::tools::config_files::looks_like_config;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::move_file::spelling::split_glob;

/// A path or a pattern for all of one of these is a linter's or a compiler's, and loads nothing.
const SOURCE_FOLDERS: [&str; 5] = ["app", "lib", "packages", "source", "src"];
/// The settings of these name folders, and load nothing in them.
const READERS: [&str; 9] = [
    "CODEOWNERS",
    "biome",
    "codecov",
    "dependency-cruiser",
    "eslint",
    "knip",
    "prettier",
    "sonar",
    "tailwind",
];
const MAX_TEXT_BYTES: usize = 1 << 20;

static STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["'`]([^"'`\s]+)["'`]"#).expect("it is valid"));

pub struct Mentions<'a> {
    files: &'a Files<'a>,
    /// By the path without its extension.
    by_stem: FxHashMap<RelPath, Vec<FileId>>,
}

impl<'a> Mentions<'a> {
    pub fn new(files: &'a Files<'a>) -> Self {
        let mut by_stem: FxHashMap<RelPath, Vec<FileId>> = FxHashMap::default();
        for file in files.all().collect::<Vec<_>>() {
            let path = files.path(file);
            by_stem
                .entry(path.parent().child(module_stem(path.file_name())))
                .or_default()
                .push(file);
        }
        Self { files, by_stem }
    }

    /// The entries of any package, and of `"./*": "./dist/*.js"` all the sources.
    pub fn entries(&self, Package { folder, manifest, .. }: &Package) -> Vec<FileId> {
        let written = ENTRY_FIELDS.iter().chain(&["bin"]).flat_map(|it| manifest.strings(it));
        let found = written.filter_map(|it| folder.join(it)).flat_map(|path| {
            let Some((start, _)) = path.as_str().split_once('*') else {
                return self.named(&path, true);
            };
            // Any of its folders may be the build's own.
            let inner = RelPath::new(start)
                .and_then(|it| Some(it.below(folder)?.to_owned()))
                .unwrap_or_default();
            let tails = [&*inner]
                .into_iter()
                .chain(inner.match_indices('/').map(|it| &inner[it.0 + 1..]))
                .chain([""]);
            let places = tails
                .flat_map(|tail| {
                    [folder.child("src").join(tail), folder.join(tail).filter(|_| tail == inner)]
                })
                .flatten();
            places.map(|it| self.inside(&it)).find(|it| !it.is_empty()).unwrap_or_default()
        });
        found.collect()
    }

    fn inside(&self, folder: &RelPath) -> Vec<FileId> {
        self.files
            .workspace
            .files()
            .filter(|it| it.is_within(folder))
            .filter_map(|it| self.files.id(it))
            .collect()
    }

    /// `lib/a`, `lib/a.js`, `lib/a.handler`, and with `may_be_built` also `dist/a.js`.
    fn named(&self, path: &RelPath, may_be_built: bool) -> Vec<FileId> {
        let bare = path.parent().join(module_stem(path.file_name())).unwrap_or(path.clone());
        let stems = [path.clone(), bare, path.child("index")];
        let found: Vec<_> =
            stems.iter().filter_map(|it| self.by_stem.get(it)).flatten().copied().collect();
        let source = (found.is_empty() && may_be_built)
            .then(|| self.files.project.source_of(path))
            .flatten();
        source.and_then(|it| self.files.id(&it)).into_iter().chain(found).collect()
    }

    pub fn in_file(&self, path: &RelPath) -> Vec<FileId> {
        let (files, name) = (self.files, path.file_name());
        let is_list = name.ends_with("ignore")
            || matches!(path.extension(), "lock" | "lockb")
            || path.stem().ends_with("-lock") && files.id(path).is_none()
            || name.starts_with("tsconfig")
            || name.starts_with("CHANGE")
            || is_documentation(path)
            || path.extension() == "snap";
        let is_small = !is_list && files.workspace.peek(path, 512).is_ok_and(|it| !it.contains(&0));
        let Some(text) = is_small
            .then(|| files.workspace.read_whole(path).ok())
            .flatten()
            .filter(|it| it.len() < MAX_TEXT_BYTES)
        else {
            return Vec::new();
        };
        let script = files.id(path);
        let found: FxHashSet<&str> = match script {
            Some(_) => {
                STRING.captures_iter(text).filter_map(|it| Some(it.get(1)?.as_str())).collect()
            }
            None => words(text).map(|it| it.text).collect(),
        };
        let is_import = |word: &str| {
            script.is_some_and(|it| files.index(it).requests.iter().any(|it| it.specifier == word))
        };
        let is_settings = script.is_none() || looks_like_config(name);
        let builds_paths = ["__dirname", "import.meta", "cwd()"].iter().any(|it| text.contains(it));
        let mut bases = files.working_folders(path);
        bases.push(path.parent());
        let (aliases, is_reader) = (
            script.map(|_| files.project.aliases(path)),
            READERS.iter().any(|it| name.contains(it)),
        );
        let paths = found.into_iter().filter(|it| {
            !it.starts_with('!') && !is_import(it) && (it.contains(['/', '.']) || builds_paths)
        });
        let named = paths.flat_map(|word| {
            let word = word.split(['?', '#']).find(|it| !it.is_empty()).unwrap_or(word);
            let word = word.trim_start_matches("<rootDir>").trim_start_matches('/');
            let fixed = word
                .split_once("${")
                .and_then(|it| it.0.rsplit_once('/'))
                .filter(|_| script.is_some());
            let word = fixed.map_or(word.to_owned(), |it| format!("{}/**", it.0));
            let aliased =
                aliases.iter().flatten().filter_map(|(key, folder)| substitute(key, folder, &word));
            let mut found: Vec<_> = aliased
                .flat_map(|it| self.meant(&it, &RelPath::root(), path, is_settings))
                .collect();
            if fixed.is_none() {
                found.extend(
                    bases.iter().flat_map(|base| self.meant(&word, base, path, is_settings)),
                );
            }
            found
                .retain(|it| !is_reader || word.contains(module_stem(files.path(*it).file_name())));
            found
        });
        named
            .chain(script.into_iter().flat_map(|it| self.behind_unresolved(it)))
            .filter(|it| Some(*it) != script)
            .collect()
    }

    /// What an import may mean through an alias that is not known: `~lib/a` may be `src/lib/a.ts`.
    fn behind_unresolved(&self, file: FileId) -> Vec<FileId> {
        let (files, path) = (self.files, self.files.path(file));
        let is_dependency = |specifier| {
            files
                .project
                .owners_of(path)
                .any(|it| it.manifest.depends_on(package_name(specifier)).is_some())
        };
        let requests = files.index(file).requests.iter_enumerated();
        let unresolved = requests.filter(|(id, it)| {
            *files.target(file, *id) == Resolved::Missing && !is_dependency(&it.specifier)
        });
        let tails = unresolved.filter_map(|(_, it)| {
            let tail = it
                .specifier
                .split_once('/')
                .map_or(&*it.specifier, |it| it.1)
                .trim_start_matches(['.', '/', '~', '@', '$', '#']);
            let tail = RelPath::new(tail).filter(|it| !it.is_root())?;
            Some([
                format!("/{tail}"),
                format!("/{tail}/index"),
                format!("/{}", tail.parent().join(module_stem(tail.file_name()))?),
            ])
        });
        let tails: Vec<_> = tails.flatten().collect();
        let stems = self.by_stem.iter().take(if tails.is_empty() { 0 } else { usize::MAX });
        stems
            .filter(|(stem, _)| {
                tails.iter().any(|it| stem.as_str().ends_with(it) || stem.as_str() == &it[1..])
            })
            .flat_map(|it| it.1)
            .copied()
            .collect()
    }

    fn meant(
        &self,
        word: &str,
        base: &RelPath,
        mentioner: &RelPath,
        is_settings: bool,
    ) -> Vec<FileId> {
        let (folders, pattern) = split_glob(word).unwrap_or((word, ""));
        let Some(path) = base.join(folders) else { return Vec::new() };
        let is_wide = SOURCE_FOLDERS.contains(&path.file_name())
            || self.files.project.package_at(&path).is_some();
        let is_all_sources = is_wide && (is_settings || pattern.is_empty() || path.is_root())
            || mentioner.is_within(&path) && pattern.is_empty();
        if self.files.workspace.kind(path.as_str()) != Some(Kind::Folder) {
            return if pattern.is_empty() {
                self.named(&path, is_settings && word.contains('/'))
            } else {
                Vec::new()
            };
        }
        // `src/**/*.entity.ts` picks files out, and `src/**/*.{ts,tsx}` does not.
        let picks_out = pattern
            .rsplit('/')
            .next()
            .is_some_and(|it| module_stem(it).contains(char::is_alphabetic))
            || pattern.split('/').rev().skip(1).any(|it| it.contains(char::is_alphabetic));
        let glob = GlobBuilder::new(if pattern.is_empty() { "**" } else { pattern })
            .literal_separator(true)
            .build()
            .map(|it| it.compile_matcher());
        let mut inside = if is_all_sources && !picks_out {
            self.named(&path, false)
        } else {
            self.inside(&path)
        };
        inside.retain(|it| {
            glob.as_ref().is_ok_and(|glob| {
                glob.is_match(self.files.path(*it).below(&path).unwrap_or_default())
            })
        });
        inside
    }
}
