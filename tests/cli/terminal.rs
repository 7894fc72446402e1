//! The questions that are asked in a terminal, answered through a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, Winsize};
use serde_json::json;

use crate::apply::{LOCAL, settings, user};
use crate::client::Client;
use crate::sandbox::Sandbox;

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const LEFT: &str = "\x1b[D";
const RIGHT: &str = "\x1b[C";
const ESCAPE: &str = "\x1b";

/// A run of the program in a terminal of 80 columns and 24 lines.
pub struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Terminal {
    pub fn start(sandbox: &Sandbox, args: &[&str]) -> Self {
        let keyboard = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        rustix::io::fcntl_setfd(&keyboard, rustix::io::FdFlags::CLOEXEC).unwrap();
        pty::grantpt(&keyboard).unwrap();
        pty::unlockpt(&keyboard).unwrap();
        let name = pty::ptsname(&keyboard, Vec::new()).unwrap();
        let mut options = File::options();
        let device = options
            .read(true)
            .write(true)
            .open(name.to_str().unwrap())
            .unwrap();
        let size = Winsize {
            ws_row: 24,
            ws_col: 80,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        termios::tcsetwinsize(&device, size).unwrap();
        let child = sandbox
            .command(args)
            .env("TERM", "xterm")
            .env("NO_COLOR", "1")
            .stdin(device.try_clone().unwrap())
            .stdout(device.try_clone().unwrap())
            .stderr(device)
            .spawn()
            .unwrap();

        let keyboard = File::from(keyboard);
        let mut output = keyboard.try_clone().unwrap();
        let (sender, screen) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = output.read(&mut buffer) {
                if sender.send(buffer[..length].to_vec()).is_err() {
                    break;
                }
            }
        });
        Self {
            child,
            keyboard,
            screen,
            unread: Vec::new(),
        }
    }

    /// Waits until `text` is shown, and gives all that was shown since the last wait.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> String {
        while !String::from_utf8_lossy(&self.unread).contains(text) {
            let Ok(bytes) = self.screen.recv_timeout(PATIENCE) else {
                panic!("no `{text}` in: {}", String::from_utf8_lossy(&self.unread));
            };
            self.unread.extend(bytes);
        }
        String::from_utf8_lossy(&std::mem::take(&mut self.unread)).into_owned()
    }

    /// Types a line, once `question` is shown.
    #[track_caller]
    pub fn answer(&mut self, question: &str, line: &str) -> String {
        let shown = self.expect(question);
        writeln!(self.keyboard, "{line}").unwrap();
        shown
    }

    /// Types `keys`.
    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // After a failure the program may still be waiting for an answer.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Runs `apply`, opens the checklist, and gives its first page.
fn open_checklist(sandbox: &Sandbox) -> (Terminal, String) {
    let mut terminal = Terminal::start(sandbox, &["apply"]);
    terminal.answer("[s]elect:", "s");
    let page = terminal.expect("esc quits");
    (terminal, page)
}

fn accept(mut terminal: Terminal, keys: &str) {
    terminal.press(&format!("{keys}\r"));
    terminal.answer("[s]elect:", "y");
    terminal.expect("Done.");
}

#[test]
fn a_plan_is_carried_out_only_after_a_yes() {
    let sandbox = user("~/.claude");
    for (command, question) in [("apply", "[s]elect:"), ("init", "[y/N]")] {
        let mut terminal = Terminal::start(&sandbox, &[command]);
        terminal.answer(question, "");
        terminal.expect("Nothing was changed.");
        assert!(!sandbox.path(LOCAL).exists());
    }
    let mut terminal = Terminal::start(&sandbox, &["apply"]);
    assert!(
        terminal
            .answer("[s]elect:", "y")
            .contains("django-patterns")
    );
    terminal.expect("Done.");
    assert!(sandbox.path(LOCAL).exists());
}

#[test]
fn the_checklist_shows_one_page_and_can_be_quit() {
    let sandbox = crate::listing::crowded();
    let (mut terminal, page) = open_checklist(&sandbox);
    assert!(
        page.contains("[x] skill/chore-10") && page.lines().count() < 24,
        "{page}"
    );
    terminal.press(ESCAPE);
    terminal.expect("Nothing was changed.");
    assert!(!sandbox.path(LOCAL).exists());
}

#[test]
fn what_is_unticked_stays_as_it_is_and_is_still_served_until_it_is_ticked_again() {
    let sandbox = user("~/.claude");
    accept(open_checklist(&sandbox).0, "patterns ");
    assert!(settings(&sandbox, LOCAL)["skillOverrides"].is_null());
    assert_eq!(
        settings(&sandbox, LOCAL)["permissions"]["deny"],
        json!(["Agent(django-reviewer)"])
    );
    assert_eq!(sandbox.json("apply --yes")["changes"], json!([]));
    let opened = Client::stdio(&sandbox).call("activate_skill", json!({"name": "django-patterns"}));
    assert!(opened.to_string().contains("Steps for django-patterns"));

    sandbox.json("apply --yes --pick django-patterns");
    assert_eq!(
        settings(&sandbox, LOCAL)["skillOverrides"]["django-patterns"],
        "name-only"
    );
}

#[test]
fn one_key_ticks_none_and_one_ticks_all() {
    let with_own_skill = || {
        let sandbox = user("~/.claude");
        let text = crate::sandbox::skill_text("rails-views", "Writes Rails views.");
        sandbox.write(".claude/skills/rails-views/SKILL.md", text);
        sandbox
    };
    let sandbox = with_own_skill();
    accept(open_checklist(&sandbox).0, LEFT);
    assert!(!sandbox.path(LOCAL).exists());

    let sandbox = with_own_skill();
    accept(open_checklist(&sandbox).0, RIGHT);
    assert_eq!(
        settings(&sandbox, LOCAL)["skillOverrides"],
        json!({"django-patterns": "name-only", "rails-views": "name-only"})
    );
}
