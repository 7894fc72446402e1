//! `kitroute hook`. A hook that fails can block the user's prompt, so here every error ends in silence.

use std::io::{self, Read, Write};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::Value;

use crate::context::{Context, Locations};
use crate::hooks;
use crate::hosts::Host;
use crate::hosts::setup::{self, Moment};
use crate::support::env::Env;

const MAX_INPUT_BYTES: u64 = 8 << 20;

/// Entry points for a host's hooks; always exits 0
#[derive(clap::Args)]
pub struct Args {
    moment: Moment,
    /// The host whose format to speak
    #[arg(long, value_name = "HOST", default_value = "claude")]
    host: Host,
}

pub fn run(Args { moment, host }: Args, env: Env, locations: Locations) {
    // The first start on a large library builds its index.
    let deadline =
        Instant::now() + Duration::from_secs(if moment == Moment::Start { 12 } else { 2 });
    std::panic::set_hook(Box::new(|_| {}));
    let (sender, said) = mpsc::channel();
    let worker = std::thread::Builder::new().spawn(move || {
        work(moment, host, env, &locations, |context| {
            drop(sender.send(context))
        })
    });
    // This ends when the worker does, or at the deadline, and then the process ends the worker.
    while let Some(context) = worker.as_ref().ok().and_then(|_| {
        said.recv_timeout(deadline.saturating_duration_since(Instant::now()))
            .ok()
    }) {
        if let Some(reply) = setup::reply(host, moment, &context) {
            let _ = writeln!(io::stdout(), "{reply}");
        }
    }
}

fn work(
    moment: Moment,
    host: Host,
    env: Env,
    locations: &Locations,
    say: impl Fn(String),
) -> Result<()> {
    // One value, not all of the input: a host may keep the stream open.
    let input = serde_json::Deserializer::from_reader(io::stdin().lock().take(MAX_INPUT_BYTES))
        .into_iter::<Value>()
        .next()
        .transpose()?
        .unwrap_or_default();
    let env = match input["cwd"]
        .as_str()
        .or(input["workspace_roots"][0].as_str())
    {
        Some(folder) => env.in_folder(folder.as_ref()),
        None => env,
    };

    match moment {
        Moment::Start => hooks::open_session(
            &Context::open(&env, locations, Arc::new(|_, _, _| {}))?,
            host,
            &say,
        ),
        Moment::Prompt => {
            // Gemini puts the start hook's words before the user's.
            let prompt = input["prompt"]
                .as_str()
                .unwrap_or("")
                .rsplit("</hook_context>")
                .next()
                .unwrap_or("");
            hooks::suggest(&Context::open_for_prompt(&env, locations)?, prompt)?
                .into_iter()
                .for_each(&say);
        }
    }
    Ok(())
}
