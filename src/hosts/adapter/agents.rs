//! A subagent as a file.
//!
//! Only the name, the description and the instructions carry over from one host to another. Tool
//! lists and models do not mean the same elsewhere, and one foreign key makes Gemini refuse the
//! agent and OpenCode its whole configuration.

use serde_json::Value;

pub struct Agent<'a> {
    pub slug: &'a str,
    pub description: &'a str,
    pub instructions: &'a str,
    /// A whole `#` line to put before the keys, or nothing.
    pub comment: &'a str,
}

pub struct AgentFile {
    pub name: String,
    pub text: String,
}

impl Agent<'_> {
    /// The usual form: Markdown, with a name and a description in its frontmatter.
    pub fn markdown(&self) -> AgentFile {
        self.markdown_with(&format!("name: {}", yaml_string(self.slug)))
    }

    /// Markdown whose frontmatter has `first_key`, a line of YAML, and then the description.
    pub fn markdown_with(&self, first_key: &str) -> AgentFile {
        AgentFile {
            name: format!("{}.md", self.slug),
            text: format!(
                "---\n{}{first_key}\ndescription: {}\n---\n\n{}",
                self.comment,
                yaml_string(self.description),
                self.instructions
            ),
        }
    }
}

/// A JSON string is a YAML string too.
fn yaml_string(text: &str) -> String {
    Value::from(text).to_string()
}
