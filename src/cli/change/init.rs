//! `kitroute init`.

use anyhow::Result;
use clap::ValueEnum;

use super::report::run_plan;
use crate::cli::consent::Consent;
use crate::cli::ui::Ui;
use crate::cli::{Status, values};
use crate::context::Context;
use crate::hosts::Host;
use crate::mcp::ToolSet;
use crate::setup::init::{InitRequest, plan_init};

/// Register kitroute's server and hooks, and write a config
#[derive(clap::Args)]
pub struct InitArgs {
    /// The hosts to set up [default: those on this machine]
    #[arg(long, value_name = "HOST", value_delimiter = ',')]
    host: Vec<Host>,
    /// Register them once, for every project, and write nothing in this one
    #[arg(long)]
    user: bool,
    /// The sets of tools for the server to offer [default: those that it has, else core]
    #[arg(long, value_name = "SET,...", value_delimiter = ',')]
    tools: Vec<ToolSet>,
    /// Do not make a .skills/ folder
    #[arg(long)]
    no_skills_folder: bool,
    #[command(flatten)]
    consent: Consent,
}

pub fn init(args: &InitArgs, context: &Context, ui: &Ui) -> Result<Status> {
    let request = InitRequest {
        hosts: args.host.clone(),
        scope: values::scope(args.user),
        tools: tools_argument(&args.tools),
        with_skills_folder: !args.no_skills_folder,
    };
    run_plan(&plan_init(context, &request)?, args.consent, context, ui)
}

/// The value of `serve --tools` that offers these sets. None if none was asked for.
fn tools_argument(sets: &[ToolSet]) -> Option<String> {
    if sets.is_empty() {
        return None;
    }
    let names: Vec<String> = sets
        .iter()
        .filter_map(ValueEnum::to_possible_value)
        .map(|value| value.get_name().to_owned())
        .collect();
    Some(names.join(","))
}
