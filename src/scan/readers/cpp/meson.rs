//! meson.build.

use crate::scan::facts::{Fact, Facts, Usage};
use crate::scan::readers::syntax::Token::{Punct, Str, Word};
use crate::scan::readers::syntax::{Dialect, Tokens, enclosed, named_argument};
use crate::support::tree::SyntaxError;

/// `dependency('gtk4', version: '>= 4.10')`, `cc.find_library('pq')` and `subproject('fmt')`.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.without_newlines();
    for (at, tail) in tokens.tails() {
        let [Word(call), Punct('('), rest @ ..] = tail else {
            continue;
        };
        if !matches!(*call, "dependency" | "subproject") && !call.ends_with("find_library") {
            continue;
        }
        let arguments = enclosed(rest);
        let is_optional = arguments
            .windows(3)
            .any(|window| window == [Word("required"), Punct(':'), Word("false")]);
        // Several names are those that one library goes by on different systems.
        for argument in arguments.split(|token| *token == Punct(',')) {
            let [Str(name)] = argument else {
                break;
            };
            let fact = Fact::new("cpp", without_api_version(name), at)
                .with_version(named_argument(arguments, "version"))
                .with_usage(Usage::dev_if(is_optional));
            out.add(fact);
        }
    }
    Ok(())
}

/// `gtk` of pkg-config's `gtk+-3.0`, and `libadwaita` of `libadwaita-1`.
fn without_api_version(name: &str) -> &str {
    match name.rsplit_once('-') {
        Some((library, version)) if version.starts_with(char::is_numeric) => {
            library.trim_end_matches('+')
        }
        _ => name,
    }
}
