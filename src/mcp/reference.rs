//! Keeps `docs/tools.md` equal to the tools' schemas. `UPDATE_DOCS=1 cargo test` rewrites it.

use serde_json::{Value, json};

use super::tool::{Reach, Tool};
use super::tools::TOOLS;
use crate::support::reference::{self, cell};

const INTRODUCTION: &str = "# Tools of the MCP server

This page is generated from the tools' schemas, so each description is the text that a model reads.
[The MCP server](mcp.md) says how to set the server up, and what the tools reply.

`kitroute serve` offers the set `core`. `kitroute serve --tools core,feedback` offers two sets, and `--tools all` every one.
";

fn page() -> String {
    let mut contents = "| Set | Tools |\n|---|---|\n".to_owned();
    let mut sections = String::new();
    for tools in TOOLS.chunk_by(|a, b| a.set == b.set) {
        let set = format!("{:?}", tools[0].set).to_lowercase();
        sections += &format!("\n## The set `{set}`\n");
        let mut links = Vec::new();
        for tool in tools {
            links.push(format!("[`{0}`](#{0})", tool.name));
            sections += &section(tool);
        }
        contents += &format!("| `{set}` | {} |\n", links.join(", "));
    }
    format!("{INTRODUCTION}\n{contents}{sections}")
}

fn section(tool: &Tool) -> String {
    let is_shared = false;
    let definition = json!(tool.definition(is_shared, None));
    let mut text = format!(
        "\n### {}\n\n> {}\n\n{}\n",
        tool.name,
        definition["description"].as_str().unwrap(),
        effect(tool.reach)
    );
    let rows = argument_rows("", &definition["inputSchema"]);
    if !rows.is_empty() {
        text += &format!("\n| Argument | Type | Description |\n|---|---|---|\n{rows}");
    }
    text
}

fn effect(reach: Reach) -> &'static str {
    match reach {
        Reach::Library => "It reads the library, and is offered over HTTP too.",
        Reach::Repository => "It reads your repository or your records.",
        Reach::Sources => "It reads from the network.",
        Reach::Records => "It adds to your records.",
        Reach::Installs => "It installs files, which may come from the network.",
        Reach::Destroys => "It replaces or removes files.",
    }
}

/// A row for each property of `object`, and for those of the objects in its lists.
fn argument_rows(prefix: &str, object: &Value) -> String {
    let mut rows = String::new();
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let mut kind = type_of(schema);
        if object["required"]
            .as_array()
            .is_some_and(|names| names.contains(&json!(name)))
        {
            kind += "; required";
        }
        let description = cell(schema["description"].as_str().unwrap_or(""));
        rows += &format!("| `{prefix}{name}` | {kind} | {description} |\n");
        rows += &argument_rows(&format!("{prefix}{name}[]."), &schema["items"]);
    }
    rows
}

fn type_of(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let choices: Vec<String> = choices
            .iter()
            .map(|choice| format!("`{}`", choice.as_str().unwrap()))
            .collect();
        return choices.join(", ");
    }
    match schema["type"].as_str().unwrap() {
        "array" => format!("list of {}", type_of(&schema["items"])),
        other => other.to_owned(),
    }
}

#[test]
fn the_tools_in_the_docs_are_current() {
    reference::assert_current("tools.md", &page());
}
