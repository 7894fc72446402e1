//! Updates that wait for a person. Each holds the fetched files, so what is accepted is what was reviewed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::{Candidate, Offer, Placement};
use crate::catalog::wiki;
use crate::context::Kit;
use crate::hosts::Host;
use crate::source::origin::Origin;
use crate::support::{stored, text};

#[derive(Serialize, Deserialize)]
struct Pending {
    id: String,
    project: Option<PathBuf>,
    hosts: Vec<Host>,
    created_at: String,
    candidate: Candidate,
}

#[derive(Serialize)]
pub struct Waiting {
    pub id: String,
    pub origin: Origin,
    pub created_at: String,
}

impl Kit {
    fn review_file(&self, id: &str, path: &Path) -> Result<PathBuf> {
        let place = text::sha256(path.as_os_str().as_encoded_bytes());
        Ok(self
            .data_folder()?
            .join(format!("reviews/{}-{}.json", text::slug(id), &place[..8])))
    }

    pub fn file_review(&self, offer: &Offer) -> Result<()> {
        let (id, project, hosts) = (offer.id.clone(), offer.project.clone(), offer.hosts.clone());
        let pending = Pending {
            id,
            project,
            hosts,
            created_at: self.env.now().to_string(),
            candidate: offer.candidate.clone(),
        };
        let file = self.review_file(&offer.id, &offer.path)?;
        stored::check_file(&file).and_then(|()| stored::write(&file, &pending))
    }

    pub fn close_review(&self, id: &str, path: &Path) -> Result<()> {
        let file = self.review_file(id, path)?;
        if file.exists() {
            std::fs::remove_file(&file)
                .with_context(|| format!("{}: not removed", file.display()))?;
        }
        Ok(())
    }

    fn pending(&self) -> Result<Vec<(PathBuf, Pending)>> {
        let mut found = Vec::new();
        for file in self
            .env
            .data_dir()
            .iter()
            .flat_map(|folder| stored::files(&folder.join("reviews")))
        {
            let pending = stored::read::<Pending>(&file)?
                .filter(|pending| pending.project.iter().all(|project| *project == self.repo));
            found.extend(pending.map(|pending| (file, pending)));
        }
        Ok(found)
    }

    fn find_pending(&self, name: &str) -> Result<(PathBuf, Pending)> {
        let ids = wiki::targets(name);
        match self
            .pending()?
            .into_iter()
            .find(|(_, pending)| ids.contains(&pending.id))
        {
            Some(found) => Ok(found),
            None => bail!(
                "no update of `{name}` is waiting\nhint: `kitroute wiki review` lists those that are"
            ),
        }
    }

    pub fn reviews(&self) -> Result<Vec<Waiting>> {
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
        Ok(self.pending()?.into_iter().map(waiting).collect())
    }

    /// Judged anew, against the helper as it is now.
    pub fn reopen_review(&self, name: &str) -> Result<Offer> {
        let (
            _,
            Pending {
                project,
                hosts,
                candidate,
                ..
            },
        ) = self.find_pending(name)?;
        self.offer(
            candidate,
            &Placement {
                user: project.is_none(),
                host: hosts,
            },
        )
    }

    pub fn reject_review(&self, name: &str) -> Result<String> {
        let (file, pending) = self.find_pending(name)?;
        std::fs::remove_file(&file).with_context(|| format!("{}: not removed", file.display()))?;
        self.log(
            "reject",
            &format!("{} from {}", pending.id, pending.candidate.origin),
        );
        Ok(pending.id)
    }
}
