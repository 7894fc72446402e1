//! Which names from a manifest or an installer's record are safe to join to a path.

use crate::scan::{Declared, Ecosystem};

/// Whether the name has its ecosystem's form, and so stays inside a store. The scan reports one of
/// Python's extras as `package/extra`, and Composer's `php` is no package.
pub fn is_package_name(declared: &Declared) -> bool {
    let name = &declared.name;
    let parts = match declared.ecosystem {
        Ecosystem::Npm if name.starts_with('@') => 2,
        Ecosystem::Npm | Ecosystem::Python => 1,
        Ecosystem::Composer => 2,
    };
    name.split('/').count() == parts && name.split('/').all(is_plain_name)
}

pub fn is_plain_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "@._-".contains(c);
    !name.is_empty() && !name.starts_with('.') && name.chars().all(is_allowed)
}
