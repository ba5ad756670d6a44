//! Cuts a file into blocks of whole records, which can be searched in any order.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use regraft_base::escapes;

use super::LogFile;
use super::decode::{self, Encoding, HEAD_BYTES, Stream};
use super::plain::{end_lines_at_lone_returns, make_plain, unwrap_json};
use super::utf16;
use crate::Unreadable;
use crate::record;

/// Small enough to stay in a core's cache through the passes over it.
const BLOCK_BYTES: usize = 256 << 10;
/// How far past its size a block may go to finish a record. The short look nearly always does.
const LOOKS: [usize; 2] = [2 << 10, MAX_LOOK];
const MAX_LOOK: usize = 128 << 10;

pub enum Block {
    /// Read by the thread that searches it.
    OnDisk(Arc<File>, Range<u64>),
    Decoded(Vec<u8>),
}

impl Block {
    /// The text without its colours. `buffer` only ever grows, so it is rarely zeroed.
    pub fn text(self, buffer: &mut Vec<u8>) -> io::Result<&[u8]> {
        let mut length = match self {
            Self::OnDisk(file, range) => {
                let length = (range.end - range.start) as usize;
                buffer.resize(length.max(buffer.len()), 0);
                read_at(&file, range.start, &mut buffer[..length])?
            }
            Self::Decoded(bytes) => {
                *buffer = bytes;
                buffer.len()
            }
        };
        // One pass for the three, since most blocks have none.
        if memchr::memchr3(0, b'\r', escapes::ESCAPE, &buffer[..length]).is_some() {
            if let Some(decoded) = utf16::decode_lines(&buffer[..length]) {
                (length, *buffer) = (decoded.len(), decoded);
            }
            end_lines_at_lone_returns(&mut buffer[..length]);
            length = escapes::strip(&mut buffer[..length]);
        }
        let length = unwrap_json(&mut buffer[..length]);
        Ok(&buffer[..length])
    }
}

pub struct Blocks {
    origin: Origin,
}

enum Origin {
    /// What is written after the file is opened is left out, so that a search ends.
    Plain {
        file: Arc<File>,
        rest: Range<u64>,
    },
    Stream {
        stream: Option<Stream>,
        carried: Vec<u8>,
        failure: Option<io::Error>,
    },
}

impl Blocks {
    pub fn open(log: &LogFile) -> Result<Self, Unreadable> {
        let file = log.open()?;
        let metadata = file.metadata()?;
        // Files in /proc say that they are empty.
        let source: Stream = if metadata.is_file() && metadata.len() > 0 {
            let mut head = [0; HEAD_BYTES];
            let length = read_at(&file, 0, &mut head)?;
            if let Encoding::Utf8 { bom_bytes } = Encoding::of(&head[..length])? {
                let rest = bom_bytes as u64..metadata.len();
                return Ok(Self { origin: Origin::Plain { file: Arc::new(file), rest } });
            }
            // On Windows, that read has moved the position.
            io::Seek::rewind(&mut &file)?;
            Box::new(file.take(metadata.len()))
        } else {
            Box::new(file)
        };
        let stream = Some(decode::utf8(source, true)?);
        Ok(Self { origin: Origin::Stream { stream, carried: Vec::new(), failure: None } })
    }

    /// Evenly spaced pieces, joined. Only a plain file has them.
    pub fn sample(&self, pieces: usize, piece_bytes: usize) -> Option<Vec<u8>> {
        let Origin::Plain { file, rest } = &self.origin else { return None };
        let mut sample = vec![0; pieces * piece_bytes];
        for (index, piece) in (0..).zip(sample.chunks_mut(piece_bytes)) {
            read_at(file, rest.end / pieces as u64 * index, piece).ok()?;
        }
        Some(sample)
    }
}

impl Iterator for Blocks {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        match &mut self.origin {
            Origin::Plain { rest, .. } if rest.is_empty() => None,
            Origin::Plain { file, rest } => {
                let (start, end) = (rest.start, plain_cut(file, rest));
                rest.start = *end.as_ref().unwrap_or(&rest.end);
                Some(end.map(|end| Block::OnDisk(file.clone(), start..end)))
            }
            Origin::Stream { stream: None, failure, .. } => failure.take().map(Err),
            Origin::Stream { stream: open @ Some(_), carried, failure } => {
                let mut bytes = Vec::with_capacity(BLOCK_BYTES + MAX_LOOK);
                bytes.append(carried);
                let wanted = (BLOCK_BYTES + MAX_LOOK - bytes.len()) as u64;
                *failure = open.as_mut()?.take(wanted).read_to_end(&mut bytes).err();
                if failure.is_some() || bytes.len() < BLOCK_BYTES + MAX_LOOK {
                    *open = None;
                } else {
                    let tail = &bytes[BLOCK_BYTES..];
                    let found = LOOKS.iter().find_map(|look| record_cut(&tail[..*look]));
                    let cut = BLOCK_BYTES + found.unwrap_or_else(|| forced_cut(tail));
                    carried.extend(bytes.drain(cut..));
                }
                Some(Ok(Block::Decoded(bytes)))
            }
        }
    }
}

fn plain_cut(file: &File, rest: &Range<u64>) -> io::Result<u64> {
    let at = rest.start + BLOCK_BYTES as u64;
    if at + MAX_LOOK as u64 > rest.end {
        return Ok(rest.end);
    }
    let mut tail = Vec::new();
    for look in LOOKS {
        tail.resize(look, 0);
        if read_at(file, at, &mut tail)? < look {
            return Err(io::Error::other("it shrank while it was read"));
        }
        if let Some(cut) = record_cut(&tail) {
            return Ok(at + cut as u64);
        }
    }
    Ok(at + forced_cut(&tail) as u64)
}

/// The start of a record in `tail`, which begins and ends in the middle of a line.
fn record_cut(tail: &[u8]) -> Option<usize> {
    let mut tail = tail.to_vec();
    let mut plain = utf16::decode_lines(&tail).unwrap_or_else(|| {
        end_lines_at_lone_returns(&mut tail);
        tail.clone()
    });
    let length = make_plain(&mut plain);
    let line = record::first_sure_start(&plain[..length])?;
    memchr::memchr_iter(b'\n', &tail).nth(line - 1).map(|end| past_line_feed(&tail, end))
}

/// In an endless record, the end of a line. In an endless line, the end of a word.
fn forced_cut(tail: &[u8]) -> usize {
    let word_end = || tail.iter().position(|byte| matches!(byte, b' ' | b',' | b';'));
    memchr::memchr(b'\n', tail).or_else(word_end).map_or(0, |at| past_line_feed(tail, at))
}

/// In UTF-16 it has a second byte.
fn past_line_feed(text: &[u8], at: usize) -> usize {
    at + 1 + usize::from(text.get(at + 1) == Some(&0))
}

/// Fills `buffer`, unless the file ends first.
fn read_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match regraft_base::os::read_at(file, &mut buffer[filled..], offset + filled as u64) {
            Ok(0) => break,
            Ok(length) => filled += length,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use tempfile::NamedTempFile;

    use super::*;

    fn open(text: &str) -> (NamedTempFile, Blocks) {
        let mut file = NamedTempFile::new().unwrap();
        file.write_all(text.as_bytes()).unwrap();
        let path = file.path().to_owned();
        let log = LogFile::new(String::new(), path, None, &file.as_file().metadata().unwrap());
        (file, Blocks::open(&log).unwrap())
    }

    #[test]
    fn a_growing_file_is_read_as_it_was_opened() {
        let text = "a line\n".repeat(BLOCK_BYTES / 2);
        let (mut file, blocks) = open(&text);
        let mut read = Vec::<u8>::new();
        for block in blocks {
            file.write_all(text.as_bytes()).unwrap();
            read.extend(block.unwrap().text(&mut Vec::new()).unwrap());
        }
        assert!(read == text.as_bytes());
    }

    #[test]
    fn a_file_that_is_truncated_says_so_and_ends() {
        let (file, blocks) = open(&"a line\n".repeat(BLOCK_BYTES));
        file.as_file().set_len(10).unwrap();
        let errors: Vec<_> = blocks.map(|block| block.err().unwrap().to_string()).collect();
        assert_eq!(errors, ["it shrank while it was read"]);
    }
}
