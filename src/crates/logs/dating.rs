//! Whether a record lies in the period. One with no time of its own was written between the line above
//! and the line below that have one, and is left out only if all of that stretch lies outside.

use std::ops::Range;

use crate::query::Period;
use crate::record::{Line, Time, line_end, line_start, may_end_in_a_crash};

/// What one block can tell of a record that it does not rule out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dating {
    Within,
    /// Other blocks have to supply the times that this one lacks.
    Doubtful {
        lacks_above: bool,
        lacks_below: bool,
    },
}

/// It must be asked in order, and then reads no line more than twice.
pub struct Clock<'a> {
    text: &'a [u8],
    /// When the file was last changed.
    written: Time,
    read_up_to: usize,
    above: Option<Time>,
    /// The start of a line, and its time. Without one, it is the end of the text.
    below: Option<(usize, Option<Time>)>,
}

impl<'a> Clock<'a> {
    pub fn new(text: &'a [u8], written: Time) -> Self {
        Self { text, written, read_up_to: 0, above: None, below: None }
    }

    /// `None` if the record lies outside.
    pub fn date(&mut self, record: Range<usize>, period: Period) -> Option<Dating> {
        let own = self.of_line(record.start);
        let above = own.or_else(|| self.last_up_to(record.start));
        match above {
            Some(time) if period.contains(time) => return Some(Dating::Within),
            Some(time) if period.ends_before(time) => return None,
            _ if own.is_some() && !may_end_in_a_crash(&self.text[record.clone()]) => return None,
            _ => {}
        }
        // Out of order, it bounds nothing.
        let below =
            self.first_from(line_end(self.text, record.start)).filter(|it| Some(*it) >= above);
        let doubt = Dating::Doubtful { lacks_above: above.is_none(), lacks_below: below.is_none() };
        below.is_none_or(|time| !period.starts_after(time)).then_some(doubt)
    }

    pub fn of_line(&self, start: usize) -> Option<Time> {
        Line::new(&self.text[start..line_end(self.text, start)]).time(self.written)
    }

    /// Of the lines before `end`.
    pub fn last_up_to(&mut self, end: usize) -> Option<Time> {
        let above =
            |start: &usize| (*start > self.read_up_to).then(|| line_start(self.text, start - 1));
        let nearest =
            std::iter::successors(above(&end), above).find_map(|start| self.of_line(start));
        (self.read_up_to, self.above) = (end, nearest.or(self.above));
        self.above
    }

    /// Of the lines from `start` on.
    pub fn first_from(&mut self, start: usize) -> Option<Time> {
        if let Some((_, time)) = self.below.filter(|(known, _)| *known >= start) {
            return time;
        }
        let next = |start: &usize| Some(line_end(self.text, *start));
        let starts =
            std::iter::successors(Some(start), next).take_while(|it| *it < self.text.len());
        let found = starts.map(|it| (it, self.of_line(it))).find(|(_, time)| time.is_some());
        let (_, time) = *self.below.insert(found.unwrap_or((self.text.len(), None)));
        time
    }
}
