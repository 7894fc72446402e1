//! Reads a notebook without its outputs, which can be hundreds of times larger than its code.
//!
//! A JSON parser would hold them, or take seconds to pass over them. This only follows strings and
//! brackets, a piece of the file at a time, and leaves the rest for a parser to check.

use std::io::{self, BufRead, BufReader};

use crate::support::disk::{MAX_FILE_BYTES, ReadablePath};
use crate::support::text;

/// The largest notebook that is read, outputs included.
const MAX_NOTEBOOK_BYTES: u64 = 1 << 30;

const PIECE_BYTES: usize = 64 << 10;

/// The keys, with their quotes, whose lists and tables are emptied.
const BULKY_KEYS: [&[u8]; 3] = [b"\"outputs\"", b"\"attachments\"", b"\"widgets\""];

/// Lines of the file that the text lacks.
pub struct Gap {
    /// The line of the text, from 1, in which they were left out.
    pub line: usize,
    /// How many were left out here and before.
    pub total: usize,
}

/// The notebook's JSON with each of the bulky values emptied, and where that has cost lines.
pub fn read(path: &ReadablePath) -> io::Result<(String, Vec<Gap>)> {
    let file = path.open()?;
    if file.metadata()?.len() > MAX_NOTEBOOK_BYTES {
        return Err(too_large("it is", MAX_NOTEBOOK_BYTES));
    }
    let mut input = BufReader::with_capacity(PIECE_BYTES, file);
    let mut filter = Filter::default();
    loop {
        let piece = input.fill_buf()?;
        let length = piece.len();
        if length == 0 {
            return Ok((text::decode(filter.kept), filter.gaps));
        }
        filter.take(piece);
        input.consume(length);
        if filter.kept.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large("without its outputs it is", MAX_FILE_BYTES));
        }
    }
}

/// The line of the file that is `line` of the text. `gaps` are in order.
pub fn line_in_file(line: usize, gaps: &[Gap]) -> usize {
    let before = &gaps[..gaps.partition_point(|gap| gap.line < line)];
    line + before.last().map_or(0, |gap| gap.total)
}

fn too_large(subject: &str, limit: u64) -> io::Error {
    let message = format!("{subject} larger than the limit of {} MiB", limit >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

#[derive(Default)]
struct Filter {
    kept: Vec<u8>,
    kept_line_ends: usize,
    gaps: Vec<Gap>,
    is_in_string: bool,
    is_escaped: bool,
    /// How many brackets are open in the value that is being left out. 0 outside such a value.
    skipped_depth: usize,
    skipped_line_ends: usize,
}

impl Filter {
    fn take(&mut self, mut piece: &[u8]) {
        while let Some(&byte) = piece.first() {
            let length = if self.is_in_string {
                self.take_string(piece)
            } else if self.skipped_depth > 0 {
                self.skip(byte);
                1
            } else {
                self.keep(byte);
                1
            };
            piece = &piece[length..];
        }
    }

    /// Takes the start of `piece` up to the next quote or backslash, and returns its length.
    fn take_string(&mut self, piece: &[u8]) -> usize {
        let length = if self.is_escaped {
            self.is_escaped = false;
            1
        } else if let Some(at) = memchr::memchr2(b'"', b'\\', piece) {
            self.is_escaped = piece[at] == b'\\';
            self.is_in_string = self.is_escaped;
            at + 1
        } else {
            piece.len()
        };
        if self.skipped_depth == 0 {
            self.kept.extend_from_slice(&piece[..length]);
        }
        length
    }

    fn keep(&mut self, byte: u8) {
        match byte {
            b'"' => self.is_in_string = true,
            b'\n' => self.kept_line_ends += 1,
            b'[' | b'{' if self.is_after_bulky_key() => self.skipped_depth = 1,
            _ => {}
        }
        self.kept.push(byte);
    }

    fn skip(&mut self, byte: u8) {
        match byte {
            b'"' => self.is_in_string = true,
            b'\n' => self.skipped_line_ends += 1,
            b'[' | b'{' => self.skipped_depth += 1,
            b']' | b'}' => self.skipped_depth -= 1,
            _ => {}
        }
        if self.skipped_depth == 0 {
            self.kept.push(byte);
            self.gaps.push(Gap {
                line: self.kept_line_ends + 1,
                total: self.skipped_line_ends,
            });
        }
    }

    fn is_after_bulky_key(&self) -> bool {
        let Some(before) = self.kept.trim_ascii_end().strip_suffix(b":") else {
            return false;
        };
        let before = before.trim_ascii_end();
        BULKY_KEYS.iter().any(|key| before.ends_with(key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_are_emptied_wherever_the_pieces_end() {
        let notebook = br#"{"outputs" : [{"a": "]\"\\"},
[]], "source": ["\"outputs\": [1]"]}"#;
        for size in 1..notebook.len() {
            let mut filter = Filter::default();
            for piece in notebook.chunks(size) {
                filter.take(piece);
            }
            let expected = r#"{"outputs" : [], "source": ["\"outputs\": [1]"]}"#;
            assert_eq!(text::decode(filter.kept), expected);
            assert_eq!(line_in_file(2, &filter.gaps), 3);
        }
    }
}
