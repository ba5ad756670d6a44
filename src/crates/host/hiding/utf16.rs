//! Text that starts with a UTF-16 byte order mark, as PowerShell's `>` writes it.

use std::borrow::Cow;

const MARK: u16 = 0xfeff;

/// Any other bytes stay as they are.
pub fn decoded(bytes: &[u8]) -> Cow<'_, [u8]> {
    let Some(ordered) = byte_order(bytes) else { return bytes.into() };
    let units = bytes[2..].as_chunks().0.iter().map(|pair| ordered(u16::from_ne_bytes(*pair)));
    String::from_utf16_lossy(&units.collect::<Vec<_>>()).into_bytes().into()
}

/// Undoes [`decoded`] for `text`, which was made from `original`.
pub fn encoded_like(original: &[u8], text: &[u8]) -> Vec<u8> {
    let Some(ordered) = byte_order(original) else { return text.to_vec() };
    let text = String::from_utf8_lossy(text);
    let units = [MARK].into_iter().chain(text.encode_utf16());
    units.flat_map(|unit| ordered(unit).to_ne_bytes()).collect()
}

/// Converts a unit between the text's order and the machine's, either way.
fn byte_order(bytes: &[u8]) -> Option<fn(u16) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] => Some(u16::to_le),
        [0xfe, 0xff, ..] => Some(u16::to_be),
        _ => None,
    }
}
