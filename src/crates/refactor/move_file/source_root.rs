//! The folder whose layout tsc copies to `outDir`, where no `rootDir` says.

use regraft_base::edit::RelPath;
use regraft_js::syntax::Language;

use super::configuration::{Configuration, covers};

impl Configuration<'_> {
    /// The deepest folder that holds all the inputs. `None` if the move makes it another.
    pub(super) fn inferred_root(&self) -> Option<RelPath> {
        let folder = &self.base.old;
        let settings = self.files.resolver.strict().settings(&folder.child("tsconfig.json"))?;
        let is_on = |option: &str| settings["compilerOptions"][option] == true;
        if is_on("composite") {
            return Some(folder.clone());
        }
        let patterns = |key: &str| -> Vec<_> {
            let listed = settings[key].as_array().into_iter().flatten();
            listed.filter_map(|it| Some(covers(it.as_str()?, folder))).collect()
        };
        let (include, files, exclude) =
            (patterns("include"), patterns("files"), patterns("exclude"));
        let takes_all = include.is_empty() && files.is_empty();
        let is_input = |path: &&RelPath| {
            let is_compiled = match Language::of(path) {
                Some(Language::TypeScript | Language::Tsx) => true,
                Some(Language::JavaScript) => is_on("allowJs"),
                _ => false,
            };
            let is_included = (takes_all && path.is_within(folder)
                || include.iter().any(|it| it(path)))
                && !exclude.iter().any(|it| it(path));
            is_compiled && (is_included || files.iter().any(|it| it(path)))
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
