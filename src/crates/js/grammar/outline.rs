//! What a file defines, by the queries in `grammars/`.

use std::sync::OnceLock;

use ast_grep_core::tree_sitter::LanguageExt;
use regraft_base::edit::{Range, RelPath};
use regraft_grammars::{javascript, typescript};
use tree_sitter::{Node, Query, QueryCursor, StreamingIterator};

use super::{Doc, Grammar, first_error};

#[derive(Debug)]
pub struct Outline {
    /// In text order, each before those that it holds.
    pub definitions: Vec<Definition>,
    pub first_error: Option<u32>,
}

#[derive(Debug)]
pub struct Definition {
    /// Its names as they are written, such as `A.prototype.b`. An `import` statement has none.
    pub names: Vec<String>,
    pub is_import: bool,
    pub range: Range,
    /// Where its heading starts: at `class A`, below any `@Component()`.
    pub heading_start: u32,
    /// Where the comments and decorators on top of it start.
    pub full_start: u32,
    /// The index of the definition that holds it.
    pub parent: Option<usize>,
}

impl Outline {
    pub fn of(path: &RelPath, text: &str, grammar: Grammar) -> Self {
        let tree = match grammar.parse_file(path, text) {
            Ok(tree) => tree,
            Err(error) => return Self { definitions: Vec::new(), first_error: Some(error.offset) },
        };
        let (query, document) = (query(grammar), tree.root().get_doc());
        let mut found = Vec::new();
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(query, document.tree.root_node(), text.as_bytes());
        while let Some(each) = matches.next() {
            let capture =
                |name| each.nodes_for_capture_index(query.capture_index_for_name(name)?).next();
            if let Some(node) = capture("definition").or_else(|| capture("import")) {
                found.push(Definition::new(node, capture("name"), document));
            }
        }
        Self { definitions: nest(found), first_error: first_error(&tree) }
    }
}

fn query(grammar: Grammar) -> &'static Query {
    static QUERIES: [OnceLock<Query>; Grammar::ALL.len()] = [const { OnceLock::new() }; _];
    QUERIES[grammar as usize].get_or_init(|| {
        let own =
            if grammar == Grammar::JavaScript { javascript::FIELDS } else { typescript::OUTLINE };
        Query::new(&grammar.get_ts_language(), &[javascript::OUTLINE, own].concat())
            .expect("the queries fit their grammars")
    })
}

impl Definition {
    fn new(node: Node<'_>, name: Option<Node<'_>>, document: &Doc) -> Self {
        let (whole, text) = (with_wrappers(node), &document.source);
        let bytes =
            |node: Node<'_>| document.offset(node.start_byte())..document.offset(node.end_byte());
        let start = bytes(whole).start;
        let name_line = name.and_then(|name| text[start..bytes(name).start].rfind('\n'));
        let unquoted = |name: Node<'_>| text[bytes(name)].trim_matches(['"', '\'']).into();
        Self {
            names: name.map(unquoted).into_iter().collect(),
            is_import: name.is_none(),
            range: Range::new(start as u32, bytes(whole).end as u32),
            heading_start: name_line.map_or(start, |newline| start + newline + 1) as u32,
            full_start: document.offset(attached_start(whole)) as u32,
            parent: None,
        }
    }
}

/// Takes in the `export`, `declare` or `const` that belongs to this node alone.
fn with_wrappers(mut node: Node<'_>) -> Node<'_> {
    while let Some(parent) = node.parent() {
        let wraps = match parent.kind() {
            "export_statement" | "ambient_declaration" | "expression_statement" => true,
            "lexical_declaration" | "variable_declaration" => parent.named_child_count() == 1,
            _ => false,
        };
        if !wraps {
            break;
        }
        node = parent;
    }
    node
}

fn attached_start(mut node: Node<'_>) -> usize {
    while let Some(above) = node.prev_sibling() {
        let row = above.start_position().row;
        let is_attached = matches!(above.kind(), "comment" | "decorator")
            && above.end_position().row + 1 >= node.start_position().row
            && above.prev_sibling().is_none_or(|before| before.end_position().row < row);
        if !is_attached {
            break;
        }
        node = above;
    }
    node.start_byte()
}

/// Joins what several queries say of one node, and gives each definition its parent.
fn nest(mut found: Vec<Definition>) -> Vec<Definition> {
    found.sort_by_key(|it| (it.range.start, std::cmp::Reverse(it.range.end), it.heading_start));
    let mut nested: Vec<Definition> = Vec::with_capacity(found.len());
    for definition in found {
        if let Some(same) = nested.last_mut().filter(|last| last.range == definition.range) {
            same.is_import |= definition.is_import;
            same.names.extend(definition.names);
            same.names.dedup();
            continue;
        }
        let mut open = std::iter::successors(nested.len().checked_sub(1), |at| nested[*at].parent);
        let parent = open.find(|at| nested[*at].range.contains(definition.range));
        nested.push(Definition { parent, ..definition });
    }
    nested
}
