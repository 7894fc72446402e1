//! The names of environment variables, in `.env` files and in YAML. Values are never read,
//! but for the names of models in an example file.

use super::ai;
use super::syntax::before;
use crate::scan::facts::{ENV, Fact, Facts};
use crate::support::text;
use crate::support::tree::{Node, SyntaxError};

/// Anything longer is more likely a line of a secret than a name.
const MAX_NAME_BYTES: usize = 64;

/// `DATABASE_URL=…` or `export DATABASE_URL=…`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in text::lines_with_offsets(source) {
        let assignment = line.trim_start().trim_start_matches("export ");
        if let Some((name, _)) = assignment.split_once('=') {
            add_variable(name.trim_end(), at, out);
        }
    }
    Ok(())
}

/// A file such as `.env.example`, which is committed and so holds settings and no secrets.
pub fn read_example(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    read(source, out)?;
    ai::read_models(source, out)
}

/// `{DATABASE_URL: …}` or `[DATABASE_URL=…]`, as Compose files and workflows write them.
pub fn read_variables(environment: &Node, out: &mut Facts) {
    for (name, node) in environment.entries() {
        add_variable(name, node.at, out);
    }
    for (at, assignment) in environment.texts() {
        add_variable(before(assignment, '='), at, out);
    }
}

/// Adds only a conventional name, since a line of a multi-line secret may look like `name=` too.
fn add_variable(name: &str, at: usize, out: &mut Facts) {
    let is_conventional = name.len() <= MAX_NAME_BYTES
        && name
            .bytes()
            .all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    if is_conventional {
        out.add(Fact::new(ENV, name, at));
    }
}
