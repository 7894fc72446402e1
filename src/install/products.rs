//! What installing and importing know about other people's products: `catalog/installing.toml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

const TABLE: &str = include_str!("../../catalog/installing.toml");

/// A test below fails if the table does not parse.
pub static PRODUCTS: LazyLock<Products> =
    LazyLock::new(|| toml::from_str(TABLE).unwrap_or_default());

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Products {
    /// The file in which a plugin marketplace lists its plugins.
    pub marketplace_file: String,
    pub cautions: Vec<Caution>,
    /// By the `registryType` of a package in the MCP registry.
    pub runners: BTreeMap<String, Runner>,
}

/// What one of a page's `flags` means for whoever installs the helper.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Caution {
    pub flag: String,
    pub note: String,
}

/// A program that fetches a package and starts it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Runner {
    pub command: String,
    #[serde(default)]
    pub before: Vec<String>,
    /// The flag that passes one variable on, for a runner that hides its environment.
    pub env_flag: Option<String>,
    /// The flag that names the registry. Without one, the registry is part of the package's name.
    pub registry_flag: Option<String>,
    /// Where a registry has its index, if its address has no path.
    #[serde(default)]
    pub index_path: String,
    /// The flags that name the package, so that the operand is a program in it.
    #[serde(default)]
    pub package_flags: Vec<String>,
    /// Whether the package is written as `name@version`.
    #[serde(default)]
    pub is_versioned: bool,
    #[serde(default)]
    pub after: Vec<String>,
    /// What stands before the package's own arguments, which the runner would otherwise read.
    pub separator: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_table_parses() {
        toml::from_str::<Products>(TABLE).unwrap();
    }
}
