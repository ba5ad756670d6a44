//! The committed credential files that a check's copy does not have as they are.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use regraft_base::edit::RelPath;
use regraft_base::secrets::{is_credential, mask_file};
use regraft_host::hiding::{
    Allowed, Secret, Survey, Values, is_fixture_path, read_text, stand_in, utf16,
};

use crate::FileEdit;

#[derive(Default)]
pub struct Hidden {
    files: BTreeMap<RelPath, Secret>,
    movable: Movable,
    /// Of the files that the copy does have as they are: fixtures, and the allowed ones.
    pub readable: Values,
}

/// The secrets in the files that are hidden for their content. A patch cannot touch the others.
#[derive(Default)]
struct Movable {
    /// Each line that has one, and that line masked.
    lines: BTreeMap<String, String>,
    random: Values,
}

impl Hidden {
    /// `tree` is a copy of a commit of `repository`.
    pub fn find(tree: &Path, repository: &Path, allowed: &Allowed) -> Self {
        let mut this = Self::default();
        for (file, secret) in Survey::of_folder(tree).secrets() {
            let inner = file.strip_prefix(tree).expect("it was found there");
            let path = RelPath::new(&inner.to_string_lossy()).expect("it lies in the tree");
            // The two differ after `ln -s test/values .env`.
            let is_fixture = is_fixture_path(&path) && is_fixture_path(&secret.name);
            if is_fixture || allowed.allows(&repository.join(inner)) {
                this.readable.add_file(&secret.name, &file);
                continue;
            }
            if !is_credential(&secret.name) {
                this.movable.add(&secret.name, &read_text(&file));
            }
            this.files.insert(path, secret.clone());
        }
        this
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.files.keys()
    }

    /// Puts the stand-ins into `tree`, to which `edits` have been applied.
    ///
    /// A patch may rename or copy such a file, or take away what gives its secret away, such as
    /// the line `-----BEGIN PRIVATE KEY-----`. So the files that it makes lose the secrets too.
    pub fn hide_in(&self, tree: &Path, edits: &[FileEdit]) -> io::Result<()> {
        let mut untouched: BTreeMap<_, _> = self.files.iter().collect();
        for edit in edits {
            let secret = edit.from.as_ref().and_then(|from| untouched.remove(from));
            let Some(to) = &edit.to else { continue };
            if secret.is_some() || edit.from.is_none() {
                let file = tree.join(to.as_str());
                let bytes = self.movable.mask(fs::read(&file)?);
                fs::write(file, secret.and_then(|it| stand_in(&it.name, &bytes)).unwrap_or(bytes))?;
            }
        }
        untouched
            .into_iter()
            .try_for_each(|(path, it)| fs::write(tree.join(path.as_str()), &it.stand_in))
    }
}

impl Movable {
    fn add(&mut self, name: &RelPath, text: &str) {
        let masked = mask_file(name, text);
        let pairs = text.lines().map(str::trim_end).zip(masked.lines().map(str::trim_end));
        let changed = pairs.filter(|(line, masked)| line != masked && !line.is_empty());
        self.lines.extend(changed.map(|(line, masked)| (line.to_owned(), masked.to_owned())));
        self.random.add(name, text);
        self.random.keep_random();
    }

    /// A diff must quote a line to change it, so a secret that its author does not know arrives in
    /// its whole line. The mere word, as in `exports.postgres = 1`, is the patch's own code.
    fn mask(&self, bytes: Vec<u8>) -> Vec<u8> {
        let text = utf16::decoded(&bytes);
        let mut masked = Vec::with_capacity(text.len());
        for line in text.split_inclusive(|byte| *byte == b'\n') {
            let (words, end) = line.split_at(line.trim_ascii_end().len());
            let readable = String::from_utf8_lossy(words);
            let known = self.lines.iter().find_map(|(secret, masked)| {
                Some([readable.strip_suffix(secret.as_str())?, masked].concat())
            });
            masked.extend(known.as_ref().map_or(words, |it| it.as_bytes()));
            masked.extend(end);
        }
        let masked = self.random.mask(&masked);
        if masked == *text { bytes } else { utf16::encoded_like(&bytes, &masked) }
    }
}
