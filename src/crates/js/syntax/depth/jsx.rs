//! A second opinion on JSX. The rough scanner takes the text of `<p>(a</p>` for an open bracket.

use tree_sitter::Tree;

use super::MAX_NESTING;
use crate::syntax::budget;

/// tree-sitter parses without recursion, so it can be asked about any text.
pub fn is_shallow(text: &str) -> bool {
    let grammars = [regraft_grammars::javascript::LANGUAGE, regraft_grammars::tsx::LANGUAGE];
    let parse = |grammar: tree_sitter::Language| {
        budget::tree_sitter::parse(text, &grammar).ok().filter(|tree| !tree.root_node().has_error())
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
