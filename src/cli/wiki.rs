//! `kitroute wiki`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::confirm::Consent;
use super::install::{self, InstallConsent};
use super::ui::{self, BAD, BOLD, DIM, NOTICE, PLAIN, Screen, Ui};
use crate::catalog::curate::{Imported, WikiLayer};
use crate::context::Context;
use crate::install::{import, reviews};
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

/// Add a collection to the catalog, without installing any of it
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).args(["source", "refresh", "drop"]))]
pub struct ImportArgs {
    /// A repository or folder of helpers, a plugin marketplace, a ctx wiki, or the MCP registry's address or saved reply
    source: Option<String>,
    /// Only this folder of the source
    #[arg(long, requires = "source")]
    path: Option<String>,
    /// The branch, tag or commit
    #[arg(long = "ref", value_name = "REF", requires = "source")]
    reference: Option<String>,
    /// What to call it [default: after its source]
    #[arg(long, requires = "source")]
    name: Option<String>,
    /// Fetch an earlier import again
    #[arg(long, value_name = "NAME")]
    refresh: Option<String>,
    /// Take an earlier import out of the catalog
    #[arg(long, value_name = "NAME")]
    drop: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Subcommand)]
pub enum Review {
    /// List them
    List,
    /// Show the diff, and what is gained and risked
    Show {
        /// The helper's id or name
        name: String,
    },
    /// Install the update, with a backup
    Accept {
        /// The helper's id or name
        name: String,
        #[command(flatten)]
        leave: InstallConsent,
    },
    /// Keep the helper as it is
    Reject {
        /// The helper's id or name
        name: String,
    },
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

fn import(args: &ImportArgs, context: &Context, ui: &Ui) -> Result<Status> {
    if let Some(name) = &args.drop {
        let plan = format!(
            "Take the helpers from {} out of the catalog. Installed ones stay.",
            import::catalog_origin(context, name)?
        );
        let (goes_ahead, was_shown) = args.consent.given(ui, |screen| screen.say(&plan))?;
        let backup = goes_ahead
            .then(|| import::drop_catalog(context, name))
            .transpose()?;
        return ui.show(
            &json!({"name": name, "done": backup.is_some(), "backup": backup}),
            &[],
            |screen| {
                screen.conclude((!was_shown).then_some(&plan), goes_ahead);
            },
        );
    }
    let origin = match &args.refresh {
        Some(name) => import::catalog_origin(context, name)?,
        None => import::locate(
            context,
            args.source.as_deref().unwrap_or(""),
            args.path.as_deref(),
            args.reference.as_deref(),
        )?,
    };
    let imported = import::import(
        context,
        &origin,
        args.refresh.as_deref().or(args.name.as_deref()),
        args.consent.dry_run,
    )?;
    ui.show(&imported, &[], |screen| draw_import(screen, &imported))
}

fn draw_import(screen: &mut Screen<'_>, report: &Imported) {
    let verb = if report.done { "imported" } else { "to import" };
    screen.heading(
        BOLD,
        &report.name,
        &format!(
            "{} {verb}, {} known already",
            text::count(report.imported, "helper"),
            report.duplicates
        ),
    );
    let mut by_reason: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    report
        .collection
        .skipped
        .iter()
        .for_each(|(place, reason)| by_reason.entry(reason).or_default().push(place));
    screen.table(
        [NOTICE, PLAIN, DIM],
        by_reason.iter().take(20).map(|(reason, places)| {
            [
                "left out".to_owned(),
                (*reason).to_owned(),
                ui::fold(places, 60),
            ]
        }),
    );
    if report.done {
        screen.next(&[
            ("search TEXT", "finds them"),
            (
                &format!("wiki import --refresh {}", report.name),
                "fetches them again",
            ),
        ]);
    }
}

fn review(action: &Review, context: &Context, ui: &Ui) -> Result<Status> {
    match action {
        Review::List => {
            let waiting = reviews::reviews(context)?;
            ui.show(&json!({"results": waiting}), &[], |screen| {
                match waiting.first() {
                    None => screen.say("No update is waiting."),
                    Some(first) => {
                        screen.table(
                            [BOLD, DIM, PLAIN],
                            waiting.iter().map(|one| {
                                [
                                    one.id.to_string(),
                                    one.created_at.clone(),
                                    one.origin.to_string(),
                                ]
                            }),
                        );
                        screen.next(&[(
                            &format!("wiki review show {}", first.id),
                            "then accept or reject",
                        )]);
                    }
                }
            })
        }
        Review::Show { name } => {
            let offer = reviews::reopen_review(context, name)?;
            ui.show(&offer, &[], |screen| install::draw(screen, &offer))
        }
        Review::Accept { name, leave } => {
            let offer = reviews::reopen_review(context, name)?;
            if !offer.has_work() && !leave.consent.dry_run {
                reviews::close_review(context, &offer.id, &offer.path)?;
            }
            install::settle(&offer, leave, context, ui).map(|_| Status::Done)
        }
        Review::Reject { name } => {
            let id = reviews::reject_review(context, name)?;
            ui.show(&json!({"id": id, "done": true}), &[], |screen| {
                screen.say(&format!("{id} stays as it is."))
            })
        }
    }
}
