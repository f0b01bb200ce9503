//! What a command costs together with every process that it starts. It reads Linux's `/proc`.

use std::fmt;
use std::fs;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::measure::{Cost, under_time};

const INTERVAL: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TreeCost {
    /// Its memory is the highest sum of the processes' resident sizes.
    pub cost: Cost,
    pub processor: Duration,
}

/// Measures one run of the command, which must succeed.
pub fn once(command: &Command) -> TreeCost {
    let started = Instant::now();
    let mut timed = under_time(command, "%U %S");
    let child = timed.stderr(Stdio::piped()).spawn().expect("GNU time is installed");
    let (root, has_ended) = (child.id().to_string(), AtomicBool::new(false));
    let (output, time, kibibytes) = thread::scope(|scope| {
        let sampler = scope.spawn(|| {
            let mut peak = 0;
            while !has_ended.load(Ordering::Relaxed) {
                peak = peak.max(resident_below(&root));
                thread::sleep(INTERVAL);
            }
            peak
        });
        let (output, time) = (child.wait_with_output(), started.elapsed());
        has_ended.store(true, Ordering::Relaxed);
        (output.unwrap(), time, sampler.join().unwrap())
    });
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{:?}:\n{stderr}", command.get_program());
    let seconds = stderr.lines().last().unwrap().split(' ').map(|it| it.parse::<f64>().unwrap());
    TreeCost { cost: Cost { time, kibibytes }, processor: Duration::from_secs_f64(seconds.sum()) }
}

/// The resident size of all its descendants, in KiB. One in a session of its own is still a child.
fn resident_below(process: &str) -> u64 {
    let mut total = 0;
    for child in children(process) {
        // Until it runs its own program, a child shows its parent's memory.
        if read(&child, "cmdline") != read(process, "cmdline") {
            total += resident(&child) + resident_below(&child);
        }
    }
    total
}

/// Each thread lists those that it started.
fn children(process: &str) -> Vec<String> {
    let mut children = Vec::new();
    for thread in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
        let listed = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        children.extend(listed.split_whitespace().map(str::to_owned));
    }
    children
}

fn resident(process: &str) -> u64 {
    let status = read(process, "status");
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(0)
}

/// It is empty if the process has just ended.
fn read(process: &str, file: &str) -> String {
    fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default()
}

impl fmt::Display for TreeCost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {:.1} s CPU", self.cost, self.processor.as_secs_f64())
    }
}
