//! Paket, which keeps a .NET project's packages outside its project file.

use super::dotnet::catalog_key;
use super::syntax::{before, refuse_conflict, uncommented_lines};
use crate::scan::facts::{Fact, Facts, Reference, Usage};
use crate::support::tree::SyntaxError;

/// The words that mark a group as one for development: `group Test`.
const DEV_WORDS: [&str; 5] = ["test", "build", "doc", "bench", "analyzer"];

/// paket.dependencies: `nuget Npgsql ~> 9.0`. It offers packages, which count where a project
/// refers to them.
pub fn read_dependencies(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    for (at, line) in uncommented_lines(source, "//") {
        let mut words = before(line, '#').split_whitespace();
        if words.next() == Some("nuget")
            && let Some(name) = words.next()
        {
            // Settings such as `prerelease` or `redirects: force` may follow the range.
            let range: Vec<&str> = words
                .take_while(|word| !word.starts_with(char::is_alphabetic))
                .collect();
            let range = range.join(" ");
            let range = range.trim_start_matches(['!', '@']);
            let fact = Fact::new("nuget", name, at).with_version(Some(range));
            out.add_offer(catalog_key(name), fact);
        }
    }
    Ok(())
}

/// paket.references: a package's name on each line, in groups that start with `group Name`.
pub fn read_references(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    refuse_conflict(source)?;
    let mut usage = Usage::Product;
    for (at, line) in uncommented_lines(source, "//") {
        let words: Vec<&str> = before(line, '#').split_whitespace().collect();
        let name = match words[..] {
            ["group", group, ..] => {
                let group = group.to_lowercase();
                usage = Usage::dev_if(DEV_WORDS.iter().any(|word| group.contains(word)));
                continue;
            }
            // These two are about the files of the package above them.
            [] | ["exclude" | "alias", ..] => continue,
            ["nuget", name, ..] | [name, ..] => name,
        };
        // `File:Helpers.fs` links a source file.
        if !name.contains(':') {
            let fallback = Fact::new("nuget", name, at).with_usage(usage);
            out.add_reference(Reference::with_fallback(catalog_key(name), fallback));
        }
    }
    Ok(())
}
