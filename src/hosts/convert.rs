//! Writes a subagent or a server in a host's own format.

use serde_json::Value;

use super::adapter::agents::Agent;
use super::host::Host;
use crate::helper::launch::{Launch, is_unset};

/// Marks a copy, which is not a helper of its own.
pub const MARK: &str = "Converted by kitroute; edit the original instead.";

/// The launchers that are `.cmd` scripts on Windows, which a host cannot start without a shell.
const WINDOWS_SCRIPTS: [&str; 4] = ["npx", "pnpm", "pnpx", "yarn"];

/// What `cmd` would act on in an argument.
const CMD_SYNTAX: [char; 8] = ['&', '|', '<', '>', '^', '%', '"', '\n'];

/// The name and the text of a subagent's file.
pub fn agent(
    host: Host,
    slug: &str,
    description: &str,
    instructions: &str,
    is_copy: bool,
) -> (String, String) {
    let comment = if is_copy {
        format!("# {MARK}\n")
    } else {
        String::new()
    };
    let file = host.adapter().agent_file(&Agent {
        slug,
        description,
        instructions,
        comment: &comment,
    });
    (file.name, file.text)
}

/// A server's entry, which names variables and holds no value. None if the host cannot reach such a
/// server.
pub fn server(host: Host, launch: &Launch) -> Option<Value> {
    let wrapped = if cfg!(windows) {
        through_cmd(launch)
    } else {
        None
    };
    let mut entry = host
        .adapter()
        .server_entry(wrapped.as_ref().unwrap_or(launch))?;
    entry
        .as_object_mut()?
        .retain(|key, value| key == "args" || !is_unset(value));
    Some(entry)
}

/// `cmd /c npx …` in place of `npx …`. None if the command needs no shell, or if the shell would
/// run something other than what was approved.
fn through_cmd(launch: &Launch) -> Option<Launch> {
    let command = launch.command.as_deref()?;
    let has_syntax = launch.args.iter().any(|arg| arg.contains(CMD_SYNTAX));
    if !WINDOWS_SCRIPTS.contains(&command) || has_syntax {
        return None;
    }
    let mut args = vec!["/c".to_owned(), command.to_owned()];
    args.extend_from_slice(&launch.args);
    Some(Launch {
        command: Some("cmd".to_owned()),
        args,
        ..launch.clone()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(line: &str) -> Launch {
        let mut words = line.split(' ').map(str::to_owned);
        Launch {
            command: words.next(),
            args: words.collect(),
            ..Launch::default()
        }
    }

    #[test]
    fn a_script_goes_through_cmd_and_is_still_the_same_server() {
        for line in [
            "npx -y @scope/server@1",
            "pnpm dlx server",
            "yarn dlx server",
        ] {
            let wrapped = through_cmd(&launch(line)).unwrap();
            assert_eq!(wrapped.describe(), format!("cmd /c {line}"));
            assert_eq!(wrapped.identity(), launch(line).identity());
        }
    }

    #[test]
    fn a_program_and_an_argument_that_cmd_would_act_on_stay_as_they_are() {
        for line in ["uvx server", "npx server a&b", "npx server %SECRET%"] {
            assert_eq!(through_cmd(&launch(line)), None, "{line}");
        }
    }
}
