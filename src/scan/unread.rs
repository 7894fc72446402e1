//! Finds the build files that no reader knows, as `catalog/unread.toml` lists them.

use std::sync::LazyLock;

use serde::Deserialize;

use super::census::Census;
use super::folders::Folders;
use super::paths::{depth, file_name};
use super::reading::{BlindSpot, Reading};
use crate::support::ids::TechId;
use crate::support::wildcard::Wildcard;

/// How deep a build file may lie. A build has one at its top, whatever it has further down.
const MAX_DEPTH: usize = 3;

/// The share of the source from which a language is taken to be what a build file builds.
const LEAST_SHARE: f64 = 0.06;

const SOURCE: &str = include_str!("../../catalog/unread.toml");

// A test makes sure that the table parses.
static TABLE: LazyLock<Table> = LazyLock::new(|| toml::from_str(SOURCE).unwrap_or_default());

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    builds: Vec<Build>,
}

/// The comments in `catalog/unread.toml` explain each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Build {
    languages: Vec<TechId>,
    ecosystem: String,
    files: Vec<Wildcard>,
}

impl Build {
    fn has_source(&self, census: &Census<'_>) -> bool {
        let shares = self.languages.iter().filter_map(|id| census.share(id));
        shares.sum::<f64>() >= LEAST_SHARE
    }

    fn is_build_file(&self, path: &str) -> bool {
        let name = file_name(path);
        depth(path) <= MAX_DEPTH && self.files.iter().any(|pattern| pattern.matches(name))
    }
}

/// For each ecosystem, a build file of the product that no manifest which was read stands in for.
pub fn blind_spots<'a>(
    files: &'a [String],
    reading: &Reading<'_>,
    census: &Census<'_>,
    folders: &Folders<'_>,
) -> Vec<BlindSpot<'a>> {
    let mut blind_spots = Vec::new();
    for build in TABLE.builds.iter().filter(|build| build.has_source(census)) {
        let ecosystem = build.ecosystem.as_str();
        // This spares the usual repository a pass over its files.
        if reading.covers(ecosystem, "") {
            continue;
        }
        let unread = files.iter().find(|path| {
            build.is_build_file(path)
                && folders.is_product(path)
                && !reading.covers(ecosystem, path)
        });
        if let Some(path) = unread {
            blind_spots.push(BlindSpot {
                ecosystem,
                path,
                cause: "is a build file that the scan does not read",
            });
        }
    }
    blind_spots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::technology::{ECOSYSTEMS, Technologies};

    #[test]
    fn the_table_parses_and_names_only_known_ecosystems_and_languages() {
        let technologies = Technologies::shipped();
        for build in toml::from_str::<Table>(SOURCE).unwrap().builds {
            assert!(ECOSYSTEMS.contains(&build.ecosystem.as_str()));
            for language in &build.languages {
                assert!(technologies.get(language).is_some(), "{language}");
            }
        }
    }
}
