//! Reads a client's messages, one a line. rmcp's own reader drops a line that does not parse, which
//! leaves the client waiting.

use std::io::{self, BufRead, Read};

use rmcp::model::{ClientJsonRpcMessage, JsonRpcError};
use serde_json::Value;

use super::malformed::{self, IdFinder};
use crate::support::text::BYTE_ORDER_MARK;

/// A line is held in memory whole. This is room for the longest conversation that is to be packed.
const MAX_LINE_BYTES: usize = 16 << 20;

pub enum Line {
    Message(Box<ClientJsonRpcMessage>),
    /// It cannot be read, and this is its answer.
    Malformed(JsonRpcError),
    /// It is blank, or a notification of no known shape. Neither is answered.
    Ignored,
}

/// None at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Line>> {
    let mut part = read_part(input)?;
    if part.is_empty() {
        return Ok(None);
    }
    if ends_line(&part) {
        return Ok(Some(parse(&part)));
    }
    let mut finder = IdFinder::default();
    finder.feed(&part);
    while !ends_line(&part) {
        part = read_part(input)?;
        finder.feed(&part);
    }
    let answer = malformed::oversized(finder, MAX_LINE_BYTES);
    Ok(Some(Line::Malformed(answer)))
}

/// The rest of the line, or as much of it as may be held.
fn read_part(input: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut part = Vec::new();
    let mut limited = input.take(MAX_LINE_BYTES as u64);
    limited.read_until(b'\n', &mut part)?;
    Ok(part)
}

fn ends_line(part: &[u8]) -> bool {
    part.len() < MAX_LINE_BYTES || part.ends_with(b"\n")
}

fn parse(line: &[u8]) -> Line {
    let line = line
        .strip_prefix(BYTE_ORDER_MARK.as_bytes())
        .unwrap_or(line);
    let line = line.trim_ascii();
    match serde_json::from_slice(line) {
        Ok(message) => Line::Message(message),
        Err(_) if line.is_empty() || is_notification(line) => Line::Ignored,
        Err(error) => Line::Malformed(malformed::unparsed(line, &error)),
    }
}

fn is_notification(line: &[u8]) -> bool {
    serde_json::from_slice::<Value>(line)
        .is_ok_and(|json| json["method"].is_string() && json.get("id").is_none())
}
