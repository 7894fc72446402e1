//! CMakeLists.txt and .cmake files.

use crate::scan::facts::{Fact, Facts};
use crate::scan::readers::syntax::Token::{self, Punct, Str, Word};
use crate::scan::readers::syntax::{Dialect, Tokens, after_last, before_any, enclosed};
use crate::support::tree::SyntaxError;

/// The commands that declare a dependency. CMake ignores their case.
const COMMANDS: [&str; 3] = ["find_package", "FetchContent_Declare", "CPMAddPackage"];

/// `find_package(Boost 1.80 REQUIRED)`, `FetchContent_Declare(fmt …)`, `CPMAddPackage(NAME fmt …)`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.without_newlines();
    for (at, tail) in tokens.tails() {
        if let [Word(command), Punct('('), rest @ ..] = tail
            && COMMANDS
                .iter()
                .any(|known| known.eq_ignore_ascii_case(command))
            && let Some(fact) = dependency(enclosed(rest), at)
        {
            out.add(fact);
        }
    }
    Ok(())
}

/// `Boost 1.80 …`, whose version is a minimum, `NAME fmt …`, or CPM's `"gh:fmtlib/fmt@10.2"`.
/// Of `Qt${QT_VERSION_MAJOR}`, the name is the part before the variable.
fn dependency(arguments: &[Token<'_>], at: usize) -> Option<Fact> {
    let (package, range) = match *arguments {
        [Word("NAME"), Word(package), ..] => (package, None),
        [Word(package) | Str(package), Word(minimum), ..] => {
            (package, Some(format!(">={minimum}")))
        }
        [Word(package) | Str(package), ..] => (package, None),
        _ => return None,
    };
    let name = before_any(after_last(package, '/'), ['@', '#']);
    Some(Fact::new("cpp", name, at).with_version(range.as_deref()))
}
