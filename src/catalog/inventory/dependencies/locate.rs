//! Finds each direct dependency's folder of skills.
//!
//! A folder of installed packages may hold a million files, and is never walked. A package is
//! looked up by its name, from its manifest's folder up to the repository's root, as Node does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::is_package_name;
use super::python::SitePackages;
use crate::catalog::inventory::dependency::Dependency;
use crate::catalog::inventory::root::{Holds, Place, Root, Scope};
use crate::context::Context;
use crate::scan::paths::{depth, is_within, parent};
use crate::scan::{Declared, Ecosystem, Profile};
use crate::support::version::Range;
use crate::support::{disk, text, tree};

/// The usual names of a project's own Python environment.
const ENVIRONMENT_FOLDERS: [&str; 3] = [".venv", "venv", "env"];
/// These name an environment that may lie outside the project, as Poetry's and conda's do.
const ENVIRONMENT_VARIABLES: [&str; 3] = ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "CONDA_PREFIX"];

/// A folder into which a package manager installs.
enum Store {
    NodeModules(PathBuf),
    SitePackages(SitePackages),
    Vendor(PathBuf),
}

/// A root for each installed dependency that has skills. Where a workspace has several versions of
/// a package, the one for the working folder is first.
pub fn dependency_roots(context: &Context, profile: &Profile) -> Vec<Root> {
    let mut stores = Stores {
        context,
        by_folder: FxHashMap::default(),
        active: None,
    };
    let mut found = Vec::new();
    for declared in &profile.dependencies {
        if is_package_name(declared) {
            found.extend(stores.skills_of(declared));
        }
    }
    found.sort_by_key(|skills| distance(&skills.declared.manifest, &context.focus));

    // With pnpm, each package of a workspace has a link of its own to the one installed copy.
    let mut real_folders = FxHashSet::default();
    found.retain(|skills| real_folders.insert(disk::real_path(&skills.folder)));
    found
        .into_iter()
        .map(|skills| skills.into_root(context, profile))
        .collect()
}

/// Sorts the manifests at or above `focus` first, the nearest of them before the others.
fn distance<'a>(manifest: &'a str, focus: &str) -> (bool, usize, &'a str) {
    if is_within(focus, parent(manifest)) {
        (false, usize::MAX - depth(manifest), manifest)
    } else {
        (true, depth(manifest), manifest)
    }
}

/// A dependency's folder of skills.
struct Skills<'a> {
    declared: &'a Declared,
    folder: PathBuf,
    version: Option<String>,
}

impl Skills<'_> {
    fn into_root(self, context: &Context, profile: &Profile) -> Root {
        let mut technologies = self.declared.technologies(&context.settings.technologies);
        technologies.retain(|id| profile.get(id).is_some());
        let dependency = Dependency {
            declared: self.declared.clone(),
            // It is shown to a model, so it must be a version and nothing more.
            version: self
                .version
                .filter(|version| Range::parse(version).is_some()),
            technologies,
        };
        Root {
            path: self.folder,
            holds: Holds::Skills,
            scope: Scope::Project,
            label: text::slug(&dependency.package()),
            place: Place::Dependency(Arc::new(dependency)),
            hosts: Vec::new(),
            plugin: None,
        }
    }
}

/// The stores that have been looked for, each once.
struct Stores<'a> {
    context: &'a Context,
    by_folder: FxHashMap<(Ecosystem, &'a Path), Vec<Store>>,
    /// The Python environments that the variables name.
    active: Option<Vec<Store>>,
}

impl<'a> Stores<'a> {
    /// The nearest store that has the package decides, whether or not that copy has skills.
    fn skills_of(&mut self, declared: &'a Declared) -> Vec<Skills<'a>> {
        let context = self.context;
        let ecosystem = declared.ecosystem;
        for folder in Path::new(parent(&declared.manifest)).ancestors() {
            let stores = self
                .by_folder
                .entry((ecosystem, folder))
                .or_insert_with(|| stores_in(&context.repo.join(folder), ecosystem));
            if let Some(skills) = stores.iter().find_map(|store| store.skills_of(declared)) {
                return skills;
            }
        }
        if ecosystem != Ecosystem::Python {
            return Vec::new();
        }
        let stores = self
            .active
            .get_or_insert_with(|| active_environments(context));
        let skills = stores.iter().find_map(|store| store.skills_of(declared));
        skills.unwrap_or_default()
    }
}

fn stores_in(folder: &Path, ecosystem: Ecosystem) -> Vec<Store> {
    let mut stores = Vec::new();
    match ecosystem {
        Ecosystem::Npm if folder.join("node_modules").is_dir() => {
            stores.push(Store::NodeModules(folder.join("node_modules")));
        }
        Ecosystem::Composer if folder.join("vendor").is_dir() => {
            stores.push(Store::Vendor(folder.join("vendor")));
        }
        Ecosystem::Python => {
            for name in ENVIRONMENT_FOLDERS {
                stores.extend(SitePackages::of(&folder.join(name)).map(Store::SitePackages));
            }
        }
        Ecosystem::Npm | Ecosystem::Composer => {}
    }
    stores
}

fn active_environments(context: &Context) -> Vec<Store> {
    let mut stores = Vec::new();
    for variable in ENVIRONMENT_VARIABLES {
        if let Some(path) = context.env.var(variable) {
            stores.extend(SitePackages::of(&context.repo.join(path)).map(Store::SitePackages));
        }
    }
    stores
}

impl Store {
    /// None if the package is not installed here.
    fn skills_of<'a>(&self, declared: &'a Declared) -> Option<Vec<Skills<'a>>> {
        let name = &declared.name;
        let mut folders = match self {
            Self::NodeModules(store) => vec![existing(store.join(name))?.join("skills")],
            Self::SitePackages(store) => store.skill_folders(name)?,
            Self::Vendor(store) => {
                vec![existing(store.join(name))?.join("resources/boost/skills")]
            }
        };
        folders.retain(|folder| folder.is_dir());
        let skills = folders.into_iter().map(|folder| Skills {
            declared,
            folder,
            version: self.version_of(name),
        });
        Some(skills.collect())
    }

    /// It is only for messages, so a record that cannot be read is as good as none.
    fn version_of(&self, name: &str) -> Option<String> {
        let version = match self {
            Self::NodeModules(store) => {
                let manifest = read_json(&store.join(name).join("package.json"))?;
                manifest.get("version").text()?.to_owned()
            }
            Self::SitePackages(store) => store.version_of(name)?.to_owned(),
            Self::Vendor(store) => {
                let installed = read_json(&store.join("composer/installed.json"))?;
                let mut packages = installed.get("packages").items().iter();
                let package = packages.find(|package| package.get("name").text() == Some(name))?;
                package.get("version").text()?.to_owned()
            }
        };
        Some(version.trim_start_matches('v').to_owned())
    }
}

fn existing(folder: PathBuf) -> Option<PathBuf> {
    folder.is_dir().then_some(folder)
}

fn read_json(path: &Path) -> Option<tree::Node> {
    tree::json(&disk::followed(path).read_text().ok()?).ok()
}
