//! The one owner of stdout and stderr. Results go to the first, and all else to the second.

use std::cell::Cell;
use std::fmt::Write as _;
use std::io::{self, BufRead, IsTerminal, Write};

use kyku::{Error, Result};
use serde::Serialize;

use super::text::{CYAN, RED, Text, YELLOW, is_active, plain};
use crate::crypto::mask::mask;
use crate::report::{Problem, Tally};

/// Returns to the start of the line, and clears it.
const CLEAR_LINE: &str = "\r\x1b[K";

pub struct Shell {
    pub json: bool,
    /// Whether stderr is a terminal that can redraw a line.
    pub is_live: bool,
    has_status: Cell<bool>,
}

impl Shell {
    pub fn new(json: bool) -> Self {
        let is_live = io::stderr().is_terminal()
            && std::env::var_os("TERM").is_none_or(|term| term != "dumb");
        Self { json, is_live, has_status: Cell::new(false) }
    }

    /// A reader that has left, such as `head`, is no reason to stop an apply.
    fn written(outcome: io::Result<()>) -> Result<()> {
        match outcome {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::from(error).context("cannot write the output"))
            }
            _ => Ok(()),
        }
    }

    pub fn out(&self, text: &Text) -> Result<()> {
        self.clear_status();
        let mut stream =
            anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stdout()));
        stream.write_all(text.as_str().as_bytes())?;
        self.raw(&stream.into_inner())
    }

    /// Bytes for another program.
    pub fn raw(&self, bytes: &[u8]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        Self::written(stdout.write_all(bytes).and_then(|()| stdout.flush()))
    }

    /// A value for a script, byte for byte. A terminal gets it as lines, with nothing active in them.
    pub fn bare(&self, value: &str) -> Result<()> {
        if !io::stdout().is_terminal() {
            return self.raw(value.as_bytes());
        }
        let mut text = Text::default();
        for line in value.lines() {
            text.line(line);
        }
        self.out(&text)
    }

    pub fn document(&self, document: &impl Serialize) -> Result<()> {
        let mut text = String::new();
        for character in serde_json::to_string_pretty(document)?.chars().chain(['\n']) {
            // JSON escapes most of these itself. The others can only be inside its strings.
            if is_active(character) && character != '\n' {
                write!(text, "\\u{:04x}", u32::from(character))?
            } else {
                text.push(character)
            }
        }
        self.raw(text.as_bytes())
    }

    /// The document under `--json`, and otherwise the text.
    pub fn result(&self, document: &impl Serialize, render: impl FnOnce(&mut Text)) -> Result<()> {
        if self.json {
            return self.document(document);
        }
        let mut text = Text::default();
        render(&mut text);
        self.out(&text)
    }

    pub fn err(&self, text: &Text) {
        self.clear_status();
        let mut stream =
            anstream::AutoStream::new(Vec::new(), anstream::AutoStream::choice(&io::stderr()));
        let _ = stream
            .write_all(text.as_str().as_bytes())
            .and_then(|()| io::stderr().write_all(&stream.into_inner()));
    }

    pub fn warn(&self, warning: &Problem) {
        self.err(Text::default().problem("warning", YELLOW, warning));
    }

    pub fn warn_all(&self, warnings: &[Problem]) {
        for warning in warnings {
            self.warn(warning);
        }
    }

    pub fn note(&self, note: &str) {
        self.err(Text::default().styled(CYAN, "note: ").wrapped(&mask(note)));
    }

    /// `tally` says how far an apply got before them.
    pub fn errors(&self, errors: &[Error], tally: Option<&Tally>) {
        #[derive(Serialize)]
        struct Document<'a> {
            errors: &'a [Problem],
            #[serde(flatten)]
            tally: Option<&'a Tally>,
        }

        let problems: Vec<_> = errors.iter().map(Problem::from).collect();
        if self.json {
            let _ = self.document(&Document { errors: &problems, tally });
        }
        let mut text = Text::default();
        for problem in &problems {
            text.problem("error", RED, problem);
        }
        if let Some(tally) = tally {
            super::applied::tally(&mut text, tally);
        }
        self.err(&text);
    }

    /// Redraws the last line, on a terminal.
    pub fn status(&self, line: &str) {
        if self.is_live {
            let width = terminal_size::terminal_size_of(io::stderr())
                .map_or(80, |(width, _)| usize::from(width.0));
            let line: String = plain(line).chars().take(width.saturating_sub(1)).collect();
            let _ = write!(io::stderr(), "{CLEAR_LINE}{line}");
            self.has_status.set(true);
        }
    }

    fn clear_status(&self) {
        if self.has_status.replace(false) {
            let _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }

    /// Asks for a `yes`, and fails without one.
    pub async fn confirm(&self, question: &str) -> Result<()> {
        if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
            return Err(Error::new("this needs approval, and there is no terminal to ask on")
                .help("review it, and pass `--auto-approve`"));
        }
        self.err(Text::default().end().add(question).add(" Only \"yes\" goes on: "));
        // On a thread of its own, so that the lock stays fresh and Ctrl-C is heard meanwhile.
        let (sender, answer) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || sender.send(io::stdin().lock().lines().next()));
        match answer.await? {
            Some(Ok(line)) if line.trim().eq_ignore_ascii_case("yes") => Ok(()),
            _ => Err(Error::new("cancelled, and nothing was changed")
                .help("run the command again, and type `yes`")),
        }
    }
}
