//! The formatters of a workspace, and how each would lay out a file.

use regraft_base::edit::RelPath;

use super::biome::Biome;
use super::editorconfig::EditorConfigs;
use super::lint::Rule;
use super::prettier::Prettier;
use crate::layout::{Dialect, Options};
use crate::project::{Project, Version};

pub struct Formatters {
    pub biome: Biome,
    prettier: Prettier,
    editor: EditorConfigs,
}

impl Formatters {
    pub fn find(project: &Project) -> Self {
        let (biome, prettier) = (Biome::find(project), Prettier::find(project));
        let is_unused = biome.is_unused() && prettier.is_unused();
        let editor =
            if is_unused { EditorConfigs::default() } else { EditorConfigs::find(project) };
        Self { biome, prettier, editor }
    }

    pub fn is_empty(&self) -> bool {
        self.biome.is_unused() && self.prettier.is_unused()
    }

    /// `None` if Prettier leaves the file alone.
    pub fn prettier_release(&self, project: &Project, path: &RelPath) -> Option<Version> {
        match self.prettier.options(project, &self.editor, path, None)?.dialect {
            Dialect::Prettier(release) => Some(release),
            Dialect::Biome(_) => None,
        }
    }

    /// Those of each that may be in charge, which only the file's text can settle. `as_rule` is
    /// `prettier/prettier`, where a linter has that on.
    pub fn options(
        &self,
        project: &Project,
        path: &RelPath,
        as_rule: Option<&Rule>,
    ) -> Vec<Options> {
        let biome = self.biome.settings(path).and_then(|it| it.layout(&self.editor));
        let prettier = |rule| self.prettier.options(project, &self.editor, path, rule);
        let by_rule = as_rule.and_then(|rule| prettier(Some(rule)));
        let mut all: Vec<_> = [biome, by_rule, prettier(None)].into_iter().flatten().collect();
        all.dedup();
        all
    }
}
