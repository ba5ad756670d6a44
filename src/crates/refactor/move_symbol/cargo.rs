//! Which statements go along with a symbol, and what the two sides then need of each other.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use regraft_base::edit::{Lines, Place, Range, RelPath};
use regraft_js::components::{is_component, is_rune};
use regraft_js::module::{Module, Nature, Statement, StatementKind};
use regraft_js::project::is_relative;
use regraft_js::symbols::index::{Form, Meaning, Name, Role, ScopeId};
use swc_atoms::Atom;

use super::MoveSymbolError;
use super::target::directives;
use crate::editing::statements::with_comments;

const ENVIRONMENT: [&str; 5] = ["document", "global", "globalThis", "process", "window"];
/// A framework finds these exports of a route in its text, and follows no import.
const READ_IN_PLACE: &str = "config dynamic dynamicParams fetchCache maxDuration preferredRegion prerender revalidate runtime";

pub struct Cargo<'a> {
    source: &'a Module,
    pub names: BTreeSet<Atom>,
}

impl<'a> Cargo<'a> {
    /// The symbol, and the helpers that only it uses. If the two files would then need each other, the
    /// helpers that they share go too.
    pub fn of(source: &'a Module, symbol: &Atom, is_passed_on: bool) -> Self {
        let mut all = Self { source, names: BTreeSet::from([symbol.clone()]) };
        let statements_of = |name: &Atom| {
            Vec::from_iter(
                source
                    .statements
                    .iter()
                    .filter(|it| it.kind == StatementKind::Declaration && it.names.contains(name)),
            )
        };
        loop {
            let needed = all
                .needed()
                .map(|it| statements_of(&it.text))
                .flat_map(|it| it.into_iter().map(|it| &it.names));
            let helpers: Vec<_> = needed
                .filter(|names| !names.iter().any(|it| source.is_exported(it)))
                .flatten()
                .cloned()
                .collect();
            if helpers.is_empty() {
                break;
            }
            all.names.extend(helpers);
        }
        let mut own = Self { source, names: all.names.clone() };
        loop {
            let shared =
                own.wanted_back().find(|it| it.text != *symbol).map(|it| statements_of(&it.text));
            let Some(shared) = shared else { break };
            own.names.retain(|name| shared.iter().all(|it| !it.names.contains(name)));
        }
        let is_value = |it: &Name| !matches!(it.role, Role::Type | Role::Doc);
        let needs_source =
            own.needed().any(|it| is_value(it) && source.binding(&it.text).is_none());
        let is_mutual = needs_source
            && (is_passed_on || own.wanted_back().any(is_value) || is_component(&source.path));
        if is_mutual { all } else { own }
    }

    pub fn statements(&self) -> impl Iterator<Item = &'a Statement> {
        let is_moved = |it: &&Statement| {
            matches!(it.kind, StatementKind::Declaration | StatementKind::Extension)
                && it.names.iter().any(|it| self.names.contains(it))
        };
        self.source.statements.iter().filter(is_moved)
    }

    pub fn has(&self, range: Range) -> bool {
        self.statements().any(|it| with_comments(self.source, it.range).contains(range))
    }

    /// A link in a comment needs no import, and a type in JavaScript's JSDoc does.
    fn uses(&self) -> impl Iterator<Item = &'a Name> {
        self.source
            .uses()
            .filter(|it| it.role != Role::Doc || !self.source.language.is_typescript())
    }

    pub fn has_jsx(&self) -> bool {
        static TAG_END: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"/>|</[\w.]*>").expect("it is valid"));
        let is_code =
            |at: u32| self.source.comments.iter().all(|it| !it.contains(Range::empty(at)));
        let has_any = self.source.path.extension().ends_with('x')
            || self.source.index.names.iter().any(|it| it.form == Form::Factory);
        has_any
            && self.statements().any(|statement| {
                TAG_END
                    .find_iter(statement.range.of(&self.source.text))
                    .any(|it| is_code(statement.range.start + it.start() as u32))
            })
    }

    /// Whether it may read, as it loads, what any earlier code could have set.
    pub fn reads_environment(&self) -> bool {
        let is_at_load = |name: &Name| {
            self.statements()
                .any(|it| it.nature > Nature::Constant && it.range.contains(name.range))
        };
        self.globals().any(|it| ENVIRONMENT.contains(&&*it.text) && is_at_load(it))
    }

    /// Whether `earlier`, which stays, may prepare something for it.
    fn may_depend_on(&self, earlier: &Statement) -> bool {
        let is_shared_module = |name: &Name| {
            earlier.range.contains(name.range)
                && self.source.binding(&name.text).is_some_and(|it| is_relative(&it.0.specifier))
                && self.needed().any(|it| it.text == name.text)
        };
        let loads = ["require(", "dotenv"]
            .iter()
            .any(|it| earlier.range.of(&self.source.text).contains(it));
        earlier.kind == StatementKind::Other
            || self.reads_environment()
            || self.nature() == Nature::Acts && (loads || self.uses().any(is_shared_module))
    }

    pub fn check_conventions(
        &self,
        symbol: &Atom,
        is_for_a_framework: bool,
    ) -> Result<(), MoveSymbolError> {
        if is_for_a_framework
            && self.source.is_exported(symbol)
            && READ_IN_PLACE.split(' ').any(|it| it == &**symbol)
        {
            return Err(MoveSymbolError::ReadInPlace { name: symbol.to_string() });
        }
        let crossing = self
            .needed()
            .chain(self.wanted_back())
            .filter(|it| it.role != Role::Type)
            .map(|it| &it.text);
        let mut private = crossing
            .chain([symbol])
            .filter(|it| !self.source.is_exported(it) && self.source.binding(it).is_none());
        match private
            .find(|it| !self.is_only_a_type(it))
            .filter(|_| directives(self.source).any(|it| it.contains("use server")))
        {
            Some(name) => Err(MoveSymbolError::ServerAction { name: name.to_string() }),
            None => Ok(()),
        }
    }

    /// Its uses of what stays: imports, and the source's own symbols.
    pub fn needed(&self) -> impl Iterator<Item = &'a Name> {
        let has_jsx = self.has_jsx();
        // Only the first JSX of each scope is noted.
        self.uses().filter(move |it| {
            (self.has(it.range) || it.form == Form::Factory && has_jsx)
                && !self.names.contains(&it.text)
        })
    }

    /// The uses of it by code that stays.
    pub fn wanted_back(&self) -> impl Iterator<Item = &'a Name> {
        let is_export = |name: &Name| {
            self.source.exports.iter().any(|it| {
                it.local.as_ref() == Some(&name.text) && it.statement.contains(name.range) && {
                    self.source
                        .statements
                        .iter()
                        .any(|all| all.range == it.statement && all.kind == StatementKind::Listing)
                }
            })
        };
        self.uses().filter(move |it| {
            self.names.contains(&it.text) && !self.has(it.range) && !is_export(it)
        })
    }

    pub fn is_only_a_type(&self, name: &Atom) -> bool {
        let scopes = &self.source.index.scopes;
        scopes
            .declared_in(ScopeId::TOP, name)
            .iter()
            .all(|it| !scopes[*it].kind.meaning().meets(Meaning::VALUE))
    }

    pub fn nature(&self) -> Nature {
        self.statements().map(|it| it.nature).max().unwrap_or(Nature::Constant)
    }

    pub fn globals(&self) -> impl Iterator<Item = &'a Name> {
        self.source.index.names.iter().filter(|it| {
            it.is_lexical() && it.symbol().is_none() && it.role != Role::Doc && self.has(it.range)
        })
    }

    pub fn check(&self, to: &RelPath) -> Result<(), MoveSymbolError> {
        let source = self.source;
        let place = |offset| Place {
            file: source.path.clone(),
            position: Lines::new(&source.text).position(offset),
        };
        if let Some(name) =
            self.needed().chain(self.wanted_back()).find(|it| it.role == Role::Write)
        {
            return Err(MoveSymbolError::Assigned {
                name: name.text.to_string(),
                place: place(name.range.start),
            });
        }
        let stays_in_folder = source.path.parent() == to.parent();
        let is_of_its_file = |it: &&Name| match &*it.text {
            "module" | "exports" | "__filename" | "eval" => true,
            "__dirname" => !stays_in_folder,
            name => {
                is_component(&source.path)
                    && (name.starts_with("define")
                        || name == "withDefaults"
                        || name == "Astro"
                        || is_rune(name))
            }
        };
        let global =
            self.globals().find(is_of_its_file).map(|it| (it.text.to_string(), it.range.start));
        let computed = source
            .index
            .computed_loads
            .iter()
            .find(|it| !stays_in_folder && self.has(it.1))
            .map(|it| ("path".to_owned(), it.1.start));
        let meta = self.statements().find_map(|statement| {
            let mut found = statement
                .range
                .of(&source.text)
                .match_indices("import.meta")
                .map(|it| statement.range.start as usize + it.0);
            let is_local = |at: &usize| {
                let is = |key| source.text[*at..].starts_with(key);
                !(is("import.meta.env") || stays_in_folder && is("import.meta.dirname"))
            };
            found.find(is_local).map(|at| ("import.meta".to_owned(), at as u32))
        });
        if let Some((name, offset)) = global.or(computed).or(meta) {
            return Err(MoveSymbolError::OfItsFile { name, place: place(offset) });
        }
        // In its new file it runs before all of the source, or once for all instances of a component.
        let last_active = self.statements().filter(|it| it.nature > Nature::Constant).last();
        let is_earlier_act = |it: &&Statement| {
            it.kind != StatementKind::Import
                && it.nature == Nature::Acts
                && last_active.is_some_and(|last| it.range.start < last.range.start)
                && !self.has(it.range)
                && self.may_depend_on(it)
        };
        match source.statements.iter().find(is_earlier_act) {
            Some(statement) => Err(MoveSymbolError::Order { place: place(statement.range.start) }),
            None => match self.statements().find(|it| {
                is_component(&source.path)
                    && (it.nature == Nature::Acts || it.range.of(&source.text).starts_with("let "))
            }) {
                Some(state) => Err(MoveSymbolError::OfItsFile {
                    name: "state".into(),
                    place: place(state.range.start),
                }),
                None => Ok(()),
            },
        }
    }
}
