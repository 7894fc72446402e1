//! Chooses the part of the catalog's graph that is drawn.

use anyhow::{Result, bail};

use super::picture::Picture;
use crate::catalog::graph::{self, Edge, Graph, Node};
use crate::catalog::library::Library;
use crate::catalog::slot::{Slot, with_slots};
use crate::catalog::wiki::{self, Page};
use crate::catalog::{self, Survey, Wikis};
use crate::context::Context;
use crate::resolve::{self, Inputs, Verdict};
use crate::search;
use crate::technology::{Rule, Technologies};

/// A picture with more neighbours is too crowded to read.
const MAX_NEIGHBOURS: usize = 40;
/// The cosine from which an embedding model joins two helpers.
const SIMILAR_FROM: f32 = 0.55;
const MAX_SIMILAR: usize = 5;

/// What lies next to a helper, a note or a technology; with no name, this repository's manifest.
pub fn graph(context: &Context, name: Option<&str>) -> Result<Picture> {
    let survey = catalog::survey(context);
    match name {
        Some(name) => around(context, survey, name),
        None => {
            let inputs = Inputs::new(&context.settings, &survey);
            Ok(of_manifest(&resolve::decide(inputs, &[]), inputs))
        }
    }
}

/// The primary technologies and the chosen helpers, with the edges by which the decision
/// reached them.
pub fn of_manifest(verdicts: &[Verdict<'_>], inputs: Inputs<'_>) -> Picture {
    let decided = resolve::contender_graph(verdicts);
    let mut drawn = Graph::default();
    for id in inputs.profile.primaries() {
        drawn.add(Node::Technology(id));
    }
    let chosen = verdicts
        .iter()
        .filter(|verdict| verdict.outcome.is_chosen());
    for verdict in chosen.take(MAX_NEIGHBOURS) {
        let helper = Node::Helper(verdict.slot);
        drawn.add(helper);
        for (technology, edge) in decided.neighbours(helper) {
            if edge == Edge::Serves {
                drawn.connect(technology, helper, edge);
            }
        }
        for step in &verdict.steps {
            drawn.connect(step.from, step.to, step.edge);
        }
    }
    Picture::new(&drawn, verdicts, &[], inputs)
}

/// Everything that `name` may mean, each with its neighbours.
fn around(context: &Context, mut survey: Survey, name: &str) -> Result<Picture> {
    survey.admit_named(name);
    let slots = survey.library.matching(name);
    admit_linked(&mut survey, &slots);
    let library = &survey.library;
    let notes = Wikis::open(context).notes();
    let pages = linkable_pages(library, &notes);

    let technologies = &context.settings.technologies;
    let rule = technology_named(name, technologies);
    let mut centres: Vec<&Linkable<'_>> = slots.iter().map(|&slot| &pages[slot]).collect();
    if centres.is_empty() {
        centres.extend(find(&pages, &wiki::targets(name)));
    }
    if centres.is_empty() && rule.is_none() {
        let ids = technologies.all().iter().map(|rule| rule.id.as_str());
        bail!(library.unknown(name, ids));
    }

    let mut drawn = Graph::default();
    // Only the first centre gets `similar` edges, since each asks the model once.
    let mut similar = similar_helpers(context, library, &slots);
    for centre in centres {
        drawn.add(centre.node);
        if let Node::Helper(slot) = centre.node {
            for id in library.helpers[slot].needs.technologies() {
                drawn.connect(centre.node, Node::Technology(id), Edge::Requires);
            }
        }
        let mut edges = std::mem::take(&mut similar);
        edges.extend(links_of(centre, &pages));
        for (from, to, edge) in edges.into_iter().take(MAX_NEIGHBOURS) {
            drawn.connect(from, to, edge);
        }
    }
    if let Some(rule) = rule {
        add_dependants(&mut drawn, rule, library);
    }
    let inputs = Inputs::new(&context.settings, &survey);
    Ok(Picture::new(
        &drawn,
        &resolve::decide(inputs, &[]),
        &notes,
        inputs,
    ))
}

/// Adds to the library the imported helpers that the pages of these helpers link to.
fn admit_linked(survey: &mut Survey, slots: &[Slot]) {
    let links = slots
        .iter()
        .flat_map(|&slot| &survey.library.helpers[slot].page().links);
    let targets: Vec<String> = links
        .take(MAX_NEIGHBOURS)
        .map(|link| link.target.clone())
        .collect();
    for target in targets {
        survey.admit_named(&target);
    }
}

/// The technology that `fastapi` or `technology/fastapi` names.
fn technology_named<'a>(name: &str, technologies: &'a Technologies) -> Option<&'a Rule> {
    match name.strip_prefix("technology/") {
        Some(name) => technologies.find(name),
        None if name.contains('/') => None,
        None => technologies.find(name),
    }
}

/// Adds a technology and the helpers that need it.
fn add_dependants<'a>(graph: &mut Graph<'a>, rule: &'a Rule, library: &Library) {
    let technology = Node::Technology(&rule.id);
    graph.add(technology);
    let dependants = with_slots(&library.helpers)
        .filter(|(_, helper)| helper.needs.technologies().any(|id| id == rule.id));
    for (slot, _) in dependants.take(MAX_NEIGHBOURS) {
        graph.connect(Node::Helper(slot), technology, Edge::Requires);
    }
}

type DirectedEdge<'a> = (Node<'a>, Node<'a>, Edge);

/// Edges from the first of `slots` to the other helpers that the embedding model finds most like
/// it.
fn similar_helpers<'a>(
    context: &Context,
    library: &Library,
    slots: &[Slot],
) -> Vec<DirectedEdge<'a>> {
    let Some(&first) = slots.first() else {
        return Vec::new();
    };
    let helper = &library.helpers[first];
    let cosines = search::cosines(
        context,
        library,
        &format!("{}: {}", helper.name, helper.description),
    );
    let mut similar: Vec<(Slot, f32)> = with_slots(&cosines)
        .filter_map(|(slot, &cosine)| Some((slot, cosine?)))
        .collect();
    similar.retain(|(slot, cosine)| *cosine >= SIMILAR_FROM && !slots.contains(slot));
    similar.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut edges = Vec::new();
    for (slot, cosine) in similar.into_iter().take(MAX_SIMILAR) {
        edges.push((
            Node::Helper(first),
            Node::Helper(slot),
            Edge::Similar(f64::from(cosine)),
        ));
    }
    edges
}

/// A helper or a note, as something that links and can be linked to.
struct Linkable<'a> {
    node: Node<'a>,
    /// The ids that it answers to: its own and its page's.
    ids: [&'a str; 2],
    /// Its links, each with the ids that the target may mean.
    links: Vec<(Vec<String>, Edge)>,
}

impl Linkable<'_> {
    fn is_among(&self, ids: &[String]) -> bool {
        ids.iter().any(|id| self.ids.contains(&id.as_str()))
    }
}

/// The library's helpers in their order, and then the notes.
fn linkable_pages<'a>(library: &'a Library, notes: &'a [Page]) -> Vec<Linkable<'a>> {
    let mut pages = Vec::new();
    for (slot, helper) in with_slots(&library.helpers) {
        let page = helper.page();
        let edges = graph::declared_edges(&page.links, &page.fields);
        pages.push(Linkable {
            node: Node::Helper(slot),
            ids: [&helper.id, &page.id],
            links: with_targets(edges),
        });
    }
    for note in notes {
        let edges = graph::declared_edges(&note.links, &note.fields);
        pages.push(Linkable {
            node: Node::Note(&note.id),
            ids: [&note.id, &note.id],
            links: with_targets(edges),
        });
    }
    pages
}

fn with_targets(edges: Vec<(&str, Edge)>) -> Vec<(Vec<String>, Edge)> {
    edges
        .into_iter()
        .map(|(written, edge)| (wiki::targets(written), edge))
        .collect()
}

fn find<'p, 'a>(pages: &'p [Linkable<'a>], ids: &[String]) -> Option<&'p Linkable<'a>> {
    pages.iter().find(|page| page.is_among(ids))
}

/// The links from `centre`, and then the links to it.
fn links_of<'a>(centre: &Linkable<'a>, pages: &[Linkable<'a>]) -> Vec<DirectedEdge<'a>> {
    let mut edges = Vec::new();
    for (ids, edge) in &centre.links {
        if let Some(target) = find(pages, ids) {
            edges.push((centre.node, target.node, *edge));
        }
    }
    for page in pages {
        for (ids, edge) in &page.links {
            if centre.is_among(ids) {
                edges.push((page.node, centre.node, *edge));
            }
        }
    }
    edges
}
