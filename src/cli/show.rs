//! `kitroute show`.

use anyhow::Result;
use serde_json::Value;

use super::Status;
use super::ui::{BOLD, Screen, Ui};
use crate::catalog::listing::Listed;
use crate::context::Context;
use crate::hosts::Host;
use crate::serve::show::{self, Details};
use crate::support::text;

/// The keys of a page that the heading and the first rows already show.
const KEYS_SHOWN_ABOVE: [&str; 5] = [
    "description",
    "requires",
    "also_requires",
    "status",
    "title",
];

/// Show one helper in full
#[derive(clap::Args)]
pub struct Args {
    /// A helper's id or name, or a page such as comparisons/react
    name: String,
}

pub fn run(args: &Args, context: &Context, ui: &Ui) -> Result<Status> {
    if let Some(note) = show::note(context, &args.name) {
        return ui.show(&note, &note.warnings, |screen| {
            screen.verbatim(&note.content)
        });
    }
    let details = show::show(context, &args.name)?;
    ui.show(&details, &details.warnings, |screen| draw(screen, &details))
}

fn draw(screen: &mut Screen<'_>, details: &Details) {
    screen.heading(BOLD, &details.listed.id, &text::label(&details.status));
    screen.facts(facts(details));
    let instructions = details.content.as_deref().unwrap_or("");
    for body in [details.notes.as_str(), instructions] {
        if !body.is_empty() {
            screen.gap();
            screen.verbatim(body);
        }
    }
}

fn facts(details: &Details) -> Vec<(&str, String)> {
    let listed = &details.listed;
    let mut facts = vec![("description", listed.description.clone())];
    if let Some(reason) = &details.not_offered {
        facts.push(("not offered", reason.to_string()));
    }
    facts.push(("needs", needs(listed)));
    facts.push(("file", listed.path.clone().unwrap_or_default()));
    if let Some(package) = &listed.package {
        let version = listed.package_version.as_deref().unwrap_or("");
        facts.push(("ships in", format!("{package} {version}")));
    }
    facts.push(("hosts", host_names(&listed.hosts)));
    facts.push(("off in", host_names(&listed.off_in)));
    facts.push(("only in", listed.only_in.clone().unwrap_or_default()));
    facts.push(("holds", details.parts.join(", ")));
    if let Some(id) = &listed.shadowed_by {
        facts.push(("shadowed by", id.to_string()));
    }
    if let Some(tokens) = listed.tokens {
        facts.push(("tokens", format!("about {tokens}")));
    }
    // A page's own `last_used` is shown below, with its other keys.
    if let Some(time) = &details.last_used
        && !details.page.contains_key("last_used")
    {
        facts.push(("last used", time.clone()));
    }
    facts.push((
        "install",
        listed.install_command.clone().unwrap_or_default(),
    ));
    if let Some(provenance) = &details.provenance {
        let origin = format!("{}, by {}", provenance.origin.source, provenance.installer);
        facts.push(("installed from", origin));
    }
    facts.push(("pages", details.pages.join(", ")));
    for (key, value) in &details.page {
        if !KEYS_SHOWN_ABOVE.contains(&key.as_str()) {
            facts.push((key, plain_text(value)));
        }
    }
    facts
}

fn host_names<'a>(hosts: impl IntoIterator<Item = &'a Host>) -> String {
    let names: Vec<&str> = hosts.into_iter().map(|host| host.name()).collect();
    names.join(", ")
}

/// As in "react and jest or vitest, from its name". Empty for a helper that needs nothing.
fn needs(listed: &Listed) -> String {
    let groups = listed.needs.iter().map(|any_of| text::series(any_of, "or"));
    let needs = text::series(groups, "and");
    if needs.is_empty() {
        return needs;
    }
    format!("{needs}, from its {}", text::label(&listed.needs_from))
}

/// The value of a page's key, which may have any shape, on one line.
fn plain_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain_text).collect::<Vec<_>>().join(", "),
        Value::Object(object) => {
            let mut pairs = Vec::new();
            for (key, value) in object {
                let value = plain_text(value);
                if !value.is_empty() {
                    pairs.push(format!("{key}: {value}"));
                }
            }
            pairs.join("; ")
        }
        Value::Bool(_) | Value::Number(_) => value.to_string(),
    }
}
