//! What a search could not see, where that can matter to its answer.
//!
//! ```js
//! db[name]();          // a computed key may be the symbol
//! Object.keys(db);     // so may any use of the module as a whole
//! eval('get()');       // and any code in a string
//! ```

use std::collections::BTreeSet;

use memchr::memmem::Finder;
use rayon::prelude::*;
use regraft_base::edit::{Finding, Lines, Place, Position, Range, RelPath, Unseen};
use regraft_base::workspace::{Kind, Workspace};

use super::exposure::Exposure;
use super::files::{FileId, Files, find_word};
use super::findings;
use super::index::{Role, ScopeKind, SymbolId, Target, Value};
use super::linker::{Node, Object};
use super::search::{Occurrence, Search};
use crate::project::{is_relative, module_stem, package_name};
use crate::syntax::Language;

pub fn blind_spots(
    search: &mut Search<'_>,
    nodes: &BTreeSet<Node>,
    exposures: &[Exposure],
) -> Vec<Finding> {
    let files = &search.linker.files;
    let mut findings = Vec::new();
    for node in nodes {
        let (text, Node::Binding(file, symbol)) = (search.text(node), node) else { continue };
        findings.extend(dynamic_use(search, *file, *symbol).map(|(construct, place)| {
            findings::DYNAMIC_SCOPE.at(place, format!("This `{construct}` can reach `{text}`."))
        }));
        for at in global_uses(search, *file, *symbol) {
            let reason =
                format!("{} may be a script that makes `{text}` a global.", files.path(*file));
            findings.push(findings::POSSIBLE_REFERENCE.at(place_of(search, at), reason));
        }
    }
    for exposure in exposures {
        findings.extend(leaks(search, exposure));
        findings.extend(loose_members(search, exposure));
    }
    findings.extend(pages_and_settings(search, nodes, exposures));
    if nodes.iter().any(|node| !matches!(node, Node::Binding(..))) {
        findings.extend(unread_files(files));
    }
    findings.extend(files.unparsed().map(|(file, error)| {
        let position = files.position(file, error.offset);
        Unseen::Unparsed.at(files.path(file).clone(), position, error.message.clone())
    }));
    findings
}

/// Files that are no scripts, and can still name an export or a global: `<a onclick="save()">`,
/// `handler: api.save`.
fn pages_and_settings(
    search: &Search<'_>,
    nodes: &BTreeSet<Node>,
    exposures: &[Exposure],
) -> Vec<Finding> {
    let files = &search.linker.files;
    let exported = exposures.iter().flat_map(|exposure| {
        exposure.containers.iter().map(|it| (exposure.text.clone(), it.file, false))
    });
    let global = nodes.iter().filter_map(|node| match node {
        Node::Binding(file, it) if search.is_global(*file, *it) => {
            Some((search.text(node), *file, true))
        }
        _ => None,
    });
    let names: BTreeSet<_> = exported.chain(global).collect();
    let finding = |path: &RelPath| {
        let text = &files.workspace.read(path).ok()?.content;
        let find = |word: &str| find_word(&Finder::new(word), text);
        names.iter().find_map(|(name, file, is_global)| {
            let offset = find(name)?;
            // A word alone means little. MDX can import by any alias, and a page can call any global.
            let is_meant = path.extension() == "mdx"
                || find(import_name(files.path(*file))).is_some()
                || *is_global && text.contains(&format!("{name}("));
            is_meant.then(|| {
                let place =
                    Place { file: path.clone(), position: Lines::new(text).position(offset) };
                findings::NAMED_ELSEWHERE
                    .at(place, format!("This mentions `{name}`, and is not analysed."))
            })
        })
    };
    let can_name_code = |path: &&RelPath| {
        let is_setting = matches!(path.extension(), "tf" | "toml" | "yaml" | "yml");
        !names.is_empty() && (is_page(path) || is_setting && !path.stem().ends_with("lock"))
    };
    let chosen: Vec<_> = files.workspace.files().filter(can_name_code).collect();
    chosen.into_par_iter().filter_map(finding).collect()
}

pub fn is_page(path: &RelPath) -> bool {
    matches!(path.extension(), "ejs" | "hbs" | "htm" | "html" | "mdx" | "pug")
}

/// The last word of a specifier that leads to `path`: `db` for `lib/db.js` and for
/// `lib/db/index.js`.
pub fn import_name(path: &RelPath) -> &str {
    let folder = path.ancestors().next().and_then(|it| it.rsplit('/').next()).unwrap_or("");
    match module_stem(path.file_name()) {
        "index" if !folder.is_empty() => folder,
        stem => stem,
    }
}

pub fn place_of(search: &Search<'_>, at: Occurrence) -> Place {
    search.linker.files.place(at.file, search.name(at).range)
}

/// A `with` or an `eval` that can see the symbol.
pub fn dynamic_use(
    search: &Search<'_>,
    file: FileId,
    symbol: SymbolId,
) -> Option<(&'static str, Place)> {
    let index = search.linker.files.index(file);
    let (scopes, declared) = (&index.scopes, &index.scopes[symbol]);
    let text = &index[declared.declaration].text;
    let sees_it = |scope| {
        let mut found = scopes.resolve(scope, text, super::index::Meaning::VALUE);
        found.any(|it| scopes.root(it) == symbol)
    };
    let eval = index.evals.iter().find(|(scope, _)| sees_it(*scope)).map(|it| ("eval", it.1));
    let with = || {
        index.spelt(text).filter(|(_, name)| name.symbol() == Some(symbol)).find_map(|(_, name)| {
            let Target::Lexical { scope, .. } = name.target else { return None };
            let mut between = scopes.chain(scope).take_while(|it| *it != declared.scope);
            between
                .find(|it| scopes[*it].kind == ScopeKind::With)
                .map(|it| ("with", scopes[it].range))
        })
    };
    eval.or_else(with).map(|(construct, range)| (construct, search.linker.files.place(file, range)))
}

/// For the top level of JavaScript that may be a classic script, the uses in other files.
pub fn global_uses(search: &mut Search<'_>, file: FileId, symbol: SymbolId) -> Vec<Occurrence> {
    if search.linker.files.language(file).is_typescript() || !search.is_global(file, symbol) {
        return Vec::new();
    }
    let text = search.text(&Node::Binding(file, symbol));
    let mut uses = search.occurrences(&Node::Global(text.clone()));
    let loose = search.loose(&text);
    uses.extend(loose.into_iter().filter(|at| is_on_global_object(search, *at)));
    uses.retain(|at| search.name(*at).role != Role::Doc);
    uses.dedup_by_key(|at| at.file);
    uses
}

/// `window.name`
fn is_on_global_object(search: &Search<'_>, at: Occurrence) -> bool {
    let Target::Member(Value::Name(object)) = search.name(at).target else { return false };
    let object = &search.linker.files.index(at.file)[object];
    object.symbol().is_none()
        && matches!(&*object.text, "global" | "globalThis" | "parent" | "self" | "top" | "window")
}

fn leaks(search: &mut Search<'_>, exposure: &Exposure) -> Vec<Finding> {
    let (files, text) = (&search.linker.files, &exposure.text);
    let mut leaks = exposure.leaks.clone();
    leaks.dedup_by_key(|(file, leak)| (*file, leak.is_computed.then_some(leak.range)));
    let mut findings = Vec::new();
    for (file, leak) in leaks {
        let place = files.place(file, leak.range);
        findings.push(if leak.is_computed {
            let reason = format!("A computed key may be `{text}`.");
            Unseen::ComputedAccess.at(place.file, place.position, reason)
        } else {
            findings::MODULE_ESCAPES
                .at(place, format!("The object that has `{text}` is used as a whole."))
        });
    }
    findings.extend(exposure.loads.iter().map(|(file, range)| {
        let Place { file, position } = files.place(*file, *range);
        Unseen::UnresolvedImport.at(file, position, format!("A computed path may load `{text}`."))
    }));
    let mut suspects = exposure.suspects(search);
    suspects.dedup_by_key(|at| at.file);
    findings.extend(suspects.into_iter().chain(exposure.receivers.iter().copied()).map(|at| {
        let reason = format!("Only types can tell whose `{text}` this is.");
        findings::POSSIBLE_REFERENCE.at(place_of(search, at), reason)
    }));
    findings
}

/// Reports the members of this name that come from an import that did not resolve, or stand in the
/// `.d.ts` of the file.
fn loose_members(search: &mut Search<'_>, exposure: &Exposure) -> Vec<Finding> {
    let (linker, text) = (search.linker, &exposure.text);
    let files = &linker.files;
    let is_undeclared = |file: FileId| {
        files.language(file) == Language::Declarations
            && file != exposure.definer.file
            && files.original(file) == exposure.definer.file
            && !files.index(file).members.contains_key(&(None, text.clone()))
    };
    let loose = search.loose(text);
    let finding = |at: Occurrence| {
        let Target::Member(object) = search.name(at).target else { return None };
        match linker.object(at.file, object) {
            Object::Missing(file, request) => {
                let request = &files.index(file)[request];
                unresolved(files, file, &request.specifier, request.range)
            }
            _ => is_undeclared(at.file).then(|| {
                let reason = format!("This may be the declaration of the export `{text}`.");
                findings::POSSIBLE_REFERENCE.at(place_of(search, at), reason)
            }),
        }
    };
    loose.into_iter().filter_map(finding).collect()
}

/// Reports a specifier that does not resolve. A dependency that is only not installed is left out,
/// since it holds none of the project's code.
pub fn unresolved(
    files: &Files<'_>,
    file: FileId,
    specifier: &str,
    range: Range,
) -> Option<Finding> {
    let (path, name) = (files.path(file), package_name(specifier));
    let mut packages = files.project.owners_of(path);
    let is_dependency = !is_relative(specifier)
        && files.project.package_named(name).is_none()
        && packages.any(|package| package.manifest.depends_on(name).is_some());
    (!is_dependency).then(|| {
        let reason = format!("{specifier:?} does not resolve.");
        Unseen::UnresolvedImport.at(path.clone(), files.position(file, range.start), reason)
    })
}

/// Scripts and folders that cannot be read, and so may hold anything.
pub fn unread_files(files: &Files<'_>) -> Vec<Finding> {
    let workspace = files.workspace;
    let scripts = files.all().filter_map(|file| {
        let path = files.path(file);
        Some((path, workspace.read(path).err()?))
    });
    let mut unread: Vec<_> = scripts.collect();
    let folders = workspace.entries().iter().filter(|(_, kind)| *kind == Kind::UnreadableFolder);
    unread.extend(folders.map(|(path, _)| (path, "it cannot be listed")));
    let finding = |(path, reason): (&RelPath, &str)| {
        Unseen::Unreadable.at(path.clone(), Position::START, format!("Not read: {reason}."))
    };
    unread.into_iter().map(finding).collect()
}

/// The first place in each of the chosen files that has one of `words`.
pub fn mentions<'w>(
    workspace: &Workspace,
    words: &[&'w str],
    is_chosen: impl Fn(&RelPath) -> bool,
) -> Vec<(Place, &'w str)> {
    let finders: Vec<_> = words.iter().map(|word| (Finder::new(word), *word)).collect();
    let chosen: Vec<_> = workspace.files().filter(|path| is_chosen(path)).collect();
    let first = |path: &&RelPath| {
        let text = &workspace.read(path).ok()?.content;
        let found =
            finders.iter().filter_map(|(finder, word)| Some((find_word(finder, text)?, *word)));
        let (offset, word) = found.min()?;
        Some((Place { file: (*path).clone(), position: Lines::new(text).position(offset) }, word))
    };
    chosen.par_iter().filter_map(first).collect()
}

/// Prose that describes the code as it is now, which a change log does not.
pub fn is_documentation(path: &RelPath) -> bool {
    let name = path.stem().to_ascii_lowercase();
    let is_history = ["change", "history", "release"].iter().any(|word| name.contains(word));
    matches!(path.extension(), "md" | "markdown" | "rst") && !is_history
}
