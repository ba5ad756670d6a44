//! Where the timestamp before a line ends. This is asked of each line several times, so it goes by
//! shapes alone, and `time` says what a timestamp means.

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
    let (is_bracketed, text) = text.strip_prefix(b"[").map_or((false, text), |rest| (true, rest));
    let (clock, is_syslog) = match text {
        [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', b' ', _, b'0'..=b'9', b' ', clock @ ..] => {
            (clock, true)
        }
        [b'0'..=b'9', _, _, _, b'-' | b'/', _, _, b'-' | b'/', _, _, b'T' | b' ', clock @ ..] => {
            (clock, false)
        }
        _ => (text, false),
    };
    let mut rest = after(clock, b"00:00:00")?;
    let mut stamper = if is_syslog { Stamper::Syslog } else { Stamper::Program };
    if let [b'.' | b',', b'0'..=b'9', ..] = rest {
        let digits = rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        rest = &rest[1 + digits..];
        if digits > "123456".len() && !is_syslog {
            stamper = Stamper::Runner;
        }
    }
    if let [b' ', b'A' | b'P', b'M', b' ' | b']' | b':', ..] = rest {
        rest = &rest[3..];
    }
    rest = after_zone(rest).unwrap_or(rest);
    if is_bracketed {
        rest = rest.strip_prefix(b"]")?;
    }
    Some((rest.strip_prefix(b":").unwrap_or(rest), stamper))
}

fn after_zone(text: &[u8]) -> Option<&[u8]> {
    let with_minutes = |offset| after(offset, b"00:00").or_else(|| after(offset, b"0000"));
    match text {
        [b'Z', rest @ ..] => Some(rest),
        [b' ', b'A'..=b'Z', _, b'T' | b'C' | b'K', ..] | [b' ', b'A'..=b'Z', _, _, b'T', ..] => {
            super::time::named_zone(text).map(|(_, rest)| rest)
        }
        [b' ', b'+' | b'-', offset @ ..] => with_minutes(offset),
        [b'+' | b'-', offset @ ..] => with_minutes(offset).or_else(|| after(offset, b"00")),
        _ => None,
    }
}

/// In `shape`, a `0` stands for any digit.
fn after<'a>(text: &'a [u8], shape: &[u8]) -> Option<&'a [u8]> {
    let (head, rest) = text.split_at_checked(shape.len())?;
    let fits =
        |(byte, wanted): (&u8, &u8)| byte == wanted || (*wanted == b'0' && byte.is_ascii_digit());
    head.iter().zip(shape).all(fits).then_some(rest)
}
