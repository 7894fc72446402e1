//! `kitroute wiki`.

mod import;
mod review;

use std::path::{Path, PathBuf};

use anyhow::Result;

use self::import::{ImportArgs, import};
use self::review::{Review, review};
use super::Status;
use super::consent::NOTHING_CHANGED;
use super::ui::{BAD, NOTICE, PLAIN, Screen, Ui};
use crate::audit;
use crate::catalog::curate::{self, Edited, WikiLayer};
use crate::context::Context;
use crate::support::finding::Finding;
use crate::support::{json, text};

/// Correct, grow and check the catalog
#[derive(clap::Subcommand)]
pub enum Command {
    /// Overrule a helper's page in your editor; exit 1 if the page has errors
    Edit {
        /// A helper's id or name
        name: String,
        /// The wiki to write in [default: where its page is, else where the helper is]
        #[arg(long)]
        layer: Option<LayerArg>,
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
    /// Draw what lies next to a helper, a note or a technology; with no name, this repository's
    /// manifest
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

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LayerArg {
    /// Yours, for every repository
    User,
    /// The repository's, for the team
    #[value(alias = "repository", alias = "project")]
    Repo,
}

impl From<LayerArg> for WikiLayer {
    fn from(layer: LayerArg) -> Self {
        match layer {
            LayerArg::User => Self::User,
            LayerArg::Repo => Self::Repo,
        }
    }
}

pub fn run(command: &Command, context: &Context, ui: &Ui) -> Result<Status> {
    match command {
        Command::Edit { name, layer } => edit(name, layer.map(WikiLayer::from), context, ui),
        Command::Export { folder } => export(folder, context, ui),
        Command::Lint => lint(context, ui),
        Command::Index => index(context, ui),
        Command::Graph { name, format } => {
            let graph = audit::graph::graph(context, name.as_deref())?;
            let drawn = match format {
                Format::Dot => graph.dot(),
                Format::Mermaid => graph.mermaid(),
                Format::Json => json::pretty(&graph)?,
                Format::Html => graph.html()?,
            };
            ui.show(&graph, &[], |screen| screen.verbatim(&drawn))
        }
        Command::Import(args) => import(args, context, ui),
        Command::Review { action } => review(action.as_ref().unwrap_or(&Review::List), context, ui),
    }
}

fn edit_once(name: &str, layer: Option<WikiLayer>, context: &Context, ui: &Ui) -> Result<Edited> {
    let edited = curate::edit_page(context, name, layer)?;
    // What was found in the page before the edit may no longer be true.
    let mut outdated = context.findings();
    outdated.retain(|finding| edited.path == Path::new(&finding.path));
    ui.mark_shown(outdated);
    Ok(edited)
}

fn edit(name: &str, layer: Option<WikiLayer>, context: &Context, ui: &Ui) -> Result<Status> {
    let mut edited = edit_once(name, layer, context, ui)?;
    while !edited.errors.is_empty() && ui.can_ask() {
        ui.tell(|screen| draw_findings(screen, &edited.errors));
        if !ui.confirm("The page is saved. Edit it again?", true)? {
            return Ok(Status::Found);
        }
        edited = edit_once(name, layer, context, ui)?;
    }
    ui.show(&edited, &[], |screen| {
        draw_findings(screen, &edited.errors);
        if edited.is_changed {
            screen.say(&format!("Saved {}", edited.path.display()));
        } else {
            screen.say(NOTHING_CHANGED);
        }
    })?;
    Ok(Status::found_if(!edited.errors.is_empty()))
}

fn export(folder: &Path, context: &Context, ui: &Ui) -> Result<Status> {
    let exported = curate::export_wiki(context, folder)?;
    ui.show(&exported, &[], |screen| {
        let pages = text::count(exported.pages, "page");
        screen.say(&format!("Wrote {pages} to {}.", exported.path.display()));
    })
}

fn lint(context: &Context, ui: &Ui) -> Result<Status> {
    let report = curate::lint(context);
    ui.show(&report, &[], |screen| {
        draw_findings(screen, &report.errors);
        draw_findings(screen, &report.warnings);
        screen.say(&format!(
            "{}, {}, {}",
            text::count(report.pages, "page"),
            text::count(report.errors.len(), "error"),
            text::count(report.warnings.len(), "warning")
        ));
    })?;
    Ok(Status::found_if(!report.errors.is_empty()))
}

fn index(context: &Context, ui: &Ui) -> Result<Status> {
    let indexed = curate::index_page::index_wikis(context)?;
    ui.show(&indexed, &[], |screen| {
        if indexed.written.is_empty() {
            screen.say(
                "There is no wiki of yours or of this repository's yet. \
                 `kitroute wiki edit NAME` starts one.",
            );
        }
        for path in &indexed.written {
            screen.say(&format!("Wrote {}", path.display()));
        }
    })
}

fn draw_findings(screen: &mut Screen<'_>, findings: &[Finding]) {
    for finding in findings {
        let (style, severity) = if finding.code.is_error() {
            (BAD, "error")
        } else {
            (NOTICE, "warning")
        };
        let label = format!("{severity}[{}]: ", text::label(&finding.code));
        screen.line(&[(style, &label), (PLAIN, &finding.to_string())]);
    }
}
