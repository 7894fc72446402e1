//! Which files a source file imports.
//!
//! A wrong guess only keeps a file fresh a few turns longer, so patterns do in place of parsers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::{Captures, Regex, RegexBuilder};

/// The stems of the files that stand for their folder.
const PACKAGE_FILES: [&str; 3] = ["__init__", "index", "mod"];

/// Only so many statements are read, so that a generated file takes little time and memory.
const MAX_STATEMENTS: usize = 2000;

/// The last parts of a Rust path may be items, as in `disk::Stamp::of`, and not modules.
const MAX_RUST_ITEM_PARTS: usize = 2;

#[derive(Clone, Copy, PartialEq)]
enum Language {
    Python,
    JavaScript,
    Go,
    Rust,
}

impl Language {
    fn of(file: &Path) -> Option<Self> {
        match file.extension()?.to_str()? {
            "py" | "pyi" => Some(Self::Python),
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" | "vue" | "svelte" => {
                Some(Self::JavaScript)
            }
            "go" => Some(Self::Go),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }

    /// Matches an import. The first group is the module, and any second one lists its members.
    fn pattern(self) -> Option<&'static Regex> {
        type Pattern = LazyLock<Option<Regex>>;
        static PYTHON: Pattern =
            LazyLock::new(|| compile(r"^\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*\)|.+)"));
        static JAVASCRIPT: Pattern = LazyLock::new(|| {
            compile(r#"(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']([^"'\n]+)["']"#)
        });
        static GO: Pattern =
            LazyLock::new(|| compile(r#"^\s*(?:import\s+)?(?:[\w.]+\s+)?"([\w./-]+)"\s*$"#));
        static RUST: Pattern = LazyLock::new(|| {
            compile(r"^\s*(?:pub\S*\s+)?(?:use|mod)\s+([\w:]+)([^;{]*(?:\{[^;]*)?);")
        });
        match self {
            Self::Python => PYTHON.as_ref(),
            Self::JavaScript => JAVASCRIPT.as_ref(),
            Self::Go => GO.as_ref(),
            Self::Rust => RUST.as_ref(),
        }
    }

    /// The path of `module`, for a file in `folder` that imports it.
    fn module_path(self, folder: &Path, module: &str) -> PathBuf {
        match self {
            Self::Python => python_module_path(folder, module),
            Self::JavaScript if module.starts_with('.') => join_relative(folder, module),
            // A project's aliases for its own root start with one of these signs.
            Self::JavaScript => module.trim_start_matches(['@', '~', '#', '/']).into(),
            Self::Go => module.rsplit('/').take(1).collect(),
            Self::Rust => module
                .split("::")
                .filter(|part| !["crate", "super", "self", ""].contains(part))
                .collect(),
        }
    }
}

/// The patterns are fixed and each has a test, so there is no failure to report.
fn compile(pattern: &str) -> Option<Regex> {
    let mut builder = RegexBuilder::new(pattern);
    builder.unicode(false).multi_line(true).build().ok()
}

/// What `file` imports, mostly without extensions. An import that is relative to `file` is an
/// absolute path, and any other is the end of a path.
pub fn of(file: &Path, source: &str) -> BTreeSet<PathBuf> {
    let mut imports = BTreeSet::new();
    let Some(language) = Language::of(file) else {
        return imports;
    };
    let Some(pattern) = language.pattern() else {
        return imports;
    };
    let folder = file.parent().unwrap_or(file);
    let statements = pattern.captures_iter(source.as_bytes());
    for statement in statements.take(MAX_STATEMENTS) {
        let module = language.module_path(folder, &group(&statement, 1));
        for member in names(&group(&statement, 2)) {
            imports.insert(module.join(member.replace('.', "/")));
        }
        if language == Language::Rust {
            let parents = module.ancestors().skip(1).take(MAX_RUST_ITEM_PARTS);
            imports.extend(parents.map(Path::to_owned));
        }
        imports.insert(module);
    }
    imports.retain(|path| path.file_name().is_some());
    imports
}

/// The text of a group, which is empty if the group took no part in the match.
fn group<'a>(captures: &Captures<'a>, index: usize) -> Cow<'a, str> {
    match captures.get(index) {
        Some(group) => String::from_utf8_lossy(group.as_bytes()),
        None => Cow::Borrowed(""),
    }
}

/// The names in a list of members, such as `(a, b.c)` or `{a, b}`.
fn names(list: &str) -> impl Iterator<Item = &str> {
    list.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.')
        .filter(|name| !name.is_empty())
}

/// One leading dot means `folder`, and each further dot means its parent.
fn python_module_path(folder: &Path, module: &str) -> PathBuf {
    let name = module.trim_start_matches('.');
    let start = match module.len() - name.len() {
        0 => None,
        dots => folder.ancestors().nth(dots - 1),
    };
    start.unwrap_or(Path::new("")).join(name.replace('.', "/"))
}

/// Joins the paths and resolves `..`, without asking the disk.
fn join_relative(folder: &Path, relative: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for component in Path::new(relative).components() {
        match component {
            Component::ParentDir => path = path.parent().unwrap_or(Path::new("")).to_owned(),
            Component::Normal(name) => path.push(name),
            _ => {}
        }
    }
    path
}

/// Whether one of `imports`, as `of` returns them, means `file`.
pub fn includes(imports: &BTreeSet<PathBuf>, file: &Path) -> bool {
    let stem = file.with_extension("");
    let stands_for_folder = PACKAGE_FILES.iter().any(|name| stem.ends_with(name))
        || Language::of(file) == Some(Language::Go);
    // TypeScript imports `a.ts` as `a.js`.
    let as_javascript = file.with_extension("js");

    let mut spellings = vec![file, &as_javascript, &stem];
    if stands_for_folder && let Some(folder) = file.parent() {
        spellings.push(folder);
    }
    spellings
        .iter()
        .any(|spelling| imports.iter().any(|import| spelling.ends_with(import)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks that `file`, with this source, imports `imported` and does not import `other`.
    #[track_caller]
    fn check(file: &str, source: &str, imported: &str, other: &str) {
        let imports = of(Path::new(file), source);
        assert!(includes(&imports, Path::new(imported)));
        assert!(!includes(&imports, Path::new(other)));
    }

    #[test]
    fn a_relative_python_import_names_a_neighbour() {
        let source = "from .util import x\nimport os";
        check("/r/app/a.py", source, "/r/app/util.py", "/r/lib/util.py");
    }

    #[test]
    fn a_member_of_a_python_import_may_be_a_package() {
        let source = "from app import (\n  models,\n)";
        let package = "/r/app/models/__init__.py";
        check("/r/app/a.py", source, package, "/r/app/views.py");
    }

    #[test]
    fn typescript_is_imported_by_the_name_of_its_javascript() {
        let source = "import { x } from '../lib/b.js';";
        check("/r/src/a.ts", source, "/r/lib/b.ts", "/r/src/b.ts");
    }

    #[test]
    fn a_required_folder_means_its_index() {
        let source = "const c = require('./c')";
        check("/r/src/a.js", source, "/r/src/c/index.js", "/r/src/d.js");
    }

    #[test]
    fn a_go_import_means_every_file_of_the_folder() {
        let source = "import (\n\t\"x.invalid/r/store\"\n)";
        check("/r/main.go", source, "/r/store/db.go", "/r/web/db.go");
    }

    #[test]
    fn a_rust_path_may_end_in_an_item() {
        let source = "use crate::disk::Stamp;\nmod b;";
        check("/r/src/a.rs", source, "/r/src/disk.rs", "/r/src/text.rs");
    }

    #[test]
    fn a_rust_import_may_list_several_modules() {
        let source = "use crate::{disk, text};";
        check("/r/src/a.rs", source, "/r/src/text.rs", "/r/src/env.rs");
    }
}
