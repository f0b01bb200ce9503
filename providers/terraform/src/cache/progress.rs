//! What a user is told during a long wait.

use std::cell::Cell;
use std::time::{Duration, Instant};

pub trait Progress {
    /// Something that may take a while begins.
    fn step(&self, text: String);

    /// A download has come this far.
    fn received(&self, bytes: u64, total: Option<u64>);
}

/// Progress as a line now and then, for a log.
pub struct Lines<F> {
    write: F,
    last: Cell<Instant>,
}

impl<F: Fn(String)> Lines<F> {
    const PAUSE: Duration = Duration::from_secs(10);

    pub fn new(write: F) -> Self {
        Self { write, last: Cell::new(Instant::now()) }
    }
}

impl<F: Fn(String)> Progress for Lines<F> {
    fn step(&self, text: String) {
        self.last.set(Instant::now());
        (self.write)(text);
    }

    fn received(&self, bytes: u64, total: Option<u64>) {
        if self.last.get().elapsed() >= Self::PAUSE {
            self.step(format!("downloaded {}", amount(bytes, total)));
        }
    }
}

pub fn amount(bytes: u64, total: Option<u64>) -> String {
    let megabytes = |bytes: u64| bytes as f64 / 1e6;
    match total {
        Some(total) => format!("{:.1} of {:.1} MB", megabytes(bytes), megabytes(total)),
        None => format!("{:.1} MB", megabytes(bytes)),
    }
}
