//! A member under another name.

use std::collections::BTreeMap;

use regraft_base::edit::Range;

use super::{Kind, Member};
use crate::components::kebab_case;
use crate::symbols::files::FileId;

impl Member<'_> {
    /// What to write where, in each file.
    pub fn renamed(&self, new: &str) -> BTreeMap<FileId, BTreeMap<Range, String>> {
        let old = &*self.name;
        let mut all: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
        for spot in &self.uses {
            let (index, text) = (self.files.index(spot.file), self.files.text(spot.file));
            let is_shorthand_now = |(value, at): &&(_, Range)| {
                *value == *new
                    && !index.keeps_to_es5()
                    && Range::new(spot.range.end, at.start).of(text).trim() == ":"
            };
            let (range, written) = match (spot.kind, spot.value.as_ref().filter(is_shorthand_now)) {
                (_, Some((_, value))) => (Range::new(spot.range.start, value.end), new.to_owned()),
                (Kind::Shorthand { .. }, _) => (spot.range, format!("{new}: {old}")),
                _ if spot.range.of(text) != old => (spot.range, kebab_case(new)),
                _ => (spot.range, new.to_owned()),
            };
            all.entry(spot.file).or_default().insert(range, written);
        }
        for spot in self.uses.iter().filter(|it| matches!(it.kind, Kind::Parameter { .. })) {
            let (index, edits) = (self.files.index(spot.file), all.entry(spot.file).or_default());
            let variable = index
                .spelt(&old.into())
                .find(|it| it.1.range == spot.range)
                .and_then(|it| it.1.symbol());
            for (id, name) in index
                .spelt(&old.into())
                .filter(|it| variable.is_some() && it.1.symbol() == variable)
            {
                let key = index.pairs.iter().find(|it| it.right == id).map(|it| &index[it.left]);
                let (range, written) = match key {
                    Some(key) if edits.contains_key(&key.range) && key.range == name.range => {
                        (name.range, new.to_owned())
                    }
                    Some(key) if key.range == name.range => (name.range, format!("{old}: {new}")),
                    Some(key) if key.text == new => {
                        (Range::new(key.range.start, name.range.end), new.to_owned())
                    }
                    _ => (name.range, new.to_owned()),
                };
                edits.insert(range, written);
            }
        }
        all
    }
}
