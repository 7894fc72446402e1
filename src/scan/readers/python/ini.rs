//! setup.cfg and tox.ini.

use super::dependency::read_line;
use crate::scan::facts::{Fact, Facts, KEY, RUNTIME, Usage};
use crate::scan::readers::syntax::{refuse_conflict, uncommented_lines};
use crate::support::tree::SyntaxError;

/// `install_requires = flask>=3` under `[options]`.
pub fn read_setup_cfg(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read("setup.cfg", source, out)
}

/// `deps = pytest` under `[testenv]`.
pub fn read_tox(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read("tox.ini", source, out)
}

/// `[section]`, and `key = value` or `key: value`, whose value runs on over indented lines. Each
/// section is reported as a key of the file: `setup.cfg:flake8`.
fn read(file_name: &str, source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    let mut section = "";
    let mut key = "";
    for (at, line) in uncommented_lines(source, "#") {
        if line.is_empty() || line.starts_with(';') {
            continue;
        }
        if let Some(name) = line
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'))
        {
            section = name;
            key = "";
            out.add(Fact::new(KEY, format!("{file_name}:{name}"), at));
        } else if line.starts_with([' ', '\t']) {
            read_value(section, key, line, at, out);
        } else {
            let (name, value) = line.split_once(['=', ':']).unwrap_or(("", ""));
            key = name.trim();
            read_value(section, key, value, at, out);
        }
    }
    Ok(())
}

/// One line of the value of `key`: a requirement such as `flask>=3`, or Python's range.
fn read_value(section: &str, key: &str, value: &str, at: usize, out: &mut Facts) {
    match (section, key) {
        ("options", "install_requires") => read_line(value, at, Usage::Product, out),
        ("options.extras_require", _) | (_, "tests_require" | "deps") => {
            read_line(value, at, Usage::Dev, out);
        }
        ("options", "python_requires") => {
            out.add(Fact::new(RUNTIME, "python", at).with_version(Some(value)));
        }
        _ => {}
    }
}
