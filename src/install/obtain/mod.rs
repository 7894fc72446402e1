//! From what the user typed to a candidate in memory.

mod author;
mod fetched;
mod listed;

use anyhow::{Result, bail, ensure};

pub use self::author::{author, check_name};
pub(super) use self::fetched::candidate_in;
pub use self::fetched::obtain_from;
use self::listed::{ConfirmContact, obtain_listed};
use super::candidate::Candidate;
use crate::catalog;
use crate::catalog::lookup::catalog_pages;
use crate::context::Context;
use crate::helper::Kind;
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
            return obtain_listed(context, pages, confirm_contact);
        }
        if !could_be_address(source) && !context.env.cwd().join(source).exists() {
            bail!(catalog::library(context).unknown(source, []));
        }
    }
    let origin = Origin::parse(source, &context.env, context.env.cwd())?;
    obtain_from(
        context,
        origin.narrowed(path, reference)?,
        context.fetcher(),
    )
}

/// The server that the catalog has under `id` now. Unlike [`obtain`], this never takes the id for a
/// path or an address, and contacts nobody.
pub(super) fn obtain_server(context: &Context, id: &str) -> Result<Candidate> {
    let Some(pages) = catalog_pages(context, id)? else {
        bail!(Hinted::new(
            format!("the catalog has no page for {id} any more"),
            "restore the page, or remove the server"
        ));
    };
    obtain_listed(context, pages, &|origin| {
        bail!("{id} is no server's page, so {origin} was not contacted")
    })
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
