//! Decides which of a collection's drafts enter the catalog, and under which ids.
//!
//! A proof is a hash, a source or a launch identity by which one helper is known under any name.

use std::collections::BTreeMap;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::index::{Label, Packs};
use crate::catalog::wiki::pack::Packed;
use crate::catalog::wiki::{self, Layer};
use crate::catalog::{Wikis, library};
use crate::context::Context;
use crate::install::collection::{Collection, Draft};
use crate::support::ids::HelperId;
use crate::technology::Technologies;

/// One hit for a label may be in the pack that is being replaced, so a look-up asks for two.
const HITS: usize = 2;

pub struct Admitted {
    /// In the order of their paths.
    pub pages: Vec<Packed>,
    /// How many drafts the catalog had already, or the collection had twice.
    pub duplicates: usize,
}

/// Takes the drafts out of `collection`, and gives the valid ones that the catalog lacks, each
/// under an id of its own. The invalid ones are added to `collection.skipped`.
///
/// `name` and `pack` are those of the import. Its earlier helpers do not count as known.
pub fn admit(context: &Context, name: &str, pack: &Path, collection: &mut Collection) -> Admitted {
    let wikis = Wikis::open(context);
    let mut known = Known::new(&wikis, pack);
    let drafts = std::mem::take(&mut collection.drafts);
    let validated: Vec<_> = drafts
        .par_iter()
        .map(|draft| validate(draft, &context.settings.technologies))
        .collect();

    let mut pages = BTreeMap::new();
    let mut duplicates = 0;
    for (draft, validated) in drafts.into_iter().zip(validated) {
        match validated {
            Err(fault) => {
                collection.skipped.insert(draft.place, fault);
            }
            Ok(proofs) if known.has(&draft, &proofs) => duplicates += 1,
            Ok(_) => {
                let id = known.free_id(draft.id(), name);
                pages.insert(wiki::place(&id), draft.page);
                known.descriptions.insert(id, draft.description);
                if let Some(proof) = draft.proof {
                    known.proofs.insert(proof);
                }
            }
        }
    }
    let pages = pages
        .into_iter()
        .map(|(path, text)| Packed {
            path,
            text,
            offset: 0,
        })
        .collect();
    Admitted { pages, duplicates }
}

/// Reads the draft as the wiki will, and gives its proofs, or else its first fault.
fn validate(draft: &Draft, technologies: &Technologies) -> Result<Vec<String>, String> {
    let (page, faults) = wiki::parse(&wiki::place(&draft.id()), "", &draft.page, technologies);
    if let Some(fault) = faults.into_iter().next() {
        return Err(fault.message);
    }
    Ok(page.as_ref().map_or_else(Vec::new, library::proofs_of))
}

/// The helpers that the catalog has: shipped, in other imports, or admitted so far.
struct Known<'a> {
    /// By id. A shipped page has an empty one here, so only a proof makes a duplicate of it.
    descriptions: FxHashMap<HelperId, String>,
    proofs: FxHashSet<String>,
    /// None if there is no other import.
    packs: Option<&'a Packs>,
    /// How the paths of the pages in the pack that is being replaced start.
    replaced_prefix: String,
}

impl<'a> Known<'a> {
    fn new(wikis: &'a Wikis<'_>, replaced_pack: &Path) -> Self {
        let mut descriptions = FxHashMap::default();
        let mut proofs = FxHashSet::default();
        for page in wikis.loose_pages() {
            if page.layer == Layer::Shipped {
                proofs.extend(library::proofs_of(&page));
                descriptions.insert(HelperId::new(page.id), String::new());
            }
        }
        let has_others = wikis.pack_files().iter().any(|pack| pack != replaced_pack);
        Self {
            descriptions,
            proofs,
            packs: if has_others {
                wikis.packs.as_ref()
            } else {
                None
            },
            replaced_prefix: format!("{}#", replaced_pack.display()),
        }
    }

    /// Whether a known helper has one of the draft's `proofs`, or both its id and its description.
    fn has(&self, draft: &Draft, proofs: &[String]) -> bool {
        let is_proven = proofs.iter().any(|proof| {
            self.proofs.contains(proof) || self.is_in_other_import(&Label::Proof(proof))
        });
        is_proven
            || (!draft.description.is_empty()
                && self.descriptions.get(&draft.id()) == Some(&draft.description))
    }

    /// The first free one of `id`, `id-name`, `id-name-2`, `id-name-3` and so on.
    fn free_id(&self, id: HelperId, import_name: &str) -> HelperId {
        if self.is_free(&id) {
            return id;
        }
        let mut renamed = HelperId::new(format!("{id}-{import_name}"));
        let mut number = 1;
        while !self.is_free(&renamed) {
            number += 1;
            renamed = HelperId::new(format!("{id}-{import_name}-{number}"));
        }
        renamed
    }

    fn is_free(&self, id: &HelperId) -> bool {
        !self.descriptions.contains_key(id) && !self.is_in_other_import(&Label::Id(id))
    }

    fn is_in_other_import(&self, label: &Label<'_>) -> bool {
        let Some(packs) = self.packs else {
            return false;
        };
        packs
            .find(label, HITS)
            .iter()
            .any(|page| !page.path.starts_with(&self.replaced_prefix))
    }
}
