//! Shows a server's command, and what a server says, without the secrets in them.
//!
//! A person decides from the command whether to run it. So what is hidden is only ever part of one
//! word, and never the punctuation by which a shell would run something more.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::helper::launch::Launch;
use crate::hosts::referenced_names;
use crate::hosts::server_entry::ServerEntry;
use crate::hosts::startup::{Endpoint, Startup};
use crate::source::vet;

const HIDDEN: &str = "(secret)";

/// A shorter value, such as `1` or `true`, is in too many harmless places to be hidden.
const MIN_SECRET_BYTES: usize = 5;

/// The group of each pattern is the secret. A test fails if one does not compile.
static PATTERNS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let name = r"(?:token|secret|passw|pwd|key|auth|credential|cookie|\bpass\b|\bpat\b)[\w-]*";
    let value = r#"([^\s"'`$;&|<>(){}-][^\s"'`;&|<>(){}]*)"#;
    let patterns = [
        // As in `--api-key VALUE`.
        format!(r#"(?i)(?:^|\s)-[\w-]*{name}\s+["']?(?:(?:bearer|basic)\s+)?{value}"#),
        // As in `TOKEN=VALUE`, or `Authorization: Bearer VALUE`.
        format!(r#"(?i){name}\\?["']?(?:=|:-?\s*)\\?["']?(?:(?:bearer|basic|token)\s+)?{value}"#),
        // An address's login, and each value of its query.
        r"://([^\s/`;|(){}]+)@".to_owned(),
        format!(r"[?&][\w.-]+={value}"),
        // A long random word or a UUID, as some services put in their addresses.
        r"([A-Za-z0-9]{10,}\d[A-Za-z0-9]{10,}|[[:xdigit:]]{8}-[[:xdigit:]-]{27})".to_owned(),
    ];
    patterns
        .iter()
        .flat_map(|pattern| Regex::new(pattern))
        .collect()
});

/// The entry's command line or address, with its variables as they are written.
pub fn shown_command(entry: &ServerEntry) -> String {
    match &entry.url {
        Some(url) => hide(url),
        None => hide(&command_line(entry.command.as_deref(), &entry.args)),
    }
}

/// The names of the variables and headers that the entry sets, each with any other variable or file
/// that its value is taken from.
pub fn shown_settings(entry: &ServerEntry) -> Vec<String> {
    let mut shown = Vec::new();
    for (name, written) in entry.env.iter().chain(&entry.headers) {
        let mut sources = referenced_names(written);
        sources.retain(|source| source != name);
        if sources.is_empty() {
            shown.push(name.clone());
        } else {
            shown.push(format!("{name} (from {})", sources.join(" and ")));
        }
    }
    for (name, variable) in &entry.header_variables {
        shown.push(format!("{name} (from {variable})"));
    }
    if let Some(variable) = &entry.bearer_variable {
        shown.push(format!("Authorization (from {variable})"));
    }
    shown
}

/// `message` without what the server was given as a secret, or anything that looks like one.
pub(super) fn scrub(message: &str, startup: &Startup) -> String {
    let line = match &startup.endpoint {
        Endpoint::Program { command, args, .. } => command_line(Some(command), args),
        Endpoint::Address(address) => address.url.clone(),
    };
    let mut secrets: Vec<&str> = startup.secrets.iter().map(String::as_str).collect();
    secrets.extend(secret_spans(&line).into_iter().map(|span| &line[span]));
    // A server may quote only the token of `Bearer TOKEN`, or the password of `user:password`.
    let mut parts: Vec<&str> = secrets
        .iter()
        .filter_map(|secret| secret.rsplit([' ', ':']).next())
        .collect();
    parts.extend(secrets);
    parts.retain(|part| part.len() >= MIN_SECRET_BYTES);
    parts.sort_by_key(|part| Reverse(part.len()));

    let mut message = message.to_owned();
    for part in parts {
        message = message.replace(part, HIDDEN);
    }
    hide(&message)
}

fn command_line(command: Option<&str>, args: &[String]) -> String {
    let launch = Launch {
        command: command.map(str::to_owned),
        args: args.to_vec(),
        ..Launch::default()
    };
    launch.describe()
}

fn hide(text: &str) -> String {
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
fn secret_spans(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = PATTERNS
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
        .filter_map(|found| Some(found.get(1)?.range()))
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
