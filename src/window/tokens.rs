//! Counts tokens with a real tokenizer. It takes a fraction of a second to start, so no scan or hook comes here.

use serde::Serialize;

pub const TOKENIZER: &str = "o200k_base";
/// The tokenizer's pattern overflows its stack on a very long run without a break, so such a run is counted in pieces.
const LONGEST_RUN: usize = 4000;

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
            tokens: count(text),
            characters: text.chars().count(),
            lines: text.lines().count(),
            tokenizer: TOKENIZER,
        }
    }
}

pub fn count(text: &str) -> usize {
    let (mut total, mut piece, mut run, mut in_space) = (0, 0, 0, false);
    let mut add = |piece: &str| {
        total += tiktoken_rs::o200k_base_singleton()
            .encode_ordinary(piece)
            .len()
    };
    for (at, character) in text.char_indices() {
        if character.is_whitespace() != in_space {
            (run, in_space) = (at, !in_space);
        } else if at - run >= LONGEST_RUN {
            add(&text[piece..at]);
            (piece, run) = (at, at);
        }
    }
    add(&text[piece..]);
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_the_tokenizers_own_and_a_long_run_is_survived() {
        assert_eq!(
            [count(""), count("hello world"), count("<|endoftext|>")],
            [0, 2, 7]
        );
        assert!(count(&" ".repeat(20_000)) > 100);
    }
}
