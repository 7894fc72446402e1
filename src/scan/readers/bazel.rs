//! Bazel's MODULE.bazel and WORKSPACE, and the `.bzl` files that they keep their lists in.
//!
//! Its rules for Python, JavaScript and Go name those ecosystems' own manifests, which have their
//! own readers.

use super::containers::image;
use super::jvm::coordinates;
use super::syntax::Token::{self, Punct, Str, Word};
use super::syntax::{Dialect, Tokens, after_last, enclosed, named_argument};
use crate::scan::facts::{Fact, Facts, Usage};
use crate::support::tree::SyntaxError;

/// The calls that declare a dependency.
const CALLS: [&str; 8] = [
    "bazel_dep",
    "http_archive",
    "git_repository",
    "maven.artifact",
    "go_deps.module",
    "oci.pull",
    "oci_pull",
    "crate.spec",
];

/// The arguments that name artifacts without depending on them.
const SKIPPED_ARGUMENTS: [&str; 4] = [
    "excluded_artifacts",
    "exclusions",
    "override_targets",
    "coordinates",
];

/// A `.bzl` file is read only if its name holds one of these. The others define rules.
const LIST_WORDS: [&str; 6] = [
    "deps",
    "dependencies",
    "repositories",
    "workspace",
    "maven",
    "artifacts",
];

pub fn is_file_name(name: &str) -> bool {
    match name.strip_suffix(".bzl") {
        Some(stem) => LIST_WORDS.iter().any(|word| stem.contains(word)),
        None => name.ends_with("MODULE.bazel") || name.starts_with("WORKSPACE"),
    }
}

/// Each call that declares a dependency, and each string of Maven coordinates. Those count wherever
/// they stand, since the list that `maven.install` gets is often a variable.
pub fn read(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::Script)?.without_newlines();
    let mut skipped_until = 0;
    for (index, (at, tail)) in tokens.tails().enumerate() {
        match tail {
            _ if index < skipped_until => {}
            [Word(name), Punct('='), first, rest @ ..] if SKIPPED_ARGUMENTS.contains(name) => {
                skipped_until = index + tail.len() - rest.len();
                if matches!(first, Punct('[' | '{')) {
                    skipped_until += enclosed(rest).len();
                }
            }
            // The older form has the crate's name as a key: `"serde": crate.spec(version = "1")`.
            [
                Str(name),
                Punct(':'),
                Word("crate.spec"),
                Punct('('),
                rest @ ..,
            ] => {
                read_crate(name, enclosed(rest), at, out);
            }
            [Word(call), Punct('('), rest @ ..] if CALLS.contains(call) => {
                read_call(call, enclosed(rest), at, out)
            }
            [Str(text), ..] if is_coordinates(text) => {
                if let Some(fact) = coordinates::parse(text, at) {
                    out.add(fact);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Labels and images have a colon too, but not a dotted group or a third part.
fn is_coordinates(text: &str) -> bool {
    let Some((group, rest)) = text.split_once(':') else {
        return false;
    };
    group.contains('.') || rest.contains(':')
}

/// One of the [`CALLS`].
fn read_call(call: &str, arguments: &[Token<'_>], at: usize, out: &mut Facts) {
    let name = named_argument(arguments, "name");
    let version = named_argument(arguments, "version");
    let fact = match call {
        // Boost is published as one module for each library: `boost.asio`.
        "bazel_dep" => name.map(|name| Fact::new("cpp", name.replace('.', "-"), at)),
        // By convention an archive is named after its address: `com_github_grpc_grpc`.
        "http_archive" | "git_repository" => name
            .filter(|name| !name.contains("rules_"))
            .map(|name| Fact::new("cpp", after_last(name, '_'), at)),
        "maven.artifact" => artifact(arguments, at),
        "go_deps.module" => named_argument(arguments, "path").map(|path| Fact::new("go", path, at)),
        "oci.pull" | "oci_pull" => {
            named_argument(arguments, "image").and_then(|name| image::parse(name, at))
        }
        "crate.spec" => {
            if let Some(package) = named_argument(arguments, "package") {
                read_crate(package, arguments, at, out);
            }
            None
        }
        _ => None,
    };
    if let Some(mut fact) = fact {
        if fact.version.is_none() {
            fact = fact.with_version(version);
        }
        out.add(fact.with_usage(usage(arguments)));
    }
}

/// `group = "a", artifact = "b"`, or `"a", "b", "1.0"`.
fn artifact(arguments: &[Token<'_>], at: usize) -> Option<Fact> {
    let (group, name) = match *arguments {
        [Str(group), Punct(','), Str(name), ..] => (group, name),
        _ => (
            named_argument(arguments, "group")?,
            named_argument(arguments, "artifact")?,
        ),
    };
    coordinates::parse(&format!("{group}:{name}"), at)
}

/// A crate, and each of its `features = ["postgres"]` as `crate/feature`.
fn read_crate(name: &str, arguments: &[Token<'_>], at: usize, out: &mut Facts) {
    let name = name.replace('_', "-");
    for start in 0..arguments.len() {
        if let [Word("features"), Punct('='), Punct('['), rest @ ..] = &arguments[start..] {
            for feature in enclosed(rest).iter().filter_map(Token::string) {
                let feature = feature.replace('_', "-");
                out.add(Fact::new("cargo", format!("{name}/{feature}"), at));
            }
            break;
        }
    }
    out.add(Fact::new("cargo", name, at).with_version(named_argument(arguments, "version")));
}

fn usage(arguments: &[Token<'_>]) -> Usage {
    Usage::dev_if(arguments.windows(3).any(|window| {
        matches!(
            window,
            [
                Word("dev_dependency" | "testonly"),
                Punct('='),
                Word("True")
            ]
        )
    }))
}
