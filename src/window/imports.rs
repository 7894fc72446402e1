//! Which files a source file imports. A wrong guess only keeps a file a few turns longer, so patterns will do.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

/// The files that stand for their folder.
const PACKAGE_FILES: [&str; 3] = ["__init__", "index", "mod"];

static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
    let patterns = [
        (
            "py pyi",
            r"^\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*\)|.+)",
        ),
        (
            "js jsx mjs cjs ts tsx mts cts vue svelte",
            r#"(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']([^"'\n]+)["']()"#,
        ),
        (
            "go",
            r#"^\s*(?:import\s+)?(?:[\w.]+\s+)?"([\w./-]+)"\s*$()"#,
        ),
        (
            "rs",
            r"^\s*(?:pub\S*\s+)?(?:use|mod)\s+([\w:]+)([^;{]*(?:\{[^;]*)?);",
        ),
    ];
    let compile = |(extensions, pattern)| {
        Some((
            extensions,
            RegexBuilder::new(pattern)
                .unicode(false)
                .multi_line(true)
                .build()
                .ok()?,
        ))
    };
    patterns.into_iter().filter_map(compile).collect()
});

/// Absolute where the import is relative to `file`, and otherwise the end of a path.
pub fn of(file: &Path, source: &str) -> BTreeSet<PathBuf> {
    let (extension, folder) = (
        file.extension().unwrap_or_default().to_string_lossy(),
        file.parent().unwrap_or(file),
    );
    let patterns = PATTERNS
        .iter()
        .filter(|(extensions, _)| extensions.split(' ').any(|own| own == extension));
    let mut found = BTreeSet::new();
    for captures in patterns
        .flat_map(|(_, pattern)| pattern.captures_iter(source.as_bytes()))
        .take(2000)
    {
        let [module, members] = [1, 2].map(|group| {
            captures
                .get(group)
                .map(|part| String::from_utf8_lossy(part.as_bytes()))
                .unwrap_or_default()
        });
        let members = members
            .split(|c: char| !c.is_alphanumeric() && !"_.".contains(c))
            .filter(|word| !word.is_empty());
        let base: PathBuf = match &*extension {
            "py" | "pyi" => {
                let dots = module.len() - module.trim_start_matches('.').len();
                let start = dots
                    .checked_sub(1)
                    .and_then(|up| folder.ancestors().nth(up))
                    .unwrap_or(Path::new(""));
                start.join(module[dots..].replace('.', "/"))
            }
            "rs" => module
                .split("::")
                .filter(|part| !["crate", "super", "self", ""].contains(part))
                .collect(),
            "go" => module.rsplit('/').take(1).collect(),
            _ if module.starts_with('.') => climb(folder, &module),
            _ => module.trim_start_matches(['@', '~', '#', '/']).into(),
        };
        found.extend(members.map(|member| base.join(member.replace('.', "/"))));
        // In Rust the last parts of a path may be items of the module.
        found.extend(
            base.ancestors()
                .take(if extension == "rs" { 3 } else { 1 })
                .map(Path::to_owned),
        );
    }
    found.retain(|path| path.file_name().is_some());
    found
}

fn climb(folder: &Path, relative: &str) -> PathBuf {
    Path::new(relative)
        .components()
        .fold(folder.to_owned(), |path, part| match part {
            Component::ParentDir => path.parent().map(Path::to_owned).unwrap_or_default(),
            Component::Normal(name) => path.join(name),
            _ => path,
        })
}

pub fn includes(imports: &BTreeSet<PathBuf>, file: &Path) -> bool {
    let stem = file.with_extension("");
    let stands_for_folder = PACKAGE_FILES.iter().any(|name| stem.ends_with(name))
        || file.extension().is_some_and(|extension| extension == "go");
    // TypeScript imports `a.ts` as `a.js`.
    let names = [
        Some(file.to_owned()),
        Some(file.with_extension("js")),
        file.parent()
            .filter(|_| stands_for_folder)
            .map(Path::to_owned),
        Some(stem),
    ];
    names
        .iter()
        .flatten()
        .any(|name| imports.iter().any(|import| name.ends_with(import)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_names_its_neighbours() {
        let cases = [
            (
                "/r/app/a.py",
                "from .util import x\nimport os",
                "/r/app/util.py",
                "/r/lib/util.py",
            ),
            (
                "/r/app/a.py",
                "from app import (\n  models,\n)",
                "/r/app/models/__init__.py",
                "/r/app/views.py",
            ),
            (
                "/r/src/a.ts",
                "import { x } from '../lib/b.js';",
                "/r/lib/b.ts",
                "/r/src/b.ts",
            ),
            (
                "/r/src/a.js",
                "const c = require('./c')",
                "/r/src/c/index.js",
                "/r/src/d.js",
            ),
            (
                "/r/main.go",
                "import (\n\t\"x.invalid/r/store\"\n)",
                "/r/store/db.go",
                "/r/web/db.go",
            ),
            (
                "/r/src/a.rs",
                "use crate::support::disk::Stamp;\nmod b;",
                "/r/src/disk.rs",
                "/r/src/text.rs",
            ),
            (
                "/r/src/a.rs",
                "use crate::{disk, text};",
                "/r/src/text.rs",
                "/r/src/env.rs",
            ),
        ];
        for (file, source, imported, other) in cases {
            let imports = of(Path::new(file), source);
            assert_eq!(
                [imported, other].map(|path| includes(&imports, Path::new(path))),
                [true, false],
                "{source}"
            );
        }
    }
}
