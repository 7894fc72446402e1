//! Text that the user gives a command: in a file, on standard input, or through their editor.

use std::io::{self, IsTerminal, Read};
use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use super::Status;
use super::ui::Ui;
use crate::support::env::Env;
use crate::support::{disk, process, text};

/// Reads a file that the user named. `-` is standard input.
pub fn read(env: &Env, file: &Path) -> Result<String> {
    if file.as_os_str() == "-" {
        return read_stdin();
    }
    disk::followed(env.cwd().join(file))
        .read_text()
        .with_context(|| format!("{}: not read", file.display()))
}

fn read_stdin() -> Result<String> {
    let mut bytes = Vec::new();
    io::stdin()
        .take(disk::MAX_FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= disk::MAX_FILE_BYTES,
        "the input is larger than the limit of {} MiB",
        disk::MAX_FILE_BYTES >> 20
    );
    Ok(text::decode(bytes))
}

/// Calls `store` with the text of `file`, or else with what is piped in, or else with what the user
/// makes of `template` in their editor. `store` says whether the text is stored now.
pub fn compose(
    env: &Env,
    ui: &Ui,
    file: Option<&Path>,
    template: &str,
    store: impl Fn(&str) -> Result<bool>,
) -> Result<Status> {
    match given_text(env, file)? {
        Some(text) => store(&text)?,
        None => edit_draft(env, ui, template, store)?,
    };
    Ok(Status::Done)
}

/// None if no file is named and nothing is piped in.
fn given_text(env: &Env, file: Option<&Path>) -> Result<Option<String>> {
    if let Some(file) = file {
        return read(env, file).map(Some);
    }
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let piped = read_stdin()?;
    Ok(if piped.is_empty() { None } else { Some(piped) })
}

/// Opens `template` in the user's editor, and stores the result. A text that the user has written
/// and that was not stored is kept in its file.
fn edit_draft(
    env: &Env,
    ui: &Ui,
    template: &str,
    store: impl Fn(&str) -> Result<bool>,
) -> Result<bool> {
    let draft = tempfile::Builder::new()
        .prefix("skill-")
        .suffix(".md")
        .tempfile()?
        .into_temp_path();
    let file = disk::trusted(draft.to_path_buf());
    file.write(template.as_bytes(), disk::Access::Cache)?;
    let stored = process::edit(env, &draft).and_then(|()| store(&file.read_text()?));

    let is_stored = matches!(stored, Ok(true));
    if !is_stored && file.read_text().is_ok_and(|text| text != template) {
        let kept = draft.keep()?;
        ui.tell(|screen| screen.say(&format!("Your text is kept in {}", kept.display())));
    }
    stored
}
