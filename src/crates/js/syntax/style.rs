//! The habits of a file, for new code to follow.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    pub quote: char,
    pub semicolons: bool,
    pub newline: &'static str,
    pub indent: &'static str,
    /// `{ a }` and not `{a}`.
    pub brace_spaces: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self { quote: '\'', semicolons: true, newline: "\n", indent: "  ", brace_spaces: true }
    }
}

impl Style {
    /// A text's line ends and indentation. The other habits take a syntax tree, and stay the
    /// defaults.
    pub fn of_layout(text: &str) -> Self {
        let first_break = text.find('\n');
        let crlf = first_break.is_some_and(|at| text[..at].ends_with('\r'));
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
        Self { newline: if crlf { "\r\n" } else { "\n" }, indent, ..Self::default() }
    }

    pub fn semicolon(self) -> &'static str {
        if self.semicolons { ";" } else { "" }
    }
}
