//! All that the commands print. Much of it quotes a registry or a provider, so all of it is escaped.

use std::cell::Cell;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use kyku::Error;

use crate::cache::progress::{Lines, Progress, amount};

const BAR_WIDTH: usize = 30;
const REDRAW: Duration = Duration::from_millis(100);
const ERASE_LINE: &str = "\r\x1b[K";

/// Results go to stdout, and progress to stderr. A closed pipe stops neither the command nor its files.
pub struct Console {
    has_bar: bool,
    /// When the bar was drawn, if it is showing.
    drawn: Cell<Option<Instant>>,
    lines: Lines<fn(String)>,
}

impl Console {
    pub fn new() -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Self {
            has_bar: io::stderr().is_terminal() && !is_dumb,
            drawn: Cell::new(None),
            lines: Lines::new(|text| drop(writeln!(io::stderr(), "{}", escape(&text)))),
        }
    }

    pub fn print(&self, line: impl AsRef<str>) {
        self.erase_bar();
        let _ = writeln!(io::stdout(), "{}", escape(line.as_ref()));
    }

    pub fn warn(&self, line: impl AsRef<str>) {
        self.step(format!("warning: {}", line.as_ref()));
    }

    fn erase_bar(&self) {
        if self.drawn.take().is_some() {
            let _ = write!(io::stderr(), "{ERASE_LINE}");
        }
    }
}

impl Progress for Console {
    fn step(&self, text: String) {
        self.erase_bar();
        self.lines.step(text);
    }

    fn received(&self, bytes: u64, total: Option<u64>) {
        if !self.has_bar {
            self.lines.received(bytes, total);
        } else if self.drawn.get().is_none_or(|drawn| drawn.elapsed() >= REDRAW) {
            let _ = write!(io::stderr(), "{ERASE_LINE}{}", bar(bytes, total));
            self.drawn.set(Some(Instant::now()));
        }
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.erase_bar();
    }
}

fn bar(bytes: u64, total: Option<u64>) -> String {
    let amount = amount(bytes, total);
    let Some(total) = total.filter(|total| *total > 0) else { return amount };
    let filled = (bytes.min(total) as f64 / total as f64 * BAR_WIDTH as f64) as usize;
    format!("[{:BAR_WIDTH$}] {amount}", "=".repeat(filled))
}

/// `text` on one line, with whatever could move the cursor or reorder the line spelt out.
pub fn escape(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control()
            || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
    }
    line
}

/// Its later lines are indented, so that none can pass for a message of its own.
pub fn escaped(error: &Error) -> Error {
    let lines = |text: &str| text.lines().map(escape).collect::<Vec<_>>().join("\n    ");
    let safe = Error::new(lines(error.message()));
    match error.next_step() {
        Some(help) => safe.help(lines(help)),
        None => safe,
    }
}

/// Such as `1 type` or `3 types`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bar_fills_and_never_overflows() {
        assert_eq!(
            bar(5_000_000, Some(15_000_000)),
            "[==========                    ] 5.0 of 15.0 MB"
        );
        assert!(bar(9, Some(3)).starts_with(&format!("[{}]", "=".repeat(30))));
        assert_eq!(bar(1_500_000, None), "1.5 MB");
    }

    #[test]
    fn an_error_cannot_drive_the_terminal() {
        let error = escaped(&Error::new("a\x1b[2J\nerror: b").help("c\u{202e}"));
        assert_eq!(error.to_string(), "a\\u{1b}[2J\n    error: b\n  help: c\\u{202e}");
    }
}
