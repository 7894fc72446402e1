//! Keeps `apply` out of the user's own settings, which hold for every project.

use anyhow::{Result, ensure};

use crate::context::Context;
use crate::hosts::Host;
use crate::support::disk;
use crate::support::error::Hinted;

/// Fails if what `apply` writes for this project would be read in every project.
pub fn ensure_switches_stay_in_project(context: &Context, hosts: &[Host]) -> Result<()> {
    ensure!(
        !context.is_home(),
        Hinted::new(
            "the project is your home folder, so its switches would hold for every project",
            "run this in a project; below a repository of dotfiles, name the project with --repo"
        )
    );
    for host in hosts {
        let Some(file) = host.switch_file(&context.repo) else {
            continue;
        };
        let real_file = disk::real_path(&file);
        let users_files = host.users_settings(&context.env);
        ensure!(
            !users_files
                .iter()
                .any(|own| disk::real_path(own) == real_file),
            Hinted::new(
                format!(
                    "{}: it is your own settings file for {}, so its switches would hold for \
                     every project",
                    file.display(),
                    host.title()
                ),
                "give the project a folder of its own for this host, or leave it out with --host"
            )
        );
    }
    Ok(())
}
