//! Reads YAML, with its aliases and merge keys expanded.
//!
//! The parser has no events for the `:` after a key, the `-` before an item or the `|` before a
//! block of text. An edit needs their places, so the reader looks for them between the events.

use granit_parser::{Event, Parser, ScalarStyle, ScanError, Span, StructureStyle, Tag};
use regraft_base::edit::Range;
use rustc_hash::FxHashMap;

use super::value::{Entry, Key, Kind, Value};
use super::{Lock, MAX_EXPANDED, Reason, Tree, after_bom};
use crate::syntax::{Source, SyntaxError};

/// A file of several documents is unknown, and has them as its parts.
pub fn read(text: &str) -> Result<Tree, SyntaxError> {
    let (body, bom) = after_bom(text);
    let offset = |byte: Option<usize>| bom + byte.unwrap_or(0) as u32;
    let range = |it: Span| Range::new(offset(it.start.byte_offset()), offset(it.end.byte_offset()));
    let error = |it: ScanError| SyntaxError::new(offset(it.marker().byte_offset()), it.info());
    // By default, a hundred lines of comments in a row can be an error.
    let options = granit_parser::options! { max_buffered_comment_events: usize::MAX };
    let (mut events, mut comments) = (Vec::new(), Vec::new());
    for event in Parser::new_from_str_with_options(body, options) {
        match event.map_err(error)? {
            (Event::Comment(..), span) => comments.push(range(span)),
            (event, span) => events.push((event, range(span))),
        }
    }
    comments.sort_unstable();
    let mut reader = Reader {
        source: Source { text, comments: &comments },
        events: events.into_iter().peekable(),
        at: bom,
        anchors: FxHashMap::default(),
        expanded: 0,
        locks: Vec::new(),
    };
    let mut documents = reader.documents();
    let root = match documents.len() {
        0 | 1 => documents.pop().unwrap_or(Value::new(Range::empty(bom), Kind::Null)),
        _ => Value::new(Range::new(bom, text.len() as u32), Kind::Unknown(documents)),
    };
    let locks = reader.locks;
    Ok(Tree { root, literals: Vec::new(), origins: Vec::new(), comments, locks })
}

struct Reader<'a> {
    source: Source<'a>,
    events: std::iter::Peekable<std::vec::IntoIter<(Event<'a>, Range)>>,
    /// The end of the last token that was read.
    at: u32,
    /// Each with the number of values in it.
    anchors: FxHashMap<usize, (Value, usize)>,
    expanded: usize,
    locks: Vec<Lock>,
}

impl Reader<'_> {
    fn documents(&mut self) -> Vec<Value> {
        let mut documents = Vec::new();
        while let Some((event, range)) = self.events.next() {
            if let Event::DocumentStart(has_marker, _) = event {
                if has_marker {
                    self.at = range.end;
                }
                documents.push(self.value());
            }
        }
        documents
    }

    fn value(&mut self) -> Value {
        let (event, range) = self.events.next().expect("a stream that parses has every value");
        let mut value = match &event {
            Event::Alias(anchor) => return self.alias(*anchor, range),
            Event::Scalar(text, style, ..) => self.scalar(text, *style, event.tag(), range),
            Event::SequenceStart(style, ..) => self.collection(*style, range, Self::item, true),
            Event::MappingStart(style, ..) => self.collection(*style, range, Self::pair, false),
            _ => Value::unknown(range),
        };
        // `!Ref name` means whatever its tool makes of it.
        if event.tag().is_some_and(Tag::is_custom) {
            self.locks.push((value.range, Reason::Unknown));
            value = Value::new(value.range, Kind::Unknown(vec![value]));
        }
        if let Some(anchor) = event.anchor_id() {
            self.anchors.insert(anchor, (value.clone(), value.descendants().count()));
        }
        value
    }

    fn alias(&mut self, anchor: usize, range: Range) -> Value {
        self.at = range.end;
        // An alias inside its own anchor finds nothing.
        let Some((value, size)) = self.anchors.get(&anchor) else { return Value::unknown(range) };
        self.locks.push((value.range, Reason::Shared));
        self.expanded += size;
        if self.expanded > MAX_EXPANDED { Value::unknown(range) } else { value.clone() }
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Range) -> Value {
        let written = span.of(self.source.text);
        let is_plain = style == ScalarStyle::Plain;
        let range = match style {
            // `key:` with nothing after it comes as `~`, at the place of some other token.
            ScalarStyle::Plain if text.is_empty() || (text == "~" && written != "~") => {
                let has_anchor_or_tag = self.next_starts_with(self.at, ['&', '!']);
                Range::empty(if has_anchor_or_tag { span.end.max(self.at) } else { self.at })
            }
            ScalarStyle::Literal | ScalarStyle::Folded => {
                let start = self.next_indicator();
                let end = self.source.slice(0, span.end).trim_end().len() as u32;
                Range::new(start, end.max(start))
            }
            _ => span,
        };
        self.at = range.end;
        let is_typed = is_plain && !tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
        Value::new(range, if is_typed { plain(text) } else { Kind::String(text.to_owned()) })
    }

    fn collection(
        &mut self,
        style: StructureStyle,
        opener: Range,
        entry: fn(&mut Self, bool) -> Entry,
        is_array: bool,
    ) -> Value {
        let is_block = style == StructureStyle::Block;
        // The pair in `[a: 1]` is a mapping too, and has no brackets.
        let has_brackets = !is_block && opener.of(self.source.text).starts_with(['[', '{']);
        if has_brackets {
            self.at = opener.start + 1;
        }
        let is_end = |it: &(Event<'_>, _)| matches!(it.0, Event::SequenceEnd | Event::MappingEnd);
        let mut entries = Vec::new();
        let closer = loop {
            match self.events.next_if(is_end) {
                Some((_, closer)) => break closer,
                None => entries.push(entry(self, is_block)),
            }
        };
        let range = if has_brackets {
            self.at = closer.start + 1;
            Range::new(opener.start, self.at)
        } else {
            Range::new(entries.first().map_or(self.at, |first| first.range.start), self.at)
        };
        // Such as `? key`, `&anchor key:` or `[a, b]: value`, beside which nothing can be placed.
        let is_odd = |entry: &Entry| {
            let start = entry.range.start;
            let before = self.source.slice(self.source.line_start(start), start);
            matches!(entry.key, Key::Computed) || !before.trim_matches([' ', '-']).is_empty()
        };
        if !has_brackets && (!is_block || entries.iter().any(is_odd)) {
            self.locks.push((range, Reason::Layout));
        }
        Value::new(range, if is_array { Kind::Array(entries) } else { with_merges_first(entries) })
    }

    fn item(&mut self, is_block: bool) -> Entry {
        let start = if is_block { self.next_indicator() } else { self.next_entry() };
        self.at = start + u32::from(is_block);
        let value = self.value();
        Entry { range: Range::new(start.min(self.at), self.at), key: Key::Item, value }
    }

    fn pair(&mut self, is_block: bool) -> Entry {
        let in_brackets = self.next_entry();
        let name = self.value();
        let start = if is_block { name.range.start } else { in_brackets };
        let written = name.range.of(self.source.text);
        let key = match name.kind {
            _ if written == "<<" => Key::Spread,
            Kind::String(_) => Key::Name(name),
            Kind::Null | Kind::Bool(_) | Kind::Number(_) => {
                Key::Name(Value::new(name.range, Kind::String(written.to_owned())))
            }
            _ => Key::Computed,
        };
        let has_colon = self.next_starts_with(self.at, [':']);
        if has_colon {
            self.at = self.source.next_token(self.at) + 1;
        }
        let value = self.value();
        // `{ a, b }`
        if !has_colon {
            self.locks.push((value.range, Reason::Layout));
        }
        Entry { range: Range::new(start.min(self.at), self.at), key, value }
    }

    fn next_starts_with<const N: usize>(&self, offset: u32, characters: [char; N]) -> bool {
        self.source.slice(self.source.next_token(offset), self.source.end()).starts_with(characters)
    }

    /// Where the next entry between brackets starts.
    fn next_entry(&self) -> u32 {
        let next = self.source.next_token(self.at);
        if self.next_starts_with(next, [',']) { self.source.next_token(next + 1) } else { next }
    }

    /// Where the next `-`, `|` or `>` is, past any `&anchor`, `!tag` or `?`.
    fn next_indicator(&self) -> u32 {
        let mut at = self.source.next_token(self.at);
        while self.next_starts_with(at, ['&', '!', '?']) {
            let rest = self.source.slice(at, self.source.end());
            let word = rest.find(char::is_whitespace).unwrap_or(rest.len());
            at = self.source.next_token(at + word as u32);
        }
        at
    }
}

/// A mapping's own keys override what it merges, wherever they stand. In `<<: [*a, *b]`, `a` wins.
fn with_merges_first(entries: Vec<Entry>) -> Kind {
    let (merges, own): (Vec<_>, Vec<_>) =
        entries.into_iter().partition(|entry| matches!(entry.key, Key::Spread));
    let spreads = merges.iter().flat_map(|merge| {
        let spread = |it: &Value| Entry { range: merge.range, key: Key::Spread, value: it.clone() };
        merge.value.items().into_iter().rev().map(spread)
    });
    Kind::Object(spreads.chain(own).collect())
}

/// What a word without quotes is, by YAML 1.2's core schema.
pub fn plain(text: &str) -> Kind {
    let integer = |prefix, radix| i64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    let number = match text {
        "" | "~" | "null" | "Null" | "NULL" => return Kind::Null,
        "true" | "True" | "TRUE" => return Kind::Bool(true),
        "false" | "False" | "FALSE" => return Kind::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Some(f64::NAN),
        _ if matches!(text.trim_start_matches(['+', '-']), ".inf" | ".Inf" | ".INF") => {
            text.replace('.', "").parse().ok()
        }
        // Rust would also take `inf` and `nan` for numbers.
        _ if !text.contains(|it: char| it.is_ascii_digit()) => None,
        _ => integer("0x", 16).or(integer("0o", 8)).map(|it| it as f64).or(text.parse().ok()),
    };
    number.map_or_else(|| Kind::String(text.to_owned()), Kind::Number)
}
