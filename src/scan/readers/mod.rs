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
mod terraform;
mod xml;

use super::facts::Facts;
use super::{extension, file_name, parent};
use crate::tree::SyntaxError;

type Outcome = Result<(), SyntaxError>;

#[derive(Clone, Copy)]
pub struct Reader {
    pub read: fn(&str, &mut Facts) -> Outcome,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// A manifest, whose folder is a package.
    Package,
    Config,
    /// YAML or JSON whose name does not say what it is. Sampled.
    Document,
    /// Code in this language, read for its imports. Sampled.
    Source(&'static str),
}

pub fn for_file(path: &str) -> Option<Reader> {
    use Purpose::{Config, Document, Package, Source};
    let (folder, name) = (parent(path), file_name(path));
    let extension = extension(name).unwrap_or("");
    let is_yaml = matches!(extension, "yml" | "yaml");
    let (read, purpose): (fn(&str, &mut Facts) -> Outcome, Purpose) = match (name, extension) {
        ("package.json", _) if file_name(folder) != ".github" => (javascript::package, Package),
        ("deno.json" | "deno.jsonc", _) => (javascript::deno, Package),
        ("import_map.json", _) => (javascript::deno, Config),
        ("pnpm-workspace.yaml" | ".yarnrc.yml", _) => (javascript::workspace, Config),
        ("lerna.json", _) => (javascript::lerna, Config),
        (".nvmrc" | ".node-version", _) => (javascript::node_version, Config),

        ("pyproject.toml", _) => (python::pyproject, Package),
        ("setup.py", _) => (python::setup_script, Package),
        ("setup.cfg", _) => (python::setup_config, Config),
        ("tox.ini", _) => (python::tox, Config),
        ("Pipfile", _) => (python::pipfile, Package),
        ("pixi.toml", _) => (python::pixi, Package),
        ("requirements.txt", _) => (python::requirements, Package),
        (_, "txt" | "in" | "pip") if name.contains("requirements") || file_name(folder) == "requirements" => {
            let is_for_development = ["dev", "test", "doc", "lint"].iter().any(|word| name.contains(word));
            (if is_for_development { python::dev_requirements } else { python::requirements }, Config)
        }
        _ if is_yaml && (name.starts_with("environment") || name.starts_with("conda")) => (python::conda, Document),

        ("Cargo.toml", _) => (cargo::manifest, Package),
        ("go.mod", _) => (go::module, Package),
        ("go.work", _) => (go::module, Config),

        ("pom.xml", _) => (jvm::maven, Package),
        ("build.sbt", _) => (jvm::sbt, Package),
        ("build.sc" | "build.mill", _) => (jvm::sbt, Package),
        (_, "sbt" | "scala") if file_name(folder) == "project" => (jvm::sbt, Config),
        ("deps.edn" | "project.clj", _) => (jvm::clojure, Package),
        ("build.gradle" | "build.gradle.kts", _) => (gradle::script, Package),
        (_, "gradle") => (gradle::script, Config),
        (_, "kts") if name.ends_with(".gradle.kts") => (gradle::script, Config),
        (_, "kt") if folder.split('/').any(|part| matches!(part, "buildSrc" | "build-logic")) => {
            (gradle::script, Config)
        }
        (_, "toml") if name.ends_with(".versions.toml") => (gradle::catalog, Config),

        (_, "csproj" | "fsproj" | "vbproj") => (dotnet::project, Package),
        ("Directory.Packages.props" | "Directory.Build.props" | "Directory.Build.targets" | "packages.config", _) => {
            (dotnet::project, Config)
        }

        ("Gemfile" | "gems.rb", _) | (_, "gemspec") => (scripting::gems, Package),
        ("composer.json", _) => (scripting::composer, Package),
        ("mix.exs", _) => (scripting::mix, Package),
        ("pubspec.yaml", _) => (scripting::pubspec, Package),
        ("DESCRIPTION", _) => (scripting::r_description, Package),
        ("Project.toml", _) => (scripting::julia, Package),
        (_, "cabal") => (scripting::cabal, Package),

        ("Package.swift", _) => (apple::package, Package),
        ("Podfile", _) => (apple::pods, Config),
        ("project.pbxproj", _) => (apple::xcode, Config),

        ("CMakeLists.txt", _) | (_, "cmake") => (native::cmake, Config),
        ("conanfile.txt", _) => (native::conan_list, Config),
        ("conanfile.py", _) => (native::conan_recipe, Config),
        ("vcpkg.json", _) => (native::vcpkg, Config),
        ("foundry.toml", _) => (native::foundry, Package),
        ("manifest.json", _) if file_name(folder) == "Packages" => (native::unity, Config),

        (_, "tf" | "tofu") => (terraform::module, Config),
        ("Chart.yaml", _) => (containers::chart, Config),
        _ if is_yaml && containers::is_compose_name(name) => (containers::compose, Config),
        _ if containers::is_dockerfile_name(name) => (containers::dockerfile, Config),
        _ if name == ".env" || name.starts_with(".env.") || extension == "env" => (containers::dotenv, Config),

        _ if is_yaml && folder.ends_with(".github/workflows") => (ci::workflow, Config),
        (".gitlab-ci.yml", _) => (ci::gitlab, Config),
        (".pre-commit-config.yaml" | ".pre-commit-config.yml", _) => (ci::pre_commit, Config),

        _ if is_yaml && !name.contains("lock") => (documents::yaml, Document),
        (_, "json") if documents::is_suggestive(name) => (documents::json, Document),

        (_, "py") => (imports::python, Source("python")),
        (_, "swift") => (imports::swift, Source("swift")),
        (_, "c" | "cc" | "cpp" | "cxx" | "ino" | "m" | "mm") => (imports::c, Source("c")),
        (_, "sol") => (imports::solidity, Source("solidity")),
        _ => return None,
    };
    Some(Reader { read, purpose })
}
