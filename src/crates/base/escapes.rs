//! Removes terminal escape sequences, so that a colour cannot split a phrase or hide an indent.

use memchr::memchr;

pub const ESCAPE: u8 = 0x1b;
const BELL: u8 = 0x07;

/// Works in place and returns the new length. Line ends always stay.
pub fn strip(text: &mut [u8]) -> usize {
    let Some(mut read) = memchr(ESCAPE, text) else { return text.len() };
    let mut written = read;
    while read < text.len() {
        read += sequence_length(&text[read..]);
        let plain = memchr(ESCAPE, &text[read..]).unwrap_or(text.len() - read);
        text.copy_within(read..read + plain, written);
        read += plain;
        written += plain;
    }
    written
}

fn sequence_length(text: &[u8]) -> usize {
    let run = |from: usize, is_part: fn(u8) -> bool| {
        from + text[from..].iter().take_while(|byte| is_part(**byte)).count()
    };
    let with_final_byte =
        |end: usize| end + text.get(end).is_some_and(u8::is_ascii_graphic) as usize;
    match text.get(1) {
        Some(b'[') => with_final_byte(run(2, |byte| matches!(byte, 0x20..=0x3f))),
        // A title or a link runs up to a bell, or to the next sequence.
        Some(b']' | b'_') => {
            let end = run(2, |byte| !matches!(byte, BELL | ESCAPE | b'\n'));
            end + usize::from(text.get(end) == Some(&BELL))
        }
        _ => with_final_byte(run(1, |byte| matches!(byte, 0x21..=0x2f))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_the_text_and_its_lines() {
        let mut text = *b"\x1b[1;31ma\x1b(B\x1b[m \x1b]8;;url\x1b\\b\x1b]0;t\x07\x1b[\nc\x1b";
        let length = strip(&mut text);
        assert_eq!(&text[..length], b"a b\nc");
    }
}
