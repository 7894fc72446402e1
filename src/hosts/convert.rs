//! Writes a subagent or a server in a host's own format.
//!
//! Only the name, the description and the instructions carry over. Tool lists and models do not mean the
//! same elsewhere, and one foreign key makes Gemini refuse the agent and OpenCode its whole configuration.

use serde_json::{Map, Value, json};

use super::Host;
use crate::helper::launch::Launch;

/// Marks a copy, which is not a helper of its own.
pub const MARK: &str = "Converted by kitroute; edit the original instead.";

/// The file's name and text.
pub fn agent(
    host: Host,
    slug: &str,
    description: &str,
    instructions: &str,
    is_copy: bool,
) -> (String, String) {
    let mark = if is_copy {
        format!("# {MARK}\n")
    } else {
        String::new()
    };
    if host == Host::Codex {
        let keys = [
            ("name", slug),
            ("description", description),
            ("developer_instructions", instructions),
        ];
        let lines = keys.map(|(key, value)| format!("{key} = {}\n", toml::Value::from(value)));
        return (format!("{slug}.toml"), format!("{mark}{}", lines.concat()));
    }
    // A JSON string is a YAML one too.
    let identity = if host == Host::Opencode {
        "mode: subagent".to_owned()
    } else {
        format!("name: {}", json!(slug))
    };
    (
        format!("{slug}.md"),
        format!(
            "---\n{mark}{identity}\ndescription: {}\n---\n\n{instructions}",
            json!(description)
        ),
    )
}

/// A server's entry, which names variables and holds no value. None if the host cannot reach such a server.
pub fn server(host: Host, launch: &Launch) -> Option<Value> {
    let variable = |name: &str| match host {
        Host::Opencode => format!("{{env:{name}}}"),
        Host::Cursor | Host::Vscode => format!("${{env:{name}}}"),
        _ => format!("${{{name}}}"),
    };
    let spell = |text: &String| {
        launch.env.iter().fold(text.clone(), |text, name| {
            text.replace(&format!("${{{name}}}"), &variable(name))
        })
    };
    let env: Map<String, Value> = launch
        .env
        .iter()
        .map(|name| (name.clone(), variable(name).into()))
        .collect();
    let headers: Map<String, Value> = launch
        .headers
        .iter()
        .map(|(name, value)| (name.clone(), spell(value).into()))
        .collect();
    let (command, args) = (
        &launch.command,
        launch.args.iter().map(spell).collect::<Vec<_>>(),
    );
    let mut entry = match (host, &launch.url) {
        (Host::ClaudeDesktop, Some(_)) => return None,
        // It expands no variables.
        (Host::ClaudeDesktop, None) => json!({"command": command, "args": args}),
        (Host::Codex, None) => json!({"command": command, "args": args, "env_vars": launch.env}),
        (Host::Codex, Some(url)) => codex_remote(url, launch),
        (Host::Opencode, None) => {
            json!({"type": "local", "command": command.iter().chain(&args).collect::<Vec<_>>(), "environment": env})
        }
        (Host::Opencode, Some(url)) => {
            json!({"type": "remote", "url": spell(url), "headers": headers})
        }
        (Host::Cursor | Host::Vscode, None) => {
            json!({"type": "stdio", "command": command, "args": args, "env": env})
        }
        (_, None) => json!({"command": command, "args": args, "env": env}),
        (_, Some(url)) => {
            json!({"type": if launch.transport.as_deref() == Some("sse") { "sse" } else { "http" }, "url": spell(url), "headers": headers})
        }
    };
    entry
        .as_object_mut()?
        .retain(|key, value| key == "args" || ![json!([]), json!({})].contains(value));
    Some(entry)
}

fn codex_remote(url: &str, launch: &Launch) -> Value {
    let mut entry = json!({"url": url});
    for (name, value) in &launch.headers {
        match value
            .strip_suffix('}')
            .and_then(|value| value.split_once("${"))
        {
            Some(("Bearer ", variable)) => entry["bearer_token_env_var"] = variable.into(),
            Some((_, variable)) => entry["env_http_headers"][name] = variable.into(),
            None => entry["http_headers"][name] = value.as_str().into(),
        }
    }
    entry
}
