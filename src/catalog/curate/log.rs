//! `log.md`: a line for each change that kitroute makes to a wiki.
//!
//! A change is logged after it has been made, and a log that cannot be written does not undo it. So
//! these functions report no failure.

use std::io;

use super::paths::{WikiLayer, in_wiki};
use crate::context::Context;
use crate::support::disk::{self, CheckedPath};
use crate::support::text;

const OPENING: &str = "# Log\n\nkitroute appends the changes that it makes here.\n";

/// Notes a change in the log of the user's wiki.
pub fn log(context: &Context, verb: &str, subject: &str) {
    log_in(context, WikiLayer::User, verb, subject);
}

/// Notes a change in the log of that wiki.
pub fn log_in(context: &Context, layer: WikiLayer, verb: &str, subject: &str) {
    if let Ok(path) = in_wiki(context, layer, "log.md") {
        log_to(context, &path, verb, subject);
    }
}

/// Notes a change in the log at `path`.
pub fn log_to(context: &Context, path: &CheckedPath, verb: &str, subject: &str) {
    // The subject may be someone else's words, which must add neither a line nor a link.
    let subject = text::one_line(&text::printable(subject)).replace("[[", "[ [");
    let entry = format!("\n## [{}] {verb} | {subject}\n", context.today());
    let _ = append(path, &entry);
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
