//! Finds code that a reader would take for a match, and that ast-grep does not.
//!
//! ```text
//! a.f('x')      misses      a?.f('x')      a!.f('x')      a.f<T>('x')      a.f("x")
//! ```

use ast_grep_core::matcher::PatternNode;

use super::{Hit, Matcher};
use crate::grammar::{self, Node, Tree, range};

impl Matcher {
    /// Where a pattern would match but for types, `?.`, `!`, the kind of quotes, or a shorthand
    /// property. `hits` are the real matches.
    pub fn near_misses(&self, tree: &Tree, hits: &[Hit<'_>]) -> Vec<u32> {
        if self.is_rule() {
            return Vec::new();
        }
        let (text, mut places) = (grammar::source(tree), Vec::new());
        let quote = ["\"", "'"].into_iter().find(|quote| self.has_token(quote));
        // Every offset stays, so that a match in this text has the same place in the real one.
        let mut plain = text.as_bytes().to_owned();
        for node in tree.root().dfs() {
            let bytes = &mut plain[node.range()];
            match &*node.kind() {
                "type_annotation" | "type_arguments" | "type_parameters"
                    if !self.has_kind(&node) =>
                {
                    bytes.fill(b' ');
                }
                "non_null_expression" if !self.has_kind(&node) => {
                    bytes.last_mut().into_iter().for_each(|mark| *mark = b' ');
                }
                "optional_chain" | "?." if bytes == b"?." && !self.has_token("?.") => {
                    let is_bracket =
                        text[node.range().end..].trim_start().starts_with(['(', '[', '<']);
                    bytes.copy_from_slice(if is_bracket { b"  " } else { b" ." });
                }
                "string" => {
                    if let (Some(quote), [open, inside @ .., close]) = (quote, bytes)
                        && !inside.contains(&quote.as_bytes()[0])
                    {
                        [*open, *close] = [quote.as_bytes()[0]; 2];
                    }
                }
                kind if kind.starts_with("shorthand_property") && self.is_name(&node.text()) => {
                    places.push(range(&node).start);
                }
                _ => {}
            }
        }
        if plain != text.as_bytes()
            && let Ok(plain) = self.grammar.parse(&String::from_utf8_lossy(&plain))
        {
            places.extend(self.find_all(&plain).iter().map(|hit| range(hit).start));
        }
        // Each real match cancels one place only, since both calls of `a.f()?.f()` start at `a`.
        places.sort_unstable();
        let mut matched = hits.iter().map(|hit| range(hit).start).peekable();
        places.retain(|place| {
            while matched.next_if(|start| start < place).is_some() {}
            matched.next_if_eq(place).is_none()
        });
        places.dedup();
        places
    }

    fn is_name(&self, name: &str) -> bool {
        matches!(&self.patterns[0].node, PatternNode::Terminal { text, .. } if text == name)
    }

    fn has_kind(&self, node: &Node<'_>) -> bool {
        self.has(
            |it| matches!(it, PatternNode::Internal { kind_id, .. } if *kind_id == node.kind_id()),
        )
    }
}
