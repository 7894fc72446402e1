//! `kitroute embed`.

use anyhow::Result;
use serde::Serialize;

use super::Status;
use super::ui::Ui;
use crate::catalog::embeddings;
use crate::context::Context;
use crate::support::text;

#[derive(Serialize)]
struct Report {
    embedded: usize,
}

pub fn run(context: &Context, ui: &Ui) -> Result<Status> {
    let embedded = embed(context, ui)?;
    ui.show(&Report { embedded }, &[], |screen| {
        let helpers = text::count(embedded, "helper");
        screen.say(&format!("{helpers} can be found by meaning."));
    })
}

/// Embeds the helpers and counts them. The user is told before a download starts.
pub fn embed(context: &Context, ui: &Ui) -> Result<usize> {
    embeddings::embed(context, |model| {
        ui.tell(|screen| screen.say(&format!("Downloading {model}")));
    })
}
