//! From what the user typed to a candidate in memory.

use std::path::Path;

use anyhow::{Context as _, Result, anyhow, bail, ensure};

use super::{Candidate, collection};
use crate::catalog::inventory::Card;
use crate::catalog::wiki::{self, Entity, Layer, Page, Status};
use crate::catalog::{self, Wikis};
use crate::context::Context;
use crate::helper::{Kind, MAIN_FILE};
use crate::source::Fetcher;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::source::snapshot::Snapshot;
use crate::source::vet::Concern;
use crate::support::error::Hinted;
use crate::support::{frontmatter, text};

/// What the catalog's `flags` mean for whoever installs the helper, where the gate does not say it.
const CAUTIONS: [(&str, &str); 6] = [
    ("has-scripts", "It bundles scripts that the agent may run."),
    (
        "needs-plugin",
        "Parts of it work only within its publisher's plugin.",
    ),
    (
        "links-outside-folder",
        "It refers to files of its repository that are not installed with it.",
    ),
    ("copilot-format", "It was written for Copilot."),
    (
        "expects-context-manager-agent",
        "It expects its publisher's context-manager subagent.",
    ),
    (
        "hosted-service",
        "It is a hosted service: what the agent sends it leaves this machine.",
    ),
];

/// The catalog comes first. `path` and `reference` narrow any other source.
/// `ask` is called before an unusual host is contacted that only the repository's wiki names.
pub fn obtain(
    context: &Context,
    source: &str,
    path: Option<&str>,
    reference: Option<&str>,
    ask: &dyn Fn(&Origin) -> Result<()>,
) -> Result<Candidate> {
    let is_id = !source.starts_with(['.', '/', '~'])
        && !source.contains("://")
        && source.matches('/').count() <= 1;
    if is_id && let Some(pages) = catalog_pages(context, source)? {
        ensure!(
            path.is_none() && reference.is_none(),
            Hinted::new(
                "a catalog entry is installed as it is pinned",
                "give its repository to choose a path or a ref"
            )
        );
        return obtain_listed(context, pages, ask);
    }
    let is_unknown_id = source
        .split_once('/')
        .is_none_or(|(prefix, _)| Kind::ALL.iter().any(|kind| kind.prefix() == prefix));
    if is_id && is_unknown_id && !context.env.cwd().join(source).exists() && !source.contains(':') {
        bail!("{}", catalog::library(context).unknown(source, []));
    }
    obtain_from(
        context,
        Origin::parse(source, &context.env, context.env.cwd())?.narrowed(path, reference)?,
        context.fetcher(),
    )
}

fn catalog_pages(context: &Context, name: &str) -> Result<Option<Vec<Page>>> {
    let ids = wiki::targets(name);
    let wikis = Wikis::open(context);
    let mut wiki = wikis.merge(wikis.loose_pages(), &[], &ids, &mut Vec::new());
    let mut meant: Vec<Vec<Page>> = ids
        .iter()
        .filter_map(|id| wiki.entries.remove(id))
        .collect();
    meant.retain(|pages| {
        pages
            .iter()
            .any(|page| page.kind.is_some() && (page.fields.has_source() || name.contains('/')))
    });
    if meant.len() > 1 {
        bail!(Hinted::new(
            format!("`{name}` is the name of several helpers"),
            format!(
                "say {}",
                text::series(meant.iter().map(|pages| &pages[0].id), "or")
            )
        ));
    }
    Ok(meant.pop())
}

fn obtain_listed(
    context: &Context,
    pages: Vec<Page>,
    ask: &dyn Fn(&Origin) -> Result<()>,
) -> Result<Candidate> {
    let kind = pages
        .first()
        .and_then(|page| page.kind)
        .unwrap_or(Kind::Skill);
    let from_repository = pages
        .iter()
        .any(|page| page.layer == Layer::Repository && page.fields.has_source());
    let Entity { id, fields, .. } = Entity::merge(pages);
    ensure!(
        kind != Kind::Harness,
        Hinted::new(
            format!("{id} is a host, not a helper"),
            format!("run `kitroute harness install {id}`")
        )
    );
    ensure!(
        fields.is_installable(kind),
        Hinted::new(
            format!("the page of {id} gives no source to install"),
            format!("add one with `kitroute wiki edit {id}`")
        )
    );
    let is_ruled_out = fields.never_load == Some(true) || fields.status == Some(Status::Broken);
    ensure!(
        !is_ruled_out,
        Hinted::new(
            format!("{id} is marked `never_load` or `broken`"),
            format!("`kitroute why {id}` names the page")
        )
    );

    let written = fields
        .source_url
        .as_deref()
        .or(fields.path.as_deref())
        .unwrap_or("");
    let mut candidate = match fields.launch.filter(|_| kind == Kind::Mcp) {
        Some(launch) => {
            let slug = text::slug(
                fields
                    .name
                    .as_deref()
                    .or(id.rsplit('/').next())
                    .unwrap_or(""),
            );
            let package = Package::of_launch(&launch);
            let mut notes = Vec::from_iter((!launch.env.is_empty()).then(|| {
                format!(
                    "It reads {} from your environment.",
                    text::series(&launch.env, "and")
                )
            }));
            notes.extend(launch.placeholders.iter().map(|blank| {
                format!("Put your own value in the place of `{blank}` before you use it.")
            }));
            let origin = Origin {
                source: written.to_owned(),
                ..Origin::default()
            };
            Candidate {
                kind,
                slug,
                origin,
                package,
                launch: Some(*launch),
                from_repository,
                notes,
            }
        }
        None => {
            let path = fields
                .path
                .as_deref()
                .filter(|_| fields.source_url.is_some());
            let origin = Origin::parse(written, &context.env, &context.repo)?
                .narrowed(path, fields.commit.as_deref())?;
            if from_repository && !context.restricted_fetcher().is_customary(&origin) {
                ask(&origin)?;
            }
            let is_fixed = origin.via == Via::Folder || fields.commit.is_some();
            let (snapshot, within) = context.fetcher().open(&origin)?;
            let mut candidate = candidate_in(context, &snapshot, &within, origin)?;
            let package = &mut candidate.package;
            // Pages that kitroute writes hash the text, and publishers hash the bytes.
            let hashes = package
                .files()
                .get(&package.main)
                .map(|file| text::sha256(&file.bytes))
                .into_iter();
            let source = package.text();
            let source = if is_fixed {
                crate::helper::learned::without(&source)
            } else {
                source.as_str().into()
            };
            let mut hashes = hashes.chain([text::sha256(source.as_bytes())]);
            let is_other_text = fields
                .sha256
                .is_some_and(|pinned| !hashes.any(|hash| hash.eq_ignore_ascii_case(&pinned)));
            if is_other_text
                || fields
                    .git_tree
                    .zip(snapshot.tree_id(&within))
                    .is_some_and(|(pinned, found)| pinned != found)
            {
                package.faults.push(Concern::block(
                    "hash-mismatch",
                    &package.main,
                    "is not what the catalog's page has pinned",
                ));
            }
            candidate
        }
    };
    candidate.notes.extend(
        CAUTIONS
            .iter()
            .filter(|(flag, _)| fields.flags.iter().flatten().any(|own| own == flag))
            .map(|(_, note)| (*note).to_owned()),
    );
    candidate.notes.extend(
        (fields.status == Some(Status::Deprecated))
            .then(|| "Its page says that it is deprecated.".to_owned()),
    );
    candidate.origin.catalog = Some(id);
    Ok(Candidate {
        from_repository,
        ..candidate
    })
}

pub fn obtain_from(context: &Context, origin: Origin, fetcher: Fetcher<'_>) -> Result<Candidate> {
    let (snapshot, within) = fetcher.open(&origin)?;
    candidate_in(context, &snapshot, &within, origin)
}

/// The helper at `within`, or the only one below it.
pub fn candidate_in(
    context: &Context,
    snapshot: &Snapshot<'_>,
    within: &str,
    mut origin: Origin,
) -> Result<Candidate> {
    let (kind, place) = match collection::helpers(snapshot, within)[..] {
        _ if snapshot.has(within) => (Kind::Agent, within),
        _ if snapshot.has(format!("{within}/{MAIN_FILE}").trim_start_matches('/')) => {
            (Kind::Skill, within)
        }
        [only] => only,
        [] => bail!(Hinted::new(
            format!("{origin}: there is no SKILL.md and no subagent"),
            "name the helper's folder or file with --path"
        )),
        ref several => bail!(Hinted::new(
            format!("{origin} holds {} helpers", several.len()),
            format!(
                "choose one with --path, such as {}; `kitroute wiki import` catalogs them all",
                text::series(several.iter().take(4).map(|(_, place)| place), "or")
            )
        )),
    };
    if place != within {
        origin.path = if origin.via == Via::Git || origin.path.is_empty() {
            place.to_owned()
        } else {
            format!("{}/{place}", origin.path)
        };
    }
    origin.commit.clone_from(&snapshot.commit);
    let package = snapshot.package(place)?;
    let file = Path::new(origin.source.trim_end_matches(".git")).join(&origin.path);
    let file = if kind == Kind::Skill && !file.ends_with(MAIN_FILE) {
        file.join(MAIN_FILE)
    } else {
        file
    };
    ensure!(
        package
            .files()
            .get(&package.main)
            .is_none_or(|file| file.text().is_some()),
        "{}: it is not text",
        file.display()
    );
    let slug = match Card::of_text(&file, &package.text(), kind, &context.settings.technologies) {
        // The gate says why the file is not there.
        Err(_) if !package.faults.is_empty() => {
            text::slug(&crate::catalog::inventory::name_on_disk(&file))
        }
        card => card.map_err(|finding| anyhow!("{finding}"))?.slug,
    };
    let is_described = !package.faults.is_empty()
        || crate::catalog::inventory::split(&file, &package.text())
            .is_ok_and(|(keys, _)| !keys.get("description").is_null());
    ensure!(
        is_described,
        Hinted::new(
            format!("{origin}: it has no `description`, so hosts would not load it"),
            "`kitroute new NAME --file FILE` makes a skill of any text"
        )
    );
    Ok(Candidate {
        kind,
        slug,
        origin,
        package,
        launch: None,
        from_repository: false,
        notes: Vec::new(),
    })
}

/// A valid skill of `source`, with or without frontmatter.
pub fn author(name: &str, description: Option<&str>, source: &str) -> Result<Candidate> {
    let fix =
        Some(text::slug(name)).filter(|slug| slug.is_ascii() && (1..=64).contains(&slug.len()));
    ensure!(
        fix.as_deref() == Some(name),
        Hinted::new(
            format!(
                "`{}` is not a skill's name: 1 to 64 lowercase letters, digits and single hyphens",
                text::shorten(name, 80)
            ),
            format!("try `{}`", fix.as_deref().unwrap_or("my-skill"))
        )
    );
    let frontmatter::Document { keys, body, .. } = frontmatter::parse(source);
    ensure!(
        !body.trim().is_empty(),
        "the skill has no instructions, so nothing was written"
    );
    let description = description
        .or(keys.get("description").text())
        .map_or_else(|| text::first_paragraph(body), text::one_line);
    let is_fit = (1..=1024).contains(&description.chars().count());
    ensure!(
        is_fit,
        Hinted::new(
            "the description must have 1 to 1024 characters",
            "say with --description what it does and when to use it"
        )
    );
    let mut text = source.trim_start().to_owned();
    for (key, value) in [("name", name), ("description", &description)] {
        if frontmatter::strict(&text).is_none_or(|keys| keys.get(key).text() != Some(value)) {
            text = frontmatter::with_key(&text, key, &frontmatter::line(key, &value.into()));
        }
    }
    frontmatter::strict(&text).context(
        "its frontmatter is not valid YAML between two `---` lines\nhint: put values that hold a colon in quotes",
    )?;
    let package = Package::of_text(MAIN_FILE, format!("{}\n", text.trim_end()));
    Ok(Candidate {
        kind: Kind::Skill,
        slug: name.to_owned(),
        origin: Origin::default(),
        package,
        launch: None,
        from_repository: false,
        notes: Vec::new(),
    })
}
