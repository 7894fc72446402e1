//! A scratch HOME and repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub home: PathBuf,
    pub repo: PathBuf,
}

pub struct Run {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // kitroute resolves links, as that of macOS's temporary folder, and drops Windows's prefix.
        let base = folder.path().canonicalize().unwrap();
        let base = Path::new(base.to_str().unwrap().trim_start_matches(r"\\?\"));
        let sandbox = Self {
            _folder: folder,
            home: base.join("home"),
            repo: base.join("shop"),
        };
        fs::create_dir_all(&sandbox.home).unwrap();
        fs::create_dir_all(sandbox.repo.join(".git")).unwrap();
        sandbox
    }

    /// With a copy of `fixtures/demo` as the repository.
    pub fn demo() -> Self {
        let sandbox = Self::new();
        copy(&project().join("fixtures/demo"), &sandbox.repo);
        sandbox
    }

    /// A path in the repository, or with `~/` in the home folder.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or_else(|| self.repo.join(path), |rest| self.home.join(rest))
    }

    /// The key under which Claude Code keeps its state for the repository.
    pub fn claude_key(&self) -> String {
        self.repo.to_str().unwrap().replace('\\', "/")
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
        self
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    #[cfg(unix)]
    pub fn link(&self, path: &str, target: &str) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(self.path(target), self.path(path)).unwrap();
        self
    }

    /// A skill in the user's Claude Code folder.
    pub fn skill(&self, name: &str, description: &str) -> &Self {
        self.write(
            &format!("~/.claude/skills/{name}/SKILL.md"),
            skill_text(name, description),
        )
    }

    /// A page in the repository's wiki, for an id such as `skills/name`.
    pub fn page(&self, id: &str, keys: &str) -> &Self {
        self.write(
            &format!(".kitroute/wiki/entities/{id}.md"),
            format!("---\n{keys}\n---\n"),
        )
    }

    /// A page in the user's wiki.
    pub fn own_page(&self, id: &str, keys: &str) -> &Self {
        self.write(
            &format!("~/.config/kitroute/wiki/entities/{id}.md"),
            format!("---\n{keys}\n---\n"),
        )
    }

    pub fn config(&self, text: &str) -> &Self {
        self.write(".kitroute/config.toml", text)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kitroute"));
        command
            .args(args)
            .current_dir(&self.repo)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", env!("PATH"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("KITROUTE_TEST_CLOCK", "1798189200");
        // Without it, Windows gives a program no sockets.
        if let Some(folder) = std::env::var_os("SystemRoot") {
            command.env("SystemRoot", folder);
        }
        command
    }

    /// `line` is split at spaces.
    pub fn run(&self, line: &str) -> Run {
        run(&mut self.command(&line.split(' ').collect::<Vec<_>>()))
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).json()
    }

    #[track_caller]
    pub fn manifest(&self) -> Value {
        self.json("scan --recommend")
    }

    /// The verdict on one helper, and its reason.
    #[track_caller]
    pub fn verdict(&self, id: &str) -> (String, String) {
        let report = &self.json(&format!("why {id}"))["helpers"][0];
        (
            report["verdict"].as_str().unwrap().to_owned(),
            report["reason"].as_str().unwrap().to_owned(),
        )
    }
}

pub fn skill_text(name: &str, description: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\nSteps for {name}.\n")
}

pub fn run(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run {
        code: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.err);
        serde_json::from_str(&self.out).unwrap()
    }

    /// Asserts exit 2, nothing on stdout, and each of `parts` in the message.
    #[track_caller]
    pub fn refused(&self, parts: &[&str]) {
        assert_eq!((self.code, self.out.as_str()), (2, ""), "{}", self.err);
        parts
            .iter()
            .for_each(|part| assert!(self.err.contains(part), "no `{part}` in: {}", self.err));
    }
}

/// One field of each item of a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap())
        .collect()
}

/// Copies a fixture, in which `dot-x` stands for `.x`.
pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let target = to.join(
            name.strip_prefix("dot-")
                .map_or(name.clone(), |rest| format!(".{rest}")),
        );
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            fs::copy(entry.path(), target).unwrap();
        }
    }
}

/// Every file below `folder`, with its bytes.
pub fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder)
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            found.extend(files(&path))
        } else {
            found.push((path.clone(), fs::read(path).unwrap_or_default()))
        }
    }
    found.sort();
    found
}
