//! Decodes the lines of a text that are in little-endian UTF-16, among others that are not. Windows
//! PowerShell writes that, also when it appends to a file that another program began.

use memchr::{memchr, memmem};

const BOM: &[u8] = b"\xff\xfe";
const LINE_FEED: &[u8] = b"\n\0";
/// A shorter line of UTF-8 may be the start of one in UTF-16 that has a byte 10, as 上 does.
const SURE_LINE_BYTES: usize = 8;

/// `None` if there is no such line.
pub fn decode_lines(text: &[u8]) -> Option<Vec<u8>> {
    memchr(0, text)?;
    let mut rest = text;
    let (mut decoded, mut was_wide, mut has_any) = (Vec::with_capacity(text.len()), false, false);
    while !rest.is_empty() {
        let narrow = memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
        let start = wide_start(rest, narrow, was_wide);
        decoded.extend(rest.split_off(..start.unwrap_or(narrow))?);
        was_wide = start.is_some();
        if was_wide {
            let mut ends = memmem::find_iter(rest, LINE_FEED).filter(|at| at % 2 == 0);
            let line =
                rest.split_off(..ends.next().map_or(rest.len(), |at| at + LINE_FEED.len()))?;
            let (pairs, odd) = line.as_chunks();
            let units: Vec<_> = pairs.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
            decoded.extend(String::from_utf16_lossy(&units).replace('\u{feff}', "").bytes());
            decoded.extend(odd);
            has_any = true;
        }
    }
    has_any.then_some(decoded)
}

/// Where UTF-16 starts in the first line of `text`, which as UTF-8 has `narrow` bytes.
fn wide_start(text: &[u8], narrow: usize, follows_wide: bool) -> Option<usize> {
    let line = &text[..narrow];
    let is_plain = |bytes: &[u8]| {
        str::from_utf8(bytes).is_ok()
            && !bytes.iter().any(|byte| matches!(byte, 0..=8 | 0x0e..=0x1a))
    };
    // A crash leaves a run of NULs, which is no text.
    let zeros = line.windows(2).filter(|pair| pair[0] != 0 && pair[1] == 0).count();
    let ends_wide = text.get(narrow) == Some(&0) && text.get(narrow + 1) != Some(&0);
    let first_zero = memchr(0, line).or(ends_wide.then_some(narrow));
    if let Some(bom) = memmem::find(line, BOM).filter(|at| first_zero.is_none_or(|zero| *at < zero))
        && (bom == 0 || first_zero.is_some())
    {
        return Some(bom);
    }
    match first_zero {
        Some(zero @ 1..) if ends_wide || zeros * 4 >= (narrow - zero).max(SURE_LINE_BYTES) => {
            // A line of UTF-8 with no end may come first.
            let is_aligned = zero % 2 == 1;
            Some(if is_aligned && (follows_wide || !is_plain(&line[..zero])) {
                0
            } else {
                zero - 1
            })
        }
        _ if !follows_wide => None,
        _ if !is_plain(line) => Some(0),
        _ => (narrow < SURE_LINE_BYTES && text[narrow..].iter().take(256).any(|it| *it == 0))
            .then_some(0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decodes_each_part_as_it_was_written() {
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        let narrow = "info: started é\n";
        for text in
            ["Error: a\r\n\r\n  at b\r\n", "\u{feff}✖ Ошибка 🔥\r\n上海 在上\r\n", "no line end"]
        {
            for before in ["", narrow, "open", "open:"] {
                let after = if text.ends_with('\n') { narrow } else { "" };
                let bytes = [before.as_bytes(), &wide(text), after.as_bytes()].concat();
                let decoded = String::from_utf8(decode_lines(&bytes).unwrap()).unwrap();
                assert_eq!(decoded, [before, text.trim_start_matches('\u{feff}'), after].concat());
            }
        }
    }

    #[test]
    fn a_stray_nul_and_a_hole_are_left_alone() {
        assert_eq!(decode_lines(b"a name\0with a NUL\n\0\0\0\0\0\0started again\n"), None);
    }
}
