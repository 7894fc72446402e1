//! The answer to a message that cannot be read.
//!
//! A client waits for the answer that has its request's id. So the id is looked for even in bytes
//! that are not JSON, not UTF-8, or too many to keep.

use rmcp::ErrorData;
use rmcp::model::{JsonRpcError, RequestId};
use serde::Deserialize;
use serde_json::error::Category;

/// Ample for `"id":` and any id that a client makes. Of a longer member, the rest is not kept.
const MAX_MEMBER_BYTES: usize = 1024;

/// The answer to `message`, which failed to parse with `error`.
pub fn unparsed(message: &[u8], error: &serde_json::Error) -> JsonRpcError {
    let mut finder = IdFinder::default();
    finder.feed(message);
    // The cause of a wrong shape may quote the message, which can be of any length.
    let error = if error.classify() == Category::Data {
        ErrorData::invalid_request("the message is not a JSON-RPC 2.0 request", None)
    } else {
        ErrorData::parse_error(format!("the request is not valid JSON: {error}"), None)
    };
    JsonRpcError::new(finder.id, error)
}

/// The answer to a message of more than `limit` bytes, which `finder` has been fed.
pub fn oversized(finder: IdFinder, limit: usize) -> JsonRpcError {
    let message = format!("the request is larger than {} MiB", limit >> 20);
    JsonRpcError::new(finder.id, ErrorData::invalid_request(message, None))
}

/// Finds the `id` of the outermost object, which some clients write last. It follows only brackets
/// and quotes, so a fault in another member does not stop it.
#[derive(Default)]
pub struct IdFinder {
    id: Option<RequestId>,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    /// The start of the outermost object's current member, as in `"id": 7`.
    member: Vec<u8>,
}

#[derive(Deserialize)]
struct WithId {
    id: RequestId,
}

impl IdFinder {
    /// Reads the next part of the message.
    pub fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            if self.id.is_some() {
                return;
            }
            // An id counts only once its member has ended: a cut `7` may have been `72`.
            if self.depth == 1 && !self.is_in_string && matches!(byte, b',' | b'}') {
                self.end_member();
            } else if self.depth > 0 && self.member.len() < MAX_MEMBER_BYTES {
                self.member.push(byte);
            }
            self.follow(byte);
        }
    }

    fn follow(&mut self, byte: u8) {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'"' => self.is_in_string = !self.is_in_string,
            b'\\' => self.is_escaped = self.is_in_string,
            _ if self.is_in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
    }

    fn end_member(&mut self) {
        let object = [b"{", self.member.as_slice(), b"}"].concat();
        if let Ok(WithId { id }) = serde_json::from_slice(&object) {
            self.id = Some(id);
        }
        self.member.clear();
    }
}
