//! Finds the installed helper that a name in a transcript means.

use rustc_hash::FxHashMap;

use crate::catalog::inventory::{self, Installation};
use crate::catalog::library::Helper;
use crate::helper::Kind;
use crate::hosts::Host;
use crate::support::text;

/// A helper as one host's transcripts call it.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    pub host: Host,
    pub kind: Kind,
    pub slug: String,
}

/// The installed helpers, by each name that a transcript may have for one.
pub struct Names<'a> {
    helpers: FxHashMap<Name, &'a Helper>,
    /// How many helpers the library has, installed or not.
    pub library_size: usize,
}

impl<'a> Names<'a> {
    pub fn new(helpers: &'a [Helper]) -> Self {
        let mut names = Self {
            helpers: FxHashMap::default(),
            library_size: helpers.len(),
        };
        let installed: Vec<(&Helper, &Installation)> = helpers
            .iter()
            .filter_map(|helper| Some((helper, helper.installation.as_ref()?)))
            .collect();
        for host in Host::with_transcripts() {
            for &(helper, installation) in &installed {
                if installation.hosts().contains(&host) {
                    names.add(host, helper, &qualified_names(helper, installation));
                }
            }
            // A copy that the host does not see, or a plugin's helper without the plugin's name,
            // only stands in where there is no other.
            for &(helper, installation) in &installed {
                names.add(host, helper, &qualified_names(helper, installation));
                names.add(host, helper, &bare_names(helper, installation));
            }
        }
        names
    }

    pub fn get(&self, name: &Name) -> Option<&'a Helper> {
        self.helpers.get(name).copied()
    }

    /// Gives `helper` those of the spellings that no other helper has yet.
    fn add(&mut self, host: Host, helper: &'a Helper, spellings: &[String]) {
        for spelling in spellings {
            let name = Name {
                host,
                kind: helper.kind,
                slug: text::slug(spelling),
            };
            self.helpers.entry(name).or_insert(helper);
        }
    }
}

/// The helper's name and, unless it is a server, the name of its folder or file.
fn bare_names(helper: &Helper, installation: &Installation) -> Vec<String> {
    let mut names = vec![helper.name.clone()];
    if helper.kind != Kind::Mcp {
        names.push(inventory::name_on_disk(&installation.path));
    }
    names
}

/// Each bare name after the name of the helper's plugin, if it has one; once as it is, and once
/// with the word `plugin` in front.
fn qualified_names(helper: &Helper, installation: &Installation) -> Vec<String> {
    let plugin = match &installation.root.plugin {
        Some(plugin) => plugin.name.as_str(),
        None => "",
    };
    let mut names = Vec::new();
    for name in bare_names(helper, installation) {
        names.push(format!("{plugin} {name}"));
        names.push(format!("plugin {plugin} {name}"));
    }
    names
}
