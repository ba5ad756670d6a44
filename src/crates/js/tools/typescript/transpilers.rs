//! The tools that compile each TypeScript file alone, and so cannot tell an imported type from a value.
//!
//! ```ts
//! export { Options } from './options';   // They keep this, and Node finds no such export.
//! ```

use crate::project::Manifest;
use crate::project::script::words;

const TRANSPILERS: &[&str] = &[
    "@babel/preset-typescript",
    "@swc-node/register",
    "@swc/cli",
    "@tapjs/tsx",
    "esbuild",
    "esno",
    "sucrase",
    "tap",
    "ts-node",
    "tsimp",
    "tsup",
    "tsx",
];

pub fn compiles_file_by_file(manifest: &Manifest) -> bool {
    let mut called = manifest.strings("scripts").into_iter().flat_map(words);
    TRANSPILERS.iter().any(|name| manifest.depends_on(name).is_some())
        || called.any(|word| TRANSPILERS.contains(&word.text))
}
