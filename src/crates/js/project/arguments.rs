//! The arguments of one command, as they are written.
//!
//! ```text
//! nyc --reporter=text -x 'test/**' mocha && lint
//!     --reporter=text    -x    'test/**'    mocha
//! ```

use std::ops::Range;

use super::script::Word;

#[derive(Clone, Debug)]
pub struct Argument<'a> {
    /// With its quotes.
    pub text: &'a str,
    pub range: Range<usize>,
}

impl<'a> Argument<'a> {
    /// `("lines", Some("90"))` for `--lines=90`, and `("r", None)` for `-r`.
    pub fn as_option(&self) -> Option<(&'a str, Option<&'a str>)> {
        let option = self.text.strip_prefix('-')?.trim_start_matches('-');
        let (name, value) = option.split_once('=').map_or((option, None), |(a, b)| (a, Some(b)));
        (!name.is_empty()).then_some((name, value))
    }
}

/// Those that follow `program` in `text`, up to the end of its command or of the quotes around it.
pub fn arguments_of<'a>(program: &Word<'_>, text: &'a str) -> Vec<Argument<'a>> {
    let before = &text[..program.offset];
    let outer_quote = ['"', '\''].into_iter().find(|it| before.matches(*it).count() % 2 == 1);
    let (mut arguments, mut end) = (Vec::new(), program.range().end);
    loop {
        let start = text.len() - text[end..].trim_start_matches([' ', '\t']).len();
        let length = argument_length(&text[start..], outer_quote);
        let is_redirection = text[start..].starts_with("2>");
        if length == 0 || start == end || is_redirection {
            return arguments;
        }
        end = start + length;
        arguments.push(Argument { text: &text[start..end], range: start..end });
    }
}

fn argument_length(text: &str, outer_quote: Option<char>) -> usize {
    let mut closers = Vec::new();
    for (at, character) in text.char_indices() {
        match character {
            _ if Some(character) == outer_quote => return at,
            _ if closers.last() == Some(&character) => drop(closers.pop()),
            '"' | '\'' | '`' => closers.push(character),
            '(' => closers.push(')'),
            _ if !closers.is_empty() => {}
            '&' | ';' | '|' | '<' | '>' | ')' | '#' => return at,
            _ if character.is_whitespace() => return at,
            _ => {}
        }
    }
    text.len()
}

pub fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::script::words;

    fn after_nyc(text: &str) -> Vec<&str> {
        let program = words(text).find(|word| word.text == "nyc").unwrap();
        arguments_of(&program, text).iter().map(|argument| argument.text).collect()
    }

    #[test]
    fn arguments_end_with_their_command() {
        assert_eq!(after_nyc("nyc -x 'a b' c&&d"), ["-x", "'a b'", "c"]);
        assert_eq!(after_nyc("nyc a $(ls b) 2>&1"), ["a", "$(ls b)"]);
        assert_eq!(after_nyc("both \"nyc a\" \"b\""), ["a"]);
    }
}
