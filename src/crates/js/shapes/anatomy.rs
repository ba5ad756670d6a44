//! What a line's text does not tell of it: whether it is code at all, and what its names mean.

use std::ops::RangeInclusive;

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_semantic::SemanticBuilder;
use oxc_span::{GetSpan, Span};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::syntax::{Language, budget, require_shallow};

/// Lines count from 0. That of a file which is no script is empty.
#[derive(Default)]
pub struct Anatomy {
    /// The lines of each at the top level.
    pub statements: Vec<RangeInclusive<usize>>,
    /// Those that start inside a string or a template.
    in_string: FxHashSet<usize>,
    in_comment: FxHashSet<usize>,
    with_require: FxHashSet<usize>,
    /// How many statements end on a line: at the top level, and simple ones anywhere.
    endings: FxHashMap<usize, [usize; 2]>,
    globals: FxHashSet<String>,
    declarations: FxHashMap<String, usize>,
    /// Of the top level.
    reassigned: FxHashSet<String>,
}

impl Anatomy {
    /// `None` if it does not parse.
    pub fn of(text: &str, language: Language) -> Option<Self> {
        let (arena, text) = (Allocator::default(), text.trim_start_matches('\u{feff}'));
        require_shallow(text).ok()?;
        let kinds =
            [language.source_type().with_module(true), language.source_type().with_commonjs(true)];
        let mut parses =
            kinds.into_iter().filter_map(|it| budget::oxc::parse(&arena, text, it).ok());
        let parsed = parses.find(|it| it.diagnostics.is_empty())?;
        let semantic =
            SemanticBuilder::new().with_build_nodes(true).build(&parsed.program).semantic;

        let breaks: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let line = |offset: u32| breaks.partition_point(|at| *at < offset as usize);
        let later_lines = |span: Span| line(span.start) + 1..=line(span.end);
        let mut this = Self::default();
        let directives = parsed.program.directives.iter().map(|it| it.span);
        for span in directives.chain(parsed.program.body.iter().map(GetSpan::span)) {
            this.statements.push(line(span.start)..=line(span.end));
            this.endings.entry(line(span.end)).or_default()[0] += 1;
        }
        this.in_comment.extend(parsed.program.comments.iter().flat_map(|it| later_lines(it.span)));
        for node in semantic.nodes().iter() {
            match node.kind() {
                AstKind::StringLiteral(_) | AstKind::TemplateElement(_) => {
                    this.in_string.extend(later_lines(node.span()));
                }
                AstKind::ExpressionStatement(_)
                | AstKind::ReturnStatement(_)
                | AstKind::VariableDeclaration(_) => {
                    this.endings.entry(line(node.span().end)).or_default()[1] += 1;
                }
                AstKind::IdentifierReference(it) if it.name == "require" => {
                    this.with_require.insert(line(it.span.start));
                }
                _ => {}
            }
        }
        let scoping = semantic.scoping();
        this.globals.extend(scoping.root_unresolved_references().keys().map(|it| it.to_string()));
        for symbol in scoping.symbol_ids() {
            let name = scoping.symbol_name(symbol).to_owned();
            let is_outermost = scoping.symbol_scope_id(symbol) == scoping.root_scope_id();
            this.reassigned
                .extend((is_outermost && scoping.symbol_is_mutated(symbol)).then(|| name.clone()));
            *this.declarations.entry(name).or_default() += 1;
        }
        Some(this)
    }

    pub fn is_in_string(&self, line: usize) -> bool {
        self.in_string.contains(&line)
    }

    pub fn is_code(&self, line: usize) -> bool {
        !self.in_string.contains(&line) && !self.in_comment.contains(&line)
    }

    pub fn calls_require(&self, line: usize) -> bool {
        self.with_require.contains(&line)
    }

    pub fn statement_from(&self, line: usize) -> Option<&RangeInclusive<usize>> {
        let index = self.statements.binary_search_by_key(&line, |it| *it.start()).ok()?;
        self.is_code(line).then(|| &self.statements[index])
    }

    pub fn endings(&self, line: usize) -> [usize; 2] {
        self.endings.get(&line).copied().unwrap_or_default()
    }

    pub fn uses_global(&self, name: &str) -> bool {
        self.globals.contains(name)
    }

    pub fn is_declared_once(&self, name: &str) -> bool {
        self.declarations.get(name) == Some(&1)
    }

    pub fn is_reassigned(&self, name: &str) -> bool {
        self.reassigned.contains(name)
    }
}
