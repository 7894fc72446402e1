//! The requests of a session, in both generations of the protocol.

use anyhow::{Result, bail, ensure};
use serde_json::{Value, json};

use super::http::VERSION_KEY;
use super::transport::{Refused, Transport};

/// The last version that has a handshake, and the first that has none.
const HANDSHAKE_VERSION: &str = "2025-11-25";
const STATELESS_VERSION: &str = "2026-07-28";

const METHOD_NOT_FOUND: i32 = -32601;

/// A list that goes on for longer is taken to have no end.
const MAX_PAGES: usize = 200;
const MAX_TOOLS: usize = 10_000;

pub struct Session {
    transport: Box<dyn Transport>,
    last_id: u64,
    /// What each request carries in place of a handshake. None if there was one.
    meta: Option<Value>,
    /// The server's description of itself.
    about: Value,
}

impl Session {
    /// The handshake is tried first, because some older servers hang or exit on a request that they
    /// do not know, whereas a newer one must refuse a handshake that it does not have.
    pub(super) fn open(transport: Box<dyn Transport>, client: &str) -> Result<Self> {
        let mut session = Self {
            transport,
            last_id: 0,
            meta: None,
            about: Value::Null,
        };
        let client = json!({"name": client, "version": env!("CARGO_PKG_VERSION")});
        session.about = match session.initialize(&client) {
            // If both fail, the first refusal is the one that says why.
            Err(refusal) if refusal.is::<Refused>() => {
                session.discover(&client).or(Err(refusal))?
            }
            other => other?,
        };
        Ok(session)
    }

    fn initialize(&mut self, client: &Value) -> Result<Value> {
        let params =
            json!({"protocolVersion": HANDSHAKE_VERSION, "capabilities": {}, "clientInfo": client});
        let about = self.request("initialize", params)?;
        let done = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        self.transport.send(&done)?;
        Ok(about)
    }

    fn discover(&mut self, client: &Value) -> Result<Value> {
        self.meta = Some(json!({
            VERSION_KEY: STATELESS_VERSION,
            "io.modelcontextprotocol/clientInfo": client,
            "io.modelcontextprotocol/clientCapabilities": {},
        }));
        self.request("server/discover", json!({}))
    }

    /// What the server asks to have added to a model's prompt.
    pub fn instructions(&self) -> &str {
        self.about["instructions"].as_str().unwrap_or("")
    }

    /// The definitions of all its tools, as it sends them.
    pub fn tools(&mut self) -> Result<Vec<Value>> {
        let has_tools = self.about["capabilities"].get("tools").is_some();
        let mut tools = Vec::new();
        let mut params = json!({});
        for _ in 0..MAX_PAGES {
            let page = match self.request("tools/list", params) {
                // A server may have only resources or prompts.
                Err(error) if error.is::<Refused>() && !has_tools => return Ok(tools),
                other => other?,
            };
            let Some(listed) = page["tools"].as_array() else {
                bail!("its answer has no list of tools");
            };
            tools.extend_from_slice(listed);
            ensure!(tools.len() <= MAX_TOOLS, "it has over {MAX_TOOLS} tools");
            match page["nextCursor"].as_str() {
                None | Some("") => return Ok(tools),
                Some(cursor) => params = json!({"cursor": cursor}),
            }
        }
        bail!("its list of tools has over {MAX_PAGES} pages")
    }

    /// Calls a tool with no arguments, and gives the text of its result.
    pub fn call(&mut self, tool: &str) -> Result<String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": {}}))?;
        let text = result["content"][0]["text"].as_str().unwrap_or("");
        ensure!(result["isError"] != true, Refused(text.to_owned()));
        Ok(text.to_owned())
    }

    fn request(&mut self, method: &str, mut params: Value) -> Result<Value> {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.transport.send(&request)?;
        loop {
            let message = self.transport.receive()?;
            if message.get("method").is_some() {
                self.answer(&message)?;
            } else if message["id"] == id {
                return result_of(&message);
            }
        }
    }

    /// A server may wait for the answer to a request of its own before it gives one.
    fn answer(&mut self, request: &Value) -> Result<()> {
        let Some(id) = request.get("id") else {
            return Ok(());
        };
        let answer = if request["method"] == "ping" {
            json!({"jsonrpc": "2.0", "id": id, "result": {}})
        } else {
            let error = json!({"code": METHOD_NOT_FOUND, "message": "Method not found"});
            json!({"jsonrpc": "2.0", "id": id, "error": error})
        };
        self.transport.send(&answer)
    }
}

fn result_of(answer: &Value) -> Result<Value> {
    if !answer["error"].is_null() {
        let cause = answer["error"]["message"].as_str().unwrap_or("an error");
        bail!(Refused(cause.to_owned()));
    }
    Ok(answer["result"].clone())
}
