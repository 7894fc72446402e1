//! The size of a text or a file.

use anyhow::Result;
use serde::Serialize;

use super::source::{SHOWN_PATH_CHARACTERS, read_source};
use super::tokens;
use crate::context::Context;
use crate::support::text;

#[derive(Serialize)]
pub struct Estimate {
    pub tokens: usize,
    pub characters: usize,
    pub lines: usize,
    pub tokenizer: &'static str,
}

impl Estimate {
    pub fn of(text: &str) -> Self {
        Self {
            tokens: tokens::count(text),
            characters: text.chars().count(),
            lines: text.lines().count(),
            tokenizer: tokens::TOKENIZER,
        }
    }

    /// Measures a file that an agent has named, if it may read there.
    pub fn of_file(context: &Context, path: &str) -> Result<Self> {
        let name = text::shorten(path, SHOWN_PATH_CHARACTERS);
        let source = read_source(&context.readable(path)?, &name)?;
        Ok(Self::of(&source))
    }
}
