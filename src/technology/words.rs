//! Splits prose into words, keeping the signs that belong to the names of technologies.

/// A run of ASCII letters and digits, with the `#`, `++` or leading dot of `C#`, `C++` and `.NET`.
#[derive(Clone, Copy, Debug)]
pub struct Word<'a> {
    pub text: &'a str,
    /// What stands between the word and the one before it.
    pub gap: &'a str,
}

impl Word<'_> {
    /// Whether the word is one of `any`, in whatever case.
    pub fn is(&self, any: &[&str]) -> bool {
        any.iter().any(|word| word.eq_ignore_ascii_case(self.text))
    }

    pub fn has_capital(&self) -> bool {
        self.text.bytes().any(|byte| byte.is_ascii_uppercase())
    }

    /// Whether the word may start a sentence, in which case a capital does not mark it as a name.
    pub fn opens_sentence(&self) -> bool {
        self.gap.is_empty()
            || self.gap.contains(['\n', '!', '?', ':', '|', '*', '"'])
            || self.gap.contains(". ")
    }

    /// Whether the word can belong to the same name as the one before it.
    pub(super) fn continues_name(&self) -> bool {
        matches!(self.gap, " " | "-" | "." | "_" | "/" | "")
    }
}

pub fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(mut start) = rest.bytes().position(|byte| byte.is_ascii_alphanumeric()) {
        let length = rest[start..]
            .bytes()
            .take_while(u8::is_ascii_alphanumeric)
            .count();
        let mut end = start + length;
        if length == 1 {
            end += sign_length(&rest[end..]);
        }
        // The dot belongs to the word in "on .NET", but only joins two words in "ASP.NET".
        let follows_word = start == 1 && !words.is_empty();
        if rest[..start].ends_with('.')
            && !follows_word
            && rest[start..end].eq_ignore_ascii_case("net")
        {
            start -= 1;
        }
        words.push(Word {
            text: &rest[start..end],
            gap: &rest[..start],
        });
        rest = &rest[end..];
    }
    words
}

/// The length of the `++` or `#` that `text` starts with, or else 0.
fn sign_length(text: &str) -> usize {
    ["++", "#"]
        .into_iter()
        .find(|sign| text.starts_with(sign))
        .map_or(0, str::len)
}
