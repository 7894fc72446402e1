//! A skill, subagent, MCP server, plugin or harness, with all that its file and its pages say.

use std::sync::LazyLock;

use url::Url;

use crate::catalog::inventory::{Activation, Card, Dependency, Installation, OffSwitch};
use crate::catalog::wiki::{Entity, Fields, Page, Publisher, Scope, Status};
use crate::helper::Kind;
use crate::hosts::plugins::Plugin;
use crate::records::events::TrackRecord;
use crate::support::ids::HelperId;
use crate::support::text;
use crate::technology::needs::{Basis, Breadth, Group, Needs};

/// The sites on which the first part of a path is the owner.
const FORGES: [&str; 4] = ["github.com", "gitlab.com", "codeberg.org", "bitbucket.org"];

/// What a host's list of helpers spends on the punctuation around each entry.
const LISTING_OVERHEAD_TOKENS: u32 = 2;

/// The share of its expected quality that a helper keeps for each rule of the gate that it set off.
const QUALITY_KEPT_PER_FINDING: f64 = 0.8;
/// More findings than this lower the quality no further.
const MAX_COUNTED_FINDINGS: usize = 9;

static NO_PAGE: LazyLock<Entity> = LazyLock::new(Entity::default);

pub struct Helper {
    pub id: HelperId,
    pub kind: Kind,
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub activation: Activation,
    /// An estimate of the size of its instructions; 0 if they are not at hand.
    pub tokens: u32,
    pub sha256: String,
    pub needs: Needs,
    /// None if it is only in the catalog.
    pub installation: Option<Installation>,
    /// It is a server that is reached at an address.
    pub is_remote: bool,
    /// The user has turned it down in this repository.
    pub is_dismissed: bool,
    /// Its hash, source or launch command show that it is the helper of a catalog's page.
    pub is_proven: bool,
    /// What its use and feedback are worth in this repository.
    pub track: TrackRecord,
    /// An installer has noted where it came from.
    pub(super) has_origin: bool,
    /// The version of a library that it says it is for.
    pub(super) library_version: Option<String>,
    /// It is a copy of a dependency's skill, with another text.
    pub(super) is_outdated_copy: bool,
    is_own_server: bool,
    page: Option<Box<Entity>>,
}

impl Helper {
    /// A helper as it describes itself, with no page.
    pub(super) fn new(
        id: HelperId,
        kind: Kind,
        card: Card,
        installation: Option<Installation>,
    ) -> Self {
        Self {
            is_own_server: kind == Kind::Mcp && card.is_own_server(),
            has_origin: card.origin.is_some(),
            library_version: card.library_version,
            id,
            kind,
            name: card.name,
            description: card.description,
            tags: card.tags,
            activation: card.activation,
            tokens: card.tokens,
            sha256: card.sha256,
            needs: card.needs,
            installation,
            is_remote: card.is_remote,
            is_dismissed: false,
            is_proven: false,
            is_outdated_copy: false,
            track: TrackRecord::default(),
            page: None,
        }
    }

    /// The helper that the pages for one id describe, when it is only in the catalog. None for a
    /// note, and for an override that has nothing to override.
    pub fn listed(pages: Vec<Page>) -> Option<Self> {
        let kind = pages.first()?.kind?;
        let page = Entity::merge(pages);
        let describes_helper = page.fields.has_source()
            || page.fields.description.is_some()
            || page.fields.status == Some(Status::Installed);
        if !describes_helper {
            return None;
        }
        let id = HelperId::new(&page.id);
        let card = Card {
            name: page
                .fields
                .name
                .as_deref()
                .unwrap_or(id.handle())
                .to_owned(),
            ..Card::default()
        };
        let mut helper = Self::new(id, kind, card, None);
        helper.attach_page(page);
        Some(helper)
    }

    /// Lays `page` over what the helper says of itself. Its own description stays, if it has one.
    pub(super) fn attach_page(&mut self, page: Entity) {
        if self.description.is_empty()
            && let Some(description) = &page.fields.description
        {
            self.description = description.clone();
        }
        if let Some(tags) = &page.fields.tags {
            self.tags.extend_from_slice(tags);
        }
        overlay_needs(&mut self.needs, &page.fields);
        self.page = Some(Box::new(page));
    }

    /// Takes over what the page of its plugin says of the whole: a block, and needs for which this
    /// helper has no page of its own.
    pub(super) fn inherit(&mut self, plugin_page: &Entity) {
        if plugin_page.fields.is_blocked() && !self.is_blocked() {
            let page = self.page.get_or_insert_default();
            page.fields.never_load = Some(true);
            page.overruled_in = plugin_page.overruled_in.clone();
        }
        if self.needs.basis != Basis::Page {
            overlay_needs(&mut self.needs, &plugin_page.fields);
        }
    }

    /// Its merged pages; empty if it has none.
    pub fn page(&self) -> &Entity {
        self.page.as_deref().unwrap_or(&NO_PAGE)
    }

    /// Its id without the type.
    pub fn handle(&self) -> &str {
        self.id.handle()
    }

    /// The path of its file, or of the config that names it. None if it is only in the catalog.
    pub fn path(&self) -> Option<String> {
        let installation = self.installation.as_ref()?;
        Some(installation.path.to_string_lossy().into_owned())
    }

    /// Whether it was found on this machine, or its page says that it is installed.
    pub fn is_installed(&self) -> bool {
        self.installation.is_some() || self.page().fields.status == Some(Status::Installed)
    }

    /// Whether it is a skill whose file was found, so that there is a text to serve.
    pub fn is_installed_skill(&self) -> bool {
        self.kind == Kind::Skill && self.installation.is_some()
    }

    /// The installed package that ships it, if one does.
    pub fn dependency(&self) -> Option<&Dependency> {
        Some(self.installation.as_ref()?.dependency()?)
    }

    /// Whether it is one version of a dependency's skill, and another is the one to serve.
    pub fn is_superseded(&self) -> bool {
        let is_replaced = self
            .installation
            .as_ref()
            .is_some_and(|copy| copy.is_replaced);
        self.is_outdated_copy || (is_replaced && self.dependency().is_some())
    }

    /// Why the gate holds it back, if it is a dependency's skill and the gate does.
    pub fn gate_objection(&self) -> Option<&str> {
        self.installation.as_ref()?.objection.as_deref()
    }

    /// Whether one of its pages says `never_load`.
    pub fn is_blocked(&self) -> bool {
        self.page().fields.is_blocked()
    }

    /// The settings by which the user has switched it off, in any host.
    pub fn off_switches(&self) -> impl Iterator<Item = &OffSwitch> {
        self.installation.iter().flat_map(|copy| &copy.switched_off)
    }

    /// The plugins that it is, or is part of: one for each host that has the plugin.
    pub fn plugins(&self) -> Vec<&Plugin> {
        self.installation
            .iter()
            .flat_map(Installation::plugins)
            .collect()
    }

    /// For a plugin, the names of what these copies of it have that kitroute cannot judge.
    pub fn unknown_parts(&self, copies: &[&Plugin]) -> Vec<String> {
        let mut unknown = Vec::new();
        for copy in copies {
            unknown.extend_from_slice(&copy.contents.unknown);
        }
        unknown.sort();
        unknown.dedup();
        if self
            .installation
            .as_ref()
            .is_some_and(|copy| copy.has_unread_parts)
        {
            unknown.push("a file that was not read".to_owned());
        }
        unknown
    }

    /// Whether it is kitroute itself.
    pub fn is_own_server(&self) -> bool {
        self.is_own_server
    }

    /// Its needs as a page would have them: for each group, the technologies that meet it.
    pub fn written_needs(&self) -> Vec<Vec<String>> {
        let groups = self.needs.groups.iter();
        groups
            .map(|group| group.any_of.iter().map(ToString::to_string).collect())
            .collect()
    }

    /// The rules of the gate that it set off when it was installed, or else those on its page.
    pub fn findings(&self) -> &[String] {
        if let Some(installation) = &self.installation
            && !installation.findings.is_empty()
        {
            return &installation.findings;
        }
        self.page().fields.findings.as_deref().unwrap_or_default()
    }

    /// An estimate of what its name and description add to every prompt.
    pub fn listing_tokens(&self) -> u32 {
        // Hosts defer a server's tools, and list a plugin's helpers and not the plugin.
        if !self.kind.has_instructions() || self.installation.as_ref().is_some_and(is_unlisted) {
            return 0;
        }
        text::tokens(&self.name) + text::tokens(&self.description) + LISTING_OVERHEAD_TOKENS
    }

    /// From 0 to 1: the page's score, or else what is to be expected of its publisher, less a share
    /// for each finding.
    pub fn quality(&self) -> f64 {
        let fields = &self.page().fields;
        if let Some(score) = fields.quality_score {
            return score;
        }
        let findings = self.findings().len().min(MAX_COUNTED_FINDINGS);
        let publisher = match self.dependency() {
            Some(_) => Some(Publisher::Maker),
            None => fields.publisher,
        };
        expected_quality(publisher) * QUALITY_KEPT_PER_FINDING.powi(findings as i32)
    }

    /// The owner of the repository that its page names, or else the site.
    pub fn publisher(&self) -> String {
        let address = self.page().fields.source_url.as_deref().unwrap_or("");
        let Ok(address) = Url::parse(address) else {
            return "unknown".to_owned();
        };
        let site = address.host_str().unwrap_or("unknown");
        let owner = address.path_segments().and_then(|mut parts| parts.next());
        match owner {
            Some(owner) if FORGES.contains(&site) && !owner.is_empty() => owner.to_owned(),
            _ => site.to_owned(),
        }
    }

    /// None if it is installed, or if its page does not say how to install it.
    pub fn install_command(&self) -> Option<String> {
        let can_install = !self.is_installed() && self.page().fields.is_installable(self.kind);
        can_install.then(|| format!("kitroute add {}", self.id))
    }
}

/// Whether it waits in a package, or the user has taken it out of a host's listing.
fn is_unlisted(installation: &Installation) -> bool {
    installation.root.package().is_some()
        || installation
            .off_in()
            .into_iter()
            .any(|host| installation.is_unlisted_in(host))
}

/// The quality of a helper that has no score of its own. An unknown publisher is in the middle.
fn expected_quality(publisher: Option<Publisher>) -> f64 {
    match publisher {
        Some(Publisher::Maker) => 0.9,
        Some(Publisher::Vendor) => 0.75,
        Some(Publisher::Community) => 0.55,
        None => 0.5,
        Some(Publisher::Bulk) => 0.35,
    }
}

/// A page's `requires` replaces the inferred needs, and its `also_requires` adds to them.
fn overlay_needs(needs: &mut Needs, fields: &Fields) {
    if fields.requires.is_some() {
        *needs = Needs {
            basis: Basis::Page,
            ..Needs::default()
        };
    }
    for required in [&fields.requires, &fields.also_requires] {
        if let Some(any_of) = required
            && !any_of.is_empty()
        {
            needs.groups.push(Group {
                any_of: any_of.clone(),
                is_binding: true,
            });
        }
    }
    match fields.scope {
        Some(Scope::Task) => needs.breadth = Breadth::Task,
        Some(Scope::Stack) => {
            needs.breadth = Breadth::Stack;
            needs.doubt = None;
        }
        None => {}
    }
}
