//! What carries messages to a server and back, and the limits that it keeps.

use std::fmt;
use std::io::{BufRead, BufReader, Read, Take};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

/// About four million tokens, which is far more than any model's window holds.
const MAX_OUTPUT_MIB: u64 = 16;

pub trait Transport {
    fn send(&mut self, message: &Value) -> Result<()>;

    /// The next message. It fails once the deadline has passed.
    fn receive(&mut self) -> Result<Value>;
}

/// The error of a server that is there, but turns a request down.
#[derive(Debug)]
pub struct Refused(pub String);

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "it answered: {}", self.0)
    }
}

impl std::error::Error for Refused {}

#[derive(Clone, Copy)]
pub struct Deadline {
    started: Instant,
    timeout: Duration,
}

impl Deadline {
    pub fn after(timeout: Duration) -> Self {
        Self {
            started: Instant::now(),
            timeout,
        }
    }

    /// Fails if no time is left.
    pub fn remaining(self) -> Result<Duration> {
        let remaining = self.timeout.checked_sub(self.started.elapsed());
        remaining.ok_or_else(|| self.missed())
    }

    pub fn missed(self) -> anyhow::Error {
        anyhow!("it timed out after {} s", self.timeout.as_secs())
    }
}

/// Reads a server's output, up to a limit.
pub struct Output<R>(BufReader<Take<R>>);

impl<R: Read> Output<R> {
    pub fn new(reader: R) -> Self {
        Self(BufReader::new(reader.take(MAX_OUTPUT_MIB << 20)))
    }

    /// None at the end of the output.
    pub fn line(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        self.0.read_until(b'\n', &mut line)?;
        ensure!(
            self.0.get_ref().limit() > 0,
            "it sent more than {MAX_OUTPUT_MIB} MiB"
        );
        Ok((!line.is_empty()).then(|| String::from_utf8_lossy(&line).into_owned()))
    }
}
