//! Finds and hides the secrets in a server's command line or address.
//!
//! A person decides from the command whether to run it. So what is hidden is only ever part of one
//! word, and never the punctuation by which a shell would run something more.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::vet;
pub use super::vet::HIDDEN;
use crate::helper::launch::Launch;

/// The end of a name that announces a secret.
const NAME: &str = r"(?:token|secret|passw|pwd|key|auth|credential|cookie|\bpass\b|\bpat\b)[\w-]*";

/// A literal value, unlike a variable, a placeholder or the next flag.
const VALUE: &str = r#"([^\s"'`$;&|<>(){}-][^\s"'`;&|<>(){}]*)"#;

/// These values are no secrets, wherever they stand.
const SWITCHES: [&str; 2] = ["true", "false"];

/// A password in an address's login, or a key in its query. A test fails if it does not compile.
static IN_ADDRESS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?i)[?&][\w.-]*{NAME}={VALUE}|^\w+://[^\s/:]*:{VALUE}@"
    ))
    .ok()
});

/// The group of each pattern is the secret. A test fails if one does not compile.
static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let patterns = [
        // As in `--api-key VALUE`.
        format!(r#"(?i)(?:^|\s)-[\w-]*{NAME}\s+["']?(?:(?:bearer|basic)\s+)?{VALUE}"#),
        // As in `TOKEN=VALUE`, or `Authorization: Bearer VALUE`.
        format!(r#"(?i){NAME}\\?["']?(?:=|:-?\s*)\\?["']?(?:(?:bearer|basic|token)\s+)?{VALUE}"#),
        // An address's login, and each value of its query.
        r"://([^\s/`;|(){}]+)@".to_owned(),
        format!(r"[?&][\w.-]+={VALUE}"),
        // A long random word or a UUID, as some services put in their addresses.
        r"([A-Za-z0-9]{10,}\d[A-Za-z0-9]{10,}|[[:xdigit:]]{8}-[[:xdigit:]-]{27})".to_owned(),
    ];
    patterns
        .iter()
        .flat_map(|pattern| Regex::new(pattern))
        .collect()
});

/// Whether the server's address has a value under a name that announces a secret.
pub fn is_in_address(launch: &Launch) -> bool {
    let (Some(url), Some(pattern)) = (&launch.url, &*IN_ADDRESS) else {
        return false;
    };
    pattern
        .captures_iter(url)
        .filter_map(|found| found.get(1).or(found.get(2)))
        .map(|value| value.as_str().to_lowercase())
        // Publishers write blanks such as `YOUR_KEY`.
        .any(|value| !value.starts_with("your") && !SWITCHES.contains(&value.as_str()))
}

/// `launch` as it may be shown.
pub fn hide_in(launch: &Launch) -> Launch {
    let mut shown = launch.clone();
    shown.url = launch.url.as_deref().map(hide);
    let mut previous = "";
    for (arg, written) in shown.args.iter_mut().zip(&launch.args) {
        *arg = hide_after(&format!("{previous} "), written);
        // Only a flag can announce a secret in the next argument.
        previous = if written.starts_with('-') {
            written
        } else {
            ""
        };
    }
    for (name, value) in &mut shown.headers {
        if !value.contains("${") {
            *value = hide_after(&format!("{name}: "), value);
        }
    }
    shown
}

/// Hides the secrets in `value`, which `label` may announce.
fn hide_after(label: &str, value: &str) -> String {
    match hide(&format!("{label}{value}")).strip_prefix(label) {
        Some(shown) => shown.to_owned(),
        None => hide(value),
    }
}

/// `text` with `(secret)` in the place of each value that may be one.
pub fn hide(text: &str) -> String {
    let mut shown = String::new();
    let mut done = 0;
    for span in secret_spans(text) {
        if span.start >= done {
            shown += &text[done..span.start];
            shown += HIDDEN;
        }
        done = done.max(span.end);
    }
    shown += &text[done..];
    // The gate knows the keys of many services by their form.
    let words = shown.split_inclusive(|c: char| c.is_whitespace() || "$`;&|<>()".contains(c));
    words.map(vet::redact).collect()
}

/// In the order of their starts. They may overlap.
pub fn secret_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = PATTERNS
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
        .filter_map(|found| Some(found.get(1)?.range()))
        .filter(|span| !SWITCHES.contains(&&text[span.clone()]))
        .collect();
    spans.sort_by_key(|span| span.start);
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_are_hidden_and_what_would_run_is_not() {
        for (written, shown) in [
            (
                "db --api-key plum --port 1",
                "db --api-key (secret) --port 1",
            ),
            (
                "run -e DB_PASSWORD=plum db",
                "run -e DB_PASSWORD=(secret) db",
            ),
            (
                "-H \"X-Auth: Bearer plum\"",
                "-H \"X-Auth: Bearer (secret)\"",
            ),
            (
                "pg://me:p@ss@db/shop?a=plum",
                "pg://(secret)@db/shop?a=(secret)",
            ),
            ("/s/Zq8LmZrvTnWb4YcXeHsJdPaF/mcp", "/s/(secret)/mcp"),
            (
                "--token ${TOKEN} --no-auth -v",
                "--token ${TOKEN} --no-auth -v",
            ),
            (
                "KEY=$(other); KEY=a;other",
                "KEY=$(other); KEY=(secret);other",
            ),
        ] {
            assert_eq!(hide(written), shown);
        }
    }
}
