//! Where an exported name can be used without being written.
//!
//! `module[key]` and `use(module)` reach every export, in files that never mention it.

use std::collections::BTreeSet;

use rayon::prelude::*;
use regraft_base::edit::Range;
use rustc_hash::FxHashSet;
use swc_atoms::Atom;

use super::files::{FileId, Files};
use super::index::{Leak, MAIN, Target, Value, is_anonymous};
use super::linker::{Container, Linker, Node, Object};
use super::receivers::settle_receivers;
use super::search::{Occurrence, Search};

/// The ways to reach one exported name, here called the member.
pub struct Exposure {
    /// The module or namespace that defines the member.
    pub definer: Container,
    pub text: Atom,
    /// The definer, and each module that passes the member on, as with `export * from './definer'`.
    pub containers: BTreeSet<Container>,
    /// Other modules that export the same name into one of `containers`, by a second `export *`.
    pub rivals: BTreeSet<Container>,
    /// Where one of `containers` is used whole: `use(module)`, `module[key]`.
    pub leaks: Vec<(FileId, Leak)>,
    /// Each `require('./folder/' + name)` that may load one of `containers`.
    pub loads: Vec<(FileId, Range)>,
    /// Each `this.member` that may or may not be it.
    pub receivers: Vec<Occurrence>,
}

/// One for each member in `nodes` that has a name of its own.
pub fn exposures(search: &mut Search<'_>, nodes: &BTreeSet<Node>) -> Vec<Exposure> {
    let linker = search.linker;
    let members: Vec<_> = nodes
        .iter()
        .filter_map(|node| match node {
            Node::Member(definer, text) if !is_anonymous(text) => Some((*definer, text)),
            _ => None,
        })
        .collect();
    let Surroundings { modules, holders, users } =
        surroundings(linker, members.iter().map(|it| it.0).collect());
    let leaks_of = |file: &FileId| {
        let (file, modules) = (*file, &modules);
        linker.files.index(file).leaks.iter().filter_map(move |leak| {
            Some((container_of(linker, file, leak.value, modules)?, file, *leak))
        })
    };
    let leaks: Vec<_> = users.par_iter().flat_map_iter(leaks_of).collect();
    let exposure = |(definer, text): (Container, &Atom)| {
        let (mut containers, mut rivals) = (BTreeSet::from([definer]), BTreeSet::new());
        for container in modules.iter().map(|file| linker.exports_of(*file)) {
            let providers = linker.providers(container, text);
            if providers.contains(&definer) {
                containers.insert(container);
                rivals.extend(providers.into_iter().filter(|it| *it != definer));
            }
        }
        let own = |(container, file, leak): &(Container, FileId, Leak)| match container {
            _ if containers.contains(container) => Some((*file, *leak)),
            // `holder[key]` may give the whole container, and not just one of its members.
            _ if holders.contains(container) => Some((*file, Leak { is_computed: false, ..*leak })),
            _ => None,
        };
        let leaks = leaks.iter().filter_map(own).collect();
        let files = containers.iter().filter(|it| it.owner.is_none());
        let loads = files.flat_map(|it| linker.files.computed_loads_of(it.file)).collect();
        Exposure {
            definer,
            text: text.clone(),
            containers,
            rivals,
            leaks,
            loads,
            receivers: Vec::new(),
        }
    };
    let mut exposures: Vec<_> = members.into_iter().map(exposure).collect();
    settle_receivers(search, &mut exposures);
    exposures
}

fn container_of(
    linker: &Linker<'_>,
    file: FileId,
    value: Value,
    modules: &FxHashSet<FileId>,
) -> Option<Container> {
    let value = if let Value::Promise(request) = value { Value::Module(request) } else { value };
    match linker.object_from(file, value, modules) {
        Object::Container(container) if modules.contains(&container.file) => Some(container),
        _ => None,
    }
}

struct Surroundings {
    /// The files of the definers, and all that pass one of them on whole.
    modules: FxHashSet<FileId>,
    /// What has a definer as a member, at any depth: `export * as name from './definer'`.
    holders: FxHashSet<Container>,
    /// The files that may get hold of any of these.
    users: Vec<FileId>,
}

/// Works outwards from the definers, until no further file passes one on.
fn surroundings(linker: &Linker<'_>, definers: Vec<Container>) -> Surroundings {
    let files = &linker.files;
    let mut modules: FxHashSet<FileId> = FxHashSet::default();
    let (mut users, mut words) = (BTreeSet::new(), FxHashSet::<Atom>::default());
    let mut fresh: Vec<FileId> = definers.iter().map(|it| it.file).collect();
    let (mut fresh_words, mut holders) = (Vec::<Atom>::new(), FxHashSet::default());
    let mut wanted: FxHashSet<Container> = definers.into_iter().collect();
    while !fresh.is_empty() || !fresh_words.is_empty() {
        let parts: Vec<_> =
            fresh.iter().flat_map(|it| files.family(files.original(*it))).copied().collect();
        modules.extend(&parts);
        if !parts.is_empty() {
            let paths = parts.iter().map(|file| files.path(*file)).collect();
            users.extend(files.importing(&paths, |it| it.takes_all).into_iter().chain(parts));
        }
        users.extend(fresh_words.drain(..).flat_map(|word| files.holding(&word)));

        // `export * from`, and exports that hold a container, as `export * as name` does.
        let passed_on = |file: &FileId| {
            let (file, index) = (*file, files.index(*file));
            let stars =
                index.stars.iter().map(move |value| (linker.exports_of(file), None, *value));
            let members = index.members.iter().map(move |((owner, text), (_, value))| {
                let holder =
                    owner.map_or(linker.exports_of(file), |_| Container { file, owner: *owner });
                (holder, Some(text), *value)
            });
            let (modules, wanted) = (&modules, &wanted);
            stars.chain(members).filter(move |(.., value)| {
                container_of(linker, file, *value, modules).is_some_and(|it| wanted.contains(&it))
            })
        };
        let found: Vec<_> = users.par_iter().flat_map_iter(passed_on).collect();
        fresh.clear();
        for (holder, text, _) in found {
            if text.is_some_and(|text| text != MAIN) {
                holders.insert(holder);
            }
            if wanted.insert(holder) {
                fresh.push(holder.file);
            }
            if let Some(text) = text
                && !is_anonymous(text)
                && words.insert(text.clone())
            {
                fresh_words.push(text.clone());
            }
        }
    }
    Surroundings { modules, holders, users: users.into_iter().collect() }
}

impl Exposure {
    pub fn node(&self) -> Node {
        Node::Member(self.definer, self.text.clone())
    }

    /// Importers cannot tell a rival from the member, so the two are one symbol.
    pub fn rivals_outside(&self, nodes: &BTreeSet<Node>) -> impl Iterator<Item = Node> {
        let rivals = self.rivals.iter().map(|rival| Node::Member(*rival, self.text.clone()));
        rivals.filter(|rival| !nodes.contains(rival))
    }

    /// The first place where the container is handed to code that is not followed.
    pub fn escape(&self) -> Option<(FileId, Range)> {
        let handed_on = self.leaks.iter().find(|(_, leak)| !leak.is_computed);
        handed_on.map(|(file, leak)| (*file, leak.range)).or(self.loads.first().copied())
    }

    /// A string or a key that may be the member, and the code that would take it for that.
    ///
    /// ```ts
    /// const pick = (key: keyof typeof Colour) => Colour[key];
    /// pick('Red');
    /// ```
    pub fn spelt_as_key(&self, search: &Search<'_>) -> Option<[(FileId, Range); 2]> {
        let files = &search.linker.files;
        let is_key_type =
            |(file, leak): &&(FileId, Leak)| files.index(*file).key_types.contains(&leak.range);
        let key_type = self.leaks.iter().find(is_key_type);
        let (taker, leak) = *key_type.or_else(|| self.leaks.iter().find(|it| it.1.is_computed))?;
        let mut near: FxHashSet<_> = self.leaks.iter().map(|it| it.0).collect();
        let mut fresh = Vec::from_iter(near.iter().copied());
        while !fresh.is_empty() {
            fresh = files.importing(&fresh.iter().map(|it| files.path(*it)).collect(), |_| true);
            // A type reaches further, through the signatures that have it.
            fresh.retain(|it| near.insert(*it) && key_type.is_some());
        }
        let mut candidates = files.holding(&self.text);
        candidates.retain(|it| near.contains(it));
        let string =
            candidates.iter().find_map(|file| Some((*file, string_in(files, *file, &self.text)?)));
        let key = || {
            let is_key = |at: &Occurrence| {
                matches!(search.name(*at).target, Target::Member(Value::Literal | Value::Name(_)))
            };
            let keys = candidates.iter().copied().filter(|_| key_type.is_some());
            let names = keys.flat_map(|file| {
                files.index(file).spelt(&self.text).map(move |(name, _)| Occurrence { file, name })
            });
            let mut loose =
                names.filter(|at| is_key(at) && search.linker.node(at.file, at.name).is_none());
            loose.next().map(|at| (at.file, search.name(at).range))
        };
        Some([string.or_else(key)?, (taker, leak.range)])
    }

    /// Each `object.member` whose object may be the container, once that has escaped.
    pub fn suspects(&self, search: &mut Search<'_>) -> Vec<Occurrence> {
        if self.escape().is_none() {
            return Vec::new();
        }
        let linker = search.linker;
        let is_opaque = linker.files.index(self.definer.file).has_opaque_exports;
        let mut loose = search.loose(&self.text);
        loose.retain(|at| {
            let Target::Member(object) = search.name(*at).target else { return false };
            match linker.object(at.file, object) {
                Object::Unknown => true,
                Object::Container(other) => linker.files.index(other.file).has_opaque_exports,
                Object::Plain => is_opaque && at.file == self.definer.file,
                Object::Foreign | Object::Missing(..) => false,
            }
        });
        loose
    }
}

/// `'text'`, unless the index knows what that names, or it is the value in `text = 'text'`.
fn string_in(files: &Files<'_>, file: FileId, text: &Atom) -> Option<Range> {
    let (source, index) = (files.text(file), files.index(file));
    let ranges = source
        .match_indices(&**text)
        .map(|(at, _)| Range::new(at as u32, (at + text.len()) as u32));
    ranges.into_iter().find(|range| {
        let (before, after) = (&source[..range.start as usize], &source[range.end as usize..]);
        // After a space, backticks are those of a comment.
        let template =
            (!before.ends_with(" `") || before.ends_with("= `") || before.ends_with(", `"))
                .then_some('`');
        let opened = ['\'', '"']
            .into_iter()
            .chain(template)
            .find_map(|quote| before.strip_suffix(quote).filter(|_| after.starts_with(quote)));
        let is_own_value = |before: &str| {
            before.trim_end().strip_suffix('=').is_some_and(|it| it.trim_end().ends_with(&**text))
        };
        opened.is_some_and(|it| !is_own_value(it))
            && index.spelt(text).all(|(_, name)| {
                name.range != *range || matches!(name.target, Target::Member(Value::Unknown))
            })
            && index.requests.iter().all(|it| it.range != *range)
    })
}
