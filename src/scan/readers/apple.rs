//! SwiftPM, CocoaPods and Xcode projects. Their packages share one namespace, `swift`.

use super::syntax::Token::{self, Punct, Str, Word};
use super::syntax::{Dialect, Tokens, after_last, before, enclosed, named_argument};
use crate::scan::facts::{Fact, Facts, RUNTIME};
use crate::support::text;
use crate::support::tree::SyntaxError;

/// Package.swift: `// swift-tools-version:5.9` in the first line, and each `.package(…)`.
pub fn read_swift_package(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    let tokens = Tokens::new(source, Dialect::CLike)?.without_newlines();
    for (at, tail) in tokens.tails() {
        if let [Word("package"), Punct('('), rest @ ..] = tail {
            read_package_call(enclosed(rest), at, out);
        }
    }
    let first_line = before(source, '\n');
    let version = first_line
        .split_once("swift-tools-version:")
        .map(|(_, version)| version);
    out.add(Fact::new(RUNTIME, "swift", 0).with_version(version));
    Ok(())
}

/// `url: "https://github.com/vapor/vapor.git", from: "4.0.0"`, or the same with `exact:`.
fn read_package_call(arguments: &[Token<'_>], at: usize, out: &mut Facts) {
    let Some(url) = named_argument(arguments, "url") else {
        return;
    };
    let range = named_argument(arguments, "from").map(|minimum| format!("^{minimum}"));
    let version = range.as_deref().or(named_argument(arguments, "exact"));
    out.add(Fact::new("swift", repository_name(url), at).with_version(version));
}

/// A Podfile: `pod 'Firebase/Auth', '~> 10.0'`, which is a part of the pod `Firebase`.
pub fn read_podfile(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in Tokens::new(source, Dialect::Script)?.lines() {
        let (pod, version) = match *line {
            [Word("pod"), Str(pod), _comma, Str(version), ..] => (pod, Some(version)),
            [Word("pod"), Str(pod), ..] => (pod, None),
            _ => continue,
        };
        out.add(Fact::new("swift", before(pod, '/'), at).with_version(version));
    }
    Ok(())
}

/// project.pbxproj: `repositoryURL = "https://github.com/Alamofire/Alamofire.git";`.
pub fn read_xcode_project(source: &str, out: &mut Facts) -> Result<(), SyntaxError> {
    for (at, line) in text::lines_with_offsets(source) {
        if let Some(value) = line.trim_start().strip_prefix("repositoryURL = ") {
            let url = value.trim_matches(['"', ';']);
            out.add(Fact::new("swift", repository_name(url), at));
        }
    }
    Ok(())
}

/// `vapor` of `https://github.com/vapor/vapor.git`. The address is not parsed as a URL, since git
/// also accepts `git@github.com:vapor/vapor.git`, which is not one.
fn repository_name(address: &str) -> &str {
    after_last(address.trim_end_matches('/'), '/').trim_end_matches(".git")
}
