//! Git's quoting of paths.

/// The letters for the bytes from 7 on.
const ESCAPES: &[u8] = b"abtnvfr";

/// Leaves a plain path alone, and turns any other into an ASCII string literal of C.
pub fn quote(path: String) -> String {
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\');
    if path.bytes().all(is_plain) {
        return path;
    }
    let mut quoted = String::from('"');
    for byte in path.bytes() {
        match byte {
            _ if is_plain(byte) => quoted.push(byte.into()),
            b'"' | b'\\' => quoted.extend(['\\', byte.into()]),
            0x07..=0x0d => quoted.extend(['\\', ESCAPES[usize::from(byte - 0x07)].into()]),
            _ => quoted.push_str(&format!("\\{byte:03o}")),
        }
    }
    quoted.push('"');
    quoted
}

/// The reverse of [`quote`]. Under `core.quotePath=false`, bytes beyond ASCII arrive unquoted.
pub fn unquote(text: &[u8]) -> Option<Vec<u8>> {
    let Some(quoted) = text.strip_prefix(b"\"") else {
        let is_plain = |byte: &u8| !byte.is_ascii_control() && !matches!(byte, b'"' | b'\\');
        return text.iter().all(is_plain).then(|| text.to_vec());
    };
    let mut path = Vec::with_capacity(text.len());
    let mut rest = quoted.strip_suffix(b"\"")?;
    while !rest.is_empty() {
        let (byte, length) = match rest {
            [b'\\', byte @ (b'"' | b'\\'), ..] => (*byte, 2),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', letter, ..] => (0x07 + ESCAPES.iter().position(|it| it == letter)? as u8, 2),
            [b'\\' | b'"', ..] => return None,
            _ => (rest[0], 1),
        };
        path.push(byte);
        rest = &rest[length..];
    }
    Some(path)
}
