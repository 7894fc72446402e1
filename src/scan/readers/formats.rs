//! Which reader a file gets, going by its path alone.

use super::containers::{compose, dockerfile, helm};
use super::cpp::{cmake, conan, vcpkg};
use super::jvm::{clojure, gradle, gradle_catalog, maven, sbt};
use super::python::{ini, pipenv, pixi, pyproject, requirements, setup_py};
use super::{
    apple, cargo, ci, dart, documents, dotenv, dotnet, elixir, field_lists, foundry, go, imports,
    javascript, julia, php, ruby, terraform, unity,
};
use crate::scan::facts::Facts;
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
}

/// The reader of a file that another file includes. Only Python's manifests include other files,
/// and those are lists of requirements.
pub const INCLUDED: Reader = config(requirements::read, "pypi");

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
    let reader = match (name, extension) {
        ("package.json", _) => package(javascript::read_package_json, "npm"),
        ("deno.json" | "deno.jsonc", _) => package(javascript::read_deno, "npm"),
        ("import_map.json", _) => config(javascript::read_deno, "npm"),
        ("pnpm-workspace.yaml" | ".yarnrc.yml", _) => config(javascript::read_workspace, NO_SPACE),
        ("lerna.json", _) => config(javascript::read_lerna, NO_SPACE),
        (".nvmrc" | ".node-version", _) => config(javascript::read_node_version, NO_SPACE),

        ("pyproject.toml", _) => package(pyproject::read, "pypi"),
        ("setup.py", _) => package(setup_py::read, "pypi"),
        ("setup.cfg", _) => config(ini::read_setup_cfg, "pypi"),
        ("tox.ini", _) => config(ini::read_tox, NO_SPACE),
        ("Pipfile", _) => package(pipenv::read, "pypi"),
        ("pixi.toml", _) => package(pixi::read, "pypi"),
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
        (_, "toml") if name.ends_with(".versions.toml") => config(gradle_catalog::read, "maven"),

        (_, "csproj" | "fsproj" | "vbproj") => package(dotnet::read, "nuget"),
        (_, "props" | "targets") if name.starts_with("Directory.") => config(dotnet::read, "nuget"),
        ("packages.config", _) => config(dotnet::read, "nuget"),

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
        ("conanfile.txt", _) => config(conan::read_list, "cpp"),
        ("conanfile.py", _) => config(conan::read_recipe, "cpp"),
        ("vcpkg.json", _) => config(vcpkg::read, "cpp"),
        ("foundry.toml", _) => package(foundry::read, NO_SPACE),
        ("manifest.json", _) if file_name(folder) == "Packages" => config(unity::read, "unity"),

        (_, "tf" | "tofu") => config(terraform::read, "terraform"),
        ("Chart.yaml", _) => config(helm::read, "helm"),
        _ if is_yaml && compose::is_file_name(name) => config(compose::read, "image"),
        _ if dockerfile::is_file_name(name) => config(dockerfile::read, "image"),
        (".env", _) | (_, "env") => config(dotenv::read, NO_SPACE),
        _ if name.starts_with(".env.") => config(dotenv::read, NO_SPACE),

        _ if is_yaml && folder.ends_with(".github/workflows") => config(ci::read_github, "action"),
        (".gitlab-ci.yml", _) => config(ci::read_gitlab, NO_SPACE),
        (".pre-commit-config.yaml" | ".pre-commit-config.yml", _) => {
            config(ci::read_pre_commit, "hook")
        }

        _ if is_yaml && !has_word(name, &["lock"]) => document(documents::read_yaml),
        (_, "json") if documents::is_promising_json_name(name) => document(documents::read_json),

        (_, "py") => source(imports::read_python, "python"),
        (_, "swift") => source(imports::read_swift, "swift"),
        (_, "c" | "cc" | "cpp" | "cxx" | "ino" | "m" | "mm") => source(imports::read_c, "c"),
        (_, "sol") => source(imports::read_solidity, "solidity"),
        _ => return None,
    };
    Some(reader)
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

const fn package(read: ReadFn, space: &'static str) -> Reader {
    Reader {
        read,
        purpose: Purpose::Package,
        space,
    }
}

const fn config(read: ReadFn, space: &'static str) -> Reader {
    Reader {
        read,
        purpose: Purpose::Config,
        space,
    }
}

const fn document(read: ReadFn) -> Reader {
    Reader {
        read,
        purpose: Purpose::Document,
        space: NO_SPACE,
    }
}

const fn source(read: ReadFn, language: &'static str) -> Reader {
    Reader {
        read,
        purpose: Purpose::Source,
        space: language,
    }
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
