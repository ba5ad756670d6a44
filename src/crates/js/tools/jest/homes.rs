//! Where a new option can be written, so that every run of Jest has it.
//!
//! ```jsonc
//! { "jest": { "transform": {} } }   // in package.json, if there are no settings yet
//! ```

use std::sync::Arc;

use serde_json::Value as Json;

use super::settings::{Origin, Settings, Source};
use crate::config::{Config, Editor, Refusal};
use crate::project::Project;

#[derive(Clone, Debug)]
pub struct Home {
    pub config: Arc<Config>,
    is_manifest: bool,
}

impl Home {
    /// Empty if some run would not get the option, or would take `<rootDir>` for another folder.
    pub(super) fn all_of(project: &Project, settings: &Settings) -> Vec<Self> {
        let is_plain =
            |key| settings.values(key).next().is_none() && settings.flag(key).next().is_none();
        let sources = settings.sources.iter().filter(|it| it.origin != Origin::Base);
        let is_at_root = |it: &Source| {
            it.origin != Origin::Elsewhere && it.config.path.parent() == settings.folder
        };
        if !["preset", "projects", "rootDir"].into_iter().all(is_plain)
            || !sources.clone().all(is_at_root)
        {
            return Vec::new();
        }
        if settings.sources.is_empty() {
            let manifest =
                Config::read(project.view().base(), &settings.folder.child("package.json"));
            let home = manifest.map(|it| Self { config: Arc::new(it), is_manifest: true });
            return home.into_iter().collect();
        }
        let home = |it: &Source| Self {
            config: it.config.clone(),
            is_manifest: it.origin == Origin::Manifest,
        };
        sources.map(home).collect()
    }

    /// Adds an entry to the object that is the value of `option`.
    pub fn add(
        &self,
        editor: &mut Editor,
        option: &str,
        key: &str,
        value: Json,
    ) -> Result<(), Refusal> {
        let path = ["jest", option, key];
        editor.set(&self.config.root, &path[usize::from(!self.is_manifest)..], value, &[])
    }

    pub(super) fn can_add_to(&self, option: &str) -> bool {
        self.add(&mut Editor::new(&self.config), option, "new", Json::Null).is_ok()
    }
}
