//! `kitroute wiki`.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::ui::{BAD, NOTICE, PLAIN, Screen, Ui};
use super::wiki_import::{ImportArgs, import};
use super::wiki_review::{Review, review};
use crate::catalog::curate::WikiLayer;
use crate::context::Context;
use crate::support::finding::Finding;
use crate::support::text;
use crate::{audit, catalog};

/// Look after the catalog
#[derive(clap::Subcommand)]
pub enum Command {
    /// Overrule a helper's page in your editor; exit 1 if the page has errors
    Edit {
        /// A helper's id or name
        name: String,
        /// The wiki to write in [default: where its page is, else where the helper is]
        #[arg(long)]
        layer: Option<WikiLayer>,
    },
    /// Write the merged wiki, with the installed helpers, to read or to fork
    Export {
        /// A new or empty folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Check every page; exit 1 on errors
    Lint,
    /// Rewrite the list in each wiki's index.md
    Index,
    /// Draw what lies next to a helper, a note or a technology; with no name, this repository's manifest
    Graph {
        /// Its id or name
        name: Option<String>,
        /// How to print it
        #[arg(long, default_value = "mermaid")]
        format: Format,
    },
    Import(ImportArgs),
    /// List the updates that wait for you, or settle one
    Review {
        #[command(subcommand)]
        action: Option<Review>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Dot,
    Mermaid,
    Json,
    Html,
}

pub fn run(command: &Command, context: &Context, ui: &Ui) -> Result<Status> {
    match command {
        Command::Edit { name, layer } => edit(name, *layer, context, ui),
        Command::Export { folder } => {
            let pages = catalog::curate::export::export_wiki(context, folder)?;
            ui.show(&json!({"path": folder, "pages": pages}), &[], |screen| {
                screen.say(&format!(
                    "Wrote {} to {}.",
                    text::count(pages, "page"),
                    folder.display()
                ))
            })
        }
        Command::Lint => lint(context, ui),
        Command::Index => {
            let written = catalog::curate::index_page::index_wikis(context)?;
            ui.show(&json!({"written": written}), &[], |screen| match written.is_empty() {
                true => screen.say(
                    "There is no wiki of yours or of this repository's yet. `kitroute wiki edit NAME` starts one.",
                ),
                false => written.iter().for_each(|path| screen.say(&format!("Wrote {}", path.display()))),
            })
        }
        Command::Graph { name, format } => {
            let graph = audit::graph::graph(context, name.as_deref())?;
            let drawn = match format {
                Format::Dot => graph.dot(),
                Format::Mermaid => graph.mermaid(),
                Format::Json => serde_json::to_string_pretty(&graph)?,
                Format::Html => graph.html(None)?,
            };
            ui.show(&graph, &[], |screen| screen.verbatim(&drawn))
        }
        Command::Import(args) => import(args, context, ui),
        Command::Review { action } => review(action.as_ref().unwrap_or(&Review::List), context, ui),
    }
}

fn draw_findings(screen: &mut Screen<'_>, severity: &str, findings: &[Finding]) {
    for finding in findings {
        let label = format!("{severity}[{}]: ", text::label(&finding.code));
        screen.line(&[
            (if severity == "error" { BAD } else { NOTICE }, &label),
            (PLAIN, &finding.to_string()),
        ]);
    }
}

fn lint(context: &Context, ui: &Ui) -> Result<Status> {
    let report = catalog::curate::lint(context);
    ui.show(&report, &[], |screen| {
        draw_findings(screen, "error", &report.errors);
        draw_findings(screen, "warning", &report.warnings);
        let counts = [
            (report.pages, "page"),
            (report.errors.len(), "error"),
            (report.warnings.len(), "warning"),
        ];
        screen.say(
            &counts
                .map(|(count, noun)| text::count(count, noun))
                .join(", "),
        );
    })?;
    Ok(Status::found_if(!report.errors.is_empty()))
}

fn edit(name: &str, layer: Option<WikiLayer>, context: &Context, ui: &Ui) -> Result<Status> {
    let mut edited = catalog::curate::edit_page(context, name, layer)?;
    while !edited.errors.is_empty() && ui.can_ask() {
        ui.tell(|screen| draw_findings(screen, "error", &edited.errors));
        if !ui.confirm("The page is saved. Edit it again?", true)? {
            return Ok(Status::Found);
        }
        edited = catalog::curate::edit_page(context, name, layer)?;
    }
    ui.show(&edited, &[], |screen| {
        draw_findings(screen, "error", &edited.errors);
        screen.say(&if edited.is_changed {
            format!("Saved {}", edited.path.display())
        } else {
            "Nothing was changed.".to_owned()
        });
    })?;
    Ok(Status::found_if(!edited.errors.is_empty()))
}
