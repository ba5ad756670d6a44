//! What nothing reaches, starting from the roots.

use rayon::prelude::*;
use regraft_base::edit::{Position, Range, RelPath};
use regraft_js::components::is_component;
use regraft_js::module::{ImportForm, Module};
use regraft_js::project::{Resolved, Rules, platforms};
use regraft_js::symbols::files::FileId;
use regraft_js::symbols::index::{MAIN, Name, NameId, Role, Target, Value};
use regraft_js::symbols::linker::{Container, Linker, Node, Object};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use swc_atoms::Atom;

use super::roots::roots;
use crate::editing::Drafts;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    File,
    Export,
    Import,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Item {
    pub kind: Kind,
    pub file: RelPath,
    #[serde(flatten)]
    pub position: Position,
    /// Empty for a file.
    pub name: String,
}

/// The exports that one file takes from others.
#[derive(Default)]
struct Demand {
    used: Vec<Node>,
    /// If the first is used, so is the second: `export { a } from './b'`.
    passed_on: Vec<(Node, Node)>,
    /// Used as a whole.
    whole: Vec<Container>,
    /// Likewise, if the export that holds it is used: `export * as a from './b'`.
    held: Vec<(Node, Container)>,
}

pub fn survey(linker: &Linker<'_>) -> Vec<Item> {
    let files = &linker.files;
    let roots = roots(files);
    let live = reach(linker, &roots);
    let drafts = Drafts::new(files);
    let surveyed: Vec<_> = live
        .par_iter()
        .map(|file| {
            let module = drafts.original(files.path(*file)).ok();
            let imports =
                module.as_ref().map(|it| unused_imports(linker, *file, it)).unwrap_or_default();
            let exports = module.iter().flat_map(|it| {
                let reexports = it
                    .imports
                    .iter()
                    .filter(|it| it.form == ImportForm::Reexport)
                    .flat_map(|it| &it.bindings)
                    .map(|it| it.local.clone());
                it.exports.iter().map(|it| it.name.clone()).chain(reexports)
            });
            (*file, demand(linker, *file, &imports), imports, exports.collect::<FxHashSet<_>>())
        })
        .collect();
    let used = settle(linker, &roots, surveyed.iter().map(|it| &it.1));

    let dead = files.all().filter(|it| !live.contains(it));
    let mut items: Vec<_> = dead
        .map(|it| Item {
            kind: Kind::File,
            file: files.path(it).clone(),
            position: Position::START,
            name: String::new(),
        })
        .collect();
    for (file, _, imports, exports) in surveyed {
        let (path, index) = (files.path(file), files.index(file));
        let is_object = index.has_opaque_exports
            || index.members.contains_key(&(None, MAIN.into()))
            || index.uses_commonjs && files.text(file).contains("this.");
        let has_own_exports = !(is_object || is_component(path))
            && files.family(file).len() == 1
            && files.original(file) == file;
        let unused = exports.iter().filter(|name| {
            has_own_exports
                && !used.contains(&Node::Member(linker.exports_of(file), (*name).clone()))
        });
        let exports = unused.filter_map(|name| {
            Some((Kind::Export, &index[index.members.get(&(None, name.clone()))?.0]))
        });
        let item = |(kind, name): (Kind, &Name)| Item {
            kind,
            file: path.clone(),
            position: files.position(file, name.range.start),
            name: name.text.to_string(),
        };
        items.extend(exports.chain(imports.iter().map(|it| (Kind::Import, &index[*it]))).map(item));
    }
    items.sort();
    items
}

fn reach(linker: &Linker<'_>, roots: &FxHashSet<FileId>) -> FxHashSet<FileId> {
    let (mut live, mut fresh) = (roots.clone(), Vec::from_iter(roots.iter().copied()));
    while !fresh.is_empty() {
        fresh = fresh.into_par_iter().flat_map_iter(|file| loaded_by(linker, file)).collect();
        fresh.retain(|it| live.insert(*it));
    }
    live
}

fn loaded_by(linker: &Linker<'_>, file: FileId) -> Vec<FileId> {
    let (files, path) = (&linker.files, linker.files.path(file));
    // A scan also finds those of a file that does not parse, and those with a `?worker`.
    let scanned = files.specifiers(file).iter().filter(|it| {
        it.specifier.contains(['?', '!']) || !files.parsed(file).is_some_and(Result::is_ok)
    });
    let scanned = scanned.filter_map(|it| {
        Some(files.project.resolve_source(
            path,
            it.specifier.rsplit('!').next()?.split('?').next()?,
            Rules::Import,
        ))
    });
    let requested = files.index(file).requests.indices().map(|it| files.target(file, it).clone());
    let own = requested
        .chain(scanned)
        .filter_map(|it| if let Resolved::Own(path) = it { files.id(&path) } else { None });
    let variants = platforms::siblings(path, path).filter_map(|it| files.id(&it.0));
    own.chain(variants).chain(files.family(files.original(file)).iter().copied()).collect()
}

fn unused_imports(linker: &Linker<'_>, file: FileId, module: &Module) -> Vec<NameId> {
    let (index, used) = (linker.files.index(file), module.used_names());
    // A style or a template that is not understood may use it, and so may `eval`.
    let is_spelt_again = |name: &Atom| {
        (is_component(&module.path) || !index.evals.is_empty())
            && module.text.match_indices(&**name).any(|(at, _)| {
                module.imports.iter().all(|it| !it.range.contains(Range::empty(at as u32)))
            })
    };
    let is_linked = |name: &Atom| module.uses().any(|it| it.text == *name);
    let bindings = module
        .imports
        .iter()
        .filter(|it| it.form != ImportForm::Reexport)
        .flat_map(|it| &it.bindings);
    let unused = bindings.filter(|it| {
        !used.contains(&it.local) && !is_spelt_again(&it.local) && !is_linked(&it.local)
    });
    unused
        .filter_map(|binding| {
            index
                .spelt(&binding.local)
                .find(|it| it.1.is_lexical() && binding.range.contains(it.1.range))
                .map(|it| it.0)
        })
        .collect()
}

fn demand(linker: &Linker<'_>, file: FileId, unused_imports: &[NameId]) -> Demand {
    let (files, index, mut demand) = (&linker.files, linker.files.index(file), Demand::default());
    let container = |value| match linker
        .object(file, if let Value::Promise(it) = value { Value::Module(it) } else { value })
    {
        Object::Container(container) => Some(container),
        _ => None,
    };
    let links: FxHashMap<_, _> = index.links.iter().map(|it| (it.source, it.alias)).collect();
    for (id, name) in
        index.names.iter_enumerated().filter(|it| matches!(it.1.target, Target::Member(_)))
    {
        let is_definition = name.role == Role::Export
            && matches!(name.target, Target::Member(object) if container(object).is_some_and(|it| it.file == file));
        let Some(node) = linker.node(file, id).filter(|_| !is_definition) else { continue };
        match links.get(&id) {
            Some(alias) if unused_imports.contains(alias) => {}
            Some(alias) if name.role == Role::Export => {
                demand.passed_on.extend(linker.node(file, *alias).map(|it| (it, node)))
            }
            _ => demand.used.push(node),
        }
    }
    demand.whole.extend(index.leaks.iter().filter_map(|it| container(it.value)));
    if !files.parsed(file).is_some_and(Result::is_ok) {
        demand.whole.extend(loaded_by(linker, file).into_iter().map(|it| linker.exports_of(it)));
    }
    let members = index.members.iter().filter(|it| it.0.0.is_none());
    demand.held.extend(members.filter_map(|((_, name), (_, value))| {
        Some((
            Node::Member(linker.exports_of(file), name.clone()),
            container(*value).filter(|it| it.file != file && it.owner.is_none())?,
        ))
    }));
    demand
}

/// Every export that is used.
fn settle<'d>(
    linker: &Linker<'_>,
    roots: &FxHashSet<FileId>,
    demands: impl Iterator<Item = &'d Demand> + Clone,
) -> FxHashSet<Node> {
    let (mut used, mut whole) = (FxHashSet::default(), FxHashSet::default());
    let mut fresh: Vec<_> = demands.clone().flat_map(|it| it.used.iter().cloned()).collect();
    let mut fresh_modules: Vec<_> = demands
        .clone()
        .flat_map(|it| it.whole.iter().copied())
        .chain(roots.iter().map(|it| linker.exports_of(*it)))
        .collect();
    let (mut sources, mut holders): (FxHashMap<_, Vec<_>>, FxHashMap<_, _>) = Default::default();
    for demand in demands {
        demand
            .passed_on
            .iter()
            .for_each(|(alias, source)| sources.entry(alias).or_default().push(source.clone()));
        holders.extend(demand.held.iter().map(|(holder, held)| (holder, *held)));
    }
    while !fresh.is_empty() || !fresh_modules.is_empty() {
        for container in std::mem::take(&mut fresh_modules)
            .into_iter()
            .filter(|it| it.owner.is_none() && whole.insert(*it))
        {
            let index = linker.files.index(container.file);
            fresh.extend(
                index
                    .members
                    .keys()
                    .filter(|it| it.0.is_none())
                    .map(|it| Node::Member(container, it.1.clone())),
            );
            let stars = index.stars.iter().map(|it| linker.object(container.file, *it));
            fresh_modules.extend(stars.filter_map(|it| {
                if let Object::Container(inner) = it { Some(inner) } else { None }
            }));
        }
        for node in std::mem::take(&mut fresh).into_iter().filter(|it| used.insert(it.clone())) {
            fresh.extend(sources.get(&node).into_iter().flatten().cloned());
            fresh_modules.extend(holders.get(&node));
        }
    }
    used
}
