//! A type for addresses that keeps their secrets in.
//!
//! A login or a query may hold a key. An [`Address`] prints and serialises without either, so only
//! code that calls [`Address::expose`] can pass one on.

use std::fmt;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize, Serializer};

use super::address_parts::Parts;
use crate::support::text;

/// What a page has in the place of a login and a query. Some digits of a hash follow it.
const STAND_IN: &str = "?kept-private=";

/// Enough to tell one user's addresses apart, and too few to check a guess at a key.
const STAND_IN_DIGITS: usize = 6;

/// An address within a sentence, without the quote or the punctuation after it. A test fails if it
/// does not compile.
static IN_TEXT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"[a-zA-Z]+://\S*[^\s'"`:,;.)]"#).ok());

/// A URL in the user's own spelling, git's `login@host:path`, or a path on this machine.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(transparent)]
pub struct Address(String);

impl Address {
    pub fn new(written: impl Into<String>) -> Self {
        Self(written.into())
    }

    /// All of it: to fetch from, or to keep in a file that only the user may read.
    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether it has a part that is never shown.
    pub fn has_private_part(&self) -> bool {
        !self.is_stand_in() && self.to_string() != self.0
    }

    /// Whether it was read from a page, and lacks its private part.
    pub fn is_stand_in(&self) -> bool {
        self.0.contains(STAND_IN)
    }

    /// What a page may hold. `records::addresses` finds the whole address by it.
    pub fn for_page(&self) -> String {
        if !self.has_private_part() {
            return self.0.clone();
        }
        let hash = text::sha256(self.0.as_bytes());
        format!("{self}{STAND_IN}{}", &hash[..STAND_IN_DIGITS])
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Parts::parse(&self.0) {
            Some(parts) => f.write_str(&parts.without_secrets()),
            None => f.write_str(&self.0),
        }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Address {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// `message` without the private part of any address in it. This is for what other programs and
/// libraries say, and for what quotes the user.
pub fn redact_in(message: &str) -> String {
    let Some(pattern) = &*IN_TEXT else {
        return message.to_owned();
    };
    let redacted = pattern.replace_all(message, |found: &Captures<'_>| {
        Address::new(&found[0]).to_string()
    });
    redacted.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_way_of_printing_an_address_shows_its_secret() {
        for written in [
            "https://host.invalid/a.md?key=plum",
            "https://me:plum@host.invalid/r",
            "https://plum@host.invalid/r",
            "ssh://me:plum@host.invalid/r",
            "file:///r?plum",
        ] {
            let address = Address::new(written);
            let json = serde_json::to_string(&address).unwrap();
            let page = address.for_page();
            let message = redact_in(&format!("no access to '{written}': 403"));
            let all = format!("{address} {address:?} {json} {page} {message}");
            assert!(!all.contains("plum"), "{all}");
            assert_eq!(message, format!("no access to '{address}': 403"));
            assert_eq!(Address::new(page.as_str()).for_page(), page);
        }
    }

    #[test]
    fn an_address_with_no_secret_stays_as_it_is() {
        for written in ["/home/me/why?", "git@host.invalid:r", "ssh://git@host/r"] {
            let address = Address::new(written);
            assert_eq!(address.to_string(), written);
            assert_eq!(address.for_page(), written);
        }
    }
}
