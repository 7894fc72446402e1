//! Finds where a submodule is fetched from.
//!
//! Its address is the source's choice and not the user's. So it must be on the source's own host or
//! on a public forge, and never a path on this machine.

use anyhow::{Context, Result, bail, ensure};

use super::address::Address;
use super::address_parts::Parts;
use super::forge;
use super::git::Repository;
use super::listing::Listing;
use super::origin::{Origin, Via};
use crate::support::text;

const CONFIG_FILE: &str = ".gitmodules";

/// The address of the submodule at `path`, if it may be fetched.
pub fn address_of(repository: &Repository<'_>, listing: &Listing, path: &str) -> Result<Address> {
    let written = written_address(repository, listing, path)?;
    let address = absolute(&repository.address.to_string(), &written);
    // In other characters, git and the URL parser could see different hosts.
    let is_plain = address
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-._~/:@+".contains(c));
    let url = match Origin::remote(&address) {
        // This rules out `owner/repo`, which to git is a local path.
        Some(origin) if is_plain && origin.source.expose() == address => origin.remote_url(),
        _ => None,
    };
    let Some(Ok(url)) = url else {
        bail!("its address is not that of a remote repository");
    };
    let address = Address::new(address);
    let parent = Origin {
        via: Via::Git,
        source: repository.address.clone(),
        ..Origin::default()
    };
    let is_same_host = matches!(parent.remote_url(), Some(Ok(own)) if own.host() == url.host());
    ensure!(
        is_same_host || forge::is_public(&url),
        "{address} is on another host than the source"
    );
    let allowed = repository.fetcher.check_allowed(&url);
    allowed.with_context(|| address.clone())?;
    Ok(address)
}

fn written_address(repository: &Repository<'_>, listing: &Listing, path: &str) -> Result<String> {
    let config = match listing.file(CONFIG_FILE) {
        Some(file) => repository.read_config(file)?,
        None => Vec::new(),
    };
    for (key, value) in &config {
        if let Some(section) = key.strip_suffix(".path")
            && value.trim_end_matches('/') == path
        {
            let wanted = format!("{section}.url");
            if let Some((_, url)) = config.iter().rfind(|(key, _)| *key == wanted) {
                return Ok(url.trim_end_matches('/').to_owned());
            }
        }
    }
    bail!("{CONFIG_FILE} gives no address for it")
}

/// Resolves an address such as `../other.git` against that of the repository. It cannot go up past
/// the host.
fn absolute(parent: &str, written: &str) -> String {
    if !written.starts_with("../") && !written.starts_with("./") {
        return written.to_owned();
    }
    let path_start = match Parts::parse(parent) {
        Some(_) => parent.match_indices('/').nth(2).map(|(slash, _)| slash + 1),
        None => parent.find(':').map(|colon| colon + 1),
    };
    let (server, path) = parent.split_at(path_start.unwrap_or(parent.len()));
    match text::join_path(path, written) {
        Some(joined) if path.starts_with('/') => format!("{server}/{joined}"),
        Some(joined) => format!("{server}{joined}"),
        None => written.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_relative_address_stays_on_its_host() {
        let cases = [
            ("https://h.invalid/o/r", "../s", "https://h.invalid/o/s"),
            ("git@h.invalid:o/r.git", "../../p/s", "git@h.invalid:p/s"),
            ("git@h.invalid:/srv/r", "../s", "git@h.invalid:/srv/s"),
            ("https://h.invalid/r", "../../other/s", "../../other/s"),
        ];
        for (parent, written, expected) in cases {
            assert_eq!(absolute(parent, written), expected);
        }
    }
}
