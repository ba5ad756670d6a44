//! The top level of one file: its statements, what they declare and use, its imports and its exports.
//!
//! Must never know: other files.

mod exports;
mod imports;
mod nature;

use std::collections::BTreeSet;
use std::sync::Arc;

use regraft_base::edit::{Range, RelPath};
use swc_atoms::Atom;
use swc_ecma_ast::*;

pub use self::exports::{Export, ExportForm};
pub use self::imports::{Binding, Import, ImportForm};
pub use self::nature::Nature;
use crate::components::{is_component, parse_file};
use crate::facts::collect;
use crate::symbols::index::{Index, Name, Role, ScopeId};
use crate::symbols::index_file;
use crate::syntax::{Language, Source, Style, SyntaxError, range, script_blocks};

pub struct Module {
    pub path: RelPath,
    pub text: Arc<str>,
    pub language: Language,
    pub index: Index,
    pub comments: Vec<Range>,
    pub statements: Vec<Statement>,
    pub imports: Vec<Import>,
    pub exports: Vec<Export>,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub range: Range,
    pub kind: StatementKind,
    /// What it declares, or with [`StatementKind::Extension`] what it adds to.
    pub names: Vec<Atom>,
    /// Of running it.
    pub nature: Nature,
}

/// Those that belong at the top of a file come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StatementKind {
    /// `'use strict'`
    Directive,
    Import,
    Declaration,
    /// `Cart.prototype.total = ...`, `Card.displayName = ...`
    Extension,
    /// It only exports what is declared elsewhere: `export { a }`, `module.exports = { a }`.
    Listing,
    /// It exports values that have no variable: `exports.a = () => {}`, `export default {}`.
    Export,
    Other,
}

impl Module {
    pub fn parse(path: &RelPath, text: Arc<str>, language: Language) -> Result<Self, SyntaxError> {
        let _file = regraft_base::in_flight::enter(path.as_str());
        let (parsed, index) =
            (parse_file(path, &text, language)?, index_file(path, &text, language)?);
        let mut items = match parsed.program {
            Program::Module(module) => module.body,
            Program::Script(script) => script.body.into_iter().map(ModuleItem::Stmt).collect(),
        };
        if is_component(path) {
            let blocks = script_blocks(path, &text);
            items.retain(|item| blocks.iter().any(|it| it.range.contains(range(item))));
        }
        let (statements, imports, exports) = Default::default();
        let mut this = Self {
            path: path.clone(),
            text,
            language,
            index,
            comments: parsed.comments,
            statements,
            imports,
            exports,
        };
        items.iter().for_each(|item| this.add(item));
        Ok(this)
    }

    fn add(&mut self, item: &ModuleItem) {
        let whole = self.source().own_part(range(item));
        let import = imports::of(item, whole, &self.text);
        let exports = exports::of(item, whole, &self.text, &self.index);
        let declared = self
            .index
            .scopes
            .symbols()
            .filter(|(_, it)| it.scope == ScopeId::TOP)
            .map(|(_, it)| &self.index[it.declaration]);
        let mut names: Vec<_> =
            declared.filter(|it| whole.contains(it.range)).map(|it| it.text.clone()).collect();
        let expression = item.as_stmt().and_then(Stmt::as_expr).map(|it| &*it.expr);
        let is_declaration = item.as_stmt().is_none_or(Stmt::is_decl) && !names.is_empty();
        let kind = match expression.and_then(extended) {
            _ if import.is_some() => StatementKind::Import,
            _ if is_declaration => StatementKind::Declaration,
            _ if !exports.is_empty() && exports.iter().all(|it| it.local.is_some()) => {
                StatementKind::Listing
            }
            _ if !exports.is_empty() || item.is_module_decl() => StatementKind::Export,
            _ if expression.is_some_and(Expr::is_lit) => StatementKind::Directive,
            Some(object) if self.declares(&object.sym) => {
                names = vec![object.sym.clone()];
                StatementKind::Extension
            }
            _ => StatementKind::Other,
        };
        let nature = match (kind, expression.and_then(Expr::as_assign)) {
            (StatementKind::Other, _)
                if !item.as_stmt().is_some_and(|it| it.is_empty() || it.is_decl()) =>
            {
                Nature::Acts
            }
            (_, Some(assign)) => Nature::of(&*assign.right),
            _ => Nature::of(item),
        };
        names.dedup();
        self.statements.push(Statement { range: whole, kind, names, nature });
        self.imports.extend(import);
        self.exports.extend(exports);
    }

    pub fn source(&self) -> Source<'_> {
        Source { text: &self.text, comments: &self.comments }
    }

    pub fn style(&self) -> Style {
        let Ok(parsed) = parse_file(&self.path, &self.text, self.language) else {
            return Style::default();
        };
        let style = collect(&self.text, parsed).style.with_rare_habits(&self.text);
        let texts = self.statements.iter().map(|it| it.range.of(&self.text));
        let (with, without): (Vec<_>, Vec<_>) =
            texts.filter(|it| !it.ends_with('}')).partition(|it| it.ends_with(';'));
        let semicolons = match (with.len(), without.len()) {
            (0, 0) => self.text.lines().any(|it| it.trim_end().ends_with(';')),
            (with, without) => with >= without,
        };
        Style { semicolons, ..style }
    }

    pub fn is_commonjs(&self) -> bool {
        self.index.uses_commonjs && !self.index.has_module_syntax
    }

    /// Whether something at the top level has this name, be it an import.
    pub fn declares(&self, name: &Atom) -> bool {
        !self.index.scopes.declared_in(ScopeId::TOP, name).is_empty()
    }

    /// Under any name.
    pub fn is_exported(&self, local: &Atom) -> bool {
        self.exports.iter().any(|it| it.local.as_ref() == Some(local))
    }

    pub fn binding(&self, local: &str) -> Option<(&Import, &Binding)> {
        let imports = self.imports.iter().filter(|it| it.form != ImportForm::Reexport);
        imports
            .flat_map(|import| import.bindings.iter().map(move |it| (import, it)))
            .find(|it| it.1.local == local)
    }

    /// The occurrences of top-level symbols, but for where they are declared or imported.
    pub fn uses(&self) -> impl Iterator<Item = &Name> {
        let is_top = |name: &&Name| {
            name.symbol().is_some_and(|it| self.index.scopes[it].scope == ScopeId::TOP)
        };
        self.index
            .names
            .iter()
            .filter(is_top)
            .filter(|it| !matches!(it.role, Role::Declaration | Role::Import))
    }

    /// The top-level names that its code needs. In JavaScript, JSDoc's types count.
    pub fn used_names(&self) -> BTreeSet<Atom> {
        let counts = |it: &&Name| it.role != Role::Doc || !self.language.is_typescript();
        let exported = self.exports.iter().filter_map(|it| it.local.clone());
        self.uses().filter(counts).map(|it| it.text.clone()).chain(exported).collect()
    }

    /// Whether compiled code still has the import.
    pub fn loads(&self, import: &Import) -> bool {
        let is_value = |binding: &Binding| {
            !binding.is_type
                && (import.form != ImportForm::Import
                    || !self.language.is_typescript()
                    || self.uses().any(|it| {
                        it.text == binding.local && !matches!(it.role, Role::Type | Role::Doc)
                    }))
        };
        import.bindings.is_empty() && !import.is_type || import.bindings.iter().any(is_value)
    }
}

/// The `Cart` of `Cart.prototype.total = ...`.
fn extended(expression: &Expr) -> Option<&Ident> {
    let mut object = &*expression.as_assign()?.left.as_simple()?.as_member()?.obj;
    while let Expr::Member(inner) = object {
        object = &inner.obj;
    }
    object.as_ident()
}
