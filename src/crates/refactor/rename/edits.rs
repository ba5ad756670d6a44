//! The text of a rename.

use std::collections::BTreeMap;

use regraft_base::edit::{ChangeSet, Range, TextEditBuilder};
use regraft_base::error::Result;
use regraft_js::symbols::files::FileId;
use regraft_js::symbols::index::{NameId, Pair};
use rustc_hash::FxHashSet;

use super::{Rename, RenameError};
use crate::verified::splice;

impl Rename<'_> {
    /// Also counts the places that change.
    pub(super) fn changes(&mut self) -> Result<(ChangeSet, usize)> {
        let mut by_file: BTreeMap<FileId, FxHashSet<NameId>> = BTreeMap::new();
        for node in &self.extent.nodes {
            for at in self.search.occurrences(node) {
                if self.search.name(at).is_written() {
                    by_file.entry(at.file).or_default().insert(at.name);
                }
            }
        }
        let files = &self.search.linker.files;
        let (mut changes, mut places) = (Vec::new(), 0);
        for (file, names) in by_file {
            let replacements = self.replacements(file, names)?;
            places += replacements.len();
            let mut edit = TextEditBuilder::default();
            replacements.into_iter().for_each(|(range, text)| edit.replace(range, text));
            changes.extend(splice(files.workspace, files.path(file), files.path(file), edit)?);
        }
        Ok((ChangeSet::new(changes), places))
    }

    fn replacements(
        &self,
        file: FileId,
        mut names: FxHashSet<NameId>,
    ) -> Result<BTreeMap<Range, String>> {
        let files = &self.search.linker.files;
        let (index, text, new) = (files.index(file), files.text(file), &*self.new);
        let mut replacements = BTreeMap::new();
        // `{ a }` becomes `{ a: b }` if only one side is renamed, and `{ b: a }` becomes `{ b }`.
        for Pair { left, right, joiner } in &index.pairs {
            if names.contains(left) == names.contains(right) {
                continue;
            }
            let [first, second] = [left, right]
                .map(|it| if names.contains(it) { new } else { index[*it].range.of(text) });
            let (start, end) = (index[*left].range, index[*right].range);
            let replacement = if start == end {
                format!("{first}{joiner}{second}")
            } else if first == second
                && !index.keeps_to_es5()
                && Range::new(end.start.min(start.end), end.start).of(text).trim() == joiner.trim()
            {
                first.to_owned()
            } else {
                continue;
            };
            replacements.insert(Range::new(start.start, end.end), replacement);
            names.remove(left);
            names.remove(right);
        }
        for range in names.into_iter().map(|name| index[name].range) {
            let edit = index
                .spelling_at(range)
                .map_or(Some((range, new.to_owned())), |it| it.edit(range, new));
            let unspellable =
                || RenameError::Markup { name: new.to_owned(), place: files.place(file, range) };
            replacements.extend([edit.ok_or_else(unspellable)?]);
        }
        Ok(replacements)
    }
}
