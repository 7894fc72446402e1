//! Runs other programs, with an argument list in place of a shell, and with a deadline.

use std::fmt;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::env::Env;
use super::error::Hinted;
use super::{process_tree, text};

/// A git hook that calls kitroute points these variables at its own repository.
const GIT_LOCATION_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
];

/// An error quotes at most this much of what a program printed.
const MAX_STDERR_CHARACTERS: usize = 300;

/// Between polls the wait is this fraction of the time so far, within the two limits below. A quick
/// program is then noticed at once, and a slow one costs few polls.
const POLL_DIVISOR: u32 = 8;
const MIN_POLL: Duration = Duration::from_millis(1);
const MAX_POLL: Duration = Duration::from_millis(100);

/// One of the user's programs, such as `git`.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub name: &'static str,
    pub env: &'a Env,
    pub timeout: Duration,
}

/// The error of a program that ran to its end and reported failure, unlike one that did not start
/// or was stopped.
#[derive(Debug)]
pub struct ProgramFailed {
    name: &'static str,
    stderr: String,
}

impl fmt::Display for ProgramFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let stderr = text::one_line(&self.stderr);
        let shown = text::shorten(&stderr, MAX_STDERR_CHARACTERS);
        write!(f, "{}: {shown}", self.name)
    }
}

impl std::error::Error for ProgramFailed {}

impl Program<'_> {
    /// Runs the program in `folder`, and returns its output as text with the end trimmed.
    pub fn run(&self, folder: &Path, args: &[&str]) -> Result<String> {
        let output = self.pipe(folder, args, &[], &|| Ok(()))?;
        Ok(String::from_utf8_lossy(&output).trim_end().to_owned())
    }

    /// Runs the program in `folder` on `input`, and returns its output. `watch` is called while it
    /// runs and once after, and stops it by failing.
    pub fn pipe(
        &self,
        folder: &Path,
        args: &[&str],
        input: &[u8],
        watch: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<u8>> {
        // Files, unlike pipes, never fill up, and need no threads to drain them.
        let mut stdin = tempfile::tempfile()?;
        let stdout = tempfile::tempfile()?;
        let stderr = tempfile::tempfile()?;
        stdin.write_all(input)?;
        stdin.rewind()?;

        let mut command = self.command()?;
        command
            .args(args)
            .current_dir(folder)
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        if !self.spawn_and_wait(command, watch)?.success() {
            bail!(ProgramFailed {
                name: self.name,
                stderr: String::from_utf8_lossy(&read_from_start(stderr)?).into_owned(),
            });
        }
        Ok(read_from_start(stdout)?)
    }

    /// A command in which git asks for no password, and takes no path for a pattern.
    fn command(&self) -> Result<Command> {
        let mut command = self.env.command(self.name)?;
        for variable in GIT_LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        command
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_LITERAL_PATHSPECS", "1");
        Ok(command)
    }

    /// Kills the program, and all that it has started, if `watch` fails or the time runs out.
    fn spawn_and_wait(
        &self,
        mut command: Command,
        watch: &dyn Fn() -> Result<()>,
    ) -> Result<ExitStatus> {
        let started = Instant::now();
        let mut child = command
            .spawn()
            .with_context(|| format!("`{}` did not start", self.name))?;
        loop {
            if let Some(status) = child.try_wait()? {
                watch()?;
                return Ok(status);
            }
            if let Err(error) = watch().and_then(|()| self.check_deadline(started)) {
                process_tree::kill(&mut child)?;
                return Err(error);
            }
            std::thread::sleep((started.elapsed() / POLL_DIVISOR).clamp(MIN_POLL, MAX_POLL));
        }
    }

    fn check_deadline(&self, started: Instant) -> Result<()> {
        ensure!(
            started.elapsed() <= self.timeout,
            "{} timed out after {} s (network.timeout_seconds)",
            self.name,
            self.timeout.as_secs()
        );
        Ok(())
    }
}

fn read_from_start(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Opens `file` in the user's editor, and waits until it is closed.
pub fn edit(env: &Env, file: &Path) -> Result<()> {
    let Some(editor) = env.var("VISUAL").or(env.var("EDITOR")) else {
        bail!(Hinted::new(
            "no editor is set",
            "set EDITOR, as in EDITOR=nano"
        ));
    };
    // The variable may hold a path with spaces and no quotes, or a command line.
    let words = if Path::new(editor).is_file() {
        Some(vec![editor.to_owned()])
    } else if env.is_windows() {
        // There a backslash separates folders, and escapes nothing.
        shlex::split(&editor.replace('\\', r"\\"))
    } else {
        shlex::split(editor)
    };
    let Some([program, args @ ..]) = words.as_deref() else {
        bail!("EDITOR is not a command");
    };
    let status = env
        .command(program)?
        .args(args)
        .arg(file)
        .status()
        .with_context(|| format!("`{program}` did not start"))?;
    ensure!(status.success(), "the editor failed ({status})");
    Ok(())
}
