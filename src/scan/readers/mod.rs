//! One reader for each file format. A reader reports direct dependencies and names, never values.

mod apple;
mod cargo;
mod ci;
mod code;
mod containers;
mod documents;
mod dotnet;
mod go;
mod gradle;
mod imports;
mod javascript;
mod jvm;
mod native;
mod python;
mod scripting;
mod setuptools;
mod terraform;
mod xml;

use super::facts::Facts;
use super::{extension, file_name, parent};
use crate::support::tree::SyntaxError;

type Outcome = Result<(), SyntaxError>;

type Read = fn(&str, &mut Facts) -> Outcome;

#[derive(Clone, Copy)]
pub struct Reader {
    pub read: Read,
    pub purpose: Purpose,
    /// The ecosystem, or for a source file the language, that the scan is blind to if the file cannot be read.
    pub space: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A manifest, whose folder is a package.
    Package,
    Config,
    /// YAML or JSON whose name does not say what it is. Sampled.
    Document,
    /// Code, read for its imports. Sampled.
    Source,
}

/// Only Python's manifests include other files, and those are lists of requirements.
pub const INCLUDED: Reader = Reader {
    read: python::requirements,
    purpose: Purpose::Config,
    space: "pypi",
};

pub fn for_file(path: &str) -> Option<Reader> {
    use Purpose::{Config, Document, Package, Source};
    let (folder, name) = (parent(path), file_name(path));
    let extension = extension(name).unwrap_or("");
    let is_yaml = matches!(extension, "yml" | "yaml");
    let says = |words: &[&str]| {
        name.split(['-', '_', '.'])
            .any(|part| words.contains(&part))
    };
    let is_build_logic = || {
        folder
            .split('/')
            .any(|part| matches!(part, "buildSrc" | "build-logic"))
    };
    let (read, purpose, space): (Read, Purpose, &str) = match (name, extension) {
        ("package.json", _) => (javascript::package, Package, "npm"),
        ("deno.json" | "deno.jsonc", _) => (javascript::deno, Package, "npm"),
        ("import_map.json", _) => (javascript::deno, Config, "npm"),
        ("pnpm-workspace.yaml" | ".yarnrc.yml", _) => (javascript::workspace, Config, ""),
        ("lerna.json", _) => (javascript::lerna, Config, ""),
        (".nvmrc" | ".node-version", _) => (javascript::node_version, Config, ""),

        ("pyproject.toml", _) => (python::pyproject, Package, "pypi"),
        ("setup.py", _) => (setuptools::script, Package, "pypi"),
        ("setup.cfg", _) => (setuptools::config, Config, "pypi"),
        ("tox.ini", _) => (setuptools::tox, Config, ""),
        ("Pipfile", _) => (python::pipfile, Package, "pypi"),
        ("pixi.toml", _) => (python::pixi, Package, "pypi"),
        ("requirements.txt", _) => (python::requirements, Package, "pypi"),
        (_, "txt" | "in" | "pip")
            if name.contains("requirements") || file_name(folder) == "requirements" =>
        {
            match () {
                () if says(&["constraints"]) => return None,
                () if says(&["dev", "test", "tests", "doc", "docs", "lint", "ci"]) => {
                    (python::dev_requirements, Config, "pypi")
                }
                () => (python::requirements, Config, "pypi"),
            }
        }

        ("Cargo.toml", _) => (cargo::manifest, Package, "cargo"),
        ("go.mod", _) => (go::module, Package, "go"),
        ("go.work", _) => (go::module, Config, ""),

        ("pom.xml", _) => (jvm::maven, Package, "maven"),
        ("build.sbt" | "build.sc" | "build.mill", _) => (jvm::sbt, Package, "maven"),
        (_, "sbt" | "scala") if file_name(folder) == "project" => (jvm::sbt, Config, "maven"),
        ("deps.edn" | "project.clj", _) => (jvm::clojure, Package, "maven"),
        ("build.gradle" | "build.gradle.kts", _) => (gradle::script, Package, "maven"),
        (_, "gradle" | "kts") if name.contains(".gradle") => (gradle::script, Config, "maven"),
        (_, "kt") if is_build_logic() => (gradle::script, Config, "maven"),
        (_, "toml") if name.ends_with(".versions.toml") => (gradle::catalog, Config, "maven"),

        (_, "csproj" | "fsproj" | "vbproj") => (dotnet::project, Package, "nuget"),
        (_, "props" | "targets") if name.starts_with("Directory.") => {
            (dotnet::project, Config, "nuget")
        }
        ("packages.config", _) => (dotnet::project, Config, "nuget"),

        ("Gemfile" | "gems.rb", _) | (_, "gemspec") => (scripting::gems, Package, "gem"),
        ("composer.json", _) => (scripting::composer, Package, "composer"),
        ("mix.exs", _) => (scripting::mix, Package, "hex"),
        ("pubspec.yaml", _) => (scripting::pubspec, Package, "pub"),
        ("DESCRIPTION", _) => (scripting::r_description, Package, "cran"),
        ("Project.toml", _) => (scripting::julia, Package, "julia"),
        (_, "cabal") => (scripting::cabal, Package, "hackage"),

        ("Package.swift", _) => (apple::package, Package, "swift"),
        ("Podfile", _) => (apple::pods, Config, "swift"),
        ("project.pbxproj", _) => (apple::xcode, Config, "swift"),

        ("CMakeLists.txt", _) | (_, "cmake") => (native::cmake, Config, "cpp"),
        ("conanfile.txt", _) => (native::conan_list, Config, "cpp"),
        ("conanfile.py", _) => (native::conan_recipe, Config, "cpp"),
        ("vcpkg.json", _) => (native::vcpkg, Config, "cpp"),
        ("foundry.toml", _) => (native::foundry, Package, ""),
        ("manifest.json", _) if file_name(folder) == "Packages" => (native::unity, Config, "unity"),

        (_, "tf" | "tofu") => (terraform::module, Config, "terraform"),
        ("Chart.yaml", _) => (containers::chart, Config, "helm"),
        _ if is_yaml && containers::is_compose_name(name) => (containers::compose, Config, "image"),
        _ if containers::is_dockerfile_name(name) => (containers::dockerfile, Config, "image"),
        _ if name == ".env" || name.starts_with(".env.") || extension == "env" => {
            (containers::dotenv, Config, "")
        }

        _ if is_yaml && folder.ends_with(".github/workflows") => (ci::workflow, Config, "action"),
        (".gitlab-ci.yml", _) => (ci::gitlab, Config, ""),
        (".pre-commit-config.yaml" | ".pre-commit-config.yml", _) => {
            (ci::pre_commit, Config, "hook")
        }

        _ if is_yaml && !says(&["lock"]) => (documents::yaml, Document, ""),
        (_, "json") if documents::is_suggestive(name) => (documents::json, Document, ""),

        (_, "py") => (imports::python, Source, "python"),
        (_, "swift") => (imports::swift, Source, "swift"),
        (_, "c" | "cc" | "cpp" | "cxx" | "ino" | "m" | "mm") => (imports::c, Source, "c"),
        (_, "sol") => (imports::solidity, Source, "solidity"),
        _ => return None,
    };
    Some(Reader {
        read,
        purpose,
        space,
    })
}
