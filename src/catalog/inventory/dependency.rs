//! An installed package that ships skills.

use std::fmt;

use crate::scan::Declared;
use crate::support::ids::TechId;

#[derive(Clone, Debug)]
pub struct Dependency {
    pub declared: Declared,
    /// None if the package does not say.
    pub version: Option<String>,
    /// Those of the repository's technologies that it is proof of.
    pub technologies: Vec<TechId>,
}

impl Dependency {
    /// As in `npm:@trpc/server`.
    pub fn package(&self) -> String {
        format!("{}:{}", self.declared.ecosystem.name(), self.declared.name)
    }

    /// Its name without the scope or the vendor.
    pub fn short_name(&self) -> &str {
        let name = &self.declared.name;
        name.rsplit('/').next().unwrap_or(name)
    }
}

impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{} {version}", self.package()),
            None => f.write_str(&self.package()),
        }
    }
}
