//! Parts of the catalog's graph, to be drawn.

use anyhow::{Result, bail};

use super::picture::{Graph, Node};
use crate::catalog::library::Helper;
use crate::catalog::wiki::{self, Layer, Link, LinkKind};
use crate::catalog::{self, Wikis};
use crate::context::Context;
use crate::resolve::{self, Inputs, Outcome, Verdict};
use crate::scan::Profile;
use crate::search;
use crate::support::text;

/// A picture of more is no longer read.
const MAX_NEIGHBOURS: usize = 40;

/// The cosine from which an embedding model joins two helpers.
const SIMILAR: f32 = 0.55;

fn of_helper(verdict: &Verdict<'_>) -> Node {
    let signals = verdict
        .signals
        .iter()
        .map(|signal| format!("{:+.2} {}: {}", signal.value, signal.signal, signal.detail));
    let details = [verdict.reason.clone(), verdict.helper.description.clone()]
        .into_iter()
        .chain(signals)
        .filter(|line| !line.is_empty());
    Node {
        id: verdict.helper.id.to_string(),
        label: verdict.helper.id.to_string(),
        kind: text::label(&verdict.outcome),
        details: details.collect(),
    }
}

fn of_technology(id: &str, name: &str, profile: &Profile) -> Node {
    let evidence = profile
        .get(id)
        .into_iter()
        .flat_map(|found| &found.evidence)
        .map(|piece| format!("{piece}: {}", piece.detail));
    let details = evidence
        .chain(
            profile
                .get(id)
                .is_none()
                .then(|| "Not used in this repository".to_owned()),
        )
        .collect();
    Node {
        id: format!("technology/{id}"),
        label: name.to_owned(),
        kind: "technology".to_owned(),
        details,
    }
}

/// From the technologies to the helpers that are loaded or suggested for them.
pub fn of_manifest(verdicts: &[Verdict<'_>], profile: &Profile) -> Graph {
    let mut graph = Graph::default();
    profile
        .technologies
        .iter()
        .filter(|found| found.primary)
        .for_each(|found| _ = graph.add(of_technology(&found.id, &found.name, profile)));
    for verdict in verdicts
        .iter()
        .filter(|verdict| matches!(verdict.outcome, Outcome::Load | Outcome::Suggested))
        .take(MAX_NEIGHBOURS)
    {
        let helper = graph.add(of_helper(verdict));
        for served in &verdict.serves {
            let technology = graph.add(of_technology(&served.id, &served.name, profile));
            graph.join(
                &technology,
                &helper,
                if verdict.outcome == Outcome::Load {
                    "loads"
                } else {
                    "suggests"
                },
            );
        }
    }
    graph
}

fn links_of(links: &[Link], conflicts: Option<&Vec<String>>) -> Vec<(Vec<String>, &'static str)> {
    let linked = links.iter().map(|link| {
        (
            &link.target,
            if link.kind == LinkKind::Alternative {
                "alternative"
            } else {
                "goes with"
            },
        )
    });
    linked
        .chain(
            conflicts
                .into_iter()
                .flatten()
                .map(|target| (target, "conflicts")),
        )
        .map(|(target, kind)| (wiki::targets(target), kind))
        .collect()
}

/// What lies next to a helper, a note or a technology; with no name, this repository's manifest.
pub fn graph(context: &Context, name: Option<&str>) -> Result<Graph> {
    let (mut survey, technologies) = (catalog::survey(context), &context.settings.technologies);
    let Some(name) = name else {
        return Ok(of_manifest(
            &resolve::decide(Inputs::new(&context.settings, &survey), &[]),
            &survey.profile,
        ));
    };
    survey.admit_named(name);
    let meant = survey.library.matching(name);
    let linked: Vec<Link> = meant
        .iter()
        .flat_map(|&slot| survey.library.helpers[slot].page().links.clone())
        .collect();
    linked
        .iter()
        .take(MAX_NEIGHBOURS)
        .for_each(|link| survey.admit_named(&link.target));

    let gist = meant.first().map(|&slot| {
        format!(
            "{}: {}",
            survey.library.helpers[slot].name, survey.library.helpers[slot].description
        )
    });
    let mut alike: Vec<(usize, f32)> = gist
        .map(|gist| search::cosines(context, &mut survey, &gist))
        .unwrap_or_default()
        .into_iter()
        .enumerate()
        .collect();
    alike.retain(|(slot, cosine)| *cosine >= SIMILAR && !meant.contains(slot));
    alike.sort_by(|a, b| b.1.total_cmp(&a.1));

    // Every node that could be drawn, with the ids that it answers to and its links.
    let verdicts = resolve::decide(Inputs::new(&context.settings, &survey), &[]);
    let notes = Wikis::open(context)
        .loose_pages()
        .into_iter()
        .filter(|page| page.kind.is_none() && page.layer != Layer::Imported);
    let note = |page: wiki::Page| {
        (
            Node {
                id: page.id.clone(),
                label: page.id.clone(),
                kind: "note".to_owned(),
                details: vec![page.path],
            },
            page.id,
            links_of(&page.links, None),
        )
    };
    let helper = |verdict: &Verdict<'_>| {
        let page = verdict.helper.page();
        (
            of_helper(verdict),
            page.id.clone(),
            links_of(&page.links, page.fields.conflicts.as_ref()),
        )
    };
    let all: Vec<_> = verdicts.iter().map(helper).chain(notes.map(note)).collect();
    let find = |ids: &[String]| {
        all.iter()
            .position(|(node, page, _)| ids.contains(&node.id) || ids.contains(page))
    };
    let centres: Vec<usize> = if meant.is_empty() {
        Vec::from_iter(find(&wiki::targets(name)))
    } else {
        meant
    };
    let rule = technologies
        .find(name.trim_start_matches("technology/"))
        .filter(|_| !name.contains('/') || name.starts_with("technology/"));
    if centres.is_empty() && rule.is_none() {
        bail!(
            "{}",
            survey
                .library
                .unknown(name, technologies.all().iter().map(|rule| rule.id.as_str()))
        );
    }

    let mut graph = Graph::default();
    let require = |graph: &mut Graph, slot: usize, id: &str| {
        let (helper, technology) = (
            graph.add(all[slot].0.clone()),
            graph.add(of_technology(id, technologies.name(id), &survey.profile)),
        );
        graph.join(&helper, &technology, "requires");
    };
    for &centre in &centres {
        graph.add(all[centre].0.clone());
        verdicts
            .get(centre)
            .into_iter()
            .flat_map(|verdict| verdict.helper.needs.technologies())
            .for_each(|id| require(&mut graph, centre, id));
        let outgoing = all[centre]
            .2
            .iter()
            .filter_map(|(ids, kind)| Some((centre, find(ids)?, *kind)));
        let similar = alike
            .iter()
            .take(5)
            .filter(|_| centre == centres[0])
            .map(|(slot, _)| (centre, *slot, "similar"));
        let is_centre =
            |ids: &[String]| ids.contains(&all[centre].0.id) || ids.contains(&all[centre].1);
        let incoming = all.iter().enumerate().flat_map(|(slot, (.., links))| {
            links
                .iter()
                .filter(|(ids, _)| is_centre(ids))
                .map(move |(_, kind)| (slot, centre, *kind))
        });
        for (from, to, kind) in similar.chain(outgoing).chain(incoming).take(MAX_NEIGHBOURS) {
            let [from, to] = [from, to].map(|slot| graph.add(all[slot].0.clone()));
            graph.join(&from, &to, kind);
        }
    }
    if let Some(rule) = rule {
        graph.add(of_technology(&rule.id, &rule.name, &survey.profile));
        let needs_it = |helper: &Helper| helper.needs.technologies().any(|id| id == rule.id);
        (0..verdicts.len())
            .filter(|&slot| needs_it(verdicts[slot].helper))
            .take(MAX_NEIGHBOURS)
            .for_each(|slot| require(&mut graph, slot, &rule.id));
    }
    Ok(graph)
}
