//! Tells the user how far long work has come.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::support::cache::Progress;

const INTERVAL: Duration = Duration::from_secs(1);

/// Prints to stderr once a piece of work has taken a second, and then once a second.
pub fn progress() -> Progress {
    let last_report = Mutex::new(None::<Instant>);
    Arc::new(move |doing, done, total| {
        // If another thread is reporting, this one goes on with its work.
        let Ok(mut last_report) = last_report.try_lock() else {
            return;
        };
        let now = Instant::now();
        if done == 1 {
            *last_report = Some(now);
        } else if now - *last_report.get_or_insert(now) >= INTERVAL {
            *last_report = Some(now);
            let of_total = if total == 0 {
                String::new()
            } else {
                format!(" of {total}")
            };
            // Nobody is left to tell if the stream is closed.
            let _ = writeln!(io::stderr(), "{doing}: {done}{of_total}");
        }
    })
}
