//! What `setup` asks: which helpers, which hosts, and whether to download the model.

use anyhow::Result;

use crate::cli::ui::{ChecklistItem, Ui};
use crate::hosts::Host;
use crate::setup::first_run::Suggestion;
use crate::support::text;

/// Why to download the model. `docs/accuracy.md` has the figures.
const MODEL_GAIN: &str = "Finds the right skill for more tasks that do not share its words.";

pub struct Choices {
    /// The ids of the suggestions to install.
    pub helpers: Vec<String>,
    pub hosts: Vec<Host>,
    /// The model to download, with its size.
    pub model: Option<String>,
}

/// What there is to choose from.
pub struct Options<'a> {
    pub suggestions: Vec<Suggestion<'a>>,
    /// Those that were named, or else those on this machine.
    pub hosts: Vec<Host>,
    pub are_hosts_named: bool,
    pub model: Option<String>,
}

impl Options<'_> {
    /// With nobody to ask. A download is never made unasked.
    pub fn defaults(&self) -> Choices {
        let ticked = self.suggestions.iter().filter(|one| one.is_ticked);
        Choices {
            helpers: ticked.map(|one| one.entry.id.to_string()).collect(),
            hosts: self.hosts.clone(),
            model: None,
        }
    }

    /// None if the user quits.
    pub fn ask(&self, ui: &Ui) -> Result<Option<Choices>> {
        let mut choices = self.defaults();
        let helpers = self.suggestions.iter().map(|one| {
            let id = one.entry.id.to_string();
            (id, helper_item(one))
        });
        let Some(helpers) = pick(ui, "Helpers to install", helpers.collect())? else {
            return Ok(None);
        };
        choices.helpers = helpers;

        if !self.are_hosts_named {
            let hosts = Host::all().map(|host| (host, self.host_item(host)));
            let Some(hosts) = pick(ui, "Coding agents to set up", hosts.collect())? else {
                return Ok(None);
            };
            choices.hosts = hosts;
        }

        let models = self.model.iter().map(|model| {
            let item = ChecklistItem {
                text: format!("Download {model}"),
                detail: MODEL_GAIN.to_owned(),
                is_ticked: true,
            };
            (model.clone(), item)
        });
        let Some(mut models) = pick(ui, "Search by meaning", models.collect())? else {
            return Ok(None);
        };
        choices.model = models.pop();
        Ok(Some(choices))
    }

    fn host_item(&self, host: Host) -> ChecklistItem {
        let is_found = self.hosts.contains(&host);
        let remark = if is_found { "" } else { " (not found here)" };
        ChecklistItem {
            text: format!("{}{remark}", host.title()),
            detail: String::new(),
            is_ticked: is_found,
        }
    }
}

fn helper_item(suggestion: &Suggestion<'_>) -> ChecklistItem {
    let entry = suggestion.entry;
    let publisher = if entry.from_repository {
        "this repository's wiki"
    } else {
        entry.publisher.as_deref().unwrap_or_default()
    };
    let name = entry.id.trim_start_matches("skill/");
    ChecklistItem {
        text: format!("{name} by {publisher}: {}", entry.reason),
        detail: text::one_line(entry.description.as_deref().unwrap_or("")),
        is_ticked: suggestion.is_ticked,
    }
}

/// The values whose items are ticked. None if the user quits. An empty list is not shown.
fn pick<T>(ui: &Ui, title: &str, options: Vec<(T, ChecklistItem)>) -> Result<Option<Vec<T>>> {
    if options.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let (values, items): (Vec<T>, Vec<ChecklistItem>) = options.into_iter().unzip();
    let Some(ticks) = ui.checklist(title, &items)? else {
        return Ok(None);
    };
    let ticked = values.into_iter().zip(ticks).filter(|(_, tick)| *tick);
    Ok(Some(ticked.map(|(value, _)| value).collect()))
}
