//! Exports a variable, and takes an export back.

use regraft_base::edit::{Range, RelPath, TextEditBuilder};
use regraft_base::error::Result;
use regraft_js::module::{Export, ExportForm, Module, StatementKind};
use regraft_js::symbols::index::MAIN;
use regraft_js::syntax::print;
use swc_atoms::Atom;

use super::lists::{Item, kept, relist};
use super::{Drafts, statements};

impl Drafts<'_> {
    /// Under its own name, unless it has that already.
    pub fn export(&mut self, path: &RelPath, local: &Atom) -> Result<()> {
        let (module, model) = (self.module(path)?, self.model(path)?);
        if module.exports.iter().any(|it| it.name == *local) {
            return Ok(());
        }
        let (source, style) = (module.source(), model.style());
        let mut declarations = module
            .statements
            .iter()
            .filter(|it| it.kind == StatementKind::Declaration && it.names.contains(local))
            .peekable();
        let is_exported =
            |statement: Range| module.exports.iter().any(|it| it.statement == statement);
        if !model.is_commonjs()
            && declarations.peek().is_some_and(|it| it.names.len() == 1 && !is_exported(it.range))
        {
            let mut edit = TextEditBuilder::default();
            declarations.for_each(|it| edit.insert(after_decorators(&module, it.range), "export "));
            return self.edit(&module, edit);
        }
        // `module.exports = { a }` reads the variable at once.
        let declared_by =
            declarations.map(|it| it.range.end).max().filter(|_| model.is_commonjs()).unwrap_or(0);
        let lists_values = |it: &&Export| {
            it.statement.start >= declared_by
                && !it.statement.of(&module.text).starts_with("export type")
        };
        if let Some(ExportForm::Item { list, items, .. }) = module
            .exports
            .iter()
            .filter(lists_values)
            .map(|it| &it.form)
            .find(|it| matches!(it, ExportForm::Item { .. }))
        {
            let mut all = kept(source, items);
            all.push(Item::New(if model.index.keeps_to_es5() {
                format!("{local}: {local}")
            } else {
                local.to_string()
            }));
            return self.replace(&module, *list, relist(source, *list, items, &all));
        }
        let braces = print::braces(&[local.to_string()], 0, style);
        let assigns_each = |it: &Module| {
            it.exports.iter().any(|export| export.statement.of(&it.text).starts_with("exports."))
        };
        let statement = match model.is_commonjs() {
            false => format!("export {braces}"),
            true if module.exports.iter().any(|it| it.name == MAIN) => {
                format!("module.exports.{local} = {local}")
            }
            true if assigns_each(&module) || assigns_each(&model) || model.index.keeps_to_es5() => {
                format!("exports.{local} = {local}")
            }
            true if module.text.contains("exports") => format!("module.exports.{local} = {local}"),
            true => format!("module.exports = {braces}"),
        };
        let (range, text) =
            statements::appended(&module, &(statement + style.semicolon()), style.newline);
        self.replace(&module, range, text)
    }

    /// Removes each export for which `goes` holds. A variable stays, and a value that has none goes too.
    pub fn unexport(&mut self, path: &RelPath, goes: impl Fn(&Export) -> bool) -> Result<()> {
        loop {
            let module = self.module(path)?;
            let Some(export) = module.exports.iter().find(|it| goes(it)) else { return Ok(()) };
            let source = module.source();
            let (range, text) = match &export.form {
                ExportForm::Keyword(words) if export.local.is_some() => (*words, String::new()),
                ExportForm::Item { list, items, position } if items.len() > 1 => {
                    let mut all = kept(source, items);
                    all.remove(*position);
                    (*list, relist(source, *list, items, &all))
                }
                _ => {
                    let (range, text) = statements::removal(
                        &module,
                        statements::with_comments(&module, export.statement),
                    );
                    (range, text.to_owned())
                }
            };
            self.replace(&module, range, text)?;
        }
    }
}

/// TypeScript's older decorators have to come before `export`.
fn after_decorators(module: &Module, statement: Range) -> u32 {
    let text = statement.of(&module.text);
    let class = text
        .match_indices('\n')
        .map(|it| it.0 + 1)
        .find(|at| text[*at..].starts_with("class ") || text[*at..].starts_with("abstract class "));
    statement.start + class.filter(|_| text.starts_with('@')).unwrap_or(0) as u32
}
