//! The helpers that the user does not want recommended in this repository.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::catalog;
use crate::context::Context;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;

/// All that are dismissed here.
#[derive(Serialize)]
pub struct Dismissed {
    pub dismissed: BTreeSet<HelperId>,
}

pub fn dismissed(context: &Context) -> Result<Dismissed> {
    let dismissed = context.record()?.dismissed;
    Ok(Dismissed { dismissed })
}

/// Stops recommending the helper with this id or name.
pub fn dismiss(context: &Context, name: &str) -> Result<Dismissed> {
    update(context, name, |dismissed, id| {
        dismissed.insert(id);
        Ok(())
    })
}

/// Recommends a dismissed helper again.
pub fn restore_dismissed(context: &Context, name: &str) -> Result<Dismissed> {
    update(context, name, |dismissed, id| {
        ensure!(
            dismissed.remove(&id),
            Hinted::new(
                format!("`{id}` is not dismissed here"),
                "`kitroute dismiss` lists what is"
            )
        );
        Ok(())
    })
}

/// Under the record's lock, gives `change` the list and the id that `name` stands for, and saves.
fn update(
    context: &Context,
    name: &str,
    change: impl FnOnce(&mut BTreeSet<HelperId>, HelperId) -> Result<()>,
) -> Result<Dismissed> {
    let library = catalog::library_naming(context, name);
    let file = context.record_file()?;
    let mut transaction = context.transaction()?;
    let mut record = file.load()?;
    // A helper that is gone can still be taken off the list.
    let id = match record.dismissed.get(name) {
        Some(id) => id.clone(),
        None => library.find(name)?.id.clone(),
    };
    change(&mut record.dismissed, id)?;
    file.stage(&record, &mut transaction)?;
    transaction.commit()?;
    Ok(Dismissed {
        dismissed: record.dismissed,
    })
}
