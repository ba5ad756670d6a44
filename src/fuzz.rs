//! What must hold for any bytes. `tests/fuzz` searches for exceptions with libFuzzer, and the inputs
//! in `testdata/fuzz` are its seeds and what it has found.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regraft_base::edit::{ChangeSet, FileChange, RelPath};
use regraft_base::patch::{Diff, Patch};
use regraft_base::progress::Progress;
use regraft_base::workspace::Location;
use regraft_logs::{self as logs, Scope};
use regraft_refactor::esm::{self, MigrationError};
use regraft_server::engine::{Engine, Outcome, Work};
use tempfile::TempDir;

type Target = fn(&[u8]);
const TARGETS: [(&str, Target); 3] = [("patch", patch), ("logs", logs), ("migrate", migrate)];

/// An input has several parts, between lines of `===`.
fn parts<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    const SEPARATOR: &[u8] = b"\n===\n";
    let mut rest = input;
    std::array::from_fn(|_| {
        let end = memchr::memmem::find(rest, SEPARATOR).unwrap_or(rest.len());
        let part = &rest[..end];
        rest = rest.get(end + SEPARATOR.len()..).unwrap_or_default();
        part
    })
}

/// Any patch is parsed and applied with no panic, and one of ours gives back its text.
fn patch(input: &[u8]) {
    let [first, second] = parts(input);
    for file in Patch::parse(first).iter().flat_map(|patch| &patch.files) {
        let _ = file.apply(second);
    }
    let [before, after] = [first, second].map(|bytes| String::from_utf8_lossy(bytes).into());
    let path = RelPath::root().child("a");
    let change =
        FileChange::Edit { from: path.clone(), to: path, before, after, executable: false };
    if let FileChange::Edit { before, after, .. } = &change
        && before != after
    {
        let diff = Diff::new(&ChangeSet::new(vec![change.clone()]), &RelPath::root());
        let parsed = Patch::parse(diff.text().as_bytes()).unwrap();
        assert_eq!(parsed.files[0].apply(before.as_bytes()).unwrap(), after.as_bytes());
    }
}

fn engine() -> (TempDir, Engine) {
    let folder = TempDir::new().unwrap();
    let engine = Engine::caching(Location::find(folder.path()).unwrap()).unwrap();
    (folder, engine.with_logs(Scope::Confined(Vec::new())))
}

/// Any answer fits, and is fit to print.
fn logs(input: &[u8]) {
    static SCENE: LazyLock<(TempDir, Engine)> = LazyLock::new(engine);
    let (folder, engine) = &*SCENE;
    let [query, log, since, cursor] = parts(input);
    fs::write(folder.path().join("a.log"), log).unwrap();
    fs::write(folder.path().join("a.js"), "\n\n\n").unwrap();
    let [query, since, cursor] =
        [query, since, cursor].map(|it| String::from_utf8_lossy(it).into_owned());
    let options =
        logs::Options { query, since: Some(since), cursor: Some(cursor), ..Default::default() };
    if let Ok(Outcome::Logs(answer)) =
        engine.run(&Work::LogSearch(options), None, &Progress::default())
    {
        assert!(answer.text.len() <= logs::MAX_TEXT_BYTES, "{}", answer.text);
        assert!(
            !answer.text.contains(|it: char| it.is_control() && !"\n\t".contains(it)),
            "{:?}",
            answer.text
        );
    }
}

/// Any project is migrated, or refused for its manifest.
fn migrate(input: &[u8]) {
    static SCENE: LazyLock<(TempDir, Engine)> = LazyLock::new(engine);
    let (folder, engine) = &*SCENE;
    for (name, text) in ["a.js", "b.js", "c.ts", "package.json"].into_iter().zip(parts::<4>(input))
    {
        let is_left_out = name == "package.json" && text.is_empty();
        fs::write(folder.path().join(name), if is_left_out { b"{}" } else { text }).unwrap();
    }
    match engine.run(&Work::refactoring(esm::Options::default()), None, &Progress::default()) {
        Ok(_) => {}
        Err(error) if matches!(error.downcast(), Some(MigrationError::BrokenManifest { .. })) => {}
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn every_kept_input_passes() {
    for (name, target) in TARGETS {
        for entry in Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("testdata/fuzz")
            .join(name)
            .read_dir()
            .unwrap()
        {
            let file = entry.unwrap().path();
            println!("{}", file.display());
            target(&fs::read(file).unwrap());
        }
    }
}

/// `FUZZ` has the target's name, and then libFuzzer's arguments, one to a line.
#[cfg(fuzzing)]
#[test]
fn search() {
    use std::ffi::{CString, c_char, c_int};
    use std::sync::OnceLock;

    unsafe extern "C" {
        fn LLVMFuzzerRunDriver(
            count: *mut c_int,
            arguments: *mut *const *const c_char,
            run: extern "C" fn(*const u8, usize) -> c_int,
        ) -> c_int;
    }
    static TARGET: OnceLock<Target> = OnceLock::new();
    /// A panic cannot leave this function, so it ends the process, and libFuzzer saves the input.
    extern "C" fn run(start: *const u8, length: usize) -> c_int {
        // SAFETY: libFuzzer passes a buffer of that length.
        TARGET.wait()(unsafe { std::slice::from_raw_parts(start, length) });
        0
    }

    let words = std::env::var("FUZZ").unwrap();
    TARGET.get_or_init(|| {
        TARGETS.iter().find(|(name, _)| words.lines().next() == Some(name)).expect("a target").1
    });
    let words: Vec<_> = words.lines().map(|word| CString::new(word).unwrap()).collect();
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: the arguments outlive the call.
    assert_eq!(
        unsafe { LLVMFuzzerRunDriver(&mut (pointers.len() as c_int), &mut pointers.as_ptr(), run) },
        0
    );
}
