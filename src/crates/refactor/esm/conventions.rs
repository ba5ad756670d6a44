//! What a file's path says about it: test, fixture, sample or configuration.

use regraft_base::edit::RelPath;

const TEST_FOLDERS: &[&str] =
    &["test", "tests", "spec", "specs", "__tests__", "__mocks__", "test-d"];
const FIXTURE_FOLDERS: &[&str] =
    &["fixture", "fixtures", "__fixtures__", "testdata", "__testfixtures__"];
const EXPECTED_FOLDERS: &[&str] = &["__expected__", "__file_snapshots__"];
/// These only mean that among tests.
const EXPECTED_NAMES: &[&str] =
    &["baselines", "expected", "golden", "snap", "snapshot", "snapshots"];
const SAMPLE_FOLDERS: &[&str] = &[
    "example",
    "examples",
    "bench",
    "benchmark",
    "benchmarks",
    "demo",
    "docs",
    "perf",
    "sample",
    "samples",
];

pub fn has_folder(path: &str, names: &[&str]) -> bool {
    let mut folders = path.as_bytes().rsplit(|byte| *byte == b'/').skip(1);
    folders.any(|folder| names.iter().any(|name| name.as_bytes() == folder))
}

/// For a path relative to its package.
pub fn is_test(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let mut words = name.as_bytes().split(|byte| matches!(byte, b'.' | b'-' | b'_'));
    has_folder(path, TEST_FOLDERS) || words.any(|word| matches!(word, b"test" | b"tests" | b"spec"))
}

pub fn is_fixture(path: &RelPath) -> bool {
    has_folder(path.as_str(), FIXTURE_FOLDERS)
}

/// A test compares something with its text: `test/expected/a.js`, `test/a.expected.ts`.
pub fn is_expected_output(path: &RelPath) -> bool {
    let (path, name) = (path.as_str(), path.file_name());
    let is_marked = || name.rsplit('.').nth(1).is_some_and(|it| EXPECTED_NAMES.contains(&it));
    let is_test_itself = || name.contains(".test.") || name.contains(".spec.");
    has_folder(path, EXPECTED_FOLDERS)
        || (has_folder(path, TEST_FOLDERS)
            && ((has_folder(path, EXPECTED_NAMES) && !is_test_itself())
                || (is_marked() && name.matches('.').count() > 1)))
}

pub fn is_test_or_fixture(path: &RelPath) -> bool {
    has_folder(path.as_str(), TEST_FOLDERS) || is_fixture(path)
}

pub fn is_sample(path: &str) -> bool {
    has_folder(path, SAMPLE_FOLDERS)
}

/// For a path relative to its package.
pub fn is_for_development(path: &str) -> bool {
    let is_lone_sample =
        || path.strip_suffix(".js").is_some_and(|stem| SAMPLE_FOLDERS.contains(&stem));
    path.starts_with('.')
        || path.starts_with("scripts/")
        || is_test(path)
        || is_sample(path)
        || is_lone_sample()
        || is_config(path)
        || is_task_file(path)
}

/// For a path relative to its package.
pub fn is_config(path: &str) -> bool {
    !path.contains('/') && (path.contains(".config.") || path.contains(".conf."))
}

fn is_task_file(path: &str) -> bool {
    ["gulpfile.js", "gruntfile.js", "jakefile.js"].iter().any(|it| it.eq_ignore_ascii_case(path))
}
