//! Finds where the members of one JSON object or list stand, without building what is in them.

use std::ops::Range;

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

/// A key with its value, or an item of a list. Positions are byte offsets in the whole source.
pub struct Member {
    /// Empty in a list.
    pub key: String,
    /// Where its key starts, or the item itself.
    pub start: usize,
    pub value: Range<usize>,
    /// The comma that follows it.
    pub comma: Option<usize>,
}

#[derive(Default)]
pub struct Members {
    pub is_object: bool,
    pub list: Vec<Member>,
    /// The offset of the closing bracket.
    pub closer: usize,
    /// How many levels of brackets there are, its own among them.
    pub depth: usize,
}

/// The offset of the value in `source`, after any comments. None if it holds no value.
pub fn value_start(source: &str) -> Option<usize> {
    let mut scanner = Scanner::new(source, &ScannerOptions::default());
    loop {
        match scanner.scan().ok()?? {
            Token::CommentLine(_) | Token::CommentBlock(_) => {}
            _ => return Some(scanner.token_start()),
        }
    }
}

/// Whether an object or a list opens at `offset`.
pub fn opens_container(source: &str, offset: usize) -> bool {
    matches!(source.as_bytes().get(offset), Some(b'{' | b'['))
}

/// The members of the object or list that opens at `opener`. `source` is known to be valid.
pub fn members(source: &str, opener: usize) -> Members {
    let mut members = Members::default();
    let mut scanner = Scanner::new(&source[opener..], &ScannerOptions::default());
    let mut depth = 0;
    // The key that waits for its value, and where it starts.
    let mut key: Option<(String, usize)> = None;
    while let Ok(Some(token)) = scanner.scan() {
        let range = opener + scanner.token_start()..opener + scanner.token_end();
        let depth_before = depth;
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth -= 1,
            Token::CommentLine(_) | Token::CommentBlock(_) | Token::Colon => continue,
            _ => {}
        }
        members.depth = members.depth.max(depth);
        if depth == 0 {
            members.closer = range.start;
            break;
        } else if depth_before == 0 {
            members.is_object = token == Token::OpenBrace;
        } else if depth_before > 1 {
            if let Some(member) = members.list.last_mut() {
                member.value.end = range.end;
            }
        } else if token == Token::Comma {
            if let Some(member) = members.list.last_mut() {
                member.comma = Some(range.start);
            }
        } else if members.is_object && key.is_none() {
            key = Some((token.as_str().to_owned(), range.start));
        } else {
            let (key, start) = key.take().unwrap_or((String::new(), range.start));
            members.list.push(Member {
                key,
                start,
                value: range,
                comma: None,
            });
        }
    }
    members
}
