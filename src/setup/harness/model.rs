//! Tells from a model's name where it runs.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use globset::{Glob, GlobSet, GlobSetBuilder};
use serde::Deserialize;

use crate::support::text;

const SOURCE: &str = include_str!("../../../catalog/models.toml");

/// A test fails if the table does not parse.
static MODELS: LazyLock<Models> = LazyLock::new(|| toml::from_str(SOURCE).unwrap_or_default());

/// `catalog/models.toml`, which explains each key.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Models {
    runtimes: Vec<String>,
    local: Patterns,
    open_weight_providers: Vec<String>,
    gateways: Vec<String>,
    providers: BTreeMap<String, Patterns>,
}

#[derive(Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
struct Patterns(GlobSet);

impl TryFrom<Vec<String>> for Patterns {
    type Error = globset::Error;

    fn try_from(patterns: Vec<String>) -> Result<Self, Self::Error> {
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            set.add(Glob::new(pattern)?);
        }
        set.build().map(Self)
    }
}

impl Patterns {
    fn matches(&self, name: &str) -> bool {
        self.0.is_match(name)
    }
}

/// Where a model runs.
#[derive(Debug, PartialEq)]
pub struct Model {
    /// The provider or the runtime, if the name shows one.
    pub provider: Option<String>,
    pub is_local: bool,
}

impl Model {
    pub fn from_name(name: &str) -> Self {
        let name = name.trim().to_lowercase();
        let has_open_weights = MODELS.local.matches(&name);
        if let Some(provider) = MODELS.prefix_of(&name) {
            let is_local = MODELS.runtimes.contains(&provider);
            // Before a model with open weights, any other prefix is taken for its maker's name.
            if is_local || !has_open_weights || MODELS.open_weight_providers.contains(&provider) {
                return Self {
                    provider: Some(provider),
                    is_local,
                };
            }
        }
        if has_open_weights {
            return Self {
                provider: None,
                is_local: true,
            };
        }
        Self {
            provider: MODELS.provider_of(&name),
            is_local: false,
        }
    }

    /// Whether one of `providers` is a gateway to this model. No gateway reaches a local one.
    pub fn is_reached_through(&self, providers: &[String]) -> bool {
        !self.is_local && providers.iter().any(|name| MODELS.gateways.contains(name))
    }
}

impl Models {
    /// The first part of `provider/model`, or a runtime's name that stands alone or before a colon.
    fn prefix_of(&self, name: &str) -> Option<String> {
        let first = name.split(['/', ':']).next()?;
        if name.contains('/') || self.runtimes.iter().any(|runtime| runtime == first) {
            Some(text::slug(first))
        } else {
            None
        }
    }

    /// The provider that has this name itself, or that makes models with such names.
    fn provider_of(&self, name: &str) -> Option<String> {
        self.providers
            .iter()
            .find(|(provider, patterns)| *provider == name || patterns.matches(name))
            .map(|(provider, _)| provider.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_parses() {
        toml::from_str::<Models>(SOURCE).unwrap();
    }

    #[test]
    fn a_name_tells_the_provider_and_whether_the_model_is_local() {
        for (name, provider, is_local) in [
            ("ollama/qwen3", Some("ollama"), true),
            ("ollama:mistral", Some("ollama"), true),
            ("LM Studio/anything", Some("lm-studio"), true),
            ("meta/llama-3", None, true),
            ("models/small.gguf", None, true),
            ("mistral:7b", None, true),
            ("groq/llama-3", Some("groq"), false),
            ("openrouter/meta/llama-3", Some("openrouter"), false),
            ("acme/large", Some("acme"), false),
            (" Claude-Sonnet ", Some("anthropic"), false),
            ("google", Some("google"), false),
            ("unheard-of", None, false),
            ("", None, false),
        ] {
            let provider = provider.map(str::to_owned);
            assert_eq!(
                Model::from_name(name),
                Model { provider, is_local },
                "{name}"
            );
        }
    }
}
