//! The way to stdout and stderr: colour where it is wanted, and text that stays text.

use std::env;
use std::io::{self, IsTerminal, Write};

use anstyle::Style;
use regraft_base::error::{ProcessError, Result};
use regraft_base::wording::printable;

pub mod style {
    use anstyle::{AnsiColor, Style};

    pub const PLAIN: Style = Style::new();
    pub const STRONG: Style = Style::new().bold();
    pub const ERROR: Style = AnsiColor::Red.on_default().bold();
    pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
    pub const HINT: Style = AnsiColor::Cyan.on_default();
    pub const ADDED: Style = AnsiColor::Green.on_default();
    pub const REMOVED: Style = AnsiColor::Red.on_default();
}

/// Output for a person to read. Whatever is put on it is escaped, so its only control characters
/// are its own colours and line ends.
#[derive(Debug, Default)]
pub struct Page {
    text: String,
    coloured: bool,
}

impl Page {
    pub fn for_stdout() -> Self {
        Self { text: String::new(), coloured: wants_colour(&io::stdout()) }
    }

    pub fn for_stderr() -> Self {
        Self { text: String::new(), coloured: wants_colour(&io::stderr()) }
    }

    pub fn styled(&mut self, style: Style, text: &str) -> &mut Self {
        let style = if self.coloured { style } else { style::PLAIN };
        self.text.push_str(&format!("{style}{}{style:#}", printable(text)));
        self
    }

    pub fn plain(&mut self, text: &str) -> &mut Self {
        self.text.push_str(&printable(text));
        self
    }

    pub fn end_line(&mut self) {
        self.text.push('\n');
    }

    pub fn line(&mut self, text: &str) {
        self.plain(text).end_line();
    }

    pub fn lines(&mut self, text: &str) {
        text.lines().for_each(|line| self.line(line));
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn print_to_stderr(&self) {
        // There is nowhere left to report that stderr failed.
        let _ = io::stderr().write_all(self.text.as_bytes());
    }
}

pub fn warn(text: &str) {
    let mut page = Page::for_stderr();
    page.styled(style::WARNING, "warning:").line(&format!(" {text}"));
    page.print_to_stderr();
}

fn wants_colour(stream: &impl IsTerminal) -> bool {
    stream.is_terminal()
        && anstyle_query::windows::enable_ansi_colors() != Some(false)
        && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// Whether stdout's reader took all that was printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Present,
    /// As `head` does. That is a normal end.
    HungUp,
}

/// Writes `text` to stdout, byte for byte.
pub fn print(text: &str) -> Result<Reader> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(Reader::Present),
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(Reader::HungUp),
        Err(error) => Err(ProcessError::Output(error).into()),
    }
}

/// A command line that a POSIX shell, or on Windows PowerShell, splits into exactly these words.
pub fn shell_command<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    if cfg!(windows) {
        let quoted = |word: &str| match shlex::try_quote(word) {
            Ok(plain) if plain == word && !word.contains([',', '@']) => word.to_owned(),
            _ => format!("'{}'", word.replace('\'', "''")),
        };
        return words.into_iter().map(quoted).collect::<Vec<_>>().join(" ");
    }
    shlex::try_join(words).expect("arguments and paths hold no NUL")
}
