//! A file that cannot be read is reported, and the failure is forgotten once its cause has passed.

use crate::sandbox::{Sandbox, each};

#[test]
fn another_tools_config_that_cannot_be_read_is_a_warning() {
    for file in ["steward.config.json", ".context-pilot.toml"] {
        let sandbox = Sandbox::new();
        std::fs::create_dir(sandbox.path(file)).unwrap();
        let warnings = &sandbox.json("scan")["warnings"];
        assert_eq!(each(warnings, "code"), ["unreadable"]);
        assert!(each(warnings, "path")[0].ends_with(file));
    }
}

#[cfg(unix)]
#[test]
fn a_pack_that_links_to_nothing_is_a_warning() {
    let sandbox = Sandbox::new();
    let pack = "~/.config/kitroute/wiki/raw/external-catalogs/kit.ndjson";
    let found = sandbox.link(pack, "~/unmounted").json("search tea");
    let paths = each(&found["warnings"], "path");
    assert!(
        paths.iter().any(|path| path.ends_with("kit.ndjson")),
        "{paths:?}"
    );
}

/// strace makes a call fail and leaves the file's stamp as it is, which a change of mode would not.
#[cfg(target_os = "linux")]
mod passing {
    use std::path::Path;
    use std::process::Command;

    use crate::growth::let_files_settle;
    use crate::sandbox::{Run, Sandbox, files, run, skill_text};

    /// Runs `args` while each `call` on `file` fails. None where strace is missing or may not trace.
    fn with_fault(sandbox: &Sandbox, file: &Path, call: &str, args: &[&str]) -> Option<Run> {
        let probe = Command::new("strace")
            .args(["-qq", "-etrace=none", "true"])
            .status();
        if !probe.is_ok_and(|status| status.success()) {
            eprintln!("skipped: strace cannot be run here");
            return None;
        }
        let kitroute = sandbox.command(args);
        let mut strace = Command::new("strace");
        strace
            .args(["-f", "-qq", "-o", "/dev/null", "-P"])
            .arg(file)
            .arg(format!("-einject={call}:error=EIO"))
            .arg(kitroute.get_program())
            .args(args)
            .current_dir(&sandbox.repo)
            .env_clear()
            .envs(
                kitroute
                    .get_envs()
                    .filter_map(|(name, value)| Some((name, value?))),
            );
        Some(run(&mut strace))
    }

    /// On a cold cache, `args` warn of `file` while it fails, and then answer as if it never had.
    #[track_caller]
    fn check(sandbox: &Sandbox, file: &Path, args: &[&str]) {
        let_files_settle();
        let sound = run(&mut sandbox.command(args));
        for call in ["openat", "read"] {
            std::fs::remove_dir_all(sandbox.path("~/.cache")).unwrap();
            let Some(faulty) = with_fault(sandbox, file, call, args) else {
                return;
            };
            let said = faulty.out + &faulty.err;
            assert!(said.contains("Input/output error"), "{call}: {said}");
            assert_eq!(
                run(&mut sandbox.command(args)).json(),
                sound.json(),
                "{call}"
            );
        }
    }

    #[test]
    fn a_skill_its_mark_and_a_page_come_back() {
        let sandbox = Sandbox::new();
        let mark = "~/.claude/skills/tea/agents/openai.yaml";
        sandbox
            .skill("tea", "Brews tea.")
            .page("skills/tea", "always_load: true")
            .write(mark, "policy:\n  allow_implicit_invocation: false\n");
        let page = ".kitroute/wiki/entities/skills/tea.md";
        for file in ["~/.claude/skills/tea/SKILL.md", mark, page] {
            check(
                &sandbox,
                &sandbox.path(file),
                &["scan", "--recommend", "--json"],
            );
        }
    }

    #[test]
    fn imported_helpers_come_back() {
        let sandbox = Sandbox::new();
        sandbox
            .write("~/kit/oolong/SKILL.md", skill_text("oolong", "Brews tea."))
            .json("wiki import ~/kit");
        let packs = files(&sandbox.path("~/.config/kitroute/wiki/raw/external-catalogs"));
        let is_pack = |path: &&std::path::PathBuf| path.extension().unwrap() == "ndjson";
        let pack = packs.iter().map(|(path, _)| path).find(is_pack).unwrap();
        check(&sandbox, pack, &["search", "oolong", "--json"]);
    }

    #[test]
    fn shared_ratings_come_back() {
        let sandbox = Sandbox::new();
        sandbox
            .write(
                ".claude/skills/tea/SKILL.md",
                skill_text("tea", "Brews tea."),
            )
            .config("feedback.share = true")
            .json("rate tea 5");
        let (log, _) = files(&sandbox.path(".kitroute/events")).pop().unwrap();
        check(&sandbox, &log, &["scores", "--json"]);
    }

    #[test]
    fn a_skill_that_failed_while_it_was_indexed_is_found_by_its_text_later() {
        let sandbox = Sandbox::new();
        let file = "~/.claude/skills/tea/SKILL.md";
        sandbox.write(
            file,
            skill_text("tea", "Brews tea.") + "Warm the samovar.\n",
        );
        let_files_settle();
        // This caches its card, so that only the indexing reads the file.
        sandbox.json("list");
        with_fault(&sandbox, &sandbox.path(file), "openat", &["search", "tea"]);
        assert_eq!(sandbox.json("search samovar")["results"][0]["name"], "tea");
    }
}
