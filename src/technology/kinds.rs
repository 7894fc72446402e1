//! The kinds of project, such as a web interface or an API, as `catalog/kinds.toml` has them.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::support::ids::TechId;

// A test makes sure that the table parses.
static TABLE: LazyLock<Table> =
    LazyLock::new(|| toml::from_str(include_str!("../../catalog/kinds.toml")).unwrap_or_default());

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    packaging: Vec<TechId>,
    kinds: Vec<KindRule>,
}

/// The comments in the file explain each key.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KindRule {
    pub id: String,
    pub name: String,
    pub technologies: Vec<TechId>,
    pub files: Vec<String>,
    pub shared: Vec<TechId>,
    pub native: Vec<TechId>,
    pub unless: Vec<String>,
    pub unless_files: Vec<String>,
    pub is_mostly_prose: bool,
    is_service: bool,
}

pub fn all() -> &'static [KindRule] {
    &TABLE.kinds
}

pub fn find(id: &str) -> Option<&'static KindRule> {
    all().iter().find(|kind| kind.id.eq_ignore_ascii_case(id))
}

/// Whether a package that uses this technology is deployed by itself.
pub fn shows_service(technology: &TechId) -> bool {
    let mut services = all().iter().filter(|kind| kind.is_service);
    TABLE.packaging.contains(technology)
        || services.any(|kind| kind.technologies.contains(technology))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::technology::Technologies;

    #[test]
    fn the_table_names_only_known_technologies_and_earlier_kinds() {
        let technologies = Technologies::shipped();
        assert_eq!(all().len(), 8);
        for (place, kind) in all().iter().enumerate() {
            for id in kind.technologies.iter().chain(&kind.native) {
                assert!(technologies.get(id).is_some(), "{id}");
            }
            for id in &kind.unless {
                assert!(
                    all()[..place].iter().any(|earlier| earlier.id == *id),
                    "{id}"
                );
            }
        }
    }
}
