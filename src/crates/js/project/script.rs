//! Splits a command, or any other text that may name files, into words.
//!
//! ```text
//! CI=1 mocha --require=./a,./b 'test/*.{js,mjs}' && lint
//! CI  1  mocha  --require  ./a  ./b  test/*.{js,mjs}  lint
//! ```
//!
//! This is no shell's parser. It looks inside quotes, since `concurrently "node a.js"` names a file
//! too, and it serves for YAML, HTML and Dockerfiles as well.

use std::mem;
use std::ops::Range;

use regraft_base::edit::RelPath;

const QUOTES: [char; 2] = ['"', '\''];
const COMMAND_ENDS: [char; 3] = ['&', ';', '|'];

#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    pub offset: usize,
    /// The word before it, or `""`.
    pub previous: &'a str,
    /// All the text before it.
    before: &'a str,
}

pub fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    let (mut end, mut previous) = (0, "");
    std::iter::from_fn(move || {
        let offset = end + text[end..].find(|it| !is_break(it) && it != ',')?;
        end = offset + word_length(&text[offset..]);
        let word = Word { text: &text[offset..end], offset, previous, before: &text[..offset] };
        previous = word.text;
        Some(word)
    })
}

/// The lines of `text`, each with its offset.
pub fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((mem::replace(next, *next + line.len() as u32), line)))
}

fn is_break(character: char) -> bool {
    character.is_whitespace()
        || matches!(
            character,
            '"' | '\'' | '`' | ';' | '&' | '|' | '(' | ')' | '<' | '>' | '=' | ':'
        )
}

/// Of the word that `text` starts with. A comma ends it, but not between the braces of a glob.
fn word_length(text: &str) -> usize {
    // `{src,test}/*.js` is a glob, and `{a,b: 1}` is an object.
    let starts_with_glob = || {
        let next = text[1..].chars().find(|it| is_break(*it) || matches!(it, '{' | '}'));
        matches!(next, Some('{' | '}'))
    };
    let mut depth = 0_usize;
    for (at, character) in text.char_indices() {
        match character {
            '{' if at > 0 || starts_with_glob() => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => return at,
            _ if is_break(character) => return at,
            _ => {}
        }
    }
    text.len()
}

/// `CI=1` and `FLAGS='-a -b'` do. An option, such as `--ext=.js` or `-O output=a.xml`, does not.
fn ends_by_setting_a_variable(command: &str) -> bool {
    let command = command.trim_end();
    let before_quoted = |quote| Some(command.strip_suffix(quote)?.rsplit_once(quote)?.0);
    let command = QUOTES.into_iter().find_map(before_quoted).unwrap_or(command);
    let last = command.rsplit(char::is_whitespace).next().unwrap_or_default();
    let last = last.trim_start_matches(QUOTES);
    // With a quote left in it, as in `FLAGS='-a`, the value has not ended.
    last.starts_with(|it: char| it.is_ascii_uppercase())
        && last.contains('=')
        && !last.contains(QUOTES)
}

/// `text` with each of its `words` replaced for which `replacement` gives something.
pub fn replace_words<'a>(
    text: &str,
    words: impl IntoIterator<Item = Word<'a>>,
    mut replacement: impl FnMut(&Word<'a>) -> Option<String>,
) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for word in words {
        if let Some(new) = replacement(&word) {
            result.extend([&text[copied..word.offset], &new]);
            copied = word.range().end;
        }
    }
    result + &text[copied..]
}

impl<'a> Word<'a> {
    /// All of `text` as one word, such as the value of `"main": "my lib/index.js"`.
    pub fn whole(text: &'a str, previous: &'a str) -> Self {
        Self { text, offset: 0, previous, before: "" }
    }

    /// Another word in this one's place.
    pub fn with_text(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    pub fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }

    /// The text of its own command that comes before it: `b -x ` for the `c` of `a&&b -x c`.
    pub fn command_before(&self) -> &'a str {
        // Data on one long line has no commands, and each word would go through all before it.
        const MAX_BYTES: usize = 1024;
        let start = self.before.floor_char_boundary(self.before.len().saturating_sub(MAX_BYTES));
        self.before[start..].rsplit(COMMAND_ENDS).next().unwrap_or_default()
    }

    /// Whether it is the program to run, as `b` is in `b`, `a && b` and `cross-env CI=1 b`.
    pub fn starts_command(&self) -> bool {
        let command = self.command_before();
        command.trim_end().is_empty()
            || (command.ends_with(char::is_whitespace) && ends_by_setting_a_variable(command))
    }

    pub fn is_glob(&self) -> bool {
        self.text.contains(['*', '?', '[', '{'])
    }

    /// Whether a tool loads it before anything else, as in `mocha --require ./setup`.
    pub fn is_preloaded(&self) -> bool {
        matches!(self.previous, "-r" | "--require" | "require" | "--file")
    }

    /// The word as a path from `folder`. A placeholder, as in `<rootDir>/a.js`, stands for `folder`.
    pub fn path(&self, folder: &RelPath) -> Option<RelPath> {
        let follows_placeholder = self.previous.ends_with("Dir") && self.before.ends_with('>');
        folder.join(if follows_placeholder { self.text.trim_start_matches('/') } else { self.text })
    }

    /// For a glob that ends in `.js`, one that also takes `.cjs` and `.mjs`, in any shell.
    pub fn widened(&self) -> Option<String> {
        Some(format!("{}.*js", self.text.strip_suffix(".js")?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::testing::path;

    fn texts(text: &str) -> Vec<&str> {
        words(text).map(|word| word.text).collect()
    }

    #[test]
    fn splits_commands_and_lists() {
        assert_eq!(
            texts("mocha --require=./a 'test/*.{js,mjs}'"),
            ["mocha", "--require", "./a", "test/*.{js,mjs}"]
        );
        assert_eq!(texts("a.js,b.js && $(ls c)"), ["a.js", "b.js", "$", "ls", "c"]);
    }

    #[test]
    fn a_glob_may_start_with_a_brace() {
        assert_eq!(texts("lint '{src,test}/*.js',a"), ["lint", "{src,test}/*.js", "a"]);
        assert_eq!(texts("{a,{b,c},d}/*.js"), ["{a,{b,c},d}/*.js"]);
        assert_eq!(texts("{a,b: 1}"), ["{a", "b", "1}"]);
    }

    #[test]
    fn a_variable_comes_before_the_program_and_an_option_after_it() {
        let programs = |script| -> Vec<_> {
            words(script).filter(Word::starts_command).map(|word| word.text).collect()
        };
        assert_eq!(programs("a b && c | d; e"), ["a", "c", "d", "e"]);
        assert_eq!(programs("cross-env CI=true a b"), ["cross-env", "a"]);
        assert_eq!(programs("FLAGS='-a -b' c"), ["FLAGS", "c"]);
        assert_eq!(programs("lint --ext=.js src"), ["lint"]);
        assert_eq!(programs("mocha -O output=a.xml test"), ["mocha"]);
    }

    #[test]
    fn only_a_placeholder_makes_a_slash_mean_the_folder() {
        let last = |text| words(text).last().unwrap().path(&path("app"));
        assert_eq!(last("<rootDir>/a.js"), Some(path("app/a.js")));
        assert_eq!(last("echo >/a.js"), None);
        assert_eq!(last("rootDir: '/a.js'"), None);
    }

    #[test]
    fn replaces_words_and_keeps_the_rest() {
        let text = "node  'a.js' b.js";
        let renamed = |word: &Word<'_>| (word.text == "a.js").then(|| "a.cjs".to_owned());
        assert_eq!(replace_words(text, words(text), renamed), "node  'a.cjs' b.js");
    }
}
