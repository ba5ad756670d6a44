//! Writes the script that stands for a component.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use oxc_allocator::Allocator;
use regex::Regex;
use regraft_base::edit::Range;
use tree_sitter::Node;

use super::{Component, Expression, Piece, Spelling};
use crate::symbols::files::find_word;
use crate::syntax::ScriptBlock;
use crate::syntax::names::is_identifier_name;
use crate::syntax::{Language, SyntaxError, budget, require_shallow};

/// Each level of the markup takes a few frames of the stack.
const MAX_DEPTH: usize = 500;

static STYLE_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:@(?:forward|import|use)\s+["']|url\(\s*["']?)((?:\.\.?|@|\$lib)/[^"')\s]+)"#)
        .expect("it is valid")
});

pub type Markup = fn(&mut Writer<'_>, Node<'_>, &[ScriptBlock<'_>]);

pub struct Writer<'t> {
    pub text: &'t str,
    pub component: Component,
    /// Whether the markup's names are those of the blocks. Otherwise it adds nothing to the script.
    pub shares_names: bool,
    /// Vue's `ref` attributes, which see no scope of the markup.
    pub references: Vec<Range>,
    language: Language,
    error: Option<SyntaxError>,
}

pub fn range(node: Node<'_>) -> Range {
    Range::new(node.start_byte() as u32, node.end_byte() as u32)
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}

pub fn child<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    children(node).into_iter().find(|it| it.kind() == kind)
}

impl<'t> Writer<'t> {
    pub fn new(text: &'t str, language: Language) -> Self {
        Self {
            text,
            component: Component::default(),
            shares_names: true,
            references: Vec::new(),
            language,
            error: None,
        }
    }

    pub fn finish(mut self) -> Result<Component, SyntaxError> {
        self.shares_names = true;
        if !self.blocks_have("export default") {
            self.write("export default {};");
        }
        self.error.map_or(Ok(self.component), Err)
    }

    pub fn fail(&mut self, offset: u32, message: &str) {
        self.error.get_or_insert_with(|| SyntaxError {
            message: message.into(),
            offset,
            is_too_deep: false,
        });
    }

    /// The grammars also stumble over a plain `&` or `>` in text, which hides no code.
    pub fn require_readable(&mut self, root: Node<'_>) {
        let mut open = vec![(root, 0)];
        while let Some((node, depth)) = open.pop() {
            if depth > MAX_DEPTH {
                return self.fail(range(node).start, "its markup is nested too deeply");
            }
            if node.is_error() && self.of(node).contains(['{', '=', '<']) {
                return self.fail(range(node).start, "its markup cannot be read");
            }
            open.extend(children(node).into_iter().map(|it| (it, depth + 1)));
        }
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    pub fn of(&self, node: Node<'_>) -> &'t str {
        range(node).of(self.text)
    }

    /// The range of a slice of the file's text.
    pub fn place(&self, part: &str) -> Range {
        let start = (part.as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Range::new(start, start + part.len() as u32)
    }

    pub fn blocks_have(&self, word: &str) -> bool {
        let finder = Finder::new(word);
        self.component.blocks.iter().any(|it| find_word(&finder, it.of(self.text)).is_some())
    }

    pub fn write(&mut self, code: &str) {
        if self.shares_names {
            self.component.script.push_str(code);
        }
    }

    /// Writes `code`, which stands for `part` of the file.
    pub fn stand_in(&mut self, code: &str, part: &str) {
        let start = self.component.script.len() as u32;
        self.write(code);
        let in_script = Range::new(start, self.component.script.len() as u32);
        let piece = Piece { in_script, in_file: self.place(part) };
        self.component.pieces.extend((in_script.start < in_script.end).then_some(piece));
    }

    pub fn copy(&mut self, before: &str, part: &str, after: &str) {
        self.write(before);
        self.stand_in(part, part);
        self.write(after);
    }

    pub fn block(&mut self, block: &ScriptBlock<'t>) {
        if block.language.is_some() {
            self.component.blocks.push(block.range);
            // Astro hands such a script its variables, by names of their own.
            if block.attribute("define:vars").is_none() {
                self.copy("", block.range.of(self.text), "\n;");
            }
        }
        for attribute in &block.attributes {
            match attribute.name {
                "generic" | "generics" => self.copy("(function <", attribute.value, ">() {});"),
                "src" => self.asset(attribute.value),
                _ => {}
            }
        }
    }

    pub fn is_expression(&self, code: &str) -> bool {
        let (arena, code) = (Allocator::default(), format!("[{code}\n]"));
        let parse =
            || budget::oxc::parse(&arena, &code, self.language.source_type().with_module(true));
        require_shallow(&code).is_ok() && parse().is_ok_and(|it| it.diagnostics.is_empty())
    }

    /// Writes it in brackets, and then `after`.
    pub fn expression(&mut self, code: &str, quote: Option<char>, after: &str) {
        if code.trim().is_empty() {
            return self.write(&format!("0{after}"));
        }
        // Entities are not decoded, so Vue's `a &lt; b` fails here.
        if !self.is_expression(code) {
            return self.fail(self.place(code).start, "an expression of its markup does not parse");
        }
        self.component.expressions.push(Expression { range: self.place(code), quote });
        self.copy("[", code, &format!("\n]{after}"));
    }

    /// Writes `name`, which the file has as `part`.
    pub fn name(&mut self, name: &str, part: &str, spelling: Option<Spelling>, after: &str) {
        if is_identifier_name(name) && self.is_expression(name) {
            self.component.spellings.extend(spelling.map(|it| (self.place(part), it)));
            self.stand_in(name, part);
            self.write(after);
        }
    }

    /// `<Card>` or `<ui.Card>`. Any other is the browser's.
    pub fn capitalized_tag(&mut self, tag: &str, after: &str) {
        if tag.contains('.') && self.is_expression(tag) {
            self.copy("", tag, after);
        } else if tag.starts_with(|it: char| it.is_ascii_uppercase()) {
            self.component.tags.push((self.place(tag), tag.to_owned()));
            self.name(tag, tag, Some(Spelling::Tag), after);
        }
    }

    /// `{title}`, as an attribute.
    pub fn braced_attribute(&mut self, whole: &str, after: &str) {
        let inside = whole[1..].strip_suffix('}').unwrap_or_default();
        let name = inside.trim();
        match name.strip_prefix("...").or(name.strip_prefix("@attach ")) {
            Some(code) => self.expression(code, None, after),
            None => {
                let spelling = Spelling::Braced {
                    key: name.into(),
                    whole: self.place(whole),
                    is_directive: false,
                };
                self.name(name, name, Some(spelling), after);
            }
        }
    }

    pub fn asset(&mut self, path: &str) {
        if ["./", "../", "@/", "~/", "$lib/"].iter().any(|it| path.starts_with(it)) {
            self.component.assets.push(self.place(path));
        }
    }

    pub fn style(&mut self, element: Node<'_>) {
        let paths = STYLE_PATH.captures_iter(self.of(element)).filter_map(|it| it.get(1));
        paths.for_each(|path| self.asset(path.as_str()));
    }
}
