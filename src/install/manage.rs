//! Installing for an agent. It cannot answer the gate's questions, so what would be asked is refused.

use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::obtain::{author, obtain_from};
use super::offer::offer;
use super::reviews::file_review;
use super::upkeep::{outdated, provenance, upgrades};
use super::{Answers, Edits, Offer, Placement, Standing, Upstream, install, removable, remove};
use crate::catalog;
use crate::catalog::lookup::find_skill;
use crate::context::Context;
use crate::helper::Kind;
use crate::source::origin::{Origin, Via};
use crate::support::error::Hinted;
use crate::support::text;

const LISTED: usize = 50;
const DIFF_BYTES: usize = 8000;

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

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Sharing {
    Public,
    Private,
    Ephemeral,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Named {
    /// The skill's slug.
    pub name: String,
}

impl Named {
    fn id(&self) -> String {
        Kind::Skill
            .id(&text::slug(self.name.trim().trim_start_matches("skill/")))
            .into()
    }
}

pub fn add_skill(context: &Context, request: &AddSkill) -> Result<Value> {
    let fetcher = context.restricted_fetcher();
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let (candidate, command) = match request {
        AddSkill {
            url: Some(url),
            path: None,
            instructions: None,
            ..
        } => {
            fetcher.check_allowed(&url::Url::parse(url).context("`url` is not an address")?)?;
            (
                obtain_from(
                    context,
                    Origin::parse(url, &context.env, &context.repo)?.narrowed(None, None)?,
                    fetcher,
                )?,
                format!("kitroute add {}", quoted(url)),
            )
        }
        AddSkill {
            url: None,
            path: Some(path),
            instructions: None,
            ..
        } => {
            let source = context.readable(path)?;
            // A search below it could follow a link out of the allowed folders.
            ensure!(
                source.is_file() || source.join(crate::helper::MAIN_FILE).exists(),
                Hinted::new("there is no SKILL.md in it", "name the skill's own folder")
            );
            let source = source.to_string_lossy().into_owned();
            let command = format!("kitroute add {}", quoted(&source));
            (
                obtain_from(
                    context,
                    Origin {
                        via: Via::Folder,
                        source,
                        ..Origin::default()
                    },
                    fetcher,
                )?,
                command,
            )
        }
        AddSkill {
            url: None,
            path: None,
            name: Some(name),
            description: Some(description),
            instructions: Some(body),
            ..
        } => {
            let name = text::slug(name);
            (
                author(&name, Some(description), body)?,
                format!("kitroute new {name} --file FILE"),
            )
        }
        _ => bail!(Hinted::new(
            "these arguments do not name one skill",
            "pass `url`, or `path`, or `name` with `description` and `instructions`"
        )),
    };
    ensure!(
        candidate.kind == Kind::Skill,
        Hinted::new("it is not a skill", format!("the user can run `{command}`"))
    );
    let user = request
        .scope
        .as_ref()
        .is_some_and(|scope| *scope != Sharing::Public);
    let offer = offer(
        context,
        candidate,
        &Placement {
            user,
            ..Placement::default()
        },
    )?;
    offer.gate.refuse_if_asks(
        &Answers::default(),
        &format!("the user can run `{command}`"),
    )?;
    match offer.standing {
        Standing::Update => {
            file_review(context, &offer)?;
            Ok(reply(
                "review",
                &offer,
                Some(format!(
                    "It exists, and was not replaced. The user can run `kitroute wiki review accept {}`.",
                    offer.id
                )),
            ))
        }
        Standing::Present => Ok(reply("unchanged", &offer, None)),
        Standing::New => install(context, &offer).map(|_| reply("ok", &offer, None)),
    }
}

pub fn remove_skill(context: &Context, request: &Named) -> Result<Value> {
    let done = remove(context, &removable(context, &request.id(), false)?)?;
    Ok(json!({"status": "removed", "name": request.name, "backup": done.backup}))
}

pub fn skill_provenance(context: &Context, request: &Named) -> Result<Value> {
    let library = catalog::library(context);
    let skill = find_skill(&library, &request.name)?;
    let plugin = skill
        .installation
        .as_ref()
        .and_then(|installation| installation.root.plugin.as_ref())
        .map(|plugin| format!("{}@{}", plugin.name, plugin.marketplace));
    let unrecorded = || json!({"id": skill.id, "path": skill.path(), "installer": plugin.as_ref().map(|_| "plugin"), "source": plugin, "hash": skill.sha256});
    let mut provenance =
        provenance(context, skill)?.map_or_else(unrecorded, |provenance| json!(provenance));
    let is_private = |key: &str, value: &Value| {
        key == "path"
            || value
                .as_str()
                .is_some_and(|text| Path::new(text).is_absolute())
    };
    provenance.as_object_mut().into_iter().for_each(|keys| {
        keys.retain(|key, value| {
            key != "upstream" && !(context.is_shared && is_private(key, value))
        })
    });
    Ok(provenance)
}

pub fn skill_updates_available(context: &Context) -> Result<Value> {
    let all = outdated(context, false)?.results;
    let notable = all.iter().filter(|one| {
        matches!(one.upstream, Upstream::Changed | Upstream::Unreachable)
            || one.local == Edits::Edited
    });
    let brief = notable
        .clone()
        .take(LISTED)
        .map(|one| json!({"id": one.id, "installer": one.installer, "upstream": one.upstream, "local": one.local}));
    let mut reply = json!({"checked": all.len(), "updates": brief.collect::<Vec<_>>()});
    if notable.count() > LISTED {
        reply["message"] = "There are more; `kitroute outdated` lists them all.".into();
    }
    Ok(reply)
}

pub fn skill_update(context: &Context, request: &Named) -> Result<Value> {
    let (id, offer) = upgrades(context, Some(&request.id()))?
        .pop()
        .context("it is not installed")?;
    let (offer, command) = (offer?, format!("the user can run `kitroute update {id}`"));
    if offer.standing == Standing::Present {
        return Ok(reply("unchanged", &offer, None));
    }
    offer.gate.refuse_if_asks(&Answers::default(), &command)?;
    ensure!(
        offer.local_edits().is_empty(),
        Hinted::new(
            "it has local edits, so nothing was changed",
            format!("{command}")
        )
    );
    let backup = install(context, &offer)?.backup;
    Ok(reply(
        "updated",
        &offer,
        backup.map(|backup| format!("The earlier version is in {}.", backup.display())),
    ))
}

fn reply(status: &str, offer: &Offer, message: Option<String>) -> Value {
    let slug = offer.id.trim_start_matches("skill/");
    let mut reply = json!({"status": status, "name": slug, "skill": {"slug": slug, "name": slug}, "savedTo": offer.path});
    if let Some(review) = &offer.review {
        let few = |list: &[String]| {
            list.iter()
                .take(20)
                .map(|item| text::shorten(item, 120).into_owned())
                .collect::<Vec<_>>()
        };
        let cut = if review.diff.len() > DIFF_BYTES {
            "\n(cut; the command line shows all of it)"
        } else {
            ""
        };
        reply["review"] = json!({"gained": few(&review.gained), "risked": few(&review.risked), "diff": format!("{}{cut}", text::prefix(&review.diff, DIFF_BYTES))});
    }
    message
        .into_iter()
        .for_each(|message| reply["message"] = message.into());
    reply
}
