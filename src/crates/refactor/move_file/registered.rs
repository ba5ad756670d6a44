//! A Vue component that a plugin registers by the name of its file, so that its tags follow that.
//!
//! ```text
//! c-card.vue -> c-panel.vue      <c-card />  ->  <c-panel />
//! ```

use memchr::memmem::Finder;
use rayon::prelude::*;
use regraft_base::edit::Range;
use regraft_js::components::{Component, Spelling, pascal_case};
use regraft_js::project::Resolved;
use regraft_js::symbols::blind_spots::import_name;
use regraft_js::symbols::files::{FileId, Files, find_word};
use regraft_js::syntax::Language;

use super::moves::Moves;
use super::{Trees, Update};

pub struct Registration {
    old: String,
    new: String,
}

impl Registration {
    pub fn of(files: &Files<'_>, Moves { from, to, .. }: &Moves) -> Option<Self> {
        let name = |path| {
            pascal_case(&import_name(path).trim_end_matches(".vue").replace(['_', '.'], "-"))
        };
        let (old, new) = (name(from), name(to));
        if from.extension() != "vue" || old == new {
            return None;
        }
        let key_in = |file: FileId| {
            let (text, requests) = (declarations(files, file)?, &files.index(file).requests);
            let mut own = requests
                .iter_enumerated()
                .filter(|it| *files.target(file, it.0) == Resolved::Own(from.clone()));
            let before = text[..own.next()?.1.range.start as usize].rsplit_once(':')?.0;
            before.rsplit(|it: char| !it.is_alphanumeric()).find(|it| !it.is_empty())
        };
        // Git may well ignore the declarations.
        let has_plugin = || {
            let mut packages = files.project.owners_of(from);
            packages.any(|it| it.manifest.depends_on("unplugin-vue-components").is_some())
                && from.ancestors().any(|it| it.ends_with("components"))
        };
        let key = files.all().find_map_first(key_in).or_else(|| has_plugin().then_some(&old))?;
        let prefix = key.strip_suffix(&old)?;
        Some(Self { old: key.to_owned(), new: format!("{prefix}{new}") })
    }
}

fn declarations<'a>(files: &Files<'a>, file: FileId) -> Option<&'a str> {
    (files.language(file) == Language::Declarations)
        .then(|| files.text(file))
        .filter(|it| it.contains("GlobalComponents"))
}

impl Trees<'_> {
    pub(super) fn update_registration(&self, file: FileId, update: &mut Update) {
        let Some(Registration { old, new }) = &self.registration else { return };
        let (path, text) = (self.files.path(file), self.files.text(file));
        if declarations(self.files, file).is_some() {
            let keys =
                text.match_indices(&format!("{old}: typeof")).map(|it| it.0).collect::<Vec<_>>();
            for start in keys.into_iter().filter(|at| !text[..*at].ends_with(char::is_alphanumeric))
            {
                update.replace(Range::new(start as u32, (start + old.len()) as u32), new.clone());
            }
        }
        let Some(component) =
            (path.extension() == "vue").then(|| Component::read(path, text).ok()).flatten()
        else {
            return;
        };
        if component.blocks.iter().any(|it| find_word(&Finder::new(old), it.of(text)).is_some()) {
            return;
        }
        for (range, _) in component.tags.iter().filter(|it| it.1 == *old) {
            let spelling = if range.of(text) == old { Spelling::Tag } else { Spelling::KebabTag };
            spelling
                .edit(*range, new)
                .into_iter()
                .for_each(|(range, tag)| update.replace(range, tag));
        }
    }
}
