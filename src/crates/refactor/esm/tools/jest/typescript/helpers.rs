//! The small files that teach a compiler of Jest's what it lacks. Each is written only if a file needs it.
//!
//! ```js
//! ['ts-jest', { astTransformers: { before: ['<rootDir>/jest.import-meta.cjs'] } }]
//! ['babel-jest', { plugins: ['./babel.import-meta.cjs'] }]
//! ```

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Helper {
    pub name: &'static str,
    pub text: &'static str,
}

macro_rules! helper {
    ($name:literal) => {
        Helper { name: $name, text: include_str!(concat!("helpers/", $name)) }
    };
}

pub const TS_JEST_IMPORT_META: Helper = helper!("jest.import-meta.cjs");
pub const TS_JEST_EXTENSIONS: Helper = helper!("jest.extensions.cjs");
pub const BABEL_IMPORT_META: Helper = helper!("babel.import-meta.cjs");
pub const BABEL_COMMONJS: Helper = helper!("babel.commonjs.cjs");
