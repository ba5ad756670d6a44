//! A path that cannot leave the tree it is relative to.

use std::borrow::Borrow;
use std::fmt;
use std::path::{Component, Path};
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Relative, `/`-separated, and free of `.`, `..` and empty segments. The root is the empty path.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelPath(Arc<str>);

impl RelPath {
    pub fn root() -> Self {
        Self::default()
    }

    /// Normalises `text`; `None` if it is absolute or climbs out of the root.
    pub fn new(text: &str) -> Option<Self> {
        Self::follow("", text)
    }

    /// The names in an absolute path, without its drive or root.
    pub fn from_top(path: &Path) -> Self {
        let names = path.components().filter(|it| matches!(it, Component::Normal(_)));
        names.fold(Self::root(), |folder, name| folder.child(&name.as_os_str().to_string_lossy()))
    }

    /// Follows `relative` from this folder; `None` if it is absolute or climbs out of the root.
    pub fn join(&self, relative: &str) -> Option<Self> {
        Self::follow(&self.0, relative)
    }

    /// Like [`Self::join`], from the folder that holds this file.
    pub fn sibling(&self, relative: &str) -> Option<Self> {
        Self::follow(self.folder(), relative)
    }

    fn follow(folder: &str, relative: &str) -> Option<Self> {
        if cfg!(windows) && relative.contains(['\\', ':']) {
            // A colon follows a drive, or names a hidden stream of a file.
            return (!relative.contains(':'))
                .then(|| Self::follow(folder, &relative.replace('\\', "/")))?;
        }
        if relative.starts_with('/') || memchr::memchr(0, relative.as_bytes()).is_some() {
            return None;
        }
        let mut path = String::with_capacity(folder.len() + relative.len() + 1);
        path.push_str(folder);
        let mut start = 0;
        for bytes in relative.as_bytes().split(|byte| *byte == b'/') {
            let segment = &relative[start..start + bytes.len()];
            start += bytes.len() + 1;
            match segment {
                "" | "." => {}
                ".." if path.is_empty() => return None,
                ".." => path.truncate(last(b'/', &path).unwrap_or(0)),
                name => {
                    if !path.is_empty() {
                        path.push('/');
                    }
                    path.push_str(name);
                }
            }
        }
        Some(Self(path.into()))
    }

    /// The entry `name` of this folder. `name` is a single segment.
    pub fn child(&self, name: &str) -> Self {
        debug_assert!(!name.contains('/') && !matches!(name, "" | "." | ".."));
        if self.is_root() { Self(name.into()) } else { Self([&self.0, "/", name].concat().into()) }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it is a `node_modules`, or lies inside one.
    pub fn is_installed(&self) -> bool {
        self.as_str().split('/').any(|name| name == "node_modules")
    }

    /// The enclosing folder. The root is its own.
    pub fn parent(&self) -> Self {
        Self(self.folder().into())
    }

    /// [`Self::parent`], borrowed.
    pub fn folder(&self) -> &str {
        folder_of(&self.0).unwrap_or("")
    }

    /// The enclosing folders, nearest first, ending with the root.
    pub fn ancestors(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(folder_of(&self.0), |folder| folder_of(folder))
    }

    pub fn file_name(&self) -> &str {
        &self.0[last(b'/', &self.0).map_or(0, |slash| slash + 1)..]
    }

    /// Without the dot, and empty if there is none. A leading dot starts no extension.
    pub fn extension(&self) -> &str {
        let bytes = self.0.as_bytes();
        let mark = bytes.iter().rposition(|byte| matches!(byte, b'.' | b'/'));
        let dot = mark.filter(|at| bytes[*at] == b'.' && *at > 0 && bytes[at - 1] != b'/');
        dot.map_or("", |dot| &self.0[dot + 1..])
    }

    pub fn stem(&self) -> &str {
        let name = self.file_name();
        match self.extension().len() {
            0 => name,
            length => &name[..name.len() - length - 1],
        }
    }

    pub fn with_extension(&self, extension: &str) -> Self {
        let stem_end = self.0.len() - self.file_name().len() + self.stem().len();
        Self([&self.0[..stem_end], ".", extension].concat().into())
    }

    /// What is left of this path below `folder`; `None` unless it is `folder` or lies inside it.
    pub fn below(&self, folder: &Self) -> Option<&str> {
        if folder.is_root() {
            return Some(&self.0);
        }
        let rest = self.0.strip_prefix(folder.as_str())?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    pub fn is_within(&self, folder: &Self) -> bool {
        self.below(folder).is_some()
    }

    /// The way from `folder` to this path, starting with `./` or `../`.
    pub fn relative_to(&self, folder: &Self) -> String {
        let mut base = folder.clone();
        let mut way = String::new();
        loop {
            if let Some(rest) = self.below(&base) {
                return [if way.is_empty() { "./" } else { &way }, rest].concat();
            }
            base = base.parent();
            way.push_str("../");
        }
    }
}

// Paths are short, and std's searches for a `char` take longer to set up than this takes to end.
fn last(wanted: u8, text: &str) -> Option<usize> {
    text.bytes().rposition(|byte| byte == wanted)
}

fn folder_of(path: &str) -> Option<&str> {
    (!path.is_empty()).then(|| &path[..last(b'/', path).unwrap_or(0)])
}

impl Borrow<str> for RelPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RelPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if self.is_root() { "." } else { &self.0 })
    }
}

impl Serialize for RelPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for RelPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        Self::new(&text).ok_or_else(|| de::Error::custom("a path must stay inside its tree"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> RelPath {
        RelPath::new(text).unwrap()
    }

    #[test]
    fn normalises_and_stays_inside() {
        assert_eq!(path("./a//b/../c/").as_str(), "a/c");
        assert_eq!(RelPath::new("a/../../b"), None);
        assert_eq!(RelPath::new("/etc"), None);
    }

    #[test]
    fn a_shared_prefix_is_not_a_folder() {
        assert!(path("lib/a.js").is_within(&path("lib")));
        assert!(!path("library/a.js").is_within(&path("lib")));
    }

    #[test]
    fn finds_the_way_between_folders() {
        assert_eq!(path("lib/a.js").relative_to(&path("test/unit")), "../../lib/a.js");
        assert_eq!(path("lib/a.js").relative_to(&path("")), "./lib/a.js");
    }

    #[test]
    fn dot_files_have_a_stem() {
        assert_eq!(path("a/.eslintrc.js").with_extension("cjs"), path("a/.eslintrc.cjs"));
        assert_eq!(path(".eslintrc").extension(), "");
    }
}
