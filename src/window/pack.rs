//! Chooses the messages and skills that fit into a budget.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::tokens::count;
use crate::support::error::Hinted;

/// The tokens that a chat format spends on a message besides its role and its content.
const MESSAGE_OVERHEAD: usize = 3;

/// Skills may take one part in this many of the free room before older messages have had theirs.
const SKILL_ROOM_DIVISOR: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Message {
    pub role: String,
    pub content: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Skill {
    pub slug: String,
    pub name: String,
    pub content: String,
}

pub struct Packed<'a> {
    /// The newest ones, in their order.
    pub messages: &'a [Message],
    pub skills: Vec<&'a Skill>,
    pub dropped_skills: Vec<&'a Skill>,
    pub tokens_before: usize,
    pub tokens_after: usize,
}

struct Candidate<'a> {
    skill: &'a Skill,
    tokens: usize,
    is_packed: bool,
}

/// Packs the system text and the newest message, then some skills, then older messages, and then
/// any other skills that still fit. `skills` are the best first. Whatever goes in goes in whole.
pub fn pack<'a>(
    budget: usize,
    system: &str,
    messages: &'a [Message],
    skills: &'a [Skill],
) -> Result<Packed<'a>> {
    let system_tokens = count(system);
    let message_tokens: Vec<usize> = messages.iter().map(Message::tokens).collect();
    let mut candidates: Vec<Candidate<'_>> = skills.iter().map(Candidate::new).collect();

    let mut used = system_tokens + message_tokens.last().unwrap_or(&0);
    ensure!(
        used <= budget,
        Hinted::new(
            format!(
                "the system text and the newest message take {used} tokens, over the budget of \
                 {budget}"
            ),
            "raise the budget, or shorten them"
        )
    );
    used += add_skills(&mut candidates, (budget - used) / SKILL_ROOM_DIVISOR);
    // A conversation with a hole in it misleads, so the first message that does not fit ends it.
    let mut oldest_kept = messages.len().saturating_sub(1);
    while oldest_kept > 0 && used + message_tokens[oldest_kept - 1] <= budget {
        oldest_kept -= 1;
        used += message_tokens[oldest_kept];
    }
    used += add_skills(&mut candidates, budget - used);

    let mut packed = Packed {
        messages: &messages[oldest_kept..],
        skills: Vec::new(),
        dropped_skills: Vec::new(),
        tokens_before: system_tokens + message_tokens.iter().sum::<usize>(),
        tokens_after: used,
    };
    for candidate in candidates {
        packed.tokens_before += candidate.tokens;
        if candidate.is_packed {
            packed.skills.push(candidate.skill);
        } else {
            packed.dropped_skills.push(candidate.skill);
        }
    }
    Ok(packed)
}

/// Packs each further skill that fits in `room`, and returns the tokens that they take.
fn add_skills(candidates: &mut [Candidate<'_>], room: usize) -> usize {
    let mut added = 0;
    for candidate in candidates {
        if !candidate.is_packed && added + candidate.tokens <= room {
            candidate.is_packed = true;
            added += candidate.tokens;
        }
    }
    added
}

impl Message {
    fn tokens(&self) -> usize {
        MESSAGE_OVERHEAD + count(&self.role) + count(&self.content)
    }
}

impl<'a> Candidate<'a> {
    fn new(skill: &'a Skill) -> Self {
        Self {
            skill,
            tokens: count(&skill.content),
            is_packed: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn user_message(content: String) -> Message {
        Message {
            role: "user".into(),
            content,
        }
    }

    fn skill(content: String) -> Skill {
        Skill {
            slug: String::new(),
            name: String::new(),
            content,
        }
    }

    /// The role, `user`, is one token.
    fn cost(message: &Message) -> usize {
        MESSAGE_OVERHEAD + 1 + count(&message.content)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_budget_is_never_passed_and_no_room_is_wasted(
            budget in 0..400_usize,
            system in ".{0,40}",
            messages in vec("[a-z 語\n]{0,90}".prop_map(user_message), 0..8),
            skills in vec("[a-z ]{0,200}".prop_map(skill), 0..4),
        ) {
            let Ok(packed) = pack(budget, &system, &messages, &skills) else {
                let least = count(&system) + messages.last().map_or(0, cost);
                prop_assert!(least > budget);
                return Ok(());
            };
            let used = count(&system)
                + packed.messages.iter().map(cost).sum::<usize>()
                + packed.skills.iter().map(|skill| count(&skill.content)).sum::<usize>();
            prop_assert!(used <= budget && used == packed.tokens_after);
            prop_assert_eq!(packed.messages.is_empty(), messages.is_empty());
            let newest_dropped = messages[..messages.len() - packed.messages.len()].last();
            prop_assert!(newest_dropped.is_none_or(|message| used + cost(message) > budget));
        }
    }
}
