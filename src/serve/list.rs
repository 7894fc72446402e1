//! Lists the installed skills for an agent, a page at a time.

use anyhow::{Context as _, Result, ensure};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::excerpt::REPLY_BYTES;
use crate::catalog;
use crate::catalog::library::Helper;
use crate::catalog::listing::Listed;
use crate::context::Context;
use crate::resolve::eligibility::is_offered;
use crate::search::{self, By};
use crate::support::error::Hinted;
use crate::support::text;

/// A query's best matches are what is wanted, not as many as fit.
const MATCHES_A_PAGE: usize = 20;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListSkills {
    /// Rank by these words.
    query: Option<String>,
    /// Only this root's skills.
    root: Option<String>,
    /// Default: names, or summary with a query.
    detail: Option<Detail>,
    /// A `nextCursor`, for the next page.
    cursor: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Detail {
    Names,
    Summary,
    Full,
}

fn root(skill: &Helper) -> &str {
    skill
        .installation
        .as_ref()
        .map_or("", |installation| &installation.root.label)
}

pub fn list_skills(context: &Context, request: &ListSkills) -> Result<Value> {
    let mut survey = catalog::survey(context);
    let query = request
        .query
        .as_deref()
        .filter(|query| !query.trim().is_empty());
    let (hits, helpers) = (
        search::hits(context, &mut survey, query, By::Meaning)?,
        &survey.library.helpers,
    );
    let mut skills: Vec<(&Helper, Option<f64>)> = match query {
        Some(_) => hits
            .iter()
            .map(|hit| (&helpers[hit.slot], Some(hit.score)))
            .collect(),
        None => helpers.iter().map(|helper| (helper, None)).collect(),
    };
    skills.retain(|(skill, _)| is_offered(skill));
    if let Some(wanted) = request.root.as_deref().filter(|root| !root.is_empty()) {
        let roots: std::collections::BTreeSet<&str> = helpers
            .iter()
            .filter(|helper| is_offered(helper))
            .map(root)
            .collect();
        ensure!(
            roots.contains(wanted),
            Hinted::new(
                "no root has this name",
                format!(
                    "the roots are {}",
                    text::series(roots.iter().take(50), "and")
                )
            )
        );
        skills.retain(|(skill, _)| root(skill) == wanted);
    }
    // A cursor is the id to go on from, so that a skill added meanwhile shifts nothing.
    let start = match request
        .cursor
        .as_deref()
        .filter(|cursor| !cursor.is_empty())
    {
        None => Some(0),
        Some(cursor) if query.is_some() => skills.iter().position(|(skill, _)| skill.id == cursor),
        Some(cursor) => cursor
            .starts_with("skill/")
            .then(|| skills.partition_point(|(skill, _)| skill.id.as_str() < cursor)),
    };
    let start = start.context(
        "this cursor is not from this listing\nhint: pass the last nextCursor with the same query, or none",
    )?;

    let detail = request.detail.unwrap_or(if query.is_some() {
        Detail::Summary
    } else {
        Detail::Names
    });
    let (mut roots, mut entries, mut used, mut next) = (Map::new(), Vec::new(), 0, None);
    for (place, &(skill, score)) in skills[start..].iter().enumerate() {
        let entry = describe(context, skill, score, detail)?;
        let opens_root = detail == Detail::Names && !roots.contains_key(root(skill));
        used += entry.to_string().len() + 1 + if opens_root { root(skill).len() + 6 } else { 0 };
        if place > 0 && (used > REPLY_BYTES || (query.is_some() && place == MATCHES_A_PAGE)) {
            next = Some(&skill.id);
            break;
        }
        match roots.entry(root(skill)) {
            _ if detail != Detail::Names => entries.push(entry),
            group => group
                .or_insert(json!([]))
                .as_array_mut()
                .into_iter()
                .for_each(|names| names.push(entry.clone())),
        }
    }
    let mut page = if detail == Detail::Names {
        json!({"roots": roots})
    } else {
        json!({"skills": entries})
    };
    page["total"] = skills.len().into();
    if let Some(next) = next {
        page["nextCursor"] = next.as_str().into();
    }
    Ok(page)
}

fn describe(
    context: &Context,
    skill: &Helper,
    score: Option<f64>,
    detail: Detail,
) -> Result<Value> {
    if detail == Detail::Names {
        return Ok(skill.handle().into());
    }
    let description = text::shorten(
        &skill.description,
        if detail == Detail::Full {
            usize::MAX
        } else {
            200
        },
    );
    let mut entry = json!({"slug": skill.handle(), "name": skill.name, "description": description, "tokenCount": skill.tokens, "root": root(skill)});
    if let Some(score) = score {
        entry["score"] = score.into();
    }
    if detail == Detail::Full {
        let listed = Listed::new(skill);
        (entry["triggers"], entry["needs"]) =
            (json!(skill.tags), serde_json::to_value(listed.needs)?);
        if !context.is_shared {
            entry["path"] = json!(listed.path);
        }
    }
    Ok(entry)
}
