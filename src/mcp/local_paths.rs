//! Tells whether a text names a place on this machine, which a shared server keeps to itself.

use std::sync::LazyLock;

use regex::Regex;

/// The start of a word that is a path from the root, the home folder, the current folder, a drive
/// or a share, or a `file:` address. A test fails if it does not compile.
static PATH: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?i)(?:^|[\s`'"(\[=,])(?:(?:~|\.\.?|[a-z]:)?[/\\]\S|file:)"#).ok()
});

pub fn appear_in(text: &str) -> bool {
    PATH.as_ref().is_none_or(|path| path.is_match(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_told_from_an_id_and_a_remote_address() {
        for local in [
            "/srv/a",
            "`~/a` is gone",
            "in ../a",
            r"C:\a",
            r"\\host\a",
            "file:///a",
        ] {
            assert!(appear_in(local), "{local}");
        }
        for other in [
            "skill/a",
            "https://host.invalid/a",
            "git@host:o/r",
            "a skill:// resource",
        ] {
            assert!(!appear_in(other), "{other}");
        }
    }
}
