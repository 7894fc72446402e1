//! A score is a sum of signals, each a strength from 0 to 1 times its configured weight.
//!
//! Nothing is measured against the other candidates, so the best of a poor field still scores low.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::neighbourhood::{Edge, Neighbourhood};
use super::{Hit, Inputs, Outcome, Verdict, is_pinned};
use crate::helper::Kind;
use crate::support::number::rounded;
use crate::support::text;
use crate::technology::needs::{Basis, Breadth};

/// How much each caution on a page weighs against a helper.
const CAUTIONS: [(&str, f64); 6] = [
    ("runs-command-on-load", 0.6),
    ("declares-hooks", 0.5),
    ("links-outside-folder", 0.3),
    ("has-symlinks", 0.2),
    ("needs-plugin", 0.2),
    ("has-scripts", 0.1),
];

#[derive(Clone, Debug, Serialize)]
pub struct Signal {
    pub signal: &'static str,
    /// What it adds to the score.
    pub value: f64,
    pub detail: String,
}

const FEEDBACK: &str = "feedback";

impl Verdict<'_> {
    /// What is held against a floor. Feedback reorders helpers, and neither buries nor admits one.
    pub(super) fn merit(&self) -> f64 {
        rounded(
            self.signals
                .iter()
                .filter(|signal| signal.signal != FEEDBACK)
                .map(|signal| signal.value)
                .sum::<f64>()
                .clamp(0.0, 1.0),
        )
    }

    fn add(&mut self, signal: &'static str, value: f64, detail: impl FnOnce() -> String) {
        let value = rounded(value);
        if value != 0.0 {
            self.signals.push(Signal {
                signal,
                value,
                detail: detail(),
            });
            self.score = rounded(
                self.signals
                    .iter()
                    .map(|signal| signal.value)
                    .sum::<f64>()
                    .clamp(0.0, 1.0),
            );
        }
    }
}

/// The signals that rest on the helper and the profile alone.
pub fn add_own(verdict: &mut Verdict<'_>, inputs: Inputs<'_>) {
    if verdict.serves.is_empty() && !verdict.is_contender {
        let feedback_bias = inputs.config.weights.feedback * verdict.helper.track.feedback_bias;
        verdict.add(FEEDBACK, feedback_bias, || {
            "counts when it matches a task".to_owned()
        });
        return;
    }
    let (weights, helper) = (&inputs.config.weights, verdict.helper);
    let fields = &helper.page().fields;
    if is_pinned(helper) && verdict.is_contender {
        verdict.add("always_load", 1.0, || "pinned by its page".to_owned());
    }
    if let Some(lead) = verdict.serves.first().copied() {
        let breadth = match helper.needs.breadth {
            Breadth::Stack => 1.0,
            Breadth::Narrow => 0.8,
            Breadth::Task => 0.6,
        };
        let certainty = match helper.needs.basis {
            Basis::Page | Basis::Name => 1.0,
            Basis::Heading => 0.9,
            Basis::Description => 0.7,
        };
        let ids: Vec<&str> = verdict
            .serves
            .iter()
            .map(|served| served.id.as_str())
            .collect();
        verdict.add(
            "stack",
            weights.stack * lead.prominence * breadth * certainty,
            || ids.join(", "),
        );

        let tagged = helper.tags.iter().filter_map(|tag| {
            inputs
                .profile
                .technologies
                .iter()
                .find(|found| found.id == *tag || found.name.eq_ignore_ascii_case(tag))
        });
        let mut others: Vec<&str> = tagged
            .map(|found| found.id.as_str())
            .filter(|id| !ids.contains(id))
            .collect();
        others.sort_unstable();
        others.dedup();
        verdict.add(
            "tags",
            weights.tags * (others.len() as f64 / 2.0).min(1.0),
            || others.join(", "),
        );
    }
    if let Some(category) = fields
        .category
        .as_deref()
        .and_then(|category| category.split('/').next())
    {
        let mut primaries = inputs
            .profile
            .technologies
            .iter()
            .filter(|found| found.primary);
        if let Some(primary) = primaries.find(|found| text::label(&found.category) == category) {
            verdict.add("category", weights.category, || {
                format!("{category}, as {} is", primary.name)
            });
        }
    }
    let affinity = match helper.kind {
        Kind::Skill => 1.0,
        Kind::Mcp => 0.6,
        Kind::Agent => 0.3,
        Kind::Harness => 0.0,
    };
    verdict.add("type", weights.kind * affinity, || {
        text::label(&helper.kind)
    });
    verdict.add(
        "usage",
        weights.usage * fields.usage_score.unwrap_or(helper.track.usage),
        || {
            if fields.usage_score.is_some() {
                "usage_score on its page"
            } else {
                "used lately"
            }
            .to_owned()
        },
    );
    verdict.add(
        FEEDBACK,
        weights.feedback * helper.track.feedback_bias,
        || match helper.track.judgements {
            1 => "1 outcome or rating".to_owned(),
            many => format!("{many} outcomes and ratings"),
        },
    );
    verdict.add("quality", weights.quality * helper.quality(), || {
        match (fields.quality_score, fields.publisher) {
            (None, _) if !helper.findings().is_empty() => {
                format!("the gate found {}", text::series(helper.findings(), "and"))
            }
            (Some(_), _) => "quality_score on its page".to_owned(),
            (None, Some(publisher)) => format!("publisher: {}", text::label(&publisher)),
            (None, None) => "unrated".to_owned(),
        }
    });
    let cautions = CAUTIONS
        .iter()
        .filter(|(flag, _)| fields.flags.iter().flatten().any(|own| own == flag));
    let risk = cautions
        .clone()
        .map(|(_, weight)| weight)
        .sum::<f64>()
        .min(1.0);
    verdict.add("security", -weights.security * risk, || {
        text::series(cautions.map(|(flag, _)| flag), "and")
    });
}

pub fn add_task(verdict: &mut Verdict<'_>, hit: &Hit, inputs: Inputs<'_>) {
    if verdict.is_contender {
        verdict.add("task", inputs.config.weights.task * hit.score, || {
            hit.matched.join(", ")
        });
    }
}

/// The signals that one contender gets from the others. They reorder contenders, and never make one.
pub fn add_relational(verdicts: &mut [Verdict<'_>], graph: &Neighbourhood<'_>, inputs: Inputs<'_>) {
    let weights = &inputs.config.weights;
    let helpers: Vec<_> = verdicts.iter().map(|verdict| verdict.helper).collect();
    let contenders: Vec<usize> = (0..verdicts.len())
        .filter(|&index| verdicts[index].is_contender)
        .collect();
    let subcategory = |index: usize| {
        helpers[index]
            .page()
            .fields
            .category
            .as_deref()
            .filter(|category| category.contains('/'))
    };
    let source = |index: usize| helpers[index].page().fields.source_url.as_deref();
    // Sharing is a look-up, not an edge between every pair.
    let mut sharing: FxHashMap<&str, usize> = FxHashMap::default();
    contenders
        .iter()
        .flat_map(|&index| [subcategory(index), source(index)])
        .flatten()
        .for_each(|shared| *sharing.entry(shared).or_default() += 1);
    let shared = |value: Option<&'_ str>| {
        value
            .filter(|value| sharing.get(value).is_some_and(|&count| count > 1))
            .map(str::to_owned)
    };

    for &index in &contenders {
        let strongest = |strength: &dyn Fn(usize, Edge) -> Option<f64>| {
            let weighed = graph
                .around(index)
                .filter_map(|(other, edge)| Some((strength(other, edge)?, other)));
            weighed.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
        };
        // A companion that is already installed is the better reason.
        let companion = strongest(&|other, edge| {
            (edge == Edge::Companion).then(|| {
                if verdicts[other].outcome == Outcome::Load {
                    1.0
                } else {
                    0.6
                }
            })
        });
        let alike = strongest(&|_, edge| {
            if let Edge::Alike(likeness) = edge {
                Some(likeness)
            } else {
                None
            }
        });
        let verdict = &mut verdicts[index];
        if let Some((strength, other)) = companion {
            verdict.add("links", weights.links * strength, || {
                format!("goes with {}", helpers[other].id)
            });
        }
        if let Some((likeness, other)) = alike {
            verdict.add("similarity", weights.similarity * likeness, || {
                format!("like {}", helpers[other].id)
            });
        }
        if let Some(subcategory) = shared(subcategory(index)) {
            verdict.add("subcategory", weights.subcategory, || subcategory);
        }
        if let Some(source) = shared(source(index)) {
            verdict.add("source", weights.source, || source);
        }
    }
}
