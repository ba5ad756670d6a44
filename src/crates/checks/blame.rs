//! The files that a failure points to.

use std::path::Path;

use regraft_base::edit::RelPath;
use regraft_js::project::script::words;
use rustc_hash::FxHashMap;

use crate::reading::Failure;

/// The files that a patch could leave alone, by their stems, since the patch may rename them.
pub struct Suspects<'a> {
    by_stem: FxHashMap<&'a str, Vec<&'a RelPath>>,
    repository: String,
    /// Where the check runs.
    folder: &'a RelPath,
}

impl<'a> Suspects<'a> {
    pub fn new(files: &'a [RelPath], repository: &Path, folder: &'a RelPath) -> Self {
        let mut by_stem = FxHashMap::<_, Vec<_>>::default();
        files.iter().for_each(|file| by_stem.entry(file.stem()).or_default().push(file));
        Self { by_stem, repository: format!("{}/", repository.display()), folder }
    }

    /// The first that it names, as a stack starts where the error arose.
    pub fn named_by(&self, failure: &Failure) -> Option<&'a RelPath> {
        let quote = failure.quote.replace("file://", "").replace(&self.repository, "/");
        words(&quote)
            .find_map(|word| self.named(word.text.trim_end_matches(['.', ',']))?.into_iter().next())
    }

    /// All that a path may mean. One that starts with `/` goes by the repository.
    pub fn named(&self, word: &str) -> Option<Vec<&'a RelPath>> {
        let path = RelPath::new(word.trim_start_matches('/')).filter(|it| !it.is_installed())?;
        let is_script = ["js", "ts", "jsx", "tsx"].iter().any(|it| path.extension().ends_with(it));
        let files = self.by_stem.get(path.stem()).filter(|_| is_script)?.iter().copied();
        let folder =
            if word.starts_with('/') { path.parent() } else { self.folder.join(path.folder())? };
        let exact: Vec<_> = files.clone().filter(|file| file.parent() == folder).collect();
        // A workspace's script names it from a folder of its own.
        let by_end =
            files.filter(|file| !word.starts_with('/') && file.folder().ends_with(path.folder()));
        Some(if exact.is_empty() { by_end.collect() } else { exact })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reading::FailureKind;

    #[test]
    fn finds_a_file_by_any_path_and_extension() {
        let files =
            ["lib/a.js", "pkg/lib/a.js", "pkg/src/b.ts"].map(|it| RelPath::new(it).unwrap());
        let folder = RelPath::new("pkg").unwrap();
        let suspects = Suspects::new(&files, Path::new("/my repo"), &folder);
        for (quote, expected) in [
            ("at f (file:///my repo/lib/a.mjs:1:2)\nat /my repo/pkg/src/b.ts", Some("lib/a.js")),
            ("lib/a.js(1,2): error", Some("pkg/lib/a.js")),
            ("Cannot read 'b.ts'.", Some("pkg/src/b.ts")),
            ("at /my repo/node_modules/lib/a.js, /other/a.js, lib/a.json", None),
        ] {
            let failure =
                Failure { kind: FailureKind::Error, key: String::new(), quote: quote.into() };
            assert_eq!(suspects.named_by(&failure).map(RelPath::as_str), expected, "{quote}");
        }
    }
}
