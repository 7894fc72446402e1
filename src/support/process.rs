//! Runs other programs, with argument lists and a deadline.

use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::env::Env;
use super::text;

/// One of the user's programs, such as `git`.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub name: &'static str,
    pub env: &'a Env,
    pub timeout: Duration,
}

impl Program<'_> {
    /// What it prints.
    pub fn run(&self, folder: &Path, args: &[&str]) -> Result<String> {
        Ok(
            String::from_utf8_lossy(&self.pipe(folder, args, &[], &|| Ok(()))?)
                .trim_end()
                .to_owned(),
        )
    }

    /// `watch` is called while it runs, and stops it by failing.
    pub fn pipe(
        &self,
        folder: &Path,
        args: &[&str],
        input: &[u8],
        watch: &dyn Fn() -> Result<()>,
    ) -> Result<Vec<u8>> {
        // Files, unlike pipes, never fill up, and need no threads to drain them.
        let (mut stdin, mut stdout, mut stderr) = (
            tempfile::tempfile()?,
            tempfile::tempfile()?,
            tempfile::tempfile()?,
        );
        stdin.write_all(input)?;
        stdin.rewind()?;
        let mut command = self.env.command(self.name)?;
        command
            .args(args)
            .current_dir(folder)
            .stdin(stdin)
            .stdout(stdout.try_clone()?)
            .stderr(stderr.try_clone()?);
        // A git hook that calls kitroute points these at its own repository.
        for variable in [
            "GIT_DIR",
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_OBJECT_DIRECTORY",
        ] {
            command.env_remove(variable);
        }
        command
            .env("GIT_TERMINAL_PROMPT", "0")
            .env("GIT_LITERAL_PATHSPECS", "1");
        let has_succeeded = self.wait(command, watch)?;
        let (stream, mut bytes) = (
            if has_succeeded {
                &mut stdout
            } else {
                &mut stderr
            },
            Vec::new(),
        );
        stream.rewind()?;
        stream.read_to_end(&mut bytes)?;
        ensure!(
            has_succeeded,
            "{}: {}",
            self.name,
            text::shorten(&text::one_line(&String::from_utf8_lossy(&bytes)), 300)
        );
        Ok(bytes)
    }

    fn wait(&self, mut command: Command, watch: &dyn Fn() -> Result<()>) -> Result<bool> {
        let started = Instant::now();
        let mut child = command
            .spawn()
            .with_context(|| format!("`{}` did not start", self.name))?;
        loop {
            if let Some(status) = child.try_wait()? {
                return watch().map(|()| status.success());
            }
            let objection = watch();
            if objection.is_err() || started.elapsed() > self.timeout {
                child.kill()?;
                child.wait()?;
                objection?;
                bail!(
                    "{} timed out after {} s (network.timeout_seconds)",
                    self.name,
                    self.timeout.as_secs()
                );
            }
            std::thread::sleep(
                (started.elapsed() / 8).clamp(Duration::from_millis(1), Duration::from_millis(100)),
            );
        }
    }
}

/// Opens `file` in the user's editor, and waits until it is closed.
pub fn edit(env: &Env, file: &Path) -> Result<()> {
    let editor = env
        .var("VISUAL")
        .or(env.var("EDITOR"))
        .context("no editor is set\nhint: set EDITOR, as in EDITOR=nano")?;
    let is_one_path = Path::new(editor).is_file();
    let words = if is_one_path {
        Some(vec![editor.to_owned()])
    } else {
        shlex::split(editor)
    };
    let (program, args) = words
        .as_deref()
        .and_then(<[_]>::split_first)
        .context("EDITOR is not a command")?;
    let status = env
        .command(program)?
        .args(args)
        .arg(file)
        .status()
        .with_context(|| format!("`{program}` did not start"))?;
    ensure!(status.success(), "the editor failed ({status})");
    Ok(())
}
