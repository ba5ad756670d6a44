//! What an importer sees of a file that is not being changed, such as a dependency's entry.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::facts::SiteKind;
use super::{Format, Manifest, Resolver, Rules, builtins, collect, is_relative, scan_requires};
use crate::syntax::{Goal, Language, parse};

#[derive(Debug)]
pub struct Interface {
    pub path: PathBuf,
    /// `None` for what is not a script: JSON, a native addon, or something a hook loads.
    pub format: Option<Format>,
    /// It looks at `module.parent`, which only `require` sets.
    pub reads_parent: bool,
    /// It mentions `module.exports`, so what it exports may be more than a set of names.
    pub replaces_exports: bool,
    /// It takes `require.main` for granted.
    pub reads_main: bool,
    /// The packages and builtins that it seems to require, and the packages that it is a plugin of.
    pub requires: Vec<String>,
    /// The builtins among them that it seems to assign to.
    pub patches: Vec<String>,
    names: OnceLock<Names>,
    pub(super) inert: OnceLock<bool>,
}

#[derive(Debug, Default)]
pub struct Names {
    /// For CommonJS, those that Node's lexer finds, which `default` is not among.
    pub exported: FxHashSet<Atom>,
    /// The files that an ES module imports directly.
    pub imports: Vec<PathBuf>,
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
        let slot = self
            .0
            .lock()
            .unwrap_or_else(|poisoned| poisoned.into_inner())
            .entry(path.to_owned())
            .or_default()
            .clone();
        slot.get_or_init(|| Arc::new(Interface::read(path, resolver))).clone()
    }
}

impl Interface {
    fn read(path: &Path, resolver: &Resolver) -> Self {
        let manifest = nearest_manifest(path, resolver);
        let format = declared_format(path, || manifest.as_ref().map(Manifest::format));
        let text = format.and_then(|_| resolver.read(path)).unwrap_or_default();
        let mentions =
            |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
        let mut requires: Vec<String> = scan_requires(&text)
            .map(|(specifier, _)| specifier)
            .filter(|it| !is_relative(it))
            .map(str::to_owned)
            .collect();
        let patches = requires
            .iter()
            .map(|name| name.trim_start_matches("node:"))
            .filter(|name| builtins::is_known(name) && assigns_to(&text, name))
            .map(str::to_owned)
            .collect();
        let peers = manifest.and_then(|manifest| {
            Some(manifest.get("peerDependencies")?.as_object()?.keys().cloned().collect::<Vec<_>>())
        });
        requires.extend(peers.into_iter().flatten());
        let is_guarded = || {
            [
                "require.main &&",
                "require.main&&",
                "require.main)",
                "require.main ?",
                "require.main !==",
            ]
            .into_iter()
            .any(mentions)
        };
        Self {
            reads_main: mentions("require.main.") && !is_guarded(),
            requires,
            patches,
            path: path.to_owned(),
            format,
            reads_parent: format == Some(Format::CommonJs) && mentions("module.parent"),
            replaces_exports: mentions("module.exports"),
            names: OnceLock::new(),
            inert: OnceLock::new(),
        }
    }

    pub fn is_json(&self) -> bool {
        self.path.extension().is_some_and(|extension| extension == "json")
    }

    pub fn names(&self, resolver: &Resolver) -> &Names {
        self.names.get_or_init(|| {
            let mut names = Names::default();
            let mut seen = FxHashSet::from_iter([self.path.clone()]);
            let mut queue = vec![self.path.clone()];
            while let Some(path) = queue.pop() {
                let is_entry = path == self.path;
                let Some(text) = resolver.read(&path) else { continue };
                let _file = regraft_base::in_flight::enter(&path.to_string_lossy());
                let by_manifest = || Some(nearest_manifest(&path, resolver)?.format());
                let format =
                    if is_entry { self.format } else { declared_format(&path, by_manifest) };
                let (found, passed_on, rules) = match format {
                    Some(Format::CommonJs) => {
                        let (found, passed_on) = lex(&text);
                        (found, passed_on, Rules::Require)
                    }
                    Some(Format::Module) if self.format == Some(Format::Module) => {
                        let Ok(parsed) = parse(&text, Language::JavaScript, Goal::Module) else {
                            continue;
                        };
                        let facts = collect(&text, parsed);
                        let mut passed_on = Vec::new();
                        for site in &facts.sites {
                            let (SiteKind::Import(import), Some(specifier)) =
                                (&site.kind, site.specifier.fixed())
                            else {
                                continue;
                            };
                            if import.exports_all {
                                passed_on.push(specifier.to_owned());
                            } else if is_entry {
                                names.imports.extend(resolver.path_of(resolver.resolve_from(
                                    &path,
                                    specifier,
                                    Rules::Import,
                                )));
                            }
                        }
                        (facts.exports.declared, passed_on, Rules::Import)
                    }
                    _ => continue,
                };
                let has_own_default = is_entry && rules == Rules::Import;
                names
                    .exported
                    .extend(found.into_iter().filter(|name| has_own_default || name != "default"));
                let files = passed_on.iter().filter_map(|specifier| {
                    resolver.path_of(resolver.resolve_from(&path, specifier, rules))
                });
                queue.extend(files.filter(|file| seen.insert(file.clone())));
            }
            names
        })
    }
}

fn declared_format(path: &Path, by_manifest: impl FnOnce() -> Option<Format>) -> Option<Format> {
    let extension = path.extension().map_or(Some("js"), |extension| extension.to_str())?;
    if !matches!(extension, "js" | "cjs" | "mjs") {
        return None;
    }
    Format::fixed_by(extension).or_else(by_manifest).or(Some(Format::CommonJs))
}

fn nearest_manifest(path: &Path, resolver: &Resolver) -> Option<Manifest> {
    let mut folders = path.ancestors().skip(1).take_while(|dir| !dir.ends_with("node_modules"));
    Manifest::parse(&folders.find_map(|dir| resolver.read(&dir.join("package.json")))?).ok()
}

/// Whether the text has `fs.name = ` or `require('fs').name = `, for a builtin called `fs`.
fn assigns_to(text: &str, builtin: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), builtin).any(|at| {
        let member =
            text[at + builtin.len()..].trim_start_matches(['\'', '"', ')']).strip_prefix('.');
        let rest = member.map(|rest| rest.trim_start_matches(char::is_alphanumeric).trim_start());
        !text[..at].ends_with(char::is_alphanumeric)
            && rest.is_some_and(|rest| rest.starts_with('=') && !rest.starts_with("=="))
    })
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
