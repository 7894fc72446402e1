//! Finds the record of an installed helper: kitroute's own, or another installer's.

use anyhow::{Result, bail};

use super::known::known_installs;
use crate::catalog;
use crate::catalog::library::Helper;
use crate::catalog::lookup::{TypedName, ambiguous};
use crate::context::Context;
use crate::helper::Kind;
use crate::records::foreign::{Foreign, Locks};
use crate::records::installs::Install;
use crate::support::error::Hinted;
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
    let mut matches = installs.visible(&context.repo);
    // A helper that was deleted by hand still has its links and its record.
    for install in &installs.installs {
        if install.applies_to(&context.repo) && !install.path.exists() {
            matches.push(install);
        }
    }
    let typed = TypedName::new(name);
    matches.retain(|install| answers_to(install, &typed));
    if copies == Copies::User {
        matches.retain(|install| install.project.is_none());
    }
    matches.sort_by_key(|install| (!install.path.exists(), install.project.is_none()));

    let Some(&best) = matches.first() else {
        return refuse_unrecorded(context, name);
    };
    if matches.iter().any(|install| install.id != best.id) {
        bail!(ambiguous(name, matches.iter().map(|install| &install.id)));
    }
    Ok(best.clone())
}

/// Whether a name means the helper's own id, or that of the catalog's page from which it was
/// installed.
fn answers_to(install: &Install, name: &TypedName<'_>) -> bool {
    let page = install.origin.catalog.as_deref();
    name.may_mean(&install.id) || page.is_some_and(|id| name.may_mean(id))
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
