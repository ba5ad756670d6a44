//! A tree-sitter tree as ast-grep sees it, without the parentheses that [`super::steering`] has added.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use ast_grep_core::source::{Edit, SgNode};
use ast_grep_core::{Doc, Position};

use super::Grammar;
use crate::components::Component;

#[derive(Clone)]
pub struct Document {
    pub(super) source: String,
    pub(super) grammar: Grammar,
    pub(super) tree: tree_sitter::Tree,
    /// Where the text that was parsed has a character that `source` lacks, in their order.
    pub(super) added: Vec<usize>,
    /// Expressions of `source` that the tree still has otherwise than the language.
    pub(super) misread: Vec<Range<usize>>,
    pub(super) component: Option<Arc<Component>>,
}

#[derive(Clone, Copy)]
pub struct Syntax<'r> {
    raw: tree_sitter::Node<'r>,
    document: &'r Document,
}

impl Document {
    pub(super) fn offset(&self, parsed: usize) -> usize {
        parsed - self.added.partition_point(|at| *at < parsed)
    }

    /// Whether it is an added parenthesis, or the expression that a pair of them makes.
    fn is_added(&self, raw: tree_sitter::Node<'_>) -> bool {
        self.added.binary_search(&raw.start_byte()).is_ok()
            && matches!(raw.kind(), "(" | ")" | "parenthesized_expression")
    }

    fn inside<'r>(&'r self, mut raw: tree_sitter::Node<'r>) -> Syntax<'r> {
        while let Some(inner) = self.is_added(raw).then(|| raw.named_child(0)).flatten() {
            raw = inner;
        }
        Syntax { raw, document: self }
    }

    /// The nodes that hold one of `places`, each before those inside it.
    pub fn around<'r>(&'r self, places: Vec<usize>) -> impl Iterator<Item = Syntax<'r>> {
        let (mut cursor, mut places) = (Some(self.tree.walk()), places.into_iter().peekable());
        let all = std::iter::from_fn(move || {
            loop {
                let walk = cursor.as_mut()?;
                let raw = walk.node();
                while places.next_if(|place| *place < self.offset(raw.start_byte())).is_some() {}
                let holds_one = *places.peek()? < self.offset(raw.end_byte());
                let has_entered = holds_one && walk.goto_first_child();
                if !has_entered && !go_past(walk) {
                    cursor = None;
                }
                if holds_one {
                    return Some(raw);
                }
            }
        });
        all.filter(|raw| !self.is_added(*raw)).map(|raw| Syntax { raw, document: self })
    }
}

/// Returns whether there is any node after the cursor's.
fn go_past(cursor: &mut tree_sitter::TreeCursor<'_>) -> bool {
    while !cursor.goto_next_sibling() {
        if !cursor.goto_parent() {
            return false;
        }
    }
    true
}

impl Doc for Document {
    type Source = String;
    type Lang = Grammar;
    type Node<'r> = Syntax<'r>;

    fn get_lang(&self) -> &Grammar {
        &self.grammar
    }

    fn get_source(&self) -> &String {
        &self.source
    }

    fn do_edit(&mut self, _: &Edit<String>) -> Result<(), String> {
        Err("a document is never edited".into())
    }

    fn root_node(&self) -> Syntax<'_> {
        self.inside(self.tree.root_node())
    }

    fn get_node_text<'a>(&'a self, node: &Syntax<'a>) -> Cow<'a, str> {
        Cow::Borrowed(&self.source[node.range()])
    }
}

impl<'r> Syntax<'r> {
    pub fn has_error(&self) -> bool {
        let own = self.range();
        self.raw.has_error()
            || self.document.misread.iter().any(|it| it.start < own.end && own.start < it.end)
    }

    /// With the added parentheses around it.
    fn outside(self) -> tree_sitter::Node<'r> {
        let parent = |raw: &tree_sitter::Node<'r>| {
            let follows_one =
                self.document.added.binary_search(&raw.start_byte().wrapping_sub(1)).is_ok();
            follows_one.then(|| raw.parent()).flatten().filter(|it| self.document.is_added(*it))
        };
        std::iter::successors(Some(self.raw), parent).last().unwrap_or(self.raw)
    }

    fn shown(&self) -> impl Fn(tree_sitter::Node<'r>) -> Self + use<'r> {
        let document = self.document;
        move |raw| document.inside(raw)
    }

    fn siblings(
        &self,
        step: fn(&mut tree_sitter::TreeCursor<'r>) -> bool,
    ) -> impl Iterator<Item = Self> + use<'r> {
        let raw = self.outside();
        let mut cursor = raw.parent().unwrap_or(raw).walk();
        cursor.goto_first_child_for_byte(raw.start_byte());
        std::iter::from_fn(move || step(&mut cursor).then(|| cursor.node())).map(self.shown())
    }

    fn position(&self, point: tree_sitter::Point, parsed: usize) -> Position {
        let (offset, line_start) =
            (self.document.offset(parsed), self.document.offset(parsed - point.column));
        Position::new(point.row, offset - line_start, offset)
    }
}

impl<'r> SgNode<'r> for Syntax<'r> {
    fn parent(&self) -> Option<Self> {
        self.outside().parent().map(self.shown())
    }

    fn ancestors(&self, root: Self) -> impl Iterator<Item = Self> {
        let all: Vec<_> = SgNode::ancestors(&self.raw, root.raw)
            .filter(|it| !self.document.is_added(*it))
            .collect();
        all.into_iter().map(self.shown())
    }

    fn dfs(&self) -> impl Iterator<Item = Self> {
        SgNode::dfs(&self.raw).filter(|it| !self.document.is_added(*it)).map(self.shown())
    }

    fn children(&self) -> impl ExactSizeIterator<Item = Self> {
        SgNode::children(&self.raw).map(self.shown())
    }

    fn child(&self, nth: usize) -> Option<Self> {
        SgNode::child(&self.raw, nth).map(self.shown())
    }

    fn next(&self) -> Option<Self> {
        self.outside().next_sibling().map(self.shown())
    }

    fn prev(&self) -> Option<Self> {
        self.outside().prev_sibling().map(self.shown())
    }

    fn next_all(&self) -> impl Iterator<Item = Self> {
        self.siblings(tree_sitter::TreeCursor::goto_next_sibling)
    }

    fn prev_all(&self) -> impl Iterator<Item = Self> {
        self.siblings(tree_sitter::TreeCursor::goto_previous_sibling)
    }

    fn field(&self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(self.shown())
    }

    fn field_children(&self, field_id: Option<u16>) -> impl Iterator<Item = Self> {
        SgNode::field_children(&self.raw, field_id).map(self.shown())
    }

    fn child_by_field_id(&self, field_id: u16) -> Option<Self> {
        self.raw.child_by_field_id(field_id).map(self.shown())
    }

    fn kind(&self) -> Cow<'_, str> {
        Cow::Borrowed(self.raw.kind())
    }

    fn kind_id(&self) -> u16 {
        self.raw.kind_id()
    }

    fn node_id(&self) -> usize {
        self.raw.id()
    }

    fn range(&self) -> Range<usize> {
        self.document.offset(self.raw.start_byte())..self.document.offset(self.raw.end_byte())
    }

    fn start_pos(&self) -> Position {
        self.position(self.raw.start_position(), self.raw.start_byte())
    }

    fn end_pos(&self) -> Position {
        self.position(self.raw.end_position(), self.raw.end_byte())
    }

    fn is_named(&self) -> bool {
        self.raw.is_named()
    }

    fn is_named_leaf(&self) -> bool {
        self.raw.named_child_count() == 0
    }

    fn is_leaf(&self) -> bool {
        self.raw.child_count() == 0
    }

    fn is_missing(&self) -> bool {
        self.raw.is_missing()
    }

    fn is_error(&self) -> bool {
        self.raw.is_error()
    }

    fn is_extra(&self) -> bool {
        self.raw.is_extra()
    }
}
