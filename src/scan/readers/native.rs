//! CMake, Conan, vcpkg, Foundry and Unity.

use super::Outcome;
use super::code::Token::{self, Sign, Text, Word};
use super::code::{self, Code, Comments};
use crate::scan::facts::{Fact, Facts};
use crate::support::tree;

pub fn cmake(source: &str, out: &mut Facts) -> Outcome {
    for (at, tail) in Code::new(source, Comments::Hash)?.flowing().tails() {
        let [Word(command), Sign('('), rest @ ..] = tail else {
            continue;
        };
        let declares = ["find_package", "FetchContent_Declare", "CPMAddPackage"];
        if !declares
            .iter()
            .any(|known| known.eq_ignore_ascii_case(command))
        {
            continue;
        }
        let arguments = code::enclosed(rest);
        let (name, version) = match arguments {
            [Word("NAME"), Word(name), ..] => (*name, None),
            // `find_package(Qt${QT_VERSION_MAJOR} …)` gives the name up to the variable.
            [Word(name) | Text(name), Word(version), ..] => (*name, Some(*version)),
            [Word(name) | Text(name), ..] => (*name, None),
            _ => continue,
        };
        // CPM's short form is "gh:owner/name@1.0".
        let name = name
            .rsplit('/')
            .next()
            .and_then(|name| name.split(['@', '#']).next())
            .unwrap_or(name);
        out.add(
            Fact::new("cpp", name, at)
                .version(version.map(|least| format!(">={least}")).as_deref()),
        );
    }
    Ok(())
}

pub fn conan_list(source: &str, out: &mut Facts) -> Outcome {
    code::refuse_conflict(source)?;
    let mut section = "";
    for (at, line) in code::uncommented(source, "#") {
        if line.starts_with('[') {
            section = line;
        } else if section.ends_with("requires]") {
            out.facts.extend(
                conan_reference(line.trim(), at).map(|fact| fact.dev(section != "[requires]")),
            );
        }
    }
    Ok(())
}

pub fn conan_recipe(source: &str, out: &mut Facts) -> Outcome {
    for (at, tail) in Code::new(source, Comments::Hash)?.tails() {
        let (name, references) = match tail {
            [Word(name), Sign('='), Sign('(' | '['), rest @ ..]
            | [Word(name), Sign('('), rest @ ..] => (
                name,
                if name.ends_with("requires") {
                    code::enclosed(rest)
                } else {
                    &[]
                },
            ),
            [Word(name), Sign('='), rest @ ..] => (
                name,
                rest.split(|token| *token == Token::Newline)
                    .next()
                    .unwrap_or(&[]),
            ),
            _ => continue,
        };
        if name.ends_with("requires") {
            let facts = references
                .iter()
                .filter_map(|token| conan_reference(token.text()?, at));
            out.facts
                .extend(facts.map(|fact| fact.dev(name.ends_with("_requires"))));
        }
    }
    Ok(())
}

/// `name/1.0@user/channel`.
fn conan_reference(reference: &str, at: usize) -> Option<Fact> {
    let (name, version) = reference.split_once('/')?;
    Some(
        Fact::new("cpp", name, at).version(
            version
                .split('@')
                .next()
                .map(|range| range.trim_matches(['[', ']'])),
        ),
    )
}

pub fn vcpkg(source: &str, out: &mut Facts) -> Outcome {
    let manifest = tree::json(source)?;
    for (holder, is_dev) in manifest
        .get("features")
        .values()
        .map(|feature| (feature, true))
        .chain([(&manifest, false)])
    {
        let named = holder
            .get("dependencies")
            .items()
            .iter()
            .filter_map(|item| Some((item.text_or("name")?, item.at)));
        out.facts
            .extend(named.map(|(name, at)| Fact::new("cpp", name, at).dev(is_dev)));
    }
    Ok(())
}

pub fn foundry(source: &str, out: &mut Facts) -> Outcome {
    let config = tree::toml(source)?;
    let profile = config.path("profile.default");
    out.runtime("solidity", profile.get("solc"));
    out.runtime("solidity", profile.get("solc_version"));
    // A remapping declares the prefix that sources import a library by.
    for (at, remapping) in profile.get("remappings").texts() {
        out.facts.extend(
            remapping
                .split_once('=')
                .map(|(prefix, _)| Fact::new("import:solidity", prefix, at)),
        );
    }
    Ok(())
}

pub fn unity(source: &str, out: &mut Facts) -> Outcome {
    out.table("unity", tree::json(source)?.get("dependencies"), false);
    Ok(())
}
