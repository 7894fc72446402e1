//! Bazel, Meson and Paket, what builds share between their files, and builds that are not read.

use super::{check_cited, check_some, check_version, scan_in};

#[test]
fn bazel_names_packages_of_several_ecosystems() {
    let module = r#"
bazel_dep(name = "googletest", version = "1.15.2", dev_dependency = True)
bazel_dep(name = "boost.asio", version = "1.87.0")
maven.install(
    artifacts = ["io.ktor:ktor-server-core:3.0.3"],  # "redis.clients:jedis:5.0.0"
    excluded_artifacts = ["org.mongodb:mongodb-driver-sync"],
    lock_file = "//:maven_install.json",
)
maven.artifact(group = "org.xerial", artifact = "sqlite-jdbc", version = "3.47.1.0")
crate.spec(package = "sqlx", features = ["postgres"], version = "0.8")
"#;
    let files = [("MODULE.bazel", module)];
    check_some(
        &files,
        "googletest boost ktor sqlite sqlx postgresql",
        "redis mongodb maven",
    );
    check_cited(&files, "ktor", "MODULE.bazel:5");
    let list = "ARTIFACTS = [maven.artifact('org.postgresql', 'postgresql', '42.7.4')]";
    check_some(&[("tools/maven_deps.bzl", list)], "postgresql", "");
    let workspace = "http_archive(name = 'com_github_grpc_grpc', urls = [])";
    check_some(&[("WORKSPACE", workspace)], "grpc", "");
}

#[test]
fn meson_names_libraries_as_pkg_config_does() {
    let build = "ui = dependency(\n  'gtk+-3.0',\n  version: '>= 3.24',\n)\n\
                 # dependency('hiredis')\ndb = cc.find_library('pq')\n\
                 own = declare_dependency('sqlite3')\n";
    check_some(&[("meson.build", build)], "gtk postgresql", "redis sqlite");
}

#[test]
fn a_paket_package_counts_where_a_project_refers_to_it() {
    let files = [
        (
            "paket.dependencies",
            "nuget Dapper ~> 2.1 redirects: force\nnuget MongoDB.Driver\n",
        ),
        (
            "app/paket.references",
            "// Npgsql\ndapper copy_local: true\nFile:A.fs\ngroup Test\n  xunit\n",
        ),
    ];
    check_some(&files, "dapper xunit", "mongodb postgresql");
    check_cited(&files, "dapper", "app/paket.references:2");
}

fn pom(name: &str, parent: &str, body: &str) -> String {
    format!(
        "<project><parent><artifactId>{parent}</artifactId></parent>\
         <artifactId>{name}</artifactId>{body}</project>"
    )
}

#[test]
fn a_maven_module_inherits_properties_and_may_override_them() {
    let top = pom(
        "top",
        "outside",
        "<properties><db>mysql</db><db.group>org.${db}</db.group><boot>3.4.1</boot></properties>",
    );
    let middle = pom(
        "middle",
        "top",
        "<properties><db>postgresql</db></properties>",
    );
    let dependencies = "<dependency><groupId>${db.group}</groupId><artifactId>${db}</artifactId></dependency>\
        <dependency><groupId>org.springframework.boot</groupId>\
        <artifactId>spring-boot-dependencies</artifactId><version>${boot}</version></dependency>";
    let app = pom("app", "middle", dependencies);
    let files = [
        ("build/parent/pom.xml", top.as_str()),
        ("pom.xml", &middle),
        ("app/pom.xml", &app),
    ];
    check_some(&files, "postgresql", "mysql");
    check_version(&files, "spring-boot", Some("3.4.1"));
}

#[test]
fn circles_of_parents_and_of_properties_end() {
    let body = "<properties><x>${x}${x}</x></properties>\
                <dependency><groupId>${x}</groupId><artifactId>${y}</artifactId></dependency>";
    let files = [
        ("a/pom.xml", &*pom("a", "b", body)),
        ("b/pom.xml", &*pom("b", "a", body)),
    ];
    check_some(&files, "maven", "");
}

#[test]
fn a_gradle_constant_counts_where_a_script_uses_it() {
    let constants = r#"
object Libs {
    private const val boot = "3.4.1"
    const val web =
        "org.springframework.boot:spring-boot-dependencies:$boot"
    object Pg { const val driver: String = "org.postgresql:postgresql" }
    object Mongo { const val driver = "org.mongodb:mongodb-driver-sync:5.2.1" }
}"#;
    let script = "dependencies {\n  api(com.acme.Libs.web)\n  api(\"${Libs.Pg.driver}:42.7.4\")\n}";
    let files = [
        ("buildSrc/src/main/kotlin/Libs.kt", constants),
        ("app/build.gradle.kts", script),
    ];
    check_some(&files, "spring-boot postgresql", "mongodb");
    check_version(&files, "spring-boot", Some("3.4.1"));
    check_cited(&files, "postgresql", "app/build.gradle.kts:3");
}

#[test]
fn an_entry_of_a_groovy_map_counts_where_a_script_uses_it() {
    let maps = "ext {\n  deps = [\n    pg: 'org.postgresql:postgresql:42.7.4',\n\
                'lite': 'org.xerial:sqlite-jdbc:3.47.1.0',\n\
                mongo: 'org.mongodb:mongodb-driver-sync:5.2.1'\n  ]\n\
                checks = [unit: 'junit:junit:4.13.2']\n}\n";
    let script = "dependencies {\n  api rootProject.ext.deps.pg\n  api deps['lite']\n\
                  checks.each { testImplementation it.value }\n}";
    let files = [("config/deps.gradle", maps), ("app/build.gradle", script)];
    check_some(&files, "postgresql sqlite junit", "mongodb");
}

#[test]
fn constants_are_read_in_java_and_in_maps_that_are_filled_later() {
    let java = "class Libs {\n  static final String PG = \"org.postgresql:postgresql:\" + V;\n\
                static final String LITE = \"org.xerial:sqlite-jdbc\";\n}";
    let script = "def db = [:]\ndb.mongo = 'org.mongodb:mongodb-driver-sync:5'\n\
                  db.redis = 'redis.clients:jedis:5'\ndependencies { api Libs.PG; api db.redis }";
    let files = [
        ("buildSrc/src/main/java/Libs.java", java),
        ("build.gradle", script),
    ];
    check_some(&files, "postgresql redis", "sqlite mongodb");
}

#[test]
fn other_java_in_the_build_logic_is_not_read() {
    let code = "class Links { void add() { link(\"org.postgresql:postgresql\"); } }";
    check_some(
        &[("build.gradle", ""), ("buildSrc/Links.java", code)],
        "",
        "postgresql",
    );
}

#[test]
fn a_crate_inherits_the_workspaces_rust_version() {
    let files = [
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['a', 'b']\npackage.rust-version = '1.80'\n",
        ),
        ("a/Cargo.toml", "[package]\nrust-version.workspace = true\n"),
        ("b/Cargo.toml", "[package]\nrust-version = '1.70'\n"),
    ];
    let profile = scan_in("a", &files);
    let inherited = (">=1.80".to_owned(), "a/Cargo.toml".to_owned());
    assert_eq!(profile.get("rust").unwrap().ranges(), [inherited]);
}

#[test]
fn a_variant_of_a_containerfile_is_read() {
    check_some(
        &[("Containerfile.dev", "FROM postgres:17\n")],
        "postgresql",
        "",
    );
    check_some(
        &[("Containerfile.md", "FROM postgres:17\n")],
        "",
        "postgresql",
    );
}

#[test]
fn a_build_that_is_not_read_leaves_its_ecosystem_in_doubt() {
    let ant = [("build.xml", "<project/>"), ("src/A.java", "")];
    let traces = scan_in("", &ant).traces;
    assert!(traces["hibernate"].reason.contains("build.xml"));
    assert!(!traces.contains_key("django"));

    let maven = "<project><dependency><artifactId>a</artifactId></dependency></project>";
    let both = scan_in("", &[ant[0], ant[1], ("pom.xml", maven)]);
    assert!(!both.traces.contains_key("hibernate"));
    let go = scan_in("", &[("Makefile", ""), ("main.go", "")]);
    assert!(!go.traces.contains_key("qt"));
}

#[test]
fn build_scripts_are_not_source() {
    let files = [
        ("A.uproject", ""),
        ("Source/a.cpp", ""),
        ("Source/A.Build.cs", ""),
        ("Source/A.Target.cs", ""),
    ];
    check_some(&files, "cpp unreal-engine", "csharp");
}
