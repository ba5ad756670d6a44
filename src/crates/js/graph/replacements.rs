//! The packages and builtins that the project replaces, in part or as a whole.
//!
//! ```ts
//! sinon.stub(os, 'hostname');                             // one export
//! jest.mock('fs-extra', () => ({ __esModule: true }));    // all of it, and not as it is shaped
//! ```

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Module, Target};
use crate::facts::{Site, SiteKind};

/// The `a` of `stub(object, 'a')` or `object.a = stub`.
static KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"[\w)]\s*,\s*['"`](\w+)['"`]|\.(\w+)\s*=[^=>]"#));
static WHOLE_STUB: LazyLock<Regex> = LazyLock::new(|| pattern(r"\.(?:stub|spy|mock)\(\w+\)"));
static VITEST_MOCK: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\bvi\.(?:mock|doMock)\(\s*(?:import\()?['"]([^'"]+)['"]\)?(,?)"#));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Exports that are replaced on the object that `require` gives, by the module's name.
#[derive(Default)]
pub struct Stubs {
    keys: FxHashMap<String, FxHashSet<String>>,
    wholly: FxHashSet<String>,
}

impl Stubs {
    /// Every key that the file sets on anything counts for every module that it changes.
    pub fn add_those_of(&mut self, module: &Module, is_test: bool) {
        let text = &*module.text.content;
        for (site, name) in foreign_sites(module) {
            let usage = &site.usage;
            let imported = site.import().into_iter().flat_map(|it| &it.names).map(|it| &it.name);
            let has_promises =
                is_test && usage.names.iter().chain(imported).any(|it| it == "promises");
            let is_changed = usage.written || usage.may_be_stubbed;
            if !(is_changed || has_promises || (is_test && usage.escapes)) {
                continue;
            }
            let found = KEY.captures_iter(text).filter_map(|it| it.get(1).or(it.get(2)));
            let keys: FxHashSet<_> = found.map(|it| it.as_str().to_owned()).collect();
            let has_unknown_key =
                usage.written && !usage.names.iter().any(|it| keys.contains(&**it));
            if has_unknown_key || (usage.escapes && WHOLE_STUB.is_match(text)) {
                self.add_all_of(name);
            }
            if has_promises && name == "fs" {
                self.keys.entry("fs/promises".into()).or_default().extend(keys.clone());
            }
            if is_changed {
                self.keys.entry(name.to_owned()).or_default().extend(keys);
            }
        }
    }

    pub fn add_all_of(&mut self, name: &str) {
        self.wholly.insert(name.to_owned());
    }

    pub fn has(&self, specifier: &str, key: &str) -> bool {
        let name = without_prefix(specifier);
        self.wholly.contains(name) || self.keys.get(name).is_some_and(|keys| keys.contains(key))
    }
}

/// What stands in for a module in some test.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mock {
    /// Its default import may not be all of it.
    pub sets_flag: bool,
    /// `require` gets around it.
    pub is_for_imports: bool,
}

#[derive(Default)]
pub struct Mocks(FxHashMap<String, Mock>);

impl Mocks {
    pub fn add_those_of(&mut self, module: &Module) {
        let text = &*module.text.content;
        for (site, name) in foreign_sites(module) {
            if let SiteKind::Mock(call) = &site.kind {
                let factory = call.factory.as_ref().map_or("", |it| it.range.of(text));
                self.entry(name).sets_flag |= factory.contains("__esModule");
            }
        }
        if module.facts.uses_global("vi") || foreign_sites(module).any(|(_, it)| it == "vitest") {
            for found in VITEST_MOCK.captures_iter(text) {
                let (_, [name, comma]) = found.extract();
                let mock = self.entry(name);
                mock.is_for_imports = true;
                mock.sets_flag |= !comma.is_empty();
            }
        }
        let manual = module.path.as_str().rsplit_once("__mocks__/");
        if let Some((name, _)) = manual.and_then(|(_, inner)| inner.rsplit_once('.')) {
            let exports = &module.facts.exports;
            self.entry(name).sets_flag |=
                !exports.declared.is_empty() || text.contains("__esModule");
        }
    }

    fn entry(&mut self, specifier: &str) -> &mut Mock {
        self.0.entry(without_prefix(specifier).to_owned()).or_default()
    }

    pub fn of(&self, specifier: &str) -> Option<Mock> {
        self.0.get(without_prefix(specifier)).copied()
    }
}

fn without_prefix(specifier: &str) -> &str {
    specifier.trim_start_matches("node:")
}

fn foreign_sites(module: &Module) -> impl Iterator<Item = (&Site, &str)> {
    let sites =
        module.sites().filter(|(.., it)| matches!(it, Target::Builtin(_) | Target::Foreign(_)));
    sites.filter_map(|(_, site, _)| Some((site, without_prefix(site.specifier.fixed()?))))
}
