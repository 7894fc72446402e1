//! Reads the MCP registry: its paged API, or a saved reply.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;
use url::Url;

use super::Importer;
use super::contents::{Collection, SourceKind};
use super::draft::{Drafted, draft_server};
use super::registry_launch::launch_of;
use crate::source::address::Address;
use crate::source::origin::{Origin, Via};
use crate::support::error::Hinted;
use crate::support::{disk, text, tree};

/// A registry with more pages than this is taken to be in a loop.
const MAX_PAGES: usize = 5000;
const MAX_PAGE_BYTES: u64 = 32 << 20;
/// What is asked of the registry, unless the user's address says otherwise.
const DEFAULT_QUERY: [(&str, &str); 2] = [("limit", "100"), ("version", "latest")];
/// The key in `_meta` under which the registry keeps its own facts about a server.
const OFFICIAL_META: &str = "io.modelcontextprotocol.registry/official";
/// Names that say nothing without their publisher's.
const GENERIC_NAMES: [&str; 3] = ["mcp", "server", "mcp-server"];

/// Whether `origin` is the address of a registry's list of servers, or a saved reply.
pub fn is_registry(origin: &Origin) -> bool {
    if origin.via == Via::Folder {
        return origin.source.expose().ends_with(".json");
    }
    Url::parse(origin.source.expose())
        .is_ok_and(|url| url.path().contains("/v0") && url.path().ends_with("/servers"))
}

/// One reply of the registry.
struct RegistryPage {
    servers: Vec<Value>,
    /// None on the last page.
    next_cursor: Option<String>,
}

impl Importer<'_> {
    pub(super) fn read_registry(&self, origin: &Origin) -> Result<Collection> {
        let mut collection = Collection::new(SourceKind::McpRegistry, None);
        let mut paging = Paging::default();
        let mut cursor = None;
        loop {
            let page = self.fetch_page(origin, cursor.as_deref())?;
            paging.check(&page, &origin.source)?;
            for item in &page.servers {
                self.read_item(item, &mut collection);
            }
            self.cache.report("fetching", collection.drafts.len(), 0);
            cursor = page.next_cursor;
            if cursor.is_none() {
                return Ok(collection);
            }
        }
    }

    fn fetch_page(&self, origin: &Origin, cursor: Option<&str>) -> Result<RegistryPage> {
        let source = &origin.source;
        if origin.via != Via::Folder {
            let address = page_address(source, cursor)?;
            return parse_page(self.fetcher.get(&address, MAX_PAGE_BYTES)?, source);
        }
        let bytes = disk::followed(source.expose())
            .read_bytes(self.fetcher.limits.max_bytes)
            .with_context(|| format!("{source}: not read"))?;
        // A saved reply is all there is, whatever cursor it holds.
        Ok(RegistryPage {
            next_cursor: None,
            ..parse_page(bytes, source)?
        })
    }

    /// Adds one item of a page, unless the registry has a newer version of that server.
    fn read_item(&self, item: &Value, collection: &mut Collection) {
        let official = &item["_meta"][OFFICIAL_META];
        if official["isLatest"] == false {
            return;
        }
        let server = item.get("server").unwrap_or(item);
        let place = server["name"].as_str().unwrap_or("a server with no name");
        collection.add(
            place,
            self.draft_listed(server, official["status"].as_str()),
        );
    }

    fn draft_listed(&self, server: &Value, status: Option<&str>) -> Drafted {
        if status == Some("deleted") {
            return Err("the registry has deleted it".to_owned());
        }
        let name = short_name(server).ok_or("its name has no namespace")?;
        let launch = launch_of(&name, server)?;
        let keys = vec![
            ("title", server["title"].as_str().into()),
            ("source", "curated".into()),
            ("source_url", server["repository"]["url"].as_str().into()),
            (
                "status",
                status.filter(|status| *status == "deprecated").into(),
            ),
            ("x-registry-name", server["name"].clone()),
        ];
        let description = server["description"].as_str().unwrap_or("");
        draft_server(&name, description, &launch, keys, self.technologies)
    }
}

/// Notices a registry whose pages would never end.
#[derive(Default)]
struct Paging {
    pages: usize,
    /// The hashes of the pages so far, and their cursors.
    seen: BTreeSet<String>,
}

impl Paging {
    fn check(&mut self, page: &RegistryPage, source: &Address) -> Result<()> {
        const HINT: &str = "the registry is at fault; try again later";
        self.pages += 1;
        let number = self.pages;
        ensure!(
            !page.servers.is_empty() || page.next_cursor.is_none(),
            Hinted::new(
                format!("{source}: page {number} is empty, though more are promised"),
                HINT
            )
        );
        let hash = text::sha256(&serde_json::to_vec(&page.servers)?);
        let mut is_new = self.seen.insert(hash);
        if let Some(cursor) = &page.next_cursor {
            is_new &= self.seen.insert(cursor.clone());
        }
        ensure!(
            is_new && number <= MAX_PAGES,
            Hinted::new(
                format!("{source}: page {number} repeats an earlier one, or the pages do not end"),
                HINT
            )
        );
        Ok(())
    }
}

fn page_address(source: &Address, cursor: Option<&str>) -> Result<Address> {
    let mut url = Url::parse(source.expose())?;
    for (key, value) in DEFAULT_QUERY {
        if url.query_pairs().all(|(given, _)| given != key) {
            url.query_pairs_mut().append_pair(key, value);
        }
    }
    if let Some(cursor) = cursor {
        url.query_pairs_mut().append_pair("cursor", cursor);
    }
    Ok(Address::new(url))
}

fn parse_page(bytes: Vec<u8>, source: &Address) -> Result<RegistryPage> {
    let mut reply = tree::json(&text::decode(bytes))
        .map_err(|error| {
            anyhow!(
                "{}",
                error.finding(source.to_string(), "nothing was imported")
            )
        })?
        .to_json();
    let Some(Value::Array(servers)) = reply.get_mut("servers").map(Value::take) else {
        bail!("{source}: it is not a registry's reply, which is JSON with a list of `servers`");
    };
    let next_cursor = reply["metadata"]["nextCursor"]
        .as_str()
        .filter(|cursor| !cursor.is_empty())
        .map(str::to_owned);
    Ok(RegistryPage {
        servers,
        next_cursor,
    })
}

/// `weather` for `com.example/weather`, and `example-mcp` for `com.example/mcp`.
fn short_name(server: &Value) -> Option<String> {
    let (namespace, name) = server["name"].as_str()?.split_once('/')?;
    if GENERIC_NAMES.contains(&name) {
        let publisher = namespace.rsplit('.').next().unwrap_or(namespace);
        Some(format!("{publisher}-{name}"))
    } else {
        Some(name.to_owned())
    }
}
