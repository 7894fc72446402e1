//! The paths by which the graph leads to a helper, which `why` and `wiki graph` show.

use super::Inputs;
use super::signal::{Signal, SignalKind};
use super::verdict::Verdict;
use crate::catalog::graph::{Edge, Node, Step};
use crate::scan::Detection;
use crate::support::number::rounded;

impl<'a> Verdict<'a> {
    /// The technology that the helper needs and `served` only stands for, if that is how it fits.
    pub(super) fn family_of(&self, served: &'a Detection) -> Option<&'a str> {
        let needs = &self.helper.needs;
        if needs.technologies().any(|id| id == served.id) {
            return None;
        }
        needs
            .technologies()
            .find(|id| served.stands_for.iter().any(|family| family == id))
    }

    /// The edges from one of the technologies that it serves to the helper.
    pub(super) fn path_from(&self, served: &'a Detection) -> Vec<Step<'a>> {
        let mut path = Vec::new();
        let mut from = Node::Technology(&served.id);
        if let Some(family) = self.family_of(served) {
            let to = Node::Technology(family);
            path.push(Step {
                from,
                to,
                edge: Edge::Family,
            });
            from = to;
        }
        path.push(Step {
            from,
            to: Node::Helper(self.slot),
            edge: Edge::Serves,
        });
        path
    }

    /// Adds a signal that came over the graph, unless it rounds to nothing. `phrase` goes before the
    /// name of the last node that it came through.
    pub(super) fn add_from_graph(
        &mut self,
        kind: SignalKind,
        value: f64,
        phrase: &str,
        path: Vec<Step<'a>>,
        inputs: Inputs<'_>,
    ) {
        let value = rounded(value);
        if value == 0.0 {
            return;
        }
        let Some(last) = path.last() else {
            return;
        };
        let mut names: Vec<String> = path.iter().map(|step| name_of(step.from, inputs)).collect();
        names.push(name_of(last.to, inputs));
        self.push_signal(Signal {
            kind,
            value,
            detail: format!("{phrase} {}", name_of(last.from, inputs)),
            path: names,
        });
        self.steps.extend(path);
    }
}

fn name_of(node: Node<'_>, inputs: Inputs<'_>) -> String {
    match node {
        Node::Helper(slot) => inputs.library.helpers[slot].id.to_string(),
        Node::Technology(id) => inputs.technologies.name(id).to_owned(),
        Node::Note(id) => id.to_owned(),
    }
}
