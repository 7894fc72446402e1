//! Small repositories, and exactly what a scan claims of each.

use std::collections::BTreeSet;
use std::fs;

use super::*;
use crate::config::Settings;
use crate::support::env::Env;
use crate::technology::{ECOSYSTEMS, IMPORT_LANGUAGES};

fn scan_in(focus: &str, files: &[(&str, &str)]) -> Profile {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    for (path, text) in files {
        fs::create_dir_all(root.join(parent(path))).unwrap();
        fs::write(root.join(path), text).unwrap();
    }
    let settings = Settings::load(
        &Env::new(root.clone(), []),
        &root,
        crate::technology::Technologies::shipped,
    )
    .unwrap();
    scan(&root, focus, &settings.config.scan, &settings.technologies)
}

/// `expected` is every claimed id, with spaces between.
#[track_caller]
fn check(files: &[(&str, &str)], expected: &str) {
    let profile = scan_in("", files);
    let found: BTreeSet<&str> = profile
        .technologies
        .iter()
        .map(|found| found.id.as_str())
        .collect();
    assert_eq!(found, expected.split_whitespace().collect(), "{files:?}");
    assert_eq!(profile.warnings, []);
}

#[track_caller]
fn check_version(files: &[(&str, &str)], id: &str, version: Option<&str>) {
    assert_eq!(
        scan_in("", files).get(id).unwrap().version.as_deref(),
        version
    );
}

#[test]
fn each_kind_of_rule_fires() {
    use EvidenceKind::*;
    let cases: [(&[(&str, &str)], _, _, _); 8] = [
        (&[("alembic.ini", "")], "alembic", File, None),
        (&[("a.lua", ""), ("b.lua", "")], "lua", Extension, None),
        (
            &[("bin/tool", "#!/usr/bin/env -S python3.12 -u\n")],
            "python",
            Shebang,
            None,
        ),
        (
            &[("requirements.txt", "\nflask\n")],
            "flask",
            Dependency,
            Some(2),
        ),
        (
            &[("pyproject.toml", "\n[tool.ruff]\n")],
            "ruff",
            ConfigKey,
            Some(2),
        ),
        (
            &[("schema.prisma", "// \"mysql\"\nprovider = \"postgresql\"\n")],
            "postgresql",
            ConfigKey,
            Some(2),
        ),
        (
            &[("app.py", "import os\nimport numpy as np\n")],
            "numpy",
            Import,
            Some(2),
        ),
        (
            &[("requirements.txt", "flask\n")],
            "python",
            Implied,
            Some(1),
        ),
    ];
    for (files, id, kind, line) in cases {
        let profile = scan_in("", files);
        let evidence = &profile.get(id).unwrap().evidence[0];
        assert_eq!((evidence.kind, evidence.line), (kind, line), "{id}");
    }
}

#[test]
fn weak_evidence_is_a_trace_until_the_floor_is_lowered() {
    for (file, id, kind) in [
        ((".env", "STRIPE_KEY=x\n"), "stripe", EvidenceKind::EnvKey),
        (("requirements.txt", ""), "python", EvidenceKind::Hint),
    ] {
        let profile = scan_in("", &[file]);
        assert!(profile.get(id).is_none() && profile.traces.contains_key(id));
        let lowered = scan_in(
            "",
            &[
                file,
                (".kitroute/config.toml", "[scan]\nconfidence_floor = 0.3"),
            ],
        );
        assert_eq!(lowered.get(id).unwrap().evidence[0].kind, kind);
    }
}

#[test]
fn every_shipped_pattern_matches_what_it_describes() {
    let technologies = Technologies::shipped();
    let matcher = Matcher::new(&technologies);
    for rule in technologies.all() {
        assert!(!rule.proofs().is_empty(), "nothing can prove {}", rule.id);
        for pattern in rule
            .files
            .iter()
            .chain(&rule.hints)
            .chain(rule.markers.iter().map(|marker| &marker.file))
        {
            assert!(
                matcher
                    .file(&pattern.replace('*', "x"))
                    .any(|found| found.rule.id == rule.id),
                "{pattern}"
            );
        }
        let imports = rule
            .imports
            .iter()
            .map(|(language, names)| (format!("import:{language}"), names));
        let others = [
            (facts::KEY.to_owned(), &rule.keys),
            (facts::ENV.to_owned(), &rule.env),
        ];
        for (space, names) in rule
            .packages
            .iter()
            .map(|(space, names)| (space.clone(), names))
            .chain(imports)
            .chain(others)
        {
            for name in names {
                assert!(
                    matcher
                        .name(&space, &name.replace('*', "x"))
                        .iter()
                        .any(|found| found.id == rule.id),
                    "{name}"
                );
            }
        }
        let read = [
            "package.json:",
            "pubspec.yaml:",
            "pyproject.toml:tool.",
            "setup.cfg:",
            "tox.ini:",
            "msbuild:",
            "yaml:",
        ];
        assert!(
            rule.keys
                .iter()
                .all(|key| read.iter().any(|start| key.starts_with(start))),
            "no reader gives the keys of {}",
            rule.id
        );
    }
}

#[test]
fn a_reader_reports_every_ecosystem() {
    let samples = [
        (
            "action",
            ".github/workflows/a.yml",
            "jobs:\n  a:\n    steps:\n      - uses: made/up@v1\n",
            "made/up",
        ),
        (
            "ansible",
            "requirements.yml",
            "collections:\n  - name: made.up\n",
            "made.up",
        ),
        (
            "cargo",
            "Cargo.toml",
            "[target.'cfg(unix)'.dependencies]\nmade_up = '1'\n",
            "made-up",
        ),
        (
            "composer",
            "composer.json",
            r#"{"require-dev": {"made/up": "^1"}}"#,
            "made/up",
        ),
        ("cpp", "conanfile.txt", "[requires]\nmadeup/1.0\n", "madeup"),
        (
            "cpp",
            "conanfile.py",
            "def requirements(self):\n    self.requires(\"madeup/1.0\")\n",
            "madeup",
        ),
        (
            "cpp",
            "vcpkg.json",
            r#"{"dependencies": [{"name": "madeup"}]}"#,
            "madeup",
        ),
        (
            "cpp",
            "CMakeLists.txt",
            "find_package(\n  MadeUp 2 REQUIRED)\n",
            "madeup",
        ),
        (
            "cran",
            "DESCRIPTION",
            "Imports:\n    other (>= 1),\n    madeup\n",
            "madeup",
        ),
        (
            "gem",
            "a.gemspec",
            "spec.add_dependency 'madeup', '~> 1'\n",
            "madeup",
        ),
        (
            "go",
            "go.mod",
            "require host.invalid/up/v2 v2.0.0\n",
            "host.invalid/up",
        ),
        (
            "gradle",
            "build.gradle",
            "plugins { id 'made.up' version '1' }\n",
            "made.up",
        ),
        (
            "hackage",
            "a.cabal",
            "library\n  build-depends: base\n    , madeup ^>= 1\n",
            "madeup",
        ),
        (
            "helm",
            "Chart.yaml",
            "dependencies:\n  - name: madeup\n",
            "madeup",
        ),
        (
            "hex",
            "mix.exs",
            "defp deps, do: [{:made_up, \"~> 1.0\"}]\n",
            "made_up",
        ),
        (
            "hook",
            ".pre-commit-config.yaml",
            "repos:\n  - hooks:\n      - id: madeup\n",
            "madeup",
        ),
        (
            "image",
            ".gitlab-ci.yml",
            "test:\n  services:\n    - name: org/madeup:1\n",
            "madeup",
        ),
        ("julia", "Project.toml", "[deps]\nMadeUp = 'id'\n", "madeup"),
        (
            "kubernetes",
            "a.yaml",
            "apiVersion: made.up/v1\nkind: Thing\n",
            "made.up/thing",
        ),
        (
            "maven",
            "build.sbt",
            "libraryDependencies += \"made\" %% \"up\" % \"1\"\n",
            "made:up",
        ),
        (
            "maven",
            "deps.edn",
            "{:deps {made/up {:mvn/version \"1\"}}}\n",
            "made:up",
        ),
        (
            "npm",
            "deno.json",
            r#"{"imports": {"x": "jsr:@made/up@1/sub"}}"#,
            "@made/up",
        ),
        (
            "nuget",
            "a.fsproj",
            r#"<Project Sdk="Made.Up/1.0" />"#,
            "made.up",
        ),
        (
            "pub",
            "pubspec.yaml",
            "dependencies:\n  made_up:\n",
            "made_up",
        ),
        (
            "pypi",
            "environment.yml",
            "dependencies:\n  - pip:\n      - Made_Up==1\n",
            "made-up",
        ),
        (
            "runtime",
            "package.json",
            r#"{"packageManager": "madeup@1.0.0"}"#,
            "madeup",
        ),
        (
            "swift",
            "Package.swift",
            ".package(\n  url: \"https://host.invalid/a/MadeUp.git\", from: \"1.0.0\")",
            "madeup",
        ),
        ("swift", "Podfile", "pod 'MadeUp/Core', '~> 1'\n", "madeup"),
        (
            "swift",
            "A.xcodeproj/project.pbxproj",
            "\trepositoryURL = \"https://host.invalid/a/MadeUp\";\n",
            "madeup",
        ),
        (
            "terraform",
            "a.tf",
            "terraform {\n required_providers {\n  x = { source = \"org/madeup\" }\n }\n}\n",
            "madeup",
        ),
        (
            "unity",
            "Packages/manifest.json",
            r#"{"dependencies": {"made.up": "1.0.0"}}"#,
            "made.up",
        ),
        ("c", "a.cpp", "#include <made/up.h>\n", "made/*"),
        ("python", "a.py", "from made import up\n", "made.up"),
        (
            "solidity",
            "a.sol",
            "import {A} from \"@made/up/A.sol\";\n",
            "@made/*",
        ),
        ("swift ", "a.swift", "@testable import MadeUp\n", "madeup"),
    ];
    for (space, file, text, name) in samples {
        let table = if ECOSYSTEMS.contains(&space) {
            "packages"
        } else {
            "imports"
        };
        let rule = format!(
            "[technologies.made-up]\ncategory = 'build'\n{table}.{} = ['{name}']",
            space.trim()
        );
        assert!(
            scan_in("", &[(file, text), (".kitroute/config.toml", &rule)])
                .get("made-up")
                .is_some(),
            "{file}"
        );
    }
    let covered: BTreeSet<&str> = samples.iter().map(|sample| sample.0.trim()).collect();
    assert_eq!(
        covered,
        ECOSYSTEMS.iter().chain(IMPORT_LANGUAGES).copied().collect()
    );
}

#[test]
fn an_npm_alias_counts_as_its_package_and_a_local_package_as_none() {
    check(
        &[(
            "package.json",
            r#"{"dependencies": {"ui": "npm:vue@^3", "react": "workspace:*"}}"#,
        )],
        "vue",
    );
}

#[test]
fn a_catalog_gives_the_version_of_what_a_package_uses() {
    let uses = (
        "apps/a/package.json",
        r#"{"dependencies": {"react": "catalog:old"}}"#,
    );
    check_version(
        &[
            (
                "pnpm-workspace.yaml",
                "catalog: {react: ^19}\ncatalogs: {old: {react: ^18}}",
            ),
            uses,
        ],
        "react",
        Some("^18"),
    );
    check_version(
        &[
            (
                "package.json",
                r#"{"workspaces": {"catalogs": {"old": {"react": "17"}}}}"#,
            ),
            uses,
        ],
        "react",
        Some("17"),
    );
}

#[test]
fn only_direct_pins_of_a_compiled_requirements_file_count() {
    let compiled = "flask==3.0 \\\n    --hash=sha256:0\n    # via -r requirements.in\nnumpy==2.0\n    # via\n    #   scipy\nredis==5  # via rq\n";
    check(&[("requirements.txt", compiled)], "flask python");
}

#[test]
fn requirements_are_followed_through_includes() {
    check(
        &[
            ("requirements.txt", "-r pins/base.list\n"),
            ("pins/base.list", "flask\n-r base.list\n"),
        ],
        "flask python",
    );
}

#[test]
fn setuptools_and_pipenv_declare_dependencies_too() {
    check(
        &[(
            "setup.py",
            "# django\nsetup(name='redis', install_requires=[\n 'flask>=2',\n], extras_require={'celery': []})",
        )],
        "flask python",
    );
    check(
        &[(
            "setup.cfg",
            "[options]\ninstall_requires =\n    flask>=2\n    # django\npackages = redis\n",
        )],
        "flask python",
    );
    check(
        &[(
            "Pipfile",
            "[packages]\ncelery = { version = '*', extras = ['redis'] }\n",
        )],
        "celery pipenv python redis",
    );
}

#[test]
fn a_cargo_workspace_entry_counts_where_a_member_uses_it() {
    let root = "[workspace]\nmembers = ['a']\n[workspace.dependencies]\ndb = { package = 'sqlx', version = '0.8', features = ['postgres'] }\nredis = '1'\naxum = { path = 'own' }\n";
    check(
        &[
            ("Cargo.toml", root),
            (
                "a/Cargo.toml",
                "[dependencies]\ndb.workspace = true\naxum.workspace = true\n",
            ),
        ],
        "postgresql rust sqlx",
    );
}

#[test]
fn gradle_counts_what_it_depends_on_and_applies() {
    let script = r#"
        plugins { id("org.springframework.boot") version "3.4.0" apply false }
        dependencies {
            implementation(libs.bundles.stores) { exclude("redis.clients:jedis") }
            constraints {
                implementation("org.mongodb:mongodb-driver-sync:5")
            }
            /* implementation("com.mysql:mysql-connector-j") */
        }"#;
    let catalog = "[libraries]\npg = 'org.postgresql:postgresql:42'\nunused = 'org.xerial:sqlite-jdbc:3'\n[bundles]\nstores = ['pg']\n";
    check(
        &[
            ("build.gradle.kts", script),
            ("gradle/libs.versions.toml", catalog),
        ],
        "gradle postgresql",
    );
}

#[test]
fn maven_resolves_properties_and_passes_over_managed_versions() {
    let pom = "<project><properties><boot>3.4.1</boot></properties><dependencyManagement><dependencies>
        <dependency><groupId>org.springframework.boot</groupId><artifactId>spring-boot-dependencies</artifactId>
          <version>${boot}</version><scope>import</scope></dependency>
        <dependency><groupId>org.postgresql</groupId><artifactId>postgresql</artifactId><version>42</version></dependency>
        </dependencies></dependencyManagement></project>";
    check_version(&[("pom.xml", pom)], "spring-boot", Some("3.4.1"));
    assert!(scan_in("", &[("pom.xml", pom)]).get("postgresql").is_none());
}

#[test]
fn a_central_nuget_version_counts_where_a_project_refers_to_it() {
    let central = r#"<Project><ItemGroup><PackageVersion Include="xunit" Version="2.9.0" /><PackageVersion Include="Npgsql" Version="8" /></ItemGroup></Project>"#;
    let files = [
        ("Directory.Packages.props", central),
        (
            "a/a.csproj",
            r#"<Project><ItemGroup><PackageReference Include="xunit" /></ItemGroup></Project>"#,
        ),
    ];
    check(&files, "csharp dotnet xunit");
    check_version(&files, "xunit", Some("2.9.0"));
}

#[test]
fn a_dockerfile_stage_is_not_an_image() {
    check(
        &[(
            "Dockerfile",
            "ARG BASE=nginx:1\nFROM alpine AS redis\nFROM redis\nFROM --platform=a ${BASE}\n",
        )],
        "docker nginx",
    );
}

#[test]
fn yaml_is_known_by_its_contents_even_as_a_template() {
    check(
        &[(
            "deploy/web.yaml",
            "apiVersion: apps/v1\nkind: Deployment\nspec:\n{{- if .x }}\n",
        )],
        "kubernetes",
    );
    check(&[("site.yml", "- hosts: all\n  tasks: []\n")], "ansible");
    check(
        &[
            ("spec.yml", "openapi: 3.1.0\n"),
            ("app.yml", "swagger:\n  enabled: true\n"),
        ],
        "openapi",
    );
    check(&[("app.yml", "swagger:\n  enabled: true\n")], "");
}

#[test]
fn a_drivers_version_is_not_its_databases() {
    check_version(
        &[("requirements.txt", "psycopg==3.2\n")],
        "postgresql",
        None,
    );
    check_version(
        &[(
            "compose.yaml",
            "services: {db: {image: 'postgres:16-alpine'}}",
        )],
        "postgresql",
        Some("16"),
    );
}

#[test]
fn a_language_needs_a_manifest_or_a_share_of_the_source() {
    check(
        &[("a.go", ""), ("b.go", ""), ("c.go", ""), ("tool.py", "")],
        "go",
    );
    check(
        &[
            ("a.cpp", ""),
            ("de.ts", "<?xml version=\"1.0\"?>"),
            ("fr.ts", "<?xml version=\"1.0\"?>"),
        ],
        "cpp",
    );
    check(
        &[("main.tf", ""), ("tests/a.ps1", ""), ("tests/b.ps1", "")],
        "terraform",
    );
}

#[test]
fn an_import_of_the_projects_own_module_or_an_optional_one_claims_nothing() {
    check(
        &[
            (
                "app.py",
                "import celery\ntry:\n    import numpy\nexcept: pass\n'''\nimport flask\n'''",
            ),
            ("celery.py", ""),
        ],
        "python",
    );
}

const DJANGO: &str = "[project]\ndependencies = ['django']\n";

#[test]
fn samples_and_fixtures_are_set_aside_and_reported() {
    let files = [
        ("go.mod", ""),
        ("examples/a/pyproject.toml", DJANGO),
        ("tests/data/pyproject.toml", DJANGO),
        ("cmd/templates/pyproject.toml", DJANGO),
        ("third_party/pyproject.toml", DJANGO),
    ];
    check(&files, "go");
    let aside: Vec<String> = scan_in("", &files)
        .set_aside
        .iter()
        .map(|folder| format!("{} {:?}", folder.path, folder.role))
        .collect();
    assert_eq!(
        aside,
        [
            "cmd/templates Template",
            "examples Example",
            "tests/data Fixture",
            "third_party Vendored"
        ]
    );
}

#[test]
fn a_package_name_in_a_source_root_is_no_role() {
    check(&[("src/main/java/com/example/demo/App.java", "")], "java");
}

#[test]
fn a_docs_site_claims_only_its_generator() {
    let site = r#"{"dependencies": {"@docusaurus/core": "3", "react": "19"}}"#;
    check(
        &[("go.mod", ""), ("docs/package.json", site)],
        "docusaurus go",
    );
    check(
        &[("go.mod", ""), ("website/package.json", site)],
        "docusaurus go",
    );
    check(
        &[
            ("go.mod", ""),
            (
                "website/package.json",
                r#"{"dependencies": {"react": "19"}}"#,
            ),
        ],
        "go react",
    );
}

#[test]
fn a_workspace_member_outranks_its_name_but_a_collection_of_examples_does_not() {
    let vue = r#"{"dependencies": {"vue": "3"}}"#;
    let root = (
        "package.json",
        r#"{"workspaces": ["apps/*", "examples/*", "samples/core"]}"#,
    );
    check(
        &[root, ("a.js", ""), ("apps/demo/package.json", vue)],
        "javascript vue",
    );
    check(
        &[root, ("a.js", ""), ("samples/core/package.json", vue)],
        "javascript vue",
    );
    check(
        &[root, ("a.js", ""), ("examples/one/package.json", vue)],
        "javascript",
    );
    check(&[root, ("examples/one/package.json", vue)], "vue");
}

#[test]
fn the_config_sets_roles_and_forces_or_denies_claims() {
    let config = "[scan]\nforce = ['k8s']\ndeny = ['python']\n[scan.roles]\n'examples/shop' = 'product'\nold = 'vendored'";
    let files = [
        (".kitroute/config.toml", config),
        ("examples/shop/pyproject.toml", DJANGO),
        ("examples/b/go.mod", ""),
        ("old/Cargo.toml", ""),
    ];
    check(&files, "django kubernetes");
}

#[test]
fn the_package_being_worked_in_comes_first() {
    let files = [
        ("api/pyproject.toml", DJANGO),
        ("api/a.py", ""),
        ("web/package.json", r#"{"dependencies": {"vue": "3"}}"#),
        ("web/a.ts", ""),
        ("web/b.ts", ""),
    ];
    let first_two = |focus| {
        scan_in(focus, &files)
            .technologies
            .iter()
            .take(2)
            .map(|found| found.id.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(first_two("api"), ["python", "django"]);
    assert_eq!(first_two("web/src"), ["typescript", "vue"]);
    assert_eq!(scan_in("", &files).get("vue").unwrap().packages, ["web"]);
}

#[test]
fn the_hash_follows_major_versions_only() {
    let hash = |manifest| scan_in("", &[("package.json", manifest)]).profile_hash;
    assert_eq!(
        hash(r#"{"dependencies": {"vue": "^3.1.0"}}"#),
        hash("{\n\n\"dependencies\": {\"vue\": \"^3.5.2\"}}")
    );
    assert_ne!(
        hash(r#"{"dependencies": {"vue": "^3.1.0"}}"#),
        hash(r#"{"dependencies": {"vue": "^2.7.0"}}"#)
    );
}

#[test]
fn past_a_limit_the_scan_keeps_the_shallow_files_and_says_so() {
    let files = [
        ("go.mod", ""),
        ("a/b/c/1.py", ""),
        ("a/b/c/2.py", ""),
        ("a/b/c/3.py", ""),
    ];
    let by_files = scan_in(
        "",
        &[
            files.as_slice(),
            &[(".kitroute/config.toml", "scan.max_files = 2")],
        ]
        .concat(),
    );
    assert!(by_files.truncated && by_files.get("go").is_some() && by_files.get("python").is_none());
    let by_bytes = scan_in(
        "",
        &[
            files.as_slice(),
            &[(".kitroute/config.toml", "scan.max_bytes = 0")],
        ]
        .concat(),
    );
    assert!(by_bytes.truncated && by_bytes.warnings[0].message.contains("scan.max_bytes"));
}

#[test]
fn a_file_past_a_limit_is_refused_by_name_and_the_rest_is_kept() {
    let hostile = [
        ("a/package.json", " ".repeat(5 << 20)),
        ("a/pom.xml", "<a>".repeat(50_000)),
        ("a/compose.yml", "[".repeat(50_000)),
        (
            "a/main.tf",
            format!("resource \"a\" \"b\" {{\n x = {}1\n}}", "!".repeat(50_000)),
        ),
        (
            "a/main.tf",
            format!(
                "resource \"a\" \"b\" {{\n x = {}\n}}",
                "\"${".repeat(50_000)
            ),
        ),
        (
            "a/requirements.txt",
            "<<<<<<< ours\nflask\n=======\ndjango\n>>>>>>> theirs\n".to_owned(),
        ),
    ];
    for (path, text) in &hostile {
        let profile = scan_in("", &[("go.mod", ""), (path, text)]);
        assert!(profile.get("go").is_some() && profile.get("flask").is_none());
        assert_eq!(
            profile
                .warnings
                .iter()
                .map(|warning| warning.path.as_str())
                .collect::<Vec<_>>(),
            [*path]
        );
    }
}

#[test]
fn declarations_are_read_in_their_usual_variants() {
    let cases = [
        (
            "setup.py",
            "base = ['django']\nsetup(install_requires=base + other('flask.txt'))",
            "django",
        ),
        (
            "setup.py",
            "REQS: list[str] = ['django']\nsetup(**{'install_requires': REQS})",
            "django",
        ),
        (
            "setup.py",
            "setup(install_requires=\"\"\"\ndjango\n\"\"\".split())",
            "django",
        ),
        (
            "setup.cfg",
            "[options]\ninstall_requires:\n  django\n",
            "django",
        ),
        (
            "requirements.txt",
            "# uv export\ndjango==5\n    # via shop\n",
            "django",
        ),
        (
            "requirements.txt",
            "django  # via our own mirror\n",
            "django",
        ),
        (
            "env.yml",
            "channels: [a]\ndependencies: [a::django=5]\n",
            "django",
        ),
        (
            "package.json",
            r#"{"dependencies": {"vue": "npm:^3.4.0"}}"#,
            "vue",
        ),
        (
            "Cargo.toml",
            "[dependencies]\ndb = { package = 'sqlx' }\n[features]\npg = ['db?/postgres']",
            "postgresql",
        ),
        (
            "build.gradle",
            "implementation group: 'org.postgresql',\n  name: 'postgresql'",
            "postgresql",
        ),
        (
            "build.sbt",
            "\"org.postgresql\" %\n \"postgresql\" % \"42\"",
            "postgresql",
        ),
        (
            "pom.xml",
            "<!DOCTYPE project><project><name>&oslash;</name><dependency><groupId>org.postgresql</groupId><artifactId>postgresql</artifactId></dependency></project>",
            "postgresql",
        ),
        ("Dockerfile", "FROM \\\n  postgres:16\n", "postgresql"),
        ("mix.exs", "[{:postgrex, @version}]", "postgresql"),
        (
            "k8s/block.yaml",
            "apiVersion: v1\nkind: Service\n",
            "kubernetes",
        ),
    ];
    for (file, text, id) in cases {
        let profile = scan_in("", &[(file, text)]);
        assert!(
            profile.get(id).is_some()
                && profile.get("flask").is_none()
                && profile.warnings.is_empty(),
            "{text}"
        );
    }
    check_version(
        &[("Gemfile", "gem 'rails',\n  '~> 7.1'\n")],
        "rails",
        Some("~> 7.1"),
    );
    check_version(
        &[("pubspec.yaml", "environment: {sdk: 3.10}\n")],
        "dart",
        Some("3.10"),
    );
}

#[test]
fn block_comments_here_documents_and_constraints_are_not_evidence() {
    check(
        &[(
            "Dockerfile",
            "FROM alpine\nRUN python - <<E\nfrom mysql import connector\nE\n",
        )],
        "docker",
    );
    check(&[("Gemfile", "\n=begin\ngem 'rails'\n=end\n")], "ruby");
    check(
        &[
            ("go.mod", ""),
            ("requirements/constraints.txt", "django<5\n"),
        ],
        "go",
    );
}

#[test]
fn an_include_that_is_not_in_the_repository_is_reported_without_being_quoted() {
    let profile = scan_in(
        "",
        &[(
            "requirements.txt",
            "flask\n-r https://user:SECRET@host.invalid/r.txt\n",
        )],
    );
    assert_eq!(
        (profile.warnings[0].path.as_str(), profile.warnings[0].line),
        ("requirements.txt", Some(2))
    );
    assert!(profile.get("flask").is_some() && !format!("{profile:?}").contains("SECRET"));
}

#[test]
fn an_unread_manifest_leaves_its_ecosystem_in_doubt() {
    let profile = scan_in("", &[("go.mod", ""), ("package.json", "{ oops")]);
    assert!(profile.traces.contains_key("react") && !profile.traces.contains_key("django"));
}

#[test]
fn a_workspace_takes_in_a_member_of_any_name_but_not_one_that_it_excludes() {
    let member = (
        "apps/vendor/package.json",
        r#"{"dependencies": {"vue": "3"}}"#,
    );
    check(
        &[("package.json", r#"{"workspaces": ["apps/*"]}"#), member],
        "vue",
    );
    check(
        &[
            (
                "package.json",
                r#"{"workspaces": ["apps/*", "!**/vendor"]}"#,
            ),
            member,
        ],
        "",
    );
}

#[test]
fn inside_a_package_its_own_version_is_the_one_to_meet() {
    let files = [
        ("old/package.json", r#"{"dependencies": {"react": "18"}}"#),
        ("new/package.json", r#"{"dependencies": {"react": "19"}}"#),
    ];
    let ranges = |focus| {
        scan_in(focus, &files)
            .get("react")
            .unwrap()
            .ranges()
            .iter()
            .map(|(range, _)| range.clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(
        (ranges("old"), ranges("").len()),
        (vec!["18".to_owned()], 2)
    );
}

#[test]
fn a_manifest_alone_does_not_make_a_language_of_a_sizeable_project() {
    let sources: Vec<String> = (0..20).map(|number| format!("app/{number}.kt")).collect();
    let files: Vec<(&str, &str)> = sources
        .iter()
        .map(|path| (path.as_str(), ""))
        .chain([("Gemfile", "")])
        .collect();
    check(&files, "kotlin");
}
