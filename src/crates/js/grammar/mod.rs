//! tree-sitter's view of one file, for patterns and outlines. It reads a file with errors too.
//!
//! Must never know: other files.

mod document;
mod outline;
mod reading;
mod steering;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, TSLanguage};
use ast_grep_core::{AstGrep, Doc as _, Language, Pattern, PatternError};
use regraft_base::edit::{Range, RelPath};
use serde::{Deserialize, Serialize};

use crate::components::{Component, is_component};
use crate::syntax::{self, SyntaxError, require_shallow};
pub use outline::{Definition, Outline};

pub type Doc = document::Document;
pub type Tree = AstGrep<Doc>;
pub type Node<'tree> = ast_grep_core::Node<'tree, Doc>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Grammar {
    /// With JSX.
    JavaScript,
    TypeScript,
    Tsx,
}

impl Grammar {
    /// In the order of their discriminants.
    pub const ALL: [Self; 3] = [Self::JavaScript, Self::TypeScript, Self::Tsx];

    pub fn for_extension(extension: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.extensions().lines().any(|known| known == extension))
    }

    /// By its name or one of its extensions, in any case.
    pub fn named(name: &str) -> Option<Self> {
        let by_name = Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name));
        by_name.or_else(|| Self::for_extension(&name.to_ascii_lowercase()))
    }

    /// `first_bytes` is asked only about a file with no extension, which may be a program for Node.
    pub fn of(path: &RelPath, first_bytes: impl FnOnce() -> Vec<u8>) -> Option<Self> {
        if !path.extension().is_empty() {
            return Self::for_extension(path.extension());
        }
        syntax::Language::of_shebang(&first_bytes()).and(Some(Self::JavaScript))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "JavaScript",
            Self::TypeScript => "TypeScript",
            Self::Tsx => "TSX",
        }
    }

    /// It fails only for a text that is too deep or too costly. Syntax errors are nodes of the
    /// tree.
    pub fn parse(self, text: &str) -> Result<Tree, SyntaxError> {
        self.document(text).map(Tree::doc)
    }

    /// Like [`Self::parse`], and for a component only its code.
    pub fn parse_file(self, path: &RelPath, text: &str) -> Result<Tree, SyntaxError> {
        if !is_component(path) {
            return self.parse(text);
        }
        let component = Component::read(path, text)?;
        let code = component.flat(text);
        require_shallow(&code)?;
        Ok(Tree::doc(Doc {
            component: Some(component.into()),
            ..steering::parse(text, &code, self)?
        }))
    }

    pub fn of_language(language: syntax::Language) -> Self {
        match language {
            syntax::Language::JavaScript | syntax::Language::Flow => Self::JavaScript,
            syntax::Language::TypeScript | syntax::Language::Declarations => Self::TypeScript,
            syntax::Language::Tsx => Self::Tsx,
        }
    }

    fn document(self, text: &str) -> Result<Doc, SyntaxError> {
        require_shallow(text)?;
        steering::parse(text, text, self)
    }

    fn extensions(self) -> &'static str {
        match self {
            Self::JavaScript => regraft_grammars::javascript::EXTENSIONS,
            Self::TypeScript => regraft_grammars::typescript::EXTENSIONS,
            Self::Tsx => regraft_grammars::tsx::EXTENSIONS,
        }
    }
}

impl Language for Grammar {
    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language().field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder<'_>) -> Result<Pattern, PatternError> {
        builder.build(|text| self.document(text).map_err(|error| error.message))
    }
}

impl LanguageExt for Grammar {
    fn get_ts_language(&self) -> TSLanguage {
        match self {
            Self::JavaScript => regraft_grammars::javascript::LANGUAGE.into(),
            Self::TypeScript => regraft_grammars::typescript::LANGUAGE.into(),
            Self::Tsx => regraft_grammars::tsx::LANGUAGE.into(),
        }
    }
}

pub fn source(tree: &Tree) -> &str {
    tree.root().get_doc().get_source()
}

pub fn component(tree: &Tree) -> Option<&Component> {
    tree.root().get_doc().component.as_deref()
}

pub fn range(node: &Node<'_>) -> Range {
    let bytes = node.range();
    Range::new(bytes.start as u32, bytes.end as u32)
}

pub fn has_error(node: &Node<'_>) -> bool {
    node.get_inner_node().has_error()
}

pub fn is_comment(node: &Node<'_>) -> bool {
    matches!(&*node.kind(), "comment" | "html_comment")
}

/// Where the grammar first had to skip or make up a token, or has misread an expression.
pub fn first_error(tree: &Tree) -> Option<u32> {
    let mut node = Some(tree.root()).filter(has_error)?;
    loop {
        let faulty = node.children().find(has_error);
        match faulty {
            Some(child) => node = child,
            None => return Some(range(&node).start),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_with_no_extension_is_javascript_if_node_runs_it() {
        let grammar = |start: &str| Grammar::of(&RelPath::new("bin/a").unwrap(), || start.into());
        assert_eq!(grammar("#!/usr/bin/env node\r\n"), Some(Grammar::JavaScript));
        assert_eq!(grammar("#!/usr/bin/nodejs\n"), Some(Grammar::JavaScript));
        assert_eq!(grammar("#!/bin/sh\nnode a.js"), None);
    }
}
