//! `since` and `until`.

use std::ops::RangeInclusive;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span};

use crate::LogsError;
use crate::record::{LOCAL_ZONE, Time};

/// Both ends count.
#[derive(Clone, Copy, Debug)]
pub struct Period {
    since: Option<Time>,
    until: Option<Time>,
}

impl Period {
    /// `None` if neither is given. A time of day lies on the day of `last_written`.
    pub fn parse(
        since: Option<&str>,
        until: Option<&str>,
        last_written: Time,
    ) -> Result<Option<Self>, LogsError> {
        let read = |name, given: &str| {
            let calendar = Calendar { now: Time::now(), last_written, zone: &LOCAL_ZONE };
            calendar.times_meant(given).ok_or_else(|| LogsError::Time { name, given: given.into() })
        };
        let since = since.map(|given| read("since", given)).transpose()?.map(|it| *it.start());
        let until = until.map(|given| read("until", given)).transpose()?.map(|it| *it.end());
        match since.zip(until) {
            Some((since, until)) if since > until => Err(LogsError::EmptyPeriod),
            _ => Ok(since.or(until).map(|_| Self { since, until })),
        }
    }

    pub fn contains(self, time: Time) -> bool {
        !self.starts_after(time) && !self.ends_before(time)
    }

    pub fn starts_after(self, time: Time) -> bool {
        self.since.is_some_and(|since| time < since)
    }

    pub fn ends_before(self, time: Time) -> bool {
        self.until.is_some_and(|until| until < time)
    }
}

struct Calendar<'a> {
    now: Time,
    last_written: Time,
    zone: &'a TimeZone,
}

impl Calendar<'_> {
    /// A date stands for all of its day, and a time without seconds for all of its minute.
    fn times_meant(&self, given: &str) -> Option<RangeInclusive<Time>> {
        let instant = |time| time..=time;
        match &*given.to_ascii_lowercase() {
            "now" => Some(instant(self.now)),
            "today" => self.day(self.date_of(self.now)),
            "yesterday" => self.day(self.date_of(self.now).yesterday().ok()?),
            _ if let Some(1 | 2) = given.find(':') => {
                self.with_clock(&format!("{} {given}", self.date_of(self.last_written)))
            }
            _ if given.contains(':') => self.with_clock(given),
            _ if given.bytes().all(|byte| byte.is_ascii_digit()) => {
                Time::from_epoch(given.as_bytes()).map(instant)
            }
            _ if let Ok(date) = given.replace('/', "-").parse() => self.day(date),
            lower => self.ago(lower).map(instant),
        }
    }

    fn date_of(&self, time: Time) -> Date {
        self.zone.to_datetime(time.timestamp()).date()
    }

    fn day(&self, date: Date) -> Option<RangeInclusive<Time>> {
        let start = |date: Date| self.zone.to_timestamp(date.at(0, 0, 0, 0)).ok();
        let last = start(date.tomorrow().ok()?)? - SignedDuration::from_secs(1);
        Some(start(date)?.into()..=last.into())
    }

    fn with_clock(&self, text: &str) -> Option<RangeInclusive<Time>> {
        let read = |text: &str| Time::at_start(text.as_bytes(), self.now, self.zone);
        read(text).map(|time| time..=time).or_else(|| {
            let (head, rest) = text.split_at_checked(text.find(':')? + ":00".len())?;
            let at =
                |second| read(&format!("{head}:{second}{rest}")).filter(|_| !rest.starts_with(':'));
            Some(at("00")?..=at("59")?)
        })
    }

    /// As in `15m`, `2 hours ago` or `last 7 days`.
    fn ago(&self, text: &str) -> Option<Time> {
        let spans = [text.trim_start_matches("last ").to_owned(), text.replacen("last ", "1 ", 1)];
        let span: Span = spans.iter().find_map(|it| it.parse().ok())?;
        let now = self.now.timestamp().to_zoned_datetime(self.zone.clone());
        Some(now.checked_sub(span.abs()).ok()?.timestamp().into())
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;
    use jiff::tz::offset;

    use super::*;

    #[test]
    fn reads_dates_times_and_ages_in_the_local_zone() {
        let time =
            |text: &str| Time::from(format!("2026-03-{text}-08").parse::<Timestamp>().unwrap());
        let zone = &TimeZone::fixed(offset(-8));
        let calendar =
            Calendar { now: time("09T22:00:00"), last_written: time("01T20:00:00"), zone };
        for (given, first, last) in [
            ("2026-03-01", "01T00:00:00", "01T23:59:59"),
            ("2026-03-01T14:30+01:00", "01T05:30:00", "01T05:30:59"),
            ("2026-03-01 14:30:05.250", "01T14:30:05", "01T14:30:05"),
            ("2026-03-01 02:30:00 PM", "01T14:30:00", "01T14:30:00"),
            ("14:30", "01T14:30:00", "01T14:30:59"),
            ("2:30pm", "01T14:30:00", "01T14:30:59"),
            ("1772375405000", "01T06:30:05", "01T06:30:05"),
            ("9:30", "01T09:30:00", "01T09:30:59"),
            ("last hour", "09T21:00:00", "09T21:00:00"),
            ("90m", "09T20:30:00", "09T20:30:00"),
            ("2 days ago", "07T22:00:00", "07T22:00:00"),
            ("Yesterday", "08T00:00:00", "08T23:59:59"),
        ] {
            assert_eq!(calendar.times_meant(given), Some(time(first)..=time(last)), "{given}");
        }
        for given in ["soon", "2026-13-01", "5", "2026-03-01 99:99", "14:30:99"] {
            assert_eq!(calendar.times_meant(given), None, "{given}");
        }
    }
}
