//! Waits for a lock on a file. The system frees one when its holder ends, so none is ever stale.

use std::fs::{File, TryLockError};
use std::io;
use std::time::Duration;

use super::progress::Progress;

/// If another process has the lock, the user is told once `what_it_does`.
pub async fn acquire(file: &File, what_it_does: &str, progress: &dyn Progress) -> io::Result<()> {
    let mut has_told = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {}
        }
        if !has_told {
            progress.step(format!("waiting for another process that {what_it_does}"));
            has_told = true;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
