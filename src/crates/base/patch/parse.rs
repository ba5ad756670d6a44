//! Reads a patch strictly: whatever git would not have printed is an error.

use super::ReceivedHeader;
use super::file::{FilePatch, Hunk, Line, Mode};
use super::names::Names;

#[derive(Debug)]
pub struct Patch<'a> {
    /// An ordinary `git diff` has none.
    pub header: Option<ReceivedHeader>,
    /// Never empty.
    pub files: Vec<FilePatch<'a>>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct Malformed {
    pub line: usize,
    pub problem: Problem,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Problem {
    #[error("{0}")]
    Syntax(&'static str),
    #[error("the header is not usable: {0}")]
    Header(String),
    #[error("{0} is not a plain path inside the repository")]
    Path(String),
    #[error("{0} is binary")]
    Binary(String),
}

impl<'a> Patch<'a> {
    /// The part that the id is a hash of. Bytes that do not parse have one too.
    pub fn diff_of(bytes: &[u8]) -> &[u8] {
        split_header(bytes).1
    }

    pub fn parse(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let (header_line, diff) = split_header(bytes);
        let header = header_line.map(ReceivedHeader::from_line).transpose();
        let header = header.map_err(|why| Malformed { line: 1, problem: Problem::Header(why) })?;
        let mut reader = Reader { rest: diff, line: 1 + usize::from(header.is_some()) };
        if diff.starts_with(b"\x1b[") {
            return reader.fail("it has colour codes");
        }
        let mut files = vec![reader.file()?];
        while !reader.rest.trim_ascii().is_empty() {
            files.push(reader.file()?);
        }
        Ok(Self { header, files })
    }
}

fn split_header(bytes: &[u8]) -> (Option<&[u8]>, &[u8]) {
    match memchr::memchr(b'\n', bytes) {
        Some(end) if bytes.starts_with(b"{") => (Some(&bytes[..end]), &bytes[end + 1..]),
        _ => (None, bytes),
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    /// The number of the first line of `rest`.
    line: usize,
}

impl<'a> Reader<'a> {
    fn fail<T>(&self, expected: &'static str) -> Result<T, Malformed> {
        Err(Malformed { line: self.line, problem: Problem::Syntax(expected) })
    }

    /// Takes the next line, with its line feed, if `read` makes something of it.
    fn take<T>(&mut self, read: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        let (line, rest) = self.rest.split_at(memchr::memchr(b'\n', self.rest)? + 1);
        let value = read(line)?;
        (self.rest, self.line) = (rest, self.line + 1);
        Some(value)
    }

    fn field_as<T>(&mut self, name: &str, read: impl FnOnce(&'a [u8]) -> Option<T>) -> Option<T> {
        self.take(|line| read(line.strip_prefix(name.as_bytes())?.strip_suffix(b"\n")?))
    }

    fn field(&mut self, name: &str) -> Option<&'a [u8]> {
        self.field_as(name, Some)
    }

    fn file(&mut self) -> Result<FilePatch<'a>, Malformed> {
        let first_line = self.line;
        let at_start = |problem| Malformed { line: first_line, problem };
        let Some(labels) = self.field("diff --git ") else {
            return self.fail("expected `diff --git`, which opens each file's part of a git diff");
        };
        let mut old_mode = self.field_as("old mode ", Mode::parse);
        let mut new_mode = self.field_as("new mode ", Mode::parse);
        if old_mode.is_some() != new_mode.is_some() {
            return self.fail("`old mode` and `new mode` go together");
        }
        let deleted = self.field_as("deleted file mode ", Mode::parse);
        let created = self.field_as("new file mode ", Mode::parse);
        self.field("similarity index ").or_else(|| self.field("dissimilarity index "));
        let renamed = self.pair("rename from ", "rename to ")?;
        let copied = self.pair("copy from ", "copy to ")?;
        let kinds = [deleted.is_some(), created.is_some(), renamed.is_some(), copied.is_some()];
        let changes_mode_of_nothing = old_mode.is_some() && deleted.or(created).is_some();
        if kinds.iter().filter(|is| **is).count() > 1 || changes_mode_of_nothing {
            return self.fail("the lines above say different things of one file");
        }
        let names = Names::parse(labels, renamed.or(copied)).map_err(at_start)?;
        let index = self.field_as("index ", parse_index);
        let unchanged_mode = index.and_then(|(_, _, mode)| mode);
        old_mode = old_mode.or(deleted).or(unchanged_mode);
        new_mode = new_mode.or(created).or(unchanged_mode);
        if self.field("Binary files ").or_else(|| self.field("GIT binary patch")).is_some() {
            return Err(at_start(Problem::Binary(names.new.to_string())));
        }

        let hunks = self.body(&names, created.is_some(), deleted.is_some())?;
        if hunks.is_empty() && !kinds.contains(&true) && old_mode == new_mode {
            return self.fail("expected `---`, or a change of path or mode");
        }
        Ok(FilePatch {
            old_path: created.is_none().then_some(names.old),
            new_path: deleted.is_none().then_some(names.new),
            is_copy: copied.is_some(),
            old_mode,
            new_mode,
            blobs: index.map(|(old, new, _)| (old, new)),
            hunks,
        })
    }

    fn pair(&mut self, from: &str, to: &str) -> Result<Option<[&'a [u8]; 2]>, Malformed> {
        match (self.field(from), self.field(to)) {
            (Some(from), Some(to)) => Ok(Some([from, to])),
            (None, None) => Ok(None),
            _ => self.fail("a rename or copy needs both its `from` and its `to` line"),
        }
    }

    fn body(
        &mut self,
        names: &Names,
        is_new: bool,
        is_gone: bool,
    ) -> Result<Vec<Hunk<'a>>, Malformed> {
        if !self.rest.starts_with(b"--- ") {
            return Ok(Vec::new());
        }
        for (side, (marker, is_absent)) in [("--- ", is_new), ("+++ ", is_gone)].iter().enumerate()
        {
            let agrees = |label: &[u8]| match is_absent {
                true => label == b"/dev/null",
                false => names.is_label_of(side, label),
            };
            if self.field_as(marker, |label| agrees(label).then_some(())).is_none() {
                return self.fail("`---` and `+++` must name the file that `diff --git` names");
            }
        }
        let mut hunks = vec![self.hunk()?];
        while self.rest.starts_with(b"@@") {
            hunks.push(self.hunk()?);
        }
        Ok(hunks)
    }

    fn hunk(&mut self) -> Result<Hunk<'a>, Malformed> {
        let Some((skips, mut old_left, mut new_left)) = self.field_as("@@ -", parse_spans) else {
            return self.fail("expected a hunk, which opens with `@@ -LINE,COUNT +LINE,COUNT @@`");
        };
        let mut lines = Vec::new();
        while old_left + new_left > 0 {
            let fits =
                |line: &Line<'_>| (old_left > 0 || !line.in_old) && (new_left > 0 || !line.in_new);
            let Some(mut line) = self.take(|text| parse_line(text).filter(fits)) else {
                return self.fail(match self.rest.contains(&b'\n') {
                    true => "the hunk has other lines than its `@@` line counts",
                    false => "the patch is cut off, or lacks its final line feed",
                });
            };
            if self.field("\\ ").is_some() {
                line.text = &line.text[..line.text.len() - 1];
            }
            old_left -= usize::from(line.in_old);
            new_left -= usize::from(line.in_new);
            lines.push(line);
        }
        Ok(Hunk { skips, lines })
    }
}

fn parse_line(line: &[u8]) -> Option<Line<'_>> {
    let (text, in_old, in_new) = match line.split_first()? {
        (b' ', text) => (text, true, true),
        (b'-', text) => (text, true, false),
        (b'+', text) => (text, false, true),
        // As git prints an empty line under `diff.suppressBlankEmpty`.
        (b'\n', _) => (line, true, true),
        _ => return None,
    };
    Some(Line { text, in_old, in_new })
}

/// The old lines above the hunk, and its number of old and of new lines.
fn parse_spans(text: &[u8]) -> Option<(usize, usize, usize)> {
    let spans = str::from_utf8(&text[..memchr::memmem::find(text, b" @@")?]).ok()?;
    let number = |digits: &str| digits.parse::<u32>().ok().map(|number| number as usize);
    let span = |span: &str| {
        let (start, count) = span.split_once(',').unwrap_or((span, "1"));
        number(start).zip(number(count))
    };
    let (old, new) = spans.split_once(" +")?;
    let ((start, old_count), (_, new_count)) = (span(old)?, span(new)?);
    // An empty span names the line before it.
    let skips = start.checked_sub(usize::from(old_count > 0))?;
    (old_count + new_count > 0).then_some((skips, old_count, new_count))
}

fn parse_index(text: &[u8]) -> Option<(&str, &str, Option<Mode>)> {
    let text = str::from_utf8(text).ok()?;
    let (blobs, mode) = match text.split_once(' ') {
        Some((blobs, mode)) => (blobs, Some(Mode::parse(mode.as_bytes())?)),
        None => (text, None),
    };
    let is_hash = |hash: &str| {
        (4..=64).contains(&hash.len())
            && hash.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    };
    let (old, new) = blobs.split_once("..")?;
    (is_hash(old) && is_hash(new)).then_some((old, new, mode))
}
