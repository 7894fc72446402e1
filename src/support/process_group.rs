//! A program and all that it starts, which end together.
//!
//! A launcher such as `npx` leaves its children running when it is killed. So the program leads a
//! process group of its own, and the group is ended. On Windows only the program itself is.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

/// How long a program has to end by itself, and then again after it was asked to. A container's
/// launcher needs this time to stop its container.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);

/// Dropping it ends the group.
pub struct ProcessGroup {
    pub leader: Child,
}

impl ProcessGroup {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let leader = platform::spawn(command)?;
        Ok(Self { leader })
    }

    /// Waits a moment for the program to end. None if it is still running then.
    pub fn wait_briefly(&mut self) -> Option<ExitStatus> {
        let started = Instant::now();
        while started.elapsed() < GRACE {
            if let Ok(Some(status)) = self.leader.try_wait() {
                return Some(status);
            }
            thread::sleep(POLL);
        }
        None
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.wait_briefly();
        platform::end(self);
        // These fail only for a program that has ended already.
        let _ = self.leader.kill();
        let _ = self.leader.wait();
    }
}

#[cfg(unix)]
mod platform {
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command};
    use std::sync::{Mutex, MutexGuard, PoisonError};
    use std::thread;

    use nix::sys::signal::{Signal, killpg};
    use nix::unistd::Pid;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
    use signal_hook::iterator::Signals;

    use super::ProcessGroup;

    /// A group of its own does not get the terminal's Ctrl-C, so kitroute ends these as it dies.
    static RUNNING: Mutex<Running> = Mutex::new(Running {
        groups: Vec::new(),
        is_watched: false,
    });

    struct Running {
        groups: Vec<Pid>,
        is_watched: bool,
    }

    fn running() -> MutexGuard<'static, Running> {
        RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        let mut running = running();
        if !running.is_watched {
            let signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
            thread::Builder::new().spawn(move || end_all_on(signals))?;
            running.is_watched = true;
        }
        let leader = command.process_group(0).spawn()?;
        running.groups.push(group_of(&leader));
        Ok(leader)
    }

    pub fn end(processes: &mut ProcessGroup) {
        let group = group_of(&processes.leader);
        send(group, Signal::SIGTERM);
        processes.wait_briefly();
        send(group, Signal::SIGKILL);
        running().groups.retain(|other| *other != group);
    }

    fn end_all_on(mut signals: Signals) {
        for signal in signals.forever() {
            // The lock is held to the end, so that no other group starts meanwhile.
            let running = running();
            for &group in &running.groups {
                send(group, Signal::SIGKILL);
            }
            // This fails only for a signal that it does not know.
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    }

    fn send(group: Pid, signal: Signal) {
        // This fails if no process of the group is left, which is the aim.
        let _ = killpg(group, signal);
    }

    fn group_of(leader: &Child) -> Pid {
        Pid::from_raw(leader.id().cast_signed())
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io;
    use std::process::{Child, Command};

    use super::ProcessGroup;

    pub fn spawn(command: &mut Command) -> io::Result<Child> {
        command.spawn()
    }

    /// There is no group to end.
    pub fn end(_: &mut ProcessGroup) {}
}
