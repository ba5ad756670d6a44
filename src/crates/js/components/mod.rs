//! The code in a Vue, Svelte or Astro file, as one script with the same names and scopes.
//!
//! ```text
//! <script setup>import Row from './Row.vue'</script>      import Row from './Row.vue'
//! <template>                                              [list]; { const [item] = [];
//!   <row v-for="item in list" :title="item.name" />         Row; [item.name];
//! </template>                                             }
//! ```

mod astro;
mod flat;
mod masking;
mod spelling;
mod svelte;
mod vue;
mod writer;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use regraft_base::edit::{Range, RelPath};
use regraft_grammars::components::{ASTRO, SVELTE, VUE};

pub use self::spelling::{Spelling, camel_case, kebab_case, pascal_case};
use self::writer::Writer;
use crate::syntax::script_blocks;
use crate::syntax::{Goal, Language, Parsed, SyntaxError, budget, parse};

#[derive(Default)]
pub struct Component {
    pub script: String,
    /// In the order of `script`: the stretches that stand for some of the file.
    pieces: Vec<Piece>,
    /// The ranges of this and all below are in the file.
    pub blocks: Vec<Range>,
    pub expressions: Vec<Expression>,
    /// The names that the markup writes otherwise than a script would.
    pub spellings: Vec<(Range, Spelling)>,
    /// Each tag of a component, by the name that it would have in a script.
    pub tags: Vec<(Range, String)>,
    /// Specifiers outside its code: `<img src="./a.png">`, `@import './a.css'`.
    pub assets: Vec<Range>,
    /// The block whose exports are the component's props, and not the module's.
    pub instance_block: Option<Range>,
}

#[derive(Clone, Copy)]
pub struct Expression {
    pub range: Range,
    /// What its attribute ends at: a quote, or a space if it has none.
    pub quote: Option<char>,
}

struct Piece {
    in_script: Range,
    in_file: Range,
}

pub fn is_component(path: &RelPath) -> bool {
    matches!(path.extension(), "astro" | "svelte" | "vue")
}

/// That of its blocks, which its markup's expressions have too.
pub fn language(path: &RelPath, text: &str) -> Language {
    let blocks = script_blocks(path, text);
    let has = |language| blocks.iter().any(|it| it.language == Some(language));
    let typed = [Language::Tsx, Language::TypeScript].into_iter().find(|it| has(*it));
    typed.unwrap_or(if path.extension() == "astro" {
        Language::TypeScript
    } else {
        Language::JavaScript
    })
}

/// It looks like the value of a Svelte store.
pub fn is_rune(name: &str) -> bool {
    matches!(
        name,
        "$bindable" | "$derived" | "$effect" | "$host" | "$inspect" | "$props" | "$state"
    )
}

/// Whether the name at `offset` is on the left of Svelte's `$: a = b` or `$: ({ a } = b)`.
pub fn is_reactive_target(text: &str, offset: u32) -> bool {
    let statement = text[..offset as usize].rsplit_once("$:").map(|it| it.1.trim());
    statement.is_some_and(|it| {
        it.is_empty()
            || it.starts_with(['(', '['])
                && !it.contains(';')
                && !it.contains("} =")
                && !it.contains("] =")
    })
}

/// Astro allows a `return` beside imports, and swc does not. Every offset stays.
pub fn parsable<'a>(path: &RelPath, code: &'a str) -> Cow<'a, str> {
    static RETURN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)(^|[\s;{)])return\b([ \t]*[;}\r\n])?").expect("it is valid")
    });
    if path.extension() != "astro" {
        return code.into();
    }
    RETURN.replace_all(code, |it: &Captures<'_>| {
        it[0].replace("return", if it.get(2).is_some() { "void 0" } else { "throw " })
    })
}

/// A script, or the code of a component at the offsets of its file.
pub fn parse_file(path: &RelPath, text: &str, language: Language) -> Result<Parsed, SyntaxError> {
    if !is_component(path) {
        return parse(text, language, Goal::CommonJs);
    }
    parse(
        &parsable(path, &Component::read_leniently(path, text).flat(text)),
        language,
        Goal::CommonJs,
    )
}

impl Component {
    /// For a file whose markup cannot be read.
    pub fn of_blocks(path: &RelPath, text: &str) -> Self {
        let mut writer = Writer::new(text, language(path, text));
        script_blocks(path, text).iter().for_each(|block| writer.block(block));
        writer.component
    }

    /// Only its blocks, if its markup cannot be read.
    pub fn read_leniently(path: &RelPath, text: &str) -> Self {
        Self::read(path, text).unwrap_or_else(|_| Self::of_blocks(path, text))
    }

    pub fn read(path: &RelPath, text: &str) -> Result<Self, SyntaxError> {
        let mut writer = Writer::new(text, language(path, text));
        let blocks = script_blocks(path, text);
        blocks.iter().for_each(|block| writer.block(block));
        let (grammar, write): (_, writer::Markup) = match path.extension() {
            "vue" => (VUE, vue::write),
            "svelte" => (SVELTE, svelte::write),
            _ => (ASTRO, astro::write),
        };
        let tree =
            budget::tree_sitter::parse(&masking::masked(path, text, &blocks), &grammar.into())?;
        writer.require_readable(tree.root_node());
        write(&mut writer, tree.root_node(), &blocks);
        writer.finish()
    }

    /// Where a range of [`Self::script`] is in the file. What only the script has is nowhere.
    pub fn in_file(&self, range: Range) -> Range {
        let piece = |offset: u32| {
            let found = self.pieces
                [..self.pieces.partition_point(|it| it.in_script.start <= offset)]
                .last();
            found.filter(|it| offset < it.in_script.end)
        };
        let Some(first) = piece(range.start) else { return Range::default() };
        if first.in_script == range {
            return first.in_file;
        }
        let start =
            (first.in_file.start + range.start - first.in_script.start).min(first.in_file.end);
        Range::new(start, (start + range.end - range.start).min(first.in_file.end))
    }

    /// Whether all of `range` is in one block, or in one expression of the markup.
    pub fn has_code_at(&self, range: Range) -> bool {
        self.blocks.iter().any(|it| it.contains(range)) || self.expression_around(range).is_some()
    }

    pub fn expression_around(&self, range: Range) -> Option<&Expression> {
        self.expressions.iter().find(|it| it.range.contains(range))
    }
}
