//! Tells which lists of Python requirements were compiled from another file of the repository.
//!
//! Such a list is a lock file. Where it has no `# via` notes, only its input says which of its pins
//! the project asked for.

use rustc_hash::FxHashSet;

use super::facts::Pins;
use super::file::File;
use super::paths::{extension, is_within, parent};

const PYPI: &str = "pypi";

/// How the name of a compiled list may differ from its input's: `requirements_lock.txt`.
const LOCK_SUFFIXES: [&str; 3] = ["_lock", "-lock", ".lock"];

/// Keeps, of each compiled list, the pins that a file written by hand asks for. They give versions.
pub fn drop_indirect_pins(files: &mut [File]) {
    let inputs: Vec<&File> = files.iter().filter(|file| is_input(file)).collect();
    let is_compiled: Vec<bool> = files.iter().map(|file| has_input(file, &inputs)).collect();
    if !is_compiled.contains(&true) {
        return;
    }
    let direct: FxHashSet<String> = inputs
        .iter()
        .flat_map(|input| &input.facts.facts)
        .map(|fact| fact.name.clone())
        .collect();
    for (file, is_compiled) in files.iter_mut().zip(is_compiled) {
        if is_compiled {
            file.facts.facts.retain(|fact| direct.contains(&fact.name));
        }
    }
}

/// Whether a list could have been compiled from `file`.
fn is_input(file: &File) -> bool {
    let is_list = file.facts.pins.is_some();
    if is_list {
        return file.facts.pins == Some(Pins::Unknown) && extension(&file.path) == Some("in");
    }
    // A pyproject.toml that only configures tools has nothing to compile.
    let mut facts = file.facts.facts.iter();
    file.reader.space == PYPI && facts.any(|fact| fact.space == PYPI && !fact.is_dev)
}

fn has_input(file: &File, inputs: &[&File]) -> bool {
    let folder = parent(&file.path);
    match file.facts.pins {
        Some(Pins::Compiled) => inputs.iter().any(|input| {
            let input_folder = parent(&input.path);
            let is_list_below = input.facts.pins.is_some() && is_within(input_folder, folder);
            input_folder == folder || input_folder == parent(folder) || is_list_below
        }),
        Some(Pins::Unknown) => {
            let Some(stem) = file.path.strip_suffix(".txt") else {
                return false;
            };
            let shortened = LOCK_SUFFIXES.iter().find_map(|end| stem.strip_suffix(end));
            let stem = shortened.unwrap_or(stem);
            inputs
                .iter()
                .any(|input| input.path.strip_suffix(".in") == Some(stem))
        }
        Some(Pins::Explained) | None => false,
    }
}
