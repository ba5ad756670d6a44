//! Picks names for new top-level variables that neither collide nor get shadowed.
//!
//! ```js
//! function load(path) { return require('path').join(path); }   // The import cannot be named `path`.
//! ```

use std::cell::OnceCell;

use regraft_base::edit::Range;
use regraft_js::facts::{Facts, SymbolId, SymbolKind};
use regraft_js::syntax::names::{capitalised, is_binding_name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::esm::tidy::{HouseStyle, spelled_out};

pub struct Scope<'a> {
    facts: &'a Facts,
    by_name: OnceCell<FxHashMap<&'a str, Namesakes>>,
    added: FxHashSet<String>,
    /// New names for variables whose own are reserved.
    pub renamed: FxHashMap<&'a str, String>,
    /// A linter objects to a name that an inner variable has too.
    avoids_shadows: bool,
    avoids_abbreviations: bool,
}

/// The file's variables of one name.
#[derive(Default)]
struct Namesakes {
    has_top_level: bool,
    /// By the start of their scopes, each with the furthest end of a scope up to it.
    inner: Vec<(SymbolId, u32)>,
}

impl<'a> Scope<'a> {
    pub fn new(facts: &'a Facts, house: &HouseStyle) -> Self {
        Self {
            facts,
            by_name: OnceCell::new(),
            added: FxHashSet::default(),
            renamed: FxHashMap::default(),
            avoids_shadows: house.rule("no-shadow").is_some(),
            avoids_abbreviations: house.rule("unicorn/prevent-abbreviations").is_some(),
        }
    }

    fn namesakes(&self, name: &str) -> Option<&Namesakes> {
        let by_name = self.by_name.get_or_init(|| {
            let mut symbols: Vec<_> = self.facts.symbols.iter_enumerated().collect();
            symbols.sort_by_key(|(_, symbol)| symbol.scope.start);
            let mut by_name: FxHashMap<_, Namesakes> = FxHashMap::default();
            for (id, symbol) in symbols {
                let Namesakes { has_top_level, inner } = by_name.entry(&*symbol.name).or_default();
                *has_top_level |= symbol.top_level;
                let furthest = inner.last().map_or(0, |(_, end)| *end).max(symbol.scope.end);
                inner.extend((!symbol.top_level).then_some((id, furthest)));
            }
            by_name
        });
        by_name.get(name)
    }

    pub fn name_of(&self, symbol: SymbolId) -> &str {
        let name = &*self.facts.symbol(symbol).name;
        self.renamed.get(name).map_or(name, String::as_str)
    }

    /// Whether `name` can be declared at the top level.
    pub fn is_free(&self, name: &str) -> bool {
        is_binding_name(name)
            && !matches!(
                name,
                "require"
                    | "module"
                    | "exports"
                    | "__dirname"
                    | "__filename"
                    | "globalThis"
                    | "process"
                    | "Object"
                    | "__proto__"
            )
            && !self.added.contains(name)
            && !self.facts.uses_global(name)
            && !self.namesakes(name).is_some_and(|it| it.has_top_level)
    }

    /// Whether an inner variable would hide a top-level `name` at one of `places`.
    pub fn is_hidden(&self, name: &str, places: &[Range], except: Option<SymbolId>) -> bool {
        let Some(Namesakes { inner, .. }) = self.namesakes(name) else { return false };
        let scope = |id: SymbolId| self.facts.symbol(id).scope;
        places.iter().any(|place| {
            let begun = &inner[..inner.partition_point(|(id, _)| scope(*id).start <= place.start)];
            let mut open = begun.iter().rev().take_while(|(_, furthest)| *furthest >= place.end);
            open.any(|(id, _)| Some(*id) != except && scope(*id).contains(*place))
        })
    }

    /// The own name of a function expression is none.
    pub fn has_inner_variable(&self, name: &str) -> bool {
        let mut inner = self.namesakes(name).into_iter().flat_map(|it| &it.inner);
        inner.any(|(id, _)| self.facts.symbol(*id).kind != SymbolKind::Other)
    }

    pub fn is_unused(&self, name: &str) -> bool {
        self.is_free(name) && self.namesakes(name).is_none()
    }

    pub fn claim(&mut self, name: &str) {
        self.added.insert(name.to_owned());
    }

    /// The first of `candidates` that can be declared and then used at `places`, or the last with a number.
    pub fn fresh(&mut self, candidates: &[&str], places: &[Range]) -> String {
        self.first_that(candidates, |scope, name| {
            name != "async"
                && scope.is_free(name)
                && !scope.is_hidden(name, places, None)
                && !(scope.avoids_shadows && scope.has_inner_variable(name))
        })
    }

    /// Likewise, for a name that nothing in the file has.
    pub fn unique(&mut self, candidates: &[&str]) -> String {
        self.first_that(candidates, Self::is_unused)
    }

    fn first_that(&mut self, candidates: &[&str], fits: impl Fn(&Self, &str) -> bool) -> String {
        let spell = |name: &&str| {
            if self.avoids_abbreviations { spelled_out(name) } else { (*name).to_owned() }
        };
        let candidates: Vec<_> = candidates.iter().map(spell).collect();
        let last = candidates
            .last()
            .map(String::as_str)
            .filter(|last| is_binding_name(&format!("{last}2")))
            .unwrap_or("value");
        let numbered = (2..).map(|number| format!("{last}{number}"));
        let mut names = candidates.iter().cloned().chain(numbered);
        let name = names.find(|name| fits(self, name)).expect("the numbers never run out");
        self.claim(&name);
        name
    }
}

/// What a variable for the file at `path` would be called: its stem, or its folder's name for an index.
pub fn name_for_path(path: &str) -> String {
    let mut segments = path
        .trim_start_matches("node:")
        .rsplit('/')
        .filter(|segment| !matches!(*segment, "" | "." | ".."));
    let stem = |segment: &str| {
        let known = segment
            .rsplit_once('.')
            .filter(|(_, end)| ["js", "cjs", "mjs", "jsx", "json", "ts", "tsx"].contains(end));
        regraft_js::syntax::names::camel_case(known.map_or(segment, |(stem, _)| stem))
    };
    let (last, outer) = (segments.next().map(stem).unwrap_or_default(), segments.next().map(stem));
    match outer {
        Some(outer) if last == "index" => outer,
        Some(outer) if last.starts_with(|c: char| c.is_ascii_digit()) => outer + &last,
        _ if last == "package" => "packageJson".into(),
        _ if !is_binding_name(&last) => format!("the{}", capitalised(&last)),
        _ => last,
    }
}
