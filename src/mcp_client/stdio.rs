//! A server that is a program, on its standard input and output.
//!
//! Each pipe has a thread, so that a server that neither reads nor writes cannot hold kitroute past
//! the deadline. The threads end when the pipes close.

use std::io::{Read, Write};
use std::process::{self, ChildStderr, ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;

use super::transport::{Deadline, Output, Transport};
use crate::support::env::Env;
use crate::support::process_group::ProcessGroup;

/// Only the end of a server's log is kept, since that says why it failed.
const LOG_BYTES: usize = 8192;

/// The log of a server that has ended is complete at once, unless a child of it holds the pipe.
const LOG_WAIT: Duration = Duration::from_millis(500);

/// The fields are dropped in this order, so the server sees its input end before it is stopped.
pub struct Stdio {
    input: Sender<String>,
    output: Receiver<Result<Value>>,
    log: Receiver<Vec<u8>>,
    processes: ProcessGroup,
    deadline: Deadline,
}

impl Stdio {
    pub fn start(program: &str, args: &[String], env: &Env, deadline: Deadline) -> Result<Self> {
        let folder = env.cwd();
        ensure!(
            folder.is_dir(),
            "its working folder {} does not exist",
            folder.display()
        );
        let mut command = env.command(program)?;
        command
            .args(args)
            .current_dir(folder)
            .stdin(process::Stdio::piped())
            .stdout(process::Stdio::piped())
            .stderr(process::Stdio::piped());
        let mut processes = ProcessGroup::spawn(&mut command)
            .with_context(|| format!("`{program}` did not start"))?;
        let leader = &mut processes.leader;
        let stdin = leader.stdin.take().context("it has no input")?;
        let stdout = leader.stdout.take().context("it has no output")?;
        let stderr = leader.stderr.take().context("it has no log")?;

        let (input, lines) = mpsc::channel();
        let (messages, output) = mpsc::sync_channel(1);
        let (log_end, log) = mpsc::channel();
        thread::Builder::new().spawn(move || write_lines(stdin, &lines))?;
        thread::Builder::new().spawn(move || read_messages(stdout, &messages))?;
        thread::Builder::new().spawn(move || log_end.send(end_of_log(stderr)))?;
        Ok(Self {
            input,
            output,
            log,
            processes,
            deadline,
        })
    }

    /// The error for a server whose output has ended.
    fn ended(&mut self) -> anyhow::Error {
        let how = match self.processes.wait_briefly() {
            Some(status) => format!("it ended without an answer ({status})"),
            None => "it closed its output without an answer".to_owned(),
        };
        let Ok(log) = self.log.recv_timeout(LOG_WAIT) else {
            return anyhow!(how);
        };
        let log = anstream::adapter::strip_str(&String::from_utf8_lossy(&log)).to_string();
        match telling_line(&log) {
            Some(line) => anyhow!("{how}: {line}"),
            None => anyhow!(how),
        }
    }
}

impl Transport for Stdio {
    fn send(&mut self, message: &Value) -> Result<()> {
        // If the server has closed its input, `receive` says why.
        let _ = self.input.send(format!("{message}\n"));
        Ok(())
    }

    fn receive(&mut self) -> Result<Value> {
        match self.output.recv_timeout(self.deadline.remaining()?) {
            Ok(message) => message,
            Err(RecvTimeoutError::Timeout) => Err(self.deadline.missed()),
            Err(RecvTimeoutError::Disconnected) => Err(self.ended()),
        }
    }
}

fn write_lines(mut stdin: ChildStdin, lines: &Receiver<String>) {
    for line in lines {
        if stdin.write_all(line.as_bytes()).is_err() {
            return;
        }
    }
}

/// Many servers print a banner or a log among their messages, and hosts pass over it.
fn read_messages(stdout: ChildStdout, messages: &SyncSender<Result<Value>>) {
    let mut output = Output::new(stdout);
    loop {
        let message = match output.line() {
            Ok(None) => return,
            Ok(Some(line)) => match serde_json::from_str(&line) {
                Ok(message) => Ok(message),
                Err(_) => continue,
            },
            Err(error) => Err(error),
        };
        if messages.send(message).is_err() {
            return;
        }
    }
}

fn end_of_log(mut stderr: ChildStderr) -> Vec<u8> {
    let mut log = Vec::new();
    let mut chunk = [0; LOG_BYTES];
    let mut is_cut = false;
    while let Ok(length @ 1..) = stderr.read(&mut chunk) {
        log.extend_from_slice(&chunk[..length]);
        is_cut |= log.len() > LOG_BYTES;
        log.drain(..log.len().saturating_sub(LOG_BYTES));
    }
    if is_cut {
        // The first line may start within a secret, which would then not be recognised.
        log.drain(..memchr::memchr(b'\n', &log).unwrap_or(log.len()));
    }
    log
}

/// The last line that speaks of an error, or else the last one. A stack trace often follows the
/// cause.
fn telling_line(log: &str) -> Option<&str> {
    let mut lines = log.lines().map(str::trim).filter(|line| !line.is_empty());
    let error = lines
        .clone()
        .rfind(|line| line.to_lowercase().contains("error:"));
    error.or_else(|| lines.next_back())
}
