//! Shows one helper in full.

use anyhow::Result;
use serde::Serialize;

use crate::catalog;
use crate::catalog::instructions::instructions;
use crate::catalog::listing::Listed;
use crate::catalog::wiki::{self, Status};
use crate::context::Context;
use crate::install::upkeep::provenance;
use crate::support::finding::Finding;
use crate::support::frontmatter;

#[derive(Serialize)]
pub struct Details {
    #[serde(flatten)]
    pub listed: Listed,
    pub status: Status,
    pub usage_score: f64,
    pub last_used: Option<String>,
    /// Its pages' keys, merged.
    pub page: serde_json::Map<String, serde_json::Value>,
    pub pages: Vec<String>,
    pub provenance: Option<crate::install::Provenance>,
    /// The bodies of its pages.
    pub notes: String,
    /// Its instructions, if it is installed.
    pub content: Option<String>,
    pub warnings: Vec<Finding>,
}

pub fn show(context: &Context, name: &str) -> Result<Details> {
    let library = catalog::library_naming(context, name);
    let helper = library.find(name)?;
    let page = helper.page();
    let texts = page
        .pages
        .iter()
        .filter_map(|(layer, path)| wiki::text_of(*layer, path));
    let bodies: Vec<String> = texts
        .map(|text| frontmatter::parse(&text).body.trim().to_owned())
        .filter(|body| !body.is_empty())
        .collect();
    let computed = if helper.is_installed() {
        Status::Installed
    } else {
        Status::Available
    };
    let stats = context
        .event_log()
        .experience(&context.cache)
        .skills
        .remove(helper.id.as_str())
        .unwrap_or_default();
    Ok(Details {
        listed: Listed::new(helper),
        status: page
            .fields
            .status
            .filter(|&status| status != Status::Available)
            .unwrap_or(computed),
        usage_score: page
            .fields
            .usage_score
            .unwrap_or(stats.track(&[], context.env.now()).usage),
        last_used: page
            .fields
            .last_used
            .clone()
            .or(stats.last_used().map(|time| time.to_string())),
        page: page.fields.to_keys(),
        pages: page.pages.iter().map(|(_, path)| path.clone()).collect(),
        provenance: provenance(context, helper).unwrap_or_default(),
        notes: bodies.join("\n\n"),
        content: instructions(helper)?,
        warnings: context.findings(),
    })
}
