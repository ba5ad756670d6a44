//! What a build tool makes of the files that it reads.
//!
//! ```js
//! import.meta.url   // Rollup: the bundle's URL. webpack: a path on the build machine. esbuild: undefined
//! ```

#[derive(Clone, Copy, Debug)]
pub struct Reader {
    pub name: &'static str,
    pub syntax: Syntax,
    pub interop: Interop,
    pub meta: Meta,
    /// It puts the files together, so that a path beside a source leads nowhere.
    pub bundles: bool,
    /// It copies a file that is named by `new URL('./a.json', import.meta.url)`.
    pub copies_assets: bool,
    /// A `require` from `createRequire` works when the output runs.
    pub leaves_created_require: bool,
    pub json_attributes: bool,
    pub string_exports: bool,
    pub node_prefix: bool,
    /// It treats a `.cjs` or `.mjs` file as it does a `.js` one.
    pub any_extension: bool,
    /// It takes settings from the `package.json` that is nearest to a source, or copies that.
    pub minds_manifest: bool,
    /// What it writes depends on the options for modules in a tsconfig.
    pub minds_tsconfig: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Any,
    CommonJs,
    /// It copies, joins or shortens the text, so the output has the format of the input.
    Text,
    /// It may not find `a.ts` for `./a.js`, or may write something else under `"type": "module"`.
    Unknown,
}

/// What `import x from` gives for a CommonJS file that sets `__esModule`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interop {
    /// All of its exports, if the importer is an ES module to Node.
    Node,
    /// Its `default`.
    Babel,
    Unknown,
}

/// How much of `import.meta` works in the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meta {
    Nothing,
    Url,
}

impl Reader {
    pub(super) fn of_unknown(name: &'static str, is_understood: bool) -> Self {
        Self {
            syntax: if is_understood { Syntax::Any } else { Syntax::Unknown },
            ..Self::plain(name)
        }
    }

    /// All that can be expected of a tool that takes ES modules.
    pub const fn plain(name: &'static str) -> Self {
        Self {
            name,
            syntax: Syntax::Any,
            interop: Interop::Unknown,
            meta: Meta::Nothing,
            bundles: true,
            copies_assets: false,
            leaves_created_require: false,
            json_attributes: false,
            string_exports: false,
            node_prefix: false,
            any_extension: false,
            minds_manifest: false,
            minds_tsconfig: false,
        }
    }
}
