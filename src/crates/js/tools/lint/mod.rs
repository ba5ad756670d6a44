//! The linters of a workspace, and what each asks of a file.
//!
//! All are read into ESLint's terms: layers of settings, of which a later one overrides an earlier.
//!
//! ```js
//! { extends: 'airbnb-base',                                 // several layers
//!   rules: { strict: 'off' },                               // one more
//!   overrides: [{ files: '*.cjs', env: { node: true } }] }  // and one for some files
//! ```

mod directive;
mod layer;
mod patterns;
mod reader;
mod settings;

use std::sync::{Arc, Mutex};

use oxc_index::IndexVec;
use regraft_base::edit::{Range, RelPath};
use regraft_base::threads::lock;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::directive::Directive;
pub use self::layer::{Dialect, Key, Layer, LayerId, Place};
pub use self::patterns::{Patterns, Syntax};
pub use self::reader::NODE_GLOBALS;
pub(super) use self::reader::{Context, File, Reader};
pub use self::settings::{Rule, Settings};
use super::biome::{self, Biome};
use super::jshint::JsHint;
use super::{eslint, oxlint, standard, tslint, xo};
use crate::project::{Format, Project, Version};

pub(super) const TYPESCRIPT_FILES: &str = "**/*.{ts,tsx,mts,cts}";

/// One tool with one configuration.
pub struct Linter {
    pub name: &'static str,
    pub dialect: Dialect,
    /// It lints what is inside.
    pub folder: RelPath,
    /// Of the ESLint that does the parsing. `None` for a tool with a parser of its own.
    pub eslint: Option<Version>,
    pub layers: Vec<LayerId>,
    pub ignores: Vec<Arc<Patterns>>,
    /// The settings to which a last layer can be added, if there are any.
    pub overrides: Option<Place>,
    /// For its folder, it takes the place of one with the same name further up.
    pub replaces_outer: bool,
    /// The scripts that may run it.
    pub commands: Vec<String>,
}

impl Linter {
    pub(super) fn new(name: &'static str, dialect: Dialect, folder: RelPath) -> Self {
        Self {
            name,
            dialect,
            folder,
            eslint: None,
            layers: Vec::new(),
            ignores: Vec::new(),
            overrides: None,
            replaces_outer: true,
            commands: Vec::new(),
        }
    }

    pub fn is_eslint(&self) -> bool {
        self.name == eslint::NAME
    }

    /// Whether a comment that turns off a rule with nothing to report fails the check.
    pub fn rejects_unused_directives(&self, settings: &Settings) -> bool {
        let has_flag = |it: &String| it.contains("--report-unused-disable-directives");
        self.commands.iter().any(has_flag)
            || settings.rule("eslint-comments/no-unused-disable").is_some()
            || settings.get(&Key::UnusedDirectives).is_some_and(|severity| {
                let is_warning = *severity == true || *severity == 1 || severity == "warn";
                *severity == 2 || severity == "error" || (is_warning && self.fails_on_warnings())
            })
    }

    pub fn fails_on_warnings(&self) -> bool {
        let flags = ["--max-warnings", "--deny-warnings", "--error-on-warnings"];
        self.name.ends_with("standard")
            || self.commands.iter().any(|it| flags.iter().any(|flag| it.contains(flag)))
    }
}

#[derive(Default)]
pub struct Linters {
    pub layers: IndexVec<LayerId, Layer>,
    /// The project's own files that a configuration extends or a command names, with the string
    /// that names each in a configuration.
    pub loaded: Vec<(RelPath, Option<Place>)>,
    /// It has no layers, and no rules about modules.
    pub jshint: JsHint,
    biome: Option<(Linter, Biome)>,
    other_patterns: Vec<Arc<Patterns>>,
    by_folder: FxHashMap<RelPath, Vec<Arc<Linter>>>,
    /// The `type` of each linter's package, on which some shared configurations depend.
    formats: FxHashMap<RelPath, Format>,
    settled: Mutex<FxHashMap<Vec<LayerId>, Arc<Settings>>>,
}

impl Linters {
    pub fn find(project: &Project) -> Self {
        let mut reader = Reader::new(project);
        let finders = [eslint::find, standard::find, xo::find, oxlint::find, tslint::find];
        let mut found: Vec<_> = finders.iter().flat_map(|find| find(&mut reader)).collect();
        drop_leftovers(project, &mut found);
        eslint::typed::note_inputs(&mut reader);
        let biome = Some(Biome::find(project)).filter(|it| !it.is_unused());
        let mut linters = Self {
            biome: biome.map(|settings| (biome::linter::linter(&mut reader), settings)),
            jshint: JsHint::find(project),
            layers: reader.layers,
            loaded: reader.loaded,
            other_patterns: reader.other_patterns,
            ..Self::default()
        };
        for linter in found {
            let format = project.format_of(&linter.folder.child("index.js"));
            linters.formats.insert(linter.folder.clone(), format);
            linters.by_folder.entry(linter.folder.clone()).or_default().push(Arc::new(linter));
        }
        linters
    }

    pub fn is_empty(&self) -> bool {
        self.by_folder.is_empty() && self.biome.is_none()
    }

    /// Those that are set up in this very folder.
    pub fn at(&self, folder: &RelPath) -> impl Iterator<Item = &Linter> {
        self.by_folder.get(folder).into_iter().flatten().map(|it| &**it)
    }

    /// Each list of globs that the project's own files have, once.
    pub fn own_patterns(&self) -> impl Iterator<Item = &Patterns> {
        let of_layers = self.layers.iter().flat_map(|it| it.files.iter().chain(&it.excluded));
        let ignores = self.by_folder.values().flatten().flat_map(|it| &it.ignores);
        let mut seen = FxHashSet::default();
        let own = of_layers.chain(ignores).chain(&self.other_patterns).filter(|it| it.is_own());
        own.filter(move |it| seen.insert(Arc::as_ptr(it))).map(|it| &**it)
    }

    /// Where each configuration has the globs and the paths that are known for what they are.
    pub fn followed_strings(&self) -> FxHashMap<&RelPath, Vec<Range>> {
        let globs = self.own_patterns().filter_map(|it| it.place.as_ref());
        let mut found = FxHashMap::<_, Vec<_>>::default();
        for Place { config, value } in
            globs.chain(self.loaded.iter().filter_map(|it| it.1.as_ref()))
        {
            found
                .entry(&config.path)
                .or_default()
                .extend(value.strings().iter().map(|it| it.1.range));
        }
        found
    }

    /// Those that would lint a file, but for their lists of what to ignore. Where they disagree, the
    /// first counts: one that a script runs, and among those the nearest.
    fn above(&self, path: &RelPath) -> Vec<&Linter> {
        let mut found: Vec<&Linter> = Vec::new();
        let folders = path.ancestors().filter_map(|folder| self.by_folder.get(folder));
        for linter in folders.flatten() {
            let replaces = |inner: &&Linter| inner.replaces_outer && inner.name == linter.name;
            if !(linter.replaces_outer && found.iter().any(replaces)) {
                found.push(linter);
            }
        }
        found.sort_by_key(|linter| linter.commands.is_empty());
        found
    }

    /// Each linter of a file, with what it says about that file.
    pub fn of(&self, path: &RelPath) -> Vec<(&Linter, Arc<Settings>)> {
        let mut linters = self.above(path);
        linters.retain(|linter| !linter.ignores.iter().any(|it| it.matches(path)));
        let with_settings = |linter: &Linter| {
            let layers =
                self.layers_for(linter, self.formats[&linter.folder], |it| it.matches(path));
            self.settings(layers)
        };
        let biome = self.biome.as_ref().and_then(|(linter, biome)| {
            Some((linter, Arc::new(Settings::of_values(biome.settings(path)?.lint_rules()?))))
        });
        linters.into_iter().map(|linter| (linter, with_settings(linter))).chain(biome).collect()
    }

    /// A rule that is on for a file, or may be. See [`Settings::rule`] for its name.
    pub fn rule(&self, path: &RelPath, name: &str) -> Option<Rule> {
        self.of(path).iter().find_map(|(_, settings)| settings.rule(name).cloned())
    }

    /// The layers that apply to a file, in a package of this `format`.
    pub fn layers_for(
        &self,
        linter: &Linter,
        format: Format,
        matches: impl Fn(&Patterns) -> bool,
    ) -> Vec<LayerId> {
        let applies = |id: &LayerId| {
            let layer = &self.layers[*id];
            layer.only_in.is_none_or(|it| it == format)
                && layer.files.iter().all(|it| matches(it))
                && !layer.excluded.iter().any(|it| matches(it))
        };
        linter.layers.iter().copied().filter(applies).collect()
    }

    pub fn settings(&self, layers: Vec<LayerId>) -> Arc<Settings> {
        let settle = |layers: &Vec<LayerId>| Arc::new(Settings::of(layers, &self.layers));
        lock(&self.settled).entry(layers).or_insert_with_key(settle).clone()
    }
}

/// An `.eslintrc` that outlived a move to another linter says nothing about the code.
fn drop_leftovers(project: &Project, linters: &mut Vec<Linter>) {
    let is_successor = |it: &&Linter| !it.is_eslint() && it.name != tslint::NAME;
    let others = linters.iter().filter(is_successor).filter(|it| !it.commands.is_empty());
    let others: FxHashSet<_> = others.map(|it| it.folder.clone()).collect();
    linters.retain(|linter| {
        let manifest = linter.folder.child("package.json");
        !linter.is_eslint()
            || !linter.commands.is_empty()
            || !manifest.ancestors().any(|folder| others.contains(folder))
            || project.owners_of(&manifest).any(|it| it.manifest.depends_on("eslint").is_some())
    });
}
