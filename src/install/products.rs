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
    before: Vec<String>,
    /// The flag that passes one variable on, for a runner that hides its environment.
    env_flag: Option<String>,
    /// Whether the package is written as `name@version`.
    #[serde(default)]
    is_versioned: bool,
    #[serde(default)]
    after: Vec<String>,
}

impl Runner {
    /// The arguments that start `package` and let it see `variables`.
    pub fn args(&self, package: &str, version: Option<&str>, variables: &[String]) -> Vec<String> {
        let mut args = self.before.clone();
        if let Some(flag) = &self.env_flag {
            for variable in variables {
                args.extend([flag.clone(), variable.clone()]);
            }
        }
        args.push(match version {
            Some(version) if self.is_versioned => format!("{package}@{version}"),
            _ => package.to_owned(),
        });
        args.extend_from_slice(&self.after);
        args
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_embedded_table_parses() {
        toml::from_str::<Products>(TABLE).unwrap();
    }

    #[test]
    fn each_registry_type_has_its_command_line() {
        let cases = [
            ("npm", Some("1.2"), "npx -y tool@1.2"),
            ("npm", None, "npx -y tool"),
            ("pypi", Some("1.2"), "uvx tool@1.2"),
            ("nuget", Some("1.2"), "dnx tool@1.2 --yes"),
            ("oci", Some("1.2"), "docker run -i --rm -e TOKEN tool"),
        ];
        for (registry_type, version, expected) in cases {
            let runner = &PRODUCTS.runners[registry_type];
            let args = runner.args("tool", version, &["TOKEN".to_owned()]);
            assert_eq!(format!("{} {}", runner.command, args.join(" ")), expected);
        }
    }
}
