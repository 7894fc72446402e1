//! A candidate from a repository, a folder or the address of one file.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::catalog::inventory::{self, Card};
use crate::context::Context;
use crate::helper::{Kind, MAIN_FILE};
use crate::install::candidate::Candidate;
use crate::install::collection;
use crate::source::Fetcher;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::source::snapshot::Snapshot;
use crate::support::error::Hinted;
use crate::support::text;

/// The error for a source with several helpers names this many of them.
const EXAMPLES: usize = 4;

/// Fetches the helper at `origin`, or the only one below it.
pub fn obtain_from(context: &Context, origin: Origin, fetcher: Fetcher<'_>) -> Result<Candidate> {
    let (snapshot, within) = fetcher.open(&origin)?;
    candidate_in(context, &snapshot, &within, origin)
}

/// The helper at `within` in a snapshot of `origin`, or the only one below it.
pub fn candidate_in(
    context: &Context,
    snapshot: &Snapshot<'_>,
    within: &str,
    origin: Origin,
) -> Result<Candidate> {
    let helper = find_helper(snapshot, within, &origin)?;
    candidate_at(context, snapshot, within, helper, origin)
}

/// The helper of this type at `place`, which is at or below `within`.
pub(super) fn candidate_at(
    context: &Context,
    snapshot: &Snapshot<'_>,
    within: &str,
    (kind, place): (Kind, &str),
    mut origin: Origin,
) -> Result<Candidate> {
    if place != within {
        // A snapshot of a folder starts at the origin's path, and any other at its root.
        origin.path = if origin.via != Via::Folder || origin.path.is_empty() {
            place.to_owned()
        } else {
            format!("{}/{place}", origin.path)
        };
    }
    origin.commit.clone_from(&snapshot.commit);
    let package = snapshot.package(place)?;
    let slug = read_slug(context, kind, &package, &origin)?;
    let mut candidate = Candidate::new(kind, slug, origin, package);
    if kind == Kind::Skill {
        candidate.ignored = snapshot.ignored_in(place);
    }
    Ok(candidate)
}

/// The type of the one helper at or below `within`, and its place in the snapshot.
fn find_helper<'a>(
    snapshot: &'a Snapshot<'_>,
    within: &'a str,
    origin: &Origin,
) -> Result<(Kind, &'a str)> {
    let within = snapshot.follow(within)?;
    if snapshot.has(within) {
        return Ok((Kind::Agent, within));
    }
    if snapshot.has(format!("{within}/{MAIN_FILE}").trim_start_matches('/')) {
        return Ok((Kind::Skill, within));
    }
    match collection::helpers(snapshot, within).as_slice() {
        [only] => Ok(*only),
        [] => bail!(Hinted::new(
            format!("{origin}: there is no SKILL.md and no subagent"),
            "name the helper's folder or file with --path"
        )),
        several => bail!(Hinted::new(
            format!("{origin} holds {} helpers", several.len()),
            format!(
                "choose one with --path, such as {}; or take some with --skill NAME, or --all",
                text::series(several.iter().take(EXAMPLES).map(|(_, place)| place), "or")
            )
        )),
    }
}

/// The name under which hosts will know the helper. Fails if they would not load it.
///
/// A package with faults is let through, since the gate says better what is wrong with it.
fn read_slug(context: &Context, kind: Kind, package: &Package, origin: &Origin) -> Result<String> {
    let file = main_file_at(origin, kind);
    if let Some(main) = package.files().get(&package.main) {
        ensure!(main.text().is_some(), "{}: it is not text", file.display());
    }
    let source = package.text();
    let has_faults = !package.faults.is_empty();
    let slug = match Card::of_text(&file, &source, kind, &context.settings.technologies) {
        Ok(card) => card.slug,
        Err(_) if has_faults => text::slug(&inventory::name_on_disk(&file)),
        Err(finding) => bail!("{finding}"),
    };
    ensure!(
        has_faults || has_description(&file, &source),
        Hinted::new(
            format!("{origin}: it has no `description`, so hosts would not load it"),
            "`kitroute new NAME --file FILE` makes a skill of any text"
        )
    );
    Ok(slug)
}

/// The main file's path at its source, which names a helper that has no `name` key.
fn main_file_at(origin: &Origin, kind: Kind) -> PathBuf {
    let source = origin.source.to_string();
    let path = Path::new(source.trim_end_matches(".git")).join(&origin.path);
    if kind == Kind::Skill && !path.ends_with(MAIN_FILE) {
        path.join(MAIN_FILE)
    } else {
        path
    }
}

fn has_description(file: &Path, source: &str) -> bool {
    inventory::split(file, source).is_ok_and(|(keys, _)| !keys.get("description").is_null())
}
