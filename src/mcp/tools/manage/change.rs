//! The requests and replies of `add_skill`, `skill_update` and `remove_skill`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::install::Placement;
use crate::install::diff::UpdateReview;
use crate::install::manage::{self, ChangeKind, SkillChange, SkillSource};
use crate::support::error::Hinted;
use crate::support::text;

/// A reply fills the agent's context, so a review is cut to these sizes.
const DIFF_BYTES: usize = 8000;
const REVIEW_ITEMS: usize = 20;
const REVIEW_ITEM_CHARACTERS: usize = 120;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AddSkill {
    /// The https address of a SKILL.md or of a skill's folder.
    url: Option<String>,
    /// A local skill's folder or SKILL.md.
    path: Option<String>,
    /// For a new skill: lowercase, with hyphens.
    name: Option<String>,
    /// For a new skill: what it does and when to use it.
    description: Option<String>,
    /// For a new skill: its Markdown.
    instructions: Option<String>,
    /// private keeps it out of the project.
    scope: Option<Sharing>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sharing {
    Public,
    Private,
    Ephemeral,
}

impl AddSkill {
    fn source(&self) -> Result<SkillSource<'_>> {
        match (&self.url, &self.path, &self.instructions) {
            (Some(url), None, None) => return Ok(SkillSource::Url(url)),
            (None, Some(path), None) => return Ok(SkillSource::Path(path)),
            (None, None, Some(instructions)) => {
                if let (Some(name), Some(description)) = (&self.name, &self.description) {
                    return Ok(SkillSource::Text {
                        name,
                        description,
                        instructions,
                    });
                }
            }
            _ => {}
        }
        bail!(Hinted::new(
            "these arguments do not name one skill",
            "pass `url`, or `path`, or `name` with `description` and `instructions`"
        ))
    }

    fn placement(&self) -> Placement {
        Placement {
            user: matches!(self.scope, Some(Sharing::Private | Sharing::Ephemeral)),
            ..Placement::default()
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Ok,
    Unchanged,
    Review,
    Updated,
    Removed,
}

#[derive(Serialize)]
pub struct ChangeReply {
    status: Status,
    name: String,
    skill: SkillName,
    #[serde(rename = "savedTo")]
    saved_to: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    review: Option<ShortReview>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

#[derive(Serialize)]
struct SkillName {
    slug: String,
    name: String,
}

#[derive(Serialize)]
struct ShortReview {
    gained: Vec<String>,
    risked: Vec<String>,
    diff: String,
}

#[derive(Serialize)]
pub struct RemoveReply {
    status: Status,
    name: String,
    backup: Option<PathBuf>,
}

pub fn add_skill(context: &Context, request: &AddSkill) -> Result<ChangeReply> {
    manage::add_skill(context, request.source()?, &request.placement()).map(ChangeReply::from)
}

pub fn update_skill(context: &Context, name: &str) -> Result<ChangeReply> {
    manage::update_skill(context, name).map(ChangeReply::from)
}

pub fn remove_skill(context: &Context, name: &str) -> Result<RemoveReply> {
    Ok(RemoveReply {
        status: Status::Removed,
        name: name.to_owned(),
        backup: manage::remove_skill(context, name)?.backup,
    })
}

impl From<SkillChange> for ChangeReply {
    fn from(SkillChange { offer, outcome }: SkillChange) -> Self {
        let (status, message) = match outcome {
            ChangeKind::Installed => (Status::Ok, None),
            ChangeKind::Unchanged => (Status::Unchanged, None),
            ChangeKind::FiledForReview => {
                let message = format!(
                    "It exists, and was not replaced. The user can run \
                     `kitroute wiki review accept {}`.",
                    offer.id
                );
                (Status::Review, Some(message))
            }
            ChangeKind::Updated { backup } => {
                let message =
                    backup.map(|path| format!("The earlier version is in {}.", path.display()));
                (Status::Updated, message)
            }
        };
        let slug = offer.id.handle();
        Self {
            status,
            name: slug.to_owned(),
            skill: SkillName {
                slug: slug.to_owned(),
                name: slug.to_owned(),
            },
            saved_to: offer.path,
            review: offer.review.as_ref().map(ShortReview::from),
            message,
        }
    }
}

impl From<&UpdateReview> for ShortReview {
    fn from(review: &UpdateReview) -> Self {
        let mut diff = text::prefix(&review.diff, DIFF_BYTES).to_owned();
        if review.diff.len() > DIFF_BYTES {
            diff += "\n(cut; the command line shows all of it)";
        }
        Self {
            gained: shorten_list(&review.gained),
            risked: shorten_list(&review.risked),
            diff,
        }
    }
}

fn shorten_list(items: &[String]) -> Vec<String> {
    items
        .iter()
        .take(REVIEW_ITEMS)
        .map(|item| text::shorten(item, REVIEW_ITEM_CHARACTERS).into_owned())
        .collect()
}
