//! The stretches of a file that are scripts.
//!
//! ```text
//! <template><p>{{ total }}</p></template>
//! <script lang="ts">export const rate = 2;</script>             <!-- a block -->
//! <script setup lang="ts">const total = 3 * rate;</script>      <!-- and another -->
//! ```

#[cfg(test)]
mod tests;

use regraft_base::edit::{Range, RelPath};

use super::Language;

/// What is inside these is text, even if it looks like a tag.
const TEXT_ELEMENTS: &[&str] = &["script", "style", "textarea", "title"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptBlock<'a> {
    /// The code, without the tags or fences around it.
    pub range: Range,
    /// `None` for data or another language: `<script type="importmap">`, `<script lang="coffee">`.
    pub language: Option<Language>,
    pub attributes: Vec<Attribute<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attribute<'a> {
    pub name: &'a str,
    /// As it is written, without its quotes. It is empty for `setup` in `<script setup>`.
    pub value: &'a str,
    /// Of the value.
    pub range: Range,
}

impl<'a> ScriptBlock<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|it| it.name.eq_ignore_ascii_case(name)).map(|it| it.value)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Markup {
    Html,
    Vue,
    Svelte,
    Astro,
}

/// In text order. A script is one block, and a file of another kind has none.
pub fn script_blocks<'a>(path: &RelPath, text: &'a str) -> Vec<ScriptBlock<'a>> {
    let bare =
        |range, language| ScriptBlock { range, language: Some(language), attributes: vec![] };
    let markup = match path.extension() {
        "html" | "htm" => Markup::Html,
        "vue" => Markup::Vue,
        "svelte" => Markup::Svelte,
        "astro" => Markup::Astro,
        _ => {
            let whole = Range::new(0, text.len() as u32);
            return Vec::from_iter(Language::of(path).map(|language| bare(whole, language)));
        }
    };
    let front = if markup == Markup::Astro { front_matter(text) } else { None };
    let mut blocks = Vec::from_iter(front.map(|range| bare(range, Language::TypeScript)));
    let mut scanner = Scanner { text, markup, at: front.map_or(0, |range| range.end as usize) };
    while let Some(tag) = scanner.next_tag() {
        let content = scanner.skip_content(&tag);
        if tag.name.eq_ignore_ascii_case("script") {
            let mut block =
                ScriptBlock { range: content, language: None, attributes: tag.attributes };
            block.language = language_of(&block, markup);
            blocks.push(block);
        }
    }
    blocks
}

/// Every `<script>` tag that a page may come to have, each as a block with no code. That includes
/// those in `document.write('<script src="a.js">')` and in `<!--[if IE]>` comments.
pub fn script_tags(text: &str) -> impl Iterator<Item = ScriptBlock<'_>> {
    let mut scanner = Scanner { text, markup: Markup::Html, at: 0 };
    std::iter::from_fn(move || {
        loop {
            scanner.at += scanner.rest().find('<')? + 1;
            let is_script = |name: &str| name.eq_ignore_ascii_case("script");
            if scanner.rest().get(.."script".len()).is_some_and(is_script)
                && let Some(tag) = scanner.tag()
                && is_script(tag.name)
            {
                let range = Range::empty(scanner.at as u32);
                return Some(ScriptBlock { range, language: None, attributes: tag.attributes });
            }
        }
    })
}

/// The code between the two `---` lines that open an Astro component.
fn front_matter(text: &str) -> Option<Range> {
    let rest = text.trim_start_matches('\u{feff}').trim_start().strip_prefix("---")?;
    let start = text.len() - rest.len();
    Some(Range::new(start as u32, (start + rest.find("\n---")? + 1) as u32))
}

fn language_of(block: &ScriptBlock<'_>, markup: Markup) -> Option<Language> {
    let kind = block.attribute("type").unwrap_or("").trim().to_ascii_lowercase();
    let kind = kind.trim_start_matches("text/").trim_start_matches("application/");
    match block.attribute("lang").unwrap_or(kind) {
        // Astro compiles a script only if it has no attributes.
        "" if markup == Markup::Astro && block.attributes.is_empty() => Some(Language::TypeScript),
        "" | "module" | "js" | "jsx" | "javascript" | "ecmascript" => Some(Language::JavaScript),
        "ts" | "typescript" => Some(Language::TypeScript),
        "tsx" => Some(Language::Tsx),
        _ => None,
    }
}

/// An opening tag.
struct Tag<'a> {
    name: &'a str,
    attributes: Vec<Attribute<'a>>,
    /// `<a />`, which HTML takes for `<a>`.
    is_closed: bool,
}

struct Scanner<'a> {
    text: &'a str,
    markup: Markup,
    at: usize,
}

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let is_there = self.rest().starts_with(prefix);
        if is_there {
            self.at += prefix.len();
        }
        is_there
    }

    fn take_until(&mut self, is_end: impl FnMut(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(is_end).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_past(&mut self, end: &str) {
        self.at = self.rest().find(end).map_or(self.text.len(), |at| self.at + at + end.len());
    }

    /// Stops after the next `<` that is not in a comment, unless there is none.
    fn next_angle(&mut self) -> Option<()> {
        loop {
            self.at += self.rest().find('<')? + 1;
            if !self.eat("!--") {
                return Some(());
            }
            self.skip_past("-->");
        }
    }

    fn next_tag(&mut self) -> Option<Tag<'a>> {
        loop {
            self.next_angle()?;
            if let Some(tag) = self.tag() {
                return Some(tag);
            }
        }
    }

    /// The tag whose `<` was just passed, if that opens one.
    fn tag(&mut self) -> Option<Tag<'a>> {
        if !self.rest().starts_with(|it: char| it.is_ascii_alphabetic()) {
            return None;
        }
        let ends_name = |it: char| it.is_whitespace() || matches!(it, '/' | '>' | '=');
        let (name, mut attributes) = (self.take_until(ends_name), Vec::new());
        loop {
            let gap = self.take_until(|it| !it.is_whitespace() && it != '/');
            if self.eat(">") || self.rest().is_empty() {
                let is_closed = gap.ends_with('/') && self.markup != Markup::Html;
                return Some(Tag { name, attributes, is_closed });
            }
            let name = self.take_until(ends_name);
            self.take_until(|it| !it.is_whitespace());
            let range = if self.eat("=") { self.value() } else { Range::empty(self.at as u32) };
            attributes.push(Attribute { name, value: range.of(self.text), range });
        }
    }

    fn value(&mut self) -> Range {
        self.take_until(|it| !it.is_whitespace());
        let quote = ["\"", "'"].into_iter().find(|quote| self.eat(quote));
        let start = self.at as u32;
        let has_expressions = matches!(self.markup, Markup::Svelte | Markup::Astro);
        // `onclick={() => a > b}`
        let mut braces = 0;
        self.take_until(|it| match quote {
            Some(quote) => quote.starts_with(it),
            None => {
                braces +=
                    i32::from(has_expressions) * (i32::from(it == '{') - i32::from(it == '}'));
                braces <= 0 && (it.is_whitespace() || it == '>')
            }
        });
        let range = Range::new(start, self.at as u32);
        self.eat(quote.unwrap_or(""));
        range
    }

    /// Passes what is inside an element, if no script of the file can be there.
    fn skip_content(&mut self, tag: &Tag<'_>) -> Range {
        let start = self.at;
        // In a component, `<Title>` is another component.
        let is = |name: &&str| match self.markup {
            Markup::Html => tag.name.eq_ignore_ascii_case(name),
            _ => tag.name == *name,
        };
        let end = match (self.markup, tag.name) {
            _ if tag.is_closed => start,
            (Markup::Vue, "template") | (Markup::Svelte, "svelte:head") => {
                self.skip_nested(tag.name);
                self.at
            }

            // Any other block of a Vue file, such as `<docs>`, is text too.
            _ if self.markup == Markup::Vue || TEXT_ELEMENTS.iter().any(is) => {
                self.skip_text(tag.name)
            }
            _ => start,
        };
        Range::new(start as u32, end as u32)
    }

    /// Whether `/name>` comes next.
    fn closes(&self, name: &str) -> bool {
        let parts = self.rest().strip_prefix('/').and_then(|it| it.split_at_checked(name.len()));
        parts.is_some_and(|(word, after)| {
            word.eq_ignore_ascii_case(name) && after.trim_start().starts_with(['>', '/'])
        })
    }

    /// Returns where `</name>` starts.
    fn skip_text(&mut self, name: &str) -> usize {
        while let Some(angle) = self.rest().find('<') {
            self.at += angle + 1;
            if self.closes(name) {
                return self.at - 1;
            }
        }
        self.at = self.text.len();
        self.at
    }

    /// For an element that may hold others of its name: `<template><template #a></template></template>`.
    fn skip_nested(&mut self, name: &str) {
        let mut depth = 1;
        while depth > 0 && self.next_angle().is_some() {
            if self.closes(name) {
                depth -= 1;
            } else if self.tag().is_some_and(|tag| tag.name == name && !tag.is_closed) {
                depth += 1;
            }
        }
    }
}
