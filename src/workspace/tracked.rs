//! The files in git's index, which its ignore rules do not apply to.
//!
//! The index is read directly, since the engine starts no programs.

use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

/// Of an entry, before its hash: two times, device, inode, mode, owner, group and size.
const STAT_BYTES: usize = 40;
const HAS_MORE_FLAGS: u16 = 0x4000;
const NAME_LENGTH: u16 = 0x0fff;

/// The files and the folders that hold them. Empty if there is no index that can be read.
pub fn tracked_paths(repository: &Path) -> FxHashSet<PathBuf> {
    let index = read_regular(&git_folder(repository).join("index")).unwrap_or_default();
    // Only the repository's settings tell SHA-1 from SHA-256, but the wrong length does not parse.
    let names = [20, 32].into_iter().find_map(|hash_bytes| names_in(&index, hash_bytes));
    let mut paths = FxHashSet::default();
    for name in names.iter().flatten().filter_map(|name| str::from_utf8(name).ok()) {
        for path in Path::new(name).ancestors() {
            if !paths.insert(repository.join(path)) {
                break;
            }
        }
    }
    paths
}

/// In a linked worktree or a submodule, `.git` is a file that names it.
pub fn git_folder(repository: &Path) -> PathBuf {
    let own = repository.join(".git");
    linked_folder(&own, "gitdir:").map_or(own, |link| repository.join(link))
}

/// The path that follows `prefix` in one of git's small files.
pub fn linked_folder(file: &Path, prefix: &str) -> Option<PathBuf> {
    Some(str::from_utf8(&read_regular(file)?).ok()?.strip_prefix(prefix)?.trim().into())
}

/// Reading a FIFO would never end.
fn read_regular(file: &Path) -> Option<Vec<u8>> {
    file.is_file().then(|| fs::read(file).ok())?
}

fn names_in(index: &[u8], hash_bytes: usize) -> Option<Vec<Vec<u8>>> {
    let (version, rest) = index.strip_prefix(b"DIRC")?.split_first_chunk()?;
    let (count, mut rest) = rest.split_first_chunk()?;
    let shares_prefixes = u32::from_be_bytes(*version) == 4;
    let mut names: Vec<Vec<u8>> = Vec::new();
    for _ in 0..u32::from_be_bytes(*count) {
        let (flags, mut text) = rest.get(STAT_BYTES + hash_bytes..)?.split_first_chunk()?;
        let flags = u16::from_be_bytes(*flags);
        text = text.get(if flags & HAS_MORE_FLAGS == 0 { 0 } else { 2 }..)?;
        let mut name = Vec::new();
        if shares_prefixes {
            let previous = names.last().map_or(&[][..], Vec::as_slice);
            name.extend_from_slice(
                &previous[..previous.len().checked_sub(take_number(&mut text)?)?],
            );
        }
        let end = memchr::memchr(0, text)?;
        name.extend_from_slice(&text[..end]);
        if usize::from(flags & NAME_LENGTH) != name.len().min(NAME_LENGTH.into()) {
            return None;
        }
        let length = rest.len() - text.len() + end + 1;
        rest = rest.get(if shares_prefixes { length } else { length.next_multiple_of(8) }..)?;
        names.push(name);
    }
    Some(names)
}

/// Seven bits a byte, the highest first, with one added for each byte but the last.
fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    let mut number = 0_usize;
    loop {
        let byte = *bytes.split_off_first()?;
        number |= usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?.checked_mul(0x80)?;
    }
}
