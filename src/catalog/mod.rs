//! Gathers what every decision rests on: the profile, what is installed, and the catalog.

pub mod curate;
#[cfg(feature = "embeddings")]
pub mod embeddings;
pub mod index;
pub mod instructions;
pub mod inventory;
pub mod library;
pub mod listing;
pub mod lookup;
pub mod wiki;

use rustc_hash::FxHashSet;

use self::index::{Label, Packs};
use self::inventory::Item;
use self::library::Library;
use self::wiki::{Layer, Page, Source, Wiki, pack};
use crate::context::Kit;
use crate::helper::Kind;
use crate::records::foreign::Locks;
use crate::scan::{self, Profile};
use crate::source::origin::Via;
use crate::support::finding::{Code, Finding, ordered};

/// How many more of the packs' helpers than there are places are considered for a technology.
const RUNNERS_UP: usize = 2;

impl Kit {
    pub fn profile(&self) -> Profile {
        if self.is_shared {
            return Profile::none();
        }
        scan::scan(
            &self.repo,
            &self.focus,
            &self.settings.config.scan,
            &self.settings.technologies,
        )
    }

    pub fn installed(&self, findings: &mut Vec<Finding>) -> Vec<Item> {
        let roots = inventory::roots(
            &self.env,
            &self.repo,
            &self.focus,
            &self.settings.config,
            findings,
        );
        let mut items = inventory::read(
            roots,
            &self.repo,
            &self.cache,
            &self.settings.technologies,
            findings,
        );
        // An installer's record shows whose helper it is, even after an edit or an update.
        let locks = Locks::read(&self.env, &self.repo, findings);
        let installs = self
            .installs()
            .map_err(|error| findings.push(self.unusable("the record of installs", &error)))
            .unwrap_or_default();
        let installs: rustc_hash::FxHashMap<_, _> = installs
            .installs
            .iter()
            .map(|install| (install.path.as_path(), install))
            .collect();
        let has_records = !installs.is_empty() || !locks.is_empty();
        for item in items
            .iter_mut()
            .filter(|item| has_records && item.kind != Kind::Mcp)
        {
            let own = item.seat.ways().find_map(|(_, path)| installs.get(path));
            let origin = own
                .map(|own| &own.origin)
                .or_else(|| Some(&locks.get(&item.card.slug, &item.seat.path)?.origin));
            if let Some(origin) = origin.filter(|origin| origin.via != Via::Written) {
                item.card.origin = Some(origin.source.clone());
            }
            item.seat.findings = own.map(|own| own.findings.clone()).unwrap_or_default();
        }
        items
    }

    fn unusable(&self, what: &str, error: &anyhow::Error) -> Finding {
        Finding::new(
            Code::Unreadable,
            &self.repo,
            format!("{what} is not used: {error}"),
        )
    }

    pub fn wiki_sources(&self) -> Vec<Source> {
        Source::stack(
            self.env.config_dir().map(|folder| folder.join("wiki")),
            &self.settings.config.wiki_dirs,
            &self.repo,
        )
    }

    /// The pages that are files of their own, or shipped, in the order of their layers.
    pub fn loose_pages(&self, findings: &mut Vec<Finding>) -> Vec<Page> {
        findings.extend(
            self.settings
                .config
                .wiki_dirs
                .iter()
                .filter(|folder| !folder.exists())
                .map(Finding::missing_folder),
        );
        let pages = self
            .wiki_sources()
            .iter()
            .flat_map(|source| source.pages(&self.cache, &self.settings.technologies, findings))
            .collect();
        findings.extend(self.packs().into_iter().flat_map(Packs::findings).cloned());
        pages
    }

    pub fn pack_files(&self) -> Vec<std::path::PathBuf> {
        self.wiki_sources()
            .iter()
            .filter(|source| source.layer == Layer::User)
            .flat_map(|source| pack::all_in(&source.folder))
            .collect()
    }

    pub fn packs(&self) -> Option<&Packs> {
        let open = || {
            let files = Some(self.pack_files()).filter(|files| !files.is_empty())?;
            Packs::open(&files, &self.cache, &self.settings.technologies).ok()
        };
        self.packs.get_or_init(open).as_ref()
    }

    /// Every imported page. Only a command that lists them all should ask.
    pub fn packed_pages(&self) -> impl Iterator<Item = Page> {
        self.packs()
            .into_iter()
            .flat_map(|packs| (0..packs.size()).filter_map(|slot| packs.page(slot)))
    }

    /// `loose` over those of the packs' pages that they override, that describe `items`, or that have one of `ids`.
    pub fn wiki(
        &self,
        mut loose: Vec<Page>,
        items: &[Item],
        ids: &[String],
        findings: &mut Vec<Finding>,
    ) -> Wiki {
        if let Some(packs) = self.packs() {
            let shipped = loose.partition_point(|page| page.layer == Layer::Shipped);
            let proofs: Vec<_> = items.iter().flat_map(library::proofs_for).collect();
            let ids = loose[shipped..]
                .iter()
                .map(|page| &page.id)
                .chain(ids)
                .map(|id| Label::Id(id));
            let mut known: FxHashSet<String> = loose[..shipped]
                .iter()
                .map(|page| page.id.clone())
                .collect();
            let labels = ids.chain(proofs.iter().map(|proof| Label::Proof(proof)));
            let packed: Vec<Page> = labels
                .flat_map(|label| packs.find(&label, 1))
                .filter(|page| known.insert(page.id.clone()))
                .collect();
            loose.splice(shipped..shipped, packed);
        }
        Wiki::new(loose, findings)
    }

    pub fn library(&self) -> (Library, Vec<Finding>) {
        self.library_of(|_| true)
    }

    /// With the imported helpers that `name` may mean.
    pub fn library_naming(&self, name: &str) -> (Library, Vec<Finding>) {
        let (mut library, findings) = self.library();
        self.admit_named(&mut library, name);
        (library, findings)
    }

    pub fn admit_named(&self, library: &mut Library, name: &str) {
        let pages = wiki::targets(name).into_iter().flat_map(|id| {
            self.packs()
                .and_then(|packs| packs.find(&Label::Id(&id), 1).pop())
        });
        pages.for_each(|page| _ = library.admit(page));
    }

    pub fn library_of(&self, is_wanted: impl Fn(&Item) -> bool) -> (Library, Vec<Finding>) {
        // Outside any parallel work, since building their index is parallel itself.
        self.packs();
        let (mut findings, mut of_wiki) = (self.settings.findings.clone(), Vec::new());
        let (mut items, pages) = rayon::join(
            || self.installed(&mut findings),
            || self.loose_pages(&mut of_wiki),
        );
        items.retain(is_wanted);
        let wiki = self.wiki(pages, &items, &[], &mut of_wiki);
        let record = self
            .record()
            .map_err(|error| findings.push(self.unusable("the record of dismissals", &error)))
            .unwrap_or_default();
        (
            Library::new(items, wiki, record.dismissed),
            ordered([findings, of_wiki].concat()),
        )
    }

    pub fn survey(&self) -> Survey {
        let packs = self.packs();
        let ((profile, experience), (mut library, findings)) = rayon::join(
            || (self.profile(), self.ledger().experience(&self.cache)),
            || self.library(),
        );
        let (stack, now) = (profile.primaries(), self.env.now());
        for helper in library
            .helpers
            .iter_mut()
            .filter(|_| !experience.skills.is_empty())
        {
            helper.track = experience
                .skills
                .get(&helper.id)
                .map(|stats| stats.track(&stack, now))
                .unwrap_or_default();
        }
        let considered = self.settings.config.suggestions.max_per_technology.min(20) + RUNNERS_UP;
        for (packs, found) in packs
            .into_iter()
            .flat_map(|packs| profile.technologies.iter().map(move |found| (packs, found)))
        {
            let mut pages = packs.find(&Label::Serves(&found.id), considered);
            pages.sort_by(|a, b| a.id.cmp(&b.id));
            pages.into_iter().for_each(|page| _ = library.admit(page));
        }
        Survey {
            warnings: ordered([profile.warnings.clone(), findings].concat()),
            profile,
            library,
        }
    }
}

/// The repository and the library at one moment.
pub struct Survey {
    pub profile: Profile,
    pub library: Library,
    pub warnings: Vec<Finding>,
}
