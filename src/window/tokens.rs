//! Counts tokens with a real tokenizer.
//!
//! The tokenizer takes a fraction of a second to start, so scans and hooks must not use it. They
//! have the rough `text::tokens`.

pub const TOKENIZER: &str = "o200k_base";

/// The tokenizer's pattern overflows its stack on a very long run of spaces, or of anything else
/// without a space. A run of more than this many bytes is therefore counted in pieces.
const LONGEST_RUN: usize = 4000;

pub fn count(text: &str) -> usize {
    let mut total = 0;
    let mut piece_start = 0;
    let mut run_start = 0;
    let mut is_in_space = false;
    for (offset, character) in text.char_indices() {
        if character.is_whitespace() != is_in_space {
            is_in_space = !is_in_space;
            run_start = offset;
        } else if offset - run_start >= LONGEST_RUN {
            total += count_piece(&text[piece_start..offset]);
            piece_start = offset;
            run_start = offset;
        }
    }
    total + count_piece(&text[piece_start..])
}

fn count_piece(piece: &str) -> usize {
    let tokenizer = tiktoken_rs::o200k_base_singleton();
    tokenizer.encode_ordinary(piece).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_those_of_the_tokenizer() {
        assert_eq!(count(""), 0);
        assert_eq!(count("hello world"), 2);
        assert_eq!(count("<|endoftext|>"), 7);
    }

    #[test]
    fn a_long_run_does_not_overflow_the_stack() {
        assert!(count(&" ".repeat(20_000)) > 100);
    }
}
