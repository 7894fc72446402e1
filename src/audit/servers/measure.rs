//! Starts the planned servers, counts their tools' tokens, and stores the counts.

use std::time::Duration;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::plan::{MeasurePlan, PlannedServer};
use crate::context::Context;
use crate::mcp_client;
use crate::records::measurements::{MeasuredTool, Measurement, Measurements};
use crate::support::finding::{Code, Finding};
use crate::support::ids::HelperId;
use crate::support::{error, text};

/// Servers mostly wait for the network as they start, so this many are started at once.
const AT_ONCE: usize = 6;

/// The protocol's own limit for a tool's name.
const MAX_NAME_CHARACTERS: usize = 128;

/// How the key of `_meta` ends by which a tool asks not to be deferred.
const ALWAYS_LOAD: &str = "/alwaysLoad";

/// A server that was to be measured, and could not be.
#[derive(Serialize)]
pub struct Failure {
    pub id: HelperId,
    pub cause: String,
}

/// Each server has `timeout` to answer. One that fails is also reported to the context, and keeps
/// any earlier measurement.
pub fn measure(context: &Context, plan: &MeasurePlan, timeout: Duration) -> Result<Vec<Failure>> {
    let progress = context.cache.counter("measuring servers", plan.start.len());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(AT_ONCE)
        .build()?;
    let results: Vec<Result<Measurement>> = pool.install(|| {
        let starts = plan.start.par_iter().with_max_len(1);
        starts
            .map(|planned| measure_one(context, planned, timeout))
            .inspect(|_| progress())
            .collect()
    });

    let mut measured = Vec::new();
    let mut failures = Vec::new();
    for (planned, result) in plan.start.iter().zip(results) {
        match result {
            Ok(measurement) => {
                for copy in &planned.copies {
                    measured.push(Measurement {
                        key: copy.key(&context.repo),
                        ..measurement.clone()
                    });
                }
                measured.push(measurement);
            }
            Err(error) => failures.push(report_failure(context, planned, &error)),
        }
    }
    if !measured.is_empty() {
        Measurements::store(&context.data_folder()?, measured)?;
    }
    Ok(failures)
}

fn measure_one(
    context: &Context,
    planned: &PlannedServer,
    timeout: Duration,
) -> Result<Measurement> {
    let server = &planned.server;
    let startup = server.startup(planned.host, &context.env, &context.repo)?;
    mcp_client::with_session(&startup, env!("CARGO_PKG_NAME"), timeout, |session| {
        Ok(Measurement {
            key: server.key(&context.repo),
            digest: server.entry.digest(),
            time: context.env.now(),
            instruction_tokens: text::tokens(session.instructions()),
            tools: session.tools()?.iter().filter_map(measure_tool).collect(),
        })
    })
}

/// Counts the parts that a host sends to a model. None for a tool without a name, which no host
/// offers.
fn measure_tool(tool: &Value) -> Option<MeasuredTool> {
    let name = tool["name"].as_str()?;
    let sent = json!({
        "name": name,
        "description": tool["description"],
        "input_schema": tool["inputSchema"],
    });
    let mut marks = tool["_meta"].as_object().into_iter().flatten();
    Some(MeasuredTool {
        name: text::printable(&text::shorten(name, MAX_NAME_CHARACTERS)),
        tokens: text::tokens(&sent.to_string()),
        is_always_loaded: marks.any(|(key, value)| key.ends_with(ALWAYS_LOAD) && *value == true),
    })
}

fn report_failure(context: &Context, planned: &PlannedServer, error: &anyhow::Error) -> Failure {
    let cause = error::inline(error);
    let message = format!("server `{}` was not measured: {cause}", planned.name);
    context.report([Finding::new(Code::ServerFailed, &planned.config, message)]);
    Failure {
        id: planned.id.clone(),
        cause,
    }
}
