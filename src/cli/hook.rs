//! `kitroute hook`. A hook that fails can block the user's prompt, so here every error ends in
//! silence.

use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use crate::context::{Context, Locations};
use crate::hooks;
use crate::hosts::setup::Moment;
use crate::hosts::{self, Host};
use crate::support::env::Env;

/// Far more than any prompt, but a bound on a stream that never ends.
const MAX_INPUT_BYTES: u64 = 8 << 20;

/// The first start on a large library builds its index.
const START_DEADLINE: Duration = Duration::from_secs(12);

/// The user is waiting for the prompt to be sent.
const PROMPT_DEADLINE: Duration = Duration::from_secs(2);

/// Entry points for a host's hooks; always exits 0
#[derive(clap::Args)]
pub struct Args {
    moment: MomentArg,
    /// The host whose format to speak
    #[arg(long, value_name = "HOST", default_value = Host::FALLBACK.name())]
    host: Host,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum MomentArg {
    /// When a session starts: tell the model the stack and what fits it
    Start,
    /// On each prompt: mention skills that match it strongly
    Prompt,
}

/// Runs the hook on a thread of its own, and prints what it says before the deadline.
pub fn run(args: Args, env: Env, locations: Locations) {
    let host = args.host;
    let (moment, time_allowed) = match args.moment {
        MomentArg::Start => (Moment::Start, START_DEADLINE),
        MomentArg::Prompt => (Moment::Prompt, PROMPT_DEADLINE),
    };
    let deadline = Instant::now() + time_allowed;
    std::panic::set_hook(Box::new(|_| {}));
    let (sender, receiver) = mpsc::channel();
    let worker = std::thread::Builder::new().spawn(move || {
        run_hook(moment, host, env, &locations, |text| {
            // After the deadline nobody is listening.
            let _ = sender.send(text);
        })
    });
    if worker.is_err() {
        return;
    }
    // This ends when the worker does, or at the deadline, and then the process ends the worker.
    while let Ok(text) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        if let Some(reply) = host.hook_reply(moment, &text) {
            // The host may have closed the pipe.
            let _ = writeln!(io::stdout(), "{reply}");
        }
    }
}

fn run_hook(
    moment: Moment,
    host: Host,
    mut env: Env,
    locations: &Locations,
    say: impl FnOnce(String),
) -> Result<()> {
    let input = read_input()?;
    if let Some(folder) = working_folder(&input) {
        env = env.in_folder(folder.as_ref());
    }
    match moment {
        Moment::Start => {
            let mut context = Context::open(&env, locations, Arc::new(|_, _, _| {}))?;
            context.host = Some(host);
            hooks::open_session(&context, host, say);
        }
        Moment::Prompt => {
            let context = Context::open_for_prompt(&env, locations)?;
            let prompt = hosts::typed_words(input["prompt"].as_str().unwrap_or(""));
            if let Some(suggestion) = hooks::suggest(&context, host, &prompt)? {
                say(suggestion);
            }
        }
    }
    Ok(())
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
