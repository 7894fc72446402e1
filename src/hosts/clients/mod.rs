//! One file for each host. To add a host:
//!
//! 1. Write its file here, with a type that implements [`Adapter`].
//! 2. Give it a table in `catalog/hosts.toml`.
//! 3. Add its line to the list below.
//!
//! `cargo fmt` does not see modules that a macro declares. Format these files with
//! `rustfmt --edition 2024 src/hosts/clients/*.rs`.

use super::adapter::Adapter;

/// Declares each host's module, and lists its name and its adapter at the same position.
macro_rules! hosts {
    ($($name:literal => $module:ident::$adapter:ident,)+) => {
        $(mod $module;)+
        pub const NAMES: &[&str] = &[$($name),+];
        pub const ADAPTERS: &[&dyn Adapter] = &[$(&$module::$adapter),+];
    };
}

// Hosts sort in this order, and the first is the fallback. Records store the names.
hosts! {
    "claude" => claude::Claude,
    "codex" => codex::Codex,
    "gemini" => gemini::Gemini,
    "copilot" => copilot::Copilot,
    "opencode" => opencode::Opencode,
    "cursor" => cursor::Cursor,
    "vscode" => vscode::Vscode,
    "claude-desktop" => claude_desktop::ClaudeDesktop,
}
