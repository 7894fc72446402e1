//! Reads the MCP registry: its paged API, or a saved reply.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use url::Url;

use super::{Collection, Drafted, Importer};
use crate::helper::launch::Launch;
use crate::source::origin::{Origin, Via};
use crate::support::{disk, text};

const MAX_PAGES: usize = 5000;
const MAX_PAGE_BYTES: u64 = 32 << 20;

pub fn is_named_by(origin: &Origin) -> bool {
    match origin.via {
        Via::Folder => origin.source.ends_with(".json"),
        _ => Url::parse(&origin.source)
            .is_ok_and(|url| url.path().contains("/v0") && url.path().ends_with("/servers")),
    }
}

impl Importer<'_> {
    pub(super) fn read_registry(&self, origin: &Origin) -> Result<Collection> {
        let source = &origin.source;
        let mut collection = Collection {
            layout: "mcp-registry",
            ..Collection::default()
        };
        let (mut cursor, mut seen) = (None::<String>, BTreeSet::new());
        for number in 1.. {
            let bytes = match origin.via {
                Via::Folder => disk::read_bytes(Path::new(source), self.fetcher.limits.max_bytes)
                    .with_context(|| format!("{source}: not read"))?,
                _ => self.fetcher.get(
                    page_address(source, cursor.as_deref())?.as_str(),
                    MAX_PAGE_BYTES,
                )?,
            };
            let page = crate::support::tree::json(&text::decode(bytes))
                .map_err(|error| {
                    anyhow::anyhow!("{}", error.finding(source, "nothing was imported"))
                })?
                .to_json();
            let items = page["servers"].as_array().with_context(|| {
                format!(
                    "{source}: it is not a registry's reply, which is JSON with a list of `servers`"
                )
            })?;
            cursor = page["metadata"]["nextCursor"]
                .as_str()
                .filter(|next| !next.is_empty() && origin.via != Via::Folder)
                .map(str::to_owned);

            let hint = "hint: the registry is at fault; try again later";
            ensure!(
                !items.is_empty() || cursor.is_none(),
                "{source}: page {number} is empty, though more are promised\n{hint}"
            );
            let is_new = seen.insert(text::sha256(page["servers"].to_string().as_bytes()))
                && cursor.iter().all(|next| seen.insert(next.clone()));
            ensure!(
                is_new && number <= MAX_PAGES,
                "{source}: page {number} repeats an earlier one, or the pages do not end\n{hint}"
            );
            for item in items {
                let server = item.get("server").unwrap_or(item);
                let official = &item["_meta"]["io.modelcontextprotocol.registry/official"];
                if official["isLatest"] != false {
                    collection.add(
                        server["name"].as_str().unwrap_or("a server with no name"),
                        self.draft_listed(server, official["status"].as_str()),
                    );
                }
            }
            self.cache.report("fetching", collection.drafts.len(), 0);
            if cursor.is_none() {
                break;
            }
        }
        Ok(collection)
    }

    fn draft_listed(&self, server: &Value, status: Option<&str>) -> Drafted {
        if status == Some("deleted") {
            return Err("the registry has deleted it".to_owned());
        }
        let (namespace, name) = server["name"]
            .as_str()
            .and_then(|name| name.split_once('/'))
            .ok_or("its name has no namespace")?;
        let is_generic = ["mcp", "server", "mcp-server"].contains(&name);
        let name = if is_generic {
            format!("{}-{name}", namespace.rsplit('.').next().unwrap_or(""))
        } else {
            name.to_owned()
        };
        let launch = each(server, "packages")
            .find_map(of_package)
            .or_else(|| each(server, "remotes").find_map(of_remote));
        let own = json!({
            "title": server["title"].as_str(), "source": "curated", "source_url": server["repository"]["url"].as_str(),
            "status": status.filter(|status| *status == "deprecated"), "x-registry-name": server["name"],
        });
        self.draft_server(
            &name,
            server["description"].as_str().unwrap_or(""),
            &launch.ok_or("it gives no way to start it")?,
            own,
        )
    }
}

fn page_address(source: &str, cursor: Option<&str>) -> Result<Url> {
    let mut url = Url::parse(source)?;
    let given: Vec<String> = url.query_pairs().map(|(key, _)| key.into_owned()).collect();
    let defaults = [("limit", "100"), ("version", "latest")]
        .into_iter()
        .filter(|(key, _)| given.iter().all(|own| own != key));
    url.query_pairs_mut()
        .extend_pairs(defaults.chain(cursor.map(|cursor| ("cursor", cursor))));
    Ok(url)
}

fn each<'a>(holder: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    holder[key].as_array().into_iter().flatten()
}

fn of_package(package: &Value) -> Option<Launch> {
    let name = package["identifier"]
        .as_str()
        .filter(|name| !name.starts_with('-'))?;
    let versioned = package["version"]
        .as_str()
        .map_or_else(|| name.to_owned(), |version| format!("{name}@{version}"));
    let needed = each(package, "environmentVariables")
        .filter(|variable| variable["isRequired"] == true || variable["isSecret"] == true);
    let env: Vec<String> = needed
        .filter_map(|variable| Some(variable["name"].as_str()?.to_owned()))
        .collect();
    let (command, args): (&str, Vec<&str>) = match package["registryType"].as_str()? {
        _ if package["transport"]["type"]
            .as_str()
            .is_some_and(|transport| transport != "stdio") =>
        {
            return None;
        }
        "npm" => ("npx", vec!["-y", &versioned]),
        "pypi" => ("uvx", vec![&versioned]),
        "nuget" => ("dnx", vec![&versioned, "--yes"]),
        "oci" => (
            "docker",
            ["run", "-i", "--rm"]
                .into_iter()
                .chain(env.iter().flat_map(|name| ["-e", name]))
                .chain([name])
                .collect(),
        ),
        _ => return None,
    };
    let mut launch = Launch {
        command: Some(command.to_owned()),
        args: args.into_iter().map(str::to_owned).collect(),
        env,
        ..Launch::default()
    };
    for argument in each(package, "packageArguments")
        .filter(|argument| argument["isRequired"] == true || argument["value"].is_string())
    {
        launch.args.extend(
            argument["name"]
                .as_str()
                .filter(|_| argument["type"] == "named")
                .map(str::to_owned),
        );
        let blank = format!("<{}>", argument["valueHint"].as_str().unwrap_or("value"));
        let value = argument["value"]
            .as_str()
            .or(argument["default"].as_str())
            .unwrap_or(&blank)
            .to_owned();
        launch
            .placeholders
            .extend(value.contains(['<', '{']).then(|| value.clone()));
        launch.args.push(value);
    }
    Some(launch)
}

fn of_remote(remote: &Value) -> Option<Launch> {
    let transport = if remote["type"] == "sse" {
        "sse"
    } else {
        "http"
    };
    let mut launch = Launch {
        url: Some(remote["url"].as_str()?.to_owned()),
        transport: Some(transport.to_owned()),
        ..Launch::default()
    };
    for header in each(remote, "headers").filter(|header| header["isRequired"] == true) {
        launch.pass_header(
            header["name"].as_str()?,
            header["value"].as_str().unwrap_or(""),
        );
    }
    Some(launch)
}
