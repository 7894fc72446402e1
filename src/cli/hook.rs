//! `kitroute hook`. A hook that fails can block the user's prompt, so here every error ends in
//! silence.

use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use crate::context::{Context, Locations};
use crate::hooks;
use crate::hosts::setup::{Moment, Scope};
use crate::hosts::{self, Host};
use crate::support::env::Env;
use crate::support::json;

/// Far more than any prompt, but a bound on a stream that never ends.
const MAX_INPUT_BYTES: u64 = 8 << 20;

/// The first start on a large library builds its index.
const START_DEADLINE: Duration = Duration::from_secs(12);

/// The user is waiting for the prompt to be sent.
const PROMPT_DEADLINE: Duration = Duration::from_secs(2);

/// Entry points for a host's hooks; always exits 0
#[derive(clap::Args)]
pub struct Args {
    /// When the host runs it
    moment: MomentArg,
    /// The host whose format to speak
    #[arg(long, value_name = "HOST", default_value = Host::FALLBACK.name())]
    host: Host,
    /// It is the hook that `init --user` registered
    #[arg(long)]
    user: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MomentArg {
    /// When a session starts: tell the model the stack and what fits it
    Start,
    /// On each prompt: mention skills that match it strongly
    Prompt,
    /// When a subagent starts: tell it the same as the session
    Subagent,
    /// Before a tool of kitroute's plugin: allow it if `init` would
    Tool,
}

/// Runs the hook on a thread of its own, and prints what it says before the deadline.
pub fn run(args: Args, env: Env, locations: Locations) {
    let moment = args.moment;
    let time_allowed = match moment {
        MomentArg::Start | MomentArg::Subagent => START_DEADLINE,
        MomentArg::Prompt | MomentArg::Tool => PROMPT_DEADLINE,
    };
    let deadline = Instant::now() + time_allowed;
    std::panic::set_hook(Box::new(|_| {}));
    let (sender, receiver) = mpsc::channel();
    let worker = std::thread::Builder::new().spawn(move || {
        run_hook(&args, env, &locations, |reply| {
            // After the deadline nobody is listening.
            let _ = sender.send(reply);
        })
    });
    if worker.is_err() {
        return;
    }
    if matches!(moment, MomentArg::Prompt) {
        hooks::preload();
    }
    // This ends when the worker does, or at the deadline, and then the process ends the worker.
    while let Ok(reply) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        if let Some(reply) = reply {
            // The host may have closed the pipe.
            let _ = writeln!(io::stdout(), "{}", json::escape(reply.to_string()));
        }
    }
}

fn run_hook(
    args: &Args,
    mut env: Env,
    locations: &Locations,
    print: impl FnOnce(Option<Value>),
) -> Result<()> {
    let host = args.host;
    let input = read_input()?;
    let moment = match args.moment {
        MomentArg::Start => Moment::Start,
        MomentArg::Prompt => Moment::Prompt,
        MomentArg::Subagent => Moment::Subagent,
        MomentArg::Tool => {
            print(host.tool_approval(input["tool_name"].as_str().unwrap_or("")));
            return Ok(());
        }
    };
    if let Some(folder) = working_folder(&input) {
        env = env.in_folder(folder.as_ref());
    }
    let mut context = match moment {
        Moment::Prompt => Context::open_for_prompt(&env, locations)?,
        Moment::Start | Moment::Subagent => Context::open(&env, locations, Arc::new(|_, _, _| {}))?,
    };
    context.host = Some(host);
    if !args.user && is_registered_twice(&context, host, moment) {
        return Ok(());
    }
    let say = |text: String| print(host.hook_reply(moment, &text));
    match moment {
        Moment::Start => hooks::open_session(&context, host, say),
        Moment::Subagent => {
            if let Some(opening) = hooks::open_subagent(&context) {
                say(opening);
            }
        }
        Moment::Prompt => {
            let prompt = hosts::typed_words(input["prompt"].as_str().unwrap_or(""));
            if let Some(suggestion) = hooks::suggest(&context, host, &prompt)? {
                say(suggestion);
            }
        }
    }
    Ok(())
}

/// Whether both the user and the project have this hook. Then the user's is the one to speak,
/// because a host runs it even where it ignores the project's settings.
fn is_registered_twice(context: &Context, host: Host, moment: Moment) -> bool {
    [Scope::User, Scope::Project]
        .into_iter()
        .all(|scope| host.has_own_hook(&context.env, &context.repo, scope, moment))
}

/// The first JSON value on stdin, or null if there is none. It does not read to the end, since a
/// host may keep the stream open.
fn read_input() -> Result<Value> {
    let stdin = io::stdin().lock().take(MAX_INPUT_BYTES);
    let mut values = serde_json::Deserializer::from_reader(stdin).into_iter();
    Ok(values.next().transpose()?.unwrap_or(Value::Null))
}

/// A host gives either its working folder, or the roots of its workspace.
fn working_folder(input: &Value) -> Option<&str> {
    input["cwd"]
        .as_str()
        .or(input["workspace_roots"][0].as_str())
}
