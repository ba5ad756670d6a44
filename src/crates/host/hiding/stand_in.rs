//! What a jail is shown in the place of a file that holds a secret.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use regraft_base::edit::RelPath;
use regraft_base::secrets::{holds_secret, is_credential, mask_file};

use super::utf16;

/// A comment, so that whatever loads a `.env` finds an empty one.
const NOTE: &[u8] = b"# regraft hides this file. A person can allow it with --allow-read.\n";
/// A longer file is judged by this much of its start.
const JUDGED_BYTES: usize = 4 << 20;
/// As for git, a file is binary if there is a NUL in this much of its start.
const SNIFFED_BYTES: usize = 8000;
/// The labels of the PEM blocks that are for anyone to see.
const PUBLIC_BLOCKS: &[&str] = &[
    "CERTIFICATE",
    "CERTIFICATE REQUEST",
    "DH PARAMETERS",
    "EC PARAMETERS",
    "PGP PUBLIC KEY BLOCK",
    "PUBLIC KEY",
    "RSA PUBLIC KEY",
    "X509 CRL",
];

/// `None` if the file called `name` may be shown as it is.
pub fn stand_in(name: &RelPath, bytes: &[u8]) -> Option<Vec<u8>> {
    if is_credential(name) {
        return (!bytes.is_empty() && !is_public(bytes)).then(|| NOTE.to_vec());
    }
    let judged = utf16::decoded(&bytes[..bytes.len().min(JUDGED_BYTES)]);
    if is_binary(&judged) || !holds_secret(name, &judged) {
        return None;
    }
    if bytes.len() > JUDGED_BYTES {
        return Some(NOTE.to_vec());
    }
    Some(utf16::encoded_like(bytes, mask_file(name, &String::from_utf8_lossy(&judged)).as_bytes()))
}

/// As much of a file as [`stand_in`] needs.
pub struct Start {
    pub bytes: Vec<u8>,
    pub is_whole: bool,
}

pub fn read_start(file: &File) -> io::Result<Start> {
    let mut bytes = Vec::with_capacity(SNIFFED_BYTES);
    let mut is_whole = file.take(SNIFFED_BYTES as u64).read_to_end(&mut bytes)? < SNIFFED_BYTES;
    if !is_whole && !is_binary(&utf16::decoded(&bytes)) {
        is_whole = file.take(JUDGED_BYTES as u64).read_to_end(&mut bytes)? < JUDGED_BYTES;
    }
    Ok(Start { bytes, is_whole })
}

/// As [`read_start`]. It is empty if the file cannot be read.
pub fn read_text(path: &Path) -> String {
    let start = File::open(path).and_then(|file| read_start(&file));
    let bytes = start.map(|it| it.bytes).unwrap_or_default();
    String::from_utf8_lossy(&utf16::decoded(&bytes)).into_owned()
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0)
}

/// Programs cannot connect without a `ca.pem`, nor verify a token without a `public.pem`.
fn is_public(bytes: &[u8]) -> bool {
    let is_edge = |line: &str, start: &str| {
        let label = line.strip_prefix(start).and_then(|it| it.strip_suffix("-----"));
        label.is_some_and(|it| PUBLIC_BLOCKS.contains(&it))
    };
    let text = String::from_utf8_lossy(bytes);
    let lines = text.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#'));
    let (mut is_inside, mut has_any) = (false, false);
    for line in lines {
        match line {
            _ if is_edge(line, "-----BEGIN ") => (is_inside, has_any) = (true, true),
            _ if is_edge(line, "-----END ") => is_inside = false,
            _ if is_inside && !line.starts_with('-') => {}
            _ => return false,
        }
    }
    has_any && bytes.len() <= JUDGED_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_certificate_or_a_public_key_is_shown_unless_something_else_is_with_it() {
        let block = |kind| format!("-----BEGIN {kind}-----\nMIIB\n-----END {kind}-----\n");
        let is_hidden =
            |text: &str| stand_in(&RelPath::new("a.pem").unwrap(), text.as_bytes()).is_some();
        let certificate = block("CERTIFICATE");
        assert!(!is_hidden(&format!("# Our root\n{certificate}\n{certificate}")));
        assert!(!is_hidden(&(block("PUBLIC KEY") + &block("RSA PUBLIC KEY"))));
        assert!(is_hidden(&(certificate.clone() + &block("PRIVATE KEY"))));
        assert!(is_hidden(&(certificate + "PASSWORD=a\n")));
    }

    #[test]
    fn utf16_is_masked_and_stays_utf16() {
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            let file = |value: &str| -> Vec<u8> {
                let text = format!("\u{feff}password: {value}\r\nname: Zoë\r\n");
                text.encode_utf16().flat_map(bytes_of).collect()
            };
            let shown = stand_in(&RelPath::new("a.yml").unwrap(), &file("Zq7Kx9Lm2Pw4Vt8R"));
            assert_eq!(shown, Some(file("***")));
        }
    }
}
