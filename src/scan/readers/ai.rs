//! The configuration of AI tooling: lists of MCP servers, and the names of models.

use super::syntax::{before_any, split_while};
use crate::hosts::setup::SERVER_NAME;
use crate::scan::facts::{Fact, Facts, KEY, MODEL};
use crate::scan::paths::file_name;
use crate::support::text;
use crate::support::tree::{self, Node, SyntaxError};

/// The stems of the JSON, TOML and properties files that are searched for the names of models.
const SETTINGS_STEMS: [&str; 8] = [
    "config",
    "settings",
    "appsettings",
    "application",
    "model",
    "models",
    "llm",
    "agents",
];

/// No model's name is longer, and no line that sets one.
const MAX_NAME_BYTES: usize = 80;
const MAX_LINE_BYTES: usize = 300;

/// `{"mcpServers": {"github": {…}}}`, or VS Code's `servers`. kitroute's own server does not count,
/// so that setting kitroute up leaves the profile as it was.
pub fn read_servers(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let config = tree::json(source)?;
    for table in ["mcpServers", "servers"] {
        let mut servers = config.get(table).entries();
        if let Some((_, server)) = servers.find(|(name, server)| !is_own_server(name, server)) {
            out.add(Fact::new(KEY, "mcp.json:servers", server.at));
        }
    }
    Ok(())
}

fn is_own_server(name: &str, server: &Node) -> bool {
    let command = server.get("command").text().unwrap_or("");
    name == SERVER_NAME || file_name(command).trim_end_matches(".exe") == SERVER_NAME
}

/// `config.json`, `appsettings.Development.json` or `application-prod.properties`.
pub fn is_settings_name(name: &str) -> bool {
    SETTINGS_STEMS.contains(&before_any(name, ['.', '-', '_']))
}

/// `model: gpt-4o`, `"ModelId": "gpt-4o"` or `CHAT_MODEL=gpt-4o`, in any format that has a setting
/// on each line.
pub fn read_models(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    if !mentions_model(source) {
        return Ok(());
    }
    for (at, line) in text::lines_with_offsets(source) {
        if line.len() > MAX_LINE_BYTES
            || !mentions_model(line)
            || line.trim_start().starts_with(['#', '/', ';'])
        {
            continue;
        }
        for setting in line.split([',', '{']) {
            if let Some(name) = model_name(setting) {
                out.add(Fact::new(MODEL, name, at));
            }
        }
    }
    Ok(())
}

/// Whether the text has `model`, `Model` or `MODEL`. A copy in lowercase would cost too much.
fn mentions_model(text: &str) -> bool {
    text.contains("odel") || text.contains("MODEL")
}

/// The value, if the key is a model's. A provider before it ends in `/`, however it was written.
fn model_name(setting: &str) -> Option<String> {
    let (key, value) = setting.split_once([':', '='])?;
    let key = key
        .trim_start_matches("export ")
        .trim_matches([' ', '\t', '-', '"', '\'']);
    if key.contains(' ') || !mentions_model(key) {
        return None;
    }
    let value = value.trim_start_matches([' ', '\t', '"', '\'', '[']);
    let (name, _) = split_while(value, |c| c.is_ascii_alphanumeric() || "._-/:".contains(c));
    (1..=MAX_NAME_BYTES)
        .contains(&name.len())
        .then(|| name.replace(':', "/").replace("anthropic.", "anthropic/"))
}
