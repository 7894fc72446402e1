//! Finds the helper that a name means.

use anyhow::{Result, bail};

use super::library::{Helper, Library};
use crate::helper::Kind;
use crate::resolve::eligibility::{is_offered, is_servable};
use crate::support::error::Hinted;
use crate::support::text;

/// The installed skill that `name` means.
pub fn find_skill<'a>(library: &'a Library, name: &str) -> Result<&'a Helper> {
    let name = text::prefix(name.trim(), 200);
    let id = Kind::Skill.id(name.trim_start_matches("skill/"));
    let skills = || {
        library
            .helpers
            .iter()
            .filter(|helper| helper.kind == Kind::Skill)
    };
    let exact = skills().find(|skill| skill.id == id);
    let named: Vec<&Helper> = skills()
        .filter(|skill| is_servable(skill) && text::slug(&skill.name) == text::slug(name))
        .collect();
    let skill = match (exact, &named[..]) {
        (Some(skill), _) if is_servable(skill) => skill,
        (_, [only]) => only,
        (_, [_, ..]) => bail!(Hinted::new(
            "several skills have this name",
            format!(
                "say {}",
                text::series(named.iter().take(20).map(|skill| skill.handle()), "or")
            )
        )),
        (Some(listed), []) => bail!(Hinted::new(
            format!("`{name}` is not installed"),
            format!(
                "the user can run `{}`",
                listed.install_command().unwrap_or_default()
            )
        )),
        (None, []) => {
            let fix = text::did_you_mean(
                name,
                skills()
                    .filter(|skill| is_offered(skill))
                    .map(Helper::handle),
                "list_skills, or `kitroute list`, gives every name",
            );
            bail!(Hinted::new(
                format!("no skill is named `{name}`"),
                format!("{fix}")
            ))
        }
    };

    Ok(skill)
}
