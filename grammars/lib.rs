//! The tree-sitter grammars that regraft reads, each with its extensions and its outline queries.

pub mod javascript {
    pub use tree_sitter_javascript::LANGUAGE;
    pub const EXTENSIONS: &str = include_str!("javascript/extensions");
    pub const OUTLINE: &str = include_str!("javascript/outline.scm");
    pub const FIELDS: &str = include_str!("javascript/fields.scm");
}

pub mod typescript {
    pub use tree_sitter_typescript::LANGUAGE_TYPESCRIPT as LANGUAGE;
    pub const EXTENSIONS: &str = include_str!("typescript/extensions");
    /// What it adds to JavaScript's, for TSX too.
    pub const OUTLINE: &str = include_str!("typescript/outline.scm");
}

pub mod tsx {
    pub use tree_sitter_typescript::LANGUAGE_TSX as LANGUAGE;
    pub const EXTENSIONS: &str = include_str!("tsx/extensions");
}

/// These find the code in a component's markup.
pub mod components {
    pub use tree_sitter_astro_next::LANGUAGE as ASTRO;
    pub use tree_sitter_svelte_ng::LANGUAGE as SVELTE;
    pub use tree_sitter_vue_next::LANGUAGE as VUE;
}
