//! Reads the timestamps that logs use. One with no offset counts as UTC.

use std::fmt;

use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use serde::{Serialize, Serializer};

pub const DAY: i64 = 24 * 60 * 60;
const MONTHS: [&[u8]; 12] = [
    b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec",
];
/// How far into a line its timestamp may start.
const MAX_STAMP_OFFSET: usize = 64;

/// Whole seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    pub fn from_second(second: i64) -> Self {
        Self(second)
    }

    pub fn now() -> Self {
        Self(Timestamp::now().as_second())
    }

    pub fn second(self) -> i64 {
        self.0
    }

    /// The first timestamp near the start of a line. Syslog's has no year, and is taken to lie in
    /// the year before `written`.
    pub fn in_line(line: &[u8], written: Self) -> Option<Self> {
        let is_word_start = |at: &usize| *at == 0 || !line[at - 1].is_ascii_alphanumeric();
        let mut starts = (0..line.len().min(MAX_STAMP_OFFSET)).filter(is_word_start);
        starts.find_map(|at| {
            let text = &line[at..];
            let iso = Reader(text).iso();
            iso.or_else(|| Reader(text).common_log()).or_else(|| Reader(text).syslog(written))
        })
    }

    /// Seconds since 1970, or their thousandths, millionths or billionths.
    pub fn from_epoch(text: &[u8]) -> Option<Self> {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match digits {
            10 | 13 | 16 | 19 => Reader(text).number(10).map(Self),
            _ => None,
        }
    }

    fn of(date: Date, second_of_day: i64) -> Self {
        Self(date.duration_since(Date::constant(1970, 1, 1)).as_secs() + second_of_day)
    }

    fn timestamp(self) -> Timestamp {
        Timestamp::from_duration(SignedDuration::from_secs(self.0)).unwrap_or_default()
    }
}

impl fmt::Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timestamp().fmt(formatter)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Who put a timestamp before a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stamper {
    Program,
    /// A CI runner or a container's runtime, which count fractions of a microsecond.
    Runner,
    Syslog,
}

/// What follows the timestamp that `text` starts with.
pub fn strip_stamp(text: &[u8]) -> Option<(&[u8], Stamper)> {
    let mut reader = Reader(text);
    let is_bracketed = reader.skip(b"[").is_some();
    let is_syslog = reader.0.first()?.is_ascii_uppercase();
    if is_syslog {
        reader.month_and_day()?;
    } else if reader.0.get(2) != Some(&b':') {
        reader.date()?;
    }
    let before_clock = reader.0.len();
    reader.clock()?;
    let stamper = match before_clock - reader.0.len() {
        _ if is_syslog => Stamper::Syslog,
        length if length > "14:30:05.123456".len() => Stamper::Runner,
        _ => Stamper::Program,
    };
    reader.offset();
    if is_bracketed {
        reader.skip(b"]")?;
    }
    reader.skip(b":");
    Some((reader.0, stamper))
}

struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    /// `2026-03-01T14:30:00.123+01:00`
    fn iso(&mut self) -> Option<Time> {
        let (year, month, day) = self.date()?;
        let second = self.clock()? - self.offset();
        Some(Time::of(Date::new(year, month, day).ok()?, second))
    }

    /// `01/Mar/2026:14:30:00 +0100`
    fn common_log(&mut self) -> Option<Time> {
        let day = self.number_before(2, b"/")? as i8;
        let month = self.month(b"/")?;
        let date = Date::new(self.number_before(4, b":")? as i16, month, day).ok()?;
        Some(Time::of(date, self.clock()? - self.offset()))
    }

    /// `Mar  1 14:30:00`
    fn syslog(&mut self, written: Time) -> Option<Time> {
        let (month, day) = self.month_and_day()?;
        let second = self.clock()?;
        let year = Offset::UTC.to_datetime(written.timestamp()).year();
        let dates = [year, year - 1].into_iter().flat_map(|year| Date::new(year, month, day));
        dates.map(|date| Time::of(date, second)).find(|time| time.0 <= written.0 + DAY)
    }

    fn date(&mut self) -> Option<(i16, i8, i8)> {
        let year = self.number_before(4, b"-/")? as i16;
        Some((year, self.number_before(2, b"-/")? as i8, self.number_before(2, b"T ")? as i8))
    }

    fn month_and_day(&mut self) -> Option<(i8, i8)> {
        let month = self.month(b" ")?;
        let digits = if self.skip(b" ").is_some() { 1 } else { 2 };
        Some((month, self.number_before(digits, b" ")? as i8))
    }

    fn month(&mut self, separators: &[u8]) -> Option<i8> {
        let name = self.0.split_off(..3)?;
        self.skip(separators)?;
        MONTHS.iter().position(|month| *month == name).map(|index| index as i8 + 1)
    }

    fn clock(&mut self) -> Option<i64> {
        let hour = self.number_before(2, b":").filter(|hour| *hour <= 24)?;
        let minute = self.number_before(2, b":").filter(|minute| *minute < 60)?;
        let second = (hour * 60 + minute) * 60 + self.number(2).filter(|second| *second <= 60)?;
        if let [b'.' | b',', b'0'..=b'9', ..] = self.0 {
            let digits = self.0[1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
            self.0 = &self.0[1 + digits..];
        }
        Some(second)
    }

    /// Seconds east of UTC.
    fn offset(&mut self) -> i64 {
        let numeric = |reader: &mut Self| {
            reader.skip(b" ");
            let sign = if reader.skip(b"+-")? == b'+' { 1 } else { -1 };
            let hours = reader.number(2)?;
            reader.skip(b":");
            Some(sign * (hours * 60 + reader.number(2)?) * 60)
        };
        let mut ahead = Reader(self.0);
        let offset = if ahead.skip(b"Z").is_some() { Some(0) } else { numeric(&mut ahead) };
        offset.inspect(|_| self.0 = ahead.0).unwrap_or(0)
    }

    fn number_before(&mut self, digits: usize, separators: &[u8]) -> Option<i64> {
        let number = self.number(digits)?;
        self.skip(separators).map(|_| number)
    }

    fn number(&mut self, digits: usize) -> Option<i64> {
        self.0.split_off(..digits)?.iter().try_fold(0, |number, byte| {
            byte.is_ascii_digit().then(|| number * 10 + i64::from(byte - b'0'))
        })
    }

    fn skip(&mut self, one_of: &[u8]) -> Option<u8> {
        let byte = *self.0.first().filter(|byte| one_of.iter().any(|it| it == *byte))?;
        self.0 = &self.0[1..];
        Some(byte)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_format() {
        let written = Time::from_epoch(b"1798201017221").unwrap();
        for line in [
            "2026-03-01T14:30:05Z a",
            "[2026-03-01 15:30:05,123 +0100] a",
            "INFO time=\"2026-03-01T09:00:05.5-05:30\"",
            "2026/03/01 14:30:05 - a",
            "10.0.0.1 - - [01/Mar/2026:15:30:05 +0100] \"GET /\"",
            "Mar  1 14:30:05 host app[1]: a",
        ] {
            let time = Time::in_line(line.as_bytes(), written).map(|time| time.to_string());
            assert_eq!(time.as_deref(), Some("2026-03-01T14:30:05Z"), "{line}");
        }
        let last_year = Time::in_line(b"Dec 31 23:00:00 a", written).unwrap();
        assert_eq!(last_year.to_string(), "2025-12-31T23:00:00Z");
        assert_eq!(Time::in_line(b"2026-13-01T14:30:05Z", written), None);
    }
}
