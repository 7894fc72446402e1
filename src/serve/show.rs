//! Shows one helper, or one note of the wiki, in full.

use anyhow::Result;
use serde::Serialize;

use crate::catalog::instructions::{instructions, with_folders};
use crate::catalog::library::{Helper, parts_of};
use crate::catalog::listing::Listed;
use crate::catalog::wiki::{self, Status};
use crate::catalog::{self, Wikis};
use crate::context::Context;
use crate::helper::Kind;
use crate::install::Provenance;
use crate::install::upkeep::provenance;
use crate::resolve::eligibility::Channel;
use crate::support::finding::Finding;
use crate::support::frontmatter;

#[derive(Serialize)]
pub struct Details {
    #[serde(flatten)]
    pub listed: Listed,
    pub status: Status,
    /// Why no model is offered this installed skill, if none is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_offered: Option<String>,
    /// For a plugin, the ids of its helpers and the names of all else that it has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<String>,
    pub usage_score: f64,
    pub last_used: Option<String>,
    /// The frontmatter of its pages, merged. A page may have any keys.
    pub page: serde_json::Map<String, serde_json::Value>,
    /// The paths of its pages.
    pub pages: Vec<String>,
    pub provenance: Option<Provenance>,
    /// The bodies of its pages.
    pub notes: String,
    /// Its instructions, if it is installed.
    pub content: Option<String>,
    pub warnings: Vec<Finding>,
}

/// A page that describes no helper, such as a comparison.
#[derive(Serialize)]
pub struct Note {
    pub id: String,
    pub path: String,
    pub content: String,
    pub warnings: Vec<Finding>,
}

/// The note that a name such as `comparisons/react` means, from the latest wiki that has it.
pub fn note(context: &Context, name: &str) -> Option<Note> {
    // Without its folder, a name means a helper.
    let (folder, _) = name.split_once('/')?;
    let id = wiki::targets(name).pop()?;
    if Kind::ALL.iter().any(|kind| id.starts_with(kind.prefix())) || !id.starts_with(folder) {
        return None;
    }
    let notes = Wikis::open(context).notes();
    let page = notes.into_iter().rfind(|page| page.id == id)?;
    let text = wiki::text_of(page.layer, &page.path)?;
    Some(Note {
        id,
        path: page.path,
        content: frontmatter::parse(&text).body.trim().to_owned(),
        warnings: context.findings(),
    })
}

/// All that is known of the helper with this name. What its pages say of its status and its use
/// wins over what kitroute has recorded.
pub fn show(context: &Context, name: &str) -> Result<Details> {
    let library = catalog::library_naming(context, name);
    let helper = library.find(name)?;
    let page = helper.page();

    let mut experience = context.event_log().experience(&context.cache);
    // A helper that has never been used has no statistics.
    let stats = experience
        .skills
        .remove(helper.id.as_str())
        .unwrap_or_default();
    let recorded_usage = stats.track(&[], context.env.now()).usage;
    let recorded_last_use = stats.last_used().map(|time| time.to_string());
    Ok(Details {
        listed: Listed::new(helper),
        status: status(helper),
        not_offered: not_offered(helper),
        parts: parts(helper, &library.helpers),
        usage_score: page.fields.usage_score.unwrap_or(recorded_usage),
        last_used: page.fields.last_used.clone().or(recorded_last_use),
        page: page.fields.to_keys(),
        pages: page.pages.iter().map(|(_, path)| path.clone()).collect(),
        // Loading the library has already reported a record of installs that cannot be read.
        provenance: provenance(context, helper).unwrap_or_default(),
        notes: notes(helper),
        content: instructions(helper)?.map(|text| with_folders(context, helper, text)),
        warnings: context.findings(),
    })
}

fn parts(plugin: &Helper, helpers: &[Helper]) -> Vec<String> {
    let mut names = Vec::new();
    if plugin.kind != Kind::Plugin {
        return names;
    }
    let copies = plugin.plugins();
    for slot in parts_of(helpers, &copies) {
        names.push(helpers[slot].id.to_string());
    }
    for server in copies
        .iter()
        .flat_map(|copy| &copy.contents.language_servers)
    {
        names.push(format!("language server {}", server.name));
    }
    names.extend(plugin.unknown_parts(&copies));
    names
}

fn not_offered(helper: &Helper) -> Option<String> {
    if !helper.is_installed_skill() {
        return None;
    }
    Some(Channel::ByName.obstacle(helper)?.reason(helper))
}

/// The status on the helper's page, unless that only says that it can be installed.
fn status(helper: &Helper) -> Status {
    match helper.page().fields.status {
        Some(status) if status != Status::Available => status,
        _ if helper.is_installed() => Status::Installed,
        _ => Status::Available,
    }
}

fn notes(helper: &Helper) -> String {
    let mut bodies = Vec::new();
    for (layer, path) in &helper.page().pages {
        let Some(text) = wiki::text_of(*layer, path) else {
            continue;
        };
        let body = frontmatter::parse(&text).body.trim().to_owned();
        if !body.is_empty() {
            bodies.push(body);
        }
    }
    bodies.join("\n\n")
}
