//! Updates that wait for a person. Each holds the fetched files, so what is accepted is what was reviewed.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};

use super::offer::offer;
use super::{Candidate, Offer, Placement};
use crate::catalog::curate::log;
use crate::catalog::wiki;
use crate::context::Context;
use crate::hosts::Host;
use crate::source::origin::Origin;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::{stored, text};

#[derive(Serialize, Deserialize)]
struct Pending {
    id: HelperId,
    project: Option<PathBuf>,
    hosts: Vec<Host>,
    created_at: String,
    candidate: Candidate,
}

#[derive(Serialize)]
pub struct Waiting {
    pub id: HelperId,
    pub origin: Origin,
    pub created_at: String,
}

fn review_file(context: &Context, id: &str, path: &Path) -> Result<PathBuf> {
    let place = text::sha256(path.as_os_str().as_encoded_bytes());
    Ok(context
        .data_folder()?
        .join(format!("reviews/{}-{}.json", text::slug(id), &place[..8])))
}

pub fn file_review(context: &Context, offer: &Offer) -> Result<()> {
    let (id, project, hosts) = (offer.id.clone(), offer.project.clone(), offer.hosts.clone());
    let pending = Pending {
        id,
        project,
        hosts,
        created_at: context.env.now().to_string(),
        candidate: offer.candidate.clone(),
    };
    let file = review_file(context, &offer.id, &offer.path)?;
    stored::check_file(&file).and_then(|()| stored::write(&file, &pending))
}

pub fn close_review(context: &Context, id: &str, path: &Path) -> Result<()> {
    let file = review_file(context, id, path)?;
    if file.exists() {
        std::fs::remove_file(&file).with_context(|| format!("{}: not removed", file.display()))?;
    }
    Ok(())
}

fn pending(context: &Context) -> Result<Vec<(PathBuf, Pending)>> {
    let mut found = Vec::new();
    for file in context
        .env
        .data_dir()
        .iter()
        .flat_map(|folder| stored::files(&folder.join("reviews")))
    {
        let pending = stored::read::<Pending>(&file)?.filter(|pending| {
            pending
                .project
                .iter()
                .all(|project| *project == context.repo)
        });
        found.extend(pending.map(|pending| (file, pending)));
    }
    Ok(found)
}

fn find_pending(context: &Context, name: &str) -> Result<(PathBuf, Pending)> {
    let ids = wiki::targets(name);
    match pending(context)?
        .into_iter()
        .find(|(_, pending)| ids.iter().any(|id| *id == pending.id))
    {
        Some(found) => Ok(found),
        None => bail!(Hinted::new(
            format!("no update of `{name}` is waiting"),
            "`kitroute wiki review` lists those that are"
        )),
    }
}

pub fn reviews(context: &Context) -> Result<Vec<Waiting>> {
    let waiting = |(
        _,
        Pending {
            id,
            candidate,
            created_at,
            ..
        },
    )| Waiting {
        id,
        origin: candidate.origin,
        created_at,
    };
    Ok(pending(context)?.into_iter().map(waiting).collect())
}

/// Judged anew, against the helper as it is now.
pub fn reopen_review(context: &Context, name: &str) -> Result<Offer> {
    let (
        _,
        Pending {
            project,
            hosts,
            candidate,
            ..
        },
    ) = find_pending(context, name)?;
    offer(
        context,
        candidate,
        &Placement {
            user: project.is_none(),
            host: hosts,
        },
    )
}

pub fn reject_review(context: &Context, name: &str) -> Result<String> {
    let (file, pending) = find_pending(context, name)?;
    std::fs::remove_file(&file).with_context(|| format!("{}: not removed", file.display()))?;
    log(
        context,
        "reject",
        &format!("{} from {}", pending.id, pending.candidate.origin),
    );
    Ok(pending.id.into())
}
