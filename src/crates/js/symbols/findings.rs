//! The findings of references, rename and move.

use regraft_base::edit::{Code, Level};

pub const ALL: &[Code] = &[
    MODULE_ESCAPES,
    POSSIBLE_REFERENCE,
    DYNAMIC_SCOPE,
    PUBLIC_API,
    OUTSIDE_USERS,
    OUTSIDE_MEMBER,
    EXPORT_KEPT,
    LOCAL_ALIAS,
    TYPE_AND_VALUE,
    STALE_DOC,
    NAMED_ELSEWHERE,
    COMPUTED_PATH,
    LEAVES_PATTERN,
    ALIAS_LOST,
    CROSSES_PACKAGE,
    FORMAT_CHANGE,
    LEFT_BEHIND,
    MOVED_ALONG,
];

pub const MODULE_ESCAPES: Code = Code {
    name: "module-escapes",
    level: Level::Review,
    meaning: "The module is used as a whole, as in `Object.keys(module)`",
    next_step: "Check whether the code that receives it uses this name.",
};

pub const POSSIBLE_REFERENCE: Code = Code {
    name: "possible-reference",
    level: Level::Review,
    meaning: "A member or a global of the same name may be this symbol",
    next_step: "Check whether it is the same symbol.",
};

pub const DYNAMIC_SCOPE: Code = Code {
    name: "dynamic-scope",
    level: Level::Review,
    meaning: "`with` or `eval` can reach it",
    next_step: "Check what the name means there at run time.",
};

pub const PUBLIC_API: Code = Code {
    name: "public-api",
    level: Level::Review,
    meaning: "The users of a published package will see the change",
    next_step: "Release this as a major version, or keep the old name or path as an alias.",
};

pub const OUTSIDE_USERS: Code = Code {
    name: "outside-users",
    level: Level::Review,
    meaning: "Nothing in the project imports the module, so a tool or a framework may read the old \
              name",
    next_step: "Check that no tool, framework or page reads the export by its name.",
};

pub const OUTSIDE_MEMBER: Code = Code {
    name: "outside-member",
    level: Level::Review,
    meaning: "A renamed member has a decorator, or is never set or never read, so stored data or other \
              code may have its old name",
    next_step: "Check that no JSON, database or library goes by the old name.",
};

pub const EXPORT_KEPT: Code = Code {
    name: "export-kept",
    level: Level::Left,
    meaning: "The symbol is renamed, and its export is not",
    next_step: "Rename the export and its uses by hand, or leave it.",
};

pub const LOCAL_ALIAS: Code = Code {
    name: "local-alias",
    level: Level::Note,
    meaning: "The import is not the project's own, so it got an alias",
    next_step: "Nothing, unless the import should have resolved to the project's own code.",
};

pub const TYPE_AND_VALUE: Code = Code {
    name: "type-and-value",
    level: Level::Note,
    meaning: "A type and a value of one name were renamed together",
    next_step: "Nothing: one import brings both.",
};

pub const STALE_DOC: Code = Code {
    name: "stale-doc",
    level: Level::Note,
    meaning: "Markdown, or a JSDoc link that is not in scope, mentions it",
    next_step: "Update the text if it means this symbol or file.",
};

pub const NAMED_ELSEWHERE: Code = Code {
    name: "named-elsewhere",
    level: Level::Review,
    meaning: "A string, a script, a page, a stylesheet, a configuration file or a symbolic link \
              seems to name what moved, or HTML, MDX, YAML, TOML or Terraform the symbol",
    next_step: "Update this line if it means what was moved or renamed.",
};

pub const COMPUTED_PATH: Code = Code {
    name: "computed-path",
    level: Level::Review,
    meaning: "A path that is built at run time, as from `process.cwd()`, may lead elsewhere now",
    next_step: "Check that it still finds what it should.",
};

pub const LEAVES_PATTERN: Code = Code {
    name: "leaves-pattern",
    level: Level::Review,
    meaning: "A file leaves `files`, `include` or a script's glob",
    next_step: "Extend the pattern, unless that is intended.",
};

pub const ALIAS_LOST: Code = Code {
    name: "alias-lost",
    level: Level::Review,
    meaning: "No alias leads to the new place, so the specifier became relative",
    next_step: "Add an alias for the new place, or keep the relative path.",
};

pub const CROSSES_PACKAGE: Code = Code {
    name: "crosses-package",
    level: Level::Review,
    meaning: "A relative specifier now leads into another package",
    next_step: "Export it from its package, and import it by that package's name.",
};

pub const FORMAT_CHANGE: Code = Code {
    name: "format-change",
    level: Level::Review,
    meaning: "TypeScript crosses a `\"type\"` boundary",
    next_step: "Check that the compiler's output still loads.",
};

pub const LEFT_BEHIND: Code = Code {
    name: "left-behind",
    level: Level::Review,
    meaning: "An ignored file in the folder, or the other half of a script and its `.d.ts`, stays",
    next_step: "Move it by hand if it belongs with the rest.",
};

pub const MOVED_ALONG: Code = Code {
    name: "moved-along",
    level: Level::Note,
    meaning: "Declarations, a mock or a snapshot moved too",
    next_step: "Nothing: tools find it by its place.",
};
