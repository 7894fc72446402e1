//! Lists of MCP servers, prompts, and the names of models.

use super::{check, check_cited, scan_in};

#[test]
fn a_list_of_servers_is_claimed_unless_it_has_only_kitroute() {
    check(
        &[(".mcp.json", r#"{"mcpServers": {"db": {"command": "db"}}}"#)],
        "mcp-config",
    );
    check(
        &[(
            ".vscode/mcp.json",
            r#"{"servers": {"db": {"command": "db"}}}"#,
        )],
        "mcp-config",
    );
    let own = r#"{"mcpServers": {"kitroute": {}, "router": {"command": "/bin/kitroute"}}}"#;
    check(&[(".mcp.json", own)], "");
}

#[test]
fn prompt_files_are_claimed_and_code_in_a_folder_of_that_name_is_not() {
    check(&[("app/prompts/triage.md", "")], "llm-prompts");
    check(&[("chat.prompty", "")], "llm-prompts");
    check(&[("cli/prompts/confirm.go", "")], "go");
}

#[test]
fn a_model_in_the_settings_shows_its_provider() {
    let yaml = "llm:\n  # model: gpt-4o\n  model: claude-sonnet-4-5\n";
    check(&[("config/app.yaml", yaml)], "anthropic");
    check_cited(
        &[("config/app.yaml", yaml)],
        "anthropic",
        "config/app.yaml:3",
    );
    check(
        &[("appsettings.json", r#"{"Ai": {"ModelId": "gpt-4o"}}"#)],
        "openai",
    );
    check(
        &[("config.toml", "model = 'google:gemini-2.5-pro'")],
        "gemini",
    );
    check(&[(".env.example", "CHAT_MODEL=ollama/llama3\n")], "ollama");
}

#[test]
fn other_mentions_of_a_model_claim_nothing() {
    check(
        &[("config.yaml", "author: claude-monet\nmodel: resnet50\n")],
        "",
    );
    check(&[(".env", "CHAT_MODEL=gpt-4o\n")], "");
    check(&[(".aider.conf.yml", "model: gpt-4o\n")], "");
    check(
        &[("api.yaml", "openapi: 3.1.0\nexample:\n  model: gpt-4o\n")],
        "openapi",
    );
}

#[test]
fn the_name_of_a_model_is_not_kept() {
    let profile = scan_in("", &[("config.yaml", "model: gpt-4o-SECRET\n")]);
    assert!(profile.get("openai").is_some());
    assert!(!format!("{profile:?}").contains("SECRET"));
}
