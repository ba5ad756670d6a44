//! A top-level loop that requires each file of a folder.
//!
//! ```js
//! for (const file of fs.readdirSync(folder)) require(path.join(folder, file));
//! fs.readdirSync(__dirname).filter(isModel).forEach((file) => { require(`./${file}`); });
//! ```

use regraft_base::edit::Range;

use super::{SiteId, SymbolId};

#[derive(Clone, Debug)]
pub struct FolderLoop {
    pub statement: Range,
    /// The computed `require`.
    pub site: SiteId,
    /// Relative to the file's folder, with a slash at its end.
    pub folder: String,
    /// What a filter wants the names to end in.
    pub suffix: Option<String>,
    /// It holds the name of each file in turn.
    pub variable: SymbolId,
    pub path: ListedPath,
    pub for_each: Option<ForEach>,
    /// A site of [`super::SiteKind::Listed`] for each file, which the graph adds.
    pub files: Vec<SiteId>,
}

/// How the `require` is given each file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ListedPath {
    /// `'./routes/' + file`
    Relative,
    /// `path.join(folder, file)`
    Absolute {
        /// Each variable in it is used elsewhere too, so a relative path can take its place.
        is_replaceable: bool,
    },
}

/// `list.forEach((file) => body)`, which means the same as `for (const file of list) body`.
#[derive(Clone, Debug)]
pub struct ForEach {
    pub list: Range,
    /// Where the `forEach` stands.
    pub method: u32,
    /// With its braces, unless it is an expression.
    pub body: Range,
    pub is_block: bool,
    /// The keyword of each `return;`.
    pub returns: Vec<Range>,
}
