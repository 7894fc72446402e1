//! From what the user typed to the helper that it means.

use anyhow::{Result, bail, ensure};

use super::fetched::candidate_in;
use super::listed::{ConfirmContact, Listed, resolve_listed};
use crate::catalog;
use crate::catalog::lookup::catalog_pages;
use crate::context::Context;
use crate::helper::Kind;
use crate::install::candidate::Candidate;
use crate::install::sources::Sources;
use crate::source::origin::Origin;
use crate::support::error::Hinted;

/// A helper, as the user has named it.
#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// A catalog id, a path or an address.
    pub source: &'a str,
    /// The helper's folder or file within the source.
    pub path: Option<&'a str>,
    /// The branch, tag or commit.
    pub reference: Option<&'a str>,
}

/// Fetches a helper. A name in the catalog comes before a path or an `owner/repo` of that spelling.
///
/// `confirm_contact` is called before an unusual host is contacted that only the repository's wiki
/// names, and stops that by failing.
pub fn obtain(
    context: &Context,
    request: Request<'_>,
    confirm_contact: ConfirmContact<'_>,
) -> Result<Candidate> {
    resolve(context, request, confirm_contact)?.fetch(context, &Sources::new(context.fetcher()))
}

/// What a request means, before anything is fetched.
pub enum Resolved {
    Listed(Box<Listed>),
    Source(Origin),
}

impl Resolved {
    pub fn fetch(self, context: &Context, sources: &Sources<'_>) -> Result<Candidate> {
        match self {
            Self::Listed(listed) => listed.fetch(context, sources),
            Self::Source(origin) => sources.read(&origin, |snapshot, within| {
                candidate_in(context, snapshot, within, origin.clone())
            }),
        }
    }
}

pub fn resolve(
    context: &Context,
    request: Request<'_>,
    confirm_contact: ConfirmContact<'_>,
) -> Result<Resolved> {
    let Request {
        source,
        path,
        reference,
    } = request;
    if could_be_id(source) {
        if let Some(pages) = catalog_pages(context, source)? {
            ensure!(
                path.is_none() && reference.is_none(),
                Hinted::new(
                    "a catalog entry is installed as it is pinned",
                    "give its repository to choose a path or a ref"
                )
            );
            let listed = resolve_listed(context, pages, confirm_contact)?;
            return Ok(Resolved::Listed(Box::new(listed)));
        }
        if !could_be_address(source) && !context.env.cwd().join(source).exists() {
            bail!(catalog::library(context).unknown(source, []));
        }
    }
    let origin = context.fetcher().locate(source, context.env.cwd())?;
    Ok(Resolved::Source(origin.narrowed(path, reference)?))
}

/// The server that the catalog has under `id` now. Unlike [`obtain`], this never takes the id for a
/// path or an address, and contacts nobody.
pub fn obtain_server(context: &Context, id: &str) -> Result<Candidate> {
    let Some(pages) = catalog_pages(context, id)? else {
        bail!(Hinted::new(
            format!("the catalog has no page for {id} any more"),
            "restore the page, or remove the server"
        ));
    };
    // Nothing is fetched unless it is a server, so there is no contact to confirm.
    let listed = resolve_listed(context, pages, &|_| Ok(()))?;
    ensure!(listed.is_server(), "{id} is no server's page");
    listed.fetch(context, &Sources::new(context.fetcher()))
}

/// Whether `source` has the form `name` or `type/name`.
fn could_be_id(source: &str) -> bool {
    !source.starts_with(['.', '/', '~'])
        && !source.contains("://")
        && source.matches('/').count() <= 1
}

/// Whether a source in the form of an id could also be `owner/repo` or `user@host:repo`.
fn could_be_address(source: &str) -> bool {
    let has_owner = source
        .split_once('/')
        .is_some_and(|(first, _)| Kind::ALL.iter().all(|kind| kind.prefix() != first));
    has_owner || source.contains(':')
}
