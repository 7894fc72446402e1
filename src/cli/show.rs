//! `kitroute show`.

use anyhow::Result;
use serde_json::Value;

use super::Status;
use super::ui::{BOLD, DIM, PLAIN, Ui};
use crate::context::Context;
use crate::serve;
use crate::serve::show::Details;
use crate::support::text;

/// Show one helper in full
#[derive(clap::Args)]
pub struct Args {
    /// A helper's id or name
    name: String,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    let details = serve::show::show(context, &args.name)?;
    ui.show(&details, &details.warnings, |screen| {
        screen.heading(BOLD, &details.listed.id, &text::label(&details.status));
        screen.table(
            [DIM, PLAIN],
            facts(&details)
                .into_iter()
                .filter(|[_, value]| !value.is_empty()),
        );
        for body in [Some(&details.notes), details.content.as_ref()]
            .into_iter()
            .flatten()
            .filter(|body| !body.is_empty())
        {
            screen.gap();
            screen.verbatim(body);
        }
    })
}

fn facts(details: &Details) -> Vec<[String; 2]> {
    let listed = &details.listed;
    let needs = text::series(
        listed.needs.iter().map(|any_of| text::series(any_of, "or")),
        "and",
    );
    let own = [
        ("description", listed.description.clone()),
        (
            "needs",
            if needs.is_empty() {
                needs
            } else {
                format!("{needs}, from its {}", text::label(&listed.needs_from))
            },
        ),
        ("file", listed.path.clone().unwrap_or_default()),
        (
            "hosts",
            listed
                .hosts
                .iter()
                .map(text::label)
                .collect::<Vec<_>>()
                .join(", "),
        ),
        (
            "shadowed by",
            listed.shadowed_by.clone().unwrap_or_default().into(),
        ),
        (
            "tokens",
            listed
                .tokens
                .map(|tokens| format!("about {tokens}"))
                .unwrap_or_default(),
        ),
        (
            "last used",
            details
                .last_used
                .clone()
                .filter(|_| !details.page.contains_key("last_used"))
                .unwrap_or_default(),
        ),
        (
            "install",
            listed.install_command.clone().unwrap_or_default(),
        ),
        (
            "installed from",
            details
                .provenance
                .as_ref()
                .map(|known| format!("{}, by {}", known.origin.source, known.installer))
                .unwrap_or_default(),
        ),
        ("pages", details.pages.join(", ")),
    ];
    let shown_above = [
        "description",
        "requires",
        "also_requires",
        "status",
        "title",
    ];
    let keys = details
        .page
        .iter()
        .filter(|(key, _)| !shown_above.contains(&key.as_str()));
    own.map(|(label, value)| [label.to_owned(), value])
        .into_iter()
        .chain(keys.map(|(key, value)| [key.clone(), plain(value)]))
        .collect()
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::Object(keys) => {
            let pairs = keys
                .iter()
                .map(|(key, value)| (key, plain(value)))
                .filter(|(_, value)| !value.is_empty());
            pairs
                .map(|(key, value)| format!("{key}: {value}"))
                .collect::<Vec<_>>()
                .join("; ")
        }
        other => other.to_string(),
    }
}
