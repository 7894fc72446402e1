//! Sources to fetch from: git repositories in the sandbox, and a web server on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use sha2::{Digest, Sha256};

use crate::sandbox::{Sandbox, files, run};

#[track_caller]
pub fn git(sandbox: &Sandbox, folder: &Path, args: &[&str]) -> String {
    let mut command = Command::new("git");
    command
        .env_clear()
        .env("HOME", &sandbox.home)
        .env("PATH", env!("PATH"))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .current_dir(folder);
    let done = run(command
        .args([
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@host.invalid",
            "-c",
            "init.defaultBranch=main",
        ])
        .args(args));
    assert_eq!(done.code, 0, "git {args:?}: {}{}", done.out, done.err);
    done.out.trim().to_owned()
}

/// `acme/<name>` on GitHub, which git's `insteadOf` finds in the sandbox.
pub struct Publisher<'a> {
    sandbox: &'a Sandbox,
    pub folder: PathBuf,
}

impl<'a> Publisher<'a> {
    pub fn new(sandbox: &'a Sandbox, name: &str) -> Self {
        let folder = sandbox.path(&format!("~/forge/acme/{name}"));
        std::fs::create_dir_all(&folder).unwrap();
        sandbox.write(
            "~/.gitconfig",
            format!(
                "[url \"file://{}/\"]\ninsteadOf = https://github.com/\n",
                sandbox.path("~/forge").display()
            ),
        );
        git(sandbox, &folder, &["init", "-q"]);
        Self { sandbox, folder }
    }

    /// Gives the commit's id.
    pub fn commit(&self, files: &[(&str, &str)]) -> String {
        for (name, contents) in files {
            self.sandbox
                .write(self.folder.join(name).to_str().unwrap(), contents);
        }
        self.git(&["add", "-A"]);
        self.git(&["commit", "-qm", "Change"]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn git(&self, args: &[&str]) -> String {
        git(self.sandbox, &self.folder, args)
    }
}

/// `answer` turns a request's path into a status line with any headers, and a body. Gives the server's address.
pub fn web(answer: impl Fn(&str) -> (String, String) + Send + 'static) -> String {
    web_bytes(move |path| {
        let (status, body) = answer(path);
        (status, body.into_bytes())
    })
}

/// As [`web`], for bodies that are not text.
pub fn web_bytes(answer: impl Fn(&str) -> (String, Vec<u8>) + Send + 'static) -> String {
    web_with_bodies(move |path, _| answer(path))
}

/// As [`web_bytes`], with each request's body too.
pub fn web_with_bodies(
    answer: impl Fn(&str, &[u8]) -> (String, Vec<u8>) + Send + 'static,
) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head: Vec<String> = (&mut reader)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let length = head.iter().find_map(|line| {
                line.to_lowercase()
                    .strip_prefix("content-length: ")?
                    .parse()
                    .ok()
            });
            let mut request = vec![0; length.unwrap_or(0)];
            reader.read_exact(&mut request).unwrap();
            let (status, body) = answer(
                head.first()
                    .and_then(|line| line.split(' ').nth(1))
                    .unwrap_or(""),
                &request,
            );
            // The client hangs up on an answer that is too long.
            let _ = write!(
                stream,
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            )
            .and_then(|()| stream.write_all(&body));
        }
    });
    address
}

pub fn ok(body: impl ToString) -> (String, String) {
    ("200 OK".to_owned(), body.to_string())
}

/// Asserts that someone with nothing but the project's lock gets the same files of the skill.
#[track_caller]
pub fn assert_restored(first: &Sandbox, skill: &str) {
    let second = Sandbox::new();
    for file in [".kitroute/helpers.lock", "~/.gitconfig"] {
        if first.path(file).exists() {
            second.write(file, first.read(file));
        }
    }
    second.json("sync --yes");
    let contents = |sandbox: &Sandbox| -> Vec<Vec<u8>> {
        let folder = sandbox.path(&format!(".claude/skills/{skill}"));
        files(&folder).into_iter().map(|(_, bytes)| bytes).collect()
    };
    assert!(!contents(first).is_empty());
    assert_eq!(contents(&second), contents(first));
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    let digest = Sha256::digest(bytes);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}
