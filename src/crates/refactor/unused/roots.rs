//! The files that something outside the imports may load: an entry, a tool, a framework, a page.

use std::sync::LazyLock;

use globset::GlobBuilder;
use rayon::prelude::*;
use regex::Regex;
use regraft_base::edit::RelPath;
use regraft_base::workspace::Kind;
use regraft_js::project::script::words;
use regraft_js::project::{ENTRY_FIELDS, Package, module_stem};
use regraft_js::symbols::blind_spots::is_documentation;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::index::MAIN;
use regraft_js::syntax::Language;
use regraft_js::tools::config_files::looks_like_config;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::esm::conventions;
use crate::move_file::spelling::split_glob;

/// A package, and the folders and file names by which it finds code.
const FRAMEWORKS: &[(&str, &str)] = &[
    ("@angular/core", "environments main polyfills"),
    ("@docusaurus/core", "pages theme sidebars"),
    ("@react-router/dev", "routes root entry"),
    ("@remix-run/react", "routes root entry"),
    ("@solidjs/start", "routes app entry-client entry-server middleware"),
    ("@sveltejs/kit", "hooks params service-worker"),
    ("@tanstack/react-router", "routes"),
    ("astro", "actions content middleware pages"),
    ("ember-source", "addon app"),
    ("expo-router", "app"),
    ("gatsby", "api html pages templates"),
    ("next", "app instrumentation mdx-components middleware pages proxy"),
    ("nitropack", "api middleware plugins routes tasks utils"),
    (
        "nuxt",
        "app components composables error layouts middleware modules pages plugins server shared stores utils",
    ),
    ("react-scripts", "setupProxy setupTests"),
    ("sails", "api config"),
    ("unplugin-auto-import", "composables hooks stores utils"),
    ("unplugin-vue-components", "components"),
    ("unplugin-vue-router", "pages"),
    ("vite-plugin-pages", "pages"),
];
/// What is in these is run by its path, or by a tool that lists them.
const TOOLS_FOLDERS: &[&str] = &[
    "__mocks__",
    "bench",
    "benchmark",
    "benchmarks",
    "bin",
    "cypress",
    "docs",
    "e2e",
    "functions",
    "migrations",
    "public",
    "scripts",
    "seeders",
    "seeds",
    "static",
    "tools",
    "vendor",
];
const TOOLS_ENDINGS: [&str; 7] =
    [".bench", ".cy", ".e2e", ".stories", ".story", ".test-d", ".worker"];
const USUAL_ENTRIES: [&str; 5] = ["app", "cli", "index", "main", "server"];
/// A path or a pattern for all of one of these is a linter's or a compiler's, and loads nothing.
const SOURCE_FOLDERS: [&str; 5] = ["app", "lib", "packages", "source", "src"];
const MAX_TEXT_BYTES: usize = 1 << 20;

static STRING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["'`]([^"'`\s]+)["'`]"#).expect("it is valid"));

fn in_package<'p>(files: &Files<'_>, path: &'p RelPath) -> &'p str {
    path.below(&files.project.package(files.project.owner_of(path)).folder).unwrap_or_default()
}

pub fn is_for_a_framework(files: &Files<'_>, path: &RelPath) -> bool {
    let inner = in_package(files, path);
    let inner = inner.strip_prefix("src/").unwrap_or(inner);
    let mut names = inner
        .split('/')
        .take(1 + usize::from(inner.starts_with("app/")))
        .filter_map(|it| it.split('.').next());
    let depends_on =
        |package| files.project.owners_of(path).any(|it| it.manifest.depends_on(package).is_some());
    path.file_name().starts_with('+')
        || names.any(|name| {
            FRAMEWORKS.iter().any(|(package, found)| {
                found.split(' ').any(|it| it == name) && depends_on(package)
            })
        })
}

fn is_root_by_itself(files: &Files<'_>, file: FileId) -> bool {
    let (path, text, index) = (files.path(file), files.text(file), files.index(file));
    let (inner, stem) = (in_package(files, path), module_stem(path.file_name()));
    let is_top = matches!(inner.rsplit_once('/'), None | Some(("src" | "lib", _)));
    conventions::is_for_development(inner)
        || conventions::is_test_or_fixture(path)
        || conventions::has_folder(inner, TOOLS_FOLDERS)
        || looks_like_config(path.file_name())
        || TOOLS_ENDINGS.iter().any(|it| stem.ends_with(it))
        // Such as `wallaby.js`, which some tool reads by its name.
        || !inner.contains('/') && !files.is_imported(file) && index.members.keys().all(|it| it.1 == MAIN || it.1 == "default")
        || is_top && USUAL_ENTRIES.contains(&stem)
        || files.language(file) == Language::Declarations
        || !files.parsed(file).is_some_and(Result::is_ok)
        || ["require.main", "import.meta.main", "declare global", "declare module"].iter().any(|it| text.contains(it))
        || text.starts_with("#!")
        // With nothing to import, it is a program.
        || index.members.is_empty() && index.stars.is_empty() && !index.has_opaque_exports && !files.is_imported(file)
        || !files.computed_loads_of(file).is_empty()
}

pub fn roots(files: &Files<'_>) -> FxHashSet<FileId> {
    let mut roots = loaded_from_outside(files);
    roots.par_extend(files.all().filter(|it| is_root_by_itself(files, *it)));
    roots
}

/// The entries, a framework's files, and those that a script, a setting or a page names. Their exports have users that cannot be seen.
pub fn loaded_from_outside(files: &Files<'_>) -> FxHashSet<FileId> {
    let mut by_stem: FxHashMap<RelPath, Vec<FileId>> = FxHashMap::default();
    for file in files.all().collect::<Vec<_>>() {
        let path = files.path(file);
        by_stem.entry(path.parent().child(module_stem(path.file_name()))).or_default().push(file);
    }
    let names = Names { files, by_stem };
    let texts: Vec<_> = files.workspace.files().collect();
    let is_entry = |path| is_for_a_framework(files, path) || files.project.is_public_entry(path);
    let mut roots: FxHashSet<_> = files.all().filter(|it| is_entry(files.path(*it))).collect();
    roots.par_extend(texts.into_par_iter().flat_map_iter(|path| names.in_file(path)));
    roots.extend(files.project.packages.iter().flat_map(|it| names.entries(it)));
    roots
}

struct Names<'a> {
    files: &'a Files<'a>,
    /// By the path without its extension.
    by_stem: FxHashMap<RelPath, Vec<FileId>>,
}

impl Names<'_> {
    /// The entries of any package, and of `"./*": "./dist/*.js"` all the sources.
    fn entries(&self, Package { folder, manifest, .. }: &Package) -> Vec<FileId> {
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

    fn in_file(&self, path: &RelPath) -> Vec<FileId> {
        let (files, name) = (self.files, path.file_name());
        let is_list = name.ends_with("ignore")
            || name.contains("lock")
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
        let paths = found.into_iter().filter(|it| {
            !it.starts_with('!') && !is_import(it) && (it.contains(['/', '.']) || builds_paths)
        });
        let named = paths.flat_map(|word| {
            let word = word
                .split(['?', '#'])
                .next()
                .unwrap_or(word)
                .trim_start_matches("<rootDir>")
                .trim_start_matches('/');
            bases.iter().flat_map(move |base| self.meant(word, base, path, is_settings))
        });
        named.filter(|it| Some(*it) != script).collect()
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
        let is_all_sources = SOURCE_FOLDERS.contains(&path.file_name())
            || mentioner.is_within(&path) && pattern.is_empty()
            || self.files.project.package_at(&path).is_some();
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
