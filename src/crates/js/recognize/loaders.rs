//! The one table of functions that take a specifier, such as `require`, `jest.mock` and `rewire`.
//!
//! To teach regraft a loader, add a row to [`LOADERS`]. A move then updates its specifier, a rename
//! follows the exports that it gives, and the migration treats it as its [`System`] says.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::project::Rules;

#[derive(Debug, PartialEq, Eq)]
pub struct Loader {
    callee: Callee,
    pub system: System,
    pub action: Action,
    /// What it drops from `require.cache`, so that a later `require` runs it again.
    pub reloads: Option<Reload>,
    /// The runner moves the call above the imports, so that it mocks for the whole test file.
    pub is_hoisted: bool,
}

/// How a call to a loader is written.
#[derive(Debug, PartialEq, Eq)]
enum Callee {
    /// `name(...)`
    Function(&'static str),
    /// `object.name(...)`, for any of the objects and any of the names.
    Method(&'static [&'static str], &'static [&'static str]),
    /// `anything.name('./x')`. The name alone says little, so the path has to be relative.
    MethodOfAnything(&'static [&'static str]),
    /// What the package exports, under any name and after any set-up, as in
    /// `require('proxyquire').noCallThru().load(...)`. The second field is the name that it usually
    /// has, which counts where its import is out of sight.
    Package(&'static str, Option<&'static str>),
}

/// Who finds and runs the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum System {
    /// Node's own `require`.
    Node,
    /// A package that reaches into the internals of `require`, and so cannot load an ES module.
    Library,
    /// tap, which does the same for a method of the test's parameter: `t.mock('./db', stubs)`.
    Tap,
    /// Jest's registry of CommonJS modules. These are the only mocks that the migration rewrites.
    Registry,
    /// Vitest, which serves both formats to `import`.
    Vitest,
    /// Node's loader of ES modules, or a hook into it.
    EsModules,
    /// webpack or Vite, at build time.
    Bundler,
}

/// What a call does with the module that its first argument names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Gives its exports: `require('./db')`.
    Require,
    /// Gives a promise of them: `vi.importActual('./db')`.
    Import,
    /// Gives them, with stubs for what it loads: `proxyquire('./db', { './pool': stub })`.
    Stubbing {
        /// The keys are relative to the calling file, and not to the loaded one.
        keys_are_the_callers: bool,
    },
    /// Replaces it with what a factory returns: `jest.mock('./db', () => ({ get }))`.
    Mock,
    /// Finds it, and gives nothing whose members are known: `require.resolve('./db')`.
    Resolve,
    /// Loads from a folder: `require.context('./icons')`.
    Folder,
    /// Loads what a pattern matches: `import.meta.glob('./icons/*.js')`.
    Glob,
    /// Names no module, and changes how later ones load: `jest.resetModules()`.
    Configure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reload {
    /// The file that is named.
    File,
    /// That file and all that it requires.
    Tree,
}

pub const REQUIRE: Loader = row(Callee::Function("require"), System::Node, Action::Require);
pub const RESOLVE: Loader =
    row(Callee::Method(&["require"], &["resolve"]), System::Node, Action::Resolve);

/// The first row that fits a call counts.
#[rustfmt::skip]
static LOADERS: &[Loader] = {
    use Action::*;
    use Callee::*;
    use System::*;
    const JEST: &[&str] = &["jest"];
    const VITEST: &[&str] = &["vi", "vitest"];
    const OWN_KEYS: Action = Stubbing { keys_are_the_callers: false };
    const CALLERS_KEYS: Action = Stubbing { keys_are_the_callers: true };
    &[
        REQUIRE,
        RESOLVE,
        row(Method(&["module"], &["require"]), Node, Require),

        row(Package("clear-module", Some("clearModule")), Library, Resolve).reloading(Reload::Tree),
        row(Package("decache", Some("decache")), Library, Resolve).reloading(Reload::Tree),
        row(Package("import-fresh", Some("importFresh")), Library, Require).reloading(Reload::File),
        row(Package("require-uncached", Some("requireUncached")), Library, Require).reloading(Reload::File),
        row(Package("mock-require", None), Library, Resolve),
        row(Package("proxyquire", Some("proxyquire")), Library, OWN_KEYS),
        row(Method(&["proxyquire"], &["load"]), Library, OWN_KEYS),
        row(Package("require-inject", Some("requireInject")), Library, CALLERS_KEYS),
        row(Package("rewire", Some("rewire")), Library, Require),
        row(Package("sandboxed-module", None), Library, Resolve),

        row(Method(JEST, &["requireActual", "requireMock"]), Registry, Require),
        row(Method(JEST, &["createMockFromModule", "genMockFromModule"]), Registry, Require),
        row(Method(JEST, &["mock"]), Registry, Mock).hoisted(),
        row(Method(JEST, &["doMock"]), Registry, Mock),
        row(Method(JEST, &["unmock", "dontMock", "deepUnmock", "setMock"]), Registry, Resolve),
        row(Method(JEST, &["isolateModules", "resetModules"]), Registry, Configure),
        row(Method(JEST, &["enableAutomock", "disableAutomock"]), Registry, Configure),
        row(Method(JEST, &["unstable_mockModule"]), EsModules, Mock),

        row(Method(VITEST, &["importActual", "importMock"]), Vitest, Import),
        row(Method(VITEST, &["mock"]), Vitest, Mock).hoisted(),
        row(Method(VITEST, &["doMock"]), Vitest, Mock),
        row(Method(VITEST, &["unmock", "doUnmock"]), Vitest, Resolve),

        row(Method(&["t", "tap"], &["mock", "mockRequire"]), Tap, CALLERS_KEYS),
        row(MethodOfAnything(&["mock", "mockRequire"]), Tap, CALLERS_KEYS),

        row(Method(&["meta"], &["resolve"]), EsModules, Resolve),
        row(Method(&["mock"], &["module"]), EsModules, Mock),
        row(Function("esmock"), EsModules, Import),

        row(Method(&["require"], &["context"]), Bundler, Folder),
        row(Method(&["meta"], &["glob", "globEager"]), Bundler, Glob),
    ]
};

const fn row(callee: Callee, system: System, action: Action) -> Loader {
    Loader { callee, system, action, reloads: None, is_hoisted: false }
}

/// Every call in a project is looked up, and nearly all of them miss.
static BY_NAME: LazyLock<FxHashMap<&str, Vec<&Loader>>> = LazyLock::new(|| {
    let mut rows: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for loader in LOADERS {
        let names = match &loader.callee {
            Callee::Function(name) => std::slice::from_ref(name),
            Callee::Method(_, names) | Callee::MethodOfAnything(names) => names,
            Callee::Package(_, usual_name) => usual_name.as_slice(),
        };
        for name in names {
            rows.entry(*name).or_default().push(loader);
        }
    }
    rows
});

impl Loader {
    const fn reloading(self, reload: Reload) -> Self {
        Self { reloads: Some(reload), ..self }
    }

    const fn hoisted(self) -> Self {
        Self { is_hoisted: true, ..self }
    }

    /// The loader that the package of this name exports.
    pub fn of_package(name: &str) -> Option<&'static Self> {
        LOADERS.iter().find(|it| matches!(it.callee, Callee::Package(own, _) if own == name))
    }

    /// The rows for a function or method of this name, in the table's order.
    pub(super) fn named(name: &str) -> &'static [&'static Self] {
        BY_NAME.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether it is called on `object`, which is `""` for a plain function.
    pub(super) fn belongs_to(&self, object: &str) -> bool {
        match self.callee {
            Callee::Function(_) | Callee::Package(..) => object.is_empty(),
            Callee::Method(objects, _) => objects.contains(&object),
            Callee::MethodOfAnything(_) => false,
        }
    }

    pub(super) fn belongs_to_anything(&self) -> bool {
        matches!(self.callee, Callee::MethodOfAnything(_))
    }

    /// Whether another call can follow, as in `jest.mock('./a').mock('./b')`.
    pub(super) fn returns_its_object(&self) -> bool {
        self.system == System::Registry && self.action != Action::Require
    }

    /// How its specifier is resolved.
    pub fn rules(&self) -> Rules {
        match self.system {
            System::Node | System::Library | System::Tap | System::Registry => Rules::Require,
            System::Vitest | System::EsModules | System::Bundler => Rules::Import,
        }
    }
}

/// Whether a test runner defines this global, so that it cannot hold a module of the project.
pub fn is_runner_global(name: &str) -> bool {
    matches!(name, "expect" | "jest" | "vi")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::facts::SiteKind;
    use crate::facts::collect;
    use crate::recognize::calls::load_of;
    use crate::recognize::snippet::Snippet;

    fn row_of(code: &str) -> Option<(System, Action)> {
        let snippet = Snippet::new(code);
        let call = snippet.last().as_call().unwrap();
        let load = load_of(call.callee.as_expr()?, &call.args, &snippet.constants)?;
        Some((load.loader.system, load.loader.action))
    }

    /// What the migration makes of the call that names `./db`.
    fn site_of(code: &str) -> Option<SiteKind> {
        let mut sites = collect(code, Snippet::new(code).parsed).sites.into_iter();
        Some(sites.find(|site| site.specifier.fixed() == Some("./db"))?.kind)
    }

    #[test]
    fn no_row_is_hidden_by_an_earlier_one() {
        for loader in LOADERS {
            let calls = match loader.callee {
                Callee::Function(name) => vec![name.to_owned()],
                Callee::Method(objects, names) => objects
                    .iter()
                    .flat_map(|object| names.iter().map(move |name| format!("{object}.{name}")))
                    .collect(),
                Callee::MethodOfAnything(names) => {
                    names.iter().map(|name| format!("subtest.{name}")).collect()
                }
                Callee::Package(name, usual_name) => {
                    let inline = format!("require('{name}')");
                    usual_name.map(str::to_owned).into_iter().chain([inline]).collect()
                }
            };
            for callee in calls {
                let expected = Some((loader.system, loader.action));
                assert_eq!(row_of(&format!("{callee}('./db')")), expected, "{callee}");
            }
        }
    }

    #[test]
    fn three_runners_have_a_method_named_mock() {
        assert_eq!(row_of("jest.mock('./db')"), Some((System::Registry, Action::Mock)));
        assert_eq!(row_of("vi.mock('./db')"), Some((System::Vitest, Action::Mock)));
        let stubbing = Action::Stubbing { keys_are_the_callers: true };
        assert_eq!(row_of("t.mock('./db', {})"), Some((System::Tap, stubbing)));
    }

    #[test]
    fn mocks_can_be_chained() {
        let chained = row_of("jest.resetModules().mock('./a').unmock('./db')");
        assert_eq!(chained, Some((System::Registry, Action::Resolve)));
        assert_eq!(row_of("jest.requireActual('./a').unmock('./db')"), None);
    }

    #[test]
    fn only_mocks_of_commonjs_are_the_migrations_to_rewrite() {
        assert!(matches!(site_of("jest.mock('./db')"), Some(SiteKind::Mock(_))));
        assert!(matches!(site_of("jest.mock('./a').doMock('./db')"), Some(SiteKind::Mock(_))));
        assert_eq!(site_of("jest.unstable_mockModule('./db', () => ({}))"), None);
        assert_eq!(site_of("context.jest.mock('./db')"), Some(SiteKind::Loader));
    }

    #[test]
    fn a_hoisted_mock_that_the_migration_does_not_rewrite_holds_its_file() {
        assert_eq!(site_of("vi.mock('./db', () => ({}))"), Some(SiteKind::Loader));
        assert_eq!(site_of("vi.doMock('./db', () => ({}))"), None);
        assert_eq!(site_of("vi.importActual('./db')"), None);
    }

    #[test]
    fn mocks_of_es_modules_resolve_as_imports() {
        let rules = |name| Loader::named(name)[0].rules();
        assert_eq!(rules("unstable_mockModule"), Rules::Import);
        assert_eq!(rules("module"), Rules::Import);
        assert_eq!(rules("importActual"), Rules::Import);
        assert_eq!(rules("requireActual"), Rules::Require);
    }
}
