//! Registers kitroute's server and hooks with a host, and speaks each host's hook format.

use std::path::Path;

use serde_json::{Value, json};

use super::{Host, locate, switches};
use crate::support::edit::Edit;
use crate::support::env::Env;
use crate::support::text;

pub const SERVER_NAME: &str = "kitroute";

/// Seconds that a host is told to wait, somewhat more than the hooks' own deadlines.
const TIMEOUT: u32 = 15;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Moment {
    /// When a session starts: tell the model the stack and what fits it
    Start,
    /// On each prompt: mention skills that match it strongly
    Prompt,
}

/// `arguments` follow `kitroute`. A team's files name the program plainly, so that they work on every machine.
pub fn server(host: Host, env: &Env, repo: &Path, arguments: &[&str]) -> Vec<Edit> {
    let standard = json!({"command": "kitroute", "args": arguments});
    let typed = json!({"type": "stdio", "command": "kitroute", "args": arguments});
    let entry = |file: &str, key: &str, value: Value| {
        Vec::from_iter(
            locate(env, repo, file).map(|file| Edit::set(&file, &[key, SERVER_NAME], value)),
        )
    };
    match host {
        Host::Claude => {
            let approval = switches::file(host, repo)
                .map(|file| Edit::add(&file, &["enabledMcpjsonServers"], SERVER_NAME));
            entry(".mcp.json", "mcpServers", standard)
                .into_iter()
                .chain(approval)
                .collect()
        }
        Host::Copilot => entry(".mcp.json", "mcpServers", standard),
        Host::Codex => entry(".codex/config.toml", "mcp_servers", standard),
        Host::Gemini => entry(".gemini/settings.json", "mcpServers", standard),
        Host::Opencode => entry(
            ".opencode/opencode.jsonc",
            "mcp",
            json!({"type": "local", "command": ([&["kitroute"], arguments].concat())}),
        ),
        Host::Cursor => entry(".cursor/mcp.json", "mcpServers", typed),
        Host::Vscode => entry(".vscode/mcp.json", "servers", typed),
        Host::ClaudeDesktop => {
            // It starts servers with no useful PATH or working folder.
            let program = env.find_program("kitroute").map_or_else(
                || "kitroute".into(),
                |path| path.to_string_lossy().into_owned(),
            );
            let arguments = [arguments, &["--repo", &repo.to_string_lossy()]]
                .concat()
                .into_iter()
                .map(Value::from)
                .collect::<Value>();
            entry(
                "{apps}/Claude/claude_desktop_config.json",
                "mcpServers",
                json!({"command": program, "args": arguments}),
            )
        }
    }
}

pub fn hooks(host: Host, repo: &Path) -> Vec<Edit> {
    let command = |moment: &str| format!("kitroute hook {moment} --host {}", text::label(&host));
    let nested = |file: &str, timeout: u32| {
        let entry = |moment| json!({"hooks": [{"type": "command", "command": command(moment), "timeout": timeout}]});
        let events = [
            (event(host, Moment::Start), "start"),
            (event(host, Moment::Prompt), "prompt"),
        ];
        events
            .map(|(event, moment)| Edit::add(&repo.join(file), &["hooks", event], entry(moment)))
            .to_vec()
    };
    let whole =
        |file: &str, value: Value| vec![Edit::file(repo.join(file), format!("{value:#}\n"))];
    match host {
        Host::Claude => nested(".claude/settings.local.json", TIMEOUT),
        Host::Codex => nested(".codex/hooks.json", TIMEOUT),
        Host::Gemini => nested(".gemini/settings.json", TIMEOUT * 1000),
        Host::Copilot => {
            let entry = |moment| json!([{"type": "command", "bash": command(moment), "powershell": command(moment), "timeoutSec": TIMEOUT}]);
            whole(
                ".github/hooks/kitroute.json",
                json!({"version": 1, "hooks": {"sessionStart": entry("start"), "userPromptSubmitted": entry("prompt")}}),
            )
        }
        // In these two, only the start of a session can add context.
        Host::Vscode => {
            let entry =
                json!([{"type": "command", "command": command("start"), "timeout": TIMEOUT}]);
            whole(
                ".github/hooks/kitroute-vscode.json",
                json!({"hooks": {"SessionStart": entry}}),
            )
        }
        Host::Cursor => {
            let file = &repo.join(".cursor/hooks.json");
            vec![
                Edit::set(file, &["version"], 1),
                Edit::add(
                    file,
                    &["hooks", "sessionStart"],
                    json!({"command": command("start")}),
                ),
            ]
        }
        Host::Opencode => vec![Edit::file(
            repo.join(".opencode/plugins/kitroute.js"),
            include_str!("../../catalog/opencode-plugin.mjs"),
        )],
        Host::ClaudeDesktop => Vec::new(),
    }
}

pub fn caveat(host: Host) -> &'static str {
    match host {
        Host::Claude => "Restart Claude Code.",
        Host::Codex => "Restart Codex, trust the folder, and approve the two hooks in /hooks.",
        Host::Gemini => "Restart Gemini CLI, and trust the folder.",
        Host::Copilot => "Restart Copilot CLI, and trust the folder.",
        Host::Opencode => "Restart OpenCode.",
        Host::Cursor => {
            "Restart Cursor, and enable the server in its settings. It has no hook that adds to a prompt."
        }
        Host::Vscode => {
            "Start the server in VS Code's list of MCP servers. It has no hook that adds to a prompt."
        }
        Host::ClaudeDesktop => {
            "Restart Claude Desktop. It has no hooks, and serves one repository at a time."
        }
    }
}

fn event(host: Host, moment: Moment) -> &'static str {
    match moment {
        Moment::Start => "SessionStart",
        Moment::Prompt if host == Host::Gemini => "BeforeAgent",
        Moment::Prompt => "UserPromptSubmit",
    }
}

/// What a hook prints to give the model `context`; None where the host has no way. Codex fails a hook for any extra field.
pub fn reply(host: Host, moment: Moment, context: &str) -> Option<Value> {
    match (host, moment) {
        (Host::ClaudeDesktop, _) | (Host::Cursor | Host::Vscode, Moment::Prompt) => None,
        (Host::Copilot | Host::Opencode, _) => Some(json!({"additionalContext": context})),
        (Host::Cursor, _) => Some(json!({"additional_context": context})),
        _ => Some(
            json!({"hookSpecificOutput": {"hookEventName": event(host, moment), "additionalContext": context}}),
        ),
    }
}
