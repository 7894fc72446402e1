//! Lists the installed skills for an agent, a page at a time.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use serde::{Serialize, Serializer};

use super::SHORT_DESCRIPTION_CHARACTERS;
use crate::catalog;
use crate::catalog::library::Helper;
use crate::catalog::listing::Listed;
use crate::context::Context;
use crate::resolve::Hit;
use crate::resolve::eligibility::Channel;
use crate::search::{self, By};
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::reply::REPLY_BYTES;
use crate::support::{json, text};

/// A query's best matches are what is wanted, not as many as fit.
const MATCHES_PER_PAGE: usize = 20;

/// A hint names at most this many roots.
const MAX_ROOTS_NAMED: usize = 50;

/// What a root adds to the JSON besides its label.
const ROOT_BYTES: usize = r#""":[],"#.len();

/// An empty text counts as none in each of the fields.
pub struct ListRequest<'a> {
    /// Words to rank by. Without them, the skills are in the order of their ids.
    pub query: Option<&'a str>,
    /// The label of the only root to list.
    pub root: Option<&'a str>,
    /// The default is names, or summaries if there is a query.
    pub detail: Option<Detail>,
    /// The id to go on from. It is not a position, so that a skill added meanwhile shifts nothing.
    pub cursor: Option<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Names,
    Summary,
    Full,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillPage {
    #[serde(flatten)]
    entries: Entries,
    /// How many skills there are on all the pages.
    total: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<HelperId>,
}

#[derive(Serialize)]
enum Entries {
    #[serde(rename = "roots", serialize_with = "slugs_by_label")]
    Names(Vec<Root>),
    #[serde(rename = "skills")]
    Summaries(Vec<Summary>),
}

struct Root {
    label: String,
    slugs: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    slug: String,
    name: String,
    description: String,
    token_count: u32,
    root: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    /// The mean of its outcomes. It is the user's own record, so other people do not get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    mean_score: Option<f64>,
    #[serde(flatten)]
    full: Option<FullDetail>,
}

#[derive(Serialize)]
struct FullDetail {
    triggers: Vec<String>,
    needs: Vec<Vec<String>>,
    /// None for a caller on another machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

/// A skill to list, with its score if there is a query.
struct Row<'a> {
    skill: &'a Helper,
    score: Option<f64>,
}

pub fn list_skills(context: &Context, request: &ListRequest<'_>) -> Result<SkillPage> {
    let query = request.query.filter(|query| !query.trim().is_empty());
    let mut survey = catalog::survey(context);
    let hits = search::hits(context, &mut survey, query, By::Meaning)?;
    let helpers = &survey.library.helpers;

    let mut rows = match query {
        Some(_) => hits.iter().map(|hit| Row::ranked(helpers, hit)).collect(),
        None => helpers.iter().map(Row::unranked).collect::<Vec<_>>(),
    };
    rows.retain(|row| Channel::ByName.allows(row.skill));
    if let Some(root) = request.root.filter(|root| !root.is_empty()) {
        ensure_root_exists(helpers, root)?;
        rows.retain(|row| root_label(row.skill) == root);
    }

    let start = match request.cursor {
        None | Some("") => 0,
        Some(cursor) => position_of(cursor, &rows, query)?,
    };
    let (default_detail, end) = match query {
        Some(_) => (Detail::Summary, rows.len().min(start + MATCHES_PER_PAGE)),
        None => (Detail::Names, rows.len()),
    };
    let entries = match request.detail.unwrap_or(default_detail) {
        Detail::Names => Entries::Names(names_that_fit(&rows[start..end])?),
        detail => Entries::Summaries(summaries_that_fit(context, &rows[start..end], detail)?),
    };
    let next_row = rows.get(start + entries.skill_count());
    Ok(SkillPage {
        entries,
        total: rows.len(),
        next_cursor: next_row.map(|row| row.skill.id.clone()),
    })
}

fn root_label(skill: &Helper) -> &str {
    match &skill.installation {
        Some(installation) => &installation.root.label,
        None => "",
    }
}

fn ensure_root_exists(helpers: &[Helper], label: &str) -> Result<()> {
    let offered = helpers
        .iter()
        .filter(|helper| Channel::ByName.allows(helper));
    let labels: BTreeSet<&str> = offered.map(root_label).collect();
    ensure!(
        labels.contains(label),
        Hinted::new(
            "no root has this name",
            format!(
                "the roots are {}",
                text::series(labels.iter().take(MAX_ROOTS_NAMED), "and")
            )
        )
    );
    Ok(())
}

/// Where a page that starts at `cursor` begins. Without a query the rows are in the order of their
/// ids, so the cursor's own skill may have been removed since.
fn position_of(cursor: &str, rows: &[Row<'_>], query: Option<&str>) -> Result<usize> {
    if query.is_none() && cursor.starts_with("skill/") {
        return Ok(rows.partition_point(|row| row.skill.id.as_str() < cursor));
    }
    match rows.iter().position(|row| row.skill.id == cursor) {
        Some(position) => Ok(position),
        None => bail!(Hinted::new(
            "this cursor is not from this listing",
            "pass the last nextCursor with the same query, or none"
        )),
    }
}

/// The slugs of the first rows by root: as many as a reply holds, and at least one.
fn names_that_fit(rows: &[Row<'_>]) -> Result<Vec<Root>> {
    let mut roots: Vec<Root> = Vec::new();
    let mut bytes = 0;
    for row in rows {
        let slug = row.skill.handle();
        let label = root_label(row.skill);
        let position = roots.iter().position(|root| root.label == label);
        bytes += list_item_bytes(&slug)?;
        if position.is_none() {
            bytes += label.len() + ROOT_BYTES;
        }
        if bytes > REPLY_BYTES && !roots.is_empty() {
            break;
        }
        match position {
            Some(position) => roots[position].slugs.push(slug.to_owned()),
            None => roots.push(Root {
                label: label.to_owned(),
                slugs: vec![slug.to_owned()],
            }),
        }
    }
    Ok(roots)
}

/// The summaries of the first rows: as many as a reply holds, and at least one.
fn summaries_that_fit(context: &Context, rows: &[Row<'_>], detail: Detail) -> Result<Vec<Summary>> {
    let mut summaries = Vec::new();
    let mut bytes = 0;
    for row in rows {
        let summary = Summary::new(context, row, detail);
        bytes += list_item_bytes(&summary)?;
        if bytes > REPLY_BYTES && !summaries.is_empty() {
            break;
        }
        summaries.push(summary);
    }
    Ok(summaries)
}

/// The bytes of `item` in a JSON list, with its comma.
fn list_item_bytes(item: &impl Serialize) -> Result<usize> {
    Ok(json::compact(item)?.len() + 1)
}

/// Writes the roots as one object, with its keys in the order of the roots.
fn slugs_by_label<S: Serializer>(roots: &[Root], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(roots.iter().map(|root| (&root.label, &root.slugs)))
}

impl<'a> Row<'a> {
    fn ranked(helpers: &'a [Helper], hit: &Hit) -> Self {
        Self {
            skill: &helpers[hit.slot],
            score: Some(hit.score),
        }
    }

    fn unranked(skill: &'a Helper) -> Self {
        Self { skill, score: None }
    }
}

impl Entries {
    fn skill_count(&self) -> usize {
        match self {
            Self::Names(roots) => roots.iter().map(|root| root.slugs.len()).sum(),
            Self::Summaries(summaries) => summaries.len(),
        }
    }
}

impl Summary {
    fn new(context: &Context, row: &Row<'_>, detail: Detail) -> Self {
        let skill = row.skill;
        let is_full = detail == Detail::Full;
        let description = if is_full {
            skill.description.clone()
        } else {
            text::shorten(&skill.description, SHORT_DESCRIPTION_CHARACTERS).into_owned()
        };
        Self {
            slug: skill.handle().to_owned(),
            name: skill.name.clone(),
            description,
            token_count: skill.tokens,
            root: root_label(skill).to_owned(),
            score: row.score,
            mean_score: if context.is_shared {
                None
            } else {
                skill.track.mean_outcome
            },
            full: is_full.then(|| FullDetail::new(context, skill)),
        }
    }
}

impl FullDetail {
    fn new(context: &Context, skill: &Helper) -> Self {
        let listed = Listed::new(skill);
        Self {
            triggers: skill.tags.clone(),
            needs: listed.needs,
            path: if context.is_shared { None } else { listed.path },
        }
    }
}
