//! Feeds the parsers that kitroute has of its own. The first byte of an input chooses one.
//!
//! They are private to the crate, so their files are compiled in here.
#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../src/helper/learned.rs"]
mod learned;
#[path = "../src/mcp/skill_uri.rs"]
mod skill_uri;

#[path = "../src/support"]
mod support {
    pub mod finding;
    pub mod frontmatter;
    pub mod text;
    pub mod tree;
    pub mod version;
}

#[path = "../src/scan"]
mod scan {
    pub mod facts;
    mod paths;
    pub mod readers;

    pub use self::paths::*;
}

use support::{frontmatter, text, tree, version};

const MANIFESTS: &str = "requirements.txt setup.py setup.cfg tox.ini go.mod go.work build.sbt deps.edn build.gradle \
    libs.versions.toml Gemfile mix.exs DESCRIPTION a.cabal Package.swift Podfile project.pbxproj CMakeLists.txt \
    conanfile.txt conanfile.py Dockerfile .env .nvmrc a.py a.swift a.c a.sol compose.yml pyproject.toml package.json \
    pom.xml main.tf";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let source = text::decode(bytes.to_vec());
    match choice % 4 {
        0 => {
            let body = frontmatter::parse(&source).body;
            assert!(source.ends_with(body));
            frontmatter::strict(&source);
            frontmatter::with_key(&source, "name", "name: x");
            learned::without(&learned::with(&source, "- [STRENGTH:2026-01-01] x"));
        }
        1 => drop(tree::yaml_documents(&source)),
        2 => {
            version::Range::parse(&source);
            skill_uri::Address::parse(&source).map(|address| address.file_of("a:b@c").is_some());
            let address = skill_uri::Address::parse(&skill_uri::address("a:b@c", &source)).unwrap();
            assert_eq!(address.file_of("a:b@c"), Some(source.as_str()));
        }
        _ => {
            let name = MANIFESTS
                .split_whitespace()
                .cycle()
                .nth(usize::from(choice / 4))
                .unwrap();
            let _ = (scan::readers::for_file(name).unwrap().read)(&source, &mut Default::default());
        }
    }
});
