//! What converted code may be written with, where Node or another reader of the file may not know it.
//!
//! Each has a plainer form. A file stays CommonJS only if it would need one that is ruled out.

use std::collections::BTreeSet;

use regraft_base::edit::{Code, Level};

use super::target::Feature;

pub const NOT_ACCEPTED: Code = Code {
    name: "not-accepted",
    level: Level::Left,
    meaning: "As an ES module it would need something that one of the project's tools cannot \
              read, and there is no plainer form",
    next_step: "Upgrade the tool that the reason names, then migrate again.",
};

pub type Constructs = BTreeSet<Construct>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Construct {
    /// Without it, the file is read with `readFileSync`.
    JsonImport,
    /// The attribute as the second argument of TypeScript's `import()`.
    JsonImportCall,
    /// Without it, the call stays a `require`.
    JsonRead,
    /// Without it, `require` gives the namespace, or goes through a thin `.cjs` file.
    StringExportName,
    /// Without it, the call stays a `require`.
    TopLevelAwait,
    /// Without it, the call stays a `require`.
    DynamicImport,
    ImportMeta,
    /// Without it, `fileURLToPath(import.meta.url)`.
    MetaDirname,
    /// Without it, a small function compares paths.
    MetaMain,
    CreateRequire,
    /// Without it, a new import says `path`.
    NodePrefix,
    /// Without it, a loop over files goes on using `require`.
    AwaitInLoop,
    /// Without it, only a whole statement or the value of a variable is awaited.
    AwaitedMember,
    /// A default import that has the name of a named export, or whose properties do. Without it,
    /// `import * as`.
    AmbiguousDefault,
    /// Without it, an import and an export.
    DefaultReexport,
    /// Without it, the constant that stands for `__dirname` gets another name.
    UnderscoreName,
    /// A variable that has the name of one of a test runner's globals.
    RunnerVariable,
    /// A default import that is all of a CommonJS file's exports, though it sets `__esModule`.
    /// Without it, names are imported.
    NodeInterop,
    /// TypeScript's `import x = require()` in an ES module, which only tsc can compile. Without
    /// it, `createRequire`.
    ImportRequire,
    /// The same syntax for types alone, to which only a linter objects.
    TypeRequire,
}

impl Construct {
    /// Those that a proof tries to do without, the cheapest loss first. Their examples differ.
    pub const REPLACEABLE: &[Self] = &[
        Self::MetaDirname,
        Self::MetaMain,
        Self::JsonImport,
        Self::NodePrefix,
        Self::UnderscoreName,
        Self::DefaultReexport,
        Self::AmbiguousDefault,
        Self::AwaitedMember,
        Self::AwaitInLoop,
        Self::StringExportName,
        Self::TopLevelAwait,
    ];

    pub fn feature(self) -> Feature {
        match self {
            Self::JsonImport | Self::JsonImportCall => Feature::ImportAttributes,
            Self::StringExportName => Feature::StringExportNames,
            Self::TopLevelAwait => Feature::TopLevelAwait,
            Self::MetaDirname => Feature::MetaDirname,
            Self::MetaMain => Feature::MetaMain,
            _ => Feature::Modules,
        }
    }

    /// The one that it cannot be written without.
    pub fn basis(self) -> Option<Self> {
        match self {
            Self::MetaDirname | Self::MetaMain | Self::CreateRequire | Self::JsonRead => {
                Some(Self::ImportMeta)
            }
            Self::TopLevelAwait => Some(Self::DynamicImport),
            Self::JsonImportCall => Some(Self::JsonImport),
            Self::ImportRequire => Some(Self::TypeRequire),
            _ => None,
        }
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::JsonImport | Self::JsonImportCall => "with { type: 'json' }",
            Self::StringExportName => "export { x as 'module.exports' }",
            Self::TopLevelAwait => "await import()",
            Self::DynamicImport => "import()",
            Self::ImportMeta => "import.meta",
            Self::MetaDirname => "import.meta.dirname",
            Self::MetaMain => "import.meta.main",
            Self::CreateRequire => "createRequire",
            Self::NodePrefix => "node:",
            Self::AwaitInLoop => "for (const x of y) await import(x)",
            Self::AwaitedMember => "(await import(x)).default",
            Self::AmbiguousDefault => "import x from './x.js'",
            Self::DefaultReexport => "export { default } from",
            Self::UnderscoreName => "const __dirname",
            Self::RunnerVariable => "const { jest }",
            Self::JsonRead => "readFileSync",
            Self::NodeInterop => "import",
            Self::ImportRequire => "import x = require()",
            Self::TypeRequire => "import type x = require()",
        }
    }
}
