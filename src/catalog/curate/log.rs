//! `log.md`: a line for each change that kitroute makes to a wiki.
//!
//! A change is logged after it has been made, and a log that cannot be written does not undo it. So
//! a failure here is only a warning.

use std::io;
use std::path::Path;

use super::paths::{WikiLayer, in_wiki};
use crate::context::Context;
use crate::support::disk::{self, CheckedPath};
use crate::support::finding::{Code, Finding};
use crate::support::{error, text};

const OPENING: &str = "# Log\n\nkitroute appends the changes that it makes here.\n";

/// Notes a change in the log of the user's wiki.
pub fn log(context: &Context, verb: &str, subject: &str) {
    log_in(context, WikiLayer::User, verb, subject);
}

/// Notes a change in the log of that wiki.
pub fn log_in(context: &Context, layer: WikiLayer, verb: &str, subject: &str) {
    match in_wiki(context, layer, "log.md") {
        Ok(path) => log_to(context, &path, verb, subject),
        Err(error) => report(context, "log.md", &error::inline(&error)),
    }
}

/// Notes a change in the log at `path`.
pub fn log_to(context: &Context, path: &CheckedPath, verb: &str, subject: &str) {
    // The subject may be someone else's words, which must add neither a line nor a link.
    let subject = text::one_line(&text::printable(subject)).replace("[[", "[ [");
    let entry = format!("\n## [{}] {verb} | {subject}\n", context.today());
    if let Err(error) = append(path, &entry) {
        report(context, path, &error.to_string());
    }
}

fn report(context: &Context, path: impl AsRef<Path>, cause: &str) {
    let message = format!("the change was made, but not logged: {cause}");
    context.report([Finding::new(Code::Unreadable, path, message)]);
}

fn append(path: &CheckedPath, entry: &str) -> io::Result<()> {
    let mut file = path.lock()?;
    let opening = if file.metadata()?.len() == 0 {
        OPENING
    } else {
        ""
    };
    disk::append(&mut file, &format!("{opening}{entry}"))
}
