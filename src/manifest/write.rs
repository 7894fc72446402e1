//! Writes the committed manifest.

use anyhow::{Context as _, Result};

use super::checkout::Checkout;
use super::committed::Committed;
use super::lock::{FILE, Lock, Places, as_fresh_clone};
use super::sparse;
use crate::context::Context;
use crate::support::error::Hinted;
use crate::support::finding::{Code, Finding};
use crate::support::{disk, stored};

/// What `kitroute lock` did.
pub struct Locked {
    pub lock: Lock,
    pub is_changed: bool,
}

/// Writes the committed manifest, unless it is up to date.
pub fn write_lock(context: &Context) -> Result<Locked> {
    let path = disk::in_repo(&context.repo, FILE)?;
    stored::check_file(&path)?;

    let clone = as_fresh_clone(context)?;
    let mut checkout = Checkout::open(context, &clone);
    checkout.ensure_has(FILE)?;
    let mut old = None;
    if checkout.sparse_index().is_some() {
        old = read_for_sparse_checkout(&path)?;
        context.report([sparse::finding(old.is_some())]);
    }
    let Committed {
        lock, untracked, ..
    } = Committed::read(&clone, &mut checkout, Places::All, old.as_ref());
    context.report(clone.findings());
    for file in untracked {
        let message = "left out, since git does not track it; \
                       to share it, `git add` it and run `kitroute lock` again";
        context.report([Finding::new(Code::NotCommitted, file, message)]);
    }
    let text = lock.render()?;
    let is_changed = !path.read_text().is_ok_and(|old| old == text);
    if is_changed {
        path.write(text.as_bytes(), disk::Access::Shared)
            .with_context(|| format!("{}: not written", path.display()))?;
    }
    Ok(Locked { lock, is_changed })
}

/// A damaged manifest cannot simply be written again here, since only it knows the absent files.
fn read_for_sparse_checkout(path: &disk::ReadablePath) -> Result<Option<Lock>> {
    Lock::read(path).map_err(|_| {
        let message = format!(
            "{FILE} cannot be read, and this sparse checkout lacks files that it describes"
        );
        Hinted::new(
            message,
            "restore it from git, or run `kitroute lock` in a whole checkout",
        )
        .into()
    })
}
