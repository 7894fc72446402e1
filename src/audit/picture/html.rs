//! A picture as one HTML page that loads nothing, alone or within the audit.

use anyhow::Result;
use serde::Serialize;

use super::Picture;
use super::layout::{self, Drawing};
use crate::support::text;

const TEMPLATES: [(&str, &str); 5] = [
    ("page.html", include_str!("../../../catalog/page/page.html")),
    (
        "audit.html",
        include_str!("../../../catalog/page/audit.html"),
    ),
    (
        "graph.html",
        include_str!("../../../catalog/page/graph.html"),
    ),
    ("page.css", include_str!("../../../catalog/page/page.css")),
    ("page.mjs", include_str!("../../../catalog/page/page.mjs")),
];

/// What the templates can use.
#[derive(Serialize)]
struct Variables<'a, Audit> {
    graph: Drawing<'a>,
    audit: Audit,
}

impl Picture {
    pub fn html(&self) -> Result<String> {
        self.render("page.html", ())
    }

    /// The audit's page, which has this picture in it.
    pub fn html_within(&self, audit: &impl Serialize) -> Result<String> {
        self.render("audit.html", audit)
    }

    fn render(&self, template: &str, audit: impl Serialize) -> Result<String> {
        let mut engine = minijinja::Environment::new();
        for (name, source) in TEMPLATES {
            engine.add_template(name, source)?;
        }
        let variables = Variables {
            graph: layout::draw(self),
            audit,
        };
        let page = engine
            .get_template(template)?
            .render(minijinja::value::Serde(&variables))?;
        Ok(text::printable(&page))
    }
}
