//! setup.py, setup.cfg and tox.ini.

use std::collections::HashMap;

use super::Outcome;
use super::code::Token::{self, Sign, Text, Word};
use super::code::{self, Code, Comments};
use super::python::requirement;
use crate::scan::facts::{Fact, Facts, KEY};

/// What is given as `install_requires` and its like, directly or through a variable.
pub fn script(source: &str, out: &mut Facts) -> Outcome {
    let code = Code::new(source, Comments::Hash)?.flowing();
    let values: Vec<(&str, usize)> = (0..code.tokens.len())
        .filter_map(|index| named_value(&code.tokens, index))
        .collect();
    let variables: HashMap<&str, usize> = values.iter().copied().collect();
    for &(name, start) in &values {
        let is_dev = match name {
            "install_requires" => false,
            "extras_require" | "tests_require" | "setup_requires" => true,
            _ => continue,
        };
        let (mut pending, mut followed) = (vec![start], 0);
        // The bound ends `deps = deps + [...]`.
        while let Some(start) = pending.pop().filter(|_| followed < 20) {
            followed += 1;
            for index in start..start + expression_length(&code.tokens[start..]) {
                match code.tokens[index..] {
                    [Text(_), Sign(':'), ..] => {}
                    [Text(lines), ..] => lines
                        .lines()
                        .for_each(|line| requirement(line, code.offsets[index], is_dev, out)),
                    [Word(variable), ..] => {
                        pending.extend(variables.get(variable).filter(|&&other| other != start))
                    }
                    _ => {}
                }
            }
        }
    }
    Ok(())
}

/// `name = …`, `name: type = …` or `"name": …`: the name, and where its value starts.
fn named_value<'a>(tokens: &[Token<'a>], index: usize) -> Option<(&'a str, usize)> {
    match tokens[index..] {
        [Word(name), Sign('='), ..] | [Text(name), Sign(':'), ..] => Some((name, index + 2)),
        [Word(name), Sign(':'), Word(_), Sign('['), ref rest @ ..] => {
            let end = index + 4 + code::enclosed(rest).len() + 1;
            (tokens.get(end) == Some(&Sign('='))).then_some((name, end + 1))
        }
        _ => None,
    }
}

/// Literals and variables joined by `+`. A call is not followed: its strings are file names.
fn expression_length(tokens: &[Token<'_>]) -> usize {
    let mut length = 0;
    loop {
        length += match &tokens[length..] {
            [Sign('[' | '{' | '('), rest @ ..] => code::enclosed(rest).len() + 2,
            [Word(_), Sign('('), ..] | [] => return length,
            _ => 1,
        };
        if tokens.get(length) != Some(&Sign('+')) {
            return length.min(tokens.len());
        }
        length += 1;
    }
}

pub fn config(source: &str, out: &mut Facts) -> Outcome {
    ini("setup.cfg", source, out)
}

pub fn tox(source: &str, out: &mut Facts) -> Outcome {
    ini("tox.ini", source, out)
}

fn ini(file: &str, source: &str, out: &mut Facts) -> Outcome {
    code::refuse_conflict(source)?;
    let (mut section, mut key) = ("", "");
    for (at, line) in code::uncommented(source, "#")
        .filter(|(_, line)| !line.is_empty() && !line.starts_with(';'))
    {
        if let Some(name) = line
            .strip_prefix('[')
            .and_then(|line| line.strip_suffix(']'))
        {
            (section, key) = (name, "");
            out.add(Fact::new(KEY, format!("{file}:{name}"), at));
            continue;
        }
        let mut value = line;
        if !line.starts_with([' ', '\t']) {
            (key, value) = line
                .split_once(['=', ':'])
                .map_or(("", ""), |(key, value)| (key.trim(), value));
        }
        match (section, key) {
            ("options", "install_requires") => requirement(value, at, false, out),
            ("options.extras_require", _) | (_, "tests_require" | "deps") => {
                requirement(value, at, true, out)
            }
            ("options", "python_requires") => {
                out.add(Fact::new("runtime", "python", at).version(Some(value)))
            }
            _ => {}
        }
    }
    Ok(())
}
