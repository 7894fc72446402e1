//! What `--help` has beyond clap's own: the commands in groups, and examples.

use clap::Command;
use clap::builder::styling::Styles;

/// Each group's title and its commands, in the order in which they are listed. clap has no groups
/// of commands, so a command that is missing here is not listed; a test sees to that.
pub const GROUPS: &[(&str, &[&str])] = &[
    (
        "Everyday",
        &[
            "setup", "scan", "why", "search", "add", "list", "show", "doctor",
        ],
    ),
    (
        "Your coding agent",
        &["init", "apply", "undo", "dismiss", "embed", "harness"],
    ),
    (
        "Your helpers",
        &[
            "new", "remove", "outdated", "update", "vet", "audit", "wiki",
        ],
    ),
    ("Teams and CI", &["sync", "lock", "check", "eval"]),
    (
        "Feedback",
        &[
            "rate",
            "scores",
            "review",
            "proposal",
            "import",
            "reset-scores",
        ],
    ),
    ("Run by a coding agent", &["serve", "hook"]),
    ("Utilities", &["estimate", "outline", "completions", "man"]),
];

/// A command line without `kitroute`, and what it is for.
pub type Example = (&'static str, &'static str);

const FIRST_STEPS: &[Example] = &[
    ("scan --recommend", "see what fits this repository"),
    ("setup", "install it, and set your agent up"),
    ("search \"add a migration\"", "find the skill for a task"),
    ("help add", "see a command's flags and examples"),
];

/// Each is shown in the help of the command that it starts with.
const EXAMPLES: &[Example] = &[
    ("setup", "choose from checklists"),
    ("setup --dry-run", "only see the plan"),
    (
        "setup --host codex --no-install",
        "Codex alone, with no network",
    ),
    ("scan", "technologies and evidence"),
    ("scan --recommend", "what to load and to install"),
    ("scan --recommend --task \"fix CI\"", "for one task"),
    (
        "why skill/fastapi",
        "a helper's verdict, and how to correct it",
    ),
    ("why redis", "why a technology was or was not detected"),
    ("search \"add a migration\"", "yours and the catalog's"),
    ("search review --type agent", "only subagents"),
    ("search \"add tests\" --file web/", "for work in one folder"),
    ("add skill/fastapi", "from the catalog"),
    ("add --suggested", "all that fits this repository"),
    (
        "add OWNER/REPO --skill pdf",
        "one skill of a GitHub repository",
    ),
    ("add ./my-skill --user", "from a folder, for every project"),
    ("list", "what is installed, and where"),
    ("list --type mcp --all", "MCP servers, the catalog's too"),
    (
        "show skill/fastapi",
        "what it needs, its source and its text",
    ),
    ("doctor", "check every coding agent on this machine"),
    ("doctor --host claude", "check Claude Code alone"),
    ("init", "for this project"),
    ("init --user", "once, for every project"),
    ("apply --dry-run", "see what would be switched off"),
    ("apply --lazy", "list what fits; serve the rest on demand"),
    ("undo", "switch the helpers on again"),
    ("undo --all", "and take the server and the hooks out too"),
    ("new release-notes", "write it in your editor"),
    ("new release-notes --file notes.md", "take it from a file"),
    (
        "audit --html audit.html",
        "also write a page to sort and filter",
    ),
    (
        "wiki edit my-skill",
        "correct what kitroute thinks it needs",
    ),
    ("wiki import OWNER/REPO", "add a collection to the catalog"),
    ("sync", "in a fresh clone"),
    ("sync --check", "in CI"),
    (
        "check --format github",
        "with annotations, in GitHub Actions",
    ),
];

/// Gives `root` its list of groups, and each command its examples.
pub fn add_to(root: Command) -> Command {
    let template = format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n\n{}{}\n{{options}}{{after-help}}",
        grouped_commands(&root),
        heading("Options"),
    );
    root.help_template(template)
        .after_help(examples_section(FIRST_STEPS))
        .mut_subcommands(|command| {
            let examples = examples_of(command.get_name());
            if examples.is_empty() {
                return command;
            }
            command.after_help(examples_section(&examples))
        })
}

pub fn examples_of(command: &str) -> Vec<Example> {
    let mut examples = EXAMPLES.to_vec();
    examples.retain(|(line, _)| line.split(' ').next() == Some(command));
    examples
}

/// A line for each example, with its purpose as a comment, so that the whole line can be pasted.
pub fn example_lines(examples: &[Example]) -> Vec<String> {
    let width = examples
        .iter()
        .map(|(line, _)| line.len())
        .max()
        .unwrap_or(0);
    let mut lines = Vec::new();
    for (line, purpose) in examples {
        lines.push(format!("kitroute {line:width$}  # {purpose}"));
    }
    lines
}

fn examples_section(examples: &[Example]) -> String {
    let mut section = heading("Examples");
    for line in example_lines(examples) {
        section += &format!("\n  $ {line}");
    }
    section
}

fn grouped_commands(root: &Command) -> String {
    let literal = *Styles::default().get_literal();
    let lengths = root
        .get_subcommands()
        .map(|command| command.get_name().len());
    let width = lengths.max().unwrap_or(0);
    let mut text = String::new();
    for &(title, names) in GROUPS {
        text += &format!("{}\n", heading(title));
        for name in names {
            if let Some(about) = root.find_subcommand(name).and_then(Command::get_about) {
                text += &format!("  {literal}{name:width$}{literal:#}  {about}\n");
            }
        }
        text.push('\n');
    }
    text
}

/// In the style of clap's own headings.
fn heading(title: &str) -> String {
    let style = *Styles::default().get_header();
    format!("{style}{title}:{style:#}")
}

#[cfg(test)]
mod tests {
    use clap::error::ErrorKind;

    use super::*;
    use crate::cli::definition;

    #[test]
    fn every_command_is_in_one_group() {
        let root = definition();
        let mut defined: Vec<&str> = root.get_subcommands().map(Command::get_name).collect();
        let mut grouped: Vec<&str> = GROUPS.iter().flat_map(|group| group.1).copied().collect();
        defined.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, defined);
    }

    #[test]
    fn the_groups_and_the_examples_fit_a_narrow_terminal() {
        let root = definition();
        let mut text = grouped_commands(&root) + &examples_section(FIRST_STEPS);
        for command in root.get_subcommands() {
            text += &format!("\n{}", examples_section(&examples_of(command.get_name())));
        }
        let plain = anstream::adapter::strip_str(&text).to_string();
        let too_wide: Vec<&str> = plain.lines().filter(|line| line.len() > 80).collect();
        assert_eq!(too_wide, [""; 0]);
    }

    #[test]
    fn every_everyday_command_has_an_example() {
        for name in GROUPS[0].1 {
            let mut root = definition();
            let help = root.find_subcommand_mut(name).unwrap().render_help();
            assert!(help.to_string().contains(&format!("$ kitroute {name}")));
        }
    }

    #[test]
    fn every_example_is_a_command_line_that_parses() {
        for (line, _) in FIRST_STEPS.iter().chain(EXAMPLES) {
            let words = shlex::split(&format!("kitroute {line}")).unwrap();
            if let Err(error) = definition().try_get_matches_from(words) {
                assert_eq!(error.kind(), ErrorKind::DisplayHelp, "{line}: {error}");
            }
        }
    }
}
