//! What an importer sees of a file that is not being changed, such as a dependency's entry.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use regraft_base::threads::lock;
use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::Tree;
use super::duals::Kinship;
use crate::facts::{ExportAction, LOAD, SiteKind, collect};
use crate::project::{Format, Manifest, Resolved, Resolver, Rules};
use crate::syntax::{Goal, Language, parse};

/// A larger file is a bundle, which is not worth parsing to see when it sets its exports.
const MAX_PARSED_BYTES: usize = 1 << 20;

#[derive(Debug)]
pub struct Interface {
    pub path: PathBuf,
    /// `None` for what is not a script: JSON, a native addon, or something a hook loads.
    pub format: Option<Format>,
    /// It looks at `module.parent`, which only `require` sets.
    pub reads_parent: bool,
    /// It mentions `module.exports`, so what it exports may be more than a set of names.
    pub replaces_exports: bool,
    /// It mentions `__esModule`, so a compiler's default import may not be all of it.
    pub mentions_flag: bool,
    /// Its package offers bundlers an entry that Node does not know.
    pub has_module_field: bool,
    /// The `peerDependencies` of its package.
    pub peers: Vec<String>,
    pub(super) tree: OnceLock<Tree>,
    pub(super) kinship: OnceLock<Kinship>,
    late_names: OnceLock<FxHashSet<Atom>>,
    names: OnceLock<Names>,
    flag: OnceLock<Flag>,
    pub(super) inert: OnceLock<bool>,
}

#[derive(Debug, Default)]
pub struct Names {
    /// For CommonJS, those that Node's lexer finds, which `default` is not among.
    pub exported: FxHashSet<Atom>,
    /// The lexer finds `exports.default`.
    pub has_default: bool,
    /// The files that an ES module imports directly.
    pub imports: Vec<PathBuf>,
    /// An ES module imports a path that only a bundler would find.
    pub has_broken_import: bool,
    /// The file itself, and those whose exports it passes on.
    pub sources: Vec<PathBuf>,
}

/// Whether a CommonJS file's exports have `__esModule`, by which a compiler takes their `default`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Absent,
    /// It is set on something, and the exports are replaced or bundled.
    Doubtful,
    Set,
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.exported.contains(&Atom::from(name))
    }
}

/// Reads each file once.
#[derive(Default)]
pub struct Interfaces(Mutex<FxHashMap<PathBuf, Arc<OnceLock<Arc<Interface>>>>>);

impl Interfaces {
    pub fn of(&self, path: &Path, resolver: &Resolver) -> Arc<Interface> {
        let slot = lock(&self.0).entry(path.to_owned()).or_default().clone();
        slot.get_or_init(|| Arc::new(Interface::read(path, resolver))).clone()
    }
}

impl Interface {
    fn read(path: &Path, resolver: &Resolver) -> Self {
        let manifest = resolver.manifest_for(path);
        let format = script_format(path, || manifest.as_deref().map(Manifest::format));
        let text = format.and_then(|_| resolver.read(path)).unwrap_or_default();
        let mentions =
            |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
        let peers = manifest.iter().filter_map(|it| it.get("peerDependencies")?.as_object());
        Self {
            peers: peers.flat_map(|it| it.keys().cloned()).collect(),
            path: path.to_owned(),
            format,
            reads_parent: format == Some(Format::CommonJs) && mentions("module.parent"),
            replaces_exports: mentions("module.exports"),
            mentions_flag: mentions("__esModule"),
            has_module_field: manifest
                .is_some_and(|it| it.get("module").is_some() && it.get("exports").is_none()),
            tree: OnceLock::new(),
            kinship: OnceLock::new(),
            late_names: OnceLock::new(),
            names: OnceLock::new(),
            flag: OnceLock::new(),
            inert: OnceLock::new(),
        }
    }

    pub fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "json")
    }

    /// Empty unless a module of the graph names this file.
    pub fn tree(&self) -> &Tree {
        self.tree.get_or_init(Tree::default)
    }

    /// Whether a function assigns this export, as in `exports.init = () => { exports.db = open(); }`.
    /// A named import would keep the value that it had on loading.
    pub fn sets_later(&self, name: &str, resolver: &Resolver) -> bool {
        let sources = || self.names(resolver).sources.iter();
        let find = || sources().filter_map(|it| late_names(it, resolver)).flatten().collect();
        self.late_names.get_or_init(find).contains(&Atom::from(name))
    }

    pub fn flag(&self, resolver: &Resolver) -> Flag {
        *self.flag.get_or_init(|| {
            let mentions = |word| self.mentions(word, resolver);
            let is_replaced = || {
                self.texts(resolver).any(|text| {
                    let mut values = text.split("module.exports =").skip(1);
                    values.any(|it| !it.trim_start().starts_with("require("))
                })
            };
            if self.names(resolver).has("__esModule") && !is_replaced() {
                Flag::Set
            } else if ["'__esModule'", "\"__esModule\"", ".__esModule = "].into_iter().any(mentions)
            {
                Flag::Doubtful
            } else {
                Flag::Absent
            }
        })
    }

    /// Whether the text is in the file, or in one whose exports it passes on.
    pub fn mentions(&self, word: &str, resolver: &Resolver) -> bool {
        self.texts(resolver).any(|text| text.contains(word))
    }

    fn texts(&self, resolver: &Resolver) -> impl Iterator<Item = Arc<str>> {
        self.names(resolver).sources.iter().filter_map(|path| resolver.read(path))
    }

    /// Its own names, and those of the files whose exports it passes on.
    pub fn names(&self, resolver: &Resolver) -> &Names {
        self.names.get_or_init(|| {
            let mut names = Names::default();
            let mut seen = FxHashSet::from_iter([self.path.clone()]);
            let mut queue = vec![self.path.clone()];
            while let Some(path) = queue.pop() {
                let passed_on = self.add_names(&path, resolver, &mut names).unwrap_or_default();
                queue.extend(passed_on.into_iter().filter(|file| seen.insert(file.clone())));
                names.sources.push(path);
            }
            names
        })
    }

    /// Adds what the file at `path` exports itself. Returns the files that it passes on, with
    /// `export * from './a'` or `module.exports = require('./a')`.
    fn add_names(
        &self,
        path: &Path,
        resolver: &Resolver,
        names: &mut Names,
    ) -> Option<Vec<PathBuf>> {
        let is_entry = path == self.path;
        let text = resolver.read(path)?;
        let _file = regraft_base::in_flight::enter(&path.to_string_lossy());
        let of_scope = || Some(resolver.manifest_for(path)?.format());
        let format = if is_entry { self.format } else { script_format(path, of_scope) };
        let resolve = |specifier: &str, rules| {
            resolver.path_of(resolver.resolve_from(path, specifier, rules))
        };

        if format? == Format::CommonJs {
            let (found, passed_on) = lex(&text);
            names.has_default |= found.iter().any(|name| name == "default");
            names.exported.extend(found.into_iter().filter(|name| name != "default"));
            return Some(passed_on.iter().filter_map(|it| resolve(it, Rules::Require)).collect());
        }
        // Node's lexer does not follow a CommonJS file into an ES module.
        if self.format != Some(Format::Module) {
            return None;
        }
        let facts = collect(&text, parse(&text, Language::JavaScript, Goal::Module).ok()?);
        let mut passed_on = Vec::new();
        for site in &facts.sites {
            if let (SiteKind::Import(import), Some(specifier)) =
                (&site.kind, site.specifier.fixed())
            {
                let found = resolver.resolve_from(path, specifier, Rules::Import);
                names.has_broken_import |=
                    found == Resolved::Missing && resolve(specifier, Rules::Require).is_some();
                if import.exports_all {
                    passed_on.extend(resolver.path_of(found));
                } else if is_entry {
                    names.imports.extend(resolver.path_of(found));
                }
            }
        }
        // `export *` leaves out the default.
        let declared = facts.exports.declared.into_iter();
        names.exported.extend(declared.filter(|name| is_entry || name != "default"));
        Some(passed_on)
    }
}

/// `None` for a file that Node would not run as JavaScript.
fn script_format(path: &Path, of_scope: impl FnOnce() -> Option<Format>) -> Option<Format> {
    let extension = path.extension().map_or(Some("js"), |extension| extension.to_str())?;
    matches!(extension, "js" | "cjs" | "mjs")
        .then(|| Format::of_file(extension, || of_scope().unwrap_or_default()))
}

fn late_names(path: &Path, resolver: &Resolver) -> Option<Vec<Atom>> {
    let text = resolver.read(path).filter(|it| it.len() <= MAX_PARSED_BYTES)?;
    let _file = regraft_base::in_flight::enter(&path.to_string_lossy());
    let facts = collect(&text, parse(&text, Language::JavaScript, Goal::CommonJs).ok()?);
    let references = facts.exports.references.into_iter();
    let late = references.filter(|it| it.action == ExportAction::Assign && it.routine != LOAD);
    Some(late.filter_map(|it| Some(it.member?.0)).collect())
}

/// The names, and the specifiers of re-exports, that Node's lexer finds in a CommonJS file.
pub fn lex(text: &str) -> (Vec<Atom>, Vec<String>) {
    if !may_name_exports(text) {
        return Default::default();
    }
    // The lexer looks a few bytes past the end of its input.
    let padded = [text, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"].concat();
    match merve::parse_commonjs(&padded[..text.len()]) {
        Ok(found) => (
            found.exports().map(|export| export.name.into()).collect(),
            found.reexports().map(|export| export.name.to_owned()).collect(),
        ),
        Err(_) => Default::default(),
    }
}

/// The lexer finds names only at `exports.`, `exports[`, `exports,`, `exports = {`, `exports = require`
/// and `__export`, where a comment may stand for a space.
fn may_name_exports(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "export").any(|at| {
        let rest = text[at..].strip_prefix("exports").unwrap_or_default().trim_start();
        let assigned = rest.strip_prefix('=').unwrap_or_default().trim_start();
        text[..at].ends_with("__")
            || rest.starts_with(['.', '[', ',', '/'])
            || assigned.starts_with(['{', '/'])
            || assigned.starts_with("require")
    })
}
