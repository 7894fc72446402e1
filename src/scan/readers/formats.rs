//! Which reader a file gets, going by its path alone.

use super::containers::{compose, dockerfile, helm};
use super::cpp::{cmake, conan, meson, vcpkg};
use super::jvm::{clojure, gradle, gradle_catalog, gradle_constants, maven, sbt};
use super::python::{conda, ini, pipenv, pixi, pyproject, requirements, script, setup_py};
use super::{
    ai, apple, bazel, cargo, ci, dart, documents, dotenv, dotnet, elixir, field_lists, foundry, go,
    import_map, imports, javascript, julia, notebook, paket, php, r, ruby, scripts, terraform,
    unity,
};
use crate::scan::facts::{Facts, MODEL, Usage};
use crate::scan::paths::{extension, file_name, parent};
use crate::support::tree::SyntaxError;

/// Adds the facts that it finds in a file's text.
type ReadFn = fn(&str, &mut Facts) -> Result<(), SyntaxError>;

#[derive(Clone, Copy)]
pub struct Reader {
    pub read: ReadFn,
    pub purpose: Purpose,
    /// The ecosystem, or for a source file the language, that the scan is blind to if the file
    /// cannot be read. Empty if there is none.
    pub space: &'static str,
    /// The revision of the readers that first read such a file. See [`Facts::revise`].
    pub revision: u8,
}

impl Reader {
    const fn since(mut self, revision: u8) -> Self {
        self.revision = revision;
        self
    }
}

/// What a file is to the scan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A manifest, whose folder is a package.
    Package,
    /// Any other file whose name gives its format.
    Config,
    /// YAML or JSON whose name does not say what it is. Only a sample of these is read.
    Document,
    /// Code, read for its imports. Only a sample of these is read.
    Source,
    /// Code that may name its own packages. Only a sample is read, of those that lie in no package
    /// of their ecosystem.
    Script,
    /// A notebook. Only a sample of these is read, without their outputs.
    Notebook,
}

/// The reader of a file that another file includes. Only Python's manifests include other files,
/// and those are lists of requirements.
pub fn for_included(usage: Usage) -> Reader {
    match usage {
        Usage::Product => config(requirements::read, "pypi"),
        Usage::Dev => config(requirements::read_dev, "pypi"),
    }
}

/// The [`Reader::space`] of a file whose loss hides no one ecosystem.
const NO_SPACE: &str = "";

/// The words that mark a list of requirements as one for development: `requirements-dev.txt`.
const DEV_WORDS: &[&str] = &["dev", "test", "tests", "doc", "docs", "lint", "ci"];

/// The reader for the file at `path`, if there is one. The first line that fits decides.
pub fn for_file(path: &str) -> Option<Reader> {
    let folder = parent(path);
    let name = file_name(path);
    let extension = extension(name).unwrap_or("");
    let is_yaml = matches!(extension, "yml" | "yaml");
    let chosen = match (name, extension) {
        ("package.json", _) => package(javascript::read_package_json, "npm"),
        ("deno.json" | "deno.jsonc", _) => package(javascript::read_deno, "npm"),
        ("import_map.json", _) => config(javascript::read_deno, "npm"),
        ("importmap.json" | "import-map.json", _) => config(import_map::read_json, "npm").since(1),
        ("importmap.rb", _) => config(import_map::read_rails, "npm").since(1),
        ("importmap.php", _) => config(import_map::read_symfony, "npm").since(1),
        ("pnpm-workspace.yaml" | ".yarnrc.yml", _) => config(javascript::read_workspace, NO_SPACE),
        ("lerna.json", _) => config(javascript::read_lerna, NO_SPACE),
        (".nvmrc" | ".node-version", _) => config(javascript::read_node_version, NO_SPACE),

        ("pyproject.toml", _) => package(pyproject::read, "pypi"),
        ("setup.py", _) => package(setup_py::read, "pypi"),
        ("setup.cfg", _) => config(ini::read_setup_cfg, "pypi"),
        ("tox.ini", _) => config(ini::read_tox, NO_SPACE),
        ("Pipfile", _) => package(pipenv::read, "pypi"),
        ("pixi.toml", _) => package(pixi::read, "pypi"),
        _ if is_yaml && conda::is_file_name(name) => {
            config(documents::read_environment, "pypi").since(1)
        }
        ("requirements.txt", _) => package(requirements::read, "pypi"),
        (_, "txt" | "in" | "pip") if is_requirements(folder, name) => for_requirements(name)?,

        ("Cargo.toml", _) => package(cargo::read, "cargo"),
        ("go.mod", _) => package(go::read, "go"),
        ("go.work", _) => config(go::read, NO_SPACE),

        ("pom.xml", _) => package(maven::read, "maven"),
        ("build.sbt" | "build.sc" | "build.mill", _) => package(sbt::read, "maven"),
        (_, "sbt" | "scala") if file_name(folder) == "project" => config(sbt::read, "maven"),
        ("deps.edn" | "project.clj", _) => package(clojure::read, "maven"),
        ("build.gradle" | "build.gradle.kts", _) => package(gradle::read, "maven"),
        (_, "gradle" | "kts") if name.contains(".gradle") => config(gradle::read, "maven"),
        (_, "kt") if gradle::is_build_logic(folder) => config(gradle::read, "maven"),
        (_, "java" | "groovy")
            if gradle_constants::is_class_of_constants(name) && gradle::is_build_logic(folder) =>
        {
            config(gradle::read, "maven").since(1)
        }
        (_, "toml") if name.ends_with(".versions.toml") => config(gradle_catalog::read, "maven"),

        (_, "csproj" | "fsproj" | "vbproj") => package(dotnet::read, "nuget"),
        (_, "props" | "targets") if name.starts_with("Directory.") => config(dotnet::read, "nuget"),
        ("packages.config", _) => config(dotnet::read, "nuget"),
        ("paket.dependencies", _) => config(paket::read_dependencies, "nuget").since(1),
        (_, "references") if name.ends_with("paket.references") => {
            config(paket::read_references, "nuget").since(1)
        }

        ("Gemfile" | "gems.rb", _) | (_, "gemspec") => package(ruby::read, "gem"),
        ("composer.json", _) => package(php::read, "composer"),
        ("mix.exs", _) => package(elixir::read, "hex"),
        ("pubspec.yaml", _) => package(dart::read, "pub"),
        ("DESCRIPTION", _) => package(field_lists::read_r_description, "cran"),
        ("Project.toml", _) => package(julia::read, "julia"),
        (_, "cabal") => package(field_lists::read_cabal, "hackage"),

        ("Package.swift", _) => package(apple::read_swift_package, "swift"),
        ("Podfile", _) => config(apple::read_podfile, "swift"),
        ("project.pbxproj", _) => config(apple::read_xcode_project, "swift"),

        ("CMakeLists.txt", _) | (_, "cmake") => config(cmake::read, "cpp"),
        ("meson.build", _) => config(meson::read, "cpp").since(1),
        ("WORKSPACE", _) | (_, "bazel" | "bzl" | "bzlmod") if bazel::is_file_name(name) => {
            config(bazel::read, "maven").since(1)
        }
        ("conanfile.txt", _) => config(conan::read_list, "cpp"),
        ("conanfile.py", _) => config(conan::read_recipe, "cpp"),
        ("vcpkg.json", _) => config(vcpkg::read, "cpp"),
        ("foundry.toml", _) => package(foundry::read, NO_SPACE),
        ("manifest.json", _) if file_name(folder) == "Packages" => config(unity::read, "unity"),

        (_, "tf" | "tofu") => config(terraform::read, "terraform"),
        ("Chart.yaml", _) => config(helm::read, "helm"),
        _ if is_yaml && compose::is_file_name(name) => config(compose::read, "image"),
        _ if dockerfile::is_file_name(name) => config(dockerfile::read, "image"),
        _ if dockerfile::is_variant_name(name) => config(dockerfile::read, "image").since(1),
        (".env.example" | ".env.sample" | ".env.template", _) => {
            config(dotenv::read_example, NO_SPACE)
        }
        (".env", _) | (_, "env") => config(dotenv::read, NO_SPACE),
        _ if name.starts_with(".env.") => config(dotenv::read, NO_SPACE),

        _ if is_yaml && folder.ends_with(".github/workflows") => config(ci::read_github, "action"),
        (".gitlab-ci.yml", _) => config(ci::read_gitlab, NO_SPACE),
        (".pre-commit-config.yaml" | ".pre-commit-config.yml", _) => {
            config(ci::read_pre_commit, "hook")
        }

        // A broken list of servers gets its warning from the reader of the host's config.
        (".mcp.json" | "mcp.json", _) => reader(ai::read_servers, Purpose::Document, "mcp"),
        _ if is_yaml && !has_word(name, &["lock"]) => document(documents::read_yaml),
        (_, "json") if documents::is_promising_json_name(name) => document(documents::read_json),
        (_, "json" | "toml" | "properties") if ai::is_settings_name(name) => {
            reader(ai::read_models, Purpose::Document, MODEL)
        }

        (_, "ipynb") => reader(notebook::read, Purpose::Notebook, "pypi"),
        (_, "Rmd" | "rmd" | "qmd") => script(notebook::read_chunks, "cran"),
        (_, "R" | "r") => script(r::read, "cran"),
        (_, "jl") => script(julia::read_script, "julia"),
        (_, "cs" | "csx" | "fsx") => script(scripts::read_dotnet, "nuget"),
        (_, "java" | "kts" | "scala" | "sc" | "groovy") => script(scripts::read_jvm, "maven"),
        (_, "ts") => script(scripts::read_typescript, "npm"),
        ("index.html", _) => script(import_map::read_page, "npm"),
        (_, "rb") => script(scripts::read_ruby, "gem"),
        (_, "exs") => script(scripts::read_elixir, "hex"),

        (_, "py") => source(script::read, "python"),
        (_, "swift") => source(imports::read_swift, "swift"),
        (_, "c" | "cc" | "cpp" | "cxx" | "ino" | "m" | "mm") => source(imports::read_c, "c"),
        (_, "sol") => source(imports::read_solidity, "solidity"),
        _ => return None,
    };
    Some(chosen)
}

/// `dev-requirements.txt` or `requirements/base.txt`.
fn is_requirements(folder: &str, name: &str) -> bool {
    name.contains("requirements") || file_name(folder) == "requirements"
}

/// None for a list of constraints, which limits versions without requiring anything.
fn for_requirements(name: &str) -> Option<Reader> {
    if has_word(name, &["constraints"]) {
        None
    } else if has_word(name, DEV_WORDS) {
        Some(config(requirements::read_dev, "pypi"))
    } else {
        Some(config(requirements::read, "pypi"))
    }
}

/// Whether one of `words` is a whole part of a file's name, as `lock` is of `pnpm-lock.yaml`.
fn has_word(name: &str, words: &[&str]) -> bool {
    name.split(['-', '_', '.'])
        .any(|part| words.contains(&part))
}

const fn reader(read: ReadFn, purpose: Purpose, space: &'static str) -> Reader {
    Reader {
        read,
        purpose,
        space,
        revision: 0,
    }
}

const fn package(read: ReadFn, space: &'static str) -> Reader {
    reader(read, Purpose::Package, space)
}

const fn config(read: ReadFn, space: &'static str) -> Reader {
    reader(read, Purpose::Config, space)
}

const fn document(read: ReadFn) -> Reader {
    reader(read, Purpose::Document, NO_SPACE)
}

const fn source(read: ReadFn, language: &'static str) -> Reader {
    reader(read, Purpose::Source, language)
}

const fn script(read: ReadFn, ecosystem: &'static str) -> Reader {
    reader(read, Purpose::Script, ecosystem)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_decides_the_purpose_and_the_ecosystem() {
        let cases = [
            ("web/package.json", Some((Purpose::Package, "npm"))),
            ("requirements/base.txt", Some((Purpose::Config, "pypi"))),
            ("requirements/constraints.txt", None),
            ("buildSrc/src/Plugin.kt", Some((Purpose::Config, "maven"))),
            ("app/src/Main.kt", None),
            ("api.Dockerfile", Some((Purpose::Config, "image"))),
            ("Dockerfile.dockerignore", None),
            ("deploy/service.yaml", Some((Purpose::Document, NO_SPACE))),
            ("pnpm-lock.yaml", None),
            ("src/main.py", Some((Purpose::Source, "python"))),
        ];
        for (path, expected) in cases {
            let reader = for_file(path).map(|reader| (reader.purpose, reader.space));
            assert_eq!(reader, expected, "{path}");
        }
    }
}
