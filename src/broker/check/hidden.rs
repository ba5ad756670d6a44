//! The committed credential files that a check's copy does not have as they are.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use crate::broker::record::Content;
use crate::edit::RelPath;
use crate::hiding::{Allowed, Secret, Survey, Values, stand_in};
use crate::secrets::is_credential;

#[derive(Default)]
pub struct Hidden {
    files: BTreeMap<RelPath, Secret>,
    /// Of those that are hidden for their content. A patch cannot touch the others.
    movable: Values,
    /// Of the allowed files too.
    pub values: Values,
}

impl Hidden {
    /// `tree` is a copy of a commit of `repository`.
    pub fn find(tree: &Path, repository: &Path, allowed: &Allowed) -> Self {
        let mut this = Self::default();
        for (file, secret) in Survey::of_folder(tree).secrets() {
            let inner = file.strip_prefix(tree).expect("it was found there");
            this.values.add_file(&secret.name, &file);
            if allowed.allows(&repository.join(inner)) {
                continue;
            }
            if !is_credential(&secret.name) {
                this.movable.add_file(&secret.name, &file);
            }
            this.files.insert(
                RelPath::new(&inner.to_string_lossy()).expect("it lies in the tree"),
                secret.clone(),
            );
        }
        this
    }

    pub fn paths(&self) -> impl Iterator<Item = &RelPath> {
        self.files.keys()
    }

    /// Puts the stand-ins into `tree`, to which `content` has been applied.
    ///
    /// A patch may rename or copy such a file, or take away what gives its secret away, such as
    /// the line `-----BEGIN PRIVATE KEY-----`. So the files that it makes lose the values too.
    pub fn hide_in(&self, tree: &Path, content: &Content) -> io::Result<()> {
        let mut untouched: BTreeMap<_, _> = self.files.iter().collect();
        for change in &content.changes {
            let secret = change.old.as_ref().and_then(|old| untouched.remove(&old.path));
            let Some(new) = &change.new else { continue };
            if secret.is_some() || change.old.is_none() {
                let file = tree.join(new.path.as_str());
                let bytes = self.movable.mask(&fs::read(&file)?);
                fs::write(file, secret.and_then(|it| stand_in(&it.name, &bytes)).unwrap_or(bytes))?;
            }
        }
        untouched
            .into_iter()
            .try_for_each(|(path, it)| fs::write(tree.join(path.as_str()), &it.stand_in))
    }
}
