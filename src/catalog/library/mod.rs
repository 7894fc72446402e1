//! Joins what is installed with what the wiki says, into the one list that every decision is made over.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::inventory::{Card, Installation, Item};
use super::wiki::{self, Entity, Fields, Layer, Page, Publisher, Scope, Status, Wiki};
use crate::helper::Kind;
use crate::helper::launch::Launch;
use crate::records::events::TrackRecord;
use crate::support::error::Hinted;
use crate::support::ids::HelperId;
use crate::support::text;
use crate::technology::needs::{Basis, Breadth, Group, Needs};

pub struct Helper {
    pub id: HelperId,
    pub kind: Kind,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    /// Of its instructions, where they are at hand.
    pub tokens: u32,
    pub sha256: String,
    pub needs: Needs,
    /// None if it is only in the catalog.
    pub installation: Option<Installation>,
    /// A server that is reached at an address.
    pub is_remote: bool,
    /// The user has turned it down in this repository.
    pub is_dismissed: bool,
    /// Its hash, source or launch command show that it is the helper of a catalog's page.
    pub is_proven: bool,
    /// What its use and feedback are worth in this repository.
    pub track: TrackRecord,
    is_own_server: bool,
    page: Option<Box<Entity>>,
}

pub struct Library {
    /// Installed helpers first, each part in the order of its ids.
    pub helpers: Vec<Helper>,
    /// How many of them do not depend on the question. The rest were admitted from packs.
    pub settled: usize,
    /// The hashes of the ids that the installed helpers answer to.
    present: FxHashSet<u64>,
    dismissed: BTreeSet<HelperId>,
}

static NO_PAGE: std::sync::LazyLock<Entity> = std::sync::LazyLock::new(Entity::default);

impl Helper {
    fn new(id: HelperId, kind: Kind, card: Card, installation: Option<Installation>) -> Self {
        let is_own_server = kind == Kind::Mcp && card.is_own_server();
        let Card {
            name,
            description,
            tags,
            tokens,
            sha256,
            needs,
            is_remote,
            ..
        } = card;
        Self {
            id,
            kind,
            name,
            description,
            tags,
            tokens,
            sha256,
            needs,
            installation,
            is_remote,
            is_dismissed: false,
            track: TrackRecord::default(),
            is_proven: false,
            is_own_server,
            page: None,
        }
    }

    /// One that is only in the catalog. None for a note, and for an override with nothing to override.
    pub fn listed(pages: Vec<Page>) -> Option<Self> {
        let (id, kind) = pages
            .first()
            .and_then(|page| Some((page.id.clone(), page.kind?)))?;
        let page = Entity::merge(pages);
        let name = page
            .fields
            .name
            .clone()
            .unwrap_or_else(|| id[kind.prefix().len() + 1..].to_owned());
        let is_real = page.fields.has_source()
            || page.fields.description.is_some()
            || page.fields.status == Some(Status::Installed);
        is_real.then(|| {
            Self::new(
                HelperId::new(id),
                kind,
                Card {
                    name,
                    ..Card::default()
                },
                None,
            )
            .described_by(page)
        })
    }

    /// The rules of the gate that it set off.
    pub fn findings(&self) -> &[String] {
        let own = self
            .installation
            .as_ref()
            .map(|installation| installation.findings.as_slice())
            .filter(|own| !own.is_empty());
        own.or(self.page().fields.findings.as_deref())
            .unwrap_or_default()
    }

    /// Whether it is kitroute itself.
    pub fn is_own_server(&self) -> bool {
        self.is_own_server
    }

    /// An estimate of what its name and description add to every prompt. Hosts defer a server's tools.
    pub fn listing_tokens(&self) -> u32 {
        if matches!(self.kind, Kind::Mcp | Kind::Harness) {
            0
        } else {
            text::tokens(&self.name) + text::tokens(&self.description) + 2
        }
    }

    /// Its merged pages; empty if it has none.
    pub fn page(&self) -> &Entity {
        self.page.as_deref().unwrap_or(&NO_PAGE)
    }

    pub fn is_installed(&self) -> bool {
        self.installation.is_some() || self.page().fields.status == Some(Status::Installed)
    }

    pub fn path(&self) -> Option<String> {
        self.installation
            .as_ref()
            .map(|installation| installation.path.to_string_lossy().into_owned())
    }

    /// What an embedding model is told of it.
    #[cfg(feature = "embeddings")]
    pub fn gist(&self) -> String {
        format!("{}: {}", self.name.replace('-', " "), self.description)
    }

    /// Its id less the type.
    pub fn handle(&self) -> &str {
        self.id.handle()
    }

    /// From 0 to 1: the page's score, else what is to be expected of its publisher, less a share for each finding.
    pub fn quality(&self) -> f64 {
        let fields = &self.page().fields;
        let expected = match fields.publisher {
            Some(Publisher::Maker) => 0.9,
            Some(Publisher::Vendor) => 0.75,
            Some(Publisher::Community) => 0.55,
            Some(Publisher::Bulk) => 0.35,
            None => 0.5,
        };
        fields
            .quality_score
            .unwrap_or(expected * 0.8_f64.powi(self.findings().len().min(9) as i32))
    }

    pub fn install_command(&self) -> Option<String> {
        let can_install = !self.is_installed() && self.page().fields.is_installable(self.kind);
        can_install.then(|| format!("kitroute add {}", self.id))
    }

    /// Lays `page` over what the helper says of itself.
    fn described_by(mut self, page: Entity) -> Self {
        let fields = &page.fields;
        if self.description.is_empty() {
            self.description = fields.description.clone().unwrap_or_default();
        }
        self.tags.extend(fields.tags.iter().flatten().cloned());
        if fields.requires.is_some() {
            self.needs = Needs {
                basis: Basis::Page,
                ..Needs::default()
            };
        }
        let required = [&fields.requires, &fields.also_requires]
            .into_iter()
            .flatten()
            .filter(|list| !list.is_empty());
        self.needs.groups.extend(required.map(|any_of| Group {
            any_of: any_of.clone(),
            is_binding: true,
        }));
        match fields.scope {
            Some(Scope::Task) => self.needs.breadth = Breadth::Task,
            Some(Scope::Stack) => {
                self.needs = Needs {
                    breadth: Breadth::Stack,
                    doubt: None,
                    ..self.needs
                }
            }
            None => {}
        }
        Self {
            page: Some(Box::new(page)),
            ..self
        }
    }
}

/// The ids under which a user's page binds to an installed helper, most general first.
pub fn page_ids(item: &Item) -> Vec<String> {
    let mut ids = vec![item.kind.id(&item.card.slug).to_string()];
    // Windows allows no colon in a file's name.
    ids.extend(item.id.contains(':').then(|| item.id.replace(':', "-")));
    ids.extend((ids[0] != item.id).then(|| item.id.to_string()));
    ids
}

fn hash(id: &str) -> u64 {
    std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, id)
}

impl Drop for Library {
    /// Freeing ten thousand helpers takes milliseconds, which no answer should wait for.
    fn drop(&mut self) {
        let helpers = std::mem::take(&mut self.helpers);
        rayon::spawn(move || drop(helpers));
    }
}

impl Library {
    pub fn new(items: Vec<Item>, wiki: Wiki, dismissed: BTreeSet<HelperId>) -> Self {
        // Items are large, so their places are sorted and each is moved once.
        let mut order: Vec<usize> = (0..items.len()).collect();
        let (published, ()) = rayon::join(
            || Published::new(&wiki),
            || order.par_sort_by_key(|&place| &items[place].id),
        );
        let mut unsorted: Vec<Option<Item>> = items.into_iter().map(Some).collect();
        let items: Vec<Item> = order
            .into_iter()
            .filter_map(|place| unsorted[place].take())
            .collect();
        let pages_by_id: FxHashMap<&str, &Vec<Page>> = wiki
            .entries
            .iter()
            .map(|(id, pages)| (id.as_str(), pages))
            .collect();
        let join = |item: Item| {
            let proven = published.identify(&item);
            let own_ids = page_ids(&item);
            let pages_of = |id: &str| pages_by_id.get(id).copied().into_iter().flatten();
            // A name alone does not show that this is the catalog's helper, but a person's page means the one at hand.
            let personal = own_ids
                .iter()
                .filter(|id| Some(id.as_str()) != proven)
                .flat_map(|id| pages_of(id));
            let mut pages: Vec<&Page> = proven.into_iter().flat_map(pages_of).collect();
            pages.extend(personal.filter(|page| page.layer.is_by_hand()));
            pages.sort_by_key(|page| page.source);
            let by_hand = |sets: fn(&Fields) -> bool| {
                pages
                    .iter()
                    .any(|page| page.layer.is_by_hand() && sets(&page.fields))
            };
            let (is_scoped_by_hand, is_required_by_hand) = (
                by_hand(|keys| keys.scope.is_some()),
                by_hand(|keys| keys.requires.is_some()),
            );
            let page =
                (!pages.is_empty()).then(|| Entity::merge(pages.into_iter().map(as_evidence)));
            let answers_to: Vec<u64> = proven
                .into_iter()
                .chain(own_ids.iter().map(String::as_str))
                .map(hash)
                .collect();

            let helper = Helper {
                is_proven: proven.is_some(),
                ..Helper::new(item.id, item.kind, *item.card, Some(item.installation))
            };
            let named =
                (proven.is_some() && helper.needs.basis == Basis::Name && !is_required_by_hand)
                    .then(|| helper.needs.clone());
            let mut helper = page.into_iter().fold(helper, Helper::described_by);
            if let Some(named) = named.filter(|_| helper.needs.basis == Basis::Page) {
                helper.needs.second(named);
            }
            // The catalog's `scope: task` stops a suggestion. Whoever installed the helper has such tasks.
            if helper.needs.breadth == Breadth::Task && !is_scoped_by_hand {
                helper.needs.breadth = Breadth::Narrow;
            }
            (helper, answers_to)
        };
        let (mut helpers, mut ids) = (
            Vec::with_capacity(items.len() + wiki.entries.len()),
            Vec::new(),
        );
        items
            .into_par_iter()
            .with_min_len(500)
            .map(join)
            .unzip_into_vecs(&mut helpers, &mut ids);
        let present = ids.concat().into_iter().collect();
        let mut library = Self {
            helpers,
            settled: 0,
            present,
            dismissed,
        };
        let listed: Vec<Helper> = wiki
            .entries
            .into_values()
            .filter_map(Helper::listed)
            .filter(|helper| !library.has_installed(helper))
            .collect();
        library.helpers.extend(listed);
        for helper in library
            .helpers
            .iter_mut()
            .filter(|_| !library.dismissed.is_empty())
        {
            helper.is_dismissed = library.dismissed.contains(&helper.id);
        }
        library.settled = library.helpers.len();
        library
    }

    fn has_installed(&self, listed: &Helper) -> bool {
        [&listed.id, &listed.kind.id(&text::slug(&listed.name))]
            .iter()
            .any(|id| self.present.contains(&hash(id)))
    }

    /// Adds a pack's page, and gives its helper's slot. None if the library had that helper from the start.
    pub fn admit(&mut self, page: Page) -> Option<usize> {
        let (settled, admitted) = self.helpers.split_at(self.settled);
        let listed = &settled[settled.partition_point(|helper| helper.installation.is_some())..];
        if listed
            .binary_search_by(|helper| helper.id.as_str().cmp(&page.id))
            .is_ok()
        {
            return None;
        }
        // A question touches few pages, and one that lists them all does not repeat itself.
        if let Some(place) = admitted
            .iter()
            .take(1000)
            .position(|helper| helper.id == page.id)
        {
            return Some(self.settled + place);
        }
        let helper = Helper::listed(vec![page]).filter(|helper| !self.has_installed(helper))?;
        self.helpers.push(Helper {
            is_dismissed: self.dismissed.contains(&helper.id),
            ..helper
        });
        Some(self.helpers.len() - 1)
    }

    /// The helpers that an id or a name means. An installed one outranks the catalog's, and a winning copy its shadows.
    pub fn matching(&self, name: &str) -> Vec<usize> {
        let ids: BTreeSet<String> = wiki::targets(name).into_iter().collect();
        let is_meant = |helper: &Helper| {
            ids.contains(helper.id.as_str()) || helper.name.eq_ignore_ascii_case(name)
        };
        let rank = |helper: &Helper| {
            (
                helper.id != name,
                !helper.is_installed(),
                !ids.contains(helper.id.as_str()),
            )
        };
        let meant = || {
            self.helpers
                .iter()
                .enumerate()
                .filter(|(_, helper)| is_meant(helper))
        };
        let best = meant().map(|(_, helper)| rank(helper)).min();
        meant()
            .filter(|(_, helper)| Some(rank(helper)) == best)
            .map(|(index, _)| index)
            .collect()
    }

    /// The one helper that `name` means.
    pub fn find(&self, name: &str) -> Result<&Helper> {
        match self.matching(name)[..] {
            [only] => Ok(&self.helpers[only]),
            [] => bail!("{}", self.unknown(name, [])),
            ref several => {
                let ids = several
                    .iter()
                    .take(20)
                    .map(|&index| &self.helpers[index].id);
                bail!(Hinted::new(
                    format!("`{name}` is the name of several helpers"),
                    format!("say {}", text::series(ids, "or"))
                ))
            }
        }
    }

    /// The message for a name that nothing has.
    pub fn unknown<'a>(
        &'a self,
        name: &str,
        other_names: impl IntoIterator<Item = &'a str>,
    ) -> String {
        let spelled = |helper: &'a Helper| {
            if name.contains('/') {
                &helper.id
            } else {
                helper.handle()
            }
        };
        let fix = text::did_you_mean(
            name,
            self.helpers.iter().map(spelled).chain(other_names),
            "`kitroute list --all` shows every helper",
        );
        format!(
            "nothing is named `{}`\nhint: {fix}",
            text::shorten(name, 80)
        )
    }
}

/// A page as it describes an installed helper. An import only inferred the needs, which the helper's own text does better.
fn as_evidence(page: &Page) -> Page {
    let mut page = page.clone();
    if page.layer == Layer::Imported {
        (
            page.fields.requires,
            page.fields.also_requires,
            page.fields.scope,
        ) = (None, None, None);
    }
    page
}

/// What shows that an installed helper is this page's.
pub fn proofs_of(Page { id, fields, .. }: &Page) -> Vec<String> {
    let name = fields
        .name
        .as_deref()
        .or(id.rsplit('/').next())
        .unwrap_or(id);
    let provenance = fields
        .source_url
        .as_deref()
        .map(|url| provenance(url, &text::slug(name)));
    let launch = fields.launch.as_deref().and_then(Launch::identity);
    [fields.sha256.clone(), provenance, launch]
        .into_iter()
        .flatten()
        .collect()
}

/// The same, from the helper's side.
pub fn proofs_for(Item { card, .. }: &Item) -> impl Iterator<Item = Cow<'_, str>> {
    let of_origin = card
        .origin
        .iter()
        .flat_map(|origin| [origin.into(), provenance(origin, &card.slug).into()]);
    std::iter::once(Cow::from(&card.sha256)).chain(of_origin)
}

/// The catalog's pages, by their proofs.
struct Published<'a>(FxHashMap<String, &'a Page>);

impl<'a> Published<'a> {
    fn new(wiki: &'a Wiki) -> Self {
        let firsts = wiki.entries.values().filter_map(|pages| pages.first());
        Self(
            firsts
                .flat_map(|page| proofs_of(page).into_iter().map(move |proof| (proof, page)))
                .collect(),
        )
    }

    fn identify(&self, item: &Item) -> Option<&'a str> {
        let page = proofs_for(item).find_map(|proof| {
            self.0
                .get(&*proof)
                .filter(|page| page.kind == Some(item.kind))
        });
        page.map(|page| page.id.as_str())
    }
}

/// `owner/repo slug`, however the repository's address was written.
fn provenance(url: &str, slug: &str) -> String {
    let repository = url.trim_end_matches('/').trim_end_matches(".git");
    let repository = ["https://github.com/", "git@github.com:"]
        .iter()
        .fold(repository, |rest, host| rest.trim_start_matches(host));
    format!("{} {slug}", repository.to_lowercase())
}
