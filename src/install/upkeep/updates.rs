//! Offers the newest versions of the helpers that kitroute installed.

use anyhow::{Result, bail, ensure};

use crate::context::Context;
use crate::helper::Kind;
use crate::install::known::known_installs;
use crate::install::lookup::{Copies, find_install};
use crate::install::obtain::{ConfirmContact, candidate_in, obtain_server};
use crate::install::offer::{Offer, offer};
use crate::install::sources::Sources;
use crate::install::target::Placement;
use crate::records::installs::Install;
use crate::source::origin::Origin;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;

/// The newest version of one helper, or why there is none to offer.
pub struct Update {
    pub id: HelperId,
    pub offer: Result<Offer>,
}

/// Fetches the helper that `name` means or, with no name, each helper that has a source.
///
/// `confirm_contact` is called before an unusual host is contacted that only the lock names.
pub fn updates(
    context: &Context,
    name: Option<&str>,
    confirm_contact: ConfirmContact<'_>,
) -> Result<Vec<Update>> {
    let installs = match name {
        Some(name) => vec![find_install(context, name, Copies::Any)?],
        None => known_installs(context)?
            .visible(&context.repo)
            .into_iter()
            .filter(|install| install.has_upstream())
            .cloned()
            .collect(),
    };
    let sources = Sources::new(context.fetcher());
    let mut updates = Vec::new();
    for install in installs {
        updates.push(Update {
            offer: offer_newest(context, &install, &sources, confirm_contact),
            id: install.id,
        });
    }
    Ok(updates)
}

/// An offer of the newest version at the helper's source. For a server, the source is its page.
pub fn offer_newest(
    context: &Context,
    install: &Install,
    sources: &Sources<'_>,
    confirm_contact: ConfirmContact<'_>,
) -> Result<Offer> {
    let origin = install.origin.upstream();
    if install.from_lock && !context.restricted_fetcher().allows_origin(&origin) {
        confirm_contact(&origin)?;
    }
    let candidate = match &origin.catalog {
        Some(page_id) if install.kind == Kind::Mcp => obtain_server(context, page_id)?,
        _ => sources.read(&origin, |snapshot, within| {
            candidate_in(context, snapshot, within, origin.clone())
        })?,
    };
    ensure!(
        candidate.id() == install.id,
        Hinted::new(
            format!("its source now calls it {}", candidate.id()),
            "remove it, and add it again"
        )
    );
    let placement = Placement {
        user: install.project.is_none(),
        hosts: install.hosts.clone(),
    };
    offer(context, candidate, &placement)
}

/// Stands in for the question about a host, where nobody is asked.
pub fn refuse_contact(origin: &Origin) -> Result<()> {
    bail!(Hinted::new(
        format!(
            "only this repository names {}, which was not contacted",
            origin.source
        ),
        "add that host to `manage.allowed_urls` in your own config"
    ))
}
