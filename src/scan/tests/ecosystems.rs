//! A rule can match a name in every ecosystem and every language of imports.

use std::collections::BTreeSet;

use super::{CONFIG, scan_in};
use crate::technology::{ECOSYSTEMS, IMPORT_LANGUAGES};

/// A `file` with this `text` should match a rule that lists `name` under `table.space`.
struct Sample<'a> {
    table: &'a str,
    space: &'a str,
    file: &'a str,
    text: &'a str,
    name: &'a str,
}

const fn package<'a>(space: &'a str, file: &'a str, text: &'a str, name: &'a str) -> Sample<'a> {
    Sample {
        table: "packages",
        space,
        file,
        text,
        name,
    }
}

const fn import<'a>(space: &'a str, file: &'a str, text: &'a str, name: &'a str) -> Sample<'a> {
    Sample {
        table: "imports",
        space,
        file,
        text,
        name,
    }
}

const SAMPLES: &[Sample<'_>] = &[
    package(
        "action",
        ".github/workflows/a.yml",
        "jobs:\n  a:\n    steps:\n      - uses: made/up@v1\n",
        "made/up",
    ),
    package(
        "ansible",
        "requirements.yml",
        "collections:\n  - name: made.up\n",
        "made.up",
    ),
    package(
        "cargo",
        "Cargo.toml",
        "[target.'cfg(unix)'.dependencies]\nmade_up = '1'\n",
        "made-up",
    ),
    package(
        "composer",
        "composer.json",
        r#"{"require-dev": {"made/up": "^1"}}"#,
        "made/up",
    ),
    package("cpp", "conanfile.txt", "[requires]\nmadeup/1.0\n", "madeup"),
    package(
        "cpp",
        "conanfile.py",
        "def requirements(self):\n    self.requires(\"madeup/1.0\")\n",
        "madeup",
    ),
    package(
        "cpp",
        "vcpkg.json",
        r#"{"dependencies": [{"name": "madeup"}]}"#,
        "madeup",
    ),
    package(
        "cpp",
        "CMakeLists.txt",
        "find_package(\n  MadeUp 2 REQUIRED)\n",
        "madeup",
    ),
    package(
        "cran",
        "DESCRIPTION",
        "Imports:\n    other (>= 1),\n    madeup\n",
        "madeup",
    ),
    package(
        "gem",
        "a.gemspec",
        "spec.add_dependency 'madeup', '~> 1'\n",
        "madeup",
    ),
    package(
        "go",
        "go.mod",
        "require host.invalid/up/v2 v2.0.0\n",
        "host.invalid/up",
    ),
    package(
        "gradle",
        "build.gradle",
        "plugins { id 'made.up' version '1' }\n",
        "made.up",
    ),
    package(
        "hackage",
        "a.cabal",
        "library\n  build-depends: base\n    , madeup ^>= 1\n",
        "madeup",
    ),
    package(
        "helm",
        "Chart.yaml",
        "dependencies:\n  - name: madeup\n",
        "madeup",
    ),
    package(
        "hex",
        "mix.exs",
        "defp deps, do: [{:made_up, \"~> 1.0\"}]\n",
        "made_up",
    ),
    package(
        "hook",
        ".pre-commit-config.yaml",
        "repos:\n  - hooks:\n      - id: madeup\n",
        "madeup",
    ),
    package(
        "image",
        ".gitlab-ci.yml",
        "test:\n  services:\n    - name: org/madeup:1\n",
        "madeup",
    ),
    package("julia", "Project.toml", "[deps]\nMadeUp = 'id'\n", "madeup"),
    package(
        "kubernetes",
        "a.yaml",
        "apiVersion: made.up/v1\nkind: Thing\n",
        "made.up/thing",
    ),
    package(
        "maven",
        "build.sbt",
        "libraryDependencies += \"made\" %% \"up\" % \"1\"\n",
        "made:up",
    ),
    package(
        "maven",
        "deps.edn",
        "{:deps {made/up {:mvn/version \"1\"}}}\n",
        "made:up",
    ),
    package(
        "npm",
        "deno.json",
        r#"{"imports": {"x": "jsr:@made/up@1/sub"}}"#,
        "@made/up",
    ),
    package(
        "nuget",
        "a.fsproj",
        r#"<Project Sdk="Made.Up/1.0" />"#,
        "made.up",
    ),
    package(
        "pub",
        "pubspec.yaml",
        "dependencies:\n  made_up:\n",
        "made_up",
    ),
    package(
        "pypi",
        "environment.yml",
        "dependencies:\n  - pip:\n      - Made_Up==1\n",
        "made-up",
    ),
    package(
        "runtime",
        "package.json",
        r#"{"packageManager": "madeup@1.0.0"}"#,
        "madeup",
    ),
    package(
        "swift",
        "Package.swift",
        ".package(\n  url: \"https://host.invalid/a/MadeUp.git\", from: \"1.0.0\")",
        "madeup",
    ),
    package("swift", "Podfile", "pod 'MadeUp/Core', '~> 1'\n", "madeup"),
    package(
        "swift",
        "A.xcodeproj/project.pbxproj",
        "\trepositoryURL = \"https://host.invalid/a/MadeUp\";\n",
        "madeup",
    ),
    package(
        "terraform",
        "a.tf",
        "terraform {\n required_providers {\n  x = { source = \"org/madeup\" }\n }\n}\n",
        "madeup",
    ),
    package(
        "unity",
        "Packages/manifest.json",
        r#"{"dependencies": {"made.up": "1.0.0"}}"#,
        "made.up",
    ),
    package("model", "config.yml", "model: made-up-1\n", "made-up-*"),
    import("c", "a.cpp", "#include <made/up.h>\n", "made/*"),
    import("python", "a.py", "from made import up\n", "made.up"),
    import(
        "solidity",
        "a.sol",
        "import {A} from \"@made/up/A.sol\";\n",
        "@made/*",
    ),
    import("swift", "a.swift", "@testable import MadeUp\n", "madeup"),
];

#[test]
fn a_reader_reports_every_ecosystem() {
    for Sample {
        table,
        space,
        file,
        text,
        name,
    } in SAMPLES
    {
        let rule =
            format!("[technologies.made-up]\ncategory = 'build'\n{table}.{space} = ['{name}']");
        let profile = scan_in("", &[(file, text), (CONFIG, &rule)]);
        assert!(profile.get("made-up").is_some(), "{file}");
    }
    let covered: BTreeSet<&str> = SAMPLES.iter().map(|sample| sample.space).collect();
    assert_eq!(
        covered,
        ECOSYSTEMS.iter().chain(IMPORT_LANGUAGES).copied().collect()
    );
}
