//! The folder whose layout tsc copies to `outDir`.
//!
//! With `src/a.ts` and `src/b/c.ts` as its inputs that is `src`, and it writes `a.js` and `b/c.js`.

use regraft_base::edit::RelPath;
use regraft_js::project::Tsconfig;
use regraft_js::syntax::Language;

use super::configuration::Configuration;

impl Configuration<'_> {
    /// `rootDir`, or else the deepest folder that holds all the inputs. `None` if the move makes
    /// that another.
    pub(super) fn source_root(&self, tsconfig: &Tsconfig) -> Option<RelPath> {
        let folder = &self.base.old;
        if tsconfig.root_dir.is_some() {
            return tsconfig.root_dir.clone();
        }
        if tsconfig.is_on("composite") {
            return Some(folder.clone());
        }
        let is_taken = tsconfig.inputs();
        let is_input = |path: &&RelPath| {
            let is_compiled = match Language::of(path) {
                Some(Language::TypeScript | Language::Tsx) => true,
                Some(Language::JavaScript) => tsconfig.is_on("allowJs"),
                _ => false,
            };
            is_compiled && is_taken(path)
        };
        let inputs: Vec<_> = self.files.workspace.files().filter(is_input).collect();
        let root = common_folder(inputs.iter().copied())?;
        let after = common_folder(inputs.iter().map(|it| self.moves.file(it)))?;
        (after == self.moves.path(&root)).then_some(root)
    }
}

fn common_folder<'a>(files: impl Iterator<Item = &'a RelPath>) -> Option<RelPath> {
    files.map(RelPath::parent).reduce(|mut common, folder| {
        while !folder.is_within(&common) {
            common = common.parent();
        }
        common
    })
}
