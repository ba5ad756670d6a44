//! Names in JSDoc, looked up in the scope of what the comment describes.

use regraft_base::edit::Range;

use super::{Context, Key, Walker};
use crate::project::Rules;
use crate::symbols::index::*;
use crate::syntax::Language;
use crate::syntax::jsdoc::{Mention, Use, mentions};

impl Walker<'_> {
    pub(super) fn docs(&mut self, comments: &[Range]) {
        let mut scopes: Vec<_> = self.index.scopes.iter().map(|(id, it)| (it.range, id)).collect();
        scopes.retain(|(range, _)| range.start < range.end);
        scopes.sort_by_key(|(range, id)| (range.start, *id));
        for comment in comments {
            let found = mentions(self.text, *comment);
            if found.is_empty() {
                continue;
            }
            let next = scopes.partition_point(|(range, _)| range.start <= comment.start);
            let all = &self.index.scopes;
            let around = all.chain(scopes[next - 1].1).find(|it| all[*it].range.contains(*comment));
            let around = around.unwrap_or(ScopeId::TOP);
            let stands_alone = found.iter().any(|it| it.how == Use::Typedef);
            let mut following = scopes[next..].iter().map(|(_, id)| *id);
            let described = following
                .find(|it| all[*it].kind == ScopeKind::Parameters)
                .filter(|it| !stands_alone && self.is_header(comment.end, all[*it].range.start));
            self.context.scope = around;
            let context = match described {
                Some(scope) => Context { scope, ..self.context },
                None => self.open(ScopeKind::Block, *comment, None),
            };
            self.with(context, |this| found.iter().for_each(|it| this.mention(it, around)));
        }
    }

    /// Whether the text is no more than leads up to a function, as `export const f =` does.
    fn is_header(&self, start: u32, end: u32) -> bool {
        let between = &self.text[start as usize..end as usize];
        let code =
            between.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("//"));
        !between.contains([';', '{', '}']) && !between.contains("/**") && code.take(3).count() <= 2
    }

    fn doc_key(&self, range: Range) -> Key {
        (range.of(self.text).into(), range)
    }

    fn mention(&mut self, mention: &Mention, around: ScopeId) {
        let Mention { how, specifier, path } = mention;
        let module =
            specifier.map(|it| Value::Module(self.request(self.doc_key(it), Rules::Import)));
        let Some((first, others)) = path.split_first() else { return };
        let (text, range) = self.doc_key(*first);
        // TypeScript's own files get nothing from declarations in comments.
        let declares = self.language == Language::JavaScript;
        let name = match (how, module) {
            (Use::Import | Use::WholeImport { .. }, Some(module)) => {
                let outer = Context { scope: around, ..self.context };
                return self.with(outer, |this| this.doc_import(*how, module, path));
            }
            (_, Some(module)) => self.member(module, (text, range), Role::Doc),
            (Use::Typedef, _) if declares && others.is_empty() => {
                let outer = Context { scope: around, ..self.context };
                self.with(outer, |this| match around {
                    ScopeId::TOP => this.declare_member((text, range), SymbolKind::Type),
                    _ => this.declare_in(around, (text, range), SymbolKind::Type),
                })
            }
            (Use::Template, _) if declares => {
                self.declare_in(self.context.scope, (text, range), SymbolKind::TypeParameter)
            }
            (Use::Parameter | Use::Template, _) => {
                if self.index.scopes.declared_in(self.context.scope, &text).is_empty() {
                    return;
                }
                self.lexical(text, range, Role::Doc, Meaning::ANY)
            }
            (Use::Value, _) => self.lexical(text, range, Role::Doc, Meaning::VALUE),
            (Use::Link, _) => self.lexical(text, range, Role::Doc, Meaning::ANY),
            _ => self.lexical(text, range, Role::Doc, Meaning::DOC_TYPE),
        };
        others.iter().fold(name, |object, key| {
            self.member(Value::Name(object), self.doc_key(*key), Role::Doc)
        });
    }

    fn doc_import(&mut self, how: Use, module: Value, path: &[Range]) {
        let token = path[path.len() - 1];
        let local = self.declare_in(self.context.scope, self.doc_key(token), SymbolKind::Import);
        let source = match how {
            Use::WholeImport { is_namespace: true } => return self.assign(local, module, token),
            Use::WholeImport { .. } => self.implied(module, "default", token, Role::Import),
            _ => {
                let source = self.member(module, self.doc_key(path[0]), Role::Import);
                self.pair(source, " as ", local);
                source
            }
        };
        self.assign(local, Value::Name(source), token);
        self.link(local, source);
    }
}
