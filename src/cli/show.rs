//! `kitroute show`.

use anyhow::Result;
use serde_json::Value;

use super::Status;
use super::ui::{BOLD, DIM, PLAIN, Screen, Ui};
use crate::catalog::listing::Listed;
use crate::context::Context;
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

/// A table of labels and values, which leaves out a row whose value is empty.
#[derive(Default)]
struct Facts(Vec<[String; 2]>);

impl Facts {
    fn add(&mut self, label: &str, value: &str) {
        if !value.is_empty() {
            self.0.push([label.to_owned(), value.to_owned()]);
        }
    }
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
    screen.table([DIM, PLAIN], facts(details).0);
    let instructions = details.content.as_deref().unwrap_or("");
    for body in [details.notes.as_str(), instructions] {
        if !body.is_empty() {
            screen.gap();
            screen.verbatim(body);
        }
    }
}

fn facts(details: &Details) -> Facts {
    let listed = &details.listed;
    let mut facts = Facts::default();
    facts.add("description", &listed.description);
    if let Some(reason) = &details.not_offered {
        facts.add("not offered", reason);
    }
    facts.add("needs", &needs(listed));
    if let Some(path) = &listed.path {
        facts.add("file", path);
    }
    if let Some(package) = &listed.package {
        let version = listed.package_version.as_deref().unwrap_or("");
        facts.add("ships in", format!("{package} {version}").trim_end());
    }
    let hosts: Vec<String> = listed.hosts.iter().map(text::label).collect();
    facts.add("hosts", &hosts.join(", "));
    let off_in: Vec<String> = listed.off_in.iter().map(text::label).collect();
    facts.add("off in", &off_in.join(", "));
    facts.add("only in", listed.only_in.as_deref().unwrap_or(""));
    facts.add("holds", &details.parts.join(", "));
    if let Some(id) = &listed.shadowed_by {
        facts.add("shadowed by", id);
    }
    if let Some(tokens) = listed.tokens {
        facts.add("tokens", &format!("about {tokens}"));
    }
    // A page's own `last_used` is shown below, with its other keys.
    if let Some(time) = &details.last_used
        && !details.page.contains_key("last_used")
    {
        facts.add("last used", time);
    }
    if let Some(command) = &listed.install_command {
        facts.add("install", command);
    }
    if let Some(provenance) = &details.provenance {
        let origin = format!("{}, by {}", provenance.origin.source, provenance.installer);
        facts.add("installed from", &origin);
    }
    facts.add("pages", &details.pages.join(", "));
    for (key, value) in &details.page {
        if !KEYS_SHOWN_ABOVE.contains(&key.as_str()) {
            facts.add(key, &plain_text(value));
        }
    }
    facts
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
