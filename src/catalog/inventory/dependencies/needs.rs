//! Ties a dependency's skill to its package. A name such as `caching` does not say whose it is.

use std::path::{Path, PathBuf};

use crate::catalog::inventory::card::Card;
use crate::catalog::inventory::dependency::Dependency;
use crate::catalog::inventory::file::name_on_disk;
use crate::support::text;
use crate::technology::needs::{Basis, Breadth, Group, Requirement};

/// Adds the package's technology to what the skill at `path` needs. What its own text needs stays,
/// so that an adapter for Express is loaded only beside Express. `siblings` are the main files of
/// all the package's skills.
pub fn tie_to_package(card: &mut Card, path: &Path, dependency: &Dependency, siblings: &[PathBuf]) {
    let is_general = is_general(card, path, dependency, siblings);
    let needs = &mut card.needs;
    if is_general {
        needs.groups.clear();
        needs.doubt = None;
        needs.breadth = Breadth::Stack;
    } else if needs.groups.is_empty() {
        needs.breadth = Breadth::Narrow;
    }

    let is_packages = |id: &str| dependency.technologies.iter().any(|own| own == id);
    if !dependency.technologies.is_empty() && !needs.technologies().any(is_packages) {
        let technologies = dependency.technologies.iter();
        needs.groups.push(Group {
            any_of: technologies
                .map(|id| Requirement::any_version(id))
                .collect(),
            is_binding: false,
        });
    }
    if needs.technologies().all(is_packages) {
        needs.basis = Basis::Name;
    }
}

/// Whether it is about the package as a whole: it is the only skill, has the package's name, is
/// the only one that is named for its technology, or holds other skills.
fn is_general(card: &Card, path: &Path, dependency: &Dependency, siblings: &[PathBuf]) -> bool {
    let folder = path.parent().unwrap_or(path);
    let mut named = siblings
        .iter()
        .filter(|other| is_named_for(other, dependency));
    let is_only_named = named.next().is_some_and(|first| first == path) && named.next().is_none();
    siblings.len() == 1
        || is_only_named
        || card.slug == text::slug(dependency.short_name())
        || siblings
            .iter()
            .any(|other| other != path && other.starts_with(folder))
}

/// Whether the skill's folder starts with one of the package's technologies, as `trpc-router` does.
fn is_named_for(main_file: &Path, dependency: &Dependency) -> bool {
    let name = name_on_disk(main_file);
    let mut technologies = dependency.technologies.iter();
    technologies.any(|id| name.starts_with(&format!("{id}-")))
}
