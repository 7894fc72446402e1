//! `kitroute lock`.

use anyhow::Result;

use super::Status;
use super::ui::Ui;
use crate::context::Context;
use crate::manifest::lock::FILE;
use crate::manifest::write_lock;

pub fn run(context: &Context, ui: &Ui) -> Result<Status> {
    let locked = write_lock(context)?;
    ui.show(&locked.lock, &[], |screen| {
        if locked.is_changed {
            screen.say(&format!("Wrote {FILE}. Commit it."));
        } else {
            screen.say(&format!("{FILE} is up to date."));
        }
    })
}
