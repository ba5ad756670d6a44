//! Follows a name through imports to the thing that it means.
//!
//! ```js
//! export function get() {}                    // db.js
//! export * from './db.js';                    // index.js
//! import * as api from './index.js';          // app.js
//! api.get();                                  // this `get` is the member `get` of db.js
//! ```

use std::sync::{PoisonError, RwLock};

use rustc_hash::{FxHashMap, FxHashSet};
use swc_atoms::Atom;

use super::files::{FileId, Files};
use super::index::{MAIN, NameId, Owner, RequestId, SymbolId, Target, Value};
use crate::project::Resolved;
use crate::recognize::loaders::is_runner_global;

/// Aliases that go on for longer are a cycle.
const MAX_STEPS: u8 = 48;
/// The globals that cannot hold a module. Any other may, after `global.db = require('./db')`.
const BUILT_IN: &str = "Array BigInt Buffer Date Error Intl JSON Math Number Object Promise Reflect \
    String Symbol URL console document module performance process require";

/// Something whose members are known without types: a file's exports, a namespace or an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Container {
    pub file: FileId,
    pub owner: Owner,
}

/// One name of a symbol. In `import { get as read }`, the export `get` and the variable `read` are
/// two nodes that an import links.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Node {
    Binding(FileId, SymbolId),
    Member(Container, Atom),
    Global(Atom),
}

/// What a value is, once imports are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Container(Container),
    /// A module that is not the project's own, or anything from one.
    Foreign,
    /// A module that was not found, or anything from one.
    Missing(FileId, RequestId),
    /// Certainly not a container.
    Plain,
    Unknown,
}

pub struct Linker<'a> {
    pub files: Files<'a>,
    lookups: RwLock<FxHashMap<(Container, Atom), Option<Container>>>,
}

/// Limits on an evaluation.
#[derive(Clone, Copy)]
struct Budget<'a> {
    steps: u8,
    /// The only modules that are worth parsing.
    within: Option<&'a FxHashSet<FileId>>,
}

impl Budget<'_> {
    const FULL: Self = Self { steps: MAX_STEPS, within: None };

    fn step(self) -> Option<Self> {
        Some(Self { steps: self.steps.checked_sub(1)?, ..self })
    }
}

impl<'a> Linker<'a> {
    pub fn new(files: Files<'a>) -> Self {
        Self { files, lookups: RwLock::default() }
    }

    pub fn exports_of(&self, file: FileId) -> Container {
        Container { file: self.files.original(file), owner: None }
    }

    /// `None` for a member that it takes types to know, or that is not the project's own.
    pub fn node(&self, file: FileId, name: NameId) -> Option<Node> {
        let name = &self.files.index(file)[name];
        match name.target {
            Target::Lexical { symbol: Some(symbol), .. } => Some(Node::Binding(file, symbol)),
            Target::Lexical { symbol: None, .. } => Some(Node::Global(name.text.clone())),
            Target::Member(object) => {
                let Object::Container(container) = self.object(file, object) else { return None };
                let (definer, text) = self.member(container, &name.text, Budget::FULL)?;
                Some(Node::Member(definer, text))
            }
        }
    }

    pub fn object(&self, file: FileId, value: Value) -> Object {
        self.evaluate(file, value, Budget::FULL)
    }

    /// Like [`Self::object`], for a caller who only cares about what comes from `modules`.
    pub fn object_from(&self, file: FileId, value: Value, modules: &FxHashSet<FileId>) -> Object {
        self.evaluate(file, value, Budget { within: Some(modules), ..Budget::FULL })
    }

    fn evaluate(&self, file: FileId, value: Value, budget: Budget<'_>) -> Object {
        let Some(budget) = budget.step() else { return Object::Unknown };
        let index = self.files.index(file);
        let name = match value {
            Value::Name(name) => &index[name],
            Value::Exports => return Object::Container(self.exports_of(file)),
            Value::Namespace(symbol) => {
                return Object::Container(Container { file, owner: Some(symbol) });
            }
            Value::Module(request) => return self.module(file, request, budget),
            Value::Literal | Value::Instance => return Object::Plain,
            Value::Copy | Value::Promise(_) | Value::This(_) | Value::Unknown => {
                return Object::Unknown;
            }
        };
        let object = match name.target {
            Target::Lexical { symbol: None, .. }
                if BUILT_IN.split(' ').any(|it| name.text == it)
                    || is_runner_global(&name.text) =>
            {
                return Object::Plain;
            }
            Target::Lexical { symbol: None, .. } => return Object::Unknown,
            Target::Lexical { symbol: Some(symbol), .. } => {
                return self.evaluate(file, index.scopes[symbol].value, budget);
            }
            Target::Member(object) => self.evaluate(file, object, budget),
        };
        match object {
            Object::Container(container) => self.value_of(container, &name.text, budget),
            Object::Foreign | Object::Missing(..) => object,
            Object::Plain | Object::Unknown => Object::Unknown,
        }
    }

    fn module(&self, file: FileId, request: RequestId, budget: Budget<'_>) -> Object {
        let target = match self.files.target(file, request) {
            Resolved::Own(path) => self.files.id(path),
            Resolved::Missing => return Object::Missing(file, request),
            Resolved::Foreign(_) | Resolved::Builtin(_) => None,
        };
        let exports = target.map(|target| self.exports_of(target));
        let wanted = exports.filter(|it| budget.within.is_none_or(|set| set.contains(&it.file)));
        wanted.map_or(Object::Foreign, Object::Container)
    }

    fn value_of(&self, container: Container, text: &Atom, budget: Budget<'_>) -> Object {
        match self.member(container, text, budget) {
            Some((_, text)) if text == MAIN => Object::Container(container),
            Some((definer, text)) => match self.definitions(definer, &text).next() {
                Some((file, _, value)) => self.evaluate(file, value, budget),
                None => Object::Unknown,
            },
            None if text == "default" && self.is_commonjs(container) => {
                Object::Container(container)
            }
            None => Object::Unknown,
        }
    }

    /// Where the member `text` is defined, and under what name: the `default` of CommonJS is its
    /// `module.exports`.
    fn member(
        &self,
        container: Container,
        text: &Atom,
        budget: Budget<'_>,
    ) -> Option<(Container, Atom)> {
        let find = |text: Atom| Some((self.find(container, &text, budget)?, text));
        match find(text.clone()) {
            None if text == "default" => find(MAIN.into()),
            found => found,
        }
    }

    fn is_commonjs(&self, container: Container) -> bool {
        let index = self.files.index(container.file);
        container.owner.is_none() && (index.uses_commonjs || !index.has_module_syntax)
    }

    /// The files that say what `container` has: a script, its `.d.ts` and its mock.
    pub fn parts(&self, container: Container) -> Vec<FileId> {
        match container.owner {
            Some(_) => vec![container.file],
            None => self.files.family(container.file).to_vec(),
        }
    }

    /// Where `container` itself defines `text`, and as what.
    pub fn definitions(
        &self,
        container: Container,
        text: &Atom,
    ) -> impl Iterator<Item = (FileId, NameId, Value)> {
        let key = (container.owner, text.clone());
        self.parts(container).into_iter().filter_map(move |file| {
            let (name, value) = self.files.index(file).members.get(&key)?;
            Some((file, *name, *value))
        })
    }

    /// The container that defines the member `text` of `container`.
    pub fn definer(&self, container: Container, text: &Atom) -> Option<Container> {
        self.find(container, text, Budget::FULL)
    }

    fn find(&self, container: Container, text: &Atom, budget: Budget<'_>) -> Option<Container> {
        let key = (container, text.clone());
        if let Some(known) = self.lookups.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return *known;
        }
        let found = self.search(container, text, Budget { within: None, ..budget }).next();
        // What was found with few steps left may be incomplete, and must not depend on who came first.
        if budget.steps > MAX_STEPS / 2 {
            self.lookups.write().unwrap_or_else(PoisonError::into_inner).insert(key, found);
        }
        found
    }

    /// All that offer `text` to `container`, of which the first counts.
    pub fn providers(&self, container: Container, text: &Atom) -> Vec<Container> {
        self.search(container, text, Budget::FULL).collect()
    }

    fn search(
        &self,
        start: Container,
        text: &Atom,
        budget: Budget<'_>,
    ) -> impl Iterator<Item = Container> {
        let (mut queue, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        let mut to_expand = None;
        std::iter::from_fn(move || {
            loop {
                let stars = to_expand.take().map(|it| self.stars(it, text, budget));
                queue.extend(stars.into_iter().flatten().filter(|it| seen.insert(*it)));
                let container = queue.pop()?;
                if container != start && !self.may_offer(container, text) {
                    continue;
                }
                let defines = self.definitions(container, text).next().is_some();
                // An ES module's own export hides those of `export *`. In
                // `module.exports = { get, ...db }`, either may win.
                to_expand = (!defines || self.is_commonjs(container)).then_some(container);
                if defines {
                    return Some(container);
                }
            }
        })
    }

    /// The containers whose member `text` this one would pass on, as with `export *`.
    fn stars(&self, container: Container, text: &Atom, budget: Budget<'_>) -> Vec<Container> {
        let passes_on = text != MAIN && (text != "default" || self.is_commonjs(container));
        if container.owner.is_some() || !passes_on {
            return Vec::new();
        }
        // A star is seldom more than a few steps from its module, and may lead back to itself.
        let budget = Budget { steps: budget.steps.min(8), ..budget };
        let of_file = |file| {
            self.files.index(file).stars.iter().filter_map(move |value| {
                match self.evaluate(file, *value, budget) {
                    Object::Container(container) => Some(container),
                    _ => None,
                }
            })
        };
        self.parts(container).into_iter().flat_map(of_file).collect()
    }

    /// Whether it could have `text`, going by its text alone. An `index.js` of `export *` lines has
    /// many files behind it, and few of them need parsing.
    fn may_offer(&self, container: Container, text: &str) -> bool {
        self.parts(container).into_iter().any(|file| {
            self.files.text(file).contains(text)
                || self.files.specifiers(file).iter().any(|it| it.takes_all)
        })
    }
}
