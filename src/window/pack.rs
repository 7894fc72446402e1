//! Fits system text, messages and skills into a budget.

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::support::error::Hinted;

/// What a chat format spends on a message besides its role and its content.
const FRAME: usize = 3;
/// The share of the room that skills may take before older messages have had theirs.
const SKILLS_SHARE: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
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
    pub tokens_before: usize,
    pub tokens_after: usize,
}

/// `skills` are best first. Whatever goes in goes in whole.
pub fn pack<'a>(
    budget: usize,
    system: &str,
    messages: &'a [Message],
    skills: &'a [Skill],
    count: impl Fn(&str) -> usize,
) -> Result<Packed<'a>> {
    let of_messages: Vec<usize> = messages
        .iter()
        .map(|message| FRAME + count(&message.role) + count(&message.content))
        .collect();
    let of_skills: Vec<usize> = skills.iter().map(|skill| count(&skill.content)).collect();
    let (of_system, mut first) = (count(system), messages.len().saturating_sub(1));
    let mut used = of_system + of_messages.last().unwrap_or(&0);
    ensure!(
        used <= budget,
        Hinted::new(
            format!(
                "the system text and the newest message take {used} tokens, over the budget of {budget}"
            ),
            "raise the budget, or shorten them"
        )
    );

    let mut is_in = vec![false; skills.len()];
    let mut add_skills = |used: &mut usize, limit: usize| {
        for (is_in, cost) in is_in.iter_mut().zip(&of_skills) {
            if !*is_in && *used + cost <= limit {
                (*is_in, *used) = (true, *used + cost);
            }
        }
    };
    let reserved = used + (budget - used) / SKILLS_SHARE;
    add_skills(&mut used, reserved);
    // A conversation with a hole in it misleads, so this stops at the first message that does not fit.
    while first > 0 && used + of_messages[first - 1] <= budget {
        first -= 1;
        used += of_messages[first];
    }
    add_skills(&mut used, budget);
    Ok(Packed {
        messages: &messages[first..],
        skills: skills
            .iter()
            .zip(is_in)
            .filter(|(_, is_in)| *is_in)
            .map(|(skill, _)| skill)
            .collect(),
        tokens_before: of_system + of_messages.iter().chain(&of_skills).sum::<usize>(),
        tokens_after: used,
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::window::tokens::count;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_budget_is_never_passed_and_no_room_is_wasted(
            budget in 0..400_usize, system in ".{0,40}", said in vec("[a-z 語\n]{0,90}", 0..8), known in vec("[a-z ]{0,200}", 0..4),
        ) {
            let messages: Vec<_> = said.into_iter().map(|content| Message { role: "user".into(), content }).collect();
            let skills: Vec<_> = known.into_iter().map(|content| Skill { slug: String::new(), name: String::new(), content }).collect();
            let cost = |message: &Message| FRAME + 1 + count(&message.content);
            let least = count(&system) + messages.last().map_or(0, cost);
            let Ok(packed) = pack(budget, &system, &messages, &skills, count) else {
                prop_assert!(least > budget);
                return Ok(());
            };
            let used = count(&system) + packed.messages.iter().map(cost).sum::<usize>() + packed.skills.iter().map(|skill| count(&skill.content)).sum::<usize>();
            prop_assert!(used <= budget && used == packed.tokens_after);
            prop_assert_eq!(packed.messages.is_empty(), messages.is_empty());
            let next = messages[..messages.len() - packed.messages.len()].last();
            prop_assert!(next.is_none_or(|next| used + cost(next) > budget));
        }
    }
}
