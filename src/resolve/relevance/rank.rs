//! Orders the helpers that match a task, and says whether each matches well enough to act on.

use super::clues::Clues;
use super::hit::Hit;
use super::lookup::HelperLookup;
use super::matches::{Matches, Tally};
use super::rivals::Rivals;
use super::stance::Stance;
use super::tuning;
use crate::catalog::index::terms;
use crate::catalog::slot::{Slot, with_slots};
use crate::support::number::rounded;

/// A helper that matches, while its place is being worked out.
struct Ranked {
    slot: Slot,
    /// What it is ordered by, in the index's own units.
    standing: f32,
    stance: Stance,
    stack_factor: f32,
    clues: Clues,
    score: f64,
    is_strong: bool,
}

/// Gives at most `limit` hits, the best first. From `min_score` a hit is strong.
pub fn rank(
    matches: &Matches<'_>,
    helpers: &impl HelperLookup,
    min_score: f64,
    limit: usize,
) -> Vec<Hit> {
    let mut ranking = worth_ranking(matches, helpers);
    let rivals = Rivals::new(matches, helpers);
    for ranked in ranking.iter_mut().take(tuning::EXAMINED) {
        ranked.examine(matches, helpers, rivals);
    }
    sort(&mut ranking);
    add_agreement(&mut ranking, helpers, crowding(matches));
    for ranked in ranking.iter_mut().take(tuning::EXAMINED) {
        ranked.weigh(matches, helpers, min_score, rivals);
    }
    sort(&mut ranking);

    let index = matches.index;
    let mut hits: Vec<Hit> = Vec::new();
    for ranked in ranking {
        if hits.len() == limit {
            break;
        }
        let fingerprint = index.fingerprint(ranked.slot);
        let is_copy = |hit: &Hit| index.fingerprint(hit.slot).is_copy_of(fingerprint);
        if hits.len() < tuning::EXAMINED && hits.iter().any(is_copy) {
            continue;
        }
        let mut hit = ranked.into_hit(matches, rivals);
        // The stack has a say in the order and none in the score, so a score could otherwise rise
        // down the list.
        hit.score = hit.score.min(hits.last().map_or(1.0, |last| last.score));
        hits.push(hit);
    }
    hits
}

impl Ranked {
    /// Works out its clues, and lets the phrases and the name count in the order.
    fn examine(&mut self, matches: &Matches<'_>, helpers: &impl HelperLookup, rivals: Rivals) {
        let tally = &matches.tallies[self.slot];
        self.clues = Clues::of(helpers.name(self.slot), tally, matches, rivals);
        let change = tuning::CROWDED_NAME_BONUS - tuning::NAME_BONUS;
        let name_bonus = tuning::NAME_BONUS + change * crowding(matches);
        let bonus = tuning::PHRASE_BONUS * self.clues.phrases + name_bonus * self.clues.name;
        self.standing += bonus * matches.unit() * self.stack_factor;
    }

    /// Works out its score, and whether that makes it strong.
    fn weigh(
        &mut self,
        matches: &Matches<'_>,
        helpers: &impl HelperLookup,
        min_score: f64,
        rivals: Rivals,
    ) {
        let tally = &matches.tallies[self.slot];
        self.score = rounded(self.clues.score());
        let is_short = matches.task.telling_terms().count() <= tuning::LONGEST_TRIGGERED_TASK;
        if tally.is_triggered && is_short && tally.disclaimed == 0 && tally.score >= rivals.sure_bar
        {
            self.score = self.score.max(tuning::TRIGGERED_SCORE);
        }
        let is_about_task = !tally.prominent_terms.is_empty()
            || tally.is_triggered
            || tally.cosine >= Some(tuning::RELATED_COSINE);
        self.is_strong = self.score >= min_score && is_about_task && self.stance != Stance::Foreign;
        // Feedback reorders the strong matches. It neither makes one nor unmakes one.
        if self.is_strong {
            self.standing *= 1.0 + helpers.feedback_bias(self.slot) as f32;
        }
    }

    fn into_hit(self, matches: &Matches<'_>, rivals: Rivals) -> Hit {
        let tally = &matches.tallies[self.slot];
        let matched = matches
            .terms_in(tally.prominent_terms)
            .chain(matches.terms_in(tally.other_terms()));
        Hit {
            slot: self.slot,
            score: self.score,
            clues: self.clues,
            is_strong: self.is_strong,
            is_sure: self.is_strong && tally.score >= rivals.sure_bar,
            is_plausible: self.is_strong || tally.score >= rivals.candidate_bar,
            is_near: is_near(tally, matches),
            matched: matched.map(|term| term.word.to_owned()).collect(),
            stance: self.stance,
            subject: tally.prominent_terms,
        }
    }
}

/// Small talk is short, and shares little with any helper. A longer task may be a paraphrase, which
/// shares as little with the right one.
fn is_near(tally: &Tally, matches: &Matches<'_>) -> bool {
    tally.score >= tuning::NEAR_SCORE * matches.rarest_weight()
        || matches.task.telling_terms().count() > tuning::LONGEST_SMALL_TALK
}

/// The helpers that match well enough to be looked at and are not ruled out, the best first.
fn worth_ranking(matches: &Matches<'_>, helpers: &impl HelperLookup) -> Vec<Ranked> {
    let best = matches
        .tallies
        .iter()
        .map(|tally| tally.score)
        .fold(0.0, f32::max);
    let crowding = crowding(matches);
    let mut ranking = Vec::new();
    for (slot, tally) in with_slots(&matches.tallies) {
        if tally.score <= best * tuning::CONSIDERED_SHARE {
            continue;
        }
        let stance = helpers.stance(slot, matches.task);
        if let Some(stack_factor) = stack_factor(tally, &stance, matches, crowding) {
            ranking.push(Ranked {
                slot,
                standing: tally.score * stack_factor,
                stance,
                stack_factor,
                clues: Clues::default(),
                score: 0.0,
                is_strong: false,
            });
        }
    }
    sort(&mut ranking);
    ranking
}

/// From 0 to 1, as the index grows. Among thousands, dozens of helpers share a subject, and the
/// best words among them are chance. In a library that someone chose, the words are seldom wrong.
fn crowding(matches: &Matches<'_>) -> f32 {
    let growth = matches.index.size() as f32 / tuning::SMALL_INDEX;
    let full_growth = tuning::CROWDED_INDEX / tuning::SMALL_INDEX;
    (growth.ln() / full_growth.ln()).clamp(0.0, 1.0)
}

/// How far the stack raises or lowers a helper. None if it is ruled out.
fn stack_factor(
    tally: &Tally,
    stance: &Stance,
    matches: &Matches<'_>,
    crowding: f32,
) -> Option<f32> {
    let lift = match stance {
        Stance::Excluded | Stance::Unusable => return None,
        Stance::Foreign => return Some(tuning::FOREIGN_FACTOR),
        Stance::Named if matches.has_stack => return Some(tuning::NAMED_FACTOR),
        Stance::Named => return Some(tuning::NAMED_FACTOR_WITHOUT_STACK),
        // The stack lifts only a helper that is about the task.
        Stance::Fits(_) | Stance::Adoptable | Stance::Neutral
            if tally.prominent_terms.is_empty() =>
        {
            return Some(1.0);
        }
        Stance::Fits(_) => tuning::FITS_LIFT,
        Stance::Adoptable => tuning::ADOPTABLE_LIFT,
        Stance::Neutral => 0.0,
        Stance::Unproven => tuning::UNPROVEN_LIFT,
    };
    let share = crowding.max(tuning::LEAST_LIFT_SHARE);
    Some(1.0 + share * (lift + tally.affinity_lift()))
}

/// The strong matches come first.
fn sort(ranking: &mut [Ranked]) {
    ranking.sort_by(|a, b| {
        b.is_strong
            .cmp(&a.is_strong)
            .then(b.standing.total_cmp(&a.standing))
            .then(a.slot.cmp(&b.slot))
    });
}

/// Lets the best helpers with like names raise each other. Where several agree, the task is
/// about that, and a stray match on a rare word is not.
fn add_agreement(ranking: &mut [Ranked], helpers: &impl HelperLookup, crowding: f32) {
    let size = ranking.len().min(tuning::PANEL_SIZE);
    let panel = &mut ranking[..size];
    let names: Vec<Vec<String>> = panel
        .iter()
        .map(|member| terms::of_text(helpers.name(member.slot)))
        .collect();
    let scores: Vec<f32> = panel.iter().map(|member| member.standing).collect();
    for (place, member) in panel.iter_mut().enumerate() {
        let name = &names[place];
        let mut support = 0.0;
        for other in (0..size).filter(|&other| other != place) {
            let shared = name
                .iter()
                .filter(|term| names[other].contains(term))
                .count();
            let length = ((name.len() * names[other].len()).max(1) as f32).sqrt();
            support += scores[other] * shared as f32 / length;
        }
        member.standing +=
            crowding * tuning::AGREEMENT_WEIGHT * support / tuning::PANEL_SIZE as f32;
    }
    sort(panel);
}
