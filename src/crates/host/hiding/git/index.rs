//! An index by which a hidden file does not count as changed.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::{call, run};

/// A copy of `index` that has git take `files` to be as it has them.
pub fn blind_to<'a>(
    files: impl Iterator<Item = &'a Path>,
    checkout: &Path,
    index: &Path,
    store: &Path,
) -> io::Result<Vec<u8>> {
    let folder = tempfile::tempdir_in(store)?;
    let copy = folder.path().join("index");
    fs::copy(index, &copy)?;
    // git trusts what an index says of a file only if the index is the newer of the two.
    File::open(&copy)?.set_modified(index.metadata()?.modified()?)?;
    let names: Vec<_> =
        files.flat_map(|file| [file.as_os_str().as_encoded_bytes(), b"\0"]).collect();
    let mut git = call(checkout, &["update-index", "--assume-unchanged", "-z", "--stdin"]);
    run(git.env("GIT_INDEX_FILE", &copy), &names.concat())?;
    fs::read(copy)
}
