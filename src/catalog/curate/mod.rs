//! Looking after the wiki: checking it, editing it, and filing things in it.

pub mod export;
pub mod index_page;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;

use super::inventory::Scope;
use super::wiki::{self, Layer};
use super::{Wikis, library};
use crate::catalog;
use crate::context::Context;
pub use crate::install::import::Imported;
use crate::scan::Profile;
use crate::support::error::Hinted;
use crate::support::finding::{Finding, ordered};
use crate::support::{disk, frontmatter, process, text};

const LOG_OPENING: &str = "# Log\n\nkitroute appends the changes that it makes here.\n";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum WikiLayer {
    /// Yours, for every repository
    User,
    /// The repository's, for the team
    #[value(alias = "repository", alias = "project")]
    Repo,
}

#[derive(Serialize)]
pub struct LintReport {
    pub pages: usize,
    pub errors: Vec<Finding>,
    pub warnings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Edited {
    pub path: PathBuf,
    pub is_changed: bool,
    pub errors: Vec<Finding>,
}

pub fn lint(context: &Context) -> LintReport {
    let mut findings = Vec::new();
    let wikis = Wikis::open(context);
    let pages = wikis.read_loose_pages(&mut findings);
    let count = pages.len();
    let by_hand = pages.iter().filter(|page| page.layer.is_by_hand());
    let linked = by_hand.flat_map(|page| {
        page.links
            .iter()
            .map(|link| &link.target)
            .chain(page.fields.conflicts.iter().flatten())
    });
    let linked: Vec<String> = linked.flat_map(|target| wiki::targets(target)).collect();
    let wiki = wikis.merge(pages, &[], &linked, &mut findings);

    let installed = catalog::installed(context)
        .iter()
        .flat_map(library::page_ids)
        .collect();
    findings.extend(wiki::lint(&wiki, wikis.sources(), &installed));
    let (errors, warnings) = ordered(findings)
        .into_iter()
        .partition(|finding| finding.code.is_error());
    LintReport {
        pages: count,
        errors,
        warnings,
    }
}

/// A path to write to, within a layer's folder.
pub fn in_wiki(context: &Context, layer: WikiLayer, within: &str) -> Result<PathBuf> {
    context.ensure_persists()?;
    let path = match layer {
        WikiLayer::User => context
            .env
            .config_dir()
            .context("there is no home folder for your wiki\nhint: set HOME or XDG_CONFIG_HOME")?
            .join("wiki"),
        WikiLayer::Repo => context.repo.join(".kitroute/wiki"),
    }
    .join(within);
    ensure!(
        layer == WikiLayer::User || !disk::leads_out(&context.repo, &path),
        Hinted::new(
            format!("{}: it links out of the repository", path.display()),
            "remove the link"
        )
    );
    Ok(path)
}

/// Notes a change in the user's wiki.
pub fn log(context: &Context, verb: &str, subject: &str) {
    log_in(context, WikiLayer::User, verb, subject);
}

fn log_in(context: &Context, layer: WikiLayer, verb: &str, subject: &str) {
    in_wiki(context, layer, "log.md")
        .iter()
        .for_each(|log| log_to(context, log, verb, subject));
}

fn log_to(context: &Context, log: &Path, verb: &str, subject: &str) {
    let subject = text::one_line(&text::printable(subject)).replace("[[", "[ [");
    // The change has been made, and a log that cannot be written does not undo it.
    let _ = disk::lock(log).and_then(|mut file| {
        let opening = if file.metadata()?.len() == 0 {
            LOG_OPENING
        } else {
            ""
        };
        disk::append(
            &mut file,
            &format!("{opening}\n## [{}] {verb} | {subject}\n", context.today()),
        )
    });
}

/// Opens a helper's override page in the user's editor. With no `layer`: its latest page, else where the helper itself is.
pub fn edit_page(context: &Context, name: &str, layer: Option<WikiLayer>) -> Result<Edited> {
    let library = catalog::library_naming(context, name);
    let helper = library.find(name)?;
    let of = |own: Layer| {
        if own == Layer::Repository {
            WikiLayer::Repo
        } else {
            WikiLayer::User
        }
    };
    let existing = helper
        .page()
        .pages
        .iter()
        .rfind(|(own, _)| own.is_by_hand() && layer.is_none_or(|layer| layer == of(*own)));
    let is_projects = helper
        .installation
        .as_ref()
        .is_some_and(|installation| installation.root.scope == Scope::Project);
    let layer = existing
        .map(|(own, _)| of(*own))
        .or(layer)
        .unwrap_or(if is_projects {
            WikiLayer::Repo
        } else {
            WikiLayer::User
        });
    let path = existing.map_or_else(
        || in_wiki(context, layer, &wiki::place(&helper.id)),
        |(_, path)| Ok(path.into()),
    )?;

    let is_new = !path.exists();
    if is_new {
        let mut inherited = helper.page().fields.to_keys();
        let needs = helper.needs.groups.iter().map(|group| {
            group
                .any_of
                .iter()
                .map(ToString::to_string)
                .collect::<serde_json::Value>()
        });
        let own = ["requires", "also_requires"].into_iter().zip(needs).chain([
            ("requires", serde_json::json!([])),
            ("always_load", false.into()),
            ("never_load", false.into()),
        ]);
        own.for_each(|(key, value)| _ = inherited.entry(key).or_insert(value));
        let comments: String = inherited
            .iter()
            .map(|(key, value)| format!("# {}\n", frontmatter::line(key, value)))
            .collect();
        let template = format!(
            "---\n# These are the values of {} now. Take the `#` off a line to overrule it.\n{comments}---\n",
            helper.id
        );
        disk::publish(&path, template.as_bytes())
            .with_context(|| format!("{}: not written", path.display()))?;
    }
    let before = fs::read(&path)?;
    let edited = process::edit(&context.env, &path);
    let is_changed = fs::read(&path).is_ok_and(|after| after != before);
    if is_changed {
        log_in(context, layer, "edit", &helper.id);
    } else if is_new && path.exists() {
        fs::remove_file(&path)?;
    }
    edited?;
    let errors = lint(context)
        .errors
        .into_iter()
        .filter(|finding| Path::new(&finding.path) == path)
        .collect();
    Ok(Edited {
        path,
        is_changed,
        errors,
    })
}

pub fn save_scan(context: &Context, profile: &Profile) -> Result<PathBuf> {
    let mut json = serde_json::to_value(profile)?;
    // The file may be committed, and the path is one machine's.
    json["repo_path"] = ".".into();
    json.as_object_mut()
        .map(|keys| keys.shift_remove("warnings"));
    file(
        context,
        "scan",
        &format!(
            "raw/scans/{}-{}",
            context.today(),
            &profile.profile_hash[..8]
        ),
        "json",
        &format!("{json:#}\n"),
    )
}

/// Writes a new file in the repository's wiki, beside any other of that name.
pub fn file(
    context: &Context,
    verb: &str,
    stem: &str,
    extension: &str,
    contents: &str,
) -> Result<PathBuf> {
    let mut within = format!("{stem}.{extension}");
    for number in 2.. {
        let path = in_wiki(context, WikiLayer::Repo, &within)?;
        if !path.exists() {
            disk::publish(&path, contents.as_bytes())
                .with_context(|| format!("{}: not written", path.display()))?;
            log_in(context, WikiLayer::Repo, verb, &within);
        }
        if disk::read_text(&path).is_ok_and(|own| own == contents) {
            break;
        }
        within = format!("{stem}-{number}.{extension}");
    }
    in_wiki(context, WikiLayer::Repo, &within)
}
