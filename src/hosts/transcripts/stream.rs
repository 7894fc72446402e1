//! Reads the lines of a file of any size, compressed or not, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::StreamingDecoder;

use crate::support::disk;

/// A longer line is counted, but never held in memory.
const MAX_LINE_BYTES: usize = 16 << 20;

/// Large enough that few lines cross the buffer's end. Only those that do are copied.
const BUFFER_BYTES: usize = 1 << 18;

/// Gives `visit` each line and its length. A line that is too long to hold is None.
pub fn read_lines(path: &Path, mut visit: impl FnMut(Option<&[u8]>, usize)) -> io::Result<()> {
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, open(path)?);
    let mut pending = Vec::new();
    let mut pending_length = 0;
    loop {
        let buffer = reader.fill_buf()?;
        let newline = memchr::memchr(b'\n', buffer);
        let part = match newline {
            Some(position) => &buffer[..=position],
            None => buffer,
        };
        let ends_line = newline.is_some() || part.is_empty();
        if ends_line && pending_length == 0 {
            visit(Some(part), part.len());
        } else {
            pending_length += part.len();
            let fits = pending_length <= MAX_LINE_BYTES;
            if fits {
                pending.extend_from_slice(part);
            }
            if ends_line {
                visit(fits.then_some(&pending), pending_length);
                pending.clear();
                pending_length = 0;
            }
        }
        let consumed = part.len();
        if consumed == 0 {
            return Ok(());
        }
        reader.consume(consumed);
    }
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = disk::followed(path).open()?;
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("jsonl") => Ok(Box::new(file)),
        Some("gz") => Ok(Box::new(MultiGzDecoder::new(file))),
        Some("zst") => {
            let decoder = StreamingDecoder::new(BufReader::new(file)).map_err(io::Error::other)?;
            Ok(Box::new(decoder))
        }
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}
