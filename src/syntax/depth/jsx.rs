//! A second opinion on JSX, whose text a rough reading takes for code that nests.

use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::MAX_NESTING;

/// tree-sitter parses without recursion, so it can be asked about any text.
pub fn is_shallow(text: &str) -> bool {
    let grammars = [tree_sitter_javascript::LANGUAGE, tree_sitter_typescript::LANGUAGE_TSX];
    let parse = |grammar: tree_sitter::Language| {
        let mut parser = Parser::new();
        parser.set_language(&grammar).ok()?;
        // Recovering from errors can take very long.
        let mut until_error = |state: &ParseState| {
            if state.has_error() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let options = ParseOptions::new().progress_callback(&mut until_error);
        let mut read = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
        parser
            .parse_with_options(&mut read, None, Some(options))
            .filter(|tree| !tree.root_node().has_error())
    };
    (text.contains("</") || text.contains("/>"))
        && grammars
            .into_iter()
            .find_map(|grammar| parse(grammar.into()))
            .is_some_and(|tree| !is_deep(&tree))
}

fn is_deep(tree: &Tree) -> bool {
    let (mut cursor, mut depth) = (tree.walk(), 0);
    while depth <= MAX_NESTING {
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return false;
            }
            depth -= 1;
        }
    }
    true
}
