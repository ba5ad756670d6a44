//! Text with the places where it may break, as in Wadler's "A prettier printer".
//!
//! ```text
//! group(["f(", indent([soft_line, "a,", line, "b"]), soft_line, ")"])   // f(a, b)
//! ```
//!
//! A group goes on one line if it fits. If not, each of its own lines breaks.

use std::rc::Rc;

use regraft_base::edit::Range;
use unicode_width::UnicodeWidthStr;

#[derive(Clone)]
pub struct Doc<'a> {
    pub part: Part<'a>,
    /// The columns that it takes on one line, unless it will break.
    pub width: u32,
    /// The groups around it have to break.
    breaks_parent: bool,
    /// It has a forced break, if only inside a choice, which hides that from the groups around it.
    pub will_break: bool,
    pub can_break: bool,
}

/// Most parts are leaves, and so those take no allocation.
#[derive(Clone)]
pub enum Part<'a> {
    /// A line break in it belongs to a string or a comment, and is not indented.
    Text(&'a str),
    /// A comment that waits for the end of the line, and takes none of its room.
    AtLineEnd(Rc<Doc<'a>>),
    /// What stands for the break when the group is on one line. `None` always breaks.
    Line(Option<&'static str>),
    /// The inside of a block in the source, whose statements are laid out by themselves.
    Block(Range),
    List(Rc<[Doc<'a>]>),
    Indent(Rc<(Indent<'a>, Doc<'a>)>),
    Group {
        inner: Rc<Doc<'a>>,
        is_broken: bool,
    },
    /// The first whose first line fits, or else the last, broken.
    Choice(Rc<[Doc<'a>]>),
    IfBroken(Rc<IfBroken>),
}

pub struct IfBroken {
    pub broken: &'static str,
    pub flat: &'static str,
}

pub enum Indent<'a> {
    Level,
    Spaces(usize),
    /// This from the start of the line, whatever is around it.
    Margin(&'a str),
    /// A level, if that earlier group broke.
    After(Doc<'a>),
}

macro_rules! docs {
    ($($part:expr),* $(,)?) => { Doc::from_iter([$(Doc::from($part)),*]) };
}
pub(super) use docs;

impl<'a> Doc<'a> {
    fn leaf(part: Part<'a>, width: usize, is_forced: bool, can_break: bool) -> Self {
        let width = width as u32;
        Self { part, width, breaks_parent: is_forced, will_break: is_forced, can_break }
    }

    fn wrapped(self, part: impl FnOnce(Self) -> Part<'a>) -> Self {
        let Self { width, breaks_parent, will_break, can_break, .. } = self;
        Self { part: part(self), width, breaks_parent, will_break, can_break }
    }

    pub fn line() -> Self {
        Self::leaf(Part::Line(Some(" ")), 1, false, true)
    }

    pub fn soft_line() -> Self {
        Self::leaf(Part::Line(Some("")), 0, false, true)
    }

    pub fn hard_line() -> Self {
        Self::leaf(Part::Line(None), 0, true, true)
    }

    pub fn block(inside: Range) -> Self {
        Self::leaf(Part::Block(inside), 0, true, true)
    }

    pub fn if_broken(broken: &'static str, flat: &'static str) -> Self {
        Self::leaf(Part::IfBroken(Rc::new(IfBroken { broken, flat })), flat.len(), false, false)
    }

    pub fn choice(options: Vec<Self>) -> Self {
        let Self { width, will_break, can_break, .. } = options[0];
        Self {
            part: Part::Choice(options.into()),
            width,
            breaks_parent: false,
            will_break,
            can_break,
        }
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &Self) -> Self {
        parts.into_iter().flat_map(|part| [separator.clone(), part]).skip(1).collect()
    }

    pub fn group(self) -> Self {
        let is_broken = self.breaks_parent;
        self.wrapped(|inner| Part::Group { inner: inner.into(), is_broken })
    }

    /// Breaks the groups that are put around it.
    pub fn broken_if(mut self, is_broken: bool) -> Self {
        self.breaks_parent |= is_broken;
        self.will_break |= is_broken;
        self
    }

    pub fn indent(self) -> Self {
        self.indent_by(Indent::Level)
    }

    pub fn indent_by(self, indent: Indent<'a>) -> Self {
        self.wrapped(|inner| Part::Indent(Rc::new((indent, inner))))
    }

    /// On a line of its own between brackets, if its group breaks.
    pub fn set_off(self) -> Self {
        docs![docs![Self::soft_line(), self].indent(), Self::soft_line()]
    }

    pub fn at_line_end(self) -> Self {
        Self { width: 0, ..self.wrapped(|comment| Part::AtLineEnd(comment.into())) }
    }

    /// With no place left to break at.
    pub fn flattened(&self) -> Self {
        match &self.part {
            Part::Line(Some(flat)) => Self::from(*flat),
            Part::IfBroken(either) => Self::from(either.flat),
            Part::List(parts) => parts.iter().map(Self::flattened).collect(),
            Part::Indent(indented) => indented.1.flattened(),
            Part::Group { inner, .. } => inner.flattened(),
            Part::Choice(options) => options[0].flattened(),
            Part::Text(_) | Part::AtLineEnd(_) | Part::Line(None) | Part::Block(_) => self.clone(),
        }
    }
}

impl<'a> From<&'a str> for Doc<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return Self::leaf(Part::Text(text), text.len(), false, false);
        }
        let has_lines = text.contains('\n');
        Self::leaf(Part::Text(text), text.width(), has_lines, has_lines)
    }
}

impl<T: Into<Self>> From<Option<T>> for Doc<'_> {
    fn from(part: Option<T>) -> Self {
        part.map_or_else(|| Self::from(""), Into::into)
    }
}

impl FromIterator<Self> for Doc<'_> {
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        let parts = Rc::<[Self]>::from_iter(parts);
        let mut list = Self::from("");
        for part in parts.iter() {
            list.width = list.width.saturating_add(part.width);
            list.breaks_parent |= part.breaks_parent;
            list.will_break |= part.will_break;
            list.can_break |= part.can_break;
        }
        Self { part: Part::List(parts), ..list }
    }
}
