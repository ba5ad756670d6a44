//! Git's quoting of paths.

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
            0x07..=0x0d => quoted.extend(['\\', b"abtnvfr"[usize::from(byte - 0x07)].into()]),
            _ => quoted.push_str(&format!("\\{byte:03o}")),
        }
    }
    quoted.push('"');
    quoted
}
