//! `since` and `until`.

use std::ops::RangeInclusive;

use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

use crate::LogsError;
use crate::record::{DAY, Time};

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
            seconds_meant(given, Time::now(), last_written)
                .ok_or_else(|| LogsError::Time { name, given: given.into() })
        };
        let since = since
            .map(|given| read("since", given))
            .transpose()?
            .map(|it| Time::from_second(*it.start()));
        let until = until
            .map(|given| read("until", given))
            .transpose()?
            .map(|it| Time::from_second(*it.end()));
        match since.zip(until) {
            Some((since, until)) if since > until => Err(LogsError::EmptyPeriod),
            _ => Ok(since.or(until).map(|_| Self { since, until })),
        }
    }

    pub fn contains(self, time: Time) -> bool {
        !self.starts_after(time) && self.until.is_none_or(|until| time <= until)
    }

    pub fn starts_after(self, time: Time) -> bool {
        self.since.is_some_and(|since| time < since)
    }
}

/// A date stands for all of its day, and a time without seconds for all of its minute.
fn seconds_meant(given: &str, now: Time, last_written: Time) -> Option<RangeInclusive<i64>> {
    let from = |start: i64, seconds: i64| start..=start + seconds - 1;
    let midnight = |time: Time| time.second() - time.second().rem_euclid(DAY);
    let stamp = |text: String| Time::in_line(text.as_bytes(), now).map(Time::second);
    let absolute = |text: &str| {
        // An offset follows the minutes.
        let minutes_end = text.find(':').map_or(0, |colon| colon + 3);
        let with_seconds =
            text.split_at_checked(minutes_end).map(|(head, offset)| format!("{head}:00{offset}"));
        let second = stamp(text.to_owned()).map(|start| from(start, 1));
        let minute = || stamp(with_seconds?).map(|start| from(start, 60));
        second
            .or_else(minute)
            .or_else(|| stamp(format!("{text}T00:00:00")).map(|start| from(start, DAY)))
    };
    match &*given.to_ascii_lowercase() {
        "now" => Some(from(now.second(), 1)),
        "today" => Some(from(midnight(now), DAY)),
        "yesterday" => Some(from(midnight(now) - DAY, DAY)),
        lower if lower.contains(':') && lower.ends_with('m') => None,
        _ if let Some(colon @ (1 | 2)) = given.find(':') => {
            let zero = if colon == 1 { "0" } else { "" };
            absolute(&format!("{}T{zero}{given}", last_written.to_string().split('T').next()?))
        }
        _ if given.bytes().all(|byte| byte.is_ascii_digit()) => {
            Some(from(Time::from_epoch(given.as_bytes())?.second(), 1))
        }
        lower => absolute(given).or_else(|| Some(from(now.second() - age(lower, now)?, 1))),
    }
}

/// As in `15m`, `2 hours ago` or `last 7 days`.
fn age(text: &str, now: Time) -> Option<i64> {
    // `12:30:00` would parse as a span too.
    if text.contains(':') {
        return None;
    }
    let spans = [text.trim_start_matches("last ").to_owned(), text.replacen("last ", "1 ", 1)];
    let span: Span = spans.iter().find_map(|it| it.parse().ok())?;
    let today = Timestamp::from_second(now.second()).ok()?.to_zoned_datetime(TimeZone::UTC);
    Some(-span.abs().negate().to_duration(&today).ok()?.as_secs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_dates_times_and_ages() {
        let time = |text: &str| Time::in_line(text.as_bytes(), Time::now()).unwrap();
        let (now, written) = (time("2026-03-09T12:00:00Z"), time("2026-03-01T20:00:00Z"));
        for (given, first, last) in [
            ("2026-03-01", "01T00:00:00", "01T23:59:59"),
            ("2026-03-01T14:30+01:00", "01T13:30:00", "01T13:30:59"),
            ("2026-03-01 14:30:05.250", "01T14:30:05", "01T14:30:05"),
            ("14:30", "01T14:30:00", "01T14:30:59"),
            ("1772375405000", "01T14:30:05", "01T14:30:05"),
            ("9:30", "01T09:30:00", "01T09:30:59"),
            ("last hour", "09T11:00:00", "09T11:00:00"),
            ("90m", "09T10:30:00", "09T10:30:00"),
            ("2 days ago", "07T12:00:00", "07T12:00:00"),
            ("Yesterday", "08T00:00:00", "08T23:59:59"),
        ] {
            let [first, last] = [first, last].map(|it| time(&format!("2026-03-{it}Z")).second());
            assert_eq!(seconds_meant(given, now, written), Some(first..=last), "{given}");
        }
        for given in
            ["soon", "2026-13-01", "5", "2026-03-01 99:99", "02:30pm", "2026-03-01 02:30:00 PM"]
        {
            assert_eq!(seconds_meant(given, now, written), None, "{given}");
        }
    }
}
