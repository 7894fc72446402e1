//! Checks each helper that has a recorded source for local edits and for upstream changes.

use std::path::Path;

use anyhow::{Result, ensure};

use super::provenance::{Provenance, Upstream};
use super::updates::{offer_newest, refuse_contact};
use crate::catalog;
use crate::catalog::listing::Listing;
use crate::context::Context;
use crate::install::known::known_installs;
use crate::install::lookup::{foreign_record, read_locks};
use crate::install::sources::Sources;
use crate::install::standing::Standing;
use crate::records::foreign::Foreign;
use crate::records::helpers_lock;
use crate::records::installs::Install;
use crate::source::origin::Via;
use crate::support::error;
use crate::support::finding::{Code, Finding};

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    /// Look for local edits, and contact no source.
    LocalOnly,
    LocalAndUpstream,
}

/// Lists, by id, the helpers that kitroute or another installer has a record of. A source that
/// cannot be checked gives a warning.
pub fn outdated(context: &Context, check: Check) -> Result<Listing<Provenance>> {
    let library = catalog::library(context);
    let installs = known_installs(context)?;
    let is_missing = |install: &Install| install.from_lock && !install.path.exists();
    if installs.installs.iter().any(is_missing) {
        let message = "some of its helpers are not installed; `kitroute sync` restores them";
        let lock = context.repo.join(helpers_lock::FILE);
        context.report([Finding::new(Code::NotInstalled, lock, message)]);
    }
    let installs = installs.visible(&context.repo);
    let locks = read_locks(context);
    let mut checker = Checker {
        context,
        check,
        sources: Sources::new(context.fetcher()),
        warnings: context.findings(),
    };

    let mut results = Vec::new();
    for install in &installs {
        let mut provenance = Provenance::of_install(context, install)?;
        provenance.upstream = checker.upstream_of_install(install);
        results.push(provenance);
    }
    for helper in &library.helpers {
        let Some(installation) = &helper.installation else {
            continue;
        };
        let is_listed = installation
            .paths()
            .any(|(_, path)| installs.iter().any(|install| install.path == path));
        if !is_listed && let Some(foreign) = foreign_record(helper, &locks) {
            let mut provenance = Provenance::of_foreign(&helper.id, &installation.path, &foreign);
            provenance.upstream = checker.upstream_of_foreign(&installation.path, &foreign);
            results.push(provenance);
        }
    }
    results.sort_by(|a, b| a.id.cmp(&b.id));
    Ok(Listing {
        results,
        warnings: checker.warnings,
    })
}

/// Compares helpers with their sources.
struct Checker<'a> {
    context: &'a Context,
    check: Check,
    sources: Sources<'a>,
    warnings: Vec<Finding>,
}

impl Checker<'_> {
    fn upstream_of_install(&mut self, install: &Install) -> Upstream {
        if self.check == Check::LocalOnly || !install.has_upstream() {
            return Upstream::Unchecked;
        }
        match offer_newest(self.context, install, &self.sources, &refuse_contact) {
            Ok(offer) if offer.standing == Standing::Present => Upstream::Current,
            Ok(_) => Upstream::Changed,
            Err(error) => self.warn_unreachable(&install.path, &error),
        }
    }

    fn upstream_of_foreign(&mut self, path: &Path, foreign: &Foreign) -> Upstream {
        let is_comparable = foreign.origin.via != Via::Written && !foreign.hash.is_empty();
        if self.check == Check::LocalOnly || !is_comparable {
            return Upstream::Unchecked;
        }
        match self.is_foreign_current(path, foreign) {
            Ok(true) => Upstream::Current,
            Ok(false) => Upstream::Changed,
            Err(error) => self.warn_unreachable(path, &error),
        }
    }

    fn is_foreign_current(&mut self, path: &Path, foreign: &Foreign) -> Result<bool> {
        // A cloned repository must not be able to make kitroute contact a host of its choosing.
        let fetcher = self.context.restricted_fetcher();
        ensure!(
            !path.starts_with(&self.context.repo) || fetcher.allows_origin(&foreign.origin),
            "the repository names a host that is not under `manage.allowed_urls`"
        );
        self.sources.read(&foreign.origin, |snapshot, within| {
            Ok(foreign.is_current(snapshot, within, &snapshot.package(within)?))
        })
    }

    fn warn_unreachable(&mut self, path: &Path, cause: &anyhow::Error) -> Upstream {
        let message = format!("its source was not checked: {}", error::inline(cause));
        self.warnings
            .push(Finding::new(Code::Unreadable, path, message));
        Upstream::Unreachable
    }
}
