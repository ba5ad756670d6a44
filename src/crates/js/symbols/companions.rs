//! The files that belong to a script by where they lie: `a.d.ts` and `__mocks__/a.js` to `a.js`.

use regraft_base::edit::RelPath;

use crate::project::module_stem;
use crate::syntax::Language;

/// The extensions of JavaScript, and of the declarations that go with each.
const DECLARATIONS: [(&str, &str); 4] =
    [("js", "d.ts"), ("jsx", "d.ts"), ("mjs", "d.mts"), ("cjs", "d.cts")];
const MOCK_EXTENSIONS: [&str; 4] = ["js", "jsx", "ts", "tsx"];

/// `a.d.ts` for `a.js`, and `a.css.d.ts` for `a.css`.
pub fn declarations_of(path: &RelPath) -> Option<RelPath> {
    match DECLARATIONS.iter().find(|(script, _)| *script == path.extension()) {
        Some((_, declarations)) => Some(path.with_extension(declarations)),
        None if Language::of(path).is_some() || path.extension().is_empty() => None,
        None => Some(path.with_extension(&format!("{}.d.ts", path.extension()))),
    }
}

/// Where the declarations and the mock of `path` would be.
pub fn companions_of(path: &RelPath) -> Vec<RelPath> {
    let mock = path.parent().child("__mocks__").child(path.file_name());
    let others = MOCK_EXTENSIONS.iter().filter(|it| **it != path.extension());
    let mocks = others.map(|extension| mock.with_extension(extension));
    declarations_of(path).into_iter().chain([mock.clone()]).chain(mocks).collect()
}

/// The files that `path` could be a companion of.
pub fn original_of(path: &RelPath) -> Vec<RelPath> {
    let name = path.file_name();
    if path.stem().ends_with(".d") {
        let scripts = DECLARATIONS.iter().filter(|(_, declarations)| name.ends_with(declarations));
        let sibling = |script| path.parent().child(&format!("{}.{script}", module_stem(name)));
        return scripts.map(|(script, _)| sibling(script)).collect();
    }
    if !path.ancestors().next().is_some_and(|folder| folder.ends_with("__mocks__")) {
        return Vec::new();
    }
    let real = path.parent().parent().child(name);
    let others = MOCK_EXTENSIONS.map(|extension| real.with_extension(extension));
    [real].into_iter().chain(others).collect()
}
