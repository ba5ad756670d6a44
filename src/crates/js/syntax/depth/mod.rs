//! Refuses a text whose syntax tree would be too deep, before a parser's recursion ends the process.
//!
//! It reads tokens only roughly, since it has to be right about orders of magnitude and no more.

mod heritage;
mod jsx;

use memchr::{memchr_iter, memchr2};

pub use self::heritage::require_shallow_heritage;
use super::SyntaxError;

/// Brackets, conditions, loops and arrow functions inside one another. Each `else if` is a level.
const MAX_NESTING: usize = 5_000;
/// Operators, calls and members in one expression, as in `a + b + c`.
const MAX_CHAIN: usize = 100_000;

pub fn require_shallow(text: &str) -> Result<(), SyntaxError> {
    // Each level has an opener, and each operator takes a byte.
    if text.len() <= MAX_NESTING || (text.len() <= MAX_CHAIN && count_openers(text) <= MAX_NESTING)
    {
        return Ok(());
    }
    let mut scanner = Scanner {
        text: text.as_bytes(),
        at: 0,
        outer: Vec::new(),
        level: Level::default(),
        last: Last::Operator,
    };
    while scanner.at < text.len() {
        let start = scanner.at;
        scanner.step();
        let message = match scanner.level.depth {
            Depth { nesting, .. } if nesting > MAX_NESTING => {
                format!("it is nested over {MAX_NESTING} levels deep")
            }
            Depth { chain, .. } if chain > MAX_CHAIN => {
                format!("one expression has over {MAX_CHAIN} operators")
            }
            _ => continue,
        };
        if jsx::is_shallow(text) {
            break;
        }
        return Err(SyntaxError {
            offset: text.floor_char_boundary(start) as u32,
            message,
            is_too_deep: true,
        });
    }
    Ok(())
}

fn count_openers(text: &str) -> usize {
    b"([{?>".iter().map(|opener| bytecount::count(text.as_bytes(), *opener)).sum()
}

#[derive(Clone, Copy, Default)]
struct Depth {
    nesting: usize,
    chain: usize,
}

/// The inside of one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Level {
    opener: Opener,
    /// Where a statement starts, where an expression starts, and now.
    of_statement: Depth,
    of_expression: Depth,
    depth: Depth,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Opener {
    #[default]
    Bracket,
    /// The parenthesis after `if`, `for`, `while` or `with`.
    Head,
    /// `${`
    Placeholder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Last {
    Operator,
    HeadWord,
    Value,
    /// A `;`, a `}`, or a value at the end of its line. A word after it starts a statement.
    End,
    Semicolon,
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    outer: Vec<Level>,
    level: Level,
    last: Last,
}

impl Scanner<'_> {
    fn step(&mut self) {
        let rest = &self.text[self.at..];
        self.at += 1;
        match rest {
            [b'\n', ..] if self.last == Last::Value => self.last = Last::End,
            [b'\t'..=b'\r' | b' ', indent @ ..] => {
                self.at += indent.iter().take_while(|it| matches!(it, b'\t' | b' ')).count()
            }
            [b'/', b'/', ..] => self.at += memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()) - 1,
            [b'/', b'*', body @ ..] => {
                let end = memchr_iter(b'/', body).find(|at| body[..*at].ends_with(b"*"));
                self.at += end.map_or(body.len(), |end| end + 1) + 1;
            }
            [first, ..] if is_word_byte(*first) => {
                self.word(&rest[..rest.iter().take_while(|it| is_word_byte(**it)).count()])
            }
            [first, ..] => {
                if self.last == Last::Semicolon {
                    self.start_statement();
                }
                self.punctuation(*first, rest.get(1).copied());
            }
            [] => {}
        }
    }

    fn word(&mut self, word: &[u8]) {
        let is_member =
            self.text[..self.at - 1].ends_with(b".") && !self.text[..self.at - 1].ends_with(b"..");
        self.at += word.len() - 1;
        if is_member {
            self.last = Last::Value;
            return;
        }
        let goes_on = matches!(
            word,
            b"else" | b"catch" | b"finally" | b"as" | b"in" | b"instanceof" | b"satisfies"
        );
        if word == b"case" || (matches!(self.last, Last::End | Last::Semicolon) && !goes_on) {
            self.start_statement();
        }
        self.last = match word {
            b"if" | b"for" | b"while" | b"with" => Last::HeadWord,
            b"await" if self.last == Last::HeadWord => Last::HeadWord,
            b"await" | b"case" | b"delete" | b"do" | b"extends" | b"keyof" | b"new"
            | b"readonly" | b"return" | b"typeof" | b"void" | b"yield" => self.operator(),
            _ if goes_on => self.operator(),
            _ => Last::Value,
        };
    }

    fn punctuation(&mut self, byte: u8, next: Option<u8>) {
        // In JSX, `</` and `/>` start no regex.
        let is_in_tag = self.text[..self.at - 1].ends_with(b"<") || next == Some(b'>');
        self.last = match (byte, next) {
            (b'\'' | b'"', _) => self.quoted(byte),
            (b'/', _)
                if !is_in_tag
                    && (self.last == Last::Operator
                        || self.text[..self.at - 1].trim_ascii_end().ends_with(b"}")) =>
            {
                self.quoted(byte)
            }
            (b'`', _) => self.template(),
            (b'(', _) if self.last == Last::HeadWord => {
                self.level.depth.nesting += 1;
                self.level.of_expression = self.level.depth;
                self.open(Opener::Head)
            }
            (b'(' | b'[' | b'{', _) => self.open(Opener::Bracket),
            (b')' | b']' | b'}', _) => {
                let opener = self.level.opener;
                self.level = self.outer.pop().unwrap_or_default();
                match opener {
                    Opener::Placeholder => self.template(),
                    Opener::Head => Last::Operator,
                    Opener::Bracket if byte == b'}' => Last::End,
                    Opener::Bracket => Last::Value,
                }
            }
            (b';', _) => Last::Semicolon,
            (b',', _) => {
                self.level.depth = self.level.of_expression;
                Last::Operator
            }
            (b'?', Some(b'.' | b'?' | b':')) => {
                self.at += 1;
                self.operator()
            }
            (b'?', _) | (b'=', Some(b'>')) => {
                self.level.depth.nesting += 1;
                Last::Operator
            }
            (b'+' | b'-', _) if next == Some(byte) && self.last == Last::Value => {
                self.at += 1;
                Last::Value
            }
            // An operator such as `===` or `&&` is counted once, at its last byte.
            (b'=' | b'!' | b'<' | b'>', Some(b'=')) | (b'|', Some(b'|')) | (b'&', Some(b'&')) => {
                Last::Operator
            }
            _ => self.operator(),
        };
    }

    fn start_statement(&mut self) {
        (self.level.depth, self.level.of_expression) =
            (self.level.of_statement, self.level.of_statement);
        self.last = Last::Operator;
    }

    fn operator(&mut self) -> Last {
        self.level.depth.chain += 1;
        Last::Operator
    }

    fn open(&mut self, opener: Opener) -> Last {
        self.operator();
        let depth = Depth { nesting: self.level.depth.nesting + 1, ..self.level.depth };
        let inner = Level { opener, of_statement: depth, of_expression: depth, depth };
        self.outer.push(std::mem::replace(&mut self.level, inner));
        Last::Operator
    }

    /// A string or a regex. It ends with its line, in case it was an apostrophe in JSX.
    fn quoted(&mut self, quote: u8) -> Last {
        let mut is_in_class = false;
        while let Some(&byte) = self.text.get(self.at).filter(|byte| **byte != b'\n') {
            self.at += 1 + usize::from(byte == b'\\');
            is_in_class = quote == b'/' && (byte == b'[' || (is_in_class && byte != b']'));
            if byte == quote && !is_in_class {
                break;
            }
        }
        Last::Value
    }

    /// Reads a template literal up to its end, or into its next `${`.
    fn template(&mut self) -> Last {
        while let Some(rest @ [byte, ..]) = self.text.get(self.at..) {
            self.at += 1 + usize::from(*byte == b'\\' || rest.starts_with(b"${"));
            match rest {
                [b'`', ..] => break,
                [b'$', b'{', ..] => return self.open(Opener::Placeholder),
                _ => {}
            }
        }
        self.operator();
        Last::Value
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_every_way_to_go_deep() {
        for piece in [
            "(",
            "[",
            "a = {b:",
            "`${",
            "a => ",
            "a ? b : ",
            "if (a)\n",
            "if (a) {} else ",
            "if (a) b, c;\nelse ",
            "while (a) ",
            "for await (a of b)\n",
            "// a\r[",
        ] {
            assert!(require_shallow(&piece.repeat(MAX_NESTING / 2)).is_ok(), "{piece}");
            assert!(
                require_shallow(&piece.repeat(MAX_NESTING + 1))
                    .unwrap_err()
                    .message
                    .contains("nested"),
                "{piece}"
            );
        }
        for piece in [
            "a +\n", "!", "a = ", "a\n.", "f()", "new ", "typeof\n", "<a>", "label: ", "a`b`",
            "a as ",
        ] {
            let text = piece.repeat(MAX_CHAIN + 1).replace(")f", ")").replace("`a`", "``");
            assert!(require_shallow(&text).unwrap_err().message.contains("operators"), "{piece}");
        }
    }

    #[test]
    fn counts_operators_and_not_their_bytes() {
        assert!(require_shallow(&"a === 1 ||\n".repeat(MAX_CHAIN / 2 - 1)).is_ok());
        assert!(require_shallow(&".with(1)".repeat(MAX_NESTING + 1)).is_ok());
    }

    #[test]
    fn lets_flat_jsx_pass() {
        for child in [
            "<p>{a ? <b>it's</b> : null}</p>",
            "<li>Why?</li>",
            "<a b='c' d='e' f='g' h='i' j='k' l='m' n='o' p='q' r='s'/>",
        ] {
            let children = format!("{child}\n").repeat(2 * MAX_NESTING);
            assert!(require_shallow(&format!("a = <a>{children}</a>")).is_ok(), "{child}");
        }
    }

    #[test]
    fn lets_a_long_flat_text_pass() {
        for piece in [
            "a.b(c);",
            "a.b(c)\n",
            "a.b,",
            "if (a) b = c ? d : e\n",
            "if (a) {} else {}",
            "function a(b){}",
            "case -1:",
            "a++\n",
            "a = '(' + \"[\" + `{${b}(` // (\n",
            "a = /[/(]\\(/ /* ( */;",
            "a = b / (c / d);",
            "a?: (b) => c\n",
            "x = <a>it's</a>\n",
            ";(a)",
        ] {
            assert!(require_shallow(&piece.repeat(MAX_CHAIN + 1)).is_ok(), "{piece}");
        }
    }
}
