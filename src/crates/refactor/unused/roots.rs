//! The files that something outside the imports may load: an entry, a tool, a framework, a page.

use rayon::prelude::*;
use regraft_base::edit::RelPath;
use regraft_js::project::module_stem;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::index::MAIN;
use regraft_js::syntax::Language;
use regraft_js::tools::config_files::looks_like_config;
use rustc_hash::FxHashSet;

use super::mentions::Mentions;
use crate::esm::conventions;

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
    ("next", "app instrumentation instrumentation-client mdx-components middleware pages proxy"),
    ("next-intl", "i18n"),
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
    "edge-functions",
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
        // A host serves each file there.
        || inner.starts_with("api/")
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
    let names = Mentions::new(files);
    let texts: Vec<_> = files.workspace.files().collect();
    let is_entry = |path| is_for_a_framework(files, path) || files.project.is_public_entry(path);
    let mut roots: FxHashSet<_> = files.all().filter(|it| is_entry(files.path(*it))).collect();
    roots.par_extend(texts.into_par_iter().flat_map_iter(|path| names.in_file(path)));
    roots.extend(files.project.packages.iter().flat_map(|it| names.entries(it)));
    roots
}
