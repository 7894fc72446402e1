//! SwiftPM, CocoaPods and Xcode projects.

use super::Outcome;
use super::code::Token::{Sign, Text, Word};
use super::code::{self, Code, Comments};
use crate::scan;
use crate::scan::facts::{Fact, Facts};
use crate::support::text;

pub fn package(source: &str, out: &mut Facts) -> Outcome {
    for (at, tail) in Code::new(source, Comments::Slashes)?.flowing().tails() {
        let [Word("package"), Sign('('), rest @ ..] = tail else {
            continue;
        };
        let arguments = code::enclosed(rest);
        let from = code::argument(arguments, "from").map(|version| format!("^{version}"));
        let version = from.as_deref().or(code::argument(arguments, "exact"));
        out.facts.extend(
            code::argument(arguments, "url").map(|url| repository(url, at).version(version)),
        );
    }
    let tools = source
        .lines()
        .next()
        .and_then(|line| line.split_once("swift-tools-version:"));
    out.add(Fact::new("runtime", "swift", 0).version(tools.map(|(_, version)| version)));
    Ok(())
}

pub fn pods(source: &str, out: &mut Facts) -> Outcome {
    for (at, line) in Code::new(source, Comments::Hash)?.lines() {
        if let [Word("pod"), Text(name), rest @ ..] = line {
            let version = rest.get(1).and_then(code::Token::text);
            out.add(
                Fact::new("swift", name.split('/').next().unwrap_or(name), at).version(version),
            );
        }
    }
    Ok(())
}

pub fn xcode(source: &str, out: &mut Facts) -> Outcome {
    for (at, line) in text::lines_with_offsets(source) {
        if let Some(url) = line.trim_start().strip_prefix("repositoryURL = ") {
            out.add(repository(url.trim_matches(['"', ';']), at));
        }
    }
    Ok(())
}

fn repository(url: &str, at: usize) -> Fact {
    Fact::new(
        "swift",
        scan::file_name(url.trim_end_matches('/')).trim_end_matches(".git"),
        at,
    )
}
