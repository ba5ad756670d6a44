//! The patterns by which settings pick files: `src`, `src/**/*.ts`.

use globset::GlobBuilder;
use regraft_base::edit::RelPath;

use super::Tsconfig;

/// Whether a pattern that is read in `folder` takes in a file, or a folder around it.
pub fn covers(pattern: &str, folder: &RelPath) -> impl Fn(&RelPath) -> bool + use<> {
    let path = folder.join(pattern.trim_start_matches('/'));
    let glob =
        path.and_then(|it| GlobBuilder::new(it.as_str()).literal_separator(true).build().ok());
    let matcher = glob.map(|glob| glob.compile_matcher());
    move |file| {
        let mut parts = [file.as_str()].into_iter().chain(file.ancestors());
        matcher.as_ref().is_some_and(|matcher| parts.any(|part| matcher.is_match(part)))
    }
}

impl Tsconfig {
    /// The folders and files that hold all its inputs.
    pub fn input_folders(&self) -> Vec<RelPath> {
        let before_glob = |pattern: &RelPath| {
            let parts = pattern.as_str().split('/').take_while(|it| !it.contains(['*', '?']));
            RelPath::new(&parts.collect::<Vec<_>>().join("/")).unwrap_or_default()
        };
        let own = self.takes_all.then(|| self.path.parent());
        self.include.iter().chain(&self.files).map(before_glob).chain(own).collect()
    }

    /// Whether `files`, `include` and `exclude` let a file in, whatever its language.
    pub fn inputs(&self) -> impl Fn(&RelPath) -> bool + use<> {
        let [include, files, exclude] =
            [&self.include, &self.files, &self.exclude].map(|patterns| {
                patterns.iter().map(|it| covers(it.as_str(), &RelPath::root())).collect::<Vec<_>>()
            });
        let (takes_all, folder) = (self.takes_all, self.path.parent());
        move |path| {
            let is_included =
                (takes_all && path.is_within(&folder)) || include.iter().any(|it| it(path));
            (is_included && !exclude.iter().any(|it| it(path))) || files.iter().any(|it| it(path))
        }
    }
}
