//! What becomes of a file that has lost its exports.

use regraft_base::error::Result;
use regraft_js::module::{ImportForm, Module, StatementKind};
use regraft_js::project::Format;

use super::{Drafts, statements};

impl Drafts<'_> {
    /// With nothing left it goes, and so does any `export *` of it. Otherwise it stays a module.
    pub fn tidy_remains(&mut self, before: &Module, may_go: bool) -> Result<()> {
        let (path, left) = (&before.path, self.module(&before.path)?);
        let had_exports = !before.exports.is_empty()
            || before.imports.iter().any(|it| it.form == ImportForm::Reexport);
        let is_empty = left.statements.iter().all(|it| it.kind == StatementKind::Directive);
        if may_go && had_exports && is_empty && self.drop_stars_of(before)? {
            self.delete(path);
            return Ok(());
        }
        // With no import or export, a compiler or a bundler would take its names for globals.
        let is_module_anyway = !before.language.is_typescript()
            && self.files.project.format_of(path) == Format::Module;
        if left.index.is_script() && before.index.has_module_syntax && !is_module_anyway {
            let style = before.style();
            let (range, text) = statements::appended(
                &left,
                &format!("export {{}}{}", style.semicolon()),
                style.newline,
            );
            self.replace(&left, range, text)?;
        }
        Ok(())
    }

    /// Changes nothing, and returns false, if something still loads it in another way.
    fn drop_stars_of(&mut self, Module { path, .. }: &Module) -> Result<bool> {
        let importers = self.files.importers_of(path);
        let mut stars = Vec::new();
        for importer in importers {
            let Ok(module) = self.module(self.files.path(importer)) else { return Ok(false) };
            let leads_here =
                |specifier: &str| self.target(&module.path, specifier).as_ref() == Some(path);
            let star =
                module.imports.iter().find(|it| it.is_star && leads_here(&it.specifier)).cloned();
            if module.index.requests.iter().filter(|it| leads_here(&it.specifier)).count()
                > usize::from(star.is_some())
            {
                return Ok(false);
            }
            stars.extend(star.map(|it| (module, it)));
        }
        stars.iter().try_for_each(|(module, star)| self.remove_statement(module, star, false))?;
        Ok(true)
    }
}
