//! Imports and exports.
//!
//! ```js
//! import { a } from './one-name-stays-on-its-line.js';
//! import b, {
//!   c,
//! } from './b.js';
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::*;

use super::Printer;
use crate::layout::doc::{Doc, docs};
use crate::layout::tree::Role;
use crate::syntax::range;

impl<'s, 'a: 's> Printer<'s, 'a> {
    pub fn module_declaration(self, declaration: &ModuleDecl) -> Option<Doc<'a>> {
        let (lowering, end) = (self.lowering(), self.semicolon());
        Some(match declaration {
            ModuleDecl::Import(it) => docs![self.import(it)?, end],
            ModuleDecl::ExportNamed(it) => docs![self.export_list(it)?, end],
            ModuleDecl::ExportAll(it) => {
                docs!["export * from ", self.origin(&it.src, &it.with)?, end]
            }
            ModuleDecl::ExportDecl(it) => docs!["export ", self.declaration(&it.decl)?],
            ModuleDecl::ExportDefaultExpr(it) => {
                docs!["export default ", self.expression(&it.expr, Role::Other)?, end]
            }
            ModuleDecl::ExportDefaultDecl(it) => {
                let value = match &it.decl {
                    DefaultDecl::Fn(it) => lowering.function(it.ident.as_ref(), &it.function)?,
                    DefaultDecl::Class(it) => lowering.class(it.ident.as_ref(), &it.class)?,
                    DefaultDecl::TsInterfaceDecl(_) => return None,
                };
                docs!["export default ", self.terminated(&value)]
            }
            _ => return None,
        })
    }

    fn import(self, import: &ImportDecl) -> Option<Doc<'a>> {
        let (named, whole): (Vec<_>, Vec<_>) =
            import.specifiers.iter().partition(|it| it.is_named());
        let mut clause: Vec<_> = whole.iter().map(|it| range(*it).of(self.text).into()).collect();
        if !named.is_empty() {
            let names = named.iter().map(|it| (range(*it), range(*it).of(self.text).into()));
            clause.push(self.names(names.collect(), !whole.is_empty()).group());
        }
        let from = (!clause.is_empty()).then(|| docs![Doc::join(clause, &", ".into()), " from "]);
        let origin = self.origin(&import.src, &import.with)?;
        Some(docs!["import ", import.type_only.then_some("type "), from, origin])
    }

    fn export_list(self, export: &NamedExport) -> Option<Doc<'a>> {
        let name = |it: &ExportSpecifier| Some((range(it), self.exported_name(it.as_named()?)));
        let names = export.specifiers.iter().map(name).collect::<Option<Vec<_>>>()?;
        let names = match (&names[..], self.options.is_biome()) {
            ([], _) => "{}".into(),
            // Biome treats a list that is passed on as it does an object.
            ([(first, _), ..], true) if export.src.is_some() => {
                let is_broken = self.source().line_breaks(range(export).start, first.start) > 0;
                self.names(names, is_broken).broken_if(is_broken).group()
            }
            (_, is_biome) => self.names(names, is_biome).group(),
        };
        let from = match &export.src {
            Some(specifier) => docs![" from ", self.origin(specifier, &export.with)?],
            None => "".into(),
        };
        Some(docs!["export ", export.type_only.then_some("type "), names, from])
    }

    fn exported_name(self, specifier: &ExportNamedSpecifier) -> Doc<'a> {
        let Some(ModuleExportName::Str(name)) = &specifier.exported else {
            return range(specifier).of(self.text).into();
        };
        let local = Range::new(range(specifier).start, range(name).start);
        docs![local.of(self.text), self.string(range(name).of(self.text))]
    }

    fn names(self, names: Vec<(Range, Doc<'a>)>, may_break_one: bool) -> Doc<'a> {
        let may_break_one = may_break_one || self.options.breaks_lone_names;
        let can_break =
            may_break_one || names.len() > 1 || names.iter().any(|(it, _)| self.has_comments(*it));
        let names = names.into_iter().map(|(range, doc)| self.with_comments(range, doc));
        let braces = self.braces(Doc::join(names, &docs![",", Doc::line()]), true);
        if can_break { braces } else { braces.flattened() }
    }

    fn origin(self, specifier: &Str, attributes: &Option<Box<ObjectLit>>) -> Option<Doc<'a>> {
        let specifier = self.string(range(specifier).of(self.text));
        let Some(attributes) = attributes else { return Some(specifier) };
        let attributes = self.expression(&Expr::Object(*attributes.clone()), Role::Other)?;
        let attributes = if self.options.is_biome() { attributes } else { attributes.flattened() };
        Some(docs![specifier, " with ", attributes])
    }
}
