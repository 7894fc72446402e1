//! Kills a program together with all that it has started.
//!
//! git leaves its transport running when it is killed. It cannot lead a
//! [process group](super::process_group) of its own, since ssh could then no longer ask for a
//! passphrase at the terminal. So its descendants are looked up when it has to be stopped.

use std::io;
use std::process::Child;

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Kills `child` and its descendants, and waits for `child`.
pub fn kill(child: &mut Child) -> io::Result<()> {
    // They are listed first, because a process whose parent has died is given another.
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    child.kill()?;
    for process in descendants(&system, Pid::from_u32(child.id())) {
        // This fails only for a process that has ended already.
        process.kill();
    }
    child.wait()?;
    Ok(())
}

/// Each parent comes before its children.
fn descendants(system: &System, root: Pid) -> Vec<&Process> {
    let Some(root) = system.process(root) else {
        return Vec::new();
    };
    let mut others: Vec<&Process> = system.processes().values().collect();
    let mut found = Vec::new();
    let mut parents = vec![root];
    while let Some(parent) = parents.pop() {
        for child in others.extract_if(.., |other| is_child_of(other, parent)) {
            found.push(child);
            parents.push(child);
        }
    }
    found
}

/// Windows keeps the id of a parent that has died, and may give that id to a later process.
fn is_child_of(process: &Process, parent: &Process) -> bool {
    process.parent() == Some(parent.pid()) && process.start_time() >= parent.start_time()
}
