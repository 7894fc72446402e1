//! Picks a host for a model, installs it and attaches kitroute to it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context as _, Result, bail, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::init::propose_init;
use super::{SetupPlan, carry_out};
use crate::catalog::index::terms;
use crate::catalog::library::Helper;
use crate::catalog::listing::Listing;
use crate::context::Context;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::support::ids::HelperId;
use crate::support::number::rounded;
use crate::support::text;
use crate::{catalog, resolve};

/// `catalog/models.toml`.
#[derive(Default, Deserialize)]
struct Models {
    runtimes: Vec<String>,
    local: Vec<String>,
    providers: BTreeMap<String, Vec<String>>,
}

#[derive(Serialize)]
pub struct Ranked {
    pub id: HelperId,
    pub name: String,
    pub description: String,
    pub score: f64,
    pub reasons: Vec<String>,
    pub install_command: String,
}

#[derive(Serialize)]
pub struct HarnessPlan {
    pub id: HelperId,
    /// None if there is nothing to run.
    pub command: Option<String>,
    pub source: Option<String>,
    /// Only the repository's own wiki vouches for the command.
    pub from_repository: bool,
    /// None for a harness whose config kitroute does not know.
    pub attachment: Option<SetupPlan>,
    pub notes: Vec<String>,
}

/// The provider or runtime that a model's name gives, and whether it runs locally.
fn place(model: &str) -> (Option<String>, bool) {
    let models: Models =
        toml::from_str(include_str!("../../catalog/models.toml")).unwrap_or_default();
    let model = model.trim().to_lowercase();
    let matches = |patterns: &[String]| {
        patterns
            .iter()
            .any(|pattern| text::wildcard(pattern, &model))
    };
    let named = model.split(['/', ':']).next().filter(|first| {
        model.contains('/') || models.runtimes.iter().any(|runtime| runtime == first)
    });
    match named.map(text::slug) {
        Some(runtime) if models.runtimes.contains(&runtime) => (Some(runtime), true),
        Some(provider)
            if !matches(&models.local) || provider == "openrouter" || provider == "groq" =>
        {
            (Some(provider), false)
        }
        _ if matches(&models.local) => (None, true),
        _ => (
            models
                .providers
                .into_iter()
                .find(|(name, patterns)| *name == model || matches(patterns))
                .map(|(name, _)| name),
            false,
        ),
    }
}

fn terms_of(text: &str) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    terms::words(text, |word| found.extend(terms::term(word)));
    found
}

/// None if the harness cannot run the model.
fn rate(harness: &Helper, model: Option<&(Option<String>, bool)>, goal: &str) -> Option<Ranked> {
    let fields = &harness.page().fields;
    let lists = |provider: &str| fields.providers.iter().flatten().any(|own| own == provider);
    let mut signals = vec![match model {
        None => (0.45, String::new()),
        Some((Some(provider), _)) if lists(provider) => (0.55, format!("works with {provider}")),
        Some((_, true)) if fields.local_models == Some(true) => {
            (0.5, "runs local models".to_owned())
        }
        Some((_, false)) if lists("openai-compatible") || lists("openrouter") => {
            (0.4, "takes any OpenAI-compatible API".to_owned())
        }
        Some(_) => return None,
    }];
    signals.extend((fields.mcp == Some(true)).then(|| (0.1, "speaks MCP".to_owned())));
    signals.extend((fields.skills == Some(true)).then(|| (0.05, "loads skills".to_owned())));
    let own = terms_of(&format!(
        "{} {} {} {}",
        harness.name,
        harness.description,
        harness.tags.join(" "),
        fields.form.as_deref().unwrap_or("")
    ));
    let mut matched = Vec::new();
    terms::words(goal, |word| {
        matched.extend(
            terms::term(word)
                .filter(|term| own.contains(term))
                .map(|_| word.to_owned()),
        )
    });
    if !matched.is_empty() {
        signals.push((
            0.25 * (matched.len() as f64 / 3.0).min(1.0),
            format!("matches {}", matched.join(", ")),
        ));
    }
    signals.extend(
        (fields.form.as_deref() == Some("cli"))
            .then(|| (0.05, "ready to use in a terminal".to_owned())),
    );
    Some(Ranked {
        id: harness.id.clone(),
        name: harness.name.clone(),
        description: harness.description.clone(),
        score: rounded(signals.iter().map(|(value, _)| value).sum()),
        reasons: signals
            .into_iter()
            .map(|(_, reason)| reason)
            .filter(|reason| !reason.is_empty())
            .collect(),
        install_command: format!("kitroute harness install {}", harness.handle()),
    })
}

pub fn recommend_harness(context: &Context, model: Option<&str>, goal: &str) -> Listing<Ranked> {
    let library = catalog::library(context);
    let model = model.map(place);
    let harnesses = library.helpers.iter().filter(|helper| {
        helper.kind == Kind::Harness && resolve::ban(helper).is_none() && !helper.is_dismissed
    });
    let mut results: Vec<Ranked> = harnesses
        .filter_map(|harness| rate(harness, model.as_ref(), text::prefix(goal, 2000)))
        .collect();
    results.retain(|ranked| ranked.score >= context.settings.config.harness.min_score);
    results.sort_by(|a, b| b.score.total_cmp(&a.score));
    results.truncate(context.settings.config.harness.max);
    Listing {
        results,
        warnings: context.findings(),
    }
}

pub fn propose_harness(context: &Context, name: &str) -> Result<HarnessPlan> {
    let library = catalog::library_naming(context, name);
    let harness = library.find(&Kind::Harness.id(name.trim_start_matches("harness/")))?;
    if let Some(ban) = resolve::ban(harness) {
        bail!("{} is ruled out. {ban}", harness.id);
    }
    let fields = &harness.page().fields;
    let host = [harness.handle(), harness.handle().trim_end_matches("-cli")]
        .iter()
        .find_map(|name| Host::from_str(name, true).ok());
    let mut notes = Vec::new();
    let command = fields
        .install
        .clone()
        .filter(|command| !command.contains(['|', ';', '&', '$', '`', '<', '>']));
    match &fields.install {
        Some(script) if command.is_none() => notes.push(format!(
            "Its installer needs a shell, so read it and run it yourself: {script}"
        )),
        Some(_) => {}
        None => notes.push("Its page gives no install command.".to_owned()),
    }
    notes.extend(match (host, fields.mcp) {
        (Some(_), _) => None,
        (None, Some(false)) => Some(
            "It does not speak MCP. `kitroute search` and `kitroute show` give skills in a terminal.".to_owned(),
        ),
        (None, _) => Some(
            "To attach kitroute, add a stdio MCP server with the command `kitroute serve` in its settings."
                .to_owned(),
        ),
    });
    let attachment = host
        .map(|host| propose_init(context, &[host], None, false))
        .transpose()?;
    Ok(HarnessPlan {
        id: harness.id.clone(),
        command,
        source: fields.source_url.clone(),
        from_repository: harness.page().is_repositorys(),
        attachment,
        notes,
    })
}

/// The installer's output goes to stderr.
pub fn install_harness(
    context: &Context,
    installation: &HarnessPlan,
    output: std::process::Stdio,
) -> Result<()> {
    let mut words = installation
        .command
        .iter()
        .flat_map(|command| command.split_whitespace())
        .map(|word| word.trim_matches(['"', '\'']));
    if let Some(program) = words.next() {
        let status = context
            .env
            .command(program)?
            .args(words)
            .current_dir(&context.repo)
            .stdout(output)
            .status()
            .with_context(|| format!("`{program}` did not start"))?;
        ensure!(
            status.success(),
            "the install command failed ({status}), so nothing was attached"
        );
    }
    installation
        .attachment
        .iter()
        .try_for_each(|proposal| carry_out(context, proposal))
}
