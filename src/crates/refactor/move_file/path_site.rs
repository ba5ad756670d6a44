//! A path in a script, and how to write another in its place in the same style.
//!
//! ```text
//! path.join(__dirname, 'lib', 'a.txt')   ->  path.join(__dirname, '..', 'lib', 'a.txt')
//! __dirname + '/lib/a.txt'               ->  __dirname + '/../lib/a.txt'
//! ```

use regraft_base::edit::Range;
use regraft_js::recognize::paths::Path;

use super::spelling::escaped;

pub struct PathSite {
    /// Relative to the folder that it starts in. Of `'./locales/' + name`, only `./locales/`.
    pub text: String,
    pub is_complete: bool,
    /// What a new path replaces.
    pub range: Range,
    /// The way to the folder that it starts in, if that is not the file's own: `./..` for
    /// `join(root, 'a')` after `const root = join(__dirname, '..')`.
    pub origin: Option<String>,
    pub shape: Shape,
}

/// A path that is known and cannot be updated, such as `path.join(process.cwd(), 'a')`.
pub struct FixedPath {
    pub path: Path,
    pub range: Range,
    /// It leads elsewhere if its own file moves, as `path.dirname(__dirname)` does.
    pub follows_the_file: bool,
    /// The start of it that does get updated: `./lib` of `join(__dirname, 'lib', NAME)`.
    pub updated_to: Option<String>,
}

pub enum Shape {
    /// `require('./locales/' + name)`, which has to keep its leading dot.
    Specifier,
    /// `new URL('a.txt', import.meta.url)` or `/// <reference path="a.d.ts" />`
    Reference,
    /// `__dirname + '/a.txt'`
    Suffix,
    /// `path.join(__dirname, 'lib', 'a.txt')`. The range starts right after `__dirname`.
    Arguments { pieces: Vec<Range> },
}

impl PathSite {
    pub fn is_arguments(&self) -> bool {
        matches!(self.shape, Shape::Arguments { .. })
    }

    /// What to put in `range` so that the path becomes `way`, which starts with a dot.
    pub fn spell(&self, way: &str, source: &str) -> String {
        let plain = match way.strip_prefix('.').filter(|it| it.is_empty() || it.starts_with('/')) {
            Some(rest) if !self.text.starts_with("./") => rest.trim_start_matches('/'),
            _ => way,
        };
        let opener = source[..self.range.start as usize].chars().rfind(|it| "'\"`".contains(*it));
        let is_dotted = self.text.starts_with('.') || plain.is_empty();
        let text = match &self.shape {
            Shape::Arguments { pieces } => return self.arguments(plain, pieces, opener, source),
            // As a URL, `..` ends in a slash and a folder's name does not.
            Shape::Reference if self.text.ends_with('.') && !way.ends_with('.') => {
                &format!("{way}/")
            }
            Shape::Reference if is_dotted => way,
            Shape::Specifier => way,
            Shape::Reference | Shape::Suffix => plain,
        };
        escaped(text, opener.unwrap_or('\''))
    }

    fn arguments(
        &self,
        path: &str,
        pieces: &[Range],
        opener: Option<char>,
        source: &str,
    ) -> String {
        let quote = pieces.first().and_then(|it| source[it.start as usize - 1..].chars().next());
        let quote = quote.or(opener.filter(|it| *it != '`')).unwrap_or('\'');
        let between = |end: u32, next: &Range| &source[end as usize..next.start as usize - 1];
        let separator = pieces.first().map_or(", ", |first| between(self.range.start, first));
        let texts: Vec<&str> = pieces.iter().map(|piece| piece.of(source)).collect();
        let arguments = divide(path, &texts);
        let arguments = arguments.iter().filter(|it| !it.is_empty());
        arguments.map(|it| format!("{separator}{quote}{}{quote}", escaped(it, quote))).collect()
    }
}

/// Cuts `path` into arguments like `old`: one for each segment after `'a', 'b'`, and otherwise
/// keeping the last ones where they still fit.
fn divide<'a>(path: &'a str, old: &[&'a str]) -> Vec<&'a str> {
    if old.len() > 1 && old.iter().all(|piece| !piece.contains('/')) {
        return path.split('/').collect();
    }
    let (mut head, mut tail) = (path, Vec::new());
    for piece in old.iter().skip(1).rev() {
        let rest = head.strip_suffix(piece.trim_start_matches("./").trim_start_matches('/'));
        let Some(rest) = rest.and_then(|it| it.strip_suffix('/')) else { break };
        head = rest;
        tail.push(*piece);
    }
    tail.push(head);
    tail.reverse();
    tail
}
