//! Keeps `docs/commands.md` equal to the help. `UPDATE_DOCS=1 cargo test` rewrites it.

use clap::{Arg, Command};

use super::{definition, help};
use crate::support::reference::{self, cell};

const INTRODUCTION: &str = "# Commands

This page is generated from the program's help; `kitroute help COMMAND` prints the same.
[The guide](guide.md) shows the commands at work, and [the glossary](glossary.md) explains their words.

Data goes to stdout, and warnings and errors to stderr. The exit code is 0 when done, 1 when a check found something, and 2 on an error.
";

fn page() -> String {
    let mut root = definition().disable_help_subcommand(true);
    root.build();
    let mut page = format!("{INTRODUCTION}\n| Group | Commands |\n|---|---|\n");
    for (title, names) in help::GROUPS {
        let links: Vec<String> = names
            .iter()
            .map(|name| format!("[`{name}`](#{name})"))
            .collect();
        page += &format!("| {title} | {} |\n", links.join(", "));
    }
    page += "\n## Options for every command\n";
    page += &arguments_table(root.get_arguments().filter(|arg| arg.is_global_set()));
    for (title, names) in help::GROUPS {
        page += &format!("\n## {title}\n");
        for name in *names {
            page += &section(name, root.find_subcommand(name).unwrap());
        }
    }
    page
}

/// The section of a command, and then those of the commands within it.
fn section(name: &str, command: &Command) -> String {
    let level = if name.contains(' ') { "####" } else { "###" };
    let about = command.get_long_about().or(command.get_about()).unwrap();
    let mut text = format!("\n{level} {name}\n");
    for paragraph in about.to_string().split("\n\n") {
        text += &format!("\n{}.\n", paragraph.trim_end_matches('.'));
    }
    let usage = command.clone().render_usage().to_string();
    text += &format!("\n```text\n{usage}\n```\n");
    let examples = help::example_lines(&help::examples_of(name));
    if !examples.is_empty() {
        text += &format!("\n```sh\n{}\n```\n", examples.join("\n"));
    }
    let own = command.get_arguments();
    text += &arguments_table(own.filter(|arg| !arg.is_global_set() && arg.get_id() != "help"));
    for inner in command.get_subcommands() {
        text += &section(&format!("{name} {}", inner.get_name()), inner);
    }
    text
}

/// Empty if there is no argument.
fn arguments_table<'a>(arguments: impl Iterator<Item = &'a Arg>) -> String {
    let mut rows = String::new();
    for arg in arguments {
        rows += &format!("| {} | {} |\n", spellings(arg), cell(&meaning(arg)));
    }
    if rows.is_empty() {
        return rows;
    }
    format!("\n| Argument | Meaning |\n|---|---|\n{rows}")
}

fn spellings(arg: &Arg) -> String {
    let mut text = format!("`{arg}`");
    if let Some(short) = arg.get_short() {
        text += &format!(", `-{short}`");
    }
    for alias in arg.get_visible_aliases().unwrap_or_default() {
        text += &format!(", `--{alias}`");
    }
    text
}

fn meaning(arg: &Arg) -> String {
    let Some(help) = arg.get_long_help().or(arg.get_help()) else {
        panic!("{arg} has no help");
    };
    let help = help.to_string();
    let mut sentences: Vec<String> = help
        .split("\n\n")
        .map(|part| part.trim_end_matches('.').to_owned())
        .collect();
    if !arg.get_action().takes_values() {
        return sentences.join(". ");
    }
    let mut values = Vec::new();
    for value in arg.get_possible_values() {
        values.push(match value.get_help() {
            Some(help) => format!("`{}` ({help})", value.get_name()),
            None => format!("`{}`", value.get_name()),
        });
    }
    if !values.is_empty() {
        sentences.push(format!("Values: {}", values.join(", ")));
    }
    if let [default] = arg.get_default_values() {
        sentences.push(format!("Default: `{}`", default.display()));
    }
    sentences.join(". ")
}

#[test]
fn the_commands_in_the_docs_are_current() {
    reference::assert_current("commands.md", &page());
}
