//! Writes a new path in the style of an old one.
//!
//! So moving a file back restores every byte, except that a roundabout `../lib/a` may come back as
//! `./a`, and a renamed `index` may be spelt another way.

use regraft_base::edit::RelPath;
use regraft_js::project::{module_stem, platforms};
use regraft_js::syntax::Language;

use super::moves::Moves;

/// How a specifier names its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `./a.ts`, `./a.json`
    Exact,
    /// `./a.js`, also for `a.ts`
    Emitted,
    /// `./a`
    Bare,
    /// `./a` for `a.ios.ts` or `a.vue`
    Shared,
    /// `./a` for `a/index.js`
    Folder,
}

impl Ending {
    pub fn of(written: &str, target: &RelPath) -> Self {
        let (last, name) = (written.rsplit('/').next().unwrap_or(""), target.file_name());
        match last {
            _ if last == name && Language::of(target) != Some(Language::JavaScript) => Self::Exact,
            _ if last == module_stem(name) => Self::Bare,
            _ if last == shared_stem(target) => Self::Shared,
            _ if module_stem(last) == module_stem(name) => Self::Emitted,
            _ => Self::Folder,
        }
    }

    pub fn spell(self, file: &RelPath) -> RelPath {
        let stem = module_stem(file.file_name());
        let emitted = |extension| file.parent().child(&format!("{stem}.{extension}"));
        match (self, file.extension()) {
            (Self::Emitted, "ts" | "tsx") => emitted("js"),
            (Self::Emitted, "mts") => emitted("mjs"),
            (Self::Emitted, "cts") => emitted("cjs"),
            (Self::Exact | Self::Emitted, _) => file.clone(),
            (Self::Bare, _) => file.parent().child(stem),
            (Self::Shared, _) => file.parent().child(shared_stem(file)),
            (Self::Folder, _) => file.parent(),
        }
    }

    /// The endings to try for a file that was `old` and is `new`, nearest to this one first.
    pub fn choices(self, old: &RelPath, new: &RelPath) -> Vec<Self> {
        let is_index = |file: &RelPath| module_stem(file.file_name()) == "index";
        let first: &[Self] = match self {
            Self::Bare if is_index(new) && !is_index(old) => &[Self::Folder, Self::Bare],
            Self::Folder if is_index(new) => &[Self::Folder, Self::Bare],
            Self::Bare | Self::Folder => &[Self::Bare],
            Self::Shared => &[Self::Shared, Self::Bare],
            Self::Exact => &[Self::Exact],
            Self::Emitted => &[],
        };
        [first, &[Self::Emitted, Self::Exact]].concat()
    }
}

fn shared_stem(file: &RelPath) -> &str {
    platforms::shared_stem(file).unwrap_or(file.stem())
}

/// The folder that a path is written in, before and after the move.
#[derive(Clone)]
pub struct Base {
    pub old: RelPath,
    pub new: RelPath,
}

/// How many `..` a path starts with.
fn climbs(path: &str) -> usize {
    path.split('/').filter(|it| !matches!(*it, "" | ".")).take_while(|it| *it == "..").count()
}

fn is_detour(path: &str, folder: &RelPath) -> bool {
    folder.join(path).is_some_and(|it| climbs(&it.relative_to(folder)) < climbs(path))
}

impl Base {
    pub(super) fn of(file: &RelPath, moves: &Moves) -> Self {
        Self { old: file.parent(), new: moves.file(file).parent() }
    }

    /// Whether `written` can stay as the way to `target`.
    pub fn fits(&self, written: &str, target: &RelPath) -> bool {
        self.new.join(written).as_ref() == Some(target) && !self.becomes_detour(written)
    }

    /// `../lib/a` still works once its file is in `lib`, but nobody would write it there.
    fn becomes_detour(&self, written: &str) -> bool {
        is_detour(written, &self.new) && !is_detour(written, &self.old)
    }

    /// The way to `target`, starting with a dot. If `written` ends in a slash, or climbs higher than
    /// it has to, as `../lib/a` does in `lib`, so does the result.
    pub(super) fn way(&self, written: &str, target: &RelPath, moves: &Moves) -> String {
        let has_detour = is_detour(written, &self.old);
        let top = self.old.join(&"../".repeat(climbs(written))).map(|it| moves.path(&it));
        let top = top.filter(|top| has_detour && self.new.is_within(top) && self.new != *top);
        let mut way = match top.as_ref().and_then(|top| Some((top, target.below(top)?))) {
            Some((top, rest)) => format!("{}{rest}", top.relative_to(&self.new)),
            None => target.relative_to(&self.new),
        };
        if written.starts_with("./..") && way.starts_with("..") {
            way.insert_str(0, "./");
        }
        let slash = if written.ends_with('/') { "/" } else { "" };
        format!("{}{slash}", way.trim_end_matches('/'))
    }

    /// Like [`Self::way`], and without the leading `./` unless `written` has it.
    pub(super) fn plain_way(&self, written: &str, target: &RelPath, moves: &Moves) -> String {
        let way = self.way(written, target, moves);
        match way.strip_prefix("./") {
            Some(rest) if !written.starts_with("./") && !rest.is_empty() => rest.to_owned(),
            _ => way,
        }
    }

    /// For a path that leads out of the workspace, the same from the new folder.
    pub fn way_out(&self, written: &str) -> String {
        let depth = |folder: &RelPath| folder.ancestors().count();
        let segments = written.split('/').skip_while(|it| matches!(*it, "." | ".."));
        let beyond = climbs(written).saturating_sub(depth(&self.old));
        format!(
            "{}{}",
            "../".repeat(depth(&self.new) + beyond),
            segments.collect::<Vec<_>>().join("/")
        )
    }
}

/// `text` as the inside of a literal that `quote` opens.
pub fn escaped(text: &str, quote: char) -> String {
    let text = text.replace('\\', "\\\\").replace(quote, &format!("\\{quote}"));
    if quote == '`' { text.replace("${", "\\${") } else { text }
}

/// Cuts `lib/a/*.js` into the folders before its first wildcard, `lib/a/`, and the rest.
pub fn split_glob(pattern: &str) -> Option<(&str, &str)> {
    let wildcard = pattern.find(['*', '{'])?;
    Some(pattern.split_at(pattern[..wildcard].rfind('/').map_or(0, |slash| slash + 1)))
}
