//! `kitroute harness`.

use anyhow::{Result, ensure};

use super::confirm::Consent;
use super::ui::{BOLD, DIM, PLAIN, Screen, Ui};
use super::{Status, change};
use crate::context::Context;
use crate::setup;
use crate::support::error::Hinted;

/// Pick and attach a host for a local or an API model
#[derive(clap::Subcommand)]
pub enum Command {
    /// Rank the catalog's harnesses
    Recommend {
        /// The model, such as ollama/qwen3 or claude-sonnet
        #[arg(long)]
        model: Option<String>,
        /// What you want it for
        #[arg(long, value_name = "TEXT", default_value = "")]
        goal: String,
    },
    /// Install a harness, and register kitroute's server with it
    Install {
        /// The harness's id or name
        name: String,
        #[command(flatten)]
        consent: Consent,
    },
}

pub fn run(command: &Command, context: &Context, ui: &Ui) -> Result<Status> {
    match command {
        Command::Recommend { model, goal } => {
            let listing = setup::harness::recommend_harness(context, model.as_deref(), goal);
            ui.show(&listing, &listing.warnings, |screen| {
                let rows = listing
                    .results
                    .iter()
                    .map(|ranked| [format!("{:.2}", ranked.score), ranked.id.to_string(), ranked.reasons.join("; ")]);
                screen.table([DIM, BOLD, PLAIN], rows);
                match listing.results.first() {
                    Some(best) => screen
                        .next(&[(best.install_command.trim_start_matches("kitroute "), "shows its command, and asks")]),
                    None => screen
                        .say("No harness fits well enough. Name the model's provider or runtime, as in ollama/qwen3."),
                }
            })
        }
        Command::Install { name, consent } => install(name, *consent, context, ui),
    }
}

fn install(name: &str, mut consent: Consent, context: &Context, ui: &Ui) -> Result<Status> {
    let installation = setup::harness::propose_harness(context, name)?;
    if installation.from_repository && !consent.dry_run {
        ensure!(
            ui.can_ask(),
            Hinted::new(
                format!(
                    "only this repository's wiki defines {}, so a person must see its command",
                    installation.id
                ),
                "run this in a terminal"
            )
        );
        consent.yes = false;
    }
    let plan = |screen: &mut Screen<'_>| {
        screen.heading(
            BOLD,
            &installation.id,
            if installation.from_repository {
                "defined by this repository"
            } else {
                ""
            },
        );
        let facts = [
            ("source", &installation.source),
            ("runs", &installation.command),
        ];
        screen.table(
            [DIM, PLAIN],
            facts
                .into_iter()
                .filter_map(|(label, value)| Some([label.to_owned(), value.clone()?])),
        );
        installation
            .attachment
            .iter()
            .for_each(|proposal| change::draw(screen, proposal));
        installation.notes.iter().for_each(|note| screen.say(note));
    };
    let (goes_ahead, was_shown) = consent.given(ui, plan)?;
    if goes_ahead {
        if !was_shown {
            ui.tell(plan);
        }
        setup::harness::install_harness(context, &installation, std::io::stderr().into())?;
    }
    let mut data = serde_json::to_value(&installation)?;
    data["done"] = goes_ahead.into();
    ui.show(&data, &[], |screen| {
        if consent.dry_run {
            plan(screen);
        }
        screen.say(if goes_ahead {
            "Done."
        } else {
            "Nothing was changed."
        });
    })
}
