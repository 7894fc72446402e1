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

    /// Reads `react>=19`, `vue@3` or `Next.js 15`. A name or an alias becomes the id, and an
    /// unknown technology is kept as it was written.
    pub fn parse(written: &str, technologies: &Technologies) -> Result<Self, String> {
        let written = written.trim();
        let (name, range) = written.split_at(range_start(written));
        let name = name.trim();
        let range = range.trim().trim_start_matches('@');
        let technology = match technologies.find(name) {
            Some(rule) => rule.id.clone(),
            None => TechId::new(name),
        };
        let range = if range.is_empty() {
            None
        } else if Range::parse(range).is_none() {
            return Err(format!(
                "`{range}` is not a version range; write one like `{name}>=2` or `{name}>=2,<4`"
            ));
        } else if range.starts_with(char::is_numeric) {
            Some(format!("={range}"))
        } else {
            Some(range.to_owned())
        };
        Ok(Self { technology, range })
    }
}

/// Where the range starts: at an operator that follows a name, or else before a last word that
/// starts with a digit. With no range, this is the end of the text.
fn range_start(written: &str) -> usize {
    if let Some(operator) = written.find(['<', '>', '=', '^', '~', '@'])
        && operator > 0
    {
        return operator;
    }
    match written.rsplit_once(' ') {
        Some((name, last_word)) if last_word.starts_with(char::is_numeric) => name.len(),
        _ => written.len(),
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = self.range.as_deref().unwrap_or("");
        write!(f, "{}{range}", self.technology)
    }
}

/// What a helper needs of a repository.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Needs {
    /// Every group must be met. There are none if the helper suits any stack, or if its needs
    /// could not be told.
    pub groups: Vec<Group>,
    pub basis: Basis,
    pub breadth: Breadth,
    /// Why meeting the groups is not enough to load it.
    pub doubt: Option<String>,
}

/// Alternatives, of which a repository must have one.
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
    Tags,
    Globs,
    Code,
}

/// How much of the work with its technology a helper is useful for.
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
    /// The ids of the technologies in every group.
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
            let requirement = Requirement::parse(written, &technologies).unwrap();
            assert_eq!(requirement.to_string(), meant);
        }
        assert!(Requirement::parse("react>=new", &technologies).is_err());
    }
}
