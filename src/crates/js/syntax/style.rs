//! The habits of a file, for new code to follow.

use memchr::memmem;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub quote: char,
    pub semicolons: bool,
    pub newline: &'static str,
    pub indent: &'static str,
    /// `{ a }` and not `{a}`.
    pub brace_spaces: bool,
    /// After the last entry of a list that has a line for each.
    pub trailing_commas: bool,
    /// `function f ()` and not `function f()`.
    pub space_after_name: bool,
    /// A list gets a line for each entry if its line would be longer, or it has more names.
    pub width: usize,
    pub max_names_inline: usize,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            quote: '\'',
            semicolons: true,
            newline: "\n",
            indent: "  ",
            brace_spaces: true,
            trailing_commas: false,
            space_after_name: false,
            width: 100,
            max_names_inline: usize::MAX,
        }
    }
}

impl Style {
    /// A text's line ends and indentation. The other habits take a syntax tree, and stay the
    /// defaults.
    pub fn of_layout(text: &str) -> Self {
        let mut in_comment = false;
        let indented = text.lines().take(200).find(|line| {
            let code = line.trim_start();
            let is_prose = in_comment;
            in_comment = (in_comment || code.starts_with("/*")) && !code.contains("*/");
            line.starts_with(['\t', ' ']) && !is_prose && !code.is_empty() && !code.starts_with(',')
        });
        let indent = match indented {
            Some(line) if line.starts_with('\t') => "\t",
            Some(line) if line.starts_with("    ") => "    ",
            _ => "  ",
        };
        Self { newline: Self::newline_of(text), indent, ..Self::default() }
    }

    /// That of its first line.
    pub fn newline_of(text: &str) -> &'static str {
        if text.find('\n').is_some_and(|at| text[..at].ends_with('\r')) { "\r\n" } else { "\n" }
    }

    /// An indentation of that many.
    pub fn spaces(count: usize) -> Option<&'static str> {
        "        ".get(..count)
    }

    /// With the habits that only a search of all the text shows.
    pub fn with_rare_habits(self, text: &str) -> Self {
        let places = |word| memmem::find_iter(text.as_bytes(), word);
        let ends_list = |comma: usize| text[comma + 1..].trim_start().starts_with(['}', ']']);
        let is_spaced = |at: usize| {
            let rest = &text[at + "function ".len()..];
            let after_name = rest.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_');
            let is_named = after_name.len() < rest.len();
            let is_spaced = after_name.starts_with(" (");
            (is_named && (is_spaced || after_name.starts_with('('))).then_some(is_spaced)
        };
        let by_example = places("function ").find_map(is_spaced);
        Self {
            trailing_commas: places(",\n").any(ends_list) || places(",\r").any(ends_list),
            // Code without semicolons mostly follows the standard style.
            space_after_name: by_example.unwrap_or(!self.semicolons && text.contains("function (")),
            ..self
        }
    }

    /// What lies between a function's name and its parameters.
    pub fn after_name(self) -> &'static str {
        if self.space_after_name { " " } else { "" }
    }

    pub fn semicolon(self) -> &'static str {
        if self.semicolons { ";" } else { "" }
    }
}
