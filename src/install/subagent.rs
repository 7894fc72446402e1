//! Writes a fetched subagent in each host's format.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::candidate::Candidate;
use crate::catalog::inventory;
use crate::hosts::{Host, convert};
use crate::support::text;

/// A subagent, taken apart so that it can be written for any host.
pub struct Subagent<'a> {
    slug: &'a str,
    description: String,
    instructions: String,
    /// Its whole text, if that is Markdown as publishers usually write it.
    published: Option<String>,
}

impl<'a> Subagent<'a> {
    pub fn parse(candidate: &'a Candidate) -> Result<Self> {
        let main = &candidate.package.main;
        let source = candidate.package.text();
        let (keys, instructions) = inventory::split(Path::new(main), &source)
            .map_err(|error| anyhow!("{}", error.cause))?;
        let is_published = main.ends_with(".md")
            && !main.ends_with(".agent.md")
            && keys.get("name").text().is_some();
        Ok(Self {
            slug: &candidate.slug,
            description: text::one_line(keys.get("description").text().unwrap_or(&candidate.slug)),
            instructions,
            published: is_published.then_some(source),
        })
    }

    /// The name and the text of the real file. The text stays as it is if `host` can load it.
    pub fn real_file(&self, host: Host) -> (String, String) {
        let is_copy = false;
        let (file_name, converted) = convert::agent(
            host,
            self.slug,
            &self.description,
            &self.instructions,
            is_copy,
        );
        match &self.published {
            Some(source) if host.loads_published_agents() => (file_name, source.clone()),
            _ => (file_name, converted),
        }
    }

    /// The name and the text of a converted copy for `host`.
    pub fn copy(&self, host: Host) -> (String, String) {
        let is_copy = true;
        convert::agent(
            host,
            self.slug,
            &self.description,
            &self.instructions,
            is_copy,
        )
    }
}
