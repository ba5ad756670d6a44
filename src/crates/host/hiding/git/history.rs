//! Takes committed credential files out of the objects that a jail has, so that neither
//! `git show HEAD:.env` nor a look into the packs finds one.
//!
//! Each pack with such a blob is made anew without it. The blob's stand-in becomes a loose object
//! under the blob's own hash, which git does not verify when it shows or checks out a file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use regraft_base::edit::RelPath;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{call, records, run};
use crate::hiding::harmless::build;
use crate::hiding::survey::has_telling_name;
use crate::hiding::{Overrides, Survey, is_fixture_path, stand_in};
use crate::sandbox::{Entries, View};
use regraft_base::os::path_from_bytes;

/// What no jail has used for this long is removed from the store.
const KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);

pub struct History<'a> {
    checkout: &'a Path,
    /// It has a folder for each result that is slow to get, named by a hash of what went into it.
    cache: PathBuf,
}

#[derive(Default, Deserialize, Serialize)]
struct Searched {
    /// All that these commits lead to has been searched.
    tips: BTreeSet<String>,
    /// By hash: those that hold a secret, each with its path in the checkout.
    blobs: BTreeMap<String, String>,
}

impl<'a> History<'a> {
    pub fn new(checkout: &'a Path, store: &Path) -> io::Result<Self> {
        let cache = store.join("history");
        fs::create_dir_all(&cache)?;
        for entry in cache.read_dir()?.flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).map(|it| it.elapsed());
            if matches!(age, Ok(Ok(age)) if age > KEPT_FOR) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Ok(Self { checkout, cache })
    }

    /// For the folder `objects` and those in it. `hidden` has the files that are or were hidden.
    pub fn overrides(
        &self,
        hidden: &BTreeMap<PathBuf, RelPath>,
        objects: &Path,
        survey: &Survey,
    ) -> io::Result<Overrides> {
        let (stand_ins, mut blobs) = self.search(hidden)?;
        blobs.retain(|_, path| !survey.allowed().allows(&self.checkout.join(path)));
        if !blobs.is_empty() {
            self.fixtures(hidden).iter().for_each(|hash| drop(blobs.remove(hash)));
        }
        let mut overrides = Overrides::new();
        if blobs.is_empty() {
            return Ok(overrides);
        }
        let mut loose: BTreeMap<&str, Entries> = BTreeMap::new();
        for hash in blobs.keys() {
            let (folder, name) = hash.split_at(2);
            loose
                .entry(folder)
                .or_default()
                .insert(name.into(), View::Stored(stand_ins.join(hash)));
        }
        for (name, stand_ins) in loose {
            let mut entries = survey.entries_of(&objects.join(name));
            entries.extend(stand_ins);
            overrides
                .entry(objects.to_owned())
                .or_default()
                .insert(name.into(), Some(View::Folder(entries)));
        }
        let packs = self.packs(&objects.join("pack"), survey, &blobs.into_keys().collect())?;
        overrides
            .entry(objects.to_owned())
            .or_default()
            .insert("pack".into(), Some(View::Folder(packs)));
        Ok(overrides)
    }

    /// The hashes of those in HEAD. An older version may be why someone replaced it.
    fn fixtures(&self, hidden: &BTreeMap<PathBuf, RelPath>) -> Vec<String> {
        // There is no HEAD before the first commit.
        let listed = self.git(&["ls-tree", "-r", "-z", "HEAD"], "").unwrap_or_default();
        let hash_of_fixture = |record| {
            let (facts, path) = split_at(record, b'\t')?;
            let hash = str::from_utf8(facts).ok()?.rsplit(' ').next()?;
            let is_fixture = is_fixture_path(&RelPath::new(str::from_utf8(path).ok()?)?);
            (is_fixture && !hidden.contains_key(&path_from_bytes(path))).then(|| hash.to_owned())
        };
        records(&listed, 0).filter_map(hash_of_fixture).collect()
    }

    /// Returns a folder with a loose object for each of the blobs.
    fn search(
        &self,
        hidden: &BTreeMap<PathBuf, RelPath>,
    ) -> io::Result<(PathBuf, BTreeMap<String, String>)> {
        // A telling name is sought anyway, so a new `.env` need not start the search anew.
        let mut hidden = hidden.clone();
        hidden.retain(|path, name| *path != Path::new(name.as_str()) || !has_telling_name(name));
        let folder = self.place_for(&(build(), self.checkout, &hidden));
        fs::create_dir_all(&folder)?;
        let one_at_a_time = File::open(&folder)?;
        one_at_a_time.lock().and_then(|()| one_at_a_time.set_modified(SystemTime::now()))?;
        let record = folder.join("searched.json");
        let stored = fs::read(&record).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut searched: Searched = stored.unwrap_or_default();

        let tips = self.git(&["rev-list", "--all", "--reflog", "--no-walk=unsorted"], "")?;
        let tips = String::from_utf8_lossy(&tips);
        let known: String = searched.tips.iter().map(|tip| format!("^{tip}\n")).collect();
        let walk = ["rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin"];
        let reached = self.git(&walk, &(known + &tips))?;
        // That names a blob by only one of its paths, and leaves out what is staged.
        let staged = self.git(&["ls-files", "--stage", "-z"], "")?;
        let reached = records(&reached, b'\n').filter_map(|it| split_at(it, b' '));
        let staged = records(&staged, 0).filter_map(|record| {
            let (facts, path) = split_at(record, b'\t')?;
            Some((facts.split(|byte| *byte == b' ').nth(1)?, path))
        });
        let suspects = reached.chain(staged).filter_map(|(hash, path)| {
            let (hash, text) = (str::from_utf8(hash).ok()?, String::from_utf8_lossy(path));
            let name = match hidden.get(&path_from_bytes(path)) {
                Some(name) => name.clone(),
                None => RelPath::new(&text).filter(has_telling_name)?,
            };
            (!searched.blobs.contains_key(hash)).then(|| (hash, text.into_owned(), name))
        });
        let suspects: Vec<_> = suspects.collect();

        let contents = self.contents(suspects.iter().map(|(hash, ..)| *hash))?;
        for ((hash, path, name), content) in suspects.into_iter().zip(contents) {
            if let Some(stand_in) = content.and_then(|content| stand_in(&name, &content)) {
                fs::write(folder.join(hash), loose_object(&stand_in)?)?;
                searched.blobs.insert(hash.to_owned(), path);
            }
        }
        searched.tips = tips.lines().map(str::to_owned).collect();
        fs::write(record, serde_json::to_vec(&searched)?)?;
        Ok((folder, searched.blobs))
    }

    /// `None` for what is no blob, or is not in a partial clone.
    fn contents<'h>(
        &self,
        hashes: impl Iterator<Item = &'h str>,
    ) -> io::Result<Vec<Option<Vec<u8>>>> {
        let input: String = hashes.flat_map(|hash| [hash, "\n"]).collect();
        if input.is_empty() {
            return Ok(Vec::new());
        }
        let output = self.git(&["cat-file", "--batch=%(objecttype) %(objectsize)"], &input)?;
        let (mut rest, mut contents) = (&output[..], Vec::new());
        while !rest.is_empty() {
            let mut header = String::new();
            rest.read_line(&mut header)?;
            let (kind, size) = header.trim_end().split_once(' ').unwrap_or_default();
            let content = size.parse::<usize>().ok().and_then(|size| rest.split_off(..size + 1));
            contents.push(match content {
                Some([content @ .., _line_end]) if kind == "blob" => Some(content.to_vec()),
                _ => None,
            });
        }
        Ok(contents)
    }

    /// What to show of the folder `packs`. An index over several packs is left out, as git can do
    /// without it.
    fn packs(
        &self,
        packs: &Path,
        survey: &Survey,
        blobs: &BTreeSet<String>,
    ) -> io::Result<Entries> {
        let (listed, mut shown) = (survey.entries_of(packs), Entries::new());
        let indexes =
            listed.keys().map(Path::new).filter(|it| it.extension().is_some_and(|it| it == "idx"));
        for index in indexes {
            let filtered = match self.filtered(&packs.join(index), blobs) {
                // `git gc` has removed it meanwhile.
                Err(_) if !packs.join(index).exists() => continue,
                filtered => filtered?,
            };
            if filtered.is_empty() {
                let own = listed
                    .iter()
                    .filter(|(name, _)| Path::new(name).file_stem() == index.file_stem());
                shown.extend(own.map(|(name, view)| (name.clone(), view.clone())));
            }
            for file in filtered {
                let name = Path::new(file.file_name().expect("it was listed")).to_owned();
                // It tells git that objects may be missing, in a partial clone.
                if listed.contains_key(index.with_extension("promisor").as_os_str()) {
                    shown.insert(name.with_extension("promisor").into(), View::Bytes([].into()));
                }
                shown.insert(name.into(), View::Stored(file));
            }
        }
        Ok(shown)
    }

    /// The files of a pack without `blobs`. There are none if it lacks those anyway.
    fn filtered(&self, index: &Path, blobs: &BTreeSet<String>) -> io::Result<Vec<PathBuf>> {
        let folder = self.place_for(&(index, blobs));
        if !folder.exists() {
            let format = match blobs.first().map(String::len) {
                Some(64) => "--object-format=sha256",
                _ => "--object-format=sha1",
            };
            let listing =
                run(&mut call(self.checkout, &["show-index", format]), &fs::read(index)?)?;
            let listing = String::from_utf8_lossy(&listing);
            let hashes = listing.lines().filter_map(|line| line.split(' ').nth(1));
            let (taken, kept): (Vec<_>, Vec<_>) = hashes.partition(|hash| blobs.contains(*hash));
            let draft = tempfile::tempdir_in(&self.cache)?;
            if !taken.is_empty() {
                // With no window, it keeps the deltas that there are and seeks no others.
                let pack = ["pack-objects", "-q", "--window=0", "--delta-base-offset"];
                let mut git = call(self.checkout, &pack);
                // Its temporary files would go into the repository otherwise.
                let scratch = tempfile::tempdir_in(&self.cache)?;
                let objects = index.ancestors().nth(2).expect("it lies in objects/pack");
                fs::create_dir(scratch.path().join("info"))?;
                fs::write(
                    scratch.path().join("info/alternates"),
                    objects.as_os_str().as_encoded_bytes(),
                )?;
                git.env("GIT_OBJECT_DIRECTORY", scratch.path()).arg(draft.path().join("pack"));
                run(
                    &mut git,
                    kept.iter().flat_map(|it| [it, "\n"]).collect::<String>().as_bytes(),
                )?;
            }
            // Another jail may have been quicker, with the same result.
            let _ = fs::rename(draft.path(), &folder);
        }
        File::open(&folder)?.set_modified(SystemTime::now())?;
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
    }

    fn place_for(&self, inputs: &impl std::fmt::Debug) -> PathBuf {
        let hash = Sha256::digest(format!("{inputs:?}"));
        self.cache.join(format!("{hash:x}"))
    }

    fn git(&self, arguments: &[&str], input: &str) -> io::Result<Vec<u8>> {
        run(&mut call(self.checkout, arguments), input.as_bytes())
    }
}

fn split_at(record: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = memchr::memchr(separator, record)?;
    Some((&record[..at], &record[at + 1..]))
}

fn loose_object(blob: &[u8]) -> io::Result<Vec<u8>> {
    let mut object = ZlibEncoder::new(Vec::new(), Compression::fast());
    write!(object, "blob {}\0", blob.len())?;
    object.write_all(blob)?;
    object.finish()
}
