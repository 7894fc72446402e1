//! Several candidates at once: by their names, or out of one collection.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::fetched::candidate_at;
use super::listed::ConfirmContact;
use super::request::{Request, Resolved, resolve};
use crate::context::Context;
use crate::helper::Kind;
use crate::install::candidate::{Candidate, Fetched};
use crate::install::collection;
use crate::install::sources::{Sources, in_parallel};
use crate::source::address::Address;
use crate::source::origin::Origin;
use crate::source::snapshot::Snapshot;
use crate::support::error::Hinted;
use crate::support::text;

/// Fetches what each of `names` means. Each source is fetched once, and several at a time.
pub fn obtain_each(
    context: &Context,
    names: &[String],
    confirm_contact: ConfirmContact<'_>,
) -> Vec<Fetched> {
    // Questions are asked first, and one at a time.
    let mut requests = Vec::new();
    for source in names {
        let request = Request {
            source,
            ..Request::default()
        };
        requests.push((source, resolve(context, request, confirm_contact)));
    }
    let sources = Sources::new(context.fetcher());
    in_parallel(context, requests, |(name, resolved)| Fetched {
        name: Address::new(name.as_str()).to_string(),
        candidate: resolved.and_then(|resolved| resolved.fetch(context, &sources)),
    })
}

/// Fetches the helpers with these names from a collection or, with no name, all that it has.
pub fn obtain_among(
    context: &Context,
    request: Request<'_>,
    names: &[String],
) -> Result<Vec<Fetched>> {
    let Resolved::Source(origin) = resolve(context, request, &|_| Ok(()))? else {
        bail!(Hinted::new(
            format!("{} is one helper of the catalog", request.source),
            "leave out --skill and --all, or name a repository"
        ));
    };
    let (snapshot, within) = context.fetcher().open(&origin)?;
    let helpers = SourceHelpers::of(context, &snapshot, &within, &origin)?;
    helpers.prefetch(names)?;
    if names.is_empty() {
        return Ok(helpers.all());
    }
    let fetch = |name: &String| Fetched {
        name: name.clone(),
        candidate: helpers.named(name, None),
    };
    Ok(names.iter().map(fetch).collect())
}

/// The helpers at or below one place of a source.
pub struct SourceHelpers<'a> {
    context: &'a Context,
    snapshot: &'a Snapshot<'a>,
    within: &'a str,
    origin: &'a Origin,
    /// The likeliest originals come first.
    places: Vec<(Kind, &'a str)>,
}

impl<'a> SourceHelpers<'a> {
    pub fn of(
        context: &'a Context,
        snapshot: &'a Snapshot<'a>,
        within: &'a str,
        origin: &'a Origin,
    ) -> Result<Self> {
        let places = if snapshot.has(within) {
            vec![(Kind::Agent, within)]
        } else {
            collection::helpers(snapshot, within)
        };
        ensure!(
            !places.is_empty(),
            "{origin}: there is no SKILL.md and no subagent"
        );
        Ok(Self {
            context,
            snapshot,
            within,
            origin,
            places,
        })
    }

    /// Downloads in one request the helpers whose places have these names or, with no name, all.
    fn prefetch(&self, names: &[String]) -> Result<()> {
        let names: Vec<String> = names.iter().map(|name| text::slug(name)).collect();
        let mut paths: Vec<&str> = self.places.iter().map(|(_, place)| *place).collect();
        paths.retain(|place| names.is_empty() || names.contains(&name_of(place)));
        self.snapshot.prefetch(&paths)
    }

    fn read(&self, helper: (Kind, &str)) -> Result<Candidate> {
        let origin = self.origin.clone();
        candidate_at(self.context, self.snapshot, self.within, helper, origin)
    }

    /// Each helper once. A collection often has a copy of a helper for every host.
    fn all(&self) -> Vec<Fetched> {
        let count_one = self.context.cache.counter("reading", self.places.len());
        let mut ids = BTreeSet::new();
        let mut fetched = Vec::new();
        for &(kind, place) in &self.places {
            count_one();
            let candidate = self.read((kind, place));
            let is_copy = candidate.as_ref().is_ok_and(|one| !ids.insert(one.id()));
            if !is_copy {
                let name = place.to_owned();
                fetched.push(Fetched { name, candidate });
            }
        }
        fetched
    }

    /// The helper whose folder or file has this name or, failing that, whose own text gives it.
    pub fn named(&self, name: &str, kind: Option<Kind>) -> Result<Candidate> {
        let wanted = text::slug(name);
        let mut places = self.places.clone();
        places.retain(|(own, _)| kind.is_none_or(|kind| kind == *own));
        if let Some(&helper) = places.iter().find(|(_, place)| name_of(place) == wanted) {
            return self.read(helper);
        }
        self.prefetch(&[])?;
        for &helper in &places {
            // One that cannot be read has no name to match.
            if let Ok(candidate) = self.read(helper)
                && candidate.slug == wanted
            {
                return Ok(candidate);
            }
        }
        let names: Vec<String> = places.iter().map(|(_, place)| name_of(place)).collect();
        let otherwise = "`kitroute add SOURCE --all --dry-run` lists what it has";
        bail!(Hinted::new(
            format!("{} has no helper named `{name}`", self.origin),
            text::did_you_mean(&wanted, names.iter().map(String::as_str), otherwise)
        ))
    }
}

fn name_of(place: &str) -> String {
    let last = place.rsplit('/').next().unwrap_or(place);
    text::slug(last.trim_end_matches(".md").trim_end_matches(".agent"))
}
