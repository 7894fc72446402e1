//! Weighs each technology's sightings. Enough of them claim it, and too few leave a trace.

use std::collections::BTreeMap;

use super::census::Census;
use super::confidence::{believed, best_evidence, confidence};
use super::detection::detect;
use super::layout::Layout;
use super::profile::{Detection, EvidenceKind, Trace};
use super::sightings::Sighting;
use crate::config::{self, REPOSITORY_FILE};
use crate::support::ids::TechId;
use crate::technology::Technologies;

#[derive(Default)]
pub struct Claims {
    /// The technologies that are claimed, most prominent first.
    pub detections: Vec<Detection>,
    pub traces: BTreeMap<TechId, Trace>,
}

type SightingsById<'a> = BTreeMap<&'a TechId, Vec<Sighting<'a>>>;

pub fn weigh<'a>(
    sightings: Vec<Sighting<'a>>,
    census: &Census<'a>,
    layout: &Layout<'_>,
    settings: &config::Scan,
    technologies: &'a Technologies,
) -> Claims {
    let mut by_id = SightingsById::new();
    group_into(&mut by_id, sightings);
    group_into(&mut by_id, census.sightings());
    group_into(&mut by_id, forced_sightings(settings, technologies));
    let implied: Vec<Sighting<'a>> = by_id
        .iter()
        .filter(|(id, sightings)| is_claimed(id, sightings, settings))
        .flat_map(|(_, sightings)| implied_sightings(sightings, technologies, layout))
        .collect();
    group_into(&mut by_id, implied);

    let mut claims = Claims::default();
    for (id, mut sightings) in by_id {
        for sighting in &mut sightings {
            doubt_if_sourceless(sighting, census);
        }
        sightings.sort_by_cached_key(|sighting| layout.citation_order(sighting));
        if !is_claimed(id, &sightings, settings) {
            let mut trace = trace(&sightings, settings.confidence_floor);
            trace.is_stray = census.is_stray(id)
                && technologies
                    .get(id)
                    .is_some_and(|rule| rule.is_stack_language());
            claims.traces.insert(id.clone(), trace);
        } else if let Some(rule) = technologies.get(id) {
            claims
                .detections
                .push(detect(rule, &sightings, census, layout));
        }
    }
    claims.detections.sort_by(|a, b| {
        b.prominence
            .total_cmp(&a.prominence)
            .then_with(|| (a.category, &a.id).cmp(&(b.category, &b.id)))
    });
    claims.trace_families(technologies);
    claims.trace_companions(technologies);
    claims.trace_denied(settings);
    claims
}

impl Claims {
    /// Leaves a trace of what a claimed or traced technology stands for, and nothing else shows.
    fn trace_families(&mut self, technologies: &Technologies) {
        let mut members = Vec::new();
        for detection in &self.detections {
            members.push((&detection.id, "is"));
        }
        for (id, trace) in &self.traces {
            if !trace.is_stray {
                members.push((id, "may be"));
            }
        }
        let mut families = Vec::new();
        for (id, verb) in members {
            let Some(rule) = technologies.get(id) else {
                continue;
            };
            for family in &rule.stands_for {
                let reason = format!("{}, which stands for it, {verb} here", rule.name);
                families.push((family.clone(), reason));
            }
        }
        for (family, reason) in families {
            self.add_trace(family, reason);
        }
    }

    /// Leaves a trace of what the claimed technologies' `may_use` names and nothing else shows.
    fn trace_companions(&mut self, technologies: &Technologies) {
        let mut companions = Vec::new();
        for detection in &self.detections {
            let Some(rule) = technologies.get(&detection.id) else {
                continue;
            };
            for companion in &rule.may_use {
                let name = &rule.name;
                let reason = format!("{name} projects often use it, but nothing here shows it");
                companions.push((companion.clone(), reason));
            }
        }
        for (companion, reason) in companions {
            self.add_trace(companion, reason);
        }
    }

    /// Leaves a trace of a technology that is not claimed. One that is there keeps its reason.
    fn add_trace(&mut self, id: TechId, reason: String) {
        if self.detections.iter().all(|claimed| claimed.id != id) {
            let trace = self.traces.entry(id).or_insert(Trace {
                reason,
                ..Trace::default()
            });
            trace.is_stray = false;
        }
    }

    /// Leaves a trace of each technology in `scan.deny`, with whatever evidence there is for it.
    fn trace_denied(&mut self, settings: &config::Scan) {
        for id in &settings.deny {
            let trace = self.traces.entry(TechId::new(id.as_str())).or_default();
            trace.reason = "`scan.deny` in the config rules it out".to_owned();
            trace.denied = true;
        }
    }
}

fn group_into<'a>(
    by_id: &mut SightingsById<'a>,
    sightings: impl IntoIterator<Item = Sighting<'a>>,
) {
    for sighting in sightings {
        by_id.entry(&sighting.rule.id).or_default().push(sighting);
    }
}

fn is_claimed(id: &TechId, sightings: &[Sighting<'_>], settings: &config::Scan) -> bool {
    let is_denied = settings.deny.iter().any(|denied| denied == id);
    !is_denied
        && believed(sightings).next().is_some()
        && confidence(sightings) >= settings.confidence_floor
}

/// A sighting for each technology in `scan.force`.
fn forced_sightings<'a>(
    settings: &config::Scan,
    technologies: &'a Technologies,
) -> Vec<Sighting<'a>> {
    let mut sightings = Vec::new();
    for forced in &settings.force {
        // Loading the config has already refused an unknown technology.
        let Some(rule) = technologies.get(&forced.claim.technology) else {
            continue;
        };
        // Only an entry in the repository's own config has a line, and a path that can be cited.
        let path = match forced.line {
            Some(_) => REPOSITORY_FILE,
            None => ".",
        };
        sightings.push(Sighting {
            version: forced.claim.range.clone(),
            ..Sighting::new(rule, EvidenceKind::Forced, path, "scan.force").at(forced.line)
        });
    }
    sightings
}

/// What a claimed technology implies, sighted once in each package where it has `sightings`.
fn implied_sightings<'a>(
    sightings: &[Sighting<'a>],
    technologies: &'a Technologies,
    layout: &Layout<'_>,
) -> Vec<Sighting<'a>> {
    let mut causes: Vec<&Sighting<'_>> = believed(sightings)
        .filter(|sighting| !sighting.rule.implies.is_empty())
        .collect();
    causes.sort_by_cached_key(|cause| {
        let package = layout.package_of(&cause.evidence.path);
        (package, layout.citation_order(cause))
    });
    causes.dedup_by_key(|cause| layout.package_of(&cause.evidence.path));

    let mut implied = Vec::new();
    for cause in causes {
        let ids = technologies.implied_by(&cause.rule.id);
        let path = &cause.evidence.path;
        for rule in ids.into_iter().filter_map(|id| technologies.get(id)) {
            let sighting = Sighting::new(rule, EvidenceKind::Implied, path, &cause.rule.id);
            implied.push(Sighting {
                is_dev: cause.is_dev,
                incidental: cause.incidental.clone(),
                ..sighting.at(cause.evidence.line)
            });
        }
    }
    implied
}

/// Doubts the sighting of a language in which none of a sizeable project is written. A Gemfile that
/// only installs fastlane does not make an app's language Ruby.
fn doubt_if_sourceless(sighting: &mut Sighting<'_>, census: &Census<'_>) {
    if sighting.doubt.is_some() || sighting.evidence.kind == EvidenceKind::Forced {
        return;
    }
    if sighting.rule.is_source_language()
        && census.is_sizeable()
        && census.share(&sighting.rule.id).is_none()
    {
        sighting.doubt = Some("none of the product's source is written in it".to_owned());
    }
}

/// Says why `sightings`, which are in the order of citation, claim nothing.
fn trace(sightings: &[Sighting<'_>], floor: f64) -> Trace {
    let reason = match sightings.first().and_then(|best| best.doubt.clone()) {
        Some(doubt) => doubt,
        None => {
            let confidence = confidence(sightings);
            format!("its confidence of {confidence:.2} is under the floor of {floor}")
        }
    };
    Trace {
        reason,
        evidence: best_evidence(sightings.iter()),
        ..Trace::default()
    }
}
