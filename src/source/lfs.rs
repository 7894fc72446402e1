//! Fetches the files that a commit keeps in Git LFS, and has only pointers to.
//!
//! The batch API is spoken here and not through `git lfs`, which may not be installed, and would
//! contact whichever server the repository names. No credentials are sent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use url::Url;

use super::address::Address;
use super::address_parts::{Parts, scp_to_web_url};
use super::fetcher::Fetcher;
use super::net::Request;
use super::package::{File, MAX_BYTES, Package};
use crate::support::{disk, error, git_folder, text};

const POINTER_START: &[u8] = b"version https://git-lfs.github.com/spec/v1";
const MAX_POINTER_BYTES: usize = 1024;
const MEDIA_TYPE: &str = "application/vnd.git-lfs+json";
/// Servers refuse a request for more objects.
const BATCH_SIZE: usize = 100;

/// Where a repository's large files are.
pub enum Store {
    /// With the repository at this path.
    Folder(PathBuf),
    /// On the server of the repository at this address.
    Server(Address),
}

#[derive(Serialize)]
struct Pointer {
    /// The SHA-256 of the contents.
    oid: String,
    size: u64,
}

#[derive(Deserialize)]
struct Reply {
    objects: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    oid: String,
    actions: Option<Actions>,
}

#[derive(Deserialize)]
struct Actions {
    download: Option<Action>,
}

#[derive(Deserialize)]
struct Action {
    href: String,
    header: Option<BTreeMap<String, String>>,
}

/// Notes each pointer in a package from a folder or an archive, which has no store to ask.
pub fn note_pointers(package: &mut Package) {
    for (name, _) in pointers(package) {
        package.note_missing(&name, "is only a Git LFS pointer, not the file itself");
    }
}

/// Puts the contents in the place of each pointer. One that is not fetched is left out, and noted.
pub fn fill_in(fetcher: &Fetcher<'_>, store: &Store, package: &mut Package) {
    let pointers = pointers(package);
    let sizes = pointers.iter().map(|(_, pointer)| pointer.size);
    if sizes.fold(package.size(), u64::saturating_add) > MAX_BYTES {
        package.block_as_too_large();
        return;
    }
    for batch in pointers.chunks(BATCH_SIZE) {
        let wanted: Vec<&Pointer> = batch.iter().map(|(_, pointer)| pointer).collect();
        let contents = match store {
            Store::Folder(path) => Ok(wanted.iter().map(|one| read(path, one)).collect()),
            Store::Server(address) => download_all(fetcher, address, &wanted),
        };
        match contents {
            Ok(contents) => {
                for ((name, pointer), bytes) in batch.iter().zip(contents) {
                    match bytes.and_then(|bytes| verified(bytes, pointer)) {
                        Ok(bytes) => replace(package, name, bytes),
                        Err(error) => leave_out(package, name, &error),
                    }
                }
            }
            Err(error) => {
                for (name, _) in batch {
                    leave_out(package, name, &error);
                }
            }
        }
    }
}

fn pointers(package: &Package) -> Vec<(String, Pointer)> {
    let files = package.files().iter();
    files
        .filter_map(|(name, file)| Some((name.clone(), parse_pointer(&file.bytes)?)))
        .collect()
}

fn parse_pointer(bytes: &[u8]) -> Option<Pointer> {
    if bytes.len() > MAX_POINTER_BYTES || !bytes.starts_with(POINTER_START) {
        return None;
    }
    let text = str::from_utf8(bytes).ok()?;
    let value = |key| text.lines().find_map(|line| line.strip_prefix(key));
    let oid = value("oid sha256:")?;
    if oid.len() != 64 || !oid.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    Some(Pointer {
        oid: oid.to_owned(),
        size: value("size ")?.parse().ok()?,
    })
}

fn verified(bytes: Vec<u8>, pointer: &Pointer) -> Result<Vec<u8>> {
    ensure!(
        text::sha256(&bytes) == pointer.oid,
        "what the store has does not match its hash"
    );
    Ok(bytes)
}

fn replace(package: &mut Package, name: &str, bytes: Vec<u8>) {
    let pointer = package.files().get(name);
    let file = File {
        bytes,
        is_executable: pointer.is_some_and(|file| file.is_executable),
    };
    package.insert(name.to_owned(), file);
}

fn leave_out(package: &mut Package, name: &str, cause: &anyhow::Error) {
    let (cause, _) = error::message_and_hint(cause);
    package.remove(|file| file == name);
    package.note_missing(name, format!("is in Git LFS, and was not fetched: {cause}"));
}

fn read(repository: &Path, pointer: &Pointer) -> Result<Vec<u8>> {
    let folder = git_folder::common_folder(repository).unwrap_or_else(|| repository.to_owned());
    let oid = &pointer.oid;
    let path = folder.join(format!("lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4]));
    ensure!(path.exists(), "the repository does not have it");
    Ok(disk::followed(path).read_bytes(pointer.size)?)
}

/// Fails if the server does not say where the objects are.
fn download_all(
    fetcher: &Fetcher<'_>,
    repository: &Address,
    pointers: &[&Pointer],
) -> Result<Vec<Result<Vec<u8>>>> {
    let body = json!({"operation": "download", "transfers": ["basic"], "objects": pointers});
    let mut request = Request::get(&batch_address(repository)?)?;
    request.body = Some(body.to_string());
    for name in ["Accept", "Content-Type"] {
        request.headers.insert(name.into(), MEDIA_TYPE.into());
    }
    let (base, bytes) = fetcher.send(request, disk::MAX_FILE_BYTES)?;
    let Ok(reply) = serde_json::from_slice::<Reply>(&bytes) else {
        bail!("the server does not speak the LFS protocol");
    };
    let contents = pointers
        .iter()
        .map(|one| download(fetcher, &base, &reply, one));
    Ok(contents.collect())
}

fn download(
    fetcher: &Fetcher<'_>,
    base: &Url,
    reply: &Reply,
    pointer: &Pointer,
) -> Result<Vec<u8>> {
    let object = reply.objects.iter().find(|one| one.oid == pointer.oid);
    let action = object
        .and_then(|object| object.actions.as_ref()?.download.as_ref())
        .context("the server does not give it")?;
    let mut request = Request::linked(base, &action.href)?;
    request.headers = action.header.clone().unwrap_or_default();
    Ok(fetcher.send(request, pointer.size)?.1)
}

/// `https://host/owner/repo.git/info/lfs/objects/batch`, however the repository is reached.
fn batch_address(repository: &Address) -> Result<Address> {
    let url = match Parts::parse(repository.expose()) {
        Some(parts) => parts.to_web_url()?,
        None => scp_to_web_url(repository.expose())?,
    };
    let server = url.origin().ascii_serialization();
    let path = url.path().trim_end_matches('/').trim_end_matches(".git");
    let address = format!("{server}{path}.git/info/lfs/objects/batch");
    Ok(Address::new(address))
}
