//! Reads what every decision rests on: the installed helpers, the wikis and the profile.
//!
//! A bad file never stops the loading. It becomes a finding of the context.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::index::{Label, Packs};
use super::installed::{self, Reading};
use super::inventory::{self, Item};
use super::library::{self, Library};
use super::wiki::{self, Layer, Page, Source, Wiki, pack};
use crate::context::Context;
use crate::scan::{self, Profile};
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;

/// For each technology, this many more imported helpers are considered than there are places.
const RUNNERS_UP: usize = 2;
/// A configured number of places above this does not make more imported pages be read.
const MAX_PLACES: usize = 20;

/// The repository and the library at one moment.
pub struct Survey {
    pub profile: Profile,
    pub library: Library,
    /// The imported pages, of which the library holds only those that a question has touched.
    pub packs: Option<Packs>,
}

impl Survey {
    /// Adds to the library the imported helpers that `name` may mean.
    pub fn admit_named(&mut self, name: &str) {
        admit_named(&mut self.library, self.packs.as_ref(), name);
    }
}

/// Scans the repository and loads the library, with each helper's track record on this stack.
pub fn survey(context: &Context) -> Survey {
    let wikis = Wikis::open(context);
    let ((profile, experience), files) = rayon::join(
        || {
            // With a warm cache, nothing else needs the rules until the helpers are judged.
            context.settings.technologies.preload();
            (
                scan::profile(context),
                context.event_log().experience(&context.cache),
            )
        },
        || Files::read(&wikis),
    );
    let mut library = files.into_library(&wikis, &profile);
    context.report(experience.warnings());

    let stack = profile.primaries();
    let now = context.env.now();
    if !experience.skills.is_empty() {
        for helper in &mut library.helpers {
            if let Some(stats) = experience.skills.get(helper.id.as_str()) {
                helper.track = stats.track(&stack, now);
            }
        }
    }

    if let Some(packs) = &wikis.packs {
        let places = context.settings.config.suggestions.max_per_technology;
        for detection in &profile.technologies {
            let label = Label::Serves(&detection.id);
            let mut pages = packs.find(&label, places.min(MAX_PLACES) + RUNNERS_UP);
            pages.sort_by(|a, b| a.id.cmp(&b.id));
            for page in pages {
                library.admit(page);
            }
        }
    }
    Survey {
        profile,
        library,
        packs: wikis.packs,
    }
}

/// The installed helpers and the catalog's, without a profile.
pub fn library(context: &Context) -> Library {
    library_of(&Wikis::open(context))
}

/// The library, with the imported helpers that `name` may mean.
pub fn library_naming(context: &Context, name: &str) -> Library {
    let wikis = Wikis::open(context);
    let mut library = library_of(&wikis);
    admit_named(&mut library, wikis.packs.as_ref(), name);
    library
}

/// The library, for a caller that has opened the wikis.
pub fn library_of(wikis: &Wikis<'_>) -> Library {
    let context = wikis.context;
    let (profile, files) = rayon::join(
        || installed::project_profile(context),
        || Files::read(wikis),
    );
    files.into_library(wikis, &profile)
}

/// The library as it would be if only the items that `choose` leaves were installed, and without
/// the dismissals and the hosts' switches, which differ between people.
pub fn impersonal_library(
    wikis: &Wikis<'_>,
    profile: &Profile,
    choose: impl FnOnce(&mut Vec<Item>),
) -> Library {
    let context = wikis.context;
    let mut items = Reading::start(context).finish(context, profile);
    choose(&mut items);
    inventory::reassign_ids(&mut items);
    for item in &mut items {
        item.installation.switched_off.clear();
    }
    wikis.join(items, wikis.loose_pages(), BTreeSet::new())
}

/// What can be read of a library while the repository is being scanned.
struct Files {
    reading: Reading,
    pages: Vec<Page>,
}

impl Files {
    fn read(wikis: &Wikis<'_>) -> Self {
        let (reading, pages) =
            rayon::join(|| Reading::start(wikis.context), || wikis.loose_pages());
        Self { reading, pages }
    }

    fn into_library(self, wikis: &Wikis<'_>, profile: &Profile) -> Library {
        let dismissed = self.reading.dismissed.clone();
        let items = self.reading.finish(wikis.context, profile);
        wikis.join(items, self.pages, dismissed)
    }
}

fn admit_named(library: &mut Library, packs: Option<&Packs>, name: &str) {
    let Some(packs) = packs else { return };
    for id in wiki::targets(name) {
        if let Some(page) = packs.find(&Label::Id(&id), 1).pop() {
            library.admit(page);
        }
    }
}

/// The wikis of one call: the shipped one, the user's with its imports, and the repository's.
pub struct Wikis<'a> {
    context: &'a Context,
    sources: Vec<Source>,
    /// None if nothing has been imported.
    pub packs: Option<Packs>,
}

impl<'a> Wikis<'a> {
    /// Call this outside any parallel work: it may build the index of the packs, which is parallel
    /// itself.
    pub fn open(context: &'a Context) -> Self {
        let settings = &context.settings;
        let users = context.env.config_dir().map(|folder| folder.join("wiki"));
        let sources = Source::stack(users, &settings.config.wiki_dirs, &context.repo);
        let mut wikis = Self {
            context,
            sources,
            packs: None,
        };
        let files = wikis.pack_files();
        if let Some(first) = files.first() {
            match Packs::open(&files, &context.cache, &settings.technologies) {
                Ok(packs) => wikis.packs = Some(packs),
                Err(error) => {
                    let message = format!("the imported helpers are left out: {error:#}");
                    context.report([Finding::new(Code::Unreadable, first, message)]);
                }
            }
        }
        wikis
    }

    /// From the earliest layer to the latest.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    pub fn pack_files(&self) -> Vec<PathBuf> {
        let users = self
            .sources
            .iter()
            .filter(|source| source.layer == Layer::User);
        users
            .flat_map(|source| pack::all_in(&source.folder))
            .collect()
    }

    /// The pages that are shipped or are files of their own, in the order of their layers.
    pub fn loose_pages(&self) -> Vec<Page> {
        let mut findings = Vec::new();
        let pages = self.read_loose_pages(&mut findings);
        self.context.report(findings);
        pages
    }

    /// The loose pages that describe no helper.
    pub fn notes(&self) -> Vec<Page> {
        let mut pages = self.loose_pages();
        pages.retain(|page| page.kind.is_none() && page.layer != Layer::Imported);
        pages
    }

    /// As `loose_pages`, for a caller that shows the findings in its own way.
    pub fn read_loose_pages(&self, findings: &mut Vec<Finding>) -> Vec<Page> {
        let Context {
            settings, cache, ..
        } = self.context;
        for folder in &settings.config.wiki_dirs {
            if !folder.exists() {
                findings.push(Finding::missing_folder(folder));
            }
        }
        let mut pages = Vec::new();
        for source in &self.sources {
            pages.extend(source.pages(cache, &settings.technologies, findings));
        }
        if let Some(packs) = &self.packs {
            findings.extend_from_slice(packs.findings());
        }
        pages
    }

    /// Every imported page. There may be 100,000, so only a command that lists them all should ask.
    pub fn packed_pages(&self) -> impl Iterator<Item = Page> {
        self.packs.iter().flat_map(Packs::pages)
    }

    fn join(&self, items: Vec<Item>, loose: Vec<Page>, dismissed: BTreeSet<HelperId>) -> Library {
        let mut findings = Vec::new();
        let wiki = self.merge(loose, &items, &[], &mut findings);
        self.context.report(findings);
        let mut library = Library::new(items, wiki, dismissed);
        self.context
            .report(library::prefer_dependencies(&mut library.helpers));
        library
    }

    /// Lays `loose` over the imported pages that matter: those that a loose page overrides, that
    /// describe one of `items`, or that have one of `ids`.
    pub fn merge(
        &self,
        mut loose: Vec<Page>,
        items: &[Item],
        ids: &[String],
        findings: &mut Vec<Finding>,
    ) -> Wiki {
        if let Some(packs) = &self.packs {
            let shipped = loose.partition_point(|page| page.layer == Layer::Shipped);
            let proofs: Vec<_> = items.iter().flat_map(library::proofs_for).collect();
            let mut labels: Vec<_> = loose[shipped..]
                .iter()
                .map(|page| Label::Id(&page.id))
                .collect();
            labels.extend(ids.iter().map(|id| Label::Id(id)));
            labels.extend(proofs.iter().map(|proof| Label::Proof(proof)));

            let mut known: FxHashSet<_> = loose[..shipped]
                .iter()
                .map(|page| page.id.clone())
                .collect();
            let mut packed = Vec::new();
            for page in labels.iter().flat_map(|label| packs.find(label, 1)) {
                if known.insert(page.id.clone()) {
                    packed.push(page);
                }
            }
            loose.splice(shipped..shipped, packed);
        }
        Wiki::new(loose, findings)
    }
}
