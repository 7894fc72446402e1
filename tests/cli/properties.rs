//! What must hold for any library, checked on a few seeded ones.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::sandbox::Sandbox;

/// A skill's name and description.
fn skill() -> impl Strategy<Value = (String, String)> {
    (
        "(react|fastapi|pytest|django|tea)-[ab]",
        "((forms|routes|testing|brewing|caching) ){2,6}",
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4, max_shrink_iters: 8, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_updated_index_answers_as_a_rebuilt_one(rounds in vec(vec((skill(), any::<bool>()), 2..6), 3)) {
        let sandbox = Sandbox::demo();
        let search = || sandbox.json("search testing routes and forms --limit 50");
        for changes in rounds {
            for ((name, description), stays) in changes {
                sandbox.skill(&name, &description);
                if !stays {
                    std::fs::remove_dir_all(sandbox.path(&format!("~/.claude/skills/{name}"))).unwrap();
                }
            }
            search();
        }
        let updated = search();
        std::fs::remove_dir_all(sandbox.path("~/.cache")).unwrap();
        prop_assert_eq!(updated, search());
    }

    #[test]
    fn caps_hold_and_the_order_of_input_changes_nothing(skills in vec(skill(), 12), max in 1..6_usize, tokens in 10..200_u64) {
        let skills = std::collections::BTreeMap::from_iter(skills);
        let manifest = |is_reversed: bool| {
            let (sandbox, mut skills, mut needs) = (Sandbox::new(), Vec::from_iter(&skills), ["fastapi\n", "pytest\n", "redis\n"]);
            if is_reversed {
                skills.reverse();
                needs.reverse();
            }
            skills.into_iter().for_each(|(name, description)| _ = sandbox.skill(name, description));
            sandbox.write("requirements.txt", needs.concat()).write("app.py", "");
            let manifest = sandbox.config(&format!("load = {{ max = {max}, max_tokens = {tokens} }}\nsuggestions.max = {max}")).manifest();
            let entries = |list: &str| manifest[list].as_array().unwrap().iter().map(|entry| (entry["id"].clone(), entry["score"].clone(), entry["tokens"].as_u64())).collect();
            ["load", "unload", "suggestions", "withheld"].map::<_, Vec<_>>(entries)
        };
        let lists = manifest(false);
        prop_assert!(lists[0].len() <= max && lists[2].len() <= max && !lists[2].is_empty());
        prop_assert!(lists[0].iter().filter_map(|entry| entry.2).sum::<u64>() <= tokens);
        prop_assert_eq!(lists, manifest(true));
    }
}
