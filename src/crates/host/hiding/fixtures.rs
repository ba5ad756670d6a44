//! Tests and examples, whose committed keys and tokens are made up, and which break without them.

use std::path::Path;

use memchr::memmem;
use regraft_base::edit::RelPath;
use regraft_base::secrets::is_credential;

use super::values::masked_parts;
use super::{git, utf16};

/// Also with underscores around them, as in `__tests__`.
const FOLDERS: &str = "cypress e2e example examples fixture fixtures mocks snapshots spec specs \
    test test-data test-fixtures testdata tests";
/// As in `test.js`, `sign.test.js` and `app.e2e-spec.ts`.
const SCRIPT_MARKS: &[&str] =
    &["cy", "e2e", "e2e-spec", "fixture", "fixtures", "spec", "test", "tests"];
const SCRIPTS: &[&str] = &["cjs", "cts", "js", "jsx", "mjs", "mts", "ts", "tsx"];

pub fn is_fixture_path(path: &RelPath) -> bool {
    let is_listed = |folder: &str| {
        FOLDERS.split(' ').any(|it| it.eq_ignore_ascii_case(folder.trim_matches('_')))
    };
    let mark = path.file_name().rsplit('.').nth(1).unwrap_or_default();
    path.folder().split('/').any(is_listed)
        || (SCRIPTS.contains(&path.extension()) && SCRIPT_MARKS.contains(&mark))
}

/// Such as `node_modules/tunnel/test/keys/server.key`, which no project misses.
pub fn is_fixture_of_package(file: &Path) -> bool {
    let file = file.to_string_lossy();
    let inner = file.rsplit_once("node_modules/").and_then(|(_, inner)| RelPath::new(inner));
    inner.is_some_and(|it| is_fixture_path(&it))
}

/// Whether `file`, which is judged as `name` and starts with `bytes`, is a fixture with no secret
/// but those that HEAD has in it. A real key that was pasted into an example is not.
pub fn is_committed_fixture(file: &Path, name: &RelPath, bytes: &[u8]) -> bool {
    if !is_fixture_path(name) {
        return false;
    }
    let Some(committed) = committed_version(file) else { return false };
    if committed.starts_with(bytes) {
        return true;
    }
    let (committed, bytes) = (utf16::decoded(&committed), utf16::decoded(bytes));
    let is_committed = |part: &[u8]| memmem::find(&committed, part.trim_ascii()).is_some();
    if is_credential(name) {
        return bytes.split(|byte| *byte == b'\n').all(is_committed);
    }
    let text = String::from_utf8_lossy(&bytes);
    masked_parts(name, &text).into_iter().flat_map(str::lines).map(str::as_bytes).all(is_committed)
}

/// `None` too if only a folder above its checkout is called `test`.
fn committed_version(file: &Path) -> Option<Vec<u8>> {
    let checkout = file.ancestors().find(|it| it.join(".git").exists())?;
    let path = RelPath::new(file.strip_prefix(checkout).ok()?.to_str()?).filter(is_fixture_path)?;
    git::committed(checkout, &path).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_fixtures_from_settings() {
        let check = |text| is_fixture_path(&RelPath::new(text).unwrap());
        for path in
            "test/key.pem a/__fixtures__/b/.env examples/tls.key src/a.test.ts test.js".split(' ')
        {
            assert!(check(path), "{path}");
        }
        for path in
            ".env.test test.pem config/test.json latest/key.pem src/latest.js test".split(' ')
        {
            assert!(!check(path), "{path}");
        }
    }
}
