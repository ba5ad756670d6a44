//! The places where a file names another module. A *site* is one `require`, `import` or the like.

use regraft_base::edit::Range;
use swc_atoms::Atom;
use thin_vec::ThinVec;

use super::{RoutineId, SymbolId};
use crate::recognize::loaders::Loader;

oxc_index::define_index_type! {
    /// A place where one file names a module.
    pub struct SiteId = u32;
}

#[derive(Clone, Debug)]
pub struct Site {
    pub kind: SiteKind,
    /// The function that is called, unless the site is an `import` or `export`.
    pub loader: Option<&'static Loader>,
    /// The call, or the whole declaration.
    pub range: Range,
    pub specifier: Specifier,
    /// The expression that gives the specifier.
    pub argument: Range,
    pub routine: RoutineId,
    /// It may be skipped even though its routine runs.
    pub conditional: bool,
    pub in_try: bool,
    pub in_loop: bool,
    /// `await` would be legal here, in a module.
    pub can_await: bool,
    /// Its statement starts with it, so `(await import(...))` in its place could join the line
    /// before.
    pub starts_statement: bool,
    /// For `(require('./db').get)`, the range inside the parentheses and the range with them.
    pub parentheses: Option<Box<(Range, Range)>>,
    /// `require('x').name`, with the range of that whole expression.
    pub member: Option<Box<Member>>,
    pub form: Form,
    pub usage: Usage,
}

impl Site {
    /// A site that is sure to run while its file loads, inside a larger expression.
    pub fn new(kind: SiteKind, range: Range, specifier: Specifier, argument: Range) -> Self {
        Self {
            kind,
            loader: None,
            range,
            specifier,
            argument,
            routine: super::LOAD,
            conditional: false,
            in_try: false,
            in_loop: false,
            can_await: false,
            starts_statement: false,
            parentheses: None,
            member: None,
            form: Form::Inline { hint: None, property: None, called: false },
            usage: Usage::default(),
        }
    }

    /// Its specifier is worked out from other values, as in `require(lib + '/db')`, and not written
    /// as a string.
    pub fn is_built(&self, text: &str) -> bool {
        let argument = self.argument.of(text);
        !argument.starts_with(['\'', '"'])
            || self.specifier.fixed().is_some_and(|value| argument.len() != value.len() + 2)
    }

    /// TypeScript drops an import of which no name is used as a value.
    pub fn is_needed_at_runtime(&self) -> bool {
        self.kind.loads()
            && self.import().is_none_or(|import| {
                import.is_bare()
                    || import.is_export
                    || import.all_names().any(|name| name.used_as_value)
            })
    }

    /// The declaration's names, for `import` and `export ... from`.
    pub fn import(&self) -> Option<&Import> {
        match &self.kind {
            SiteKind::Import(import) | SiteKind::ImportEquals(import) => Some(import),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Require,
    /// `require.resolve(...)`.
    Resolve,
    /// `import ... from` or `export ... from`.
    Import(Box<Import>),
    DynamicImport,
    /// `import('x')` in a type.
    TypeImport,
    /// TypeScript's `import x = require('x')`.
    ImportEquals(Box<Import>),
    /// A call to a `require` that `createRequire` made.
    CreatedRequire,
    CreatedResolve,
    /// One of the files that a [`super::FolderLoop`] requires. It has no text of its own.
    Listed,
    /// The call in `require('dotenv').config();`, with the file whose import would do the same.
    SetUp {
        package: SiteId,
        is_its_only_use: bool,
    },
    /// A call that needs its target to stay as it is: `proxyquire('./db', stubs)` goes through
    /// CommonJS's internals, and `vi.mock('./db', factory)` is written for the exports of today.
    Loader,
    /// A call of [`System::Registry`](crate::recognize::loaders::System::Registry), and of no other
    /// test runner.
    Mock(Box<MockCall>),
}

impl SiteKind {
    pub fn needs_require(&self) -> bool {
        matches!(self, Self::Require | Self::Resolve | Self::ImportEquals(_))
    }

    /// Its specifier is not the one that is written there.
    pub fn is_implied(&self) -> bool {
        matches!(self, Self::Listed | Self::SetUp { .. })
    }

    /// It runs its target, as opposed to only naming it.
    pub fn loads(&self) -> bool {
        match self {
            Self::Import(import) | Self::ImportEquals(import) => !import.type_only,
            Self::Mock(call) => call.method.starts_with("require"),
            Self::Resolve | Self::CreatedResolve | Self::TypeImport | Self::SetUp { .. } => false,
            Self::Require
            | Self::DynamicImport
            | Self::CreatedRequire
            | Self::Loader
            | Self::Listed => true,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Specifier {
    /// All of it is known. `path.join(__dirname, 'db')` is given as `./db`.
    Fixed(Box<str>),
    /// Only the start is known, and may be empty: `'./locales/' + name`.
    Computed { prefix: Box<str> },
}

impl Specifier {
    pub fn fixed(&self) -> Option<&str> {
        match self {
            Self::Fixed(text) => Some(text),
            Self::Computed { .. } => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: Atom,
    pub range: Range,
    /// It is called with the module as `this`.
    pub is_method_call: bool,
    /// It is assigned or deleted.
    pub is_written: bool,
}

/// How a `require` call is written.
#[derive(Clone, Debug)]
pub enum Form {
    /// `require('x');`, directly in a list of statements.
    Statement(Range),
    /// `const pattern = require('x')`, or `require('x').member`.
    Declarator { declaration: DeclarationId, index: u32, pattern: Pattern },
    /// Inside a larger expression.
    Inline {
        /// The variable or key that the expression is given to.
        hint: Option<Atom>,
        /// The property that the call, or its member, is the whole value of.
        property: Option<Range>,
        called: bool,
    },
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Name(SymbolId),
    /// `{ a, b: c }`: no default, rest or nesting.
    Names {
        range: Range,
        names: Box<[PatternName]>,
    },
}

impl Pattern {
    pub fn symbols(&self) -> Vec<SymbolId> {
        match self {
            Self::Name(symbol) => vec![*symbol],
            Self::Names { names, .. } => names.iter().map(|name| name.symbol).collect(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct PatternName {
    pub key: Atom,
    pub symbol: SymbolId,
    pub range: Range,
}

oxc_index::define_index_type! {
    /// An entry of [`super::Facts::declarations`].
    pub struct DeclarationId = u32;
}

/// A `var`, `let` or `const` statement that has a `require` among its declarators.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub statement: Range,
    pub declarators: Vec<Range>,
}

/// What the file does with the value that it gets from a site.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The properties that it reads: `db.get`.
    pub names: ThinVec<Atom>,
    /// Those among them that it calls as methods: `db.get()`.
    pub methods: ThinVec<Atom>,
    /// Those that it calls with no `this`, under [`super::MAIN`] for the value itself.
    pub plain_calls: ThinVec<Atom>,
    /// Those whose `.name` it reads, under [`super::MAIN`] for the value itself.
    pub function_names: ThinVec<Atom>,
    /// The properties that it assigns or deletes in sloppy mode.
    pub sloppy_writes: ThinVec<Atom>,
    /// It needs the value itself, and not only fixed properties.
    pub whole: bool,
    /// It calls, constructs or extends the value itself.
    pub called: bool,
    /// The value goes where it could be changed: `use(db)`.
    pub escapes: bool,
    /// A property of it is assigned or deleted: `db.get = stub`.
    pub written: bool,
    /// It is handed over with the name of a property, as to `stub(value, 'name')`.
    pub may_be_stubbed: bool,
    /// A variable of the site is read before the site has run.
    pub early: bool,
    /// The sites whose specifiers its variable helps to build, if it has no other use, as for
    /// `path` in `require(path.join(__dirname, 'db'))`.
    pub only_builds: ThinVec<SiteId>,
}

impl Usage {
    pub fn is_used(&self) -> bool {
        self.whole || !self.names.is_empty()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Import {
    pub type_only: bool,
    /// `export ... from`, or `export import`.
    pub is_export: bool,
    /// `export * from`.
    pub exports_all: bool,
    pub has_attributes: bool,
    pub default: Option<ImportedName>,
    pub namespace: Option<ImportedName>,
    pub names: Vec<ImportedName>,
}

impl Import {
    pub fn all_names(&self) -> impl Iterator<Item = &ImportedName> {
        self.default.iter().chain(&self.namespace).chain(&self.names)
    }

    /// `import 'x'`.
    pub fn is_bare(&self) -> bool {
        !self.is_export
            && self.default.is_none()
            && self.namespace.is_none()
            && self.names.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportedName {
    pub name: Atom,
    /// For a re-export, the name that it is exported under.
    pub local: Atom,
    pub range: Range,
    pub used_as_value: bool,
    pub used_as_type: bool,
    /// `None` for a re-export.
    pub symbol: Option<SymbolId>,
    /// Only noted in TypeScript.
    pub references: Vec<(Range, Position)>,
}

impl ImportedName {
    pub fn new(name: Atom, local: Atom, range: Range, used_as_type: bool) -> Self {
        let (used_as_value, symbol, references) = Default::default();
        Self { name, local, range, used_as_value, used_as_type, symbol, references }
    }

    /// As opposed to being re-exported.
    pub fn is_read(&self) -> bool {
        self.symbol.is_some() && self.used_as_value
    }

    /// Whether another expression can take its place at each of its references.
    pub fn can_be_replaced(&self) -> bool {
        !self.references.is_empty() && self.references.iter().all(|it| it.1 != Position::Export)
    }
}

/// Where an imported name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Value,
    /// `{ name }`
    Shorthand,
    /// In a type, after `typeof` or not.
    Type,
    /// `export { name }`, which may be a value or a type.
    Export,
}

/// `runner.method('./db', factory, options)`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MockCall {
    pub method: Atom,
    pub method_range: Range,
    /// Set if the call is a whole statement, in a list of statements.
    pub statement: Option<Range>,
    pub factory: Option<MockFactory>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MockFactory {
    pub range: Range,
    /// The keys of what it returns, if that is one object literal with no computed key.
    pub keys: Option<Vec<Atom>>,
    /// How many other objects that literal spreads.
    pub spreads: usize,
}

/// A string that may be the path of a file or folder, and is no specifier: `fork('./worker.js')`.
#[derive(Clone, Debug)]
pub struct Mention {
    pub range: Range,
    /// Relative to the file's folder if `anchored`. Otherwise it may be relative to that or to the
    /// package.
    pub path: String,
    /// It starts in the file's own folder: `__dirname + '/worker.js'`.
    pub anchored: bool,
    /// If not, `path` is only how it starts.
    pub complete: bool,
    pub purpose: Purpose,
}

/// What is done with the file that a mention names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Unknown,
    /// `readFile(path)`
    ReadAsText,
    /// `readdir(path)`
    Listed,
    /// `writeFile(path)`
    Written,
    /// Given to a child process or a worker.
    Run,
    /// Follows `-r` or `--require`.
    Preloaded,
}
