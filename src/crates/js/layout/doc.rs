//! Text with the places where it may break, as in Wadler's "A prettier printer".
//!
//! ```text
//! group(["f(", indent([soft_line, "a,", line, "b"]), soft_line, ")"])   // f(a, b)
//! ```
//!
//! A group goes on one line if it fits. If not, each of its own lines breaks.

use std::rc::Rc;

use regraft_base::edit::Range;

#[derive(Clone)]
pub struct Doc<'a> {
    pub part: Rc<Part<'a>>,
    /// The groups around it have to break.
    breaks_parent: bool,
    /// It has a forced break, if only inside a choice, which hides that from the groups around it.
    pub will_break: bool,
    pub can_break: bool,
}

pub enum Part<'a> {
    /// A line break in it belongs to a string or a comment, and is not indented.
    Text(&'a str),
    /// A comment that waits for the end of the line, and takes none of its room.
    AtLineEnd(Doc<'a>),
    /// What stands for the break when the group is on one line. `None` always breaks.
    Line(Option<&'static str>),
    /// The inside of a block in the source, whose statements are laid out by themselves.
    Block(Range),
    List(Vec<Doc<'a>>),
    Indent(Indent<'a>, Doc<'a>),
    Group {
        inner: Doc<'a>,
        is_broken: bool,
    },
    /// The first whose first line fits, or else the last, broken.
    Choice(Vec<Doc<'a>>),
    IfBroken {
        broken: &'static str,
        flat: &'static str,
    },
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
    fn leaf(part: Part<'a>, is_forced: bool, can_break: bool) -> Self {
        Self { part: Rc::new(part), breaks_parent: is_forced, will_break: is_forced, can_break }
    }

    fn wrapped(self, part: impl FnOnce(Self) -> Part<'a>) -> Self {
        Self { part: Rc::new(part(self.clone())), ..self }
    }

    pub fn line() -> Self {
        Self::leaf(Part::Line(Some(" ")), false, true)
    }

    pub fn soft_line() -> Self {
        Self::leaf(Part::Line(Some("")), false, true)
    }

    pub fn hard_line() -> Self {
        Self::leaf(Part::Line(None), true, true)
    }

    pub fn block(inside: Range) -> Self {
        Self::leaf(Part::Block(inside), true, true)
    }

    pub fn if_broken(broken: &'static str, flat: &'static str) -> Self {
        Self::leaf(Part::IfBroken { broken, flat }, false, false)
    }

    pub fn choice(options: Vec<Self>) -> Self {
        let Self { will_break, can_break, .. } = options[0];
        Self { part: Rc::new(Part::Choice(options)), breaks_parent: false, will_break, can_break }
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &Self) -> Self {
        parts.into_iter().flat_map(|part| [separator.clone(), part]).skip(1).collect()
    }

    pub fn group(self) -> Self {
        let is_broken = self.breaks_parent;
        self.wrapped(|inner| Part::Group { inner, is_broken })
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
        self.wrapped(|inner| Part::Indent(indent, inner))
    }

    /// On a line of its own between brackets, if its group breaks.
    pub fn set_off(self) -> Self {
        docs![docs![Self::soft_line(), self].indent(), Self::soft_line()]
    }

    pub fn at_line_end(self) -> Self {
        self.wrapped(Part::AtLineEnd)
    }

    /// With no place left to break at.
    pub fn flattened(&self) -> Self {
        match &*self.part {
            Part::Line(Some(flat)) | Part::IfBroken { flat, .. } => Self::from(*flat),
            Part::List(parts) => parts.iter().map(Self::flattened).collect(),
            Part::Indent(_, inner) | Part::Group { inner, .. } => inner.flattened(),
            Part::Choice(options) => options[0].flattened(),
            Part::Text(_) | Part::AtLineEnd(_) | Part::Line(None) | Part::Block(_) => self.clone(),
        }
    }
}

impl<'a> From<&'a str> for Doc<'a> {
    fn from(text: &'a str) -> Self {
        let has_lines = text.contains('\n');
        Self::leaf(Part::Text(text), has_lines, has_lines)
    }
}

impl<T: Into<Self>> From<Option<T>> for Doc<'_> {
    fn from(part: Option<T>) -> Self {
        part.map_or_else(|| Self::from(""), Into::into)
    }
}

impl FromIterator<Self> for Doc<'_> {
    fn from_iter<T: IntoIterator<Item = Self>>(parts: T) -> Self {
        let parts = Vec::from_iter(parts);
        Self {
            breaks_parent: parts.iter().any(|part| part.breaks_parent),
            will_break: parts.iter().any(|part| part.will_break),
            can_break: parts.iter().any(|part| part.can_break),
            part: Rc::new(Part::List(parts)),
        }
    }
}
