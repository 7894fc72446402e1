//! A candidate from a page of the catalog, checked against what the page has pinned.

use anyhow::{Result, ensure};

use super::fetched::candidate_in;
use crate::catalog::wiki::{self, Entity, Fields, Layer, Page, Status};
use crate::context::Context;
use crate::helper::launch::Launch;
use crate::helper::{Kind, learned};
use crate::install::candidate::Candidate;
use crate::install::products::PRODUCTS;
use crate::install::sources::Sources;
use crate::records::addresses;
use crate::source::address::Address;
use crate::source::origin::{Origin, Via};
use crate::source::package::Package;
use crate::source::snapshot::Snapshot;
use crate::source::vet::Concern;
use crate::support::error::Hinted;
use crate::support::text;

const PROPRIETARY: &str = "LicenseRef-Proprietary";

/// Fails unless the user agrees that this source be contacted.
pub type ConfirmContact<'a> = &'a dyn Fn(&Origin) -> Result<()>;

/// A helper of the catalog that may be installed, and has not been fetched yet.
pub struct Listed {
    id: String,
    fields: Fields,
    from_repository: bool,
    source: ListedSource,
}

enum ListedSource {
    Server(Box<Launch>),
    Files(Origin),
}

/// Works out where the helper that `pages` describe comes from.
pub fn resolve_listed(
    context: &Context,
    pages: Vec<Page>,
    confirm_contact: ConfirmContact<'_>,
) -> Result<Listed> {
    let kind = pages
        .first()
        .and_then(|page| page.kind)
        .unwrap_or(Kind::Skill);
    let from_repository = pages
        .iter()
        .any(|page| page.layer == Layer::Repository && page.fields.has_source());
    let Entity { id, fields, .. } = Entity::merge(pages);
    ensure_installable(&id, kind, &fields)?;

    let source = match &fields.launch {
        Some(launch) if kind == Kind::Mcp => ListedSource::Server(launch.clone()),
        _ => {
            let origin = pinned_origin(context, &fields)?;
            if from_repository && !context.restricted_fetcher().allows_origin(&origin) {
                confirm_contact(&origin)?;
            }
            ListedSource::Files(origin)
        }
    };
    Ok(Listed {
        id,
        fields,
        from_repository,
        source,
    })
}

impl Listed {
    pub fn is_server(&self) -> bool {
        matches!(self.source, ListedSource::Server(_))
    }

    pub fn fetch(self, context: &Context, sources: &Sources<'_>) -> Result<Candidate> {
        let mut candidate = match &self.source {
            ListedSource::Server(launch) => server_candidate(&self.id, &self.fields, launch),
            ListedSource::Files(origin) => sources.read(origin, |snapshot, within| {
                read_pinned(context, snapshot, within, origin.clone(), &self.fields)
            })?,
        };
        candidate.notes.extend(cautions(&self.fields));
        candidate.origin.catalog = Some(self.id);
        candidate.from_repository = self.from_repository;
        Ok(candidate)
    }
}

fn ensure_installable(id: &str, kind: Kind, fields: &Fields) -> Result<()> {
    ensure!(
        kind != Kind::Harness,
        Hinted::new(
            format!("{id} is a host, not a helper"),
            format!("run `kitroute harness install {id}`")
        )
    );
    ensure!(
        kind != Kind::Plugin,
        Hinted::new(
            format!("{id} is a plugin, which only its host can install"),
            match &fields.install {
                Some(command) => format!("run `{command}`"),
                None => "use the host's own command for plugins".to_owned(),
            }
        )
    );
    ensure!(
        fields.is_installable(kind),
        Hinted::new(
            format!("the page of {id} gives no source to install"),
            format!("add one with `kitroute wiki edit {id}`")
        )
    );
    ensure!(
        fields.never_load != Some(true) && fields.status != Some(Status::Broken),
        Hinted::new(
            format!("{id} is marked `never_load` or `broken`"),
            format!("`kitroute why {id}` names the page")
        )
    );
    Ok(())
}

/// The address that a page gives, or else its local path.
fn written_source(fields: &Fields) -> &str {
    let source = fields.source_url.as_deref().or(fields.path.as_deref());
    source.unwrap_or("")
}

/// A server needs no fetching: its page holds the command.
fn server_candidate(id: &str, fields: &Fields, launch: &Launch) -> Candidate {
    let name = fields.name.as_deref().or(id.rsplit('/').next());
    let slug = text::slug(name.unwrap_or(id));
    let origin = Origin {
        source: Address::new(written_source(fields)),
        ..Origin::default()
    };
    let mut candidate = Candidate::new(Kind::Mcp, slug, origin, Package::of_launch(launch));
    candidate.launch = Some(launch.clone());
    if !launch.env.is_empty() {
        candidate.notes.push(format!(
            "It reads {} from your environment.",
            text::series(&launch.env, "and")
        ));
    }
    for placeholder in &launch.placeholders {
        candidate.notes.push(format!(
            "Put your own value in the place of `{placeholder}` before you use it."
        ));
    }
    candidate
}

fn pinned_origin(context: &Context, fields: &Fields) -> Result<Origin> {
    // Without an address, `path` is the source itself and not a place within it.
    let path = match fields.source_url {
        Some(_) => fields.path.as_deref(),
        None => None,
    };
    let address = addresses::recall(&context.env, written_source(fields))?;
    Origin::parse(address.expose(), &context.env, &context.repo)?
        .narrowed(path, fields.commit.as_deref())
}

/// Reads the helper at `origin`. If it is not what the page has pinned, the gate will block it.
fn read_pinned(
    context: &Context,
    snapshot: &Snapshot<'_>,
    within: &str,
    origin: Origin,
    fields: &Fields,
) -> Result<Candidate> {
    let mut candidate = candidate_in(context, snapshot, within, origin)?;

    let is_other_tree = match (&fields.git_tree, snapshot.tree_id(within)) {
        (Some(pinned), Some(fetched)) => *pinned != fetched,
        _ => false,
    };
    if is_other_tree || is_other_text(&candidate, fields) {
        let package = &mut candidate.package;
        package.faults.push(Concern::block(
            "hash-mismatch",
            &package.main,
            "is not what the catalog's page has pinned",
        ));
    }
    Ok(candidate)
}

/// Whether the page pins a hash that the main file does not have. Publishers hash its bytes, and
/// the pages that kitroute writes hash its text, so either may match.
fn is_other_text(candidate: &Candidate, fields: &Fields) -> bool {
    let Some(pinned) = &fields.sha256 else {
        return false;
    };
    let package = &candidate.package;
    if let Some(file) = package.files().get(&package.main)
        && text::sha256(&file.bytes).eq_ignore_ascii_case(pinned)
    {
        return false;
    }
    // Learned entries are left out only in a local folder or a pinned commit. From a source that
    // can move, they would be a way to add text that the hash does not cover.
    let mut source = package.text();
    if candidate.origin.via == Via::Folder || fields.commit.is_some() {
        source = learned::without_entries(&source).into_owned();
    }
    !text::sha256(source.as_bytes()).eq_ignore_ascii_case(pinned)
}

/// What the page's flags and status mean for whoever installs the helper.
fn cautions(fields: &Fields) -> Vec<String> {
    let flags = fields.flags.as_deref().unwrap_or(&[]);
    let mut notes: Vec<String> = PRODUCTS
        .cautions
        .iter()
        .filter(|caution| flags.contains(&caution.flag))
        .map(|caution| caution.note.clone())
        .collect();
    match fields.license.as_deref() {
        Some(PROPRIETARY) => notes.push("Its licence is proprietary.".to_owned()),
        // A person's own page may just not say.
        None if fields.source == Some(wiki::Origin::Shipped) && fields.launch.is_none() => {
            notes.push("Its publisher states no licence.".to_owned());
        }
        _ => {}
    }
    if fields.status == Some(Status::Deprecated) {
        notes.push("Its page says that it is deprecated.".to_owned());
    }
    notes
}
