//! Tells by its first bytes how a file is stored, and reads it as UTF-8.

use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;

use super::utf16;
use crate::Unreadable;

pub const HEAD_BYTES: usize = 8 << 10;
const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";
const ARCHIVES: &[(&[u8], &str)] = &[
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"\xfd7zXZ", "xz"),
    (b"BZh91AY", "bzip2"),
    (b"PK\x03\x04", "zip"),
];
/// Truncating a file under its writer, or a crash, leaves a run of NULs in a good log.
const HOLE_BYTES: usize = 16;
/// Text has fewer than one control character in this many bytes.
const BYTES_PER_CONTROL: usize = 50;
const UTF16_CHUNK_BYTES: u64 = 64 << 10;

pub type Stream = Box<dyn Read + Send>;

pub enum Encoding {
    /// Or little-endian UTF-16, which is told from it line by line.
    Utf8 {
        bom_bytes: usize,
    },
    BigEndianUtf16,
    Gzip,
}

impl Encoding {
    pub fn of(head: &[u8]) -> Result<Self, Unreadable> {
        if let Some((_, name)) = ARCHIVES.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Unreadable::Archive(name));
        }
        let is_mostly_ascii = || {
            let units = head.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair));
            units.filter(|unit| matches!(unit, 0x0a | 0x20..0x7f)).count() * 3 > head.len()
        };
        Ok(match head {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0xfe, 0xff, ..] => Self::BigEndianUtf16,
            [0, (1..), ..] if is_mostly_ascii() => Self::BigEndianUtf16,
            _ if is_binary(head) && !is_wide_text(head) => return Err(Unreadable::Binary),
            _ => Self::Utf8 { bom_bytes: head.starts_with(UTF8_BOM) as usize * UTF8_BOM.len() },
        })
    }
}

fn is_binary(head: &[u8]) -> bool {
    let runs = head.chunk_by(|one, next| *one == 0 && *next == 0);
    let bytes: Vec<u8> = runs.filter(|run| run.len() < HOLE_BYTES).flatten().copied().collect();
    let controls = bytes.iter().filter(|byte| matches!(byte, 0..=6 | 0x0e..=0x1a | 0x1c..=0x1f));
    head.contains(&0) && controls.count() * BYTES_PER_CONTROL >= bytes.len().max(1)
}

fn is_wide_text(head: &[u8]) -> bool {
    let is_text = |decoded: Vec<u8>| {
        let text = String::from_utf8_lossy(&decoded);
        let is_odd = |it: &char| {
            *it == char::REPLACEMENT_CHARACTER || (it.is_control() && !"\t\r\n\x1b".contains(*it))
        };
        text.chars().filter(is_odd).count() * BYTES_PER_CONTROL < decoded.len()
    };
    utf16::decode_lines(head).is_some_and(is_text)
}

/// One layer of gzip is undone: an archive can be made to hold itself.
pub fn utf8(mut source: Stream, may_unzip: bool) -> Result<Stream, Unreadable> {
    let mut head = Vec::with_capacity(HEAD_BYTES);
    let rest: Stream = match source.by_ref().take(HEAD_BYTES as u64).read_to_end(&mut head) {
        Ok(_) => source,
        Err(error) if head.is_empty() => return Err(error.into()),
        Err(error) => Box::new(Failed(Some(error))),
    };
    let encoding = Encoding::of(&head)?;
    let mut head = Cursor::new(head);
    Ok(match encoding {
        Encoding::Gzip if may_unzip => {
            return utf8(Box::new(MultiGzDecoder::new(head.chain(rest))), false);
        }
        Encoding::Gzip => return Err(Unreadable::Archive("nested gzip")),
        Encoding::Utf8 { bom_bytes } => {
            head.set_position(bom_bytes as u64);
            Box::new(head.chain(rest))
        }
        Encoding::BigEndianUtf16 => {
            let source = Box::new(head.chain(rest));
            Box::new(Utf16 { source, undecoded: Vec::new(), decoded: Cursor::default() })
        }
    })
}

/// Holds back an error until the bytes before it have been read.
struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

struct Utf16 {
    source: Stream,
    undecoded: Vec<u8>,
    decoded: Cursor<Vec<u8>>,
}

impl Read for Utf16 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            let mut chunk = self.source.by_ref().take(UTF16_CHUNK_BYTES);
            chunk.read_to_end(&mut self.undecoded)?;
            let mut units: Vec<_> =
                self.undecoded.as_chunks().0.iter().map(|pair| u16::from_be_bytes(*pair)).collect();
            // The other half of a surrogate pair comes with the next chunk.
            units.pop_if(|last| (0xd800..0xdc00).contains(last));
            self.undecoded.drain(..units.len() * 2);
            let text = String::from_utf16_lossy(&units).replace('\u{feff}', "");
            self.decoded = Cursor::new(text.into_bytes());
        }
        self.decoded.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_surrogate_pair_survives_the_end_of_a_chunk() {
        let text = "a".repeat(UTF16_CHUNK_BYTES as usize / 2 - 1) + "🔥 é\n";
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let decoded = utf8(Box::new(Cursor::new(bytes)), true).unwrap();
        assert_eq!(io::read_to_string(decoded).unwrap(), text);
    }

    #[test]
    fn a_hole_does_not_make_a_log_binary() {
        assert!(!is_binary(&[&[0; 4000][..], b"started again\n"].concat()));
        assert!(is_binary(b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0\x03\0>\0"));
    }
}
