//! What a process prints. It must be read, or the process blocks once the pipe is full.
//!
//! A provider's log can hold secrets, so an error quotes none of it: only a Go panic, or what was
//! printed before the provider had been sent anything.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::sync::watch;

const MAX_LINE_BYTES: usize = 1 << 20;
const MAX_LOG_BYTES: usize = 32 << 20;
const MAX_QUOTED_LINES: usize = 24;

/// One stream of a process, which is read for as long as it is open.
pub(crate) struct Output {
    record: Arc<Mutex<Record>>,
    /// Its sender is dropped when the stream ends.
    reading: watch::Receiver<()>,
}

impl Output {
    pub fn read(stream: impl AsyncRead + Send + Unpin + 'static, keeps_log: bool) -> Self {
        let record = Arc::new(Mutex::new(Record { keeps_log, ..Record::default() }));
        let (sender, reading) = watch::channel(());
        let shared = record.clone();
        tokio::spawn(async move {
            let mut stream = BufReader::new(stream);
            while let Ok(Some(line)) = read_line(&mut stream).await {
                lock(&shared).add(line);
            }
            drop(sender);
        });
        Self { record, reading }
    }

    /// Waits until the stream has ended, as it does when the process exits, or until `limit`.
    pub async fn wait_for_end(&self, limit: Duration) {
        let _ = tokio::time::timeout(limit, self.reading.clone().changed()).await;
    }

    /// The Go panic that was printed, to go after a message. It is empty if there was none.
    pub fn quote_panic(&self) -> String {
        quote(lock(&self.record).panic())
    }

    /// The same, or else the last lines that are not from a logger. Only for a failed start.
    pub fn quote_last_words(&self) -> String {
        let record = lock(&self.record);
        match record.panic() {
            [] => quote(&record.last_plain_lines),
            panic => quote(panic),
        }
    }

    pub fn take_log(&self) -> Vec<String> {
        lock(&self.record).take_log()
    }
}

/// No holder of these locks leaves its data half changed, so a panic elsewhere does not spoil it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The next line. One that is too long is left out whole: cut short, it could end in half a secret,
/// which masking would miss.
pub(super) async fn read_line(
    stream: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let mut is_too_long = false;
    loop {
        line.clear();
        let length = stream.take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut line).await?;
        if length < MAX_LINE_BYTES || line.ends_with(b"\n") {
            break;
        }
        is_too_long = true;
    }
    if is_too_long {
        return Ok(Some(format!("(a line of more than {} MB)", MAX_LINE_BYTES >> 20)));
    }
    let text = String::from_utf8_lossy(&line);
    Ok((!text.is_empty()).then(|| text.trim_end_matches(['\r', '\n']).to_owned()))
}

fn quote<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    lines.into_iter().map(|line| format!("\n    {}", line.replace('\t', "    "))).collect()
}

#[derive(Default)]
struct Record {
    keeps_log: bool,
    log: VecDeque<String>,
    log_bytes: usize,
    dropped_lines: usize,
    /// The start of the latest panic, which is where its cause is.
    panic: Vec<String>,
    last_plain_lines: VecDeque<String>,
}

impl Record {
    fn add(&mut self, line: String) {
        if line.starts_with("panic: ") || line.starts_with("fatal error: ") {
            self.panic = vec![line.clone()];
        } else if (1..MAX_QUOTED_LINES).contains(&self.panic.len()) && is_stack_trace(&line) {
            self.panic.push(line.clone());
        }
        if !line.is_empty() && !is_from_logger(&line) {
            if self.last_plain_lines.len() == MAX_QUOTED_LINES {
                self.last_plain_lines.pop_front();
            }
            self.last_plain_lines.push_back(format!("{line:.300}"));
        }
        if self.keeps_log {
            self.keep(line);
        }
    }

    fn keep(&mut self, line: String) {
        let cost = |line: &String| size_of::<String>() + line.len();
        self.log_bytes += cost(&line);
        self.log.push_back(line);
        while self.log_bytes > MAX_LOG_BYTES
            && let Some(oldest) = self.log.pop_front()
        {
            self.log_bytes -= cost(&oldest);
            self.dropped_lines += 1;
        }
    }

    fn take_log(&mut self) -> Vec<String> {
        if self.dropped_lines > 0 {
            self.log.push_front(format!("(earlier lines left out: {})", self.dropped_lines));
        }
        (self.log_bytes, self.dropped_lines) = (0, 0);
        std::mem::take(&mut self.log).into()
    }

    /// With no stack after it, a line that starts like a panic is part of some log entry.
    fn panic(&self) -> &[String] {
        let has_stack = self.panic.iter().any(|line| line.starts_with("goroutine "));
        if has_stack { &self.panic } else { &[] }
    }
}

/// Go's loggers write JSON, or start with a date or a level.
fn is_from_logger(line: &str) -> bool {
    line.starts_with(|first: char| first == '{' || first == '[' || first.is_ascii_digit())
}

/// Other threads go on logging during a panic, so each line has to look like part of it.
fn is_stack_trace(line: &str) -> bool {
    let is_heading = ["goroutine ", "[signal ", "created by "].iter().any(|h| line.starts_with(h));
    let is_place = line.starts_with('\t') && line.contains(".go:");
    let is_function = line.rsplit_once('(').is_some_and(|(function, arguments)| {
        let is_address = |c: char| c.is_ascii_hexdigit() || "x{}?._, )".contains(c);
        !function.contains([' ', '"'])
            && arguments.ends_with(')')
            && arguments.chars().all(is_address)
    });
    is_heading || is_place || is_function
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn printed(text: String) -> Output {
        let output = Output::read(io::Cursor::new(text), true);
        output.wait_for_end(Duration::from_secs(60)).await;
        output
    }

    #[tokio::test]
    async fn a_panic_is_quoted_without_the_log_around_it() {
        let lines = [
            "password=secret",
            "panic: oh no",
            r#"{"@message":"secret"}"#,
            "goroutine 7 [running]:",
            "2026/01/01 [DEBUG] connect(secret)",
            "main.(*Role).read(0xc000, {0x1, 0x2?})",
            "login(secret)",
            "\t/src/role.go:12 +0x1d",
        ];
        assert_eq!(
            printed(lines.join("\n")).await.quote_panic(),
            "\n    panic: oh no\n    goroutine 7 [running]:\
             \n    main.(*Role).read(0xc000, {0x1, 0x2?})\n        /src/role.go:12 +0x1d"
        );
        assert_eq!(printed("body:\npanic: secret\n".to_owned()).await.quote_panic(), "");
    }

    #[tokio::test]
    async fn a_line_that_is_too_long_is_left_out_whole() {
        let text = format!("a\r\n\n{}secret\nb", "x".repeat(MAX_LINE_BYTES * 2));
        assert_eq!(printed(text).await.take_log(), ["a", "", "(a line of more than 1 MB)", "b"]);
    }

    #[test]
    fn a_full_log_loses_its_oldest_lines() {
        let mut record = Record::default();
        for digit in ["1", "2", "3"] {
            record.keep(digit.repeat(MAX_LOG_BYTES / 3));
        }
        let log = record.take_log();
        assert_eq!(log[0], "(earlier lines left out: 1)");
        assert!(log.len() == 3 && log[1].starts_with('2'));
    }
}
