//! The names and specifiers in a JSDoc comment.
//!
//! ```text
//! /** @param {import('./user').User} user */      the type `User` of './user', and a parameter
//! ```

use regraft_base::edit::Range;
use swc_ecma_ast::Ident;

/// In a type, these are never a name from the code.
const TYPE_WORDS: &str = "any asserts bigint boolean extends false function import in infer is \
    keyof never new null number object readonly string symbol this true typeof undefined unique \
    unknown void";
const TYPED_TAGS: &str = "arg argument augments const constant enum exception extends implements \
    member param prop property return returns satisfies template this throws type typedef var \
    yield yields";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Type,
    /// After `typeof`.
    Value,
    /// `{@link name}` or `@see name`.
    Link,
    /// `@param name`
    Parameter,
    /// `@typedef Name` or `@callback Name`.
    Typedef,
    Template,
    /// `@import { name }`, or `{ name as local }` with both in the path.
    Import,
    /// `@import name` or `@import * as name`.
    WholeImport {
        is_namespace: bool,
    },
}

/// `a.b.c`, or `import('./x').a.b`.
#[derive(Debug, PartialEq, Eq)]
pub struct Mention {
    pub how: Use,
    /// Without quotes.
    pub specifier: Option<Range>,
    pub path: Vec<Range>,
}

pub fn mentions(text: &str, comment: Range) -> Vec<Mention> {
    let mut reader = Reader {
        text: &text[..comment.end as usize],
        at: comment.start as usize,
        found: Vec::new(),
    };
    if comment.of(text).starts_with("/**") {
        while let Some(sign) = reader.rest().find('@') {
            reader.at += sign + 1;
            let before = &text[..reader.at - 1];
            if before.ends_with(|it: char| it.is_whitespace() || it == '*' || it == '{') {
                reader.tag();
            }
        }
    }
    reader.found
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    found: Vec<Mention>,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Skips white space, and the star that opens a line.
    fn skip_space(&mut self) {
        loop {
            let rest = self.rest().trim_start();
            let crosses_line = self.text[self.at..self.text.len() - rest.len()].contains('\n');
            self.at = self.text.len() - rest.len();
            if !crosses_line || !rest.starts_with('*') || rest.starts_with("*/") {
                return;
            }
            self.at += 1;
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        let is_there = self.rest().starts_with(token);
        self.at += if is_there { token.len() } else { 0 };
        is_there
    }

    fn word(&mut self) -> Option<Range> {
        let rest = self.rest();
        rest.chars().next().filter(|first| Ident::is_valid_start(*first))?;
        let start = self.at;
        self.at += rest.find(|it| !Ident::is_valid_continue(it)).unwrap_or(rest.len());
        Some(Range::new(start as u32, self.at as u32))
    }

    fn next_word(&mut self) -> Option<Range> {
        self.skip_space();
        self.word()
    }

    fn string(&mut self) -> Option<Range> {
        self.skip_space();
        let quote = self.rest().chars().next().filter(|it| matches!(it, '\'' | '"' | '`'))?;
        let length = self.rest()[1..].find(quote)?;
        let start = self.at as u32 + 1;
        self.at += length + 2;
        Some(Range::new(start, start + length as u32))
    }

    /// Notes `first` with each `.name` that follows.
    fn path(&mut self, how: Use, specifier: Option<Range>, first: Option<Range>) {
        let mut path = Vec::from_iter(first);
        while self.rest().starts_with('.') {
            self.at += 1;
            let Some(word) = self.word() else { break };
            path.push(word);
        }
        self.found.push(Mention { how, specifier, path });
    }

    fn name(&mut self, how: Use) {
        let word = self.next_word();
        // `@see https://...` and `module:x` name no symbol.
        if word.is_some() && !self.rest().starts_with([':', '/']) {
            self.path(how, None, word);
        }
    }

    fn tag(&mut self) {
        let Some(tag) = self.word().map(|tag| tag.of(self.text)) else { return };
        let is_typed = TYPED_TAGS.split(' ').any(|known| known == tag) && self.braced_type();
        match tag {
            "param" | "arg" | "argument" => {
                self.eat("[");
                self.eat("...");
                let path = Vec::from_iter(self.next_word());
                self.found.push(Mention { how: Use::Parameter, specifier: None, path });
            }
            "link" | "linkcode" | "linkplain" => self.name(Use::Link),
            "see" => self.see(),
            "typedef" | "callback" => self.name(Use::Typedef),
            "extends" | "augments" | "implements" if !is_typed => self.name(Use::Type),
            "template" => loop {
                self.eat("[");
                self.name(Use::Template);
                if !self.rest().starts_with(',') || !self.eat(",") {
                    break;
                }
            },
            "import" => self.import(),
            _ => {}
        }
    }

    /// `@see parse` names a symbol, and `@see the docs` does not.
    fn see(&mut self) {
        let line = self.rest().lines().next().unwrap_or("").trim_end_matches("*/").trim();
        if !line.is_empty() && !line.contains(' ') {
            self.name(Use::Link);
        }
    }

    fn braced_type(&mut self) -> bool {
        let start = self.at;
        if !self.eat("{") || self.rest().starts_with('@') {
            self.at = start;
            return false;
        }
        let (mut depth, mut how) = (1, Use::Type);
        while depth > 0 {
            if self.string().is_some() {
                continue;
            }
            if let Some(word) = self.word() {
                how = self.type_word(word, how);
                continue;
            }
            let Some(character) = self.rest().chars().next() else { break };
            depth += i32::from(character == '{') - i32::from(character == '}');
            self.at += character.len_utf8();
        }
        true
    }

    /// Notes one word of a type. Returns how the next is used, which is as a value after `typeof`.
    fn type_word(&mut self, word: Range, how: Use) -> Use {
        let text = word.of(self.text);
        let after = self.rest().trim_start();
        let is_branch = self.text[..word.start as usize].trim_end().ends_with('?');
        let is_key = after.starts_with("?:") || (after.starts_with(':') && !is_branch);
        if text == "import" && self.eat("(") {
            if let Some(specifier) = self.string()
                && self.eat(")")
            {
                self.path(how, Some(specifier), None);
            }
        } else if text == "typeof" {
            return Use::Value;
        } else if after.starts_with("is ") {
            self.path(Use::Parameter, None, Some(word));
        } else if !is_key && !after.starts_with('(') && !TYPE_WORDS.split(' ').any(|it| it == text)
        {
            self.path(how, None, Some(word));
        }
        Use::Type
    }

    fn import(&mut self) {
        let mut imports = Vec::new();
        let is_namespace = self.eat("*") && self.eat("as");
        if let Some(local) = self.next_word() {
            imports.push((Use::WholeImport { is_namespace }, vec![local]));
            self.eat(",");
        }
        if self.eat("{") {
            while let Some(name) = self.next_word() {
                let local = if self.eat("as ") { self.next_word() } else { None };
                imports.push((Use::Import, [name].into_iter().chain(local).collect()));
                self.eat(",");
            }
            self.eat("}");
        }
        if self.eat("from")
            && let Some(specifier) = self.string()
        {
            let mention = |(how, path)| Mention { how, specifier: Some(specifier), path };
            self.found.extend(imports.into_iter().map(mention));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Vec<String> {
        let show = |Mention { how, specifier, path }| {
            let parts: Vec<_> = specifier.iter().chain(&path).map(|it| it.of(text)).collect();
            format!("{how:?} {}", parts.join(" "))
        };
        mentions(text, Range::new(0, text.len() as u32)).into_iter().map(show).collect()
    }

    #[test]
    fn keys_and_strings_are_not_types() {
        assert_eq!(
            read(
                "/** @param {{ a: B, c?: 'D' | typeof e.f,\n * g(): import('./x').H }} [i.j=k] */"
            ),
            ["Type B", "Value e f", "Type ./x H", "Parameter i"]
        );
    }

    #[test]
    fn prose_is_not_a_name() {
        assert_eq!(
            read("/** me@see.org {@link a.b c}\n * @see the docs\n * @see https://x\n * @see d */"),
            ["Link a b", "Link d"]
        );
    }
}
