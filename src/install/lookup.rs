//! Finds the record of an installed helper: kitroute's own, or another installer's.

use anyhow::{Result, bail};

use super::known::known_installs;
use crate::catalog;
use crate::catalog::library::Helper;
use crate::catalog::lookup::{TypedName, ambiguous, catalog_pages};
use crate::context::Context;
use crate::helper::Kind;
use crate::records::foreign::{Foreign, Locks};
use crate::records::installs::Install;
use crate::source::origin::Origin;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;

/// Enough of a skill's file to hold the frontmatter in which an installer notes its source.
const FRONTMATTER_BYTES: u64 = 8192;

/// Which copies of a helper a name may mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Copies {
    /// The project's copy, or else the user's.
    Any,
    /// Only the copy in the user's own folders.
    User,
}

/// The install that `name` means. It is an error if kitroute did not install that helper.
pub fn find_install(context: &Context, name: &str, copies: Copies) -> Result<Install> {
    let installs = match copies {
        Copies::Any => known_installs(context)?,
        Copies::User => context.installs()?,
    };
    let mut choices = installs.visible(&context.repo);
    // A helper that was deleted by hand still has its links and its record.
    for install in &installs.installs {
        if install.applies_to(&context.repo) && !install.path.exists() {
            choices.push(install);
        }
    }
    if copies == Copies::User {
        choices.retain(|install| install.project.is_none());
    }
    let mut matches = meant_by(context, name, &choices, |install| {
        (&install.id, &install.origin)
    })?;
    matches.sort_by_key(|install| (!install.path.exists(), install.project.is_none()));

    let Some(&&best) = matches.first() else {
        return refuse_unrecorded(context, name);
    };
    if matches.iter().any(|install| install.id != best.id) {
        bail!(ambiguous(name, matches.iter().map(|install| &install.id)));
    }
    Ok(best.clone())
}

/// Those of `helpers` that `name` means. `identify` gives a helper's id and its origin.
///
/// A helper is installed under its publisher's name, which may not be that of its page. So if no
/// helper has `name` as its own, this takes those from the page that `add` would take it for.
pub(super) fn meant_by<'a, T>(
    context: &Context,
    name: &str,
    helpers: &'a [T],
    identify: fn(&T) -> (&HelperId, &Origin),
) -> Result<Vec<&'a T>> {
    let typed = TypedName::new(name);
    let mut by_own_id = Vec::new();
    let mut by_page = Vec::new();
    for helper in helpers {
        let (id, origin) = identify(helper);
        if typed.may_mean(id) {
            by_own_id.push(helper);
        } else if origin.catalog.as_ref().is_some_and(|id| typed.may_mean(id)) {
            by_page.push(helper);
        }
    }
    if !by_own_id.is_empty() {
        return Ok(by_own_id);
    }
    // Only the catalog knows a page's former names.
    if by_page.is_empty()
        && let Some(pages) = catalog_pages(context, name)?
        && let Some(page) = pages.first()
    {
        for helper in helpers {
            let (_, origin) = identify(helper);
            if origin.catalog.as_deref() == Some(page.id.as_str()) {
                by_page.push(helper);
            }
        }
    }
    Ok(by_page)
}

/// Always fails, and says why kitroute has no record of `name`.
fn refuse_unrecorded(context: &Context, name: &str) -> Result<Install> {
    let library = catalog::library(context);
    let helper = library.find(name)?;
    let Some(path) = helper.path() else {
        bail!("{} is not installed", helper.id)
    };
    let hint = match foreign_record(helper, &read_locks(context)) {
        Some(foreign) => format!("`{}` installed it, so use that", foreign.installer),
        None => match helper.dependency() {
            Some(dependency) => format!("it comes and goes with {dependency}"),
            None => format!("it is yours to change, in {path}"),
        },
    };
    bail!(Hinted::new(
        format!(
            "kitroute did not install {}, and leaves it alone",
            helper.id
        ),
        hint
    ))
}

/// Reads the other installers' lock files.
pub fn read_locks(context: &Context) -> Locks {
    let mut findings = Vec::new();
    let locks = Locks::read(&context.env, &context.repo, &mut findings);
    context.report(findings);
    locks
}

/// What another installer has noted about a skill, in its lock file or in the skill itself.
pub fn foreign_record(helper: &Helper, locks: &Locks) -> Option<Foreign> {
    let installation = helper.installation.as_ref()?;
    if helper.kind != Kind::Skill || installation.root.plugin.is_some() {
        return None;
    }
    if let Some(locked) = locks.get(&text::slug(&helper.name), &installation.path) {
        return Some(locked.clone());
    }
    // The inventory has reported a file that cannot be read.
    let head = installation.main_file().read_head(FRONTMATTER_BYTES).ok()?;
    Foreign::of_skill(&head)
}
