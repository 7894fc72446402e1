//! Terms that no word can spell, for what a helper says beyond its single words.

use super::terms;

/// A longer trigger is a sentence that nobody will type word for word.
pub const MAX_TRIGGER_TERMS: usize = 4;

/// From one of these to the end of its sentence, a description says what the helper is not for.
const DISCLAIMERS: [&str; 10] = [
    "do not use",
    "don't use",
    "don’t use",
    "never use",
    "do not invoke",
    "do not trigger",
    "does not trigger",
    "not for ",
    "not intended for",
    "not to be used",
];

/// Two terms that stand side by side in a name or a description.
pub fn phrase(first: &str, second: &str) -> String {
    format!("{first}+{second}")
}

/// The terms of a trigger that the author declared.
pub fn trigger(terms: &[String]) -> String {
    format!("!{}", terms.join("+"))
}

/// A term that a description has only where it says what the helper is not for.
pub fn disclaimed(term: &str) -> String {
    format!("-{term}")
}

/// A description in two parts.
#[derive(Debug, Default, PartialEq)]
pub struct Claims {
    /// What the helper is for.
    pub claimed: String,
    /// What it is not for.
    pub disclaimed: String,
}

impl Claims {
    pub fn of(description: &str) -> Self {
        let mut claims = Self::default();
        for sentence in description.split_inclusive(". ") {
            // Changing only the case of ASCII leaves every offset as it is.
            let lowercase = sentence.to_ascii_lowercase();
            let starts = DISCLAIMERS.iter().filter_map(|words| lowercase.find(words));
            let (claimed, disclaimed) = sentence.split_at(starts.min().unwrap_or(sentence.len()));
            claims.claimed += claimed;
            claims.disclaimed += disclaimed;
        }
        claims
    }
}

/// Every mark of a helper.
pub fn of_helper(name: &str, claims: &Claims, triggers: &[String]) -> Vec<String> {
    let name = terms::of_text(name);
    let claimed = terms::of_text(&claims.claimed);
    let mut marks = Vec::new();
    for pair in name.windows(2).chain(claimed.windows(2)) {
        marks.push(phrase(&pair[0], &pair[1]));
    }
    for term in terms::of_text(&claims.disclaimed) {
        if !name.contains(&term) && !claimed.contains(&term) {
            marks.push(disclaimed(&term));
        }
    }
    for written in triggers {
        let terms = terms::of_text(written);
        if (1..=MAX_TRIGGER_TERMS).contains(&terms.len()) {
            marks.push(trigger(&terms));
        }
    }
    marks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disclaimer_ends_with_its_sentence() {
        let claims = Claims::of("Edits letters, NOT for tables. Don't use on a.pdf. Also memos.");
        assert_eq!(claims.claimed, "Edits letters, Also memos.");
        assert_eq!(claims.disclaimed, "NOT for tables. Don't use on a.pdf. ");
    }

    #[test]
    fn a_word_that_is_also_claimed_is_not_disclaimed() {
        let claims = Claims::of("Letters. Not for letters to banks.");
        let marks = of_helper("mail", &claims, &["Sign letters".to_owned()]);
        assert_eq!(marks, ["-bank", "!sign+letter"]);
    }
}
