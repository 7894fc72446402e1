//! What a helper needs of a repository: technologies, perhaps within a range of versions.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Technologies;
use crate::support::ids::TechId;
use crate::support::version::Range;

/// A technology, perhaps within a range: `react>=19`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Requirement {
    pub technology: TechId,
    pub range: Option<String>,
}

impl Requirement {
    pub fn any_version(technology: &str) -> Self {
        Self {
            technology: TechId::new(technology),
            range: None,
        }
    }

    /// A name or an alias becomes the id. An unknown technology is kept as it was written.
    pub fn parse(written: &str, technologies: &Technologies) -> Result<Self, String> {
        let written = written.trim();
        let operator = written
            .find(['<', '>', '=', '^', '~', '@'])
            .filter(|&at| at > 0);
        let bare = || {
            written
                .rfind(' ')
                .filter(|&at| written[at + 1..].starts_with(char::is_numeric))
        };
        let (name, range) = written.split_at(operator.or_else(bare).unwrap_or(written.len()));
        let (name, range) = (name.trim(), range.trim().trim_start_matches('@'));
        if !range.is_empty() && Range::parse(range).is_none() {
            return Err(format!(
                "`{range}` is not a version range; write one like `{name}>=2` or `{name}>=2,<4`"
            ));
        }
        let range = match range {
            "" => None,
            bare if bare.starts_with(char::is_numeric) => Some(format!("={bare}")),
            range => Some(range.to_owned()),
        };
        Ok(Self {
            technology: TechId::new(technologies.find(name).map_or(name, |rule| &rule.id)),
            range,
        })
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}{}",
            self.technology,
            self.range.as_deref().unwrap_or("")
        )
    }
}

/// What a helper needs of a repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Needs {
    /// Every group must be met. None: the helper is stack-neutral, or nothing could be told.
    pub groups: Vec<Group>,
    pub basis: Basis,
    pub breadth: Breadth,
    /// Why meeting the groups is not enough to load it.
    pub doubt: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub any_of: Vec<Requirement>,
    /// Whether a repository that has none of them has no use for the helper.
    pub is_binding: bool,
}

/// Where the needs were read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Page,
    #[default]
    Name,
    Heading,
    Description,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Breadth {
    /// Useful whenever its technology is used.
    #[default]
    Stack,
    /// Its name suggests one corner of the technology.
    Narrow,
    /// Its page says that it is for one kind of job.
    Task,
}

impl Needs {
    /// Takes a second opinion. Where it names other technologies altogether, only both together can unload.
    pub fn second(&mut self, other: Self) {
        let disagrees = !other
            .technologies()
            .any(|id| self.technologies().any(|own| own == id));
        if disagrees && !self.groups.is_empty() && other.groups.iter().any(|group| group.is_binding)
        {
            self.groups
                .iter_mut()
                .for_each(|group| group.is_binding = false);
            self.groups.extend(other.groups);
        }
    }

    pub fn technologies(&self) -> impl Iterator<Item = &str> {
        self.groups
            .iter()
            .flat_map(|group| &group.any_of)
            .map(|needed| needed.technology.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_requirement_is_read_as_people_write_it() {
        let technologies = Technologies::shipped();
        let cases = [
            ("react>=19", "react>=19"),
            ("React >= 19", "react>= 19"),
            ("vue@3", "vue=3"),
            ("Next.js 15", "nextjs=15"),
        ];
        for (written, meant) in cases {
            assert_eq!(
                Requirement::parse(written, &technologies)
                    .unwrap()
                    .to_string(),
                meant
            );
        }
        assert!(Requirement::parse("react>=new", &technologies).is_err());
    }
}
