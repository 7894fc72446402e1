//! Finds what identifies an MCP server in its address or command line, whatever the version and the
//! launcher.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Deserialize;

const TABLE: &str = include_str!("../../catalog/launchers.toml");

// A test fails if the table does not parse.
static LAUNCHERS: LazyLock<Launchers> = LazyLock::new(|| toml::from_str(TABLE).unwrap_or_default());

/// `catalog/launchers.toml`, where a comment says what each list holds.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Launchers {
    container_tools: BTreeSet<String>,
    package_runners: BTreeSet<String>,
    bridges: BTreeSet<String>,
    subcommands: BTreeSet<String>,
    options_with_values: BTreeSet<String>,
}

/// The address without its query, its fragment or a final slash. It is cut as text, because it may
/// hold placeholders that no URL parser accepts.
pub fn of_url(url: &str) -> String {
    up_to(url, &['?', '#']).trim_end_matches('/').to_owned()
}

/// The image, the package or the address that a launcher is given, or else the program with its
/// first operand. None for a launcher that is given nothing to run.
pub fn of_command(command: &str, args: &[String]) -> Option<String> {
    let file_name = command.rsplit(['/', '\\']).next()?;
    let program = file_name.trim_end_matches(".exe").trim_end_matches(".cmd");
    let operands = operands(args);
    if LAUNCHERS.container_tools.contains(program) {
        return image_name(operands.first()?);
    }
    if LAUNCHERS.package_runners.contains(program) {
        let package = package_name(operands.first()?);
        if LAUNCHERS.bridges.contains(package) {
            return Some(of_url(operands.get(1)?));
        }
        return Some(package.to_owned());
    }
    Some(format!("{program} {}", operands.first().unwrap_or(&"")))
}

/// The arguments that are not options, their values, or subcommands.
fn operands(args: &[String]) -> Vec<&str> {
    let mut operands = Vec::new();
    let mut is_option_value = false;
    for arg in args {
        if !is_option_value && !arg.starts_with('-') && !LAUNCHERS.subcommands.contains(arg) {
            operands.push(arg.as_str());
        }
        is_option_value = LAUNCHERS.options_with_values.contains(arg);
    }
    operands
}

/// `owner/name`, without the registry, the tag or the digest. The owner may be empty.
fn image_name(image: &str) -> Option<String> {
    let mut parts = image.rsplit('/');
    let name = up_to(parts.next()?, &[':', '@']);
    let owner = parts.next().unwrap_or("");
    Some(format!("{owner}/{name}"))
}

/// The package without a version such as `@latest` or `==1.0`. An `@` at the start is npm's scope.
fn package_name(package: &str) -> &str {
    let mut separators = package.match_indices(['@', '=']);
    match separators.find(|&(offset, _)| offset > 0) {
        Some((end, _)) => &package[..end],
        None => package,
    }
}

/// The part of `text` before the first of `separators`, or all of it.
fn up_to<'a>(text: &'a str, separators: &[char]) -> &'a str {
    text.split_once(separators).map_or(text, |(start, _)| start)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identity(line: &str) -> Option<String> {
        let words: Vec<String> = line.split(' ').map(str::to_owned).collect();
        of_command(&words[0], &words[1..])
    }

    #[test]
    fn the_table_of_launchers_parses() {
        toml::from_str::<Launchers>(TABLE).unwrap();
    }

    #[test]
    fn a_server_keeps_its_identity_across_versions_and_runners() {
        let cases = [
            ("npx -y @scope/server@latest --port 1", "@scope/server"),
            ("cmd /c npx @scope/server", "@scope/server"),
            (
                "docker run -i -e TOKEN host.invalid/org/server:1",
                "org/server",
            ),
            ("podman run org/server", "org/server"),
            (
                "npx mcp-remote https://host.invalid/mcp/",
                "https://host.invalid/mcp",
            ),
            ("uvx one", "one"),
            ("bin/uvx.exe other==1.0", "other"),
            ("node --inspect server.js", "node server.js"),
        ];
        for (line, expected) in cases {
            assert_eq!(identity(line).as_deref(), Some(expected), "{line}");
        }
    }

    #[test]
    fn a_launcher_with_nothing_to_run_has_no_identity() {
        for line in ["npx -y", "docker run", "npx mcp-remote"] {
            assert_eq!(identity(line), None, "{line}");
        }
    }
}
