//! Shows a server's command, and what a server says, without the secrets in them.

use std::cmp::Reverse;

use crate::helper::launch::Launch;
use crate::hosts::referenced_names;
use crate::hosts::server_entry::ServerEntry;
use crate::hosts::startup::{Endpoint, Startup};
use crate::source::secrets::{HIDDEN, hide, secret_spans};

/// A shorter value, such as `1` or `true`, is in too many harmless places to be hidden.
const MIN_SECRET_BYTES: usize = 5;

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
        Endpoint::Remote(remote) => remote.url.clone(),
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
