//! A Vue component that a plugin or Nuxt registers by its path, so that its tags follow that.
//!
//! ```text
//! c-card.vue -> c-panel.vue                          <c-card />    ->  <c-panel />
//! components/Card.vue -> components/ui/Card.vue      <LazyCard />  ->  <LazyUiCard />     in Nuxt
//! ```

use rayon::prelude::*;
use regraft_base::edit::{Range, RelPath};
use regraft_base::error::Result;
use regraft_js::components::{Component, Spelling, pascal_case};
use regraft_js::project::Resolved;
use regraft_js::symbols::blind_spots::import_name;
use regraft_js::symbols::files::{FileId, Files};
use regraft_js::symbols::index::{Name, Role, Target, Value};
use regraft_js::syntax::Language;

use super::moves::Moves;
use super::{MoveError, Trees, Update};

pub struct Registration {
    file: RelPath,
    old: String,
    /// `None` if it leaves the folders that are scanned.
    new: Option<String>,
}

impl Registration {
    pub fn all(files: &Files<'_>, moves: &Moves) -> Result<Vec<Self>> {
        let components = moves.files.iter().filter(|(from, _)| from.extension() == "vue");
        let names = components.flat_map(|(from, to)| {
            let names = match depends_on(files, from, "nuxt") {
                true => ["", "Lazy"]
                    .iter()
                    .filter_map(|it| Some((nuxt_name(files, it, from)?, nuxt_name(files, it, to))))
                    .collect(),
                false => Vec::from_iter(plugin_names(files, from, to)),
            };
            names.into_iter().map(|(old, new)| Self { file: from.clone(), old, new })
        });
        let changed: Vec<_> = names.filter(|it| it.new.as_ref() != Some(&it.old)).collect();
        for Self { file, new, .. } in
            changed.iter().filter(|it| it.new.is_some() && depends_on(files, &it.file, "nuxt"))
        {
            let mut others = files.workspace.files().filter(|it| {
                it.extension() == "vue"
                    && files.project.owner_of(it) == files.project.owner_of(file)
            });
            if let Some(rival) =
                others.find(|it| !moves.files.contains_key(*it) && nuxt_name(files, "", it) == *new)
            {
                return Err(MoveError::Namesake { file: file.clone(), rival: rival.clone() }.into());
            }
        }
        Ok(changed)
    }
}

fn depends_on(files: &Files<'_>, path: &RelPath, package: &str) -> bool {
    files.project.owners_of(path).any(|it| it.manifest.depends_on(package).is_some())
}

fn name_of(word: &str) -> String {
    pascal_case(&word.trim_end_matches(".vue").replace(['_', '.'], "-"))
}

fn below_components(path: &RelPath) -> Option<&str> {
    let text = path.as_str();
    text.strip_prefix("components/").or_else(|| Some(text.split_once("/components/")?.1))
}

/// The folders and the file, without the folders that the file's name repeats.
fn nuxt_name(files: &Files<'_>, prefix: &str, path: &RelPath) -> Option<String> {
    let package = &files.project.owners_of(path).next()?.folder;
    let inner = path.below(package)?;
    let inner =
        inner.strip_prefix("layers/").and_then(|it| it.split_once('/')).map_or(inner, |it| it.1);
    let mut scanned = ["components/", "app/components/", "src/components/"].into_iter();
    let mut words: Vec<_> = scanned.find_map(|it| inner.strip_prefix(it))?.split('/').collect();
    let settings = ["ts", "js", "mjs"].map(|it| package.child(&format!("nuxt.config.{it}")));
    let mut settings = settings.iter().filter_map(|it| files.workspace.read_whole(it).ok());
    if settings.any(|it| it.replace(' ', "").contains("pathPrefix:false")) {
        words.drain(..words.len().saturating_sub(1 + usize::from(path.stem() == "index")));
    }
    let stem =
        words.pop()?.split('.').next().filter(|it| *it != "index").map(name_of).unwrap_or_default();
    let folders: Vec<_> = words
        .into_iter()
        .filter(|it| *it != "global" && !it.starts_with('('))
        .map(name_of)
        .collect();
    let is_repeated = |from: &usize| {
        stem.strip_prefix(&folders[*from..].concat())
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let kept = (0..folders.len()).find(is_repeated).unwrap_or(folders.len());
    Some([prefix, &folders[..kept].concat(), &stem].concat())
}

/// As unplugin-vue-components has them, before and after.
fn plugin_names(
    files: &Files<'_>,
    from: &RelPath,
    to: &RelPath,
) -> Option<(String, Option<String>)> {
    let (old, new) = (name_of(import_name(from)), name_of(import_name(to)));
    let has_own_folders =
        || files.holding("dirs").into_iter().any(|it| files.path(it).stem().ends_with(".config"));
    let leaves =
        below_components(from).is_some() && below_components(to).is_none() && !has_own_folders();
    if old == new && !leaves {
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
    let has_plugin = depends_on(files, from, "unplugin-vue-components");
    let is_scanned = has_plugin && below_components(from).is_some();
    let key = files.all().find_map_first(key_in).or_else(|| is_scanned.then_some(&old))?;
    let prefix = key.strip_suffix(&old)?;
    Some((key.to_owned(), (!(leaves && has_plugin)).then(|| format!("{prefix}{new}"))))
}

fn declarations<'a>(files: &Files<'a>, file: FileId) -> Option<&'a str> {
    (files.language(file) == Language::Declarations)
        .then(|| files.text(file))
        .filter(|it| it.contains("GlobalComponents"))
}

impl Trees<'_> {
    pub(super) fn update_registration(&self, file: FileId, update: &mut Update) -> Result<()> {
        if self.registrations.is_empty() {
            return Ok(());
        }
        let (path, text) = (self.files.path(file), self.files.text(file));
        let component = (path.extension() == "vue")
            .then(|| Component::read(path, text).ok())
            .flatten()
            .unwrap_or_default();
        for Registration { file: moved, old, new } in &self.registrations {
            if let Some(new) = new.as_ref().filter(|_| declarations(self.files, file).is_some()) {
                let key = format!("{old}: typeof");
                let starts = text.match_indices(&key).map(|it| it.0);
                for start in starts.filter(|at| !text[..*at].ends_with(char::is_alphanumeric)) {
                    update
                        .replace(Range::new(start as u32, (start + old.len()) as u32), new.clone());
                }
            }
            let (index, project) = (self.files.index(file), &self.files.project);
            let name = old.as_str().into();
            let is_virtual = |it: &&Name| matches!(it.target, Target::Member(Value::Module(from)) if index[from].specifier == "#components");
            if let Some(import) = index.spelt(&name).map(|it| it.1).find(is_virtual) {
                let place = self.files.place(file, import.range);
                return Err(MoveError::Unregistered { place, file: moved.clone() }.into());
            }
            // Without `<script setup>` it may be a key of `components`.
            let is_own =
                index.spelt(&name).any(|(_, it)| it.symbol().is_some() || it.role == Role::Write);
            if is_own || project.owner_of(path) != project.owner_of(moved) {
                continue;
            }
            for (range, _) in component.tags.iter().filter(|it| it.1 == *old) {
                let spelling =
                    if range.of(text) == old { Spelling::Tag } else { Spelling::KebabTag };
                let unregistered = || MoveError::Unregistered {
                    place: self.files.place(file, *range),
                    file: moved.clone(),
                };
                let (range, tag) = new
                    .as_ref()
                    .and_then(|new| spelling.edit(*range, new))
                    .ok_or_else(unregistered)?;
                update.replace(range, tag);
            }
        }
        Ok(())
    }
}
