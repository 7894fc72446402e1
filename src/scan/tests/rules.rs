//! Each kind of rule, and the shipped rules' patterns.

use super::{CONFIG, scan_in};
use crate::scan::EvidenceKind;
use crate::scan::facts::{ENV, KEY};
use crate::scan::matcher::Matcher;
use crate::technology::ecosystems::import_space;
use crate::technology::{Rule, Technologies};

#[track_caller]
fn check_best_evidence(files: &[(&str, &str)], id: &str, kind: EvidenceKind, line: Option<u32>) {
    let profile = scan_in("", files);
    let evidence = &profile.get(id).unwrap().evidence[0];
    assert_eq!((evidence.kind, evidence.line), (kind, line), "{id}");
}

#[test]
fn each_kind_of_rule_fires() {
    use EvidenceKind::*;
    check_best_evidence(&[("alembic.ini", "")], "alembic", File, None);
    check_best_evidence(&[("a.lua", ""), ("b.lua", "")], "lua", Extension, None);
    check_best_evidence(
        &[("bin/tool", "#!/usr/bin/env -S python3.12 -u\n")],
        "python",
        Shebang,
        None,
    );
    check_best_evidence(
        &[("requirements.txt", "\nflask\n")],
        "flask",
        Dependency,
        Some(2),
    );
    check_best_evidence(
        &[("pyproject.toml", "\n[tool.ruff]\n")],
        "ruff",
        ConfigKey,
        Some(2),
    );
    check_best_evidence(
        &[("schema.prisma", "// \"mysql\"\nprovider = \"postgresql\"\n")],
        "postgresql",
        ConfigKey,
        Some(2),
    );
    check_best_evidence(
        &[("app.py", "import os\nimport numpy as np\n")],
        "numpy",
        Import,
        Some(2),
    );
    check_best_evidence(
        &[("requirements.txt", "flask\n")],
        "python",
        Implied,
        Some(1),
    );
}

#[track_caller]
fn check_weak(file: (&str, &str), id: &str, kind: EvidenceKind) {
    let profile = scan_in("", &[file]);
    assert!(profile.get(id).is_none() && profile.traces.contains_key(id));
    let lowered = scan_in("", &[file, (CONFIG, "[scan]\nconfidence_floor = 0.3")]);
    assert_eq!(lowered.get(id).unwrap().evidence[0].kind, kind);
}

#[test]
fn weak_evidence_is_a_trace_until_the_floor_is_lowered() {
    check_weak((".env", "STRIPE_KEY=x\n"), "stripe", EvidenceKind::EnvKey);
    check_weak(("requirements.txt", ""), "python", EvidenceKind::Hint);
}

/// How the config keys that the readers report begin.
const KEYS_READ: [&str; 8] = [
    "mcp.json:",
    "package.json:",
    "pubspec.yaml:",
    "pyproject.toml:tool.",
    "setup.cfg:",
    "tox.ini:",
    "msbuild:",
    "yaml:",
];

#[track_caller]
fn check_names(matcher: &Matcher<'_>, rule: &Rule, space: &str, names: &[String]) {
    for name in names {
        let rules = matcher.names.rules_listing(space, &name.replace('*', "x"));
        assert!(rules.iter().any(|other| other.id == rule.id), "{name}");
    }
}

#[test]
fn every_shipped_pattern_matches_what_it_describes() {
    let technologies = Technologies::shipped();
    let matcher = Matcher::new(&technologies);
    for rule in technologies.all() {
        let mut rules = technologies.all().iter();
        let is_subject = rules.any(|member| member.stands_for.contains(&rule.id));
        assert!(
            is_subject || !rule.proofs().is_empty(),
            "nothing can prove {}",
            rule.id
        );
        let marker_files = rule.markers.iter().map(|marker| &marker.file);
        for pattern in rule.files.iter().chain(&rule.hints).chain(marker_files) {
            let path = pattern.replace('*', "x");
            let mut matching = matcher.file_patterns.matching(&path);
            assert!(matching.any(|other| other.rule.id == rule.id), "{pattern}");
        }
        for (ecosystem, names) in &rule.packages {
            check_names(&matcher, rule, ecosystem, names);
        }
        for (language, names) in &rule.imports {
            check_names(&matcher, rule, &import_space(language), names);
        }
        check_names(&matcher, rule, KEY, &rule.keys);
        check_names(&matcher, rule, ENV, &rule.env);
        for key in &rule.keys {
            let is_read = KEYS_READ.iter().any(|start| key.starts_with(start));
            assert!(is_read, "no reader gives the keys of {}", rule.id);
        }
    }
}
