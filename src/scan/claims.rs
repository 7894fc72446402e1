//! Weighs sightings into claims, and says how much of the project each one shapes.

use std::collections::{BTreeMap, BTreeSet};

use super::languages::Census;
use super::profile::{Detection, Evidence, EvidenceKind, Trace};
use super::sightings::Sighting;
use super::{depth, extension, is_within, parent};
use crate::config::{self, REPOSITORY_FILE};
use crate::support::number::rounded;
use crate::technology::{Category, Inference, Rule, Technologies, Tier};

const EVIDENCE_KEPT: usize = 5;

/// The share of the source from which a language, or the packages that use something, are primary.
const PRIMARY_LANGUAGE: f64 = 0.12;
const PRIMARY_REACH: f64 = 0.05;

/// From this many source files, a language that has none of them is not the project's.
const SIZEABLE: usize = 20;

/// What is left of a technology's prominence when the package being worked in does not use it.
const OUT_OF_FOCUS: f64 = 0.72;

type Sighted<'a> = BTreeMap<&'a str, Vec<Sighting<'a>>>;

pub fn weigh<'a>(
    sightings: Vec<Sighting<'a>>,
    census: &Census<'a>,
    packages: &BTreeSet<&str>,
    focus: &str,
    settings: &config::Scan,
    technologies: &'a Technologies,
) -> (Vec<Detection>, BTreeMap<String, Trace>) {
    let forced = settings.force.iter().filter_map(|forced| {
        let path = if forced.line.is_some() {
            REPOSITORY_FILE
        } else {
            "."
        };
        let rule = technologies.get(&forced.claim.technology)?;
        let sighting = Sighting::new(rule, EvidenceKind::Forced, path, forced.line, "scan.force");
        Some(Sighting {
            version: forced.claim.range.clone(),
            ..sighting
        })
    });
    let mut sighted = Sighted::new();
    for sighting in sightings
        .into_iter()
        .chain(census.sightings())
        .chain(forced)
    {
        sighted.entry(&sighting.rule.id).or_default().push(sighting);
    }
    let is_denied = |id: &str| settings.deny.iter().any(|denied| denied == id);
    let is_claimed = |id: &str, seen: &[Sighting<'_>]| {
        !is_denied(id)
            && believed(seen).next().is_some()
            && confidence(seen) >= settings.confidence_floor
    };
    let layout = Layout::new(packages, census, focus);
    let implied = sighted
        .iter()
        .filter(|(id, seen)| is_claimed(id, seen))
        .flat_map(|(_, seen)| imply(seen, technologies, &layout));
    for sighting in implied.collect::<Vec<_>>() {
        sighted.entry(&sighting.rule.id).or_default().push(sighting);
    }

    let (mut detections, mut traces) = (Vec::new(), BTreeMap::new());
    for (id, mut seen) in sighted {
        seen.iter_mut()
            .for_each(|sighting| doubt_if_sourceless(sighting, census));
        seen.sort_by_cached_key(|sighting| layout.order(sighting));
        if is_claimed(id, &seen) {
            detections.extend(
                technologies
                    .get(id)
                    .map(|rule| detect(rule, &seen, census, &layout)),
            );
        } else {
            traces.insert(id.to_owned(), trace(&seen, settings.confidence_floor));
        }
    }
    detections.sort_by(|a, b| {
        b.prominence
            .total_cmp(&a.prominence)
            .then_with(|| (a.category, &a.id).cmp(&(b.category, &b.id)))
    });

    for rule in detections
        .iter()
        .filter_map(|detection| technologies.get(&detection.id))
    {
        for id in rule
            .may_use
            .iter()
            .filter(|&id| detections.iter().all(|detection| detection.id != *id))
        {
            let reason = format!(
                "{} projects often use it, but nothing here shows it",
                rule.name
            );
            traces.entry(id.to_string()).or_insert(Trace {
                reason,
                evidence: Vec::new(),
                denied: false,
            });
        }
    }
    for id in &settings.deny {
        let evidence = traces
            .remove(id)
            .map(|trace| trace.evidence)
            .unwrap_or_default();
        traces.insert(
            id.clone(),
            Trace {
                reason: "`scan.deny` in the config rules it out".into(),
                evidence,
                denied: true,
            },
        );
    }
    (detections, traces)
}

/// A Gemfile that only installs fastlane does not make an app's language Ruby.
fn doubt_if_sourceless(sighting: &mut Sighting<'_>, census: &Census<'_>) {
    let rule = sighting.rule;
    let is_sourceless = rule.category == Category::Language
        && !rule.extensions.is_empty()
        && census.share(&rule.id).is_none();
    if is_sourceless && census.total >= SIZEABLE && sighting.evidence.kind != EvidenceKind::Forced {
        sighting
            .doubt
            .get_or_insert_with(|| "none of the product's source is written in it".to_owned());
    }
}

fn believed<'s, 'a>(seen: &'s [Sighting<'a>]) -> impl Iterator<Item = &'s Sighting<'a>> {
    seen.iter().filter(|sighting| sighting.doubt.is_none())
}

/// Kinds of evidence back each other up; more of one kind adds nothing, since it may all be copies.
fn confidence(seen: &[Sighting<'_>]) -> f64 {
    let kinds: BTreeSet<EvidenceKind> = believed(seen)
        .map(|sighting| sighting.evidence.kind)
        .collect();
    let doubt: f64 = kinds.iter().map(|&kind| 1.0 - strength(kind)).product();
    if kinds.contains(&EvidenceKind::Forced) {
        1.0
    } else {
        rounded(1.0 - doubt).min(0.99)
    }
}

fn strength(kind: EvidenceKind) -> f64 {
    match kind {
        EvidenceKind::Forced => 1.0,
        EvidenceKind::Dependency => 0.95,
        EvidenceKind::File | EvidenceKind::ConfigKey => 0.9,
        EvidenceKind::Import | EvidenceKind::Extension | EvidenceKind::Implied => 0.85,
        EvidenceKind::Shebang => 0.8,
        EvidenceKind::EnvKey | EvidenceKind::Hint => 0.4,
    }
}

/// What a claim brings with it, sighted once in each package that the claim rests on.
fn imply<'a>(
    seen: &[Sighting<'a>],
    technologies: &'a Technologies,
    layout: &Layout<'_>,
) -> Vec<Sighting<'a>> {
    let mut grounds: Vec<&Sighting<'_>> = believed(seen)
        .filter(|ground| !ground.rule.implies.is_empty())
        .collect();
    grounds.sort_by_cached_key(|ground| {
        (
            layout.package_of(&ground.evidence.path),
            layout.order(ground),
        )
    });
    grounds.dedup_by_key(|ground| layout.package_of(&ground.evidence.path));
    let mut implied = Vec::new();
    for Sighting {
        rule: cause,
        evidence,
        is_dev,
        ..
    } in grounds
    {
        for rule in technologies
            .implied_by(&cause.id)
            .into_iter()
            .filter_map(|id| technologies.get(id))
        {
            let sighting = Sighting::new(
                rule,
                EvidenceKind::Implied,
                &evidence.path,
                evidence.line,
                &cause.id,
            );
            implied.push(Sighting {
                is_dev: *is_dev,
                ..sighting
            });
        }
    }
    implied
}

/// `seen` is in order.
fn detect(
    rule: &Rule,
    seen: &[Sighting<'_>],
    census: &Census<'_>,
    layout: &Layout<'_>,
) -> Detection {
    let strong = || believed(seen).filter(|sighting| sighting.evidence.kind < EvidenceKind::EnvKey);
    let mut packages: BTreeSet<&str> = strong()
        .map(|sighting| layout.package_of(&sighting.evidence.path))
        .collect();
    packages.extend(
        layout
            .written_in
            .get(rule.id.as_str())
            .into_iter()
            .flatten(),
    );

    let is_language = rule.category == Category::Language;
    let has_source = is_language && !rule.extensions.is_empty();
    let share = match rule
        .may_use
        .iter()
        .filter_map(|language| census.share(language))
        .sum()
    {
        _ if has_source => {
            census
                .share(&rule.id)
                .unwrap_or(if census.total == 0 { 1.0 } else { 0.0 })
        }
        // A runtime is as prominent as the languages that run on it.
        hosted if is_language => layout.reach(&packages).min(hosted),
        _ => layout.reach(&packages),
    };
    let primary_from = match rule.inference {
        // Nearly every project has a few shell scripts.
        Inference::Never if has_source => {
            if census.total > 3 {
                0.5
            } else {
                1.1
            }
        }
        _ if is_language => PRIMARY_LANGUAGE,
        _ => PRIMARY_REACH,
    };
    let is_forced = strong().any(|sighting| sighting.evidence.kind == EvidenceKind::Forced);
    // Frameworks that compile away are often declared for development only; stores and platforms are not.
    let compiles_away = rule.category == Category::Framework
        && strong().any(|sighting| sighting.evidence.kind != EvidenceKind::Dependency);
    // A client library shows that a project talks to a platform, not that it runs there.
    let is_client = |sighting: &Sighting<'_>| {
        let Evidence { kind, path, .. } = &sighting.evidence;
        let is_package = matches!(kind, EvidenceKind::Dependency | EvidenceKind::Import)
            && !matches!(extension(path), Some("tf" | "yml" | "yaml"));
        rule.category == Category::Infrastructure && is_package
    };
    let is_shipped = has_source
        || compiles_away
        || strong().any(|sighting| !sighting.is_dev && !is_client(sighting));
    let in_focus = layout.focus.map(|focus| {
        packages
            .iter()
            .any(|package| is_within(package, focus) || (package.is_empty() && !has_source))
    });
    let is_at_hand = layout.focus.is_some_and(|focus| packages.contains(focus));
    let primary =
        rule.tier == Tier::Core && is_shipped && (share >= primary_from || is_forced || is_at_hand);
    let rank = match rule.tier {
        _ if primary && rule.category <= Category::Framework => 1.0,
        _ if primary && rule.category == Category::Infrastructure => 0.88,
        _ if primary => 0.93,
        Tier::Core | Tier::Library => 0.75,
        Tier::Tool => 0.6,
    };
    let spread = if is_at_hand {
        1.0
    } else {
        0.85 + 0.15 * share.sqrt()
    };
    let emphasis = match in_focus {
        Some(false) => OUT_OF_FOCUS,
        Some(true) if !is_at_hand => 0.8,
        _ => 1.0,
    };

    let mut versions: Vec<(String, String)> = Vec::new();
    for sighting in believed(seen)
        .filter(|sighting| !is_forced || sighting.evidence.kind == EvidenceKind::Forced)
    {
        let fresh = sighting
            .version
            .as_ref()
            .filter(|&range| versions.iter().all(|(known, _)| known != range));
        versions.extend(fresh.map(|range| (range.clone(), sighting.evidence.path.clone())));
    }
    Detection {
        id: rule.id.clone(),
        name: rule.name.clone(),
        category: rule.category,
        confidence: confidence(seen),
        primary,
        prominence: rounded(rank * spread * emphasis),
        version: versions.first().map(|(range, _)| range.clone()),
        packages: packages
            .iter()
            .map(|&package| if package.is_empty() { "." } else { package }.to_owned())
            .collect(),
        evidence: best_evidence(believed(seen)),
        versions_at_hand: versions
            .iter()
            .filter(|(_, file)| layout.focus.is_some_and(|focus| is_within(file, focus)))
            .count(),
        versions,
        tier: rule.tier,
    }
}

fn trace(seen: &[Sighting<'_>], floor: f64) -> Trace {
    let weak = || {
        format!(
            "its confidence of {:.2} is under the floor of {floor}",
            confidence(seen)
        )
    };
    let reason = seen
        .first()
        .and_then(|sighting| sighting.doubt.clone())
        .unwrap_or_else(weak);
    Trace {
        reason,
        evidence: best_evidence(seen.iter()),
        denied: false,
    }
}

/// One piece of each kind from each file.
fn best_evidence<'s>(seen: impl Iterator<Item = &'s Sighting<'s>>) -> Vec<Evidence> {
    let mut places = BTreeSet::new();
    let fresh = seen
        .map(|sighting| &sighting.evidence)
        .filter(|evidence| places.insert((evidence.kind, &evidence.path)));
    fresh.take(EVIDENCE_KEPT).cloned().collect()
}

/// The repository's packages, and how its source is spread over them.
struct Layout<'a> {
    packages: &'a BTreeSet<&'a str>,
    source_files: BTreeMap<&'a str, usize>,
    /// The packages that hold each language's files.
    written_in: BTreeMap<&'a str, BTreeSet<&'a str>>,
    /// The package being worked in, unless that is the root.
    focus: Option<&'a str>,
}

impl<'a> Layout<'a> {
    fn new(packages: &'a BTreeSet<&'a str>, census: &Census<'a>, focus: &str) -> Self {
        let mut layout = Self {
            packages,
            source_files: BTreeMap::new(),
            written_in: BTreeMap::new(),
            focus: None,
        };
        layout.focus = Some(layout.enclosing(focus)).filter(|package| !package.is_empty());
        let mut last = ("", "");
        for (language, file) in census.files() {
            if last.0 != parent(file) {
                last = (parent(file), layout.package_of(file));
            }
            *layout.source_files.entry(last.1).or_default() += 1;
            layout
                .written_in
                .entry(language)
                .or_default()
                .insert(last.1);
        }
        layout
    }

    fn package_of(&self, file: &str) -> &'a str {
        self.enclosing(parent(file))
    }

    fn enclosing(&self, folder: &str) -> &'a str {
        let mut above = std::iter::successors(Some(folder), |folder| {
            (!folder.is_empty()).then(|| parent(folder))
        });
        above
            .find_map(|folder| self.packages.get(folder).copied())
            .unwrap_or("")
    }

    /// The share of the source that lies in `packages`. What the root declares is for all of it.
    fn reach(&self, packages: &BTreeSet<&str>) -> f64 {
        let total: usize = self.source_files.values().sum();
        let reached: usize = packages
            .iter()
            .filter_map(|package| self.source_files.get(package))
            .sum();
        if total == 0 || packages.contains("") {
            1.0
        } else {
            reached as f64 / total as f64
        }
    }

    /// The evidence that a person would cite comes first: believed, at hand, strong, shipped, near the root.
    fn order(&self, sighting: &Sighting<'_>) -> impl Ord + use<> {
        let Evidence {
            kind, path, line, ..
        } = &sighting.evidence;
        let is_afar = self.focus.is_some_and(|focus| !is_within(path, focus));
        // A linter hook or a type package is a dependency too, but says less than the source itself.
        let is_source = sighting.rule.category == Category::Language && *kind == EvidenceKind::File;
        let is_namesake = sighting.version.is_some()
            || sighting
                .evidence
                .detail
                .eq_ignore_ascii_case(&sighting.rule.id);
        let standing = (
            sighting.doubt.is_some(),
            *kind != EvidenceKind::Forced,
            is_afar,
            *kind >= EvidenceKind::Implied,
        );
        (
            standing,
            !is_source,
            sighting.is_dev,
            *kind,
            !is_namesake,
            (depth(path), path.len()),
            path.clone(),
            *line,
        )
    }
}
