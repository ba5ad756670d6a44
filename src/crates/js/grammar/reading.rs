//! How oxc reads a text, as far as tree-sitter may read it otherwise.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::Grammar;
use crate::syntax::{Language, budget};

/// The expressions whose extent depends on precedence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    Assignment,
    Await,
    Binary,
    Call,
    Cast,
    Member,
    New,
    NonNull,
    Ternary,
    Unary,
}

pub struct Expression {
    pub class: Class,
    pub range: Range<usize>,
    /// What parentheses have to hold for it to be read: mostly itself.
    pub to_wrap: Range<usize>,
}

#[derive(Default)]
pub struct Reading {
    pub expressions: Vec<Expression>,
    /// Syntax that the grammars lack, and the character with which they can read it.
    pub stand_ins: Vec<(Range<usize>, char)>,
}

impl Class {
    pub fn of_kind(kind: &str) -> Option<Self> {
        Some(match kind.strip_suffix("_expression")? {
            "assignment" | "augmented_assignment" => Self::Assignment,
            "await" => Self::Await,
            "binary" => Self::Binary,
            "call" => Self::Call,
            "as" | "satisfies" => Self::Cast,
            "member" | "subscript" => Self::Member,
            "new" => Self::New,
            "non_null" => Self::NonNull,
            "ternary" => Self::Ternary,
            "unary" | "update" => Self::Unary,
            _ => return None,
        })
    }
}

impl Reading {
    /// `None` if it has a syntax error.
    pub fn of(text: &str, grammar: Grammar) -> Option<Self> {
        let kind = match grammar {
            Grammar::JavaScript => Language::JavaScript,
            Grammar::TypeScript => Language::TypeScript,
            Grammar::Tsx => Language::Tsx,
        };
        let arena = Allocator::default();
        let kinds = [
            kind.source_type().with_module(true),
            kind.source_type().with_commonjs(true),
            Language::Declarations.source_type(),
        ];
        let mut parses =
            kinds.into_iter().filter_map(|it| budget::oxc::parse(&arena, text, it).ok());
        let parsed = parses.find(|it| it.diagnostics.is_empty())?;
        let mut walk = Walk { text, reading: Self::default(), in_types: 0 };
        walk.visit_program(&parsed.program);
        Some(walk.reading)
    }
}

struct Walk<'t> {
    text: &'t str,
    reading: Reading,
    /// The grammars have other kinds for the names there.
    in_types: usize,
}

fn range(span: Span) -> Range<usize> {
    span.start as usize..span.end as usize
}

fn holds_type_names(kind: AstKind<'_>) -> bool {
    matches!(kind, AstKind::TSInterfaceHeritage(_) | AstKind::TSClassImplements(_))
}

impl Walk<'_> {
    fn blank(&mut self, word: &str, within: Range<usize>) {
        let start = self.text[within.clone()].find(word).map(|at| within.start + at);
        self.reading.stand_ins.extend(start.map(|start| (start..start + word.len(), ' ')));
    }

    fn note_stand_ins(&mut self, kind: AstKind<'_>) {
        match kind {
            AstKind::ExportAllDeclaration(it) if it.export_kind.is_type() => {
                self.blank("type", range(it.span))
            }
            AstKind::TSTypeParameter(it) if it.r#in || it.out => {
                self.reading
                    .stand_ins
                    .push((it.span.start as usize..it.name.span.start as usize, ' '));
            }
            // `import('./a').B<C>[]` is read only in some places, and a name in all.
            AstKind::TSImportType(it) => {
                let end = it.qualifier.as_ref().map_or(it.span.end, |name| name.span().start);
                let own = it.span.start as usize..end as usize;
                let is_plain = !self.text[own.clone()].contains(char::is_whitespace)
                    && it.type_arguments.is_some() <= it.qualifier.is_some();
                self.reading.stand_ins.extend(is_plain.then_some((own, '_')));
            }
            AstKind::JSXText(it) => self.ampersands(it.span),
            AstKind::JSXAttribute(it) => {
                it.value
                    .iter()
                    .filter_map(|it| it.as_string_literal())
                    .for_each(|it| self.ampersands(it.span));
            }
            _ => {}
        }
    }

    /// JSX's grammar takes one only as the start of an entity.
    fn ampersands(&mut self, span: Span) {
        let text = span.source_text(self.text);
        for (at, _) in text.match_indices('&') {
            let name = text[at + 1..]
                .trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '#');
            let start = span.start as usize + at;
            self.reading
                .stand_ins
                .extend((!name.starts_with(';')).then_some((start..start + 1, '_')));
        }
    }
}

impl<'a> Visit<'a> for Walk<'_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.in_types += usize::from(holds_type_names(kind));
        self.note_stand_ins(kind);
        let mut to_wrap = kind.span();
        let class = match kind {
            _ if self.in_types > 0 => return,
            AstKind::AssignmentExpression(_) => Class::Assignment,
            AstKind::AwaitExpression(it) => {
                to_wrap = it.argument.span();
                Class::Await
            }
            AstKind::BinaryExpression(_) | AstKind::LogicalExpression(_) => Class::Binary,
            AstKind::CallExpression(_) => Class::Call,
            AstKind::TaggedTemplateExpression(it) => {
                to_wrap.end = it.type_arguments.as_ref().map_or(to_wrap.end, |it| it.span.end);
                Class::Call
            }
            AstKind::TSAsExpression(_) | AstKind::TSSatisfiesExpression(_) => Class::Cast,
            AstKind::ComputedMemberExpression(_)
            | AstKind::PrivateFieldExpression(_)
            | AstKind::StaticMemberExpression(_) => Class::Member,
            AstKind::NewExpression(_) => Class::New,
            AstKind::TSNonNullExpression(_) => Class::NonNull,
            AstKind::ConditionalExpression(_) => Class::Ternary,
            AstKind::UnaryExpression(_) | AstKind::UpdateExpression(_) => Class::Unary,
            _ => return,
        };
        self.reading.expressions.push(Expression {
            class,
            range: range(kind.span()),
            to_wrap: range(to_wrap),
        });
    }

    fn leave_node(&mut self, kind: AstKind<'a>) {
        self.in_types -= usize::from(holds_type_names(kind));
    }
}
