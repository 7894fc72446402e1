//! Chooses the files that a scan reads: every manifest, and a sample of the files that may say
//! more.

use rustc_hash::FxHashSet;

use super::folders::Folders;
use super::paths::{depth, parent};
use super::readers::{self, Purpose, Reader};
use crate::config::role::Role;
use crate::technology::ecosystems;

/// How many of the product's files of one kind are read.
const SAMPLE_SIZE: usize = 48;

/// The same, for the kinds of file that show what no manifest does.
const WIDE_SAMPLE_SIZE: usize = 300;

/// The sample of files outside the product is this many times smaller, because tests often
/// outnumber the code and say less.
const NON_PRODUCT_DIVISOR: usize = 4;

/// The files of one purpose and language, from which one sample is drawn.
struct Pool<'a> {
    purpose: Purpose,
    space: &'static str,
    paths: Vec<&'a str>,
}

/// At most `limit` items, evenly spaced, so that a sample is the same on every run.
pub fn sample<T>(items: &[T], limit: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(limit).max(1))
}

/// The files to read, each with its reader: every manifest, shallowest first, and then a sample of
/// each other kind of file.
pub fn files_to_read(paths: &[String], folders: &Folders<'_>) -> Vec<(String, Reader)> {
    let mut chosen = Vec::new();
    let mut pools = Vec::new();
    for path in paths {
        let Some(reader) = readers::for_file(path) else {
            continue;
        };
        let role = folders.role_of_file(path);
        if !role.is_walked() {
            continue;
        }
        match reader.purpose {
            Purpose::Package | Purpose::Config => chosen.push((path.clone(), reader)),
            Purpose::Document => add_to_pool(&mut pools, path, reader),
            _ if matches!(role, Role::Docs | Role::Runner) || folders.is_foreign_file(path) => {}
            _ => add_to_pool(&mut pools, path, reader),
        }
    }
    chosen.sort_by_key(|(path, _)| depth(path));

    for mut pool in pools {
        if pool.purpose == Purpose::Script {
            pool.keep_outside_packages(&chosen);
        }
        let size = pool.sample_size();
        let (product, others): (Vec<&str>, Vec<&str>) = pool
            .paths
            .into_iter()
            .partition(|path| folders.is_product(path));
        for &path in sample(&product, size).chain(sample(&others, size / NON_PRODUCT_DIVISOR)) {
            // Files of one kind may differ in their reader, as YAML and JSON documents do.
            if let Some(reader) = readers::for_file(path) {
                chosen.push((path.to_owned(), reader));
            }
        }
    }
    chosen
}

fn add_to_pool<'a>(pools: &mut Vec<Pool<'a>>, path: &'a str, reader: Reader) {
    let known = pools
        .iter_mut()
        .find(|pool| pool.purpose == reader.purpose && pool.space == reader.space);
    match known {
        Some(pool) => pool.paths.push(path),
        None => pools.push(Pool {
            purpose: reader.purpose,
            space: reader.space,
            paths: vec![path],
        }),
    }
}

impl Pool<'_> {
    /// Drops the files that a package of their ecosystem holds, whose manifest says it all.
    fn keep_outside_packages(&mut self, manifests: &[(String, Reader)]) {
        let packages: FxHashSet<&str> = manifests
            .iter()
            .filter(|(_, reader)| reader.purpose == Purpose::Package && reader.space == self.space)
            .map(|(path, _)| parent(path))
            .collect();
        if packages.contains("") {
            self.paths.clear();
        }
        self.paths.retain(|path| {
            let mut folders = path.match_indices('/').map(|(slash, _)| &path[..slash]);
            !folders.any(|folder| packages.contains(folder))
        });
    }

    fn sample_size(&self) -> usize {
        let imports = ecosystems::conventions(&ecosystems::import_space(self.space));
        if self.purpose == Purpose::Document || imports.sampled_widely {
            WIDE_SAMPLE_SIZE
        } else {
            SAMPLE_SIZE
        }
    }
}
