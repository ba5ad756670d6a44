//! Reads the timestamps that logs use. One with no offset is in this machine's time zone.

use std::fmt;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::civil::{self, Date, DateTime};
use jiff::fmt::strtime::{BrokenDownTime, Meridiem};
use jiff::tz::{Offset, TimeZone};
use serde::{Serialize, Serializer};

const DAY: i64 = 24 * 60 * 60;
const FIRST_YEAR: i16 = 1970;

/// Each with the lengths that its first word may have. The next character is the format's third.
/// Trying a format costs far more than that test.
const DATES: &[(&str, [usize; 2])] = &[
    ("%Y-%m-%d", [4, 4]),
    ("%Y/%m/%d", [4, 4]),
    ("%Y.%m.%d", [4, 4]),
    // Web servers, Redis and Tomcat.
    ("%d/%b/%Y", [2, 2]),
    ("%d %b %Y", [1, 2]),
    ("%d-%b-%Y", [2, 2]),
    // Java's own logger, JavaScript's dates, and syslog.
    ("%b %d, %Y", [3, 3]),
    ("%b %d %Y", [3, 3]),
    ("%b %d", [3, 3]),
    ("%d.%m.%Y", [1, 2]),
    (MONTH_FIRST, [1, 2]),
    (DAY_FIRST, [1, 2]),
];
const MONTH_FIRST: &str = "%m/%d/%Y";
const DAY_FIRST: &str = "%d/%m/%Y";

/// In hours east of Greenwich. Names with several meanings, such as CST and IST, count as local.
#[rustfmt::skip]
const ZONE_NAMES: &[(&str, i8)] = &[
    ("UTC", 0), ("GMT", 0), ("WET", 0), ("WEST", 1), ("CET", 1), ("CEST", 2), ("EET", 2), ("EEST", 3),
    ("MSK", 3), ("HKT", 8), ("JST", 9), ("KST", 9), ("AEST", 10), ("AEDT", 11), ("NZST", 12),
    ("NZDT", 13), ("EDT", -4), ("EST", -5), ("MDT", -6), ("MST", -7), ("PDT", -7), ("PST", -8),
];

/// A zone's name after a space, and the rest of `text`.
pub fn named_zone(text: &[u8]) -> Option<(Offset, &[u8])> {
    let text = text.strip_prefix(b" ")?;
    let (name, rest) = text.split_at(text.iter().take_while(|it| it.is_ascii_alphabetic()).count());
    let (_, hours) = ZONE_NAMES.iter().find(|(known, _)| known.as_bytes() == name)?;
    Some((Offset::constant(*hours), rest))
}

pub static LOCAL_ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);

/// Whole seconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(i64);

impl Time {
    pub fn from_second(second: i64) -> Self {
        Self(second)
    }

    pub fn now() -> Self {
        Timestamp::now().into()
    }

    /// The timestamp that `text` starts with. `written` is when its file was last changed, which
    /// settles what the text leaves open.
    pub fn at_start(text: &[u8], written: Self, zone: &TimeZone) -> Option<Self> {
        let word = text.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let formats = DATES.iter().filter(|(format, [shortest, longest])| {
            (*shortest..=*longest).contains(&word)
                && text.get(word) == format.as_bytes().get(2)
                && text[0].is_ascii_uppercase() == format.starts_with("%b")
        });
        let mut readings = formats.filter_map(|(format, _)| {
            let (date, rest) = parse(format, text)?;
            let clock = Clock::read(rest)?;
            Some((*format, clock.has_meridiem, clock.on(&date, written, zone)?))
        });
        match readings.next()? {
            // `03/01/2026` is in March where clocks have twelve hours, and elsewhere a guess.
            (MONTH_FIRST, false, time) => readings.all(|other| other.2 == time).then_some(time),
            (.., time) => Some(time),
        }
    }

    /// Seconds since 1970, or their thousandths, millionths or billionths.
    pub fn from_epoch(text: &[u8]) -> Option<Self> {
        let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
        match digits {
            10 | 13 | 16 | 19 => str::from_utf8(&text[..10]).ok()?.parse().ok().map(Self),
            _ => None,
        }
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_second(self.0).unwrap_or_default()
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_second())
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

/// Also returns the rest of `text`.
fn parse<'a>(format: &str, text: &'a [u8]) -> Option<(BrokenDownTime, &'a [u8])> {
    BrokenDownTime::parse_prefix(format, text)
        .ok()
        .map(|(parsed, length)| (parsed, &text[length..]))
}

/// All that follows the date.
struct Clock {
    time: civil::Time,
    has_meridiem: bool,
    offset: Option<Offset>,
    /// Apache and `date` write it last.
    year: Option<i16>,
}

impl Clock {
    fn read(text: &[u8]) -> Option<Self> {
        let ([b',', b' ', text @ ..] | [b'T' | b' ' | b':' | b'_', text @ ..]) = text else {
            return None;
        };
        let (parsed, mut rest) = parse("%H:%M:%S", text)?;
        if let [b'.' | b',' | b':', fraction @ ..] = rest {
            rest = &fraction[fraction.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
        }
        let (mut time, meridiem) = (parsed.to_time().ok()?, word_after(rest, "%p"));
        if let Some((parsed, after)) = &meridiem {
            let hour = time.hour() % 12 + if parsed.meridiem()? == Meridiem::PM { 12 } else { 0 };
            (time, rest) = (time.with().hour(hour).build().ok()?, after);
        }
        let named =
            rest.strip_prefix(b"Z").map(|rest| (Offset::UTC, rest)).or_else(|| named_zone(rest));
        rest = named.map_or(rest, |it| it.1);
        let offset = offset_after(rest);
        let year = word_after(offset.as_ref().map_or(rest, |it| it.1), "%Y");
        Some(Self {
            time,
            has_meridiem: meridiem.is_some(),
            offset: offset.map(|it| it.0).or(named.map(|it| it.0)),
            year: year.and_then(|it| it.0.year()).filter(|it| *it >= FIRST_YEAR),
        })
    }

    fn on(&self, date: &BrokenDownTime, written: Time, zone: &TimeZone) -> Option<Time> {
        let in_year = |year| {
            let date = Date::new(year, date.month()?, date.day()?).ok()?;
            self.instant(date.to_datetime(self.time), written, zone)
        };
        if let Some(year) = date.year().or(self.year) {
            return in_year(year).filter(|_| year >= FIRST_YEAR);
        }
        // A missing year is the latest that puts the time before the file's last change.
        let year = zone.to_datetime(written.timestamp()).year();
        [year, year - 1].into_iter().filter_map(in_year).find(|time| time.0 <= written.0 + DAY)
    }

    /// When clocks go back an hour comes twice, and the second counts once it has come.
    fn instant(&self, civil: DateTime, written: Time, zone: &TimeZone) -> Option<Time> {
        if let Some(offset) = self.offset {
            return offset.to_timestamp(civil).ok().map(Time::from);
        }
        let either = zone.to_ambiguous_timestamp(civil);
        let later = Time::from(either.later().ok()?);
        if later <= written { Some(later) } else { either.compatible().ok().map(Time::from) }
    }
}

/// `+02`, `+0200` or `+02:00`, after at most one space.
fn offset_after(text: &[u8]) -> Option<(Offset, &[u8])> {
    let text @ [b'+' | b'-', digits @ ..] = text.strip_prefix(b" ").unwrap_or(text) else {
        return None;
    };
    // jiff takes hours alone only at the end of its input.
    let hours_alone = digits.get(2).is_none_or(|it| !it.is_ascii_alphanumeric() && *it != b':');
    let (parsed, rest) = match hours_alone {
        true => (parse("%:::z", text.get(..3)?)?.0, &text[3..]),
        false => word_after(text, "%z").or_else(|| word_after(text, "%:z"))?,
    };
    Some((parsed.offset()?, rest))
}

/// A whole word in this format, after at most one space.
fn word_after<'a>(text: &'a [u8], format: &str) -> Option<(BrokenDownTime, &'a [u8])> {
    let spaces = [" ", "\u{202f}"].iter().find_map(|it| text.strip_prefix(it.as_bytes()));
    parse(format, spaces.unwrap_or(text))
        .filter(|(_, rest)| !rest.first().is_some_and(u8::is_ascii_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str, written: &str) -> Option<String> {
        let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let written = written.parse::<Timestamp>().unwrap().into();
        Time::at_start(text.as_bytes(), written, &zone).map(|time| time.to_string())
    }

    #[test]
    fn reads_each_format() {
        for text in [
            "2026-03-01T14:30:05Z a",
            "2026-03-01T16:30:05+02 a",
            "2026-03-01 15:30:05,123 +0100] a",
            "2026-03-01T09:00:05.5-05:30\"",
            "2026-03-01 14:30:05.123 UTC [41] LOG: a",
            "2026-03-01 15:30:05.123 CET [41] LOG: a",
            "2026-03-01 09:30:05.123 EST [41] LOG: a",
            "2026-03-01 15:30:05:123 - a",
            "2026-03-01 15:30:05 -1 items",
            "2026-03-01 03:30:05 PM a",
            "2026-03-01 03:30:05.120 pm +01:00 a",
            "2026-03-01 15:30:05 amqp is up",
            "2026/03/01 15:30:05 - a",
            "01/Mar/2026:15:30:05 +0100] \"GET /\"",
            "01 Mar 2026 15:30:05.123 * Ready",
            "01-Mar-2026 15:30:05.123 INFO",
            "Mar 01, 2026 3:30:05 PM a",
            "Mar 01 2026 16:30:05 GMT+0200 (EET)",
            "Mar 01 15:30:05.123456 2026] a",
            "Mar  1 15:30:05 host app[1]: a",
            "1.3.2026, 15:30:05 a",
            "03/01/2026, 3:30:05\u{202f}PM a",
        ] {
            let time = read(text, "2026-12-25T00:00:00Z");
            assert_eq!(time.as_deref(), Some("2026-03-01T14:30:05Z"), "{text}");
        }
    }

    #[test]
    fn the_files_time_settles_the_year_and_a_repeated_hour() {
        for (text, written, time) in [
            ("Dec 31 23:00:00 a", "2026-01-02T00:00:00Z", "2025-12-31T22:00:00Z"),
            ("2026-10-25 02:30:00", "2026-10-25T00:35:00Z", "2026-10-25T00:30:00Z"),
            ("2026-10-25 02:30:00", "2026-10-25T01:35:00Z", "2026-10-25T01:30:00Z"),
            ("2026-03-01 12:10:00 AM", "2026-12-25T00:00:00Z", "2026-02-28T23:10:00Z"),
            ("13/03/2026 10:00:00", "2026-12-25T00:00:00Z", "2026-03-13T09:00:00Z"),
        ] {
            assert_eq!(read(text, written).as_deref(), Some(time), "{text}");
        }
    }

    #[test]
    fn what_is_wrong_or_ambiguous_is_no_time() {
        for text in ["2026-13-01T14:30:05Z", "03/01/2026 14:30:05", "10.0.0.1 14:30:05", ""] {
            assert_eq!(read(text, "2026-12-25T00:00:00Z"), None, "{text}");
        }
    }
}
