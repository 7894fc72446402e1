//! What counts as a dependency in each format, and what does not.

use super::{check, check_version, scan_in};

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
    let compiled = "flask==3.0 \\\n    --hash=sha256:0\n    # via -r requirements.in\n\
                    numpy==2.0\n    # via\n    #   scipy\nredis==5  # via rq\n";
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
            "# django\nsetup(name='redis', install_requires=[\n 'flask>=2',\n], \
             extras_require={'celery': []})",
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
    let root = "[workspace]\nmembers = ['a']\n[workspace.dependencies]\n\
                db = { package = 'sqlx', version = '0.8', features = ['postgres'] }\n\
                redis = '1'\naxum = { path = 'own' }\n";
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
    let catalog = "[libraries]\npg = 'org.postgresql:postgresql:42'\n\
                   unused = 'org.xerial:sqlite-jdbc:3'\n[bundles]\nstores = ['pg']\n";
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
    let pom = "<project><properties><boot>3.4.1</boot></properties>\
        <dependencyManagement><dependencies>
        <dependency><groupId>org.springframework.boot</groupId>\
          <artifactId>spring-boot-dependencies</artifactId>
          <version>${boot}</version><scope>import</scope></dependency>
        <dependency><groupId>org.postgresql</groupId>\
          <artifactId>postgresql</artifactId><version>42</version></dependency>
        </dependencies></dependencyManagement></project>";
    check_version(&[("pom.xml", pom)], "spring-boot", Some("3.4.1"));
    assert!(scan_in("", &[("pom.xml", pom)]).get("postgresql").is_none());
}

#[test]
fn a_central_nuget_version_counts_where_a_project_refers_to_it() {
    let central = r#"<Project><ItemGroup>
        <PackageVersion Include="xunit" Version="2.9.0" />
        <PackageVersion Include="Npgsql" Version="8" />
    </ItemGroup></Project>"#;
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

/// Checks that `file` claims `id`, draws no warning, and does not claim Flask, which is the decoy.
#[track_caller]
fn check_declares(file: &str, text: &str, id: &str) {
    let profile = scan_in("", &[(file, text)]);
    assert!(profile.get(id).is_some(), "{text}");
    assert!(profile.get("flask").is_none(), "{text}");
    assert!(profile.warnings.is_empty(), "{text}");
}

#[test]
fn declarations_are_read_in_their_usual_variants() {
    check_declares(
        "setup.py",
        "base = ['django']\nsetup(install_requires=base + other('flask.txt'))",
        "django",
    );
    check_declares(
        "setup.py",
        "REQS: list[str] = ['django']\nsetup(**{'install_requires': REQS})",
        "django",
    );
    check_declares(
        "setup.py",
        "setup(install_requires=\"\"\"\ndjango\n\"\"\".split())",
        "django",
    );
    check_declares(
        "setup.cfg",
        "[options]\ninstall_requires:\n  django\n",
        "django",
    );
    check_declares(
        "requirements.txt",
        "# uv export\ndjango==5\n    # via shop\n",
        "django",
    );
    check_declares(
        "requirements.txt",
        "django  # via our own mirror\n",
        "django",
    );
    check_declares(
        "env.yml",
        "channels: [a]\ndependencies: [a::django=5]\n",
        "django",
    );
    check_declares(
        "package.json",
        r#"{"dependencies": {"vue": "npm:^3.4.0"}}"#,
        "vue",
    );
    check_declares(
        "Cargo.toml",
        "[dependencies]\ndb = { package = 'sqlx' }\n[features]\npg = ['db?/postgres']",
        "postgresql",
    );
    check_declares(
        "build.gradle",
        "implementation group: 'org.postgresql',\n  name: 'postgresql'",
        "postgresql",
    );
    check_declares(
        "build.sbt",
        "\"org.postgresql\" %\n \"postgresql\" % \"42\"",
        "postgresql",
    );
    check_declares(
        "pom.xml",
        "<!DOCTYPE project><project><name>&oslash;</name><dependency>\
         <groupId>org.postgresql</groupId><artifactId>postgresql</artifactId>\
         </dependency></project>",
        "postgresql",
    );
    check_declares("Dockerfile", "FROM \\\n  postgres:16\n", "postgresql");
    check_declares("mix.exs", "[{:postgrex, @version}]", "postgresql");
    check_declares(
        "k8s/block.yaml",
        "apiVersion: v1\nkind: Service\n",
        "kubernetes",
    );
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
